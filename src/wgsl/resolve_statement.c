// Resolves statements and finds their behaviors.
#include "wgsl/checker.h"
#include "wgsl/overloads.h"

#include <inttypes.h>

// Call it after resolving each outermost expression.
static void outermost_finish(Checker *checker, const Expression *expression) {
    if (LIKELY(!checker->saw_override)) return;
    checker->saw_override = false;
    if (expression)
        array_push_in(checker->arena, &checker->function->override_expressions, expression);
}

static void typed_value_resolve(Checker *checker, Expression *expression, const Type *type,
                                const char *what) {
    value_resolve(checker, expression);
    if (expression->type != type) value_convert(checker, expression, type, what);
    outermost_finish(checker, expression);
}

static void condition_resolve(Checker *checker, Expression *expression) {
    typed_value_resolve(checker, expression, type_scalar(SCALAR_BOOL), "a condition");
}

// Assignments

COLD _Noreturn static void value_target_fail(Checker *checker, const Expression *target) {
    static const char *const reasons[] = {
        [DECLARATION_VAR] = "",
        [DECLARATION_LET] = "a 'let' never changes; declare it with 'var'",
        [DECLARATION_PARAMETER] = "a parameter never changes; copy it to a 'var'",
        [DECLARATION_OVERRIDE] = "an override never changes",
    };
    const char *reason = "it is a value; only a 'var' and its parts can be";
    const Expression *base = target;
    while (base->kind == EXPRESSION_MEMBER || base->kind == EXPRESSION_INDEX)
        base = base->operands[0];
    if (target->type && target->type->kind == TYPE_POINTER) {
        reason = "it is a pointer; dereference it with *";
    } else if (base->kind == EXPRESSION_SWIZZLE) {
        reason = "a swizzle of several components is a value; assign them one by one";
    } else if (base->kind == EXPRESSION_VARIABLE) {
        reason = reasons[base->declaration->kind];
        checker_note(checker, base->declaration->span, "declared here");
    }
    checker_fail(checker, target->span, "'%s' cannot be assigned: %s",
                 span_text(checker, target->span), reason);
}

static void target_resolve(Checker *checker, Expression *target, AccessMode modes) {
    expression_resolve(checker, target);
    if (UNLIKELY(!target->space)) value_target_fail(checker, target);
    if (UNLIKELY(target->access != ACCESS_MODE_READ_WRITE)) {
        checker_note(checker, expression_root(target)->span, "declared here");
        checker_fail(checker, target->span, "'%s' cannot be assigned: it is read-only%s",
                     span_text(checker, target->span),
                     target->space == SPACE_STORAGE ? "; declare it <storage, read_write>" : "");
    }
    if (UNLIKELY(!(target->type->flags & TYPE_IS_CONSTRUCTIBLE)))
        checker_fail(checker, target->span, "%s cannot be assigned; %s",
                     type_text(checker, target->type),
                     target->type->kind == TYPE_ATOMIC ? "use atomicStore" : "assign its parts");
    if (checker->has_pointer_types) access_record(checker, target, modes);
    if (target->space != SPACE_FUNCTION) return;
    Declaration *root = expression_root(target);
    root->is_assigned = true;
    array_push_in(checker->scratch, &checker->function->facts->writes, root);
}

static void assignment_resolve(Checker *checker, Statement *statement) {
    target_resolve(checker, statement->assign.target, ACCESS_MODE_WRITE);
    outermost_finish(checker, statement->assign.target);
    typed_value_resolve(checker, statement->assign.value, statement->assign.target->type,
                        "the assigned value");
}

static void compound_assignment_resolve(Checker *checker, Statement *statement) {
    Expression *expression = statement->expression, *target = expression->binary.left;
    target_resolve(checker, target, ACCESS_MODE_READ_WRITE);
    if (statement->is_increment &&
        (target->type->kind != TYPE_SCALAR || !scalar_is_integer(target->type->scalar)))
        checker_fail(checker, expression->span,
                     "'++' and '--' need an i32 or a u32, not %s; use '%s= 1'",
                     type_text(checker, target->type), operator_text(expression->operation));
    binary_resolve(checker, expression);
    if (expression->type != target->type)
        checker_fail(checker, expression->span, "the result is %s, which cannot be assigned to %s",
                     type_text(checker, expression->type), type_text(checker, target->type));
    outermost_finish(checker, expression);
}

static bool call_must_be_used(const Expression *call) {
    if (call->kind == EXPRESSION_CALL) return call->call.function->facts->must_use;
    return call->type && (call->kind != EXPRESSION_BUILTIN ||
                          !(wgsl_builtins[call->operation].flags & FUNCTION_IS_ATOMIC));
}

static void evaluation_resolve(Checker *checker, Statement *statement) {
    Expression *expression = statement->expression;
    if (statement->is_phony) {
        value_resolve(checker, expression);
    } else {
        expression_resolve(checker, expression);
        if (call_must_be_used(expression))
            checker_fail(checker, expression->span,
                         "the result of '%s' must be used; discard it with '_ ='",
                         span_text(checker, expression->span));
    }
    outermost_finish(checker, expression);
}

// Control flow

static uint32_t statement_resolve(Checker *checker, Statement *statement);

static uint32_t behavior_then(uint32_t first, uint32_t second) {
    return first & BEHAVIOR_NEXT ? (first & ~(uint32_t)BEHAVIOR_NEXT) | second : first;
}

// The block's own filters are the caller's to apply.
static uint32_t block_resolve(Checker *checker, Statement *block) {
    uint32_t behavior = BEHAVIOR_NEXT;
    for (Statement **link = &block->block.first, *statement; (statement = *link);) {
        behavior = behavior_then(behavior, statement_resolve(checker, statement));
        if (statement->kind == STATEMENT_CONST_ASSERT)
            *link = statement->next;
        else
            link = &statement->next;
    }
    return block->behavior = (uint8_t)behavior;
}

// An arm's behavior includes those of the arms after it, so the chain is walked twice: first to
// find the last arm that has each way of ending.
static uint32_t if_resolve(Checker *checker, Statement *first) {
    const Statement *last_with[4] = {0};
    Statement *arm = first;
    for (; arm && arm->kind == STATEMENT_IF; arm = arm->branch.otherwise) {
        condition_resolve(checker, arm->branch.condition);
        checker->branch_depth += arm == first;
        bits_for_each (bit, statement_resolve(checker, arm->branch.body)) last_with[bit] = arm;
    }
    uint32_t otherwise = arm ? statement_resolve(checker, arm) : BEHAVIOR_NEXT,
             behavior = otherwise;
    checker->branch_depth--;
    for (uint32_t bit = 0; bit < COUNT_OF(last_with); bit++)
        behavior |= last_with[bit] ? 1U << bit : 0;
    for (arm = first; arm && arm->kind == STATEMENT_IF; arm = arm->branch.otherwise) {
        arm->behavior = (uint8_t)(behavior | otherwise);
        bits_for_each (bit, behavior) behavior &= last_with[bit] == arm ? ~(1U << bit) : UINT32_MAX;
    }
    return first->behavior;
}

static uint32_t selector_scalars(Checker *checker, const Expression *selector, uint32_t scalars) {
    scalars &=
        selector->type->kind == TYPE_SCALAR ? wgsl_scalar_conversions[selector->type->scalar] : 0;
    if (!scalars)
        checker_fail(checker, selector->span,
                     "a switch and its cases must be all i32 or all u32, but this is %s",
                     type_text(checker, selector->type));
    return scalars;
}

static void selectors_resolve(Checker *checker, Statement *statement) {
    Expression *selector = statement->selection.selector;
    value_resolve(checker, selector);
    outermost_finish(checker, selector);
    uint32_t scalars = selector_scalars(checker, selector, SCALARS_CONCRETE_INTEGER);
    for (const SwitchClause *clause = statement->selection.clauses; clause; clause = clause->next) {
        for (uint32_t i = 0; i < clause->selector_count; i++) {
            value_resolve_by(checker, clause->selectors[i], PHASE_CONST, "a case");
            scalars = selector_scalars(checker, clause->selectors[i], scalars);
        }
    }
    Scalar scalar = scalar_choose(scalars, PHASE_RUNTIME);
    value_convert_scalar(checker, selector, scalar);
    for (const SwitchClause *clause = statement->selection.clauses; clause; clause = clause->next) {
        for (uint32_t i = 0; i < clause->selector_count; i++) {
            Expression *value = clause->selectors[i];
            value_convert_scalar(checker, value, scalar);
            TableValue *entry =
                table_entry(checker, TABLE_CASE_VALUE, statement, (uint64_t)value->value.integer);
            if (entry->pointer) {
                checker_note(checker, ((const Expression *)entry->pointer)->span,
                             "the first is here");
                checker_fail(checker, value->span, "this switch has two cases for %" PRId64,
                             value->value.integer);
            }
            entry->pointer = value;
        }
    }
}

static uint32_t behavior_catch_break(uint32_t behavior) {
    return behavior & BEHAVIOR_BREAK ? (behavior & ~(uint32_t)BEHAVIOR_BREAK) | BEHAVIOR_NEXT
                                     : behavior;
}

static uint32_t switch_resolve(Checker *checker, Statement *statement) {
    selectors_resolve(checker, statement);
    Filters outer = checker->filters;
    filters_apply(&checker->filters, statement->selection.body_attributes);
    checker->branch_depth++;
    uint32_t behavior = 0;
    for (const SwitchClause *clause = statement->selection.clauses; clause; clause = clause->next)
        behavior |= statement_resolve(checker, clause->body);
    checker->branch_depth--;
    checker->filters = outer;
    return behavior_catch_break(behavior);
}

static uint32_t loop_resolve(Checker *checker, Statement *statement) {
    Statement *continuing = statement->loop.continuing;
    if (statement->loop.initializer) statement_resolve(checker, statement->loop.initializer);
    if (statement->loop.initializer && statement->loop.initializer->kind == STATEMENT_CONST_ASSERT)
        statement->loop.initializer = NULL;
    statement->loop.writes_begin = checker->function->facts->writes.count;
    checker->branch_depth++;
    if (statement->loop.condition) condition_resolve(checker, statement->loop.condition);
    if (continuing && continuing->kind != STATEMENT_BLOCK) statement_resolve(checker, continuing);

    // A continuing block lies within the body, and `break if` within that block.
    Filters outer = checker->filters;
    filters_apply(&checker->filters, statement->loop.body->attributes);
    uint32_t behavior = block_resolve(checker, statement->loop.body) |
                        (statement->loop.condition ? BEHAVIOR_BREAK : 0);
    if (continuing && continuing->kind == STATEMENT_BLOCK) {
        filters_apply(&checker->filters, continuing->attributes);
        block_resolve(checker, continuing);
    }
    if (statement->loop.break_if) condition_resolve(checker, statement->loop.break_if);
    checker->filters = outer;
    checker->branch_depth--;
    statement->loop.writes_end = checker->function->facts->writes.count;

    if (statement->loop.break_if && behavior != BEHAVIOR_RETURN) behavior |= BEHAVIOR_BREAK;
    behavior = behavior_catch_break(behavior & (BEHAVIOR_BREAK | BEHAVIOR_RETURN));
    if (!behavior)
        checker_fail(checker, statement->span,
                     "this loop never ends; give it a 'break' or a 'return'");
    return behavior;
}

static void return_resolve(Checker *checker, Statement *statement) {
    const Declaration *function = &checker->function->declaration;
    if (!statement->expression != !function->type) {
        if (statement->expression)
            checker_fail(checker, statement->expression->span,
                         "'%s' has no return type; add one with '->'",
                         name_text(checker, function->name));
        checker_fail(checker, statement->span, "'%s' must return %s",
                     name_text(checker, function->name), type_text(checker, function->type));
    }
    if (statement->expression)
        typed_value_resolve(checker, statement->expression, function->type, "the returned value");
    checker->branch_depth += checker->branch_depth > 0;
}

// A statement that leaves nothing to run becomes a STATEMENT_CONST_ASSERT, for its owner to drop.
static uint32_t statement_resolve(Checker *checker, Statement *statement) {
    Filters outer = checker->filters;
    if (statement->attributes) filters_apply(&checker->filters, statement->attributes);
    uint32_t behavior = BEHAVIOR_NEXT;
    switch (statement->kind) {
    case STATEMENT_BLOCK: behavior = block_resolve(checker, statement); break;
    case STATEMENT_DECLARATION:
        variable_resolve(checker, statement->declaration);
        outermost_finish(checker, statement->declaration->initializer);
        if (statement->declaration->kind == DECLARATION_CONST)
            statement->kind = STATEMENT_CONST_ASSERT;
        break;
    case STATEMENT_ASSIGN: assignment_resolve(checker, statement); break;
    case STATEMENT_COMPOUND_ASSIGN: compound_assignment_resolve(checker, statement); break;
    case STATEMENT_EVALUATE: evaluation_resolve(checker, statement); break;
    case STATEMENT_IF: behavior = if_resolve(checker, statement); break;
    case STATEMENT_SWITCH: behavior = switch_resolve(checker, statement); break;
    case STATEMENT_LOOP: behavior = loop_resolve(checker, statement); break;
    case STATEMENT_BREAK: behavior = BEHAVIOR_BREAK; break;
    case STATEMENT_CONTINUE: behavior = BEHAVIOR_CONTINUE; break;
    case STATEMENT_RETURN:
        return_resolve(checker, statement);
        behavior = BEHAVIOR_RETURN;
        break;
    case STATEMENT_DISCARD:
        function_restrict(checker, WGPUShaderStage_Fragment, statement->span, "discard");
        break;
    default: assertion_check(checker, statement->expression);
    }
    checker->filters = outer;
    return statement->behavior = (uint8_t)behavior;
}

void function_body_resolve(Checker *checker, Function *function) {
    const Declaration *declaration = &function->declaration;
    Filters outer = checker->filters;
    filters_apply(&checker->filters, declaration->attributes);
    checker->function = function;
    checker->branch_depth = 0;
    checker->saw_override = false;
    if (statement_resolve(checker, function->body) & BEHAVIOR_NEXT && declaration->type)
        checker_fail(checker, function->facts->end, "'%s' can reach its end without returning %s",
                     name_text(checker, declaration->name), type_text(checker, declaration->type));
    checker->function = NULL;
    checker->filters = outer;
}
