// Each kind of argument reaches the library intact.
import assert from 'node:assert/strict';
import { deviceTest } from './fixture.js';

const COVER = `
  @vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0.5, 1);
  }`;

function coverPipeline(device, fragmentCode, { target, ...more } = {}) {
  const module = device.createShaderModule({ code: COVER + fragmentCode });
  const fragment = { module, targets: [{ format: 'rgba8unorm', ...target }] };
  return device.createRenderPipeline({ layout: 'auto', vertex: { module }, fragment, ...more });
}
const WHITE = '@fragment fn fragment() -> @location(0) vec4f { return vec4f(1); }';

deviceTest('vertex buffers, indices, a negative base vertex and a bundle', async (device, kit) => {
  const module = device.createShaderModule({
    code: `
      @vertex fn vertex(@location(3) corner: vec2u) -> @builtin(position) vec4f { return vec4f(vec2f(corner) - 1, 0, 1); }
      ${WHITE}`,
  });
  const pipeline = await device.createRenderPipelineAsync({
    layout: 'auto',
    vertex: {
      module,
      buffers: [
        null,
        { arrayStride: 12, attributes: [{ shaderLocation: 3, offset: 4, format: 'uint32x2' }] },
      ],
    },
    fragment: { module, targets: [{ format: 'rgba8unorm', writeMask: GPUColorWrite.GREEN }, null] },
  });
  const encoder = device.createRenderBundleEncoder({ colorFormats: ['rgba8unorm', null] });
  encoder.pushDebugGroup('group');
  encoder.setPipeline(pipeline);
  encoder.setVertexBuffer(1, kit.buffer([7, 9, 0, 0, 9, 4, 0, 9, 0, 4], GPUBufferUsage.VERTEX), 4);
  encoder.setIndexBuffer(kit.buffer([0, 5, 6, 7], GPUBufferUsage.INDEX), 'uint32', 4, 12);
  encoder.drawIndexed(3, 1, 0, -5);
  encoder.popDebugGroup();
  const target = kit.texture();
  kit.submit(kit.renderPass(target, (pass) => pass.executeBundles([encoder.finish()])));
  assert.deepEqual(await kit.texel(target), [0, 255, 0, 0]);
});

deviceTest(
  'blend constants, scissors, depth, indirect draws and occlusion queries',
  async (device, kit) => {
    const constant = { srcFactor: 'constant' };
    const pipeline = coverPipeline(device, WHITE, {
      target: { blend: { color: constant, alpha: constant } },
      depthStencil: { format: 'depth32float', depthWriteEnabled: false, depthCompare: 'less' },
    });
    const target = kit.texture({ size: [2, 1] });
    const depth = kit.texture({
      size: [2, 1],
      format: 'depth32float',
      usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TRANSIENT_ATTACHMENT,
    });
    const occlusionQuerySet = device.createQuerySet({ type: 'occlusion', count: 2 });
    const counts = kit.buffer(16, GPUBufferUsage.QUERY_RESOLVE);
    const record = (pass) => {
      pass.setPipeline(pipeline);
      pass.setBlendConstant({ r: 0.2, g: 0.4, b: 0.6, a: 0.8 });
      pass.setScissorRect(1, 0, 1, 1);
      pass.beginOcclusionQuery(1);
      pass.drawIndirect(kit.buffer([0, 3, 1, 0, 0], GPUBufferUsage.INDIRECT), 4);
      pass.endOcclusionQuery();
    };
    const depthStencilAttachment = {
      view: depth,
      depthClearValue: 0.75,
      depthLoadOp: 'clear',
      depthStoreOp: 'discard',
    };
    kit.submit(kit.renderPass(target, record, { occlusionQuerySet, depthStencilAttachment }));
    kit.submit((encoder) => encoder.resolveQuerySet(occlusionQuerySet, 0, 2, counts, 0));
    assert.deepEqual(
      [await kit.texel(target), await kit.texel(target, [1, 0])],
      [
        [0, 0, 0, 0],
        [51, 102, 153, 204],
      ],
    );
    assert.deepEqual((await kit.read(counts, BigUint64Array)).map(Boolean), [false, true]);
    await kit.errorOf(() =>
      kit.encode(
        kit.renderPass(target, record, {
          occlusionQuerySet,
          depthStencilAttachment,
          maxDrawCount: 0,
        }),
      ),
    );
  },
);

deviceTest('overrides, immediates and indirect dispatches', async (device, kit) => {
  const pipeline = kit.pipeline(
    `override 倍数: f32;
     var<immediate> terms: vec2u;
     @group(0) @binding(0) var<storage, read_write> result: vec3u;
     @compute @workgroup_size(1) fn main(@builtin(num_workgroups) groups: vec3u) {
       result = vec3(terms, u32(f32(groups.y) * 倍数));
     }`,
    undefined,
    { constants: { 倍数: 2.5 } },
  );
  const result = kit.buffer(12);
  kit.submit(
    kit.computePass((pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, kit.group(pipeline.getBindGroupLayout(0), result));
      pass.setImmediates(0, Uint32Array.of(1, 2, 3), 1);
      assert.throws(() => pass.setImmediates(0, new Uint8Array(2)), { name: 'OperationError' });
      pass.dispatchWorkgroupsIndirect(kit.buffer([1, 4, 1], GPUBufferUsage.INDIRECT), 0);
    }),
  );
  assert.deepEqual(await kit.read(result), [2, 3, 10]);
});

deviceTest(
  'a swizzled view',
  async (device, kit) => {
    const texture = kit.texture();
    device.queue.writeTexture({ texture }, Uint8Array.of(10, 20, 30, 40), {}, [1]);
    const pipeline = coverPipeline(
      device,
      `
      @group(0) @binding(0) var image: texture_2d<f32>;
      @fragment fn fragment() -> @location(0) vec4f { return textureLoad(image, vec2(0), 0); }`,
    );
    const target = kit.texture();
    kit.submit(
      kit.renderPass(target, (pass) => {
        pass.setPipeline(pipeline);
        pass.setBindGroup(
          0,
          kit.group(pipeline.getBindGroupLayout(0), texture.createView({ swizzle: 'a1r0' })),
        );
        pass.draw(3);
      }),
    );
    assert.deepEqual(await kit.texel(target), [40, 255, 10, 0]);
  },
  ['texture-component-swizzle'],
);

deviceTest(
  'timestamps',
  async (device, kit) => {
    const querySet = device.createQuerySet({ type: 'timestamp', count: 3 });
    const times = kit.buffer(24, GPUBufferUsage.QUERY_RESOLVE);
    const timestampWrites = { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 2 };
    kit.submit(kit.renderPass(kit.texture(), () => {}, { timestampWrites }));
    kit.submit((encoder) => encoder.resolveQuerySet(querySet, 0, 3, times, 0));
    const [start, unwritten, end] = await kit.read(times, BigUint64Array);
    assert.ok(start > 0n && unwritten === 0n && end >= start);
  },
  ['timestamp-query'],
);

deviceTest('copies and clears, with sizes left out', async (device, kit) => {
  const [source, target] = [kit.buffer([1, 2, 3, 4]), kit.buffer([9, 9, 9, 9, 9])];
  kit.submit((encoder) => {
    encoder.copyBufferToBuffer(source, 8, target, 4);
    encoder.copyBufferToBuffer(source, target, 4);
    encoder.clearBuffer(target, 16);
  });
  assert.deepEqual(await kit.read(target), [1, 3, 4, 9, 0]);
  const textures = [kit.texture({ size: [2, 2] }), kit.texture()];
  kit.submit((encoder) => {
    encoder.copyBufferToTexture(
      { buffer: source, offset: 4 },
      { texture: textures[0], origin: { y: 1 } },
      { width: 2 },
    );
    encoder.copyTextureToTexture(
      { texture: textures[0], origin: [1, 1] },
      { texture: textures[1] },
      [1],
    );
  });
  assert.deepEqual(await kit.texel(textures[1]), [3, 0, 0, 0]);
});

deviceTest('compilation messages count UTF-16 units', async (device, kit) => {
  const code = '// 颜色 🙂\n/* é🙂 */ const 大小 = 未知;';
  let module;
  await kit.errorOf(() => (module = device.createShaderModule({ code })));
  const { messages } = await module.getCompilationInfo();
  assert.ok(Object.isFrozen(messages) && messages[0] instanceof GPUCompilationMessage);
  const { type, lineNum, linePos, offset, length } = messages[0];
  assert.deepEqual(
    [type, lineNum, linePos, code.slice(offset, offset + length)],
    ['error', 2, code.split('\n')[1].indexOf('未') + 1, '未知'],
  );
  assert.deepEqual(
    (await device.createShaderModule({ code: '' }).getCompilationInfo()).messages,
    [],
  );
});
