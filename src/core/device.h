// The device, and the queue that is part of it.
//
// Locks are taken in this order: `queue.lock`, `binding_tables.lock`, then any one of the rest.
// No callback of the program's runs under any of them.
#pragma once

#include "base/array.h"
#include "core/instance.h"

#include <sheaf/compatibility.h>

// Counts the command buffers given to Vulkan. The GPU signals each as it finishes.
typedef uint64_t Serial;

struct WGPUQueueImpl {
    Object object; // its references are the device's
    // Guards all recording, and each member of another object that says "queue lock".
    Mutex lock;
    // Advances when a resource that some bind group was checked with is destroyed.
    uint64_t resource_epoch;
};

typedef struct {
    uint64_t thread;
    WGPUErrorFilter filter;
    Error error;
} ErrorScope;

// Released bind groups, by hash and by age. See src/api/group_pool.h.
typedef struct {
    SpinLock lock;
    uint32_t count, bucket_count;
    uint32_t era; // only groups created in this one are kept
    WGPUBindGroup *buckets;
    WGPUBindGroup newest, oldest;
    WGPUBindGroup unindexed; // it and all newer ones are in no bucket yet
} KeptGroups;

struct WGPUDeviceImpl {
    Object object;
    _Atomic uint32_t program_references; // together they hold one reference to `object`
    WGPUInstance instance;
    WGPUAdapter adapter;
    const PhysicalDevice *physical;
    FeatureSet features;
    WGPULimits limits;
    VkDevice handle;
    DeviceFunctions vk;

    atomic_bool is_lost, is_destroyed;
    // The first failure that the back end could not recover from. It loses the device as soon as
    // no lock is held.
    _Atomic VkResult failure;
    WGPUFuture lost_future;
    WGPUDeviceLostReason lost_reason; // both set before `is_lost`
    Phrase lost_message;

    struct {
        Mutex lock;
        ARRAY(ErrorScope) scopes; // the stacks of all threads, interleaved
        WGPUUncapturedErrorCallbackInfo uncaptured;
        uint32_t callbacks_running;
        Condition callbacks_done;
    } errors;

    struct {
        Mutex lock;
        Map map;
    } binding_tables, samplers;

    KeptGroups kept_groups;
    struct {
        SpinLock lock;
        struct CommandList *first;
        uint32_t count;
    } spare_lists;

    WGPULoggingCallbackInfo logging; // guarded by the instance's `log.lock`
    _Atomic uint64_t last_identity;
    Object *placeholders[DEVICE_CHILD_TYPE_COUNT];
    struct WGPUQueueImpl queue;

    // See src/api/watcher.c.
    struct {
        Mutex lock;
        Condition wake;
        Thread thread;
        bool is_running, is_stopped, is_wanted;
    } watcher;

    // The back end's state, each part private to its file in src/vulkan.
    struct DriverDevice *driver;
    struct Allocator *allocator;
    struct Timeline *timeline;
    struct Recorder *recorder;
};

static inline bool device_has_feature(WGPUDevice device, WGPUFeatureName feature) {
    return feature_set_has(device->features, feature);
}

static inline bool device_check_feature(Error *error, WGPUDevice device, WGPUFeatureName feature,
                                        const char *subject) {
    if (LIKELY(device_has_feature(device, feature))) return true;
    feature_explain_missing(error, feature, subject);
    return false;
}

static inline Workers *device_workers(WGPUDevice device) {
    return &device->instance->workers;
}

// A nonzero number that the device gives out only once.
static inline uint64_t device_new_identity(WGPUDevice device) {
    return atomic_fetch_add_explicit(&device->last_identity, 1, memory_order_relaxed) + 1;
}
