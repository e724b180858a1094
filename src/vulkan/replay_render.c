// Render passes and the bundles that they execute. A whole pass is one operation.
#include "vulkan/clear.h"
#include "vulkan/device.h"
#include "vulkan/indirect.h"
#include "vulkan/query.h"
#include "vulkan/rendering.h"
#include "vulkan/replay.h"

typedef struct {
    Bindings bindings;
    const CommandList *list;
    Rendering *rendering;
    Space indirect; // the checked arguments of the next indirect draw
    bool is_query_active;
    // Lavapipe 22 can crash on a query that begins before any pipeline is bound, so it waits here.
    const Query *waiting_query;
    // The last command of each type that sets state, and of each vertex buffer slot.
    const Command *state[COMMAND_TYPE_COUNT];
    const Command *vertex_buffers[MAX_VERTEX_BUFFERS];
} RenderPass;

static void render_pass_push_depth_range(const RenderPass *pass) {
    WGPURenderPipeline pipeline = (WGPURenderPipeline)pass->bindings.pipeline;
    if (!pipeline || !pipeline->clamps_frag_depth) return;
    Recorder *recorder = pass->bindings.recorder;
    const SetViewport *viewport = (const SetViewport *)pass->state[COMMAND_SET_VIEWPORT];
    float range[] = {viewport->min_depth, viewport->max_depth};
    recorder->vk->CmdPushConstants(recorder->commands, recorder->kernels.layout,
                                   PUSH_CONSTANT_STAGES, SHEAF_SPIRV_DEPTH_RANGE_OFFSET,
                                   sizeof range, range);
}

static VkViewport viewport_convert(const SetViewport *viewport) {
    // Y points the other way in Vulkan, which also allows a zero height but no zero width.
    bool is_empty = viewport->width == 0;
    return (VkViewport){.x = is_empty ? 0 : viewport->x,
                        .y = viewport->y + viewport->height,
                        .width = is_empty ? 1 : viewport->width,
                        .height = is_empty ? 0 : -viewport->height,
                        .minDepth = viewport->min_depth,
                        .maxDepth = viewport->max_depth};
}

static void render_pass_set_vertex_buffer(RenderPass *pass, const BufferRange *range) {
    Recorder *recorder = pass->bindings.recorder;
    pass->vertex_buffers[range->header.index] = &range->header;
    // An empty range may lie at the very end, where Vulkan allows no binding to start.
    VkDeviceSize offset = range->size ? range->offset : 0;
    recorder->vk->CmdBindVertexBuffers2(recorder->commands, range->header.index, 1,
                                        &range->buffer->handle, &offset, &range->size, NULL);
}

static void render_pass_begin_query(RenderPass *pass) {
    Recorder *recorder = pass->bindings.recorder;
    const Query *query = pass->waiting_query;
    recorder->vk->CmdBeginQuery(recorder->commands, query->set->handle, query->index, 0);
    pass->waiting_query = NULL;
}

static void render_pass_set_state(RenderPass *pass, const Command *header) {
    const DeviceFunctions *vk = pass->bindings.recorder->vk;
    VkCommandBuffer commands = pass->bindings.recorder->commands;
    const void *command = pass->state[header->type] = header;
    switch (header->type) {
    case COMMAND_SET_PIPELINE: {
        const Pipeline *pipeline = ((const SetPipeline *)command)->pipeline;
        bindings_set_pipeline(&pass->bindings, pipeline);
        vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->handle);
        render_pass_push_depth_range(pass);
        if (UNLIKELY(pass->waiting_query)) render_pass_begin_query(pass);
        break;
    }
    case COMMAND_SET_INDEX_BUFFER: {
        const BufferRange *range = command;
        vk->CmdBindIndexBuffer(commands, range->buffer->handle, range->size ? range->offset : 0,
                               header->index == WGPUIndexFormat_Uint16 ? VK_INDEX_TYPE_UINT16
                                                                       : VK_INDEX_TYPE_UINT32);
        break;
    }
    case COMMAND_SET_VIEWPORT: {
        VkViewport viewport = viewport_convert(command);
        vk->CmdSetViewport(commands, 0, 1, &viewport);
        render_pass_push_depth_range(pass);
        break;
    }
    case COMMAND_SET_SCISSOR:
        vk->CmdSetScissor(commands, 0, 1, &((const SetScissor *)command)->rectangle);
        break;
    case COMMAND_SET_BLEND_CONSTANT:
        vk->CmdSetBlendConstants(commands, ((const SetBlendConstant *)command)->color);
        break;
    default:
        vk->CmdSetStencilReference(commands, VK_STENCIL_FACE_FRONT_AND_BACK,
                                   ((const SetStencilReference *)command)->reference);
    }
}

// Begins or resumes rendering, with the state that the pass has come to.
static void render_pass_begin(RenderPass *pass) {
    Recorder *recorder = pass->bindings.recorder;
    rendering_begin(recorder, pass->rendering);
    for (int type = COMMAND_SET_PIPELINE; type <= COMMAND_SET_STENCIL_REFERENCE; type++)
        if (pass->state[type]) render_pass_set_state(pass, pass->state[type]);
}

// A pass can need more sets than may exist at once. It then runs in parts.
COLD static bool render_pass_split(RenderPass *pass) {
    Recorder *recorder = pass->bindings.recorder;
    recorder->vk->CmdEndRendering(recorder->commands);
    if (!descriptor_sets_reclaim(recorder)) return false;
    render_pass_begin(pass);
    bindings_restore(&pass->bindings);
    for (int slot = 0; slot < MAX_VERTEX_BUFFERS; slot++)
        if (pass->vertex_buffers[slot])
            render_pass_set_vertex_buffer(pass, (const BufferRange *)pass->vertex_buffers[slot]);
    return true;
}

static bool render_pass_make_room(RenderPass *pass) {
    return LIKELY(!pass->rendering->may_resume) || pass->is_query_active ||
           !descriptor_sets_exceed(pass->bindings.recorder, MAX_BIND_GROUPS) ||
           render_pass_split(pass);
}

static ALWAYS_INLINE bool render_pass_prepare_draw(RenderPass *pass) {
    pass->bindings.recorder->work++;
    return render_pass_make_room(pass) && bindings_bind_groups(&pass->bindings);
}

// Draws that follow each other have adjacent arguments, so one call makes them all.
// Returns the last of them.
static const Command *replay_indirect_draws(RenderPass *pass, const Command *command) {
    Recorder *recorder = pass->bindings.recorder;
    uint32_t count = 1, limit = recorder->device->physical->properties.limits.maxDrawIndirectCount;
    for (; count < limit && command_next(command)->type == command->type; count++)
        command = command_next(command);
    // On such a driver the checked arguments count from the start of the buffer.
    const Command *indices = pass->state[COMMAND_SET_INDEX_BUFFER];
    bool is_rebased = command->type == COMMAND_DRAW_INDEXED_INDIRECT &&
                      recorder->device->physical->has_indirect_index_fault;
    if (is_rebased)
        render_pass_set_state(
            pass, &(BufferRange){*indices, ((const BufferRange *)indices)->buffer, 0, 0}.header);
    (command->type == COMMAND_DRAW_INDIRECT ? recorder->vk->CmdDrawIndirect
                                            : recorder->vk->CmdDrawIndexedIndirect)(
        recorder->commands, pass->indirect.buffer, pass->indirect.offset, count, CHECKED_STRIDE);
    if (is_rebased) render_pass_set_state(pass, indices);
    pass->indirect.offset += (uint64_t)count * CHECKED_STRIDE;
    return command;
}

static bool replay_occlusion_query(RenderPass *pass, const Query *query) {
    Recorder *recorder = pass->bindings.recorder;
    bool begins = query->header.type == COMMAND_BEGIN_OCCLUSION_QUERY;
    // A query cannot span two parts of a pass.
    if (!render_pass_make_room(pass)) return false;
    pass->is_query_active = begins;
    if (begins) {
        pass->waiting_query = query;
        if (pass->bindings.pipeline) render_pass_begin_query(pass);
    } else if (pass->waiting_query) {
        // Nothing was drawn, and an unwritten query resolves to zero.
        query_mask_remove(&query->set->written, query->index);
        pass->waiting_query = NULL;
    } else {
        recorder->vk->CmdEndQuery(recorder->commands, query->set->handle, query->index);
    }
    return true;
}

static const Command *replay_draws(RenderPass *pass, const Command *header) {
    Recorder *recorder = pass->bindings.recorder;
    for (;; header = command_next(header)) {
        const void *command = header;
        const Draw *draw = command;
        switch (header->type) {
        case COMMAND_SET_BIND_GROUP: bindings_set_group(&pass->bindings, command); break;
        case COMMAND_SET_IMMEDIATES: bindings_set_immediates(&pass->bindings, command); break;
        case COMMAND_SET_VERTEX_BUFFER: render_pass_set_vertex_buffer(pass, command); break;
        case COMMAND_DRAW:
            if (!render_pass_prepare_draw(pass)) return NULL;
            recorder->vk->CmdDraw(recorder->commands, draw->count, draw->instance_count,
                                  draw->first, draw->first_instance);
            break;
        case COMMAND_DRAW_INDEXED:
            if (!render_pass_prepare_draw(pass)) return NULL;
            recorder->vk->CmdDrawIndexed(recorder->commands, draw->count, draw->instance_count,
                                         draw->first, draw->base_vertex, draw->first_instance);
            break;
        case COMMAND_DRAW_INDIRECT:
        case COMMAND_DRAW_INDEXED_INDIRECT:
            if (!render_pass_prepare_draw(pass)) return NULL;
            header = replay_indirect_draws(pass, header);
            break;
        case COMMAND_BEGIN_OCCLUSION_QUERY:
        case COMMAND_END_OCCLUSION_QUERY:
            if (!replay_occlusion_query(pass, command)) return NULL;
            break;
        case COMMAND_EXECUTE_BUNDLE: {
            const CommandList *list = ((const ExecuteBundle *)command)->bundle->list;
            if (!replay_draws(pass, (const Command *)list->commands)) return NULL;
            break;
        }
        case COMMAND_PUSH_DEBUG_GROUP:
        case COMMAND_POP_DEBUG_GROUP:
        case COMMAND_INSERT_DEBUG_MARKER: replay_debug_label(recorder, header); break;
        case COMMAND_END: return header;
        default: render_pass_set_state(pass, header);
        }
    }
}

// All that cannot be recorded inside the pass.
static bool render_pass_prepare(RenderPass *pass, const BeginRenderPass *begin) {
    Recorder *recorder = pass->bindings.recorder;
    const CommandList *list = pass->list;
    for (uint32_t i = begin->uses.begin; i < begin->uses.end; i++) {
        const Use *use = &list->uses.items[i];
        if (use->kind >= USE_VERTEX && !buffer_initialize(recorder, (WGPUBuffer)use->resource))
            return false;
    }
    Run queries = begin->occlusion_queries, draws = begin->indirect_draws;
    if (queries.end > queries.begin)
        queries_reset(recorder, begin->occlusion_set, list->occlusion_queries.items + queries.begin,
                      queries.end - queries.begin);
    if (draws.end > draws.begin &&
        !indirect_check_draws(recorder, list->indirect_draws.items + draws.begin,
                              draws.end - draws.begin, &pass->indirect))
        return false;
    // After a reclaim, groups that stay bound need sets again.
    bool may_resume = descriptor_sets_exceed(recorder, begin->bind_count + MAX_BIND_GROUPS);
    return rendering_prepare(recorder, pass->rendering, begin, may_resume);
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
    RenderPass pass = {
        .bindings = {.recorder = recorder, .point = VK_PIPELINE_BIND_POINT_GRAPHICS},
        .list = list,
        .rendering = &rendering,
        .state = {[COMMAND_SET_VIEWPORT] = &viewport.header,
                  [COMMAND_SET_SCISSOR] = &scissor.header,
                  [COMMAND_SET_BLEND_CONSTANT] = &blend_constant.header,
                  [COMMAND_SET_STENCIL_REFERENCE] = &stencil_reference.header},
    };
    if (!render_pass_prepare(&pass, begin)) return NULL;
    render_pass_begin(&pass);
    const Command *end = replay_draws(&pass, command_next(&begin->header));
    if (end) rendering_end(recorder, &rendering);
    return end;
}
