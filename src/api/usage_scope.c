#include "api/usage_scope.h"

static const Subresources whole_buffer = {.aspects = 1, .level_count = 1, .layer_count = 1};

static Use binding_use(const BindingSlot *slot, const BoundResource *bound) {
    bool has_view = !binding_kind_is_buffer(slot->kind) && slot->kind != BINDING_SAMPLER;
    return (Use){bound_resource_get(slot, bound),
                 has_view ? bound->view->subresources : whole_buffer, slot->kind,
                 slot->is_writable};
}

void scope_list_group(CommandList *list, WGPUBindGroup group) {
    const BindingTable *table = group->layout->table;
    for (uint32_t i = 0; i < table->slot_count; i++) {
        Use use = binding_use(&table->slots[i], &group->resources[i]);
        if (use.resource && (use.resource->is_storage || resource_is_attachable(use.resource)))
            command_list_push(list, uses, use);
    }
}

void scope_add_buffer_use(CommandList *list, WGPUBuffer buffer, uint8_t kind) {
    list->storage.is_used |= buffer->resource.is_storage;
    command_list_push(list, uses, (Use){&buffer->resource, whole_buffer, kind, false});
}

static const char *use_name(const Use *use) {
    static const char *const names[] = {
        [BINDING_UNIFORM_BUFFER] = "a uniform buffer",
        [BINDING_STORAGE_BUFFER] = "a writable storage buffer",
        [BINDING_READ_ONLY_STORAGE_BUFFER] = "a read-only storage buffer",
        [BINDING_TEXTURE] = "a sampled texture",
        [BINDING_STORAGE_TEXTURE] = "a writable storage texture",
        [BINDING_EXTERNAL_TEXTURE] = "an external texture",
        [USE_VERTEX] = "a vertex buffer",
        [USE_INDEX] = "an index buffer",
        [USE_INDIRECT] = "an indirect buffer",
    };
    return use->kind == BINDING_STORAGE_TEXTURE && !use->is_writable ? "a read-only storage texture"
                                                                     : names[use->kind];
}

COLD static bool conflict_explain(Error *error, const Use *use, const char *other,
                                  const char *scope) {
    return fail(
        error,
        "%s is used both as %s and as %s in one %s, which could race. Use two resources, or "
        "split the %s in two.",
        NAME(use->resource), use_name(use), other, scope, scope);
}

static bool uses_meet(const Use *a, const Use *b) {
    return a->resource == b->resource && subresources_overlap(a->subresources, b->subresources);
}

// By resource, then writable first. Zero for uses that mean the same.
static int uses_compare(const void *left, const void *right) {
    const Use *a = left, *b = right;
    if (a->resource != b->resource) return (uintptr_t)a->resource < (uintptr_t)b->resource ? -1 : 1;
    Subresources x = a->subresources, y = b->subresources;
    int differences[] = {b->is_writable - a->is_writable,
                         x.base_layer - y.base_layer,
                         x.layer_count - y.layer_count,
                         x.base_level - y.base_level,
                         x.level_count - y.level_count,
                         x.aspects - y.aspects,
                         a->kind - b->kind};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i]) return differences[i];
    return 0;
}

// Sorts the uses and drops repeats. Returns how many are left.
static uint32_t uses_condense(Use *uses, uint32_t count) {
    qsort(uses, count, sizeof *uses, uses_compare);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < count; i++)
        if (uses_compare(&uses[kept - 1], &uses[i])) uses[kept++] = uses[i];
    return kept;
}

static bool uses_check_writes(Error *error, const Use *uses, uint32_t count, const char *scope) {
    for (const Use *use = uses, *end = uses + count; use < end; use++)
        for (const Use *other = use + 1;
             use->is_writable && other < end && other->resource == use->resource; other++)
            if (!other->is_writable && uses_meet(use, other))
                return conflict_explain(error, use, use_name(other), scope);
    return true;
}

static bool view_check_unused(Error *error, WGPUTextureView view, Subresources subresources,
                              bool is_written, const Use *uses, uint32_t count) {
    Use attachment = {.resource = &view->texture->resource, .subresources = subresources};
    if (!(view->texture->usage &
          (WGPUTextureUsage_TextureBinding | WGPUTextureUsage_StorageBinding)))
        return true;
    for (const Use *use = uses; use < uses + count; use++)
        if (uses_meet(use, &attachment) && (is_written || use->is_writable))
            return conflict_explain(error, use, "an attachment", "render pass");
    return true;
}

bool scope_validate(Error *error, CommandList *list, uint32_t begin, const BeginRenderPass *pass) {
    // A bundle lists everything, once each, since any pass that executes it may write.
    bool needs_order = !pass || list->storage.is_written;
    if (needs_order)
        array_for_each (group, &list->storage_groups) scope_list_group(list, *group);
    list->storage_groups.count = 0;
    uint32_t count = list->uses.count - begin;
    if (!count) return true;
    Use *uses = list->uses.items + begin;
    if (needs_order) {
        count = uses_condense(uses, count);
        list->uses.count = begin + count;
        if (!uses_check_writes(error, uses, count, pass ? "render pass" : "bundle")) return false;
    }
    for (uint32_t i = 0; pass && i < pass->attachment_count; i++) {
        const Attachment *attachment = &pass->attachments[i];
        WGPUTextureView target = attachment->resolve_target;
        if (!view_check_unused(error, attachment->view, attachment_subresources(attachment),
                               attachment->load_op, uses, count) ||
            (target && !view_check_unused(error, target, target->subresources, true, uses, count)))
            return false;
    }
    return true;
}

// A slot of one of the encoder's current groups.
typedef struct {
    uint32_t group, index;
    const BindingSlot *slot;
    const BoundResource *bound;
} Place;

static Place place_get(const BindingEncoder *encoder, uint32_t group, uint32_t index) {
    return (Place){group, index, &encoder->groups[group]->layout->table->slots[index],
                   &encoder->groups[group]->resources[index]};
}

static uint64_t place_offset(const BindingEncoder *encoder, Place place) {
    return place.bound->offset +
           (place.slot->is_dynamic ? encoder->offsets[place.group][place.index] : 0);
}

// Both hold the same resource, and `written` is writable.
static bool places_check(BindingEncoder *encoder, Place written, Place other) {
    Error *error = &encoder->encoder.error;
    Use a = binding_use(written.slot, written.bound), b = binding_use(other.slot, other.bound);
    if (!uses_meet(&a, &b)) return true;
    if (!b.is_writable)
        return encoder->encoder.object.type != OBJECT_COMPUTE_PASS_ENCODER ||
               conflict_explain(error, &a, use_name(&b), "dispatch");
    if (!(written.slot->visibility & other.slot->visibility)) return true;
    if (a.kind == BINDING_STORAGE_BUFFER) {
        uint64_t first = place_offset(encoder, written), second = place_offset(encoder, other);
        if (first >= second + other.bound->size || second >= first + written.bound->size)
            return true;
    }
    return fail(error,
                "The same part of %s is writable through both @group(%u) @binding(%u) and "
                "@group(%u) @binding(%u). Bind parts that do not overlap.",
                NAME(a.resource), written.group, written.slot->binding, other.group,
                other.slot->binding);
}

static bool place_check_against(BindingEncoder *encoder, Place written, uint32_t groups) {
    const Resource *resource = bound_resource_get(written.slot, written.bound);
    bits_for_each (group, groups)
        for (uint32_t i = 0; i < encoder->groups[group]->layout->table->slot_count; i++) {
            Place other = place_get(encoder, group, i);
            if (bound_resource_get(other.slot, other.bound) == resource &&
                (group != written.group || i != written.index) &&
                !places_check(encoder, written, other))
                return false;
        }
    return true;
}

bool scope_check_bound_groups(BindingEncoder *encoder) {
    uint32_t tracked = 0;
    bits_for_each (group, encoder->pipeline->group_mask)
        tracked |= (uint32_t)encoder->groups[group]->has_storage << group;
    bits_for_each (group, tracked) {
        WGPUBindGroup bound = encoder->groups[group];
        uint32_t others = bound->repeats_storage ? tracked : tracked & ~(1U << group);
        for (uint32_t i = 0; others && i < bound->layout->table->slot_count; i++) {
            Place place = place_get(encoder, group, i);
            if (place.slot->is_writable && !place_check_against(encoder, place, others))
                return false;
        }
    }
    return true;
}

bool scope_check_indirect_dispatch(BindingEncoder *encoder, WGPUBuffer buffer) {
    bits_for_each (group, buffer->resource.is_storage ? encoder->pipeline->group_mask : 0)
        for (uint32_t i = 0; i < encoder->groups[group]->layout->table->slot_count; i++) {
            Place place = place_get(encoder, group, i);
            Use use = binding_use(place.slot, place.bound);
            if (use.is_writable && use.resource == &buffer->resource)
                return conflict_explain(&encoder->encoder.error, &use, "an indirect buffer",
                                        "dispatch");
        }
    return true;
}
