// The VkDevice.
#pragma once

#include "core/device.h"

// Every pipeline layout has this one range, so that changing pipelines disturbs no bound set.
// Immediate data and the depth range come first, then the arguments of Sheaf's own kernels.
enum { PUSH_CONSTANT_SIZE = 128 };
#define PUSH_CONSTANT_STAGES \
    (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT)

// Sets `handle` and `vk` from `physical` and `features`, with one queue.
bool vulkan_device_create(Error *error, WGPUDevice device);
// The device is lost and idle, and will not touch the queue again.
void vulkan_device_vacate(WGPUDevice device);
// Copes with a device whose creation failed.
void vulkan_device_destroy(WGPUDevice device);
