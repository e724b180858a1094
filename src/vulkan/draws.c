#include "vulkan/draws.h"

#include "vulkan/device.h"
#include "vulkan/indirect.h"
#include "vulkan/replay.h"

static void render_pass_push_depth_range(const RenderPass *pass) {
    WGPURenderPipeline pipeline = (WGPURenderPipeline)pass->bindings.pipeline;
    if (!pipeline || !pipeline->clamps_frag_depth) return;
    const SetViewport *viewport = (const SetViewport *)pass->state[COMMAND_SET_VIEWPORT];
    float range[] = {viewport->min_depth, viewport->max_depth};
    RECORD(&pass->bindings, PushConstants, pass->bindings.push_layout, PUSH_CONSTANT_STAGES,
           SHEAF_SPIRV_DEPTH_RANGE_OFFSET, sizeof range, range);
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
    pass->vertex_buffers[range->header.index] = range;
    // An empty range may lie at the very end, where Vulkan allows no binding to start.
    VkDeviceSize offset = range->size ? range->offset : 0;
    RECORD(&pass->bindings, BindVertexBuffers2, range->header.index, 1, &range->buffer->handle,
           &offset, &range->size, NULL);
}

static void render_pass_begin_query(RenderPass *pass) {
    const Query *query = pass->waiting_query;
    RECORD(&pass->bindings, BeginQuery, query->set->handle, query->index, 0);
    pass->waiting_query = NULL;
}

static void render_pass_set_state(RenderPass *pass, const Command *header) {
    Bindings *bindings = &pass->bindings;
    const void *command = pass->state[header->type] = header;
    switch (header->type) {
    case COMMAND_SET_PIPELINE: {
        const Pipeline *pipeline = ((const SetPipeline *)command)->pipeline;
        bindings_set_pipeline(bindings, pipeline);
        RECORD(bindings, BindPipeline, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->handle);
        render_pass_push_depth_range(pass);
        if (UNLIKELY(pass->waiting_query)) render_pass_begin_query(pass);
        break;
    }
    case COMMAND_SET_INDEX_BUFFER: {
        const BufferRange *range = command;
        RECORD(bindings, BindIndexBuffer, range->buffer->handle, range->size ? range->offset : 0,
               header->index == WGPUIndexFormat_Uint16 ? VK_INDEX_TYPE_UINT16
                                                       : VK_INDEX_TYPE_UINT32);
        break;
    }
    case COMMAND_SET_VIEWPORT: {
        VkViewport viewport = viewport_convert(command);
        RECORD(bindings, SetViewport, 0, 1, &viewport);
        render_pass_push_depth_range(pass);
        break;
    }
    case COMMAND_SET_SCISSOR:
        RECORD(bindings, SetScissor, 0, 1, &((const SetScissor *)command)->rectangle);
        break;
    case COMMAND_SET_BLEND_CONSTANT:
        RECORD(bindings, SetBlendConstants, ((const SetBlendConstant *)command)->color);
        break;
    default:
        RECORD(bindings, SetStencilReference, VK_STENCIL_FACE_FRONT_AND_BACK,
               ((const SetStencilReference *)command)->reference);
    }
}

void render_pass_move(RenderPass *pass, VkCommandBuffer commands) {
    bindings_move(&pass->bindings, commands);
    for (int type = COMMAND_SET_PIPELINE; type <= COMMAND_SET_STENCIL_REFERENCE; type++)
        if (pass->state[type]) render_pass_set_state(pass, pass->state[type]);
    for (int slot = 0; slot < MAX_VERTEX_BUFFERS; slot++)
        if (pass->vertex_buffers[slot])
            render_pass_set_vertex_buffer(pass, pass->vertex_buffers[slot]);
}

// A pass can need more sets than may exist at once. It then stops, and resumes.
COLD static bool render_pass_split(RenderPass *pass) {
    Recorder *recorder = pass->bindings.recorder;
    recorder->vk->CmdEndRendering(recorder->commands);
    if (!descriptor_sets_reclaim(recorder)) return false;
    rendering_begin(recorder, pass->resumable);
    render_pass_move(pass, recorder->commands);
    return true;
}

static ALWAYS_INLINE bool render_pass_make_room(RenderPass *pass) {
    return LIKELY(!pass->resumable) || pass->is_query_active ||
           !descriptor_sets_exceed(pass->bindings.recorder, MAX_BIND_GROUPS) ||
           render_pass_split(pass);
}

// Draws that follow each other have adjacent arguments, so one call makes them all.
// Returns the last of them.
static Command *replay_indirect_draws(RenderPass *pass, Command *command) {
    const PhysicalDevice *physical = pass->bindings.pipeline->object.device->physical;
    uint32_t count = 1, limit = physical->properties.limits.maxDrawIndirectCount;
    for (; count < limit && command_next(command)->type == command->type; count++)
        command = command_next(command);
    // On such a driver the checked arguments count from the start of the buffer.
    const Command *indices = pass->state[COMMAND_SET_INDEX_BUFFER];
    bool is_rebased =
        command->type == COMMAND_DRAW_INDEXED_INDIRECT && physical->has_indirect_index_fault;
    if (is_rebased)
        render_pass_set_state(
            pass, &(BufferRange){*indices, ((const BufferRange *)indices)->buffer, 0, 0}.header);
    Space at = pass->indirect;
    if (command->type == COMMAND_DRAW_INDIRECT)
        RECORD(&pass->bindings, DrawIndirect, at.buffer, at.offset, count, CHECKED_STRIDE);
    else
        RECORD(&pass->bindings, DrawIndexedIndirect, at.buffer, at.offset, count, CHECKED_STRIDE);
    if (is_rebased) render_pass_set_state(pass, indices);
    pass->indirect.offset += (uint64_t)count * CHECKED_STRIDE;
    return command;
}

static bool replay_occlusion_query(RenderPass *pass, const Query *query) {
    bool begins = query->header.type == COMMAND_BEGIN_OCCLUSION_QUERY;
    // A query cannot span a stop.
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
        RECORD(&pass->bindings, EndQuery, query->set->handle, query->index);
    }
    return true;
}

static ALWAYS_INLINE Command *replay_draw(RenderPass *pass, Command *header) {
    const Draw *draw = (const Draw *)header;
    if (header->type == COMMAND_DRAW)
        RECORD(&pass->bindings, Draw, draw->count, draw->instance_count, draw->first,
               draw->first_instance);
    else if (header->type == COMMAND_DRAW_INDEXED)
        RECORD(&pass->bindings, DrawIndexed, draw->count, draw->instance_count, draw->first,
               draw->base_vertex, draw->first_instance);
    else
        return replay_indirect_draws(pass, header);
    return header;
}

bool render_pass_replay(RenderPass *pass, uint64_t most) {
    Bindings *bindings = &pass->bindings;
    for (Command *header = pass->next;;) {
        void *command = header;
        switch (header->type) {
        case COMMAND_SET_BIND_GROUP: bindings_set_group(bindings, command); break;
        case COMMAND_SET_IMMEDIATES: bindings_set_immediates(bindings, command); break;
        case COMMAND_SET_VERTEX_BUFFER: render_pass_set_vertex_buffer(pass, command); break;
        case COMMAND_DRAW:
        case COMMAND_DRAW_INDEXED:
        case COMMAND_DRAW_INDIRECT:
        case COMMAND_DRAW_INDEXED_INDIRECT:
            if (!most--) {
                pass->next = header;
                return true;
            }
            if (!render_pass_make_room(pass) || !bindings_bind_groups(bindings)) return false;
            header = replay_draw(pass, header);
            break;
        case COMMAND_BEGIN_OCCLUSION_QUERY:
        case COMMAND_END_OCCLUSION_QUERY:
            if (!replay_occlusion_query(pass, command)) return false;
            break;
        case COMMAND_EXECUTE_BUNDLE:
            pass->executing = header;
            header = (Command *)((const ExecuteBundle *)command)->bundle->list->commands;
            continue;
        case COMMAND_PUSH_DEBUG_GROUP:
        case COMMAND_POP_DEBUG_GROUP:
        case COMMAND_INSERT_DEBUG_MARKER: replay_debug_label(bindings->recorder, header); break;
        case COMMAND_END:
            if (!pass->executing) {
                pass->next = header;
                return true;
            }
            header = pass->executing;
            pass->executing = NULL;
            break;
        default: render_pass_set_state(pass, header);
        }
        header = command_next(header);
    }
}
