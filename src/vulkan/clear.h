// Lazy zeroing. Queue lock.
//
// Memory is zeroed just before anything could observe it, unless a write covers it first. These
// are operations of their own, so they come before another's declarations.
#pragma once

#include "vulkan/recorder.h"

bool buffer_zero(Recorder *recorder, WGPUBuffer buffer);
// `offset` and `size` are multiples of 4.
void buffer_fill_zero(Recorder *recorder, WGPUBuffer buffer, uint64_t offset, uint64_t size);

static inline bool buffer_initialize(Recorder *recorder, WGPUBuffer buffer) {
    return LIKELY(buffer->is_initialized) || buffer_zero(recorder, buffer);
}

static inline bool buffer_initialize_for_write(Recorder *recorder, WGPUBuffer buffer,
                                               uint64_t offset, uint64_t size) {
    if (LIKELY(buffer->is_initialized)) return true;
    if (offset || size != buffer->padded_size) return buffer_zero(recorder, buffer);
    atomic_store_explicit(&buffer->is_initialized, true, memory_order_relaxed);
    return true;
}

// Of one level and layer: the aspects whose contents are defined.
static inline uint8_t *texture_initialized_aspects(WGPUTexture texture, uint32_t level,
                                                   uint32_t layer) {
    return &texture->initialized[level * texture_layer_count(texture) + layer];
}

bool texture_initialize(Recorder *recorder, WGPUTexture texture, Subresources subresources);
bool texture_initialize_for_write(Recorder *recorder, const TextureRegion *region,
                                  WGPUExtent3D size);
