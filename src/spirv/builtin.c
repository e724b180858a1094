// The built-in functions, apart from those on textures.
//
// One table gives each its lowering. Most are a single instruction; the rest have no SPIR-V
// counterpart, or one that is undefined for some arguments that WGSL allows.
#include "spirv/emitter.h"

// A call with its arguments evaluated.
typedef struct {
    const Expression *expression;
    const Type *type;       // of the result
    const Type *first_type; // of the first argument, or of what it points to
    const Place *place;     // what the first argument points to
    Id arguments[4];
    uint32_t count;
    uint32_t opcode; // the table's, for `first_type`
} Call;

static Id lower_core(Emitter *emitter, const Call *call) {
    return builder_value(&emitter->builder, call->opcode, type_emit(emitter, call->type),
                         call->arguments, call->count);
}

static Id lower_glsl(Emitter *emitter, const Call *call) {
    return builder_extended(&emitter->builder, call->opcode, type_emit(emitter, call->type),
                            call->arguments, call->count);
}

static Id component_emit(Emitter *emitter, const Type *type, Id vector, uint32_t index) {
    return emit(emitter, SpvOpCompositeExtract, type->element, vector, index);
}

// Logic

static Id lower_bitcast(Emitter *emitter, const Call *call) {
    bool is_same = type_emit(emitter, call->type) == type_emit(emitter, call->first_type);
    return is_same ? call->arguments[0] : lower_core(emitter, call);
}

static Id lower_all_or_any(Emitter *emitter, const Call *call) {
    return call->first_type->kind == TYPE_SCALAR ? call->arguments[0] : lower_core(emitter, call);
}

static Id lower_select(Emitter *emitter, const Call *call) {
    const Id *arguments = call->arguments;
    return emit(emitter, SpvOpSelect, call->type, arguments[2], arguments[1], arguments[0]);
}

// Numbers

static Id lower_abs(Emitter *emitter, const Call *call) {
    const Type *type = call->type;
    Id value = call->arguments[0];
    if (type->scalar == SCALAR_U32) return value;
    // SAbs may assume that the lowest integer never comes.
    if (type->scalar == SCALAR_I32)
        return emit_glsl(emitter, GLSLstd450SMax, type, value,
                         emit(emitter, SpvOpSNegate, type, value));
    if (type->scalar == SCALAR_F32 && emitter->options->has_float_sign_fault)
        return float_bits_emit(emitter, SpvOpBitwiseAnd, type, value, INT32_MAX);
    return emit_glsl(emitter, GLSLstd450FAbs, type, value);
}

// SPIR-V's clamps are undefined when low exceeds high.
static Id clamp_emit(Emitter *emitter, const Type *type, Id value, Id low, Id high) {
    static const uint16_t maxima[4] = {GLSLstd450FMax, GLSLstd450SMax, GLSLstd450UMax};
    static const uint16_t minima[4] = {GLSLstd450FMin, GLSLstd450SMin, GLSLstd450UMin};
    value = emit_glsl(emitter, opcode_for(maxima, type->scalar), type, value, low);
    return emit_glsl(emitter, opcode_for(minima, type->scalar), type, value, high);
}

static Id clamp_to_constants_emit(Emitter *emitter, const Type *type, Id value, double low,
                                  double high) {
    Id low_id = constant_splat(emitter, type, low);
    return clamp_emit(emitter, type, value, low_id, constant_splat(emitter, type, high));
}

static Id lower_clamp(Emitter *emitter, const Call *call) {
    const Id *arguments = call->arguments;
    return clamp_emit(emitter, call->type, arguments[0], arguments[1], arguments[2]);
}

static Id saturate_emit(Emitter *emitter, const Type *type, Id value) {
    if (type->scalar != SCALAR_F16 || type->kind == TYPE_SCALAR)
        return clamp_to_constants_emit(emitter, type, value, 0, 1);
    // Mesa's Intel driver gets vectors of f16 wrong.
    Id parts[4];
    for (uint32_t i = 0; i < type->count; i++)
        parts[i] = saturate_emit(emitter, type->element, component_emit(emitter, type, value, i));
    return builder_value(&emitter->builder, SpvOpCompositeConstruct, type_emit(emitter, type),
                         parts, type->count);
}

static Id lower_saturate(Emitter *emitter, const Call *call) {
    return saturate_emit(emitter, call->type, call->arguments[0]);
}

// SmoothStep is undefined when its edges descend.
static Id lower_smoothstep(Emitter *emitter, const Call *call) {
    const Type *type = call->type;
    Id width = emit(emitter, SpvOpFSub, type, call->arguments[1], call->arguments[0]);
    Id offset = emit(emitter, SpvOpFSub, type, call->arguments[2], call->arguments[0]);
    Id t = saturate_emit(emitter, type, emit(emitter, SpvOpFDiv, type, offset, width));
    Id twice = emit(emitter, SpvOpFMul, type, constant_splat(emitter, type, 2), t);
    Id rest = emit(emitter, SpvOpFSub, type, constant_splat(emitter, type, 3), twice);
    return emit(emitter, SpvOpFMul, type, t, emit(emitter, SpvOpFMul, type, t, rest));
}

static Id lower_mix(Emitter *emitter, const Call *call) {
    Id weight = call->arguments[2];
    if (call->expression->call.arguments[2]->type->kind == TYPE_SCALAR)
        weight = splat_emit(emitter, call->type, weight);
    return emit_glsl(emitter, GLSLstd450FMix, call->type, call->arguments[0], call->arguments[1],
                     weight);
}

static Id lower_dot(Emitter *emitter, const Call *call) {
    if (scalar_is_float(call->type->scalar)) return lower_core(emitter, call);
    const Type *type = call->first_type;
    Id products = emit(emitter, SpvOpIMul, type, call->arguments[0], call->arguments[1]);
    Id sum = component_emit(emitter, type, products, 0);
    for (uint32_t i = 1; i < type->count; i++)
        sum = emit(emitter, SpvOpIAdd, call->type, sum, component_emit(emitter, type, products, i));
    return sum;
}

static Id lower_packed_dot(Emitter *emitter, const Call *call) {
    builder_require(&emitter->builder, SpvCapabilityDotProductInput4x8BitPacked);
    return emit(emitter, call->opcode, call->type, call->arguments[0], call->arguments[1],
                SpvPackedVectorFormatPackedVectorFormat4x8Bit);
}

// No opcode gives the exponents of frexp and ldexp a sign, so their type does.
static Id lower_frexp(Emitter *emitter, const Call *call) {
    Builder *builder = &emitter->builder;
    const Type *exponent_type = call->type->members[1].type;
    Id signed_type = type_emit_signed(emitter, exponent_type);
    Id pair_type =
        builder_type(builder, SpvOpTypeStruct, type_emit(emitter, call->first_type), signed_type);
    Id pair = builder_extended(builder, GLSLstd450FrexpStruct, pair_type, call->arguments, 1);
    Id fraction = emit(emitter, SpvOpCompositeExtract, call->first_type, pair, 0);
    Id exponent = builder_value(builder, SpvOpCompositeExtract, signed_type, WORDS(pair, 1));
    exponent = emit(emitter, SpvOpBitcast, exponent_type, exponent);
    return emit(emitter, SpvOpCompositeConstruct, call->type, fraction, exponent);
}

static Id lower_ldexp(Emitter *emitter, const Call *call) {
    Id signed_type = type_emit_signed(emitter, type_of_same_shape(call->type, SCALAR_I32));
    Id exponent =
        builder_value(&emitter->builder, SpvOpBitcast, signed_type, WORDS(call->arguments[1]));
    return emit_glsl(emitter, GLSLstd450Ldexp, call->type, call->arguments[0], exponent);
}

// Bits

// For zero, both searches give all ones.
static Id lower_count_leading_zeros(Emitter *emitter, const Call *call) {
    Id highest = emit_glsl(emitter, GLSLstd450FindUMsb, call->type, call->arguments[0]);
    return emit(emitter, SpvOpISub, call->type, constant_splat(emitter, call->type, 31), highest);
}

static Id lower_count_trailing_zeros(Emitter *emitter, const Call *call) {
    Id lowest = emit_glsl(emitter, GLSLstd450FindILsb, call->type, call->arguments[0]);
    return emit_glsl(emitter, GLSLstd450UMin, call->type, lowest,
                     constant_splat(emitter, call->type, 32));
}

// The last two arguments, an offset and a count, must stay within the word.
static Id lower_bit_field(Emitter *emitter, const Call *call) {
    const Type *u32 = type_scalar(SCALAR_U32);
    Call bounded = *call;
    Id *offset = &bounded.arguments[call->count - 2], *count = offset + 1;
    Id width = constant_u32(emitter, 32);
    *offset = emit_glsl(emitter, GLSLstd450UMin, u32, *offset, width);
    Id room = emit(emitter, SpvOpISub, u32, width, *offset);
    *count = emit_glsl(emitter, GLSLstd450UMin, u32, *count, room);
    return lower_core(emitter, &bounded);
}

static Id bytes_pack(Emitter *emitter, const Type *type, Id vector) {
    Id packed = component_emit(emitter, type, vector, 0), width = constant_u32(emitter, 8);
    for (uint32_t i = 1; i < 4; i++) {
        Id byte = component_emit(emitter, type, vector, i);
        packed = emit(emitter, SpvOpBitFieldInsert, type->element, packed, byte,
                      constant_u32(emitter, 8 * i), width);
    }
    return packed;
}

static Id lower_pack_bytes(Emitter *emitter, const Call *call) {
    return bytes_pack(emitter, call->first_type, call->arguments[0]);
}

static Id lower_pack_clamped_bytes(Emitter *emitter, const Call *call) {
    const Type *type = call->first_type;
    double low = type->scalar == SCALAR_I32 ? INT8_MIN : 0;
    return bytes_pack(emitter, type,
                      clamp_to_constants_emit(emitter, type, call->arguments[0], low, low + 255));
}

static Id lower_unpack_bytes(Emitter *emitter, const Call *call) {
    Id bytes[4], width = constant_u32(emitter, 8);
    for (uint32_t i = 0; i < 4; i++)
        bytes[i] = emit(emitter, call->opcode, call->type->element, call->arguments[0],
                        constant_u32(emitter, 8 * i), width);
    return emit(emitter, SpvOpCompositeConstruct, call->type, bytes[0], bytes[1], bytes[2],
                bytes[3]);
}

// Memory

static Id lower_array_length(Emitter *emitter, const Call *call) {
    return place_array_length(emitter, call->place);
}

static Id atomic_emit(Emitter *emitter, const Call *call, SpvOp op) {
    const Type *u32 = type_scalar(SCALAR_U32);
    Id pointer = place_pointer(emitter, call->place);
    bool is_in_workgroup = call->place->space == SPACE_WORKGROUP;
    Id scope = constant_u32(emitter, is_in_workgroup ? SpvScopeWorkgroup : SpvScopeDevice);
    Id relaxed = constant_u32(emitter, SpvMemorySemanticsMaskNone);
    switch (op) {
    case SpvOpAtomicLoad: return emit(emitter, op, u32, pointer, scope, relaxed);
    case SpvOpAtomicStore:
        emit_effect(emitter, op, pointer, scope, relaxed, call->arguments[1]);
        return 0;
    case SpvOpAtomicCompareExchange: {
        Id expected = call->arguments[1];
        Id old =
            emit(emitter, op, u32, pointer, scope, relaxed, relaxed, call->arguments[2], expected);
        Id exchanged = emit(emitter, SpvOpIEqual, type_scalar(SCALAR_BOOL), old, expected);
        return emit(emitter, SpvOpCompositeConstruct, call->type, old, exchanged);
    }
    default: return emit(emitter, op, u32, pointer, scope, relaxed, call->arguments[1]);
    }
}

static Id lower_atomic(Emitter *emitter, const Call *call) {
    return atomic_emit(emitter, call, call->opcode);
}

static void barrier_emit(Emitter *emitter, uint32_t memory) {
    Id workgroup = constant_u32(emitter, SpvScopeWorkgroup);
    emit_effect(emitter, SpvOpControlBarrier, workgroup, workgroup,
                constant_u32(emitter, SpvMemorySemanticsAcquireReleaseMask | memory));
    emitter->has_storage_barrier |= memory == SpvMemorySemanticsUniformMemoryMask;
    emitter->has_texture_barrier |= memory == SpvMemorySemanticsImageMemoryMask;
}

static Id lower_barrier(Emitter *emitter, const Call *call) {
    barrier_emit(emitter, call->opcode);
    return 0;
}

static Id lower_uniform_load(Emitter *emitter, const Call *call) {
    barrier_emit(emitter, SpvMemorySemanticsWorkgroupMemoryMask);
    Id value = call->first_type->kind == TYPE_ATOMIC ? atomic_emit(emitter, call, SpvOpAtomicLoad)
                                                     : place_load(emitter, call->place);
    barrier_emit(emitter, SpvMemorySemanticsWorkgroupMemoryMask);
    return value;
}

// Subgroups

// An instruction on the subgroup, with up to two more operands.
static Id subgroup_emit(Emitter *emitter, const Call *call, const uint32_t *operands,
                        size_t count) {
    uint32_t all[3] = {constant_u32(emitter, SpvScopeSubgroup)};
    for (size_t i = 0; i < count; i++) all[1 + i] = operands[i];
    return builder_value(&emitter->builder, call->opcode, type_emit(emitter, call->type), all,
                         1 + count);
}

static Id lower_subgroup(Emitter *emitter, const Call *call) {
    return subgroup_emit(emitter, call, call->arguments, call->count);
}

static Id lower_reduce(Emitter *emitter, const Call *call) {
    return subgroup_emit(emitter, call, WORDS(SpvGroupOperationReduce, call->arguments[0]));
}

static Id lower_inclusive_scan(Emitter *emitter, const Call *call) {
    return subgroup_emit(emitter, call, WORDS(SpvGroupOperationInclusiveScan, call->arguments[0]));
}

static Id lower_exclusive_scan(Emitter *emitter, const Call *call) {
    return subgroup_emit(emitter, call, WORDS(SpvGroupOperationExclusiveScan, call->arguments[0]));
}

// The extreme of an extreme is itself. AMD's older Windows drivers crash on the nested pair.
static Id lower_extreme(Emitter *emitter, const Call *call) {
    const Expression *inner = call->expression->call.arguments[0];
    if (inner->kind == EXPRESSION_VARIABLE && inner->declaration->kind == DECLARATION_LET)
        inner = inner->declaration->initializer;
    bool is_nested =
        inner->kind == EXPRESSION_BUILTIN &&
        (inner->operation == BUILTIN_SUBGROUP_MIN || inner->operation == BUILTIN_SUBGROUP_MAX);
    return is_nested ? call->arguments[0] : lower_reduce(emitter, call);
}

// The second argument picks another invocation. A subgroup's size is a power of two.
static Id lower_shuffle(Emitter *emitter, const Call *call) {
    const Type *u32 = type_scalar(SCALAR_U32);
    Id size = builtin_input_emit(emitter, SHEAF_WGSL_BUILTIN_SUBGROUP_SIZE);
    Id mask = emit(emitter, SpvOpISub, u32, size, constant_u32(emitter, 1));
    Id lane = emit(emitter, SpvOpBitwiseAnd, u32, call->arguments[1], mask);
    return subgroup_emit(emitter, call, WORDS(call->arguments[0], lane));
}

static Id lower_quad_swap(Emitter *emitter, const Call *call) {
    Builtin builtin = call->expression->operation;
    uint32_t direction = builtin == BUILTIN_QUAD_SWAP_X   ? 0
                         : builtin == BUILTIN_QUAD_SWAP_Y ? 1
                                                          : 2;
    return subgroup_emit(emitter, call,
                         WORDS(call->arguments[0], constant_u32(emitter, direction)));
}

// The table

typedef struct {
    Id (*lower)(Emitter *emitter, const Call *call);
    // For floats, signed and unsigned integers. The first also serves where another is zero.
    uint16_t opcodes[4];
    SpvCapability capability;
} Lowering;

#define GLSL(name)                                           \
    {                                                        \
        .lower = lower_glsl, .opcodes = { GLSLstd450##name } \
    }
#define CORE(name)                                      \
    {                                                   \
        .lower = lower_core, .opcodes = { SpvOp##name } \
    }
#define WITH(function, ...)                                   \
    {                                                         \
        .lower = lower_##function, .opcodes = { __VA_ARGS__ } \
    }
#define NEEDS(need, function, ...) \
    { .lower = lower_##function, .opcodes = {__VA_ARGS__}, .capability = SpvCapability##need }
#define ARITHMETIC(function, real, integer, natural)                       \
    NEEDS(GroupNonUniformArithmetic, function, SpvOpGroupNonUniform##real, \
          SpvOpGroupNonUniform##integer, SpvOpGroupNonUniform##natural)
#define GROUP(need, function, name) \
    NEEDS(GroupNonUniform##need, function, SpvOpGroupNonUniform##name)

static const Lowering lowerings[BUILTIN_COUNT] = {
    [BUILTIN_BITCAST] = WITH(bitcast, SpvOpBitcast),
    [BUILTIN_ALL] = WITH(all_or_any, SpvOpAll),
    [BUILTIN_ANY] = WITH(all_or_any, SpvOpAny),
    [BUILTIN_SELECT] = WITH(select, 0),

    [BUILTIN_ABS] = WITH(abs, 0),
    [BUILTIN_ACOS] = GLSL(Acos),
    [BUILTIN_ACOSH] = GLSL(Acosh),
    [BUILTIN_ASIN] = GLSL(Asin),
    [BUILTIN_ASINH] = GLSL(Asinh),
    [BUILTIN_ATAN] = GLSL(Atan),
    [BUILTIN_ATANH] = GLSL(Atanh),
    [BUILTIN_ATAN2] = GLSL(Atan2),
    [BUILTIN_CEIL] = GLSL(Ceil),
    [BUILTIN_CLAMP] = WITH(clamp, 0),
    [BUILTIN_COS] = GLSL(Cos),
    [BUILTIN_COSH] = GLSL(Cosh),
    [BUILTIN_COUNT_LEADING_ZEROS] = WITH(count_leading_zeros, 0),
    [BUILTIN_COUNT_ONE_BITS] = CORE(BitCount),
    [BUILTIN_COUNT_TRAILING_ZEROS] = WITH(count_trailing_zeros, 0),
    [BUILTIN_CROSS] = GLSL(Cross),
    [BUILTIN_DEGREES] = GLSL(Degrees),
    [BUILTIN_DETERMINANT] = GLSL(Determinant),
    [BUILTIN_DISTANCE] = GLSL(Distance),
    [BUILTIN_DOT] = WITH(dot, SpvOpDot),
    [BUILTIN_DOT4_U8_PACKED] = NEEDS(DotProduct, packed_dot, SpvOpUDot),
    [BUILTIN_DOT4_I8_PACKED] = NEEDS(DotProduct, packed_dot, SpvOpSDot),
    [BUILTIN_EXP] = GLSL(Exp),
    [BUILTIN_EXP2] = GLSL(Exp2),
    [BUILTIN_EXTRACT_BITS] = WITH(bit_field, 0, SpvOpBitFieldSExtract, SpvOpBitFieldUExtract),
    [BUILTIN_FACE_FORWARD] = GLSL(FaceForward),
    [BUILTIN_FIRST_LEADING_BIT] = WITH(glsl, 0, GLSLstd450FindSMsb, GLSLstd450FindUMsb),
    [BUILTIN_FIRST_TRAILING_BIT] = GLSL(FindILsb),
    [BUILTIN_FLOOR] = GLSL(Floor),
    [BUILTIN_FMA] = GLSL(Fma),
    [BUILTIN_FRACT] = GLSL(Fract),
    [BUILTIN_FREXP] = WITH(frexp, 0),
    [BUILTIN_INSERT_BITS] = WITH(bit_field, SpvOpBitFieldInsert),
    [BUILTIN_INVERSE_SQRT] = GLSL(InverseSqrt),
    [BUILTIN_LDEXP] = WITH(ldexp, 0),
    [BUILTIN_LENGTH] = GLSL(Length),
    [BUILTIN_LOG] = GLSL(Log),
    [BUILTIN_LOG2] = GLSL(Log2),
    [BUILTIN_MAX] = WITH(glsl, GLSLstd450FMax, GLSLstd450SMax, GLSLstd450UMax),
    [BUILTIN_MIN] = WITH(glsl, GLSLstd450FMin, GLSLstd450SMin, GLSLstd450UMin),
    [BUILTIN_MIX] = WITH(mix, 0),
    [BUILTIN_MODF] = GLSL(ModfStruct),
    [BUILTIN_NORMALIZE] = GLSL(Normalize),
    [BUILTIN_POW] = GLSL(Pow),
    [BUILTIN_QUANTIZE_TO_F16] = CORE(QuantizeToF16),
    [BUILTIN_RADIANS] = GLSL(Radians),
    [BUILTIN_REFLECT] = GLSL(Reflect),
    [BUILTIN_REFRACT] = GLSL(Refract),
    [BUILTIN_REVERSE_BITS] = CORE(BitReverse),
    [BUILTIN_ROUND] = GLSL(RoundEven),
    [BUILTIN_SATURATE] = WITH(saturate, 0),
    [BUILTIN_SIGN] = WITH(glsl, GLSLstd450FSign, GLSLstd450SSign),
    [BUILTIN_SIN] = GLSL(Sin),
    [BUILTIN_SINH] = GLSL(Sinh),
    [BUILTIN_SMOOTHSTEP] = WITH(smoothstep, 0),
    [BUILTIN_SQRT] = GLSL(Sqrt),
    [BUILTIN_STEP] = GLSL(Step),
    [BUILTIN_TAN] = GLSL(Tan),
    [BUILTIN_TANH] = GLSL(Tanh),
    [BUILTIN_TRANSPOSE] = CORE(Transpose),
    [BUILTIN_TRUNC] = GLSL(Trunc),

    [BUILTIN_PACK_4X8_SNORM] = GLSL(PackSnorm4x8),
    [BUILTIN_PACK_4X8_UNORM] = GLSL(PackUnorm4x8),
    [BUILTIN_PACK_4XI8] = WITH(pack_bytes, 0),
    [BUILTIN_PACK_4XU8] = WITH(pack_bytes, 0),
    [BUILTIN_PACK_4XI8_CLAMP] = WITH(pack_clamped_bytes, 0),
    [BUILTIN_PACK_4XU8_CLAMP] = WITH(pack_clamped_bytes, 0),
    [BUILTIN_PACK_2X16_SNORM] = GLSL(PackSnorm2x16),
    [BUILTIN_PACK_2X16_UNORM] = GLSL(PackUnorm2x16),
    [BUILTIN_PACK_2X16_FLOAT] = GLSL(PackHalf2x16),
    [BUILTIN_UNPACK_4X8_SNORM] = GLSL(UnpackSnorm4x8),
    [BUILTIN_UNPACK_4X8_UNORM] = GLSL(UnpackUnorm4x8),
    [BUILTIN_UNPACK_4XI8] = WITH(unpack_bytes, SpvOpBitFieldSExtract),
    [BUILTIN_UNPACK_4XU8] = WITH(unpack_bytes, SpvOpBitFieldUExtract),
    [BUILTIN_UNPACK_2X16_SNORM] = GLSL(UnpackSnorm2x16),
    [BUILTIN_UNPACK_2X16_UNORM] = GLSL(UnpackUnorm2x16),
    [BUILTIN_UNPACK_2X16_FLOAT] = GLSL(UnpackHalf2x16),

    [BUILTIN_ARRAY_LENGTH] = WITH(array_length, 0),

    [BUILTIN_DPDX] = CORE(DPdx),
    [BUILTIN_DPDX_COARSE] = NEEDS(DerivativeControl, core, SpvOpDPdxCoarse),
    [BUILTIN_DPDX_FINE] = NEEDS(DerivativeControl, core, SpvOpDPdxFine),
    [BUILTIN_DPDY] = CORE(DPdy),
    [BUILTIN_DPDY_COARSE] = NEEDS(DerivativeControl, core, SpvOpDPdyCoarse),
    [BUILTIN_DPDY_FINE] = NEEDS(DerivativeControl, core, SpvOpDPdyFine),
    [BUILTIN_FWIDTH] = CORE(Fwidth),
    [BUILTIN_FWIDTH_COARSE] = NEEDS(DerivativeControl, core, SpvOpFwidthCoarse),
    [BUILTIN_FWIDTH_FINE] = NEEDS(DerivativeControl, core, SpvOpFwidthFine),

    [BUILTIN_ATOMIC_LOAD] = WITH(atomic, SpvOpAtomicLoad),
    [BUILTIN_ATOMIC_STORE] = WITH(atomic, SpvOpAtomicStore),
    [BUILTIN_ATOMIC_ADD] = WITH(atomic, SpvOpAtomicIAdd),
    [BUILTIN_ATOMIC_SUB] = WITH(atomic, SpvOpAtomicISub),
    [BUILTIN_ATOMIC_MAX] = WITH(atomic, 0, SpvOpAtomicSMax, SpvOpAtomicUMax),
    [BUILTIN_ATOMIC_MIN] = WITH(atomic, 0, SpvOpAtomicSMin, SpvOpAtomicUMin),
    [BUILTIN_ATOMIC_AND] = WITH(atomic, SpvOpAtomicAnd),
    [BUILTIN_ATOMIC_OR] = WITH(atomic, SpvOpAtomicOr),
    [BUILTIN_ATOMIC_XOR] = WITH(atomic, SpvOpAtomicXor),
    [BUILTIN_ATOMIC_EXCHANGE] = WITH(atomic, SpvOpAtomicExchange),
    [BUILTIN_ATOMIC_COMPARE_EXCHANGE_WEAK] = WITH(atomic, SpvOpAtomicCompareExchange),

    [BUILTIN_STORAGE_BARRIER] = WITH(barrier, SpvMemorySemanticsUniformMemoryMask),
    [BUILTIN_TEXTURE_BARRIER] = WITH(barrier, SpvMemorySemanticsImageMemoryMask),
    [BUILTIN_WORKGROUP_BARRIER] = WITH(barrier, SpvMemorySemanticsWorkgroupMemoryMask),
    [BUILTIN_WORKGROUP_UNIFORM_LOAD] = WITH(uniform_load, 0),

    [BUILTIN_SUBGROUP_ADD] = ARITHMETIC(reduce, FAdd, IAdd, IAdd),
    [BUILTIN_SUBGROUP_EXCLUSIVE_ADD] = ARITHMETIC(exclusive_scan, FAdd, IAdd, IAdd),
    [BUILTIN_SUBGROUP_INCLUSIVE_ADD] = ARITHMETIC(inclusive_scan, FAdd, IAdd, IAdd),
    [BUILTIN_SUBGROUP_MUL] = ARITHMETIC(reduce, FMul, IMul, IMul),
    [BUILTIN_SUBGROUP_EXCLUSIVE_MUL] = ARITHMETIC(exclusive_scan, FMul, IMul, IMul),
    [BUILTIN_SUBGROUP_INCLUSIVE_MUL] = ARITHMETIC(inclusive_scan, FMul, IMul, IMul),
    [BUILTIN_SUBGROUP_MAX] = ARITHMETIC(extreme, FMax, SMax, UMax),
    [BUILTIN_SUBGROUP_MIN] = ARITHMETIC(extreme, FMin, SMin, UMin),
    [BUILTIN_SUBGROUP_AND] = GROUP(Arithmetic, reduce, BitwiseAnd),
    [BUILTIN_SUBGROUP_OR] = GROUP(Arithmetic, reduce, BitwiseOr),
    [BUILTIN_SUBGROUP_XOR] = GROUP(Arithmetic, reduce, BitwiseXor),
    [BUILTIN_SUBGROUP_ALL] = GROUP(Vote, subgroup, All),
    [BUILTIN_SUBGROUP_ANY] = GROUP(Vote, subgroup, Any),
    [BUILTIN_SUBGROUP_BALLOT] = GROUP(Ballot, subgroup, Ballot),
    [BUILTIN_SUBGROUP_BROADCAST] = GROUP(Ballot, shuffle, Broadcast),
    [BUILTIN_SUBGROUP_BROADCAST_FIRST] = GROUP(Ballot, subgroup, BroadcastFirst),
    [BUILTIN_SUBGROUP_ELECT] = NEEDS(GroupNonUniform, subgroup, SpvOpGroupNonUniformElect),
    [BUILTIN_SUBGROUP_SHUFFLE] = GROUP(Shuffle, shuffle, Shuffle),
    [BUILTIN_SUBGROUP_SHUFFLE_DOWN] = GROUP(ShuffleRelative, shuffle, ShuffleDown),
    [BUILTIN_SUBGROUP_SHUFFLE_UP] = GROUP(ShuffleRelative, shuffle, ShuffleUp),
    [BUILTIN_SUBGROUP_SHUFFLE_XOR] = GROUP(Shuffle, shuffle, ShuffleXor),
    [BUILTIN_QUAD_BROADCAST] = GROUP(Quad, subgroup, QuadBroadcast),
    [BUILTIN_QUAD_SWAP_DIAGONAL] = GROUP(Quad, quad_swap, QuadSwap),
    [BUILTIN_QUAD_SWAP_X] = GROUP(Quad, quad_swap, QuadSwap),
    [BUILTIN_QUAD_SWAP_Y] = GROUP(Quad, quad_swap, QuadSwap),
};

Id builtin_emit(Emitter *emitter, const Expression *expression) {
    const Lowering *lowering = &lowerings[expression->operation];
    if (!lowering->lower) return texture_call_emit(emitter, expression);
    Call call = {
        .expression = expression, .type = expression->type, .count = expression->argument_count};
    for (uint32_t i = 0; i < call.count; i++) {
        const Expression *argument = expression->call.arguments[i];
        if (argument->type->kind == TYPE_POINTER)
            call.place = place_emit(emitter, argument);
        else
            call.arguments[i] = expression_emit(emitter, argument);
    }
    if (call.count) {
        call.first_type = call.place ? call.place->type : expression->call.arguments[0]->type;
        call.opcode = opcode_for(lowering->opcodes, call.first_type->scalar);
    }
    if (!call.opcode) call.opcode = lowering->opcodes[0];
    if (lowering->capability) builder_require(&emitter->builder, lowering->capability);
    return lowering->lower(emitter, &call);
}
