#include "api/layout.h"

#include "api/object.h"
#include "vulkan/descriptor.h"
#include "vulkan/result.h"
#include "vulkan/timeline.h"

#include <stdio.h>

LayoutOrigin *layout_origin_create(const Pipeline *pipeline) {
    LayoutOrigin *origin = malloc(sizeof *origin);
    if (!origin) return NULL;
    *origin = (LayoutOrigin){.references = 1, .pipeline = object_describe(pipeline)};
    for (int i = 0; i < MAX_PIPELINE_STAGES; i++) {
        origin->stages[i] = pipeline->stages[i];
        if (origin->stages[i].module) object_retain(origin->stages[i].module);
    }
    return origin;
}

void layout_origin_release(LayoutOrigin *origin) {
    if (!origin || --origin->references) return;
    for (int i = 0; i < MAX_PIPELINE_STAGES; i++) object_release(origin->stages[i].module);
    free(origin);
}

Sentence layout_describe(WGPUBindGroupLayout layout) {
    Sentence sentence;
    if (layout->origin)
        (void)snprintf(sentence.text, sizeof sentence.text,
                       "the automatic layout of group %u of %s", layout->origin_group,
                       layout->origin->pipeline.text);
    else
        (void)snprintf(sentence.text, sizeof sentence.text, "%s", NAME(layout));
    return sentence;
}

Sentence variable_describe(WGPUShaderModule module, const sheaf_wgsl_binding *variable) {
    Sentence sentence;
    WGPUStringView name = string_view_of(variable->name);
    (void)snprintf(sentence.text, sizeof sentence.text, "`%.*s` (line %u of %s)",
                   (int)utf8_prefix_length(name.data, name.length, sizeof(Phrase)), name.data,
                   sheaf_wgsl_locate(module->wgsl, variable->span).line, NAME(module));
    return sentence;
}

ShaderVariable stages_find_used(const PipelineStage *stages, uint32_t group, uint32_t binding) {
    ShaderVariable found = {0};
    for (const PipelineStage *stage = stages; stage < stages + MAX_PIPELINE_STAGES; stage++)
        for (size_t i = 0; stage->module && i < stage->entry_point->binding_count; i++) {
            const sheaf_wgsl_binding *variable = stage->entry_point->bindings[i];
            if (variable->group == group && variable->binding == binding &&
                (!found.variable || variable->type->size > found.variable->type->size))
                found = (ShaderVariable){stage->module, variable};
        }
    return found;
}

ShaderVariable stages_find_declared(const PipelineStage *stages, uint32_t group, uint32_t binding) {
    for (const PipelineStage *stage = stages; stage < stages + MAX_PIPELINE_STAGES; stage++) {
        if (!stage->module) continue;
        const sheaf_wgsl_reflection *reflection = sheaf_wgsl_reflect(stage->module->wgsl);
        for (size_t i = 0; i < reflection->binding_count; i++)
            if (reflection->bindings[i].group == group &&
                reflection->bindings[i].binding == binding)
                return (ShaderVariable){stage->module, &reflection->bindings[i]};
    }
    return (ShaderVariable){0};
}

WGPUBindGroupLayout bind_group_layout_create(WGPUDevice device, BindingTable *table,
                                             uint64_t identity, LayoutOrigin *origin,
                                             uint32_t group) {
    WGPUBindGroupLayout layout =
        object_create(device, OBJECT_BIND_GROUP_LAYOUT, sizeof *layout, (WGPUStringView){0});
    if (!layout) {
        binding_table_release(device, table);
        return NULL;
    }
    layout->table = table;
    layout->identity = identity;
    layout->origin = origin;
    layout->origin_group = group;
    if (origin) origin->references++;
    return layout;
}

void bind_group_layout_finish(WGPUBindGroupLayout layout) {
    binding_table_release(layout->object.device, layout->table);
    layout_origin_release(layout->origin);
}

static bool entries_resolve(Error *error, WGPUDevice device,
                            const WGPUBindGroupLayoutDescriptor *descriptor, BindingSlot *slots) {
    if (!chain_check_empty(error, descriptor->nextInChain, "WGPUBindGroupLayoutDescriptor") ||
        !array_check(error, descriptor->entries, descriptor->entryCount, "entries"))
        return false;
    if (descriptor->entryCount > MAX_BINDINGS_PER_BIND_GROUP)
        return fail(error, "It has %zu entries, above maxBindingsPerBindGroup (%u). Use fewer.",
                    descriptor->entryCount, device->limits.maxBindingsPerBindGroup);
    for (size_t i = 0; i < descriptor->entryCount; i++) {
        const WGPUBindGroupLayoutEntry *entry = &descriptor->entries[i];
        const void *external = NULL;
        if (!chain_read(error, entry->nextInChain, "WGPUBindGroupLayoutEntry",
                        &(ChainLink){WGPUSType_ExternalTextureBindingLayout, &external}, 1) ||
            !binding_slot_resolve(error, device, entry, external, &slots[i])) {
            error_prefix(error, "Binding %u: ", entry->binding);
            return false;
        }
    }
    return true;
}

WGPUBindGroupLayout
wgpuDeviceCreateBindGroupLayout(WGPUDevice device,
                                const WGPUBindGroupLayoutDescriptor *descriptor) {
    Error error = {0};
    BindingSlot slots[MAX_BINDINGS_PER_BIND_GROUP];
    WGPUBindGroupLayout layout =
        object_create(device, OBJECT_BIND_GROUP_LAYOUT, sizeof *layout, descriptor->label);
    if (!layout) return object_placeholder(device, OBJECT_BIND_GROUP_LAYOUT);
    if (entries_resolve(&error, device, descriptor, slots))
        layout->table =
            binding_table_intern(&error, device, slots, (uint32_t)descriptor->entryCount);
    if (layout->table) layout->identity = layout->table->identity;
    return object_conclude(layout, &error, "createBindGroupLayout");
}

bool pipeline_layout_build(Error *error, WGPUPipelineLayout layout) {
    WGPUDevice device = layout->object.device;
    const BindingTable *tables[MAX_BIND_GROUPS] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i < MAX_BIND_GROUPS; i++) {
        if (!layout->groups[i]) continue;
        tables[i] = layout->groups[i]->table;
        layout->group_mask |= 1U << i;
        layout->has_writable |= tables[i]->has_writable;
        count = i + 1;
    }
    if (layout->immediate_size > device->limits.maxImmediateSize)
        return fail(error,
                    "The immediate data is %u bytes, above maxImmediateSize (%u). Move some of it "
                    "to a uniform buffer.",
                    layout->immediate_size, device->limits.maxImmediateSize);
    if (!binding_tables_check_limits(error, device, tables, count)) return false;

    // Vulkan allows no holes, so an empty set layout stands in them.
    if (layout->group_mask != (1U << count) - 1) {
        layout->empty_table = binding_table_intern(error, device, &(BindingSlot){0}, 0);
        if (!layout->empty_table) return false;
    }
    VkDescriptorSetLayout sets[MAX_BIND_GROUPS];
    for (uint32_t i = 0; i < count; i++)
        sets[i] = (tables[i] ? tables[i] : layout->empty_table)->set_layout;
    layout->handle = vulkan_pipeline_layout_create(error, device, sets, count);
    vulkan_set_name(&layout->object, VK_OBJECT_TYPE_PIPELINE_LAYOUT, layout->handle);
    return layout->handle;
}

void pipeline_layout_finish(WGPUPipelineLayout layout) {
    WGPUDevice device = layout->object.device;
    garbage_retire(device, (Garbage){VK_OBJECT_TYPE_PIPELINE_LAYOUT, layout->handle, NULL});
    for (int i = 0; i < MAX_BIND_GROUPS; i++) object_release(layout->groups[i]);
    binding_table_release(device, layout->empty_table);
}

static bool pipeline_layout_resolve(Error *error, WGPUPipelineLayout layout,
                                    const WGPUPipelineLayoutDescriptor *descriptor) {
    WGPUDevice device = layout->object.device;
    size_t count = descriptor->bindGroupLayoutCount;
    if (!chain_check_empty(error, descriptor->nextInChain, "WGPUPipelineLayoutDescriptor") ||
        !array_check(error, descriptor->bindGroupLayouts, count, "bindGroupLayouts"))
        return false;
    if (count > device->limits.maxBindGroups)
        return fail(error,
                    "It has %zu bind group layouts, above maxBindGroups (%u). Merge some, or "
                    "require a higher limit when you request the device.",
                    count, device->limits.maxBindGroups);
    for (size_t i = 0; i < count; i++) {
        WGPUBindGroupLayout group = descriptor->bindGroupLayouts[i];
        if (!group) continue;
        if (!object_check(error, device, group, "bind group layout")) return false;
        if (!group->table->slot_count) continue;
        if (group->origin)
            return fail(error,
                        "Group %zu is %s, which is exclusive to that pipeline. To share a layout, "
                        "make it with createBindGroupLayout.",
                        i, layout_describe(group).text);
        layout->groups[i] = object_retain(group);
    }
    layout->immediate_size = descriptor->immediateSize;
    return check_multiple(error, "immediateSize", layout->immediate_size, 4);
}

WGPUPipelineLayout wgpuDeviceCreatePipelineLayout(WGPUDevice device,
                                                  const WGPUPipelineLayoutDescriptor *descriptor) {
    WGPUPipelineLayout layout =
        object_create(device, OBJECT_PIPELINE_LAYOUT, sizeof *layout, descriptor->label);
    if (!layout) return object_placeholder(device, OBJECT_PIPELINE_LAYOUT);
    Error error = {0};
    if (pipeline_layout_resolve(&error, layout, descriptor))
        (void)pipeline_layout_build(&error, layout);
    return object_conclude(layout, &error, "createPipelineLayout");
}

static WGPUBindGroupLayout pipeline_get_layout(Pipeline *pipeline, uint32_t index) {
    WGPUDevice device = pipeline->object.device;
    Error error = {0};
    BindingTable *table = NULL;
    WGPUBindGroupLayout group = NULL;
    if (index >= device->limits.maxBindGroups) {
        (void)fail(&error, "The index is %u, but must be below maxBindGroups (%u).", index,
                   device->limits.maxBindGroups);
    } else if (object_check(&error, device, pipeline, "pipeline")) {
        group = pipeline->layout->groups[index];
        table = group ? binding_table_retain(device, group->table)
                      : binding_table_intern(&error, device, &(BindingSlot){0}, 0);
    }
    // Any group suits an index that has no entries, so an empty layout's identity does not matter.
    WGPUBindGroupLayout layout = bind_group_layout_create(
        device, table, group ? group->identity : 0, pipeline->origin, index);
    if (layout) return object_conclude(layout, &error, "getBindGroupLayout");
    error_finish(&error);
    return object_placeholder(device, OBJECT_BIND_GROUP_LAYOUT);
}

WGPUBindGroupLayout wgpuComputePipelineGetBindGroupLayout(WGPUComputePipeline pipeline,
                                                          uint32_t index) {
    return pipeline_get_layout(&pipeline->pipeline, index);
}

WGPUBindGroupLayout wgpuRenderPipelineGetBindGroupLayout(WGPURenderPipeline pipeline,
                                                         uint32_t index) {
    return pipeline_get_layout(&pipeline->pipeline, index);
}
