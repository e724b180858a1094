// Operators, conversions, constructors and the numeric built-in functions, on run-time values.
enable f16;

var<private> r: Reals;
var<private> w: Wholes;
var<private> b: Bools;
var<private> real: Real;
var<private> whole: Whole;
var<private> v: vec3<Real>;
var<private> u: u32;

fn operators() {
    r = -r + r - r * r / r % r;
    r = (real + r) * real - real * r + real / r + r / real + real % r + r % real - real;
    w = ~w + w - w * w / w % w;
    w = whole * w + w / whole + whole % w + w / 3 + w % 3 - whole;
    w = (w & w) | (w ^ (w << Unsigneds(w))) | (w >> Unsigneds(w)) | (w >> Unsigneds(3));
    w = Wholes(-Signeds(w));
    b = (r == r) & (r != r) & (r < r) & (r <= r) & (r > r) & (r >= r);
    b = (w == w) | (w != w) | (w < w) | (w <= w) | (w > w) | (w >= w);
    b = (!b == b) != Bools((any(b) && all(b)) || u > 0);
    r *= real;
    w %= whole;
    whole++;
}

fn matrices() {
    var square = mat3x3(v, v, v);
    var wide = mat2x3<Real>(real, 1, 2, 3, 4, real);
    wide = real * (wide + wide - square * wide) * real;
    square *= transpose(square);
    v = v * square + wide * v.zx + wide[u] + determinant(square) + wide[u][whole];
    wide = mat2x3<Real>(mat2x3f(mat2x3h(wide)));
}

fn conversions() {
    r = Reals(w) + Reals(b) + Reals(r) + Reals(real) + Reals(Real(f32(f16(real))));
    w = Wholes(r) + Wholes(b) + Wholes(Unsigneds(w)) + bitcast<Wholes>(Signeds(w));
    b = Bools(r) & Bools(w);
    v = vec4(v.xy, real, 1).wzy + vec3(real, v.zz);
    u = bitcast<u32>(bitcast<vec2h>(bitcast<f32>(whole))) +
        bitcast<vec2u>(bitcast<vec4h>(vec2(u))).y;
}

fn reals() {
    r = abs(acos(acosh(asin(asinh(atan(atanh(atan2(r, r))))))));
    r = ceil(cos(cosh(degrees(exp(exp2(floor(fract(inverseSqrt(r)))))))));
    r = log(log2(radians(round(saturate(sign(sin(sinh(sqrt(tan(tanh(trunc(r))))))))))));
    r = clamp(r, fma(r, r, r), max(r, min(r, pow(r, step(r, smoothstep(r, r, r))))));
    r = mix(r, mix(r, r, r), real) + length(r) + distance(r, r);
    r = ldexp(frexp(r).fract, frexp(r).exp) + modf(r).fract + modf(r).whole;
    r = select(r, select(r, r, b), u > 0);
    v = cross(faceForward(v, v, v), normalize(reflect(v, refract(v, v, dot(v, v)))));
    v = vec3<Real>(quantizeToF16(vec3f(v)));
}

fn integers() {
    w = abs(clamp(w, min(w, w), max(w, w))) + Wholes(sign(Signeds(w)));
    w = countLeadingZeros(countOneBits(countTrailingZeros(reverseBits(w))));
    w = firstLeadingBit(firstTrailingBit(insertBits(w, extractBits(w, u, u), u, u)));
    whole = dot(vec3(whole), vec3(whole));
    u = dot4U8Packed(u, u32(dot4I8Packed(u, u)));
    u = pack4x8snorm(unpack4x8snorm(pack4x8unorm(unpack4x8unorm(u))));
    u = pack2x16snorm(unpack2x16snorm(pack2x16unorm(unpack2x16unorm(u))));
    u = pack2x16float(unpack2x16float(u));
    u = pack4xI8(unpack4xI8(pack4xI8Clamp(unpack4xI8(u))));
    u = pack4xU8(unpack4xU8(pack4xU8Clamp(unpack4xU8(u))));
}

@compute @workgroup_size(1)
fn main() {
    operators();
    matrices();
    conversions();
    reals();
    integers();
}
