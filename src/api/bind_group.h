// The rules for a bound buffer that both createBindGroup and the encoders apply.
#pragma once

#include "core/pipeline.h"

// These two return false. `variable` is NULL when no shader is known.
COLD bool binding_explain_size(Error *error, const BoundResource *bound,
                               const sheaf_wgsl_binding *variable, uint64_t needed);
COLD bool binding_explain_alignment(Error *error, const BindingSlot *slot, WGPUBuffer buffer,
                                    const char *name, uint64_t offset, uint32_t alignment);

static inline bool binding_check_alignment(Error *error, WGPUDevice device, const BindingSlot *slot,
                                           WGPUBuffer buffer, const char *name, uint64_t offset) {
    uint32_t alignment = slot->kind == BINDING_UNIFORM_BUFFER
                             ? device->limits.minUniformBufferOffsetAlignment
                             : device->limits.minStorageBufferOffsetAlignment;
    return LIKELY(!(offset & (alignment - 1))) ||
           binding_explain_alignment(error, slot, buffer, name, offset, alignment);
}
