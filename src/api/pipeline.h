// What compute and render pipelines share.
//
// Creation has two steps. The descriptor is checked on the calling thread and becomes a Recipe.
// Building it, which takes nearly all the time, can then happen on any thread.
#pragma once

#include "api/device.h"
#include "api/future.h"
#include "vulkan/pipeline.h"

// The members that the descriptors of all three stages have.
typedef struct {
    WGPUShaderStage stage;
    const WGPUChainedStruct *chain;
    WGPUShaderModule module;
    WGPUStringView entry_point;
    const WGPUConstantEntry *constants;
    size_t constant_count;
} StageDescriptor;

#define STAGE_DESCRIPTOR(Stage, state)                                                       \
    (StageDescriptor) {                                                                      \
        WGPUShaderStage_##Stage, (state)->nextInChain, (state)->module, (state)->entryPoint, \
            (state)->constants, (state)->constantCount                                       \
    }

typedef struct Recipe {
    Pipeline *pipeline;
    // Checks what only the compiled code can tell, and makes the Vulkan pipeline.
    bool (*assemble)(Error *error, const struct Recipe *recipe, const sheaf_spirv *code);
    sheaf_spirv_options stages[MAX_PIPELINE_STAGES];
    RenderState render;
} Recipe;

// Makes the pipeline object. Returns false, leaving a placeholder, when memory runs out.
bool recipe_begin(Recipe *recipe, WGPUDevice device, ObjectType type, WGPUStringView label);
// Finds the stage's entry point.
bool recipe_add_stage(Error *error, Recipe *recipe, StageDescriptor descriptor);

// Both build the recipe unless `error` already holds a failure, and take over the error.
void *recipe_build(Error *error, Recipe *recipe, const char *call);

typedef struct {
    WGPUCallbackMode mode;
    // At most one of these is set.
    WGPUCreateComputePipelineAsyncCallback compute;
    WGPUCreateRenderPipelineAsyncCallback render;
    void *userdata1, *userdata2;
} PipelineCallback;

WGPUFuture recipe_build_later(Error *error, const Recipe *recipe, const char *call,
                              PipelineCallback callback);

void pipeline_finish(Pipeline *pipeline);

// Such as `the vertex shader "main" (ShaderModule "sky", line 12)`. `span` gives the line.
COLD Phrase stage_describe(const PipelineStage *stage, sheaf_wgsl_span span);
