// Prints one line of JSON for each workload and size, as the C benchmarks do. ../run.js reads them.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseOptions, root } from '../../tools/commands.js';
import { drawWorkloads } from './draws.js';
import { loadProfiler, Run } from './measure.js';
import { memoryWorkloads } from './memory.js';
import { resourceWorkloads } from './resources.js';
import { shaderWorkloads } from './shaders.js';

const { values: options, positionals } = parseOptions(
  `Usage: node bench/node/main.js [--provider FILE] [--seconds S] [--profile] [--list] NAME[/SIZE]...

FILE is a module that exports create and globals, and is this package by default.`,
  {
    provider: { type: 'string', default: `${root}node/index.js` },
    seconds: { type: 'string', default: '0.15' },
    profile: { type: 'boolean' },
    list: { type: 'boolean' },
  },
);
const workloads = [...drawWorkloads, ...resourceWorkloads, ...shaderWorkloads, ...memoryWorkloads];

if (options.list) {
  for (const { name, suite = 'wide', sizes } of workloads) {
    // Otherwise one workload would pay to collect another's garbage.
    for (const size of sizes)
      console.log(JSON.stringify({ workload: name, size, suite, ownProcess: true }));
  }
  process.exit(0);
}

/** @param {string} message @returns {never} */
function fail(message) {
  console.error(message);
  process.exit(1);
}

const { create, globals } = await import(pathToFileURL(resolve(options.provider)).href);
Object.assign(globalThis, globals);
/** Exported because Dawn crashes if this is collected. @type {GPU} */
export const gpu = create([]);

const profiler = options.profile ? loadProfiler() : undefined;

for (const [index, request] of positionals.entries()) {
  const [name, size] = request.split('/');
  const workload =
    workloads.find((each) => each.name === name) ??
    fail(`No workload is named ${name}; see --list.`);
  for (const [position, each] of (size ? [Number(size)] : workload.sizes).entries()) {
    const adapter =
      (await gpu.requestAdapter({ powerPreference: 'high-performance' })) ??
      fail('There is no adapter.');
    if (index + position === 0) console.log(JSON.stringify({ adapter: adapter.info.device }));
    const device = await adapter.requestDevice();
    device.pushErrorScope('validation');
    const run = new Run(device, each, Number(options.seconds), profiler);
    try {
      await workload.run(run);
    } finally {
      const error = await device.popErrorScope();
      if (error) fail(`${name}: ${error.message}`);
    }
    console.log(JSON.stringify({ workload: name, size: each, ...run.figures() }));
    device.destroy();
  }
}
process.exit(0);
