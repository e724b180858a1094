// One bind group holds a triangle's colour and scale. It is made once and serves every frame, and
// only its buffers change. The top row uses an automatic layout, the bottom row an explicit one.
//
//   node examples/javascript/bind-groups.js [FILE.png]
import 'sheaf-webgpu/global';
import { Canvas, whyNoAdapter } from 'sheaf-webgpu';

const SIDE = 128;
const FRAMES = [
  { color: [1, 0, 0, 1], scale: 0.4 },
  { color: [0, 1, 0, 1], scale: 0.7 },
  { color: [0, 0, 1, 1], scale: 1 },
];

const adapter = await navigator.gpu.requestAdapter();
if (!adapter) throw new Error(whyNoAdapter(navigator.gpu));
const device = await adapter.requestDevice();

const canvas = new Canvas(SIDE * FRAMES.length, SIDE * 2);
const context = canvas.getContext('webgpu');
const format = navigator.gpu.getPreferredCanvasFormat();
context.configure({ device, format });

const module = device.createShaderModule({
  code: `
    struct ColorUniforms { color: vec4f }
    struct ScaleUniforms { scale: f32 }

    @group(0) @binding(0) var<uniform> colorUniforms: ColorUniforms;
    @group(0) @binding(1) var<uniform> scaleUniforms: ScaleUniforms;

    @vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
      let corners = array(vec2f(0, 0.9), vec2f(-0.9, -0.9), vec2f(0.9, -0.9));
      return vec4f(corners[index] * scaleUniforms.scale, 0, 1);
    }

    @fragment fn fragment() -> @location(0) vec4f {
      return colorUniforms.color;
    }`,
});

const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
const colorBuffer = device.createBuffer({ size: 16, usage });
const scaleBuffer = device.createBuffer({ size: 16, usage });

// An explicit layout says which stages see each binding, and pipelines can share it.
const bindGroupLayout = device.createBindGroupLayout({
  entries: [
    { binding: 0, visibility: GPUShaderStage.FRAGMENT, buffer: { type: 'uniform' } },
    { binding: 1, visibility: GPUShaderStage.VERTEX, buffer: { type: 'uniform' } },
  ],
});
const explicit = device.createPipelineLayout({ bindGroupLayouts: [bindGroupLayout] });

for (const [row, layout] of ['auto', explicit].entries()) {
  const pipeline = device.createRenderPipeline({
    layout,
    vertex: { module },
    fragment: { module, targets: [{ format }] },
  });
  const bindGroup = device.createBindGroup({
    label: '颜色和缩放',
    layout: pipeline.getBindGroupLayout(0),
    entries: [
      { binding: 0, resource: { buffer: colorBuffer } },
      { binding: 1, resource: { buffer: scaleBuffer } },
    ],
  });

  for (const [column, { color, scale }] of FRAMES.entries()) {
    device.queue.writeBuffer(colorBuffer, 0, new Float32Array(color));
    device.queue.writeBuffer(scaleBuffer, 0, new Float32Array([scale]));

    const encoder = device.createCommandEncoder();
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: context.getCurrentTexture(), loadOp: 'load', storeOp: 'store' }],
    });
    pass.setViewport(column * SIDE, row * SIDE, SIDE, SIDE, 0, 1);
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindGroup);
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
  }
}

const path = process.argv[2] ?? 'bind-groups.png';
await canvas.savePng(path);
console.log(`${adapter.info.device} drew ${path}`);
