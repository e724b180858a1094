#include "vulkan/instance.h"

#include "base/system.h"
#include "vulkan/result.h"

#include <stdlib.h>
#include <string.h>

static const char *const validation_layer = "VK_LAYER_KHRONOS_validation";

static const char *const extension_names[INSTANCE_EXTENSION_COUNT] = {
    [INSTANCE_DEBUG_UTILS] = "VK_EXT_debug_utils",
    [INSTANCE_SURFACE] = "VK_KHR_surface",
    [INSTANCE_XLIB_SURFACE] = "VK_KHR_xlib_surface",
    [INSTANCE_XCB_SURFACE] = "VK_KHR_xcb_surface",
    [INSTANCE_WAYLAND_SURFACE] = "VK_KHR_wayland_surface",
};

bool extension_is_listed(const VkExtensionProperties *list, uint32_t count, const char *name) {
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(list[i].extensionName, name)) return true;
    return false;
}

static VkBool32 layer_report(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                             VkDebugUtilsMessageTypeFlagsEXT types,
                             const VkDebugUtilsMessengerCallbackDataEXT *data, void *instance) {
    (void)types;
    // The layer warns of things that WebGPU allows, such as an output that nothing reads.
    bool is_error = severity >= VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
    instance_log(instance, is_error ? SHEAF_LOG_ERROR : SHEAF_LOG_WARNING, "Vulkan: %s: %s",
                 data->pMessageIdName ? data->pMessageIdName : "", data->pMessage);
    return VK_FALSE;
}

#define FIND(instance, name) \
    ((PFN_vk##name)(instance)->find_function((instance)->handle, "vk" #name))

static bool instance_find_extensions(Error *error, WGPUInstance instance) {
    PFN_vkEnumerateInstanceExtensionProperties enumerate =
        FIND(instance, EnumerateInstanceExtensionProperties);
    // Each call reads every driver's and layer's manifest, so there is none just to count them.
    // Vulkan defines about 50.
    uint32_t count = 256;
    VkExtensionProperties *list = malloc(count * sizeof *list);
    if (!list) return fail(error, "Memory ran out.");
    if (enumerate(NULL, &count, list) < VK_SUCCESS) count = 0;
    for (uint32_t i = 0; i < INSTANCE_EXTENSION_COUNT; i++)
        if (extension_is_listed(list, count, extension_names[i])) instance->extensions |= 1U << i;
    free(list);
    // Without these there is no compositor to find, but Mesa would look, and print its failure.
    if (!environment_get("XDG_RUNTIME_DIR") && !environment_get("WAYLAND_DISPLAY"))
        instance->extensions &= ~(1U << INSTANCE_WAYLAND_SURFACE);
    return true;
}

static bool instance_open(Error *error, WGPUInstance instance) {
    const char *reason = NULL;
    instance->find_function =
        (PFN_vkGetInstanceProcAddr)library_find("libvulkan.so.1", "vkGetInstanceProcAddr", &reason);
    if (!instance->find_function)
        return fail(error, "The Vulkan loader cannot be opened (%s).", reason);
    PFN_vkEnumerateInstanceVersion get_version = FIND(instance, EnumerateInstanceVersion);
    uint32_t version = 0;
    if (!get_version || get_version(&version) != VK_SUCCESS || version < VK_API_VERSION_1_3)
        return fail(error, "The Vulkan loader is older than 1.3.");
    if (!instance_find_extensions(error, instance)) return false;

    const char *extensions[INSTANCE_EXTENSION_COUNT];
    uint32_t extension_count = 0;
    bits_for_each (i, instance->extensions) extensions[extension_count++] = extension_names[i];
    const char *setting = environment_get("SHEAF_VALIDATION");
    bool validates = setting && strcmp(setting, "0");
    bool listens = validates && instance_has_extension(instance, INSTANCE_DEBUG_UTILS);
    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = layer_report,
        .pUserData = instance,
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = listens ? &messenger : NULL,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .pEngineName = "Sheaf",
                                                 .apiVersion = VK_API_VERSION_1_3},
        .enabledLayerCount = validates,
        .ppEnabledLayerNames = &validation_layer,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
    };
    VkInstance handle;
    VkResult result = FIND(instance, CreateInstance)(&info, NULL, &handle);
    if (result == VK_ERROR_LAYER_NOT_PRESENT && validates)
        return fail(error,
                    "SHEAF_VALIDATION asks for %s, which is not installed. Install "
                    "vulkan-validationlayers, or unset the variable.",
                    validation_layer);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) return fail(error, "Vulkan has no driver.");
    if (result != VK_SUCCESS)
        return fail(error, "Vulkan could not start (%s).", vulkan_result_name(result));
    instance->handle = handle;
#define X(name) instance->vk.name = FIND(instance, name);
    VULKAN_INSTANCE_FUNCTIONS(X)
#undef X

    if (!listens) return true;
    result =
        instance->vk.CreateDebugUtilsMessengerEXT(handle, &messenger, NULL, &instance->messenger);
    return result == VK_SUCCESS ||
           fail(error, "The validation layer could not be heard (%s).", vulkan_result_name(result));
}

// Lower is better.
static int physical_device_rank(const PhysicalDevice *physical) {
    switch (physical->properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 0;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 1;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 3;
    default: return 2;
    }
}

// Devices of equal rank keep the loader's order, which users can set.
static void instance_add_device(WGPUInstance instance, VkPhysicalDevice handle) {
    PhysicalDevice physical = {.handle = handle};
    Error error = {0};
    if (physical_device_examine(&error, instance, &physical)) {
        PhysicalDevice *devices = instance->physical_devices;
        uint32_t i = instance->physical_device_count++;
        for (; i && physical_device_rank(&devices[i - 1]) > physical_device_rank(&physical); i--)
            devices[i] = devices[i - 1];
        devices[i] = physical;
    } else {
        text_format(&instance->refusals, "%s cannot serve WebGPU: %s.\n",
                    physical.properties.deviceName, error_message(&error).data);
    }
    error_finish(&error);
}

static bool instance_find_devices(Error *error, WGPUInstance instance) {
    uint32_t count = 0;
    VkResult result = instance->vk.EnumeratePhysicalDevices(instance->handle, &count, NULL);
    if (result < VK_SUCCESS || !count) return fail(error, "Vulkan's drivers found no device.");
    VkPhysicalDevice *handles = calloc(count, sizeof *handles);
    instance->physical_devices = calloc(count, sizeof(PhysicalDevice));
    result = handles && instance->physical_devices
                 ? instance->vk.EnumeratePhysicalDevices(instance->handle, &count, handles)
                 : VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; result >= VK_SUCCESS && i < count; i++)
        instance_add_device(instance, handles[i]);
    free(handles);
    return result >= VK_SUCCESS ||
           fail(error, "Vulkan could not list its devices (%s).", vulkan_result_name(result));
}

void vulkan_instance_create(WGPUInstance instance) {
    Error error = {0};
    if (!instance_open(&error, instance) || !instance_find_devices(&error, instance))
        text_format(&instance->refusals, "%s\n", error_message(&error).data);
    error_finish(&error);
    if (!instance->physical_device_count)
        text_append_string(&instance->refusals,
                           "Sheaf needs a Vulkan 1.3 loader and driver. On Debian and Ubuntu, "
                           "install libvulkan1 and your GPU's driver, or mesa-vulkan-drivers, "
                           "which also works with no GPU.\n");
}

void vulkan_instance_destroy(WGPUInstance instance) {
    if (instance->messenger)
        instance->vk.DestroyDebugUtilsMessengerEXT(instance->handle, instance->messenger, NULL);
    if (instance->handle) instance->vk.DestroyInstance(instance->handle, NULL);
    free(instance->physical_devices);
    text_finish(&instance->refusals);
}
