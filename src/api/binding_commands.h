// The commands that compute passes, render passes and bundles share, and the check that each draw
// and dispatch makes of them. That check looks only at what has changed since the last.
#pragma once

#include "api/usage_scope.h"

// These two return false.
COLD bool bindings_explain_group(BindingEncoder *encoder, uint32_t index);
COLD bool bindings_explain_late_size(BindingEncoder *encoder, uint32_t index, const LateSize *late);

bool bindings_check_pipeline(BindingEncoder *encoder);

static ALWAYS_INLINE bool bindings_check(BindingEncoder *encoder) {
    if (UNLIKELY(encoder->stale & STALE_PIPELINE) && !bindings_check_pipeline(encoder))
        return false;
    const Pipeline *pipeline = encoder->pipeline;
    uint32_t stale_groups = encoder->stale & pipeline->group_mask;
    bits_for_each (index, stale_groups) {
        WGPUBindGroup group = encoder->groups[index];
        if (UNLIKELY(!group || group->layout_identity != pipeline->group_identities[index]))
            return bindings_explain_group(encoder, index);
        for (uint32_t i = pipeline->late_size_starts[index];
             i < pipeline->late_size_starts[index + 1]; i++) {
            const LateSize *late = &pipeline->late_sizes[i];
            if (UNLIKELY(group->resources[late->slot].size < late->size))
                return bindings_explain_late_size(encoder, index, late);
        }
    }
    encoder->stale = 0;
    return !stale_groups || !pipeline->layout->has_writable || scope_check_bound_groups(encoder);
}

// The pipeline is valid to use here.
void bindings_use_pipeline(BindingEncoder *encoder, Pipeline *pipeline);

// `size` is that of the arguments.
bool indirect_buffer_check(Encoder *encoder, WGPUBuffer buffer, uint64_t offset, uint64_t size);
