#include "vulkan/surface.h"

#include "vulkan/present.h"
#include "vulkan/result.h"
#include "vulkan/texture.h"
#include "vulkan/timeline.h"

enum { FRAMES_IN_FLIGHT = 2, MAX_SWAPCHAIN_IMAGES = 16 };

// A window that is hidden may never give an image back.
static const uint64_t acquire_timeout = 1000000000;

// The three window systems' create infos differ only in the type of their last member.
typedef struct {
    VkStructureType type;
    const void *next;
    VkFlags flags;
    void *connection;
    union {
        unsigned long xlib;
        uint32_t xcb;
        void *wayland;
    } window;
} WindowInfo;

typedef VkResult(VKAPI_PTR *CreateSurface)(VkInstance, const WindowInfo *,
                                           const VkAllocationCallbacks *, VkSurfaceKHR *);

bool vulkan_surface_create(Error *error, WGPUSurface surface, const WGPUChainedStruct *source) {
    WindowInfo info;
    InstanceExtension extension;
    const char *system, *function;
    bool has_window;
    if (source->sType == WGPUSType_SurfaceSourceXlibWindow) {
        const WGPUSurfaceSourceXlibWindow *xlib = (const void *)source;
        info = (WindowInfo){VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR,
                            .connection = xlib->display, .window.xlib = xlib->window};
        extension = INSTANCE_XLIB_SURFACE, system = "Xlib", function = "vkCreateXlibSurfaceKHR";
        has_window = xlib->window != 0;
    } else if (source->sType == WGPUSType_SurfaceSourceXCBWindow) {
        const WGPUSurfaceSourceXCBWindow *xcb = (const void *)source;
        info = (WindowInfo){VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
                            .connection = xcb->connection, .window.xcb = xcb->window};
        extension = INSTANCE_XCB_SURFACE, system = "XCB", function = "vkCreateXcbSurfaceKHR";
        has_window = xcb->window != 0;
    } else {
        const WGPUSurfaceSourceWaylandSurface *wayland = (const void *)source;
        info = (WindowInfo){VK_STRUCTURE_TYPE_WAYLAND_SURFACE_CREATE_INFO_KHR,
                            .connection = wayland->display, .window.wayland = wayland->surface};
        extension = INSTANCE_WAYLAND_SURFACE, system = "Wayland",
        function = "vkCreateWaylandSurfaceKHR";
        has_window = wayland->surface != NULL;
    }
    if (!info.connection || !has_window)
        return fail(error, "The %s source has no %s. Open the window first.", system,
                    info.connection ? "window" : "connection to its display");
    WGPUInstance instance = surface->instance;
    if (!instance->handle || !instance_has_extension(instance, extension))
        return fail(error,
                    "No Vulkan driver here can present through %s. Use another window system, "
                    "or install a driver that can.",
                    system);
    CreateSurface create = (CreateSurface)instance->find_function(instance->handle, function);
    VkSurfaceKHR handle;
    VkResult result = create(instance->handle, &info, NULL, &handle);
    if (result != VK_SUCCESS)
        return fail(error, "Vulkan refused the %s window (%s).", system,
                    vulkan_result_name(result));
    surface->handle = handle;
    return true;
}

void vulkan_surface_destroy(WGPUSurface surface) {
    if (surface->handle)
        surface->instance->vk.DestroySurfaceKHR(surface->instance->handle, surface->handle, NULL);
}

bool vulkan_surface_is_supported(WGPUSurface surface, const PhysicalDevice *physical) {
    VkBool32 is_supported = false;
    return physical->has_swapchain &&
           surface->instance->vk.GetPhysicalDeviceSurfaceSupportKHR(
               physical->handle, physical->queue_family, surface->handle, &is_supported) ==
               VK_SUCCESS &&
           is_supported;
}

static const WGPUTextureFormat surface_formats[] = {
    WGPUTextureFormat_BGRA8Unorm,     WGPUTextureFormat_RGBA8Unorm,
    WGPUTextureFormat_BGRA8UnormSrgb, WGPUTextureFormat_RGBA8UnormSrgb,
    WGPUTextureFormat_RGB10A2Unorm,   WGPUTextureFormat_RGBA16Float,
};

static const VkPresentModeKHR present_modes[] = {
    [WGPUPresentMode_Fifo] = VK_PRESENT_MODE_FIFO_KHR,
    [WGPUPresentMode_FifoRelaxed] = VK_PRESENT_MODE_FIFO_RELAXED_KHR,
    [WGPUPresentMode_Immediate] = VK_PRESENT_MODE_IMMEDIATE_KHR,
    [WGPUPresentMode_Mailbox] = VK_PRESENT_MODE_MAILBOX_KHR,
};

static const VkCompositeAlphaFlagBitsKHR alpha_modes[] = {
    [WGPUCompositeAlphaMode_Opaque] = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
    [WGPUCompositeAlphaMode_Premultiplied] = VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR,
    [WGPUCompositeAlphaMode_Unpremultiplied] = VK_COMPOSITE_ALPHA_POST_MULTIPLIED_BIT_KHR,
    [WGPUCompositeAlphaMode_Inherit] = VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR,
};

bool vulkan_surface_query(Error *error, WGPUSurface surface, const PhysicalDevice *physical,
                          SurfaceOffer *offer) {
    const InstanceFunctions *vk = &surface->instance->vk;
    VkSurfaceCapabilitiesKHR capabilities;
    VkSurfaceFormatKHR formats[256];
    VkPresentModeKHR modes[16];
    uint32_t format_count = COUNT_OF(formats), mode_count = COUNT_OF(modes);
    if (!vulkan_surface_is_supported(surface, physical) ||
        vk->GetPhysicalDeviceSurfaceCapabilitiesKHR(physical->handle, surface->handle,
                                                    &capabilities) < 0 ||
        vk->GetPhysicalDeviceSurfaceFormatsKHR(physical->handle, surface->handle, &format_count,
                                               formats) < 0 ||
        vk->GetPhysicalDeviceSurfacePresentModesKHR(physical->handle, surface->handle, &mode_count,
                                                    modes) < 0 ||
        !(capabilities.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT))
        return fail(error,
                    "%s cannot present to %s. Check that the window is still open, and pass the "
                    "surface to requestAdapter as compatibleSurface.",
                    physical->properties.deviceName, NAME(surface));

    *offer = (SurfaceOffer){0};
    for (WGPUTextureUsage usage = 1; usage <= WGPUTextureUsage_RenderAttachment; usage <<= 1)
        if (capabilities.supportedUsageFlags & vulkan_image_usage(usage, surface_formats[0]))
            offer->usages |= usage;
    for (size_t i = 0; i < COUNT_OF(surface_formats); i++) {
        bool is_offered = false;
        for (uint32_t j = 0; j < format_count; j++)
            is_offered |= formats[j].format == format_to_vulkan(physical, surface_formats[i]) &&
                          formats[j].colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR;
        if (is_offered) offer->formats[offer->format_count++] = surface_formats[i];
    }
    for (WGPUPresentMode mode = WGPUPresentMode_Fifo; mode < COUNT_OF(present_modes); mode++) {
        bool is_offered = false;
        for (uint32_t j = 0; j < mode_count; j++) is_offered |= modes[j] == present_modes[mode];
        if (is_offered) offer->present_modes[offer->present_mode_count++] = mode;
    }
    for (WGPUCompositeAlphaMode mode = WGPUCompositeAlphaMode_Opaque; mode < COUNT_OF(alpha_modes);
         mode++)
        if (capabilities.supportedCompositeAlpha & alpha_modes[mode])
            offer->alpha_modes[offer->alpha_mode_count++] = mode;
    return true;
}

struct Swapchain {
    VkSwapchainKHR handle;
    VkExtent2D size;
    bool has_view_formats; // all those of the settings
    // What the driver last said of it.
    bool is_suboptimal, is_outdated;
    uint32_t image_count, image_index;
    VkImage images[MAX_SWAPCHAIN_IMAGES];
    // By image, since only getting an image again shows that its last present has waited.
    VkSemaphore drawn[MAX_SWAPCHAIN_IMAGES];
    uint32_t frame_index;
    struct {
        VkSemaphore acquired;
        Serial serial; // after which the semaphore can be used again
    } frames[FRAMES_IN_FLIGHT];
};

void swapchain_destroy(WGPUSurface surface) {
    Swapchain *swapchain = surface->swapchain;
    if (!swapchain) return;
    WGPUDevice device = surface->settings.device;
    mutex_lock(&device->queue.lock);
    recorder_finish(device);
    // For the presents, which signal nothing. A lost device has already waited.
    if (!device->is_lost) device->vk.DeviceWaitIdle(device->handle);
    mutex_unlock(&device->queue.lock);
    device->vk.DestroySwapchainKHR(device->handle, swapchain->handle, NULL);
    for (uint32_t i = 0; i < MAX_SWAPCHAIN_IMAGES; i++)
        device->vk.DestroySemaphore(device->handle, swapchain->drawn[i], NULL);
    for (uint32_t i = 0; i < FRAMES_IN_FLIGHT; i++)
        device->vk.DestroySemaphore(device->handle, swapchain->frames[i].acquired, NULL);
    free(swapchain);
    surface->swapchain = NULL;
}

static VkResult semaphore_create(WGPUDevice device, VkSemaphore *semaphore) {
    VkSemaphore handle;
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkResult result = device->vk.CreateSemaphore(device->handle, &info, NULL, &handle);
    if (result == VK_SUCCESS) *semaphore = handle;
    return result;
}

static VkResult swapchain_create(WGPUSurface surface, const VkSurfaceCapabilitiesKHR *capabilities,
                                 VkExtent2D size) {
    const SurfaceSettings *settings = &surface->settings;
    WGPUDevice device = settings->device;
    Swapchain *swapchain = surface->swapchain = calloc(1, sizeof *swapchain);
    if (!swapchain) return VK_ERROR_OUT_OF_HOST_MEMORY;
    bool is_mutable = settings->other_view_format && device->physical->has_mutable_swapchain;
    swapchain->size = size;
    swapchain->has_view_formats = is_mutable || !settings->other_view_format;

    VkFormat formats[] = {format_to_vulkan(device->physical, settings->format),
                          format_to_vulkan(device->physical, settings->other_view_format)};
    VkImageFormatListCreateInfo list = {.sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
                                        .viewFormatCount = COUNT_OF(formats),
                                        .pViewFormats = formats};
    uint32_t image_count = MAX(capabilities->minImageCount, FRAMES_IN_FLIGHT + 1);
    if (capabilities->maxImageCount) image_count = MIN(image_count, capabilities->maxImageCount);
    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .pNext = is_mutable ? &list : NULL,
        .flags = is_mutable ? VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR : 0,
        .surface = surface->handle,
        .minImageCount = image_count,
        .imageFormat = formats[0],
        .imageColorSpace = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR,
        .imageExtent = size,
        .imageArrayLayers = 1,
        .imageUsage =
            vulkan_image_usage(settings->usage | WGPUTextureUsage_CopyDst, settings->format),
        .preTransform = capabilities->supportedTransforms & VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                            ? VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR
                            : capabilities->currentTransform,
        .compositeAlpha = alpha_modes[settings->alpha_mode],
        .presentMode = present_modes[settings->present_mode],
        // Otherwise reading the texture back could miss what another window covers.
        .clipped = !(settings->usage & ~WGPUTextureUsage_RenderAttachment),
    };
    VkSwapchainKHR handle;
    VkResult result = device->vk.CreateSwapchainKHR(device->handle, &info, NULL, &handle);
    if (result != VK_SUCCESS) return result;
    swapchain->handle = handle;
    result =
        device->vk.GetSwapchainImagesKHR(device->handle, handle, &swapchain->image_count, NULL);
    if (swapchain->image_count > MAX_SWAPCHAIN_IMAGES) return VK_ERROR_TOO_MANY_OBJECTS;
    if (!result)
        result = device->vk.GetSwapchainImagesKHR(device->handle, handle, &swapchain->image_count,
                                                  swapchain->images);
    for (uint32_t i = 0; !result && i < swapchain->image_count; i++)
        result = semaphore_create(device, &swapchain->drawn[i]);
    for (uint32_t i = 0; !result && i < FRAMES_IN_FLIGHT; i++)
        result = semaphore_create(device, &swapchain->frames[i].acquired);
    return result;
}

static bool extent_equals(VkExtent2D a, VkExtent2D b) {
    return a.width == b.width && a.height == b.height;
}

// Leaves a swapchain of the size nearest to the settings that the window allows.
static VkResult swapchain_refresh(WGPUSurface surface) {
    Swapchain *old = surface->swapchain;
    if (old && !old->is_suboptimal && !old->is_outdated) return VK_SUCCESS;
    VkSurfaceCapabilitiesKHR capabilities;
    VkResult result = surface->instance->vk.GetPhysicalDeviceSurfaceCapabilitiesKHR(
        surface->settings.device->physical->handle, surface->handle, &capabilities);
    if (result != VK_SUCCESS) return result;
    VkExtent2D size = surface->settings.size, least = capabilities.minImageExtent,
               most = capabilities.maxImageExtent;
    size.width = MIN(MAX(size.width, least.width), most.width);
    size.height = MIN(MAX(size.height, least.height), most.height);
    if (!size.width || !size.height) return VK_ERROR_OUT_OF_DATE_KHR; // minimised
    // A driver may call every swapchain suboptimal, so only a new size is worth a new one.
    if (old && !old->is_outdated && extent_equals(old->size, size)) return VK_SUCCESS;
    swapchain_destroy(surface);
    result = swapchain_create(surface, &capabilities, size);
    if (result != VK_SUCCESS) swapchain_destroy(surface);
    return result;
}

static VkResult swapchain_note(WGPUSurface surface, VkResult result) {
    surface->swapchain->is_suboptimal = result == VK_SUBOPTIMAL_KHR;
    surface->swapchain->is_outdated |= result < VK_SUCCESS;
    if (result == VK_ERROR_DEVICE_LOST) vulkan_require(surface->settings.device, result);
    return result;
}

static VkResult swapchain_try_acquire(WGPUSurface surface) {
    VkResult result = swapchain_refresh(surface);
    if (result != VK_SUCCESS) return result;
    WGPUDevice device = surface->settings.device;
    Swapchain *swapchain = surface->swapchain;
    timeline_wait(device, swapchain->frames[swapchain->frame_index].serial, FOREVER);
    return swapchain_note(
        surface, device->vk.AcquireNextImageKHR(device->handle, swapchain->handle, acquire_timeout,
                                                swapchain->frames[swapchain->frame_index].acquired,
                                                VK_NULL_HANDLE, &swapchain->image_index));
}

WGPUSurfaceGetCurrentTextureStatus swapchain_acquire(WGPUSurface surface, SwapchainImage *image) {
    VkResult result = swapchain_try_acquire(surface);
    if (result == VK_ERROR_OUT_OF_DATE_KHR) result = swapchain_try_acquire(surface);
    switch (result) {
    case VK_SUCCESS:
    case VK_SUBOPTIMAL_KHR: break;
    case VK_TIMEOUT:
    case VK_NOT_READY: return WGPUSurfaceGetCurrentTextureStatus_Timeout;
    case VK_ERROR_OUT_OF_DATE_KHR: return WGPUSurfaceGetCurrentTextureStatus_Outdated;
    default:
        instance_log(surface->instance, SHEAF_LOG_WARNING, "getCurrentTexture: %s is lost (%s).",
                     NAME(surface), vulkan_result_name(result));
        return WGPUSurfaceGetCurrentTextureStatus_Lost;
    }

    WGPUDevice device = surface->settings.device;
    Swapchain *swapchain = surface->swapchain;
    mutex_lock(&device->queue.lock);
    recorder_wait_for_image(device, swapchain->frames[swapchain->frame_index].acquired);
    mutex_unlock(&device->queue.lock);
    bool fits = extent_equals(swapchain->size, surface->settings.size);
    *image = (SwapchainImage){swapchain->images[swapchain->image_index], swapchain->size,
                              fits && swapchain->has_view_formats};
    return fits && result == VK_SUCCESS ? WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal
                                        : WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal;
}

bool swapchain_present(WGPUSurface surface) {
    WGPUDevice device = surface->settings.device;
    Swapchain *swapchain = surface->swapchain;
    VkPresentInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .waitSemaphoreCount = 1,
        .pWaitSemaphores = &swapchain->drawn[swapchain->image_index],
        .swapchainCount = 1,
        .pSwapchains = &swapchain->handle,
        .pImageIndices = &swapchain->image_index,
    };
    mutex_lock(&device->queue.lock);
    // The program may have destroyed the texture, but the image still has to go back.
    surface->image->handle = swapchain->images[swapchain->image_index];
    VkQueue queue = recorder_prepare_present(device, surface->image, *info.pWaitSemaphores);
    VkResult result = queue ? device->vk.QueuePresentKHR(queue, &info) : VK_ERROR_DEVICE_LOST;
    swapchain->frames[swapchain->frame_index].serial = device->timeline->submitted;
    mutex_unlock(&device->queue.lock);
    swapchain->frame_index = (swapchain->frame_index + 1) % FRAMES_IN_FLIGHT;
    return swapchain_note(surface, result) >= VK_SUCCESS || result == VK_ERROR_OUT_OF_DATE_KHR;
}
