// The bind groups of a generated header: explicit layouts, and functions that fill them.
#include "api_names.h"
#include "header.h"
#include "memory.h"

// Far above any device's maxBindGroups. The pipeline layout is an array indexed by group.
enum { MAX_GROUP_NUMBER = 63 };

static WGPUTextureSampleType sample_type_declared(const Binding *binding) {
    return binding->declaration->layout.texture.sampleType;
}

static bool binding_is_comparison(const Binding *binding) {
    return binding->entry.sampler.type == WGPUSamplerBindingType_Comparison;
}

// Widens `into` to serve `other` too, which has the same number. False if no entry serves both.
static bool binding_merge(Binding *into, const Binding *other) {
    WGPUBindGroupLayoutEntry *a = &into->entry;
    const WGPUBindGroupLayoutEntry *b = &other->entry;
    if (a->buffer.type != b->buffer.type || !a->sampler.type != !b->sampler.type ||
        binding_is_comparison(into) != binding_is_comparison(other) ||
        sample_type_declared(into) != sample_type_declared(other) ||
        a->texture.viewDimension != b->texture.viewDimension ||
        a->texture.multisampled != b->texture.multisampled ||
        a->storageTexture.access != b->storageTexture.access ||
        a->storageTexture.format != b->storageTexture.format ||
        a->storageTexture.viewDimension != b->storageTexture.viewDimension)
        return false;
    a->visibility |= b->visibility;
    // Zero leaves the check to each draw or dispatch, so neither pays for the other's size.
    if (a->buffer.minBindingSize != b->buffer.minBindingSize) a->buffer.minBindingSize = 0;
    into->is_runtime_sized |= other->is_runtime_sized;
    if (b->sampler.type == WGPUSamplerBindingType_NonFiltering) a->sampler = b->sampler;
    if (b->texture.sampleType == WGPUTextureSampleType_Float) a->texture = b->texture;
    return true;
}

static const char *use_describe(const Binding *binding) {
    const sheaf_wgsl_binding *declaration = binding->declaration;
    const char *kind = binding_is_buffer(binding) ? binding_kind(binding) : declaration->type->name;
    return string_format("'%s' (%s) for %s", declaration->name, kind, binding->users.items[0]);
}

static Status group_merge(const Header *header, const Group *group, Group *merged) {
    const Shader *shader = header->layout->shader;
    *merged = (Group){group->number, memory_new(Binding, group->binding_count), 0};
    Binding *last = NULL;
    for (size_t i = 0; i < group->binding_count; i++) {
        const Binding *binding = &group->bindings[i];
        bool shares_number = last && last->entry.binding == binding->entry.binding;
        if (!binding->users.count && (header->omits_unused || shares_number)) continue;
        if (!shares_number) last = &merged->bindings[merged->binding_count++];
        if (!shares_number || !last->users.count) {
            *last = *binding;
        } else if (!binding_merge(last, binding)) {
            shader_report(
                shader, binding->declaration->span, STYLE_ERROR,
                string_format("binding %u of group %u is %s but %s, and no layout serves both; "
                              "write a header for each pipeline, with --entry and --prefix",
                              binding->entry.binding, group->number, use_describe(last),
                              use_describe(binding)));
            return STATUS_BAD_CALL;
        }
    }
    if (!last || group->number <= MAX_GROUP_NUMBER) return STATUS_SUCCESS;
    shader_report(shader, last->declaration->span, STYLE_ERROR,
                  string_format("no device has a group %u; number groups from 0", group->number));
    return STATUS_BAD_SHADER;
}

Status header_plan_groups(Header *header) {
    header->create_pipeline_layout = header_claim(header, "create_pipeline_layout");
    for (size_t i = 0; i < header->layout->group_count; i++) {
        Group group;
        Status status = group_merge(header, &header->layout->groups[i], &group);
        if (status != STATUS_SUCCESS) return status;
        if (!group.binding_count) continue;
        HeaderGroup planned = {.group = group};
        uint32_t number = group.number;
        planned.resources = header_claim(header, string_format("group%u", number));
        planned.entry_count = header_claim(header, string_format("group%u_entry_count", number));
        planned.describe_layout =
            header_claim(header, string_format("group%u_describe_layout", number));
        planned.create_layout =
            header_claim(header, string_format("group%u_create_layout", number));
        planned.create = header_claim(header, string_format("group%u_create", number));
        memory_append(header->groups, header->group_count, planned);
    }
    return STATUS_SUCCESS;
}

static void field_write(FILE *stream, size_t index, const char *field, const char *value) {
    fprintf(stream, "    entries[%zu].%s = %s;\n", index, field, value);
}

static const char *visibility_format(WGPUShaderStage stages) {
    Words names = stages_name(stages);
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = string_format("WGPUShaderStage_%c%s", names.items[i][0] - 'a' + 'A',
                                       names.items[i] + 1);
    return names.count ? string_join(names, " | ") : "WGPUShaderStage_None";
}

static void layout_entry_write(FILE *stream, size_t index, const Binding *binding) {
    const WGPUBindGroupLayoutEntry *entry = &binding->entry;
    fprintf(stream, "    // %s\n", binding->declaration->name);
    field_write(stream, index, "binding", string_format("%u", entry->binding));
    field_write(stream, index, "visibility", visibility_format(entry->visibility));
    if (entry->buffer.type) {
        field_write(stream, index, "buffer.type",
                    buffer_binding_type_name(entry->buffer.type).constant);
        field_write(stream, index, "buffer.minBindingSize",
                    string_format("%llu", (unsigned long long)entry->buffer.minBindingSize));
    } else if (entry->sampler.type) {
        field_write(stream, index, "sampler.type",
                    sampler_binding_type_name(entry->sampler.type).constant);
    } else if (entry->texture.sampleType) {
        field_write(stream, index, "texture.sampleType",
                    texture_sample_type_name(entry->texture.sampleType).constant);
        field_write(stream, index, "texture.viewDimension",
                    texture_view_dimension_name(entry->texture.viewDimension).constant);
        if (entry->texture.multisampled) field_write(stream, index, "texture.multisampled", "1");
    } else if (entry->storageTexture.access) {
        field_write(stream, index, "storageTexture.access",
                    storage_texture_access_name(entry->storageTexture.access).constant);
        field_write(stream, index, "storageTexture.format",
                    texture_format_name(entry->storageTexture.format).constant);
        field_write(stream, index, "storageTexture.viewDimension",
                    texture_view_dimension_name(entry->storageTexture.viewDimension).constant);
    } else {
        fprintf(stream,
                "    static WGPUExternalTextureBindingLayout external%zu = {\n"
                "        {NULL, WGPUSType_ExternalTextureBindingLayout}};\n",
                index);
        field_write(stream, index, "nextInChain", string_format("&external%zu.chain", index));
    }
}

static void group_layout_write(FILE *stream, const HeaderGroup *planned, const char *label) {
    const Group *group = &planned->group;
    fprintf(
        stream,
        "\n"
        "enum { %1$s = %2$zu };\n"
        "\n"
        "// Fills `entries`, which the descriptor points to. Adjust them, then create the layout.\n"
        "static inline WGPUBindGroupLayoutDescriptor %3$s(\n"
        "    WGPUBindGroupLayoutEntry entries[%1$s]) {\n"
        "    memset(entries, 0, %1$s * sizeof *entries);\n",
        planned->entry_count, group->binding_count, planned->describe_layout);
    for (size_t i = 0; i < group->binding_count; i++)
        layout_entry_write(stream, i, &group->bindings[i]);
    fprintf(stream,
            "    WGPUBindGroupLayoutDescriptor descriptor = {\n"
            "        NULL, {\"%4$s\", WGPU_STRLEN}, %1$s, entries};\n"
            "    return descriptor;\n"
            "}\n"
            "\n"
            "static inline WGPUBindGroupLayout %2$s(WGPUDevice device) {\n"
            "    WGPUBindGroupLayoutEntry entries[%1$s];\n"
            "    WGPUBindGroupLayoutDescriptor descriptor = %3$s(entries);\n"
            "    return wgpuDeviceCreateBindGroupLayout(device, &descriptor);\n"
            "}\n",
            planned->entry_count, planned->create_layout, planned->describe_layout, label);
}

static void resources_write(FILE *stream, const HeaderGroup *planned, Words names) {
    Table table = {.indent = 4};
    for (size_t i = 0; i < names.count; i++) {
        const Binding *binding = &planned->group.bindings[i];
        const char *type = binding_is_buffer(binding)    ? "sheaf_buffer_binding"
                           : binding->entry.sampler.type ? "WGPUSampler"
                                                         : "WGPUTextureView";
        const char *comment =
            string_format("// binding %u: %s, %s%s", binding->entry.binding, binding_kind(binding),
                          binding->declaration->type->name, binding->users.count ? "" : ", unused");
        table_add(&table, (Row){.cells = {{.text = string_format("%s %s;", type, names.items[i])},
                                          {.text = comment}}});
    }
    fprintf(stream, "\n// What @group(%u) binds.\ntypedef struct %s {\n", planned->group.number,
            planned->resources);
    table_print(&table, (Console){stream, false});
    fprintf(stream, "} %s;\n", planned->resources);
}

static const char *default_size_format(const Binding *binding) {
    unsigned long long size = binding->entry.buffer.minBindingSize;
    if (!size || binding->is_runtime_sized) return "WGPU_WHOLE_SIZE";
    // A storage binding's size must be a multiple of 4, which an f16 alone is not.
    if (binding->entry.buffer.type != WGPUBufferBindingType_Uniform) size = (size + 3) / 4 * 4;
    return string_format("%llu", size);
}

static void group_create_write(FILE *stream, const HeaderGroup *planned, Words names,
                               const char *label) {
    fprintf(stream,
            "\n"
            "static inline WGPUBindGroup %s(\n"
            "    WGPUDevice device, WGPUBindGroupLayout layout, const %s *resources) {\n"
            "    WGPUBindGroupEntry entries[%s];\n"
            "    memset(entries, 0, sizeof entries);\n",
            planned->create, planned->resources, planned->entry_count);
    for (size_t i = 0; i < names.count; i++) {
        const Binding *binding = &planned->group.bindings[i];
        const char *resource = string_format("resources->%s", names.items[i]);
        field_write(stream, i, "binding", string_format("%u", binding->entry.binding));
        if (!binding_is_buffer(binding)) {
            field_write(stream, i, binding->entry.sampler.type ? "sampler" : "textureView",
                        resource);
            continue;
        }
        field_write(stream, i, "buffer", string_format("%s.buffer", resource));
        field_write(stream, i, "offset", string_format("%s.offset", resource));
        field_write(
            stream, i, "size",
            string_format("%1$s.size ? %1$s.size : %2$s", resource, default_size_format(binding)));
    }
    fprintf(stream,
            "    WGPUBindGroupDescriptor descriptor = {\n"
            "        NULL, {\"%s\", WGPU_STRLEN}, layout, %s, entries};\n"
            "    return wgpuDeviceCreateBindGroup(device, &descriptor);\n"
            "}\n",
            label, planned->entry_count);
}

static bool group_is_used(const Group *group) {
    for (size_t i = 0; i < group->binding_count; i++)
        if (group->bindings[i].users.count) return true;
    return false;
}

// A group that nothing uses is left empty, so that draws do not demand a bind group for it.
static void pipeline_layout_write(const Header *header) {
    FILE *stream = header->stream;
    const char *layouts[MAX_GROUP_NUMBER + 1] = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < header->group_count; i++) {
        const HeaderGroup *planned = &header->groups[i];
        if (!group_is_used(&planned->group)) continue;
        layouts[planned->group.number] = planned->create_layout;
        count = planned->group.number + 1;
    }

    fprintf(stream, "\nstatic inline WGPUPipelineLayout %s(WGPUDevice device) {\n",
            header->create_pipeline_layout);
    if (count) fputs("    WGPUBindGroupLayout layouts[] = {\n", stream);
    for (uint32_t i = 0; i < count; i++)
        fprintf(stream, "        %s%s,\n", layouts[i] ? layouts[i] : "NULL",
                layouts[i] ? "(device)" : "");
    if (count) fputs("    };\n", stream);
    fprintf(
        stream,
        "    WGPUPipelineLayoutDescriptor descriptor = {\n"
        "        NULL, {\"%s\", WGPU_STRLEN}, %u, %s, /* immediateSize */ %u};\n"
        "    WGPUPipelineLayout layout = wgpuDeviceCreatePipelineLayout(device, &descriptor);\n",
        header->prefix, count, count ? "layouts" : "NULL", header->layout->immediate_size);
    for (uint32_t i = 0; i < count; i++)
        if (layouts[i]) fprintf(stream, "    wgpuBindGroupLayoutRelease(layouts[%u]);\n", i);
    fputs("    return layout;\n}\n", stream);
}

void header_write_groups(const Header *header) {
    for (size_t i = 0; i < header->group_count; i++) {
        const HeaderGroup *planned = &header->groups[i];
        const Group *group = &planned->group;
        CScope scope = {.outer = &header->scope};
        Words names = {0};
        for (size_t j = 0; j < group->binding_count; j++)
            memory_append(names.items, names.count, group->bindings[j].declaration->name);
        c_scope_claim_all(&scope, names);
        c_scope_finish(&scope);

        const char *label = string_format("%s group %u", header->prefix, group->number);
        resources_write(header->stream, planned, names);
        group_layout_write(header->stream, planned, label);
        group_create_write(header->stream, planned, names, label);
    }
    pipeline_layout_write(header);
}
