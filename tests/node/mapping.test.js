// Mapping, at a size whose ranges for reading are copies and at one where they are not.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { deviceTest, openDevice, runAlone } from './fixture.js';

const { MAP_WRITE, COPY_SRC } = GPUBufferUsage;

for (const size of [64, 1 << 20]) {
  deviceTest(
    `writes through ranges of ${size} bytes arrive, and unmap detaches them`,
    async (device, kit) => {
      const buffer = device.createBuffer({
        size: 2 * size,
        usage: MAP_WRITE | COPY_SRC,
        mappedAtCreation: true,
      });
      const halves = [size, 0].map((offset) =>
        new Uint32Array(buffer.getMappedRange(offset, size)).fill(offset + 1),
      );
      assert.throws(() => buffer.getMappedRange(size - 8, 16), {
        name: 'OperationError',
        message: /overlap/,
      });
      buffer.unmap();
      assert.deepEqual(
        halves.map((half) => half.length),
        [0, 0],
      );

      const mapped = buffer.mapAsync(GPUMapMode.WRITE, size);
      assert.equal(buffer.mapState, 'pending');
      await mapped;
      assert.equal(buffer.mapState, 'mapped');
      assert.throws(() => buffer.getMappedRange(0, 8), { name: 'OperationError' });
      new Uint32Array(buffer.getMappedRange(size))[1] += 5;
      buffer.unmap();
      const words = await kit.read(buffer);
      assert.deepEqual(words.slice(size / 4 - 1, size / 4 + 3), [1, size + 1, size + 6, size + 1]);
    },
  );

  deviceTest(
    `destroying the buffer or its device detaches a range of ${size} bytes`,
    async (device, kit) => {
      const buffers = [kit.readback(size), kit.readback(size), kit.readback(size)];
      await Promise.all(buffers.slice(0, 2).map((buffer) => buffer.mapAsync(GPUMapMode.READ)));
      const ranges = buffers.slice(0, 2).map((buffer) => buffer.getMappedRange());
      buffers[0].destroy();
      assert.deepEqual(
        ranges.map((range) => range.byteLength),
        [0, size],
      );
      const pending = buffers[2].mapAsync(GPUMapMode.READ);
      device.destroy();
      assert.deepEqual([ranges[1].byteLength, buffers[1].mapState], [0, 'unmapped']);
      await assert.rejects(pending, { name: 'AbortError' });
    },
  );

  deviceTest(`a range of ${size} bytes cannot be taken away`, (device) => {
    const range = device
      .createBuffer({ size, usage: COPY_SRC, mappedAtCreation: true })
      .getMappedRange();
    try {
      structuredClone(range, { transfer: [range] });
    } catch (error) {
      assert.equal(error.name, 'DataCloneError'); // before version 21, Node copies instead
    }
    assert.throws(() => range.transfer(), TypeError);
    assert.equal(range.byteLength, size);
  });

  deviceTest(
    `an invalid buffer of ${size} bytes is still mapped at creation`,
    async (device, kit) => {
      await kit.errorOf(() => {
        const buffer = device.createBuffer({ size, usage: 0, mappedAtCreation: true });
        assert.equal(new Uint8Array(buffer.getMappedRange()).fill(1).length, size);
        buffer.unmap();
      });
    },
  );
}

deviceTest(
  'unmap cancels a pending map, and the next one is not confused with it',
  async (device, kit) => {
    const buffer = kit.readback(16);
    const first = buffer.mapAsync(GPUMapMode.READ, 0, 8);
    buffer.unmap();
    const second = buffer.mapAsync(GPUMapMode.READ, 8);
    await assert.rejects(first, { name: 'AbortError' });
    await second;
    assert.equal(buffer.getMappedRange(8).byteLength, 8);
    await kit.errorOf(() =>
      assert.rejects(buffer.mapAsync(GPUMapMode.READ), { name: 'OperationError' }),
    );
    assert.equal(buffer.mapState, 'mapped');
  },
);

deviceTest('bad maps fail as the specification says', async (device, kit) => {
  await kit.errorOf(() =>
    assert.rejects(kit.buffer(4).mapAsync(GPUMapMode.READ), { name: 'OperationError' }),
  );
  assert.throws(() => kit.readback(4).getMappedRange(), {
    name: 'OperationError',
    message: /mapAsync/,
  });
  assert.throws(
    () => device.createBuffer({ size: 3, usage: COPY_SRC, mappedAtCreation: true }),
    RangeError,
  );
  device.pushErrorScope('validation');
  assert.throws(
    () => device.createBuffer({ size: 2 ** 52, usage: COPY_SRC, mappedAtCreation: true }),
    RangeError,
  );
  await device.popErrorScope();
});

test('memory that a byte stream has taken is never freed', () => {
  runAlone(async () => {
    const device = await openDevice();
    const buffer = device.createBuffer({
      size: 1 << 26,
      usage: GPUBufferUsage.COPY_SRC,
      mappedAtCreation: true,
    });
    const start = (controller) => controller.enqueue(new Uint8Array(buffer.getMappedRange()));
    const { value } = await new ReadableStream({ type: 'bytes', start }).getReader().read();
    for (const owner of [buffer, device]) assert.throws(() => owner.destroy(), /transferred/);
    await device.queue.onSubmittedWorkDone();
    assert.equal(value.fill(3).at(-1), 3);
  });
});

deviceTest('changes to a small range for reading do not last', async (device, kit) => {
  const buffer = kit.readback(4);
  for (let round = 0; round < 2; round++) {
    await buffer.mapAsync(GPUMapMode.READ);
    assert.equal(new Uint32Array(buffer.getMappedRange())[0]++, 0);
    buffer.unmap();
  }
});
