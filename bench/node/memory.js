// What objects cost to keep in memory, measured as in C, and after full collections.
import { setImmediate, setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Scene, bufferOf, drawGroups, itemOf } from './scene.js';

/** @import { Run, Workload } from './measure.js' */

const BATCH = 100;
const WARM_UP_BATCHES = 40;
const REST_STEPS = 6;
const REST_STEP_MILLISECONDS = 250;

/** @param {Scene} scene @param {GPUBindGroup[]} groups of the first items */
function draw(scene, groups) {
  scene.expected.fill(0);
  groups.forEach((_, i) => scene.expectDraw(itemOf(i)));
  return scene.drawFrame((pass) => drawGroups(pass, groups));
}

/** @param {Run} run @param {'buffer' | 'group' | 'at-rest'} figure */
async function memory(run, figure) {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const scene = new Scene(run);
  const first = [scene.createGroup(scene.itemBuffers(BATCH)[0])];
  const residentBytes = async () => {
    for (let frame = 0; frame < 10; frame++) {
      if (frame < 3) collect();
      await setImmediate();
      await draw(scene, first);
    }
    return process.memoryUsage.rss();
  };
  /** @param {number} count */
  const createBuffers = async (count) => {
    const buffers = [];
    for (let i = 0; i < count; i++) {
      buffers.push(bufferOf(run.device, GPUBufferUsage.UNIFORM, itemOf(i % BATCH)));
      if (i % BATCH === 0) await draw(scene, first);
    }
    return buffers;
  };
  /** @param {GPUBuffer[]} buffers */
  const createGroups = async (buffers) => {
    const groups = buffers.map((buffer) => scene.createGroup(buffer));
    for (let i = 0; i < groups.length; i += BATCH) await draw(scene, groups.slice(i, i + BATCH));
    return groups;
  };
  // The optimising compiler takes megabytes, once, and must do so before the count starts.
  for (let i = 0; i < WARM_UP_BATCHES; i++) {
    await createGroups(await createBuffers(BATCH));
    collect();
  }
  const atStart = await residentBytes();
  const buffers = await createBuffers(run.size);
  const withBuffers = await residentBytes();
  const groups = await createGroups(buffers);
  const withGroups = await residentBytes();

  groups.length = buffers.length = 0;
  for (let i = 0; figure === 'at-rest' && i < REST_STEPS; i++) {
    await residentBytes();
    await setTimeout(REST_STEP_MILLISECONDS);
  }
  run.bytes = {
    buffer: (withBuffers - atStart) / run.size,
    group: (withGroups - withBuffers) / run.size,
    'at-rest': (await residentBytes()) - atStart,
  }[figure];
}

/** @type {Workload[]} */
export const memoryWorkloads = /** @type {const} */ (['buffer', 'group', 'at-rest']).map(
  (figure) => ({
    name: `memory-${figure}`,
    sizes: [2000, 20000],
    run: (run) => memory(run, figure),
  }),
);
