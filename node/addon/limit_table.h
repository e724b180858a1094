// Every limit by its name, whichever struct of webgpu.h holds it.
#pragma once

#include "generated/commands.h"

#include <stddef.h>

typedef struct {
    WGPULimits core;
    WGPUCompatibilityModeLimits compatibility;
} AllLimits;

typedef struct {
    const char *name;
    size_t offset, size;
} Limit;

#define LIMIT(part, name) \
    { #name, offsetof(AllLimits, part.name), sizeof(((AllLimits *)0)->part.name) }

extern const Limit limit_table[LIMIT_COUNT];

// Leaves every limit undefined.
static inline void limits_init(AllLimits *limits) {
    limits->core = WGPU_LIMITS_INIT;
    limits->compatibility = WGPU_COMPATIBILITY_MODE_LIMITS_INIT;
    limits->core.nextInChain = &limits->compatibility.chain;
}
