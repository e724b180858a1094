@group(0) @binding(0) var<uniform> lights: array<vec4f, 64>;

@vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1, index >> 1)) * 4 - 1, 0, 1);
}

@fragment fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    var sum = vec2f();
    for (var i = 0; i < 64; i++) {
        let ray = lights[i].xyz - vec3f(position.xy, 0);
        let diffuse = normalize(ray).z;
        sum += vec2f(diffuse, pow(diffuse, lights[i].w));
    }
    return vec4f(sum / 64, 0, 1);
}
