// Textures, and the values that pass into and out of the vertex and fragment stages.
import assert from 'node:assert/strict';
import { assertClose, buffer, compute, device, draw, readRow, run, test, texture } from './shader.js';

const CORNER = 'fn corner(i: u32) -> vec4f { return vec4(vec2f(vec2(i & 1, i >> 1)) * 4 - 1, 0, 1); }';
const COVER = `${CORNER}
  @vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return corner(i); }`;
const target = (format, size, more) => texture(format, size, 'RENDER_ATTACHMENT COPY_SRC', more);

function filled(format, size, data, more) {
  const made = texture(format, size, 'TEXTURE_BINDING COPY_DST', more);
  device.queue.writeTexture({ texture: made }, data, {}, size);
  return made;
}

test('a load outside a texture gives zero or one of its texels', async () => {
  const body = `for (var n = 0; n < 4; n++) {
    let at = io[n];
    io[n] = vec4(textureLoad(t, at.xy, at.z, at.w).x, i32(textureDimensions(t, at.w).x), 0, 0);
  }`;
  const code = compute('array<vec4i>', body, '@group(0) @binding(1) var t: texture_2d_array<i32>;');
  const source = filled('r32sint', [2, 1], Int32Array.of(-5, -5), { mipLevelCount: 2 });
  const places = [1, 0, 0, 0, -1, 2 ** 30, 0, 0, 0, 0, 9000, 0, 0, 0, 0, 9000];
  const resources = [source.createView({ dimension: '2d-array' })];
  const found = await run(code, Int32Array.from(places), { resources });
  assert.deepEqual(found.slice(0, 2), [-5, 2]);
  for (const i of [4, 8, 12]) assert.ok([0, -5].includes(found[i]) && [1, 2].includes(found[i + 1]));
});

test('a store outside a texture changes nothing', async () => {
  const code = compute(
    'array<i32, 3>',
    'for (var n = 0; n < 3; n++) { textureStore(t, vec2(io[n], 0), vec4(-1 - n)); }',
    '@group(0) @binding(1) var t: texture_storage_2d<r32sint, write>;',
  );
  const written = texture('r32sint', [2, 1], 'STORAGE_BINDING COPY_SRC');
  await run(code, Int32Array.of(0, 2, -1), { resources: [written] });
  assert.deepEqual(await readRow(written, Int32Array, 2), [-1, 0]);
});

test('bgra8unorm storage keeps its channel order', ['bgra8unorm-storage'], async () => {
  const code = compute(
    'vec4f',
    'textureStore(t, vec2(0), io / 255);',
    '@group(0) @binding(1) var t: texture_storage_2d<bgra8unorm, write>;',
  );
  const written = texture('bgra8unorm', [1, 1], 'STORAGE_BINDING COPY_SRC');
  await run(code, Float32Array.of(10, 20, 30, 40), { resources: [written] });
  assert.deepEqual(await readRow(written, Uint8Array, 4), [30, 20, 10, 40]);
});

test('textures and samplers pass through lets and calls, and edges do not wrap', async () => {
  const declarations = `
    @group(0) @binding(1) var first: texture_2d<f32>;
    @group(0) @binding(2) var second: texture_2d<f32>;
    @group(0) @binding(3) var wrapping: sampler;
    fn edge(t: texture_2d<f32>, s: sampler, u: f32) -> f32 {
      let held = t;
      return textureSampleBaseClampToEdge(held, s, vec2(u, 0.5)).x * 255;
    }`;
  const body = 'let s = wrapping; io = vec2(edge(first, s, io.x), edge(second, s, io.y));';
  const resources = [
    filled('r8unorm', [2, 1], Uint8Array.of(10, 110)),
    filled('r8unorm', [2, 1], Uint8Array.of(20, 220)),
    device.createSampler({ addressModeU: 'repeat', magFilter: 'linear', minFilter: 'linear' }),
  ];
  const found = await run(compute('vec2f', body, declarations), Float32Array.of(0, 1), { resources });
  assertClose(found, [10, 220], 0.5);
});

test('a discarded fragment writes nothing but still feeds derivatives', async () => {
  const code = `${COVER}
    @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
    @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec2f {
      if at.x < 1 { discard; }
      return vec2(dpdxFine(at.x * at.x), f32(atomicAdd(&count, 1)));
    }`;
  const colour = target('rg32float', [2, 1]);
  await draw(code, { colour, resources: [buffer(Uint32Array.of(5))] });
  assert.deepEqual(await readRow(colour, Float32Array, 4), [0, 0, 2, 5]);
});

test('position is the pixel centre under sample shading', async () => {
  const code = (parameter, slot) => `${CORNER}
    @group(0) @binding(0) var<storage, read_write> seen: array<vec4f, 5>;
    @vertex fn slope(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
      return (corner(i) + vec4(0, 0, f32(i) / 2, 0)) * f32(i + 1);
    }
    @fragment fn main(@builtin(position) at: vec4f, ${parameter}) -> @location(0) vec4f {
      if all(vec2u(at.xy) == vec2(1)) { seen[${slot}] = at; }
      return vec4f();
    }`;
  const seen = buffer(new Float32Array(20));
  const colour = texture('rgba8unorm', [2, 2], 'RENDER_ATTACHMENT', { sampleCount: 4 });
  await draw(code('@builtin(sample_index) sample: u32', 'sample'), { colour, resources: [seen] });
  await draw(code('', '4'), { colour, resources: [seen] });
  const declaration = '@group(0) @binding(1) var<storage> seen: array<vec4f, 5>;';
  const copy = compute('array<vec4f, 5>', 'io = seen;', declaration);
  const found = await run(copy, new Float32Array(20), { resources: [seen] });
  const centre = [1.5, 1.5, 0.3125, 0.5 + 0.375 / 2 + 0.125 / 3];
  assertClose(found, Array(5).fill(centre).flat(), 1e-5);
});

test('frag_depth is clamped to the viewport range', async () => {
  const code = `${COVER}
    @fragment fn main(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 { return at.x - 1; }`;
  const depth = target('depth32float', [3, 1]);
  await draw(code, { depth, depthRange: [0.25, 0.75] });
  assert.deepEqual(await readRow(depth, Float32Array, 3), [0.25, 0.5, 0.75]);
});

test('a point is one pixel, and signed varyings keep their sign', async () => {
  const code = `
    struct Point { @builtin(position) at: vec4f, @location(0) @interpolate(flat) tag: i32 }
    @vertex fn point() -> Point { return Point(vec4(0, 0, 0, 1), -7); }
    @fragment fn main(in: Point) -> @location(0) i32 { return in.tag / 2; }`;
  const colour = target('r8sint', [3, 1]);
  await draw(code, { colour, vertices: 1, primitive: { topology: 'point-list' } });
  assert.deepEqual(await readRow(colour, Int8Array, 3), [0, -3, 0]);
});

test('f16 passes between stages', ['shader-f16'], async () => {
  const code = `enable f16; ${CORNER}
    struct Shaded { @builtin(position) at: vec4f, @location(0) @interpolate(flat) shade: vec2h }
    @vertex fn shade(@builtin(vertex_index) i: u32) -> Shaded { return Shaded(corner(i), vec2(1.5, -3)); }
    @fragment fn main(in: Shaded) -> @location(0) vec2h { return in.shade.yx; }`;
  const colour = target('rg32float', [1, 1]);
  await draw(code, { colour });
  assert.deepEqual(await readRow(colour, Float32Array, 2), [-3, 1.5]);
});

test('clip distances cut a triangle', ['clip-distances'], async () => {
  const code = `enable clip_distances; ${CORNER}
    struct Cut { @builtin(position) at: vec4f, @builtin(clip_distances) planes: array<f32, 2> }
    @vertex fn cut(@builtin(vertex_index) i: u32) -> Cut {
      let at = corner(i);
      return Cut(at, array(at.x + 0.5, 0.5 - at.x));
    }
    @fragment fn main() -> @location(0) u32 { return 1; }`;
  const colour = target('r8uint', [4, 1]);
  await draw(code, { colour });
  assert.deepEqual(await readRow(colour, Uint8Array, 4), [0, 1, 1, 0]);
});

test('the second source reaches the blender', ['dual-source-blending'], async () => {
  const code = `enable dual_source_blending; ${COVER}
    struct Sources { @location(0) @blend_src(1) b: vec4f, @location(0) @blend_src(0) a: vec4f }
    @fragment fn main() -> Sources { return Sources(vec4(1, 0, 0.5, 0), vec4(0.4)); }`;
  const colour = target('rgba8unorm', [1, 1]);
  await draw(code, { colour, blend: { color: { srcFactor: 'src1' }, alpha: {} } });
  assertClose(await readRow(colour, Uint8Array, 4), [102, 0, 51, 102], 1);
});

test('primitives are numbered', ['primitive-index'], async () => {
  const code = `enable primitive_index; ${CORNER}
    @vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return corner(i % 3); }
    @fragment fn main(@builtin(primitive_index) index: u32) -> @location(0) u32 { return index; }`;
  const colour = target('r32uint', [1, 1]);
  await draw(code, { colour, vertices: 9 });
  assert.deepEqual(await readRow(colour, Uint32Array, 1), [2]);
});
