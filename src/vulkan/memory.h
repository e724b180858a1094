// Suballocation of device memory. Thread-safe.
#pragma once

#include "base/heap.h"
#include "core/device.h"

// Each kind has blocks of its own, so buffers and images never meet and bufferImageGranularity
// does not matter. Memory that the host reaches is always coherent.
typedef enum {
    MEMORY_IMAGE,
    MEMORY_BUFFER,
    MEMORY_UPLOAD,
    MEMORY_READBACK,
    MEMORY_KIND_COUNT,
} MemoryKind;

typedef Range Allocation;

bool allocator_create(WGPUDevice device);
void allocator_destroy(WGPUDevice device);
// For a destroyed, idle device: gives back all memory that the program can hold no pointer into.
void allocator_close(WGPUDevice device);
// Gives back the blocks that have been empty for a while.
void allocator_trim(WGPUDevice device);
void allocator_measure(WGPUDevice device, sheaf_statistics *statistics);

// These allocate and bind. They return NULL, with an error, on failure.
Allocation *memory_bind_image(Error *error, WGPUDevice device, VkImage image);
Allocation *memory_bind_buffer(Error *error, WGPUDevice device, VkBuffer buffer, MemoryKind kind);
// Accepts NULL.
void memory_free(WGPUDevice device, Allocation *allocation);

// NULL when the host cannot reach it.
char *allocation_host(const Allocation *allocation);
