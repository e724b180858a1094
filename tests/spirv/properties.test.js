// Seeded random programs. SHEAF_TEST_SEEDS sets how many seeds each property gets.
import assert from 'node:assert/strict';
import { buffer, compute, device, run, test } from './shader.js';

const seeds = Array.from({ length: Number(process.env.SHEAF_TEST_SEEDS ?? 4) }, (_, i) => i + 1);

function randomSource(seed) {
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, pick: (list) => list[below(list.length)] };
}

// Forms of expressions on three-component vectors. $T is a part of the form's own type; $I, $U, $F
// and $B are of i32, u32, f32 and bool. $X is a float that is exact, for steps and comparisons.
// Each form avoids what is an error in a constant, and keeps floats small and well-conditioned.
const integerForms = [
  ...['+', '-', '*', '&', '|', '^'].map((operator) => `$T ${operator} $T`),
  ...['abs', 'countLeadingZeros', 'countOneBits', 'countTrailingZeros'].map((name) => `${name}($T)`),
  ...['firstLeadingBit', 'firstTrailingBit', 'reverseBits', '~'].map((name) => `${name}($T)`),
  ...['min($T, $T)', 'max($T, $T)', 'select($T, $T, $B)', '$T.zxy', '$T * $T.y', 'T($B)'],
  ...['$T / (($T & T(62)) + 2)', '$T % (($T & T(62)) + 2)', 'T(dot($T, $T))'],
  ...['$T >> ($U % 32)', '($T & T(255)) << ($U % 23)', 'clamp($T, $T & T(7), ($T & T(63)) + 7)'],
  ...['extractBits($T, $U.x % 17, $U.y % 17)', 'insertBits($T, $T, $U.x % 17, $U.y % 17)'],
];
const forms = {
  I: [
    ...integerForms,
    ...['-$T', 'sign($T)', 'T($U)', 'T($X * 3)', '$T % (-2 - ($T & T(7)))', 'frexp($X).exp'],
    ...['unpack4xI8($U.x).wyx', 'T(dot4I8Packed($U.x, $U.y))'],
  ],
  U: [
    ...integerForms,
    ...['bitcast<T>($I)', 'T($X * 3)', 'unpack4xU8($U.x).wyx', 'T(dot4U8Packed($U.x, $U.y))'],
    ...['T(pack4xI8Clamp($I.xyzx), pack4xU8Clamp($U.xyzx), pack4xI8($I.xyzx))'],
  ],
  F: [
    ...['($T + $T) / 2', '($T - $T) / 2', '$T * $T / 4', '$T / (2 + abs($T))', '-$T', '$X % 0.5'],
    ...['sin($T / 2)', 'cos($T / 2)', 'tan($T / 8)', 'atan($T)', 'asin($T / 8)', 'acos($T / 8)'],
    ...['tanh($T)', 'sinh($T / 4)', 'cosh($T / 4)', 'asinh($T)', 'acosh(2 + abs($T))'],
    ...['exp($T / 4)', 'exp2($T / 2)', 'log(1 + abs($T))', 'log2(1 + abs($T))', 'atanh($T / 8)'],
    ...['sqrt(1 + abs($T))', 'inverseSqrt(1 + abs($T))', 'pow(1 + abs($T), $T / 8)'],
    ...['floor', 'ceil', 'round', 'trunc', 'fract', 'sign'].map((name) => `${name}($X)`),
    ...['step($X, $X)', 'modf($X).fract', 'ldexp($T, $I % 2 - 1)', 'T($I % 4)', 'T($B)'],
    ...['min($T, $T)', 'max($T, $T)', 'saturate($T)', 'mix($T, $T, 0.25)', 'select($T, $T, $B)'],
    ...['fma($T, $T, $T) / 5', 'smoothstep(T(3), T(-3), $T)', 'atan2($T, 1 + abs($T))'],
    ...['cross($T, $T) / 8', 'T(dot($T, $T) / 12)', 'normalize(abs($T) + 1)', 'radians($T)'],
    ...['mat3x3($T, $T, $T) * $T / 12', '$T * transpose(mat3x3($T, $T, $T)) / 12'],
    ...['T(determinant(mat2x2($T.xy, $T.zx)) / 8)', 'reflect($T, T(0.6, 0, 0.8)) / 2'],
  ],
  B: [
    ...['==', '!=', '<', '<=', '>', '>='].flatMap((operator) =>
      ['$I', '$U', '$X'].map((part) => `${part} ${operator} ${part}`),
    ),
    ...['!$T', '$T & $T', '$T | $T', '$T != $T', 'T($I)', 'T(any($T) && all($T))'],
  ],
};
const vectorTypes = { I: 'vec3i', U: 'vec3u', F: 'vec3f', X: 'vec3f', B: 'vec3<bool>' };
const edgeIntegers = [0, 1, 2, 7, 31, 32, 255, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 2, 2 ** 32 - 1];

// Leaves are written as @N@, for word number N of `words`.
function randomExpression(random, kind, depth, words) {
  if (depth > 0 && kind !== 'X') {
    const form = random
      .pick(forms[kind])
      .replace(/(?<!\$)\bT\b/g, vectorTypes[kind])
      .replace(/\$(\w)/g, (_, part) =>
        randomExpression(random, part === 'T' ? kind : part, depth - 1, words),
      );
    return `(${form})`;
  }
  const leaves = [0, 1, 2].map(() => {
    words.push(random.below(2) ? random.pick(edgeIntegers) : random.below(2 ** 32));
    return `@${words.length - 1}@`;
  });
  const bits = `vec3u(${leaves})`;
  if (kind === 'B') return `(${bits} % 2 == vec3u())`;
  return 'FX'.includes(kind) ? `(vec3f(${bits} % 65) / 8 - 4)` : `${vectorTypes[kind]}(${bits})`;
}

for (const seed of seeds) {
  test(`expressions have the same value folded and executed (seed ${seed})`, async () => {
    const random = randomSource(seed);
    const words = [];
    const cases = Array.from({ length: 40 }, () => {
      const kind = random.pick(['I', 'U', 'F']);
      return { kind, text: randomExpression(random, kind, 3, words) };
    });
    const evaluate = (leaf) => {
      const body = cases.map(
        ({ text }, i) => `io[${i}] = bitcast<vec3u>(${text.replace(/@(\d+)@/g, leaf)});`,
      );
      const code = compute(
        'array<vec3u>',
        `_ = &words; ${body.join('\n')}`,
        '@group(0) @binding(1) var<storage> words: array<u32>;',
      );
      const resources = [buffer(Uint32Array.from(words))];
      return run(code, new Uint32Array(4 * cases.length), { resources });
    };
    const folded = await evaluate((_, n) => `${words[n]}u`);
    const executed = await evaluate((_, n) => `words[${n}]`);
    assert.ok(new Set(folded).size > 20);
    folded.forEach((word, i) => {
      const { kind, text } = cases[i >> 2];
      const [a, b] = new Float32Array(Uint32Array.of(word, executed[i]).buffer);
      const agrees = kind === 'F' ? Math.abs(a - b) < 0.005 : word === executed[i];
      assert.ok(agrees, `${word} folded, ${executed[i]} executed: ${text}`);
    });
  });
}

// Layouts, by the specification's rules. A type lists its scalars as { path, offset, scalar }.
const roundUp = (alignment, size) => Math.ceil(size / alignment) * alignment;
const moved = (leaves, step, offset) =>
  leaves.map((leaf) => ({ ...leaf, path: step + leaf.path, offset: offset + leaf.offset }));

function sequenceOf(name, element, count, alignment = element.alignment) {
  const stride = roundUp(element.alignment, element.size);
  const parts = Array.from({ length: count }, (_, i) => moved(element.leaves, `[${i}]`, i * stride));
  return { name, alignment, size: count * stride, leaves: parts.flat() };
}

function randomNumericType(random) {
  const scalar = random.pick(['f32', 'i32', 'u32', device.features.has('shader-f16') ? 'f16' : 'f32']);
  const size = scalar === 'f16' ? 2 : 4;
  const one = { name: scalar, size, alignment: size, leaves: [{ path: '', offset: 0, scalar }] };
  const [columns, rows] = [1 + random.below(4), 1 + random.below(4)];
  if (rows === 1) return one;
  const vector = sequenceOf(`vec${rows}<${scalar}>`, one, rows, size * roundUp(2, rows));
  if (columns === 1 || scalar[0] !== 'f') return vector;
  return sequenceOf(`mat${columns}x${rows}<${scalar}>`, vector, columns);
}

function randomStruct(random, depth, declarations) {
  const type = { size: 0, alignment: 1, leaves: [] };
  const members = Array.from({ length: 1 + random.below(4) }, (_, i) => {
    const member = randomType(random, depth - 1, declarations);
    const alignment = member.alignment * random.pick([1, 1, 1, 2]);
    const size = member.size + random.pick([0, 0, 0, 6]);
    const offset = roundUp(alignment, type.size);
    type.leaves.push(...moved(member.leaves, `.m${i}`, offset));
    type.size = offset + size;
    type.alignment = Math.max(type.alignment, alignment);
    const attributes =
      (alignment > member.alignment ? `@align(${alignment}) ` : '') +
      (size > member.size ? `@size(${size}) ` : '');
    return `${attributes}m${i}: ${member.name}`;
  });
  const name = `S${declarations.length}`;
  declarations.push(`struct ${name} { ${members.join(', ')} }`);
  return { ...type, name, size: roundUp(type.alignment, type.size) };
}

function randomType(random, depth, declarations) {
  const choice = depth > 0 ? random.below(3) : 0;
  if (choice === 0) return randomNumericType(random);
  if (choice === 1) return randomStruct(random, depth, declarations);
  const element = randomType(random, depth - 1, declarations);
  const count = 1 + random.below(3);
  return sequenceOf(`array<${element.name}, ${count}>`, element, count);
}

// Scalar number i holds 1024 + i % 1024, which f16 encodes as 0x6400 + i % 1024.
function bytesOf(type, padding) {
  const view = new DataView(new Uint8Array(roundUp(4, type.size)).fill(padding).buffer);
  type.leaves.forEach(({ offset, scalar }, i) => {
    if (scalar === 'f16') view.setUint16(offset, 0x6400 + (i % 1024), true);
    else view[scalar === 'f32' ? 'setFloat32' : 'setUint32'](offset, 1024 + (i % 1024), true);
  });
  return new Uint8Array(view.buffer);
}

for (const seed of seeds) {
  for (const space of ['uniform', 'storage']) {
    const features = seed % 2 ? [] : ['shader-f16'];
    test(`a ${space} struct is read and copied with its layout (seed ${seed})`, features, async () => {
      const random = randomSource(seed * 7919 + space.length * space.charCodeAt(0));
      const structs = [];
      const type = randomStruct(random, 4, structs);
      const declarations = `${device.features.has('shader-f16') ? 'enable f16;' : ''}
        ${structs.join('\n')}
        @group(0) @binding(1) var<${space}> source: ${type.name};`;
      const resources = [buffer(bytesOf(type, 0xaa))];

      const reads = type.leaves.map(({ path }, i) => {
        const dynamic = path.replace(/\[(\d)]/g, (all, n) => random.pick([all, `[zero + ${n}]`]));
        return `io[${i}] = u32(source${dynamic});`;
      });
      const reader = compute('array<u32>', `let zero = io[0]; ${reads.join('\n')}`, declarations);
      const expected = type.leaves.map((_, i) => 1024 + (i % 1024));
      assert.deepEqual(await run(reader, new Uint32Array(reads.length), { resources }), expected);

      const copier = compute(type.name, 'var copy = source; io = copy;', declarations);
      const blank = new Uint8Array(roundUp(4, type.size)).fill(0x55);
      assert.deepEqual(await run(copier, blank, { resources }), [...bytesOf(type, 0x55)]);
    });
  }
}
