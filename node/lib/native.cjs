// Loads the addon: the one named by SHEAF_NODE_ADDON, else a checkout's build, else the package's.
'use strict';
const { existsSync } = require('node:fs');
const { resolve } = require('node:path');

/**
 * Where `id` appears, the commands that concern that object must have been flushed.
 * @typedef {object} Addon
 * @property {number} protocol
 * @property {(wake: () => void) => void} listen `wake` runs when another thread posts an event
 * @property {(alive: boolean) => void} keepAlive whether waiting for that keeps the process running
 * @property {() => [number, number, string, ...number[]][]|undefined} takeEvents
 *     each event is a token, a status, a message and details
 * @property {(bytes: Uint8Array) => void} setStream
 * @property {(words: number, attachment?: Uint8Array) => boolean} flush true if events wait
 * @property {() => boolean} sweep releases the objects whose owners are gone; true if events wait
 * @property {(owner: object) => number} adopt the id of a slot that lasts as long as `owner`
 * @property {(id: number, kilobytes: number) => void} weigh tells the collector of GPU memory
 * @property {(id: number) => void} createInstance
 * @property {(id: number) => boolean} exists
 * @property {(id: number) => Description} describe
 * @property {() => any[]} liveBuffers the owners of all buffers
 * @property {(id: number, offset: number, size: number, writable: boolean) => ArrayBuffer|undefined} mappedRange
 * @property {(id: number, offset: number, copy: ArrayBuffer) => void} readMappedRange
 * @property {(range: ArrayBuffer) => void} detach
 * @property {() => void} quiesce lets the library's work end, before the process does
 *
 * @typedef {{features: number[], limits: Record<string, number>, info: Record<string, any>, refusals: string}} Description
 */

const platform = `${process.platform}-${process.arch}`;
const path = process.env.SHEAF_NODE_ADDON
  ? resolve(process.env.SHEAF_NODE_ADDON)
  : ['../../build/sheaf.node', `../prebuilt/${platform}/sheaf.node`]
      .map((candidate) => resolve(__dirname, candidate))
      .find(existsSync);
if (!path) {
  throw new Error(
    `sheaf-webgpu has no addon for ${platform}. In a checkout, run ./run build. ` +
      'Otherwise install the package from its git URL, which builds one.',
  );
}

// Test runners evaluate this layer afresh for each file, and each copy needs an addon with state of
// its own, which `require` would not give.
const addon = { exports: /** @type {Addon} */ ({}) };
process.dlopen(addon, path);

module.exports = addon.exports;
