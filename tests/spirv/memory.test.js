// Variables start as zero, accesses stay inside them, and pointers and padding behave.
import assert from 'node:assert/strict';
import { buffer, compute, run, test } from './shader.js';

test('a var is zero each time its declaration is reached', async () => {
  const body = `for (var i = 0; i < 3; i++) {
    var sum: u32;
    var bins: array<u32, 2>;
    sum += io[i];
    bins[i % 2] += 10;
    io[i] = sum + bins[0] + bins[1];
  }`;
  assert.deepEqual(await run(compute('array<u32>', body), Uint32Array.of(1, 2, 3)), [11, 12, 13]);
});

test('each workgroup finds its memory zeroed', async () => {
  const code = `
    struct Scratch { count: atomic<u32>, cells: array<vec3u, 7> }
    override length = 1;
    var<workgroup> scratch: Scratch;
    var<workgroup> sized: array<u32, length>;
    var<private> own: u32;
    @group(0) @binding(0) var<storage, read_write> io: array<u32>;
    @compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: vec3u) {
      let last = io[id.x];
      io[id.x] = atomicAdd(&scratch.count, 5) + scratch.cells[last].z + sized[last] + own;
      scratch.cells[last].z = 6;
      sized[last] = 7;
      own = 8;
    }`;
  const options = { workgroups: [256], constants: { length: 7 } };
  assert.deepEqual(await run(code, new Uint32Array(256).fill(6), options), Array(256).fill(0));
});

for (const space of ['function', 'private', 'workgroup']) {
  test(`indices stay inside their part of a ${space} variable`, async () => {
    const variable = `var<${space}> v: Parts;`;
    const parts = `struct Parts {
      a: u32, cells: array<u32, 2>, b: u32, pair: vec2u, c: u32, frame: mat2x2f, d: vec4f }`;
    const body = `${space === 'function' ? variable : ''}
      for (var n = 0; n < 4; n++) {
        let i = io[n];
        v.cells[i] = 1;
        v.pair[i] = 1;
        v.frame[i][i] = 1;
        io[n] = i32(v.a + v.b + v.c) + i32(dot(v.d, v.d)) + i32(v.cells[i] + v.pair[i]);
      }`;
    const code = compute('array<i32>', body, parts + (space === 'function' ? '' : variable));
    assert.deepEqual(await run(code, Int32Array.of(2, 3, -1, 2 ** 30)), [2, 2, 2, 2]);
  });
}

test('a runtime-sized array ends where its binding does', async () => {
  const around = buffer(new Uint32Array(192).fill(9).fill(1, 64, 66));
  const code = compute(
    'array<u32, 4>',
    `for (var n = 0; n < 3; n++) { let i = io[n]; io[n] = inner[i]; inner[i] = 1; }
     io[3] = arrayLength(&inner);`,
    '@group(0) @binding(1) var<storage, read_write> inner: array<u32>;',
  );
  const resources = [{ buffer: around, offset: 256, size: 8 }];
  const found = await run(code, Uint32Array.of(2, 70, 2 ** 32 - 1, 0), { resources });
  assert.equal(found.pop(), 2);
  assert.ok(found.every((value) => value <= 1));
  const copy = compute(
    'array<u32, 192>',
    'io = source;',
    '@group(0) @binding(1) var<storage> source: array<u32, 192>;',
  );
  const after = await run(copy, new Uint32Array(192), { resources: [around] });
  assert.deepEqual(after, Array(192).fill(9).fill(1, 64, 66));
});

test('values take run-time indices, and a let keeps its value', async () => {
  const declarations = `
    const grid = array(array(1, 2, 3), array(4, 5, 6));
    fn cell(m: mat3x2f, column: i32, row: i32) -> i32 { return i32(m[column][row]); }
    fn powers(n: i32) -> array<i32, 3> { return array(n, n * n, n * n * n); }`;
  const body = `
    let one = io[0];
    let two = io[1];
    let before = io;
    io[2] = grid[one][two];
    if one == 0 { io[0] = before[one]; } else { io[0] = before[two]; }
    io[1] = cell(mat3x2f(10, 11, 12, 13, 14, 15), two, one);
    io[3] = powers(two + 1)[two] + vec3(100, 200, one)[two];
    for (var i = 0; i < 3; i++) { let row = array(i, i * 10); io[4] += row[one]; }`;
  const found = await run(compute('array<i32, 5>', body, declarations), Int32Array.of(1, 2, 77, 0, 0));
  assert.deepEqual(found, [77, 15, 6, 28, 30]);
});

test('a pointer argument keeps the indices that it was formed with', async () => {
  const declarations = `
    struct Inner { pad: u32, cells: array<u32, 3> }
    var<private> cursor: u32;
    fn add(cell: ptr<function, u32>, amount: u32) { cursor++; *cell += amount; }
    fn forward(inner: ptr<function, Inner>) { add(&inner.cells[cursor], 20); }
    fn publish(cell: ptr<storage, u32, read_write>, value: u32) { *cell = value; }`;
  const body = `
    var rows: array<Inner, 2>;
    cursor = io[0];
    let row = &rows[cursor];
    add(&row.cells[cursor], 3);
    forward(row);
    add(&rows[0].pad, 100);
    for (var i = 0; i < 3; i++) { publish(&io[i], rows[1].cells[i]); }
    publish(&io[3], rows[0].pad);`;
  const found = await run(compute('array<u32>', body, declarations), Uint32Array.of(1, 9, 9, 9));
  assert.deepEqual(found, [0, 3, 20, 100]);
});

test('two-row matrices in a uniform buffer have no gaps', async () => {
  const declarations = `
    struct Params { lead: f32, wide: mat3x2f, pair: array<mat2x2f, 2>, tail: f32 }
    @group(0) @binding(1) var<uniform> params: Params;`;
  const body = `
    let one = u32(io[0].x);
    let copy = params;
    io = array(params.wide[one + 1], params.pair[one][one], vec2(copy.tail, copy.wide[one][one]));`;
  const resources = [buffer(Float32Array.from({ length: 20 }, (_, i) => i))];
  const code = compute('array<vec2f, 3>', body, declarations);
  assert.deepEqual(await run(code, new Float32Array(6).fill(1), { resources }), [6, 7, 14, 15, 16, 5]);
});

test('a whole-value store leaves padding alone', async () => {
  const type = 'struct Padded { @size(16) a: f32, frame: mat2x3f, rows: array<vec3f, 2> }';
  const found = await run(compute('Padded', 'io = Padded();', type), new Float32Array(20).fill(7));
  assert.equal(found.join(''), '07770007000700070007');
});

test('atomics keep their sign', async () => {
  const body = `
    atomicMax(&io[0], 1);
    atomicMin(&io[1], -1);
    let swap = atomicCompareExchangeWeak(&io[2], 5, 9);
    atomicStore(&io[3], swap.old_value * 10 + i32(swap.exchanged));`;
  const found = await run(compute('array<atomic<i32>>', body), Int32Array.of(-4, 4, -6, 0));
  assert.deepEqual(found, [1, -1, -6, -60]);
});

test('immediate data is read with its layout', async () => {
  const declarations = `
    struct Data { index: f32, turn: mat2x2f, tint: vec3f }
    var<immediate> data: Data;`;
  const body = 'let copy = data; io = vec4(data.turn[u32(data.index)], copy.tint.xz);';
  const immediates = Float32Array.from({ length: 12 }, (_, i) => i + 1);
  const found = await run(compute('vec4f', body, declarations), new Float32Array(4), { immediates });
  assert.deepEqual(found, [5, 6, 9, 11]);
});
