// The order of evaluation, branches, loops, and what invocations know about each other.
import assert from 'node:assert/strict';
import { compute, device, run, test } from './shader.js';

const range = (length, map = (i) => i) => Array.from({ length }, (_, i) => map(i));

test('operands are evaluated left to right, and only when needed', async () => {
  const declarations = `
    var<private> trail: u32;
    fn note(digit: u32) -> u32 { trail = trail * 10 + digit; return digit; }
    fn keep(slot: u32) { io[slot] = trail; trail = 0; }`;
  const body = `
    var cells: array<u32, 4>;
    _ = (note(1) < 1 && note(2) > 0) || (note(3) > 0 && note(4) > 0) || note(5) > 0; keep(0);
    _ = (note(1) < 1) & (note(2) > 0); keep(1);
    for (var i = 1u; i < 4 && note(i) > 0; i++) {} keep(2);
    cells[note(1)] += select(note(2), note(3), note(4) > 0); keep(3);
    trail = 5; trail += note(1); keep(4);
    trail = 5; trail = trail * 100 + note(1) + trail; keep(5);`;
  const found = await run(compute('array<u32>', body, declarations), new Uint32Array(6));
  assert.deepEqual(found, [134, 12, 123, 1234, 6, 552]);
});

test('a long else-if chain takes exactly one arm', async () => {
  const arms = range(120, (i) => `if x <= ${i} { x += ${i + 1000}; ${i % 7 ? '' : 'continue;'} }`);
  const body = `for (var i = 0; i < 122; i++) {
    let cell = &io[i];
    var x = *cell;
    *cell = -1;
    ${arms.join(' else ')} else { x = 0; }
    *cell = x;
  }`;
  const expected = range(122, (i) => (i >= 120 ? 0 : i % 7 ? 2 * i + 1000 : -1));
  assert.deepEqual(await run(compute('array<i32>', body), Int32Array.from(range(122))), expected);
});

test('a deep chain of calls passes pointers, values and results', async () => {
  const level = (i) => `fn f${i}(count: ptr<function, i32>, pair: array<i32, 2>) -> i32 {
    var own: i32;
    ${i % 40 ? '' : 'if pair[0] < 0 { return 0; }'}
    ${i % 25 ? 'own += pair[*count % 2];' : 'while own < pair[*count % 2] { own++; }'}
    *count += 1;
    return ${i % 30 ? '' : 'i32(own > 0 && own < 9) *'} own + f${i + 1}(count, pair);
  }`;
  const last = 'fn f100(count: ptr<function, i32>, pair: array<i32, 2>) -> i32 { return *count; }';
  const body = 'var counts: array<i32, 2>; io = array(f0(&counts[io[0]], io), counts[1]);';
  const code = compute('array<i32, 2>', body, range(100, level).join('') + last);
  assert.deepEqual(await run(code, Int32Array.of(1, 3)), [300, 100]);
});

test('break and continue find their own statement', async () => {
  const body = `
    var i = 0;
    loop {
      let step = io[0];
      switch i {
        case 1, -1 { continue; }
        case 2 { while io[1] < 50 { io[1] += 20; if io[1] > 30 { break; } } }
        default { if i == 3 { break; } io[2]++; }
      }
      io[3]++;
      continuing { i += step; break if i == 5; }
    }`;
  assert.deepEqual(await run(compute('vec4i', body), Int32Array.of(1, 0, 0, 0)), [1, 40, 2, 4]);
});

test('a loop that may not end runs as long as it should', async () => {
  const body = `for (var i = 0; i < 2; i++) {
    var n = io[i];
    io[i] = 0;
    while n > 1 { n = select(3 * n + 1, n / 2, n % 2 == 0); io[i]++; }
  }`;
  assert.deepEqual(await run(compute('vec2u', body), Uint32Array.of(27, 97)), [111, 118]);
});

test('invocations reach a barrier together after returning early', async () => {
  const code = `
    @group(0) @binding(0) var<storage, read_write> io: array<u32, 16>;
    fn steps(n: u32) -> u32 { for (var i = 0u; i < 99; i++) { if i == n { return i * 2; } } return 0; }
    @compute @workgroup_size(16) fn main(@builtin(local_invocation_index) i: u32) {
      io[i] = steps(i);
      storageBarrier();
      let other = io[15 - i];
      storageBarrier();
      io[i] = other;
    }`;
  const expected = range(16, (i) => 30 - 2 * i);
  assert.deepEqual(await run(code, new Uint32Array(16)), expected);
});

test('linear indices run along x, then y, then z', async () => {
  const code = `
    requires linear_indexing;
    @group(0) @binding(0) var<storage, read_write> io: array<array<array<vec2u, 6>, 6>, 4>;
    @compute @workgroup_size(2, 3, 2)
    fn main(@builtin(global_invocation_id) id: vec3u, @builtin(global_invocation_index) index: u32,
            @builtin(workgroup_index) group: u32) {
      io[id.z][id.y][id.x] = vec2(index, group);
    }`;
  const group = (i) =>
    Math.floor((i % 6) / 2) + 3 * Math.floor((i % 36) / 18) + 6 * Math.floor(i / 72);
  const found = await run(code, new Uint32Array(288), { workgroups: [3, 2, 2] });
  assert.deepEqual(found, range(144, (i) => [i, group(i)]).flat());
});

test('subgroups know their place and exchange values', ['subgroups'], async () => {
  const code = `
    enable subgroups;
    @group(0) @binding(0) var<storage, read_write> io: array<array<i32, 6>, 128>;
    @compute @workgroup_size(128)
    fn main(@builtin(subgroup_id) id: u32, @builtin(num_subgroups) count: u32,
            @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32) {
      let x = i32(lane) - 1;
      io[id * size + lane] = array(i32(size), i32(count), subgroupMax(subgroupMin(x)),
          subgroupExclusiveAdd(2), subgroupShuffleXor(x, 1), subgroupShuffle(7, lane + 1000));
    }`;
  const found = await run(code, new Int32Array(6 * 128));
  const size = found[0];
  const expected = range(128, (i) => [size, 128 / size, -1, 2 * (i % size), (i % size ^ 1) - 1, 7]);
  assert.deepEqual(found, expected.flat());
});

test('@subgroup_size sets the size', ['subgroups', 'subgroup-size-control'], async () => {
  const size = device.adapterInfo.subgroupMaxSize;
  const code = `
    enable subgroups, subgroup_size_control;
    override size: u32;
    @group(0) @binding(0) var<storage, read_write> io: vec2u;
    @compute @workgroup_size(size) @subgroup_size(size)
    fn main(@builtin(subgroup_size) actual: u32) {
      let count = subgroupAdd(1u);
      if subgroupElect() { io = vec2(actual, count); }
    }`;
  assert.deepEqual(await run(code, new Uint32Array(2), { constants: { size } }), [size, size]);
});
