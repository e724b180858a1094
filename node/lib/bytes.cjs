// Ranges of buffer sources. Sizes come from the built-in getters, which no subclass can replace.
'use strict';

/** @typedef {ArrayBufferLike|ArrayBufferView} BufferSource */

/** @param {object} prototype @param {PropertyKey} key @returns {(this: unknown) => any} */
const getter = (prototype, key) =>
  /** @type {any} */ (Object.getOwnPropertyDescriptor(prototype, key)).get;

/** @param {object} prototype */
const viewGetters = (prototype) => ({
  buffer: getter(prototype, 'buffer'),
  byteOffset: getter(prototype, 'byteOffset'),
  byteLength: getter(prototype, 'byteLength'),
});

const typedArrayPrototype = Object.getPrototypeOf(Uint8Array.prototype);
const TYPED_ARRAY = viewGetters(typedArrayPrototype);
const DATA_VIEW = viewGetters(DataView.prototype);
const getKind = getter(typedArrayPrototype, Symbol.toStringTag);
const getLength = getter(typedArrayPrototype, 'length');
const getByteLength = TYPED_ARRAY.byteLength;

/**
 * Such as "Float32Array"; undefined for anything but a typed array.
 * @param {unknown} source
 * @returns {string|undefined}
 */
const kindOf = (source) => getKind.call(source);
/** @param {unknown} array a typed array @returns {number} */
const lengthOf = (array) => getLength.call(array);
/** @param {unknown} array a typed array @returns {number} */
const byteLengthOf = (array) => getByteLength.call(array);

/**
 * Some or all of the same memory. Throws a TypeError if it is detached.
 * @param {BufferSource} source @param {number} [size] @returns {Uint8Array}
 */
function bytesOf(source, offset = 0, size = undefined) {
  if (!ArrayBuffer.isView(source)) return new Uint8Array(source, offset, size);
  const view = kindOf(source) ? TYPED_ARRAY : DATA_VIEW;
  return new Uint8Array(
    view.buffer.call(source),
    view.byteOffset.call(source) + offset,
    size ?? view.byteLength.call(source) - offset,
  );
}

/**
 * The part of `data` that writeBuffer or setImmediates takes, as a typed array. The offset and
 * size count the elements of a typed array, and otherwise bytes.
 * @param {BufferSource} data
 * @param {number} offset
 * @param {number|undefined} size
 * @param {string} method
 * @returns {ArrayBufferView}
 */
function contentsOf(data, offset, size, method) {
  const array =
    kindOf(data) && lengthOf(data) ? /** @type {ArrayBufferView} */ (data) : bytesOf(data);
  const length = lengthOf(array);
  const count = size ?? length - offset;
  if (count < 0 || offset + count > length) {
    const range =
      size === undefined ? `offset ${offset} is` : `${size} elements from offset ${offset} go`;
    throw new DOMException(
      `${method}: ${range} past the end of the data, which has ${length}. For a typed array these count elements, not bytes.`,
      'OperationError',
    );
  }
  const elementSize = length && byteLengthOf(array) / length;
  if ((count * elementSize) % 4) {
    throw new DOMException(
      `${method}: the data has ${count * elementSize} bytes. Pad it to a multiple of 4.`,
      'OperationError',
    );
  }
  return count === length ? array : bytesOf(array, offset * elementSize, count * elementSize);
}

module.exports = { kindOf, lengthOf, byteLengthOf, bytesOf, contentsOf };
