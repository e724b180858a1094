// GPUDevice: its errors, its loss, and the creations that have steps in JavaScript.
'use strict';
const { getEventListeners } = require('node:events');
const { BufferHandle, unmapBuffersOf } = require('./buffer.cjs');
const { FEATURE_OF_FORMAT, capabilitiesOf } = require('./capabilities.cjs');
const { isObject } = require('./convert.cjs');
const { EncoderHandle } = require('./encoder.cjs');
const { errorClasses, errorOfType } = require('./errors.cjs');
const events = require('./events.cjs');
const classes = require('./generated/classes.cjs');
const commands = require('./generated/commands.cjs');
const { Handle, SUCCESS, operationError, request, weigh } = require('./handle.cjs');
const { INTERNAL } = require('./interface.cjs');
const { QuerySetHandle } = require('./query-set.cjs');
const { QueueHandle } = require('./queue.cjs');
const { ShaderModuleHandle } = require('./shader-module.cjs');
const stream = require('./stream.cjs');
const { TextureHandle } = require('./texture.cjs');

/** @import * as idl from './generated/classes.cjs' */

const LOST_BY_DESTRUCTION = 2; // WGPUDeviceLostReason_Destroyed
/** About what a driver holds for a device, so that dropped ones do not pile up either. */
const DEVICE_BYTES = 16 * 2 ** 20;
const PIPELINE_INVALID = 3; // WGPUCreatePipelineAsyncStatus_ValidationError

/**
 * Listens for a device's events without keeping it alive. Collecting a device destroys it, which
 * nobody is to see.
 * @param {WeakRef<DeviceHandle>} reference
 */
function listenWeakly(reference) {
  const errorToken = events.listen((type, message) => {
    if (!reference.deref()?.dispatchError(type, message)) events.printError(message);
    return true;
  });
  const lostToken = events.listen((reason, message) => {
    events.forget(errorToken);
    reference.deref()?.settleLost(reason, message);
  });
  return { errorToken, lostToken };
}

/** Destroyed devices, which must last until they hear of it. @type {Set<DeviceHandle>} */
const dying = new Set();

class DeviceHandle extends Handle {
  /** @type {Set<string>} */
  featureNames = new Set();
  /** How many of its buffers are mapped or about to be. */
  mappedCount = 0;
  isLost = false;
  /** @type {any} */
  #handler = null;
  #callHandler = (/** @type {Event} */ event) => {
    if (typeof this.#handler === 'function' && this.#handler.call(this.wrapper, event) === false)
      event.preventDefault();
  };
  /** @type {(info: object) => void} */
  #resolveLost = () => {};

  /**
   * @param {import('./instance.cjs').InstanceHandle} instance
   * @param {idl.DeviceDescriptor} descriptor
   */
  constructor(instance, descriptor) {
    super(null, descriptor.label);
    this.device = this;
    this.instance = instance;
    this.queueHandle = new QueueHandle(this, descriptor.defaultQueue.label);
    this.queue = new classes.GPUQueue(INTERNAL, this.queueHandle);
    this.lost = new Promise((resolve) => (this.#resolveLost = resolve));
    const { errorToken, lostToken } = listenWeakly(new WeakRef(this));
    this.errorToken = errorToken;
    this.lostToken = lostToken;
  }

  /** Makes the public object, once the native one exists. */
  expose() {
    const { info, ...capabilities } = capabilitiesOf(this.id);
    commands.deviceGetQueue(this, this.queueHandle);
    weigh(this, DEVICE_BYTES);
    Object.assign(this, capabilities, { adapterInfo: info });
    return new classes.GPUDevice(INTERNAL, this);
  }

  destroy() {
    unmapBuffersOf(this);
    commands.deviceDestroy(this);
    stream.flush();
    if (this.isLost) return;
    dying.add(this);
    events.expect(this.lostToken, this.instance);
  }

  /** @param {number} code a WGPUDeviceLostReason @param {string} message */
  settleLost(code, message) {
    this.isLost = true;
    dying.delete(this);
    const reason = code === LOST_BY_DESTRUCTION ? 'destroyed' : 'unknown';
    this.#resolveLost(new classes.GPUDeviceLostInfo(INTERNAL, { reason, message }));
  }

  /**
   * Returns whether anyone listened.
   * @param {number} type a WGPUErrorType
   * @param {string} message
   */
  dispatchError(type, message) {
    if (getEventListeners(this.wrapper, 'uncapturederror').length === 0) return false;
    const init = { error: errorOfType(type, message), cancelable: true };
    this.wrapper.dispatchEvent(new errorClasses.GPUUncapturedErrorEvent('uncapturederror', init));
    return true;
  }

  get onuncapturederror() {
    return this.#handler;
  }

  set onuncapturederror(value) {
    this.#handler = isObject(value) ? value : null;
    this.wrapper[this.#handler ? 'addEventListener' : 'removeEventListener'](
      'uncapturederror',
      this.#callHandler,
    );
  }

  popErrorScope() {
    return new Promise((resolve, reject) => {
      request(
        this.instance,
        (token) => commands.devicePopErrorScope(this, token),
        (status, message, [type]) =>
          status === SUCCESS
            ? resolve(errorOfType(type, message))
            : reject(operationError(message)),
      );
    });
  }

  /** @param {string|undefined} feature @param {string} kind @param {unknown} value */
  #requireFeature(feature, kind, value) {
    if (feature === undefined || this.featureNames.has(feature)) return;
    throw new TypeError(
      `The ${kind} '${value}' needs the feature '${feature}'. Add that to requiredFeatures in requestDevice.`,
    );
  }

  /** @param {string|null|undefined} format */
  requireFormat(format) {
    this.#requireFeature(FEATURE_OF_FORMAT.get(format), 'format', format);
  }

  /** @param {idl.BufferDescriptor} descriptor */
  createBuffer(descriptor) {
    return new classes.GPUBuffer(INTERNAL, new BufferHandle(this, descriptor));
  }

  /** @param {idl.TextureDescriptor} descriptor */
  createTexture(descriptor) {
    this.requireFormat(descriptor.format);
    for (const format of descriptor.viewFormats) this.requireFormat(format);
    return new classes.GPUTexture(INTERNAL, new TextureHandle(this, descriptor));
  }

  importExternalTexture() {
    throw new TypeError(
      'GPUDevice.importExternalTexture: descriptor.source must be an HTMLVideoElement or a VideoFrame, and Node has ' +
        'neither. Bind a 2D texture view in its place.',
    );
  }

  /** @param {idl.BindGroupLayoutDescriptor} descriptor */
  createBindGroupLayout(descriptor) {
    for (const { storageTexture } of descriptor.entries)
      if (storageTexture) this.requireFormat(storageTexture.format);
    const layout = new Handle(this, descriptor.label);
    commands.deviceCreateBindGroupLayout(this, descriptor, layout);
    return new classes.GPUBindGroupLayout(INTERNAL, layout);
  }

  /** @param {idl.ShaderModuleDescriptor} descriptor */
  createShaderModule(descriptor) {
    return new classes.GPUShaderModule(INTERNAL, new ShaderModuleHandle(this, descriptor));
  }

  /** @param {idl.RenderPipelineDescriptor} descriptor */
  #requireTargetFormats({ fragment, depthStencil }) {
    for (const target of fragment?.targets ?? []) this.requireFormat(target?.format);
    this.requireFormat(depthStencil?.format);
  }

  /** @param {idl.RenderPipelineDescriptor} descriptor */
  createRenderPipeline(descriptor) {
    this.#requireTargetFormats(descriptor);
    const pipeline = new Handle(this, descriptor.label);
    commands.deviceCreateRenderPipeline(this, descriptor, pipeline);
    return new classes.GPURenderPipeline(INTERNAL, pipeline);
  }

  /**
   * @param {{label: string}} descriptor
   * @param {typeof commands.deviceCreateRenderPipelineAsync} command
   * @param {new (key: symbol, state: Handle) => object} Class
   */
  #createPipelineAsync(descriptor, command, Class) {
    const pipeline = new Handle(this, descriptor.label);
    return new Promise((resolve, reject) => {
      request(
        this.instance,
        (token) => command(this, token, descriptor, pipeline),
        (status, message) => {
          if (status === SUCCESS) return resolve(new Class(INTERNAL, pipeline));
          reject(
            new errorClasses.GPUPipelineError(message, {
              reason: status === PIPELINE_INVALID ? 'validation' : 'internal',
            }),
          );
        },
      );
    });
  }

  /** @param {idl.ComputePipelineDescriptor} descriptor */
  createComputePipelineAsync(descriptor) {
    return this.#createPipelineAsync(
      descriptor,
      commands.deviceCreateComputePipelineAsync,
      classes.GPUComputePipeline,
    );
  }

  /** @param {idl.RenderPipelineDescriptor} descriptor */
  createRenderPipelineAsync(descriptor) {
    this.#requireTargetFormats(descriptor);
    return this.#createPipelineAsync(
      descriptor,
      commands.deviceCreateRenderPipelineAsync,
      classes.GPURenderPipeline,
    );
  }

  /** @param {idl.RenderBundleEncoderDescriptor} descriptor */
  createRenderBundleEncoder(descriptor) {
    for (const format of descriptor.colorFormats) this.requireFormat(format);
    this.requireFormat(descriptor.depthStencilFormat);
    const encoder = new EncoderHandle(this, descriptor.label);
    commands.deviceCreateRenderBundleEncoder(this, descriptor, encoder);
    return new classes.GPURenderBundleEncoder(INTERNAL, encoder);
  }

  /** @param {idl.QuerySetDescriptor} descriptor */
  createQuerySet(descriptor) {
    if (descriptor.type === 'timestamp')
      this.#requireFeature('timestamp-query', 'query type', descriptor.type);
    return new classes.GPUQuerySet(INTERNAL, new QuerySetHandle(this, descriptor));
  }
}

module.exports = { DeviceHandle };
