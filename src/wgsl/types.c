// Making, interning, laying out and spelling types.
#include "wgsl/checker.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// An abstract type has the layout of its concretization.
#define SCALAR_SIZE(scalar) ((scalar) == SCALAR_F16 ? 2 : 4)
#define VECTOR_ALIGNMENT(scalar, rows) (SCALAR_SIZE(scalar) * ((rows) == 3 ? 4 : (rows)))
#define NUMERIC_FLAGS(scalar)                                                          \
    (TYPE_IS_CONSTRUCTIBLE | ((scalar) >= SCALAR_ABSTRACT_INT ? TYPE_IS_ABSTRACT       \
                              : (scalar) != SCALAR_BOOL       ? TYPE_IS_HOST_SHAREABLE \
                                                              : 0))
#define VECTOR(of, rows)                                                                      \
    {                                                                                         \
        .kind = (rows) == 1 ? TYPE_SCALAR : TYPE_VECTOR, .scalar = (of),                      \
        .flags = NUMERIC_FLAGS(of), .depth = (rows) > 1, .id = 16 * (of) + (rows)-1,          \
        .count = (rows), .size = SCALAR_SIZE(of) * (rows),                                    \
        .alignment = VECTOR_ALIGNMENT(of, rows), .stride = (rows) == 1 ? 0 : SCALAR_SIZE(of), \
        .element = (rows) == 1 ? NULL : &wgsl_numeric_types[of][0][0],                        \
    }
#define MATRIX(of, columns, rows)                                                                \
    {                                                                                            \
        .kind = TYPE_MATRIX, .scalar = (of), .flags = NUMERIC_FLAGS(of), .depth = 2,             \
        .id = 16 * (of) + 4 * ((columns)-1) + (rows)-1, .count = (columns),                      \
        .size = VECTOR_ALIGNMENT(of, rows) * (columns), .alignment = VECTOR_ALIGNMENT(of, rows), \
        .stride = VECTOR_ALIGNMENT(of, rows), .element = &wgsl_numeric_types[of][0][(rows)-1],   \
    }
#define VECTORS(of) \
    { VECTOR(of, 1), VECTOR(of, 2), VECTOR(of, 3), VECTOR(of, 4) }
#define MATRICES(of, columns) \
    { [1] = MATRIX(of, columns, 2), MATRIX(of, columns, 3), MATRIX(of, columns, 4) }
#define FLOATS(of) \
    { VECTORS(of), MATRICES(of, 2), MATRICES(of, 3), MATRICES(of, 4) }

const Type wgsl_numeric_types[SCALAR_COUNT][4][4] = {
    [SCALAR_BOOL] = {VECTORS(SCALAR_BOOL)},
    [SCALAR_I32] = {VECTORS(SCALAR_I32)},
    [SCALAR_U32] = {VECTORS(SCALAR_U32)},
    [SCALAR_F32] = FLOATS(SCALAR_F32),
    [SCALAR_F16] = FLOATS(SCALAR_F16),
    [SCALAR_ABSTRACT_INT] = {VECTORS(SCALAR_ABSTRACT_INT)},
    [SCALAR_ABSTRACT_FLOAT] = FLOATS(SCALAR_ABSTRACT_FLOAT),
};

const uint8_t wgsl_scalar_conversions[SCALAR_COUNT + 1] = {
    [SCALAR_BOOL] = SCALARS_BOOL,
    [SCALAR_I32] = SCALARS_I32,
    [SCALAR_U32] = SCALARS_U32,
    [SCALAR_F32] = SCALARS_F32,
    [SCALAR_F16] = 1 << SCALAR_F16,
    [SCALAR_ABSTRACT_INT] = SCALARS_NUMERIC,
    [SCALAR_ABSTRACT_FLOAT] = SCALARS_FLOAT,
};

static Type *type_add(Checker *checker, const Type *prototype) {
    Type *type = arena_allocate(checker->arena, sizeof *type);
    *type = *prototype;
    type->id = checker->type_count++;
    return type;
}

static const Type *type_intern(Checker *checker, const Type *prototype) {
    uint64_t key = prototype->count | prototype->format;
    key = key << 4 | prototype->kind;
    key = key << 4 | prototype->scalar;
    key = key << 4 | prototype->space;
    key = key << 4 | prototype->access;
    key = key << 4 | prototype->texture;
    key = key << 4 | prototype->dimension;
    key = key << 8 | prototype->flags;
    TableValue *entry = table_entry(checker, TABLE_TYPE, prototype->element, key);
    if (!entry->pointer) entry->pointer = type_add(checker, prototype);
    return entry->pointer;
}

static void composite_check(Checker *checker, Span span, uint64_t size, uint32_t depth) {
    if (size > UINT32_MAX)
        checker_fail(checker, span, "this type takes %" PRIu64 " bytes, over the limit of %" PRIu32,
                     size, UINT32_MAX);
    if (depth > WGSL_MAX_TYPE_DEPTH)
        checker_fail(checker, span, "this type is nested deeper than the limit of %d",
                     WGSL_MAX_TYPE_DEPTH);
}

const Type *type_array(Checker *checker, Span span, const Type *element, uint32_t count,
                       const Expression *count_expression) {
    uint64_t stride = align_up(element->size, element->alignment), size = stride * MAX(count, 1);
    composite_check(checker, span, size, element->depth + 1U);
    uint32_t flags = element->flags | TYPE_HAS_ARRAY;
    if (count_expression)
        flags = (flags | TYPE_IS_OVERRIDE_SIZED) & ~(uint32_t)TYPE_IS_HOST_SHAREABLE;
    else if (!count)
        flags |= TYPE_IS_RUNTIME_SIZED;
    if (!count) flags &= ~(uint32_t)TYPE_IS_CONSTRUCTIBLE;
    Type array = {
        .kind = TYPE_ARRAY,
        .scalar = element->scalar,
        .flags = (uint8_t)flags,
        .depth = (uint8_t)(element->depth + 1),
        .count = count,
        .size = (uint32_t)size,
        .alignment = element->alignment,
        .stride = (uint32_t)stride,
        .element = element,
        .count_expression = count_expression,
    };
    if (!count_expression) return type_intern(checker, &array);

    // Two of these are the same type only when their counts name the same override.
    if (count_expression->kind != EXPRESSION_VARIABLE) return type_add(checker, &array);
    TableValue *entry = table_entry(checker, TABLE_OVERRIDE_SIZED_ARRAY, element,
                                    count_expression->declaration->index);
    if (!entry->pointer) entry->pointer = type_add(checker, &array);
    return entry->pointer;
}

const Type *type_atomic(Checker *checker, Scalar scalar) {
    return type_intern(checker, &(Type){.kind = TYPE_ATOMIC,
                                        .scalar = scalar,
                                        .flags = TYPE_IS_HOST_SHAREABLE | TYPE_HAS_ATOMIC,
                                        .count = 1,
                                        .size = 4,
                                        .alignment = 4,
                                        .element = type_scalar(scalar)});
}

const Type *type_pointer(Checker *checker, AddressSpace space, const Type *store,
                         AccessMode access) {
    return type_intern(checker, &(Type){.kind = TYPE_POINTER,
                                        .scalar = SCALAR_NONE,
                                        .space = space,
                                        .access = access,
                                        .element = store});
}

const Type *type_handle(Checker *checker, const Type *prototype) {
    return type_intern(checker, prototype);
}

// Larger structs find their members through a table.
enum { MAX_MEMBERS_TO_SEARCH = 32 };

static Type *struct_lay_out(Checker *checker, Span span, const Name *name, Member *members,
                            uint32_t count) {
    uint32_t in_all = TYPE_IS_CONSTRUCTIBLE | TYPE_IS_HOST_SHAREABLE, shared = in_all, any = 0;
    uint32_t alignment = 1, depth = 0;
    uint64_t end = 0;
    for (Member *member = members; member < members + count; member++) {
        end = align_up(end, member->alignment);
        member->offset = (uint32_t)end;
        end += member->size;
        alignment = MAX(alignment, member->alignment);
        depth = MAX(depth, member->type->depth);
        shared &= member->type->flags;
        any |= member->type->flags;
    }
    uint64_t size = align_up(end, alignment);
    composite_check(checker, span, size, depth + 1);
    return type_add(checker, &(Type){.kind = TYPE_STRUCT,
                                     .scalar = SCALAR_NONE,
                                     .flags = (uint8_t)(shared | (any & ~in_all)),
                                     .depth = (uint8_t)(depth + 1),
                                     .count = count,
                                     .size = (uint32_t)size,
                                     .alignment = alignment,
                                     .members = members,
                                     .name = name});
}

const Type *type_struct(Checker *checker, Span span, const Name *name, Member *members,
                        uint32_t count) {
    const Type *type = struct_lay_out(checker, span, name, members, count);
    if (count > MAX_MEMBERS_TO_SEARCH)
        for (uint32_t i = 0; i < count; i++)
            table_entry(checker, TABLE_MEMBER, type, (uintptr_t)members[i].name)->number = i + 1;
    return type;
}

int32_t type_find_member(Checker *checker, const Type *type, const Name *name) {
    if (type->count > MAX_MEMBERS_TO_SEARCH)
        return (int32_t)table_entry(checker, TABLE_MEMBER, type, (uintptr_t)name)->number - 1;
    for (uint32_t i = 0; i < type->count; i++)
        if (type->members[i].name == name) return (int32_t)i;
    return -1;
}

static Member member_make(Checker *checker, const char *name, const Type *type) {
    return (Member){.name = name_intern_string(checker, name),
                    .type = type,
                    .size = type->size,
                    .alignment = type->alignment};
}

const Type *type_builtin_result(Checker *checker, Builtin builtin, const Type *argument) {
    TableValue *entry = table_entry(checker, TABLE_BUILTIN_RESULT, argument, builtin);
    if (entry->pointer) return entry->pointer;

    bool is_abstract = argument->flags & TYPE_IS_ABSTRACT;
    const char *scalar =
        is_abstract ? "abstract" : type_spelling(checker, type_scalar(argument->scalar));
    Member *members = arena_new(checker->arena, Member, 2);
    char name[64];
    if (builtin == BUILTIN_ATOMIC_COMPARE_EXCHANGE_WEAK) {
        (void)snprintf(name, sizeof name, "__atomic_compare_exchange_result<%s>", scalar);
        members[0] = member_make(checker, "old_value", argument);
        members[1] = member_make(checker, "exchanged", type_scalar(SCALAR_BOOL));
    } else {
        static const char *const shapes[] = {"", "", "vec2_", "vec3_", "vec4_"};
        bool is_frexp = builtin == BUILTIN_FREXP;
        (void)snprintf(name, sizeof name, "__%s_result_%s%s", is_frexp ? "frexp" : "modf",
                       shapes[argument->count], scalar);
        const Type *exponent =
            type_reshape(argument, is_abstract ? SCALAR_ABSTRACT_INT : SCALAR_I32);
        members[0] = member_make(checker, "fract", argument);
        members[1] = is_frexp ? member_make(checker, "exp", exponent)
                              : member_make(checker, "whole", argument);
    }
    Type *type = struct_lay_out(checker, (Span){0}, name_intern_string(checker, name), members, 2);
    type->scalar = argument->scalar;
    type->result_of = builtin;
    entry->pointer = type;
    return type;
}

const Type *type_with_scalar(Checker *checker, Span span, const Type *type, Scalar scalar) {
    if (type->kind <= TYPE_MATRIX) return type_reshape(type, scalar);
    if (type->kind == TYPE_STRUCT)
        return type_builtin_result(checker, type->result_of,
                                   type_reshape(type->members[0].type, scalar));
    return type_array(checker, span, type_with_scalar(checker, span, type->element, scalar),
                      type->count, NULL);
}

// Spelling. Reflection needs it for valid shaders too, so it avoids printf.

static const char *strings_join(Checker *checker, const char *const *parts) {
    size_t length = 0;
    for (const char *const *part = parts; *part; part++) length += strlen(*part);
    checker_spend(checker, (Span){0}, length / sizeof(Value));
    char *joined = arena_allocate(checker->arena, length + 1), *end = joined;
    for (const char *const *part = parts; *part; part++) end = stpcpy(end, *part);
    return joined;
}

#define JOIN(checker, ...) strings_join(checker, (const char *const[]){__VA_ARGS__, NULL})

// clang-format off
#define MATRIX_NAMES(of, columns) \
    {"", "mat" #columns "x2<" of ">", "mat" #columns "x3<" of ">", "mat" #columns "x4<" of ">"}
#define NUMERIC_NAMES(of)                                      \
    {{of, "vec2<" of ">", "vec3<" of ">", "vec4<" of ">"},     \
     MATRIX_NAMES(of, 2), MATRIX_NAMES(of, 3), MATRIX_NAMES(of, 4)}
// clang-format on

static const char numeric_names[SCALAR_COUNT][4][4][sizeof "mat4x4<AbstractFloat>"] = {
    [SCALAR_BOOL] = NUMERIC_NAMES("bool"),
    [SCALAR_I32] = NUMERIC_NAMES("i32"),
    [SCALAR_U32] = NUMERIC_NAMES("u32"),
    [SCALAR_F32] = NUMERIC_NAMES("f32"),
    [SCALAR_F16] = NUMERIC_NAMES("f16"),
    [SCALAR_ABSTRACT_INT] = NUMERIC_NAMES("AbstractInt"),
    [SCALAR_ABSTRACT_FLOAT] = NUMERIC_NAMES("AbstractFloat"),
};

static const char *array_spelling(Checker *checker, const Type *type) {
    const char *element = type_spelling(checker, type->element);
    if (type->count_expression)
        return JOIN(checker, "array<", element, ", ",
                    span_text(checker, type->count_expression->span), ">");
    char digits[sizeof "4294967295"] = {0}, *first = digits + sizeof digits - 1;
    for (uint32_t rest = type->count; rest; rest /= 10) *--first = (char)('0' + rest % 10);
    return JOIN(checker, "array<", element, type->count ? ", " : "", first, ">");
}

static const char *texture_spelling(Checker *checker, const Type *type) {
    const char *name = predeclared_spelling(MEANING_TEXTURE, type->texture * 16U + type->dimension);
    if (type->texture == TEXTURE_STORAGE)
        return JOIN(checker, name, "<",
                    predeclared_spelling(MEANING_FORMAT, type->format * 16 + type->scalar), ", ",
                    predeclared_spelling(MEANING_ACCESS, type->access), ">");
    if (type->texture > TEXTURE_MULTISAMPLED) return name;
    return JOIN(checker, name, "<", numeric_names[type->scalar][0][0], ">");
}

const char *type_spelling(Checker *checker, const Type *type) {
    switch (type->kind) {
    case TYPE_ATOMIC: return type->scalar == SCALAR_I32 ? "atomic<i32>" : "atomic<u32>";
    case TYPE_ARRAY: return array_spelling(checker, type);
    case TYPE_STRUCT:
        return arena_copy_string(checker->arena, type->name->text, type->name->length);
    case TYPE_SAMPLER: return type->flags & TYPE_IS_COMPARISON ? "sampler_comparison" : "sampler";
    case TYPE_TEXTURE: return texture_spelling(checker, type);
    case TYPE_POINTER: {
        bool shows_access = type->space == SPACE_STORAGE;
        return JOIN(checker, "ptr<", predeclared_spelling(MEANING_SPACE, type->space), ", ",
                    type_spelling(checker, type->element), shows_access ? ", " : "",
                    shows_access ? predeclared_spelling(MEANING_ACCESS, type->access) : "", ">");
    }
    default: return numeric_names[type->scalar][type->id / 4 % 4][type->id % 4];
    }
}

const char *type_text(Checker *checker, const Type *type) {
    const char *spelling = type_spelling(checker, type);
    return text_for_message(checker, spelling, strlen(spelling));
}
