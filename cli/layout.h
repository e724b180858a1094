// What the chosen entry points of a shader ask of a pipeline layout, and three ways to write it.
#pragma once

#include "output.h"
#include "shader.h"

typedef struct {
    const sheaf_wgsl_binding *declaration;
    // The explicit layout's entry: the narrowest visibility, and the sample and sampler types that
    // fit how the two are used together. No stage means that an automatic layout drops it.
    WGPUBindGroupLayoutEntry entry;
    Words users; // the entry points' names
    bool is_runtime_sized;
    // For a sampler, a texture that it meets and that cannot be filtered.
    const sheaf_wgsl_binding *unfilterable_texture;
} Binding;

// In the order of their numbers. Declarations that no one entry point uses may share a number.
typedef struct {
    uint32_t number;
    Binding *bindings;
    size_t binding_count;
} Group;

typedef struct {
    const Shader *shader;
    const sheaf_wgsl_entry_point **entry_points;
    size_t entry_point_count;
    Group *groups; // in the order of their numbers
    size_t group_count;
    const sheaf_wgsl_type **structs; // of buffers and immediates, each after those it holds
    size_t struct_count;
    uint32_t immediate_size;
} Layout;

// No names choose every entry point.
Layout layout_create(const Shader *shader, Words entry_points);

// Such as "uniform" or "texture": what must be bound.
const char *binding_kind(const Binding *binding);
bool binding_is_buffer(const Binding *binding);
Words stages_name(WGPUShaderStage stages);
const char *scalar_name(sheaf_wgsl_scalar scalar);

// The runtime-sized array that a type is or ends in, or NULL.
const sheaf_wgsl_type *type_runtime_array(const sheaf_wgsl_type *type);
// The unused bytes between a member's value and the next member or the end, those of @size
// included. None follow a runtime-sized array.
uint32_t member_padding(const sheaf_wgsl_type *type, uint32_t index);

void layout_write_text(const Layout *layout, Console console);
cJSON *layout_to_json(const Layout *layout);
// Prints why, and returns a failure, when no one pipeline layout can serve the entry points.
Status layout_write_c(const Layout *layout, const Options *options, FILE *stream);
