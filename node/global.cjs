// Installs navigator.gpu and WebGPU's globals, as a browser has them.
'use strict';
const { create, globals } = require('./index.cjs');

for (const [name, value] of Object.entries(globals)) {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}

/** @type {any} */
const scope = globalThis;
scope.navigator ??= {}; // Node has had one since version 21
/** @type {unknown} */
let gpu;
Object.defineProperty(scope.navigator, 'gpu', {
  get: () => (gpu ??= create()),
  enumerable: true,
  configurable: true,
});
