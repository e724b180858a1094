// The graph of uniformity analysis. Index zero of the nodes, the edges and the log stands for none.
#include "wgsl/uniformity_graph.h"

#include <string.h>

void graph_reset(Graph *graph, const Function *function) {
    Arena *scratch = graph->checker->scratch;
    graph->span = function->declaration.span;
    graph->nodes.count = graph->edges.count = graph->log.count = graph->locals.count = 0;
    array_push_in(scratch, &graph->nodes, (NodeData){0});
    array_push_in(scratch, &graph->edges, (Edge){0});
    array_push_in(scratch, &graph->log, (Change){0});
    (void)array_reserve_in(scratch, &graph->locals, function->local_count + 1);
    memset(graph->locals.items, 0, function->local_count * sizeof(Local));
}

Node graph_add(Graph *graph, NodeKind kind, Span span) {
    array_push_in(graph->checker->scratch, &graph->nodes, (NodeData){.kind = kind, .span = span});
    return graph->nodes.count - 1;
}

void graph_link(Graph *graph, Node from, Node to) {
    if (to == NODE_UNIFORM) return;
    array_push_in(graph->checker->scratch, &graph->edges,
                  (Edge){to, graph->nodes.items[from].first_edge});
    graph->nodes.items[from].first_edge = graph->edges.count - 1;
}

Node graph_join_distinct(Graph *graph, Node first, Node second) {
    Node node = graph_add(graph, NODE_JOIN, (Span){0});
    graph_link(graph, node, first);
    graph_link(graph, node, second);
    return node;
}

static void node_reach(Graph *graph, Node node, Node from) {
    NodeData *data = &graph->nodes.items[node];
    if (data->visit == graph->visit) return;
    data->visit = graph->visit;
    data->reached_from = from;
    graph->reached.items[graph->reached.count++] = node;
}

void graph_search(Graph *graph, Node start) {
    graph->reached.count = 0;
    (void)array_reserve_in(graph->checker->scratch, &graph->reached, graph->nodes.count);
    node_reach(graph, start, NODE_UNIFORM);
    uint64_t steps = 0;
    for (uint32_t i = 0; i < graph->reached.count; i++) {
        Node node = graph->reached.items[i];
        for (uint32_t edge = graph->nodes.items[node].first_edge; edge;
             edge = graph->edges.items[edge].next, steps++)
            node_reach(graph, graph->edges.items[edge].target, node);
    }
    checker_spend(graph->checker, graph->span, steps / 2);
}

void graph_assign(Graph *graph, uint32_t local, Node value) {
    Local *state = &graph->locals.items[local];
    if (state->value == value || !state->is_in_scope) return;
    array_push_in(graph->checker->scratch, &graph->log,
                  (Change){local, state->value, state->last_change});
    state->value = value;
    state->last_change = graph->log.count - 1;
}

// Undoes the changes from `first` on, of each variable that had none since `origin`.
static void changes_undo(Graph *graph, uint32_t first, uint32_t origin) {
    uint32_t end = graph->log.count;
    checker_spend(graph->checker, graph->span, (end - first) / 2);
    for (uint32_t i = first; i < end; i++) {
        Change change = graph->log.items[i];
        if (change.previous < origin) graph_assign(graph, change.local, change.before);
    }
}

void graph_rewind(Graph *graph, uint32_t position) {
    changes_undo(graph, position, position);
}

void merge_begin(Graph *graph, Merge *merge) {
    *merge =
        (Merge){.begin = graph->log.count, .seen = graph->log.count, .depth = ++graph->merge_depth};
}

static Node merge_phi(Graph *graph, Merge *merge, uint32_t local) {
    Phi **link = &graph->locals.items[local].phis;
    uint32_t steps = 0;
    for (; *link && (*link)->merge->depth > merge->depth; steps++) link = &(*link)->outer;
    checker_spend(graph->checker, graph->span, steps / 2);
    if (*link && (*link)->merge == merge) return (*link)->node;
    checker_spend(graph->checker, graph->span, 4);
    Phi *phi = arena_allocate(graph->checker->scratch, sizeof *phi);
    *phi = (Phi){merge, merge->phis, *link, local, graph_add(graph, NODE_JOIN, (Span){0})};
    *link = merge->phis = phi;
    return phi->node;
}

void merge_add_path(Graph *graph, Merge *merge) {
    checker_spend(graph->checker, graph->span, (graph->log.count - merge->seen) / 2);
    for (; merge->seen < graph->log.count; merge->seen++) {
        const Change *change = &graph->log.items[merge->seen];
        const Local *local = &graph->locals.items[change->local];
        if (!local->is_in_scope) continue;
        // The paths that came before its first change brought the old value.
        if (change->previous < merge->begin && merge->path_count)
            graph_link(graph, merge_phi(graph, merge, change->local), change->before);
        if (local->last_change == merge->seen)
            graph_link(graph, merge_phi(graph, merge, change->local), local->value);
    }
    merge->path_count++;
}

void merge_end(Graph *graph, Merge *merge) {
    changes_undo(graph, merge->seen, merge->begin);
    for (const Phi *phi = merge->phis; phi; phi = phi->next_in_merge) {
        graph->locals.items[phi->local].phis = phi->outer;
        graph_assign(graph, phi->local, phi->node);
    }
    graph->merge_depth--;
}
