@group(0) @binding(0) var<storage, read_write> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> totals: array<u32>;
var<workgroup> tile: array<u32, 256>;

@compute @workgroup_size(256)
fn scan(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group.x * 256 + lane;
    let inside = index < arrayLength(&values);
    var sum = select(0, values[index], inside);
    for (var distance = 1u; distance < 256; distance *= 2) {
        tile[lane] = sum;
        workgroupBarrier();
        if lane >= distance { sum += tile[lane - distance]; }
        workgroupBarrier();
    }
    if inside { values[index] = sum; }
    if lane == 255 { totals[group.x] = sum; }
}

@compute @workgroup_size(256)
fn spread(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = group.x * 256 + lane;
    if index < arrayLength(&values) && group.x > 0 { values[index] += totals[group.x - 1]; }
}
