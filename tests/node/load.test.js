// Heavy use without waiting gives right results in bounded memory.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Kit, openDevice, runAlone } from './fixture.js';

/** Runs `job`, which must add up to `total` in a shader while growing by less than `megabytes`. */
function loadTest(name, total, megabytes, job) {
  async function measure(total, megabytes, job) {
    const kit = new Kit(await openDevice());
    const pipeline = kit.pipeline(`
      @group(0) @binding(0) var<storage, read_write> sum: u32;
      @group(0) @binding(1) var<uniform> term: u32;
      @compute @workgroup_size(1) fn main() { sum += term; }`);
    const layout = pipeline.getBindGroupLayout(0);
    const sum = kit.buffer(4);
    const terms = [0, 1, 2].map((value) => kit.buffer([value]));
    const groupOf = (i) => kit.group(layout, sum, terms[i % 3]);
    const add = (groups) =>
      kit.submit(
        kit.computePass((pass) => {
          pass.setPipeline(pipeline);
          for (const group of groups) {
            pass.setBindGroup(0, group);
            pass.dispatchWorkgroups(1);
          }
        }),
      );
    add([groupOf(0)]);
    await kit.read(sum);
    const before = process.memoryUsage.rss();
    job({ queue: kit.device.queue, terms, groupOf, add });
    assert.deepEqual(await kit.read(sum), [total]);
    const growth = (process.resourceUsage().maxRSS * 1024 - before) / 2 ** 20;
    assert.ok(growth < megabytes, `grew by ${growth} MiB`);
  }
  // The validation layer's own records would swamp both time and memory.
  test(
    name,
    () =>
      void runAlone(`() => (${measure})(${total}, ${megabytes}, ${job})`, {
        env: { SHEAF_VALIDATION: undefined },
      }),
  );
}

loadTest('a million bind groups are created and dropped', 999, 200, ({ groupOf, add }) => {
  for (let i = 0; i < 1_000_000; i++) {
    const group = groupOf(i);
    if (i % 1000 === 0) add([group]);
  }
});

loadTest('100,000 bind groups are alive and used at once', 99_999, 500, ({ groupOf, add }) => {
  const groups = Array.from({ length: 100_000 }, (_, i) => groupOf(i));
  for (let i = 0; i < groups.length; i += 10_000) add(groups.slice(i, i + 10_000));
});

loadTest('100,000 submits', 100_000, 200, ({ groupOf, add }) => {
  const groups = [groupOf(1)];
  for (let i = 0; i < 100_000; i++) add(groups);
});

loadTest('a million writes', 3 * 999_999, 100, ({ queue, terms, groupOf, add }) => {
  const word = new Uint32Array(1);
  for (let i = 0; i < 1_000_000; i++) {
    word[0] = i;
    queue.writeBuffer(terms[0], 0, word);
  }
  add([0, 0, 0].map(groupOf));
});
