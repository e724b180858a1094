// Evaluates conversions, operators, accesses and constructors. Floats are held as doubles and
// rounded to their type after every operation.
#include "wgsl/fold.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

// Floats

enum { F16_FRACTION_BITS = 10, F16_MIN_EXPONENT = -14, F16_SIGN = 0x8000, F16_INFINITY = 0x7C00 };

uint16_t f16_encode(double real) {
    uint16_t sign = signbit(real) ? F16_SIGN : 0;
    double magnitude = fabs(real);
    if (!(magnitude < 0x1p16)) return sign | F16_INFINITY;
    int exponent = magnitude < 0x1p-14 ? F16_MIN_EXPONENT : ilogb(magnitude);
    // The implicit bit, and any carry from rounding, add themselves to the exponent field.
    int significand = (int)rint(ldexp(magnitude, F16_FRACTION_BITS - exponent));
    return (uint16_t)(sign | (((exponent - F16_MIN_EXPONENT) << F16_FRACTION_BITS) + significand));
}

double f16_decode(uint16_t bits) {
    int field = (bits & F16_INFINITY) >> F16_FRACTION_BITS, implicit = 1 << F16_FRACTION_BITS;
    int significand = (bits & (implicit - 1)) + (field ? implicit : 0);
    double magnitude = ldexp(significand, MAX(field, 1) - 1 + F16_MIN_EXPONENT - F16_FRACTION_BITS);
    if ((bits & F16_INFINITY) == F16_INFINITY) magnitude = significand == implicit ? INFINITY : NAN;
    return bits & F16_SIGN ? -magnitude : magnitude;
}

double real_largest(Scalar scalar) {
    return scalar == SCALAR_F32 ? FLT_MAX : scalar == SCALAR_F16 ? 65504 : DBL_MAX;
}

double real_round(double real, Scalar scalar) {
    if (scalar == SCALAR_F32) return (float)real;
    return scalar == SCALAR_F16 && isfinite(real) ? f16_decode(f16_encode(real)) : real;
}

COLD _Noreturn static void overflow_fail(const Folding *folding) {
    Checker *checker = folding->checker;
    checker_fail(checker, folding->expression->span, "the value of '%s' does not fit in %s",
                 span_text(checker, folding->expression->span),
                 type_text(checker, type_scalar(folding->scalar)));
}

double real_result(const Folding *folding, double real) {
    if (isnan(real))
        checker_fail(folding->checker, folding->expression->span,
                     "'%s' is not defined for these values",
                     span_text(folding->checker, folding->expression->span));
    real = real_round(real, folding->scalar);
    if (isinf(real)) overflow_fail(folding);
    return real;
}

// Conversions

// Saturates, to the nearest integer that the float type holds too.
static Value real_to_integer(double real, Scalar from, Scalar to) {
    double lowest = to == SCALAR_I32 ? INT32_MIN : 0;
    double highest = to == SCALAR_I32 ? (double)INT32_MAX : (double)UINT32_MAX;
    if (from == SCALAR_F32) highest = to == SCALAR_I32 ? 0x1.fffffep30 : 0x1.fffffep31;
    return (Value){(int64_t)MIN(MAX(real, lowest), highest)};
}

static Value scalar_cast(Checker *checker, Span span, Value value, Scalar from, Scalar to) {
    bool is_float = scalar_is_float(from);
    if (scalar_is_float(to)) {
        double real = is_float ? value.real : (double)value.integer;
        if (UNLIKELY(fabs(real) > real_largest(to)))
            checker_fail(checker, span, "the value %.9g does not fit in %s", real,
                         type_text(checker, type_scalar(to)));
        return value_of_real(real_round(real, to));
    }
    if (to == SCALAR_BOOL) return (Value){is_float ? value.real != 0 : value.integer != 0};
    if (is_float) return real_to_integer(value.real, from, to);
    Value wrapped = integer_wrap((uint64_t)value.integer, to);
    if (UNLIKELY(from == SCALAR_ABSTRACT_INT && wrapped.integer != value.integer))
        checker_fail(checker, span, "the value %" PRId64 " does not fit in %s", value.integer,
                     type_text(checker, type_scalar(to)));
    return wrapped;
}

Value value_cast(Checker *checker, Span span, Value value, const Type *from, const Type *to) {
    if (from == to) return value;
    if (to->kind == TYPE_SCALAR) return scalar_cast(checker, span, value, from->scalar, to->scalar);
    if (!value.parts) return value;
    // An array is converted once, however many uses and however many other arrays share it.
    TableValue *known = NULL;
    if (to->kind == TYPE_ARRAY) {
        known = table_entry(checker, TABLE_CONVERSION, value.parts, to->id);
        if (known->pointer) return (Value){.parts = known->pointer};
        checker_spend(checker, span,
                      (uint64_t)to->count * (to->element->kind == TYPE_MATRIX ? 16 : 1));
    }
    Value *parts = parts_new(checker, to->count);
    for (uint32_t i = 0; i < to->count; i++)
        parts[i] = value_cast(checker, span, value.parts[i], type_part(from, i), type_part(to, i));
    if (known) known->pointer = parts;
    return (Value){.parts = parts};
}

// Operators

COLD _Noreturn static void division_fail(const Folding *folding) {
    checker_fail(folding->checker, folding->expression->span, "'%s' divides by zero",
                 span_text(folding->checker, folding->expression->span));
}

static Value real_arithmetic(const Folding *folding, Operator operation, double left,
                             double right) {
    switch (operation) {
    case OPERATOR_ADD: return value_of_real(real_result(folding, left + right));
    case OPERATOR_SUBTRACT: return value_of_real(real_result(folding, left - right));
    case OPERATOR_MULTIPLY: return value_of_real(real_result(folding, left * right));
    default:
        if (right == 0) division_fail(folding);
        return value_of_real(
            real_result(folding, operation == OPERATOR_DIVIDE ? left / right : fmod(left, right)));
    }
}

// operands_check has ruled out division by zero and concrete shifts past the width.
static Value integer_arithmetic(const Folding *folding, Operator operation, int64_t left,
                                int64_t right) {
    int64_t result;
    bool overflows = false;
    switch (operation) {
    case OPERATOR_ADD: overflows = __builtin_add_overflow(left, right, &result); break;
    case OPERATOR_SUBTRACT: overflows = __builtin_sub_overflow(left, right, &result); break;
    case OPERATOR_MULTIPLY: overflows = __builtin_mul_overflow(left, right, &result); break;
    case OPERATOR_AND: return (Value){left & right};
    case OPERATOR_OR: return (Value){left | right};
    case OPERATOR_XOR: return (Value){left ^ right};
    case OPERATOR_SHIFT_RIGHT: return (Value){left >> MIN(right, 63)};
    case OPERATOR_SHIFT_LEFT: {
        Value shifted = integer_wrap(right < 64 ? (uint64_t)left << right : 0, folding->scalar);
        if (shifted.integer >> MIN(right, 63) != left) overflow_fail(folding);
        return shifted;
    }
    default:
        if (right == -1 && left == (folding->scalar == SCALAR_I32 ? INT32_MIN : INT64_MIN))
            overflow_fail(folding);
        return (Value){operation == OPERATOR_DIVIDE ? left / right : left % right};
    }
    if (overflows && folding->scalar == SCALAR_ABSTRACT_INT) overflow_fail(folding);
    return integer_wrap((uint64_t)result, folding->scalar);
}

Value scalar_arithmetic(const Folding *folding, Operator operation, Value left, Value right) {
    return scalar_is_float(folding->scalar)
               ? real_arithmetic(folding, operation, left.real, right.real)
               : integer_arithmetic(folding, operation, left.integer, right.integer);
}

static Value scalar_binary(const Folding *folding, Operator operation, Value left, Value right) {
    if (operation < OPERATOR_EQUAL) return scalar_arithmetic(folding, operation, left, right);
    bool is_float = scalar_is_float(folding->scalar);
    bool is_less = is_float ? left.real < right.real : left.integer < right.integer;
    bool is_equal = is_float ? left.real == right.real : left.integer == right.integer;
    switch (operation) {
    case OPERATOR_EQUAL: return (Value){is_equal};
    case OPERATOR_NOT_EQUAL: return (Value){!is_equal};
    case OPERATOR_LESS: return (Value){is_less};
    case OPERATOR_LESS_EQUAL: return (Value){is_less || is_equal};
    case OPERATOR_GREATER: return (Value){!is_less && !is_equal};
    case OPERATOR_GREATER_EQUAL: return (Value){!is_less};
    case OPERATOR_LOGICAL_AND: return (Value){left.integer && right.integer};
    default: return (Value){left.integer || right.integer};
    }
}

static Value componentwise_binary(const Folding *folding, const Type *left_type, Value left,
                                  const Type *right_type, Value right) {
    const Type *shape = left_type->kind == TYPE_SCALAR ? right_type : left_type;
    if (shape->kind == TYPE_SCALAR)
        return scalar_binary(folding, folding->expression->operation, left, right);
    Value *parts = parts_new(folding->checker, shape->count);
    for (uint32_t i = 0; i < shape->count; i++)
        parts[i] =
            componentwise_binary(folding, left_type->element ? left_type->element : left_type,
                                 value_component(left_type, left, i),
                                 right_type->element ? right_type->element : right_type,
                                 value_component(right_type, right, i));
    return (Value){.parts = parts};
}

Value vector_dot(const Folding *folding, Value left, Value right, uint32_t count) {
    Value sum = {0};
    for (uint32_t i = 0; i < count; i++) {
        Value product = scalar_arithmetic(folding, OPERATOR_MULTIPLY, value_part(left, i),
                                          value_part(right, i));
        sum = i ? scalar_arithmetic(folding, OPERATOR_ADD, sum, product) : product;
    }
    return sum;
}

static Value matrix_times_vector(const Folding *folding, const Type *type, Value matrix,
                                 Value vector) {
    Value *parts = parts_new(folding->checker, type->element->count);
    for (uint32_t i = 0; i < type->element->count; i++) {
        Value row[4];
        for (uint32_t column = 0; column < type->count; column++)
            row[column] = value_part(value_part(matrix, column), i);
        parts[i] = vector_dot(folding, (Value){.parts = row}, vector, type->count);
    }
    return (Value){.parts = parts};
}

static Value binary_fold(const Folding *folding, Value left, Value right) {
    const Expression *expression = folding->expression;
    const Type *left_type = expression->binary.left->type,
               *right_type = expression->binary.right->type;
    if (expression->operation != OPERATOR_MULTIPLY ||
        MIN(left_type->kind, right_type->kind) == TYPE_SCALAR ||
        MAX(left_type->kind, right_type->kind) != TYPE_MATRIX)
        return componentwise_binary(folding, left_type, left, right_type, right);
    if (right_type->kind == TYPE_VECTOR)
        return matrix_times_vector(folding, left_type, left, right);
    Value *parts = parts_new(folding->checker, right_type->count);
    for (uint32_t i = 0; i < right_type->count; i++)
        parts[i] = left_type->kind == TYPE_VECTOR
                       ? vector_dot(folding, left, value_part(right, i), left_type->count)
                       : matrix_times_vector(folding, left_type, left, value_part(right, i));
    return (Value){.parts = parts};
}

static Value unary_fold(const Folding *folding, Value operand) {
    const Expression *expression = folding->expression;
    Value components[4] = {0};
    for (uint32_t i = 0; i < expression->type->count; i++) {
        Value value = value_component(expression->type, operand, i);
        uint64_t bits = (uint64_t)value.integer;
        if (scalar_is_float(folding->scalar))
            components[i].real = -value.real;
        else if (expression->operation == OPERATOR_NOT)
            components[i].integer = !bits;
        else
            components[i] = integer_wrap(expression->operation == OPERATOR_NEGATE ? -bits : ~bits,
                                         folding->scalar);
    }
    return value_gather(folding->checker, components, expression->type->count);
}

// Constructors

static Value construct_fold(Checker *checker, const Expression *expression, const Value *operands) {
    const Type *type = expression->type;
    if (type->kind == TYPE_VECTOR) {
        Value *parts = parts_new(checker, type->count);
        uint32_t filled = 0;
        for (uint32_t i = 0; i < expression->argument_count; i++) {
            const Type *argument = expression->call.arguments[i]->type;
            for (uint32_t j = 0; j < argument->count; j++)
                parts[filled++] = value_component(argument, operands[i], j);
        }
        while (filled < type->count) parts[filled++] = operands[0];
        return (Value){.parts = parts};
    }
    Value *parts = parts_new(checker, type->count);
    size_t each = expression->argument_count / type->count; // more than one for a matrix of scalars
    for (uint32_t i = 0; i < type->count; i++)
        parts[i] = value_gather(checker, operands + i * each, (uint32_t)each);
    return (Value){.parts = parts};
}

// Operations

void index_check(Checker *checker, const Expression *access, int64_t index, uint64_t count) {
    if (index >= 0 && (!count || (uint64_t)index < count)) return;
    Span span = access->index.index->span;
    const char *type = type_text(checker, type_behind_pointer(access->index.base->type));
    if (!count) checker_fail(checker, span, "index %" PRId64 " of %s is negative", index, type);
    checker_fail(checker, span, "index %" PRId64 " is out of range for %s; use 0 to %" PRIu64,
                 index, type, count - 1);
}

static void right_operand_check(const Folding *folding, Value right) {
    const Expression *expression = folding->expression;
    const Type *type = expression->binary.right->type;
    bool divides =
        expression->operation == OPERATOR_DIVIDE || expression->operation == OPERATOR_REMAINDER;
    bool shifts = expression->operation == OPERATOR_SHIFT_LEFT ||
                  expression->operation == OPERATOR_SHIFT_RIGHT;
    if ((!divides && !shifts) || !scalar_is_integer(folding->scalar)) return;
    for (uint32_t i = 0; i < type->count; i++) {
        int64_t integer = value_component(type, right, i).integer;
        if (divides && !integer) division_fail(folding);
        if (shifts && integer >= 32 && folding->scalar != SCALAR_ABSTRACT_INT)
            checker_fail(folding->checker, expression->binary.right->span,
                         "a 32-bit value cannot be shifted by %" PRId64 "; use 0 to 31", integer);
    }
}

static Folding folding_begin(Checker *checker, const Expression *expression) {
    const Expression *first = expression->kind >= EXPRESSION_CALL ? expression->call.arguments[0]
                                                                  : expression->operands[0];
    return (Folding){checker, expression, first->type->scalar};
}

void operands_check(Checker *checker, const Expression *expression, const Value *operands,
                    uint32_t known) {
    Folding folding = folding_begin(checker, expression);
    if (expression->kind == EXPRESSION_BUILTIN) builtin_arguments_check(&folding, operands, known);
    if (!(known & 2)) return;
    if (expression->kind == EXPRESSION_BINARY) right_operand_check(&folding, operands[1]);
    if (expression->kind == EXPRESSION_INDEX)
        index_check(checker, expression, operands[1].integer,
                    type_behind_pointer(expression->index.base->type)->count);
}

Value expression_fold(Checker *checker, const Expression *expression, const Value *operands) {
    if (expression->kind == EXPRESSION_CONSTRUCT)
        return construct_fold(checker, expression, operands);
    operands_check(checker, expression, operands, UINT32_MAX);
    Folding folding = folding_begin(checker, expression);
    switch (expression->kind) {
    case EXPRESSION_UNARY: return unary_fold(&folding, operands[0]);
    case EXPRESSION_BINARY: return binary_fold(&folding, operands[0], operands[1]);
    case EXPRESSION_INDEX: return value_part(operands[0], (uint32_t)operands[1].integer);
    case EXPRESSION_MEMBER: return value_part(operands[0], expression->member.index);
    case EXPRESSION_CONVERT:
        return value_cast(checker, expression->span, operands[0],
                          expression->call.arguments[0]->type, expression->type);
    case EXPRESSION_SWIZZLE: {
        Value *parts = parts_new(checker, expression->type->count);
        for (uint32_t i = 0; i < expression->type->count; i++)
            parts[i] = value_part(operands[0], expression->member.components[i]);
        return (Value){.parts = parts};
    }
    default: return builtin_fold(&folding, operands);
    }
}
