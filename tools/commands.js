// What the project's scripts share: where the checkout is, options, and running other programs.
import { execFile, spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Turns on Vulkan's validation layer, with its synchronisation checks. */
export const VALIDATION_ENVIRONMENT = {
  SHEAF_VALIDATION: '1',
  VK_LAYER_ENABLES: 'VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT',
  VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC: 'true',
};

/**
 * Parses the command line. Prints `usage` and exits for --help or a bad option.
 * @template {NonNullable<import('node:util').ParseArgsConfig['options']>} Options
 * @param {string} usage @param {Options} options
 */
export function parseOptions(usage, options) {
  if (process.argv.includes('--help')) {
    console.log(usage);
    process.exit(0);
  }
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    console.error(`${/** @type {Error} */ (error).message}\n\n${usage}`);
    process.exit(2);
  }
}

/**
 * Runs a program in the checkout, on our terminal, and says whether it succeeded.
 * @param {string[]} command
 */
export function run([program, ...args]) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: 'inherit' });
  if (error) console.error(`Cannot run ${program}: ${error.message}`);
  return status === 0;
}

/**
 * Runs a command once for each file, on every core. Shows the output of those that fail.
 * @param {string[]} command @param {string[]} files
 */
export async function runForEach([program, ...args], files) {
  const waiting = files.values();
  let passed = true;
  const work = async () => {
    for (const file of waiting) {
      await new Promise((resolve) => {
        execFile(program, [...args, file], { cwd: root, maxBuffer: Infinity }, (error, stdout) => {
          if (error) console.error(stdout + error.message);
          passed &&= !error;
          resolve(undefined);
        });
      });
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return passed;
}

/**
 * Runs every step, even after a failure, and ends with the names of those that failed.
 * @param {Record<string, () => boolean | Promise<boolean>>} steps
 */
export async function runSteps(steps) {
  const failed = [];
  for (const [name, step] of Object.entries(steps)) {
    console.log(`== ${name}`);
    if (!(await step())) failed.push(name);
  }
  console.log(failed.length ? `Failed: ${failed.join(', ')}` : 'All passed.');
  process.exitCode = failed.length ? 1 : 0;
}
