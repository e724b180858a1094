// Expressions that give values: operators, conversions, constructors and access to composites.
// Operands are evaluated left to right, each in a statement of its own so that C keeps the order.
#include "spirv/emitter.h"

// For floats, signed integers, unsigned integers and bools.
static const uint16_t operator_opcodes[OPERATOR_COUNT][4] = {
    [OPERATOR_ADD] = {SpvOpFAdd, SpvOpIAdd, SpvOpIAdd},
    [OPERATOR_SUBTRACT] = {SpvOpFSub, SpvOpISub, SpvOpISub},
    [OPERATOR_MULTIPLY] = {SpvOpFMul, SpvOpIMul, SpvOpIMul},
    [OPERATOR_DIVIDE] = {SpvOpFDiv, SpvOpSDiv, SpvOpUDiv},
    [OPERATOR_REMAINDER] = {SpvOpFRem, SpvOpSRem, SpvOpUMod},
    [OPERATOR_AND] = {0, SpvOpBitwiseAnd, SpvOpBitwiseAnd, SpvOpLogicalAnd},
    [OPERATOR_OR] = {0, SpvOpBitwiseOr, SpvOpBitwiseOr, SpvOpLogicalOr},
    [OPERATOR_XOR] = {0, SpvOpBitwiseXor, SpvOpBitwiseXor},
    [OPERATOR_SHIFT_LEFT] = {0, SpvOpShiftLeftLogical, SpvOpShiftLeftLogical},
    [OPERATOR_SHIFT_RIGHT] = {0, SpvOpShiftRightArithmetic, SpvOpShiftRightLogical},
    [OPERATOR_EQUAL] = {SpvOpFOrdEqual, SpvOpIEqual, SpvOpIEqual, SpvOpLogicalEqual},
    [OPERATOR_NOT_EQUAL] = {SpvOpFUnordNotEqual, SpvOpINotEqual, SpvOpINotEqual,
                            SpvOpLogicalNotEqual},
    [OPERATOR_LESS] = {SpvOpFOrdLessThan, SpvOpSLessThan, SpvOpULessThan},
    [OPERATOR_LESS_EQUAL] = {SpvOpFOrdLessThanEqual, SpvOpSLessThanEqual, SpvOpULessThanEqual},
    [OPERATOR_GREATER] = {SpvOpFOrdGreaterThan, SpvOpSGreaterThan, SpvOpUGreaterThan},
    [OPERATOR_GREATER_EQUAL] = {SpvOpFOrdGreaterThanEqual, SpvOpSGreaterThanEqual,
                                SpvOpUGreaterThanEqual},
    [OPERATOR_NEGATE] = {SpvOpFNegate, SpvOpSNegate},
    [OPERATOR_NOT] = {0, 0, 0, SpvOpLogicalNot},
    [OPERATOR_COMPLEMENT] = {0, SpvOpNot, SpvOpNot},
};

bool expression_is_known(const Emitter *emitter, const Expression *expression, Value *value) {
    if (expression->kind == EXPRESSION_VARIABLE && expression->declaration->kind == DECLARATION_LET)
        expression = expression->declaration->initializer;
    if (expression->phase == PHASE_RUNTIME) return false;
    *value = specialization_value(&emitter->specialization, expression);
    return true;
}

// Whether each component of an integer operand is known to lie in [low, high].
static bool expression_is_within(const Emitter *emitter, const Expression *expression, int64_t low,
                                 int64_t high) {
    Value value;
    if (!expression_is_known(emitter, expression, &value)) return false;
    for (uint32_t i = 0; i < expression->type->count; i++) {
        Value part = expression->type->kind == TYPE_VECTOR ? value_part(value, i) : value;
        if (part.integer < low || part.integer > high) return false;
    }
    return true;
}

static Id composite_emit(Emitter *emitter, const Type *type, const Id *parts, uint32_t count) {
    return builder_value(&emitter->builder, SpvOpCompositeConstruct, type_emit(emitter, type),
                         parts, count);
}

Id splat_emit(Emitter *emitter, const Type *type, Id scalar) {
    if (type->kind == TYPE_SCALAR) return scalar;
    return composite_emit(emitter, type, (Id[]){scalar, scalar, scalar, scalar}, type->count);
}

// Operators

Id float_bits_emit(Emitter *emitter, SpvOp op, const Type *type, Id value, uint32_t mask) {
    const Type *bits_type = type_of_same_shape(type, SCALAR_U32);
    Id bits = emit(emitter, SpvOpBitcast, bits_type, value);
    bits = emit(emitter, op, bits_type, bits, constant_splat(emitter, bits_type, mask));
    return emit(emitter, SpvOpBitcast, type, bits);
}

static Id unary_emit(Emitter *emitter, const Expression *unary) {
    const Type *type = unary->type;
    Id operand = expression_emit(emitter, unary->unary.operand);
    if (type->scalar == SCALAR_F32 && emitter->options->has_float_sign_fault)
        return float_bits_emit(emitter, SpvOpBitwiseXor, type, operand, 1u << 31);
    return emit(emitter, opcode_for(operator_opcodes[unary->operation], type->scalar), type,
                operand);
}

// Where SPIR-V's division is undefined, WGSL's results are those of dividing by one.
static Id divisor_guard(Emitter *emitter, const Type *type, Id dividend, Id divisor) {
    const Type *bools = type_of_same_shape(type, SCALAR_BOOL);
    Id is_undefined = emit(emitter, SpvOpIEqual, bools, divisor, constant_splat(emitter, type, 0));
    if (type->scalar == SCALAR_I32) {
        Id is_lowest =
            emit(emitter, SpvOpIEqual, bools, dividend, constant_splat(emitter, type, INT32_MIN));
        Id negates = emit(emitter, SpvOpIEqual, bools, divisor, constant_splat(emitter, type, -1));
        Id overflows = emit(emitter, SpvOpLogicalAnd, bools, is_lowest, negates);
        is_undefined = emit(emitter, SpvOpLogicalOr, bools, is_undefined, overflows);
    }
    return emit(emitter, SpvOpSelect, type, is_undefined, constant_splat(emitter, type, 1),
                divisor);
}

// Vulkan leaves OpSRem undefined for negative operands.
static Id signed_remainder_emit(Emitter *emitter, const Type *type, Id left, Id right) {
    Id quotient = emit(emitter, SpvOpSDiv, type, left, right);
    return emit(emitter, SpvOpISub, type, left, emit(emitter, SpvOpIMul, type, quotient, right));
}

// A product of floats in which an operand is a matrix, or a vector meets a scalar.
static Id product_emit(Emitter *emitter, const Expression *binary, Id left, Id right) {
    static const uint16_t opcodes[3][3] = {
        [TYPE_VECTOR] =
            {[TYPE_SCALAR] = SpvOpVectorTimesScalar, [TYPE_MATRIX] = SpvOpVectorTimesMatrix},
        [TYPE_MATRIX] = {[TYPE_SCALAR] = SpvOpMatrixTimesScalar,
                         [TYPE_VECTOR] = SpvOpMatrixTimesVector,
                         [TYPE_MATRIX] = SpvOpMatrixTimesMatrix},
    };
    TypeKind left_kind = binary->binary.left->type->kind;
    TypeKind right_kind = binary->binary.right->type->kind;
    if (left_kind == TYPE_SCALAR)
        return emit(emitter, opcodes[right_kind][TYPE_SCALAR], binary->type, right, left);
    return emit(emitter, opcodes[left_kind][right_kind], binary->type, left, right);
}

static Id columnwise_emit(Emitter *emitter, SpvOp op, const Type *type, Id left, Id right) {
    Id columns[4];
    for (uint32_t i = 0; i < type->count; i++) {
        Id left_column = emit(emitter, SpvOpCompositeExtract, type->element, left, i);
        Id right_column = emit(emitter, SpvOpCompositeExtract, type->element, right, i);
        columns[i] = emit(emitter, op, type->element, left_column, right_column);
    }
    return composite_emit(emitter, type, columns, type->count);
}

static Id operator_emit(Emitter *emitter, const Expression *binary, Id left, Id right) {
    const Expression *right_operand = binary->binary.right;
    const Type *type = binary->type, *left_type = binary->binary.left->type;
    SpvOp op = opcode_for(operator_opcodes[binary->operation], left_type->scalar);
    bool is_mixed = left_type->kind != right_operand->type->kind;
    if (op == SpvOpFMul && (is_mixed || type->kind == TYPE_MATRIX))
        return product_emit(emitter, binary, left, right);
    if (type->kind == TYPE_MATRIX) return columnwise_emit(emitter, op, type, left, right);
    if (is_mixed && left_type->kind == TYPE_SCALAR)
        left = splat_emit(emitter, type, left);
    else if (is_mixed)
        right = splat_emit(emitter, type, right);

    switch (op) {
    case SpvOpSDiv:
    case SpvOpUDiv:
    case SpvOpSRem:
    case SpvOpUMod:
        if (!expression_is_within(emitter, right_operand, 1, UINT32_MAX))
            right = divisor_guard(emitter, type, left, right);
        if (op == SpvOpSRem) return signed_remainder_emit(emitter, type, left, right);
        break;
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        if (!expression_is_within(emitter, right_operand, 0, 31))
            right = emit(emitter, SpvOpBitwiseAnd, type, right, constant_splat(emitter, type, 31));
        break;
    default: break;
    }
    return emit(emitter, op, type, left, right);
}

static Id short_circuit_emit(Emitter *emitter, const Expression *binary, Id left) {
    Builder *builder = &emitter->builder;
    Id left_block = builder->block;
    Id undecided = builder_new_id(builder), merge = builder_new_id(builder);
    if (binary->operation == OPERATOR_LOGICAL_AND)
        builder_branch_if(builder, left, undecided, merge, merge);
    else
        builder_branch_if(builder, left, merge, undecided, merge);
    builder_start_block(builder, undecided);
    Id right = expression_emit(emitter, binary->binary.right);
    Id right_block = builder->block;
    builder_branch(builder, merge);
    builder_start_block(builder, merge);
    return emit(emitter, SpvOpPhi, binary->type, left, left_block, right, right_block);
}

Id binary_emit(Emitter *emitter, const Expression *binary, Id left) {
    if (binary->operation == OPERATOR_LOGICAL_AND || binary->operation == OPERATOR_LOGICAL_OR)
        return short_circuit_emit(emitter, binary, left);
    return operator_emit(emitter, binary, left, expression_emit(emitter, binary->binary.right));
}

// A chain of operators may be of any length, so it is walked with loops.
static Id chain_emit(Emitter *emitter, const Expression *last) {
    const Expression *link = last;
    while (link->binary.left->kind == EXPRESSION_BINARY &&
           link->binary.left->phase == PHASE_RUNTIME)
        link = link->binary.left;
    Id value = expression_emit(emitter, link->binary.left);
    for (; link != last; link = link->binary.outer) {
        value = binary_emit(emitter, link, value);
        emitter_charge(emitter, 0);
    }
    return binary_emit(emitter, last, value);
}

// Conversions and constructors

static Id float_to_integer_emit(Emitter *emitter, const Type *to, const Type *from, Id value) {
    // The extremes that both types hold exactly, by whether the float is f16 and the integer
    // signed.
    static const double bounds[2][2][2] = {
        {{0, 4294967040.0}, {-2147483648.0, 2147483520.0}},
        {{0, 65504}, {-65504, 65504}},
    };
    bool is_signed = to->scalar == SCALAR_I32;
    const double *range = bounds[from->scalar == SCALAR_F16][is_signed];
    Id low = constant_splat(emitter, from, range[0]);
    Id high = constant_splat(emitter, from, range[1]);
    // NClamp also takes a NaN into the range.
    value = emit_glsl(emitter, GLSLstd450NClamp, from, value, low, high);
    return emit(emitter, is_signed ? SpvOpConvertFToS : SpvOpConvertFToU, to, value);
}

static Id matrix_conversion_emit(Emitter *emitter, const Type *to, const Type *from, Id value) {
    Id columns[4];
    for (uint32_t i = 0; i < to->count; i++) {
        Id column = emit(emitter, SpvOpCompositeExtract, from->element, value, i);
        columns[i] = emit(emitter, SpvOpFConvert, to->element, column);
    }
    return composite_emit(emitter, to, columns, to->count);
}

Id conversion_emit(Emitter *emitter, const Type *to, const Type *from, Id value) {
    static const uint16_t to_float[] = {SpvOpFConvert, SpvOpConvertSToF, SpvOpConvertUToF, 0};
    if (type_emit(emitter, to) == type_emit(emitter, from)) return value;
    if (to->kind == TYPE_MATRIX) return matrix_conversion_emit(emitter, to, from, value);
    if (from->scalar == SCALAR_BOOL) {
        Id one = constant_splat(emitter, to, 1);
        return emit(emitter, SpvOpSelect, to, value, one, constant_splat(emitter, to, 0));
    }
    if (to->scalar == SCALAR_BOOL)
        return emit(emitter, opcode_for(operator_opcodes[OPERATOR_NOT_EQUAL], from->scalar), to,
                    value, constant_splat(emitter, from, 0));
    if (scalar_is_integer(to->scalar)) return float_to_integer_emit(emitter, to, from, value);
    return emit(emitter, opcode_for(to_float, from->scalar), to, value);
}

static Id construct_emit(Emitter *emitter, const Expression *call) {
    const Type *type = call->type;
    uint32_t count = call->argument_count;
    Id *parts = arena_allocate(emitter->arena, count * sizeof *parts);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = expression_emit(emitter, call->call.arguments[i]);
    if (type->kind == TYPE_VECTOR && count == 1) return splat_emit(emitter, type, parts[0]);
    if (type->kind == TYPE_MATRIX && count > type->count) {
        size_t rows = type->element->count;
        for (uint32_t i = 0; i < type->count; i++)
            parts[i] = composite_emit(emitter, type->element, parts + i * rows, (uint32_t)rows);
        count = type->count;
    }
    return composite_emit(emitter, type, parts, count);
}

// Access to composite values

// Whether a step of this access indexes an array or matrix value by other than a constant.
static bool access_needs_memory(const Expression *access) {
    while (access->phase == PHASE_RUNTIME) {
        if (access->kind == EXPRESSION_MEMBER) {
            access = access->member.base;
        } else if (access->kind == EXPRESSION_INDEX) {
            const Expression *base = access->index.base;
            if (access->index.index->phase != PHASE_CONST && base->type->kind != TYPE_VECTOR)
                return true;
            access = base;
        } else {
            break;
        }
    }
    return false;
}

static Id access_emit(Emitter *emitter, const Expression *access) {
    if (access_needs_memory(access)) return place_load(emitter, place_emit(emitter, access));
    if (access->kind == EXPRESSION_MEMBER) {
        Id base = expression_emit(emitter, access->member.base);
        return emit(emitter, SpvOpCompositeExtract, access->type, base, access->member.index);
    }
    Id base = expression_emit(emitter, access->index.base);
    const Expression *index = access->index.index;
    if (index->phase == PHASE_CONST)
        return emit(emitter, SpvOpCompositeExtract, access->type, base,
                    (uint32_t)index->value.integer);
    Id component = index_emit(emitter, index, access->index.base->type);
    return emit(emitter, SpvOpVectorExtractDynamic, access->type, base, component);
}

static Id swizzle_emit(Emitter *emitter, const Expression *swizzle) {
    const Expression *base = swizzle->member.base;
    Id vector = base->type->kind == TYPE_POINTER ? place_load(emitter, place_emit(emitter, base))
                                                 : expression_emit(emitter, base);
    const uint8_t *components = swizzle->member.components;
    uint32_t operands[] = {vector,        vector,        components[0],
                           components[1], components[2], components[3]};
    return builder_value(&emitter->builder, SpvOpVectorShuffle, type_emit(emitter, swizzle->type),
                         operands, 2 + swizzle->type->count);
}

static Id operation_emit(Emitter *emitter, const Expression *expression) {
    switch (expression->kind) {
    case EXPRESSION_UNARY: return unary_emit(emitter, expression);
    case EXPRESSION_BINARY: return chain_emit(emitter, expression);
    case EXPRESSION_INDEX:
    case EXPRESSION_MEMBER: return access_emit(emitter, expression);
    case EXPRESSION_SWIZZLE: return swizzle_emit(emitter, expression);
    case EXPRESSION_CALL: return call_emit(emitter, expression);
    case EXPRESSION_BUILTIN: return builtin_emit(emitter, expression);
    case EXPRESSION_CONSTRUCT: return construct_emit(emitter, expression);
    case EXPRESSION_CONVERT: {
        const Expression *argument = expression->call.arguments[0];
        return conversion_emit(emitter, expression->type, argument->type,
                               expression_emit(emitter, argument));
    }
    default: return emitter->locals[expression->declaration->index].value;
    }
}

Id expression_emit(Emitter *emitter, const Expression *expression) {
    const Type *type = expression->type;
    if (expression->phase == PHASE_CONST) return constant_emit(emitter, type, expression->value);
    if (expression->phase == PHASE_OVERRIDE)
        return constant_emit(emitter, type,
                             specialization_value(&emitter->specialization, expression));
    if (expression_is_reference(expression))
        return place_load(emitter, place_emit(emitter, expression));
    emitter->nesting++;
    Id value = operation_emit(emitter, expression);
    emitter->nesting--;
    return value;
}
