// What WebIDL asks of interfaces, namespaces and enumerations beyond what a class gives.
'use strict';

/** The first argument of constructors that users may not call. */
const INTERNAL = Symbol('internal');

/** @param {object} object @param {PropertyKey} key @param {unknown} value */
function defineHidden(object, key, value) {
  Object.defineProperty(object, key, { value, configurable: true });
}

/**
 * Makes members enumerable, names the class, and lets console.log show attributes.
 * @param {Function} Class
 */
function defineInterface(Class) {
  const { prototype } = Class;
  for (const name of Object.getOwnPropertyNames(prototype)) {
    if (name !== 'constructor') Object.defineProperty(prototype, name, { enumerable: true });
  }
  defineHidden(prototype, Symbol.toStringTag, Class.name);
  if (!(prototype instanceof Error))
    defineHidden(prototype, Symbol.for('nodejs.util.inspect.custom'), inspectAttributes);
}

/**
 * @this {any}
 * @param {number} depth
 * @param {object} options
 * @param {(value: unknown, options: object) => string} inspect
 */
function inspectAttributes(depth, options, inspect) {
  const name = this[Symbol.toStringTag];
  if (depth < 0) return `[${name}]`;
  /** @type {Record<string, unknown>} */
  const attributes = {};
  try {
    for (const key in this) if (typeof this[key] !== 'function') attributes[key] = this[key];
    return `${name} ${inspect(this[Symbol.iterator] ? [...this] : attributes, { ...options, depth })}`;
  } catch {
    return `[an object that only inherits from ${name}]`;
  }
}

/** @param {string} name @param {Record<string, number>} constants */
function defineNamespace(name, constants) {
  for (const key of Object.keys(constants))
    Object.defineProperty(constants, key, { writable: false, configurable: false });
  defineHidden(constants, Symbol.toStringTag, name);
  return constants;
}

class Enumeration {
  /**
   * @param {string} name
   * @param {number} first the first value's code in C
   * @param {string} spellings
   */
  constructor(name, first, spellings) {
    this.name = name;
    this.first = first;
    this.values = spellings.split(' ');
    this.codes = new Map(this.values.map((value, i) => [value, first + i]));
  }

  /** @param {string} value */
  has(value) {
    return this.codes.has(value);
  }

  /** @param {string} value */
  code(value) {
    return /** @type {number} */ (this.codes.get(value));
  }

  /** @param {number} code */
  spelling(code) {
    return this.values[code - this.first];
  }
}

module.exports = { INTERNAL, Enumeration, defineHidden, defineInterface, defineNamespace };
