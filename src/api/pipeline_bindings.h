// Where a pipeline's shaders meet its layout.
#pragma once

#include "core/pipeline.h"

// Given the pipeline's `stages`, checks `layout` against their bindings, samplings and immediate
// data, or derives the automatic layout when it is NULL. Fills the binding members of `pipeline`.
bool pipeline_attach_layout(Error *error, Pipeline *pipeline, WGPUPipelineLayout layout);
// Frees what pipeline_attach_layout stored.
void pipeline_detach_layout(Pipeline *pipeline);

// The Vulkan binding number of a variable that one of the pipeline's stages uses.
static inline uint32_t pipeline_binding_number(const Pipeline *pipeline,
                                               const sheaf_wgsl_binding *variable) {
    return binding_table_find(pipeline->layout->groups[variable->group]->table, variable->binding);
}
