// Makes Sheaf's allocations and Vulkan calls fail. The linker routes them here (see
// CMakeLists.txt), so the library itself holds no trace of this.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    FAULT_NONE,
    FAULT_ONE_ALLOCATION, // starting a thread counts as an allocation
    FAULT_ALL_ALLOCATIONS,
    FAULT_ONE_VULKAN_CALL,
    FAULT_ALL_VULKAN_CALLS,
    FAULT_DEVICE_LOSS,
} Fault;

// Lets `skipped` calls succeed, and fails the next. The kinds that last then fail all others.
void injection_arm(Fault fault, int64_t skipped);
// Returns the name of the first function that was made to fail, or NULL.
const char *injection_disarm(void);
// How many blocks are allocated, and how many Vulkan objects exist.
int64_t injection_count_live(void);
