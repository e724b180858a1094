// WebIDL's conversions of single values. A bad value throws a Mismatch, which gathers its path on
// the way out and becomes a TypeError at the method, so good values never pay for a path.
//
// A conversion can run the user's getters, and they can call WebGPU. So a method converts all of
// its arguments into fresh values before it writes any of its command.
'use strict';
const { inspect, toUSVString, types } = require('node:util');

/** @typedef {string|number} Place an argument's or member's name, or an element's index */

/** The default of every sequence and record. @type {never[]} */
const NONE = [];
const NO_MEMBERS = Object.freeze(Object.create(null));

class Mismatch {
  /** @param {string} complaint */
  constructor(complaint) {
    this.complaint = complaint;
    this.path = '';
  }
}

/** Adds the place that holds a mismatch to its path. @param {unknown} error @param {Place} place */
function within(error, place) {
  if (error instanceof Mismatch)
    error.path = (typeof place === 'number' ? `[${place}]` : `.${place}`) + error.path;
  return error;
}

/** @param {unknown} value */
function show(value) {
  return inspect(value, {
    depth: 0,
    breakLength: Infinity,
    maxArrayLength: 4,
    maxStringLength: 60,
  }).slice(0, 200);
}

/** @param {unknown} value @param {string} expected */
const unexpected = (value, expected) => new Mismatch(`must be ${expected}, but is ${show(value)}`);

/** @param {unknown} value @param {Place} place @param {string} expected */
const mismatch = (value, place, expected) => within(unexpected(value, expected), place);

/** @param {number} given @param {number} needed */
const tooFew = (given, needed) =>
  new Mismatch(`needs ${needed} argument${needed > 1 ? 's' : ''}, but got ${given}`);

/** What a method throws for `error`. @param {unknown} error @param {string} method */
function explain(error, method) {
  if (!(error instanceof Mismatch)) return error;
  return new TypeError(`${method}${error.path && `: ${error.path.slice(1)}`} ${error.complaint}.`);
}

/** @type {(value: unknown) => boolean} */
const isObject = (value) =>
  (typeof value === 'object' && value !== null) || typeof value === 'function';

/** NaN for the two types that have no number. @param {any} value */
const toNumber = (value) => (typeof value === 'bigint' || typeof value === 'symbol' ? NaN : +value);

/** @param {unknown} value @param {Place} place @param {number} lowest @param {number} highest */
function enforceRange(value, place, lowest, highest) {
  const integer = Math.trunc(toNumber(value)) + 0; // adding zero turns -0 into 0
  if (integer >= lowest && integer <= highest) return integer;
  throw mismatch(value, place, `an integer from ${lowest} to ${highest}`);
}

/** @param {any} value @param {Place} place @returns {number} */
function u32(value, place) {
  return typeof value === 'number' && value >>> 0 === value
    ? value >>> 0
    : enforceRange(value, place, 0, 0xffffffff);
}

/** @param {any} value @param {Place} place @returns {number} */
function i32(value, place) {
  return typeof value === 'number' && (value | 0) === value
    ? value | 0
    : enforceRange(value, place, -(2 ** 31), 2 ** 31 - 1);
}

/** @param {any} value @param {Place} place @returns {number} */
function u64(value, place) {
  return typeof value === 'number' && value >>> 0 === value
    ? value >>> 0
    : enforceRange(value, place, 0, Number.MAX_SAFE_INTEGER);
}

/** @param {any} value @param {Place} place */
function unrestricted(value, place) {
  if (typeof value === 'bigint' || typeof value === 'symbol')
    throw mismatch(value, place, 'a number');
  return +value;
}

/** @param {unknown} value @param {Place} place */
const wrappedU32 = (value, place) => unrestricted(value, place) >>> 0;

/** Halves round to even. @param {unknown} value @param {Place} place */
function clampedU16(value, place) {
  const clamped = Math.min(Math.max(unrestricted(value, place) || 0, 0), 0xffff);
  return clamped % 1 === 0.5 ? 2 * Math.round(clamped / 2) : Math.round(clamped);
}

/** @param {unknown} value @param {Place} place */
function f64(value, place) {
  const number = toNumber(value);
  if (!Number.isFinite(number)) throw mismatch(value, place, 'a finite number');
  return number;
}

/** @param {unknown} value @param {Place} place */
function f32(value, place) {
  const number = Math.fround(toNumber(value));
  if (!Number.isFinite(number)) throw mismatch(value, place, 'a finite 32-bit float');
  return number;
}

/** @type {(value: unknown, place: Place) => boolean} */
const boolean = (value) => Boolean(value);

/** @param {unknown} value @param {Place} place */
function string(value, place) {
  if (typeof value === 'symbol') throw mismatch(value, place, 'a string');
  return toUSVString(`${value}`);
}

/**
 * The identity needs no feature, so it counts as absent.
 * @param {unknown} value
 * @param {Place} place
 */
function swizzle(value, place) {
  const letters = string(value, place);
  if (!/^[rgba01]{4}$/.test(letters))
    throw mismatch(value, place, 'four characters out of "rgba01"');
  return letters === 'rgba' ? undefined : letters;
}

/**
 * @param {unknown} value
 * @param {Place} place
 * @param {import('./interface.cjs').Enumeration} type
 */
function enumeration(value, place, type) {
  const spelling = typeof value === 'string' ? value : string(value, place);
  if (type.has(spelling)) return spelling;
  const listed =
    type.values.length <= 24 ? ` (${type.values.map((each) => `'${each}'`).join(', ')})` : '';
  throw mismatch(value, place, `a ${type.name}${listed}`);
}

/** @param {unknown} value @param {Place} place */
function object(value, place) {
  if (!isObject(value)) throw mismatch(value, place, 'an object');
  return value;
}

/** @param {unknown} value @param {Place} place */
function bufferSource(value, place) {
  if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) return value;
  throw mismatch(value, place, 'an ArrayBuffer, a SharedArrayBuffer, a typed array or a DataView');
}

/** @param {unknown} value @param {Place} place */
function uint32Array(value, place) {
  if (!types.isUint32Array(value)) throw mismatch(value, place, 'a Uint32Array');
  return value;
}

/** @param {unknown} value @param {Place} place */
function required(value, place) {
  if (value === undefined) throw within(new Mismatch('is required, but is undefined'), place);
  return value;
}

/**
 * The object to read a dictionary's members from.
 * @param {unknown} value
 * @param {string} name
 * @returns {any}
 */
function dictionary(value, name) {
  if (isObject(value)) return value;
  if (value === undefined || value === null) return NO_MEMBERS;
  throw unexpected(value, `a ${name} object`);
}

/** @param {any} value @returns {Iterable<unknown>} */
function iterable(value) {
  if (isObject(value) && typeof value[Symbol.iterator] === 'function') return value;
  throw unexpected(value, 'an array or another iterable');
}

/**
 * The items of a value that may be a short sequence or a dictionary; undefined for the latter.
 * @param {any} value @param {number} fewest @param {number} most
 */
function tuple(value, fewest, most) {
  if (!isObject(value) || value[Symbol.iterator] === undefined || value[Symbol.iterator] === null)
    return undefined;
  const items = [];
  for (const item of iterable(value)) if (items.push(item) > most) break;
  if (items.length >= fewest && items.length <= most) return items;
  throw unexpected(
    value,
    `a sequence of ${fewest === most ? most : `${fewest} to ${most}`} numbers`,
  );
}

/**
 * @param {any} value
 * @param {Place} place
 * @param {(value: unknown, place: Place) => number} convertValue
 * @param {boolean} optional whether undefined is a legal value
 */
function record(value, place, convertValue, optional) {
  object(value, place);
  try {
    return Object.keys(value).map((key) => {
      const item = value[key];
      return {
        key: string(key, key),
        value: optional && item === undefined ? undefined : convertValue(item, key),
      };
    });
  } catch (error) {
    throw within(error, place);
  }
}

module.exports = {
  NONE,
  within,
  mismatch,
  tooFew,
  explain,
  isObject,
  required,
  u32,
  i32,
  u64,
  wrappedU32,
  clampedU16,
  f32,
  f64,
  boolean,
  string,
  swizzle,
  enumeration,
  object,
  bufferSource,
  uint32Array,
  dictionary,
  iterable,
  tuple,
  record,
};
