// Each address space, whole and partial access, pointer parameters, atomics and barriers.
enable f16;

struct Inner { scale: Real, @size(48) frame: mat2x3<Real>, @align(16) tag: Whole }
struct Outer { lead: Reals, items: array<Inner, 3>, grid: array<array<mat3x2<Real>, 2>, 2> }
struct Open { head: Outer, count: atomic<Whole>, tail: array<Inner> }
struct Small { scale: Real, turn: mat2x2<Real> }
struct Shared { flag: bool, counts: array<atomic<Whole>, 4>, inner: Inner }

override size = 4;
override start: Real = 2;

@group(0) @binding(0) var<uniform> constants: Outer;
@group(0) @binding(1) var<uniform> turn: mat4x2<Real>;
@group(0) @binding(2) var<storage> fixed: Outer;
@group(0) @binding(3) var<storage, read_write> open: Open;
@group(1) @binding(0) var<storage, read_write> other: Open;
@group(1) @binding(1) var<storage, read_write> list: array<vec3<Real>>;
@group(1) @binding(2) var<storage, read_write> total: atomic<Whole>;
@group(1) @binding(3) var<storage, read_write> dense: array<array<Real, 2>, 2>;
var<immediate> small: Small;
var<private> own: Outer;
var<private> initialized = Small(start * 2, mat2x2<Real>(1, 2, 3, 4));
var<workgroup> common_state: Shared;
var<workgroup> sized: array<Inner, size>;

const table = array(Inner(), Inner(1, mat2x3<Real>(), 2));

fn from_function(p: ptr<function, Inner>) -> Real { p.tag++; return p.frame[p.tag].yx.x; }
fn from_private(p: ptr<private, Inner>) -> Inner { return *p; }
fn from_uniform(p: ptr<uniform, array<Inner, 3>>, i: u32) -> Inner { return p[i]; }
fn from_workgroup(p: ptr<workgroup, Inner>) -> Inner { return *p; }
fn to_storage(p: ptr<storage, Inner, read_write>, value: Inner) { *p = value; }
fn forward(p: ptr<function, Outer>, i: u32) -> Real { return from_function(&p.items[i]); }
fn length_of(p: ptr<storage, array<Inner>, read_write>) -> u32 { return arrayLength(p); }
fn pick(items: array<Inner, 3>, i: u32) -> Real { return items[i].frame[i][i]; }
fn whole_value() -> Outer { return fixed; }

fn atomics(x: Whole) {
    atomicStore(&total, atomicLoad(&open.count) + atomicAdd(&common_state.counts[x], x));
    atomicSub(&total, atomicMax(&total, atomicMin(&total, atomicAnd(&total, x))));
    atomicOr(&total, atomicXor(&total, atomicExchange(&total, x)));
    let result = atomicCompareExchangeWeak(&common_state.counts[1], x, 2);
    if result.exchanged { atomicStore(&total, result.old_value); }
}

@compute @workgroup_size(size, 2)
fn main(@builtin(local_invocation_index) i: u32) {
    own = constants;
    var local = fixed;
    open.head = local;
    other.head.grid = own.grid;
    let alias_of = &local.items[i];
    local.lead += from_function(alias_of) + forward(&local, i) + pick(constants.items, i);
    to_storage(&open.tail[length_of(&other.tail)], from_private(&own.items[i]));
    to_storage(&other.head.items[i], from_uniform(&constants.items, i));
    to_storage(&open.tail[3], from_workgroup(&sized[i]));
    common_state.inner = table[i];
    list[arrayLength(&list) - 1][i] = turn[i].y + small.turn[i][i] + initialized.scale;
    dense = array(dense[1], dense[i]);
    initialized = small;

    let copy = whole_value();
    for (var j = 0; j < size; j++) {
        list[j].x = copy.items[j].scale + whole_value().grid[j][1][j].x + copy.items[size - 3].scale;
        list[j].y = copy.items[1].frame[0][j] + table[j].scale + vec3<Real>(1, 2, 3)[j];
    }
    _ = &fixed;
    _ = open.tail[pack4xU8(vec4(i))].frame;
    atomics(Whole(i));
    storageBarrier();
    workgroupBarrier();
    own.items[0] = workgroupUniformLoad(&sized[1]);
    own.items[1].tag = workgroupUniformLoad(&common_state.counts[0]);
    common_state.flag = !workgroupUniformLoad(&common_state.flag);
}
