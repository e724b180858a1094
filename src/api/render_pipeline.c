// Render pipelines: the specification's rules for each part of the descriptor.
#include "api/pipeline.h"
#include "api/pipeline_bindings.h"
#include "core/enum_names.h"

#include <math.h>
#include <stdio.h>

// Messages

static const char *const scalar_names[] = {
    [SHEAF_WGSL_BOOL] = "bool", [SHEAF_WGSL_I32] = "i32", [SHEAF_WGSL_U32] = "u32",
    [SHEAF_WGSL_F32] = "f32",   [SHEAF_WGSL_F16] = "f16",
};

// Such as `@location(2) of the vertex shader "main" (ShaderModule "sky", line 12)`.
COLD static Phrase location_describe(const PipelineStage *stage,
                                     const sheaf_wgsl_location *variable) {
    Phrase phrase;
    (void)snprintf(phrase.text, sizeof phrase.text, "@location(%u) of %.230s", variable->location,
                   stage_describe(stage, variable->span).text);
    return phrase;
}

COLD static Phrase type_describe(sheaf_wgsl_scalar scalar, uint32_t component_count) {
    Phrase phrase;
    if (component_count == 1)
        (void)snprintf(phrase.text, sizeof phrase.text, "%s", scalar_names[scalar]);
    else
        (void)snprintf(phrase.text, sizeof phrase.text, "vec%u<%s>", component_count,
                       scalar_names[scalar]);
    return phrase;
}

#define SHADER(stage) (stage_describe(stage, (stage)->entry_point->span).text)
#define LOCATION(stage, variable) (location_describe(stage, variable).text)
#define TYPE(variable) (type_describe((variable)->scalar, (variable)->component_count).text)

static sheaf_wgsl_scalar sample_type_scalar(WGPUTextureSampleType type) {
    return type == WGPUTextureSampleType_Sint   ? SHEAF_WGSL_I32
           : type == WGPUTextureSampleType_Uint ? SHEAF_WGSL_U32
                                                : SHEAF_WGSL_F32;
}

static bool scalar_suits(sheaf_wgsl_scalar scalar, WGPUTextureSampleType type) {
    return (scalar == SHEAF_WGSL_F16 ? SHEAF_WGSL_F32 : scalar) == sample_type_scalar(type);
}

// Vertex state

typedef const WGPUVertexAttribute *AttributesByLocation[MAX_VERTEX_ATTRIBUTES];

static bool attribute_check(Error *error, const WGPULimits *limits, uint64_t stride,
                            const WGPUVertexAttribute *attribute,
                            AttributesByLocation by_location) {
    if (!chain_check_empty(error, attribute->nextInChain, "WGPUVertexAttribute")) return false;
    if (!vertex_format_is_known(attribute->format))
        return fail_unknown(error, "format", attribute->format);
    uint32_t size = vertex_format_get(attribute->format)->size,
             location = attribute->shaderLocation;
    uint64_t room = stride ? stride : limits->maxVertexBufferArrayStride;
    if (!range_fits(attribute->offset, size, room))
        return fail(error,
                    "A %s takes %u bytes, so at offset %" PRIu64 " it runs past %s (%" PRIu64
                    "). Lower the offset%s.",
                    vertex_format_name(attribute->format), size, attribute->offset,
                    stride ? "the arrayStride" : "maxVertexBufferArrayStride", room,
                    stride ? ", or raise the stride" : "");
    if (attribute->offset % MIN(size, 4))
        return fail(error, "The offset is %" PRIu64 ", but that of a %s must be a multiple of %u.",
                    attribute->offset, vertex_format_name(attribute->format), MIN(size, 4));
    // Locations are unique and below the limit, so their number is within it too.
    if (location >= limits->maxVertexAttributes)
        return fail(error,
                    "The shaderLocation is %u, but it must be below maxVertexAttributes (%u). Use "
                    "a lower one, or raise that limit in requiredLimits.",
                    location, limits->maxVertexAttributes);
    if (by_location[location])
        return fail(error, "An earlier attribute also has shaderLocation %u. Give each its own.",
                    location);
    by_location[location] = attribute;
    return true;
}

static bool vertex_buffer_read(Error *error, WGPURenderPipeline pipeline, uint32_t slot,
                               const WGPUVertexBufferLayout *buffer,
                               AttributesByLocation by_location) {
    const WGPULimits *limits = &pipeline->pipeline.object.device->limits;
    if (!chain_check_empty(error, buffer->nextInChain, "WGPUVertexBufferLayout") ||
        !array_check(error, buffer->attributes, buffer->attributeCount, "attributes"))
        return false;
    if (!buffer->stepMode && !buffer->attributeCount) return true; // a hole
    if (!vertex_step_mode_is_known(buffer->stepMode))
        return fail_unknown(error, "stepMode", buffer->stepMode);
    if (buffer->arrayStride > limits->maxVertexBufferArrayStride || buffer->arrayStride % 4)
        return fail(error,
                    "The arrayStride is %" PRIu64 ". It must be a multiple of 4, and at most "
                    "maxVertexBufferArrayStride (%u).",
                    buffer->arrayStride, limits->maxVertexBufferArrayStride);
    VertexStep step = {.stride = (uint32_t)buffer->arrayStride};
    for (size_t i = 0; i < buffer->attributeCount; i++) {
        const WGPUVertexAttribute *attribute = &buffer->attributes[i];
        if (!attribute_check(error, limits, step.stride, attribute, by_location)) {
            error_prefix(error, "attributes[%zu]: ", i);
            return false;
        }
        uint32_t end = (uint32_t)attribute->offset + vertex_format_get(attribute->format)->size;
        step.last_stride = MAX(step.last_stride, end);
    }
    pipeline->steps[slot] = step;
    pipeline->vertex_slots |= 1U << slot;
    if (buffer->stepMode == WGPUVertexStepMode_Instance) pipeline->instance_slots |= 1U << slot;
    return true;
}

static bool vertex_state_read(Error *error, WGPURenderPipeline pipeline,
                              const WGPUVertexState *vertex) {
    uint32_t limit = pipeline->pipeline.object.device->limits.maxVertexBuffers;
    if (!array_check(error, vertex->buffers, vertex->bufferCount, "buffers")) return false;
    if (vertex->bufferCount > limit)
        return fail(error,
                    "There are %zu vertex buffers, more than maxVertexBuffers (%u). Interleave "
                    "some, or raise that limit in requiredLimits.",
                    vertex->bufferCount, limit);
    AttributesByLocation by_location = {0};
    for (uint32_t slot = 0; slot < vertex->bufferCount; slot++) {
        if (vertex_buffer_read(error, pipeline, slot, &vertex->buffers[slot], by_location))
            continue;
        error_prefix(error, "vertex.buffers[%u]: ", slot);
        return false;
    }

    const PipelineStage *stage = &pipeline->pipeline.stages[0];
    const sheaf_wgsl_interface *inputs = &stage->entry_point->inputs;
    for (size_t i = 0; i < inputs->location_count; i++) {
        const sheaf_wgsl_location *input = &inputs->locations[i];
        const WGPUVertexAttribute *attribute =
            input->location < MAX_VERTEX_ATTRIBUTES ? by_location[input->location] : NULL;
        if (!attribute)
            return fail(error,
                        "No vertex attribute feeds %s. Add one with shaderLocation %u to "
                        "vertex.buffers.",
                        LOCATION(stage, input), input->location);
        WGPUTextureSampleType type = vertex_format_get(attribute->format)->sample_type;
        if (!scalar_suits(input->scalar, type))
            return fail(
                error,
                "%s is %s, but its attribute is %s, which gives %s. Change one to suit the other.",
                LOCATION(stage, input), TYPE(input), vertex_format_name(attribute->format),
                scalar_names[sample_type_scalar(type)]);
    }
    return true;
}

// Primitive, multisample and depth-stencil state

static bool primitive_state_read(Error *error, WGPURenderPipeline pipeline,
                                 const WGPUPrimitiveState *primitive) {
    if (!chain_check_empty(error, primitive->nextInChain, "WGPUPrimitiveState")) return false;
    if (!primitive_topology_is_known(primitive->topology))
        return fail_unknown(error, "topology", primitive->topology);
    if (!index_format_is_known(primitive->stripIndexFormat))
        return fail_unknown(error, "stripIndexFormat", primitive->stripIndexFormat);
    if (!front_face_is_known(primitive->frontFace))
        return fail_unknown(error, "frontFace", primitive->frontFace);
    if (!cull_mode_is_known(primitive->cullMode))
        return fail_unknown(error, "cullMode", primitive->cullMode);
    pipeline->is_strip = primitive->topology == WGPUPrimitiveTopology_LineStrip ||
                         primitive->topology == WGPUPrimitiveTopology_TriangleStrip;
    pipeline->strip_index_format = primitive->stripIndexFormat;
    if (primitive->stripIndexFormat && !pipeline->is_strip)
        return fail(error,
                    "The stripIndexFormat is %s, but the topology is no strip. Leave it undefined.",
                    index_format_name(primitive->stripIndexFormat));
    return !primitive->unclippedDepth ||
           device_check_feature(error, pipeline->pipeline.object.device,
                                WGPUFeatureName_DepthClipControl, "unclippedDepth");
}

// The fragment state has been read.
static bool multisample_state_read(Error *error, WGPURenderPipeline pipeline,
                                   const WGPUMultisampleState *multisample) {
    if (!chain_check_empty(error, multisample->nextInChain, "WGPUMultisampleState")) return false;
    if (multisample->count != 1 && multisample->count != 4)
        return fail(error, "multisample.count is %u. It must be 1 or 4.", multisample->count);
    pipeline->render_layout.sample_count = multisample->count;
    if (!multisample->alphaToCoverageEnabled) return true;
    if (multisample->count == 1)
        return fail(error, "alphaToCoverageEnabled needs multisample.count 4, not 1.");
    WGPUTextureFormat format = pipeline->render_layout.color_formats[0];
    if (format_get(format)->component_count != 4 ||
        !(format_capabilities(pipeline->pipeline.object.device, format) & FORMAT_BLENDABLE))
        return fail(error,
                    "alphaToCoverageEnabled needs fragment.targets[0] to be blendable and have "
                    "alpha, such as rgba8unorm, but it is %s.",
                    format ? texture_format_name(format) : "missing");
    const PipelineStage *fragment = &pipeline->pipeline.stages[1];
    if (interface_has_builtin(&fragment->entry_point->outputs, SHEAF_WGSL_BUILTIN_SAMPLE_MASK))
        return fail(error,
                    "alphaToCoverageEnabled is set, but %s writes sample_mask. Use only one.",
                    SHADER(fragment));
    return true;
}

static bool stencil_face_check(Error *error, WGPUStencilFaceState face) {
    if (!compare_function_is_known(face.compare))
        return fail_unknown(error, "stencil compare", face.compare);
    const WGPUStencilOperation operations[] = {face.failOp, face.depthFailOp, face.passOp};
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (!stencil_operation_is_known(operations[i]))
            return fail_unknown(error, "stencil operation", operations[i]);
    return true;
}

static bool stencil_operation_writes(WGPUStencilOperation operation) {
    return operation && operation != WGPUStencilOperation_Keep;
}

static bool stencil_face_writes(WGPUStencilFaceState face) {
    return stencil_operation_writes(face.failOp) || stencil_operation_writes(face.depthFailOp) ||
           stencil_operation_writes(face.passOp);
}

static bool compare_function_tests(WGPUCompareFunction function) {
    return function && function != WGPUCompareFunction_Always;
}

static bool stencil_state_read(Error *error, WGPURenderPipeline pipeline,
                               const WGPUDepthStencilState *state, WGPUCullMode cull_mode) {
    WGPUStencilFaceState front = state->stencilFront, back = state->stencilBack;
    if (!stencil_face_check(error, front) || !stencil_face_check(error, back)) return false;
    if (!(format_get(state->format)->aspects & VK_IMAGE_ASPECT_STENCIL_BIT) &&
        (stencil_face_writes(front) || stencil_face_writes(back) ||
         compare_function_tests(front.compare) || compare_function_tests(back.compare)))
        return fail(error,
                    "stencilFront or stencilBack is set, but %s has no stencil. Leave them at "
                    "their defaults, or use depth24plus-stencil8.",
                    texture_format_name(state->format));
    pipeline->writes_stencil = state->stencilWriteMask &&
                               ((cull_mode != WGPUCullMode_Front && stencil_face_writes(front)) ||
                                (cull_mode != WGPUCullMode_Back && stencil_face_writes(back)));
    return true;
}

static bool depth_state_read(Error *error, WGPURenderPipeline pipeline,
                             const WGPUDepthStencilState *state) {
    if (!optional_bool_is_known(state->depthWriteEnabled))
        return fail_unknown(error, "depthWriteEnabled", state->depthWriteEnabled);
    if (!compare_function_is_known(state->depthCompare))
        return fail_unknown(error, "depthCompare", state->depthCompare);
    pipeline->writes_depth = state->depthWriteEnabled == WGPUOptionalBool_True;
    if (!(format_get(state->format)->aspects & VK_IMAGE_ASPECT_DEPTH_BIT)) {
        if (!pipeline->writes_depth && !compare_function_tests(state->depthCompare)) return true;
        return fail(error,
                    "Depth is written or compared, but %s has no depth. Leave depthWriteEnabled "
                    "and depthCompare undefined, or use depth24plus-stencil8.",
                    texture_format_name(state->format));
    }
    if (state->depthWriteEnabled == WGPUOptionalBool_Undefined)
        return fail(error,
                    "%s has depth, so depthWriteEnabled must be true or false, not undefined.",
                    texture_format_name(state->format));
    if (!state->depthCompare &&
        (pipeline->writes_depth || stencil_operation_writes(state->stencilFront.depthFailOp) ||
         stencil_operation_writes(state->stencilBack.depthFailOp)))
        return fail(error,
                    "depthCompare is undefined, but depthWriteEnabled or a depthFailOp needs it. "
                    "Set it, for example to \"less\".");
    return true;
}

static bool depth_bias_check(Error *error, const WGPUDepthStencilState *state,
                             WGPUPrimitiveTopology topology) {
    if (!isfinite(state->depthBiasSlopeScale) || !isfinite(state->depthBiasClamp))
        return fail(error,
                    "depthBiasSlopeScale is %g and depthBiasClamp is %g. Both must be finite.",
                    state->depthBiasSlopeScale, state->depthBiasClamp);
    bool has_triangles = !topology || topology >= WGPUPrimitiveTopology_TriangleList;
    if (!has_triangles &&
        (state->depthBias || state->depthBiasSlopeScale != 0 || state->depthBiasClamp != 0))
        return fail(error,
                    "Only triangles take a depth bias. With the topology %s, set depthBias, "
                    "depthBiasSlopeScale and depthBiasClamp to 0.",
                    primitive_topology_name(topology));
    return true;
}

static bool depth_stencil_state_read(Error *error, WGPURenderPipeline pipeline,
                                     const WGPUDepthStencilState *state,
                                     const WGPUPrimitiveState *primitive) {
    if (chain_check_empty(error, state->nextInChain, "WGPUDepthStencilState") &&
        format_check(error, pipeline->pipeline.object.device, state->format) &&
        (format_get(state->format)->aspects != VK_IMAGE_ASPECT_COLOR_BIT ||
         fail(error, "The format is %s. Use a depth or stencil format, such as depth24plus.",
              texture_format_name(state->format))) &&
        stencil_state_read(error, pipeline, state, primitive->cullMode) &&
        depth_state_read(error, pipeline, state) &&
        depth_bias_check(error, state, primitive->topology)) {
        pipeline->render_layout.depth_stencil_format = state->format;
        return true;
    }
    error_prefix(error, "depthStencil: ");
    return false;
}

// Fragment state

static bool factor_reads_second_source(WGPUBlendFactor factor) {
    return factor >= WGPUBlendFactor_Src1;
}

static bool factor_reads_source_alpha(WGPUBlendFactor factor) {
    return factor == WGPUBlendFactor_SrcAlpha || factor == WGPUBlendFactor_OneMinusSrcAlpha ||
           factor == WGPUBlendFactor_SrcAlphaSaturated || factor == WGPUBlendFactor_Src1Alpha ||
           factor == WGPUBlendFactor_OneMinusSrc1Alpha;
}

static bool blend_component_check(Error *error, WGPURenderPipeline pipeline,
                                  WGPUBlendComponent component, size_t target_count) {
    component = blend_component_resolve(component);
    if (!blend_operation_is_known(component.operation))
        return fail_unknown(error, "blend operation", component.operation);
    const WGPUBlendFactor factors[] = {component.srcFactor, component.dstFactor};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        if (!blend_factor_is_known(factors[i]))
            return fail_unknown(error, "blend factor", factors[i]);
        const char *name = blend_factor_name(factors[i]);
        if ((component.operation == WGPUBlendOperation_Min ||
             component.operation == WGPUBlendOperation_Max) &&
            factors[i] != WGPUBlendFactor_One)
            return fail(error,
                        "The blend operation is %s, so both factors must be \"one\", not \"%s\".",
                        blend_operation_name(component.operation), name);
        if (!factor_reads_second_source(factors[i])) continue;
        if (!device_check_feature(error, pipeline->pipeline.object.device,
                                  WGPUFeatureName_DualSourceBlending, name))
            return false;
        if (target_count != 1)
            return fail(error, "The blend factor %s allows only one target, but there are %zu.",
                        name, target_count);
        const PipelineStage *stage = &pipeline->pipeline.stages[1];
        const sheaf_wgsl_location *output = interface_find(&stage->entry_point->outputs, 0);
        if (!output || !output->has_blend_src)
            return fail(error,
                        "The blend factor %s needs a second source from %s. Give it outputs with "
                        "@blend_src(0) and @blend_src(1).",
                        name, SHADER(stage));
    }
    return true;
}

static bool target_check_output(Error *error, const PipelineStage *stage, uint32_t index,
                                const WGPUColorTargetState *target) {
    const sheaf_wgsl_location *output = interface_find(&stage->entry_point->outputs, index);
    if (!output)
        return !target->writeMask ||
               fail(error,
                    "Nothing is written to it, since %s has no output at @location(%u). Add one, "
                    "or set the writeMask to 0.",
                    SHADER(stage), index);
    const Format *format = format_get(target->format);
    if (!scalar_suits(output->scalar, format->sample_type) ||
        output->component_count < format->component_count)
        return fail(
            error, "The format %s takes %s, but %s is %s. Change one to suit the other.",
            texture_format_name(target->format),
            type_describe(sample_type_scalar(format->sample_type), format->component_count).text,
            LOCATION(stage, output), TYPE(output));
    if (target->blend && output->component_count < 4 &&
        (factor_reads_source_alpha(target->blend->color.srcFactor) ||
         factor_reads_source_alpha(target->blend->color.dstFactor)))
        return fail(error, "blend.color reads the source's alpha, but %s is %s. Make it a vec4.",
                    LOCATION(stage, output), TYPE(output));
    return true;
}

static bool target_read(Error *error, WGPURenderPipeline pipeline,
                        const WGPUFragmentState *fragment, uint32_t index) {
    WGPUDevice device = pipeline->pipeline.object.device;
    const WGPUColorTargetState *target = &fragment->targets[index];
    if (!chain_check_empty(error, target->nextInChain, "WGPUColorTargetState")) return false;
    if (!target->format) return true; // a hole
    if (!format_check(error, device, target->format)) return false;
    if (format_get(target->format)->aspects != VK_IMAGE_ASPECT_COLOR_BIT)
        return fail(error, "The format %s has no color. It belongs in depthStencil.",
                    texture_format_name(target->format));
    if (!format_check_capability(error, device, target->format, FORMAT_RENDERABLE, "rendered to"))
        return false;
    if (target->writeMask & ~WGPUColorWriteMask_All)
        return fail(error,
                    "The writeMask is %#" PRIx64
                    ". It may hold only RED, GREEN, BLUE and ALPHA (0xf).",
                    target->writeMask);
    if (target->blend &&
        !(format_check_capability(error, device, target->format, FORMAT_BLENDABLE, "blended") &&
          blend_component_check(error, pipeline, target->blend->color, fragment->targetCount) &&
          blend_component_check(error, pipeline, target->blend->alpha, fragment->targetCount)))
        return false;
    pipeline->render_layout.color_formats[index] = target->format;
    return target_check_output(error, &pipeline->pipeline.stages[1], index, target);
}

// The depth-stencil state has been read.
static bool fragment_state_read(Error *error, WGPURenderPipeline pipeline,
                                const WGPUFragmentState *fragment) {
    WGPUDevice device = pipeline->pipeline.object.device;
    uint32_t limit = device->limits.maxColorAttachments;
    if (!array_check(error, fragment->targets, fragment->targetCount, "targets")) return false;
    if (fragment->targetCount > limit)
        return fail(error,
                    "There are %zu color targets, more than maxColorAttachments (%u). Use fewer.",
                    fragment->targetCount, limit);
    const PipelineStage *stage = &pipeline->pipeline.stages[1];
    const sheaf_wgsl_interface *outputs = &stage->entry_point->outputs;
    for (size_t i = 0; i < outputs->location_count; i++)
        if (outputs->locations[i].location >= limit)
            return fail(error, "The output %s must be below maxColorAttachments (%u).",
                        LOCATION(stage, &outputs->locations[i]), limit);
    for (uint32_t i = 0; i < fragment->targetCount; i++) {
        if (target_read(error, pipeline, fragment, i)) continue;
        error_prefix(error, "fragment.targets[%u]: ", i);
        return false;
    }
    if (interface_has_builtin(outputs, SHEAF_WGSL_BUILTIN_FRAG_DEPTH) &&
        !(format_get(pipeline->render_layout.depth_stencil_format)->aspects &
          VK_IMAGE_ASPECT_DEPTH_BIT))
        return fail(error,
                    "There is no depth for the frag_depth of %s. Add a depthStencil whose format "
                    "has depth.",
                    SHADER(stage));
    return format_check_bytes_per_sample(error, device, pipeline->render_layout.color_formats,
                                         fragment->targetCount);
}

// Between the stages

static bool variable_count_check(Error *error, const PipelineStage *stage, const char *noun,
                                 size_t count, uint32_t reserved) {
    uint32_t limit = stage->module->object.device->limits.maxInterStageShaderVariables;
    return count + reserved <= limit ||
           fail(error,
                "There are %zu %s of %s, and built-ins count as %u more, which exceeds "
                "maxInterStageShaderVariables (%u). Pack them into vectors, or raise that limit in "
                "requiredLimits.",
                count, noun, SHADER(stage), reserved, limit);
}

static bool vertex_outputs_check(Error *error, const PipelineStage *vertex, bool draws_points) {
    const sheaf_wgsl_interface *outputs = &vertex->entry_point->outputs;
    uint32_t clip_locations = (uint32_t)divide_up(vertex->entry_point->clip_distance_count, 4);
    if (!variable_count_check(error, vertex, "outputs", outputs->location_count,
                              clip_locations + draws_points))
        return false;
    uint32_t limit = vertex->module->object.device->limits.maxInterStageShaderVariables;
    for (size_t i = 0; i < outputs->location_count; i++)
        if (outputs->locations[i].location >= limit - clip_locations)
            return fail(error,
                        "The output %s must be below %u, since maxInterStageShaderVariables is %u. "
                        "Use a lower location, or raise that limit in requiredLimits.",
                        LOCATION(vertex, &outputs->locations[i]), limit - clip_locations, limit);
    return true;
}

static bool fragment_inputs_check(Error *error, const PipelineStage *vertex,
                                  const PipelineStage *fragment) {
    static const char *const types[] = {"perspective", "linear", "flat"};
    static const char *const samplings[] = {"center", "centroid", "sample", "first", "either"};
    const uint32_t counted =
        1U << SHEAF_WGSL_BUILTIN_FRONT_FACING | 1U << SHEAF_WGSL_BUILTIN_SAMPLE_INDEX |
        1U << SHEAF_WGSL_BUILTIN_SAMPLE_MASK | 1U << SHEAF_WGSL_BUILTIN_PRIMITIVE_INDEX |
        1U << SHEAF_WGSL_BUILTIN_SUBGROUP_INVOCATION_ID | 1U << SHEAF_WGSL_BUILTIN_SUBGROUP_SIZE;
    const sheaf_wgsl_interface *inputs = &fragment->entry_point->inputs;
    if (!variable_count_check(error, fragment, "inputs", inputs->location_count,
                              (uint32_t)__builtin_popcount(inputs->builtins & counted)))
        return false;
    for (size_t i = 0; i < inputs->location_count; i++) {
        const sheaf_wgsl_location *input = &inputs->locations[i];
        const sheaf_wgsl_location *output =
            interface_find(&vertex->entry_point->outputs, input->location);
        if (!output)
            return fail(error, "The input %s has no source. Add an output at that location to %s.",
                        LOCATION(fragment, input), SHADER(vertex));
        if (input->scalar != output->scalar || input->component_count != output->component_count)
            return fail(error, "%s is %s, but %s is %s. Give them the same type.",
                        LOCATION(fragment, input), TYPE(input), LOCATION(vertex, output),
                        TYPE(output));
        if (input->interpolation_type != output->interpolation_type ||
            input->interpolation_sampling != output->interpolation_sampling)
            return fail(
                error,
                "%s has @interpolate(%s, %s), but %s has @interpolate(%s, %s). Make them the same.",
                LOCATION(fragment, input), types[input->interpolation_type],
                samplings[input->interpolation_sampling], LOCATION(vertex, output),
                types[output->interpolation_type], samplings[output->interpolation_sampling]);
    }
    return true;
}

// Creation

static bool render_pipeline_assemble(Error *error, const Recipe *recipe, const sheaf_spirv *code) {
    return vulkan_render_pipeline_create(error, (WGPURenderPipeline)recipe->pipeline, code,
                                         &recipe->render);
}

static bool render_recipe_prepare(Error *error, Recipe *recipe, WGPUDevice device,
                                  const WGPURenderPipelineDescriptor *descriptor) {
    static const WGPURenderPipelineDescriptor empty;
    if (!descriptor) descriptor = &empty;
    *recipe = (Recipe){.assemble = render_pipeline_assemble};
    if (!recipe_begin(recipe, device, OBJECT_RENDER_PIPELINE, descriptor->label)) return false;
    WGPURenderPipeline pipeline = (WGPURenderPipeline)recipe->pipeline;
    const PipelineStage *stages = pipeline->pipeline.stages;
    const WGPUFragmentState *fragment = descriptor->fragment;
    const WGPUPrimitiveState *primitive = &descriptor->primitive;
    bool draws_points = primitive->topology == WGPUPrimitiveTopology_PointList;

    if (!chain_check_empty(error, descriptor->nextInChain, "WGPURenderPipelineDescriptor") ||
        !recipe_add_stage(error, recipe, STAGE_DESCRIPTOR(Vertex, &descriptor->vertex)) ||
        !vertex_state_read(error, pipeline, &descriptor->vertex) ||
        !primitive_state_read(error, pipeline, primitive) ||
        !vertex_outputs_check(error, &stages[0], draws_points))
        return false;
    if (descriptor->depthStencil &&
        !depth_stencil_state_read(error, pipeline, descriptor->depthStencil, primitive))
        return false;
    if (fragment && !(recipe_add_stage(error, recipe, STAGE_DESCRIPTOR(Fragment, fragment)) &&
                      fragment_state_read(error, pipeline, fragment) &&
                      fragment_inputs_check(error, &stages[0], &stages[1])))
        return false;
    if (!descriptor->depthStencil && !render_layout_color_count(&pipeline->render_layout))
        return fail(error,
                    "The pipeline draws to nothing. Give it a color target or a depthStencil.");
    if (!multisample_state_read(error, pipeline, &descriptor->multisample) ||
        !pipeline_attach_layout(error, &pipeline->pipeline, descriptor->layout))
        return false;

    // With unclippedDepth, Vulkan does the clamping.
    pipeline->clamps_frag_depth =
        fragment && !primitive->unclippedDepth &&
        interface_has_builtin(&stages[1].entry_point->outputs, SHEAF_WGSL_BUILTIN_FRAG_DEPTH);
    recipe->stages[0].writes_point_size = draws_points;
    recipe->stages[1].clamps_frag_depth = pipeline->clamps_frag_depth;
    render_state_translate(&recipe->render, pipeline, descriptor);
    return true;
}

WGPURenderPipeline wgpuDeviceCreateRenderPipeline(WGPUDevice device,
                                                  const WGPURenderPipelineDescriptor *descriptor) {
    Error error = {0};
    Recipe recipe;
    render_recipe_prepare(&error, &recipe, device, descriptor);
    return recipe_build(&error, &recipe, "createRenderPipeline");
}

WGPUFuture wgpuDeviceCreateRenderPipelineAsync(WGPUDevice device,
                                               const WGPURenderPipelineDescriptor *descriptor,
                                               WGPUCreateRenderPipelineAsyncCallbackInfo info) {
    Error error = {0};
    Recipe recipe;
    render_recipe_prepare(&error, &recipe, device, descriptor);
    return recipe_build_later(&error, &recipe, "createRenderPipelineAsync",
                              (PipelineCallback){.mode = info.mode,
                                                 .render = info.callback,
                                                 .userdata1 = info.userdata1,
                                                 .userdata2 = info.userdata2});
}

void render_pipeline_finish(WGPURenderPipeline pipeline) {
    pipeline_finish(&pipeline->pipeline);
}
