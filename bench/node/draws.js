// The drawing workloads. Each does what the C workload of its name does.
import { Scene, bufferOf, drawGroups, groupOf, hash, itemOf, scrambleOf, times } from './scene.js';

/** @import { Run, Workload } from './measure.js' */

/** Larger frames go round these groups again, since drivers bound the number of descriptor sets. */
const GROUP_LIMIT = 10000;
const POOL = 97;

/** A scene and a group for each draw. @param {Run} run */
function prepare(run, count = run.size) {
  const scene = new Scene(run);
  const distinct = scene
    .itemBuffers(Math.min(count, GROUP_LIMIT))
    .map((item) => scene.createGroup(item));
  for (let i = 0; i < count; i++) scene.expectDraw(itemOf(i % GROUP_LIMIT));
  return { scene, groups: times(count, (i) => distinct[i % GROUP_LIMIT]) };
}

/** @param {Run} run */
function rebind(run) {
  const { scene, groups } = prepare(run);
  return scene.drawFrames((pass) => drawGroups(pass, groups));
}

/** @param {Run} run */
function churn(run) {
  const scene = new Scene(run);
  const items = scene.expectedItems(run.size);
  return scene.drawFrames((pass) => {
    for (const item of items) {
      pass.setBindGroup(0, scene.createGroup(item));
      pass.draw(3);
    }
  });
}

/** @param {Run} run */
async function update(run) {
  const scene = new Scene(run);
  const { queue } = run.device;
  const buffers = scene.itemBuffers(run.size);
  const groups = buffers.map((item) => scene.createGroup(item));
  const versions = times(3, (salt) => times(run.size, (i) => itemOf(i, salt)));
  const item = new Uint32Array(4);
  while (run.nextFrame()) {
    const items = versions[run.frame % versions.length];
    scene.expected.fill(0);
    for (const each of items) scene.expectDraw(each);
    run.restartClock();
    for (let i = 0; i < buffers.length; i++) {
      for (let part = 0; part < 4; part++) item[part] = items[i][part];
      queue.writeBuffer(buffers[i], 0, item);
    }
    await scene.drawFrame((pass) => drawGroups(pass, groups));
  }
}

/** @param {Run} run */
function offsets(run) {
  const STRIDE = 256;
  const scene = new Scene(run, ['du']);
  const items = new Uint32Array((run.size * STRIDE) / 4);
  for (let i = 0; i < run.size; i++) {
    items.set(itemOf(i), (i * STRIDE) / 4);
    scene.expectDraw(itemOf(i));
  }
  const group = scene.createGroup(bufferOf(run.device, GPUBufferUsage.UNIFORM, items));
  return scene.drawFrames((pass) => {
    for (let i = 0; i < run.size; i++) {
      pass.setBindGroup(0, group, [i * STRIDE]);
      pass.draw(3);
    }
  });
}

/** @param {Run} run @param {boolean} isIndirect */
function indexed(run, isIndirect) {
  const { scene, groups } = prepare(run);
  const indices = bufferOf(run.device, GPUBufferUsage.INDEX, Uint32Array.of(0, 1, 2));
  const counts = bufferOf(
    run.device,
    GPUBufferUsage.INDIRECT,
    Uint32Array.from(times(run.size, () => [3, 1, 0, 0, 0]).flat()),
  );
  return scene.drawFrames((pass) => {
    pass.setIndexBuffer(indices, 'uint32');
    for (let i = 0; i < groups.length; i++) {
      pass.setBindGroup(0, groups[i]);
      if (isIndirect) pass.drawIndexedIndirect(counts, i * 20);
      else pass.drawIndexed(3);
    }
  });
}

/** @param {Run} run */
function bundled(run) {
  const { scene, groups } = prepare(run);
  const encoder = run.device.createRenderBundleEncoder({ colorFormats: ['rgba8unorm'] });
  encoder.setPipeline(scene.pipeline);
  drawGroups(encoder, groups);
  const bundle = encoder.finish();
  return scene.drawFrames((pass) => pass.executeBundles([bundle]));
}

/** @param {Run} run @param {boolean} submitsEach */
async function passes(run, submitsEach) {
  const { scene, groups } = prepare(run);
  while (run.nextFrame()) {
    let encoder = run.device.createCommandEncoder();
    for (let i = 0; i < groups.length; i++) {
      if (submitsEach && i > 0) {
        run.device.queue.submit([encoder.finish()]);
        encoder = run.device.createCommandEncoder();
      }
      const pass = scene.beginPass(encoder, i === 0);
      pass.setBindGroup(0, groups[i]);
      pass.draw(3);
      pass.end();
    }
    await scene.endFrame(encoder);
  }
}

/** @param {Run} run */
function largeGroups(run) {
  const kinds = 'uuuuuuuuuuuurrrr';
  const names = times(kinds.length - 2, (i) => `extra${i}`);
  const declarations = names.map(
    (name, i) =>
      `@group(0) @binding(${i + 2}) var<${kinds[i + 2] === 'u' ? 'uniform' : 'storage'}> ${name}: vec4u;`,
  );
  const scene = new Scene(run, [kinds], declarations.join('\n'), names.join(' + '));
  const pool = scene.itemBuffers(POOL, 1, GPUBufferUsage.UNIFORM | GPUBufferUsage.STORAGE);
  const groups = scene.itemBuffers(run.size).map((item, i) => {
    const choices = times(names.length, (extra) => hash(i * names.length + extra) % POOL);
    scene.expectDraw(
      itemOf(i),
      choices.map((choice) => itemOf(choice, 1)),
    );
    const buffers = [item, scene.shared, ...choices.map((choice) => pool[choice])];
    return groupOf(run.device, scene.layouts[0], buffers);
  });
  return scene.drawFrames((pass) => drawGroups(pass, groups));
}

/** @param {Run} run */
function fourGroups(run) {
  const periods = [4, 32, 1024];
  const declarations = periods.map(
    (period, i) => `@group(${i + 1}) @binding(0) var<uniform> every${period}: vec4u;`,
  );
  const scene = new Scene(
    run,
    ['uu', 'u', 'u', 'u'],
    declarations.join('\n'),
    'every4 + every32 + every1024',
  );
  const groups = scene.itemBuffers(run.size).map((item) => scene.createGroup(item));
  const pool = scene
    .itemBuffers(POOL, 1)
    .map((buffer) => groupOf(run.device, scene.layouts[1], [buffer]));
  for (let i = 0; i < run.size; i++)
    scene.expectDraw(
      itemOf(i),
      periods.map((period) => itemOf(Math.floor(i / period) % POOL, 1)),
    );
  return scene.drawFrames((pass) => {
    for (let i = 0; i < groups.length; i++) {
      for (let k = 0; k < periods.length && i % periods[k] === 0; k++)
        pass.setBindGroup(k + 1, pool[(i / periods[k]) % POOL]);
      pass.setBindGroup(0, groups[i]);
      pass.draw(3);
    }
  });
}

/** @param {Run} run */
async function idleObjects(run) {
  run.operations = 1000;
  const { scene, groups } = prepare(run, run.operations);
  const buffers = times(run.size, () =>
    run.device.createBuffer({ size: 16, usage: GPUBufferUsage.UNIFORM }),
  );
  const idle = [
    buffers,
    buffers.filter((_, i) => i % 4 === 0).map((buffer) => scene.createGroup(buffer)),
  ];
  await scene.drawFrames((pass) => drawGroups(pass, groups));
  idle.length = 0;
}

/** From WGSL text that no earlier frame had, to its first pixel. @param {Run} run */
async function renderPipeline(run) {
  const { scene, groups } = prepare(run, 1);
  run.operations = 1;
  while (run.nextFrame()) {
    const scramble = scrambleOf(run, itemOf(0)[1]);
    const result = scramble.result >>> 29;
    scene.expected.fill(0);
    scene.expectDraw(itemOf(0), [[0, result, result, result]]);
    run.restartClock();
    scene.pipeline = scene.createPipeline(scramble.code, 'vec4u(scramble(item.y) >> 29)');
    await scene.drawFrame((pass) => drawGroups(pass, groups));
  }
}

/** @type {Workload[]} */
export const drawWorkloads = [
  { name: 'rebind', suite: 'binding', sizes: [10000], run: rebind },
  { name: 'churn', suite: 'binding', sizes: [10000], run: churn },
  { name: 'update', suite: 'binding', sizes: [10000], run: update },
  { name: 'roundtrip', suite: 'binding', sizes: [1], run: rebind },
  { name: 'offsets', sizes: [100, 10000], run: offsets },
  { name: 'indexed', sizes: [100, 10000], run: (run) => indexed(run, false) },
  { name: 'indirect', sizes: [100, 10000], run: (run) => indexed(run, true) },
  { name: 'bundled', sizes: [100, 10000], run: bundled },
  { name: 'passes', sizes: [10, 1000], run: (run) => passes(run, false) },
  { name: 'submits', sizes: [10, 200], run: (run) => passes(run, true) },
  { name: 'large-groups', sizes: [100, 10000], run: largeGroups },
  { name: 'four-groups', sizes: [100, 10000], run: fourGroups },
  { name: 'draws', sizes: [1000, 10000, 100000], run: rebind },
  { name: 'idle-objects', sizes: [1000, 100000], run: idleObjects },
  { name: 'render-pipeline', sizes: [10, 300], run: renderPipeline },
];
