// WebGPU's limits and features.
#pragma once

#include "core/error.h"

// No adapter reports more than these, so they size arrays and masks. The first two add up to the
// default maxBindGroupsPlusVertexBuffers, so no draw can exceed that limit.
enum {
    MAX_BIND_GROUPS = 8,
    MAX_VERTEX_BUFFERS = 16,
    MAX_BINDINGS_PER_BIND_GROUP = 1000,
    MAX_DYNAMIC_UNIFORM_BUFFERS = 16,
    MAX_DYNAMIC_STORAGE_BUFFERS = 8,
    MAX_DYNAMIC_OFFSETS = MAX_DYNAMIC_UNIFORM_BUFFERS + MAX_DYNAMIC_STORAGE_BUFFERS,
    MAX_COLOR_ATTACHMENTS = 8,
    MAX_IMMEDIATE_SIZE = 64,
    MAX_VERTEX_ATTRIBUTES = 32,
    MAX_INTER_STAGE_VARIABLES = 28,
};

// Bit n stands for the WGPUFeatureName n.
typedef uint32_t FeatureSet;

static inline bool feature_set_has(FeatureSet features, WGPUFeatureName feature) {
    return (uint32_t)feature < 32 && (features >> feature & 1);
}

#define FEATURE(name) (UINT32_C(1) << WGPUFeatureName_##name)

// Adds the features that those in the set depend on.
FeatureSet feature_set_close(FeatureSet features);

// `subject` is what needs it, such as "unclippedDepth".
COLD void feature_explain_missing(Error *error, WGPUFeatureName feature, const char *subject);

// The specification's defaults.
WGPULimits limits_default(void);
// Says which limit of an adapter, if any, is worse than its default.
bool limits_check_adapter(Error *error, const WGPULimits *supported);
// Raises `limits` to those in `required`, none of which may be better than `supported`.
bool limits_require(Error *error, WGPULimits *limits, const WGPULimits *required,
                    const WGPULimits *supported);
