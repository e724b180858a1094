// Runs the tool in a scratch folder, as a user would.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from '../../tools/commands.js';

export const tool = process.env.SHEAF_TOOL ?? join(root, 'build/sheaf');
export const folder = mkdtempSync(join(tmpdir(), 'sheaf-tool-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

export const sample = (name) => join(root, 'tests/cli', name);
export const load = (name) => readFileSync(join(folder, name));

export function save(name, contents) {
  writeFileSync(join(folder, name), contents);
  return name;
}

export function run(program, args, options = {}) {
  const settings = { cwd: folder, encoding: 'utf8', maxBuffer: Infinity, ...options };
  const { error, status, stdout, stderr } = spawnSync(program, args, settings);
  if (error && error.code !== 'EPIPE') throw error;
  return { status, stdout, stderr };
}

export function succeed(program, args, options) {
  const { status, stdout, stderr } = run(program, args, options);
  assert.equal(status, 0, `${stdout}${stderr}`);
  return stdout;
}

export const sheaf = (args, input) => succeed(tool, args, { input });

export function refuses(args, expectedStatus, message, input) {
  const { status, stdout, stderr } = run(tool, args, { input });
  assert.match(stderr, message);
  assert.deepEqual({ status, stdout }, { status: expectedStatus, stdout: '' }, stderr);
}

export const kernel = (body = '', name = 'main') =>
  `@compute @workgroup_size(1) fn ${name}() { ${body} }\n`;
