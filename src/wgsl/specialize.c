// Pipeline creation: overrides get their values, and the constant evaluator runs again.
// An override whose initializer fails keeps the error, which counts only if its value is needed.
#include "wgsl/specialize.h"

#include "wgsl/fold.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    Value value;
    bool is_given;
    Remark error;
} OverrideState;

typedef struct Evaluator {
    Checker checker;
    const EntryPoint *entry;
    OverrideState *overrides; // by reflection_index
} Evaluator;

// Evaluation

static Value expression_evaluate(Evaluator *evaluator, const Expression *expression);

static bool short_circuits(const Expression *binary, Value left) {
    return binary->operation >= OPERATOR_LOGICAL_AND &&
           left.integer == (binary->operation == OPERATOR_LOGICAL_OR);
}

// The innermost operator of the chain that ends in `last` and stays in its phase.
static const Expression *chain_start(const Expression *last) {
    while (last->binary.left->kind == EXPRESSION_BINARY && last->binary.left->phase == last->phase)
        last = last->binary.left;
    return last;
}

static Value chain_evaluate(Evaluator *evaluator, const Expression *last) {
    const Expression *expression = chain_start(last);
    for (Value left = expression_evaluate(evaluator, expression->binary.left);;
         expression = expression->binary.outer) {
        if (!short_circuits(expression, left)) {
            Value operands[] = {left, expression_evaluate(evaluator, expression->binary.right)};
            left = expression_fold(&evaluator->checker, expression, operands);
        }
        if (expression == last) return left;
    }
}

static Value expression_evaluate(Evaluator *evaluator, const Expression *expression) {
    Checker *checker = &evaluator->checker;
    if (expression->kind == EXPRESSION_CONSTANT) return expression->value;
    if (expression->kind == EXPRESSION_BINARY) return chain_evaluate(evaluator, expression);
    if (expression->kind == EXPRESSION_VARIABLE) {
        const OverrideState *state =
            &evaluator->overrides[global_of(expression->declaration)->reflection_index];
        if (!state->error.text) return state->value;
        checker->error = state->error;
        longjmp(*checker->escape, 1);
    }
    uint32_t count;
    Expression *const *operands = expression_operands(expression, &count);
    Value *values = parts_new(checker, count);
    for (uint32_t i = 0; i < count; i++) values[i] = expression_evaluate(evaluator, operands[i]);
    return expression_fold(checker, expression, values);
}

// On failure, leaves `value` as it was and the error in the checker.
static bool expression_try_evaluate(Evaluator *evaluator, const Expression *expression,
                                    Value *value) {
    jmp_buf on_error, *outer = evaluator->checker.escape;
    evaluator->checker.escape = &on_error;
    if (setjmp(on_error)) {
        evaluator->checker.escape = outer;
        return false;
    }
    *value = expression_evaluate(evaluator, expression);
    evaluator->checker.escape = outer;
    return true;
}

Value specialization_value(const Specialization *specialization, const Expression *expression) {
    if (expression->kind == EXPRESSION_CONSTANT) return expression->value;
    Value value = {0};
    expression_try_evaluate(specialization->evaluator, expression, &value);
    return value;
}

static uint64_t array_count_evaluate(Evaluator *evaluator, const Type *type) {
    int64_t count = expression_evaluate(evaluator, type->count_expression).integer;
    if (count <= 0)
        checker_fail(&evaluator->checker, type->count_expression->span,
                     "an array's size must be at least 1, not %" PRId64, count);
    return (uint64_t)count;
}

// Checks of what runs in the shader

// The values that the operands of one operation have before the shader runs.
typedef struct {
    Value values[BUILTIN_MAX_PARAMETERS];
    uint32_t known;
} Operands;

static void runtime_check(Evaluator *evaluator, const Expression *expression, bool is_dead);

// In code that an override rules out, nothing fails but an index, which must be fit to emit.
static void operand_visit(Evaluator *evaluator, const Expression *operand, bool is_dead,
                          Operands *operands, uint32_t index) {
    if (operand->phase == PHASE_RUNTIME) {
        runtime_check(evaluator, operand, is_dead);
        return;
    }
    Value value = {0};
    if (is_dead)
        expression_try_evaluate(evaluator, operand, &value);
    else
        value = expression_evaluate(evaluator, operand);
    if (index >= BUILTIN_MAX_PARAMETERS) return;
    operands->values[index] = value;
    operands->known |= 1U << index;
}

static void chain_check(Evaluator *evaluator, const Expression *last, bool is_dead) {
    const Expression *expression = chain_start(last);
    Operands operands = {0};
    operand_visit(evaluator, expression->binary.left, is_dead, &operands, 0);
    // `false && a && b` rules out b as well as a.
    bool is_decided = operands.known;
    for (;; expression = expression->binary.outer, operands.known = 0) {
        is_decided &= short_circuits(expression, operands.values[0]);
        operand_visit(evaluator, expression->binary.right, is_dead || is_decided, &operands, 1);
        if (!is_dead)
            operands_check(&evaluator->checker, expression, operands.values, operands.known);
        if (expression == last) return;
    }
}

static void runtime_check(Evaluator *evaluator, const Expression *expression, bool is_dead) {
    if (expression->kind == EXPRESSION_BINARY) {
        chain_check(evaluator, expression, is_dead);
        return;
    }
    uint32_t count;
    Expression *const *list = expression_operands(expression, &count);
    Operands operands = {0};
    for (uint32_t i = 0; i < count; i++) operand_visit(evaluator, list[i], is_dead, &operands, i);
    if (!operands.known || (is_dead && expression->kind != EXPRESSION_INDEX)) return;
    operands_check(&evaluator->checker, expression, operands.values, operands.known);
    const Type *indexed = type_behind_pointer(list[0]->type);
    if (expression->kind == EXPRESSION_INDEX && operands.known & 2 && indexed->count_expression) {
        TableValue *size = table_entry(&evaluator->checker, TABLE_OVERRIDE_SIZED_ARRAY, indexed, 0);
        if (!size->number) size->number = array_count_evaluate(evaluator, indexed);
        index_check(&evaluator->checker, expression, operands.values[1].integer, size->number);
    }
}

// Constants from the API

// The decimal @id of an override that has one, or else its name.
static const char *override_key(Checker *checker, const sheaf_wgsl_override *override) {
    if (!override->has_id) return override->name;
    char digits[sizeof "65535"];
    return arena_copy_string(checker->arena, digits,
                             (size_t)snprintf(digits, sizeof digits, "%u", override->id));
}

typedef struct {
    WGPUStringView key;
    uint32_t index;
} OverrideKey;

static bool override_key_matches(const void *value, const void *wanted) {
    const WGPUStringView *key = &((const OverrideKey *)value)->key, *other = wanted;
    return key->length == other->length && !memcmp(key->data, other->data, key->length);
}

COLD _Noreturn static void unknown_key_fail(Checker *checker, WGPUStringView key) {
    const sheaf_wgsl_reflection *reflection = &checker->module->reflection;
    Name name = {.text = key.data, .length = (uint32_t)MIN(key.length, WGSL_MAX_TOKEN_SIZE)};
    Suggestion suggestion = {.name = &name};
    for (const sheaf_wgsl_override *override = reflection->overrides;
         override < reflection->overrides + reflection->override_count; override++) {
        size_t length = strlen(override->name);
        if (override->has_id && length == key.length && !memcmp(override->name, key.data, length))
            checker_fail(checker, override->span,
                         "the override '%s' has an @id, so its constant must have the key '%u'",
                         span_text(checker, override->span), override->id);
        suggestion_consider(&suggestion, override->name, length);
    }
    checker_fail(checker, (Span){0}, "the constant '%s' matches no override of the shader%s",
                 text_for_message(checker, key.data, key.length),
                 suggestion_text(checker, &suggestion));
}

// As WebIDL converts to boolean, [EnforceRange] integers and float.
static Value constant_convert(Checker *checker, const sheaf_wgsl_override *override,
                              double number) {
    Scalar scalar = (Scalar) override->scalar;
    double real = scalar_is_float(scalar) ? real_round(number, scalar) : trunc(number);
    bool fits = isfinite(real);
    if (scalar == SCALAR_I32) fits = real >= INT32_MIN && real <= INT32_MAX;
    if (scalar == SCALAR_U32) fits = real >= 0 && real <= UINT32_MAX;
    if (!fits)
        checker_fail(checker, override->span,
                     "the constant %.17g does not fit in '%s', which is %s", number,
                     span_text(checker, override->span), type_text(checker, type_scalar(scalar)));
    if (scalar_is_float(scalar)) return value_of_real(real);
    return (Value){scalar == SCALAR_BOOL ? number != 0 : (int64_t)real};
}

static void constants_apply(Evaluator *evaluator, const WGPUConstantEntry *constants,
                            size_t count) {
    Checker *checker = &evaluator->checker;
    const sheaf_wgsl_reflection *reflection = &checker->module->reflection;
    Map keys = {.arena = checker->arena};
    for (uint32_t i = 0; count && i < reflection->override_count; i++) {
        const char *text = override_key(checker, &reflection->overrides[i]);
        OverrideKey key = {{text, strlen(text)}, i};
        (void)map_insert(&keys, hash_bytes(text, key.key.length),
                         arena_copy(checker->arena, &key, sizeof key));
    }
    for (size_t i = 0; i < count; i++) {
        WGPUStringView text = {constants[i].key.data ? constants[i].key.data : "",
                               string_view_length(constants[i].key)};
        const OverrideKey *key =
            map_find(&keys, hash_bytes(text.data, text.length), override_key_matches, &text);
        if (!key) unknown_key_fail(checker, text);
        const sheaf_wgsl_override *override = &reflection->overrides[key->index];
        OverrideState *state = &evaluator->overrides[key->index];
        if (state->is_given)
            checker_fail(checker, override->span, "two constants are given for '%s'",
                         span_text(checker, override->span));
        *state = (OverrideState){.value = constant_convert(checker, override, constants[i].value),
                                 .is_given = true};
    }
}

// The entry point

static void overrides_evaluate(Evaluator *evaluator) {
    Checker *checker = &evaluator->checker;
    array_for_each (item, &evaluator->entry->overrides) {
        const Declaration *declaration = *item;
        uint32_t index = global_of(declaration)->reflection_index;
        OverrideState *state = &evaluator->overrides[index];
        if (state->is_given) continue;
        if (!declaration->initializer) {
            const char *key = override_key(checker, &checker->module->reflection.overrides[index]);
            checker_fail(checker, declaration->span,
                         "the override '%s' has no default, so the pipeline needs a constant with "
                         "the key '%s'",
                         name_text(checker, declaration->name),
                         text_for_message(checker, key, strlen(key)));
        }
        if (!expression_try_evaluate(evaluator, declaration->initializer, &state->value))
            state->error = checker->error;
    }
}

static uint32_t size_evaluate(Evaluator *evaluator, AttributeKind kind,
                              const Expression *expression) {
    int64_t size = expression_evaluate(evaluator, expression).integer;
    size_check(&evaluator->checker, kind, expression->span, size);
    return (uint32_t)size;
}

static void compute_sizes_evaluate(Evaluator *evaluator, Specialization *result) {
    const EntryPoint *entry = evaluator->entry;
    for (uint32_t i = 0; i < 3; i++)
        result->workgroup_size[i] =
            entry->workgroup_size[i]
                ? size_evaluate(evaluator, ATTRIBUTE_WORKGROUP_SIZE, entry->workgroup_size[i])
                : 1;
    if (!entry->subgroup_size) return;
    result->subgroup_size = size_evaluate(evaluator, ATTRIBUTE_SUBGROUP_SIZE, entry->subgroup_size);
    if (result->workgroup_size[0] % result->subgroup_size)
        checker_fail(&evaluator->checker, entry->subgroup_size->span,
                     "the workgroup's x size %u must be a multiple of the subgroup size %u",
                     result->workgroup_size[0], result->subgroup_size);
}

static void entry_point_specialize(Evaluator *evaluator, const sheaf_spirv_options *options,
                                   Specialization *result) {
    const EntryPoint *entry = evaluator->entry;
    constants_apply(evaluator, options->constants, options->constant_count);
    overrides_evaluate(evaluator);
    if (entry->workgroup_size[0]) compute_sizes_evaluate(evaluator, result);
    array_for_each (item, &entry->variables) {
        const Declaration *declaration = *item;
        if (declaration->initializer) expression_evaluate(evaluator, declaration->initializer);
        if (declaration->space != SPACE_WORKGROUP) continue;
        uint64_t size =
            declaration->type->size * (declaration->type->count_expression
                                           ? array_count_evaluate(evaluator, declaration->type)
                                           : 1);
        if (size > UINT32_MAX)
            checker_fail(&evaluator->checker, declaration->span,
                         "'%s' takes %" PRIu64 " bytes, far more than a workgroup has",
                         name_text(&evaluator->checker, declaration->name), size);
        result->workgroup_storage_size += align_up(size, 16);
    }
    array_for_each (function, &entry->functions) {
        array_for_each (outermost, &(*function)->override_expressions)
            operand_visit(evaluator, *outermost, false, NULL, BUILTIN_MAX_PARAMETERS);
    }
}

static void entry_point_try_specialize(Evaluator *evaluator, const sheaf_spirv_options *options,
                                       Specialization *result) {
    Checker *checker = &evaluator->checker;
    jmp_buf on_error;
    checker->escape = &on_error;
    if (setjmp(on_error))
        result->error = checker_diagnostic(checker, SEVERITY_ERROR, checker->error).formatted;
    else
        entry_point_specialize(evaluator, options, result);
    checker->escape = NULL;
}

Specialization wgsl_specialize(const sheaf_wgsl_module *module, const sheaf_spirv_options *options,
                               Arena *arena) {
    Evaluator *evaluator = arena_allocate(arena, sizeof *evaluator);
    *evaluator = (Evaluator){
        .checker = {.module = module,
                    .arena = arena,
                    .scratch = arena,
                    .tables.arena = arena,
                    .work_left = work_allowance(module)},
        .entry = wgsl_entry_point(module, options->entry_point),
        .overrides = arena_new(arena, OverrideState, module->reflection.override_count),
    };
    Specialization result = {.evaluator = evaluator};
    entry_point_try_specialize(evaluator, options, &result);
    return result;
}
