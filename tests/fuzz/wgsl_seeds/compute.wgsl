enable subgroup_size_control;
struct Cell { @align(16) count: atomic<u32>, @size(32) m: mat2x2f }
struct Grid { size: vec3u, cells: array<Cell> }
alias Row = array<vec3f, n>;
override n = 4u;
@id(1) override scale: f32;
@group(0) @binding(0) var<storage, read_write> grid: Grid;
@group(0) @binding(1) var<uniform> weights: array<mat3x2f, 2>;
var<workgroup> row: Row;
var<workgroup> total: atomic<i32>;
var<private> seed = n * 3;
var<immediate> shift: u32;

fn bump(p: ptr<storage, Cell, read_write>, by: u32) -> bool {
  return atomicCompareExchangeWeak(&p.count, atomicAdd(&(*p).count, by), 0).exchanged;
}

@compute @workgroup_size(8, n) @subgroup_size(4)
fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {
  row[i % n] = vec3(weights[i][1] * scale, 1);
  workgroupBarrier();
  if workgroupUniformLoad(&total) > 0 && group.x < arrayLength(&grid.cells) {
    seed = subgroupShuffleUp(subgroupAdd(i), 1) << shift;
  }
  if bump(&grid.cells[i], seed) { grid.cells[0].m[1].y += row[0].z; }
}
