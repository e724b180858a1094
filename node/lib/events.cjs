// Delivers the library's callbacks (addon/mailbox.h) to the listeners of their tokens, in order,
// and always in a later task than the call that caused them. The process stays alive exactly as
// long as some listener is awaited.
'use strict';
const { performance } = require('node:perf_hooks');
const { setImmediate } = require('node:timers');
const native = require('./native.cjs');

/**
 * Returns true to hear of further events.
 * @typedef {(status: number, message: string, details: number[]) => boolean|void} Listener
 * @typedef {(level: string, message: string) => void} LogCallback
 */

// Waking two sleeping threads takes up to a tenth of this. So a request is polled for this long
// before the event loop goes to sleep, unless the last wait was longer.
const POLLING_MILLISECONDS = 2;
const LOG_TOKEN = 0;
const LOG_LEVELS = ['', 'hint', 'warning', 'error'];

/** @type {Map<number, Listener>} */
const listeners = new Map();
/** @type {Set<number>} */
const awaited = new Set();
/** Taken from the addon and not yet delivered. @type {[number, number, string, ...number[]][]} */
let backlog = [];
let lastToken = LOG_TOKEN;
let isScheduled = false;
let isKeptAlive = false;
let requestTime = 0;
let isWorthPolling = true;
/** @type {{processEvents(): void}|undefined} */
let polled;

/** @param {string} message */
function printError(message) {
  console.error('%s', `WebGPU: ${message}`);
}

/** @param {LogCallback|null} callback */
function setLogCallback(callback) {
  if (callback !== null && typeof callback !== 'function')
    throw new TypeError('setLogCallback needs a function or null.');
  listeners.set(LOG_TOKEN, (level, message) => {
    // An exception from the callback is the user's, and must not stop delivery.
    if (callback) queueMicrotask(() => callback(LOG_LEVELS[level], message));
    else if (LOG_LEVELS[level] === 'error') printError(message);
    return true;
  });
}
setLogCallback(null);

/** Returns a token for the addon to put on the listener's events. @param {Listener} listener */
function listen(listener) {
  do lastToken = (lastToken + 1) >>> 0;
  while (listeners.has(lastToken));
  listeners.set(lastToken, listener);
  return lastToken;
}

/** @param {number} token */
function forget(token) {
  listeners.delete(token);
  awaited.delete(token);
}

/**
 * Keeps the process alive for a token's last event.
 * @param {number} token
 * @param {{processEvents(): void}} instance
 */
function expect(token, instance) {
  if (!listeners.has(token)) return;
  awaited.add(token);
  polled = instance;
  requestTime = performance.now();
  schedule();
}

function schedule() {
  if (isScheduled) return;
  isScheduled = true;
  setImmediate(() => {
    isScheduled = false;
    pump();
  });
}

function collect() {
  const events = native.takeEvents();
  if (events) backlog = backlog.length ? backlog.concat(events) : events;
}

/** @param {(typeof backlog)[number]} event */
function deliver([token, status, message, ...details]) {
  if (!listeners.get(token)?.(status, message, details)) forget(token);
}

function deliverAll() {
  collect();
  for (const event of backlog.splice(0)) deliver(event);
}

function pump() {
  const wasWaiting = awaited.size > 0;
  polled?.processEvents();
  deliverAll();
  const isWaiting = awaited.size > 0;
  const waited = performance.now() - requestTime;
  if (isWaiting && isWorthPolling && waited < POLLING_MILLISECONDS) return schedule();
  if (wasWaiting && !isWaiting) isWorthPolling = waited < POLLING_MILLISECONDS;
  polled = undefined;
  if (isKeptAlive !== isWaiting) native.keepAlive((isKeptAlive = isWaiting));
}
native.listen(pump);

/**
 * Blocks the thread until a token's event comes, and delivers it ahead of the rest.
 * @param {number} token
 */
function waitFor(token) {
  const sleeper = new Int32Array(new SharedArrayBuffer(4));
  for (;;) {
    collect();
    const index = backlog.findIndex((event) => event[0] === token);
    if (index >= 0) return deliver(backlog.splice(index, 1)[0]);
    Atomics.wait(sleeper, 0, 0, 1);
  }
}

module.exports = {
  listen,
  forget,
  expect,
  schedule,
  deliverAll,
  waitFor,
  printError,
  setLogCallback,
};
