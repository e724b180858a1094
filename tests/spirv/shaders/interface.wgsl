// Every built-in value and interpolation, and the ways of passing them.
enable f16, clip_distances, dual_source_blending, primitive_index;

struct Corner {
    @builtin(position) @invariant position: vec4f,
    @builtin(clip_distances) distances: array<f32, 3>,
    @location(0) plain: Reals,
    @location(1) @interpolate(flat) tag: Wholes,
    @location(2) @interpolate(linear, centroid) screen: Real,
    @location(3) @interpolate(perspective, sample) fine: vec2f,
    @location(4) @interpolate(flat, either) any_corner: f32,
}

struct Varyings {
    @location(0) plain: Reals,
    @location(1) @interpolate(flat) tag: Wholes,
    @builtin(position) @invariant position: vec4f,
    @location(2) @interpolate(linear, centroid) screen: Real,
    @location(3) @interpolate(perspective, sample) fine: vec2f,
}

struct Pixel {
    @location(0) colour: Reals,
    @location(1) @interpolate(flat) tag: Wholes,
    @builtin(frag_depth) depth: f32,
    @builtin(sample_mask) mask: u32,
}

struct Sources {
    @location(0) @blend_src(0) first: vec4<Real>,
    @location(0) @blend_src(1) second: vec4<Real>,
}

struct Grid { @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) counts: vec3u }

var<immediate> bias: f32;

@vertex
fn corner(@builtin(vertex_index) vertex: u32, @location(0) plain: Reals,
          @location(1) @interpolate(flat) tag: Wholes,
          @builtin(instance_index) instance: u32) -> Corner {
    return Corner(vec4f(f32(vertex + instance)), array(1, 2, bias), plain, tag, 1, vec2f(), 0);
}

@vertex
fn bare() -> @builtin(position) vec4f { return vec4f(); }

@fragment
fn pixel(@builtin(front_facing) front: bool, in: Varyings, @builtin(sample_index) sample: u32,
         @builtin(sample_mask) mask: u32, @builtin(primitive_index) primitive: u32) -> Pixel {
    let x = dpdx(dpdxCoarse(dpdxFine(dpdy(dpdyCoarse(dpdyFine(in.fine))))));
    let depth = fwidth(fwidthCoarse(fwidthFine(x.x))) + bias;
    return Pixel(in.plain, in.tag, depth, mask + sample + primitive + u32(front));
}

@fragment
fn depth_alone() -> @builtin(frag_depth) f32 { return 2; }

@fragment
fn blended() -> Sources { return Sources(); }

@compute @workgroup_size(2, 3, 4)
fn grid(@builtin(local_invocation_id) local: vec3u, @builtin(local_invocation_index) index: u32,
        @builtin(global_invocation_id) global: vec3u, sizes: Grid,
        @builtin(global_invocation_index) global_index: u32,
        @builtin(workgroup_index) group_index: u32) {}
