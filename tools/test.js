// ./run test
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import {
  VALIDATION_ENVIRONMENT,
  parseOptions,
  root,
  run,
  runForEach,
  runSteps,
} from './commands.js';

const USAGE = `Usage: ./run test [OPTION...] [PATTERN]

Builds, runs the C and Node tests under Vulkan's validation layer, then passes every SPIR-V
module that they produced to spirv-val. PATTERN, a regular expression, picks CTest names and
Node test files.

  --sanitize address  build in build-address/ with ASan and UBSan, and run the C tests with no layer
  --sanitize thread   build in build-thread/ with TSan, and run the C tests with no layer
  --no-layer          leave the validation layer off`;

/** @type {Record<string, string>} */
const SANITIZERS = { address: 'address,undefined', thread: 'thread' };

const { values, positionals } = parseOptions(USAGE, {
  sanitize: { type: 'string' },
  'no-layer': { type: 'boolean' },
});
const { sanitize } = values;
const [pattern = '.'] = positionals;
if (sanitize && !SANITIZERS[sanitize]) {
  console.error(`--sanitize takes "address" or "thread", not "${sanitize}".`);
  process.exit(2);
}

const build = join(root, sanitize ? `build-${sanitize}` : 'build');
const settings = sanitize
  ? [
      `-DSHEAF_SANITIZE=${SANITIZERS[sanitize]}`,
      '-DSHEAF_BUILD_NODE=OFF',
      '-DCMAKE_BUILD_TYPE=Debug',
    ]
  : [];
const configure = ['cmake', '-G', 'Ninja', '--log-level=WARNING', '-B', build, ...settings];
if (!run(configure) || !run(['cmake', '--build', build])) process.exit(1);

const modules = join(build, 'spirv');
rmSync(modules, { recursive: true, force: true });
mkdirSync(modules);
process.env.SHEAF_DUMP_SPIRV = modules;
// The plain run covers the layer, and some of its versions leak.
if (!values['no-layer'] && !sanitize) Object.assign(process.env, VALIDATION_ENVIRONMENT);

/** @param {string} folder @param {string} ending */
const filesUnder = (folder, ending) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(ending))
    .map((file) => join(folder, file));

const nodeTests = sanitize
  ? []
  : filesUnder(join(root, 'tests'), '.test.js').filter((file) =>
      new RegExp(pattern).test(file.slice(root.length)),
    );

await runSteps({
  CTest: () =>
    run([
      'ctest',
      ...['--test-dir', build],
      `-j${availableParallelism()}`,
      '--output-on-failure',
      ...['--timeout', '600', '-R', pattern],
      ...(sanitize ? ['-LE', 'toolchain'] : []),
      ...(nodeTests.length ? [] : ['--no-tests=error']),
    ]),
  'node:test': () =>
    !nodeTests.length || run([process.execPath, '--test', '--test-reporter=spec', ...nodeTests]),
  'spirv-val': () => {
    const files = filesUnder(modules, '.spv');
    console.log(`${files.length} modules`);
    const environment = ['--target-env', 'vulkan1.3', '--uniform-buffer-standard-layout'];
    return runForEach(['spirv-val', ...environment], files);
  },
});
