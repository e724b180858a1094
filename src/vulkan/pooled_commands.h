// A command buffer with a pool to itself, so that any thread may record into it.
#pragma once

#include "core/pipeline.h"

typedef struct {
    VkCommandPool pool;
    VkCommandBuffer commands;
} PooledCommands;

// These two create or empty the buffer first, and return false when the device has failed.
bool pooled_commands_begin_primary(WGPUDevice device, PooledCommands *buffer);
// `layout` is that of the render pass in which it will be executed, or NULL.
bool pooled_commands_begin_secondary(WGPUDevice device, PooledCommands *buffer,
                                     const RenderLayout *layout, VkCommandBufferUsageFlags usage);
bool pooled_commands_end(WGPUDevice device, const PooledCommands *buffer);
// Destroys it once the GPU has finished everything recorded so far, and zeroes the struct.
void pooled_commands_retire(WGPUDevice device, PooledCommands *buffer);
