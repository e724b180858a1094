// ./run lint
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { parseOptions, root, run, runForEach, runSteps } from './commands.js';

const { positionals } = parseOptions(
  `Usage: ./run lint [FILE|FOLDER...]

Runs clang-format, clang-tidy, ESLint, tsc and ShellCheck on what is named, or on everything.`,
  {},
);

const paths = positionals.map((path) => relative(root, path) || '.');
const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...paths];
const files = execFileSync('git', listing, { cwd: root, encoding: 'utf8' })
  .split('\0')
  .filter((file) => file && existsSync(join(root, file)));
if (!files.length) {
  console.error(`The project has no files in ${positionals.join(', ')}.`);
  process.exit(2);
}

/** @param {RegExp} pattern @param {(files: string[]) => boolean | Promise<boolean>} check */
const step = (pattern, check) => () => {
  const matching = files.filter((file) => pattern.test(file));
  return !matching.length || check(matching);
};

/** @param {string[]} sources */
function tidy(sources) {
  /** @type {{file: string}[]} */
  const commands = JSON.parse(readFileSync(join(root, 'build/compile_commands.json'), 'utf8'));
  const built = new Set(commands.map(({ file }) => relative(root, file)));
  return runForEach(
    ['clang-tidy', '--quiet', '-p', 'build'],
    sources.filter((source) => built.has(source)),
  );
}

await runSteps({
  // clang-tidy needs a current list of sources, and the headers that the build generates.
  build: step(/\.c$/, () => run(['cmake', '--build', 'build'])),
  'clang-format': step(/\.[ch]$/, (some) =>
    run(['clang-format', '--dry-run', '--Werror', ...some]),
  ),
  'clang-tidy': step(/\.c$/, tidy),
  ESLint: step(/\.[cm]?js$/, (some) => run(['node_modules/.bin/eslint', ...some])),
  tsc: step(/\.c?[jt]s$/, () => run(['node_modules/.bin/tsc'])),
  ShellCheck: step(/(^|\/)run$/, (some) => run(['shellcheck', ...some])),
});
