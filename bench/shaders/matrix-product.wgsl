@group(0) @binding(0) var<storage> left: array<f32>;
@group(0) @binding(1) var<storage> right: array<f32>;
@group(0) @binding(2) var<storage, read_write> product: array<f32>;
var<workgroup> left_tile: array<array<f32, 16>, 16>;
var<workgroup> right_tile: array<array<f32, 16>, 16>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u,
        @builtin(num_workgroups) tiles: vec3u) {
    let side = tiles.x * 16;
    var sum = 0.0;
    for (var start = 0u; start < side; start += 16) {
        left_tile[local.y][local.x] = left[id.y * side + start + local.x];
        right_tile[local.y][local.x] = right[(start + local.y) * side + id.x];
        workgroupBarrier();
        for (var k = 0u; k < 16; k++) {
            sum += left_tile[local.y][k] * right_tile[k][local.x];
        }
        workgroupBarrier();
    }
    product[id.y * side + id.x] = sum;
}
