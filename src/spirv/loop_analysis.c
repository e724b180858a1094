// Proves that a loop ends, so it needs no iteration count, and that its counter is a safe index.
//
// Both proofs need a counter: an integer variable of the function that each iteration writes
// exactly once, with a known step, and compares with a bound. Arithmetic wraps, so adding `k`
// visits every value at intervals of k's lowest set bit, and the loop ends if the comparison stops
// it on a run of values that long. The bound may change freely: `i < x` fails at the highest i,
// whatever x.
#include "spirv/emitter.h"

// The loop goes on only while `counter comparison bound` holds.
typedef struct {
    const Emitter *emitter;
    const Declaration *counter;
    Operator comparison;
    const Expression *bound;
} Test;

static bool expression_names(const Expression *expression, const Declaration *declaration) {
    return expression->kind == EXPRESSION_VARIABLE && expression->declaration == declaration;
}

// How many consecutive values of the counter surely fail the test.
static int64_t test_count_failures(const Test *test) {
    bool is_signed = test->counter->type->scalar == SCALAR_I32;
    int64_t lowest = is_signed ? INT32_MIN : 0, highest = is_signed ? INT32_MAX : UINT32_MAX;
    Value bound;
    if (!expression_is_known(test->emitter, test->bound, &bound))
        return test->comparison == OPERATOR_LESS || test->comparison == OPERATOR_GREATER;
    switch (test->comparison) {
    case OPERATOR_LESS: return highest - bound.integer + 1;
    case OPERATOR_LESS_EQUAL: return highest - bound.integer;
    case OPERATOR_GREATER: return bound.integer - lowest + 1;
    case OPERATOR_GREATER_EQUAL: return bound.integer - lowest;
    default: return 1;
    }
}

// Whether the test surely fails at zero and below, where halving ends up.
static bool test_fails_at_zero(const Test *test) {
    bool is_unsigned = test->counter->type->scalar == SCALAR_U32;
    Value bound;
    if (!expression_is_known(test->emitter, test->bound, &bound))
        return is_unsigned && test->comparison == OPERATOR_GREATER;
    switch (test->comparison) {
    case OPERATOR_GREATER: return bound.integer >= 0;
    case OPERATOR_GREATER_EQUAL: return bound.integer > 0;
    case OPERATOR_NOT_EQUAL: return is_unsigned && bound.integer == 0;
    default: return false;
    }
}

// If `statement` combines the counter with a known amount, the expression that does so.
static const Expression *step_match(const Emitter *emitter, const Declaration *counter,
                                    const Statement *statement, Value *amount) {
    const Expression *step = NULL;
    if (statement->kind == STATEMENT_COMPOUND_ASSIGN)
        step = statement->expression;
    else if (statement->kind == STATEMENT_ASSIGN &&
             expression_names(statement->assign.target, counter))
        step = statement->assign.value;
    bool matches = step && step->kind == EXPRESSION_BINARY &&
                   expression_names(step->binary.left, counter) &&
                   expression_is_known(emitter, step->binary.right, amount);
    return matches ? step : NULL;
}

// Its declaration, writes through pointers and calls that take its address all count.
static bool counter_is_written_once(const Emitter *emitter, const Declaration *counter,
                                    uint32_t start) {
    return scalar_is_integer(counter->type->scalar) &&
           emitter->locals[counter->index].place->previous_write <= start;
}

// Whether `statement` steps the counter in a way that must come to fail the test.
static bool step_reaches_end(const Test *test, const Statement *statement) {
    Value amount;
    const Expression *step = step_match(test->emitter, test->counter, statement, &amount);
    if (!step) return false;
    switch (step->operation) {
    case OPERATOR_ADD:
    case OPERATOR_SUBTRACT:
        return amount.integer && test_count_failures(test) >= (amount.integer & -amount.integer);
    case OPERATOR_DIVIDE: return amount.integer > 1 && test_fails_at_zero(test);
    case OPERATOR_SHIFT_RIGHT: return amount.integer % 32 && test_fails_at_zero(test);
    default: return false;
    }
}

// Looks at `statement`, or at those directly inside it if it is a block.
static bool statements_reach_end(const Test *test, const Statement *statement) {
    if (statement->kind != STATEMENT_BLOCK) return step_reaches_end(test, statement);
    for (const Statement *inner = statement->block.first; inner; inner = inner->next)
        if (step_reaches_end(test, inner)) return true;
    return false;
}

typedef struct {
    const Emitter *emitter;
    const Statement *statement;
    uint32_t start;
} Loop;

static bool comparison_ends_loop(const Loop *loop, const Expression *counter, Operator comparison,
                                 const Expression *bound) {
    if (counter->kind != EXPRESSION_VARIABLE || counter->space != SPACE_FUNCTION ||
        !counter_is_written_once(loop->emitter, counter->declaration, loop->start))
        return false;
    Test test = {loop->emitter, counter->declaration, comparison, bound};
    const Statement *body = loop->statement->loop.body;
    const Statement *continuing = loop->statement->loop.continuing;
    return (continuing && statements_reach_end(&test, continuing)) ||
           (!(body->behavior & BEHAVIOR_CONTINUE) && statements_reach_end(&test, body));
}

// Whether the loop ends, given that it goes on only while `condition` equals `stays`.
static bool condition_ends_loop(const Loop *loop, const Expression *condition, bool stays) {
    // Each try may walk the body, so only the last few operands of a chain get one.
    enum { MAX_OPERANDS = 4 };
    static const struct {
        uint8_t negated, mirrored;
    } comparisons[OPERATOR_COUNT] = {
        [OPERATOR_EQUAL] = {OPERATOR_NOT_EQUAL, OPERATOR_EQUAL},
        [OPERATOR_NOT_EQUAL] = {OPERATOR_EQUAL, OPERATOR_NOT_EQUAL},
        [OPERATOR_LESS] = {OPERATOR_GREATER_EQUAL, OPERATOR_GREATER},
        [OPERATOR_LESS_EQUAL] = {OPERATOR_GREATER, OPERATOR_GREATER_EQUAL},
        [OPERATOR_GREATER] = {OPERATOR_LESS_EQUAL, OPERATOR_LESS},
        [OPERATOR_GREATER_EQUAL] = {OPERATOR_LESS, OPERATOR_LESS_EQUAL},
    };
    const Expression *operands[MAX_OPERANDS];
    uint32_t count = 0;
    for (; condition->kind == EXPRESSION_UNARY; stays = !stays)
        condition = condition->unary.operand;
    for (; count < MAX_OPERANDS - 1 && condition->kind == EXPRESSION_BINARY &&
           condition->operation == (stays ? OPERATOR_LOGICAL_AND : OPERATOR_LOGICAL_OR);
         condition = condition->binary.left)
        operands[count++] = condition->binary.right;
    operands[count++] = condition;

    for (uint32_t i = 0; i < count; i++) {
        const Expression *operand = operands[i];
        if (operand->kind != EXPRESSION_BINARY || !comparisons[operand->operation].negated)
            continue;
        Operator comparison = stays ? operand->operation : comparisons[operand->operation].negated;
        const Expression *left = operand->binary.left, *right = operand->binary.right;
        if (comparison_ends_loop(loop, left, comparison, right) ||
            comparison_ends_loop(loop, right, comparisons[comparison].mirrored, left))
            return true;
    }
    return false;
}

static bool statement_only_breaks(const Statement *statement) {
    return statement && statement->behavior == BEHAVIOR_BREAK;
}

bool loop_is_finite(const Emitter *emitter, const Statement *statement, uint32_t start) {
    Loop loop = {emitter, statement, start};
    const Expression *condition = statement->loop.condition, *break_if = statement->loop.break_if;
    if (condition && condition_ends_loop(&loop, condition, true)) return true;
    if (break_if && condition_ends_loop(&loop, break_if, false)) return true;
    // Translators from other languages put the test in an if statement that opens the body.
    const Statement *first = statement->loop.body->block.first;
    if (!first || first->kind != STATEMENT_IF) return false;
    if (statement_only_breaks(first->branch.body))
        return condition_ends_loop(&loop, first->branch.condition, false);
    return statement_only_breaks(first->branch.otherwise) &&
           condition_ends_loop(&loop, first->branch.condition, true);
}

// In `for (var i = first; i < bound; i += amount)` with all three known, the highest i that the
// body sees. Negative for any other loop, or if i could be negative.
static int64_t counter_highest(const Emitter *emitter, const Statement *statement, uint32_t start) {
    const Statement *initializer = statement->loop.initializer;
    const Expression *test = statement->loop.condition;
    if (!initializer || initializer->kind != STATEMENT_DECLARATION || !statement->loop.continuing ||
        !test || test->kind != EXPRESSION_BINARY ||
        (test->operation != OPERATOR_LESS && test->operation != OPERATOR_LESS_EQUAL))
        return -1;
    const Declaration *counter = initializer->declaration;
    Value first = {0}, bound, amount;
    const Expression *step = step_match(emitter, counter, statement->loop.continuing, &amount);
    if (!step || step->operation != OPERATOR_ADD ||
        !counter_is_written_once(emitter, counter, start) ||
        !expression_names(test->binary.left, counter) ||
        !expression_is_known(emitter, test->binary.right, &bound) ||
        (counter->initializer && !expression_is_known(emitter, counter->initializer, &first)))
        return -1;
    int64_t highest = bound.integer - (test->operation == OPERATOR_LESS);
    bool only_rises = amount.integer >= 0 && highest + amount.integer <= INT32_MAX;
    return first.integer >= 0 && only_rises ? highest : -1;
}

// The clamps are already written. Each driver removes a minimum with the highest u32.
void loop_lift_clamps(Emitter *emitter, const Statement *statement, uint32_t start, uint32_t first,
                      uint32_t end) {
    int64_t highest = first < end ? counter_highest(emitter, statement, start) : -1;
    if (highest < 0) return;
    const Place *counter = emitter->locals[statement->loop.initializer->declaration->index].place;
    for (uint32_t i = first; i < end; i++) {
        const Clamp *clamp = &emitter->clamps.items[i];
        if (clamp->variable == counter && highest <= clamp->last)
            emitter->builder.body.items[clamp->position] = constant_u32(emitter, UINT32_MAX);
    }
}
