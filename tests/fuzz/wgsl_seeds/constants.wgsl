enable f16;
struct Pair { a: vec2h, b: array<i32, 2> }
const table = array(vec2(1, 2.5), vec2(0x1p-2, 1e3));
const m = transpose(mat2x3(1, 2, 3, 4, 5, 6)) * mat2x3f();
const bits = insertBits(0xF0u, pack4x8snorm(vec4(.5)), 4, 8) >> 2;
const pair = Pair(bitcast<vec2h>(bits), array(-7 % 3, i32(frexp(12.).exp)));
const_assert determinant(m) == 0 || 1 / 0 > 1;
override k = 2;
override 半 = f16(k) / 3h;
@group(0) @binding(0) var<storage, read_write> out: array<f32, 4>;

@compute @workgroup_size(1) fn main() {
  let i = u32(out[0]); /* a /* nested */ comment */
  out[1] = table[i].y + refract(normalize(table[0]), vec2(0, 1), .5).x + f32(半 * pair.a[i]);
  out[k] = smoothstep(0, 2, ldexp(out[2], k)) + modf(out[3]).whole + f32(clamp(pair.b[i], -1, k));
  _ = k > 2 && extractBits(i, 30, u32(k)) / (i - 1) != countOneBits(~i);
}
