#include "vulkan/pipeline.h"

#include "base/system.h"
#include "vulkan/result.h"
#include "vulkan/texture.h"
#include "vulkan/timeline.h"

#include <errno.h>
#include <string.h>

static const VkPrimitiveTopology topologies[] = {
    [WGPUPrimitiveTopology_Undefined] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    [WGPUPrimitiveTopology_PointList] = VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
    [WGPUPrimitiveTopology_LineList] = VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
    [WGPUPrimitiveTopology_LineStrip] = VK_PRIMITIVE_TOPOLOGY_LINE_STRIP,
    [WGPUPrimitiveTopology_TriangleList] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    [WGPUPrimitiveTopology_TriangleStrip] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
};

static const VkCullModeFlags cull_modes[] = {
    [WGPUCullMode_Undefined] = VK_CULL_MODE_NONE,
    [WGPUCullMode_None] = VK_CULL_MODE_NONE,
    [WGPUCullMode_Front] = VK_CULL_MODE_FRONT_BIT,
    [WGPUCullMode_Back] = VK_CULL_MODE_BACK_BIT,
};

static const VkStencilOp stencil_operations[] = {
    [WGPUStencilOperation_Undefined] = VK_STENCIL_OP_KEEP,
    [WGPUStencilOperation_Keep] = VK_STENCIL_OP_KEEP,
    [WGPUStencilOperation_Zero] = VK_STENCIL_OP_ZERO,
    [WGPUStencilOperation_Replace] = VK_STENCIL_OP_REPLACE,
    [WGPUStencilOperation_Invert] = VK_STENCIL_OP_INVERT,
    [WGPUStencilOperation_IncrementClamp] = VK_STENCIL_OP_INCREMENT_AND_CLAMP,
    [WGPUStencilOperation_DecrementClamp] = VK_STENCIL_OP_DECREMENT_AND_CLAMP,
    [WGPUStencilOperation_IncrementWrap] = VK_STENCIL_OP_INCREMENT_AND_WRAP,
    [WGPUStencilOperation_DecrementWrap] = VK_STENCIL_OP_DECREMENT_AND_WRAP,
};

static const VkBlendOp blend_operations[] = {
    [WGPUBlendOperation_Add] = VK_BLEND_OP_ADD,
    [WGPUBlendOperation_Subtract] = VK_BLEND_OP_SUBTRACT,
    [WGPUBlendOperation_ReverseSubtract] = VK_BLEND_OP_REVERSE_SUBTRACT,
    [WGPUBlendOperation_Min] = VK_BLEND_OP_MIN,
    [WGPUBlendOperation_Max] = VK_BLEND_OP_MAX,
};

static const VkBlendFactor blend_factors[] = {
    [WGPUBlendFactor_Zero] = VK_BLEND_FACTOR_ZERO,
    [WGPUBlendFactor_One] = VK_BLEND_FACTOR_ONE,
    [WGPUBlendFactor_Src] = VK_BLEND_FACTOR_SRC_COLOR,
    [WGPUBlendFactor_OneMinusSrc] = VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR,
    [WGPUBlendFactor_SrcAlpha] = VK_BLEND_FACTOR_SRC_ALPHA,
    [WGPUBlendFactor_OneMinusSrcAlpha] = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
    [WGPUBlendFactor_Dst] = VK_BLEND_FACTOR_DST_COLOR,
    [WGPUBlendFactor_OneMinusDst] = VK_BLEND_FACTOR_ONE_MINUS_DST_COLOR,
    [WGPUBlendFactor_DstAlpha] = VK_BLEND_FACTOR_DST_ALPHA,
    [WGPUBlendFactor_OneMinusDstAlpha] = VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA,
    [WGPUBlendFactor_SrcAlphaSaturated] = VK_BLEND_FACTOR_SRC_ALPHA_SATURATE,
    [WGPUBlendFactor_Constant] = VK_BLEND_FACTOR_CONSTANT_COLOR,
    [WGPUBlendFactor_OneMinusConstant] = VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR,
    [WGPUBlendFactor_Src1] = VK_BLEND_FACTOR_SRC1_COLOR,
    [WGPUBlendFactor_OneMinusSrc1] = VK_BLEND_FACTOR_ONE_MINUS_SRC1_COLOR,
    [WGPUBlendFactor_Src1Alpha] = VK_BLEND_FACTOR_SRC1_ALPHA,
    [WGPUBlendFactor_OneMinusSrc1Alpha] = VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA,
};

// Attributes that the shader does not read are left out.
static void translate_vertex_input(RenderState *state, WGPURenderPipeline pipeline,
                                   const WGPUVertexState *vertex) {
    const sheaf_wgsl_interface *inputs = &pipeline->pipeline.stages[0].entry_point->inputs;
    bits_for_each (slot, pipeline->vertex_slots) {
        const WGPUVertexBufferLayout *buffer = &vertex->buffers[slot];
        state->bindings[state->binding_count++] = (VkVertexInputBindingDescription){
            slot, (uint32_t)buffer->arrayStride,
            pipeline->instance_slots >> slot & 1 ? VK_VERTEX_INPUT_RATE_INSTANCE
                                                 : VK_VERTEX_INPUT_RATE_VERTEX};
        for (size_t i = 0; i < buffer->attributeCount; i++) {
            const WGPUVertexAttribute *attribute = &buffer->attributes[i];
            if (!interface_find(inputs, attribute->shaderLocation)) continue;
            state->attributes[state->attribute_count++] = (VkVertexInputAttributeDescription){
                attribute->shaderLocation, slot, vertex_format_get(attribute->format)->vulkan,
                (uint32_t)attribute->offset};
        }
    }
}

static VkStencilOpState translate_stencil(WGPURenderPipeline pipeline,
                                          const WGPUDepthStencilState *source,
                                          WGPUStencilFaceState face) {
    return (VkStencilOpState){
        .failOp = stencil_operations[face.failOp],
        .passOp = stencil_operations[face.passOp],
        .depthFailOp = stencil_operations[face.depthFailOp],
        .compareOp = vulkan_compare_op(face.compare),
        .compareMask = source->stencilReadMask,
        // A culled face may have operations that a read-only attachment would not allow.
        .writeMask = pipeline->writes_stencil ? source->stencilWriteMask : 0,
    };
}

static void translate_depth_stencil(RenderState *state, WGPURenderPipeline pipeline,
                                    const WGPUDepthStencilState *source) {
    VkPipelineDepthStencilStateCreateInfo *target = &state->depth_stencil;
    target->depthCompareOp = vulkan_compare_op(source->depthCompare);
    target->depthWriteEnable = pipeline->writes_depth;
    target->depthTestEnable =
        pipeline->writes_depth || target->depthCompareOp != VK_COMPARE_OP_ALWAYS;
    target->front = translate_stencil(pipeline, source, source->stencilFront);
    target->back = translate_stencil(pipeline, source, source->stencilBack);
    target->stencilTestEnable = pipeline->writes_stencil ||
                                target->front.compareOp != VK_COMPARE_OP_ALWAYS ||
                                target->back.compareOp != VK_COMPARE_OP_ALWAYS;

    state->rasterization.depthBiasEnable = source->depthBias || source->depthBiasSlopeScale != 0;
    state->rasterization.depthBiasConstantFactor = (float)source->depthBias;
    state->rasterization.depthBiasSlopeFactor = source->depthBiasSlopeScale;
    state->rasterization.depthBiasClamp = source->depthBiasClamp;
}

static VkPipelineColorBlendAttachmentState translate_target(const WGPUColorTargetState *target) {
    if (!target->format || !target->writeMask) return (VkPipelineColorBlendAttachmentState){0};
    // The two APIs give the channels the same bits.
    VkColorComponentFlags mask = (VkColorComponentFlags)target->writeMask;
    if (!target->blend) return (VkPipelineColorBlendAttachmentState){.colorWriteMask = mask};
    WGPUBlendComponent color = blend_component_resolve(target->blend->color);
    WGPUBlendComponent alpha = blend_component_resolve(target->blend->alpha);
    return (VkPipelineColorBlendAttachmentState){
        .blendEnable = true,
        .srcColorBlendFactor = blend_factors[color.srcFactor],
        .dstColorBlendFactor = blend_factors[color.dstFactor],
        .colorBlendOp = blend_operations[color.operation],
        .srcAlphaBlendFactor = blend_factors[alpha.srcFactor],
        .dstAlphaBlendFactor = blend_factors[alpha.dstFactor],
        .alphaBlendOp = blend_operations[alpha.operation],
        .colorWriteMask = mask,
    };
}

void render_state_translate(RenderState *state, WGPURenderPipeline pipeline,
                            const WGPURenderPipelineDescriptor *descriptor) {
    const WGPUPrimitiveState *primitive = &descriptor->primitive;
    *state = (RenderState){
        .input_assembly = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                           .topology = topologies[primitive->topology],
                           .primitiveRestartEnable = pipeline->is_strip},
        .rasterization = {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                          .depthClampEnable = primitive->unclippedDepth != 0,
                          .cullMode = cull_modes[primitive->cullMode],
                          .frontFace = primitive->frontFace == WGPUFrontFace_CW
                                           ? VK_FRONT_FACE_CLOCKWISE
                                           : VK_FRONT_FACE_COUNTER_CLOCKWISE,
                          .lineWidth = 1},
        .depth_stencil = {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO},
        .sample_mask = descriptor->multisample.mask,
    };
    translate_vertex_input(state, pipeline, &descriptor->vertex);
    if (descriptor->depthStencil)
        translate_depth_stencil(state, pipeline, descriptor->depthStencil);
    if (!descriptor->fragment) return;
    for (size_t i = 0; i < descriptor->fragment->targetCount; i++)
        state->blends[i] = translate_target(&descriptor->fragment->targets[i]);
    state->has_alpha_to_coverage =
        descriptor->multisample.alphaToCoverageEnabled &&
        interface_find(&pipeline->pipeline.stages[1].entry_point->outputs, 0);
}

static void spirv_dump(WGPUInstance instance, const uint32_t *words, size_t size) {
    Text path = {0};
    text_format(&path, "%s/%016" PRIx64 ".spv", instance->spirv_folder, hash_bytes(words, size));
    if (!path.truncated && !file_write(path.data, words, size))
        instance_log(instance, SHEAF_LOG_ERROR, "SHEAF_DUMP_SPIRV: %s cannot be written: %s.",
                     path.data, strerror(errno));
    text_finish(&path);
}

static bool stage_create(Error *error, WGPUDevice device, VkShaderStageFlagBits kind,
                         const sheaf_spirv *code, VkPipelineShaderStageCreateInfo *stage) {
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = code->word_count * sizeof *code->words,
                                     .pCode = code->words};
    if (device->instance->spirv_folder) spirv_dump(device->instance, info.pCode, info.codeSize);
    VkShaderModule module;
    VkResult result = device->vk.CreateShaderModule(device->handle, &info, NULL, &module);
    if (!vulkan_check(error, device, result, "accept the shader")) return false;
    *stage = (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = kind,
        .module = module,
        .pName = "main"};
    return true;
}

static bool pipeline_check_result(Error *error, Pipeline *pipeline, VkResult result) {
    if (!vulkan_check(error, pipeline->object.device, result, "compile the pipeline")) return false;
    vulkan_set_name(&pipeline->object, VK_OBJECT_TYPE_PIPELINE, pipeline->handle);
    return true;
}

bool vulkan_compute_pipeline_create(Error *error, Pipeline *pipeline, const sheaf_spirv *code) {
    WGPUDevice device = pipeline->object.device;
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .layout = pipeline->layout->handle};
    if (!stage_create(error, device, VK_SHADER_STAGE_COMPUTE_BIT, code, &info.stage)) return false;
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = code->subgroup_size};
    if (code->subgroup_size) {
        info.stage.pNext = &subgroup;
        info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
    }
    VkResult result = device->vk.CreateComputePipelines(device->handle, VK_NULL_HANDLE, 1, &info,
                                                        NULL, &pipeline->handle);
    device->vk.DestroyShaderModule(device->handle, info.stage.module, NULL);
    return pipeline_check_result(error, pipeline, result);
}

AttachmentFormats attachment_formats_translate(const PhysicalDevice *physical,
                                               const RenderLayout *layout) {
    VkFormat depth_stencil = format_to_vulkan(physical, layout->depth_stencil_format);
    VkImageAspectFlags aspects = format_get(layout->depth_stencil_format)->aspects;
    AttachmentFormats formats = {
        .color_count = render_layout_color_count(layout),
        .depth = aspects & VK_IMAGE_ASPECT_DEPTH_BIT ? depth_stencil : VK_FORMAT_UNDEFINED,
        .stencil = aspects & VK_IMAGE_ASPECT_STENCIL_BIT ? depth_stencil : VK_FORMAT_UNDEFINED,
    };
    for (uint32_t i = 0; i < formats.color_count; i++)
        formats.colors[i] = format_to_vulkan(physical, layout->color_formats[i]);
    return formats;
}

static VkResult graphics_pipeline_create(WGPURenderPipeline pipeline, const RenderState *state,
                                         const VkPipelineShaderStageCreateInfo *stages,
                                         uint32_t stage_count) {
    static const VkDynamicState dynamic_states[] = {
        VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_BLEND_CONSTANTS,
        VK_DYNAMIC_STATE_STENCIL_REFERENCE};
    WGPUDevice device = pipeline->pipeline.object.device;
    const RenderLayout *layout = &pipeline->render_layout;
    AttachmentFormats formats = attachment_formats_translate(device->physical, layout);
    VkPipelineRenderingCreateInfo rendering = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
        .colorAttachmentCount = formats.color_count,
        .pColorAttachmentFormats = formats.colors,
        .depthAttachmentFormat = formats.depth,
        .stencilAttachmentFormat = formats.stencil,
    };
    VkPipelineVertexInputStateCreateInfo vertex_input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = state->binding_count,
        .pVertexBindingDescriptions = state->bindings,
        .vertexAttributeDescriptionCount = state->attribute_count,
        .pVertexAttributeDescriptions = state->attributes,
    };
    VkPipelineViewportStateCreateInfo viewport = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .scissorCount = 1,
    };
    VkPipelineMultisampleStateCreateInfo multisample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = (VkSampleCountFlagBits)layout->sample_count,
        .pSampleMask = &state->sample_mask,
        .alphaToCoverageEnable = state->has_alpha_to_coverage,
    };
    VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = formats.color_count,
        .pAttachments = state->blends,
    };
    VkPipelineDynamicStateCreateInfo dynamic = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
        .dynamicStateCount = COUNT_OF(dynamic_states),
        .pDynamicStates = dynamic_states,
    };
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &rendering,
        .stageCount = stage_count,
        .pStages = stages,
        .pVertexInputState = &vertex_input,
        .pInputAssemblyState = &state->input_assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &state->rasterization,
        .pMultisampleState = &multisample,
        .pDepthStencilState = &state->depth_stencil,
        .pColorBlendState = &blend,
        .pDynamicState = &dynamic,
        .layout = pipeline->pipeline.layout->handle,
    };
    return device->vk.CreateGraphicsPipelines(device->handle, VK_NULL_HANDLE, 1, &info, NULL,
                                              &pipeline->pipeline.handle);
}

bool vulkan_render_pipeline_create(Error *error, WGPURenderPipeline pipeline,
                                   const sheaf_spirv *code, const RenderState *state) {
    WGPUDevice device = pipeline->pipeline.object.device;
    bool has_fragment = pipeline->pipeline.stages[1].module != NULL;
    VkPipelineShaderStageCreateInfo stages[MAX_PIPELINE_STAGES] = {0};
    bool succeeded =
        stage_create(error, device, VK_SHADER_STAGE_VERTEX_BIT, &code[0], &stages[0]) &&
        (!has_fragment ||
         stage_create(error, device, VK_SHADER_STAGE_FRAGMENT_BIT, &code[1], &stages[1])) &&
        pipeline_check_result(error, &pipeline->pipeline,
                              graphics_pipeline_create(pipeline, state, stages, 1 + has_fragment));
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        device->vk.DestroyShaderModule(device->handle, stages[i].module, NULL);
    return succeeded;
}

void vulkan_pipeline_destroy(Pipeline *pipeline) {
    if (pipeline->handle)
        garbage_retire(pipeline->object.device,
                       (Garbage){.type = VK_OBJECT_TYPE_PIPELINE, .handle = pipeline->handle});
}
