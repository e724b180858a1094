// Sheaf's additions to webgpu.h: logging, the list of adapters, and statistics.
#ifndef SHEAF_SHEAF_H
#define SHEAF_SHEAF_H

#include <webgpu/webgpu.h>

#ifdef __cplusplus
extern "C" {
#endif

// Such as "0.1.0".
WGPU_EXPORT const char *sheaf_version(void);

typedef enum {
    SHEAF_LOG_HINT = 1, // legal, but could be better
    SHEAF_LOG_WARNING,  // a shader's warning, or Vulkan's
    SHEAF_LOG_ERROR,    // a mistake that no device can report, or Vulkan's validation layer
} sheaf_log_level;

// May run on any thread, and must not call the API. The message lasts for the call.
typedef void (*sheaf_log_callback)(sheaf_log_level level, WGPUStringView message, void *userdata);

// Covers the instance and everything made from it. With no callback, nothing is logged.
WGPU_EXPORT void sheaf_instance_set_log_callback(WGPUInstance instance, sheaf_log_callback callback,
                                                 void *userdata);

// Stores up to `capacity` usable adapters, best first, and returns how many exist.
// The caller releases those stored.
WGPU_EXPORT size_t sheaf_instance_get_adapters(WGPUInstance instance, WGPUAdapter *adapters,
                                               size_t capacity);

// A line for each Vulkan device that cannot serve WebGPU, with the reason. When there is no
// adapter at all, it also says what to install. The text lasts as long as the instance.
WGPU_EXPORT WGPUStringView sheaf_instance_get_refusals(WGPUInstance instance);

// Reports an error to the device's error scopes, as if the API had raised it. For language
// bindings, which add calls of their own.
WGPU_EXPORT void sheaf_device_inject_error(WGPUDevice device, WGPUErrorType type,
                                           WGPUStringView message);

typedef struct {
    uint64_t memory_reserved;   // bytes held from the driver
    uint64_t memory_used;       // bytes of those given to resources
    uint64_t descriptor_sets;   // in use or waiting to be reused
    uint64_t barriers;          // recorded so far
    uint64_t queue_submissions; // made to Vulkan so far
} sheaf_statistics;

WGPU_EXPORT sheaf_statistics sheaf_device_get_statistics(WGPUDevice device);

#ifdef __cplusplus
}
#endif

#endif
