// A render pass from outside: what must come before it, and which threads record it. A whole pass
// is one operation.
#include "vulkan/bundle.h"
#include "vulkan/clear.h"
#include "vulkan/indirect.h"
#include "vulkan/parts.h"
#include "vulkan/query.h"
#include "vulkan/replay.h"

// All that cannot be recorded inside the pass.
static bool render_pass_prepare(Recorder *recorder, const CommandList *list,
                                const BeginRenderPass *begin, Space *indirect) {
    for (uint32_t i = begin->uses.begin; i < begin->uses.end; i++) {
        const Use *use = &list->uses.items[i];
        if (use->kind >= USE_VERTEX && !buffer_initialize(recorder, (WGPUBuffer)use->resource))
            return false;
    }
    Run queries = begin->occlusion_queries, draws = begin->indirect_draws;
    if (queries.end > queries.begin)
        queries_reset(recorder, begin->occlusion_set, list->occlusion_queries.items + queries.begin,
                      queries.end - queries.begin);
    return draws.end == draws.begin ||
           indirect_check_draws(recorder, list->indirect_draws.items + draws.begin,
                                draws.end - draws.begin, indirect);
}

static void render_part_record(const Part *part, VkCommandBuffer commands) {
    RenderPass pass = *(const RenderPass *)part->start;
    pass.bindings.recorder = NULL;
    render_pass_move(&pass, commands);
    (void)render_pass_replay(&pass, part->length);
}

static bool render_pass_replay_in_parts(RenderPass *pass, const RenderLayout *layout,
                                        uint64_t length) {
    RenderPass starts[MAX_PARTS];
    Parts parts = {.layout = layout, .record = render_part_record};
    pass->bindings.commands = VK_NULL_HANDLE;
    for (RenderPass *start = starts; pass->next->type != COMMAND_END; start++) {
        *start = *pass;
        parts.items[parts.count++] = (Part){start, length};
        if (!render_pass_replay(pass, length)) return false;
    }
    return parts_record(pass->bindings.recorder, &parts);
}

// Begins rendering, and records the draws in the cheapest way that suits them.
static const Command *render_pass_record(RenderPass *pass, Rendering *rendering,
                                         bool may_use_secondaries) {
    Recorder *recorder = pass->bindings.recorder;
    const BeginRenderPass *begin = rendering->pass;
    const Command *end = may_use_secondaries ? bundles_prepare(pass) : NULL;
    if (recorder->device->failure) return NULL;
    uint64_t length = may_use_secondaries && !end ? parts_choose_length(begin->draw_count, 1) : 0;
    if (end || length) rendering->info.flags = VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT;
    rendering_begin(recorder, rendering);
    recorder->work += begin->draw_count;
    if (end) {
        recorder->vk->CmdExecuteCommands(recorder->commands, recorder->bundles.count,
                                         recorder->bundles.items);
        return end;
    }
    if (length)
        return render_pass_replay_in_parts(pass, &begin->layout, length) ? pass->next : NULL;
    render_pass_move(pass, recorder->commands);
    return render_pass_replay(pass, UINT64_MAX) ? pass->next : NULL;
}

const Command *replay_render_pass(Recorder *recorder, const CommandList *list,
                                  const BeginRenderPass *begin) {
    SetViewport viewport = {.header.type = COMMAND_SET_VIEWPORT,
                            .width = (float)begin->extent.width,
                            .height = (float)begin->extent.height,
                            .max_depth = 1};
    SetScissor scissor = {.header.type = COMMAND_SET_SCISSOR, .rectangle.extent = begin->extent};
    SetBlendConstant blend_constant = {.header.type = COMMAND_SET_BLEND_CONSTANT};
    SetStencilReference stencil_reference = {.header.type = COMMAND_SET_STENCIL_REFERENCE};
    Rendering rendering;
    // After a reclaim, groups that stay bound need sets again.
    bool may_resume = descriptor_sets_exceed(recorder, begin->bind_count + MAX_BIND_GROUPS);
    RenderPass pass = {
        .bindings = bindings_start(recorder, VK_PIPELINE_BIND_POINT_GRAPHICS),
        .next = command_next(&begin->header),
        .resumable = may_resume ? &rendering : NULL,
        .state = {[COMMAND_SET_VIEWPORT] = &viewport.header,
                  [COMMAND_SET_SCISSOR] = &scissor.header,
                  [COMMAND_SET_BLEND_CONSTANT] = &blend_constant.header,
                  [COMMAND_SET_STENCIL_REFERENCE] = &stencil_reference.header},
    };
    if (!render_pass_prepare(recorder, list, begin, &pass.indirect) ||
        !rendering_prepare(recorder, &rendering, begin, may_resume))
        return NULL;

    // Queries and debug groups must end in the command buffer in which they began.
    bool may_use_secondaries = !may_resume && !list->has_labels &&
                               begin->occlusion_queries.end == begin->occlusion_queries.begin;
    const Command *end = render_pass_record(&pass, &rendering, may_use_secondaries);
    if (end) rendering_end(recorder, &rendering);
    return end;
}
