// Bind groups: one pooled block each, validated once.
#include "api/bind_group.h"

#include "api/buffer.h"
#include "api/group_pool.h"
#include "api/layout.h"
#include "api/texel_copy.h"
#include "core/enum_names.h"

// The entry of the layout that a resource is being checked for.
typedef struct {
    WGPUDevice device;
    WGPUBindGroupLayout layout;
    const BindingSlot *slot;
} Target;

static ShaderVariable layout_find_variable(WGPUBindGroupLayout layout, uint32_t binding) {
    return layout->origin ? stages_find_used(layout->origin->stages, layout->origin_group, binding)
                          : (ShaderVariable){0};
}

bool binding_explain_size(Error *error, const BoundResource *bound,
                          const sheaf_wgsl_binding *variable, uint64_t needed) {
    bool is_buffer_small = !range_fits(bound->offset, needed, bound->buffer->size);
    return fail(error,
                "%" PRIu64 " bytes of %s are bound, but %s%s needs %" PRIu64
                ". %s at least %" PRIu64 " bytes.",
                bound->size, NAME(bound->buffer), variable ? "the type " : "minBindingSize",
                variable ? variable->type->name : "", needed,
                is_buffer_small ? "Create the buffer with" : "Bind",
                is_buffer_small ? bound->offset + needed : needed);
}

bool binding_explain_alignment(Error *error, const BindingSlot *slot, WGPUBuffer buffer,
                               const char *name, uint64_t offset, uint32_t alignment) {
    return fail(error,
                "The %s into %s is %" PRIu64 ", which is not a multiple of "
                "min%sBufferOffsetAlignment (%u). Use %" PRIu64 " or %" PRIu64
                ", and space the data %u bytes apart.",
                name, NAME(buffer), offset,
                slot->kind == BINDING_UNIFORM_BUFFER ? "Uniform" : "Storage", alignment,
                offset - offset % alignment, align_up(offset, alignment), alignment);
}

COLD static bool size_explain(Error *error, const Target *target, const BoundResource *bound) {
    const sheaf_wgsl_binding *variable =
        layout_find_variable(target->layout, target->slot->binding).variable;
    return binding_explain_size(error, bound, variable, target->slot->min_size);
}

static bool bind_buffer(Error *error, const Target *target, const WGPUBindGroupEntry *entry,
                        BoundResource *bound) {
    const WGPULimits *limits = &target->device->limits;
    WGPUBuffer buffer = entry->buffer;
    bool is_uniform = target->slot->kind == BINDING_UNIFORM_BUFFER;
    if (!buffer_check(error, target->device, buffer, "buffer",
                      is_uniform ? WGPUBufferUsage_Uniform : WGPUBufferUsage_Storage))
        return false;
    uint64_t offset = entry->offset, size = buffer_resolve_size(buffer, offset, entry->size);
    uint64_t max_size =
        is_uniform ? limits->maxUniformBufferBindingSize : limits->maxStorageBufferBindingSize;
    *bound = (BoundResource){.buffer = buffer, .offset = offset, .size = size};

    if (!binding_check_alignment(error, target->device, target->slot, buffer, "offset", offset) ||
        !buffer_check_range(error, buffer, offset, size))
        return false;
    if (!size)
        return fail(error,
                    "The bound range of %s is empty. Give a size; in C, WGPU_WHOLE_SIZE binds the "
                    "rest of the buffer.",
                    NAME(buffer));
    if (size < target->slot->min_size) return size_explain(error, target, bound);
    if (size > max_size)
        return fail(
            error,
            "%" PRIu64 " bytes of %s are bound, above max%sBufferBindingSize (%" PRIu64
            "). Give a smaller size, or require a higher limit when you request the device.",
            size, NAME(buffer), is_uniform ? "Uniform" : "Storage", max_size);
    return is_uniform || check_multiple(error, "bound size of a storage buffer", size, 4);
}

static bool bind_sampler(Error *error, const Target *target, WGPUSampler sampler) {
    if (!object_check(error, target->device, sampler, "sampler")) return false;
    WGPUSamplerBindingType type = target->slot->type;
    if (sampler->is_comparison != (type == WGPUSamplerBindingType_Comparison))
        return fail(error, "It is %s, but %s has %s compare function. %s",
                    binding_slot_describe(target->slot).text, NAME(sampler),
                    sampler->is_comparison ? "a" : "no",
                    sampler->is_comparison ? "Leave compare out." : "Set compare.");
    if (sampler->is_filtering && type == WGPUSamplerBindingType_NonFiltering)
        return fail(error,
                    "It is a \"non-filtering\" sampler, but %s filters. Set all three of its "
                    "filters to \"nearest\".",
                    NAME(sampler));
    return true;
}

static bool view_check_shape(Error *error, const Target *target, WGPUTextureView view,
                             WGPUTextureViewDimension dimension, WGPUTextureUsage usage) {
    if (!texture_check_has_usage(error, view, view->usage, usage)) return false;
    if (view->dimension != dimension)
        return fail(error, "It is %s, but %s is \"%s\". Create the view with the dimension \"%s\".",
                    binding_slot_describe(target->slot).text, NAME(view),
                    texture_view_dimension_name(view->dimension),
                    texture_view_dimension_name(dimension));
    if ((view->texture->sample_count > 1) != target->slot->is_multisampled)
        return fail(error,
                    "It is %s, but %s has a sampleCount of %u. Change one to match the other.",
                    binding_slot_describe(target->slot).text, NAME(view->texture),
                    view->texture->sample_count);
    if (target->slot->kind != BINDING_TEXTURE && view->subresources.level_count != 1)
        return fail(error, "It is %s, but %s has %u mip levels. Create the view with just one.",
                    binding_slot_describe(target->slot).text, NAME(view),
                    view->subresources.level_count);
    return true;
}

static bool bind_sampled_texture(Error *error, const Target *target, WGPUTextureView view) {
    const BindingSlot *slot = target->slot;
    if (!view_check_shape(error, target, view, slot->dimension, WGPUTextureUsage_TextureBinding))
        return false;
    if (view->subresources.aspects & (view->subresources.aspects - 1))
        return fail(error,
                    "%s has both depth and stencil, and a shader reads one. Create the view with "
                    "the aspect \"depth-only\" or \"stencil-only\".",
                    NAME(view));
    WGPUTextureSampleType best = format_get(view->format)->sample_type;
    if (best == WGPUTextureSampleType_Float &&
        !(format_capabilities(target->device, view->format) & FORMAT_FILTERABLE))
        best = WGPUTextureSampleType_UnfilterableFloat;
    if (slot->type == best ||
        (slot->type == WGPUTextureSampleType_UnfilterableFloat &&
         (best == WGPUTextureSampleType_Float || best == WGPUTextureSampleType_Depth)))
        return true;
    return fail(error,
                "It is %s, but %s is \"%s\", whose sample type is \"%s\". Use that sampleType in "
                "an explicit layout, or a texture of another format.",
                binding_slot_describe(slot).text, NAME(view), texture_format_name(view->format),
                texture_sample_type_name(best));
}

static bool bind_storage_texture(Error *error, const Target *target, WGPUTextureView view) {
    const BindingSlot *slot = target->slot;
    if (!view_check_shape(error, target, view, slot->dimension, WGPUTextureUsage_StorageBinding))
        return false;
    if (view->format != slot->format)
        return fail(error, "It is %s, but %s is \"%s\". Change one to match the other.",
                    binding_slot_describe(slot).text, NAME(view),
                    texture_format_name(view->format));
    return !view->is_swizzled ||
           fail(error, "%s is swizzled, which a storage texture cannot be. Use \"rgba\".",
                NAME(view));
}

static bool bind_external_texture(Error *error, const Target *target, WGPUTextureView view) {
    if (!view_check_shape(error, target, view, WGPUTextureViewDimension_2D,
                          WGPUTextureUsage_TextureBinding))
        return false;
    return view->format == WGPUTextureFormat_RGBA8Unorm ||
           view->format == WGPUTextureFormat_BGRA8Unorm ||
           view->format == WGPUTextureFormat_RGBA16Float ||
           fail(
               error,
               "It is an external texture, but %s is \"%s\". Use \"rgba8unorm\", \"bgra8unorm\" or "
               "\"rgba16float\".",
               NAME(view), texture_format_name(view->format));
}

COLD static bool kind_explain(Error *error, const Target *target, const WGPUBindGroupEntry *entry,
                              int given) {
    const char *needed = binding_kind_is_buffer(target->slot->kind) ? "buffer"
                         : target->slot->kind == BINDING_SAMPLER    ? "sampler"
                                                                    : "texture view";
    const char *found = given > 1            ? "several resources"
                        : entry->buffer      ? "a buffer"
                        : entry->sampler     ? "a sampler"
                        : entry->textureView ? "a texture view"
                                             : "no resource";
    return fail(error, "It is %s, but the entry gives %s. Give one %s.",
                binding_slot_describe(target->slot).text, found, needed);
}

static bool entry_resolve(Error *error, const Target *target, const WGPUBindGroupEntry *entry,
                          BoundResource *bound) {
    BindingKind kind = target->slot->kind;
    void *object = binding_kind_is_buffer(kind) ? (void *)entry->buffer
                   : kind == BINDING_SAMPLER    ? (void *)entry->sampler
                                                : (void *)entry->textureView;
    int given = !!entry->buffer + !!entry->sampler + !!entry->textureView;
    if (!chain_check_empty(error, entry->nextInChain, "WGPUBindGroupEntry")) return false;
    if (UNLIKELY(!object || given != 1)) return kind_explain(error, target, entry, given);
    if (binding_kind_is_buffer(kind)) return bind_buffer(error, target, entry, bound);
    bound->object = object;
    if (kind == BINDING_SAMPLER) return bind_sampler(error, target, object);
    if (!object_check(error, target->device, object, "texture view")) return false;
    return kind == BINDING_TEXTURE           ? bind_sampled_texture(error, target, object)
           : kind == BINDING_STORAGE_TEXTURE ? bind_storage_texture(error, target, object)
                                             : bind_external_texture(error, target, object);
}

// Starts the message with the binding, and with its variable where a shader is known.
COLD static bool binding_blame(Error *error, WGPUBindGroupLayout layout, uint32_t binding) {
    ShaderVariable used = layout_find_variable(layout, binding);
    if (used.variable)
        error_prefix(error, "Binding %u, %s: ", binding,
                     variable_describe(used.module, used.variable).text);
    else
        error_prefix(error, "Binding %u of %s: ", binding, NAME(layout));
    return false;
}

COLD static bool extra_entry_explain(Error *error, WGPUBindGroupLayout layout, uint32_t binding) {
    ShaderVariable declared = {0};
    if (layout->origin)
        declared = stages_find_declared(layout->origin->stages, layout->origin_group, binding);
    if (declared.variable)
        return fail(error,
                    "Binding %u, %s, is declared but no entry point of the pipeline uses it, so it "
                    "was dropped from %s. Remove this entry, use the variable (`_ = %s%s;` is "
                    "enough), or give the pipeline an explicit layout.",
                    binding, variable_describe(declared.module, declared.variable).text,
                    layout_describe(layout).text, declared.variable->layout.buffer.type ? "&" : "",
                    declared.variable->name);
    return fail(
        error,
        "There is no binding %u in %s (it has %s). Remove this entry, or correct its number.",
        binding, layout_describe(layout).text, binding_table_describe(layout->table).text);
}

COLD static bool missing_entry_explain(Error *error, WGPUBindGroup group, size_t given) {
    const BindingTable *table = group->layout->table;
    uint32_t i = 0;
    while (group->resources[i].object) i++;
    (void)fail(error, "It has no entry: %zu of the %u in %s were given. Add one with %s.", given,
               table->slot_count, layout_describe(group->layout).text,
               binding_slot_describe(&table->slots[i]).text);
    return binding_blame(error, group->layout, table->slots[i].binding);
}

// Fills in the group's resources, without references.
static bool entries_resolve(Error *error, WGPUBindGroup group,
                            const WGPUBindGroupDescriptor *descriptor) {
    WGPUBindGroupLayout layout = group->layout;
    const BindingTable *table = layout->table;
    for (uint32_t i = 0; i < table->slot_count; i++) group->resources[i].object = NULL;
    for (size_t i = 0; i < descriptor->entryCount; i++) {
        const WGPUBindGroupEntry *entry = &descriptor->entries[i];
        uint32_t index = binding_table_find(table, entry->binding);
        if (index == NO_SLOT) return extra_entry_explain(error, layout, entry->binding);
        if (group->resources[index].object)
            return fail(error, "Binding %u appears twice. Give each entry its own number.",
                        entry->binding);
        Target target = {layout->object.device, layout, &table->slots[index]};
        if (!entry_resolve(error, &target, entry, &group->resources[index]))
            return binding_blame(error, layout, entry->binding);
        if (entry->size == WGPU_WHOLE_SIZE && index < 32) group->whole_slots |= 1U << index;
    }
    return descriptor->entryCount == table->slot_count ||
           missing_entry_explain(error, group, descriptor->entryCount);
}

static bool group_repeats_storage(WGPUBindGroup group, const BindingTable *table) {
    for (uint32_t i = 0; i < table->slot_count; i++) {
        if (!table->slots[i].is_writable) continue;
        const Resource *written = bound_resource_get(&table->slots[i], &group->resources[i]);
        for (uint32_t j = 0; j < table->slot_count; j++)
            if (j != i && bound_resource_get(&table->slots[j], &group->resources[j]) == written)
                return true;
    }
    return false;
}

// Takes the references, and notes what passes will have to track.
static void group_adopt_resources(WGPUBindGroup group) {
    const BindingTable *table = group->layout->table;
    object_retain(group->layout);
    for (uint32_t i = 0; i < table->slot_count; i++) {
        const BindingSlot *slot = &table->slots[i];
        const Resource *resource = bound_resource_get(slot, &group->resources[i]);
        Object *object = object_retain(group->resources[i].object);
        atomic_store_explicit(&object->was_in_group, true, memory_order_relaxed);
        if (!resource) continue;
        group->has_storage |= resource->is_storage;
        if (resource_is_attachable(resource))
            group->attachable_filter |= texture_filter_bit(resource);
    }
    group->has_writable = table->has_writable;
    group->repeats_storage = table->has_writable && group_repeats_storage(group, table);
}

static WGPUBindGroup bind_group_create(Error *error, WGPUDevice device,
                                       const WGPUBindGroupDescriptor *descriptor) {
    WGPUBindGroupLayout layout = descriptor->layout;
    if (!chain_check_empty(error, descriptor->nextInChain, "WGPUBindGroupDescriptor") ||
        !array_check(error, descriptor->entries, descriptor->entryCount, "entries") ||
        !object_check(error, device, layout, "layout"))
        return NULL;
    WGPUBindGroup blank = NULL, group = group_pool_take(descriptor, &blank);
    if (group) return group;
    if (!blank) {
        (void)fail_host_memory(error);
        return NULL;
    }
    if (!entries_resolve(error, blank, descriptor)) {
        group_pool_give_back(blank);
        return NULL;
    }
    group_adopt_resources(blank);
    return blank;
}

WGPUBindGroup wgpuDeviceCreateBindGroup(WGPUDevice device,
                                        const WGPUBindGroupDescriptor *descriptor) {
    Error error = {0};
    WGPUBindGroup group = bind_group_create(&error, device, descriptor);
    if (LIKELY(group)) {
        if (descriptor->label.data && descriptor->label.length)
            object_set_label(group, descriptor->label);
        return group;
    }
    // An invalid group is an ordinary object, with no layout.
    group = object_create(device, OBJECT_BIND_GROUP, sizeof *group, descriptor->label);
    if (group) return object_conclude(group, &error, "createBindGroup");
    error_finish(&error);
    return object_placeholder(device, OBJECT_BIND_GROUP);
}

// A valid group goes to group_pool_keep instead, and an invalid one holds nothing.
void bind_group_finish(WGPUBindGroup group) {
    (void)group;
}
