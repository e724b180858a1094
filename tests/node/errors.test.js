// Errors arrive in order, in the scope that was open at their call, although calls are batched.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { deviceTest, openDevice, runAlone } from './fixture.js';

const mistake = (device, label) => device.createBuffer({ label, size: 4, usage: 0 });

deviceTest('scopes nest, and each keeps its first error', async (device) => {
  device.pushErrorScope('validation');
  device.pushErrorScope('out-of-memory');
  mistake(device, 'first');
  const memory = device.popErrorScope();
  device.pushErrorScope('validation');
  mistake(device, 'inner');
  const inner = device.popErrorScope();
  mistake(device, 'last');
  assert.match((await device.popErrorScope()).message, /first/);
  assert.match((await inner).message, /inner/);
  assert.equal(await memory, null);
  await assert.rejects(device.popErrorScope(), { name: 'OperationError' });
});

deviceTest('a bad command is reported at finish', async (device, kit) => {
  const encoder = device.createCommandEncoder();
  encoder.popDebugGroup();
  await device.queue.onSubmittedWorkDone();
  await kit.errorOf(() => encoder.finish());
});

deviceTest(
  'an asynchronous pipeline rejects with a GPUPipelineError and raises nothing',
  async (device) => {
    const module = device.createShaderModule({ code: '@compute @workgroup_size(1) fn main() {}' });
    const create = (entryPoint) =>
      device.createComputePipelineAsync({
        label: 'job',
        layout: 'auto',
        compute: { module, entryPoint },
      });
    assert.equal((await create('main')).label, 'job');
    await assert.rejects(
      create(''),
      (error) => error instanceof GPUPipelineError && error.reason === 'validation',
    );
  },
);

test('uncaptured errors are events, which come later with no further call', async () => {
  const device = await openDevice();
  const seen = [];
  device.onuncapturederror = () => seen.push('replaced');
  device.onuncapturederror = (event) => seen.push(event.error.message);
  mistake(device, 'one');
  mistake(device, 'two');
  assert.deepEqual(seen, []);
  const [event] = await once(device, 'uncapturederror');
  assert.ok(event instanceof GPUUncapturedErrorEvent && event.error instanceof GPUValidationError);
  assert.match(seen.join('|'), /^[^|]*one[^|]*\|[^|]*two[^|]*$/);
});

test('only errors that nobody hears go to stderr, even just before an exit', () => {
  const { stdout, stderr } = runAlone(
    async () => {
      const [quiet, heard] = [await openDevice(), await openDevice()];
      heard.addEventListener('uncapturederror', () => {});
      heard.createBuffer({ label: 'handled', size: 4, usage: 0 });
      quiet.createBuffer({ label: '100%s', size: 4, usage: 0 });
      process.exit();
    },
    { printsErrors: true },
  );
  assert.equal(stdout, '');
  assert.match(stderr, /^WebGPU: .*100%s/);
  assert.doesNotMatch(stderr, /handled/);
});

test('a destroyed device is lost, and then raises nothing', async () => {
  const device = await openDevice();
  device.destroy();
  const info = await device.lost;
  assert.ok(info instanceof GPUDeviceLostInfo && info.reason === 'destroyed');
  device.pushErrorScope('validation');
  mistake(device, '');
  assert.equal(await device.popErrorScope(), null);
  await device.queue.onSubmittedWorkDone();
});
