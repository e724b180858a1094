#include "vulkan/result.h"

const char *vulkan_result_name(VkResult result) {
    switch (result) {
#define X(name) \
    case VK_ERROR_##name: return "VK_ERROR_" #name;
        X(OUT_OF_HOST_MEMORY)
        X(OUT_OF_DEVICE_MEMORY)
        X(INITIALIZATION_FAILED)
        X(DEVICE_LOST)
        X(MEMORY_MAP_FAILED)
        X(LAYER_NOT_PRESENT)
        X(EXTENSION_NOT_PRESENT)
        X(FEATURE_NOT_PRESENT)
        X(INCOMPATIBLE_DRIVER)
        X(TOO_MANY_OBJECTS)
        X(FORMAT_NOT_SUPPORTED)
        X(OUT_OF_POOL_MEMORY)
        X(SURFACE_LOST_KHR)
        X(NATIVE_WINDOW_IN_USE_KHR)
        X(OUT_OF_DATE_KHR)
#undef X
    default: return "VK_ERROR_UNKNOWN";
    }
}

bool vulkan_check(Error *error, WGPUDevice device, VkResult result, const char *action) {
    if (LIKELY(result >= VK_SUCCESS)) return true;
    const char *name = vulkan_result_name(result);
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
        result == VK_ERROR_TOO_MANY_OBJECTS)
        return fail_out_of_memory(
            error, "Too little memory is left to %s (%s). Destroy what is no longer needed.",
            action, name);
    if (result == VK_ERROR_DEVICE_LOST && device) vulkan_require(device, result);
    return fail_internal(error, "The driver failed to %s (%s).", action, name);
}

void vulkan_set_name(const Object *object, VkObjectType type, void *handle) {
    WGPUDevice device = object->device;
    if (LIKELY(!device->vk.SetDebugUtilsObjectNameEXT) || !handle) return;
    Phrase label = object_label(object);
    if (!label.text[0]) return;
    (void)device->vk.SetDebugUtilsObjectNameEXT(
        device->handle, &(VkDebugUtilsObjectNameInfoEXT){
                            .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                            .objectType = type,
                            .objectHandle = (uintptr_t)handle,
                            .pObjectName = label.text,
                        });
}
