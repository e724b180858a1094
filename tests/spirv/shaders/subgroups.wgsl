// Subgroup and quad operations, in both stages that have them.
enable f16, subgroups;
diagnostic(off, subgroup_uniformity);

var<private> r: Reals;
var<private> w: Wholes;

fn operations(lane: u32) {
    r = subgroupAdd(subgroupExclusiveAdd(subgroupInclusiveAdd(subgroupMin(r))));
    r = subgroupMul(subgroupExclusiveMul(subgroupInclusiveMul(subgroupMax(r))));
    w = subgroupAdd(subgroupExclusiveAdd(subgroupInclusiveAdd(subgroupMin(w))));
    w = subgroupMul(subgroupExclusiveMul(subgroupInclusiveMul(subgroupMax(w))));
    w = subgroupAnd(subgroupOr(subgroupXor(w)));
    w += Whole(subgroupBallot(subgroupAll(subgroupAny(subgroupElect()))).x);
    r = subgroupBroadcast(subgroupBroadcastFirst(subgroupShuffle(r, Whole(lane))), Whole(3));
    w = subgroupShuffleDown(subgroupShuffleUp(subgroupShuffleXor(w, lane), lane), 1);
    r = quadBroadcast(quadSwapDiagonal(quadSwapX(quadSwapY(r))), Whole(2));
}

@compute @workgroup_size(32)
fn in_compute(@builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) size: u32,
              @builtin(subgroup_id) id: u32, @builtin(num_subgroups) count: u32) {
    operations(lane + size + id + count);
}

@fragment
fn in_fragment(@builtin(subgroup_invocation_id) lane: u32) {
    operations(lane);
}
