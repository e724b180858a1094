// The command stream. A call into native code costs more than most WebGPU calls do, so each is
// written into one shared buffer, and the addon runs many at a time (addon/reader.h).
//
// There is one stream for the thread, so calls and their errors keep their order. It is flushed
// when it is long, when a result or the GPU is wanted, and at the latest in a microtask.
// No code of the user's runs between begin and commit.
'use strict';
const { isMainThread } = require('node:worker_threads');
const { byteLengthOf, bytesOf, kindOf } = require('./bytes.cjs');
const events = require('./events.cjs');
const native = require('./native.cjs');

const FLUSH_WORDS = 8 * 1024; // stays in the processor's nearest cache
const USUAL_WORDS = 4 * FLUSH_WORDS;
const SPARE_WORDS = 256; // more than any command writes between two calls of reserve
const LARGEST_COPY = 4096; // beyond this many bytes, a flush is cheaper than a copy
const ABSENT = 0xffffffff;

let words = new Uint32Array(0);
let integers = new Int32Array(0);
let floats = new Float32Array(0);
let octets = Buffer.alloc(0);
let position = 0;
let committed = 0; // a command that throws half way is overwritten by the next
let flushIsScheduled = false;
/** @type {Uint8Array|undefined} */
let attachment;

/** @param {number} capacity */
function resize(capacity) {
  const next = new Uint32Array(capacity);
  next.set(words.subarray(0, position));
  words = next;
  integers = new Int32Array(words.buffer);
  floats = new Float32Array(words.buffer);
  octets = Buffer.from(words.buffer);
  native.setStream(octets);
}
resize(USUAL_WORDS);

/** @param {number} count words */
function reserve(count) {
  if (position + count + SPARE_WORDS > words.length) resize(2 * position + count + SPARE_WORDS);
}

function flush() {
  const count = committed;
  const attached = attachment;
  if (count === 0) return;
  position = committed = 0;
  attachment = undefined;
  if (native.flush(count, attached)) events.schedule();
  if (words.length > USUAL_WORDS) resize(USUAL_WORDS);
}

const settled = Promise.resolve();
function flushAsScheduled() {
  flushIsScheduled = false;
  flush();
}

/** @param {number} opcode @param {number} self */
function begin(opcode, self) {
  integers[committed] = opcode;
  integers[committed + 1] = self;
  position = committed + 2;
}

function commit() {
  committed = position;
  if (position >= FLUSH_WORDS || attachment !== undefined) {
    flush();
  } else if (!flushIsScheduled) {
    settled.then(flushAsScheduled);
    flushIsScheduled = true;
  }
}

/** Signed values too. @param {number} value */
function u32(value) {
  integers[position++] = value;
}

/** @param {number} value */
function u64(value) {
  integers[position++] = value;
  integers[position++] = value / 2 ** 32;
}

/** @param {number} value */
function f32(value) {
  floats[position++] = value;
}

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);
/** @param {number} value */
function f64(value) {
  double[0] = value;
  u32(halves[0]);
  u32(halves[1]);
}

/** @param {boolean} value */
function boolean(value) {
  u32(value ? 1 : 0);
}

/** @param {string} value */
function string(value) {
  if (value === '') return u32(0);
  // Measuring pays only where the worst case would outgrow the buffer.
  const most = value.length < FLUSH_WORDS ? 3 * value.length : Buffer.byteLength(value);
  reserve(most >>> 2);
  const size = octets.write(value, 4 * position + 4, most);
  u32(size);
  position += (size + 3) >>> 2;
}

/** At most once in a command. @param {any} array a typed array that is not detached */
function bytes(array) {
  const size = byteLengthOf(array);
  if (size > LARGEST_COPY) {
    attachment = bytesOf(array);
    return u32(ABSENT);
  }
  reserve(size >>> 2);
  u32(size);
  // Between arrays of one kind, `set` copies bits. These cases spare the making of a view.
  const kind = kindOf(array);
  if (kind === 'Float32Array') floats.set(array, position);
  else if (kind === 'Uint32Array') words.set(array, position);
  else if (kind === 'Int32Array') integers.set(array, position);
  else octets.set(kind === 'Uint8Array' ? array : bytesOf(array), 4 * position);
  position += (size + 3) >>> 2;
}

// An absent value is sent as webgpu.h's constant for it.

/**
 * A real 2^32 - 1 becomes one less, which no rule tells apart from it.
 * @param {number|undefined} value
 */
const optionalU32 = (value) => u32(value === undefined ? ABSENT : Math.min(value, ABSENT - 1));
/** @param {number|undefined} value */
const optionalF32 = (value) => f32(value ?? NaN);
/** @param {boolean|undefined} value */
const optionalBoolean = (value) => u32(value === undefined ? 2 : Number(value));
/** @param {string|undefined} value */
const optionalString = (value) => (value === undefined ? u32(ABSENT) : string(value));

/** @param {number|undefined} value */
function optionalU64(value) {
  if (value !== undefined) return u64(value);
  u32(-1);
  u32(-1);
}

/** @param {number} protocol */
function expectProtocol(protocol) {
  if (native.protocol !== protocol)
    throw new Error('The addon was built from other sources. Run ./run build.');
}

// The addon sweeps as objects are made. This also sweeps after each full collection, so that a
// program that makes no more still gets its memory back.
const collections = new FinalizationRegistry(() => {
  flush();
  if (native.sweep()) events.schedule();
  collections.register({}, undefined);
});
collections.register({}, undefined);

// A program that throws or exits straight after a mistake is the one that most needs to hear of it.
process.on('exit', () => {
  flush();
  events.deliverAll();
  if (isMainThread) native.quiesce();
});

module.exports = {
  begin,
  commit,
  flush,
  reserve,
  expectProtocol,
  u32,
  u64,
  f32,
  f64,
  boolean,
  string,
  bytes,
  optionalU32,
  optionalU64,
  optionalF32,
  optionalBoolean,
  optionalString,
};
