// Runs cases in child processes, and replaces each child that crashes, hangs or grows too large.
import { fork } from 'node:child_process';
import { testOf } from './query.js';

/**
 * @import { Case } from './suite.js'
 * @typedef {'pass'|'skip'|'fail'|'crash'|'timeout'} Status
 * @typedef {'starting'|'running'|'timeout'|'dismissed'} State of a child
 * @typedef {{name: string, status: Status, milliseconds: number, log?: string}} Result
 *
 * @typedef {object} Job
 * @property {string[]} workerArguments
 * @property {number} processes
 * @property {number} timeout milliseconds for one case
 * @property {number} deadline no case is awaited past this `performance.now()`
 * @property {(adapter: string) => void} onAdapter
 * @property {(result: Result) => void} onResult
 */

const MOST_BATCH_CASES = 200;
const MOST_OUTPUT_CHARACTERS = 4000;

/**
 * Cases of one test stay together, because a child pays to load each test, but each child gets some.
 * @param {Case[]} cases
 * @param {number} processes
 */
function batchesOf(cases, processes) {
  const most = Math.min(MOST_BATCH_CASES, cases.length / processes);
  /** @type {Case[][]} */
  const batches = [];
  for (const each of cases) {
    const last = batches.at(-1);
    if (last && last.length < most && testOf(last[0].name) === testOf(each.name)) last.push(each);
    else batches.push([each]);
  }
  return batches;
}

/**
 * Feeds one child until it ends. Its unfinished cases go back.
 * @param {Case[][]} waiting last first
 * @param {Job} job
 */
function runChild(waiting, job) {
  const child = fork(new URL('worker.js', import.meta.url), job.workerArguments, {
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  /** @type {Case[]} */
  let batch = [];
  let output = '';
  let started = performance.now();
  /** @type {State} */
  let state = 'starting';
  /** @type {NodeJS.Timeout|undefined} */
  let timer;

  /** @param {State} reason */
  const stop = (reason) => {
    state = reason;
    child.kill('SIGKILL');
  };
  const awaitNext = () => {
    output = '';
    started = performance.now();
    const left = job.deadline - started;
    clearTimeout(timer);
    timer = setTimeout(
      () => stop(left < job.timeout ? 'dismissed' : 'timeout'),
      Math.min(left, job.timeout),
    );
    if (batch.length) return;
    batch = waiting.pop() ?? [];
    if (!batch.length) return stop('dismissed');
    // If this fails the child has died, and `close` reports that.
    child.send({ test: testOf(batch[0].name), indices: batch.map((each) => each.index) }, () => {});
  };

  for (const stream of [child.stdout, child.stderr]) {
    stream
      ?.setEncoding('utf8')
      .on('data', (text) => (output = (output + text).slice(-MOST_OUTPUT_CHARACTERS)));
  }
  child.on('message', (/** @type {any} */ { adapter, result, isSpent }) => {
    if (state === 'starting') {
      state = 'running';
      job.onAdapter(adapter);
    } else if (state === 'running') {
      job.onResult({ name: batch.shift()?.name, ...result });
    } else {
      return;
    }
    if (isSpent) stop('dismissed');
    else awaitNext();
  });

  return new Promise((resolve, reject) => {
    child.on('error', reject);
    timer = setTimeout(() => stop('starting'), Math.max(job.timeout, 60_000));
    child.on('close', (code, signal) => {
      clearTimeout(timer);
      const ending = signal ?? `exit status ${code}`;
      if (state === 'starting')
        return reject(new Error(`A child process could not start (${ending}):\n${output}`));
      const culprit = state === 'dismissed' ? undefined : batch.shift();
      if (culprit) {
        const milliseconds = Math.round(performance.now() - started);
        const status = state === 'timeout' ? 'timeout' : 'crash';
        const cause = status === 'crash' ? ending : `no result in ${job.timeout / 1000} s`;
        job.onResult({
          name: culprit.name,
          status,
          milliseconds,
          log: `${cause}\n${output}`.trim(),
        });
      }
      if (batch.length) waiting.push(batch);
      resolve(undefined);
    });
  });
}

/** @param {Case[]} cases @param {Job} job */
export async function runCases(cases, job) {
  const waiting = batchesOf(cases, job.processes).reverse();
  const work = async () => {
    while (waiting.length && performance.now() < job.deadline - 100) await runChild(waiting, job);
  };
  await Promise.all(Array.from({ length: Math.min(job.processes, waiting.length) }, work));
}
