// The rules against using a resource in ways that could race.
//
// Only a resource with storage usage can be written by a shader, and only a texture with attachment
// usage by rendering, so no other is ever looked at.
#pragma once

#include "api/encoder.h"

// These add to the scope of a render pass or bundle, which is a run of its list's `uses`.
void scope_list_group(CommandList *list, WGPUBindGroup group);
void scope_add_buffer_use(CommandList *list, WGPUBuffer buffer, uint8_t kind);

// Does not look inside a group that cannot hold one of the attachments.
static inline void scope_add_group(RenderEncoder *render, WGPUBindGroup group) {
    CommandList *list = render->binding.encoder.list;
    if (group->has_storage) {
        list->storage.is_used = true;
        list->storage.is_written |= group->has_writable;
    }
    if (UNLIKELY(group->attachable_filter & render->attachment_filter))
        scope_list_group(list, group);
    else if (group->has_storage)
        command_list_push(list, storage_groups, group);
}

// `kind` is USE_VERTEX, USE_INDEX or USE_INDIRECT. Also holds the buffer.
static inline void scope_add_buffer(CommandList *list, WGPUBuffer buffer, uint8_t kind) {
    command_list_hold(list, buffer);
    if (buffer->resource.is_storage ||
        !atomic_load_explicit(&buffer->is_initialized, memory_order_relaxed))
        scope_add_buffer_use(list, buffer, kind);
}

// Checks the scope that runs from `begin` to the end of `uses`. `pass` is NULL for a bundle.
bool scope_validate(Error *error, CommandList *list, uint32_t begin, const BeginRenderPass *pass);

// Checks what the groups of the current pipeline hold against each other: for writable bindings
// that alias, and also, since each dispatch is a scope of its own, for conflicts.
bool scope_check_bound_groups(BindingEncoder *encoder);
bool scope_check_indirect_dispatch(BindingEncoder *encoder, WGPUBuffer buffer);
