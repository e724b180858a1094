// The package as a guest in a process: its entry points, collection, threads and exit.
/* global sheaf */
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { create, globals, whyNoAdapter } from 'sheaf-webgpu';
import { Kit, collect, openDevice, runAlone } from './fixture.js';

test('CommonJS and ES modules get the same classes', () => {
  assert.equal(createRequire(import.meta.url)('sheaf-webgpu').globals.GPUBuffer, globals.GPUBuffer);
  assert.ok(navigator.gpu instanceof GPU);
});

test('the package can be evaluated twice in one thread, as test runners do', () => {
  runAlone(async () => {
    const require = (await import('node:module')).createRequire(`${process.cwd()}/`);
    const first = new Kit(await openDevice());
    for (const path in require.cache) if (path.endsWith('.cjs')) delete require.cache[path];
    const second = new Kit(
      await (await require('sheaf-webgpu').create().requestAdapter()).requestDevice(),
    );
    assert.ok(!(second.device instanceof GPUDevice));
    assert.deepEqual(
      await Promise.all([first, second].map((kit, i) => kit.read(kit.buffer([i])))),
      [[0], [1]],
    );
  });
});

test("create takes Dawn's flags", async () => {
  const { device: name, description } = (await navigator.gpu.requestAdapter()).info;
  const gpu = create([
    'backend=vulkan',
    `adapter=${name.slice(1).toUpperCase()}`,
    'enable-dawn-features=dump_shaders',
    'verbose',
  ]);
  for (let i = 0; i < 2; i++)
    assert.equal((await (await gpu.requestAdapter()).requestDevice()).adapterInfo.device, name);
  assert.equal(whyNoAdapter(gpu), '');
  for (const [flag, reason] of [
    ['adapter=abacus', description.slice(0, 8)],
    ['backend=metal', 'vulkan'],
  ]) {
    const picky = create([flag]);
    assert.equal(await picky.requestAdapter(), null);
    assert.ok(whyNoAdapter(picky).includes(reason), whyNoAdapter(picky));
  }
  assert.throws(() => create('adapter=abacus'), TypeError);
});

test('with no driver, the reason and the package to install can be read', () => {
  const env = {
    VK_ICD_FILENAMES: 'absent.json',
    VK_DRIVER_FILES: 'absent.json',
    SHEAF_VALIDATION: undefined,
  };
  runAlone(
    async () => {
      assert.equal(await navigator.gpu.requestAdapter(), null);
      assert.match(sheaf.whyNoAdapter(navigator.gpu), /mesa-vulkan-drivers/);
    },
    { env },
  );
});

test('the process waits for pending promises, prints nothing, and then ends by itself', () => {
  const { stdout } = runAlone(async () => {
    const device = await openDevice();
    device.lost.then(() => console.log('lost'));
    globalThis.kept = device;
    const kit = new Kit(device);
    kit.read(kit.buffer([3])).then(console.log);
    const other = await openDevice();
    other.lost.then(({ reason }) => (process.exitCode = reason === 'destroyed' ? 0 : 1));
    process.exitCode = 2;
    other.destroy();
  });
  assert.equal(stdout, '[ 3 ]\n');
});

test('the event loop sleeps while the GPU works', () => {
  runAlone(async () => {
    const kit = new Kit(await openDevice());
    const pipeline = kit.pipeline(`
      @group(0) @binding(0) var<storage, read_write> value: u32;
      @compute @workgroup_size(1) fn main() {
        for (var i = 0u; i < 60000; i++) { value = value * value + i; }
      }`);
    const record = kit.dispatch(pipeline, kit.group(pipeline.getBindGroupLayout(0), kit.buffer(4)));
    kit.submit((encoder) => Array.from({ length: 100 }, () => record(encoder)));
    // Polling without end would take a turn of the loop every few microseconds.
    const { createHook } = await import('node:async_hooks');
    let turns = 0;
    createHook({ init: (_, type) => void (turns += type === 'Immediate') }).enable();
    await kit.device.queue.onSubmittedWorkDone();
    assert.ok(turns < 1000, `${turns} turns`);
  });
});

test('children keep their parents alive, and a collected device is not reported lost', () => {
  runAlone(async () => {
    const open = async () => (await sheaf.create().requestAdapter()).requestDevice();
    const kit = new Kit(await open());
    const range = await (async () => {
      const device = await open();
      device.lost.then(() => assert.fail('lost'));
      return new Uint8Array(
        device
          .createBuffer({ size: 1 << 22, usage: GPUBufferUsage.COPY_SRC, mappedAtCreation: true })
          .getMappedRange(),
      );
    })();
    await open().then(({ lost }) => void lost.then(() => assert.fail('lost')));
    const result = kit.buffer(4);
    const commands = (() => {
      const pipeline = kit.pipeline(`
        @group(0) @binding(0) var<storage, read_write> result: u32;
        @group(0) @binding(1) var<uniform> given: u32;
        @compute @workgroup_size(1) fn main() { result = given; }`);
      return kit.encode(
        kit.dispatch(pipeline, kit.group(pipeline.getBindGroupLayout(0), result, kit.buffer([8]))),
      );
    })();
    await collect();
    assert.equal(range.fill(7).at(-1), 7);
    kit.device.queue.submit([commands]);
    const pending = kit.read(result);
    globalThis.gc();
    assert.deepEqual(await pending, [8]);
  });
});

test('an object that only a half-converted descriptor holds is not released', () => {
  runAlone(async () => {
    const kit = new Kit(await openDevice());
    kit.group(kit.layout({ buffer: {} }), {
      get buffer() {
        return kit.buffer(4);
      },
      get size() {
        globalThis.gc();
        for (let i = 0; i < 5000; i++) kit.device.createCommandEncoder();
        kit.submit(() => {});
        return 4;
      },
    });
  });
});

test('dropped buffers do not pile up, even in a loop that never yields', () => {
  runAlone(async () => {
    const device = await openDevice();
    const size = 16 << 20;
    for (let i = 0; i < 200; i++) {
      const buffer = device.createBuffer({
        size,
        usage: GPUBufferUsage.MAP_WRITE,
        mappedAtCreation: true,
      });
      new Uint8Array(buffer.getMappedRange()).fill(1);
      if (i % 2) buffer.unmap();
      assert.ok(process.memoryUsage.rss() < 60 * size, `too much after ${i} buffers`);
    }
  });
});

test('dropped devices do not pile up', () => {
  runAlone(async () => {
    const devices = [];
    for (let i = 0; i < 40; i++) devices.push(new WeakRef(await openDevice()));
    const alive = devices.filter((device) => device.deref()).length;
    assert.ok(alive < 20, `${alive} are alive`);
  });
});

test('workers have devices of their own, and may be stopped with work pending', () => {
  runAlone(async () => {
    const { once } = await import('node:events');
    const { Worker } = await import('node:worker_threads');
    const script = `
      const { parentPort, workerData } = require('node:worker_threads');
      require('sheaf-webgpu/global');
      ${Kit}
      (async () => {
        const kit = new Kit(await (${openDevice})());
        do parentPort.postMessage(await kit.read(kit.buffer([workerData])));
        while (workerData % 2);
      })();`;
    const kit = new Kit(await openDevice());
    const outcomes = [0, 1, 2, 3].map(async (workerData) => {
      const worker = new Worker(script, { eval: true, workerData, execArgv: [] });
      const ended = once(worker, 'exit');
      const [[word]] = await once(worker, 'message');
      if (workerData % 2) worker.terminate();
      await ended;
      return word;
    });
    assert.deepEqual(await Promise.all(outcomes), [0, 1, 2, 3]);
    assert.deepEqual(await kit.read(kit.buffer([4])), [4]);
  });
});

test('process.exit with work and pipelines pending does not crash', () => {
  runAlone(async () => {
    const kit = new Kit(await openDevice());
    for (let i = 0; i < 20; i++) {
      const module = kit.device.createShaderModule({
        code: `@group(0) @binding(0) var<storage, read_write> x: f32; @compute @workgroup_size(1) fn main() { x = sin(x + ${Math.random()}); }`,
      });
      kit.device
        .createComputePipelineAsync({ layout: 'auto', compute: { module } })
        .then((pipeline) => {
          kit.submit(
            kit.dispatch(pipeline, kit.group(pipeline.getBindGroupLayout(0), kit.buffer(4))),
          );
          process.exit(0);
        });
    }
  });
});

test('animation frames run in order until none is requested', () => {
  const { stdout } = runAlone(async () => {
    await import('sheaf-webgpu/animation');
    const { requestAnimationFrame, cancelAnimationFrame } = globalThis.self;
    requestAnimationFrame(() => requestAnimationFrame(() => console.log('third')));
    cancelAnimationFrame(requestAnimationFrame(() => console.log('cancelled')));
    requestAnimationFrame(() => console.log('second'));
  });
  assert.equal(stdout, 'second\nthird\n');
});
