// VkBuffers: the program's, and Sheaf's own.
#pragma once

#include "core/resource.h"
#include "vulkan/memory.h"

// Sets the buffer's `handle`, `padded_size`, `host` and memory.
bool vulkan_buffer_create(Error *error, WGPUBuffer buffer);
// May be called again, and on a buffer that has no handle.
void vulkan_buffer_destroy(WGPUBuffer buffer);
// Queue lock.
VkDeviceAddress vulkan_buffer_address(WGPUBuffer buffer);

// Bytes for one use by the GPU.
typedef struct {
    VkBuffer buffer;
    uint64_t offset;
    VkDeviceAddress address;
    char *host;
} Space;

// Hands out Spaces from one buffer after another. No byte is used twice before the GPU is done
// with it, so a Space needs no barrier against earlier work.
typedef struct {
    MemoryKind kind;
    Allocation *allocation;
    Space start;
    uint64_t size, used;
} Stream;

// Queue lock, with a recording open. Failure loses the device.
bool stream_take(WGPUDevice device, Stream *stream, uint64_t size, Space *space);
void stream_finish(WGPUDevice device, Stream *stream);
