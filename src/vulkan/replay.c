#include "vulkan/replay.h"

#include "vulkan/copy.h"
#include "vulkan/device.h"
#include "vulkan/query.h"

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
