// A ball under coloured lights. Each struct here has padding that a hand-written C twin would miss.
struct Light {
    position: vec3f,
    color: vec3f,
    power: f32,
}

struct Lights {
    ambient: f32,
    items: array<Light>,
}

struct Ball {
    radius: f32,
    rotation: mat3x3f,
    stripes: array<vec3f, 2>,
}

@group(0) @binding(0) var<uniform> aspect: f32;
@group(0) @binding(1) var<storage> lights: Lights;
@group(1) @binding(0) var<uniform> ball: Ball;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) point: vec2f,
}

@vertex fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let point = array(vec2f(0, 2), vec2f(-1.8, -1), vec2f(1.8, -1))[index];
    return Corner(vec4f(point * ball.radius / vec2f(aspect, 1), 0, 1), point);
}

@fragment fn fragment(@location(0) point: vec2f) -> @location(0) vec4f {
    if length(point) > 1 { discard; }
    let normal = vec3f(point, sqrt(max(0, 1 - dot(point, point))));
    var brightness = vec3f(lights.ambient);
    for (var i = 0u; i < arrayLength(&lights.items); i++) {
        let light = lights.items[i];
        brightness += light.color * light.power * max(0, dot(normal, normalize(light.position)));
    }
    let stripe = u32((ball.rotation * normal).y * 3.5 + 3.5) % 2;
    return vec4f(ball.stripes[stripe] * brightness, 1);
}
