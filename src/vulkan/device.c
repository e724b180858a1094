#include "vulkan/device.h"

#include "vulkan/instance.h"
#include "vulkan/result.h"

// Whether a debugger, a profiler or a layer would see labels.
static bool tool_is_listening(WGPUInstance instance, const PhysicalDevice *physical) {
    if (!instance_has_extension(instance, INSTANCE_DEBUG_UTILS)) return false;
    uint32_t count = 0;
    return instance->messenger ||
           (instance->vk.GetPhysicalDeviceToolProperties(physical->handle, &count, NULL) >= 0 &&
            count);
}

bool vulkan_device_create(Error *error, WGPUDevice device) {
    WGPUInstance instance = device->instance;
    const PhysicalDevice *physical = device->physical;
    bool has_robustness2 =
        physical->has_robust_buffer_access2 || physical->has_robust_image_access2;
    const char *extensions[3];
    uint32_t extension_count = 0;
    if (has_robustness2) extensions[extension_count++] = VK_EXT_ROBUSTNESS_2_EXTENSION_NAME;
    if (physical->has_swapchain) extensions[extension_count++] = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    if (physical->has_mutable_swapchain)
        extensions[extension_count++] = VK_KHR_SWAPCHAIN_MUTABLE_FORMAT_EXTENSION_NAME;

    DriverFeatures features = physical_device_select_features(physical, device->features);
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = physical->queue_family,
        .queueCount = 1,
        .pQueuePriorities = &(float){0.5F},
    };
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = driver_features_link(&features, has_robustness2),
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
    };
    VkDevice handle;
    VkResult result = instance->vk.CreateDevice(physical->handle, &info, NULL, &handle);
    if (!vulkan_check(error, device, result, "create the device")) return false;
    device->handle = handle;
#define X(name) device->vk.name = (PFN_vk##name)instance->vk.GetDeviceProcAddr(handle, "vk" #name);
    VULKAN_DEVICE_FUNCTIONS(X)
#undef X

    if (!tool_is_listening(instance, physical)) {
        device->vk.CmdBeginDebugUtilsLabelEXT = NULL;
        device->vk.CmdEndDebugUtilsLabelEXT = NULL;
        device->vk.CmdInsertDebugUtilsLabelEXT = NULL;
        device->vk.SetDebugUtilsObjectNameEXT = NULL;
    }
    return true;
}

void vulkan_device_destroy(WGPUDevice device) {
    map_finish(&device->samplers.map);
    if (device->handle) device->vk.DestroyDevice(device->handle, NULL);
}
