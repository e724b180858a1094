// Every kind of texture, with every function and optional argument.
enable f16;

@group(0) @binding(0) var line: texture_1d<f32>;
@group(0) @binding(1) var plane: texture_2d<f32>;
@group(0) @binding(2) var planes: texture_2d_array<f32>;
@group(0) @binding(3) var volume: texture_3d<f32>;
@group(0) @binding(4) var cube: texture_cube<f32>;
@group(0) @binding(5) var cubes: texture_cube_array<f32>;
@group(0) @binding(6) var wholes: texture_2d_array<Whole>;
@group(0) @binding(7) var samples: texture_multisampled_2d<Whole>;
@group(0) @binding(8) var depth: texture_depth_2d;
@group(0) @binding(9) var depths: texture_depth_2d_array;
@group(0) @binding(10) var depth_cube: texture_depth_cube;
@group(0) @binding(11) var depth_cubes: texture_depth_cube_array;
@group(0) @binding(12) var depth_samples: texture_depth_multisampled_2d;
@group(0) @binding(13) var video: texture_external;
@group(1) @binding(0) var filtering: sampler;
@group(1) @binding(1) var comparing: sampler_comparison;
@group(2) @binding(0) var written_line: texture_storage_1d<rgba8sint, write>;
@group(2) @binding(1) var written_plane: texture_storage_2d<bgra8unorm, write>;
@group(2) @binding(2) var both_planes: texture_storage_2d_array<r32sint, read_write>;
@group(2) @binding(3) var read_volume: texture_storage_3d<rg32uint, read>;
@group(2) @binding(4) var read_packed: texture_storage_2d<rg11b10ufloat, read>;

var<private> i: Whole;
var<private> f: f32;
var<private> sum: vec4f;

fn through_parameters(t: texture_2d<f32>, s: sampler) -> vec4f {
    let held = t;
    let held_sampler = s;
    return textureSampleBaseClampToEdge(held, held_sampler, vec2(f));
}

@vertex
fn queries() -> @builtin(position) vec4f {
    var size = textureDimensions(plane) + textureDimensions(plane, i) + textureDimensions(planes) +
        textureDimensions(cube, 1) + textureDimensions(cubes, i) + textureDimensions(samples) +
        textureDimensions(depth_cubes) + textureDimensions(video) + textureDimensions(line, i) +
        textureDimensions(volume, i).yz + textureDimensions(read_volume).yz;
    size += textureNumLayers(planes) + textureNumLayers(depth_cubes) + textureNumLevels(line) +
        textureNumLevels(depth) + textureNumSamples(samples) + textureNumSamples(depth_samples);
    return vec4f(size.xyxy);
}

@compute @workgroup_size(1)
fn texels() {
    sum = textureLoad(line, i, 0) + textureLoad(plane, vec2(i), i) + textureLoad(video, vec2(i)) +
        textureLoad(planes, vec2(i), 1u, i) + textureLoad(volume, vec3(i), i) +
        textureLoad(read_packed, vec2(i)) + vec4f(textureLoad(read_volume, vec3(i)));
    i = textureLoad(wholes, vec2(i), i, i).x + textureLoad(samples, vec2(i), i).y;
    f = textureLoad(depth, vec2(i), i) + textureLoad(depths, vec2(i), 1i, i) +
        textureLoad(depth_samples, vec2(i), 0);
    textureStore(written_line, textureDimensions(written_line), vec4(i32(i)));
    textureStore(written_plane, vec2(i), sum);
    textureBarrier();
    textureStore(both_planes, textureDimensions(both_planes), textureNumLayers(both_planes),
                 textureLoad(both_planes, vec2(i), i));
}

@fragment
fn sampling() {
    let s = filtering;
    let uv = vec2(f);
    let uvw = vec3(f);
    const near = vec2(-8, 7);
    sum = textureSample(line, s, f) + textureSample(plane, s, uv) +
        textureSample(planes, s, uv, i, near) + textureSample(volume, s, uvw, vec3(0, -1, 1)) +
        textureSample(cube, s, uvw) + textureSample(cubes, s, uvw, i) +
        textureSample(depth, s, uv, vec2i()) + textureSample(depth_cubes, s, uvw, i);
    sum += textureSampleBias(plane, s, uv, f) + textureSampleBias(planes, s, uv, i, f, near) +
        textureSampleGrad(planes, s, uv, i, uv, uv, near) +
        textureSampleGrad(cubes, s, uvw, i, uvw, uvw);
    sum += textureSampleLevel(line, s, f, f) + textureSampleLevel(planes, s, uv, i, f, near) +
        textureSampleLevel(depths, s, uv, i, i, near) + textureSampleLevel(depth_cube, s, uvw, i);
    sum += textureSampleCompare(depth, comparing, uv, f) +
        textureSampleCompare(depths, comparing, uv, i, f, near) +
        textureSampleCompare(depth_cubes, comparing, uvw, i, f) +
        textureSampleCompareLevel(depths, comparing, uv, i, f, near) +
        textureSampleCompareLevel(depth_cube, comparing, uvw, f);
    sum += textureGather(2, plane, s, uv) + textureGather(Whole(3), cubes, s, uvw, i) +
        vec4f(textureGather(0, wholes, s, uv, i, near)) + textureGather(depths, s, uv, i, near) +
        textureGatherCompare(depths, comparing, uv, i, f, near) +
        textureGatherCompare(depth_cube, comparing, uvw, f);
    sum += textureSampleBaseClampToEdge(video, s, uv) + through_parameters(plane, s);
}
