// The two read-only sets of feature names.
'use strict';
const { INTERNAL, defineInterface } = require('./interface.cjs');

/** @param {string} name */
function defineSetlike(name) {
  class Setlike {
    #values;

    /** @param {unknown} [key] @param {Set<string>} [values] */
    constructor(key = undefined, values = new Set()) {
      if (key !== INTERNAL) throw new TypeError('Illegal constructor');
      this.#values = values;
    }

    get size() {
      return this.#values.size;
    }

    /** @param {unknown} value */
    has(value) {
      return this.#values.has(`${value}`);
    }

    entries() {
      return this.#values.entries();
    }

    values() {
      return this.#values.values();
    }

    /** @param {Function} callback @param {unknown} [thisArgument] */
    forEach(callback, thisArgument = undefined) {
      if (typeof callback !== 'function') throw new TypeError(`${name}.forEach needs a function.`);
      for (const value of this.#values) callback.call(thisArgument, value, value, this);
    }
  }
  Object.defineProperty(Setlike, 'name', { value: name });
  for (const alias of ['keys', Symbol.iterator]) {
    Object.defineProperty(Setlike.prototype, alias, {
      value: Setlike.prototype.values,
      writable: true,
      configurable: true,
    });
  }
  defineInterface(Setlike);
  return /** @type {new (key: symbol, values: Set<string>) => object} */ (Setlike);
}

module.exports = {
  GPUSupportedFeatures: defineSetlike('GPUSupportedFeatures'),
  WGSLLanguageFeatures: defineSetlike('WGSLLanguageFeatures'),
};
