// Shader modules and pipelines.
#pragma once

#include "core/binding.h"

#include <sheaf/wgsl.h>

struct WGPUShaderModuleImpl {
    Object object;
    sheaf_wgsl_module *wgsl;
};

typedef struct {
    WGPUShaderModule module; // NULL for a stage that is absent
    const sheaf_wgsl_entry_point *entry_point;
} PipelineStage;

enum { MAX_PIPELINE_STAGES = 2 };

// A buffer binding whose layout has no minBindingSize, so that each draw must check its size.
typedef struct {
    uint64_t size;
    uint32_t slot;
} LateSize;

typedef struct {
    Object object;
    VkPipeline handle;
    PipelineStage stages[MAX_PIPELINE_STAGES]; // compute alone, or vertex then fragment
    // The rest comes from pipeline_attach_layout.
    WGPUPipelineLayout layout;
    uint64_t group_identities[MAX_BIND_GROUPS];
    uint32_t group_mask;
    uint32_t immediate_slots; // a bit for each 4 bytes that a shader can read
    // Those of group n are from late_size_starts[n] up to late_size_starts[n + 1].
    uint16_t late_size_starts[MAX_BIND_GROUPS + 1];
    LateSize *late_sizes;
    struct LayoutOrigin *origin; // of an automatic layout
} Pipeline;

struct WGPUComputePipelineImpl {
    Pipeline pipeline;
    // The most workgroups in one dispatch whose linear indices fit 32 bits, where the shader uses
    // workgroup_index or global_invocation_index. Zero when it uses neither.
    uint32_t max_workgroups;
};

// The specification's GPURenderPassLayout. Unused formats are Undefined, so it compares as bytes.
typedef struct {
    WGPUTextureFormat color_formats[MAX_COLOR_ATTACHMENTS];
    WGPUTextureFormat depth_stencil_format;
    uint32_t sample_count;
} RenderLayout;

// Vulkan wants a pipeline and its pass to agree on this count, so both drop trailing holes.
static inline uint32_t render_layout_color_count(const RenderLayout *layout) {
    uint32_t count = MAX_COLOR_ATTACHMENTS;
    while (count && !layout->color_formats[count - 1]) count--;
    return count;
}

typedef struct {
    uint32_t stride;
    uint32_t last_stride; // where its furthest attribute ends
} VertexStep;

// Viewport, scissor, blend constants and stencil reference are its dynamic state. A vertex
// buffer's slot is its Vulkan binding number.
struct WGPURenderPipelineImpl {
    Pipeline pipeline;
    RenderLayout render_layout;
    bool writes_depth, writes_stencil;
    bool clamps_frag_depth; // it reads the depth range from the push constants
    bool is_strip;
    WGPUIndexFormat strip_index_format;
    uint32_t vertex_slots;   // a bit for each buffer that must be set
    uint32_t instance_slots; // those that step per instance
    VertexStep steps[MAX_VERTEX_BUFFERS];
};

// The input or output at a location, or NULL. Of a dual-source pair, the first source.
static inline const sheaf_wgsl_location *interface_find(const sheaf_wgsl_interface *interface,
                                                        uint32_t location) {
    for (size_t i = 0; i < interface->location_count; i++)
        if (interface->locations[i].location == location && !interface->locations[i].blend_src)
            return &interface->locations[i];
    return NULL;
}

static inline bool interface_has_builtin(const sheaf_wgsl_interface *interface,
                                         sheaf_wgsl_builtin builtin) {
    return interface->builtins >> builtin & 1;
}

// The header's defaults for Undefined.
static inline WGPUBlendComponent blend_component_resolve(WGPUBlendComponent component) {
    if (!component.operation) component.operation = WGPUBlendOperation_Add;
    if (!component.srcFactor) component.srcFactor = WGPUBlendFactor_One;
    if (!component.dstFactor) component.dstFactor = WGPUBlendFactor_Zero;
    return component;
}
