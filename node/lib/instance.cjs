// GPU: the object that a browser has as navigator.gpu.
'use strict';
const { AdapterHandle } = require('./adapter.cjs');
const { GPU } = require('./generated/classes.cjs');
const commands = require('./generated/commands.cjs');
const enums = require('./generated/enums.cjs');
const { Handle, SUCCESS, request } = require('./handle.cjs');
const { INTERNAL } = require('./interface.cjs');
const native = require('./native.cjs');
const { WGSLLanguageFeatures } = require('./setlike.cjs');
const stream = require('./stream.cjs');

/** @import * as idl from './generated/classes.cjs' */

/** @type {WeakMap<object, string>} */
const reasons = new WeakMap();

class InstanceHandle extends Handle {
  /** @param {Map<string, string>} flags */
  constructor(flags) {
    super(null, '');
    native.createInstance(this.id);
    this.flags = flags;
    const names = native
      .describe(this.id)
      .features.map((code) => enums.WGSLLanguageFeatureName.spelling(code));
    this.wgslLanguageFeatures = new WGSLLanguageFeatures(INTERNAL, new Set(names));
  }

  processEvents() {
    commands.instanceProcessEvents(this);
    stream.flush();
  }

  /** @param {string} reason */
  #refuse(reason) {
    reasons.set(this.wrapper, reason);
    return null;
  }

  /** @param {idl.RequestAdapterOptions} options */
  async requestAdapter(options) {
    const { featureLevel } = options;
    if (featureLevel !== 'core' && featureLevel !== 'compatibility') {
      return this.#refuse(`featureLevel is '${featureLevel}'. Use 'core' or 'compatibility'.`);
    }
    const backend = this.flags.get('backend') ?? 'vulkan';
    if (!['vulkan', 'vk'].includes(backend.toLowerCase())) {
      return this.#refuse(`The back end '${backend}' was asked for, but the only one is vulkan.`);
    }
    const adapter = new AdapterHandle(this);
    const name = this.flags.get('adapter') ?? '';
    const [status, message] = await new Promise((resolve) => {
      request(
        this,
        (token) =>
          commands.instanceFindAdapter(
            this,
            token,
            options,
            featureLevel !== 'core',
            name,
            adapter,
          ),
        (...outcome) => void resolve(outcome),
      );
    });
    if (status === SUCCESS) {
      reasons.delete(this.wrapper);
      return adapter.expose();
    }
    const { refusals } = native.describe(this.id);
    return this.#refuse(message.includes(refusals) ? message : `${message}\n${refusals}`.trim());
  }

  getPreferredCanvasFormat() {
    return 'bgra8unorm';
  }
}

/** @param {Iterable<string>} flags */
function create(flags = []) {
  const list = typeof flags === 'object' && flags?.[Symbol.iterator] ? [...flags] : [undefined];
  if (!list.every((flag) => typeof flag === 'string')) {
    throw new TypeError("create takes an array of strings, such as ['adapter=llvmpipe'].");
  }
  const pairs = list.map((flag) => /** @type {[string, string]} */ (flag.split(/=(.*)/s, 2)));
  return new GPU(INTERNAL, new InstanceHandle(new Map(pairs)));
}

/** @param {object} gpu */
function whyNoAdapter(gpu) {
  if (!(gpu instanceof GPU))
    throw new TypeError('whyNoAdapter needs the GPU that gave no adapter.');
  return reasons.get(gpu) ?? '';
}

module.exports = { InstanceHandle, create, whyNoAdapter };
