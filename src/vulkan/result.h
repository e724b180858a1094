// What becomes of a VkResult.
#pragma once

#include "core/device.h"

const char *vulkan_result_name(VkResult result);

// For a call that the program can recover from. On failure gives an out-of-memory or internal
// error about `action`, such as "create the image", and loses the device if the driver has.
bool vulkan_check(Error *error, WGPUDevice device, VkResult result, const char *action);

// For a call that the queue cannot go on without. Failure loses the device.
static inline bool vulkan_require(WGPUDevice device, VkResult result) {
    if (LIKELY(result >= VK_SUCCESS)) return true;
    VkResult none = VK_SUCCESS;
    atomic_compare_exchange_strong(&device->failure, &none, result);
    return false;
}

// Passes the object's label on to Vulkan tools, if any are listening.
void vulkan_set_name(const Object *object, VkObjectType type, void *handle);
