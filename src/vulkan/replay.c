#include "vulkan/replay.h"

#include "vulkan/copy.h"
#include "vulkan/device.h"
#include "vulkan/query.h"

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
    Recorder *recorder = bindings->recorder;
    recorder->vk->CmdPushConstants(recorder->commands, recorder->kernels.layout,
                                   PUSH_CONSTANT_STAGES, offset, size,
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

void bindings_restore(Bindings *bindings) {
    bindings->unbound_groups = UINT32_MAX;
    if (bindings->has_immediates) bindings_push(bindings, 0, MAX_IMMEDIATE_SIZE);
}

void replay_debug_label(Recorder *recorder, const Command *command) {
    if (command->type == COMMAND_POP_DEBUG_GROUP) {
        recorder->vk->CmdEndDebugUtilsLabelEXT(recorder->commands);
        return;
    }
    VkDebugUtilsLabelEXT label = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
        .pLabelName = ((const DebugLabel *)command)->label,
    };
    if (command->type == COMMAND_PUSH_DEBUG_GROUP)
        recorder->vk->CmdBeginDebugUtilsLabelEXT(recorder->commands, &label);
    else
        recorder->vk->CmdInsertDebugUtilsLabelEXT(recorder->commands, &label);
}

static bool replay_outside_pass(Recorder *recorder, const void *command) {
    switch (((const Command *)command)->type) {
    case COMMAND_CLEAR_BUFFER: return replay_clear_buffer(recorder, command);
    case COMMAND_COPY_BUFFER_TO_BUFFER: return replay_copy_buffers(recorder, command);
    case COMMAND_COPY_BUFFER_TO_TEXTURE:
    case COMMAND_COPY_TEXTURE_TO_BUFFER: return replay_copy_texels(recorder, command);
    case COMMAND_COPY_TEXTURE_TO_TEXTURE: return replay_copy_textures(recorder, command);
    case COMMAND_RESOLVE_QUERY_SET: return replay_resolve_query_set(recorder, command);
    case COMMAND_WRITE_TIMESTAMP: replay_write_timestamp(recorder, command); return true;
    default: replay_debug_label(recorder, command); return true;
    }
}

bool replay_list(Recorder *recorder, const CommandList *list) {
    for (const Command *command = (const Command *)list->commands; command->type != COMMAND_END;
         command = command_next(command)) {
        if (!recorder_pace(recorder)) return false;
        if (command->type == COMMAND_BEGIN_RENDER_PASS)
            command = replay_render_pass(recorder, list, (const BeginRenderPass *)command);
        else if (command->type == COMMAND_BEGIN_COMPUTE_PASS)
            command = replay_compute_pass(recorder, command);
        else if (!replay_outside_pass(recorder, command))
            return false;
        if (!command) return false;
    }
    return true;
}
