// Compute passes. Each dispatch is an operation of its own, so only dependent ones wait.
#include "vulkan/bindings.h"
#include "vulkan/clear.h"
#include "vulkan/indirect.h"
#include "vulkan/parts.h"
#include "vulkan/replay.h"

// The GPU starts on no dispatch of a run until all its parts are recorded.
enum { LONGEST_RUN = 512 };

// How far a pass has come. Replay can go on from a copy.
typedef struct {
    Bindings bindings;
    const Pipeline *bound; // in Vulkan
    Command *next;
} ComputePass;

static void compute_pass_move(ComputePass *pass, VkCommandBuffer commands) {
    bindings_move(&pass->bindings, commands);
    pass->bound = NULL;
}

// Starts a new recording when the GPU could be working, or the sets have run out.
static bool compute_pass_pace(ComputePass *pass, uint32_t dispatch_count) {
    Recorder *recorder = pass->bindings.recorder;
    if (descriptor_sets_exceed(recorder, dispatch_count * MAX_BIND_GROUPS)) {
        if (!descriptor_sets_reclaim(recorder)) return false;
    } else if (recorder->work < SUBMISSION_WORK) {
        return true;
    }
    if (!recorder_pace(recorder)) return false;
    compute_pass_move(pass, recorder->commands);
    return true;
}

static void compute_pass_declare(const ComputePass *pass) {
    const Bindings *bindings = &pass->bindings;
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
    recorder->work += DISPATCH_WORK;
}

static bool compute_pass_bind(ComputePass *pass) {
    Bindings *bindings = &pass->bindings;
    if (pass->bound != bindings->pipeline)
        RECORD(bindings, BindPipeline, VK_PIPELINE_BIND_POINT_COMPUTE, bindings->pipeline->handle);
    pass->bound = bindings->pipeline;
    return bindings_bind_groups(bindings);
}

static bool replay_dispatch(ComputePass *pass, Dispatch *dispatch) {
    Bindings *bindings = &pass->bindings;
    if (bindings->recorder) {
        compute_pass_declare(pass);
        dispatch->needs_barrier = barrier_settle(&bindings->recorder->barriers);
    }
    if (dispatch->needs_barrier && bindings->commands)
        barrier_between_dispatches(bindings->vk, bindings->commands);
    if (!compute_pass_bind(pass)) return false;
    RECORD(bindings, Dispatch, dispatch->x, dispatch->y, dispatch->z);
    return true;
}

static bool replay_dispatch_indirect(ComputePass *pass, const BufferRange *arguments) {
    Recorder *recorder = pass->bindings.recorder;
    Space checked;
    if (!buffer_initialize(recorder, arguments->buffer) ||
        !indirect_check_dispatch(recorder, arguments, (WGPUComputePipeline)pass->bindings.pipeline,
                                 &checked))
        return false;
    pass->bound = NULL;
    compute_pass_declare(pass);
    barrier_issue(recorder, DOMAIN_INDIRECT_COMPUTE);
    if (!compute_pass_bind(pass)) return false;
    RECORD(&pass->bindings, DispatchIndirect, checked.buffer, checked.offset);
    return true;
}

// A run is direct dispatches and what binds for them. This stops at the end of the run, or at a
// dispatch once `most` have been made.
static bool run_replay(ComputePass *pass, uint64_t most) {
    Bindings *bindings = &pass->bindings;
    for (;; pass->next = command_next(pass->next)) {
        void *command = pass->next;
        switch (pass->next->type) {
        case COMMAND_SET_PIPELINE:
            bindings_set_pipeline(bindings, ((const SetPipeline *)command)->pipeline);
            break;
        case COMMAND_SET_BIND_GROUP: bindings_set_group(bindings, command); break;
        case COMMAND_SET_IMMEDIATES: bindings_set_immediates(bindings, command); break;
        case COMMAND_DISPATCH:
            if (!most--) return true;
            if (!replay_dispatch(pass, command)) return false;
            break;
        default: return true;
        }
    }
}

static bool command_is_in_run(const Command *command) {
    return command->type >= COMMAND_SET_PIPELINE && command->type <= COMMAND_DISPATCH;
}

static uint32_t run_count_dispatches(const Command *command) {
    uint32_t count = 0;
    for (; count < LONGEST_RUN && command_is_in_run(command); command = command_next(command))
        count += command->type == COMMAND_DISPATCH;
    return count;
}

static void compute_part_record(const Part *part, VkCommandBuffer commands) {
    ComputePass pass = *(const ComputePass *)part->start;
    pass.bindings.recorder = NULL;
    compute_pass_move(&pass, commands);
    (void)run_replay(&pass, part->length);
}

static bool run_replay_in_parts(ComputePass *pass, uint64_t count, uint64_t length) {
    ComputePass starts[MAX_PARTS];
    Parts parts = {.record = compute_part_record};
    pass->bindings.commands = VK_NULL_HANDLE;
    for (ComputePass *start = starts; count; start++, count -= length) {
        *start = *pass;
        length = MIN(length, count);
        parts.items[parts.count++] = (Part){start, length};
        if (!run_replay(pass, length)) return false;
    }
    return parts_record(pass->bindings.recorder, &parts);
}

static bool compute_pass_advance(ComputePass *pass) {
    Recorder *recorder = pass->bindings.recorder;
    Command *command = pass->next;
    uint32_t count = run_count_dispatches(command);
    if (!compute_pass_pace(pass, MAX(count, 1U))) return false;
    if (command_is_in_run(command)) {
        if (count) barrier_issue(recorder, DOMAIN_COMPUTE);
        uint64_t length = parts_choose_length(count, DISPATCH_WORK);
        return length ? run_replay_in_parts(pass, count, length) : run_replay(pass, count);
    }
    pass->next = command_next(command);
    if (command->type == COMMAND_DISPATCH_INDIRECT)
        return replay_dispatch_indirect(pass, (const BufferRange *)command);
    replay_debug_label(recorder, command);
    return true;
}

const Command *replay_compute_pass(Recorder *recorder, const Command *begin) {
    ComputePass pass = {.bindings = bindings_start(recorder, VK_PIPELINE_BIND_POINT_COMPUTE),
                        .next = command_next(begin)};
    while (pass.next->type != COMMAND_END)
        if (!compute_pass_advance(&pass)) return NULL;
    return pass.next;
}
