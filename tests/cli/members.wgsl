// Every rule of memory layout. header.c numbers the scalars 1, 2, 3... in the order read here.
struct Inner {
    flag: u32,
    @align(32) offset: vec2i,
}

struct Everything {
    first: f32,
    three: vec3f,
    tucked: i32,
    two: vec2u,
    @size(20) wide: f32,
    narrow: mat3x2f,
    square: mat3x3f,
    @align(64) far: u32,
    points: array<vec3f, 2>,
    inners: array<Inner, 2>,
    grid: array<array<mat2x3f, 2>, 2>,
    颜色: vec4f,
    int: i32,
    int_: i32,
}

struct Tail {
    count: u32,
    @align(32) items: array<vec3u>,
}

struct Push {
    scale: f32,
    shift: vec3i,
}

@group(0) @binding(0) var<uniform> given: Everything;
@group(0) @binding(2) var<storage> tail: Tail;
@group(0) @binding(3) var<uniform> bare: mat2x3f;
@group(2) @binding(0) var<storage, read_write> seen: array<f32>;
@group(2) @binding(1) var<storage, read_write> returned: Everything;
@group(3) @binding(0) var<uniform> forgotten: f32;
var<immediate> push: Push;

var<private> count: u32;
fn see(value: f32) { seen[count] = value; count++; }
fn see2(value: vec2f) { see(value.x); see(value.y); }
fn see3(value: vec3f) { see2(value.xy); see(value.z); }

@compute @workgroup_size(1) fn main() {
    see(given.first);
    see3(given.three);
    see(f32(given.tucked));
    see2(vec2f(given.two));
    see(given.wide);
    for (var i = 0; i < 3; i++) { see2(given.narrow[i]); }
    for (var i = 0; i < 3; i++) { see3(given.square[i]); }
    see(f32(given.far));
    for (var i = 0; i < 2; i++) { see3(given.points[i]); }
    for (var i = 0; i < 2; i++) {
        see(f32(given.inners[i].flag));
        see2(vec2f(given.inners[i].offset));
    }
    for (var i = 0; i < 8; i++) { see3(given.grid[i / 4][i / 2 % 2][i % 2]); }
    see2(given.颜色.xy);
    see2(given.颜色.zw);
    see(f32(given.int));
    see(f32(given.int_));

    see(f32(tail.count));
    for (var i = 0u; i < arrayLength(&tail.items); i++) { see3(vec3f(tail.items[i])); }
    see3(bare[0]);
    see3(bare[1]);
    see(push.scale);
    see3(vec3f(push.shift));
    returned = given;
}
