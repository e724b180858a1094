// The child process that runs cases. It reports its adapter, then one result for each case of
// each batch that it is sent, so after a crash the parent knows which case was running.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Suite } from './suite.js';

const MOST_LOG_CHARACTERS = 8000;
const MOST_RESIDENT_BYTES = 3 * 2 ** 30;

const [path, providerPath, ...flags] = process.argv.slice(2);
const send = /** @type {(message: object) => void} */ (process.send).bind(process);
const suite = new Suite(path);
const provider = await import(pathToFileURL(providerPath).href);
Object.assign(globalThis, provider.globals);
const gpu = provider.create(flags);
Object.defineProperty(globalThis, 'navigator', { value: { gpu }, configurable: true });

/** What went wrong during this case, out of the suite's sight. @type {string[]} */
let problems = [];
process.on('uncaughtException', (error) => problems.push(`UNCAUGHT: ${error?.stack ?? error}`));
process.on('disconnect', () => process.exit());
provider.setLogCallback?.((/** @type {string} */ level, /** @type {string} */ message) => {
  if (level === 'error') problems.push(`LOGGED: ${message}`);
});

suite.require('./common/util/navigator_gpu.js').setGPUProvider(() => gpu);
suite
  .require('./common/framework/resources.js')
  .setBaseResourcePath(join(suite.folder, 'resources'));
suite.require('./common/framework/data_cache.js').dataCache.setStore({
  load: (/** @type {string} */ file) => readFile(join(suite.folder, 'resources/cache', file)),
});
// The suite's own time limits fail cases on a busy machine. The parent has one limit for all.
suite.require('./common/framework/test_config.js').globalTestConfig.noRaceWithRejectOnTimeout =
  true;
const { TestCaseRecorder } = suite.require('./common/internal/logging/test_case_recorder.js');
// The suite makes an Error or more for every subcase, and most of its time can go to their stacks.
Error.stackTraceLimit = 5;

const countMembers = () =>
  Object.values(provider.globals).flatMap((each) => Reflect.ownKeys(each.prototype ?? each)).length;
const memberCount = countMembers();

class Recorder extends TestCaseRecorder {
  /** @param {Error} note */
  info(note) {
    if (!/^subcase (ran|skipped)$/.test(note.message)) super.info(note);
  }
}

/** @param {string} file @param {any} testCase */
async function runCase(file, testCase) {
  /** @type {{status: string, timems: number, logs?: {name: string, toJSON(): string}[]}} */
  const outcome = { status: 'running', timems: 0 };
  await testCase.run(
    Reflect.construct(Recorder, [outcome, false]),
    suite.queryOf(file, testCase),
    [],
  );
  await new Promise(setImmediate); // lets this case's log messages arrive
  const isFailure = problems.length > 0 || !['pass', 'skip'].includes(outcome.status);
  const entries = (outcome.logs ?? []).filter(
    (entry) => !isFailure || !entry.name.endsWith('SKIP'),
  );
  const lines = isFailure
    ? [...problems, ...entries.map((entry) => entry.toJSON())]
    : entries.slice(0, 1).map((entry) => entry.toJSON());
  problems = [];
  const status = isFailure ? 'fail' : outcome.status;
  const log = status === 'pass' ? undefined : lines.join('\n').slice(0, MOST_LOG_CHARACTERS);
  // After one failure to get a device, the suite fails every later case. And a case that leaves
  // its patches on WebGPU's classes would fail others.
  const isSpent =
    Boolean(log?.includes('not retrying')) ||
    countMembers() !== memberCount ||
    process.memoryUsage.rss() > MOST_RESIDENT_BYTES;
  send({ result: { status, milliseconds: Math.round(outcome.timems), log }, isSpent });
  return isSpent;
}

let current = { test: '', cases: /** @type {any[]} */ ([]) };

process.on(
  'message',
  async (/** @type {{test: string, indices: number[]}} */ { test, indices }) => {
    const [, file, name] = test.split(':');
    try {
      if (current.test !== test) {
        current = {
          test,
          cases: [
            ...suite
              .tests(file)
              .find((each) => each.testPath.join() === name)
              .iterate(null),
          ],
        };
      }
      for (const index of indices) if (await runCase(file, current.cases[index])) break;
    } catch (error) {
      console.error(error);
      process.exit(1);
    }
  },
);

const adapter = await gpu.requestAdapter();
if (!adapter) {
  console.error(`There is no adapter. ${provider.whyNoAdapter?.(gpu) ?? ''}`);
  process.exit(1);
}
send({ adapter: adapter.info.description });
