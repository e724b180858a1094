// What the Node tests share. A test fails on any error or log message that it does not expect.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { setLogCallback } from 'sheaf-webgpu';
import 'sheaf-webgpu/global';
import { root } from '../../tools/commands.js';

const problems = [];
setLogCallback((level, message) => level === 'error' && problems.push(message));

export const nextTask = () => new Promise(setImmediate);

export async function openDevice(descriptor) {
  return (await navigator.gpu.requestAdapter()).requestDevice(descriptor);
}

/** Short ways to say what most tests need. */
export class Kit {
  constructor(device) {
    this.device = device;
  }

  /** The message of the validation error that `action` must cause. */
  async errorOf(action) {
    this.device.pushErrorScope('validation');
    await action();
    const error = await this.device.popErrorScope();
    assert.ok(error instanceof GPUValidationError, `no validation error from ${action}`);
    return error.message;
  }

  /** From a size in bytes, or from words. */
  buffer(contents, extraUsage = 0) {
    const { STORAGE, UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const size = typeof contents === 'number' ? contents : contents.length * 4;
    const buffer = this.device.createBuffer({
      size,
      usage: STORAGE | UNIFORM | COPY_SRC | COPY_DST | extraUsage,
    });
    if (contents.length) this.device.queue.writeBuffer(buffer, 0, Uint32Array.from(contents));
    return buffer;
  }

  readback(size) {
    return this.device.createBuffer({
      size,
      usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
    });
  }

  texture(descriptor) {
    const { RENDER_ATTACHMENT, TEXTURE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
    const usage = RENDER_ATTACHMENT | TEXTURE_BINDING | COPY_SRC | COPY_DST;
    return this.device.createTexture({ size: [1, 1], format: 'rgba8unorm', usage, ...descriptor });
  }

  async read(buffer, Type = Uint32Array) {
    const copy = this.readback(buffer.size);
    this.submit((encoder) => encoder.copyBufferToBuffer(buffer, copy));
    await copy.mapAsync(GPUMapMode.READ);
    const values = [...new Type(copy.getMappedRange())];
    copy.destroy();
    return values;
  }

  /** The four bytes of one texel. */
  async texel(texture, origin = [0, 0], mipLevel = 0) {
    const buffer = this.buffer(4);
    this.submit((encoder) =>
      encoder.copyTextureToBuffer({ texture, origin, mipLevel }, { buffer }, [1]),
    );
    return this.read(buffer, Uint8Array);
  }

  layout(...entries) {
    const visibility = GPUShaderStage.COMPUTE;
    return this.device.createBindGroupLayout({
      entries: entries.map((entry, binding) => ({ binding, visibility, ...entry })),
    });
  }

  group(layout, ...resources) {
    return this.device.createBindGroup({
      layout,
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
  }

  pipeline(code, bindGroupLayouts, stage) {
    return this.device.createComputePipeline({
      layout: bindGroupLayouts ? this.device.createPipelineLayout({ bindGroupLayouts }) : 'auto',
      compute: { module: this.device.createShaderModule({ code }), ...stage },
    });
  }

  encode(record) {
    const encoder = this.device.createCommandEncoder();
    record(encoder);
    return encoder.finish();
  }

  submit(record) {
    this.device.queue.submit([this.encode(record)]);
  }

  /** A recorder for `encode` or `submit`. */
  computePass(record) {
    return (encoder) => {
      const pass = encoder.beginComputePass();
      record(pass);
      pass.end();
    };
  }

  dispatch(pipeline, ...binding) {
    return this.computePass((pass) => {
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, ...binding);
      pass.dispatchWorkgroups(1);
    });
  }

  renderPass(view, record, more) {
    return (encoder) => {
      const pass = encoder.beginRenderPass({
        colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }],
        ...more,
      });
      record(pass);
      pass.end();
    };
  }
}

/** A test with a device of its own. It is skipped if the adapter lacks one of the features. */
export function deviceTest(name, body, requiredFeatures = []) {
  test(name, async (context) => {
    const adapter = await navigator.gpu.requestAdapter();
    const missing = requiredFeatures.find((feature) => !adapter.features.has(feature));
    if (missing) return context.skip(`the adapter lacks ${missing}`);
    const device = await adapter.requestDevice({ requiredFeatures });
    const report = (event) => problems.push(event.error.message);
    device.addEventListener('uncapturederror', report);
    try {
      await body(device, new Kit(device), context);
    } finally {
      await device.queue.onSubmittedWorkDone();
      device.destroy();
      await device.lost;
      await nextTask();
      assert.deepEqual(problems.splice(0), []);
    }
  });
}

/** Runs Node to its own end. */
export function runNode(args, { env, ...options } = {}) {
  return spawnSync(process.execPath, args, {
    cwd: root,
    encoding: 'utf8',
    timeout: 300_000,
    env: { ...process.env, ...env },
    ...options,
  });
}

/**
 * Runs a function in a process of its own, which must succeed and print no error. The function
 * sees `assert`, `gc`, `collect`, `sheaf`, `openDevice`, `Kit` and the globals.
 */
export function runAlone(body, { env, flags = [], printsErrors = false } = {}) {
  const script = `
    import assert from 'node:assert/strict';
    import * as sheaf from 'sheaf-webgpu';
    import 'sheaf-webgpu/global';
    ${Kit}
    ${openDevice}
    ${collect}
    await (${body})();`;
  const result = runNode(['--expose-gc', ...flags, '--input-type=module', '--eval', script], {
    env,
  });
  assert.equal(result.status, 0, `${result.signal}\n${result.stderr}`);
  if (!printsErrors) assert.equal(result.stderr, '');
  return result;
}

/** Collects garbage and lets the addon release it. Only within `runAlone`. */
export async function collect() {
  for (let round = 0; round < 4; round++) {
    await new Promise((resolve) => setTimeout(resolve, 1));
    globalThis.gc();
  }
}

export function temporaryFolder(context) {
  const folder = mkdtempSync(join(tmpdir(), 'sheaf-'));
  context.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const pixelOf = ({ data, width }, x, y) => [
  ...data.subarray((y * width + x) * 4, (y * width + x + 1) * 4),
];
