// The work that the GPU does in the binding workloads, and what its result must be.
//
// A draw adds its item's colour to one pixel of a small target, so a draw that is lost, repeated or
// given the wrong binding changes the picture. Alpha holds the frame number, so a stale picture
// is wrong too.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TARGET_SIDE = 64, TARGET_PIXELS = TARGET_SIDE * TARGET_SIDE };

// A vec4u in the shader. Each colour is below 8, so a pixel can take 36 of them.
typedef struct {
    uint32_t pixel, color[3];
} Item;

typedef struct {
    uint8_t pixels[TARGET_PIXELS][4];
} Image;

extern const float view_uniform[4]; // what every draw shares, at binding 1

uint32_t hash(uint32_t value);
Item item_make(uint32_t index, uint32_t salt);

// What a draw of `item` does, with the sum of any further colours that the shader reads.
void image_draw(Image *image, Item item, const Item *extras, size_t extra_count);
// The result of items 0 to count - 1.
Image *image_expect(Image *image, uint32_t count, uint32_t salt);
void image_check(const Image *actual, const Image *expected, uint32_t frame);

// Additions to the shader that draws an item. Any may be NULL.
typedef struct {
    const char *declarations;
    const char *vertex_parameters; // each followed by a comma
    const char *vertex_extra;      // a vec4u, the sum of further items
    const char *fragment_extra;    // a vec3f
} DrawShader;

extern const DrawShader textured_shader; // adds the first texel of binding 2, sampled by 3

char *draw_shader_write(DrawShader additions); // for the caller to free

// A dispatch reads the u32 at binding 0 and updates the one at binding 1.
extern const char step_shader[];

// What `count` dispatches do to `values`. In a chain they write values 0 and 1 in turn, each
// reading the other. Otherwise dispatch i writes value i, and all read value `count`.
void steps_expect(uint32_t *values, uint32_t count, bool is_chain);
