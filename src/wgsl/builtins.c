// The table of built-in functions: every overload that the specification gives them.
#include "wgsl/checker.h"
#include "wgsl/overloads.h"

// clang-format off
// The scalars that S may be, the result, and the parameters.
#define OVERLOAD(scalars, result, ...) {SCALARS_##scalars, PATTERN_##result, 0, {__VA_ARGS__}}
#define IS(pattern) {PATTERN_##pattern, ROLE_NONE}
#define T IS(ANY_SIZE)
#define V IS(VECTOR)
#define S IS(SCALAR)

#define TEXTURE_OVERLOAD(scalars, result, textures, ...) \
    {SCALARS_##scalars, PATTERN_##result, textures, {__VA_ARGS__}}
#define TEXTURE      {PATTERN_TEXTURE, ROLE_TEXTURE}
#define SAMPLER      {PATTERN_SAMPLER, ROLE_SAMPLER}
#define COMPARISON   {PATTERN_COMPARISON_SAMPLER, ROLE_SAMPLER}
#define COORDS       {PATTERN_COORDS, ROLE_COORDS}
#define TEXEL_COORDS {PATTERN_TEXEL_COORDS, ROLE_COORDS}
#define ARRAY_INDEX  {PATTERN_INTEGER, ROLE_ARRAY_INDEX}
#define LEVEL        {PATTERN_F32, ROLE_LEVEL}
#define LEVEL_INDEX  {PATTERN_INTEGER, ROLE_LEVEL}
#define SAMPLE_INDEX {PATTERN_INTEGER, ROLE_SAMPLE_INDEX}
#define BIAS         {PATTERN_F32, ROLE_BIAS}
#define DEPTH_REF    {PATTERN_F32, ROLE_DEPTH_REF}
#define DDX          {PATTERN_COORDS, ROLE_DDX}
#define DDY          {PATTERN_COORDS, ROLE_DDY}
#define OFFSET       {PATTERN_OFFSET, ROLE_OFFSET}
#define COMPONENT    {PATTERN_INTEGER, ROLE_COMPONENT}
#define VALUE        {PATTERN_VECTOR4, ROLE_VALUE}

#define FUNCTION(name, list, flags) {name, list##_overloads, COUNT_OF(list##_overloads), flags}
// clang-format on

enum {
    COLOR_1D = TEXTURES(SAMPLED, 1D),
    COLOR_2D = TEXTURES(SAMPLED, 2D),
    COLOR_2D_ARRAY = TEXTURES(SAMPLED, 2DArray),
    COLOR_3D = TEXTURES(SAMPLED, 3D),
    COLOR_CUBE = TEXTURES(SAMPLED, Cube),
    COLOR_SINGLE = COLOR_2D | COLOR_3D | COLOR_CUBE,
    COLOR_ARRAYS = COLOR_2D_ARRAY | TEXTURES(SAMPLED, CubeArray),
    DEPTH_2D = TEXTURES(DEPTH, 2D),
    DEPTH_2D_ARRAY = TEXTURES(DEPTH, 2DArray),
    DEPTH_SINGLE = DEPTH_2D | TEXTURES(DEPTH, Cube),
    DEPTH_ARRAYS = DEPTH_2D_ARRAY | TEXTURES(DEPTH, CubeArray),
    MIPMAPPED = COLOR_1D | COLOR_SINGLE | COLOR_ARRAYS | DEPTH_SINGLE | DEPTH_ARRAYS,
    STORAGE_SINGLE = TEXTURES(STORAGE, 1D) | TEXTURES(STORAGE, 2D) | TEXTURES(STORAGE, 3D),
    STORAGE_ARRAY = TEXTURES(STORAGE, 2DArray),
    ANY_STORAGE = STORAGE_SINGLE | STORAGE_ARRAY,
    READABLE = ACCESS_MODE_READ << TEXTURES_ACCESS_SHIFT,
    WRITABLE = ACCESS_MODE_WRITE << TEXTURES_ACCESS_SHIFT,
};

enum { REDUCTION = FUNCTION_IS_SUBGROUP | FUNCTION_IS_REDUCTION };

static const Overload numeric_unary_overloads[] = {OVERLOAD(NUMERIC, ANY_SIZE, T)};
static const Overload numeric_binary_overloads[] = {OVERLOAD(NUMERIC, ANY_SIZE, T, T)};
static const Overload numeric_ternary_overloads[] = {OVERLOAD(NUMERIC, ANY_SIZE, T, T, T)};
static const Overload float_unary_overloads[] = {OVERLOAD(FLOAT, ANY_SIZE, T)};
static const Overload float_binary_overloads[] = {OVERLOAD(FLOAT, ANY_SIZE, T, T)};
static const Overload float_ternary_overloads[] = {OVERLOAD(FLOAT, ANY_SIZE, T, T, T)};
static const Overload float_split_overloads[] = {OVERLOAD(FLOAT, STRUCT, T)};
static const Overload f32_unary_overloads[] = {OVERLOAD(F32, ANY_SIZE, T)};
static const Overload integer_unary_overloads[] = {OVERLOAD(CONCRETE_INTEGER, ANY_SIZE, T)};
static const Overload bitcast_overloads[] = {OVERLOAD(CONCRETE_NUMERIC, ANY_SIZE, T)};
static const Overload bool_reduction_overloads[] = {OVERLOAD(BOOL, BOOL, T)};
static const Overload select_overloads[] = {OVERLOAD(ALL, ANY_SIZE, T, T, IS(BOOL)),
                                            OVERLOAD(ALL, VECTOR, V, V, IS(BOOLS))};
static const Overload cross_overloads[] = {OVERLOAD(FLOAT, VECTOR3, IS(VECTOR3), IS(VECTOR3))};
static const Overload determinant_overloads[] = {OVERLOAD(FLOAT, SCALAR, IS(SQUARE_MATRIX))};
static const Overload distance_overloads[] = {OVERLOAD(FLOAT, SCALAR, T, T)};
static const Overload dot_overloads[] = {OVERLOAD(NUMERIC, SCALAR, V, V)};
static const Overload dot4_u8_packed_overloads[] = {OVERLOAD(U32, U32, S, S)};
static const Overload dot4_i8_packed_overloads[] = {OVERLOAD(U32, I32, S, S)};
static const Overload extract_bits_overloads[] = {
    OVERLOAD(CONCRETE_INTEGER, ANY_SIZE, T, IS(U32), IS(U32))};
static const Overload insert_bits_overloads[] = {
    OVERLOAD(CONCRETE_INTEGER, ANY_SIZE, T, T, IS(U32), IS(U32))};
static const Overload face_forward_overloads[] = {OVERLOAD(FLOAT, VECTOR, V, V, V)};
static const Overload ldexp_overloads[] = {OVERLOAD(FLOAT, ANY_SIZE, T, IS(EXPONENT))};
static const Overload length_overloads[] = {OVERLOAD(FLOAT, SCALAR, T)};
static const Overload mix_overloads[] = {OVERLOAD(FLOAT, ANY_SIZE, T, T, T),
                                         OVERLOAD(FLOAT, VECTOR, V, V, S)};
static const Overload normalize_overloads[] = {OVERLOAD(FLOAT, VECTOR, V)};
static const Overload reflect_overloads[] = {OVERLOAD(FLOAT, VECTOR, V, V)};
static const Overload refract_overloads[] = {OVERLOAD(FLOAT, VECTOR, V, V, S)};
static const Overload sign_overloads[] = {OVERLOAD(SIGNED, ANY_SIZE, T)};
static const Overload transpose_overloads[] = {OVERLOAD(FLOAT, TRANSPOSED, IS(MATRIX))};
static const Overload pack_vec4f_overloads[] = {OVERLOAD(F32, U32, IS(VECTOR4))};
static const Overload pack_vec4i_overloads[] = {OVERLOAD(I32, U32, IS(VECTOR4))};
static const Overload pack_vec4u_overloads[] = {OVERLOAD(U32, U32, IS(VECTOR4))};
static const Overload pack_vec2f_overloads[] = {OVERLOAD(F32, U32, IS(VECTOR2))};
static const Overload unpack_vec4f_overloads[] = {OVERLOAD(U32, VEC4F, S)};
static const Overload unpack_vec4i_overloads[] = {OVERLOAD(U32, VEC4I, S)};
static const Overload unpack_vec4u_overloads[] = {OVERLOAD(U32, VEC4U, S)};
static const Overload unpack_vec2f_overloads[] = {OVERLOAD(U32, VEC2F, S)};
static const Overload array_length_overloads[] = {OVERLOAD(ALL, U32, IS(RUNTIME_ARRAY_POINTER))};
static const Overload atomic_load_overloads[] = {
    OVERLOAD(CONCRETE_INTEGER, SCALAR, IS(ATOMIC_POINTER))};
static const Overload atomic_store_overloads[] = {
    OVERLOAD(CONCRETE_INTEGER, NONE, IS(ATOMIC_POINTER), S)};
static const Overload atomic_update_overloads[] = {
    OVERLOAD(CONCRETE_INTEGER, SCALAR, IS(ATOMIC_POINTER), S)};
static const Overload atomic_compare_exchange_overloads[] = {
    OVERLOAD(CONCRETE_INTEGER, STRUCT, IS(ATOMIC_POINTER), S, S)};
static const Overload barrier_overloads[] = {OVERLOAD(ALL, NONE, IS(NONE))};
static const Overload uniform_load_overloads[] = {OVERLOAD(ALL, POINTEE, IS(WORKGROUP_POINTER))};
static const Overload subgroup_unary_overloads[] = {OVERLOAD(CONCRETE_NUMERIC, ANY_SIZE, T)};
static const Overload subgroup_vote_overloads[] = {OVERLOAD(BOOL, BOOL, S)};
static const Overload subgroup_ballot_overloads[] = {OVERLOAD(BOOL, VEC4U, S)};
static const Overload subgroup_elect_overloads[] = {OVERLOAD(ALL, BOOL, IS(NONE))};
static const Overload subgroup_by_id_overloads[] = {
    OVERLOAD(CONCRETE_NUMERIC, ANY_SIZE, T, IS(INTEGER))};
static const Overload subgroup_by_delta_overloads[] = {
    OVERLOAD(CONCRETE_NUMERIC, ANY_SIZE, T, IS(U32))};

static const Overload texture_dimensions_overloads[] = {
    TEXTURE_OVERLOAD(ALL, DIMENSIONS,
                     MIPMAPPED | ANY_STORAGE | TEXTURES_MULTISAMPLED | TEXTURES_EXTERNAL, TEXTURE),
    TEXTURE_OVERLOAD(ALL, DIMENSIONS, MIPMAPPED, TEXTURE, LEVEL_INDEX),
};
static const Overload texture_gather_overloads[] = {
    TEXTURE_OVERLOAD(ALL, VECTOR4, COLOR_2D | COLOR_CUBE, COMPONENT, TEXTURE, SAMPLER, COORDS,
                     OFFSET),
    TEXTURE_OVERLOAD(ALL, VECTOR4, COLOR_ARRAYS, COMPONENT, TEXTURE, SAMPLER, COORDS, ARRAY_INDEX,
                     OFFSET),
    TEXTURE_OVERLOAD(F32, VECTOR4, DEPTH_SINGLE, TEXTURE, SAMPLER, COORDS, OFFSET),
    TEXTURE_OVERLOAD(F32, VECTOR4, DEPTH_ARRAYS, TEXTURE, SAMPLER, COORDS, ARRAY_INDEX, OFFSET),
};
static const Overload texture_gather_compare_overloads[] = {
    TEXTURE_OVERLOAD(F32, VECTOR4, DEPTH_SINGLE, TEXTURE, COMPARISON, COORDS, DEPTH_REF, OFFSET),
    TEXTURE_OVERLOAD(F32, VECTOR4, DEPTH_ARRAYS, TEXTURE, COMPARISON, COORDS, ARRAY_INDEX,
                     DEPTH_REF, OFFSET),
};
static const Overload texture_load_overloads[] = {
    TEXTURE_OVERLOAD(ALL, TEXEL, COLOR_1D | COLOR_2D | COLOR_3D | DEPTH_2D, TEXTURE, TEXEL_COORDS,
                     LEVEL_INDEX),
    TEXTURE_OVERLOAD(ALL, TEXEL, COLOR_2D_ARRAY | DEPTH_2D_ARRAY, TEXTURE, TEXEL_COORDS,
                     ARRAY_INDEX, LEVEL_INDEX),
    TEXTURE_OVERLOAD(ALL, TEXEL, TEXTURES_MULTISAMPLED, TEXTURE, TEXEL_COORDS, SAMPLE_INDEX),
    TEXTURE_OVERLOAD(ALL, TEXEL, STORAGE_SINGLE | READABLE | TEXTURES_EXTERNAL, TEXTURE,
                     TEXEL_COORDS),
    TEXTURE_OVERLOAD(ALL, TEXEL, STORAGE_ARRAY | READABLE, TEXTURE, TEXEL_COORDS, ARRAY_INDEX),
};
static const Overload texture_num_layers_overloads[] = {
    TEXTURE_OVERLOAD(ALL, U32, COLOR_ARRAYS | DEPTH_ARRAYS | STORAGE_ARRAY, TEXTURE),
};
static const Overload texture_num_levels_overloads[] = {
    TEXTURE_OVERLOAD(ALL, U32, MIPMAPPED, TEXTURE),
};
static const Overload texture_num_samples_overloads[] = {
    TEXTURE_OVERLOAD(ALL, U32, TEXTURES_MULTISAMPLED, TEXTURE),
};
static const Overload texture_sample_overloads[] = {
    TEXTURE_OVERLOAD(F32, TEXEL, COLOR_SINGLE | COLOR_1D | DEPTH_SINGLE, TEXTURE, SAMPLER, COORDS,
                     OFFSET),
    TEXTURE_OVERLOAD(F32, TEXEL, COLOR_ARRAYS | DEPTH_ARRAYS, TEXTURE, SAMPLER, COORDS, ARRAY_INDEX,
                     OFFSET),
};
static const Overload texture_sample_bias_overloads[] = {
    TEXTURE_OVERLOAD(F32, TEXEL, COLOR_SINGLE, TEXTURE, SAMPLER, COORDS, BIAS, OFFSET),
    TEXTURE_OVERLOAD(F32, TEXEL, COLOR_ARRAYS, TEXTURE, SAMPLER, COORDS, ARRAY_INDEX, BIAS, OFFSET),
};
static const Overload texture_sample_compare_overloads[] = {
    TEXTURE_OVERLOAD(F32, TEXEL, DEPTH_SINGLE, TEXTURE, COMPARISON, COORDS, DEPTH_REF, OFFSET),
    TEXTURE_OVERLOAD(F32, TEXEL, DEPTH_ARRAYS, TEXTURE, COMPARISON, COORDS, ARRAY_INDEX, DEPTH_REF,
                     OFFSET),
};
static const Overload texture_sample_grad_overloads[] = {
    TEXTURE_OVERLOAD(F32, TEXEL, COLOR_SINGLE, TEXTURE, SAMPLER, COORDS, DDX, DDY, OFFSET),
    TEXTURE_OVERLOAD(F32, TEXEL, COLOR_ARRAYS, TEXTURE, SAMPLER, COORDS, ARRAY_INDEX, DDX, DDY,
                     OFFSET),
};
static const Overload texture_sample_level_overloads[] = {
    TEXTURE_OVERLOAD(F32, TEXEL, COLOR_SINGLE | COLOR_1D, TEXTURE, SAMPLER, COORDS, LEVEL, OFFSET),
    TEXTURE_OVERLOAD(F32, TEXEL, COLOR_ARRAYS, TEXTURE, SAMPLER, COORDS, ARRAY_INDEX, LEVEL,
                     OFFSET),
    TEXTURE_OVERLOAD(F32, TEXEL, DEPTH_SINGLE, TEXTURE, SAMPLER, COORDS, LEVEL_INDEX, OFFSET),
    TEXTURE_OVERLOAD(F32, TEXEL, DEPTH_ARRAYS, TEXTURE, SAMPLER, COORDS, ARRAY_INDEX, LEVEL_INDEX,
                     OFFSET),
};
static const Overload texture_sample_base_clamp_to_edge_overloads[] = {
    TEXTURE_OVERLOAD(F32, TEXEL, COLOR_2D | TEXTURES_EXTERNAL, TEXTURE, SAMPLER, COORDS),
};
static const Overload texture_store_overloads[] = {
    TEXTURE_OVERLOAD(ALL, NONE, STORAGE_SINGLE | WRITABLE, TEXTURE, TEXEL_COORDS, VALUE),
    TEXTURE_OVERLOAD(ALL, NONE, STORAGE_ARRAY | WRITABLE, TEXTURE, TEXEL_COORDS, ARRAY_INDEX,
                     VALUE),
};

const BuiltinInfo wgsl_builtins[BUILTIN_COUNT] = {
    [BUILTIN_BITCAST] = FUNCTION("bitcast", bitcast, FUNCTION_IS_CONST),
    [BUILTIN_ALL] = FUNCTION("all", bool_reduction, FUNCTION_IS_CONST),
    [BUILTIN_ANY] = FUNCTION("any", bool_reduction, FUNCTION_IS_CONST),
    [BUILTIN_SELECT] = FUNCTION("select", select, FUNCTION_IS_CONST),
    [BUILTIN_ABS] = FUNCTION("abs", numeric_unary, FUNCTION_IS_CONST),
    [BUILTIN_ACOS] = FUNCTION("acos", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_ACOSH] = FUNCTION("acosh", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_ASIN] = FUNCTION("asin", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_ASINH] = FUNCTION("asinh", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_ATAN] = FUNCTION("atan", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_ATANH] = FUNCTION("atanh", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_ATAN2] = FUNCTION("atan2", float_binary, FUNCTION_IS_CONST),
    [BUILTIN_CEIL] = FUNCTION("ceil", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_CLAMP] = FUNCTION("clamp", numeric_ternary, FUNCTION_IS_CONST),
    [BUILTIN_COS] = FUNCTION("cos", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_COSH] = FUNCTION("cosh", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_COUNT_LEADING_ZEROS] = FUNCTION("countLeadingZeros", integer_unary, FUNCTION_IS_CONST),
    [BUILTIN_COUNT_ONE_BITS] = FUNCTION("countOneBits", integer_unary, FUNCTION_IS_CONST),
    [BUILTIN_COUNT_TRAILING_ZEROS] =
        FUNCTION("countTrailingZeros", integer_unary, FUNCTION_IS_CONST),
    [BUILTIN_CROSS] = FUNCTION("cross", cross, FUNCTION_IS_CONST),
    [BUILTIN_DEGREES] = FUNCTION("degrees", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_DETERMINANT] = FUNCTION("determinant", determinant, FUNCTION_IS_CONST),
    [BUILTIN_DISTANCE] = FUNCTION("distance", distance, FUNCTION_IS_CONST),
    [BUILTIN_DOT] = FUNCTION("dot", dot, FUNCTION_IS_CONST),
    [BUILTIN_DOT4_U8_PACKED] = FUNCTION("dot4U8Packed", dot4_u8_packed, FUNCTION_IS_CONST),
    [BUILTIN_DOT4_I8_PACKED] = FUNCTION("dot4I8Packed", dot4_i8_packed, FUNCTION_IS_CONST),
    [BUILTIN_EXP] = FUNCTION("exp", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_EXP2] = FUNCTION("exp2", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_EXTRACT_BITS] = FUNCTION("extractBits", extract_bits, FUNCTION_IS_CONST),
    [BUILTIN_FACE_FORWARD] = FUNCTION("faceForward", face_forward, FUNCTION_IS_CONST),
    [BUILTIN_FIRST_LEADING_BIT] = FUNCTION("firstLeadingBit", integer_unary, FUNCTION_IS_CONST),
    [BUILTIN_FIRST_TRAILING_BIT] = FUNCTION("firstTrailingBit", integer_unary, FUNCTION_IS_CONST),
    [BUILTIN_FLOOR] = FUNCTION("floor", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_FMA] = FUNCTION("fma", float_ternary, FUNCTION_IS_CONST),
    [BUILTIN_FRACT] = FUNCTION("fract", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_FREXP] = FUNCTION("frexp", float_split, FUNCTION_IS_CONST),
    [BUILTIN_INSERT_BITS] = FUNCTION("insertBits", insert_bits, FUNCTION_IS_CONST),
    [BUILTIN_INVERSE_SQRT] = FUNCTION("inverseSqrt", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_LDEXP] = FUNCTION("ldexp", ldexp, FUNCTION_IS_CONST),
    [BUILTIN_LENGTH] = FUNCTION("length", length, FUNCTION_IS_CONST),
    [BUILTIN_LOG] = FUNCTION("log", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_LOG2] = FUNCTION("log2", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_MAX] = FUNCTION("max", numeric_binary, FUNCTION_IS_CONST),
    [BUILTIN_MIN] = FUNCTION("min", numeric_binary, FUNCTION_IS_CONST),
    [BUILTIN_MIX] = FUNCTION("mix", mix, FUNCTION_IS_CONST),
    [BUILTIN_MODF] = FUNCTION("modf", float_split, FUNCTION_IS_CONST),
    [BUILTIN_NORMALIZE] = FUNCTION("normalize", normalize, FUNCTION_IS_CONST),
    [BUILTIN_POW] = FUNCTION("pow", float_binary, FUNCTION_IS_CONST),
    [BUILTIN_QUANTIZE_TO_F16] = FUNCTION("quantizeToF16", f32_unary, FUNCTION_IS_CONST),
    [BUILTIN_RADIANS] = FUNCTION("radians", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_REFLECT] = FUNCTION("reflect", reflect, FUNCTION_IS_CONST),
    [BUILTIN_REFRACT] = FUNCTION("refract", refract, FUNCTION_IS_CONST),
    [BUILTIN_REVERSE_BITS] = FUNCTION("reverseBits", integer_unary, FUNCTION_IS_CONST),
    [BUILTIN_ROUND] = FUNCTION("round", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_SATURATE] = FUNCTION("saturate", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_SIGN] = FUNCTION("sign", sign, FUNCTION_IS_CONST),
    [BUILTIN_SIN] = FUNCTION("sin", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_SINH] = FUNCTION("sinh", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_SMOOTHSTEP] = FUNCTION("smoothstep", float_ternary, FUNCTION_IS_CONST),
    [BUILTIN_SQRT] = FUNCTION("sqrt", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_STEP] = FUNCTION("step", float_binary, FUNCTION_IS_CONST),
    [BUILTIN_TAN] = FUNCTION("tan", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_TANH] = FUNCTION("tanh", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_TRANSPOSE] = FUNCTION("transpose", transpose, FUNCTION_IS_CONST),
    [BUILTIN_TRUNC] = FUNCTION("trunc", float_unary, FUNCTION_IS_CONST),
    [BUILTIN_PACK_4X8_SNORM] = FUNCTION("pack4x8snorm", pack_vec4f, FUNCTION_IS_CONST),
    [BUILTIN_PACK_4X8_UNORM] = FUNCTION("pack4x8unorm", pack_vec4f, FUNCTION_IS_CONST),
    [BUILTIN_PACK_4XI8] = FUNCTION("pack4xI8", pack_vec4i, FUNCTION_IS_CONST),
    [BUILTIN_PACK_4XU8] = FUNCTION("pack4xU8", pack_vec4u, FUNCTION_IS_CONST),
    [BUILTIN_PACK_4XI8_CLAMP] = FUNCTION("pack4xI8Clamp", pack_vec4i, FUNCTION_IS_CONST),
    [BUILTIN_PACK_4XU8_CLAMP] = FUNCTION("pack4xU8Clamp", pack_vec4u, FUNCTION_IS_CONST),
    [BUILTIN_PACK_2X16_SNORM] = FUNCTION("pack2x16snorm", pack_vec2f, FUNCTION_IS_CONST),
    [BUILTIN_PACK_2X16_UNORM] = FUNCTION("pack2x16unorm", pack_vec2f, FUNCTION_IS_CONST),
    [BUILTIN_PACK_2X16_FLOAT] = FUNCTION("pack2x16float", pack_vec2f, FUNCTION_IS_CONST),
    [BUILTIN_UNPACK_4X8_SNORM] = FUNCTION("unpack4x8snorm", unpack_vec4f, FUNCTION_IS_CONST),
    [BUILTIN_UNPACK_4X8_UNORM] = FUNCTION("unpack4x8unorm", unpack_vec4f, FUNCTION_IS_CONST),
    [BUILTIN_UNPACK_4XI8] = FUNCTION("unpack4xI8", unpack_vec4i, FUNCTION_IS_CONST),
    [BUILTIN_UNPACK_4XU8] = FUNCTION("unpack4xU8", unpack_vec4u, FUNCTION_IS_CONST),
    [BUILTIN_UNPACK_2X16_SNORM] = FUNCTION("unpack2x16snorm", unpack_vec2f, FUNCTION_IS_CONST),
    [BUILTIN_UNPACK_2X16_UNORM] = FUNCTION("unpack2x16unorm", unpack_vec2f, FUNCTION_IS_CONST),
    [BUILTIN_UNPACK_2X16_FLOAT] = FUNCTION("unpack2x16float", unpack_vec2f, FUNCTION_IS_CONST),
    [BUILTIN_ARRAY_LENGTH] = FUNCTION("arrayLength", array_length, 0),
    [BUILTIN_DPDX] = FUNCTION("dpdx", f32_unary, FUNCTION_IS_DERIVATIVE),
    [BUILTIN_DPDX_COARSE] = FUNCTION("dpdxCoarse", f32_unary, FUNCTION_IS_DERIVATIVE),
    [BUILTIN_DPDX_FINE] = FUNCTION("dpdxFine", f32_unary, FUNCTION_IS_DERIVATIVE),
    [BUILTIN_DPDY] = FUNCTION("dpdy", f32_unary, FUNCTION_IS_DERIVATIVE),
    [BUILTIN_DPDY_COARSE] = FUNCTION("dpdyCoarse", f32_unary, FUNCTION_IS_DERIVATIVE),
    [BUILTIN_DPDY_FINE] = FUNCTION("dpdyFine", f32_unary, FUNCTION_IS_DERIVATIVE),
    [BUILTIN_FWIDTH] = FUNCTION("fwidth", f32_unary, FUNCTION_IS_DERIVATIVE),
    [BUILTIN_FWIDTH_COARSE] = FUNCTION("fwidthCoarse", f32_unary, FUNCTION_IS_DERIVATIVE),
    [BUILTIN_FWIDTH_FINE] = FUNCTION("fwidthFine", f32_unary, FUNCTION_IS_DERIVATIVE),
    [BUILTIN_TEXTURE_DIMENSIONS] = FUNCTION("textureDimensions", texture_dimensions, 0),
    [BUILTIN_TEXTURE_GATHER] = FUNCTION("textureGather", texture_gather, 0),
    [BUILTIN_TEXTURE_GATHER_COMPARE] = FUNCTION("textureGatherCompare", texture_gather_compare, 0),
    [BUILTIN_TEXTURE_LOAD] = FUNCTION("textureLoad", texture_load, 0),
    [BUILTIN_TEXTURE_NUM_LAYERS] = FUNCTION("textureNumLayers", texture_num_layers, 0),
    [BUILTIN_TEXTURE_NUM_LEVELS] = FUNCTION("textureNumLevels", texture_num_levels, 0),
    [BUILTIN_TEXTURE_NUM_SAMPLES] = FUNCTION("textureNumSamples", texture_num_samples, 0),
    [BUILTIN_TEXTURE_SAMPLE] = FUNCTION("textureSample", texture_sample, FUNCTION_IS_DERIVATIVE),
    [BUILTIN_TEXTURE_SAMPLE_BIAS] =
        FUNCTION("textureSampleBias", texture_sample_bias, FUNCTION_IS_DERIVATIVE),
    [BUILTIN_TEXTURE_SAMPLE_COMPARE] =
        FUNCTION("textureSampleCompare", texture_sample_compare, FUNCTION_IS_DERIVATIVE),
    [BUILTIN_TEXTURE_SAMPLE_COMPARE_LEVEL] =
        FUNCTION("textureSampleCompareLevel", texture_sample_compare, 0),
    [BUILTIN_TEXTURE_SAMPLE_GRAD] = FUNCTION("textureSampleGrad", texture_sample_grad, 0),
    [BUILTIN_TEXTURE_SAMPLE_LEVEL] = FUNCTION("textureSampleLevel", texture_sample_level, 0),
    [BUILTIN_TEXTURE_SAMPLE_BASE_CLAMP_TO_EDGE] =
        FUNCTION("textureSampleBaseClampToEdge", texture_sample_base_clamp_to_edge, 0),
    [BUILTIN_TEXTURE_STORE] = FUNCTION("textureStore", texture_store, 0),
    [BUILTIN_ATOMIC_LOAD] = FUNCTION("atomicLoad", atomic_load, FUNCTION_IS_ATOMIC),
    [BUILTIN_ATOMIC_STORE] = FUNCTION("atomicStore", atomic_store, FUNCTION_IS_ATOMIC),
    [BUILTIN_ATOMIC_ADD] = FUNCTION("atomicAdd", atomic_update, FUNCTION_IS_ATOMIC),
    [BUILTIN_ATOMIC_SUB] = FUNCTION("atomicSub", atomic_update, FUNCTION_IS_ATOMIC),
    [BUILTIN_ATOMIC_MAX] = FUNCTION("atomicMax", atomic_update, FUNCTION_IS_ATOMIC),
    [BUILTIN_ATOMIC_MIN] = FUNCTION("atomicMin", atomic_update, FUNCTION_IS_ATOMIC),
    [BUILTIN_ATOMIC_AND] = FUNCTION("atomicAnd", atomic_update, FUNCTION_IS_ATOMIC),
    [BUILTIN_ATOMIC_OR] = FUNCTION("atomicOr", atomic_update, FUNCTION_IS_ATOMIC),
    [BUILTIN_ATOMIC_XOR] = FUNCTION("atomicXor", atomic_update, FUNCTION_IS_ATOMIC),
    [BUILTIN_ATOMIC_EXCHANGE] = FUNCTION("atomicExchange", atomic_update, FUNCTION_IS_ATOMIC),
    [BUILTIN_ATOMIC_COMPARE_EXCHANGE_WEAK] =
        FUNCTION("atomicCompareExchangeWeak", atomic_compare_exchange, FUNCTION_IS_ATOMIC),
    [BUILTIN_STORAGE_BARRIER] = FUNCTION("storageBarrier", barrier, FUNCTION_IS_BARRIER),
    [BUILTIN_TEXTURE_BARRIER] = FUNCTION("textureBarrier", barrier, FUNCTION_IS_BARRIER),
    [BUILTIN_WORKGROUP_BARRIER] = FUNCTION("workgroupBarrier", barrier, FUNCTION_IS_BARRIER),
    [BUILTIN_WORKGROUP_UNIFORM_LOAD] =
        FUNCTION("workgroupUniformLoad", uniform_load, FUNCTION_IS_BARRIER),
    [BUILTIN_SUBGROUP_ADD] = FUNCTION("subgroupAdd", subgroup_unary, REDUCTION),
    [BUILTIN_SUBGROUP_EXCLUSIVE_ADD] =
        FUNCTION("subgroupExclusiveAdd", subgroup_unary, FUNCTION_IS_SUBGROUP),
    [BUILTIN_SUBGROUP_INCLUSIVE_ADD] =
        FUNCTION("subgroupInclusiveAdd", subgroup_unary, FUNCTION_IS_SUBGROUP),
    [BUILTIN_SUBGROUP_ALL] = FUNCTION("subgroupAll", subgroup_vote, REDUCTION),
    [BUILTIN_SUBGROUP_AND] = FUNCTION("subgroupAnd", integer_unary, REDUCTION),
    [BUILTIN_SUBGROUP_ANY] = FUNCTION("subgroupAny", subgroup_vote, REDUCTION),
    [BUILTIN_SUBGROUP_BALLOT] = FUNCTION("subgroupBallot", subgroup_ballot, REDUCTION),
    [BUILTIN_SUBGROUP_BROADCAST] =
        FUNCTION("subgroupBroadcast", subgroup_by_id, REDUCTION | FUNCTION_NEEDS_CONST_ID),
    [BUILTIN_SUBGROUP_BROADCAST_FIRST] =
        FUNCTION("subgroupBroadcastFirst", subgroup_unary, REDUCTION),
    [BUILTIN_SUBGROUP_ELECT] = FUNCTION("subgroupElect", subgroup_elect, FUNCTION_IS_SUBGROUP),
    [BUILTIN_SUBGROUP_MAX] = FUNCTION("subgroupMax", subgroup_unary, REDUCTION),
    [BUILTIN_SUBGROUP_MIN] = FUNCTION("subgroupMin", subgroup_unary, REDUCTION),
    [BUILTIN_SUBGROUP_MUL] = FUNCTION("subgroupMul", subgroup_unary, REDUCTION),
    [BUILTIN_SUBGROUP_EXCLUSIVE_MUL] =
        FUNCTION("subgroupExclusiveMul", subgroup_unary, FUNCTION_IS_SUBGROUP),
    [BUILTIN_SUBGROUP_INCLUSIVE_MUL] =
        FUNCTION("subgroupInclusiveMul", subgroup_unary, FUNCTION_IS_SUBGROUP),
    [BUILTIN_SUBGROUP_OR] = FUNCTION("subgroupOr", integer_unary, REDUCTION),
    [BUILTIN_SUBGROUP_SHUFFLE] = FUNCTION("subgroupShuffle", subgroup_by_id, FUNCTION_IS_SUBGROUP),
    [BUILTIN_SUBGROUP_SHUFFLE_DOWN] = FUNCTION("subgroupShuffleDown", subgroup_by_delta,
                                               FUNCTION_IS_SUBGROUP | FUNCTION_NEEDS_UNIFORM_DELTA),
    [BUILTIN_SUBGROUP_SHUFFLE_UP] = FUNCTION("subgroupShuffleUp", subgroup_by_delta,
                                             FUNCTION_IS_SUBGROUP | FUNCTION_NEEDS_UNIFORM_DELTA),
    [BUILTIN_SUBGROUP_SHUFFLE_XOR] = FUNCTION("subgroupShuffleXor", subgroup_by_delta,
                                              FUNCTION_IS_SUBGROUP | FUNCTION_NEEDS_UNIFORM_DELTA),
    [BUILTIN_SUBGROUP_XOR] = FUNCTION("subgroupXor", integer_unary, REDUCTION),
    [BUILTIN_QUAD_BROADCAST] =
        FUNCTION("quadBroadcast", subgroup_by_id, FUNCTION_IS_SUBGROUP | FUNCTION_NEEDS_CONST_ID),
    [BUILTIN_QUAD_SWAP_DIAGONAL] =
        FUNCTION("quadSwapDiagonal", subgroup_unary, FUNCTION_IS_SUBGROUP),
    [BUILTIN_QUAD_SWAP_X] = FUNCTION("quadSwapX", subgroup_unary, FUNCTION_IS_SUBGROUP),
    [BUILTIN_QUAD_SWAP_Y] = FUNCTION("quadSwapY", subgroup_unary, FUNCTION_IS_SUBGROUP),
};
