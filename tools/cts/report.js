// The results of a run: the file that holds them, and their summary.
import { closeSync, mkdirSync, openSync, readFileSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { areaOf, testOf } from './query.js';

/**
 * @import { Expectation } from './expectations.js'
 * @import { Result } from './pool.js'
 */

const STATUSES = /** @type {const} */ (['pass', 'fail', 'skip', 'crash', 'timeout']);
const EXAMPLE_LINES = 6;
const EXAMPLE_COLUMNS = 240;
const MOST_TESTS_SHOWN = 60;

/** @param {Result} result */
const isFailure = ({ status }) => status !== 'pass' && status !== 'skip';

/** @template T @param {Iterable<T>} items @param {(item: T) => string} keyOf */
function groupBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1));
}

export class Report {
  /** @type {Map<string, Result>} */
  results = new Map();
  adapter = '';
  /** @type {number|undefined} */
  #file;

  /** @param {Expectation[]} expectations */
  constructor(expectations) {
    this.expectations = expectations;
  }

  /**
   * A file has a JSON object on each line, and a later line about a case replaces an earlier one.
   * @param {string} path
   */
  load(path) {
    // What follows the last newline is empty, or was cut short.
    for (const line of readFileSync(path, 'utf8').split('\n').slice(0, -1))
      this.add(JSON.parse(line));
  }

  /** Starts the file with what is known, and keeps it current. @param {string} path */
  open(path) {
    mkdirSync(dirname(path), { recursive: true });
    this.#file = openSync(path, 'w');
    writeSync(
      this.#file,
      [{ adapter: this.adapter }, ...this.results.values()]
        .map((each) => `${JSON.stringify(each)}\n`)
        .join(''),
    );
  }

  close() {
    if (this.#file !== undefined) closeSync(this.#file);
    this.#file = undefined;
  }

  /** @param {Result|{adapter: string}} record */
  add(record) {
    if ('adapter' in record) this.adapter = record.adapter;
    else this.results.set(record.name, record);
    if (this.#file !== undefined) writeSync(this.#file, `${JSON.stringify(record)}\n`);
  }

  #applicable() {
    return this.expectations.filter((each) => each.adapter.test(this.adapter));
  }

  /** @param {Result} result */
  isUnexpected(result) {
    return (
      isFailure(result) &&
      !this.#applicable().some((each) => each.status === result.status && each.covers(result.name))
    );
  }

  /** @param {Result[]} results */
  #table(results) {
    /** @type {[string, Result[]][]} */
    const groups = groupBy(results, (each) => areaOf(each.name));
    if (groups.length > 1) groups.push(['all', results]);
    const rows = groups.map(([area, members]) => {
      const counts = STATUSES.map(
        (status) => members.filter((each) => each.status === status).length,
      );
      const unexpected = members.filter((each) => this.isUnexpected(each)).length;
      return [
        area,
        members.length,
        ...counts,
        unexpected,
        ((100 * counts[0]) / members.length).toFixed(2),
      ];
    });
    return [['area', 'cases', ...STATUSES, 'unexpected', '% pass'], ...rows].map(
      ([area, ...cells]) =>
        `${area}`.padEnd(18) +
        cells.map((cell, i) => `${cell}`.padStart(i === 6 ? 12 : 8)).join(''),
    );
  }

  /**
   * Prints the unexpected failures by test, the entries that no longer apply, and the counts.
   * Returns the number of unexpected failures.
   * @param {(name: string) => boolean} isWanted
   * @param {boolean} isVerbose whether to show every log whole
   */
  print(isWanted, isVerbose) {
    const results = [...this.results.values()].filter((each) => isWanted(each.name));
    const unexpected = results.filter((each) => this.isUnexpected(each));
    const tests = groupBy(unexpected, (each) => testOf(each.name));
    const lines = [];
    for (const [index, [test, failures]] of tests.entries()) {
      const counts = groupBy(failures, (each) => each.status).map(
        ([status, members]) => `${members.length} ${status}`,
      );
      lines.push(`${test}  (${counts.join(', ')})`);
      if (!isVerbose && index >= MOST_TESTS_SHOWN) continue;
      for (const { name, status, log = '' } of isVerbose ? failures : failures.slice(0, 1)) {
        const shown = log.split('\n').filter((line) => isVerbose || !/^\s*(at |$)/.test(line));
        lines.push(`  ${status} ${name.slice(test.length + 1)}`);
        for (const line of isVerbose ? shown : shown.slice(0, EXAMPLE_LINES)) {
          lines.push(`    ${isVerbose ? line : line.slice(0, EXAMPLE_COLUMNS)}`);
        }
      }
    }
    for (const { covers, place, query } of this.#applicable()) {
      const covered = results.filter((each) => each.status !== 'skip' && covers(each.name));
      if (covered.length && !covered.some(isFailure))
        lines.push(`${place}: all ${covered.length} cases run of ${query} passed.`);
    }
    console.log(
      [...lines, '', `Adapter: ${this.adapter}`, ...this.#table(results)].join('\n').trimStart(),
    );
    return unexpected.length;
  }
}
