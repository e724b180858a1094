// Statements as structured control flow.
//
// Statements that cannot run are left out. A merge block that cannot be reached falls through like
// any other, because a `continuing` block may hold neither OpUnreachable nor a return.
#include "spirv/emitter.h"

// How many `else if` arms may nest, over all enclosing chains. SPIR-V limits nesting to 1023
// levels, and lavapipe miscomputes beyond 80.
enum { MAX_ELSE_IF_DEPTH = 24 };

static void block_emit(Emitter *emitter, const Statement *block) {
    for (const Statement *statement = block->block.first; statement; statement = statement->next) {
        statement_emit(emitter, statement);
        if (!(statement->behavior & BEHAVIOR_NEXT)) break;
    }
}

static void declaration_emit(Emitter *emitter, const Declaration *declaration) {
    const Type *type = declaration->type;
    Local local = {0};
    if (declaration->kind == DECLARATION_VAR) {
        // Stored here and not at the function's start, so that a loop resets it.
        Id value = declaration->initializer ? expression_emit(emitter, declaration->initializer)
                                            : constant_emit(emitter, type, (Value){0});
        local.place = place_new_local(emitter, type);
        place_store(emitter, local.place, value);
    } else if (type_is_place(type)) {
        local.place = place_emit(emitter, declaration->initializer);
    } else {
        local.value = expression_emit(emitter, declaration->initializer);
        local.position = emitter->builder.body.count;
    }
    emitter->locals[declaration->index] = local;
}

static void evaluate_emit(Emitter *emitter, const Expression *expression) {
    if (expression->phase != PHASE_RUNTIME) return;
    if (expression_is_reference(expression) ||
        (expression->type && type_is_place(expression->type)))
        place_emit(emitter, expression);
    else
        expression_emit(emitter, expression);
}

// A variable that the emitter needs for itself, zeroed at an earlier `position` of the body.
static Place *zeroed_local_new(Emitter *emitter, Scalar scalar, uint32_t position) {
    Place *place = place_new_local(emitter, type_scalar(scalar));
    builder_store_late(&emitter->builder, position, place->id,
                       constant_splat(emitter, place->type, 0));
    return place;
}

// Selection

// An if statement's arms. Those that would nest too deeply follow the others, under a flag.
typedef struct {
    uint32_t start;        // in the body
    const Statement *rest; // the first arm that did not fit
    Place *is_undecided;   // set where `rest` would have been
} Chain;

static void arms_emit(Emitter *emitter, const Statement *arm, Chain *chain) {
    Builder *builder = &emitter->builder;
    const Statement *otherwise = arm->branch.otherwise;
    Id condition = expression_emit(emitter, arm->branch.condition);
    Id if_true = builder_new_id(builder), merge = builder_new_id(builder);
    Id if_false = otherwise ? builder_new_id(builder) : merge;
    builder_branch_if(builder, condition, if_true, if_false, merge);
    builder_start_block(builder, if_true);
    statement_emit(emitter, arm->branch.body);
    builder_branch(builder, merge);
    if (otherwise) {
        builder_start_block(builder, if_false);
        if (otherwise->kind != STATEMENT_IF) {
            statement_emit(emitter, otherwise);
        } else if (emitter->else_if_depth < MAX_ELSE_IF_DEPTH) {
            emitter->else_if_depth++;
            arms_emit(emitter, otherwise, chain);
            emitter->else_if_depth--;
        } else {
            if (!chain->is_undecided)
                chain->is_undecided = zeroed_local_new(emitter, SCALAR_BOOL, chain->start);
            place_store(emitter, chain->is_undecided,
                        constant_splat(emitter, chain->is_undecided->type, true));
            chain->rest = otherwise;
        }
        builder_branch(builder, merge);
    }
    builder_start_block(builder, merge);
}

static void if_emit(Emitter *emitter, const Statement *statement) {
    Builder *builder = &emitter->builder;
    Chain chain = {.start = builder->body.count};
    arms_emit(emitter, statement, &chain);
    while (chain.rest) {
        const Statement *arm = chain.rest;
        chain.rest = NULL;
        Id rest = builder_new_id(builder), merge = builder_new_id(builder);
        builder_branch_if(builder, place_load(emitter, chain.is_undecided), rest, merge, merge);
        builder_start_block(builder, rest);
        place_store(emitter, chain.is_undecided,
                    constant_splat(emitter, chain.is_undecided->type, false));
        arms_emit(emitter, arm, &chain);
        builder_branch(builder, merge);
        builder_start_block(builder, merge);
    }
}

// Ends the block with an OpSwitch. The clauses get consecutive labels; returns the first.
static Id switch_header_emit(Emitter *emitter, const Statement *statement, Id merge) {
    Builder *builder = &emitter->builder;
    Id selector = expression_emit(emitter, statement->selection.selector);
    Words operands = {0};
    array_push_in(emitter->arena, &operands, selector);
    array_push_in(emitter->arena, &operands, merge);
    Id first_label = builder->last_id + 1;
    for (const SwitchClause *clause = statement->selection.clauses; clause; clause = clause->next) {
        Id label = builder_new_id(builder);
        if (clause->is_default) operands.items[1] = label;
        for (uint32_t i = 0; i < clause->selector_count && !clause->is_default; i++) {
            array_push_in(emitter->arena, &operands, (uint32_t)clause->selectors[i]->value.integer);
            array_push_in(emitter->arena, &operands, label);
        }
    }
    emit_effect(emitter, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    builder_end_block(builder, SpvOpSwitch, operands.items, operands.count);
    return first_label;
}

static void switch_emit(Emitter *emitter, const Statement *statement) {
    Builder *builder = &emitter->builder;
    Id outer_break = emitter->break_target;
    Id merge = emitter->break_target = builder_new_id(builder);
    Id label = switch_header_emit(emitter, statement, merge);
    for (const SwitchClause *clause = statement->selection.clauses; clause; clause = clause->next) {
        builder_start_block(builder, label++);
        statement_emit(emitter, clause->body);
        builder_branch(builder, merge);
    }
    builder_start_block(builder, merge);
    emitter->break_target = outer_break;
}

// Loops

// A driver may assume that every loop ends, and drop bounds checks on the strength of it. So a
// loop that might not is made to: this counts its iterations in 64 bits, and gives whether the
// count is spent.
static Id iteration_count_emit(Emitter *emitter, uint32_t start) {
    const Type *u32 = type_scalar(SCALAR_U32), *boolean = type_scalar(SCALAR_BOOL);
    Place *low = zeroed_local_new(emitter, SCALAR_U32, start);
    Place *high = zeroed_local_new(emitter, SCALAR_U32, start);
    Id one = constant_u32(emitter, 1);
    Id new_low = emit(emitter, SpvOpIAdd, u32, place_load(emitter, low), one);
    Id wraps = emit(emitter, SpvOpIEqual, boolean, new_low, constant_u32(emitter, 0));
    Id carry = conversion_emit(emitter, u32, boolean, wraps);
    Id new_high = emit(emitter, SpvOpIAdd, u32, place_load(emitter, high), carry);
    place_store(emitter, low, new_low);
    place_store(emitter, high, new_high);
    return emit(emitter, SpvOpIEqual, boolean, new_high, constant_u32(emitter, UINT32_MAX));
}

// Emits the end of an iteration. Returns the condition for leaving there, or zero.
static Id continuing_emit(Emitter *emitter, const Statement *statement, uint32_t start) {
    if (statement->loop.continuing) statement_emit(emitter, statement->loop.continuing);
    Id leaves = statement->loop.break_if ? expression_emit(emitter, statement->loop.break_if) : 0;
    if (loop_is_finite(emitter, statement, start)) return leaves;
    Id is_spent = iteration_count_emit(emitter, start);
    if (!leaves) return is_spent;
    return emit(emitter, SpvOpLogicalOr, type_scalar(SCALAR_BOOL), leaves, is_spent);
}

static void loop_emit(Emitter *emitter, const Statement *statement) {
    Builder *builder = &emitter->builder;
    if (statement->loop.initializer) statement_emit(emitter, statement->loop.initializer);
    Id outer_break = emitter->break_target, outer_continue = emitter->continue_target;
    Id header = builder_new_id(builder), first = builder_new_id(builder);
    Id continuing = emitter->continue_target = builder_new_id(builder);
    Id merge = emitter->break_target = builder_new_id(builder);
    uint32_t start = builder->body.count;

    builder_branch(builder, header);
    builder_start_block(builder, header);
    emit_effect(emitter, SpvOpLoopMerge, merge, continuing, SpvLoopControlMaskNone);
    builder_branch(builder, first);
    builder_start_block(builder, first);
    if (statement->loop.condition) {
        Id condition = expression_emit(emitter, statement->loop.condition);
        Id body = builder_new_id(builder);
        builder_end_block(builder, SpvOpBranchConditional, WORDS(condition, body, merge));
        builder_start_block(builder, body);
    }
    uint32_t first_clamp = emitter->clamps.count;
    statement_emit(emitter, statement->loop.body);
    uint32_t clamps_end = emitter->clamps.count;
    builder_branch(builder, continuing);

    builder_start_block(builder, continuing);
    // A body that never repeats may not have emitted the declarations that `continuing` uses.
    bool repeats = statement->loop.body->behavior & (BEHAVIOR_NEXT | BEHAVIOR_CONTINUE);
    Id leaves = repeats ? continuing_emit(emitter, statement, start)
                        : constant_splat(emitter, type_scalar(SCALAR_BOOL), true);
    if (repeats) loop_lift_clamps(emitter, statement, start, first_clamp, clamps_end);
    if (leaves)
        builder_end_block(builder, SpvOpBranchConditional, WORDS(leaves, merge, header));
    else
        builder_branch(builder, header);
    builder_start_block(builder, merge);
    emitter->break_target = outer_break;
    emitter->continue_target = outer_continue;
}

void statement_emit(Emitter *emitter, const Statement *statement) {
    Builder *builder = &emitter->builder;
    emitter_charge(emitter, 1);
    emitter->nesting++;
    switch (statement->kind) {
    case STATEMENT_BLOCK: block_emit(emitter, statement); break;
    case STATEMENT_DECLARATION: declaration_emit(emitter, statement->declaration); break;
    case STATEMENT_ASSIGN: {
        Place *target = place_emit(emitter, statement->assign.target);
        place_store(emitter, target, expression_emit(emitter, statement->assign.value));
        break;
    }
    case STATEMENT_COMPOUND_ASSIGN: {
        Place *target = place_emit(emitter, statement->expression->binary.left);
        Id old_value = place_load(emitter, target);
        place_store(emitter, target, binary_emit(emitter, statement->expression, old_value));
        break;
    }
    case STATEMENT_EVALUATE: evaluate_emit(emitter, statement->expression); break;
    case STATEMENT_IF: if_emit(emitter, statement); break;
    case STATEMENT_SWITCH: switch_emit(emitter, statement); break;
    case STATEMENT_LOOP: loop_emit(emitter, statement); break;
    case STATEMENT_BREAK: builder_branch(builder, emitter->break_target); break;
    case STATEMENT_CONTINUE: builder_branch(builder, emitter->continue_target); break;
    case STATEMENT_RETURN:
        if (statement->expression)
            builder_end_block(builder, SpvOpReturnValue,
                              WORDS(expression_emit(emitter, statement->expression)));
        else
            builder_end_block(builder, SpvOpReturn, NULL, 0);
        break;
    case STATEMENT_DISCARD:
        // The invocation goes on as a helper, so its neighbours' derivatives stay defined.
        builder_require(builder, SpvCapabilityDemoteToHelperInvocation);
        builder_effect(builder, SpvOpDemoteToHelperInvocation, NULL, 0);
        break;
    default: break;
    }
    emitter->nesting--;
}
