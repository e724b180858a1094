// Statements, with the corners where code cannot be reached.
var<private> x: i32;
override enabled = false;

fn all_arms_return() -> i32 {
    if x > 0 { return 1; } else if x < 0 { return 2; } else { return 3; }
    x = 4;
}

fn all_clauses_return() -> array<i32, 2> {
    switch x {
        case 1, 2 { return array(1, 2); }
        case -3, default { return array(x, x); }
    }
}

fn returns_only_from_a_loop() -> f32 {
    loop { loop { if x > 0 { return 1; } } }
}

fn continuing_is_never_reached() {
    loop {
        if x > 0 { break; } else { return; }
        let late = x;
        continuing { x = late; break if late > 0; }
    }
}

fn dead_ends_inside_continuing() {
    loop {
        let early = x;
        if x > 5 { continue; }
        continuing {
            loop { if x > 0 { break; } else { continue; } }
            for (; x < 3;) { switch x { default { continue; } } }
            switch x { case 0 { break; } default { if x > 1 { break; } else { break; } } }
            break if early > 0 || all_arms_return() > 1;
        }
    }
}

fn leaves_a_switch_in_a_loop() {
    for (var i = 0u; i < 4 && x != 2; i++) {
        switch i {
            case 0xffffffff { continue; }
            case 1 { if x > 0 { break; } x++; }
            case 2 { while x > 0 { x--; if x == 7 { break; } } }
            default { return; }
        }
        { let inner = i; x += i32(inner); }
    }
}

@fragment
fn main() -> @location(0) vec4f {
    x = all_arms_return() + all_clauses_return()[x];
    continuing_is_never_reached();
    dead_ends_inside_continuing();
    leaves_a_switch_in_a_loop();
    if enabled && x > 0 { discard; }
    if (false || x > 0) && (enabled || true) { x = 0; }
    _ = 1;
    return vec4(returns_only_from_a_loop());
}
