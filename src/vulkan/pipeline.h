// Vulkan pipelines. Thread-safe, and no lock is needed.
#pragma once

#include "core/pipeline.h"

// A render pipeline's fixed-function state. It points to nothing, so it can outlive its descriptor.
typedef struct {
    uint32_t binding_count, attribute_count;
    VkVertexInputBindingDescription bindings[MAX_VERTEX_BUFFERS];
    VkVertexInputAttributeDescription attributes[MAX_VERTEX_ATTRIBUTES];
    VkPipelineInputAssemblyStateCreateInfo input_assembly;
    VkPipelineRasterizationStateCreateInfo rasterization;
    VkPipelineDepthStencilStateCreateInfo depth_stencil;
    VkPipelineColorBlendAttachmentState blends[MAX_COLOR_ATTACHMENTS];
    VkSampleMask sample_mask;
    bool has_alpha_to_coverage;
} RenderState;

// The descriptor is valid, and `pipeline` has been filled from it.
void render_state_translate(RenderState *state, WGPURenderPipeline pipeline,
                            const WGPURenderPipelineDescriptor *descriptor);

// These set the handle. `code` has an entry for each of the pipeline's stages.
bool vulkan_compute_pipeline_create(Error *error, Pipeline *pipeline, const sheaf_spirv *code);
bool vulkan_render_pipeline_create(Error *error, WGPURenderPipeline pipeline,
                                   const sheaf_spirv *code, const RenderState *state);
void vulkan_pipeline_destroy(Pipeline *pipeline);

typedef struct {
    uint32_t color_count;
    VkFormat colors[MAX_COLOR_ATTACHMENTS], depth, stencil;
} AttachmentFormats;

AttachmentFormats attachment_formats_translate(const PhysicalDevice *physical,
                                               const RenderLayout *layout);
