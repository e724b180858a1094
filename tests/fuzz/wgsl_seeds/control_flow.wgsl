requires unrestricted_pointer_parameters;
@group(0) @binding(0) var<storage, read_write> io: array<i32>;

fn swap(a: ptr<function, i32>, b: ptr<function, i32>) { let t = *a; *a = *b; *b = t; }

@must_use fn pick(x: i32) -> i32 {
  switch x {
    case 1, 2 { return -x; }
    case 3, default: { if x > 9 { break; } else if x < 0 { return 0; } }
  }
  return x;
}

@compute @workgroup_size(2) fn main() {
  var a = array<i32, 3>();
  var b = 1;
  for (var i = 0; i < 3; i++) { swap(&a[i], &b); storageBarrier(); }
  loop {
    let step = pick(b);
    while b < io[0] || b == 7 { b *= 2; if b == 4 { continue; } b--; }
    if step == 0 { return; }
    continuing { b += step; break if b > 100; }
  }
  io[1] = select(a[b], b, b % 2 == 0);
}
