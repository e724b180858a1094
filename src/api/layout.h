// Bind group layouts and pipeline layouts, and where the automatic ones came from.
#pragma once

#include "api/binding_table.h"
#include "core/pipeline.h"

// What messages need from the pipeline of an automatic layout, which may outlive that pipeline.
typedef struct LayoutOrigin {
    _Atomic uint32_t references;
    Phrase pipeline;
    PipelineStage stages[MAX_PIPELINE_STAGES];
} LayoutOrigin;

// NULL when memory runs out.
LayoutOrigin *layout_origin_create(const Pipeline *pipeline);
// Accepts NULL.
void layout_origin_release(LayoutOrigin *origin);

// Takes over a reference to `table`. `origin` is NULL for an explicit layout.
// Returns NULL when memory runs out.
WGPUBindGroupLayout bind_group_layout_create(WGPUDevice device, BindingTable *table,
                                             uint64_t identity, LayoutOrigin *origin,
                                             uint32_t group);

// Its `groups` and `immediate_size` are set. Checks them against the limits and does the rest.
bool pipeline_layout_build(Error *error, WGPUPipelineLayout layout);

typedef struct {
    char text[640];
} Sentence;

// Such as `BindGroupLayout "material"` or `the automatic layout of group 0 of RenderPipeline "x"`.
COLD Sentence layout_describe(WGPUBindGroupLayout layout);
// Such as "`color` (line 12 of ShaderModule "x")".
COLD Sentence variable_describe(WGPUShaderModule module, const sheaf_wgsl_binding *variable);

typedef struct {
    WGPUShaderModule module;
    const sheaf_wgsl_binding *variable; // NULL when none was found
} ShaderVariable;

// The variable at that place that the stages use; of several, the one that needs the most bytes.
ShaderVariable stages_find_used(const PipelineStage *stages, uint32_t group, uint32_t binding);
// Any variable that their modules declare there.
ShaderVariable stages_find_declared(const PipelineStage *stages, uint32_t group, uint32_t binding);
