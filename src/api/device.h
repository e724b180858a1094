// What the other objects need from their device.
#pragma once

#include "api/object.h"
#include "core/resource.h"

// Makes the device, with one reference for the program, from a descriptor whose features and
// limits the adapter has accepted. Returns NULL on failure. Either way it sees to the descriptor's
// lost callback.
WGPUDevice device_create(Error *error, WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor,
                         FeatureSet features, const WGPULimits *limits);
// Sees to the lost callback of a request that failed before device_create.
void device_fail_creation(WGPUInstance instance, const WGPUDeviceDescriptor *descriptor,
                          const Error *error);

// These three may run the program's callbacks, so no lock may be held.

// Sends the error to this thread's error scopes or the uncaptured-error callback, and empties it.
COLD void device_report(WGPUDevice device, Error *error);
// Only the first call has an effect.
COLD void device_lose(WGPUDevice device, WGPUDeviceLostReason reason, const char *message);
COLD void device_lose_to_failure(WGPUDevice device);
// Once the device is lost, waits until no other thread is in the uncaptured-error callback.
void device_await_error_callbacks(WGPUDevice device);

static inline void queue_lock(WGPUDevice device) {
    mutex_lock(&device->queue.lock);
}

// Also loses the device if the back end has failed.
static inline void queue_unlock(WGPUDevice device) {
    mutex_unlock(&device->queue.lock);
    if (UNLIKELY(atomic_load_explicit(&device->failure, memory_order_relaxed)))
        device_lose_to_failure(device);
}

// Has the device's own thread follow the GPU, for as long as spontaneous futures or submitted work
// wait for it. Call with no lock held.
void watcher_wake(WGPUDevice device);
void watcher_stop(WGPUDevice device, bool is_last_chance);

// Call before allocating GPU memory. Frees what the GPU is done with, if much has piled up.
void queue_tidy(WGPUDevice device);
// Call after that allocation has failed. If memory ran out, waits for the GPU to let go of what is
// destroyed, empties the error, and returns true, so that the caller may try once more.
COLD bool queue_reclaim(Error *error, WGPUDevice device);
// Marks a buffer or texture destroyed, under the queue lock. Returns false if it already was.
bool resource_mark_destroyed(Resource *resource);

// For objects that are costly to make. A lost device reports no error, so nobody sees this one.
static inline bool device_check_alive(Error *error, WGPUDevice device) {
    return LIKELY(!atomic_load_explicit(&device->is_lost, memory_order_relaxed)) ||
           fail(error, "The device is lost.");
}
