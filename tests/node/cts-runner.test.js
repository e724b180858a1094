// The conformance suite's runner, on a stand-in with the few modules of the suite that it loads.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { runNode, temporaryFolder } from './fixture.js';

const specOf = (tests) => `
  const finish = (status, text) => ({ result }) => Object.assign(result, { status, logs: [{ name: '', toJSON: () => text }] });
  const tests = ${tests};
  exports.g = { iterate: () => Object.entries(tests).map(([name, runs]) => ({
    testPath: [name],
    iterate: () => runs.map((run, n) => ({ id: { test: [name], params: n }, run })),
  })) };`;

const FILES = {
  'common/internal/test_group.js': '',
  'common/internal/query/query.js': `exports.TestQuerySingleCase = function (suite, file, name, n) {
    this.toString = () => [suite, file, name, 'n=' + n].join(':'); };`,
  'common/internal/logging/test_case_recorder.js':
    'exports.TestCaseRecorder = function (result) { this.result = result; };',
  'common/util/navigator_gpu.js': 'exports.setGPUProvider = () => {};',
  'common/framework/resources.js': 'exports.setBaseResourcePath = () => {};',
  'common/framework/data_cache.js': 'exports.dataCache = { setStore() {} };',
  'common/framework/test_config.js': 'exports.globalTestConfig = {};',
  'webgpu/idl/many.spec.js': specOf("{ fine: Array(200).fill(finish('pass')) }"),
  'webgpu/api/operation/rough.spec.js': specOf(`{
    mixed: [
      finish('skip', 'no feature'),
      () => process.kill(process.pid, 'SIGKILL'),
      finish('fail', 'wrong value'),
      (recorder) => (globalThis.log('error', 'a hazard'), finish('pass')(recorder)),
      finish('pass'),
    ],
    stuck: [() => { for (;;); }, finish('pass')],
  }`),
  'provider.mjs': `export const globals = {};
    export const setLogCallback = (callback) => (globalThis.log = callback);
    export const create = () => ({ requestAdapter: () => ({ info: { description: 'stand-in' } }) });`,
  'known/none.txt': '',
};

function prepare(context, files) {
  const folder = temporaryFolder(context);
  for (const [path, text] of Object.entries({ ...FILES, ...files })) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  const places = {
    cts: '',
    provider: 'provider.mjs',
    results: 'results.jsonl',
    expectations: 'known',
  };
  const options = Object.entries(places).flatMap(([name, path]) => [
    `--${name}`,
    join(folder, path),
  ]);
  return (...args) =>
    runNode(['tools/cts/run.js', ...options, ...args], { env: { XDG_CACHE_HOME: folder } });
}

test('it survives crashes and hangs, counts by area, and reruns only failures', (context) => {
  const cts = prepare(context);
  const { status, stdout } = cts('--timeout', '5', '-v', 'webgpu:*');
  assert.equal(status, 1);
  assert.match(stdout, /^api,operation +7 +2 +2 +1 +1 +1 +4 /m);
  assert.match(stdout, /^idl +200 +200 +0 /m);
  assert.match(
    stdout,
    /crash n=1\n +SIGKILL\n +fail n=2\n +wrong value\n +fail n=3\n +LOGGED: a hazard/,
  );
  assert.match(cts('--failed', '-x', '*:stuck').stdout, /^Ran 3 cases/m);
  assert.match(cts('--summary').stdout, /^all +207 +202 /m);
});

test('known failures pass the run, on their adapter only, and need a cause', (context) => {
  const known = (adapter) => ({
    'known/api.txt': `The stand-in is rough.\n  on ${adapter}\n  crash *:mixed:n=1\n  fail api,operation,rough:mixed\n  fail idl\n`,
  });
  const { status, stdout } = prepare(context, known('stand'))('*:mixed', 'idl');
  assert.equal(status, 0);
  assert.match(stdout, /api.txt:5: all 200 cases run of idl passed/);
  assert.equal(prepare(context, known('other'))('*:mixed').status, 1);
  assert.match(
    prepare(context, { 'known/bad.txt': '  fail idl' })('idl').stderr,
    /bad.txt:1: .*no cause/,
  );
});

test('a sample depends on its seed, and a run can be resumed', (context) => {
  const cts = prepare(context);
  const list = (...args) =>
    cts('--list', 'idl', '--sample', ...args)
      .stdout.trim()
      .split('\n');
  const small = list('5%');
  assert.equal(small.length, 10);
  assert.deepEqual(
    list('50').filter((name) => small.includes(name)),
    small,
  );
  assert.notDeepEqual(list('5%', '--seed', '2'), small);
  assert.match(cts('idl', '--sample', '30').stdout, /^Ran 30 cases/m);
  assert.match(cts('idl', '--resume').stdout, /^idl +200 +200 .*\nRan 170 cases/m);
  assert.equal(cts('idl,man').status, 2);
});
