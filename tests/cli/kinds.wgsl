// Every kind of binding, each used in a known set of stages.
struct Camera {
    zoom: f32,
    view: mat3x3f,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<storage> corners: array<vec3f>;
@group(0) @binding(2) var<storage, read_write> hits: atomic<u32>;
@group(0) @binding(3) var<uniform> 旧的: vec2f;

@group(1) @binding(0) var albedo: texture_2d<f32>;
@group(1) @binding(1) var smoothly: sampler;
@group(1) @binding(2) var heights: texture_2d_array<f32>;
@group(1) @binding(3) var shadow: texture_depth_2d;
@group(1) @binding(4) var compare: sampler_comparison;
@group(1) @binding(5) var nearest: sampler;
@group(1) @binding(6) var samples: texture_multisampled_2d<u32>;
@group(1) @binding(7) var image: texture_storage_3d<rgba8unorm, write>;
@group(1) @binding(8) var video: texture_external;

override gain: f32;
@id(7) override steps = 2u;

@vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(camera.view * corners[index], textureLoad(heights, vec2(0), 0, 0).x);
}

@fragment fn fragment() -> @location(0) vec4f {
    atomicAdd(&hits, textureLoad(samples, vec2(0), 0).x + steps);
    textureStore(image, vec3(0), textureSampleBaseClampToEdge(video, smoothly, vec2f()));
    let lit = textureSampleCompare(shadow, compare, vec2f(), textureSample(shadow, nearest, vec2f()));
    return textureSample(albedo, smoothly, vec2f()) * lit * camera.zoom * gain;
}
