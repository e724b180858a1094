// Runs shaders for the execution tests, on the device of the test in progress.
import assert from 'node:assert/strict';
import { deviceTest } from '../node/fixture.js';

export let device;

/** A test that is skipped if the adapter lacks one of the features. */
export function test(name, features, body) {
  if (!body) return test(name, [], features);
  const start = (own) => {
    device = own;
    return body();
  };
  return deviceTest(name, start, features);
}

export function buffer(data) {
  const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const made = device.createBuffer({
    size: data.byteLength,
    usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST,
  });
  device.queue.writeBuffer(made, 0, data);
  return made;
}

export function texture(format, size, usage, more = {}) {
  const flags = usage.split(' ').reduce((all, name) => all | GPUTextureUsage[name], 0);
  return device.createTexture({ format, size, usage: flags, ...more });
}

// Submits what `record` encodes, which fills a buffer of `size` bytes, and returns those.
async function readBack(size, record) {
  const target = device.createBuffer({
    size,
    usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
  });
  const encoder = device.createCommandEncoder();
  record(encoder, target);
  device.queue.submit([encoder.finish()]);
  await target.mapAsync(GPUMapMode.READ);
  return target.getMappedRange();
}

/** The first `count` numbers in a texture's top row. */
export async function readRow(source, Type, count, aspect = 'all') {
  const bytes = await readBack(256 * source.height, (encoder, target) =>
    encoder.copyTextureToBuffer({ texture: source, aspect }, { buffer: target, bytesPerRow: 256 }, [
      source.width,
      source.height,
    ]),
  );
  return [...new Type(bytes, 0, count)];
}

function bind(pass, pipeline, resources) {
  pass.setPipeline(pipeline);
  const entries = resources.map((resource, binding) => ({ binding, resource }));
  if (entries.length) {
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  }
}

/** Dispatches `code` with `data` at binding 0 and `resources` after it. Returns the new data. */
export async function run(code, data, options = {}) {
  const { resources = [], workgroups = [1], constants, immediates } = options;
  const pipeline = await device.createComputePipelineAsync({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code }), constants },
  });
  const io = buffer(data);
  const bytes = await readBack(io.size, (encoder, target) => {
    const pass = encoder.beginComputePass();
    bind(pass, pipeline, [io, ...resources]);
    if (immediates) pass.setImmediates(0, immediates);
    pass.dispatchWorkgroups(...workgroups);
    pass.end();
    encoder.copyBufferToBuffer(io, target);
  });
  return [...new data.constructor(bytes)];
}

/** A shader whose `io` has the given type, and whose one invocation runs `body`. */
export const compute = (type, body, declarations = '') => `${declarations}
  @group(0) @binding(0) var<storage, read_write> io: ${type};
  @compute @workgroup_size(1) fn main() { ${body} }`;

/** Draws with the one vertex and one fragment entry point of `code`. */
export async function draw(code, options) {
  const { colour, depth, blend, resources = [], vertices = 3, primitive, depthRange } = options;
  const module = device.createShaderModule({ code });
  const pipeline = await device.createRenderPipelineAsync({
    layout: 'auto',
    vertex: { module },
    fragment: { module, targets: colour ? [{ format: colour.format, blend }] : [] },
    depthStencil: depth && { format: depth.format, depthWriteEnabled: true, depthCompare: 'always' },
    multisample: { count: (colour ?? depth).sampleCount },
    primitive,
  });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginRenderPass({
    colorAttachments: colour ? [{ view: colour, loadOp: 'clear', storeOp: 'store' }] : [],
    depthStencilAttachment: depth && {
      view: depth,
      depthClearValue: 0,
      depthLoadOp: 'clear',
      depthStoreOp: 'store',
    },
  });
  bind(pass, pipeline, resources);
  if (depthRange) pass.setViewport(0, 0, depth.width, depth.height, ...depthRange);
  pass.draw(vertices);
  pass.end();
  device.queue.submit([encoder.finish()]);
}

export function assertClose(actual, expected, tolerance, message = '') {
  assert.equal(actual.length, expected.length);
  expected.forEach((value, i) =>
    assert.ok(
      Math.abs(actual[i] - value) <= tolerance,
      `element ${i} is ${actual[i]}, not ${value} ${message}`,
    ),
  );
}
