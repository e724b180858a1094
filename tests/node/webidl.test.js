// The classes behave as WebIDL says, and bad arguments get errors that say where and why.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { runInNewContext } from 'node:vm';
import { globals } from 'sheaf-webgpu';
import { deviceTest, openDevice, runNode } from './fixture.js';

test('the generated files are current', () => {
  assert.equal(runNode(['tools/node/generate.js', '--check']).stderr, '');
});

test('only errors and their event can be constructed', () => {
  for (const [name, Class] of Object.entries(globals)) {
    if (typeof Class !== 'function') continue;
    assert.equal(Class.name, name);
    assert.equal(Class.prototype[Symbol.toStringTag], name);
    assert.throws(() => new Class(), TypeError, name);
  }
  const error = new GPUOutOfMemoryError('full');
  assert.ok(error instanceof GPUError);
  assert.equal(new GPUUncapturedErrorEvent('uncapturederror', { error }).error, error);
  const failure = new GPUPipelineError('bad', { reason: 'internal' });
  assert.ok(failure instanceof DOMException);
  assert.deepEqual(
    [failure.name, failure.message, failure.reason],
    ['GPUPipelineError', 'bad', 'internal'],
  );
  assert.throws(() => (GPUBufferUsage.UNIFORM = 1), TypeError);
});

deviceTest(
  'objects have their classes, no own properties, and stable attributes',
  (device, kit) => {
    const buffer = kit.buffer(16);
    assert.ok(
      buffer instanceof GPUBuffer &&
        !(buffer instanceof GPUTexture) &&
        device instanceof EventTarget,
    );
    assert.deepEqual(Reflect.ownKeys(buffer), []);
    assert.equal(Object.getPrototypeOf(GPUBuffer.prototype), Object.prototype);
    for (const name of ['features', 'limits', 'adapterInfo', 'queue', 'lost'])
      assert.equal(device[name], device[name]);
    assert.throws(() => (buffer.size = 4), TypeError);
    assert.match(inspect(buffer), /^GPUBuffer \{.*size: 16/s);
    const limits = [];
    for (const name in device.limits) limits.push(device.limits[name]);
    assert.ok(
      limits.length === 36 && limits.every((value) => value > 0 && value !== 2 ** 32 - 1),
      `${limits}`,
    );
  },
);

deviceTest('features are setlike', (device) => {
  for (const set of [device.features, navigator.gpu.wgslLanguageFeatures]) {
    const seen = [];
    set.forEach((value, key, owner) =>
      seen.push(value === key && owner === set && set.has(value) && value),
    );
    assert.deepEqual(seen, [...set.keys()]);
    assert.ok(seen.length === set.size && set.size > 0 && !('add' in set));
  }
});

deviceTest('labels are well-formed strings that reach messages', async (device, kit) => {
  const buffer = device.createBuffer({ label: 12, size: 4, usage: GPUBufferUsage.UNIFORM });
  assert.equal(buffer.label, '12');
  buffer.label = '缓冲 🙂 \ud800';
  assert.equal(buffer.label, '缓冲 🙂 \ufffd');
  assert.match(
    await kit.errorOf(() => device.queue.writeBuffer(buffer, 0, new Uint32Array(1))),
    /缓冲 🙂 \ufffd/,
  );
  buffer.label = '长'.repeat(200_000);
  assert.deepEqual(await kit.read(kit.buffer([7])), [7]);
});

deviceTest('numbers are coerced, and any iterable is a sequence', (device, kit) => {
  assert.equal(device.createBuffer({ size: '16.9', usage: { valueOf: () => 64 } }).size, 16);
  function* sides() {
    yield* [4, '2'];
  }
  const { width, height, depthOrArrayLayers } = kit.texture({
    size: sides(),
    viewFormats: new Set(['rgba8unorm-srgb']),
  });
  assert.deepEqual([width, height, depthOrArrayLayers], [4, 2, 1]);
  assert.equal(kit.texture({ size: Uint16Array.of(3) }).width, 3);
  assert.equal(kit.texture({ size: Object.create({ width: 5 }) }).width, 5);
});

deviceTest('members are read once each, in WebIDL order', (device) => {
  const order = [];
  const values = { size: 4, usage: GPUBufferUsage.UNIFORM };
  device.createBuffer(new Proxy(values, { get: (_, key) => (order.push(key), values[key]) }));
  assert.deepEqual(order, ['label', 'mappedAtCreation', 'size', 'usage']);
});

deviceTest('a TypeError names the path, the type and the value', (device, kit) => {
  const layout = kit.layout({ buffer: {} });
  const buffer = kit.buffer(4);
  const cases = [
    [
      () => kit.group(layout, buffer, { buffer, offset: -1 }),
      'GPUDevice.createBindGroup: descriptor.entries[1].resource.offset must be an integer from 0 to 9007199254740991, but is -1.',
    ],
    [() => kit.group(buffer), /descriptor\.layout must be a GPUBindGroupLayout, but is GPUBuffer/],
    [
      () => kit.group(layout, 3),
      /entries\[0\]\.resource must be a GPUBuffer, .* or a GPUBufferBinding, but is 3/,
    ],
    [
      () => kit.group(layout, Object.create(GPUBuffer.prototype)),
      /resource\.buffer must be a GPUBuffer, but is undefined/,
    ],
    [
      () => kit.group(Object.create(GPUBindGroupLayout.prototype)),
      /layout must be a GPUBindGroupLayout/,
    ],
    [
      () => kit.layout({ buffer: { type: 'constant' } }),
      /entries\[0\]\.buffer\.type must be a GPUBufferBindingType \('uniform', .*\), but is 'constant'/,
    ],
    [
      () => kit.texture({ size: [1, 2, 3, 4] }),
      /descriptor\.size must be a sequence of 1 to 3 numbers/,
    ],
    [() => kit.texture({ size: [1, NaN] }), /descriptor\.size\[1\] must be an integer/],
    [() => kit.texture({ format: 'bc1-rgba-unorm' }), /needs the feature 'texture-compression-bc'/],
    [
      () => kit.texture().createView({ swizzle: 'rgb' }),
      /descriptor\.swizzle must be four characters/,
    ],
    [
      () => kit.pipeline('', undefined, { constants: { gain: Infinity } }),
      /compute\.constants\.gain must be a finite number/,
    ],
    [
      () => device.createBuffer({ size: 4n, usage: 1 }),
      /descriptor\.size must be an integer .* but is 4n/,
    ],
    [() => device.createBuffer(), 'GPUDevice.createBuffer needs 1 argument, but got 0.'],
    [() => device.createShaderModule({}), /descriptor\.code is required/],
    [
      () => device.createSampler({ lodMaxClamp: 1e39 }),
      /lodMaxClamp must be a finite 32-bit float/,
    ],
    [
      () => device.queue.submit(kit.encode(() => {})),
      /commandBuffers must be an array or another iterable/,
    ],
    [
      () => device.queue.writeBuffer(buffer, 0, [1]),
      /data must be an ArrayBuffer, .* but is \[ 1 \]/,
    ],
    [() => device.importExternalTexture({ source: {} }), /Node has neither/],
    [() => GPUBuffer.prototype.destroy.call(layout), /./],
  ];
  for (const [action, message] of cases)
    assert.throws(action, { name: 'TypeError', message }, `${action}`);
});

deviceTest('a method that returns a promise rejects instead of throwing', async (device, kit) => {
  await assert.rejects(kit.readback(4).mapAsync(-1), TypeError);
  await assert.rejects(device.createComputePipelineAsync({}), TypeError);
  await assert.rejects(GPUQueue.prototype.onSubmittedWorkDone.call({}), TypeError);
});

deviceTest('a getter may throw, or use WebGPU, in the middle of a call', async (device, kit) => {
  const pipeline = kit.pipeline(`
    @group(0) @binding(0) var<storage, read_write> value: u32;
    @compute @workgroup_size(1) fn main() { value += 1; }`);
  const layout = pipeline.getBindGroupLayout(0);
  const mine = new Error('mine');
  const throwing = {
    get buffer() {
      throw mine;
    },
  };
  assert.throws(
    () => kit.group(layout, throwing),
    (error) => error === mine,
  );
  let made;
  const busy = {
    get buffer() {
      made = kit.buffer([41]);
      kit.submit(() => {});
      return made;
    },
  };
  kit.submit(kit.dispatch(pipeline, kit.group(layout, busy)));
  assert.deepEqual(await kit.read(made), [42]);
});

deviceTest('every buffer source can be written, at small and large sizes', async (device, kit) => {
  for (const size of [32, 8192]) {
    const bytes = Uint8Array.from({ length: size + 16 }, (_, i) => 255 - (i % 251));
    const shared = new SharedArrayBuffer(bytes.length);
    new Uint8Array(shared).set(bytes);
    const foreign = runInNewContext(`new ArrayBuffer(${bytes.length})`);
    new Uint8Array(foreign).set(bytes);
    for (const memory of [bytes.buffer, shared, foreign]) {
      const Views = [
        DataView,
        Int8Array,
        Uint8Array,
        Uint8ClampedArray,
        Uint16Array,
        Int32Array,
        Uint32Array,
        Float32Array,
        Float64Array,
        BigInt64Array,
      ];
      const writes = Views.flatMap((View) => {
        const unit = View.BYTES_PER_ELEMENT ?? 1;
        return [[new View(memory, 8, size / unit)], [new View(memory), 8 / unit, size / unit]];
      });
      for (const write of [...writes, [memory, 8, size]]) {
        const buffer = kit.buffer(size);
        device.queue.writeBuffer(buffer, 0, ...write);
        assert.deepEqual(
          await kit.read(buffer, Uint8Array),
          [...bytes.subarray(8, 8 + size)],
          inspect(write, { depth: 0 }),
        );
      }
    }
  }
});

deviceTest(
  'writeBuffer copies at once, and refuses a bad range or a detached buffer',
  async (device, kit) => {
    const buffer = kit.buffer(8);
    const data = Uint32Array.of(1, 2);
    device.queue.writeBuffer(buffer, 0, data);
    data.fill(9);
    device.queue.writeBuffer(buffer, 0, new Uint8Array(0));
    for (const range of [[data, 3], [data, 1, 2], [new Uint8Array(3)]]) {
      assert.throws(() => device.queue.writeBuffer(buffer, 0, ...range), {
        name: 'OperationError',
      });
    }
    const sources = [data, data.buffer, new DataView(data.buffer)];
    structuredClone(data.buffer, { transfer: [data.buffer] });
    for (const source of sources)
      assert.throws(() => device.queue.writeBuffer(buffer, 0, source), TypeError);
    assert.deepEqual(await kit.read(buffer), [1, 2]);
  },
);

deviceTest("a real value is never taken for C's mark of an absent one", async (device, kit) => {
  await kit.errorOf(() => kit.texture().createView({ mipLevelCount: 2 ** 32 - 1 }));
  await kit.errorOf(() =>
    kit.group(kit.layout({ buffer: {} }), { buffer: kit.buffer(4), size: Number.MAX_SAFE_INTEGER }),
  );
  for (const maxBindGroups of [2 ** 32 - 1, 2 ** 32 + 1]) {
    await assert.rejects(openDevice({ requiredLimits: { maxBindGroups } }), {
      name: 'OperationError',
    });
  }
});

test('requestDevice checks features and limits, and uses up its adapter', async () => {
  await assert.rejects(openDevice({ requiredFeatures: ['magic'] }), TypeError);
  await assert.rejects(openDevice({ requiredLimits: { maxMagic: 1 } }), {
    name: 'OperationError',
    message: /maxMagic/,
  });
  const adapter = await navigator.gpu.requestAdapter();
  const { maxBufferSize } = adapter.limits;
  const device = await adapter.requestDevice({
    requiredFeatures: adapter.features,
    requiredLimits: { maxBufferSize, maxMagic: undefined },
    defaultQueue: { label: 'main' },
  });
  assert.deepEqual(
    [device.limits.maxBufferSize, [...device.features].sort(), device.queue.label],
    [maxBufferSize, [...adapter.features].sort(), 'main'],
  );
  await assert.rejects(adapter.requestDevice(), { name: 'OperationError' });
});
