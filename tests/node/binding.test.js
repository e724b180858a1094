// Rules of the binding model that implementations have got wrong.
import assert from 'node:assert/strict';
import { deviceTest } from './fixture.js';

const STEP = 256;
const STORAGE = { buffer: { type: 'storage' } };
const dynamic = (type, binding) => ({ binding, buffer: { type, hasDynamicOffset: true } });
const counting = (length) => Array.from({ length }, (_, i) => i);

deviceTest(
  'arrayLength comes from the bound size, and the two offsets add up',
  async (device, kit) => {
    const layout = kit.layout(STORAGE, dynamic('read-only-storage', 1));
    const pipeline = kit.pipeline(
      `struct Table { title: vec2u, rows: array<vec2u> }
     @group(0) @binding(0) var<storage, read_write> found: vec2u;
     @group(0) @binding(1) var<storage> table: Table;
     @compute @workgroup_size(1) fn main() {
       let count = arrayLength(&table.rows);
       found = vec2(count, table.rows[count - 1].y);
     }`,
      [layout],
    );
    const found = kit.buffer(8);
    // Five rows and half of a sixth.
    const group = kit.group(layout, found, {
      buffer: kit.buffer(counting(STEP)),
      offset: STEP,
      size: 52,
    });
    for (const offset of [0, 2 * STEP]) {
      kit.submit(kit.dispatch(pipeline, group, [offset]));
      assert.deepEqual(await kit.read(found), [5, (STEP + offset) / 4 + 11]);
    }
  },
);

deviceTest(
  'an automatic layout has all that its entry point names, and no more',
  async (device, kit) => {
    const pipeline = kit.pipeline(
      `@group(0) @binding(0) var<storage, read_write> result: u32;
     @group(0) @binding(1) var phony: sampler;
     @group(0) @binding(2) var<uniform> unreached: u32;
     @group(0) @binding(3) var<uniform> foreign: u32;
     fn helper() { _ = phony; }
     @compute @workgroup_size(1) fn first() { helper(); result = 5; if false { result = unreached; } }
     @compute @workgroup_size(1) fn second() { result = foreign; }`,
      undefined,
      { entryPoint: 'first' },
    );
    const layout = pipeline.getBindGroupLayout(0);
    const named = [kit.buffer(4), device.createSampler(), kit.buffer(4)];
    kit.submit(kit.dispatch(pipeline, kit.group(layout, ...named)));
    assert.deepEqual(await kit.read(named[0]), [5]);
    await kit.errorOf(() => kit.group(layout, named[0]));
    assert.match(await kit.errorOf(() => kit.group(layout, ...named, kit.buffer(4))), /foreign/);
  },
);

deviceTest(
  'a destroyed buffer fails the submit even if its group was replaced',
  async (device, kit) => {
    const pipeline = kit.pipeline(`
    @group(0) @binding(0) var<storage, read_write> sum: u32;
    @group(0) @binding(1) var<uniform> term: u32;
    @compute @workgroup_size(1) fn main() { sum += term; }`);
    const [sum, doomed, kept] = [[0], [1], [9]].map((words) => kit.buffer(words));
    const groups = [doomed, kept].map((term) =>
      kit.group(pipeline.getBindGroupLayout(0), sum, term),
    );
    const record = kit.computePass((pass) => {
      pass.setPipeline(pipeline);
      groups.forEach((group) => pass.setBindGroup(0, group));
      pass.dispatchWorkgroups(1);
    });
    const early = kit.encode(record);
    doomed.destroy();
    for (const commands of [early, kit.encode(record)]) {
      assert.match(await kit.errorOf(() => device.queue.submit([commands])), /destroyed/);
    }
    kit.submit(kit.dispatch(pipeline, groups[1]));
    kept.destroy();
    assert.deepEqual(await kit.read(sum), [9]);
  },
);

deviceTest(
  'dynamic offsets go by binding number, in both forms of setBindGroup',
  async (device, kit) => {
    const layout = kit.layout(
      dynamic('uniform', 7),
      { ...STORAGE, binding: 3 },
      dynamic('read-only-storage', 2),
    );
    const pipeline = kit.pipeline(
      `@group(0) @binding(2) var<storage> early: u32;
     @group(0) @binding(3) var<storage, read_write> found: vec2u;
     @group(0) @binding(7) var<uniform> late: u32;
     @compute @workgroup_size(1) fn main() { found = vec2(early, late); }`,
      [layout],
    );
    const found = kit.buffer(8);
    const group = device.createBindGroup({
      layout,
      entries: [
        { binding: 7, resource: { buffer: kit.buffer(counting(STEP)), size: 4 } },
        { binding: 2, resource: { buffer: kit.buffer(counting(STEP / 2)), size: 4 } },
        { binding: 3, resource: found },
      ],
    });
    kit.submit(kit.dispatch(pipeline, group, new Set([STEP, 3 * STEP])));
    assert.deepEqual(await kit.read(found), [64, 192]);
    const offsets = Uint32Array.of(1, 0, 2 * STEP);
    kit.submit(kit.dispatch(pipeline, group, offsets, 1, 2));
    assert.deepEqual(await kit.read(found), [0, 128]);
    await kit.errorOf(() => kit.encode(kit.dispatch(pipeline, group, [3 * STEP, STEP])));
    assert.throws(() => kit.encode(kit.dispatch(pipeline, group, offsets, 2, 2)), RangeError);
    assert.throws(() => kit.encode(kit.dispatch(pipeline, group, offsets, 0)), TypeError);
  },
);

deviceTest('a group stays bound while an earlier group changes its layout', async (device, kit) => {
  const shared = kit.layout(dynamic('storage', 0));
  const variants = [[3], [40, 500]].map((terms) => {
    const layout = kit.layout(...terms.map(() => ({ buffer: {} })));
    const code = `
      ${terms.map((_, i) => `@group(0) @binding(${i}) var<uniform> term${i}: u32;`).join('\n')}
      @group(1) @binding(0) var<storage, read_write> sum: u32;
      @compute @workgroup_size(1) fn main() { ${terms.map((_, i) => `sum += term${i};`).join(' ')} }`;
    return [
      kit.pipeline(code, [layout, shared]),
      kit.group(layout, ...terms.map((term) => kit.buffer([term]))),
    ];
  });
  const buffer = kit.buffer(2 * STEP);
  kit.submit(
    kit.computePass((pass) => {
      pass.setBindGroup(1, kit.group(shared, { buffer, size: 4 }), [STEP]);
      for (const [pipeline, group] of [...variants, variants[0]]) {
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, group);
        pass.dispatchWorkgroups(1);
      }
    }),
  );
  const words = await kit.read(buffer);
  assert.deepEqual([words[0], words[STEP / 4]], [0, 546]);
});

deviceTest('a dispatch reads the mip level that the one before it wrote', async (device, kit) => {
  const { STORAGE_BINDING, TEXTURE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
  const texture = kit.texture({
    size: [8, 1],
    mipLevelCount: 4,
    format: 'r32uint',
    usage: STORAGE_BINDING | TEXTURE_BINDING | COPY_SRC | COPY_DST,
  });
  device.queue.writeTexture({ texture }, Uint32Array.from(counting(8)), {}, [8]);
  const pipeline = kit.pipeline(`
    @group(0) @binding(0) var larger: texture_2d<u32>;
    @group(0) @binding(1) var smaller: texture_storage_2d<r32uint, write>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
      let left = vec2(id.x * 2, 0);
      textureStore(smaller, id.xy, textureLoad(larger, left, 0) + textureLoad(larger, left + vec2(1, 0), 0));
    }`);
  const layout = pipeline.getBindGroupLayout(0);
  const level = (baseMipLevel) => texture.createView({ baseMipLevel, mipLevelCount: 1 });
  kit.submit(
    kit.computePass((pass) => {
      pass.setPipeline(pipeline);
      for (const written of [1, 2, 3]) {
        pass.setBindGroup(0, kit.group(layout, level(written - 1), level(written)));
        pass.dispatchWorkgroups(8 >> written);
      }
    }),
  );
  assert.deepEqual(await kit.texel(texture, [0, 0], 3), [28, 0, 0, 0]);
  // A bare texture is a view of every level, the written one included.
  const overlapping = kit.group(layout, texture, level(1));
  await kit.errorOf(() => kit.encode(kit.dispatch(pipeline, overlapping)));
});
