#include "vulkan/bindings.h"

#include "vulkan/device.h"

#include <string.h>

static const BindingTable *layout_table(WGPUPipelineLayout layout, uint32_t index) {
    return layout && layout->groups[index] ? layout->groups[index]->table : NULL;
}

void bindings_set_pipeline(Bindings *bindings, const Pipeline *pipeline) {
    bindings->pipeline = pipeline;
    WGPUPipelineLayout layout = pipeline->layout;
    if (layout == bindings->layout) return;
    // Bound sets stay good up to the first one in which the two layouts differ.
    uint32_t kept = 0;
    while (kept < MAX_BIND_GROUPS &&
           layout_table(layout, kept) == layout_table(bindings->layout, kept))
        kept++;
    bindings->unbound_groups |= UINT32_MAX << kept;
    bindings->layout = layout;
    bindings->used_groups = layout->group_mask;
}

static void bindings_push(const Bindings *bindings, uint32_t offset, uint32_t size) {
    RECORD(bindings, PushConstants, bindings->push_layout, PUSH_CONSTANT_STAGES, offset, size,
           bindings->immediates + offset);
}

void bindings_set_immediates(Bindings *bindings, const SetImmediates *command) {
    memcpy(bindings->immediates + command->offset, command->data, command->size);
    // The first push is whole, so that the padding in a shader's struct is defined.
    if (bindings->has_immediates)
        bindings_push(bindings, command->offset, command->size);
    else
        bindings_push(bindings, 0, MAX_IMMEDIATE_SIZE);
    bindings->has_immediates = true;
}

void bindings_move(Bindings *bindings, VkCommandBuffer commands) {
    bindings->commands = commands;
    bindings->unbound_groups = UINT32_MAX;
    if (bindings->has_immediates) bindings_push(bindings, 0, MAX_IMMEDIATE_SIZE);
}
