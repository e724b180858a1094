// The workloads check their own results, so at small sizes they are tests. Nothing is timed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { summarize } from '../../bench/report.js';
import { runNode } from './fixture.js';

function runWorkloads(...args) {
  const { status, stdout, stderr } = runNode(['bench/node/main.js', ...args]);
  assert.equal(status, 0, stderr);
  const lines = stdout.trim().split('\n');
  return lines.map((line) => JSON.parse(line).workload).filter(Boolean);
}

test('every workload gets the right result', () => {
  const names = [...new Set(runWorkloads('--list'))].filter((name) => name !== 'memory-at-rest');
  const requests = names.map((name) => `${name}/16`);
  assert.deepEqual(runWorkloads('--seconds', '0', ...requests), names);
});

test("a wide row's target is 2 where the better peer spends most of its time in its own code", () => {
  const key = { language: 'c', suite: 'wide', workload: 'views', size: 1, unit: 'ns' };
  const rowWith = (own) =>
    summarize([
      { ...key, program: 'sheaf', total: 100 },
      { ...key, program: 'dawn', total: 150 },
      { ...key, program: 'dawn', own },
      { ...key, program: 'wgpu-native', total: 400 },
      { ...key, program: 'wgpu-native', own: 0.9 },
    ]).map(({ ratio, target, met }) => ({ ratio, target, met }));
  assert.deepEqual(rowWith(0.4), [{ ratio: 1.5, target: 0.95, met: true }]);
  assert.deepEqual(rowWith(0.6), [{ ratio: 1.5, target: 2, met: false }]);
});
