// The listings of the tutorial on bind groups, word for word, and the examples.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { loadPng } from 'sheaf-webgpu';
import { deviceTest, pixelOf, runNode, temporaryFolder } from './fixture.js';

const code = `
struct ColorUniforms { color: vec4f }
struct ScaleUniforms { scale: f32 }
@group(0) @binding(0) var<uniform> colorUniforms: ColorUniforms;
@group(0) @binding(1) var<uniform> scaleUniforms: ScaleUniforms;
@vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(array(vec2f(0, 1), vec2f(-1, -1), vec2f(1, -1))[i] * scaleUniforms.scale, 0, 1);
}
@fragment fn fragment() -> @location(0) vec4f { return colorUniforms.color; }`;

function stagesOf(device) {
  const module = device.createShaderModule({ code });
  return { vertex: { module }, fragment: { module, targets: [{ format: 'rgba8unorm' }] } };
}

// prettier-ignore
async function drawTwoFrames(device, kit, pipeline) {
  const colorBuffer = device.createBuffer({
    size: 16,
    usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST,
  });
  const scaleBuffer = device.createBuffer({
    size: 16,
    usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST,
  });

  const bindGroup = device.createBindGroup({
    label: "颜色和缩放",
    layout: pipeline.getBindGroupLayout(0),
    entries: [
      { binding: 0, resource: { buffer: colorBuffer } },
      { binding: 1, resource: { buffer: scaleBuffer } },
    ],
  });
  assert.equal(bindGroup.label, '颜色和缩放');

  const target = kit.texture({ size: [32, 32] });
  async function frame(color, scale) {
    device.queue.writeBuffer(colorBuffer, 0, Float32Array.from(color));
    device.queue.writeBuffer(scaleBuffer, 0, Float32Array.of(scale));
    kit.submit(kit.renderPass(target, (pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindGroup);
      pass.draw(3);
    }));
    return { centre: await kit.texel(target, [16, 16]), foot: await kit.texel(target, [16, 28]) };
  }
  assert.deepEqual(await frame([1, 0, 0, 1], 0.5), { centre: [255, 0, 0, 255], foot: [0, 0, 0, 0] });
  assert.deepEqual(await frame([0, 0, 1, 1], 1), { centre: [0, 0, 255, 255], foot: [0, 0, 255, 255] });
}

deviceTest('the triangle, with an automatic layout', (device, kit) =>
  drawTwoFrames(device, kit, device.createRenderPipeline({ layout: 'auto', ...stagesOf(device) })),
);

// prettier-ignore
deviceTest('the triangle, with an explicit layout', (device, kit) => {
  const bindGroupLayout = device.createBindGroupLayout({
    entries: [
      {
        binding: 0,
        visibility: GPUShaderStage.FRAGMENT,
        buffer: { type: "uniform" },
      },
      {
        binding: 1,
        visibility: GPUShaderStage.VERTEX,
        buffer: { type: "uniform" },
      },
    ],
  });

  const pipelineLayout = device.createPipelineLayout({
    bindGroupLayouts: [bindGroupLayout],
  });

  const pipeline = device.createRenderPipeline({
    layout: pipelineLayout,
    ...stagesOf(device),
  });
  return drawTwoFrames(device, kit, pipeline);
});

deviceTest(
  'a layout that disagrees with the shader is an error that names the variable',
  async (device, kit) => {
    const entry = { visibility: GPUShaderStage.FRAGMENT, buffer: {} };
    const layout = device.createPipelineLayout({ bindGroupLayouts: [kit.layout(entry, entry)] });
    assert.match(
      await kit.errorOf(() => device.createRenderPipeline({ layout, ...stagesOf(device) })),
      /scaleUniforms/,
    );
  },
);

deviceTest('a uniform offset must be a multiple of 256', async (device, kit) => {
  const layout = kit.layout({ buffer: {} });
  const create = (offset) =>
    device.createBindGroup({
      label: '颜色和缩放',
      layout,
      entries: [{ binding: 0, resource: { buffer: kit.buffer(512), offset } }],
    });
  create(256);
  assert.match(await kit.errorOf(() => create(16)), /颜色和缩放.*256/s);
});

function drawExample(context, name) {
  const path = join(temporaryFolder(context), 'picture.png');
  const { status, stderr } = runNode([`examples/javascript/${name}`, path]);
  assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  return loadPng(path);
}

test('the bind groups example draws three frames with each layout', async (context) => {
  const image = await drawExample(context, 'bind-groups.js');
  const black = [0, 0, 0, 255];
  const colors = [
    [255, 0, 0, 255],
    [0, 255, 0, 255],
    [0, 0, 255, 255],
  ];
  for (const top of [0, 128]) {
    const row = (y) => [64, 192, 320].map((x) => pixelOf(image, x, top + y));
    assert.deepEqual(row(64), colors);
    assert.deepEqual(row(96), [black, colors[1], colors[2]]);
    assert.deepEqual(row(112), [black, black, colors[2]]);
  }
});

test('the three.js example draws a golden knot against the sky', async (context) => {
  const image = await drawExample(context, 'three.js');
  pixelOf(image, 2, 2).forEach((value, i) =>
    assert.ok(Math.abs(value - [0x20, 0x30, 0x50, 255][i]) <= 1),
  );
  let golden = 0;
  for (let i = 0; i < image.data.length; i += 4)
    if (image.data[i] > image.data[i + 2] + 50) golden++;
  assert.ok(golden > 15000 && golden < 50000, `${golden} golden pixels`);
});
