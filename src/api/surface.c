// Surfaces, by the header's article on them.
//
// Nothing is released or reported under a surface's lock, since either can run a callback.
#include "api/surface.h"

#include "api/texture.h"
#include "core/enum_names.h"
#include "vulkan/texture.h"

bool surface_check(Error *error, WGPUInstance instance, WGPUSurface surface) {
    if (surface->instance != instance)
        return fail(error, "%s belongs to another instance. Create it on the one that uses it.",
                    NAME(surface));
    return object_check(error, NULL, surface, "surface");
}

static bool surface_open(Error *error, WGPUSurface surface, const WGPUChainedStruct *chain) {
    const void *xlib = NULL, *xcb = NULL, *wayland = NULL, *foreign[3] = {0};
    const ChainLink links[] = {
        {WGPUSType_SurfaceSourceXlibWindow, &xlib},
        {WGPUSType_SurfaceSourceXCBWindow, &xcb},
        {WGPUSType_SurfaceSourceWaylandSurface, &wayland},
        {WGPUSType_SurfaceSourceMetalLayer, &foreign[0]},
        {WGPUSType_SurfaceSourceWindowsHWND, &foreign[1]},
        {WGPUSType_SurfaceSourceAndroidNativeWindow, &foreign[2]},
    };
    if (!chain_read(error, chain, "WGPUSurfaceDescriptor", links, COUNT_OF(links))) return false;
    if (!chain || chain->next)
        return fail(
            error,
            "The descriptor must chain exactly one source, such as a WGPUSurfaceSourceXlibWindow.");
    if (!xlib && !xcb && !wayland)
        return fail(error,
                    "The source is %s, but Sheaf presents only through Xlib, XCB and Wayland.",
                    s_type_name(chain->sType));
    return vulkan_surface_create(error, surface, chain);
}

WGPUSurface wgpuInstanceCreateSurface(WGPUInstance instance,
                                      const WGPUSurfaceDescriptor *descriptor) {
    static const WGPUSurfaceDescriptor empty;
    if (!descriptor) descriptor = &empty;
    WGPUSurface surface = object_create(NULL, OBJECT_SURFACE, sizeof *surface, descriptor->label);
    if (!surface) return NULL;
    surface->instance = object_retain(instance);
    Error error = {0};
    if (!surface_open(&error, surface, descriptor->nextInChain)) {
        object_invalidate(surface, &error, "createSurface");
        instance_log(instance, SHEAF_LOG_ERROR, "%s", error_message(&error).data);
        error_finish(&error);
    }
    return surface;
}

void surface_finish(WGPUSurface surface) {
    wgpuSurfaceUnconfigure(surface);
    vulkan_surface_destroy(surface);
    object_release(surface->instance);
}

WGPUStatus wgpuSurfaceGetCapabilities(WGPUSurface surface, WGPUAdapter adapter,
                                      WGPUSurfaceCapabilities *capabilities) {
    Error error = {0};
    SurfaceOffer *offer = malloc(sizeof *offer);
    if (!(offer || fail_host_memory(&error)) ||
        !chain_check_empty(&error, capabilities->nextInChain, "WGPUSurfaceCapabilities") ||
        !surface_check(&error, adapter->instance, surface) ||
        !vulkan_surface_query(&error, surface, adapter->physical, offer)) {
        free(offer);
        instance_log_error(surface->instance, &error, "getCapabilities");
        return WGPUStatus_Error;
    }
    *capabilities = (WGPUSurfaceCapabilities){
        .usages = offer->usages,
        .formatCount = offer->format_count,
        .formats = offer->formats,
        .presentModeCount = offer->present_mode_count,
        .presentModes = offer->present_modes,
        .alphaModeCount = offer->alpha_mode_count,
        .alphaModes = offer->alpha_modes,
    };
    return WGPUStatus_Success;
}

void wgpuSurfaceCapabilitiesFreeMembers(WGPUSurfaceCapabilities capabilities) {
    if (capabilities.formats) free(CONTAINER_OF(capabilities.formats, SurfaceOffer, formats));
}

// Configuration

static WGPUTextureDescriptor frame_descriptor(const SurfaceSettings *settings) {
    return (WGPUTextureDescriptor){
        .usage = settings->usage,
        .size = {settings->size.width, settings->size.height, 1},
        .format = settings->format,
        .mipLevelCount = 1,
        .sampleCount = 1,
        .viewFormatCount = settings->other_view_format != 0,
        .viewFormats = &settings->other_view_format,
    };
}

// The header's enums are all 32 bits wide.
static bool offer_check(Error *error, const char *member, const char *name, uint32_t value,
                        const void *offered, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (((const uint32_t *)offered)[i] == value) return true;
    return fail(error,
                "The surface does not offer the %s %s. Choose one that getCapabilities lists.",
                member, name);
}

static bool color_management_check(Error *error, const WGPUChainedStruct *chain) {
    const void *link = NULL;
    if (!chain_read(error, chain, "WGPUSurfaceConfiguration",
                    &(ChainLink){WGPUSType_SurfaceColorManagement, &link}, 1))
        return false;
    const WGPUSurfaceColorManagement *color = link;
    if (color && (color->colorSpace != WGPUPredefinedColorSpace_SRGB ||
                  color->toneMappingMode != WGPUToneMappingMode_Standard))
        return fail(error,
                    "The color space is %s with %s tone mapping, but Sheaf presents only srgb with "
                    "standard.",
                    predefined_color_space_name(color->colorSpace),
                    tone_mapping_mode_name(color->toneMappingMode));
    return true;
}

static bool settings_read(Error *error, WGPUSurface surface, const WGPUSurfaceConfiguration *config,
                          SurfaceSettings *settings) {
    WGPUDevice device = config->device;
    SurfaceOffer offer;
    if (!color_management_check(error, config->nextInChain) ||
        !surface_check(error, device->instance, surface) || !device_check_alive(error, device) ||
        !vulkan_surface_query(error, surface, device->physical, &offer))
        return false;
    *settings = (SurfaceSettings){
        .device = device,
        .format = config->format,
        .usage = config->usage,
        .size = {config->width, config->height},
        .present_mode = config->presentMode ? config->presentMode : WGPUPresentMode_Fifo,
        .alpha_mode = config->alphaMode ? config->alphaMode : offer.alpha_modes[0],
    };
    if (config->usage & ~offer.usages)
        return fail(error, "The surface does not offer the usage %s. Keep to %s.",
                    texture_usage_phrase(config->usage & ~offer.usages).text,
                    texture_usage_phrase(offer.usages).text);
    WGPUTextureDescriptor descriptor = frame_descriptor(settings);
    descriptor.viewFormatCount = config->viewFormatCount;
    descriptor.viewFormats = config->viewFormats;
    settings->other_view_format = texture_other_view_format(&descriptor);
    return offer_check(error, "presentMode", present_mode_name(settings->present_mode),
                       settings->present_mode, offer.present_modes, offer.present_mode_count) &&
           offer_check(error, "alphaMode", composite_alpha_mode_name(settings->alpha_mode),
                       settings->alpha_mode, offer.alpha_modes, offer.alpha_mode_count) &&
           offer_check(error, "format", texture_format_name(settings->format), settings->format,
                       offer.formats, offer.format_count) &&
           texture_descriptor_check(error, device, &descriptor);
}

// What a surface has let go of, to be released once it is unlocked.
typedef struct {
    WGPUTexture frame, image;
} Frame;

static Frame surface_end_frame(WGPUSurface surface) {
    Frame ended = {surface->frame, surface->image};
    if (!ended.frame) return ended;
    Mutex *queue = &surface->settings.device->queue.lock;
    mutex_lock(queue);
    texture_destroy(ended.frame);
    if (ended.image) texture_destroy(ended.image);
    mutex_unlock(queue);
    surface->frame = surface->image = NULL;
    return ended;
}

static void frame_release(Frame frame) {
    if (frame.frame) {
        // Unlocking is what loses a device that has failed meanwhile.
        queue_lock(frame.frame->resource.object.device);
        queue_unlock(frame.frame->resource.object.device);
    }
    object_release(frame.frame);
    object_release(frame.image);
}

static void surface_apply(WGPUSurface surface, SurfaceSettings settings) {
    if (settings.device) wgpuDeviceAddRef(settings.device);
    mutex_lock(&surface->lock);
    Frame ended = surface_end_frame(surface);
    swapchain_destroy(surface);
    WGPUDevice previous = surface->settings.device;
    surface->settings = settings;
    mutex_unlock(&surface->lock);
    frame_release(ended);
    if (previous) wgpuDeviceRelease(previous);
}

void wgpuSurfaceUnconfigure(WGPUSurface surface) {
    surface_apply(surface, (SurfaceSettings){0});
}

void wgpuSurfaceConfigure(WGPUSurface surface, const WGPUSurfaceConfiguration *config) {
    Error error = {0};
    SurfaceSettings settings;
    if (!config || !config->device) {
        (void)fail(&error, "The configuration has no device. Set the one that will draw.");
        instance_log_error(surface->instance, &error, "configure");
    } else if (settings_read(&error, surface, config, &settings)) {
        surface_apply(surface, settings);
        return;
    } else {
        error_prefix(&error, "configure on %s: ", NAME(surface));
        device_report(config->device, &error);
    }
    wgpuSurfaceUnconfigure(surface);
}

// Frames

static bool surface_wrap_image(Error *error, WGPUSurface surface, const SwapchainImage *image) {
    WGPUTextureDescriptor descriptor = frame_descriptor(&surface->settings);
    if (!image->suits_settings) {
        descriptor.usage = WGPUTextureUsage_CopyDst;
        descriptor.size = (WGPUExtent3D){image->size.width, image->size.height, 1};
        descriptor.viewFormatCount = 0;
    }
    surface->image = texture_create(error, surface->settings.device, &descriptor);
    if (!surface->image || error->type) return false;
    surface->image->is_surface_texture = true;
    surface->image->handle = image->handle;
    return true;
}

// With no image to show it in, the frame is an invalid texture.
static WGPUTexture surface_create_frame(Error *error, WGPUSurface surface,
                                        const SwapchainImage *image) {
    bool is_shown = image && surface_wrap_image(error, surface, image);
    if (is_shown && image->suits_settings) return object_retain(surface->image);
    WGPUTextureDescriptor descriptor = frame_descriptor(&surface->settings);
    WGPUTexture frame = texture_create(error, surface->settings.device, &descriptor);
    if (!frame) return NULL;
    if (!is_shown) (void)fail_host_memory(error);
    if (!error->type) {
        frame->usage |= WGPUTextureUsage_CopySrc;
        vulkan_texture_create(error, frame);
        frame->usage = descriptor.usage;
    }
    if (error->type) object_invalidate(frame, error, "getCurrentTexture");
    return frame;
}

void wgpuSurfaceGetCurrentTexture(WGPUSurface surface, WGPUSurfaceTexture *result) {
    result->texture = NULL;
    result->status = WGPUSurfaceGetCurrentTextureStatus_Error;
    Error error = {0};
    mutex_lock(&surface->lock);
    WGPUDevice device = surface->settings.device;
    if (!chain_check_empty(&error, result->nextInChain, "WGPUSurfaceTexture") ||
        !surface_check(&error, surface->instance, surface) ||
        !(device || fail(&error, "%s is not configured. Call configure first.", NAME(surface))) ||
        !(!surface->frame ||
          fail(&error, "%s has already given this frame's texture. Call present first.",
               NAME(surface)))) {
        mutex_unlock(&surface->lock);
        instance_log_error(surface->instance, &error, "getCurrentTexture");
        return;
    }

    SwapchainImage image;
    bool is_lost = device->is_lost;
    result->status = is_lost ? WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal
                             : swapchain_acquire(surface, &image);
    WGPUTexture unused = NULL;
    if (result->status <= WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal) {
        surface->frame = surface_create_frame(&error, surface, is_lost ? NULL : &image);
        result->texture = surface->frame ? object_retain(surface->frame) : NULL;
        if (!surface->frame || error.type) {
            // Nothing can be shown, and only a new swapchain takes the image back.
            unused = surface->image;
            surface->image = NULL;
            swapchain_destroy(surface);
        }
        if (!surface->frame) result->status = WGPUSurfaceGetCurrentTextureStatus_Lost;
    }
    object_retain(device);
    mutex_unlock(&surface->lock);
    object_release(unused);
    if (error.type) device_report(device, &error);
    object_release(device);
}

// The two meet at their top left corners.
static void frame_copy_to_image(Frame frame) {
    WGPUDevice device = frame.frame->resource.object.device;
    WGPUExtent3D size = {MIN(frame.frame->size.width, frame.image->size.width),
                         MIN(frame.frame->size.height, frame.image->size.height), 1};
    WGPUTextureUsage usage = frame.frame->usage;
    frame.frame->usage |= WGPUTextureUsage_CopySrc;
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
    wgpuCommandEncoderCopyTextureToTexture(
        encoder, &(WGPUTexelCopyTextureInfo){.texture = frame.frame},
        &(WGPUTexelCopyTextureInfo){.texture = frame.image}, &size);
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    frame.frame->usage = usage;
    wgpuQueueSubmit(&device->queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
}

static bool texture_is_destroyed(WGPUTexture texture) {
    Mutex *queue = &texture->resource.object.device->queue.lock;
    mutex_lock(queue);
    bool is_destroyed = texture->resource.is_destroyed;
    mutex_unlock(queue);
    return is_destroyed;
}

WGPUStatus wgpuSurfacePresent(WGPUSurface surface) {
    mutex_lock(&surface->lock);
    if (surface->image && surface->image != surface->frame &&
        !texture_is_destroyed(surface->frame)) {
        Frame frame = {object_retain(surface->frame), object_retain(surface->image)};
        mutex_unlock(&surface->lock);
        frame_copy_to_image(frame);
        frame_release(frame);
        mutex_lock(&surface->lock);
    }
    bool is_shown =
        surface->image && !surface->settings.device->is_lost ? swapchain_present(surface) : true;
    Frame ended = surface_end_frame(surface);
    mutex_unlock(&surface->lock);
    frame_release(ended);
    if (!ended.frame)
        instance_log(surface->instance, SHEAF_LOG_ERROR,
                     "present: %s has no texture to show. Call getCurrentTexture first.",
                     NAME(surface));
    return ended.frame && is_shown ? WGPUStatus_Success : WGPUStatus_Error;
}
