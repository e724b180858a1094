// Compute pipelines.
#include "api/pipeline.h"
#include "api/pipeline_bindings.h"

static bool limit_check(Error *error, const PipelineStage *stage, const char *quantity,
                        uint64_t value, const char *limit_name, uint32_t limit) {
    return value <= limit ||
           fail(error,
                "In %s, %s is %" PRIu64 ", more than %s (%u). Use less, or raise that limit in "
                "requiredLimits.",
                stage_describe(stage, stage->entry_point->span).text, quantity, value, limit_name,
                limit);
}

static bool subgroup_size_check(Error *error, const PipelineStage *stage, uint32_t size,
                                uint32_t invocations) {
    const PhysicalDevice *physical = stage->module->object.device->physical;
    if (size < physical->subgroup_min_size || size > physical->subgroup_max_size)
        return fail(error,
                    "In %s, @subgroup_size is %u. It must be from the adapter's subgroupMinSize "
                    "(%u) to its subgroupMaxSize (%u).",
                    stage_describe(stage, stage->entry_point->span).text, size,
                    physical->subgroup_min_size, physical->subgroup_max_size);
    if (invocations / size > physical->max_workgroup_subgroups)
        return fail_internal(error,
                             "In %s, a workgroup has %u subgroups, and the driver allows %u. Use "
                             "a larger @subgroup_size or a smaller @workgroup_size.",
                             stage_describe(stage, stage->entry_point->span).text,
                             invocations / size, physical->max_workgroup_subgroups);
    return true;
}

static bool compute_pipeline_assemble(Error *error, const Recipe *recipe, const sheaf_spirv *code) {
    WGPUComputePipeline pipeline = (WGPUComputePipeline)recipe->pipeline;
    const PipelineStage *stage = &pipeline->pipeline.stages[0];
    const WGPULimits *limits = &pipeline->pipeline.object.device->limits;
    const uint32_t *size = code->workgroup_size;
    uint64_t invocations = (uint64_t)size[0] * size[1] * size[2];
#define CHECK(quantity, value, limit) \
    limit_check(error, stage, quantity, value, #limit, limits->limit)
    if (!CHECK("the workgroup's x size", size[0], maxComputeWorkgroupSizeX) ||
        !CHECK("the workgroup's y size", size[1], maxComputeWorkgroupSizeY) ||
        !CHECK("the workgroup's z size", size[2], maxComputeWorkgroupSizeZ) ||
        !CHECK("the product of the workgroup's sizes", invocations,
               maxComputeInvocationsPerWorkgroup) ||
        !CHECK("the size in bytes of the workgroup variables", code->workgroup_storage_size,
               maxComputeWorkgroupStorageSize))
        return false;
#undef CHECK
    if (code->subgroup_size &&
        !subgroup_size_check(error, stage, code->subgroup_size, (uint32_t)invocations))
        return false;

    const sheaf_wgsl_interface *inputs = &stage->entry_point->inputs;
    if (interface_has_builtin(inputs, SHEAF_WGSL_BUILTIN_GLOBAL_INVOCATION_INDEX))
        pipeline->max_workgroups = (uint32_t)MIN((UINT64_C(1) << 32) / invocations, UINT32_MAX);
    else if (interface_has_builtin(inputs, SHEAF_WGSL_BUILTIN_WORKGROUP_INDEX))
        pipeline->max_workgroups = UINT32_MAX;
    return vulkan_compute_pipeline_create(error, &pipeline->pipeline, code);
}

static bool compute_recipe_prepare(Error *error, Recipe *recipe, WGPUDevice device,
                                   const WGPUComputePipelineDescriptor *descriptor) {
    static const WGPUComputePipelineDescriptor empty;
    if (!descriptor) descriptor = &empty;
    *recipe = (Recipe){.assemble = compute_pipeline_assemble};
    return recipe_begin(recipe, device, OBJECT_COMPUTE_PIPELINE, descriptor->label) &&
           chain_check_empty(error, descriptor->nextInChain, "WGPUComputePipelineDescriptor") &&
           recipe_add_stage(error, recipe, STAGE_DESCRIPTOR(Compute, &descriptor->compute)) &&
           pipeline_attach_layout(error, recipe->pipeline, descriptor->layout);
}

WGPUComputePipeline
wgpuDeviceCreateComputePipeline(WGPUDevice device,
                                const WGPUComputePipelineDescriptor *descriptor) {
    Error error = {0};
    Recipe recipe;
    compute_recipe_prepare(&error, &recipe, device, descriptor);
    return recipe_build(&error, &recipe, "createComputePipeline");
}

WGPUFuture wgpuDeviceCreateComputePipelineAsync(WGPUDevice device,
                                                const WGPUComputePipelineDescriptor *descriptor,
                                                WGPUCreateComputePipelineAsyncCallbackInfo info) {
    Error error = {0};
    Recipe recipe;
    compute_recipe_prepare(&error, &recipe, device, descriptor);
    return recipe_build_later(&error, &recipe, "createComputePipelineAsync",
                              (PipelineCallback){.mode = info.mode,
                                                 .compute = info.callback,
                                                 .userdata1 = info.userdata1,
                                                 .userdata2 = info.userdata2});
}

void compute_pipeline_finish(WGPUComputePipeline pipeline) {
    pipeline_finish(&pipeline->pipeline);
}
