// `sheaf layout --json`. docs/tool.md describes the format.
#include "api_names.h"
#include "layout.h"
#include "memory.h"

// A struct is only named here; its members stand once, in "structs".
static void type_add(cJSON *parent, const char *key, const sheaf_wgsl_type *type) {
    static const char *const KINDS[] = {
        [SHEAF_WGSL_TYPE_SCALAR] = "scalar", [SHEAF_WGSL_TYPE_ATOMIC] = "atomic",
        [SHEAF_WGSL_TYPE_VECTOR] = "vector", [SHEAF_WGSL_TYPE_MATRIX] = "matrix",
        [SHEAF_WGSL_TYPE_ARRAY] = "array",   [SHEAF_WGSL_TYPE_STRUCT] = "struct",
        [SHEAF_WGSL_TYPE_HANDLE] = "handle",
    };
    cJSON *json = cJSON_AddObjectToObject(parent, key);
    cJSON_AddStringToObject(json, "name", type->name);
    cJSON_AddStringToObject(json, "kind", KINDS[type->kind]);
    if (type->kind == SHEAF_WGSL_TYPE_HANDLE) return;
    cJSON_AddNumberToObject(json, "size", type->size);
    cJSON_AddNumberToObject(json, "alignment", type->alignment);
    if (type->kind == SHEAF_WGSL_TYPE_SCALAR || type->kind == SHEAF_WGSL_TYPE_ATOMIC) {
        cJSON_AddStringToObject(json, "scalar", scalar_name(type->scalar));
    } else if (type->kind != SHEAF_WGSL_TYPE_STRUCT) {
        cJSON_AddItemToObject(json, "count",
                              type->count ? cJSON_CreateNumber(type->count) : cJSON_CreateNull());
        cJSON_AddNumberToObject(json, "stride", type->stride);
        type_add(json, "element", type->element);
    }
}

// A GPUBindGroupLayoutEntry, ready for createBindGroupLayout.
static void entry_fill(cJSON *json, const WGPUBindGroupLayoutEntry *entry) {
    cJSON_AddNumberToObject(json, "binding", entry->binding);
    cJSON_AddNumberToObject(json, "visibility", (double)entry->visibility);
    if (entry->buffer.type) {
        cJSON *buffer = cJSON_AddObjectToObject(json, "buffer");
        cJSON_AddStringToObject(buffer, "type",
                                buffer_binding_type_name(entry->buffer.type).spelling);
        cJSON_AddNumberToObject(buffer, "minBindingSize", (double)entry->buffer.minBindingSize);
    } else if (entry->sampler.type) {
        cJSON_AddStringToObject(cJSON_AddObjectToObject(json, "sampler"), "type",
                                sampler_binding_type_name(entry->sampler.type).spelling);
    } else if (entry->texture.sampleType) {
        cJSON *texture = cJSON_AddObjectToObject(json, "texture");
        cJSON_AddStringToObject(texture, "sampleType",
                                texture_sample_type_name(entry->texture.sampleType).spelling);
        cJSON_AddStringToObject(texture, "viewDimension",
                                texture_view_dimension_name(entry->texture.viewDimension).spelling);
        cJSON_AddBoolToObject(texture, "multisampled", entry->texture.multisampled != 0);
    } else if (entry->storageTexture.access) {
        const WGPUStorageTextureBindingLayout *layout = &entry->storageTexture;
        cJSON *texture = cJSON_AddObjectToObject(json, "storageTexture");
        cJSON_AddStringToObject(texture, "access",
                                storage_texture_access_name(layout->access).spelling);
        cJSON_AddStringToObject(texture, "format", texture_format_name(layout->format).spelling);
        cJSON_AddStringToObject(texture, "viewDimension",
                                texture_view_dimension_name(layout->viewDimension).spelling);
    } else {
        cJSON_AddObjectToObject(json, "externalTexture");
    }
}

static void group_fill(cJSON *json, const Group *group) {
    cJSON_AddNumberToObject(json, "group", group->number);
    cJSON *bindings = cJSON_AddArrayToObject(json, "bindings");
    for (size_t i = 0; i < group->binding_count; i++) {
        const Binding *binding = &group->bindings[i];
        cJSON *item = json_append_object(bindings);
        cJSON_AddNumberToObject(item, "binding", binding->entry.binding);
        cJSON_AddStringToObject(item, "name", binding->declaration->name);
        cJSON_AddStringToObject(item, "kind", binding_kind(binding));
        json_add_words(item, "stages", stages_name(binding->entry.visibility));
        json_add_words(item, "entryPoints", binding->users);
        cJSON_AddBoolToObject(item, "droppedByAutoLayout", !binding->users.count);
        type_add(item, "type", binding->declaration->type);
        entry_fill(cJSON_AddObjectToObject(item, "layoutEntry"), &binding->entry);
    }
}

static void struct_fill(cJSON *json, const sheaf_wgsl_type *type) {
    cJSON_AddStringToObject(json, "name", type->name);
    cJSON_AddNumberToObject(json, "size", type->size);
    cJSON_AddNumberToObject(json, "alignment", type->alignment);
    cJSON *members = cJSON_AddArrayToObject(json, "members");
    for (uint32_t i = 0; i < type->count; i++) {
        const sheaf_wgsl_member *member = &type->members[i];
        cJSON *item = json_append_object(members);
        cJSON_AddStringToObject(item, "name", member->name);
        cJSON_AddNumberToObject(item, "offset", member->offset);
        cJSON_AddNumberToObject(item, "size", member->type->size);
        cJSON_AddNumberToObject(item, "padding", member_padding(type, i));
        type_add(item, "type", member->type);
    }
}

static void entry_point_fill(cJSON *json, const sheaf_wgsl_entry_point *entry_point) {
    Words bindings = {0}, overrides = {0};
    for (size_t i = 0; i < entry_point->binding_count; i++)
        memory_append(bindings.items, bindings.count, entry_point->bindings[i]->name);
    for (size_t i = 0; i < entry_point->override_count; i++)
        memory_append(overrides.items, overrides.count, entry_point->overrides[i]->name);
    cJSON_AddStringToObject(json, "name", entry_point->name);
    cJSON_AddStringToObject(json, "stage", stages_name(entry_point->stage).items[0]);
    json_add_words(json, "bindings", bindings);
    json_add_words(json, "overrides", overrides);
    if (entry_point->immediate) type_add(json, "immediate", entry_point->immediate);
}

static void override_fill(cJSON *json, const sheaf_wgsl_override *override) {
    cJSON_AddStringToObject(json, "name", override->name);
    cJSON_AddStringToObject(json, "type", scalar_name(override->scalar));
    if (override->has_id) cJSON_AddNumberToObject(json, "id", override->id);
    cJSON_AddBoolToObject(json, "hasDefault", override->has_default);
}

cJSON *layout_to_json(const Layout *layout) {
    const sheaf_wgsl_reflection *reflection = layout->shader->reflection;
    cJSON *json = cJSON_CreateObject();
    cJSON *groups = cJSON_AddArrayToObject(json, "groups");
    for (size_t i = 0; i < layout->group_count; i++)
        group_fill(json_append_object(groups), &layout->groups[i]);
    cJSON *structs = cJSON_AddArrayToObject(json, "structs");
    for (size_t i = 0; i < layout->struct_count; i++)
        struct_fill(json_append_object(structs), layout->structs[i]);
    cJSON *entry_points = cJSON_AddArrayToObject(json, "entryPoints");
    for (size_t i = 0; i < layout->entry_point_count; i++)
        entry_point_fill(json_append_object(entry_points), layout->entry_points[i]);
    cJSON *overrides = cJSON_AddArrayToObject(json, "overrides");
    for (size_t i = 0; i < reflection->override_count; i++)
        override_fill(json_append_object(overrides), &reflection->overrides[i]);
    cJSON_AddNumberToObject(json, "immediateSize", layout->immediate_size);
    return json;
}
