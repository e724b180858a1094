// A canvas with no screen, and its GPUCanvasContext. Nothing presents it, so its current texture
// is its picture, and lasts until the canvas is resized or configured again.
'use strict';
const { blit } = require('./blit.cjs');
const { BufferHandle } = require('./buffer.cjs');
const convert = require('./convert.cjs');
const events = require('./events.cjs');
const { GPUBuffer, GPUCanvasContext, GPUTexture } = require('./generated/classes.cjs');
const { GPUBufferUsage, GPUMapMode, GPUTextureUsage } = require('./generated/enums.cjs').namespaces;
const { INTERNAL } = require('./interface.cjs');
const { savePng } = require('./png.cjs');
const { TextureHandle } = require('./texture.cjs');

/** @import * as idl from './generated/classes.cjs' */

const FORMATS = ['bgra8unorm', 'rgba8unorm', 'rgba16float'];
const ROW_ALIGNMENT = 256;

class Context {
  /** @type {idl.CanvasConfiguration|null} */
  configuration = null;
  /** @type {TextureHandle|null} */
  texture = null;

  /** @param {Canvas} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.wrapper = new GPUCanvasContext(INTERNAL, this);
  }

  expire() {
    this.texture?.destroy();
    this.texture = null;
  }

  /** @param {idl.CanvasConfiguration} configuration */
  configure(configuration) {
    const { device, format, viewFormats, usage } = configuration;
    for (const each of [format, ...viewFormats]) device.requireFormat(each);
    if (!FORMATS.includes(format))
      throw new TypeError(
        `A canvas cannot have the format '${format}'. Use ${FORMATS.join(', ')}.`,
      );
    if (usage & GPUTextureUsage.TRANSIENT_ATTACHMENT)
      throw new TypeError('A canvas cannot have the usage TRANSIENT_ATTACHMENT.');
    this.expire();
    this.configuration = configuration;
    // Any error in the configuration is due now, and a texture like the canvas's raises it.
    this.#createTexture(configuration, usage).destroy();
  }

  unconfigure() {
    this.expire();
    this.configuration = null;
  }

  getConfiguration() {
    if (!this.configuration) return null;
    const { device, viewFormats, toneMapping } = this.configuration;
    return {
      ...this.configuration,
      device: device.wrapper,
      viewFormats: [...viewFormats],
      toneMapping: { ...toneMapping },
    };
  }

  /** @param {idl.CanvasConfiguration} configuration @param {number} usage */
  #createTexture({ device, format, viewFormats }, usage) {
    const { width, height } = this.canvas;
    return new TextureHandle(device, {
      label: 'canvas',
      size: { width, height, depthOrArrayLayers: 1 },
      mipLevelCount: 1,
      sampleCount: 1,
      dimension: '2d',
      format,
      usage,
      viewFormats,
      textureBindingViewDimension: undefined,
    });
  }

  getCurrentTexture() {
    const { configuration } = this;
    if (!configuration)
      throw new DOMException(
        'The canvas has no texture until configure() is called.',
        'InvalidStateError',
      );
    if (!this.texture) {
      // Reading the canvas samples the texture. A usage of zero must stay the error that it is.
      const { usage } = configuration;
      this.texture = this.#createTexture(
        configuration,
        usage && usage | GPUTextureUsage.TEXTURE_BINDING,
      );
      this.texture.usage = usage;
      return new GPUTexture(INTERNAL, this.texture);
    }
    return this.texture.wrapper;
  }

  /**
   * The picture as the source of a blit.
   * @param {idl.CanvasConfiguration} configuration
   * @returns {import('./blit.cjs').Source}
   */
  asSource({ colorSpace, alphaMode }) {
    const alpha = alphaMode === 'opaque' ? 'opaque' : 'premultiplied';
    return { texture: this.getCurrentTexture(), x: 0, y: 0, flipY: false, colorSpace, alpha };
  }

  /**
   * Starts reading the picture. Once `mapped` settles, `finish` returns it. `wait` blocks instead.
   */
  read() {
    const { configuration } = this;
    const { width, height } = this.canvas;
    const image = {
      width,
      height,
      data: new Uint8ClampedArray(width * height * 4),
      colorSpace: 'srgb',
    };
    if (!configuration || image.data.length === 0)
      return { mapped: undefined, wait() {}, finish: () => image };

    const device = configuration.device.wrapper;
    const size = [width, height];
    const bytesPerRow = Math.ceil((width * 4) / ROW_ALIGNMENT) * ROW_ALIGNMENT;
    const texture = device.createTexture({
      label: 'canvas copy',
      size,
      format: 'rgba8unorm',
      usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
    });
    const buffer = new BufferHandle(configuration.device, {
      label: 'canvas copy',
      size: bytesPerRow * height,
      usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
      mappedAtCreation: false,
    });
    const target = {
      texture,
      x: 0,
      y: 0,
      layer: 0,
      mipLevel: 0,
      colorSpace: 'srgb',
      alpha: /** @type {const} */ ('straight'),
    };
    blit(device, this.asSource(configuration), target, width, height);
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer(
      { texture },
      { buffer: new GPUBuffer(INTERNAL, buffer), bytesPerRow },
      size,
    );
    device.queue.submit([encoder.finish()]);
    texture.destroy();
    return {
      mapped: buffer.mapAsync(GPUMapMode.READ, 0),
      wait: () => events.waitFor(buffer.mapToken),
      finish() {
        const rows = new Uint8Array(buffer.getMappedRange(0));
        for (let y = 0; y < height; y++)
          image.data.set(
            rows.subarray(y * bytesPerRow, y * bytesPerRow + width * 4),
            y * width * 4,
          );
        buffer.destroy();
        return image;
      },
    };
  }

  /** The picture at once, for the one call that cannot await it: a copy to another device. */
  readBlocking() {
    const { mapped, wait, finish } = this.read();
    mapped?.catch(() => {}); // `finish` throws instead
    wait();
    return finish();
  }
}

/** @type {(value: object) => Context|undefined} */
let findContext;

/** @param {unknown} value @param {string} name */
function toSize(value, name) {
  try {
    return convert.u32(value, name);
  } catch (error) {
    throw convert.explain(error, 'Canvas');
  }
}

class Canvas extends EventTarget {
  #width;
  #height;
  #context = new Context(this);
  /** Libraries write to this. It has no effect. */
  style = {};

  constructor(width = 300, height = 150) {
    super();
    this.#width = toSize(width, 'width');
    this.#height = toSize(height, 'height');
  }

  static {
    findContext = (value) => (#context in value ? value.#context : undefined);
  }

  get width() {
    return this.#width;
  }

  set width(value) {
    this.#width = toSize(value, 'width');
    this.#context.expire();
  }

  get height() {
    return this.#height;
  }

  set height(value) {
    this.#height = toSize(value, 'height');
    this.#context.expire();
  }

  get clientWidth() {
    return this.#width;
  }

  get clientHeight() {
    return this.#height;
  }

  /** @param {string} kind */
  getContext(kind) {
    return kind === 'webgpu' ? this.#context.wrapper : null;
  }

  async getImageData() {
    const { mapped, finish } = this.#context.read();
    await mapped;
    return finish();
  }

  /** @param {string|URL} path */
  async savePng(path) {
    await savePng(path, await this.getImageData());
  }
}

/** Undefined for anything but a Canvas. @param {object} value */
const contextOf = (value) => findContext(value);

module.exports = { Canvas, contextOf };
