// Pictures in memory, in the shape of ImageData.
'use strict';
const { bytesOf, kindOf } = require('./bytes.cjs');
const convert = require('./convert.cjs');

/**
 * @typedef {{width: number, height: number, data: Uint8Array<any>|Uint8ClampedArray<any>, colorSpace: string}} Image
 */

/**
 * Reads each of the value's members once.
 * @param {any} value
 * @param {string} place
 * @param {string} method
 * @returns {Image}
 */
function toImage(value, place, method) {
  const { width, height, data, colorSpace = 'srgb' } = value ?? {};
  const isSize = (/** @type {any} */ size) => Number.isInteger(size) && size >= 0;
  if (
    !isSize(width) ||
    !isSize(height) ||
    !['Uint8Array', 'Uint8ClampedArray'].includes(kindOf(data) ?? '')
  ) {
    throw convert.explain(
      convert.mismatch(
        value,
        place,
        'an image: an object with width, height and RGBA bytes as data',
      ),
      method,
    );
  }
  const bytes = bytesOf(data);
  if (bytes.length !== width * height * 4) {
    throw new TypeError(
      `${method}: ${place}.data has ${bytes.length} bytes, but ${width} by ${height} RGBA pixels take ${width * height * 4}.`,
    );
  }
  if (colorSpace !== 'srgb' && colorSpace !== 'display-p3') {
    throw convert.explain(
      convert.mismatch(colorSpace, `${place}.colorSpace`, "'srgb' or 'display-p3'"),
      method,
    );
  }
  return { width, height, data: bytes, colorSpace };
}

module.exports = { toImage };
