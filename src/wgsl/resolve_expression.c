// Gives expressions their types and phases, converts abstract constants and folds constants,
// all in place. Calls are in resolve_call.c.
#include "wgsl/fold.h"

#include <string.h>

// Values

void expression_load(Checker *checker, const Expression *expression) {
    if (UNLIKELY(!expression->type))
        checker_fail(checker, expression->span, "'%s' returns no value",
                     span_text(checker, expression->span));
    if (UNLIKELY(!(expression->type->flags & TYPE_IS_CONSTRUCTIBLE)) &&
        expression->space != SPACE_HANDLE)
        checker_fail(checker, expression->span, "%s cannot be read as a value; %s",
                     type_text(checker, expression->type),
                     expression->type->kind == TYPE_ATOMIC
                         ? "pass its address (&) to an atomic function"
                         : "use its parts, or take its address with &");
    if (checker->has_pointer_types) access_record(checker, expression, ACCESS_MODE_READ);
}

// The operand to blame for a phase that is too late.
static const Expression *late_operand(const Expression *expression, Phase phase) {
    for (;;) {
        uint32_t count, i = 0;
        Expression *const *operands = expression_operands(expression, &count);
        while (i < count && operands[i]->phase <= phase) i++;
        if (i == count) return expression;
        expression = operands[i];
    }
}

void value_resolve_by(Checker *checker, Expression *expression, Phase phase, const char *what) {
    value_resolve(checker, expression);
    if (expression->phase <= phase) return;
    Span span = late_operand(expression, phase)->span;
    checker_fail(checker, span, "%s must be %s, but '%s' is not known until %s", what,
                 phase == PHASE_CONST ? "a const-expression" : "a const- or override-expression",
                 span_text(checker, span),
                 expression->phase == PHASE_RUNTIME ? "the shader runs"
                                                    : "the pipeline is created");
}

void constant_materialize(Checker *checker, Expression *expression, const Type *type) {
    expression->value =
        checker->is_unevaluated
            ? (Value){0}
            : value_cast(checker, expression->span, expression->value, expression->type, type);
    expression->type = type;
}

bool value_try_convert(Checker *checker, Expression *expression, const Type *type) {
    if (expression->type == type) return true;
    if (!(expression->type->flags & TYPE_IS_ABSTRACT) ||
        !(wgsl_scalar_conversions[expression->type->scalar] >> type->scalar & 1))
        return false;
    if (type_with_scalar(checker, expression->span, expression->type, type->scalar) != type)
        return false;
    constant_materialize(checker, expression, type);
    return true;
}

COLD static const char *conversion_hint(const Type *from, const Type *to) {
    if (from->kind <= TYPE_MATRIX && to->kind <= TYPE_MATRIX && from->id % 16 == to->id % 16)
        return "; WGSL converts only when asked, so call the type like a function";
    if (to->kind == TYPE_POINTER && to->element == from) return "; take the address with &";
    return from->kind == TYPE_POINTER && from->element == to ? "; dereference it with *" : "";
}

void value_convert(Checker *checker, Expression *expression, const Type *type, const char *what) {
    if (LIKELY(value_try_convert(checker, expression, type))) return;
    const char *wanted = type_text(checker, type), *found = type_text(checker, expression->type);
    checker_fail(checker, expression->span, "%s must be %s, not %s%s", what, wanted, found,
                 strcmp(wanted, found)
                     ? conversion_hint(expression->type, type)
                     : " of another declaration; share the type through an alias");
}

void value_concretize(Checker *checker, Expression *expression) {
    if (!(expression->type->flags & TYPE_IS_ABSTRACT)) return;
    Scalar scalar = expression->type->scalar == SCALAR_ABSTRACT_INT ? SCALAR_I32 : SCALAR_F32;
    constant_materialize(checker, expression,
                         type_with_scalar(checker, expression->span, expression->type, scalar));
}

void expression_finish(Checker *checker, Expression *expression) {
    uint32_t count, known = 0;
    Expression *const *operands = expression_operands(expression, &count);
    if (expression->phase == PHASE_CONST) {
        (void)array_reserve_in(checker->scratch, &checker->operands, count);
        for (uint32_t i = 0; i < count; i++) checker->operands.items[i] = operands[i]->value;
        Value value = count && !checker->is_unevaluated
                          ? expression_fold(checker, expression, checker->operands.items)
                          : (Value){0};
        expression->kind = EXPRESSION_CONSTANT;
        expression->value = value;
        return;
    }
    if (expression->kind != EXPRESSION_BINARY && expression->kind != EXPRESSION_INDEX &&
        expression->kind != EXPRESSION_BUILTIN)
        return;
    Value values[BUILTIN_MAX_PARAMETERS];
    for (uint32_t i = 0; i < count; i++) {
        if (operands[i]->phase != PHASE_CONST) continue;
        // Nothing is checked in code that cannot run, so it gets values that are safe to emit.
        if (checker->is_unevaluated) operands[i]->value = (Value){0};
        values[i] = operands[i]->value;
        known |= 1U << i;
    }
    if (known && !checker->is_unevaluated) operands_check(checker, expression, values, known);
}

// Names

Declaration *expression_root(const Expression *expression) {
    while (expression->kind != EXPRESSION_VARIABLE) expression = expression->operands[0];
    return expression->declaration->root ? expression->declaration->root : expression->declaration;
}

static void name_resolve(Checker *checker, Expression *expression) {
    Declaration *declaration = expression->kind == EXPRESSION_LOCAL
                                   ? expression->declaration
                                   : identifier_resolve(checker, expression);
    if (UNLIKELY(!declaration || declaration->kind > DECLARATION_CONST))
        identifier_fail(checker, expression, "a value");
    expression->type = declaration->type;
    if (declaration->kind == DECLARATION_CONST) {
        expression->kind = EXPRESSION_CONSTANT;
        expression->value = declaration->initializer->value;
        return;
    }
    expression->kind = EXPRESSION_VARIABLE;
    expression->declaration = declaration;
    expression->space = declaration->space;
    expression->access = declaration->access;
    expression->phase = declaration->kind == DECLARATION_OVERRIDE ? PHASE_OVERRIDE : PHASE_RUNTIME;
    checker->saw_override |= declaration->kind == DECLARATION_OVERRIDE;
}

// Unary operators

static void unary_resolve(Checker *checker, Expression *expression) {
    Expression *operand = expression->unary.operand;
    value_resolve(checker, operand);
    uint32_t scalars = expression->operation == OPERATOR_NEGATE ? SCALARS_SIGNED
                       : expression->operation == OPERATOR_NOT  ? SCALARS_BOOL
                                                                : SCALARS_INTEGER;
    if (operand->type->kind > TYPE_VECTOR || !(scalars >> operand->type->scalar & 1))
        checker_fail(checker, expression->span, "'%s' cannot be applied to %s",
                     operator_text(expression->operation), type_text(checker, operand->type));
    expression->type = operand->type;
    expression->phase = operand->phase;
    if (expression->phase == PHASE_CONST) expression_finish(checker, expression);
}

static void address_resolve(Checker *checker, Expression *expression) {
    Expression *operand = expression->unary.operand;
    expression_resolve(checker, operand);
    if (!operand->space)
        checker_fail(checker, operand->span,
                     "'%s' is a value and has no address; only a 'var' and its parts have",
                     span_text(checker, operand->span));
    if (operand->space == SPACE_HANDLE)
        checker_fail(checker, operand->span,
                     "textures and samplers have no address; pass them as they are");
    bool is_part = operand->kind == EXPRESSION_INDEX || operand->kind == EXPRESSION_MEMBER;
    if (is_part && type_behind_pointer(operand->operands[0]->type)->kind == TYPE_VECTOR)
        checker_fail(checker, operand->span,
                     "a vector's component has no address; take that of the vector");
    if (operand->space == SPACE_FUNCTION) expression_root(operand)->is_assigned = true;
    expression->type = type_pointer(checker, operand->space, operand->type, operand->access);
    expression->phase = PHASE_RUNTIME;
}

static void indirection_resolve(Checker *checker, Expression *expression) {
    Expression *operand = expression->unary.operand;
    value_resolve(checker, operand);
    if (operand->type->kind != TYPE_POINTER)
        checker_fail(checker, expression->span, "'*' needs a pointer, not %s",
                     type_text(checker, operand->type));
    expression->type = operand->type->element;
    expression->space = operand->type->space;
    expression->access = operand->type->access;
    expression->phase = PHASE_RUNTIME;
}

// Binary operators

static const uint8_t operator_scalars[OPERATOR_COUNT] = {
    [OPERATOR_ADD] = SCALARS_NUMERIC,
    [OPERATOR_SUBTRACT] = SCALARS_NUMERIC,
    [OPERATOR_MULTIPLY] = SCALARS_NUMERIC,
    [OPERATOR_DIVIDE] = SCALARS_NUMERIC,
    [OPERATOR_REMAINDER] = SCALARS_NUMERIC,
    [OPERATOR_AND] = SCALARS_INTEGER | SCALARS_BOOL,
    [OPERATOR_OR] = SCALARS_INTEGER | SCALARS_BOOL,
    [OPERATOR_XOR] = SCALARS_INTEGER,
    [OPERATOR_SHIFT_LEFT] = SCALARS_INTEGER,
    [OPERATOR_SHIFT_RIGHT] = SCALARS_INTEGER,
    [OPERATOR_EQUAL] = SCALARS_ALL,
    [OPERATOR_NOT_EQUAL] = SCALARS_ALL,
    [OPERATOR_LESS] = SCALARS_NUMERIC,
    [OPERATOR_LESS_EQUAL] = SCALARS_NUMERIC,
    [OPERATOR_GREATER] = SCALARS_NUMERIC,
    [OPERATOR_GREATER_EQUAL] = SCALARS_NUMERIC,
    [OPERATOR_LOGICAL_AND] = SCALARS_BOOL,
    [OPERATOR_LOGICAL_OR] = SCALARS_BOOL,
};

// Neither is a scalar, and at least one is a matrix.
static const Type *product_type(const Type *left, const Type *right, Scalar scalar) {
    if (left->count != (right->kind == TYPE_MATRIX ? right->element : right)->count) return NULL;
    if (left->kind == TYPE_VECTOR) return type_vector(scalar, right->count);
    return type_matrix(scalar, right->kind == TYPE_MATRIX ? right->count : 1, left->element->count);
}

// NULL when the operator does not take these shapes.
static const Type *binary_type(Operator operation, const Type *left, const Type *right,
                               Scalar scalar) {
    TypeKind largest = MAX(left->kind, right->kind);
    bool has_scalar = MIN(left->kind, right->kind) == TYPE_SCALAR,
         has_same_shape = left->id % 16 == right->id % 16;
    const Type *shape = left->kind == largest ? left : right;
    if (largest <= TYPE_VECTOR) {
        if (!has_same_shape && (!has_scalar || operation > OPERATOR_REMAINDER)) return NULL;
        if (operation >= OPERATOR_LOGICAL_AND && largest != TYPE_SCALAR) return NULL;
        return type_vector(operation >= OPERATOR_EQUAL ? SCALAR_BOOL : scalar, shape->count);
    }
    if (largest != TYPE_MATRIX || operation > OPERATOR_MULTIPLY) return NULL;
    if (operation != OPERATOR_MULTIPLY) return has_same_shape ? type_reshape(shape, scalar) : NULL;
    return has_scalar ? type_reshape(shape, scalar) : product_type(left, right, scalar);
}

COLD _Noreturn static void binary_fail(Checker *checker, const Expression *expression,
                                       bool shifts) {
    const Type *left = expression->binary.left->type, *right = expression->binary.right->type;
    bool differ = MAX(left->kind, right->kind) <= TYPE_MATRIX &&
                  !(wgsl_scalar_conversions[left->scalar] & wgsl_scalar_conversions[right->scalar]);
    checker_fail(checker, expression->span, "'%s' cannot be applied to %s and %s%s",
                 operator_text(expression->operation), type_text(checker, left),
                 type_text(checker, right),
                 shifts   ? "; it shifts integers by u32 amounts of the same shape"
                 : differ ? "; convert one to the other's scalar type, as in f32(x)"
                          : "");
}

static void short_circuit_resolve(Checker *checker, Expression *expression) {
    const Expression *left = expression->binary.left;
    bool was_unevaluated = checker->is_unevaluated;
    checker->is_unevaluated |=
        left->phase == PHASE_CONST &&
        left->value.integer == (expression->operation == OPERATOR_LOGICAL_OR);
    checker->branch_depth++;
    value_resolve(checker, expression->binary.right);
    checker->branch_depth--;
    checker->is_unevaluated = was_unevaluated;
}

void binary_resolve(Checker *checker, Expression *expression) {
    Expression *left = expression->binary.left, *right = expression->binary.right;
    Operator operation = expression->operation;
    if (operation >= OPERATOR_LOGICAL_AND)
        short_circuit_resolve(checker, expression);
    else
        value_resolve(checker, right);
    expression->phase = MAX(left->phase, right->phase);

    bool shifts = operation == OPERATOR_SHIFT_LEFT || operation == OPERATOR_SHIFT_RIGHT;
    uint32_t right_scalars = wgsl_scalar_conversions[right->type->scalar];
    if (shifts) right_scalars = right_scalars & SCALARS_U32 ? SCALARS_ALL : 0;
    Scalar scalar = scalar_choose(operator_scalars[operation] &
                                      wgsl_scalar_conversions[left->type->scalar] & right_scalars,
                                  expression->phase);
    expression->type =
        scalar == SCALAR_NONE ? NULL : binary_type(operation, left->type, right->type, scalar);
    if (UNLIKELY(!expression->type)) binary_fail(checker, expression, shifts);
    value_convert_scalar(checker, left, scalar);
    value_convert_scalar(checker, right, shifts ? SCALAR_U32 : scalar);
    if (right->phase == PHASE_CONST && (left->phase == PHASE_CONST || operation >= OPERATOR_DIVIDE))
        expression_finish(checker, expression);
}

static void chain_resolve(Checker *checker, Expression *last) {
    Expression *expression = last;
    while (expression->binary.left->kind == EXPRESSION_BINARY) expression = expression->binary.left;
    value_resolve(checker, expression->binary.left);
    for (;; expression = expression->binary.outer) {
        binary_resolve(checker, expression);
        if (expression == last) return;
    }
}

// Accesses

// Makes `e` a reference if its base is a memory view. Returns the composite's type.
static const Type *base_resolve(Checker *checker, Expression *expression) {
    Expression *base = expression->operands[0];
    expression_resolve(checker, base);
    if (!base->type) expression_load(checker, base);
    bool is_pointer = base->type->kind == TYPE_POINTER;
    expression->space = is_pointer ? base->type->space : base->space;
    expression->access = is_pointer ? base->type->access : base->access;
    expression->phase = base->phase;
    return type_behind_pointer(base->type);
}

static void index_resolve(Checker *checker, Expression *expression) {
    Expression *base = expression->index.base, *index = expression->index.index;
    const Type *type = base_resolve(checker, expression);
    if (type->kind != TYPE_VECTOR && type->kind != TYPE_MATRIX && type->kind != TYPE_ARRAY)
        checker_fail(checker, base->span,
                     "%s cannot be indexed; only arrays, vectors and matrices can",
                     type_text(checker, type));
    value_resolve(checker, index);
    if (index->type->kind != TYPE_SCALAR || !scalar_is_integer(index->type->scalar))
        checker_fail(checker, index->span, "an index must be i32 or u32, not %s",
                     type_text(checker, index->type));
    value_concretize(checker, index);
    if (index->phase != PHASE_CONST) value_concretize(checker, base);
    expression->type = type_behind_pointer(base->type)->element;
    expression->phase = MAX(base->phase, index->phase);
    checker->saw_override |= (type->flags & TYPE_IS_OVERRIDE_SIZED) != 0;
    if (index->phase == PHASE_CONST) expression_finish(checker, expression);
}

static void swizzle_resolve(Checker *checker, Expression *expression, const Type *vector,
                            Span span) {
    // A component's number plus one, and four more for a colour.
    static const uint8_t letters[256] = {
        ['x'] = 1, ['y'] = 2, ['z'] = 3, ['w'] = 4, ['r'] = 5, ['g'] = 6, ['b'] = 7, ['a'] = 8};
    const Name *name = expression->member.name;
    uint32_t first = letters[(uint8_t)name->text[0]] - 1U;
    for (uint32_t i = 0; i < name->length; i++) {
        uint32_t letter = letters[(uint8_t)name->text[i]] - 1U;
        if (UNLIKELY(i == 4 || letter >= 8 || letter / 4 != first / 4 ||
                     letter % 4 >= vector->count))
            checker_fail(
                checker, span,
                "%s has no member '%s'; use one to four letters from '%.*s' or from '%.*s'",
                type_text(checker, vector), name_text(checker, name), (int)vector->count, "xyzw",
                (int)vector->count, "rgba");
        expression->member.components[i] = letter % 4;
    }
    expression->type = type_vector(vector->scalar, name->length);
    if (name->length == 1) {
        expression->member.index = first % 4;
        return;
    }
    expression->kind = EXPRESSION_SWIZZLE;
    if (expression->space && checker->has_pointer_types)
        access_record(checker, expression->member.base, ACCESS_MODE_READ);
    expression->space = SPACE_NONE;
}

COLD _Noreturn static void member_fail(Checker *checker, const Type *type, const Name *name,
                                       Span span) {
    Suggestion suggestion = {.name = name};
    for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
        suggestion_consider(&suggestion, type->members[i].name->text,
                            type->members[i].name->length);
    checker_fail(checker, span, "%s has no member '%s'%s", type_text(checker, type),
                 name_text(checker, name), suggestion_text(checker, &suggestion));
}

static void member_resolve(Checker *checker, Expression *expression) {
    const Type *type = base_resolve(checker, expression);
    const Name *name = expression->member.name;
    Span span = expression->is_parenthesized
                    ? expression->span
                    : (Span){expression->span.offset + expression->span.length - name->length,
                             name->length};
    expression->kind = EXPRESSION_MEMBER;
    if (type->kind == TYPE_VECTOR) {
        swizzle_resolve(checker, expression, type, span);
    } else {
        int32_t index = type->kind == TYPE_STRUCT ? type_find_member(checker, type, name) : -1;
        if (index < 0) member_fail(checker, type, name, span);
        expression->member.index = (uint32_t)index;
        expression->type = type->members[index].type;
    }
    if (expression->phase == PHASE_CONST) expression_finish(checker, expression);
}

void expression_resolve(Checker *checker, Expression *expression) {
    if (expression->kind == EXPRESSION_LOCAL || expression->kind == EXPRESSION_IDENTIFIER) {
        name_resolve(checker, expression);
        return;
    }
    depth_enter(checker, expression->span);
    switch (expression->kind) {
    case EXPRESSION_UNARY: unary_resolve(checker, expression); break;
    case EXPRESSION_ADDRESS_OF: address_resolve(checker, expression); break;
    case EXPRESSION_INDIRECTION: indirection_resolve(checker, expression); break;
    case EXPRESSION_BINARY: chain_resolve(checker, expression); break;
    case EXPRESSION_INDEX: index_resolve(checker, expression); break;
    case EXPRESSION_UNRESOLVED_MEMBER: member_resolve(checker, expression); break;
    case EXPRESSION_UNRESOLVED_CALL: call_resolve(checker, expression); break;
    default: break;
    }
    checker->depth--;
}
