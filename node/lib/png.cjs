// PNG files. The codec loads at first use, so programs that draw no pictures never pay for it.
'use strict';
const { readFile, writeFile } = require('node:fs/promises');
const { bytesOf } = require('./bytes.cjs');
const { toImage } = require('./image.cjs');

/** @param {Uint8Array} bytes */
const asBuffer = ({ buffer, byteOffset, length }) => Buffer.from(buffer, byteOffset, length);

/** @param {Uint8Array} bytes @returns {import('./image.cjs').Image} */
function decodePng(bytes, name = 'The data') {
  const { PNG } = require('pngjs');
  try {
    const { width, height, data } = PNG.sync.read(asBuffer(bytesOf(bytes)));
    return { width, height, data: new Uint8ClampedArray(data), colorSpace: 'srgb' };
  } catch (error) {
    throw new Error(`${name} is not a valid PNG file: ${/** @type {Error} */ (error).message}`, {
      cause: error,
    });
  }
}

/** @param {unknown} image @returns {Uint8Array} */
function encodePng(image) {
  const { width, height, data } = toImage(image, 'image', 'encodePng');
  if (width === 0 || height === 0)
    throw new RangeError(`A PNG file cannot hold a picture of ${width} by ${height} pixels.`);
  return require('pngjs').PNG.sync.write(
    /** @type {any} */ ({ width, height, data: asBuffer(bytesOf(data)) }),
  );
}

/** @param {string|URL} path */
const loadPng = async (path) => decodePng(await readFile(path), String(path));

/** @param {string|URL} path @param {unknown} image */
const savePng = async (path, image) => writeFile(path, encodePng(image));

module.exports = { decodePng, encodePng, loadPng, savePng };
