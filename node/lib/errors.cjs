// The error classes and their event, which are the only classes that users may construct.
'use strict';
const convert = require('./convert.cjs');
const { Enumeration, defineInterface } = require('./interface.cjs');

const REASONS = new Enumeration('GPUPipelineErrorReason', 1, 'validation internal');

/** @template T @param {string} name @param {() => T} conversion */
function converting(name, conversion) {
  try {
    return conversion();
  } catch (error) {
    throw convert.explain(error, name);
  }
}

/** @type {(value: any) => boolean} */
let isError;

class GPUError {
  #message;

  /** @param {unknown[]} given */
  constructor(...given) {
    if (new.target === GPUError) throw new TypeError('Illegal constructor');
    this.#message = converting(new.target.name, () => {
      if (given.length === 0) throw convert.tooFew(0, 1);
      return convert.string(given[0], 'message');
    });
  }

  static {
    isError = (value) => convert.isObject(value) && #message in value;
  }

  get message() {
    return this.#message;
  }
}

class GPUValidationError extends GPUError {}
class GPUOutOfMemoryError extends GPUError {}
class GPUInternalError extends GPUError {}

class GPUPipelineError extends DOMException {
  #reason;

  /** @param {unknown} message @param {any} options */
  constructor(message = '', options = undefined) {
    super(`${message}`, 'GPUPipelineError');
    this.#reason = converting('GPUPipelineError', () =>
      convert.enumeration(options?.reason, 'options.reason', REASONS),
    );
  }

  get reason() {
    return this.#reason;
  }
}

class GPUUncapturedErrorEvent extends Event {
  #error;

  /** @param {string} type @param {any} init */
  constructor(type, init) {
    super(type, init);
    const error = init?.error;
    if (!isError(error))
      throw convert.explain(
        convert.mismatch(error, 'init.error', 'a GPUError'),
        'GPUUncapturedErrorEvent',
      );
    this.#error = error;
  }

  get error() {
    return this.#error;
  }
}

const errorClasses = {
  GPUError,
  GPUValidationError,
  GPUOutOfMemoryError,
  GPUInternalError,
  GPUPipelineError,
  GPUUncapturedErrorEvent,
};
Object.values(errorClasses).forEach(defineInterface);

/** By WGPUErrorType. */
const CLASS_OF_TYPE = [
  GPUInternalError,
  null,
  GPUValidationError,
  GPUOutOfMemoryError,
  GPUInternalError,
  GPUInternalError,
];

/** Null for "no error". @param {number} type a WGPUErrorType @param {string} message */
function errorOfType(type, message) {
  const Class = CLASS_OF_TYPE[type];
  return Class && new Class(message);
}

module.exports = { errorClasses, errorOfType };
