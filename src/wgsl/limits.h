// The compiler's stated limits (docs/limits.md). The depths bound every recursion over a checked
// module: nothing recurses along calls, declarations, `else if` arms or operator chains.
#pragma once

enum {
    WGSL_MAX_SOURCE_SIZE = 32 << 20,
    WGSL_MAX_TOKEN_SIZE = 65535,
    WGSL_MAX_BRACKET_DEPTH = 1024,   // of an expression as written, parentheses included
    WGSL_MAX_EXPRESSION_DEPTH = 256, // of its tree, where an operator chain counts once
    WGSL_MAX_BRACE_DEPTH = 255,
    WGSL_MAX_TYPE_DEPTH = 64,
    WGSL_MAX_STRUCT_MEMBERS = 16383,
    WGSL_MAX_PARAMETERS = 255,
    WGSL_MAX_CASE_SELECTORS = 16383,
    WGSL_MAX_CONSTRUCTOR_ARGUMENTS = 32767,
    WGSL_MAX_WARNINGS = 32,
    // Steps of work that the size of the source does not bound by itself: constant evaluation,
    // and what analyses carry from callees to callers and around loops.
    WGSL_BASE_WORK = 1 << 22,
    WGSL_WORK_PER_BYTE = 4,
};
