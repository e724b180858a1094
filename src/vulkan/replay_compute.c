// Compute passes. Each dispatch is an operation of its own, so only dependent ones wait.
#include "vulkan/clear.h"
#include "vulkan/indirect.h"
#include "vulkan/replay.h"

typedef struct {
    Bindings bindings;
    const Pipeline *bound; // in Vulkan
} ComputePass;

// Starts a new recording when the GPU could be working, or the sets have run out.
static bool compute_pass_pace(ComputePass *pass) {
    Recorder *recorder = pass->bindings.recorder;
    if (descriptor_sets_exceed(recorder, MAX_BIND_GROUPS)) {
        if (!descriptor_sets_reclaim(recorder)) return false;
    } else if (recorder->work < SUBMISSION_WORK) {
        return true;
    }
    if (!recorder_pace(recorder)) return false;
    bindings_restore(&pass->bindings);
    pass->bound = NULL;
    return true;
}

static bool compute_pass_prepare(ComputePass *pass, Domain domain) {
    Bindings *bindings = &pass->bindings;
    Recorder *recorder = bindings->recorder;
    bits_for_each (index, bindings->used_groups) {
        WGPUBindGroup group = bindings->groups[index]->group;
        if (!group->has_storage) continue;
        const BindingTable *table = group->layout->table;
        for (uint32_t i = 0; i < table->slot_count; i++) {
            Resource *resource = bound_resource_get(&table->slots[i], &group->resources[i]);
            if (resource && resource->is_storage)
                barrier_declare(&recorder->barriers, resource, table->slots[i].is_writable);
        }
    }
    barrier_issue(recorder, domain);
    if (pass->bound != bindings->pipeline)
        recorder->vk->CmdBindPipeline(recorder->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                      bindings->pipeline->handle);
    pass->bound = bindings->pipeline;
    recorder->work += DISPATCH_WORK;
    return bindings_bind_groups(bindings);
}

static bool replay_dispatch(ComputePass *pass, const Dispatch *dispatch) {
    if (!compute_pass_pace(pass) || !compute_pass_prepare(pass, DOMAIN_COMPUTE)) return false;
    Recorder *recorder = pass->bindings.recorder;
    recorder->vk->CmdDispatch(recorder->commands, dispatch->x, dispatch->y, dispatch->z);
    return true;
}

static bool replay_dispatch_indirect(ComputePass *pass, const BufferRange *arguments) {
    Recorder *recorder = pass->bindings.recorder;
    Space checked;
    if (!compute_pass_pace(pass) || !buffer_initialize(recorder, arguments->buffer) ||
        !indirect_check_dispatch(recorder, arguments, (WGPUComputePipeline)pass->bindings.pipeline,
                                 &checked))
        return false;
    pass->bound = NULL;
    if (!compute_pass_prepare(pass, DOMAIN_INDIRECT_COMPUTE)) return false;
    recorder->vk->CmdDispatchIndirect(recorder->commands, checked.buffer, checked.offset);
    return true;
}

const Command *replay_compute_pass(Recorder *recorder, const Command *begin) {
    ComputePass pass = {
        .bindings = {.recorder = recorder, .point = VK_PIPELINE_BIND_POINT_COMPUTE}};
    for (const Command *header = command_next(begin);; header = command_next(header)) {
        const void *command = header;
        switch (header->type) {
        case COMMAND_SET_PIPELINE:
            bindings_set_pipeline(&pass.bindings, ((const SetPipeline *)command)->pipeline);
            break;
        case COMMAND_SET_BIND_GROUP: bindings_set_group(&pass.bindings, command); break;
        case COMMAND_SET_IMMEDIATES: bindings_set_immediates(&pass.bindings, command); break;
        case COMMAND_DISPATCH:
            if (!replay_dispatch(&pass, command)) return NULL;
            break;
        case COMMAND_DISPATCH_INDIRECT:
            if (!replay_dispatch_indirect(&pass, command)) return NULL;
            break;
        case COMMAND_END: return header;
        default: replay_debug_label(recorder, header);
        }
    }
}
