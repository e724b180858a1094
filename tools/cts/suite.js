// A built copy of the suite: its files, and the cases in them.
import { createHash } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

/** @typedef {{name: string, index: number}} Case `index` is its place among its test's cases */

const SPEC = '.spec.js';
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'sheaf/cts');

export class Suite {
  /** @param {string} path a checkout after `npm run node`, or its out-node folder */
  constructor(path) {
    const folder = [join(path, 'out-node'), path].find((each) =>
      existsSync(join(each, 'common/internal/test_group.js')),
    );
    if (!folder)
      throw new Error(
        `${path} holds no CTS built for Node: it has no out-node/common/internal/test_group.js.`,
      );
    this.folder = realpathSync(folder);
    /** Loads a module of the suite. */
    this.require = createRequire(join(this.folder, 'index.js'));
  }

  /** Such as "api,operation,labels". */
  files() {
    return readdirSync(join(this.folder, 'webgpu'), { recursive: true, encoding: 'utf8' })
      .filter((path) => path.endsWith(SPEC))
      .map((path) => path.slice(0, -SPEC.length).replaceAll('/', ','))
      .sort();
  }

  /** @param {string} file */
  #pathOf(file) {
    return join(this.folder, 'webgpu', file.replaceAll(',', '/') + SPEC);
  }

  /** The suite's own test objects. @param {string} file @returns {any[]} */
  tests(file) {
    return [...this.require(this.#pathOf(file)).g.iterate()];
  }

  /**
   * The suite's own query for one of its case objects.
   * @param {string} file
   * @param {any} testCase
   */
  queryOf(file, { id }) {
    const { TestQuerySingleCase } = this.require('./common/internal/query/query.js');
    return new TestQuerySingleCase('webgpu', file.split(','), id.test, id.params);
  }

  /**
   * Listing a file can take seconds, so the result is kept until the file changes.
   * @param {string} file
   * @returns {Case[]}
   */
  cases(file) {
    const path = this.#pathOf(file);
    const cached = join(
      CACHE,
      createHash('sha256')
        .update(`${path} ${statSync(path).mtimeMs}`)
        .digest('hex'),
    );
    if (!existsSync(cached)) {
      const names = this.tests(file).map((test) =>
        Array.from(test.iterate(null), (each) => `${this.queryOf(file, each)}`),
      );
      mkdirSync(dirname(cached), { recursive: true });
      writeFileSync(`${cached}.${process.pid}`, JSON.stringify(names));
      renameSync(`${cached}.${process.pid}`, cached);
    }
    /** @type {string[][]} */
    const tests = JSON.parse(readFileSync(cached, 'utf8'));
    return tests.flatMap((names) => names.map((name, index) => ({ name, index })));
  }
}
