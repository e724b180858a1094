// The instance and its adapters.
#pragma once

#include "base/map.h"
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
    bool is_closed;     // the program has released the instance
} Futures;

struct WGPUInstanceImpl {
    Object object;
    _Atomic uint32_t program_references; // together they hold one reference to `object`
    Futures futures;
    size_t timed_wait_max_count; // zero without the TimedWaitAny feature
    VkInstance handle;
    InstanceFunctions vk;
};

// What Vulkan says of one GPU, and what WebGPU can offer on it. Never changes.
typedef struct PhysicalDevice {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkDeviceSize max_allocation_size;
    uint32_t queue_family; // does graphics and compute
    bool has_robust_buffer_access2;
    FeatureSet features;
    WGPULimits limits;
} PhysicalDevice;

struct WGPUAdapterImpl {
    Object object;
    WGPUInstance instance;
    const PhysicalDevice *physical;
};

// Does nothing unless the program has set a log callback.
PRINTF_LIKE(3)
void instance_log(WGPUInstance instance, sheaf_log_level level, const char *format, ...);
