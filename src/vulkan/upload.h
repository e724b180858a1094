// Writes from the host to buffers and textures, in queue order. Queue lock.
#pragma once

#include "core/commands.h"

enum { PATCH_WORDS = 16, PATCH_SIZE = PATCH_WORDS * 4 };

// New values for some words of one PATCH_SIZE piece of a buffer. Shared with scatter.comp.
typedef struct {
    VkDeviceAddress address;
    uint32_t mask;
    uint32_t unused;
    uint32_t words[PATCH_WORDS];
} Patch;

// Up to this many patches are cheaper to copy than to scatter.
enum { MAX_COPIED_PATCHES = 16 };

// Small writes that wait to be applied together.
typedef struct {
    uint64_t number; // advances each time they are
    ARRAY(Patch) patches;
    struct {
        VkBuffer buffer;
        uint64_t offset;
    } places[MAX_COPIED_PATCHES]; // of the first patches
    // The first `indexed` patches by address: an open-addressed table of their positions plus one.
    uint16_t *index;
    uint32_t indexed;
} Gather;

struct Recorder;
bool upload_buffer(struct Recorder *recorder, WGPUBuffer buffer, uint64_t offset, const void *data,
                   uint64_t size);
// `data` is where the layout's offset counts from.
bool upload_texture(struct Recorder *recorder, const TextureRegion *region, WGPUExtent3D size,
                    const LinearLayout *layout, const char *data);

// Records the gathered writes. Must precede any other work on the buffers that they are for.
bool gather_apply(struct Recorder *recorder);
void gather_finish(Gather *gather);
