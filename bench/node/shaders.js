// Compiling and running shaders. Each does what the C workload of its name does.
import { readFileSync } from 'node:fs';
import { expectEqual } from './measure.js';
import { bufferOf, groupOf, hash, readbackOf, scrambleOf, times, wordReader } from './scene.js';

/** @import { Run, Workload } from './measure.js' */

const REPEATS = 4;
const LIGHTS = 64;

/** @param {GPUDevice} device @param {string} name */
function moduleOf(device, name) {
  const code = readFileSync(new URL(`../shaders/${name}.wgsl`, import.meta.url), 'utf8');
  return device.createShaderModule({ code });
}

/** @param {GPUDevice} device @param {Uint32Array<ArrayBuffer> | Float32Array<ArrayBuffer>} contents */
const storageOf = (device, contents) =>
  bufferOf(device, GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC, contents);

/** @param {GPUDevice} device @param {GPUBuffer} buffer */
async function contentsOf(device, buffer) {
  const readback = readbackOf(device, buffer.size);
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, readback, 0, buffer.size);
  device.queue.submit([encoder.finish()]);
  await readback.mapAsync(GPUMapMode.READ);
  return readback.getMappedRange().slice(0);
}

/** @typedef {[GPUComputePipeline, GPUBindGroup, number, number?]} Dispatch */

/** One pass. @param {GPUCommandEncoder} encoder @param {Dispatch[]} dispatches */
function encodeDispatches(encoder, dispatches) {
  const pass = encoder.beginComputePass();
  for (const [pipeline, group, x, y] of dispatches) {
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(x, y);
  }
  pass.end();
  return encoder;
}

/** @param {GPUDevice} device @param {number} count */
function writableLayoutOf(device, count) {
  /** @type {GPUBindGroupLayoutEntry[]} */
  const entries = times(count, (binding) => ({
    binding,
    visibility: GPUShaderStage.COMPUTE,
    buffer: { type: 'storage' },
  }));
  const groupLayout = device.createBindGroupLayout({ entries });
  return { groupLayout, layout: device.createPipelineLayout({ bindGroupLayouts: [groupLayout] }) };
}

/** @param {Run} run */
async function computePipeline(run) {
  const { device } = run;
  let value = 1;
  const buffer = storageOf(device, Uint32Array.of(value));
  const { groupLayout, layout } = writableLayoutOf(device, 1);
  const group = groupOf(device, groupLayout, [buffer]);
  const expectWord = wordReader(run);
  run.operations = 1;
  while (run.nextFrame()) {
    const scramble = scrambleOf(run, value);
    const code = `${scramble.code}
      @group(0) @binding(0) var<storage, read_write> value: u32;
      @compute @workgroup_size(1) fn main() { value = scramble(value); }`;
    value = scramble.result;
    run.restartClock();
    const compute = { module: device.createShaderModule({ code }) };
    const pipeline = device.createComputePipeline({ layout, compute });
    const encoder = encodeDispatches(device.createCommandEncoder(), [[pipeline, group, 1]]);
    await expectWord(buffer, 0, value, encoder);
  }
}

/** The entries are small whole numbers, so the product is exact. @param {Run} run */
async function matrixProduct(run) {
  const { device } = run;
  const tiles = Math.ceil(run.size / 16);
  const side = tiles * 16;
  const left = new Float32Array(side * side).map((_, i) => hash(i) % 8);
  const right = left.map((_, i) => hash(~i) % 8);
  /** @param {number} row @param {number} column */
  const entry = (row, column) =>
    times(side, (k) => left[row * side + k] * right[k * side + column]).reduce((a, b) => a + b);
  const compute = { module: moduleOf(device, 'matrix-product') };
  const pipeline = device.createComputePipeline({ layout: 'auto', compute });
  const buffers = [left, right, new Float32Array(left.length)].map((each) =>
    storageOf(device, each),
  );
  const group = groupOf(device, pipeline.getBindGroupLayout(0), buffers);
  /** @type {Dispatch[]} */
  const dispatches = times(REPEATS, () => [pipeline, group, tiles, tiles]);
  const [first] = new Uint32Array(Float32Array.of(entry(0, 0)).buffer);
  const expectWord = wordReader(run);
  run.operations = REPEATS;
  while (run.nextFrame())
    await expectWord(
      buffers[2],
      0,
      first,
      encodeDispatches(device.createCommandEncoder(), dispatches),
    );
  const product = new Float32Array(await contentsOf(device, buffers[2]));
  for (let i = 0; i < product.length; i += 997)
    expectEqual(product[i], entry(Math.floor(i / side), i % side), `entry ${i}`);
}

/** In place, in three levels of 256. @param {Run} run */
async function prefixSum(run) {
  const { device } = run;
  const values = new Uint32Array(run.size).map((_, i) => hash(i));
  const module = moduleOf(device, 'prefix-sum');
  const { groupLayout, layout } = writableLayoutOf(device, 2);
  const [scan, spread] = ['scan', 'spread'].map((entryPoint) =>
    device.createComputePipeline({ layout, compute: { module, entryPoint } }),
  );
  const tiles = times(3, (level) => Math.ceil(run.size / 256 ** (level + 1)));
  const levels = [values, ...tiles.map((count) => new Uint32Array(count))].map((each) =>
    storageOf(device, each),
  );
  const groups = tiles.map((_, i) => groupOf(device, groupLayout, levels.slice(i, i + 2)));
  /** @type {Dispatch[]} */
  const dispatches = [0, 1, 2, 1, 0].map((level, step) => [
    step < tiles.length ? scan : spread,
    groups[level],
    tiles[level],
  ]);
  const last = values.length - 1;
  const expectWord = wordReader(run);
  const input = storageOf(device, values);
  for (let repeat = 0; repeat < REPEATS; repeat++)
    for (let i = 1; i <= last; i++) values[i] += values[i - 1];
  run.operations = REPEATS;
  while (run.nextFrame()) {
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(input, 0, levels[0], 0, input.size);
    for (let repeat = 0; repeat < REPEATS; repeat++) encodeDispatches(encoder, dispatches);
    await expectWord(levels[0], last, values[last], encoder);
  }
  const sums = new Uint32Array(await contentsOf(device, levels[0]));
  sums.forEach((sum, i) => expectEqual(sum, values[i], 'a sum'));
}

/** @param {number} texel @param {number[][]} lights @param {number} x @param {number} y */
function checkLighting(texel, lights, x, y) {
  for (const channel of [0, 1]) {
    const parts = lights.map(([lightX, lightY, height, power]) => {
      const diffuse = height / Math.hypot(lightX - x - 0.5, lightY - y - 0.5, height);
      return channel ? diffuse ** power : diffuse;
    });
    const expected = (parts.reduce((a, b) => a + b) / LIGHTS) * 255;
    const actual = (texel >>> (8 * channel)) & 255;
    if (Math.abs(actual - expected) > 1.5) expectEqual(actual, expected, `pixel (${x}, ${y})`);
  }
}

/** @param {Run} run */
async function heavyFragment(run) {
  const { device } = run;
  const side = Math.ceil(run.size / 64) * 64;
  const lights = times(LIGHTS, (i) => [hash(i) % side, hash(~i) % side, side / 2, 2 + (i % 7)]);
  const module = moduleOf(device, 'heavy-fragment');
  const format = 'rgba8unorm';
  const pipeline = device.createRenderPipeline({
    layout: 'auto',
    vertex: { module },
    fragment: { module, targets: [{ format }] },
  });
  const uniform = bufferOf(device, GPUBufferUsage.UNIFORM, Float32Array.from(lights.flat()));
  const group = groupOf(device, pipeline.getBindGroupLayout(0), [uniform]);
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const texture = device.createTexture({ size: [side, side], format, usage });
  const view = texture.createView();
  const buffer = storageOf(device, new Uint32Array(side * side));
  const [readback, first] = [readbackOf(device, 4), new Uint32Array(1)];
  run.operations = REPEATS;
  while (run.nextFrame()) {
    const encoder = device.createCommandEncoder();
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      const pass = encoder.beginRenderPass({
        colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }],
      });
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, group);
      pass.draw(3);
      pass.end();
    }
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: side * 4 }, [side, side]);
    encoder.copyBufferToBuffer(buffer, 0, readback, 0, 4);
    await run.finishFrame(encoder, readback, first);
    checkLighting(first[0], lights, 0, 0);
  }
  const texels = new Uint32Array(await contentsOf(device, buffer));
  for (let i = 0; i < texels.length; i += 997)
    checkLighting(texels[i], lights, i % side, Math.floor(i / side));
}

/** @type {Workload[]} */
export const shaderWorkloads = [
  { name: 'compute-pipeline', sizes: [10, 300], run: computePipeline },
  { name: 'matrix-product', sizes: [128, 1024], run: matrixProduct },
  { name: 'prefix-sum', sizes: [1 << 16, 1 << 22], run: prefixSum },
  { name: 'heavy-fragment', sizes: [256, 2048], run: heavyFragment },
];
