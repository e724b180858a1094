// `sheaf layout`, as text and as JSON.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../tools/commands.js';
import { kernel, refuses, sample, sheaf, succeed, tool } from './tool.js';

const layout = (args, input) => JSON.parse(sheaf(['layout', '--json', ...args], input));
const bindingsOf = ({ groups }) => groups.flatMap(({ bindings }) => bindings);

test('text explains padding, and lines up wide names in any locale', () => {
  const input = `
struct 材质 { 粗糙度: f32, color: vec3f, @size(8) é: f32, @align(32) m: mat2x3f, end: u32 }
@group(0) @binding(1) var<storage> points: array<vec3f>;
@group(0) @binding(0) var<uniform> 表面: 材质;
${kernel('_ = 表面;', '主')}`;
  assert.equal(
    succeed(tool, ['layout', '-'], { input, env: { ...process.env, LC_ALL: 'C' } }),
    `group 0
  binding  name    type              kind               stages   min size
        0  表面    材质              uniform            compute       128
        1  points  array<vec3<f32>>  read-only-storage  unused         16  dropped by an automatic layout

struct 材质: 128 bytes (72 of padding), aligned to 32
  offset  size  member     type
       0     4  粗糙度     f32
       4    12  (padding)               aligns color to 16
      16    12  color      vec3<f32>
      28     4  é          f32
      32    32  (padding)               @size(8), then m has @align
      64    32  m          mat2x3<f32>  each column is padded from 12 to 16
      96     4  end        u32
     100    28  (padding)               rounds the size up to a multiple of 32

entry points
  stage    name  uses
  compute  主    表面
`,
  );
});

test('the manual shows what the tool prints', () => {
  const manual = readFileSync(join(root, 'docs/tool.md'), 'utf8');
  const [, file, shown] = /^\$ sheaf layout (\S+)\n([^]*?)```/m.exec(manual);
  assert.equal(sheaf(['layout', join(root, file)]), shown);
});

test('each binding gets the narrowest entry that fits its uses', () => {
  const bindings = bindingsOf(layout([sample('kinds.wgsl')]));
  const buffer = (type, minBindingSize) => ({ buffer: { type, minBindingSize } });
  const texture = (sampleType, viewDimension = '2d', multisampled = false) => ({
    texture: { sampleType, viewDimension, multisampled },
  });
  const storageTexture = { access: 'write-only', format: 'rgba8unorm', viewDimension: '3d' };
  assert.deepEqual(Object.fromEntries(bindings.map((b) => [b.name, b.layoutEntry])), {
    camera: { binding: 0, visibility: 3, ...buffer('uniform', 64) },
    corners: { binding: 1, visibility: 1, ...buffer('read-only-storage', 16) },
    hits: { binding: 2, visibility: 2, ...buffer('storage', 4) },
    旧的: { binding: 3, visibility: 0, ...buffer('uniform', 8) },
    albedo: { binding: 0, visibility: 2, ...texture('float') },
    smoothly: { binding: 1, visibility: 2, sampler: { type: 'filtering' } },
    heights: { binding: 2, visibility: 1, ...texture('unfilterable-float', '2d-array') },
    shadow: { binding: 3, visibility: 2, ...texture('depth') },
    compare: { binding: 4, visibility: 2, sampler: { type: 'comparison' } },
    nearest: { binding: 5, visibility: 2, sampler: { type: 'non-filtering' } },
    samples: { binding: 6, visibility: 2, ...texture('uint', '2d', true) },
    image: { binding: 7, visibility: 2, storageTexture },
    video: { binding: 8, visibility: 2, externalTexture: {} },
  });
  assert.deepEqual(bindings[0].stages, ['vertex', 'fragment']);
  assert.deepEqual(
    bindings.filter((b) => b.droppedByAutoLayout).map((b) => b.name),
    ['旧的'],
  );
});

test('--entry narrows the uses to one pipeline', () => {
  const data = layout([sample('kinds.wgsl'), '--entry', 'vertex', '-e', 'vertex']);
  const used = bindingsOf(data).filter((b) => !b.droppedByAutoLayout);
  assert.deepEqual(
    used.map((b) => [b.name, b.entryPoints]),
    ['camera', 'corners', 'heights'].map((name) => [name, ['vertex']]),
  );
  assert.equal(data.entryPoints.length, 1);
  assert.deepEqual(data.overrides, [
    { name: 'gain', type: 'f32', hasDefault: false },
    { name: 'steps', type: 'u32', id: 7, hasDefault: true },
  ]);
});

test('JSON gives offsets, padding and strides', () => {
  const { structs, immediateSize } = layout([sample('members.wgsl')]);
  assert.deepEqual(
    structs.map(({ name, size, alignment }) => [name, size, alignment]),
    [
      ['Inner', 64, 32],
      ['Everything', 576, 64],
      ['Tail', 64, 32],
      ['Push', 32, 16],
    ],
  );
  assert.equal(immediateSize, 32);
  assert.deepEqual(
    structs[1].members.slice(0, 8).map(({ offset, size, padding }) => [offset, size, padding]),
    [
      [0, 4, 12],
      [16, 12, 0],
      [28, 4, 0],
      [32, 8, 0],
      [40, 4, 20],
      [64, 24, 8],
      [96, 48, 48],
      [192, 4, 12],
    ],
  );
  const { count, stride, element } = structs[2].members[1].type;
  assert.deepEqual([count, stride, element.size, element.element.scalar], [null, 16, 12, 'u32']);
});

test('an empty shader has an empty layout', () => {
  assert.equal(sheaf(['layout', '-'], ''), 'no bindings\n\nno entry points\n');
  assert.deepEqual(layout(['-'], '').groups, []);
  refuses(['check', '-'], 0, /^<stdin>: warning: the file is empty/, '');
});
