enable clip_distances, dual_source_blending, primitive_index;
diagnostic(warning, derivative_uniformity);
struct Varyings {
  @builtin(position) @invariant position: vec4f,
  @location(0) @interpolate(linear, centroid) uv: vec2f,
  @location(1) @interpolate(flat) layer: u32,
}
struct Clipped { @builtin(position) p: vec4f, @builtin(clip_distances) d: array<f32, 2> }
struct Targets {
  @location(0) @blend_src(0) a: vec4f,
  @location(0) @blend_src(1) b: vec4f,
  @builtin(frag_depth) depth: f32,
}
@group(0) @binding(0) var colors: texture_2d_array<f32>;
@group(0) @binding(1) var shadow: texture_depth_cube;
@group(0) @binding(2) var image: texture_storage_2d<rgba8unorm, write>;
@group(1) @binding(0) var smooth_sampler: sampler;
@group(1) @binding(1) var compare: sampler_comparison;

fn look(t: texture_2d_array<f32>, v: Varyings) -> vec4f {
  let s = smooth_sampler;
  return textureSample(t, s, v.uv, v.layer, vec2(1, -1)) + textureGather(2, t, s, v.uv, 0);
}

@vertex fn clip(@builtin(vertex_index) i: u32, @location(0) p: vec3f) -> Clipped {
  return Clipped(vec4(p, 1).xzyw, array(f32(i), textureLoad(colors, vec2(i), 0, 0).a));
}

@fragment fn shade(v: Varyings, @builtin(primitive_index) index: u32) -> Targets {
  if index == 0 { discard; } else { textureStore(image, textureDimensions(image), look(colors, v)); }
  return Targets(fwidth(v.position), vec4(1), textureSampleCompare(shadow, compare, v.uv.xyy, .5));
}
