// Uniformity analysis: proves that collective operations run in uniform control flow.
//
// Only functions that the resolver could not clear are analysed, with their callees: a collective
// operation in straight-line code needs no graph. The rules are the specification's, except that
// the node of an expression leaves out the control flow, which is joined in where a value is kept.
#include "wgsl/overloads.h"
#include "wgsl/uniformity_graph.h"

// Something must be uniform for the sake of `collective`, a call of a built-in function.
typedef struct {
    Severity severity;
    const Expression *collective;
} Need;

typedef struct {
    Node node;
    Need need;
    const Expression *call;
    const Expression *argument; // NULL when it is control flow that must be uniform
} Requirement;

enum { INPUT_VALUE, INPUT_CONTENTS, INPUT_COUNT };

// What something that a function gives back depends on.
typedef struct {
    bool is_non_uniform;
    uint8_t *inputs; // for each parameter, bits by INPUT_VALUE and INPUT_CONTENTS
} Dependence;

typedef struct {
    Need needs[INPUT_COUNT];
    Dependence contents; // after the call, of a function-space pointer
    Node final_contents;
} ParameterSummary;

typedef struct UniformitySummary {
    Need call_site;
    Dependence result;
    ParameterSummary *parameters;
} Summary;

typedef struct {
    Checker *checker;
    bool is_subgroup_scope;
    Graph graph;
    ARRAY(Requirement) requirements;
    ARRAY(Node) arguments; // a stack, with INPUT_COUNT for each argument of the calls in progress
    const Function *function;
    Node result;
    Merge *break_merge, *continue_merge;
} Analysis;

static Node join(Analysis *analysis, Node first, Node second) {
    return graph_join(&analysis->graph, first, second);
}

static Node source_add(Analysis *analysis, Span span) {
    return graph_add(&analysis->graph, NODE_SOURCE, span);
}

static void requirement_add(Analysis *analysis, Node node, Need need, const Expression *call,
                            const Expression *argument) {
    if (need.severity != SEVERITY_OFF && node != NODE_UNIFORM)
        array_push_in(analysis->checker->scratch, &analysis->requirements,
                      (Requirement){node, need, call, argument});
}

// Memory views

typedef struct {
    const Declaration *root;
    Node address;
    bool is_whole;
} Place;

static Node value_analyze(Analysis *analysis, const Expression *expression, Node flow);

// `e` is a reference or a pointer.
static Place place_analyze(Analysis *analysis, const Expression *expression, Node flow) {
    if (expression->kind == EXPRESSION_VARIABLE) {
        const Declaration *declaration = expression->declaration;
        if (declaration->kind == DECLARATION_VAR) return (Place){declaration, NODE_UNIFORM, true};
        const Local *local = &analysis->graph.locals.items[declaration->index];
        return (Place){declaration->root ? declaration->root : declaration, local->address,
                       local->is_whole};
    }
    Place place = place_analyze(analysis, expression->operands[0], flow);
    if (expression->kind == EXPRESSION_INDEX)
        place.address =
            join(analysis, place.address, value_analyze(analysis, expression->index.index, flow));
    place.is_whole &= expression->kind != EXPRESSION_INDEX && expression->kind != EXPRESSION_MEMBER;
    return place;
}

static bool root_is_tracked(const Declaration *root) {
    return (root->kind == DECLARATION_VAR ? root->space : root->type->space) == SPACE_FUNCTION;
}

static Node place_load(Analysis *analysis, Place place, Span span) {
    const Declaration *root = place.root;
    if (root_is_tracked(root))
        return join(analysis, place.address, analysis->graph.locals.items[root->index].value);
    AccessMode access = root->kind == DECLARATION_VAR ? root->access : root->type->access;
    return access == ACCESS_MODE_READ ? place.address : source_add(analysis, span);
}

static void place_store(Analysis *analysis, Place place, Node value, Node flow) {
    if (!root_is_tracked(place.root)) return;
    if (!place.is_whole)
        value = join(
            analysis, value,
            join(analysis, place.address, analysis->graph.locals.items[place.root->index].value));
    graph_assign(&analysis->graph, place.root->index, join(analysis, value, flow));
}

// Expressions

static Node condition_add(Analysis *analysis, Node value, Span span, Node flow) {
    if (value == NODE_UNIFORM) return flow;
    Node node = graph_add(&analysis->graph, NODE_CONDITION, span);
    graph_link(&analysis->graph, node, value);
    graph_link(&analysis->graph, node, flow);
    return node;
}

static Node condition_analyze(Analysis *analysis, const Expression *expression, Node flow) {
    return condition_add(analysis, value_analyze(analysis, expression, flow), expression->span,
                         flow);
}

// A call in the right operand may write through a pointer, or may never run.
static Node short_circuit_analyze(Analysis *analysis, const Expression *expression, Node left,
                                  Node flow) {
    Merge merge;
    merge_begin(&analysis->graph, &merge);
    merge_add_path(&analysis->graph, &merge);
    Node right = value_analyze(analysis, expression->binary.right,
                               condition_add(analysis, left, expression->binary.left->span, flow));
    merge_add_path(&analysis->graph, &merge);
    merge_end(&analysis->graph, &merge);
    return right;
}

static Node chain_analyze(Analysis *analysis, const Expression *last, Node flow) {
    const Expression *expression = last;
    while (expression->binary.left->kind == EXPRESSION_BINARY) expression = expression->binary.left;
    for (Node value = value_analyze(analysis, expression->binary.left, flow);;
         expression = expression->binary.outer) {
        value = join(analysis, value,
                     expression->operation >= OPERATOR_LOGICAL_AND
                         ? short_circuit_analyze(analysis, expression, value, flow)
                         : value_analyze(analysis, expression->binary.right, flow));
        if (expression == last) return value;
    }
}

static bool builtin_result_varies(const Analysis *analysis, const Expression *expression) {
    uint32_t flags = wgsl_builtins[expression->operation].flags;
    if (flags & FUNCTION_IS_REDUCTION) return !analysis->is_subgroup_scope;
    if (expression->operation == BUILTIN_TEXTURE_LOAD)
        return expression->call.arguments[0]->type->access == ACCESS_MODE_READ_WRITE;
    return flags & (FUNCTION_IS_DERIVATIVE | FUNCTION_IS_ATOMIC | FUNCTION_IS_SUBGROUP);
}

static Node builtin_analyze(Analysis *analysis, const Expression *expression, Node flow) {
    uint32_t flags = wgsl_builtins[expression->operation].flags;
    bool is_in_scope = !(flags & FUNCTION_IS_SUBGROUP) != analysis->is_subgroup_scope;
    Need need = {is_in_scope ? expression->severity : SEVERITY_OFF, expression};
    requirement_add(analysis, flow, need, expression, NULL);
    Node result = NODE_UNIFORM;
    for (uint32_t i = 0; i < expression->argument_count; i++) {
        Node argument = value_analyze(analysis, expression->call.arguments[i], flow);
        if (flags & FUNCTION_IS_BARRIER || (flags & FUNCTION_NEEDS_UNIFORM_DELTA && i == 1))
            requirement_add(analysis, argument, need, expression, expression->call.arguments[i]);
        result = join(analysis, result, argument);
    }
    return builtin_result_varies(analysis, expression) ? source_add(analysis, expression->span)
                                                       : result;
}

// `base` is where the call's arguments are on the stack.
static Node dependence_apply(Analysis *analysis, const Dependence *dependence,
                             const Expression *call, uint32_t base) {
    if (dependence->is_non_uniform) return source_add(analysis, call->span);
    checker_spend(analysis->checker, call->span, call->argument_count);
    Node node = NODE_UNIFORM;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        bits_for_each (input, dependence->inputs[i])
            node = join(analysis, node, analysis->arguments.items[base + i * INPUT_COUNT + input]);
    }
    return node;
}

static bool type_is_function_pointer(const Type *type) {
    return type->space == SPACE_FUNCTION;
}

static Node call_analyze(Analysis *analysis, const Expression *expression, Node flow) {
    const Summary *summary = expression->call.function->facts->summary;
    Arena *scratch = analysis->checker->scratch;
    uint32_t base = analysis->arguments.count;
    requirement_add(analysis, flow, summary->call_site, expression, NULL);
    for (uint32_t i = 0; i < expression->argument_count; i++) {
        Node value = value_analyze(analysis, expression->call.arguments[i], flow);
        array_push_in(scratch, &analysis->arguments, value);
        array_push_in(scratch, &analysis->arguments, NODE_UNIFORM);
    }
    // Contents are read only now, since a later argument may have changed them.
    for (uint32_t i = 0; i < expression->argument_count; i++) {
        const Expression *argument = expression->call.arguments[i];
        Node *inputs = &analysis->arguments.items[base + i * INPUT_COUNT];
        if (type_is_function_pointer(argument->type))
            inputs[INPUT_CONTENTS] =
                place_load(analysis, (Place){expression_root(argument), inputs[INPUT_VALUE], false},
                           argument->span);
        for (uint32_t input = 0; input < INPUT_COUNT; input++) {
            Need need = summary->parameters[i].needs[input];
            if (need.severity != SEVERITY_OFF)
                requirement_add(analysis, join(analysis, inputs[input], flow), need, expression,
                                argument);
        }
    }
    for (uint32_t i = 0; i < expression->argument_count; i++) {
        const Expression *argument = expression->call.arguments[i];
        if (!type_is_function_pointer(argument->type)) continue;
        const Declaration *root = expression_root(argument);
        // A part never has the type of its whole.
        Place place = {root, analysis->arguments.items[base + i * INPUT_COUNT],
                       argument->type->element == type_behind_pointer(root->type)};
        place_store(analysis, place,
                    dependence_apply(analysis, &summary->parameters[i].contents, expression, base),
                    flow);
    }
    Node result = expression->type ? dependence_apply(analysis, &summary->result, expression, base)
                                   : NODE_UNIFORM;
    analysis->arguments.count = base;
    return result;
}

// Of a pointer, it is where the pointer points that counts.
static Node value_analyze(Analysis *analysis, const Expression *expression, Node flow) {
    if (expression->phase != PHASE_RUNTIME) return NODE_UNIFORM;
    if (expression->space)
        return place_load(analysis, place_analyze(analysis, expression, flow), expression->span);
    switch (expression->kind) {
    case EXPRESSION_BINARY: return chain_analyze(analysis, expression, flow);
    case EXPRESSION_BUILTIN: return builtin_analyze(analysis, expression, flow);
    case EXPRESSION_CALL: return call_analyze(analysis, expression, flow);
    case EXPRESSION_ADDRESS_OF: return place_analyze(analysis, expression, flow).address;
    case EXPRESSION_VARIABLE: {
        const Local *local = &analysis->graph.locals.items[expression->declaration->index];
        return expression->type->kind == TYPE_POINTER ? local->address : local->value;
    }
    default: break;
    }
    uint32_t count;
    Expression *const *operands = expression_operands(expression, &count);
    if (expression->kind == EXPRESSION_SWIZZLE &&
        expression->member.base->type->kind == TYPE_POINTER)
        return place_load(analysis, place_analyze(analysis, expression->member.base, flow),
                          expression->span);
    Node node = NODE_UNIFORM;
    for (uint32_t i = 0; i < count; i++)
        node = join(analysis, node, value_analyze(analysis, operands[i], flow));
    return node;
}

// Statements. Each takes the control flow before it and returns that after it.

static Node statement_analyze(Analysis *analysis, const Statement *statement, Node flow);

static void declaration_analyze(Analysis *analysis, const Declaration *declaration, Node flow) {
    Local *local = &analysis->graph.locals.items[declaration->index];
    local->is_in_scope = true;
    if (declaration->type->kind == TYPE_POINTER) {
        Place place = place_analyze(analysis, declaration->initializer, flow);
        local->address = place.address;
        local->is_whole = place.is_whole;
        return;
    }
    // Wherever it is in scope, control flow already depends on the control flow here.
    local->value = declaration->initializer
                       ? value_analyze(analysis, declaration->initializer, flow)
                       : NODE_UNIFORM;
}

static void assignment_analyze(Analysis *analysis, const Expression *target,
                               const Expression *value, bool is_compound, Node flow) {
    Place place = place_analyze(analysis, target, flow);
    Node old = is_compound && root_is_tracked(place.root)
                   ? place_load(analysis, place, target->span)
                   : NODE_UNIFORM;
    place_store(analysis, place, join(analysis, old, value_analyze(analysis, value, flow)), flow);
}

// The scope of what they declare is the caller's to end.
static Node statements_analyze(Analysis *analysis, const Statement *first, Node flow) {
    for (const Statement *statement = first; statement;
         statement = statement->behavior & BEHAVIOR_NEXT ? statement->next : NULL)
        flow = statement_analyze(analysis, statement, flow);
    return flow;
}

static void scope_end(Analysis *analysis, const Statement *first) {
    for (const Statement *statement = first; statement; statement = statement->next)
        if (statement->kind == STATEMENT_DECLARATION)
            analysis->graph.locals.items[statement->declaration->index].is_in_scope = false;
}

// One of several alternatives, each of which starts from the same values.
static Node alternative_analyze(Analysis *analysis, const Statement *block, Merge *merge,
                                Node flow) {
    uint32_t position = analysis->graph.log.count;
    if (block) flow = statement_analyze(analysis, block, flow);
    if (!block || block->behavior & BEHAVIOR_NEXT) merge_add_path(&analysis->graph, merge);
    graph_rewind(&analysis->graph, position);
    return flow;
}

static Node if_analyze(Analysis *analysis, const Statement *arm, Node flow) {
    Merge merge;
    merge_begin(&analysis->graph, &merge);
    // The arms from the first that can only go on to the next statement converge again.
    Node after = NODE_UNIFORM;
    bool has_converged = false;
    for (; arm && arm->kind == STATEMENT_IF; arm = arm->branch.otherwise) {
        if (!has_converged && arm->behavior == BEHAVIOR_NEXT) after = join(analysis, after, flow);
        has_converged |= arm->behavior == BEHAVIOR_NEXT;
        flow = condition_analyze(analysis, arm->branch.condition, flow);
        Node end = alternative_analyze(analysis, arm->branch.body, &merge, flow);
        if (!has_converged) after = join(analysis, after, end);
    }
    Node end = alternative_analyze(analysis, arm, &merge, flow);
    merge_end(&analysis->graph, &merge);
    return has_converged ? after : join(analysis, after, end);
}

static Node switch_analyze(Analysis *analysis, const Statement *statement, Node flow) {
    Node inside = condition_analyze(analysis, statement->selection.selector, flow),
         after = NODE_UNIFORM;
    Merge merge, *outer = analysis->break_merge;
    merge_begin(&analysis->graph, &merge);
    analysis->break_merge = &merge;
    for (const SwitchClause *clause = statement->selection.clauses; clause; clause = clause->next)
        after = join(analysis, after, alternative_analyze(analysis, clause->body, &merge, inside));
    analysis->break_merge = outer;
    merge_end(&analysis->graph, &merge);
    return statement->behavior == BEHAVIOR_NEXT ? flow : after;
}

// Gives each variable that the loop writes a node for the start of an iteration. These nodes follow
// each other, and keep their variable in their span. Returns the node after the last.
static Node loop_carry(Analysis *analysis, const Statement *statement) {
    Graph *graph = &analysis->graph;
    Node first = graph->nodes.count;
    checker_spend(analysis->checker, statement->span,
                  (statement->loop.writes_end - statement->loop.writes_begin) / 2);
    for (uint32_t i = statement->loop.writes_begin; i < statement->loop.writes_end; i++) {
        uint32_t local = analysis->function->facts->writes.items[i]->index;
        if (!graph->locals.items[local].is_in_scope || graph->locals.items[local].value >= first)
            continue;
        Node node = graph_add(graph, NODE_JOIN, (Span){local, 0});
        graph_link(graph, node, graph->locals.items[local].value);
        graph_assign(graph, local, node);
    }
    return graph->nodes.count;
}

static Node exit_analyze(Analysis *analysis, const Expression *condition, Node flow) {
    if (!condition) return flow;
    flow = condition_analyze(analysis, condition, flow);
    merge_add_path(&analysis->graph, analysis->break_merge);
    return flow;
}

static Node loop_analyze(Analysis *analysis, const Statement *statement, Node flow) {
    Graph *graph = &analysis->graph;
    if (statement->loop.initializer) statement_analyze(analysis, statement->loop.initializer, flow);
    Node start = graph_add(graph, NODE_JOIN, (Span){0}),
         carried_end = loop_carry(analysis, statement);
    graph_link(graph, start, flow);
    Merge breaks, continues, *outer_break = analysis->break_merge,
                             *outer_continue = analysis->continue_merge;
    merge_begin(graph, analysis->break_merge = &breaks);
    Node inside = exit_analyze(analysis, statement->loop.condition, start);
    merge_begin(graph, analysis->continue_merge = &continues);
    inside = statements_analyze(analysis, statement->loop.body->block.first, inside);
    if (statement->loop.body->behavior & BEHAVIOR_NEXT) merge_add_path(graph, &continues);
    merge_end(graph, &continues);
    if (statement->loop.body->behavior & (BEHAVIOR_NEXT | BEHAVIOR_CONTINUE)) {
        if (statement->loop.continuing)
            inside = statement_analyze(analysis, statement->loop.continuing, inside);
        inside = exit_analyze(analysis, statement->loop.break_if, inside);
        graph_link(graph, start, inside);
        for (Node node = start + 1; node < carried_end; node++)
            graph_link(graph, node,
                       graph->locals.items[graph->nodes.items[node].span.offset].value);
    }
    scope_end(analysis, statement->loop.body->block.first);
    scope_end(analysis, statement->loop.initializer);
    merge_end(graph, &breaks);
    analysis->break_merge = outer_break;
    analysis->continue_merge = outer_continue;
    return statement->behavior & BEHAVIOR_RETURN ? inside : flow;
}

static void return_analyze(Analysis *analysis, const Expression *value, Node flow) {
    if (value)
        graph_link(&analysis->graph, analysis->result,
                   join(analysis, value_analyze(analysis, value, flow), flow));
    ParameterSummary *parameters = analysis->function->facts->summary->parameters;
    checker_spend(analysis->checker, analysis->graph.span, analysis->function->parameter_count / 4);
    for (uint32_t i = 0; i < analysis->function->parameter_count; i++)
        if (parameters[i].final_contents)
            graph_link(&analysis->graph, parameters[i].final_contents,
                       analysis->graph.locals.items[i].value);
}

static Node statement_analyze(Analysis *analysis, const Statement *statement, Node flow) {
    switch (statement->kind) {
    case STATEMENT_BLOCK:
        flow = statements_analyze(analysis, statement->block.first, flow);
        scope_end(analysis, statement->block.first);
        break;
    case STATEMENT_DECLARATION: declaration_analyze(analysis, statement->declaration, flow); break;
    case STATEMENT_ASSIGN:
        assignment_analyze(analysis, statement->assign.target, statement->assign.value, false,
                           flow);
        break;
    case STATEMENT_COMPOUND_ASSIGN:
        assignment_analyze(analysis, statement->expression->binary.left,
                           statement->expression->binary.right, true, flow);
        break;
    case STATEMENT_EVALUATE: value_analyze(analysis, statement->expression, flow); break;
    case STATEMENT_IF: return if_analyze(analysis, statement, flow);
    case STATEMENT_SWITCH: return switch_analyze(analysis, statement, flow);
    case STATEMENT_LOOP: return loop_analyze(analysis, statement, flow);
    case STATEMENT_BREAK: merge_add_path(&analysis->graph, analysis->break_merge); break;
    case STATEMENT_CONTINUE: merge_add_path(&analysis->graph, analysis->continue_merge); break;
    case STATEMENT_RETURN: return_analyze(analysis, statement->expression, flow); break;
    default: break;
    }
    return flow;
}

// Functions

static bool input_is_uniform(const Analysis *analysis, const IoAttributes *io) {
    if (!io->has_builtin) return false;
    switch (io->builtin) {
    case SHEAF_WGSL_BUILTIN_WORKGROUP_ID:
    case SHEAF_WGSL_BUILTIN_NUM_WORKGROUPS:
    case SHEAF_WGSL_BUILTIN_NUM_SUBGROUPS: return true;
    case SHEAF_WGSL_BUILTIN_SUBGROUP_SIZE:
        return analysis->function->stage == WGPUShaderStage_Compute;
    case SHEAF_WGSL_BUILTIN_SUBGROUP_ID: return analysis->is_subgroup_scope;
    default: return false;
    }
}

static Node input_add(Analysis *analysis, NodeKind kind, uint32_t parameter) {
    Node node = graph_add(&analysis->graph, kind, (Span){0});
    analysis->graph.nodes.items[node].parameter = (uint8_t)parameter;
    return node;
}

static void parameter_analyze(Analysis *analysis, const Declaration *declaration) {
    const FunctionFacts *facts = analysis->function->facts;
    const Type *type = declaration->type;
    Local *local = &analysis->graph.locals.items[declaration->index];
    if (analysis->function->stage) {
        bool is_uniform = type->kind == TYPE_STRUCT ||
                          input_is_uniform(analysis, &facts->parameter_io[declaration->index]);
        for (uint32_t i = 0; type->kind == TYPE_STRUCT && i < type->count; i++)
            is_uniform &= input_is_uniform(analysis, &type->members[i].io);
        local->value = is_uniform ? NODE_UNIFORM : source_add(analysis, declaration->span);
        return;
    }
    local->value = local->address = input_add(analysis, NODE_PARAMETER, declaration->index);
    local->is_whole = local->is_in_scope = true;
    if (!type_is_function_pointer(type)) return;
    local->value = input_add(analysis, NODE_CONTENTS, declaration->index);
    facts->summary->parameters[declaration->index].final_contents =
        graph_add(&analysis->graph, NODE_JOIN, (Span){0});
}

COLD static void failure_report(Analysis *analysis, const Requirement *requirement, Node source) {
    Checker *checker = analysis->checker;
    const NodeData *nodes = analysis->graph.nodes.items;
    const Expression *collective = requirement->need.collective;
    const BuiltinInfo *info = &wgsl_builtins[collective->operation];
    if (requirement->call != collective)
        checker_note(checker,
                     requirement->argument ? requirement->argument->span : requirement->call->span,
                     requirement->argument ? "for that, this argument of '%s' must be uniform"
                                           : "it is reached through this call of '%s'",
                     name_text(checker, requirement->call->call.function->declaration.name));
    // The path is known backwards, and its first condition and its last say the most.
    Node first = NODE_UNIFORM, last = NODE_UNIFORM;
    for (Node node = source; node != NODE_UNIFORM; node = nodes[node].reached_from) {
        if (nodes[node].kind != NODE_CONDITION) continue;
        first = node;
        last = last ? last : node;
    }
    if (first) checker_note(checker, nodes[first].span, "control flow depends on this value");
    if (last != first)
        checker_note(checker, nodes[last].span, "which in turn depends on this condition");
    checker_note(checker, nodes[source].span, "'%s' may differ between invocations",
                 span_text(checker, nodes[source].span));

    if (requirement->argument && requirement->call == collective)
        checker_report(checker, requirement->need.severity, requirement->argument->span,
                       "this argument of %s must be uniform", info->name);
    else
        checker_report(
            checker, requirement->need.severity, collective->span,
            "%s must only be called from uniform control flow; %s", info->name,
            info->flags & FUNCTION_IS_DERIVATIVE
                ? "call it before the branch, or add @diagnostic(off, derivative_uniformity)"
            : info->flags & FUNCTION_IS_SUBGROUP
                ? "call it before the branch, or add @diagnostic(off, subgroup_uniformity)"
                : "move it to where every invocation of the workgroup reaches it");
}

// The gravest come first, so each input keeps the gravest need that reaches it.
static void requirements_check(Analysis *analysis, Summary *summary) {
    Graph *graph = &analysis->graph;
    graph->visit++;
    for (Severity severity = SEVERITY_ERROR; severity != SEVERITY_OFF; severity--) {
        bool has_reported = false;
        array_for_each (requirement, &analysis->requirements) {
            if (requirement->need.severity != severity) continue;
            graph_search(graph, requirement->node);
            array_for_each (node, &graph->reached) {
                const NodeData *data = &graph->nodes.items[*node];
                if (data->kind == NODE_SOURCE && !has_reported)
                    failure_report(analysis, requirement, *node);
                has_reported |= data->kind == NODE_SOURCE;
                if (data->kind == NODE_START) summary->call_site = requirement->need;
                if (data->kind >= NODE_PARAMETER)
                    summary->parameters[data->parameter].needs[data->kind - NODE_PARAMETER] =
                        requirement->need;
            }
        }
    }
}

static Dependence dependence_find(Analysis *analysis, Node output) {
    Graph *graph = &analysis->graph;
    Dependence dependence = {.inputs = arena_new(analysis->checker->scratch, uint8_t,
                                                 analysis->function->parameter_count)};
    graph->visit++;
    graph_search(graph, output);
    array_for_each (node, &graph->reached) {
        const NodeData *data = &graph->nodes.items[*node];
        dependence.is_non_uniform |= data->kind == NODE_SOURCE;
        if (data->kind >= NODE_PARAMETER)
            dependence.inputs[data->parameter] |= 1U << (data->kind - NODE_PARAMETER);
    }
    return dependence;
}

static void function_analyze(Analysis *analysis, const Function *function) {
    Arena *scratch = analysis->checker->scratch;
    Summary *summary = function->facts->summary = arena_new(scratch, Summary, 1);
    summary->parameters = arena_new(scratch, ParameterSummary, function->parameter_count);
    analysis->function = function;
    analysis->requirements.count = 0;
    graph_reset(&analysis->graph, function);
    analysis->result = graph_add(&analysis->graph, NODE_JOIN, (Span){0});
    for (uint32_t i = 0; i < function->parameter_count; i++)
        parameter_analyze(analysis, function->parameters[i]);
    Node flow =
        statement_analyze(analysis, function->body,
                          function->stage ? NODE_UNIFORM : input_add(analysis, NODE_START, 0));
    if (function->body->behavior & BEHAVIOR_NEXT) return_analyze(analysis, NULL, flow);

    requirements_check(analysis, summary);
    if (function->stage) return;
    if (function->declaration.type) summary->result = dependence_find(analysis, analysis->result);
    for (ParameterSummary *parameter = summary->parameters;
         parameter < summary->parameters + function->parameter_count; parameter++)
        if (parameter->final_contents)
            parameter->contents = dependence_find(analysis, parameter->final_contents);
}

void module_check_uniformity(Checker *checker) {
    for (uint32_t i = checker->functions.count; i--;) {
        const Function *function = checker->functions.items[i];
        function->facts->needs_summary |= function->facts->may_fail_uniformity;
        if (!function->facts->needs_summary) continue;
        array_for_each (used, &function->uses) {
            if ((*used)->kind == DECLARATION_FUNCTION)
                function_of(*used)->facts->needs_summary = true;
        }
    }
    Analysis analysis = {.checker = checker, .graph.checker = checker};
    for (int scope = 0; scope <= checker->has_subgroup_calls; scope++) {
        analysis.is_subgroup_scope = scope;
        array_for_each (function, &checker->functions) {
            if ((*function)->facts->needs_summary) function_analyze(&analysis, *function);
        }
    }
}
