#include "api/binding_commands.h"

#include "api/bind_group.h"
#include "api/buffer.h"
#include "api/layout.h"

void bindings_use_pipeline(BindingEncoder *encoder, Pipeline *pipeline) {
    encoder->pipeline = pipeline;
    encoder->stale = STALE_ALL;
    CommandList *list = encoder->encoder.list;
    SetPipeline *command = command_append(list, COMMAND_SET_PIPELINE, 0, sizeof *command);
    command->pipeline = pipeline;
    command_list_hold(list, pipeline);
}

bool bindings_check_pipeline(BindingEncoder *encoder) {
    Error *error = &encoder->encoder.error;
    if (!encoder->pipeline) return fail(error, "No pipeline is set. Call setPipeline first.");
    uint32_t missing = encoder->pipeline->immediate_slots & ~encoder->immediate_slots;
    return !missing ||
           fail(error, "%s reads immediate data at byte %d, which is not set. Call setImmediates.",
                NAME(encoder->pipeline), __builtin_ctz(missing) * 4);
}

// Says how the entries of a group's layout differ from those that the pipeline needs.
static bool layouts_explain_difference(Error *error, WGPUBindGroup group,
                                       const BindingTable *needed) {
    const BindingTable *given = group->layout->table;
    for (uint32_t binding = 0;; binding++) {
        uint32_t has = binding_table_find(given, binding),
                 needs = binding_table_find(needed, binding);
        if (has == NO_SLOT && needs == NO_SLOT) continue;
        if (has == NO_SLOT || needs == NO_SLOT)
            return fail(error, "It has the bindings %s, but the pipeline's layout has %s.",
                        binding_table_describe(given).text, binding_table_describe(needed).text);
        const BindingSlot *a = &given->slots[has], *b = &needed->slots[needs];
        if (!memcmp(a, b, sizeof *a)) continue;
        const char *member = a->visibility != b->visibility   ? "visibility"
                             : a->is_dynamic != b->is_dynamic ? "hasDynamicOffset"
                             : a->min_size != b->min_size     ? "minBindingSize"
                                                              : "kind";
        return fail(error, "Binding %u is %s there and %s in the pipeline, and they differ in %s.",
                    binding, binding_slot_describe(a).text, binding_slot_describe(b).text, member);
    }
}

bool bindings_explain_group(BindingEncoder *encoder, uint32_t index) {
    Error *error = &encoder->encoder.error;
    const Pipeline *pipeline = encoder->pipeline;
    WGPUBindGroup group = encoder->groups[index];
    const BindingTable *needed = pipeline->layout->groups[index]->table;
    ShaderVariable used = {0};
    for (uint32_t i = 0; i < needed->slot_count && !used.variable; i++)
        used = stages_find_used(pipeline->stages, index, needed->slots[i].binding);
    const char *joint = used.variable ? " for " : "";
    Sentence variable =
        used.variable ? variable_describe(used.module, used.variable) : (Sentence){""};
    if (!group)
        return fail(error,
                    "%s needs group %u%s%s, but none is set. Call setBindGroup(%u, ...) first.",
                    NAME(pipeline), index, joint, variable.text, index);

    if (group->layout->origin != pipeline->origin)
        (void)fail(error, "An automatic layout suits only the pipeline that it came from.");
    else
        (void)layouts_explain_difference(error, group, needed);
    error_prefix(error, "%s needs group %u%s%s, but %s was created with %s, which does not match. ",
                 NAME(pipeline), index, joint, variable.text, NAME(group),
                 layout_describe(group->layout).text);
    text_format(&error->message,
                " Create the group with this pipeline's getBindGroupLayout(%u), or give the "
                "pipelines that share it one explicit layout.",
                index);
    return false;
}

bool bindings_explain_late_size(BindingEncoder *encoder, uint32_t index, const LateSize *late) {
    Error *error = &encoder->encoder.error;
    WGPUBindGroup group = encoder->groups[index];
    uint32_t binding = group->layout->table->slots[late->slot].binding;
    ShaderVariable used = stages_find_used(encoder->pipeline->stages, index, binding);
    (void)binding_explain_size(error, &group->resources[late->slot], used.variable, late->size);
    error_prefix(error, "Binding %u of %s, which %s reads as %s: ", binding, NAME(group),
                 NAME(encoder->pipeline), variable_describe(used.module, used.variable).text);
    return false;
}

static ALWAYS_INLINE bool dynamic_offsets_check(Error *error, WGPUBindGroup group,
                                                const uint32_t *offsets) {
    const BindingSlot *slots = group->layout->table->slots;
    for (uint32_t i = 0; i < group->dynamic_count; i++) {
        const BoundResource *bound = &group->resources[i];
        uint64_t room = bound->buffer->size - bound->offset - bound->size;
        if (binding_check_alignment(error, group->object.device, &slots[i], bound->buffer,
                                    "dynamic offset", offsets[i]) &&
            (offsets[i] <= room ||
             fail(error,
                  "The dynamic offset is %u, but %" PRIu64 " bytes are bound at offset %" PRIu64
                  " of the %" PRIu64 " in %s, so it can be at most %" PRIu64
                  ". In the bind group, give the size of one element.",
                  offsets[i], bound->size, bound->offset, bound->buffer->size, NAME(bound->buffer),
                  room)))
            continue;
        error_prefix(error, "Binding %u of %s: ", slots[i].binding, NAME(group));
        return false;
    }
    return true;
}

COLD static bool offset_count_explain(Error *error, WGPUBindGroup group, size_t count) {
    return fail(error,
                "%zu dynamic offsets were given, but %s takes %u. Give one for each entry with "
                "hasDynamicOffset, in order of binding number.",
                count, group ? NAME(group) : "a null group", group ? group->dynamic_count : 0);
}

// `render` is NULL in a compute pass, where binding alone adds nothing to a usage scope.
static ALWAYS_INLINE bool set_bind_group(BindingEncoder *encoder, RenderEncoder *render,
                                         uint32_t index, WGPUBindGroup group, size_t count,
                                         const uint32_t *offsets) {
    Error *error = &encoder->encoder.error;
    WGPUDevice device = encoder->encoder.object.device;
    if (UNLIKELY(index >= device->limits.maxBindGroups))
        return fail(error, "The index is %u, but must be below maxBindGroups (%u).", index,
                    device->limits.maxBindGroups);
    if (group && !object_check(error, device, group, "bind group")) return false;
    if (UNLIKELY(count != (group ? group->dynamic_count : 0U)))
        return offset_count_explain(error, group, count);
    if (count && !(array_check(error, offsets, count, "dynamicOffsets") &&
                   dynamic_offsets_check(error, group, offsets)))
        return false;

    bool is_new = group != encoder->groups[index], has_moved = false;
    for (size_t i = 0; i < count; i++) {
        has_moved |= encoder->offsets[index][i] != offsets[i];
        encoder->offsets[index][i] = offsets[i];
    }
    if (!is_new && !has_moved) return true;
    encoder->groups[index] = group;
    // Offsets alone matter to a draw only where writable ranges could overlap.
    if (is_new || group->has_writable) encoder->stale |= 1U << index;
    if (!group) return true;

    CommandList *list = encoder->encoder.list;
    SetBindGroup *command = command_append(list, COMMAND_SET_BIND_GROUP, index,
                                           sizeof *command + count * sizeof *offsets);
    command->offset_count = (uint32_t)count;
    command->group = group;
    for (size_t i = 0; i < count; i++) command->offsets[i] = offsets[i];
    if (!is_new) return true;
    command_list_hold(list, group);
    if (!render) return true;
    render->bind_count++;
    scope_add_group(render, group);
    return true;
}

static bool set_immediates(BindingEncoder *encoder, uint32_t offset, const void *data,
                           size_t size) {
    Error *error = &encoder->encoder.error;
    uint32_t limit = encoder->encoder.object.device->limits.maxImmediateSize;
    if (!check_multiple(error, "offset", offset, 4) || !check_multiple(error, "size", size, 4) ||
        !array_check(error, data, size, "data"))
        return false;
    if (!range_fits(offset, size, limit))
        return fail(error,
                    "%zu bytes at offset %u do not fit in maxImmediateSize (%u). Move some of the "
                    "data to a uniform buffer.",
                    size, offset, limit);
    if (!size) return true;
    encoder->immediate_slots |= ((1U << size / 4) - 1) << offset / 4;
    SetImmediates *command =
        command_append(encoder->encoder.list, COMMAND_SET_IMMEDIATES, 0, sizeof *command + size);
    command->offset = (uint16_t)offset;
    command->size = (uint16_t)size;
    memcpy(command->data, data, size);
    return true;
}

#define BINDING_COMMANDS(Name, render)                                                        \
    void wgpu##Name##SetBindGroup(WGPU##Name self, uint32_t index, WGPUBindGroup group,       \
                                  size_t count, const uint32_t *offsets) {                    \
        ENCODE((Encoder *)self, "setBindGroup",                                               \
               set_bind_group((BindingEncoder *)self, render, index, group, count, offsets)); \
    }                                                                                         \
    void wgpu##Name##SetImmediates(WGPU##Name self, uint32_t offset, const void *data,        \
                                   size_t size) {                                             \
        ENCODE((Encoder *)self, "setImmediates",                                              \
               set_immediates((BindingEncoder *)self, offset, data, size));                   \
    }
BINDING_COMMANDS(ComputePassEncoder, NULL)
BINDING_COMMANDS(RenderPassEncoder, &self->render)
BINDING_COMMANDS(RenderBundleEncoder, &self->render)

bool indirect_buffer_check(Encoder *encoder, WGPUBuffer buffer, uint64_t offset, uint64_t size) {
    Error *error = &encoder->error;
    return buffer_check(error, encoder->object.device, buffer, "indirect buffer",
                        WGPUBufferUsage_Indirect) &&
           check_multiple(error, "indirect offset", offset, 4) &&
           buffer_check_range(error, buffer, offset, size);
}
