// Texture types and the built-in functions on them.
#include "spirv/emitter.h"

typedef struct {
    uint8_t dim;  // SpvDim
    uint8_t axes; // of its size, without the layers
    bool is_arrayed;
    SpvCapability sampled_capability, storage_capability;
} Dimension;

static const Dimension dimensions[] = {
    [WGPUTextureViewDimension_1D] = {SpvDim1D, 1, false, SpvCapabilitySampled1D,
                                     SpvCapabilityImage1D},
    [WGPUTextureViewDimension_2D] = {SpvDim2D, 2, false, 0, 0},
    [WGPUTextureViewDimension_2DArray] = {SpvDim2D, 2, true, 0, 0},
    [WGPUTextureViewDimension_Cube] = {SpvDimCube, 2, false, 0, 0},
    [WGPUTextureViewDimension_CubeArray] = {SpvDimCube, 2, true, SpvCapabilitySampledCubeArray, 0},
    [WGPUTextureViewDimension_3D] = {SpvDim3D, 3, false, 0, 0},
};

typedef struct {
    uint8_t format; // SpvImageFormat
    bool is_extended;
} TexelFormat;

static const TexelFormat texel_formats[] = {
    [WGPUTextureFormat_R8Unorm] = {SpvImageFormatR8, true},
    [WGPUTextureFormat_R8Snorm] = {SpvImageFormatR8Snorm, true},
    [WGPUTextureFormat_R8Uint] = {SpvImageFormatR8ui, true},
    [WGPUTextureFormat_R8Sint] = {SpvImageFormatR8i, true},
    [WGPUTextureFormat_R16Unorm] = {SpvImageFormatR16, true},
    [WGPUTextureFormat_R16Snorm] = {SpvImageFormatR16Snorm, true},
    [WGPUTextureFormat_R16Uint] = {SpvImageFormatR16ui, true},
    [WGPUTextureFormat_R16Sint] = {SpvImageFormatR16i, true},
    [WGPUTextureFormat_R16Float] = {SpvImageFormatR16f, true},
    [WGPUTextureFormat_RG8Unorm] = {SpvImageFormatRg8, true},
    [WGPUTextureFormat_RG8Snorm] = {SpvImageFormatRg8Snorm, true},
    [WGPUTextureFormat_RG8Uint] = {SpvImageFormatRg8ui, true},
    [WGPUTextureFormat_RG8Sint] = {SpvImageFormatRg8i, true},
    [WGPUTextureFormat_R32Float] = {SpvImageFormatR32f, false},
    [WGPUTextureFormat_R32Uint] = {SpvImageFormatR32ui, false},
    [WGPUTextureFormat_R32Sint] = {SpvImageFormatR32i, false},
    [WGPUTextureFormat_RG16Unorm] = {SpvImageFormatRg16, true},
    [WGPUTextureFormat_RG16Snorm] = {SpvImageFormatRg16Snorm, true},
    [WGPUTextureFormat_RG16Uint] = {SpvImageFormatRg16ui, true},
    [WGPUTextureFormat_RG16Sint] = {SpvImageFormatRg16i, true},
    [WGPUTextureFormat_RG16Float] = {SpvImageFormatRg16f, true},
    [WGPUTextureFormat_RGBA8Unorm] = {SpvImageFormatRgba8, false},
    [WGPUTextureFormat_RGBA8Snorm] = {SpvImageFormatRgba8Snorm, false},
    [WGPUTextureFormat_RGBA8Uint] = {SpvImageFormatRgba8ui, false},
    [WGPUTextureFormat_RGBA8Sint] = {SpvImageFormatRgba8i, false},
    // SPIR-V has no name for it, so the view's own format decides.
    [WGPUTextureFormat_BGRA8Unorm] = {SpvImageFormatUnknown, false},
    [WGPUTextureFormat_RGB10A2Uint] = {SpvImageFormatRgb10a2ui, true},
    [WGPUTextureFormat_RGB10A2Unorm] = {SpvImageFormatRgb10A2, true},
    [WGPUTextureFormat_RG11B10Ufloat] = {SpvImageFormatR11fG11fB10f, true},
    [WGPUTextureFormat_RG32Float] = {SpvImageFormatRg32f, true},
    [WGPUTextureFormat_RG32Uint] = {SpvImageFormatRg32ui, true},
    [WGPUTextureFormat_RG32Sint] = {SpvImageFormatRg32i, true},
    [WGPUTextureFormat_RGBA16Unorm] = {SpvImageFormatRgba16, true},
    [WGPUTextureFormat_RGBA16Snorm] = {SpvImageFormatRgba16Snorm, true},
    [WGPUTextureFormat_RGBA16Uint] = {SpvImageFormatRgba16ui, false},
    [WGPUTextureFormat_RGBA16Sint] = {SpvImageFormatRgba16i, false},
    [WGPUTextureFormat_RGBA16Float] = {SpvImageFormatRgba16f, false},
    [WGPUTextureFormat_RGBA32Float] = {SpvImageFormatRgba32f, false},
    [WGPUTextureFormat_RGBA32Uint] = {SpvImageFormatRgba32ui, false},
    [WGPUTextureFormat_RGBA32Sint] = {SpvImageFormatRgba32i, false},
};

static bool texture_is_multisampled(const Type *type) {
    return type->texture == TEXTURE_MULTISAMPLED || type->texture == TEXTURE_DEPTH_MULTISAMPLED;
}

static bool texture_has_levels(const Type *type) {
    return type->texture != TEXTURE_STORAGE && !texture_is_multisampled(type);
}

static SpvImageFormat storage_format_emit(Builder *builder, const Type *type) {
    TexelFormat texel = texel_formats[type->format];
    if (texel.is_extended) builder_require(builder, SpvCapabilityStorageImageExtendedFormats);
    if (texel.format == SpvImageFormatUnknown && type->access & ACCESS_MODE_READ)
        builder_require(builder, SpvCapabilityStorageImageReadWithoutFormat);
    if (texel.format == SpvImageFormatUnknown && type->access & ACCESS_MODE_WRITE)
        builder_require(builder, SpvCapabilityStorageImageWriteWithoutFormat);
    return texel.format;
}

Id texture_type_emit(Emitter *emitter, const Type *type) {
    // Vulkan ignores the Depth operand: the instruction says whether to compare.
    enum { NOT_DEPTH = 0, SAMPLED = 1, STORAGE = 2 };
    Builder *builder = &emitter->builder;
    const Dimension *dimension = &dimensions[type->dimension];
    bool is_storage = type->texture == TEXTURE_STORAGE;
    SpvCapability capability =
        is_storage ? dimension->storage_capability : dimension->sampled_capability;
    if (capability) builder_require(builder, capability);
    SpvImageFormat format = is_storage ? storage_format_emit(builder, type) : SpvImageFormatUnknown;
    return builder_type(builder, SpvOpTypeImage,
                        type_emit_signed(emitter, type_scalar(type->scalar)), dimension->dim,
                        NOT_DEPTH, dimension->is_arrayed, texture_is_multisampled(type),
                        is_storage ? STORAGE : SAMPLED, format);
}

// A call with its arguments evaluated.
typedef struct {
    const Expression *expression;
    const Type *texture;
    Id image;
    Id arguments[ROLE_COUNT]; // zero where it has none
    const Type *types[ROLE_COUNT];
} TextureCall;

// Queries

static Id count_emit(Emitter *emitter, const TextureCall *call, SpvOp query) {
    builder_require(&emitter->builder, SpvCapabilityImageQuery);
    return emit(emitter, query, type_scalar(SCALAR_U32), call->image);
}

static const Type *size_type(const TextureCall *call) {
    const Dimension *dimension = &dimensions[call->texture->dimension];
    return type_vector(SCALAR_U32, dimension->axes + dimension->is_arrayed);
}

// The size of a level, or of the first when `level` is zero, followed by the number of layers.
static Id size_emit(Emitter *emitter, const TextureCall *call, Id level) {
    builder_require(&emitter->builder, SpvCapabilityImageQuery);
    if (!texture_has_levels(call->texture))
        return emit(emitter, SpvOpImageQuerySize, size_type(call), call->image);
    return emit(emitter, SpvOpImageQuerySizeLod, size_type(call), call->image,
                level ? level : constant_u32(emitter, 0));
}

static Id clamp_below_emit(Emitter *emitter, const Type *type, Id value, Id limit) {
    Id last = emit(emitter, SpvOpISub, type, limit, constant_splat(emitter, type, 1));
    return emit_glsl(emitter, GLSLstd450UMin, type, value, last);
}

// The level or sample index, kept below the count that `query` gives. Zero if the call has none.
static Id bounded_index_emit(Emitter *emitter, const TextureCall *call, Role role, SpvOp query) {
    Id index = call->arguments[role];
    if (!index || index == constant_u32(emitter, 0)) return index;
    return clamp_below_emit(emitter, type_scalar(SCALAR_U32), index,
                            count_emit(emitter, call, query));
}

static Id dimensions_emit(Emitter *emitter, const TextureCall *call) {
    Id level = bounded_index_emit(emitter, call, ROLE_LEVEL, SpvOpImageQueryLevels);
    Id size = size_emit(emitter, call, level);
    if (!dimensions[call->texture->dimension].is_arrayed) return size;
    return emit(emitter, SpvOpVectorShuffle, call->expression->type, size, size, 0, 1);
}

// Texels

// The coordinates, followed by the layer in the same scalar type.
static Id coordinates_emit(Emitter *emitter, const TextureCall *call) {
    Id coordinates = call->arguments[ROLE_COORDS], layer = call->arguments[ROLE_ARRAY_INDEX];
    if (!layer) return coordinates;
    const Type *type = call->types[ROLE_COORDS];
    layer = conversion_emit(emitter, type->element, call->types[ROLE_ARRAY_INDEX], layer);
    return emit(emitter, SpvOpCompositeConstruct, type_vector(type->scalar, type->count + 1),
                coordinates, layer);
}

// An instruction that gives four components of the texture's own type, as the call's result.
static Id texel_emit(Emitter *emitter, const TextureCall *call, SpvOp op, const uint32_t *operands,
                     size_t count) {
    const Type *type = call->expression->type, *texel_type = type_vector(call->texture->scalar, 4);
    Id texel = builder_value(&emitter->builder, op, type_emit_signed(emitter, texel_type), operands,
                             count);
    if (type->kind == TYPE_SCALAR) return emit(emitter, SpvOpCompositeExtract, type, texel, 0);
    return type->scalar == SCALAR_I32 ? emit(emitter, SpvOpBitcast, type, texel) : texel;
}

static Id load_emit(Emitter *emitter, const TextureCall *call) {
    Id coordinates = coordinates_emit(emitter, call);
    Id level = call->arguments[ROLE_LEVEL], sample = call->arguments[ROLE_SAMPLE_INDEX];
    if (!emitter->options->has_robust_image_access2) {
        level = bounded_index_emit(emitter, call, ROLE_LEVEL, SpvOpImageQueryLevels);
        sample = bounded_index_emit(emitter, call, ROLE_SAMPLE_INDEX, SpvOpImageQuerySamples);
        coordinates = clamp_below_emit(emitter, size_type(call), coordinates,
                                       size_emit(emitter, call, level));
    }
    if (call->texture->texture == TEXTURE_STORAGE)
        return texel_emit(emitter, call, SpvOpImageRead, WORDS(call->image, coordinates));
    if (sample)
        return texel_emit(emitter, call, SpvOpImageFetch,
                          WORDS(call->image, coordinates, SpvImageOperandsSampleMask, sample));
    if (!level) level = constant_u32(emitter, 0);
    return texel_emit(emitter, call, SpvOpImageFetch,
                      WORDS(call->image, coordinates, SpvImageOperandsLodMask, level));
}

// Vulkan drops a write outside the image, as WGSL asks.
static Id store_emit(Emitter *emitter, const TextureCall *call) {
    Id coordinates = coordinates_emit(emitter, call), texel = call->arguments[ROLE_VALUE];
    if (call->texture->scalar == SCALAR_I32)
        texel = builder_value(&emitter->builder, SpvOpBitcast,
                              type_emit_signed(emitter, call->types[ROLE_VALUE]), WORDS(texel));
    emit_effect(emitter, SpvOpImageWrite, call->image, coordinates, texel);
    return 0;
}

// Sampling

static Id offset_emit(Emitter *emitter, const Expression *offset) {
    Id scalar = type_emit_signed(emitter, offset->type->element), components[3];
    for (uint32_t i = 0; i < offset->type->count; i++)
        components[i] = builder_intern(&emitter->builder, SpvOpConstant, scalar,
                                       WORDS((uint32_t)value_part(offset->value, i).integer));
    return builder_intern(&emitter->builder, SpvOpConstantComposite,
                          type_emit_signed(emitter, offset->type), components, offset->type->count);
}

// Writes the image operands, a mask and what it announces, to `words`. Returns their count.
static uint32_t image_operands_emit(Emitter *emitter, const TextureCall *call, uint32_t *words) {
    const Type *f32 = type_scalar(SCALAR_F32);
    const Id *arguments = call->arguments;
    uint32_t mask = 0, count = 1;
    if (arguments[ROLE_BIAS]) {
        mask = SpvImageOperandsBiasMask;
        Id low = constant_splat(emitter, f32, -16), high = constant_splat(emitter, f32, 15.99);
        words[count++] = emit_glsl(emitter, GLSLstd450FClamp, f32, arguments[ROLE_BIAS], low, high);
    } else if (arguments[ROLE_LEVEL]) {
        mask = SpvImageOperandsLodMask;
        words[count++] =
            conversion_emit(emitter, f32, call->types[ROLE_LEVEL], arguments[ROLE_LEVEL]);
    } else if (arguments[ROLE_DDX]) {
        mask = SpvImageOperandsGradMask;
        words[count++] = arguments[ROLE_DDX];
        words[count++] = arguments[ROLE_DDY];
    }
    if (arguments[ROLE_OFFSET]) {
        mask |= SpvImageOperandsConstOffsetMask;
        words[count++] = arguments[ROLE_OFFSET];
    }
    words[0] = mask;
    return mask ? count : 0;
}

static Id sample_emit(Emitter *emitter, const TextureCall *call, SpvOp op) {
    Builder *builder = &emitter->builder;
    uint32_t operands[7], count = 1;
    operands[count++] = coordinates_emit(emitter, call);
    if (call->arguments[ROLE_DEPTH_REF]) operands[count++] = call->arguments[ROLE_DEPTH_REF];
    if (op == SpvOpImageGather)
        operands[count++] = call->arguments[ROLE_COMPONENT] ? call->arguments[ROLE_COMPONENT]
                                                            : constant_u32(emitter, 0);
    count += image_operands_emit(emitter, call, operands + count);
    Id type = builder_type(builder, SpvOpTypeSampledImage, type_emit(emitter, call->texture));
    operands[0] = builder_value(builder, SpvOpSampledImage, type,
                                WORDS(call->image, call->arguments[ROLE_SAMPLER]));
    if (!call->arguments[ROLE_DEPTH_REF]) return texel_emit(emitter, call, op, operands, count);
    return builder_value(builder, op, type_emit(emitter, call->expression->type), operands, count);
}

static Id sample_first_level_emit(Emitter *emitter, TextureCall *call, SpvOp op) {
    call->types[ROLE_LEVEL] = type_scalar(SCALAR_F32);
    call->arguments[ROLE_LEVEL] = constant_splat(emitter, call->types[ROLE_LEVEL], 0);
    return sample_emit(emitter, call, op);
}

// Keeps the coordinates half a texel inside the edges, so that nothing wraps.
static Id sample_clamped_emit(Emitter *emitter, TextureCall *call) {
    const Type *vec2 = call->types[ROLE_COORDS];
    Id size = emit(emitter, SpvOpConvertUToF, vec2, size_emit(emitter, call, 0));
    Id low = emit(emitter, SpvOpFDiv, vec2, constant_splat(emitter, vec2, 0.5), size);
    Id high = emit(emitter, SpvOpFSub, vec2, constant_splat(emitter, vec2, 1), low);
    Id above_low = emit_glsl(emitter, GLSLstd450FMax, vec2, call->arguments[ROLE_COORDS], low);
    call->arguments[ROLE_COORDS] = emit_glsl(emitter, GLSLstd450FMin, vec2, above_low, high);
    return sample_first_level_emit(emitter, call, SpvOpImageSampleExplicitLod);
}

static void texture_call_evaluate(Emitter *emitter, TextureCall *call) {
    const Expression *expression = call->expression;
    Place *handles[ROLE_SAMPLER + 1] = {0};
    for (uint32_t i = 0; i < expression->argument_count; i++) {
        const Expression *argument = expression->call.arguments[i];
        Role role = expression->call.overload->parameters[i].role;
        call->types[role] = argument->type;
        if (role == ROLE_TEXTURE || role == ROLE_SAMPLER)
            handles[role] = place_emit(emitter, argument);
        else if (role == ROLE_OFFSET)
            call->arguments[role] = offset_emit(emitter, argument);
        else
            call->arguments[role] = expression_emit(emitter, argument);
    }
    // Loaded last, so that they are in the block that uses them.
    call->texture = call->types[ROLE_TEXTURE];
    call->image = place_load(emitter, handles[ROLE_TEXTURE]);
    if (handles[ROLE_SAMPLER])
        call->arguments[ROLE_SAMPLER] = place_load(emitter, handles[ROLE_SAMPLER]);
}

Id texture_call_emit(Emitter *emitter, const Expression *expression) {
    TextureCall call = {.expression = expression};
    texture_call_evaluate(emitter, &call);
    switch (expression->operation) {
    case BUILTIN_TEXTURE_DIMENSIONS: return dimensions_emit(emitter, &call);
    case BUILTIN_TEXTURE_NUM_LAYERS:
        return emit(emitter, SpvOpCompositeExtract, expression->type, size_emit(emitter, &call, 0),
                    2);
    case BUILTIN_TEXTURE_NUM_LEVELS: return count_emit(emitter, &call, SpvOpImageQueryLevels);
    case BUILTIN_TEXTURE_NUM_SAMPLES: return count_emit(emitter, &call, SpvOpImageQuerySamples);
    case BUILTIN_TEXTURE_LOAD: return load_emit(emitter, &call);
    case BUILTIN_TEXTURE_STORE: return store_emit(emitter, &call);
    case BUILTIN_TEXTURE_GATHER: return sample_emit(emitter, &call, SpvOpImageGather);
    case BUILTIN_TEXTURE_GATHER_COMPARE: return sample_emit(emitter, &call, SpvOpImageDrefGather);
    case BUILTIN_TEXTURE_SAMPLE:
    case BUILTIN_TEXTURE_SAMPLE_BIAS:
        return sample_emit(emitter, &call, SpvOpImageSampleImplicitLod);
    case BUILTIN_TEXTURE_SAMPLE_COMPARE:
        return sample_emit(emitter, &call, SpvOpImageSampleDrefImplicitLod);
    case BUILTIN_TEXTURE_SAMPLE_COMPARE_LEVEL:
        return sample_first_level_emit(emitter, &call, SpvOpImageSampleDrefExplicitLod);
    case BUILTIN_TEXTURE_SAMPLE_BASE_CLAMP_TO_EDGE: return sample_clamped_emit(emitter, &call);
    default: return sample_emit(emitter, &call, SpvOpImageSampleExplicitLod);
    }
}
