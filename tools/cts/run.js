// ./run cts
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { VALIDATION_ENVIRONMENT, parseOptions, root } from '../commands.js';
import { loadExpectations } from './expectations.js';
import { runCases } from './pool.js';
import { matcher, mayCover, rankOf } from './query.js';
import { Report } from './report.js';
import { Suite } from './suite.js';

const USAGE = `Usage: ./run cts [OPTION...] QUERY...

Runs cases of the WebGPU conformance suite, and fails if one fails that is not expected to.
A query is the suite's own, such as 'webgpu:api,validation,*'. "webgpu:" and the closing ",*" may
be left out, and "*" matches any text.

  --cts PATH           the suite, built with "npm run node" (default: $SHEAF_CTS)
  -j, --jobs N         child processes (default: one for each core)
  -x, --exclude QUERY  leave these cases out; may be repeated
  --sample N|N%        run only so many cases, picked by --seed N (default 1)
  --timeout SECONDS    for one case (default 120)
  --budget SECONDS     stop after this long; --resume then goes on
  --validation         turn on Vulkan's validation layer; its messages fail their case
  --results FILE       a JSON line for each case (default: build/cts/results.jsonl)
  --failed             rerun the unexpected failures in that file, and update it
  --resume             run only the cases that the file lacks, and add them to it
  --summary            run nothing, and report on the file
  --list               print the names of the cases
  -v, --verbose        show each failure's whole log, not one example for each test
  --expectations DIR   the known failures (default: tools/cts/expectations)
  --provider FILE      another module that exports create and globals
  --flag FLAG          for its create, such as adapter=NAME; may be repeated`;

const { values: options, positionals } = parseOptions(USAGE, {
  cts: { type: 'string', default: process.env.SHEAF_CTS ?? '' },
  jobs: { type: 'string', short: 'j', default: `${availableParallelism()}` },
  exclude: { type: 'string', short: 'x', multiple: true, default: [] },
  sample: { type: 'string', default: '100%' },
  seed: { type: 'string', default: '1' },
  timeout: { type: 'string', default: '120' },
  budget: { type: 'string', default: 'Infinity' },
  validation: { type: 'boolean' },
  results: { type: 'string', default: join(root, 'build/cts/results.jsonl') },
  failed: { type: 'boolean' },
  resume: { type: 'boolean' },
  summary: { type: 'boolean' },
  list: { type: 'boolean' },
  verbose: { type: 'boolean', short: 'v', default: false },
  expectations: { type: 'string', default: join(root, 'tools/cts/expectations') },
  provider: { type: 'string', default: join(root, 'node/index.js') },
  flag: { type: 'string', multiple: true, default: [] },
});

/** @param {'jobs'|'sample'|'seed'|'timeout'|'budget'} name */
function positive(name) {
  const number = Number(options[name].replace(/%$/, ''));
  if (!(number > 0))
    throw new Error(`--${name} takes a number above zero, not "${options[name]}".`);
  return number;
}

/** @param {import('./suite.js').Case[]} cases */
function sampleOf(cases) {
  const size = Math.ceil(
    positive('sample') * (options.sample.endsWith('%') ? cases.length / 100 : 1),
  );
  if (size >= cases.length) return cases;
  const seed = positive('seed');
  const ranks = Float64Array.from(cases, (each) => rankOf(each.name, seed));
  const cutoff = ranks.slice().sort()[size];
  return cases.filter((_, i) => ranks[i] < cutoff);
}

/** Returns a function that counts a result. @param {number} total @param {Report} report */
function progress(total, report) {
  const { isTTY } = process.stderr;
  let done = 0;
  let unexpected = 0;
  let shown = performance.now();
  return (/** @type {import('./pool.js').Result} */ result) => {
    done++;
    if (report.isUnexpected(result)) unexpected++;
    if (isTTY && done === total) process.stderr.write('\r\x1b[K');
    if (done === total || performance.now() < shown + (isTTY ? 200 : 30_000)) return;
    shown = performance.now();
    process.stderr.write(
      `${done} of ${total} cases, ${unexpected} unexpected, ${Math.round(shown / 1000)} s${isTTY ? '\r' : '\n'}`,
    );
  };
}

async function main() {
  const report = new Report(loadExpectations(options.expectations));
  const isAboutResults = options.failed || options.summary;
  if (!positionals.length && !isAboutResults) throw new Error(`Give a query.\n\n${USAGE}`);
  if (isAboutResults || (options.resume && existsSync(options.results)))
    report.load(options.results);
  const queries = positionals.length ? positionals : ['*'];
  const [isIncluded, isExcluded] = [matcher(queries), matcher(options.exclude)];
  const isWanted = (/** @type {string} */ name) => isIncluded(name) && !isExcluded(name);
  if (options.summary) return report.print(isWanted, options.verbose);

  if (!options.cts) throw new Error('Say where the built CTS is, with --cts PATH or SHEAF_CTS.');
  const suite = new Suite(options.cts);
  const failures = new Set(
    [...report.results.values()]
      .filter((each) => report.isUnexpected(each))
      .map((each) => each.name),
  );
  const files = options.failed
    ? [...new Set([...failures].map((name) => name.split(':')[1]))]
    : suite.files().filter((file) => queries.some((query) => mayCover(query, file)));
  const matching = files.flatMap((file) =>
    suite
      .cases(file)
      .filter(({ name }) => isWanted(name) && (!options.failed || failures.has(name))),
  );
  if (!matching.length && !options.failed)
    throw new Error(`No case matches ${queries.join(' or ')}.`);
  const cases = sampleOf(matching).filter(
    ({ name }) => options.failed || !report.results.has(name),
  );
  if (options.list) {
    console.log(cases.map((each) => each.name).join('\n'));
    return 0;
  }

  if (options.validation) Object.assign(process.env, VALIDATION_ENVIRONMENT);
  const count = progress(cases.length, report);
  const left = new Set(cases.map((each) => each.name));
  const job = {
    processes: positive('jobs'),
    timeout: 1000 * positive('timeout'),
    deadline: 1000 * positive('budget'),
  };
  report.open(options.results);
  await runCases(cases, {
    ...job,
    workerArguments: [suite.folder, resolve(options.provider), ...options.flag],
    onAdapter: (adapter) => report.add({ adapter }),
    onResult(result) {
      report.add(result);
      left.delete(result.name);
      count(result);
    },
  });
  report.close();
  const unexpected = report.print(isWanted, options.verbose);
  console.log(
    `Ran ${cases.length - left.size} cases in ${Math.round(performance.now() / 1000)} s. Logs are in ${options.results}.`,
  );
  if (left.size)
    console.log(`The budget ran out with ${left.size} cases left. Add --resume to go on.`);
  return unexpected + left.size;
}

try {
  process.exitCode = (await main()) ? 1 : 0;
} catch (error) {
  console.error(/** @type {Error} */ (error).message);
  process.exit(2);
}
