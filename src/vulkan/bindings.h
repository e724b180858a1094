// What the commands of a pass have bound so far, and where they are being recorded.
#pragma once

#include "vulkan/descriptor.h"

// Groups are bound when a draw needs them, since Vulkan binds a set through a pipeline's layout.
typedef struct {
    // See src/vulkan/parts.h: a part has no recorder, and a rehearsal no command buffer.
    Recorder *recorder;
    VkCommandBuffer commands;
    const DeviceFunctions *vk;
    VkPipelineLayout push_layout;
    VkPipelineBindPoint point;
    const Pipeline *pipeline;
    WGPUPipelineLayout layout;
    uint32_t used_groups, unbound_groups;
    SetBindGroup *groups[MAX_BIND_GROUPS];
    bool has_immediates;
    uint8_t immediates[MAX_IMMEDIATE_SIZE];
} Bindings;

// Calls vkCmd<Name>, unless this is a rehearsal.
#define RECORD(bindings, Name, ...) \
    ((bindings)->commands ? (bindings)->vk->Cmd##Name((bindings)->commands, __VA_ARGS__) : (void)0)

static inline Bindings bindings_start(Recorder *recorder, VkPipelineBindPoint point) {
    return (Bindings){.recorder = recorder,
                      .commands = recorder->commands,
                      .vk = recorder->vk,
                      .push_layout = recorder->kernels.layout,
                      .point = point};
}

// Goes on in another command buffer, in which nothing is bound.
void bindings_move(Bindings *bindings, VkCommandBuffer commands);
// Does not bind the pipeline itself.
void bindings_set_pipeline(Bindings *bindings, const Pipeline *pipeline);
void bindings_set_immediates(Bindings *bindings, const SetImmediates *command);

static inline void bindings_set_group(Bindings *bindings, SetBindGroup *command) {
    bindings->groups[command->header.index] = command;
    bindings->unbound_groups |= 1U << command->header.index;
}

static ALWAYS_INLINE bool bindings_bind_groups(Bindings *bindings) {
    bits_for_each (index, bindings->unbound_groups & bindings->used_groups) {
        SetBindGroup *command = bindings->groups[index];
        if (bindings->recorder) {
            if (!descriptor_set_prepare(bindings->recorder, command->group)) return false;
            command->set = command->group->set;
        }
        RECORD(bindings, BindDescriptorSets, bindings->point, bindings->layout->handle, index, 1,
               &command->set, command->offset_count, command->offsets);
    }
    bindings->unbound_groups &= ~bindings->used_groups;
    return true;
}
