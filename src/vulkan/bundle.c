#include "vulkan/bundle.h"

#include <string.h>

enum {
    // On NVIDIA a recording takes 160 kB at least, and as long to execute as some dozens of draws.
    FEWEST_RECORDED_DRAWS = 256,
    // So that a bundle that is used once, or whose state keeps changing, is seldom recorded.
    MISSES_BEFORE_RECORDING = 4,
};

// All that a recording depends on, beside its bundle. It has no padding, and only equal bits count.
typedef struct {
    SetViewport viewport;
    SetScissor scissor;
    SetBlendConstant blend_constant;
    SetStencilReference stencil_reference;
    uint32_t set_generation;
} Setting;

typedef struct BundleRecording {
    PooledCommands buffer;
    Setting setting;
} BundleRecording;

static bool command_suits_recordings(const Command *command) {
    switch (command->type) {
    case COMMAND_DRAW:
    case COMMAND_DRAW_INDEXED:
    case COMMAND_DRAW_INDIRECT:
    case COMMAND_DRAW_INDEXED_INDIRECT:
    case COMMAND_END: return false;
    case COMMAND_EXECUTE_BUNDLE: {
        // The checked arguments of an indirect draw are in a new place each time.
        WGPURenderBundle bundle = ((const ExecuteBundle *)command)->bundle;
        return bundle->draw_count >= FEWEST_RECORDED_DRAWS && !bundle->list->indirect_draws.count;
    }
    default: return true;
    }
}

static bool bundle_record(WGPURenderBundle bundle, RenderPass pass, const Setting *setting) {
    WGPUDevice device = bundle->object.device;
    if (!bundle->recording) bundle->recording = calloc(1, sizeof *bundle->recording);
    BundleRecording *recording = bundle->recording;
    if (!recording) return false;
    pooled_commands_retire(device, &recording->buffer);
    recording->setting = *setting;
    if (!pooled_commands_begin_secondary(device, &recording->buffer, &bundle->layout,
                                         VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT))
        return false;
    pass.next = (Command *)bundle->list->commands;
    render_pass_move(&pass, recording->buffer.commands);
    return render_pass_replay(&pass, UINT64_MAX) && pooled_commands_end(device, &recording->buffer);
}

// Returns whether the bundle now has a recording for the state of the pass.
static bool bundle_prepare(WGPURenderBundle bundle, const RenderPass *pass) {
    Setting setting = {
        *(const SetViewport *)pass->state[COMMAND_SET_VIEWPORT],
        *(const SetScissor *)pass->state[COMMAND_SET_SCISSOR],
        *(const SetBlendConstant *)pass->state[COMMAND_SET_BLEND_CONSTANT],
        *(const SetStencilReference *)pass->state[COMMAND_SET_STENCIL_REFERENCE],
        pass->bindings.recorder->set_generation,
    };
    const BundleRecording *recording = bundle->recording;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    bool is_current = recording && !memcmp(&recording->setting, &setting, sizeof setting);
    if (!is_current && ++bundle->misses < MISSES_BEFORE_RECORDING) return false;
    bundle->misses = 0;
    return is_current || bundle_record(bundle, *pass, &setting);
}

const Command *bundles_prepare(const RenderPass *pass) {
    const Command *end = pass->next;
    while (command_suits_recordings(end)) end = command_next(end);
    if (end->type != COMMAND_END) return NULL;

    Recorder *recorder = pass->bindings.recorder;
    recorder->bundles.count = 0;
    RenderPass current = *pass;
    bool has_all = true;
    for (const Command *command = pass->next; command != end; command = command_next(command)) {
        // A bundle sees nothing else that the pass sets.
        if (command->type >= COMMAND_SET_VIEWPORT && command->type <= COMMAND_SET_STENCIL_REFERENCE)
            current.state[command->type] = command;
        if (command->type != COMMAND_EXECUTE_BUNDLE) continue;
        WGPURenderBundle bundle = ((const ExecuteBundle *)command)->bundle;
        has_all &= bundle_prepare(bundle, &current) &&
                   array_push(&recorder->bundles, bundle->recording->buffer.commands);
        if (recorder->device->failure) return NULL;
    }
    return has_all && recorder->bundles.count ? end : NULL;
}

void vulkan_bundle_destroy(WGPURenderBundle bundle) {
    if (bundle->recording)
        pooled_commands_retire(bundle->object.device, &bundle->recording->buffer);
    free(bundle->recording);
}
