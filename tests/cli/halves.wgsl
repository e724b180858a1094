enable f16;

struct Halves {
    one: f16,
    three: vec3h,
    matrix: mat2x3h,
    whole: f32,
    last: f16,
    rest: array<f16>,
}

@group(0) @binding(0) var<storage, read_write> halves: Halves;
@group(0) @binding(1) var<storage, read_write> single: f16;

@compute @workgroup_size(1) fn main() {
    halves.one += 1;
    halves.three += vec3h(2, 3, 4);
    halves.matrix += mat2x3h(5, 6, 7, 8, 9, 10);
    halves.whole += 11;
    halves.last += 12;
    halves.rest[2] += 13;
    single = f16(arrayLength(&halves.rest));
}
