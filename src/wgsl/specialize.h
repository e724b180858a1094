// Pipeline creation: gives an entry point's overrides their values and finds every
// pipeline-creation error, without changing the module.
#pragma once

#include "wgsl/module.h"

typedef struct {
    // The first error, with its position and excerpt where it has one, or NULL. In the arena.
    const char *error;
    // Of a compute entry point. The caller compares them with the device's limits.
    uint32_t workgroup_size[3];
    uint32_t subgroup_size;          // zero without @subgroup_size
    uint64_t workgroup_storage_size; // as maxComputeWorkgroupStorageSize counts it
    struct Evaluator *evaluator;
} Specialization;

// Reads the entry point and the constants of `options`. `arena` must jump on exhaustion, and
// holds everything that the result points to.
Specialization wgsl_specialize(const sheaf_wgsl_module *module, const sheaf_spirv_options *options,
                               Arena *arena);

// The value of an expression of PHASE_CONST or PHASE_OVERRIDE that the entry point uses: in its
// functions, the initializers of its vars, or a type's count_expression (which is then positive).
// It cannot fail once wgsl_specialize has succeeded. What sits behind a `&&` or `||` whose left
// operand rules it out may come back as zero.
Value specialization_value(const Specialization *specialization, const Expression *expression);
