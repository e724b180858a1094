// Window surfaces and their swapchains. No window system's header or library is needed.
#pragma once

#include "core/resource.h"

typedef struct Swapchain Swapchain;

// A valid WGPUSurfaceConfiguration, with its defaults resolved.
typedef struct {
    WGPUDevice device;
    WGPUTextureFormat format, other_view_format;
    WGPUTextureUsage usage;
    VkExtent2D size;
    WGPUPresentMode present_mode;
    WGPUCompositeAlphaMode alpha_mode;
} SurfaceSettings;

struct WGPUSurfaceImpl {
    Object object;
    WGPUInstance instance;
    VkSurfaceKHR handle;
    Mutex lock;               // guards the rest; taken before the queue lock
    SurfaceSettings settings; // with no device while the surface is unconfigured
    Swapchain *swapchain;     // NULL while the window cannot have one
    // The program draws to `frame`. That is `image` too, unless the swapchain's images differ from
    // the settings; then it is copied there.
    WGPUTexture frame, image;
};

// Each list is in order of preference.
typedef struct {
    WGPUTextureFormat formats[6];
    WGPUPresentMode present_modes[4];
    WGPUCompositeAlphaMode alpha_modes[4];
    size_t format_count, present_mode_count, alpha_mode_count;
    WGPUTextureUsage usages;
} SurfaceOffer;

// `source` is an Xlib, XCB or Wayland one.
bool vulkan_surface_create(Error *error, WGPUSurface surface, const WGPUChainedStruct *source);
void vulkan_surface_destroy(WGPUSurface surface);
bool vulkan_surface_is_supported(WGPUSurface surface, const PhysicalDevice *physical);
bool vulkan_surface_query(Error *error, WGPUSurface surface, const PhysicalDevice *physical,
                          SurfaceOffer *offer);

typedef struct {
    VkImage handle;
    VkExtent2D size;
    bool suits_settings; // so that the program can draw to it directly
} SwapchainImage;

// The rest need the surface's lock and a device in its settings, and take the queue lock.

// Waits for an image, first making or remaking the swapchain if need be. Fills `image` on success.
WGPUSurfaceGetCurrentTextureStatus swapchain_acquire(WGPUSurface surface, SwapchainImage *image);
// Shows the surface's `image`. Returns false if the window or the device is gone.
bool swapchain_present(WGPUSurface surface);
// Waits for the GPU. No texture may still stand for one of its images.
void swapchain_destroy(WGPUSurface surface);
