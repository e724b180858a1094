// A VkDevice must outlive every object made from it, and a garbage collector may hold those of a
// destroyed device for long, while NVIDIA's driver allows only a few dozen VkDevices. So a
// destroyed device leaves its VkDevice vacant for the next one, and they share it until the objects
// are gone.
#include "vulkan/device.h"

#include "vulkan/instance.h"
#include "vulkan/result.h"

typedef struct DriverDevice {
    VkDevice handle;
    const PhysicalDevice *physical;
    uint32_t references;
    struct DriverDevice *next_vacant;
} DriverDevice;

// Whether a debugger, a profiler or a layer would see labels.
static bool tool_is_listening(WGPUInstance instance, const PhysicalDevice *physical) {
    if (!instance_has_extension(instance, INSTANCE_DEBUG_UTILS)) return false;
    uint32_t count = 0;
    return instance->messenger ||
           (instance->vk.GetPhysicalDeviceToolProperties(physical->handle, &count, NULL) >= 0 &&
            count);
}

static VkResult handle_create(WGPUDevice device, VkDevice *handle) {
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

    // All that the adapter has, since a later device may want other features.
    DriverFeatures features = physical_device_select_features(physical, physical->features);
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
    return instance->vk.CreateDevice(physical->handle, &info, NULL, handle);
}

static DriverDevice *driver_device_move_in(WGPUDevice device) {
    WGPUInstance instance = device->instance;
    mutex_lock(&instance->driver_devices.lock);
    DriverDevice **link = &instance->driver_devices.vacant;
    while (*link && (*link)->physical != device->physical) link = &(*link)->next_vacant;
    DriverDevice *driver = *link;
    if (driver) {
        *link = driver->next_vacant;
        driver->references++;
    }
    mutex_unlock(&instance->driver_devices.lock);
    return driver;
}

static DriverDevice *driver_device_create(Error *error, WGPUDevice device) {
    DriverDevice *driver = malloc(sizeof *driver);
    if (driver) *driver = (DriverDevice){.physical = device->physical, .references = 1};
    VkResult result = driver ? handle_create(device, &driver->handle) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (vulkan_check(error, device, result, "create the device")) return driver;
    free(driver);
    return NULL;
}

bool vulkan_device_create(Error *error, WGPUDevice device) {
    WGPUInstance instance = device->instance;
    device->driver = driver_device_move_in(device);
    if (!device->driver) device->driver = driver_device_create(error, device);
    if (!device->driver) return false;
    VkDevice handle = device->handle = device->driver->handle;
#define X(name) device->vk.name = (PFN_vk##name)instance->vk.GetDeviceProcAddr(handle, "vk" #name);
    VULKAN_DEVICE_FUNCTIONS(X)
#undef X

    if (!tool_is_listening(instance, device->physical)) {
        device->vk.CmdBeginDebugUtilsLabelEXT = NULL;
        device->vk.CmdEndDebugUtilsLabelEXT = NULL;
        device->vk.CmdInsertDebugUtilsLabelEXT = NULL;
        device->vk.SetDebugUtilsObjectNameEXT = NULL;
    }
    return true;
}

void vulkan_device_vacate(WGPUDevice device) {
    WGPUInstance instance = device->instance;
    if (device->failure) return;
    mutex_lock(&instance->driver_devices.lock);
    device->driver->next_vacant = instance->driver_devices.vacant;
    instance->driver_devices.vacant = device->driver;
    mutex_unlock(&instance->driver_devices.lock);
}

void vulkan_device_destroy(WGPUDevice device) {
    WGPUInstance instance = device->instance;
    DriverDevice *driver = device->driver;
    map_finish(&device->samplers.map);
    if (!driver) return;
    mutex_lock(&instance->driver_devices.lock);
    bool is_last = !--driver->references;
    DriverDevice **link = &instance->driver_devices.vacant;
    while (*link && *link != driver) link = &(*link)->next_vacant;
    if (is_last && *link) *link = driver->next_vacant;
    mutex_unlock(&instance->driver_devices.lock);
    if (!is_last) return;
    device->vk.DestroyDevice(driver->handle, NULL);
    free(driver);
}
