// Random calls on objects of several devices, in any state, while the collector takes others.
// Each must succeed or throw one of the specified exceptions, and every promise must settle.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Kit, openDevice, runAlone } from './fixture.js';

async function callAtRandom(seed, steps) {
  const below = (count) =>
    Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * count);
  const pick = (...values) => values[below(values.length)];
  const pools = new Map();
  const any = (Class) => pools.get(Class)?.[below(below(pools.get(Class).length) + 1)];
  const keep = (value) => {
    if (value instanceof GPUDevice) value.onuncapturederror = () => {};
    if (value instanceof Object)
      pools.set(value.constructor, [value, ...(pools.get(value.constructor) ?? [])].slice(0, 6));
  };
  const allow = (error) =>
    assert.match(error.name, /^(Type|Range|Operation|Abort|GPUPipeline)Error$/, error.stack);
  const device = () => any(GPUDevice);
  const kit = () => new Kit(device());
  const buffer = () => any(GPUBuffer);
  const encoder = () => any(GPUCommandEncoder);
  const pass = () => any(pick(GPUComputePassEncoder, GPURenderPassEncoder, GPURenderBundleEncoder));
  const size = () => pick(0, 8, 256, 256, 1 << 16, 2 ** 40, undefined);
  const code = `
    @group(0) @binding(0) var<storage, read_write> words: array<u32>;
    @compute @workgroup_size(1) fn main() { words[words[0]] += 1; }`;
  const actions = [
    () =>
      below(40) ||
      pick(
        openDevice,
        () => device().destroy(),
        () => pools.delete(pick(...pools.keys())),
        globalThis.gc,
      )(),
    () =>
      device().createBuffer({
        size: size(),
        usage: pick(6, 9, 140, 396),
        mappedAtCreation: !below(3),
      }),
    () => kit().texture({ size: [size(), 4] }),
    () => any(GPUTexture).createView(),
    () => any(pick(GPUBuffer, GPUTexture)).destroy(),
    () => buffer().mapAsync(pick(1, 2), pick(0, 8), size()),
    () => buffer().getMappedRange(pick(0, 8), size()),
    () => buffer().unmap(),
    () =>
      pools.get(ArrayBuffer)?.forEach((range) => range.byteLength && new Uint8Array(range).fill(1)),
    () => device().queue.writeBuffer(buffer(), 0, pick(any(ArrayBuffer), new Uint8Array(8))),
    () => device().queue.writeTexture({ texture: any(GPUTexture) }, any(ArrayBuffer), {}, [1]),
    () =>
      below(10) ||
      device().createComputePipelineAsync({
        layout: 'auto',
        compute: { module: device().createShaderModule({ code }) },
      }),
    () =>
      kit().group(
        any(GPUComputePipeline).getBindGroupLayout(0),
        any(pick(GPUBuffer, GPUBuffer, GPUTexture)),
      ),
    () => kit().submit(kit().dispatch(any(GPUComputePipeline), any(GPUBindGroup))),
    () => device().createCommandEncoder(),
    () => device().createRenderBundleEncoder({ colorFormats: ['rgba8unorm'] }),
    () => encoder().beginComputePass(),
    () =>
      encoder().beginRenderPass({
        colorAttachments: [
          { view: any(pick(GPUTexture, GPUTextureView)), loadOp: 'load', storeOp: 'store' },
        ],
      }),
    () => encoder().copyBufferToBuffer(buffer(), buffer(), size()),
    () => pass().setBindGroup(0, any(GPUBindGroup)),
    () => any(GPURenderPassEncoder).executeBundles([any(GPURenderBundle)]),
    () => any(pick(GPUComputePassEncoder, GPURenderPassEncoder)).end(),
    () => any(pick(GPUCommandEncoder, GPURenderBundleEncoder)).finish(),
    () => device().queue.submit([any(GPUCommandBuffer)]),
    () => void (any(pick(...pools.keys())).label = 'renamed'),
    () =>
      pick(
        () => device().pushErrorScope('validation'),
        () => device().popErrorScope(),
      )(),
  ];
  const pending = [];
  for (let step = 0; step < steps; step++) {
    if (!device() || step % 2000 === 0) keep(await openDevice());
    if (!below(30)) await (below(10) ? new Promise(setImmediate) : Promise.all(pending.splice(0)));
    try {
      const result = pick(...actions)();
      if (result instanceof Promise) pending.push(result.then(keep, allow));
      else keep(result);
    } catch (error) {
      allow(error);
    }
  }
  await Promise.all(pending);
  const fresh = new Kit(await openDevice());
  assert.deepEqual(await fresh.read(fresh.buffer([5])), [5]);
}

for (const seed of (process.env.SHEAF_SEEDS ?? '1 2').split(' ')) {
  test(`seed ${seed}`, () => void runAlone(`() => (${callAtRandom})(${seed}, 20_000)`));
}
