// Creating objects, moving bytes and dispatching. Each does what the C workload of its name does.
import { expectEqual } from './measure.js';
import { bufferOf, groupOf, hash, layoutOf, readbackOf, times, wordReader } from './scene.js';

/** @import { Run, Workload } from './measure.js' */

/** @param {GPUDevice} device @param {number} side */
function textureOf(device, side, layers = 1) {
  const usage =
    GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST | GPUTextureUsage.COPY_SRC;
  return device.createTexture({ size: [side, side, layers], format: 'rgba8unorm', usage });
}

/**
 * A frame creates objects, destroys those that can be, and ends with a round trip.
 * @param {(device: GPUDevice, index: number, texture: GPUTexture) => {label: string, destroy?: () => void}} create
 * @returns {Workload['run']}
 */
const lifetimes =
  (create, layers = 1) =>
  async (run) => {
    const texture = textureOf(run.device, 64, layers);
    const source = bufferOf(run.device, GPUBufferUsage.COPY_SRC, Uint32Array.of(run.size));
    const expectWord = wordReader(run);
    while (run.nextFrame()) {
      for (const object of times(run.size, (i) => create(run.device, i, texture)))
        object.destroy?.();
      await expectWord(source, 0, run.size);
    }
  };

/** A frame is one transfer, whose last word is the frame's number. @param {Run} run */
function transfer(run) {
  run.operations = 1;
  const words = new Uint32Array(run.size / 4).map((_, i) => hash(i));
  const buffer = bufferOf(run.device, GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC, words);
  return { words, buffer, last: words.length - 1 };
}

/** @param {Run} run @param {boolean} isMapped */
async function upload(run, isMapped) {
  const { device, size } = run;
  const { words, buffer, last } = transfer(run);
  const expectWord = wordReader(run);
  while (run.nextFrame()) {
    words[last] = run.frame;
    const encoder = device.createCommandEncoder();
    const usage = GPUBufferUsage.MAP_WRITE | GPUBufferUsage.COPY_SRC;
    const staging = isMapped
      ? device.createBuffer({ size, usage, mappedAtCreation: true })
      : undefined;
    if (staging) {
      new Uint32Array(staging.getMappedRange()).set(words);
      staging.unmap();
      encoder.copyBufferToBuffer(staging, 0, buffer, 0, size);
    } else {
      device.queue.writeBuffer(buffer, 0, words);
    }
    await expectWord(buffer, last, run.frame, encoder);
    staging?.destroy();
  }
}

/** @param {Run} run */
async function download(run) {
  const { device, size } = run;
  const { words, buffer, last } = transfer(run);
  const readback = readbackOf(device, size);
  const actual = new Uint32Array(words.length);
  while (run.nextFrame()) {
    words[last] = run.frame;
    device.queue.writeBuffer(buffer, last * 4, words, last);
    const encoder = device.createCommandEncoder();
    encoder.copyBufferToBuffer(buffer, 0, readback, 0, size);
    await run.finishFrame(encoder, readback, actual);
    expectEqual(actual[last], run.frame, 'the last word');
  }
  expectEqual(
    actual.findIndex((word, i) => word !== words[i]),
    -1,
    'the first wrong word',
  );
}

/** @param {Run} run */
async function writeTexture(run) {
  const { device } = run;
  const { words, buffer, last } = transfer(run);
  const side = Math.sqrt(words.length);
  const texture = textureOf(device, side);
  const expectWord = wordReader(run);
  while (run.nextFrame()) {
    words[last] = run.frame;
    device.queue.writeTexture({ texture }, words, { bytesPerRow: side * 4 }, [side, side]);
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture, origin: [side - 1, side - 1] }, { buffer }, [1, 1]);
    await expectWord(buffer, 0, run.frame, encoder);
  }
}

/** Each dispatch reads the output of the last. @param {Run} run */
async function chain(run) {
  const { device } = run;
  const code = `
    @group(0) @binding(0) var<storage> input: u32;
    @group(0) @binding(1) var<storage, read_write> output: u32;
    @compute @workgroup_size(1) fn main() { output = output * 3 + input + 1; }`;
  const pipeline = device.createComputePipeline({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }) },
  });
  const values = Uint32Array.of(1, 2);
  const buffers = times(2, (i) =>
    bufferOf(device, GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC, values.slice(i, i + 1)),
  );
  const groups = times(2, (i) =>
    groupOf(device, pipeline.getBindGroupLayout(0), [buffers[1 - i], buffers[i]]),
  );
  const expectWord = wordReader(run);
  while (run.nextFrame()) {
    for (let i = 0; i < run.size; i++) values[i % 2] = values[i % 2] * 3 + values[1 - (i % 2)] + 1;
    run.restartClock();
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    for (let i = 0; i < run.size; i++) {
      pass.setBindGroup(0, groups[i % 2]);
      pass.dispatchWorkgroups(1);
    }
    pass.end();
    await expectWord(buffers[1], 0, values[1], encoder);
  }
}

/** Samplers and layouts all differ, since implementations share equal ones. @type {Workload[]} */
export const resourceWorkloads = [
  {
    name: 'buffers',
    sizes: [100, 10000],
    run: lifetimes((device) => device.createBuffer({ size: 16, usage: GPUBufferUsage.UNIFORM })),
  },
  { name: 'textures', sizes: [10, 1000], run: lifetimes((device) => textureOf(device, 64)) },
  {
    name: 'views',
    sizes: [100, 10000],
    run: lifetimes((_device, _index, texture) => texture.createView()),
  },
  {
    name: 'views-distinct',
    sizes: [100, 10000],
    run: lifetimes(
      (_device, i, texture) =>
        texture.createView({ baseArrayLayer: i % 128, arrayLayerCount: 1 + ((i >> 7) % 128) }),
      256,
    ),
  },
  {
    name: 'samplers',
    sizes: [100, 2000],
    run: lifetimes((device, i) => device.createSampler({ lodMaxClamp: 1 + i / 1024 })),
  },
  { name: 'layouts', sizes: [30, 900], run: lifetimes((device, i) => layoutOf(device, 'uurr', i)) },
  { name: 'write-buffer', sizes: [64 << 10, 64 << 20], run: (run) => upload(run, false) },
  { name: 'mapped-upload', sizes: [64 << 10, 64 << 20], run: (run) => upload(run, true) },
  { name: 'readback', sizes: [64 << 10, 64 << 20], run: download },
  { name: 'write-texture', sizes: [64 << 10, 16 << 20], run: writeTexture },
  { name: 'chain', sizes: [100, 2000], run: chain },
];
