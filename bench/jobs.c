#include "jobs.h"

#include "measure.h"

#include <stdio.h>
#include <string.h>

const float view_uniform[4] = {2.0f / TARGET_SIDE, -2.0f / TARGET_SIDE, 1.0f / 255};

const DrawShader textured_shader = {
    .declarations = "@group(0) @binding(2) var image: texture_2d<f32>;\n"
                    "@group(0) @binding(3) var image_sampler: sampler;\n",
    .fragment_extra = "textureSample(image, image_sampler, vec2f()).rgb",
};

const char step_shader[] = "@group(0) @binding(0) var<storage> input: u32;\n"
                           "@group(0) @binding(1) var<storage, read_write> output: u32;\n"
                           "@compute @workgroup_size(1) fn main() {\n"
                           "    output = output * 3 + input + 1;\n"
                           "}\n";

uint32_t hash(uint32_t value) {
    value = (value ^ (value >> 15)) * 0x2C1B3C6D;
    return value ^ (value >> 12);
}

Item item_make(uint32_t index, uint32_t salt) {
    uint32_t bits = hash(index + 1 + salt * 0x9E3779B9);
    return (Item){index % TARGET_PIXELS, {bits % 7 + 1, bits >> 8 & 7, bits >> 16 & 7}};
}

void image_draw(Image *image, Item item, const Item *extras, size_t extra_count) {
    for (size_t channel = 0; channel < 3; channel++) {
        uint32_t extra = 0;
        for (size_t i = 0; i < extra_count; i++) extra += extras[i].color[channel];
        uint8_t *value = &image->pixels[item.pixel][channel];
        uint32_t sum = *value + item.color[channel] + extra % 8;
        *value = sum < UINT8_MAX ? sum : UINT8_MAX;
    }
}

Image *image_expect(Image *image, uint32_t count, uint32_t salt) {
    memset(image, 0, sizeof *image);
    for (uint32_t i = 0; i < count; i++) image_draw(image, item_make(i, salt), NULL, 0);
    return image;
}

void image_check(const Image *actual, const Image *expected, uint32_t frame) {
    for (size_t i = 0; i < TARGET_PIXELS; i++) {
        const uint8_t *is = actual->pixels[i], *should = expected->pixels[i];
        if (memcmp(is, should, 3) || is[3] != frame % 256)
            fail("pixel %zu of frame %u is %d %d %d %d, not %d %d %d %u", i, frame, is[0], is[1],
                 is[2], is[3], should[0], should[1], should[2], frame % 256);
    }
}

char *draw_shader_write(DrawShader additions) {
    static const char format[] =
        "@group(0) @binding(0) var<uniform> item: vec4u;\n"
        "@group(0) @binding(1) var<uniform> view: vec4f;\n"
        "%s\n"
        "struct Varyings {\n"
        "    @builtin(position) position: vec4f,\n"
        "    @location(0) @interpolate(flat) color: vec3f,\n"
        "}\n"
        "@vertex fn vertex(%s @builtin(vertex_index) index: u32) -> Varyings {\n"
        "    let corner = vec2f(vec2u(index & 1, index >> 1)) * 1.2 + 0.1;\n"
        "    let place = (vec2f(vec2u(item.x %% 64, item.x / 64)) + corner) * view.xy;\n"
        "    let color = item.yzw + (%s).yzw %% 8;\n"
        "    return Varyings(vec4f(place + vec2f(-1, 1), 0, 1), vec3f(color) * view.z);\n"
        "}\n"
        "@fragment fn fragment(in: Varyings) -> @location(0) vec4f {\n"
        "    return vec4f(in.color + %s, 0);\n"
        "}\n";
    char *text;
    if (asprintf(&text, format, additions.declarations ?: "", additions.vertex_parameters ?: "",
                 additions.vertex_extra ?: "vec4u()", additions.fragment_extra ?: "vec3f()") < 0)
        fail("out of memory");
    return text;
}

void steps_expect(uint32_t *values, uint32_t count, bool is_chain) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t output = is_chain ? i % 2 : i, input = is_chain ? 1 - output : count;
        values[output] = values[output] * 3 + values[input] + 1;
    }
}
