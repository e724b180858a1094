// The graph of uniformity analysis for one function, and the values of its variables.
//
// An edge says that one node is uniform only if another is. A variable's current value is a node,
// and every change goes into a log that only grows. Where paths meet, a merge reads the part of the
// log that is new to it, so the cost follows the number of assignments, not that of variables.
#pragma once

#include "wgsl/checker.h"

// An index into the graph's nodes.
typedef uint32_t Node;
enum { NODE_UNIFORM = 0 };

typedef enum {
    NODE_JOIN,
    NODE_CONDITION, // control flow that depends on the expression at its span
    NODE_SOURCE,    // the expression at its span may be non-uniform
    // What the caller decides.
    NODE_START,     // control flow on entry
    NODE_PARAMETER, // a value, or where a pointer points
    NODE_CONTENTS,  // what a function-space pointer points to on entry
} NodeKind;

typedef struct {
    uint8_t kind; // NodeKind
    uint8_t parameter;
    uint32_t first_edge; // zero ends a list
    uint32_t visit;
    Node reached_from;
    Span span;
} NodeData;

typedef struct {
    Node target;
    uint32_t next;
} Edge;

// Where the paths through a statement meet: after it, or at its `continuing`.
typedef struct {
    uint32_t begin, seen; // positions in the log
    uint32_t depth;
    uint32_t path_count;
    struct Phi *phis;
} Merge;

// The value of one variable at one merge.
typedef struct Phi {
    const Merge *merge;
    struct Phi *next_in_merge, *outer;
    uint32_t local;
    Node node;
} Phi;

typedef struct {
    Node value;       // for a function-space pointer parameter, its contents
    Node address;     // of a pointer
    bool is_whole;    // a pointer to all of its variable
    bool is_in_scope; // if not, its changes are ignored
    uint32_t last_change;
    Phi *phis; // of the open merges, innermost first
} Local;

typedef struct {
    uint32_t local;
    Node before;
    uint32_t previous; // the same variable's change before this one, or zero
} Change;

typedef struct {
    Checker *checker;
    Span span; // to blame when the work runs out
    ARRAY(NodeData) nodes;
    ARRAY(Edge) edges;
    ARRAY(Local) locals;
    ARRAY(Change) log;
    ARRAY(Node) reached;
    uint32_t visit, merge_depth;
} Graph;

// Keeps the memory of the function before.
void graph_reset(Graph *graph, const Function *function);
Node graph_add(Graph *graph, NodeKind kind, Span span);
void graph_link(Graph *graph, Node from, Node to);
Node graph_join_distinct(Graph *graph, Node first, Node second);

static inline Node graph_join(Graph *graph, Node first, Node second) {
    if (first == NODE_UNIFORM || first == second) return second;
    return second == NODE_UNIFORM ? first : graph_join_distinct(graph, first, second);
}

// Fills `reached` with the nodes that `start` leads to, nearest first, but for those that an
// earlier search has met since `visit` was last raised.
void graph_search(Graph *graph, Node start);

void graph_assign(Graph *graph, uint32_t local, Node value);
// Gives every variable the value that it had when the log was `position` long.
void graph_rewind(Graph *graph, uint32_t position);

// Merges end in the opposite order of their beginning.
void merge_begin(Graph *graph, Merge *merge);
// One path arrives, with the current values.
void merge_add_path(Graph *graph, Merge *merge);
// The merged values become the current ones.
void merge_end(Graph *graph, Merge *merge);
