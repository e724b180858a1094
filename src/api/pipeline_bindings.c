#include "api/pipeline_bindings.h"

#include "api/layout.h"
#include "api/object.h"
#include "core/enum_names.h"

static const char *stage_name(WGPUShaderStage stage) {
    return stage == WGPUShaderStage_Vertex     ? "VERTEX"
           : stage == WGPUShaderStage_Fragment ? "FRAGMENT"
                                               : "COMPUTE";
}

// The slot that the variable calls for, in that stage alone.
static bool variable_resolve(Error *error, const PipelineStage *stage,
                             const sheaf_wgsl_binding *variable, BindingSlot *slot) {
    WGPUDevice device = stage->module->object.device;
    WGPUBindGroupLayoutEntry entry = variable->layout;
    entry.binding = variable->binding;
    entry.visibility = stage->entry_point->stage;
    if (variable->group >= device->limits.maxBindGroups)
        return fail(error,
                    "Group numbers must be below maxBindGroups (%u). Renumber it, or require a "
                    "higher limit when you request the device.",
                    device->limits.maxBindGroups);
    return binding_slot_resolve(error, device, &entry, variable->is_external_texture, slot);
}

COLD static bool variable_blame(Error *error, const PipelineStage *stage,
                                const sheaf_wgsl_binding *variable) {
    error_prefix(error,
                 "%s at @group(%u) @binding(%u): ", variable_describe(stage->module, variable).text,
                 variable->group, variable->binding);
    return false;
}

static bool sample_type_is_float(uint8_t type) {
    return type == WGPUTextureSampleType_Float || type == WGPUTextureSampleType_UnfilterableFloat;
}

// Whether a layout's slot can serve a variable's, sizes and stages aside.
static bool slot_serves(const BindingSlot *given, const BindingSlot *needed) {
    if (given->kind != needed->kind || given->dimension != needed->dimension ||
        given->format != needed->format || given->is_multisampled != needed->is_multisampled)
        return false;
    if (given->type == needed->type) return true;
    switch (given->kind) {
    case BINDING_SAMPLER:
        return given->type == WGPUSamplerBindingType_NonFiltering &&
               needed->type == WGPUSamplerBindingType_Filtering;
    case BINDING_TEXTURE:
        return sample_type_is_float(given->type) && sample_type_is_float(needed->type);
    default:
        return given->type == WGPUStorageTextureAccess_ReadWrite &&
               needed->type == WGPUStorageTextureAccess_WriteOnly;
    }
}

typedef struct {
    ARRAY(BindingSlot) slots;
} GroupDraft;

static BindingSlot *draft_find(GroupDraft *draft, uint32_t binding) {
    array_for_each (slot, &draft->slots)
        if (slot->binding == binding) return slot;
    return NULL;
}

static bool draft_add(Error *error, GroupDraft *draft, BindingSlot slot) {
    BindingSlot *earlier = draft_find(draft, slot.binding);
    if (!earlier) return array_push(&draft->slots, slot) || fail_host_memory(error);
    if (!slot_serves(earlier, &slot))
        return fail(error,
                    "It is %s, but the other stage has %s there. Give one of them another binding "
                    "number.",
                    binding_slot_describe(&slot).text, binding_slot_describe(earlier).text);
    earlier->visibility |= slot.visibility;
    earlier->min_size = MAX(earlier->min_size, slot.min_size);
    return true;
}

static bool drafts_add_stage(Error *error, GroupDraft *drafts, const PipelineStage *stage) {
    const sheaf_wgsl_entry_point *entry_point = stage->entry_point;
    for (size_t i = 0; i < entry_point->binding_count; i++) {
        const sheaf_wgsl_binding *variable = entry_point->bindings[i];
        BindingSlot slot;
        if (!variable_resolve(error, stage, variable, &slot) ||
            !draft_add(error, &drafts[variable->group], slot))
            return variable_blame(error, stage, variable);
    }
    for (size_t i = 0; i < entry_point->sampling_count; i++) {
        const sheaf_wgsl_binding *texture = entry_point->samplings[i].texture;
        BindingSlot *slot = draft_find(&drafts[texture->group], texture->binding);
        if (slot->type == WGPUTextureSampleType_UnfilterableFloat)
            slot->type = WGPUTextureSampleType_Float;
    }
    return true;
}

static bool layout_add_group(Error *error, Pipeline *pipeline, uint32_t index, GroupDraft *draft) {
    WGPUDevice device = pipeline->object.device;
    WGPUBindGroupLayout *groups = pipeline->layout->groups;
    BindingTable *table =
        binding_table_intern(error, device, draft->slots.items, draft->slots.count);
    if (!table) return false;
    // Within one pipeline, groups with equal entries are interchangeable.
    uint64_t identity = device_new_identity(device);
    for (uint32_t i = 0; i < index; i++)
        if (groups[i] && groups[i]->table == table) identity = groups[i]->identity;
    groups[index] = bind_group_layout_create(device, table, identity, pipeline->origin, index);
    return groups[index] || fail_host_memory(error);
}

// The specification's default pipeline layout.
static bool layout_derive(Error *error, Pipeline *pipeline) {
    WGPUPipelineLayout layout = pipeline->layout = object_create(
        pipeline->object.device, OBJECT_PIPELINE_LAYOUT, sizeof *layout, (WGPUStringView){0});
    pipeline->origin = layout_origin_create(pipeline);
    if (!layout || !pipeline->origin) return fail_host_memory(error);
    GroupDraft drafts[MAX_BIND_GROUPS] = {0};
    bool is_valid = true;
    for (int i = 0; is_valid && i < MAX_PIPELINE_STAGES && pipeline->stages[i].module; i++) {
        const sheaf_wgsl_type *immediate = pipeline->stages[i].entry_point->immediate;
        if (immediate)
            layout->immediate_size =
                MAX(layout->immediate_size, (uint32_t)align_up(immediate->size, 4));
        is_valid = drafts_add_stage(error, drafts, &pipeline->stages[i]);
    }
    for (uint32_t i = 0; i < MAX_BIND_GROUPS; i++) {
        if (is_valid && drafts[i].slots.count)
            is_valid = layout_add_group(error, pipeline, i, &drafts[i]);
        array_finish(&drafts[i].slots);
    }
    return is_valid && pipeline_layout_build(error, layout);
}

static const BindingSlot *layout_find(WGPUPipelineLayout layout,
                                      const sheaf_wgsl_binding *variable) {
    if (!layout->groups[variable->group]) return NULL;
    const BindingTable *table = layout->groups[variable->group]->table;
    uint32_t index = binding_table_find(table, variable->binding);
    return index == NO_SLOT ? NULL : &table->slots[index];
}

COLD static bool visibility_explain(Error *error, WGPUBindGroupLayout group,
                                    const BindingSlot *slot, WGPUShaderStage stage) {
    Text visibility = {0};
    shader_stage_describe(&visibility, slot->visibility);
    (void)fail(error,
               "The %s stage uses it, but its visibility in %s is %s. Add %s to that entry's "
               "visibility.",
               stage_name(stage), NAME(group), text_string(&visibility), stage_name(stage));
    text_finish(&visibility);
    return false;
}

static bool variable_check(Error *error, WGPUPipelineLayout layout, const PipelineStage *stage,
                           const sheaf_wgsl_binding *variable) {
    BindingSlot needed;
    if (!variable_resolve(error, stage, variable, &needed)) return false;
    WGPUBindGroupLayout group = layout->groups[variable->group];
    const BindingSlot *given = layout_find(layout, variable);
    if (!group)
        return fail(error,
                    "%s has no entries in that group. Add a bind group layout with %s there.",
                    NAME(layout), binding_slot_describe(&needed).text);
    if (!given)
        return fail(error, "%s has no such binding (it has %s). Add an entry for %s.", NAME(group),
                    binding_table_describe(group->table).text, binding_slot_describe(&needed).text);
    if (!(given->visibility & needed.visibility))
        return visibility_explain(error, group, given, needed.visibility);
    if (!slot_serves(given, &needed))
        return fail(error, "It needs %s, but %s has %s. Change one to match the other.",
                    binding_slot_describe(&needed).text, NAME(group),
                    binding_slot_describe(given).text);
    if (given->min_size && given->min_size < needed.min_size)
        return fail(error,
                    "Its type, %s, needs %" PRIu64 " bytes, but minBindingSize in %s is %" PRIu64
                    ". Raise that to %" PRIu64 ".",
                    variable->type->name, needed.min_size, NAME(group), given->min_size,
                    needed.min_size);
    return true;
}

static bool sampling_check(Error *error, WGPUPipelineLayout layout, const PipelineStage *stage,
                           sheaf_wgsl_sampling sampling) {
    const BindingSlot *texture = layout_find(layout, sampling.texture);
    if (layout_find(layout, sampling.sampler)->type != WGPUSamplerBindingType_Filtering ||
        texture->kind != BINDING_TEXTURE || texture->type == WGPUTextureSampleType_Float)
        return true;
    return fail(
        error,
        "Its sample type, \"%s\", cannot be filtered, but it is used with the \"filtering\" "
        "sampler %s. Make that sampler \"non-filtering\" in an explicit layout.",
        texture_sample_type_name(texture->type),
        variable_describe(stage->module, sampling.sampler).text);
}

static bool stage_check(Error *error, const Pipeline *pipeline, const PipelineStage *stage) {
    const sheaf_wgsl_entry_point *entry_point = stage->entry_point;
    WGPUPipelineLayout layout = pipeline->layout;
    for (size_t i = 0; !pipeline->origin && i < entry_point->binding_count; i++)
        if (!variable_check(error, layout, stage, entry_point->bindings[i]))
            return variable_blame(error, stage, entry_point->bindings[i]);
    for (size_t i = 0; i < entry_point->sampling_count; i++)
        if (!sampling_check(error, layout, stage, entry_point->samplings[i]))
            return variable_blame(error, stage, entry_point->samplings[i].texture);
    if (entry_point->immediate && entry_point->immediate->size > layout->immediate_size)
        return fail(
            error,
            "`%s` reads %u bytes of immediate data, but immediateSize in %s is %u. Raise it.",
            entry_point->name, entry_point->immediate->size, NAME(layout), layout->immediate_size);
    return true;
}

// A bit for each 4 bytes of a value at `offset` that are not all padding.
static uint32_t immediate_slots(const sheaf_wgsl_type *type, uint32_t offset) {
    if (type->kind == SHEAF_WGSL_TYPE_SCALAR) return 1U << offset / 4;
    uint32_t slots = 0;
    for (uint32_t i = 0; i < type->count; i++)
        slots |= type->kind == SHEAF_WGSL_TYPE_STRUCT
                     ? immediate_slots(type->members[i].type, offset + type->members[i].offset)
                     : immediate_slots(type->element, offset + i * type->stride);
    return slots;
}

static bool pipeline_list_late_sizes(Error *error, Pipeline *pipeline) {
    ARRAY(LateSize) sizes = {0};
    bool has_room = true;
    for (uint32_t group = 0; group < MAX_BIND_GROUPS; group++) {
        WGPUBindGroupLayout layout = pipeline->layout->groups[group];
        for (uint32_t i = 0; layout && i < layout->table->slot_count; i++) {
            const BindingSlot *slot = &layout->table->slots[i];
            if (!binding_kind_is_buffer(slot->kind) || slot->min_size) continue;
            const sheaf_wgsl_binding *used =
                stages_find_used(pipeline->stages, group, slot->binding).variable;
            if (used)
                has_room &= array_push(&sizes, (LateSize){used->layout.buffer.minBindingSize, i});
        }
        pipeline->late_size_starts[group + 1] = (uint16_t)sizes.count;
    }
    pipeline->late_sizes = sizes.items;
    return has_room || fail_host_memory(error);
}

static bool stage_uses(const PipelineStage *stage, uint32_t group, uint32_t binding) {
    return stages_find_used((PipelineStage[MAX_PIPELINE_STAGES]){*stage}, group, binding).variable;
}

// Once for each layout: a binding that is visible to a stage of this pipeline that never uses it,
// although its other stage does.
static void pipeline_hint_at_visibility(const Pipeline *pipeline) {
    WGPUPipelineLayout layout = pipeline->layout;
    for (int i = 0; i < MAX_PIPELINE_STAGES && pipeline->stages[1].module; i++) {
        const PipelineStage *user = &pipeline->stages[i], *other = &pipeline->stages[1 - i];
        for (size_t j = 0; j < user->entry_point->binding_count; j++) {
            const sheaf_wgsl_binding *variable = user->entry_point->bindings[j];
            WGPUShaderStage idle = other->entry_point->stage;
            if (!(layout_find(layout, variable)->visibility & idle) || layout->was_hinted_at ||
                stage_uses(other, variable->group, variable->binding) ||
                atomic_exchange(&layout->was_hinted_at, true))
                continue;
            instance_log(pipeline->object.device->instance, SHEAF_LOG_HINT,
                         "%s makes %s visible to the %s stage, which never uses it in %s. If no "
                         "other pipeline needs that, remove %s from its visibility.",
                         NAME(layout->groups[variable->group]),
                         variable_describe(user->module, variable).text, stage_name(idle),
                         NAME(pipeline), stage_name(idle));
        }
    }
}

bool pipeline_attach_layout(Error *error, Pipeline *pipeline, WGPUPipelineLayout layout) {
    if (layout ? !object_check(error, pipeline->object.device, layout, "layout")
               : !layout_derive(error, pipeline))
        return false;
    if (layout) pipeline->layout = object_retain(layout);
    for (int i = 0; i < MAX_PIPELINE_STAGES && pipeline->stages[i].module; i++) {
        if (!stage_check(error, pipeline, &pipeline->stages[i])) return false;
        const sheaf_wgsl_type *immediate = pipeline->stages[i].entry_point->immediate;
        if (immediate) pipeline->immediate_slots |= immediate_slots(immediate, 0);
    }
    pipeline->group_mask = pipeline->layout->group_mask;
    bits_for_each (group, pipeline->group_mask)
        pipeline->group_identities[group] = pipeline->layout->groups[group]->identity;
    if (!layout) return true;
    pipeline_hint_at_visibility(pipeline);
    return pipeline_list_late_sizes(error, pipeline);
}

void pipeline_detach_layout(Pipeline *pipeline) {
    object_release(pipeline->layout);
    layout_origin_release(pipeline->origin);
    free(pipeline->late_sizes);
}
