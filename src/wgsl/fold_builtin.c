// Evaluates the const built-in functions. Those that the specification defines by a formula follow
// it step by step, so that an intermediate overflow is the error that it should be.
#include "wgsl/fold.h"
#include "wgsl/overloads.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const Type *argument_type(const Folding *folding, uint32_t index) {
    return folding->expression->call.arguments[index]->type;
}

static double add(const Folding *folding, double left, double right) {
    return real_result(folding, left + right);
}

static double multiply(const Folding *folding, double left, double right) {
    return real_result(folding, left * right);
}

// a*b - c*d
static double cross_term(const Folding *folding, const double factors[4]) {
    return add(folding, multiply(folding, factors[0], factors[1]),
               -multiply(folding, factors[2], factors[3]));
}

static double real_clamp(double real, double low, double high) {
    return MIN(MAX(real, low), high);
}

static bool scalar_less(const Folding *folding, Value left, Value right) {
    return scalar_is_float(folding->scalar) ? left.real < right.real : left.integer < right.integer;
}

static uint16_t f16_checked(const Folding *folding, double real) {
    const Type *f32 = type_scalar(SCALAR_F32), *f16 = type_scalar(SCALAR_F16);
    return f16_encode(
        value_cast(folding->checker, folding->expression->span, value_of_real(real), f32, f16)
            .real);
}

// Component-wise functions

static double inverse_sqrt(double real) {
    return 1 / sqrt(real);
}

static double fraction_of(double real) {
    return real - floor(real);
}

static double to_degrees(double real) {
    return real * (180 / M_PI);
}

static double to_radians(double real) {
    return real * (M_PI / 180);
}

static double saturate(double real) {
    return real_clamp(real, 0, 1);
}

static double (*const real_functions[BUILTIN_COUNT])(double) = {
    [BUILTIN_ACOS] = acos,
    [BUILTIN_ACOSH] = acosh,
    [BUILTIN_ASIN] = asin,
    [BUILTIN_ASINH] = asinh,
    [BUILTIN_ATAN] = atan,
    [BUILTIN_ATANH] = atanh,
    [BUILTIN_CEIL] = ceil,
    [BUILTIN_COS] = cos,
    [BUILTIN_COSH] = cosh,
    [BUILTIN_DEGREES] = to_degrees,
    [BUILTIN_EXP] = exp,
    [BUILTIN_EXP2] = exp2,
    [BUILTIN_FLOOR] = floor,
    [BUILTIN_FRACT] = fraction_of,
    [BUILTIN_INVERSE_SQRT] = inverse_sqrt,
    [BUILTIN_LOG] = log,
    [BUILTIN_LOG2] = log2,
    [BUILTIN_RADIANS] = to_radians,
    [BUILTIN_ROUND] = rint,
    [BUILTIN_SATURATE] = saturate,
    [BUILTIN_SIN] = sin,
    [BUILTIN_SINH] = sinh,
    [BUILTIN_SQRT] = sqrt,
    [BUILTIN_TAN] = tan,
    [BUILTIN_TANH] = tanh,
    [BUILTIN_TRUNC] = trunc,
};

static double real_component(const Folding *folding, const Value *arguments) {
    double x = arguments[0].real, y = arguments[1].real, z = arguments[2].real;
    switch (folding->expression->operation) {
    case BUILTIN_ABS: return fabs(x);
    case BUILTIN_SIGN: return (x > 0) - (x < 0);
    case BUILTIN_ATAN2: return atan2(x, y);
    case BUILTIN_STEP: return x <= y;
    case BUILTIN_FMA: return multiply(folding, x, y) + z;
    case BUILTIN_MIX: return multiply(folding, x, add(folding, 1, -z)) + multiply(folding, y, z);
    case BUILTIN_POW: return x < 0 || (x == 0 && y <= 0) ? NAN : pow(x, y);
    case BUILTIN_LDEXP: return ldexp(x, (int)MAX(arguments[1].integer, INT16_MIN));
    case BUILTIN_QUANTIZE_TO_F16: return f16_decode(f16_checked(folding, x));
    case BUILTIN_SMOOTHSTEP: {
        double t = saturate(real_result(folding, add(folding, z, -x) / add(folding, y, -x)));
        return multiply(folding, t, t) * add(folding, 3, -2 * t);
    }
    default: return real_functions[folding->expression->operation](x);
    }
}

static uint32_t bits_reverse(uint32_t bits) {
    uint32_t reversed = 0;
    bits_for_each (bit, bits) reversed |= 0x80000000U >> bit;
    return reversed;
}

static uint64_t integer_component(const Folding *folding, const Value *arguments) {
    int64_t integer = arguments[0].integer;
    uint32_t bits = (uint32_t)integer;
    switch (folding->expression->operation) {
    case BUILTIN_ABS: return integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    case BUILTIN_SIGN: return (uint64_t)((integer > 0) - (integer < 0));
    case BUILTIN_COUNT_LEADING_ZEROS: return bits ? (uint64_t)__builtin_clz(bits) : 32;
    case BUILTIN_COUNT_TRAILING_ZEROS: return bits ? (uint64_t)__builtin_ctz(bits) : 32;
    case BUILTIN_COUNT_ONE_BITS: return (uint64_t)__builtin_popcount(bits);
    case BUILTIN_FIRST_TRAILING_BIT: return bits ? (uint64_t)__builtin_ctz(bits) : UINT32_MAX;
    case BUILTIN_FIRST_LEADING_BIT:
        if (integer < 0) bits = ~bits;
        return bits ? (uint64_t)(31 - __builtin_clz(bits)) : UINT32_MAX;
    case BUILTIN_EXTRACT_BITS: {
        int64_t offset = arguments[1].integer, count = arguments[2].integer;
        if (!count) return 0;
        uint64_t top = (uint64_t)bits << (64 - offset - count);
        return folding->scalar == SCALAR_I32 ? (uint64_t)((int64_t)top >> (64 - count))
                                             : top >> (64 - count);
    }
    case BUILTIN_INSERT_BITS: {
        uint64_t mask = ((1ULL << arguments[3].integer) - 1) << arguments[2].integer;
        return (bits & ~mask) | ((uint64_t)arguments[1].integer << arguments[2].integer & mask);
    }
    default: return bits_reverse(bits);
    }
}

static Value component_fold(const Folding *folding, const Value *arguments) {
    switch (folding->expression->operation) {
    case BUILTIN_SELECT: return arguments[arguments[2].integer];
    case BUILTIN_MAX: return arguments[scalar_less(folding, arguments[0], arguments[1])];
    case BUILTIN_MIN: return arguments[scalar_less(folding, arguments[1], arguments[0])];
    case BUILTIN_CLAMP:
        if (scalar_less(folding, arguments[0], arguments[1])) return arguments[1];
        return arguments[scalar_less(folding, arguments[2], arguments[0]) ? 2 : 0];
    default:
        if (scalar_is_float(folding->scalar))
            return value_of_real(real_result(folding, real_component(folding, arguments)));
        return integer_wrap(integer_component(folding, arguments), folding->scalar);
    }
}

static void components_load(const Folding *folding, const Value *arguments, uint32_t known,
                            uint32_t index, Value *components) {
    for (uint32_t i = 0; i < folding->expression->argument_count; i++)
        if (known & 1U << i)
            components[i] = value_component(argument_type(folding, i), arguments[i], index);
}

static Value componentwise_fold(const Folding *folding, const Value *arguments) {
    Value results[4] = {0}, components[4] = {0};
    for (uint32_t i = 0; i < folding->expression->type->count; i++) {
        components_load(folding, arguments, UINT32_MAX, i, components);
        results[i] = component_fold(folding, components);
    }
    return value_gather(folding->checker, results, folding->expression->type->count);
}

// frexp and modf.
static Value split_fold(const Folding *folding, Value argument) {
    const Type *type = argument_type(folding, 0);
    Value fractions[4] = {0}, rests[4] = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        double real = value_component(type, argument, i).real;
        if (folding->expression->operation == BUILTIN_MODF) {
            fractions[i].real = modf(real, &rests[i].real);
        } else {
            int exponent;
            fractions[i].real = frexp(real, &exponent);
            rests[i].integer = exponent;
        }
    }
    Value members[] = {value_gather(folding->checker, fractions, type->count),
                       value_gather(folding->checker, rests, type->count)};
    return value_gather(folding->checker, members, 2);
}

// Geometry

typedef struct {
    Value at[4];
} Vector;

static Vector vector_load(const Type *type, Value value) {
    Vector vector = {0};
    for (uint32_t i = 0; i < type->count; i++) vector.at[i] = value_component(type, value, i);
    return vector;
}

static double dot(const Folding *folding, const Vector *left, const Vector *right) {
    return vector_dot(folding, (Value){.parts = left->at}, (Value){.parts = right->at},
                      argument_type(folding, 0)->count)
        .real;
}

static double length_of(const Folding *folding, const Vector *vector) {
    if (argument_type(folding, 0)->kind == TYPE_SCALAR) return fabs(vector->at[0].real);
    return real_result(folding, sqrt(dot(folding, vector, vector)));
}

// left * left_scale - right * right_scale
static Vector vector_combine(const Folding *folding, const Vector *left, double left_scale,
                             const Vector *right, double right_scale) {
    Vector result;
    for (uint32_t i = 0; i < 4; i++)
        result.at[i].real = cross_term(
            folding, (double[]){left->at[i].real, left_scale, right->at[i].real, right_scale});
    return result;
}

static Vector refract(const Folding *folding, const Vector *incident, const Vector *normal,
                      double ratio) {
    double cosine = dot(folding, normal, incident);
    double k = add(folding, 1,
                   -multiply(folding, multiply(folding, ratio, ratio),
                             add(folding, 1, -multiply(folding, cosine, cosine))));
    if (k < 0) return (Vector){0};
    return vector_combine(
        folding, incident, ratio, normal,
        add(folding, multiply(folding, ratio, cosine), real_result(folding, sqrt(k))));
}

static Value geometry_fold(const Folding *folding, const Value *arguments) {
    Vector vectors[3] = {0}, result = {0}, *first = &vectors[0], *second = &vectors[1];
    for (uint32_t i = 0; i < folding->expression->argument_count; i++)
        vectors[i] = vector_load(argument_type(folding, i), arguments[i]);
    switch (folding->expression->operation) {
    case BUILTIN_LENGTH: return value_of_real(length_of(folding, first));
    case BUILTIN_DISTANCE:
        result = vector_combine(folding, first, 1, second, 1);
        return value_of_real(length_of(folding, &result));
    case BUILTIN_NORMALIZE: {
        double length = length_of(folding, first);
        for (uint32_t i = 0; i < 4; i++)
            result.at[i].real = real_result(folding, first->at[i].real / length);
        break;
    }
    case BUILTIN_CROSS:
        for (uint32_t i = 0; i < 3; i++) {
            uint32_t j = (i + 1) % 3, k = (i + 2) % 3;
            result.at[i].real =
                cross_term(folding, (double[]){first->at[j].real, second->at[k].real,
                                               first->at[k].real, second->at[j].real});
        }
        break;
    case BUILTIN_FACE_FORWARD:
        result = vector_combine(folding, first, dot(folding, second, &vectors[2]) < 0 ? 1 : -1,
                                &result, 0);
        break;
    case BUILTIN_REFLECT:
        result = vector_combine(folding, first, 1, second,
                                multiply(folding, 2, dot(folding, second, first)));
        break;
    default: result = refract(folding, first, second, arguments[2].real);
    }
    return value_gather(folding->checker, result.at, folding->expression->type->count);
}

// Of the columns from `column` on, and the rows in the mask `rows`.
static double determinant(const Folding *folding, Value matrix, uint32_t column, uint32_t rows) {
    if (!rows) return 1;
    double sum = 0, sign = 1;
    bits_for_each (row, rows) {
        double minor = determinant(folding, matrix, column + 1, rows & ~(1U << row));
        sum =
            add(folding, sum,
                sign * multiply(folding, value_part(value_part(matrix, column), row).real, minor));
        sign = -sign;
    }
    return sum;
}

static Value transpose(const Folding *folding, Value matrix) {
    const Type *type = folding->expression->type;
    Value columns[4] = {0}, column[4] = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        for (uint32_t j = 0; j < type->element->count; j++)
            column[j] = value_part(value_part(matrix, j), i);
        columns[i] = value_gather(folding->checker, column, type->element->count);
    }
    return value_gather(folding->checker, columns, type->count);
}

// Bits

static uint32_t scalar_bits(Value value, Scalar scalar) {
    if (scalar == SCALAR_F16) return f16_encode(value.real);
    if (scalar != SCALAR_F32) return (uint32_t)value.integer;
    float single = (float)value.real;
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    return bits;
}

static Value scalar_from_bits(const Folding *folding, uint32_t bits, Scalar scalar) {
    if (!scalar_is_float(scalar)) return integer_wrap(bits, scalar);
    float single;
    memcpy(&single, &bits, sizeof single);
    double real = scalar == SCALAR_F16 ? f16_decode((uint16_t)bits) : single;
    if (!isfinite(real))
        checker_fail(folding->checker, folding->expression->span,
                     "the bits 0x%X are infinite or NaN as %s, which a constant cannot be", bits,
                     type_text(folding->checker, type_scalar(scalar)));
    return value_of_real(real);
}

static Value bitcast_fold(const Folding *folding, Value argument) {
    const Type *from = argument_type(folding, 0), *to = folding->expression->type;
    uint32_t words[4] = {0};
    for (uint32_t i = 0; i < from->count; i++) {
        uint32_t offset = i * type_scalar(from->scalar)->size;
        words[offset / 4] |= scalar_bits(value_component(from, argument, i), from->scalar)
                             << offset % 4 * 8;
    }
    Value components[4] = {0};
    for (uint32_t i = 0; i < to->count; i++) {
        uint32_t offset = i * type_scalar(to->scalar)->size,
                 bits = words[offset / 4] >> offset % 4 * 8;
        components[i] = scalar_from_bits(
            folding, to->scalar == SCALAR_F16 ? bits & UINT16_MAX : bits, to->scalar);
    }
    return value_gather(folding->checker, components, to->count);
}

typedef enum {
    CHANNEL_NONE,
    CHANNEL_NORMALIZED,
    CHANNEL_INTEGER,
    CHANNEL_CLAMPED,
    CHANNEL_FLOAT
} ChannelKind;

typedef struct {
    uint8_t kind; // ChannelKind
    uint8_t width;
    bool is_signed;
} Channel;

static const Channel channels[BUILTIN_COUNT] = {
    [BUILTIN_PACK_4X8_SNORM] = {CHANNEL_NORMALIZED, 8, true},
    [BUILTIN_PACK_4X8_UNORM] = {CHANNEL_NORMALIZED, 8, false},
    [BUILTIN_PACK_4XI8] = {CHANNEL_INTEGER, 8, true},
    [BUILTIN_PACK_4XU8] = {CHANNEL_INTEGER, 8, false},
    [BUILTIN_PACK_4XI8_CLAMP] = {CHANNEL_CLAMPED, 8, true},
    [BUILTIN_PACK_4XU8_CLAMP] = {CHANNEL_CLAMPED, 8, false},
    [BUILTIN_PACK_2X16_SNORM] = {CHANNEL_NORMALIZED, 16, true},
    [BUILTIN_PACK_2X16_UNORM] = {CHANNEL_NORMALIZED, 16, false},
    [BUILTIN_PACK_2X16_FLOAT] = {CHANNEL_FLOAT, 16, false},
    [BUILTIN_UNPACK_4X8_SNORM] = {CHANNEL_NORMALIZED, 8, true},
    [BUILTIN_UNPACK_4X8_UNORM] = {CHANNEL_NORMALIZED, 8, false},
    [BUILTIN_UNPACK_4XI8] = {CHANNEL_INTEGER, 8, true},
    [BUILTIN_UNPACK_4XU8] = {CHANNEL_INTEGER, 8, false},
    [BUILTIN_UNPACK_2X16_SNORM] = {CHANNEL_NORMALIZED, 16, true},
    [BUILTIN_UNPACK_2X16_UNORM] = {CHANNEL_NORMALIZED, 16, false},
    [BUILTIN_UNPACK_2X16_FLOAT] = {CHANNEL_FLOAT, 16, false},
    [BUILTIN_DOT4_U8_PACKED] = {CHANNEL_INTEGER, 8, false},
    [BUILTIN_DOT4_I8_PACKED] = {CHANNEL_INTEGER, 8, true},
};

static int64_t channel_highest(Channel channel) {
    return (1 << (channel.width - channel.is_signed)) - 1;
}

static Value pack_fold(const Folding *folding, Channel channel, Value vector) {
    int64_t highest = channel_highest(channel), packed = 0;
    for (uint32_t i = 0; i < 32U / channel.width; i++) {
        Value component = value_part(vector, i);
        int64_t integer = component.integer;
        if (channel.kind == CHANNEL_FLOAT) integer = f16_checked(folding, component.real);
        if (channel.kind == CHANNEL_CLAMPED) integer = MIN(MAX(integer, -highest - 1), highest);
        if (channel.kind == CHANNEL_NORMALIZED)
            integer = (int64_t)floor(0.5 + (double)highest *
                                               real_clamp(component.real, -channel.is_signed, 1));
        packed |= (integer & ((1 << channel.width) - 1)) << i * channel.width;
    }
    return (Value){packed};
}

static Value unpack_fold(const Folding *folding, Channel channel, Value packed) {
    int64_t highest = channel_highest(channel), range = 1 << channel.width;
    Value components[4] = {0};
    for (uint32_t i = 0; i < 32U / channel.width; i++) {
        int64_t integer = packed.integer >> i * channel.width & (range - 1);
        if (integer > highest) integer -= range;
        components[i].integer = integer;
        if (channel.kind == CHANNEL_FLOAT)
            components[i] = scalar_from_bits(folding, (uint32_t)integer, SCALAR_F16);
        if (channel.kind == CHANNEL_NORMALIZED)
            components[i].real = MAX((float)integer / (float)highest, -1);
    }
    return value_gather(folding->checker, components, 32U / channel.width);
}

// Calls

Value builtin_fold(const Folding *folding, const Value *arguments) {
    Builtin builtin = folding->expression->operation;
    Channel channel = channels[builtin];
    uint32_t count = argument_type(folding, 0)->count;
    switch (builtin) {
    case BUILTIN_BITCAST: return bitcast_fold(folding, arguments[0]);
    case BUILTIN_ALL:
    case BUILTIN_ANY: {
        int64_t trues = 0;
        for (uint32_t i = 0; i < count; i++)
            trues += value_component(argument_type(folding, 0), arguments[0], i).integer;
        return (Value){builtin == BUILTIN_ALL ? trues == count : trues > 0};
    }
    case BUILTIN_DOT: return vector_dot(folding, arguments[0], arguments[1], count);
    case BUILTIN_DOT4_U8_PACKED:
    case BUILTIN_DOT4_I8_PACKED: {
        Folding sum = {folding->checker, folding->expression, folding->expression->type->scalar};
        return vector_dot(&sum, unpack_fold(folding, channel, arguments[0]),
                          unpack_fold(folding, channel, arguments[1]), 4);
    }
    case BUILTIN_CROSS:
    case BUILTIN_DISTANCE:
    case BUILTIN_FACE_FORWARD:
    case BUILTIN_LENGTH:
    case BUILTIN_NORMALIZE:
    case BUILTIN_REFLECT:
    case BUILTIN_REFRACT: return geometry_fold(folding, arguments);
    case BUILTIN_DETERMINANT:
        return value_of_real(determinant(folding, arguments[0], 0, (1U << count) - 1));
    case BUILTIN_TRANSPOSE: return transpose(folding, arguments[0]);
    case BUILTIN_FREXP:
    case BUILTIN_MODF: return split_fold(folding, arguments[0]);
    default:
        if (!channel.kind) return componentwise_fold(folding, arguments);
        return count > 1 ? pack_fold(folding, channel, arguments[0])
                         : unpack_fold(folding, channel, arguments[0]);
    }
}

// Rules for single arguments

static void argument_range_check(const Folding *folding, const Value *arguments, uint32_t known,
                                 uint32_t index, const char *what, int64_t lowest,
                                 int64_t highest) {
    if (!(known & 1U << index)) return;
    const Expression *argument = folding->expression->call.arguments[index];
    for (uint32_t i = 0; i < argument->type->count; i++) {
        int64_t integer = value_component(argument->type, arguments[index], i).integer;
        if (integer >= lowest && integer <= highest) continue;
        checker_fail(folding->checker, argument->span,
                     "the %s of %s is %" PRId64 ", but must be at %s %" PRId64, what,
                     wgsl_builtins[folding->expression->operation].name, integer,
                     integer < lowest ? "least" : "most", integer < lowest ? lowest : highest);
    }
}

// The rules that relate the arguments at `first` and `first + 1`.
static void argument_pair_check(const Folding *folding, const Value *arguments, uint32_t known,
                                uint32_t first) {
    const Expression *expression = folding->expression;
    if ((known >> first & 3) != 3) return;
    Span span = span_join(expression->call.arguments[first]->span,
                          expression->call.arguments[first + 1]->span);
    for (uint32_t i = 0; i < argument_type(folding, first)->count; i++) {
        Value components[4] = {0};
        components_load(folding, arguments, 3U << first, i, components);
        Value left = components[first], right = components[first + 1];
        if (expression->operation == BUILTIN_CLAMP) {
            if (scalar_less(folding, right, left))
                checker_fail(folding->checker, span,
                             "the low bound of clamp is above its high bound; swap them");
        } else if (expression->operation == BUILTIN_SMOOTHSTEP) {
            if (left.real == right.real)
                checker_fail(folding->checker, span,
                             "the edges of smoothstep are equal; use step instead");
        } else if (left.integer + right.integer > 32) {
            checker_fail(folding->checker, span,
                         "offset %" PRId64 " plus count %" PRId64
                         " is more than the 32 bits of the value",
                         left.integer, right.integer);
        }
    }
}

void builtin_arguments_check(const Folding *folding, const Value *arguments, uint32_t known) {
    const Expression *expression = folding->expression;
    switch (expression->operation) {
    case BUILTIN_SMOOTHSTEP: argument_pair_check(folding, arguments, known, 0); break;
    case BUILTIN_CLAMP:
    case BUILTIN_EXTRACT_BITS: argument_pair_check(folding, arguments, known, 1); break;
    case BUILTIN_INSERT_BITS: argument_pair_check(folding, arguments, known, 2); break;
    case BUILTIN_LDEXP:
        argument_range_check(folding, arguments, known, 1, "exponent", INT64_MIN,
                             ilogb(real_largest(folding->scalar)) + 1);
        break;
    case BUILTIN_QUAD_BROADCAST:
        argument_range_check(folding, arguments, known, 1, "id", 0, 3);
        break;
    case BUILTIN_SUBGROUP_BROADCAST:
    case BUILTIN_SUBGROUP_SHUFFLE:
    case BUILTIN_SUBGROUP_SHUFFLE_DOWN:
    case BUILTIN_SUBGROUP_SHUFFLE_UP:
    case BUILTIN_SUBGROUP_SHUFFLE_XOR:
        argument_range_check(folding, arguments, known, 1, "second argument", 0, 127);
        break;
    default:
        if (!expression->call.overload->textures) break;
        for (uint32_t i = 0; i < expression->argument_count; i++) {
            Role role = expression->call.overload->parameters[i].role;
            if (role == ROLE_OFFSET)
                argument_range_check(folding, arguments, known, i, "offset", -8, 7);
            if (role == ROLE_COMPONENT)
                argument_range_check(folding, arguments, known, i, "component", 0, 3);
        }
    }
}
