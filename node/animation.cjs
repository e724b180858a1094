// Installs requestAnimationFrame and `self`, which engines written for browsers need to start. A
// requested frame keeps the process alive, as a timer does.
'use strict';
const FRAME_MILLISECONDS = 16;

/** @type {Map<number, (time: number) => void>} */
const callbacks = new Map();
let lastId = 0;
/** @type {NodeJS.Timeout|undefined} */
let timer;

function runFrame() {
  const time = performance.now();
  timer = undefined;
  for (const id of [...callbacks.keys()]) {
    // Each is a microtask of its own, so one that throws does not lose the others.
    queueMicrotask(() => {
      const callback = callbacks.get(id);
      callbacks.delete(id);
      callback?.(time);
    });
  }
}

/** @param {(time: number) => void} callback */
function requestAnimationFrame(callback) {
  if (typeof callback !== 'function')
    throw new TypeError('requestAnimationFrame needs a function.');
  callbacks.set(++lastId, callback);
  timer ??= setTimeout(runFrame, FRAME_MILLISECONDS);
  return lastId;
}

/** @param {number} id */
function cancelAnimationFrame(id) {
  callbacks.delete(id);
}

/** @type {any} */
const scope = globalThis;
scope.self ??= globalThis;
scope.requestAnimationFrame ??= requestAnimationFrame;
scope.cancelAnimationFrame ??= cancelAnimationFrame;
