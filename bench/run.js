// ./run bench: runs each workload on every implementation at hand, and reports.
//
// Each implementation is a program that takes --list, or --seconds S and workloads, and prints
// lines of JSON. Runs take turns between the implementations, so that drift touches all alike.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join, resolve } from 'node:path';
import { parseOptions, root, run } from '../tools/commands.js';
import { chart } from './chart.js';
import { rowNeedsProfile, summarize, tables } from './report.js';

/**
 * @typedef {{workload: string, size?: number, suite: string, ownProcess?: boolean}} Job
 * @typedef {{language: string, name: string, command: string[]}} Program
 */

const USAGE = `Usage: ./run bench [OPTION...] [NAME...]

A NAME is a suite (binding, creation, wide, engines), a workload, or WORKLOAD/SIZE. With none,
the binding and creation suites run; "all" runs everything.

  --list               list the workloads
  --dawn DIR           compare with Dawn: DIR has include/webgpu.h and lib/     $SHEAF_DAWN
  --wgpu-native DIR    the same for wgpu-native                                 $SHEAF_WGPU_NATIVE
  --dawn-node FILE     index.js of the npm package "webgpu"                     $SHEAF_DAWN_NODE
  --shaders DIR        the .wgsl files for the shader-modules workload          $SHEAF_SHADERS
  --engines DIR        the jobs of the engines suite                            $SHEAF_ENGINES
  --only LIST          some of: sheaf,dawn,wgpu-native,vulkan
  --language c|node    only that language
  --small              only the smallest size of each workload
  --runs N             processes to take the median of (3; for the wide suite, 1)
  --seconds S          time given to each figure in each run (0.15)
  --output DIR         where results.json, report.md and chart.svg go (build/bench)`;

const { values: options, positionals } = parseOptions(USAGE, {
  list: { type: 'boolean' },
  dawn: { type: 'string' },
  'wgpu-native': { type: 'string' },
  'dawn-node': { type: 'string' },
  shaders: { type: 'string' },
  engines: { type: 'string' },
  only: { type: 'string' },
  language: { type: 'string' },
  small: { type: 'boolean' },
  runs: { type: 'string' },
  seconds: { type: 'string' },
  output: { type: 'string' },
});
const names = positionals.length ? positionals : ['binding', 'creation'];
const built = join(root, 'build/bench');

/** @param {string} message @returns {never} */
function refuse(message) {
  console.error(message);
  process.exit(2);
}

/** @param {'dawn' | 'wgpu-native' | 'dawn-node' | 'shaders' | 'engines'} option */
function pathOption(option) {
  const variable = `SHEAF_${option.toUpperCase().replace('-', '_')}`;
  const given = options[option] ?? process.env[variable];
  if (given && !existsSync(given)) refuse(`${given}, given for --${option}, does not exist.`);
  return { variable, path: given && resolve(given) };
}

/** A peer, once built, stays in the comparison until it is given as "". @returns {Program[]} */
function findPrograms() {
  const peers = [pathOption('dawn'), pathOption('wgpu-native')].filter(({ path }) => path != null);
  const settings = peers.map(({ variable, path }) => `-D${variable}=${path}`);
  const configure = ['cmake', '--log-level=WARNING', '-B', 'build', ...settings];
  if (peers.length && !(run(configure) && run(['cmake', '--build', 'build']))) process.exit(1);

  const programs = ['sheaf', 'dawn', 'wgpu-native', 'vulkan']
    .map((name) => ({ language: 'c', name, command: [join(built, name)] }))
    .filter(({ command }) => existsSync(command[0]));
  const engines = pathOption('engines').path;
  const scripts = [['main.js'], ...(engines ? [['engines.js', '--folder', engines]] : [])];
  const providers = { sheaf: join(root, 'node/index.js'), dawn: pathOption('dawn-node').path };
  for (const [script, ...args] of scripts) {
    const command = [process.execPath, join(root, 'bench/node', script), ...args, '--provider'];
    for (const [name, path] of Object.entries(providers))
      if (path) programs.push({ language: 'node', name, command: [...command, path] });
  }
  return programs.filter(
    ({ language, name }) =>
      language === (options.language ?? language) &&
      (options.only ?? name).split(',').includes(name),
  );
}

function findShaders() {
  const { path } = pathOption('shaders');
  if (!path) return [];
  const files = readdirSync(path, { recursive: true, encoding: 'utf8' });
  const shaders = files.filter((file) => file.endsWith('.wgsl')).map((file) => join(path, file));
  return shaders.length ? shaders : refuse(`${path} has no .wgsl file.`);
}

/** @param {Program} program @param {string[]} args */
function execute({ command: [file, ...rest] }, args) {
  const { stdout, stderr, status, signal } = spawnSync(file, [...rest, ...args], {
    encoding: 'utf8',
    timeout: 300_000,
    // Drivers would otherwise remember pipelines from the last run.
    env: { ...process.env, MESA_SHADER_CACHE_DISABLE: 'true', __GL_SHADER_DISK_CACHE: '0' },
  });
  const lines = (stdout ?? '').split('\n').filter((line) => /^\{.*\}$/.test(line));
  const failure = status === 0 ? '' : `${signal ?? `status ${status}`}: ${stderr?.trim()}`;
  return { lines: lines.map((line) => JSON.parse(line)), failure };
}

/** @param {Job} job */
const request = ({ workload, size }) => (size ? `${workload}/${size}` : workload);

/** @param {Job[]} offered @param {string} name @returns {Job[]} */
function select(offered, name) {
  const [workload, size] = name.split('/');
  const jobs = offered.filter((job) => ['all', job.suite, job.workload].includes(workload));
  if (size) return jobs.slice(0, 1).map((job) => ({ ...job, size: Number(size) }));
  return jobs.filter((job, index) => !options.small || job.workload !== jobs[index - 1]?.workload);
}

const shaders = findShaders();
/** @type {import('./report.js').Sample[]} */
const samples = [];
/** @type {string[]} */
const failures = [];
/** Keyed by letters and digits alone, since implementations respell the name. */
const adapters = new Map();

/** @param {string} name */
function noteAdapter(name) {
  const key = name.toLowerCase().replace(/\W/g, '');
  if (!adapters.has(key)) adapters.set(key, name);
}

/**
 * Runs jobs in one process. One that fails costs only itself.
 * @param {Program} program @param {Job[]} jobs @param {string[]} flags
 */
function measure(program, jobs, flags = []) {
  if (!jobs.length) return;
  const files = program.language === 'c' ? ['--', ...shaders] : [];
  const settings = [...flags, '--seconds', options.seconds ?? '0.15'];
  const { lines, failure } = execute(program, [...settings, ...jobs.map(request), ...files]);
  for (const line of lines) {
    const job = jobs.find(({ workload }) => workload === line.workload);
    if (job)
      samples.push({
        ...line,
        suite: job.suite,
        language: program.language,
        program: program.name,
      });
    else noteAdapter(line.adapter);
  }
  if (!failure) return;
  const failed = jobs.findIndex((job) =>
    lines.every((line) => line.workload !== job.workload || (job.size && line.size !== job.size)),
  );
  const place = failed < 0 ? 'at exit' : request(jobs[failed]);
  failures.push(`${program.name} (${program.language}) ${place}: ${failure.slice(0, 1000)}`);
  if (failed >= 0 && lines.length) measure(program, jobs.slice(failed + 1), flags);
}

const plans = findPrograms().map((program) => {
  /** @type {Job[]} */
  const listed = execute(program, ['--list']).lines;
  const offered = listed.filter(({ workload }) => shaders.length || workload !== 'shader-modules');
  return { program, listed, offered, jobs: names.flatMap((name) => select(offered, name)) };
});

if (options.list) {
  for (const { program, listed } of plans.filter((plan) => plan.program.name === 'sheaf'))
    for (const job of listed) console.log(`${program.language}\t${job.suite}\t${request(job)}`);
  process.exit(0);
}
for (const name of positionals) {
  if (plans.some(({ offered }) => select(offered, name).length)) continue;
  refuse(
    name === 'shader-modules'
      ? `${name} needs --shaders.`
      : `Nothing is named ${name}; see --list.`,
  );
}
if (!(Number(options.runs ?? 1) >= 1)) refuse('--runs takes a number from 1 up.');

// A workload gets a new process, since what an earlier one left behind can slow it severalfold.
const workloads = new Set(plans.flatMap(({ jobs }) => jobs.map(({ workload }) => workload)));
// A process starts only once, and the driver's part in that varies by a tenth.
const STARTUPS_IN_A_RUN = 7;
const turns = [...workloads].flatMap((name) =>
  Array(name === 'startup' ? STARTUPS_IN_A_RUN : 1).fill(name),
);
for (let round = 0; round < Number(options.runs ?? 3); round++) {
  console.error(`Run ${round + 1}`);
  for (const name of turns) {
    for (const { program, jobs } of plans) {
      const due = jobs.filter(
        ({ workload, suite }) =>
          workload === name && (round === 0 || options.runs || suite !== 'wide'),
      );
      for (const batch of due[0]?.ownProcess ? due.map((job) => [job]) : [due])
        measure(program, batch);
    }
  }
}

// Sampling disturbs the timing, so it is a run of its own.
for (const row of summarize(samples)) {
  for (const { program, jobs } of plans)
    if (rowNeedsProfile(row, program) && jobs.some(({ workload }) => workload === row.workload))
      measure(program, [row], ['--profile']);
}

const rows = summarize(samples);
const machine = `${[...adapters.values()].join(' and ')}; ${cpus()[0].model}, ${cpus().length} cores`;
const report = [machine, tables(rows), ...failures.map((text) => `FAILED ${text}`)].join('\n\n');
const output = options.output ?? built;
const results = { machine, rows, samples, failures };
mkdirSync(output, { recursive: true });
writeFileSync(join(output, 'results.json'), JSON.stringify(results, null, 1));
writeFileSync(join(output, 'report.md'), `${report}\n`);
writeFileSync(join(output, 'chart.svg'), chart(rows, machine));
console.log(`${report}\n\nresults.json, report.md and chart.svg are in ${output}`);
process.exitCode = failures.length ? 1 : 0;
