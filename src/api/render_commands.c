#include "api/render_commands.h"

#include "api/binding_commands.h"
#include "api/buffer.h"
#include "core/enum_names.h"

bool color_format_check(Error *error, WGPUDevice device, WGPUTextureFormat format) {
    if (!format_check(error, device, format)) return false;
    return (format_get(format)->aspects == VK_IMAGE_ASPECT_COLOR_BIT &&
            (format_capabilities(device, format) & FORMAT_RENDERABLE)) ||
           fail(error,
                "\"%s\" cannot be a colour attachment on this device. Use a format such as "
                "\"rgba8unorm\".",
                texture_format_name(format));
}

bool color_count_check(Error *error, WGPUDevice device, size_t count) {
    return count <= device->limits.maxColorAttachments ||
           fail(error,
                "There are %zu colour attachments, above maxColorAttachments (%u). Use fewer.",
                count, device->limits.maxColorAttachments);
}

static void render_layout_describe(Text *text, const RenderLayout *layout) {
    text_append_string(text, "colour [");
    for (uint32_t i = 0; i < render_layout_color_count(layout); i++)
        text_format(text, "%s%s", i ? ", " : "",
                    layout->color_formats[i] ? texture_format_name(layout->color_formats[i])
                                             : "null");
    text_format(text, "], depth-stencil %s and sample count %u",
                layout->depth_stencil_format ? texture_format_name(layout->depth_stencil_format)
                                             : "none",
                layout->sample_count);
}

bool render_layout_check(RenderEncoder *encoder, const void *object, const RenderLayout *given) {
    if (LIKELY(!memcmp(given, &encoder->layout, sizeof *given))) return true;
    Text theirs = {0}, ours = {0};
    render_layout_describe(&theirs, given);
    render_layout_describe(&ours, &encoder->layout);
    (void)fail(&encoder->binding.encoder.error,
               "%s was created for %s, but the attachments here are %s. Make them the same.",
               NAME(object), text_string(&theirs), text_string(&ours));
    text_finish(&theirs);
    text_finish(&ours);
    return false;
}

void render_encoder_reset(RenderEncoder *encoder) {
    BindingEncoder *binding = &encoder->binding;
    binding->pipeline = NULL;
    binding->stale = STALE_ALL;
    binding->immediate_slots = 0;
    memset(binding->groups, 0, sizeof binding->groups);
    encoder->vertex_slots = 0;
    encoder->index_buffer.buffer = NULL;
}

static bool set_pipeline(RenderEncoder *encoder, WGPURenderPipeline pipeline) {
    BindingEncoder *binding = &encoder->binding;
    Error *error = &binding->encoder.error;
    if (!object_check(error, binding->encoder.object.device, pipeline, "pipeline")) return false;
    if (&pipeline->pipeline == binding->pipeline) return true;
    if (!render_layout_check(encoder, pipeline, &pipeline->render_layout)) return false;
    if (pipeline->writes_depth && encoder->is_depth_read_only)
        return fail(error,
                    "%s writes depth, which is read-only here. Turn off depthWriteEnabled or "
                    "depthReadOnly.",
                    NAME(pipeline));
    if (pipeline->writes_stencil && encoder->is_stencil_read_only)
        return fail(error,
                    "%s writes stencil, which is read-only here. Set stencilWriteMask to 0, or "
                    "turn off stencilReadOnly.",
                    NAME(pipeline));
    bindings_use_pipeline(binding, &pipeline->pipeline);
    return true;
}

static bool binding_resolve(Encoder *encoder, BufferBinding *binding, WGPUBufferUsage usage,
                            uint32_t alignment) {
    Error *error = &encoder->error;
    if (!buffer_check(error, encoder->object.device, binding->buffer, "buffer", usage))
        return false;
    binding->size = buffer_resolve_size(binding->buffer, binding->offset, binding->size);
    return check_multiple(error, "offset", binding->offset, alignment) &&
           buffer_check_range(error, binding->buffer, binding->offset, binding->size);
}

static bool bindings_equal(BufferBinding a, BufferBinding b) {
    return a.buffer == b.buffer && a.offset == b.offset && a.size == b.size;
}

static bool set_vertex_buffer(RenderEncoder *render, uint32_t slot, BufferBinding binding) {
    Encoder *encoder = &render->binding.encoder;
    uint32_t limit = encoder->object.device->limits.maxVertexBuffers;
    if (slot >= limit)
        return fail(&encoder->error, "The slot is %u, but must be below maxVertexBuffers (%u).",
                    slot, limit);
    if (!binding.buffer) {
        render->vertex_slots &= ~(1U << slot);
        render->binding.stale |= STALE_VERTEX_BUFFERS;
        return (!binding.offset && (!binding.size || binding.size == WGPU_WHOLE_SIZE)) ||
               fail(&encoder->error, "The buffer is null, so the offset and size must be 0.");
    }
    if (!binding_resolve(encoder, &binding, WGPUBufferUsage_Vertex, 4)) return false;
    bool is_set = render->vertex_slots >> slot & 1;
    if (is_set && bindings_equal(binding, render->vertex_buffers[slot])) return true;
    if (!is_set || binding.size != render->vertex_buffers[slot].size)
        render->binding.stale |= STALE_VERTEX_BUFFERS;
    render->vertex_slots |= 1U << slot;
    render->vertex_buffers[slot] = binding;
    scope_add_buffer(encoder->list, binding.buffer, USE_VERTEX);
    buffer_range_append(encoder->list, COMMAND_SET_VERTEX_BUFFER, slot, binding.buffer,
                        binding.offset, binding.size);
    return true;
}

static bool set_index_buffer(RenderEncoder *render, WGPUIndexFormat format, BufferBinding binding) {
    Encoder *encoder = &render->binding.encoder;
    if (format != WGPUIndexFormat_Uint16 && format != WGPUIndexFormat_Uint32)
        return fail(&encoder->error, "The index format is %u. Pass Uint16 or Uint32.", format);
    bool is_short = format == WGPUIndexFormat_Uint16;
    if (!binding_resolve(encoder, &binding, WGPUBufferUsage_Index, is_short ? 2 : 4)) return false;
    if (bindings_equal(binding, render->index_buffer) && format == render->index_format)
        return true;
    render->index_buffer = binding;
    render->index_format = format;
    render->index_count = is_short ? binding.size / 2 : binding.size / 4;
    scope_add_buffer(encoder->list, binding.buffer, USE_INDEX);
    buffer_range_append(encoder->list, COMMAND_SET_INDEX_BUFFER, format, binding.buffer,
                        binding.offset, binding.size);
    return true;
}

// How many vertices or instances the buffer in a slot holds.
static uint64_t slot_capacity(const RenderEncoder *encoder, uint32_t slot) {
    VertexStep step = ((WGPURenderPipeline)encoder->binding.pipeline)->steps[slot];
    uint64_t size = encoder->vertex_buffers[slot].size;
    if (size < step.last_stride) return 0;
    return step.stride ? (size - step.last_stride) / step.stride + 1 : UINT64_MAX;
}

static bool vertex_buffers_check(RenderEncoder *encoder) {
    WGPURenderPipeline pipeline = (WGPURenderPipeline)encoder->binding.pipeline;
    uint32_t missing = pipeline->vertex_slots & ~encoder->vertex_slots;
    if (missing)
        return fail(
            &encoder->binding.encoder.error,
            "%s reads vertex buffer %d, but none is set. Call setVertexBuffer(%d, ...) first.",
            NAME(pipeline), __builtin_ctz(missing), __builtin_ctz(missing));
    encoder->max_vertices = encoder->max_instances = UINT64_MAX;
    bits_for_each (slot, pipeline->vertex_slots) {
        uint64_t *most =
            pipeline->instance_slots >> slot & 1 ? &encoder->max_instances : &encoder->max_vertices;
        uint64_t capacity = slot_capacity(encoder, slot);
        *most = MIN(*most, capacity);
    }
    return true;
}

// The specification's "valid to draw".
static ALWAYS_INLINE bool draw_check(RenderEncoder *encoder) {
    uint32_t stale = encoder->binding.stale;
    encoder->draw_count++;
    return !stale || (bindings_check(&encoder->binding) &&
                      (!(stale & STALE_VERTEX_BUFFERS) || vertex_buffers_check(encoder)));
}

COLD static bool capacity_explain(RenderEncoder *encoder, bool is_instances, uint64_t needed) {
    WGPURenderPipeline pipeline = (WGPURenderPipeline)encoder->binding.pipeline;
    uint32_t slots = is_instances ? pipeline->instance_slots : ~pipeline->instance_slots;
    bits_for_each (slot, pipeline->vertex_slots & slots)
        if (slot_capacity(encoder, slot) < needed)
            (void)fail(&encoder->binding.encoder.error,
                       "The draw reads up to %s %" PRIu64 ", but the %" PRIu64
                       " bytes of %s in slot %u hold only %" PRIu64
                       " at a stride of %u. Draw fewer, or bind a larger range.",
                       is_instances ? "instance" : "vertex", needed - 1,
                       encoder->vertex_buffers[slot].size,
                       NAME(encoder->vertex_buffers[slot].buffer), slot,
                       slot_capacity(encoder, slot), pipeline->steps[slot].stride);
    return false;
}

static ALWAYS_INLINE bool draw_append(RenderEncoder *encoder, CommandType type, Draw draw) {
    uint64_t instances = (uint64_t)draw.first_instance + draw.instance_count;
    if (UNLIKELY(instances > encoder->max_instances))
        return capacity_explain(encoder, true, instances);
    if (draw.count && draw.instance_count)
        command_append_copy(encoder->binding.encoder.list, type, &draw, sizeof draw);
    return true;
}

static ALWAYS_INLINE bool draw_vertices(RenderEncoder *encoder, Draw draw) {
    if (!draw_check(encoder)) return false;
    uint64_t vertices = (uint64_t)draw.first + draw.count;
    if (UNLIKELY(vertices > encoder->max_vertices))
        return capacity_explain(encoder, false, vertices);
    return draw_append(encoder, COMMAND_DRAW, draw);
}

static bool index_buffer_check(RenderEncoder *encoder) {
    Error *error = &encoder->binding.encoder.error;
    WGPURenderPipeline pipeline = (WGPURenderPipeline)encoder->binding.pipeline;
    if (!encoder->index_buffer.buffer)
        return fail(error, "No index buffer is set. Call setIndexBuffer first.");
    if (pipeline->is_strip && pipeline->strip_index_format != encoder->index_format)
        return fail(error,
                    "%s draws strips with the stripIndexFormat %s, but the indices are \"%s\". Set "
                    "stripIndexFormat to that.",
                    NAME(pipeline), index_format_name(pipeline->strip_index_format),
                    index_format_name(encoder->index_format));
    return true;
}

static ALWAYS_INLINE bool draw_indices(RenderEncoder *encoder, Draw draw) {
    if (!draw_check(encoder) || !index_buffer_check(encoder)) return false;
    if (UNLIKELY(!range_fits(draw.first, draw.count, encoder->index_count)))
        return fail(&encoder->binding.encoder.error,
                    "%u indices from index %u do not fit in the bound part of %s, which holds "
                    "%" PRIu64 ". Draw fewer, or bind a larger range.",
                    draw.count, draw.first, NAME(encoder->index_buffer.buffer),
                    encoder->index_count);
    return draw_append(encoder, COMMAND_DRAW_INDEXED, draw);
}

static bool draw_indirect(RenderEncoder *encoder, WGPUBuffer buffer, uint64_t offset,
                          bool is_indexed) {
    CommandList *list = encoder->binding.encoder.list;
    if (!draw_check(encoder) || (is_indexed && !index_buffer_check(encoder)) ||
        !indirect_buffer_check(&encoder->binding.encoder, buffer, offset,
                               is_indexed ? sizeof(VkDrawIndexedIndirectCommand)
                                          : sizeof(VkDrawIndirectCommand)))
        return false;
    scope_add_buffer(list, buffer, USE_INDIRECT);
    uint32_t index_shift = encoder->index_format == WGPUIndexFormat_Uint16 ? 1 : 2;
    command_list_push(list, indirect_draws,
                      (IndirectDraw){buffer, offset, is_indexed,
                                     (uint32_t)MIN(encoder->index_count, UINT32_MAX),
                                     (uint32_t)(encoder->index_buffer.offset >> index_shift)});
    command_append(list, is_indexed ? COMMAND_DRAW_INDEXED_INDIRECT : COMMAND_DRAW_INDIRECT, 0,
                   sizeof(Command));
    return true;
}

#define RENDER(call, command, ...) \
    ENCODE((Encoder *)self, call, command(&self->render, __VA_ARGS__))

#define RENDER_COMMANDS(Name)                                                                      \
    void wgpu##Name##SetPipeline(WGPU##Name self, WGPURenderPipeline pipeline) {                   \
        RENDER("setPipeline", set_pipeline, pipeline);                                             \
    }                                                                                              \
    void wgpu##Name##SetVertexBuffer(WGPU##Name self, uint32_t slot, WGPUBuffer buffer,            \
                                     uint64_t offset, uint64_t size) {                             \
        RENDER("setVertexBuffer", set_vertex_buffer, slot, (BufferBinding){buffer, offset, size}); \
    }                                                                                              \
    void wgpu##Name##SetIndexBuffer(WGPU##Name self, WGPUBuffer buffer, WGPUIndexFormat format,    \
                                    uint64_t offset, uint64_t size) {                              \
        RENDER("setIndexBuffer", set_index_buffer, format, (BufferBinding){buffer, offset, size}); \
    }                                                                                              \
    void wgpu##Name##Draw(WGPU##Name self, uint32_t count, uint32_t instance_count,                \
                          uint32_t first, uint32_t first_instance) {                               \
        RENDER("draw", draw_vertices,                                                              \
               (Draw){{0}, count, instance_count, first, first_instance, 0});                      \
    }                                                                                              \
    void wgpu##Name##DrawIndexed(WGPU##Name self, uint32_t count, uint32_t instance_count,         \
                                 uint32_t first, int32_t base_vertex, uint32_t first_instance) {   \
        RENDER("drawIndexed", draw_indices,                                                        \
               (Draw){{0}, count, instance_count, first, first_instance, base_vertex});            \
    }                                                                                              \
    void wgpu##Name##DrawIndirect(WGPU##Name self, WGPUBuffer buffer, uint64_t offset) {           \
        RENDER("drawIndirect", draw_indirect, buffer, offset, false);                              \
    }                                                                                              \
    void wgpu##Name##DrawIndexedIndirect(WGPU##Name self, WGPUBuffer buffer, uint64_t offset) {    \
        RENDER("drawIndexedIndirect", draw_indirect, buffer, offset, true);                        \
    }
RENDER_COMMANDS(RenderPassEncoder)
RENDER_COMMANDS(RenderBundleEncoder)
