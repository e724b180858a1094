// Beginning and ending a render pass, and the commands that bundles lack.
#include "api/attachments.h"
#include "api/usage_scope.h"

#include <math.h>

enum { DEFAULT_MAX_DRAW_COUNT = 50000000 };

static void render_pass_hold_view(WGPURenderPassEncoder self, WGPUTextureView view) {
    CommandList *list = ((Encoder *)self)->list;
    command_list_hold(list, view);
    if (view->texture->usage & (WGPUTextureUsage_TextureBinding | WGPUTextureUsage_StorageBinding))
        self->render.attachment_filter |= texture_filter_bit(view->texture);
    if (view->texture->resource.is_storage) list->storage = (StorageUse){true, true};
}

static void render_pass_append_begin(WGPURenderPassEncoder self, const Attachments *attachments) {
    CommandList *list = ((Encoder *)self)->list;
    size_t size = attachments->count * sizeof(Attachment);
    BeginRenderPass *begin =
        command_append(list, COMMAND_BEGIN_RENDER_PASS, 0, sizeof *begin + size);
    self->begin_offset = (size_t)((char *)begin - list->commands);
    begin->extent = self->extent = attachments->extent;
    begin->layout = attachments->layout;
    begin->attachment_count = attachments->count;
    begin->uses.begin = list->uses.count;
    begin->indirect_draws.begin = list->indirect_draws.count;
    begin->occlusion_queries.begin = list->occlusion_queries.count;
    begin->occlusion_set = self->occlusion_set;
    list->storage = (StorageUse){0};
    memcpy(begin->attachments, attachments->items, size);
    for (uint32_t i = 0; i < attachments->count; i++) {
        const Attachment *attachment = &attachments->items[i];
        render_pass_hold_view(self, attachment->view);
        if (attachment->resolve_target) render_pass_hold_view(self, attachment->resolve_target);
    }
}

static bool render_pass_begin(WGPURenderPassEncoder self,
                              const WGPURenderPassDescriptor *descriptor) {
    Encoder *encoder = (Encoder *)self;
    Error *error = &encoder->error;
    WGPUDevice device = encoder->object.device;
    const WGPURenderPassMaxDrawCount *limit = NULL;
    WGPUQuerySet occlusion_set = descriptor->occlusionQuerySet;
    Attachments attachments;
    if (!chain_read(error, descriptor->nextInChain, "WGPURenderPassDescriptor",
                    &(ChainLink){WGPUSType_RenderPassMaxDrawCount, (const void **)&limit}, 1) ||
        !attachments_resolve(error, device, descriptor, &attachments) ||
        (occlusion_set && !query_check(error, device, occlusion_set, WGPUQueryType_Occlusion,
                                       "occlusionQuerySet")) ||
        !pass_begin_timestamps(&self->render.binding, descriptor->timestampWrites))
        return false;
    self->max_draw_count = limit ? limit->maxDrawCount : DEFAULT_MAX_DRAW_COUNT;
    self->render.layout = attachments.layout;
    if (descriptor->depthStencilAttachment) {
        self->render.is_depth_read_only = descriptor->depthStencilAttachment->depthReadOnly;
        self->render.is_stencil_read_only = descriptor->depthStencilAttachment->stencilReadOnly;
    }
    // The list holds the set only once a query uses it.
    if (occlusion_set) self->occlusion_set = object_retain(occlusion_set);
    render_pass_append_begin(self, &attachments);
    return true;
}

WGPURenderPassEncoder
wgpuCommandEncoderBeginRenderPass(WGPUCommandEncoder encoder,
                                  const WGPURenderPassDescriptor *descriptor) {
    WGPURenderPassEncoder self = pass_begin(encoder, OBJECT_RENDER_PASS_ENCODER, sizeof *self,
                                            descriptor->label, "beginRenderPass");
    ENCODE((Encoder *)self, "beginRenderPass", render_pass_begin(self, descriptor));
    return self;
}

static bool render_pass_conclude(WGPURenderPassEncoder self) {
    Error *error = &((Encoder *)self)->error;
    CommandList *list = ((Encoder *)self)->list;
    if (self->is_query_active)
        return fail(error, "Occlusion query %u is still open. Call endOcclusionQuery first.",
                    self->active_query);
    if (self->render.draw_count > self->max_draw_count)
        return fail(error,
                    "It has %" PRIu64 " draws, above its maxDrawCount (%" PRIu64 "). Raise that.",
                    self->render.draw_count, self->max_draw_count);
    if (list->is_exhausted) return true;
    BeginRenderPass *begin = (BeginRenderPass *)(list->commands + self->begin_offset);
    if (!scope_validate(error, list, begin->uses.begin, begin)) return false;
    begin->uses.end = list->uses.count;
    begin->indirect_draws.end = list->indirect_draws.count;
    begin->occlusion_queries.end = list->occlusion_queries.count;
    begin->storage = list->storage;
    begin->draw_count = self->render.draw_count;
    begin->bind_count = self->render.bind_count;
    return true;
}

void wgpuRenderPassEncoderEnd(WGPURenderPassEncoder self) {
    Encoder *encoder = (Encoder *)self;
    if (encoder->state == ENCODER_OPEN && !render_pass_conclude(self)) encoder_fail(encoder, "end");
    pass_end(&self->render.binding);
}

void render_pass_encoder_finish(WGPURenderPassEncoder self) {
    free(self->written_queries);
    object_release(self->occlusion_set);
    pass_finish(&self->render.binding);
}

static bool set_viewport(Encoder *encoder, SetViewport viewport) {
    float limit = (float)encoder->object.device->limits.maxTextureDimension2D, range = 2 * limit;
    float x = viewport.x, y = viewport.y, width = viewport.width, height = viewport.height;
    // Each test is false for NaN.
    if (!(width >= 0 && width <= limit && height >= 0 && height <= limit))
        return fail(&encoder->error,
                    "The size is %gx%g. Use sizes from 0 to maxTextureDimension2D (%g).", width,
                    height, limit);
    if (!(x >= -range && y >= -range && (double)x + width <= range - 1 &&
          (double)y + height <= range - 1))
        return fail(&encoder->error,
                    "The viewport runs from (%g, %g) to (%g, %g). Keep it between %g and %g.", x, y,
                    x + width, y + height, -range, range - 1);
    if (!(viewport.min_depth >= 0 && viewport.min_depth <= viewport.max_depth &&
          viewport.max_depth <= 1))
        return fail(&encoder->error,
                    "The depth runs from %g to %g. Use 0 <= minDepth <= maxDepth <= 1.",
                    viewport.min_depth, viewport.max_depth);
    command_append_copy(encoder->list, COMMAND_SET_VIEWPORT, &viewport, sizeof viewport);
    return true;
}

void wgpuRenderPassEncoderSetViewport(WGPURenderPassEncoder self, float x, float y, float width,
                                      float height, float min_depth, float max_depth) {
    SetViewport viewport = {{0}, x, y, width, height, min_depth, max_depth};
    ENCODE((Encoder *)self, "setViewport", set_viewport((Encoder *)self, viewport));
}

static bool set_scissor(WGPURenderPassEncoder self, uint32_t x, uint32_t y, VkExtent2D size) {
    Encoder *encoder = (Encoder *)self;
    if (!range_fits(x, size.width, self->extent.width) ||
        !range_fits(y, size.height, self->extent.height))
        return fail(&encoder->error,
                    "A rectangle of %ux%u at (%u, %u) does not fit in the attachments, which are "
                    "%ux%u. Clamp it to them.",
                    size.width, size.height, x, y, self->extent.width, self->extent.height);
    SetScissor scissor = {.rectangle = {{(int32_t)x, (int32_t)y}, size}};
    command_append_copy(encoder->list, COMMAND_SET_SCISSOR, &scissor, sizeof scissor);
    return true;
}

void wgpuRenderPassEncoderSetScissorRect(WGPURenderPassEncoder self, uint32_t x, uint32_t y,
                                         uint32_t width, uint32_t height) {
    ENCODE((Encoder *)self, "setScissorRect", set_scissor(self, x, y, (VkExtent2D){width, height}));
}

static bool set_blend_constant(Encoder *encoder, WGPUColor color) {
    if (!isfinite(color.r) || !isfinite(color.g) || !isfinite(color.b) || !isfinite(color.a))
        return fail(&encoder->error, "The colour is (%g, %g, %g, %g). Use finite numbers.", color.r,
                    color.g, color.b, color.a);
    SetBlendConstant constant = {
        .color = {(float)color.r, (float)color.g, (float)color.b, (float)color.a}};
    command_append_copy(encoder->list, COMMAND_SET_BLEND_CONSTANT, &constant, sizeof constant);
    return true;
}

void wgpuRenderPassEncoderSetBlendConstant(WGPURenderPassEncoder self, const WGPUColor *color) {
    ENCODE((Encoder *)self, "setBlendConstant", set_blend_constant((Encoder *)self, *color));
}

static bool set_stencil_reference(Encoder *encoder, uint32_t reference) {
    SetStencilReference command = {.reference = reference & 0xFF};
    command_append_copy(encoder->list, COMMAND_SET_STENCIL_REFERENCE, &command, sizeof command);
    return true;
}

void wgpuRenderPassEncoderSetStencilReference(WGPURenderPassEncoder self, uint32_t reference) {
    ENCODE((Encoder *)self, "setStencilReference",
           set_stencil_reference((Encoder *)self, reference));
}

static bool begin_occlusion_query(WGPURenderPassEncoder self, uint32_t index) {
    Encoder *encoder = (Encoder *)self;
    Error *error = &encoder->error;
    if (!self->occlusion_set)
        return fail(error, "The pass has no occlusionQuerySet. Give one to beginRenderPass.");
    if (!query_check_index(error, self->occlusion_set, index)) return false;
    if (self->is_query_active)
        return fail(error, "Query %u is still open. Call endOcclusionQuery first.",
                    self->active_query);
    if (!self->written_queries) self->written_queries = calloc(1, sizeof *self->written_queries);
    if (!self->written_queries) return fail_host_memory(error);
    if (query_mask_has(self->written_queries, index))
        return fail(error, "Query %u was already written in this pass. Use another index.", index);
    query_mask_add(self->written_queries, index);
    self->is_query_active = true;
    self->active_query = index;
    command_list_push(encoder->list, occlusion_queries, index);
    query_append(encoder->list, COMMAND_BEGIN_OCCLUSION_QUERY, self->occlusion_set, index);
    return true;
}

void wgpuRenderPassEncoderBeginOcclusionQuery(WGPURenderPassEncoder self, uint32_t index) {
    ENCODE((Encoder *)self, "beginOcclusionQuery", begin_occlusion_query(self, index));
}

static bool end_occlusion_query(WGPURenderPassEncoder self) {
    Encoder *encoder = (Encoder *)self;
    if (!self->is_query_active)
        return fail(&encoder->error, "No query is open. Call beginOcclusionQuery first.");
    self->is_query_active = false;
    query_append(encoder->list, COMMAND_END_OCCLUSION_QUERY, self->occlusion_set,
                 self->active_query);
    return true;
}

void wgpuRenderPassEncoderEndOcclusionQuery(WGPURenderPassEncoder self) {
    ENCODE((Encoder *)self, "endOcclusionQuery", end_occlusion_query(self));
}
