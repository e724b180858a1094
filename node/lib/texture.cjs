// GPUTexture.
'use strict';
const { GPUTextureView } = require('./generated/classes.cjs');
const commands = require('./generated/commands.cjs');
const { Handle, unweigh, weigh } = require('./handle.cjs');
const { INTERNAL } = require('./interface.cjs');

/** @import * as idl from './generated/classes.cjs' */

/** The collector needs only a rough size. */
const TYPICAL_TEXEL_SIZE = 4;

class TextureHandle extends Handle {
  /** @param {Handle} device @param {idl.TextureDescriptor} descriptor */
  constructor(device, descriptor) {
    super(device, descriptor.label);
    this.width = descriptor.size.width;
    this.height = descriptor.size.height;
    this.depthOrArrayLayers = descriptor.size.depthOrArrayLayers;
    this.mipLevelCount = descriptor.mipLevelCount;
    this.sampleCount = descriptor.sampleCount;
    this.dimension = descriptor.dimension;
    this.format = descriptor.format;
    this.usage = descriptor.usage;
    // Only compatibility mode gives this a value, and every device here is a core one.
    this.textureBindingViewDimension = undefined;
    commands.deviceCreateTexture(device, descriptor, this);
    weigh(this, this.weight());
  }

  weight() {
    return (
      this.width * this.height * this.depthOrArrayLayers * this.sampleCount * TYPICAL_TEXEL_SIZE
    );
  }

  /** @param {idl.TextureViewDescriptor} descriptor */
  createView(descriptor) {
    this.device.requireFormat(descriptor.format);
    const view = new Handle(this.device, descriptor.label);
    commands.textureCreateView(this, descriptor, view);
    return new GPUTextureView(INTERNAL, view);
  }

  destroy() {
    commands.textureDestroy(this);
    unweigh(this, this.weight());
  }
}

module.exports = { TextureHandle };
