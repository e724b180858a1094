// Turns 64-bit ticks into nanoseconds, in place, with 32-bit arithmetic.
#version 450
#extension GL_EXT_buffer_reference : require

layout(buffer_reference, buffer_reference_align = 8) buffer Timestamps { uvec2 values[]; };

layout(push_constant) uniform Arguments {
    layout(offset = 88) Timestamps destination;
    uint count;
    uint period_whole;
    uint period_fraction; // over 2^32
};

layout(local_size_x = 64) in;

uvec2 multiply(uint a, uint b) {
    uvec2 product;
    umulExtended(a, b, product.y, product.x);
    return product;
}

uvec2 add(uvec2 a, uvec2 b) {
    uint carry, low = uaddCarry(a.x, b.x, carry);
    return uvec2(low, a.y + b.y + carry);
}

void main() {
    if (gl_GlobalInvocationID.x >= count) return;
    uvec2 ticks = destination.values[gl_GlobalInvocationID.x];
    uvec2 whole = multiply(ticks.x, period_whole) + uvec2(0, ticks.y * period_whole);
    uvec2 fraction =
        add(multiply(ticks.y, period_fraction), uvec2(multiply(ticks.x, period_fraction).y, 0));
    destination.values[gl_GlobalInvocationID.x] = add(whole, fraction);
}
