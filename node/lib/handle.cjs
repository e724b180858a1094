// A Handle is the state behind a public object, and owns a native one: when the handle is
// collected, the addon releases that. Subclasses hold the steps that the specification puts on
// the content timeline. Their methods get converted arguments, with handles for public objects.
'use strict';
const convert = require('./convert.cjs');
const events = require('./events.cjs');
const commands = require('./generated/commands.cjs');
const native = require('./native.cjs');
const stream = require('./stream.cjs');

/** The first value of each of webgpu.h's statuses. */
const SUCCESS = 1;

class Handle {
  /** @param {any} device null for what comes before a device @param {string} label */
  constructor(device, label) {
    /** Kept alive by everything made from it. @type {import('./device.cjs').DeviceHandle} */
    this.device = device;
    this.label = label;
    /** The public object. @type {any} */
    this.wrapper = undefined;
    this.id = native.adopt(this);
  }
}

/** @param {Handle} handle @param {unknown} value */
function setLabel(handle, value) {
  try {
    handle.label = convert.string(value, 'label');
  } catch (error) {
    throw convert.explain(error, handle.wrapper.constructor.name);
  }
  commands.objectBaseSetLabel(handle, handle.label);
}

/**
 * Starts a call whose outcome comes later, and returns its token.
 * @param {import('./instance.cjs').InstanceHandle} instance
 * @param {(token: number) => void} send writes the command
 * @param {import('./events.cjs').Listener} listener
 */
function request(instance, send, listener) {
  const token = events.listen(listener);
  send(token);
  stream.flush();
  events.expect(token, instance);
  return token;
}

/**
 * Tells the collector how much GPU memory dropping an object would free.
 * @param {Handle} handle @param {number} bytes
 */
function weigh(handle, bytes) {
  if (bytes < 4096) return;
  // The size may be an absurd one, which the device is about to refuse.
  native.weigh(handle.id, Math.min(bytes / 1024, 2 ** 22));
  // A flush lets the addon sweep.
  if (bytes >= 2 ** 16) stream.flush();
}

/** Undoes `weigh`. @param {Handle} handle @param {number} bytes */
function unweigh(handle, bytes) {
  if (bytes >= 4096) native.weigh(handle.id, 0);
}

/** @param {string} message */
const operationError = (message) => new DOMException(message, 'OperationError');

module.exports = { SUCCESS, Handle, setLabel, request, weigh, unweigh, operationError };
