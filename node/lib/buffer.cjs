// GPUBuffer and its mapping. A range that points into the library's memory keeps its buffer
// alive, and is detached before anything can free that memory.
'use strict';
const { markAsUntransferable } = require('node:worker_threads');
const commands = require('./generated/commands.cjs');
const { Handle, SUCCESS, operationError, request, unweigh, weigh } = require('./handle.cjs');
const { defineHidden } = require('./interface.cjs');
const native = require('./native.cjs');
const stream = require('./stream.cjs');

/** @import * as idl from './generated/classes.cjs' */

const MAP_WRITE = 2;
const MAP_INVALID = 3; // WGPUMapAsyncStatus_Error
/** Up to this size, copying a range for reading costs less than wrapping foreign memory does. */
const LARGEST_COPY = 16 * 1024;

/**
 * @typedef {object} Mapping
 * @property {number} start
 * @property {number} end
 * @property {boolean} isWritable
 * @property {{start: number, end: number, data: ArrayBuffer}[]} ranges in rising order
 */

/** @type {WeakMap<ArrayBuffer, BufferHandle>} */
const owners = new WeakMap();
/**
 * Buffers whose memory has escaped, as into a byte stream, and so can never be freed.
 * @type {Set<BufferHandle>}
 */
const robbed = new Set();
const TRANSFERS = ['transfer', 'transferToFixedLength'].filter(
  (name) => name in ArrayBuffer.prototype,
);

const { transfer } = /** @type {any} */ (ArrayBuffer.prototype);
/**
 * Where JavaScript can detach, it throws for a locked ArrayBuffer, while Node-API aborts.
 * @type {(range: any) => void}
 */
const detach = transfer ? (range) => range.detached || transfer.call(range, 0) : native.detach;

function refuseTransfer() {
  throw new TypeError('A mapped range cannot be transferred. Copy it with slice().');
}

class BufferHandle extends Handle {
  /** @param {Handle} device @param {idl.BufferDescriptor} descriptor */
  constructor(device, descriptor) {
    const { size, mappedAtCreation } = descriptor;
    if (mappedAtCreation && size % 4) {
      throw new RangeError(
        `A buffer that is mappedAtCreation has size ${size}. Round it up to a multiple of 4.`,
      );
    }
    super(device, descriptor.label);
    this.size = size;
    this.usage = descriptor.usage;
    /** Rejects the promise of mapAsync. @type {((error: Error) => void)|undefined} */
    this.pendingMap = undefined;
    this.mapToken = 0;
    /** @type {Mapping|undefined} */
    this.mapping = undefined;
    commands.deviceCreateBuffer(device, descriptor, this);
    if (mappedAtCreation) {
      stream.flush();
      if (!native.exists(this.id))
        throw new RangeError(`There is no memory to map a buffer of ${size} bytes at creation.`);
      this.mapping = { start: 0, end: size, isWritable: true, ranges: [] };
      this.device.mappedCount++;
    }
    weigh(this, size);
  }

  get mapState() {
    if (this.mapping) return 'mapped';
    return this.pendingMap ? 'pending' : 'unmapped';
  }

  /** @param {string} method @param {string} problem */
  describe(method, problem) {
    return `${method} on buffer ${this.label ? `"${this.label}"` : '(no label)'}: ${problem}`;
  }

  /** @param {number} mode @param {number} offset */
  mapAsync(mode, offset, size = Math.max(0, this.size - offset)) {
    if (this.mapState !== 'unmapped') {
      const message = this.describe(
        'mapAsync',
        `its mapState is '${this.mapState}'. Call unmap() first.`,
      );
      commands.deviceInjectValidationError(this.device, message);
      return Promise.reject(operationError(message));
    }
    return new Promise((resolve, reject) => {
      this.pendingMap = reject;
      this.device.mappedCount++;
      this.mapToken = request(
        this.device.instance,
        (token) => commands.bufferMapAsync(this, token, mode, offset, size),
        (status, message) => {
          if (this.pendingMap !== reject) return; // unmap has rejected it
          this.pendingMap = undefined;
          if (status === SUCCESS) {
            const isWritable = mode === MAP_WRITE;
            this.mapping = { start: offset, end: offset + size, isWritable, ranges: [] };
            return resolve(undefined);
          }
          this.device.mappedCount--;
          reject(
            new DOMException(message, status === MAP_INVALID ? 'OperationError' : 'AbortError'),
          );
        },
      );
    });
  }

  /** @param {number} start */
  getMappedRange(start, size = Math.max(0, this.size - start)) {
    const { mapping } = this;
    const end = start + size;
    const problem = mapping
      ? rangeProblem(mapping, start, end)
      : `its mapState is '${this.mapState}'. Await mapAsync() first.`;
    if (!mapping || problem) throw operationError(this.describe('getMappedRange', problem));

    const isCopy = !mapping.isWritable && size <= LARGEST_COPY;
    const direct = isCopy
      ? undefined
      : native.mappedRange(this.id, start, size, mapping.isWritable);
    const data = direct ?? new ArrayBuffer(size);
    if (isCopy) native.readMappedRange(this.id, start, data);
    // In the versions of Node that have `transfer`, this mark would stop us from detaching it.
    if (isCopy && !transfer) markAsUntransferable(data);
    if (direct) {
      owners.set(direct, this);
      // Node itself keeps postMessage from taking it.
      for (const name of TRANSFERS) defineHidden(direct, name, refuseTransfer);
    }
    mapping.ranges.splice(indexAfter(mapping, start), 0, { start, end, data });
    return data;
  }

  /** @param {ArrayBuffer} range */
  #detach(range) {
    if (range.byteLength === 0 && owners.has(range)) {
      robbed.add(this);
      throw new TypeError(
        this.describe(
          'unmap',
          'one of its ranges was transferred, so it must stay mapped. Pass on a copy, made with slice().',
        ),
      );
    }
    detach(range);
    owners.delete(range);
  }

  unmap() {
    const { mapping, pendingMap } = this;
    if (!mapping && !pendingMap) return;
    for (const { data } of mapping?.ranges ?? []) this.#detach(data);
    this.mapping = this.pendingMap = undefined;
    this.device.mappedCount--;
    pendingMap?.(
      new DOMException(
        this.describe('mapAsync', 'it was unmapped or destroyed first.'),
        'AbortError',
      ),
    );
    commands.bufferUnmap(this);
  }

  destroy() {
    this.unmap();
    commands.bufferDestroy(this);
    unweigh(this, this.size);
  }
}

/**
 * The index of the first range that ends after `offset`.
 * @param {Mapping} mapping
 * @param {number} offset
 */
function indexAfter({ ranges }, offset) {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ranges[middle].end > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * Why a range cannot be had, or the empty string.
 * @param {Mapping} mapping
 * @param {number} start
 * @param {number} end
 */
function rangeProblem(mapping, start, end) {
  if (start % 8) return `the offset ${start} is not a multiple of 8.`;
  if ((end - start) % 4) return `the size ${end - start} is not a multiple of 4.`;
  if (start < mapping.start || end > mapping.end) {
    return `bytes ${start} to ${end} are not within the mapped bytes ${mapping.start} to ${mapping.end}.`;
  }
  const other = mapping.ranges.at(indexAfter(mapping, start));
  return other && other.start < end
    ? `bytes ${start} to ${end} overlap the earlier range ${other.start} to ${other.end}. Reuse that ArrayBuffer.`
    : '';
}

/**
 * The addon's table finds them, because a list of ours would keep them alive.
 * @param {import('./device.cjs').DeviceHandle} device
 */
function unmapBuffersOf(device) {
  if (device.mappedCount === 0) return;
  for (const buffer of native.liveBuffers()) if (buffer.device === device) buffer.unmap();
}

module.exports = { BufferHandle, unmapBuffersOf };
