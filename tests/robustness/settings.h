// Environment variables that select the long forms of these tests.
#pragma once

#include <stdint.h>
#include <stdlib.h>

static inline uint32_t setting(const char *name, uint32_t usual) {
    const char *value = getenv(name);
    return value ? (uint32_t)strtoul(value, NULL, 10) : usual;
}

#define FIRST_SEED setting("SHEAF_TEST_SEED", 1)
#define SEED_COUNT(usual) setting("SHEAF_TEST_SEEDS", usual)
