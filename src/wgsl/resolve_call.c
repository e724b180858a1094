// Resolves calls: of value constructors, of built-in functions and of the module's own functions.
// On the way it records what the caller inherits: stage limits, samplings and uniformity needs.
#include "wgsl/checker.h"
#include "wgsl/overloads.h"

#include <stdio.h>
#include <string.h>

enum { MAX_ARGUMENTS_SHOWN = 8 };

const char *arguments_text(Checker *checker, const Expression *call) {
    enum { SIZE = 800 };
    char *text = arena_new(checker->scratch, char, SIZE);
    for (uint32_t i = 0; i < MIN(call->argument_count, MAX_ARGUMENTS_SHOWN + 1U); i++) {
        size_t length = strlen(text);
        (void)snprintf(text + length, SIZE - length, "%s%s", i ? ", " : "",
                       i < MAX_ARGUMENTS_SHOWN ? type_text(checker, call->call.arguments[i]->type)
                                               : "...");
    }
    return text;
}

// Value constructors

COLD _Noreturn static void constructor_fail(Checker *checker, const Expression *expression,
                                            const char *hint) {
    checker_fail(checker, expression->span, "%s cannot be made from (%s); %s",
                 span_text(checker, expression->call.callee->span),
                 arguments_text(checker, expression), hint);
}

// The scalar that all arguments can become.
static Scalar arguments_scalar(const Expression *expression, uint32_t scalars) {
    for (uint32_t i = 0; i < expression->argument_count; i++)
        scalars &= wgsl_scalar_conversions[expression->call.arguments[i]->type->scalar];
    return scalar_choose(scalars, expression->phase);
}

static bool arguments_fill(const Expression *expression, const Type *shape) {
    uint32_t components = 0, columns = 0;
    for (uint32_t i = 0; i < expression->argument_count; i++) {
        const Type *argument = expression->call.arguments[i]->type;
        if (argument->kind > TYPE_VECTOR) return false;
        components += argument->count;
        columns += shape->kind == TYPE_MATRIX && argument->count == shape->element->count;
    }
    if (shape->kind != TYPE_MATRIX) return components == shape->count || components == 1;
    return components == shape->count * shape->element->count &&
           (columns == shape->count || components == expression->argument_count);
}

// `shape` is the type to make; with `is_inferred`, its scalar comes from the arguments.
static void numeric_construct(Checker *checker, Expression *expression, const Type *shape,
                              bool is_inferred) {
    const Type *first = expression->call.arguments[0]->type;
    if (expression->argument_count == 1 && first->kind == shape->kind &&
        first->id % 16 == shape->id % 16) {
        expression->kind = EXPRESSION_CONVERT;
        expression->type = is_inferred ? first : shape;
        return;
    }
    if (!arguments_fill(expression, shape))
        constructor_fail(checker, expression,
                         shape->kind == TYPE_SCALAR ? "it takes one scalar"
                         : shape->kind == TYPE_VECTOR
                             ? "it takes one scalar, or exactly as many components as it has"
                             : "it takes all its columns, or all its scalars");
    Scalar scalar = arguments_scalar(expression, !is_inferred                 ? 1U << shape->scalar
                                                 : shape->kind == TYPE_MATRIX ? SCALARS_FLOAT
                                                                              : SCALARS_ALL);
    if (scalar == SCALAR_NONE)
        constructor_fail(checker, expression,
                         "convert each argument to its scalar type, as in f32(x)");
    for (uint32_t i = 0; i < expression->argument_count; i++)
        value_convert_scalar(checker, expression->call.arguments[i], scalar);
    expression->type = type_reshape(shape, scalar);
}

static void typed_construct(Checker *checker, Expression *expression, const Type *type) {
    if (!(type->flags & TYPE_IS_CONSTRUCTIBLE))
        checker_fail(checker, expression->span, "%s cannot be constructed",
                     type_text(checker, type));
    expression->type = type;
    if (!expression->argument_count) return;
    if (type->kind <= TYPE_MATRIX) {
        numeric_construct(checker, expression, type, false);
        return;
    }
    if (expression->argument_count != type->count)
        checker_fail(checker, expression->span, "%s takes %u values, or none, but got %u",
                     type_text(checker, type), type->count, expression->argument_count);
    for (uint32_t i = 0; i < type->count; i++)
        value_convert(checker, expression->call.arguments[i], type_part(type, i),
                      type->kind == TYPE_ARRAY ? "this element" : "this member");
}

static void array_construct(Checker *checker, Expression *expression) {
    if (!expression->argument_count)
        constructor_fail(checker, expression, "give it elements or a template list");
    const Type *element = expression->call.arguments[0]->type;
    Scalar scalar = arguments_scalar(expression, SCALARS_ALL);
    if (element->flags & TYPE_IS_ABSTRACT && scalar != SCALAR_NONE)
        element = type_with_scalar(checker, expression->span, element, scalar);
    if (!(element->flags & TYPE_IS_CONSTRUCTIBLE))
        constructor_fail(checker, expression, "its elements must be plain data");
    typed_construct(
        checker, expression,
        type_array(checker, expression->span, element, expression->argument_count, NULL));
}

static void constructor_resolve(Checker *checker, Expression *expression,
                                const Declaration *declaration) {
    Expression *callee = expression->call.callee;
    Meaning inferred =
        declaration || callee->argument_count ? MEANING_NONE : callee->identifier.name->meaning;
    expression->kind = EXPRESSION_CONSTRUCT;
    if (inferred == MEANING_ARRAY) {
        array_construct(checker, expression);
    } else if (inferred == MEANING_SHAPE) {
        uint32_t columns = callee->identifier.name->detail / 16,
                 rows = callee->identifier.name->detail % 16;
        expression->type =
            type_matrix(columns > 1 ? SCALAR_ABSTRACT_FLOAT : SCALAR_ABSTRACT_INT, columns, rows);
        if (expression->argument_count)
            numeric_construct(checker, expression, expression->type, true);
        else if (columns > 1)
            constructor_fail(checker, expression, "give it values or a scalar type");
    } else {
        typed_construct(checker, expression, type_resolve(checker, callee));
    }
    if (expression->phase == PHASE_CONST) expression_finish(checker, expression);
}

// What callers inherit

void function_restrict(Checker *checker, WGPUShaderStage stages, Span span, const char *what) {
    StageUse *forbidden = checker->function->facts->forbidden;
    for (uint32_t i = 0; i < STAGE_COUNT; i++)
        if (!(stages >> i & 1) && !forbidden[i].what) forbidden[i] = (StageUse){what, span};
}

// Tells a parameter from a module-scope variable with the same index.
static uint64_t handle_key(const Declaration *declaration) {
    return 2ULL * declaration->index + declaration->is_global;
}

bool sampling_is_new(Checker *checker, Span span, const void *owner, Sampling sampling) {
    checker_spend(checker, span, 8);
    return !table_entry(checker, TABLE_SAMPLING, owner,
                        handle_key(sampling.texture) << 32 | handle_key(sampling.sampler))
                ->number++;
}

static void sampling_add(Checker *checker, Span span, Sampling sampling) {
    if (sampling_is_new(checker, span, checker->function, sampling))
        array_push_in(checker->scratch, &checker->function->facts->samplings, sampling);
}

// A call in straight-line code passes its need on, but cannot itself be at fault.
static void uniformity_require(Checker *checker, bool may_fail) {
    checker->function->facts->requires_uniformity = true;
    checker->function->facts->may_fail_uniformity |= may_fail || checker->branch_depth;
}

// Built-in functions

static void bitcast_resolve(Checker *checker, Expression *expression) {
    const Expression *callee = expression->call.callee;
    if (callee->argument_count != 1 || expression->argument_count != 1)
        checker_fail(checker, expression->span,
                     "bitcast takes one type and one value, as in bitcast<u32>(x)");
    const Type *to = type_resolve(checker, callee->identifier.arguments[0]);
    Expression *argument = expression->call.arguments[0];
    const Type *from = argument->type;
    uint32_t scalars = 0;
    if (from->kind <= TYPE_VECTOR && to->kind <= TYPE_VECTOR && to->scalar != SCALAR_BOOL) {
        bits_for_each (scalar, wgsl_scalar_conversions[from->scalar] & SCALARS_CONCRETE_NUMERIC) {
            if (type_reshape(from, scalar)->size == to->size) scalars |= 1U << scalar;
        }
    }
    if (!scalars)
        checker_fail(checker, expression->span,
                     "%s cannot be bitcast to %s; both must be numbers or vectors of numbers, of "
                     "the same size",
                     type_text(checker, from), type_text(checker, to));
    Scalar scalar = to->scalar == SCALAR_U32 && scalars & SCALARS_U32
                        ? SCALAR_U32
                        : scalar_choose(scalars, PHASE_RUNTIME);
    if (scalar == SCALAR_F16)
        extension_require(checker, argument->span, SHEAF_WGSL_EXTENSION_F16,
                          "bitcasting this as f16");
    value_convert_scalar(checker, argument, scalar);
    expression->call.overload = wgsl_builtins[BUILTIN_BITCAST].overloads;
    expression->type = to;
}

static void constant_argument_require(Checker *checker, const Expression *argument,
                                      const char *what) {
    if (argument && argument->phase != PHASE_CONST)
        checker_fail(checker, argument->span, "the %s must be a const-expression", what);
}

static void texture_call_record(Checker *checker, const Expression *expression) {
    const Expression *texture = call_argument(expression, ROLE_TEXTURE),
                     *sampler = call_argument(expression, ROLE_SAMPLER);
    if (!texture || !sampler) return;
    constant_argument_require(checker, call_argument(expression, ROLE_OFFSET), "offset");
    constant_argument_require(checker, call_argument(expression, ROLE_COMPONENT), "component");
    sampling_add(checker, expression->span,
                 (Sampling){expression_root(texture), expression_root(sampler)});
}

// For a function that only runs in a shader.
static void builtin_record(Checker *checker, Expression *expression) {
    const BuiltinInfo *info = &wgsl_builtins[expression->operation];
    bool is_uniform_load = expression->operation == BUILTIN_WORKGROUP_UNIFORM_LOAD;
    if (expression->call.overload->textures) texture_call_record(checker, expression);
    if (info->flags & FUNCTION_NEEDS_CONST_ID)
        constant_argument_require(checker, expression->call.arguments[1], "id");
    if (checker->has_pointer_types && (is_uniform_load || info->flags & FUNCTION_IS_ATOMIC))
        access_record(checker, expression->call.arguments[0],
                      is_uniform_load || expression->operation == BUILTIN_ATOMIC_LOAD
                          ? ACCESS_MODE_READ
                      : expression->operation == BUILTIN_ATOMIC_STORE ? ACCESS_MODE_WRITE
                                                                      : ACCESS_MODE_READ_WRITE);
    if (info->flags & (FUNCTION_IS_ATOMIC | FUNCTION_IS_SUBGROUP))
        function_restrict(checker, WGPUShaderStage_Fragment | WGPUShaderStage_Compute,
                          expression->span, info->name);
    if (info->flags & FUNCTION_IS_DERIVATIVE) {
        function_restrict(checker, WGPUShaderStage_Fragment, expression->span, info->name);
        expression->severity = checker->filters.severities[RULE_DERIVATIVE_UNIFORMITY];
    } else if (info->flags & FUNCTION_IS_BARRIER) {
        function_restrict(checker, WGPUShaderStage_Compute, expression->span, info->name);
        expression->severity = SEVERITY_ERROR;
    } else if (info->flags & FUNCTION_IS_SUBGROUP) {
        extension_require(checker, expression->span, SHEAF_WGSL_EXTENSION_SUBGROUPS, info->name);
        expression->severity = checker->filters.severities[RULE_SUBGROUP_UNIFORMITY];
        checker->has_subgroup_calls = true;
    }
    if (expression->severity != SEVERITY_OFF)
        uniformity_require(checker, is_uniform_load || info->flags & FUNCTION_NEEDS_UNIFORM_DELTA);
}

static void runtime_call_begin(Checker *checker, Expression *expression) {
    if (!checker->function)
        checker_fail(checker, expression->span,
                     "'%s' runs only in a shader, so it cannot be called outside a function's body",
                     span_text(checker, expression->call.callee->span));
    expression->phase = PHASE_RUNTIME;
}

static void builtin_resolve(Checker *checker, Expression *expression) {
    const Expression *callee = expression->call.callee;
    expression->kind = EXPRESSION_BUILTIN;
    expression->operation = (uint8_t)callee->identifier.name->detail;
    const BuiltinInfo *info = &wgsl_builtins[expression->operation];
    if (!(info->flags & FUNCTION_IS_CONST)) runtime_call_begin(checker, expression);
    if (expression->operation == BUILTIN_BITCAST)
        bitcast_resolve(checker, expression);
    else if (callee->argument_count)
        checker_fail(checker, callee->span, "'%s' takes no template arguments", info->name);
    else
        overload_resolve(checker, expression);
    if (!(info->flags & FUNCTION_IS_CONST)) builtin_record(checker, expression);
    expression_finish(checker, expression);
}

// The module's functions

static const Declaration *root_in_caller(const Expression *call, const Declaration *declaration) {
    return declaration->is_global ? declaration
                                  : expression_root(call->call.arguments[declaration->index]);
}

static void function_call_resolve(Checker *checker, Expression *expression,
                                  const Function *function) {
    const Declaration *declaration = &function->declaration;
    runtime_call_begin(checker, expression);
    if (function->stage)
        checker_fail(checker, expression->span,
                     "'%s' is an entry point and cannot be called; move its body to a function "
                     "that both use",
                     name_text(checker, declaration->name));
    if (expression->argument_count != function->parameter_count) {
        checker_note(checker, declaration->span, "declared here");
        checker_fail(checker, expression->span, "'%s' takes %u argument%s, but got %u",
                     name_text(checker, declaration->name), function->parameter_count,
                     function->parameter_count == 1 ? "" : "s", expression->argument_count);
    }
    expression->kind = EXPRESSION_CALL;
    expression->call.function = function;
    expression->type = declaration->type;
    bool has_pointers = false;
    for (uint32_t i = 0; i < expression->argument_count; i++) {
        Expression *argument = expression->call.arguments[i];
        value_convert(checker, argument, function->parameters[i]->type, "this argument");
        has_pointers |= argument->type->kind == TYPE_POINTER;
        if (argument->type->space == SPACE_FUNCTION)
            array_push_in(checker->scratch, &checker->function->facts->writes,
                          expression_root(argument));
    }
    if (has_pointers) call_check_aliases(checker, expression);

    const FunctionFacts *facts = function->facts;
    checker_spend(checker, expression->span, facts->samplings.count / 8);
    array_for_each (sampling, &facts->samplings) {
        if (!sampling->texture->is_global || !sampling->sampler->is_global)
            sampling_add(checker, expression->span,
                         (Sampling){root_in_caller(expression, sampling->texture),
                                    root_in_caller(expression, sampling->sampler)});
    }
    if (facts->requires_uniformity) uniformity_require(checker, facts->may_fail_uniformity);
}

void call_resolve(Checker *checker, Expression *expression) {
    const Declaration *declaration = identifier_resolve(checker, expression->call.callee);
    Phase phase = PHASE_CONST;
    for (uint32_t i = 0; i < expression->argument_count; i++) {
        value_resolve(checker, expression->call.arguments[i]);
        phase = MAX(phase, expression->call.arguments[i]->phase);
    }
    expression->phase = phase;
    if (declaration && declaration->kind == DECLARATION_FUNCTION)
        function_call_resolve(checker, expression, function_of(declaration));
    else if (declaration && declaration->kind <= DECLARATION_CONST)
        identifier_fail(checker, expression->call.callee, "a function or a type");
    else if (!declaration && expression->call.callee->identifier.name->meaning == MEANING_BUILTIN)
        builtin_resolve(checker, expression);
    else
        constructor_resolve(checker, expression, declaration);
}
