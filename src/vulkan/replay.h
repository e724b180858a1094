// Turns a command list into Vulkan commands. Queue lock.
//
// By now nothing that the list names is destroyed or mapped, and whatever its bind groups hold is
// initialised. The functions for a pass return the command that ends it, or NULL on failure.
#pragma once

#include "vulkan/descriptor.h"

bool replay_list(Recorder *recorder, const CommandList *list);
const Command *replay_compute_pass(Recorder *recorder, const Command *begin);
const Command *replay_render_pass(Recorder *recorder, const CommandList *list,
                                  const BeginRenderPass *begin);
void replay_debug_label(Recorder *recorder, const Command *command);

// What the commands of a pass have set so far. Groups are bound when a draw needs them, since
// Vulkan binds a set through a pipeline's layout.
typedef struct {
    Recorder *recorder;
    VkPipelineBindPoint point;
    const Pipeline *pipeline;
    WGPUPipelineLayout layout;
    uint32_t used_groups, unbound_groups;
    const SetBindGroup *groups[MAX_BIND_GROUPS];
    bool has_immediates;
    uint8_t immediates[MAX_IMMEDIATE_SIZE];
} Bindings;

// Does not bind the pipeline itself.
void bindings_set_pipeline(Bindings *bindings, const Pipeline *pipeline);
void bindings_set_immediates(Bindings *bindings, const SetImmediates *command);
// For a new recording, in which nothing is bound.
void bindings_restore(Bindings *bindings);

static inline void bindings_set_group(Bindings *bindings, const SetBindGroup *command) {
    bindings->groups[command->header.index] = command;
    bindings->unbound_groups |= 1U << command->header.index;
}

static ALWAYS_INLINE bool bindings_bind_groups(Bindings *bindings) {
    Recorder *recorder = bindings->recorder;
    bits_for_each (index, bindings->unbound_groups & bindings->used_groups) {
        const SetBindGroup *command = bindings->groups[index];
        if (!descriptor_set_prepare(recorder, command->group)) return false;
        recorder->vk->CmdBindDescriptorSets(
            recorder->commands, bindings->point, bindings->layout->handle, index, 1,
            &command->group->set, command->offset_count, command->offsets);
    }
    bindings->unbound_groups &= ~bindings->used_groups;
    return true;
}
