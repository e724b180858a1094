// The instance and its adapters.
#pragma once

#include "base/map.h"
#include "base/workers.h"
#include "core/driver.h"
#include "core/limits.h"
#include "core/object.h"

#include <sheaf/sheaf.h>

// A doubly linked queue of futures.
typedef struct {
    struct Future *first, *last;
} FutureList;

// Every future whose callback has yet to run. See src/api/future.c.
typedef struct {
    Mutex lock;
    Condition changed;
    uint64_t last_id;
    Map by_id;
    FutureList waiting; // for a queue
    FutureList ready;   // for wgpuInstanceProcessEvents
    FutureList held;    // ready, for wgpuInstanceWaitAny alone
    FutureList due;     // spontaneous ones that waited, to be delivered in order
    size_t unfinished;  // those in no list yet
    bool is_delivering; // some thread is emptying `due`
    bool is_closed;     // the program has released the instance
} Futures;

typedef enum {
    INSTANCE_DEBUG_UTILS,
    INSTANCE_SURFACE,
    INSTANCE_XLIB_SURFACE,
    INSTANCE_XCB_SURFACE,
    INSTANCE_WAYLAND_SURFACE,
    INSTANCE_EXTENSION_COUNT,
} InstanceExtension;

struct WGPUInstanceImpl {
    Object object;
    _Atomic uint32_t program_references; // together they hold one reference to `object`
    Futures futures;
    size_t timed_wait_max_count; // zero without the TimedWaitAny feature
    bool allows_multiple_devices;
    Workers workers; // they build asynchronous pipelines, and help with large copies
    struct {
        Mutex lock; // held while the callback runs, so that a replaced one is never called again
        _Atomic sheaf_log_callback callback;
        void *userdata;
    } log;

    struct {
        Mutex lock;
        struct DriverDevice *vacant; // see src/vulkan/device.c
    } driver_devices;

    // The rest never changes. With no usable Vulkan there is no handle and no physical device.
    VkInstance handle;
    InstanceFunctions vk;
    PFN_vkGetInstanceProcAddr find_function;
    VkDebugUtilsMessengerEXT messenger;
    uint32_t extensions;                     // a bit for each InstanceExtension
    struct PhysicalDevice *physical_devices; // the usable ones, best first
    uint32_t physical_device_count;
    Text refusals;
    char *spirv_folder; // where SHEAF_DUMP_SPIRV wants a copy of each module
};

static inline bool instance_has_extension(WGPUInstance instance, InstanceExtension extension) {
    return instance->extensions >> extension & 1;
}

// Vulkan's feature structs. See driver_features_link.
typedef struct {
    VkPhysicalDeviceFeatures2 base;
    VkPhysicalDeviceVulkan11Features version11;
    VkPhysicalDeviceVulkan12Features version12;
    VkPhysicalDeviceVulkan13Features version13;
    VkPhysicalDeviceRobustness2FeaturesEXT robustness2;
} DriverFeatures;

enum { VENDOR_NVIDIA = 0x10DE };

// What Vulkan says of one GPU, and what WebGPU can offer on it. Never changes.
typedef struct PhysicalDevice {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkDeviceSize max_allocation_size;
    uint32_t queue_family; // does graphics and compute
    uint32_t timestamp_bits;
    DriverFeatures driver_features;
    char driver_description[VK_MAX_DRIVER_NAME_SIZE + VK_MAX_DRIVER_INFO_SIZE];
    bool has_robust_buffer_access2, has_robust_image_access2;
    bool has_swapchain, has_mutable_swapchain;
    bool has_float_sign_fault, has_centred_frag_coord_z,
        has_centred_frag_coord_w; // see sheaf_spirv_options
    bool has_depth_alpha_fault;   // the alpha of a depth view is 0 when swizzled to another channel
    bool has_resolve_layer_fault; // a render pass resolves into layer 0, whichever is asked for
    bool has_indirect_index_fault; // indirect draws ignore the offset of the index buffer
    uint32_t subgroup_min_size, subgroup_max_size, max_workgroup_subgroups;
    // Vulkan guarantees no single format for these two.
    VkFormat stencil8_format, depth24_plus_stencil8_format;
    FeatureSet features;
    WGPULimits limits;
} PhysicalDevice;

struct WGPUAdapterImpl {
    Object object;
    WGPUInstance instance;
    const PhysicalDevice *physical;
    atomic_bool is_consumed;
};

// Does nothing unless the program has set a log callback.
PRINTF_LIKE(3)
void instance_log(WGPUInstance instance, sheaf_log_level level, const char *format, ...);
// Logs an error that no device can report, after the name of the call, and empties it.
COLD void instance_log_error(WGPUInstance instance, Error *error, const char *call);
