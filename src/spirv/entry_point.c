// The stage's interface. `main` loads the inputs, calls the WGSL function and stores the outputs.
#include "spirv/emitter.h"

typedef struct {
    SpvBuiltIn name;
    SpvCapability capability;
    uint8_t scalar, components; // of an input
} BuiltinValue;

// The two linear indices have no SPIR-V counterpart, and are computed.
static const BuiltinValue builtin_values[] = {
    [SHEAF_WGSL_BUILTIN_VERTEX_INDEX] = {SpvBuiltInVertexIndex, 0, SCALAR_U32, 1},
    [SHEAF_WGSL_BUILTIN_INSTANCE_INDEX] = {SpvBuiltInInstanceIndex, 0, SCALAR_U32, 1},
    [SHEAF_WGSL_BUILTIN_CLIP_DISTANCES] = {SpvBuiltInClipDistance, SpvCapabilityClipDistance, 0, 0},
    [SHEAF_WGSL_BUILTIN_POSITION] = {SpvBuiltInFragCoord, 0, SCALAR_F32, 4},
    [SHEAF_WGSL_BUILTIN_FRONT_FACING] = {SpvBuiltInFrontFacing, 0, SCALAR_BOOL, 1},
    [SHEAF_WGSL_BUILTIN_FRAG_DEPTH] = {SpvBuiltInFragDepth, 0, 0, 0},
    [SHEAF_WGSL_BUILTIN_PRIMITIVE_INDEX] = {SpvBuiltInPrimitiveId, SpvCapabilityGeometry,
                                            SCALAR_U32, 1},
    [SHEAF_WGSL_BUILTIN_SAMPLE_INDEX] = {SpvBuiltInSampleId, SpvCapabilitySampleRateShading,
                                         SCALAR_U32, 1},
    [SHEAF_WGSL_BUILTIN_SAMPLE_MASK] = {SpvBuiltInSampleMask, 0, SCALAR_U32, 1},
    [SHEAF_WGSL_BUILTIN_LOCAL_INVOCATION_ID] = {SpvBuiltInLocalInvocationId, 0, SCALAR_U32, 3},
    [SHEAF_WGSL_BUILTIN_LOCAL_INVOCATION_INDEX] = {SpvBuiltInLocalInvocationIndex, 0, SCALAR_U32,
                                                   1},
    [SHEAF_WGSL_BUILTIN_GLOBAL_INVOCATION_ID] = {SpvBuiltInGlobalInvocationId, 0, SCALAR_U32, 3},
    [SHEAF_WGSL_BUILTIN_WORKGROUP_ID] = {SpvBuiltInWorkgroupId, 0, SCALAR_U32, 3},
    [SHEAF_WGSL_BUILTIN_NUM_WORKGROUPS] = {SpvBuiltInNumWorkgroups, 0, SCALAR_U32, 3},
    [SHEAF_WGSL_BUILTIN_SUBGROUP_INVOCATION_ID] = {SpvBuiltInSubgroupLocalInvocationId,
                                                   SpvCapabilityGroupNonUniform, SCALAR_U32, 1},
    [SHEAF_WGSL_BUILTIN_SUBGROUP_SIZE] = {SpvBuiltInSubgroupSize, SpvCapabilityGroupNonUniform,
                                          SCALAR_U32, 1},
    [SHEAF_WGSL_BUILTIN_SUBGROUP_ID] = {SpvBuiltInSubgroupId, SpvCapabilityGroupNonUniform,
                                        SCALAR_U32, 1},
    [SHEAF_WGSL_BUILTIN_NUM_SUBGROUPS] = {SpvBuiltInNumSubgroups, SpvCapabilityGroupNonUniform,
                                          SCALAR_U32, 1},
};

static bool stage_is(const Emitter *emitter, WGPUShaderStage stage) {
    return emitter->options->entry_point->stage == stage;
}

// Built-in values

static Id builtin_variable_emit(Emitter *emitter, SpvStorageClass storage, SpvBuiltIn name,
                                SpvCapability capability, Id type) {
    Builder *builder = &emitter->builder;
    if (capability) builder_require(builder, capability);
    Id variable = builder_variable(builder, storage, type, 0);
    builder_decorate(builder, variable, SpvDecorationBuiltIn, name);
    return variable;
}

// Vulkan's sample mask is an array of words.
static Id sample_mask_type_emit(Emitter *emitter) {
    Id word = type_emit(emitter, type_scalar(SCALAR_U32));
    return builder_type(&emitter->builder, SpvOpTypeArray, word, constant_u32(emitter, 1));
}

Id builtin_input_emit(Emitter *emitter, sheaf_wgsl_builtin builtin) {
    const BuiltinValue *value = &builtin_values[builtin];
    const Type *type = type_vector(value->scalar, value->components);
    bool is_mask = builtin == SHEAF_WGSL_BUILTIN_SAMPLE_MASK;
    Id type_id = is_mask ? sample_mask_type_emit(emitter) : type_emit(emitter, type);
    Id *variable = &emitter->builtin_inputs[builtin];
    if (!*variable) {
        *variable = builtin_variable_emit(emitter, SpvStorageClassInput, value->name,
                                          value->capability, type_id);
        if (stage_is(emitter, WGPUShaderStage_Fragment) && value->scalar == SCALAR_U32)
            builder_decorate(&emitter->builder, *variable, SpvDecorationFlat);
    }
    Id loaded = builder_value(&emitter->builder, SpvOpLoad, type_id, WORDS(*variable));
    return is_mask ? emit(emitter, SpvOpCompositeExtract, type, loaded, 0) : loaded;
}

// The position of `id` in a grid of all the workgroups, each `width` by `height` cells.
static Id linear_index_emit(Emitter *emitter, sheaf_wgsl_builtin id, uint32_t width,
                            uint32_t height) {
    const Type *u32 = type_scalar(SCALAR_U32);
    Id position = builtin_input_emit(emitter, id);
    Id counts = builtin_input_emit(emitter, SHEAF_WGSL_BUILTIN_NUM_WORKGROUPS);
    Id index = emit(emitter, SpvOpCompositeExtract, u32, position, 2);
    for (uint32_t axis = 2; axis-- > 0;) {
        Id extent = emit(emitter, SpvOpCompositeExtract, u32, counts, axis);
        extent =
            emit(emitter, SpvOpIMul, u32, extent, constant_u32(emitter, axis ? height : width));
        index = emit(emitter, SpvOpIMul, u32, index, extent);
        index = emit(emitter, SpvOpIAdd, u32, index,
                     emit(emitter, SpvOpCompositeExtract, u32, position, axis));
    }
    return index;
}

static bool stage_shades_samples(const Emitter *emitter) {
    array_for_each (input, &emitter->entry_point->inputs)
        if (input->io.has_builtin ? input->io.builtin == SHEAF_WGSL_BUILTIN_SAMPLE_INDEX
                                  : input->io.interpolation_sampling == SHEAF_WGSL_SAMPLING_SAMPLE)
            return true;
    return false;
}

// Under sample shading Vulkan gives the sample's position, and WGSL the pixel centre's. Depth and
// 1/w are linear in screen space, so their derivatives carry them there exactly.
static Id pixel_centre_emit(Emitter *emitter, Id position) {
    const Type *vec2 = type_vector(SCALAR_F32, 2), *f32 = type_scalar(SCALAR_F32);
    Id xy = emit(emitter, SpvOpVectorShuffle, vec2, position, position, 0, 1);
    Id zw = emit(emitter, SpvOpVectorShuffle, vec2, position, position, 2, 3);
    Id corner = emit_glsl(emitter, GLSLstd450Floor, vec2, xy);
    Id centre = emit(emitter, SpvOpFAdd, vec2, corner, constant_splat(emitter, vec2, 0.5));
    Id shift = emit(emitter, SpvOpFSub, vec2, centre, xy), moved = zw;
    for (uint32_t axis = 0; axis < 2; axis++) {
        Id slope = emit(emitter, axis ? SpvOpDPdy : SpvOpDPdx, vec2, zw);
        Id distance = emit(emitter, SpvOpCompositeExtract, f32, shift, axis);
        moved = emit(emitter, SpvOpFAdd, vec2, moved,
                     emit(emitter, SpvOpVectorTimesScalar, vec2, slope, distance));
    }
    const sheaf_spirv_options *options = emitter->options;
    moved =
        emit(emitter, SpvOpVectorShuffle, vec2, moved, zw,
             options->has_centred_frag_coord_z ? 2 : 0, options->has_centred_frag_coord_w ? 3 : 1);
    return emit(emitter, SpvOpCompositeConstruct, type_vector(SCALAR_F32, 4), centre, moved);
}

static Id builtin_parameter_emit(Emitter *emitter, sheaf_wgsl_builtin builtin) {
    const uint32_t *size = emitter->specialization.workgroup_size;
    if (builtin == SHEAF_WGSL_BUILTIN_GLOBAL_INVOCATION_INDEX)
        return linear_index_emit(emitter, SHEAF_WGSL_BUILTIN_GLOBAL_INVOCATION_ID, size[0],
                                 size[1]);
    if (builtin == SHEAF_WGSL_BUILTIN_WORKGROUP_INDEX)
        return linear_index_emit(emitter, SHEAF_WGSL_BUILTIN_WORKGROUP_ID, 1, 1);
    Id value = builtin_input_emit(emitter, builtin);
    if (builtin == SHEAF_WGSL_BUILTIN_POSITION && stage_shades_samples(emitter))
        return pixel_centre_emit(emitter, value);
    return value;
}

static Id depth_clamp_emit(Emitter *emitter, Id depth) {
    const Type *f32 = type_scalar(SCALAR_F32);
    Id range = place_load(emitter, emitter->depth_range);
    Id low = emit(emitter, SpvOpCompositeExtract, f32, range, 0);
    Id high = emit(emitter, SpvOpCompositeExtract, f32, range, 1);
    return emit_glsl(emitter, GLSLstd450NClamp, f32, depth, low, high);
}

static void builtin_output_emit(Emitter *emitter, const StageVariable *output, Id value) {
    sheaf_wgsl_builtin builtin = output->io.builtin;
    SpvBuiltIn name = builtin_values[builtin].name;
    Id type = type_emit(emitter, output->type);
    if (builtin == SHEAF_WGSL_BUILTIN_POSITION) {
        name = SpvBuiltInPosition;
    } else if (builtin == SHEAF_WGSL_BUILTIN_SAMPLE_MASK) {
        type = sample_mask_type_emit(emitter);
        value = builder_value(&emitter->builder, SpvOpCompositeConstruct, type, WORDS(value));
    } else if (builtin == SHEAF_WGSL_BUILTIN_FRAG_DEPTH && emitter->depth_range) {
        value = depth_clamp_emit(emitter, value);
    }
    Id variable = builtin_variable_emit(emitter, SpvStorageClassOutput, name,
                                        builtin_values[builtin].capability, type);
    if (output->io.is_invariant)
        builder_decorate(&emitter->builder, variable, SpvDecorationInvariant);
    emit_effect(emitter, SpvOpStore, variable, value);
}

static void point_size_emit(Emitter *emitter) {
    const Type *f32 = type_scalar(SCALAR_F32);
    Id variable = builtin_variable_emit(emitter, SpvStorageClassOutput, SpvBuiltInPointSize, 0,
                                        type_emit(emitter, f32));
    emit_effect(emitter, SpvOpStore, variable, constant_splat(emitter, f32, 1));
}

// User-defined inputs and outputs

// The type in which a value crosses the interface.
static const Type *location_type(Emitter *emitter, const Type *type) {
    if (type->scalar != SCALAR_F16) return type;
    if (!emitter->options->has_storage_input_output16) return type_of_same_shape(type, SCALAR_F32);
    builder_require(&emitter->builder, SpvCapabilityStorageInputOutput16);
    return type;
}

static void interpolation_decorate(Builder *builder, Id variable, const IoAttributes *io) {
    if (io->interpolation_type == SHEAF_WGSL_INTERPOLATE_FLAT)
        builder_decorate(builder, variable, SpvDecorationFlat);
    if (io->interpolation_type == SHEAF_WGSL_INTERPOLATE_LINEAR)
        builder_decorate(builder, variable, SpvDecorationNoPerspective);
    if (io->interpolation_sampling == SHEAF_WGSL_SAMPLING_CENTROID)
        builder_decorate(builder, variable, SpvDecorationCentroid);
    if (io->interpolation_sampling == SHEAF_WGSL_SAMPLING_SAMPLE) {
        builder_require(builder, SpvCapabilitySampleRateShading);
        builder_decorate(builder, variable, SpvDecorationSample);
    }
}

static Id location_variable_emit(Emitter *emitter, SpvStorageClass storage, const IoAttributes *io,
                                 Id type) {
    Builder *builder = &emitter->builder;
    Id variable = builder_variable(builder, storage, type, 0);
    builder_decorate(builder, variable, SpvDecorationLocation, io->location);
    if (io->has_blend_src) builder_decorate(builder, variable, SpvDecorationIndex, io->blend_src);
    // Only what passes from the vertex stage to the fragment stage is interpolated.
    if (stage_is(emitter, WGPUShaderStage_Fragment) == (storage == SpvStorageClassInput))
        interpolation_decorate(builder, variable, io);
    return variable;
}

static Id location_input_emit(Emitter *emitter, const StageVariable *input) {
    const Type *type = location_type(emitter, input->type);
    Id type_id = type_emit_signed(emitter, type);
    Id variable = location_variable_emit(emitter, SpvStorageClassInput, &input->io, type_id);
    Id value = builder_value(&emitter->builder, SpvOpLoad, type_id, WORDS(variable));
    if (type->scalar == SCALAR_I32) return emit(emitter, SpvOpBitcast, type, value);
    return conversion_emit(emitter, input->type, type, value);
}

static void location_output_emit(Emitter *emitter, const StageVariable *output, Id value) {
    const Type *type = location_type(emitter, output->type);
    Id type_id = type_emit_signed(emitter, type);
    Id variable = location_variable_emit(emitter, SpvStorageClassOutput, &output->io, type_id);
    value = type->scalar == SCALAR_I32
                ? builder_value(&emitter->builder, SpvOpBitcast, type_id, WORDS(value))
                : conversion_emit(emitter, type, output->type, value);
    emit_effect(emitter, SpvOpStore, variable, value);
}

// The entry point

// Inputs are listed in the order of the parameters and their members.
static const Local *arguments_emit(Emitter *emitter) {
    const EntryPoint *entry_point = emitter->entry_point;
    Id *values = arena_new(emitter->arena, Id, entry_point->inputs.count);
    Local *arguments = arena_new(emitter->arena, Local, entry_point->function->parameter_count);
    for (uint32_t i = 0; i < entry_point->inputs.count; i++) {
        const StageVariable *input = &entry_point->inputs.items[i];
        values[i] = input->io.has_builtin ? builtin_parameter_emit(emitter, input->io.builtin)
                                          : location_input_emit(emitter, input);
        const Type *type = entry_point->function->parameters[input->parameter]->type;
        if (input->member == NO_MEMBER)
            arguments[input->parameter].value = values[i];
        else if ((uint32_t)input->member == type->count - 1)
            arguments[input->parameter].value =
                builder_value(&emitter->builder, SpvOpCompositeConstruct, type_emit(emitter, type),
                              &values[i + 1 - type->count], type->count);
    }
    return arguments;
}

Id entry_point_emit(Emitter *emitter) {
    Builder *builder = &emitter->builder;
    Id main = builder_new_id(builder);
    builder_open_function(builder, main, WORDS(builder_intern(builder, SpvOpTypeVoid, 0, NULL, 0)));
    Id result =
        call_emit_instruction(emitter, emitter->entry_point->function, arguments_emit(emitter));
    array_for_each (output, &emitter->entry_point->outputs) {
        Id value = output->member == NO_MEMBER ? result
                                               : emit(emitter, SpvOpCompositeExtract, output->type,
                                                      result, (uint32_t)output->member);
        if (output->io.has_builtin)
            builtin_output_emit(emitter, output, value);
        else
            location_output_emit(emitter, output, value);
    }
    if (emitter->options->writes_point_size && stage_is(emitter, WGPUShaderStage_Vertex))
        point_size_emit(emitter);
    builder_end_block(builder, SpvOpReturn, NULL, 0);
    function_close(emitter);
    return main;
}

void entry_point_declare(Emitter *emitter, Id main) {
    enum { NAME_MAIN = 0x6e69616d };
    Builder *builder = &emitter->builder;
    SpvExecutionModel model = stage_is(emitter, WGPUShaderStage_Vertex) ? SpvExecutionModelVertex
                              : stage_is(emitter, WGPUShaderStage_Fragment)
                                  ? SpvExecutionModelFragment
                                  : SpvExecutionModelGLCompute;
    uint32_t count = 4,
             *operands = arena_new(emitter->arena, uint32_t, builder->interface.count + 4);
    operands[0] = model;
    operands[1] = main;
    operands[2] = NAME_MAIN;
    array_for_each (variable, &builder->interface) operands[count++] = *variable;
    Words *section = &builder->entry_point;
    builder_append(builder, section, SpvOpEntryPoint, operands, count);

    const uint32_t *size = emitter->specialization.workgroup_size;
    if (model == SpvExecutionModelGLCompute)
        builder_append(builder, section, SpvOpExecutionMode,
                       WORDS(main, SpvExecutionModeLocalSize, size[0], size[1], size[2]));
    if (model == SpvExecutionModelFragment)
        builder_append(builder, section, SpvOpExecutionMode,
                       WORDS(main, SpvExecutionModeOriginUpperLeft));
    if (emitter->options->entry_point->outputs.builtins & 1u << SHEAF_WGSL_BUILTIN_FRAG_DEPTH)
        builder_append(builder, section, SpvOpExecutionMode,
                       WORDS(main, SpvExecutionModeDepthReplacing));
}
