// Run-time values at the edges where WGSL defines what SPIR-V leaves undefined.
import assert from 'node:assert/strict';
import { assertClose, compute, run, test } from './shader.js';

const LOWEST = -(2 ** 31);
const HIGHEST = 2 ** 31 - 1;
const arrays = { i32: Int32Array, u32: Uint32Array, f32: Float32Array };

// Each row holds up to four arguments, `a` to `d`, and then the result.
async function results(type, expression, rows, declarations) {
  const data = rows.flatMap((row) => [...row.slice(0, -1), 0, 0, 0].slice(0, 4));
  const body = `for (var i = 0u; i < arrayLength(&io); i++) {
    let a = io[i].x; let b = io[i].y; let c = io[i].z; let d = io[i].w;
    io[i].x = ${expression};
  }`;
  const code = compute(`array<vec4<${type}>>`, body, declarations);
  return (await run(code, new arrays[type](data))).filter((_, i) => i % 4 === 0);
}

const exact = [
  ['i32', 'a / b', [-7, 2, -3], [5, 0, 5], [LOWEST, -1, LOWEST], [9, -1, -9]],
  ['i32', 'a % b', [-13, 5, -3], [13, -5, 3], [-13, -5, -3], [-9, 0, 0], [LOWEST, -1, 0]],
  ['i32', 'a % 5 + a / -1', [-13, 10], [LOWEST, HIGHEST - 2]],
  ['i32', '(vec2(a, b) / b + a % vec2(1, b)).x', [6, 0, 6], [6, -4, -1]],
  ['u32', 'a / b + 100 * (a % b)', [7, 0, 7], [7, 2, 103], [2 ** 32 - 1, 2 ** 32 - 1, 1]],
  ['i32', 'i32(a + 1 > a) + i32(-a > 0)', [HIGHEST, 0], [LOWEST, 1], [-1, 2]],
  ['i32', 'a >> u32(b)', [-16, 2, -4], [-16, 34, -4], [-16, 32, -16]],
  ['u32', '(a << b) >> c', [3, 33, 0, 6], [3, 31, 63, 1]],
  ['i32', 'abs(a)', [LOWEST, LOWEST], [-5, 5]],
  ['i32', 'i32(abs(a) < 0)', [LOWEST, 1]],
  ['i32', 'clamp(a, b, c) + sign(a)', [5, 9, -2, -1], [-5, -3, 7, -4]],
  ['u32', 'clamp(a, b, c)', [5, 9, 2, 2], [2 ** 31, 1, 7, 7]],
  ['i32', 'dot(vec2(a, b), vec2(c, d))', [-1, 2, 3, -4, -11], [HIGHEST, 0, 2, 0, -2]],
  ['i32', 'countLeadingZeros(a) * 100 + countTrailingZeros(a)', [0, 3232], [-2, 1], [8, 2803]],
  ['i32', 'firstLeadingBit(a) * 100 + firstTrailingBit(a)', [0, -101], [-1, -100], [-8, 203]],
  ['u32', 'firstLeadingBit(a)', [0, 2 ** 32 - 1], [2 ** 32 - 1, 31]],
  ['i32', 'extractBits(a, u32(b), u32(c))', [0xf0, 4, 4, -1], [LOWEST, 28, 9, -8], [-1, 40, 3, 0]],
  ['u32', 'extractBits(a, b, c)', [0xf0, 4, 4, 15], [2 ** 31, 0, 99, 2 ** 31], [7, 0, 0, 0]],
  ['u32', 'insertBits(a, b, c, d)', [1, 0xff, 28, 8, 0xf0000001], [1, 0xff, 32, 8, 1]],
  ['i32', 'i32(pack4xI8(vec4(a, b, c, d)))', [0x101, -1, 3, 4, 0x0403ff01]],
  ['i32', 'i32(pack4xI8Clamp(vec4(a, b, c, d)))', [300, -300, -1, 4, 0x04ff807f]],
  ['u32', 'pack4xU8Clamp(vec4(a, b, c, d))', [300, 2 ** 31, 1, 4, 0x0401ffff]],
  ['i32', 'dot(unpack4xI8(u32(a)), vec4(1, 10, 100, 1000))', [0x0403ff80, 4162]],
  ['i32', 'dot4I8Packed(u32(a), u32(b)) + i32(dot4U8Packed(u32(a), u32(b)))', [0x2ff, 0x302, 520]],
  ['f32', 'a % b', [-5.5, 2, -1.5], [5.5, -2, 1.5]],
  ['f32', 'round(a)', [0.5, 0], [1.5, 2], [2.5, 2], [-3.5, -4]],
  ['f32', 'f32(i32(a))', [1e20, 2147483520], [-1e20, LOWEST], [-3.9, -3]],
  ['f32', 'f32(u32(a))', [1e20, 4294967040], [-1, 0], [3.9, 3]],
  ['f32', 'saturate(a) + abs(-b)', [7, -2, 3], [-7, 2, 2]],
  ['f32', 'ldexp(a, i32(b)) + f32(frexp(c).exp)', [3, -2, 0.125, -1.25]],
  ['f32', '(mat2x2(a, b, c, d) + mat2x2(d, d, a, a) * 2)[1].y', [1, 2, 3, 4, 6]],
];

for (const [type, expression, ...rows] of exact) {
  test(`${type}: ${expression}`, async () => {
    const expected = rows.map((row) => row.at(-1));
    assert.deepEqual(await results(type, expression, rows), expected);
  });
}

test('smoothstep takes edges in either order', async () => {
  const rows = [
    [0, 4, 1, 0.15625],
    [4, 0, 1, 0.84375],
    [4, 0, 9, 0],
  ];
  const expected = rows.map((row) => row.at(-1));
  assertClose(await results('f32', 'smoothstep(a, b, c)', rows), expected, 1e-6);
});

test('f16 converts and saturates', ['shader-f16'], async () => {
  const expression = 'f32(i32(f16(a))) + f32(u32(f16(b))) + f32(saturate(vec2h(vec2(c, d))).y)';
  const actual = await results('f32', expression, [[-65504, -3, 0, 9, 0]], 'enable f16;');
  assert.deepEqual(actual, [-65503]);
});
