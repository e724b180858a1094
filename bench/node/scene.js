// What the drawing workloads share. As in C, each draw adds its item's colour to one pixel of a
// small target, so that the picture proves every draw.
import { expectEqual } from './measure.js';

/** @import { Run } from './measure.js' */

const SIDE = 64;
const PIXELS = SIDE * SIDE;
const ITEM_SIZE = 16;

/** @template T @param {number} length @param {(index: number) => T} make */
export const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** @param {number} value */
export function hash(value) {
  const mixed = Math.imul(value ^ (value >>> 15), 0x2c1b3c6d);
  return (mixed ^ (mixed >>> 12)) >>> 0;
}

/** A pixel's index, then a colour. @param {number} index */
export function itemOf(index, salt = 0) {
  const bits = hash(index + 1 + Math.imul(salt, 0x9e3779b9));
  return Uint32Array.of(index % PIXELS, (bits % 7) + 1, (bits >>> 8) & 7, (bits >>> 16) & 7);
}

/** @param {GPUDevice} device @param {number} usage @param {ArrayBufferView<ArrayBuffer>} contents */
export function bufferOf(device, usage, contents) {
  const buffer = device.createBuffer({
    size: contents.byteLength,
    usage: usage | GPUBufferUsage.COPY_DST,
  });
  device.queue.writeBuffer(buffer, 0, contents);
  return buffer;
}

/** @param {GPUDevice} device @param {number} size */
export const readbackOf = (device, size) =>
  device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });

/** Returns a function that ends a frame by reading one word of a buffer. @param {Run} run */
export function wordReader(run) {
  const readback = readbackOf(run.device, 4);
  const word = new Uint32Array(1);
  /** @param {GPUBuffer} source @param {number} index @param {number} expected */
  return async (source, index, expected, encoder = run.device.createCommandEncoder()) => {
    encoder.copyBufferToBuffer(source, index * 4, readback, 0, 4);
    await run.finishFrame(encoder, readback, word);
    expectEqual(word[0], expected, 'the word read back');
  };
}

/** @param {GPUDevice} device @param {GPUBindGroupLayout} layout @param {GPUBuffer[]} buffers */
export const groupOf = (device, layout, buffers) =>
  device.createBindGroup({
    layout,
    entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })),
  });

/**
 * A function of `run.size` statements that no earlier frame had, and what it makes of `seed`.
 * @param {Run} run @param {number} seed
 */
export function scrambleOf(run, seed) {
  const factors = times(run.size, (i) => (hash(run.frame * 1009 + i) | 1) >>> 0);
  const steps = factors.map((factor, i) => `x = (x ^ (x >> 13)) * ${factor}u + ${i + 1};`);
  return {
    code: `fn scramble(seed: u32) -> u32 { var x = seed;\n${steps.join('\n')}\nreturn x; }`,
    result: factors.reduce((x, factor, i) => Math.imul(x ^ (x >>> 13), factor) + i + 1, seed) >>> 0,
  };
}

/** @type {Record<string, GPUBufferBindingLayout>} */
const KINDS = {
  u: { type: 'uniform', minBindingSize: ITEM_SIZE },
  d: { type: 'uniform', minBindingSize: ITEM_SIZE, hasDynamicOffset: true },
  r: { type: 'read-only-storage' },
};

/** @param {GPUDevice} device @param {string} kinds a letter of KINDS for each binding */
export function layoutOf(device, kinds, first = 0) {
  const entries = times(kinds.length, (i) => ({
    binding: first + i,
    visibility: GPUShaderStage.VERTEX,
    buffer: KINDS[kinds[i]],
  }));
  return device.createBindGroupLayout({ entries });
}

export class Scene {
  expected = new Uint8ClampedArray(PIXELS * 4);
  #actual = new Uint32Array(PIXELS);

  /**
   * @param {Run} run
   * @param {string[]} groups the kinds of each group's bindings
   */
  constructor(run, groups = ['uu'], declarations = '', extra = 'vec4u()') {
    const { device } = run;
    this.run = run;
    this.device = device;
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
    this.target = device.createTexture({ size: [SIDE, SIDE], format: 'rgba8unorm', usage });
    this.view = this.target.createView();
    this.shared = bufferOf(
      device,
      GPUBufferUsage.UNIFORM,
      new Uint32Array(Float32Array.of(2 / SIDE, -2 / SIDE, 1 / 255, 0).buffer),
    );
    this.readback = readbackOf(device, PIXELS * 4);
    this.layouts = groups.map((kinds) => layoutOf(device, kinds));
    this.pipeline = this.createPipeline(declarations, extra);
  }

  /**
   * @param {string} declarations
   * @param {string} extra a vec4u whose last three parts join the colour
   */
  createPipeline(declarations, extra) {
    const module = this.device.createShaderModule({
      code: `
        @group(0) @binding(0) var<uniform> item: vec4u;
        @group(0) @binding(1) var<uniform> view: vec4f;
        ${declarations}
        struct Varyings { @builtin(position) position: vec4f, @location(0) @interpolate(flat) color: vec3f }
        @vertex fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
          let corner = vec2f(vec2u(index & 1, index >> 1)) * 1.2 + 0.1;
          let place = (vec2f(vec2u(item.x % ${SIDE}, item.x / ${SIDE})) + corner) * view.xy;
          let color = item.yzw + (${extra}).yzw % 8;
          return Varyings(vec4f(place + vec2f(-1, 1), 0, 1), vec3f(color) * view.z);
        }
        @fragment fn fragment(in: Varyings) -> @location(0) vec4f { return vec4f(in.color, 0); }`,
    });
    /** @type {GPUBlendComponent} */
    const add = { srcFactor: 'one', dstFactor: 'one' };
    return this.device.createRenderPipeline({
      layout: this.device.createPipelineLayout({ bindGroupLayouts: this.layouts }),
      vertex: { module },
      fragment: { module, targets: [{ format: 'rgba8unorm', blend: { color: add, alpha: add } }] },
    });
  }

  /** @param {number} count */
  itemBuffers(count, salt = 0, usage = GPUBufferUsage.UNIFORM) {
    return times(count, (i) => bufferOf(this.device, usage, itemOf(i, salt)));
  }

  /** @param {GPUBuffer} item */
  createGroup(item) {
    return this.device.createBindGroup({
      layout: this.layouts[0],
      entries: [
        { binding: 0, resource: { buffer: item, size: ITEM_SIZE } },
        { binding: 1, resource: { buffer: this.shared } },
      ],
    });
  }

  /** @param {Uint32Array} item @param {ArrayLike<number>[]} extras */
  expectDraw(item, extras = []) {
    for (let part = 1; part < 4; part++) {
      this.expected[item[0] * 4 + part - 1] +=
        item[part] + (extras.reduce((sum, extra) => sum + extra[part], 0) % 8);
    }
  }

  /**
   * Buffers for items 0 to `count` - 1, which the picture is expected to show.
   * @param {number} count
   */
  expectedItems(count) {
    for (let i = 0; i < count; i++) this.expectDraw(itemOf(i));
    return this.itemBuffers(count);
  }

  /** The first pass clears to an alpha that shows the frame. @param {GPUCommandEncoder} encoder */
  beginPass(encoder, isFirst = true) {
    const clearValue = { r: 0, g: 0, b: 0, a: (this.run.frame % 256) / 255 };
    const pass = encoder.beginRenderPass({
      colorAttachments: [
        { view: this.view, clearValue, loadOp: isFirst ? 'clear' : 'load', storeOp: 'store' },
      ],
    });
    pass.setPipeline(this.pipeline);
    return pass;
  }

  /** @param {GPUCommandEncoder} encoder */
  async endFrame(encoder) {
    encoder.copyTextureToBuffer(
      { texture: this.target },
      { buffer: this.readback, bytesPerRow: SIDE * 4 },
      [SIDE, SIDE],
    );
    await this.run.finishFrame(encoder, this.readback, this.#actual);
    const expected = new Uint32Array(this.expected.buffer);
    const alpha = this.run.frame << 24;
    const wrong = this.#actual.findIndex((pixel, i) => (pixel | 0) !== (expected[i] | alpha));
    if (wrong >= 0)
      expectEqual(this.#actual[wrong], (expected[wrong] | alpha) >>> 0, `pixel ${wrong}`);
  }

  /** One frame of one pass. @param {(pass: GPURenderPassEncoder) => void} record */
  drawFrame(record) {
    const encoder = this.device.createCommandEncoder();
    const pass = this.beginPass(encoder);
    record(pass);
    pass.end();
    return this.endFrame(encoder);
  }

  /** @param {(pass: GPURenderPassEncoder) => void} record */
  async drawFrames(record) {
    while (this.run.nextFrame()) await this.drawFrame(record);
  }
}

/** @param {GPURenderPassEncoder|GPURenderBundleEncoder} pass @param {GPUBindGroup[]} groups */
export function drawGroups(pass, groups) {
  for (const group of groups) {
    pass.setBindGroup(0, group);
    pass.draw(3);
  }
}
