#include "layout.h"

#include "api_names.h"
#include "memory.h"

#include <search.h>
#include <stdlib.h>

bool binding_is_buffer(const Binding *binding) {
    return binding->entry.buffer.type != WGPUBufferBindingType_BindingNotUsed;
}

const char *binding_kind(const Binding *binding) {
    const WGPUBindGroupLayoutEntry *entry = &binding->entry;
    if (entry->buffer.type) return buffer_binding_type_name(entry->buffer.type).spelling;
    if (entry->sampler.type)
        return string_format("%s sampler", sampler_binding_type_name(entry->sampler.type).spelling);
    if (entry->texture.sampleType)
        return string_format("%s texture",
                             texture_sample_type_name(entry->texture.sampleType).spelling);
    return entry->storageTexture.access ? "storage texture" : "external texture";
}

Words stages_name(WGPUShaderStage stages) {
    Words names = {0};
    if (stages & WGPUShaderStage_Vertex) memory_append(names.items, names.count, "vertex");
    if (stages & WGPUShaderStage_Fragment) memory_append(names.items, names.count, "fragment");
    if (stages & WGPUShaderStage_Compute) memory_append(names.items, names.count, "compute");
    return names;
}

const char *scalar_name(sheaf_wgsl_scalar scalar) {
    static const char *const NAMES[] = {
        [SHEAF_WGSL_BOOL] = "bool", [SHEAF_WGSL_I32] = "i32", [SHEAF_WGSL_U32] = "u32",
        [SHEAF_WGSL_F32] = "f32",   [SHEAF_WGSL_F16] = "f16",
    };
    return NAMES[scalar];
}

const sheaf_wgsl_type *type_runtime_array(const sheaf_wgsl_type *type) {
    if (type->kind == SHEAF_WGSL_TYPE_STRUCT) type = type->members[type->count - 1].type;
    return type->kind == SHEAF_WGSL_TYPE_ARRAY && !type->count ? type : NULL;
}

uint32_t member_padding(const sheaf_wgsl_type *type, uint32_t index) {
    const sheaf_wgsl_member *member = &type->members[index];
    if (type_runtime_array(member->type)) return 0;
    uint32_t next = index + 1 < type->count ? member[1].offset : type->size;
    return next - member->offset - member->type->size;
}

static int address_compare(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

// The compiler bounds the depth of types.
static void layout_add_structs(Layout *layout, const sheaf_wgsl_type *type, void **seen) {
    while (type->kind == SHEAF_WGSL_TYPE_ARRAY) type = type->element;
    if (type->kind != SHEAF_WGSL_TYPE_STRUCT || tfind(type, seen, address_compare)) return;
    memory_require(tsearch(type, seen, address_compare));
    for (uint32_t i = 0; i < type->count; i++)
        layout_add_structs(layout, type->members[i].type, seen);
    memory_append(layout->structs, layout->struct_count, type);
}

static void layout_choose_entry_points(Layout *layout, Words names) {
    const sheaf_wgsl_reflection *reflection = layout->shader->reflection;
    bool *is_chosen = memory_new(bool, reflection->entry_point_count);
    for (size_t i = 0; i < names.count; i++)
        is_chosen[shader_find_entry_point(layout->shader, names.items[i]) -
                  reflection->entry_points] = true;
    for (size_t i = 0; i < reflection->entry_point_count; i++)
        if (is_chosen[i] || !names.count)
            memory_append(layout->entry_points, layout->entry_point_count,
                          &reflection->entry_points[i]);
}

// `bindings` is in the order of the reflection's.
static void layout_note_uses(const Layout *layout, Binding *bindings) {
    const sheaf_wgsl_binding *first = layout->shader->reflection->bindings;
    for (size_t i = 0; i < layout->entry_point_count; i++) {
        const sheaf_wgsl_entry_point *entry_point = layout->entry_points[i];
        for (size_t j = 0; j < entry_point->binding_count; j++) {
            Binding *binding = &bindings[entry_point->bindings[j] - first];
            binding->entry.visibility |= entry_point->stage;
            memory_append(binding->users.items, binding->users.count, entry_point->name);
        }
        for (size_t j = 0; j < entry_point->sampling_count; j++) {
            sheaf_wgsl_sampling sampling = entry_point->samplings[j];
            Binding *sampler = &bindings[sampling.sampler - first];
            WGPUTextureSampleType declared = sampling.texture->layout.texture.sampleType;
            if (declared == WGPUTextureSampleType_UnfilterableFloat) {
                bindings[sampling.texture - first].entry.texture.sampleType =
                    WGPUTextureSampleType_Float;
            } else if (!sampling.texture->is_external_texture &&
                       sampler->entry.sampler.type == WGPUSamplerBindingType_Filtering) {
                sampler->entry.sampler.type = WGPUSamplerBindingType_NonFiltering;
                sampler->unfilterable_texture = sampling.texture;
            }
        }
    }
}

static int binding_compare(const void *left, const void *right) {
    const sheaf_wgsl_binding *a = ((const Binding *)left)->declaration;
    const sheaf_wgsl_binding *b = ((const Binding *)right)->declaration;
    if (a->group != b->group) return a->group < b->group ? -1 : 1;
    if (a->binding != b->binding) return a->binding < b->binding ? -1 : 1;
    return address_compare(a, b);
}

Layout layout_create(const Shader *shader, Words entry_points) {
    Layout layout = {.shader = shader};
    layout_choose_entry_points(&layout, entry_points);

    size_t count = shader->reflection->binding_count;
    Binding *bindings = memory_new(Binding, count);
    for (size_t i = 0; i < count; i++) {
        const sheaf_wgsl_binding *declaration = &shader->reflection->bindings[i];
        bindings[i] = (Binding){.declaration = declaration, .entry = declaration->layout};
        bindings[i].is_runtime_sized = type_runtime_array(declaration->type);
        bindings[i].entry.binding = declaration->binding;
        bindings[i].entry.visibility = WGPUShaderStage_None;
    }
    layout_note_uses(&layout, bindings);
    qsort(bindings, count, sizeof *bindings, binding_compare);

    void *seen = NULL;
    for (size_t i = 0; i < count; i++) {
        uint32_t number = bindings[i].declaration->group;
        if (!i || number != bindings[i - 1].declaration->group)
            memory_append(layout.groups, layout.group_count, (Group){number, &bindings[i], 0});
        layout.groups[layout.group_count - 1].binding_count++;
        layout_add_structs(&layout, bindings[i].declaration->type, &seen);
    }
    for (size_t i = 0; i < layout.entry_point_count; i++) {
        const sheaf_wgsl_type *immediate = layout.entry_points[i]->immediate;
        if (!immediate) continue;
        layout_add_structs(&layout, immediate, &seen);
        uint32_t size = (immediate->size + 3) & ~3U;
        if (size > layout.immediate_size) layout.immediate_size = size;
    }
    set_finish(&seen);
    return layout;
}

Status layout_run(const Options *options) {
    Output *output = output_begin(options);
    Shader shader;
    Status status = shader_load(&shader, options->files.items[0]);
    if (status != STATUS_SUCCESS) return status;

    Layout layout = layout_create(&shader, options->entry_points);
    if (options->as_c)
        status = layout_write_c(&layout, options, output->console.stream);
    else if (options->as_json)
        output_write_json(output, layout_to_json(&layout));
    else
        layout_write_text(&layout, output->console);
    if (status == STATUS_SUCCESS) output_commit(output);
    shader_finish(&shader);
    return status;
}
