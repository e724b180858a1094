// Draws a rectangle of one texture into another, changing its colour space and alpha on the way.
// Copying an external image and reading a canvas both come down to this.
'use strict';

/**
 * @typedef {object} Encoding
 * @property {string} colorSpace
 * @property {'straight'|'premultiplied'|'opaque'} alpha
 *
 * @typedef {Encoding & {texture: GPUTexture, x: number, y: number, flipY: boolean}} Source
 * @typedef {Encoding & {texture: GPUTexture, x: number, y: number, layer: number, mipLevel: number}} Target
 */

const SHADER = `
struct Job { origin: vec2i, rowStep: i32, steps: u32 }
@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var<uniform> job: Job;

// The bits of Job.steps.
const OPAQUE = 1u;
const UNPREMULTIPLY = 2u;
const TO_DISPLAY_P3 = 4u;
const TO_SRGB = 8u;
const PREMULTIPLY = 16u;
const LINEARIZE = 32u;

// Written by rows, so colours multiply from the left.
const P3_FROM_SRGB = mat3x3f(0.8224620, 0.1775380, 0, 0.0331942, 0.9668058, 0, 0.0170826, 0.0723974, 0.9105199);
const SRGB_FROM_P3 = mat3x3f(1.2249402, -0.2249402, 0, -0.0420570, 1.0420570, 0, -0.0196376, -0.0786360, 1.0982736);

fn wanted(bit: u32) -> bool { return (job.steps & bit) != 0; }

fn decode(color: vec3f) -> vec3f {
  let size = abs(color);
  return sign(color) * select(pow((size + 0.055) / 1.055, vec3(2.4)), size / 12.92, size <= vec3(0.04045));
}

fn encode(color: vec3f) -> vec3f {
  let size = abs(color);
  return sign(color) * select(1.055 * pow(size, vec3(1 / 2.4)) - 0.055, size * 12.92, size <= vec3(0.0031308));
}

@vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4(f32(index & 1) * 4 - 1, f32(index >> 1) * 4 - 1, 0, 1);
}

@fragment fn convert(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let texel = textureLoad(source, job.origin + vec2i(position.xy) * vec2(1, job.rowStep), 0);
  let alpha = select(texel.a, 1, wanted(OPAQUE));
  var color = texel.rgb;
  if wanted(UNPREMULTIPLY) { color = select(vec3f(), color / alpha, alpha > 0); }
  if wanted(TO_DISPLAY_P3) { color = encode(decode(color) * P3_FROM_SRGB); }
  if wanted(TO_SRGB) { color = encode(decode(color) * SRGB_FROM_P3); }
  if wanted(PREMULTIPLY) { color *= alpha; }
  if wanted(LINEARIZE) { color = decode(color); }
  return vec4(color, alpha);
}`;

const { GPUBufferUsage } = require('./generated/enums.cjs').namespaces;
const LABEL = 'image conversion';

/**
 * Each device's pipelines, by target format.
 * @type {WeakMap<GPUDevice, Map<string, GPURenderPipeline>>}
 */
const pipelines = new WeakMap();

/** @param {GPUDevice} device @param {GPUTextureFormat} format */
function pipelineFor(device, format) {
  const byFormat = pipelines.get(device) ?? new Map();
  pipelines.set(device, byFormat);
  if (!byFormat.has(format)) {
    const module = device.createShaderModule({ label: LABEL, code: SHADER });
    const fragment = { module, targets: [{ format }] };
    byFormat.set(
      format,
      device.createRenderPipeline({ label: LABEL, layout: 'auto', vertex: { module }, fragment }),
    );
  }
  return byFormat.get(format);
}

/** The shader's steps, from its lowest bit up. @param {Source} source @param {Target} target */
function stepsBetween(source, target) {
  const changesSpace = source.colorSpace !== target.colorSpace;
  const changesColor = changesSpace || source.alpha !== target.alpha;
  return [
    source.alpha === 'opaque',
    changesColor && source.alpha === 'premultiplied',
    changesSpace && target.colorSpace === 'display-p3',
    changesSpace && target.colorSpace === 'srgb',
    changesColor && target.alpha === 'premultiplied',
    target.texture.format.endsWith('-srgb'), // undoes the encoding that such a target applies
  ].reduce((steps, isWanted, bit) => steps | (Number(isWanted) << bit), 0);
}

/**
 * @param {GPUDevice} device
 * @param {Source} source
 * @param {Target} target
 * @param {number} width
 * @param {number} height
 */
function blit(device, source, target, width, height) {
  const pipeline = pipelineFor(device, target.texture.format);
  const job = device.createBuffer({
    label: LABEL,
    size: 16,
    usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST,
  });
  const originY = source.flipY ? source.y + height - 1 + target.y : source.y - target.y;
  device.queue.writeBuffer(
    job,
    0,
    Int32Array.of(
      source.x - target.x,
      originY,
      source.flipY ? -1 : 1,
      stepsBetween(source, target),
    ),
  );
  const view = target.texture.createView({
    dimension: '2d',
    baseMipLevel: target.mipLevel,
    mipLevelCount: 1,
    baseArrayLayer: target.layer,
    arrayLayerCount: 1,
  });
  const entries = [source.texture, job].map((resource, binding) => ({ binding, resource }));
  const encoder = device.createCommandEncoder({ label: LABEL });
  const pass = encoder.beginRenderPass({
    label: LABEL,
    colorAttachments: [{ view, loadOp: 'load', storeOp: 'store' }],
  });
  pass.setPipeline(pipeline);
  pass.setBindGroup(
    0,
    device.createBindGroup({ label: LABEL, layout: pipeline.getBindGroupLayout(0), entries }),
  );
  pass.setScissorRect(target.x, target.y, width, height);
  pass.draw(3);
  pass.end();
  device.queue.submit([encoder.finish()]);
  job.destroy();
}

module.exports = { blit };
