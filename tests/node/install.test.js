// Installs the package outside the checkout by each route, and runs the manual's first program.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { loadPng } from 'sheaf-webgpu';
import { root } from '../../tools/commands.js';
import { pixelOf, runNode, temporaryFolder } from './fixture.js';

const [, PROGRAM] = /```js\n(.*?)```/s.exec(readFileSync(join(root, 'docs/node.md'), 'utf8'));
const TYPED_PROGRAM = `${PROGRAM}
  import { loadPng } from 'sheaf-webgpu';
  const texture: GPUTexture = context.getCurrentTexture();
  for (const source of [canvas, await loadPng('triangle.png')]) {
    device.queue.copyExternalImageToTexture({ source }, { texture }, [1, 1]);
  }`;

function npm(cwd, args, env) {
  const quiet = ['--prefer-offline', '--no-audit', '--no-fund', '--loglevel=error'];
  return execFileSync('npm', [...args, ...quiet], {
    cwd,
    encoding: 'utf8',
    env: { ...process.env, ...env },
  });
}

async function installAndDraw(folder, source) {
  const cwd = join(folder, 'my project');
  const env = { SHEAF_NODE_ADDON: undefined };
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{}');
  writeFileSync(join(cwd, 'triangle.mjs'), PROGRAM);
  npm(cwd, ['install', source], env);
  for (const args of [['triangle.mjs'], ['--eval', "require('sheaf-webgpu').create([])"]]) {
    const { status, stderr } = runNode(args, { cwd, env });
    assert.deepEqual({ status, stderr }, { status: 0, stderr: '' });
  }
  const image = await loadPng(join(cwd, 'triangle.png'));
  assert.deepEqual(
    [pixelOf(image, 128, 128), pixelOf(image, 5, 5)],
    [
      [255, 153, 0, 255],
      [0, 0, 0, 255],
    ],
  );
  return cwd;
}

test('from a tarball of under 3 MB, with types', async (context) => {
  const folder = temporaryFolder(context);
  const copy = join(folder, 'checkout');
  for (const path of ['package.json', '.gitignore', 'docs/node.md', 'node', 'tools']) {
    cpSync(join(root, path), join(copy, path), { recursive: true });
  }
  const addon = process.env.SHEAF_NODE_ADDON ?? join(root, 'build/sheaf.node');
  const tarball = join(
    copy,
    npm(copy, ['pack'], { SHEAF_NODE_ADDON: addon }).trim().split('\n').at(-1),
  );
  assert.ok(statSync(tarball).size < 3e6);
  const cwd = await installAndDraw(folder, tarball);

  writeFileSync(join(cwd, 'typed.mts'), TYPED_PROGRAM);
  const options = [
    '--strict',
    '--noEmit',
    '--skipLibCheck',
    '--module',
    'nodenext',
    '--target',
    'es2022',
  ];
  assert.equal(
    runNode([join(root, 'node_modules/typescript/bin/tsc'), ...options, 'typed.mts'], { cwd })
      .stdout,
    '',
  );
});

// This builds the last commit from nothing, so only .ci/run asks for it.
const skip =
  !(process.env.SHEAF_SLOW_TESTS && existsSync(join(root, '.git'))) &&
  'needs SHEAF_SLOW_TESTS=1 and a git checkout';
test('from a git URL', { skip }, (context) =>
  installAndDraw(temporaryFolder(context), `git+${pathToFileURL(root)}`),
);
