// What other objects need to know of a buffer.
#pragma once

#include "api/device.h"

COLD void buffer_explain_usage(Error *error, WGPUBuffer buffer, WGPUBufferUsage usage);
COLD void buffer_explain_range(Error *error, WGPUBuffer buffer, uint64_t offset, uint64_t size);
COLD void buffer_explain_unavailable(Error *error, WGPUBuffer buffer);

// Valid to use with the device, and created with `usage`.
static inline bool buffer_check(Error *error, WGPUDevice device, WGPUBuffer buffer,
                                const char *role, WGPUBufferUsage usage) {
    if (!object_check(error, device, buffer, role)) return false;
    if (LIKELY(buffer->usage & usage)) return true;
    buffer_explain_usage(error, buffer, usage);
    return false;
}

static inline bool buffer_check_range(Error *error, WGPUBuffer buffer, uint64_t offset,
                                      uint64_t size) {
    if (LIKELY(range_fits(offset, size, buffer->size))) return true;
    buffer_explain_range(error, buffer, offset, size);
    return false;
}

// Queue lock. Neither mapped nor destroyed.
static inline bool buffer_check_available(Error *error, WGPUBuffer buffer) {
    if (LIKELY(!buffer->mapping && !buffer->resource.is_destroyed)) return true;
    buffer_explain_unavailable(error, buffer);
    return false;
}

// WGPU_WHOLE_SIZE becomes the rest of the buffer.
static inline uint64_t buffer_resolve_size(WGPUBuffer buffer, uint64_t offset, uint64_t size) {
    return size == WGPU_WHOLE_SIZE ? buffer->size - MIN(offset, buffer->size) : size;
}

// Returns false when memory runs out.
bool mapping_begin_at_creation(WGPUBuffer buffer);
// Frees a mapping that its buffer has let go of, and aborts its request. Call with no lock held.
void mapping_finish(WGPUDevice device, Mapping *mapping);
// A buffer that the program never sees. NULL when memory runs out.
WGPUBuffer buffer_create_staging(WGPUDevice device, uint64_t size);
