// The device's creation, loss and destruction.
#include "api/device.h"

#include "api/command_list.h"
#include "api/future.h"
#include "api/group_pool.h"
#include "vulkan/device.h"
#include "vulkan/recorder.h"
#include "vulkan/result.h"
#include "vulkan/timeline.h"

#include <stdio.h>

typedef struct {
    Future future;
    WGPUDeviceLostCallbackInfo callback;
    WGPUDevice device; // NULL when creation failed
    Phrase failure;
} LostFuture;

static void lost_future_deliver(Future *future, bool is_cancelled) {
    LostFuture *lost = (LostFuture *)future;
    WGPUDevice device = lost->device;
    WGPUDeviceLostReason reason = WGPUDeviceLostReason_CallbackCancelled;
    const char *message = future_cancellation_message().data;
    if (!is_cancelled) {
        reason = device ? device->lost_reason : WGPUDeviceLostReason_FailedCreation;
        message = device ? device->lost_message.text : lost->failure.text;
    }
    WGPUDevice visible = device && device->program_references ? device : NULL;
    if (lost->callback.callback)
        lost->callback.callback(&visible, reason, string_view_of(message), lost->callback.userdata1,
                                lost->callback.userdata2);
    object_release(device);
}

static LostFuture lost_future_prototype(const WGPUDeviceDescriptor *descriptor) {
    LostFuture lost = {.future.deliver = lost_future_deliver};
    if (descriptor) lost.callback = descriptor->deviceLostCallbackInfo;
    lost.future.mode =
        lost.callback.callback ? lost.callback.mode : WGPUCallbackMode_AllowSpontaneous;
    return lost;
}

void device_fail_creation(WGPUInstance instance, const WGPUDeviceDescriptor *descriptor,
                          const Error *error) {
    LostFuture lost = lost_future_prototype(descriptor);
    WGPUStringView message = error_message(error);
    size_t length = utf8_prefix_length(message.data, message.length, sizeof lost.failure.text - 1);
    (void)snprintf(lost.failure.text, sizeof lost.failure.text, "%.*s", (int)length, message.data);
    future_create_complete(instance, &lost.future, sizeof lost);
}

static bool device_start(Error *error, WGPUDevice device) {
    if (!device || !object_placeholders_create(device) || !allocator_create(device))
        return fail_host_memory(error);
    return vulkan_device_create(error, device) && timeline_create(error, device) &&
           recorder_create(error, device);
}

WGPUDevice device_create(Error *error, WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor,
                         FeatureSet features, const WGPULimits *limits) {
    const WGPUDeviceDescriptor defaults = WGPU_DEVICE_DESCRIPTOR_INIT;
    if (!descriptor) descriptor = &defaults;
    WGPUDevice device = object_create(NULL, OBJECT_DEVICE, sizeof *device, descriptor->label);
    if (device) {
        device->object.device = device;
        device->program_references = 1;
        device->instance = adapter->instance;
        device->adapter = object_retain(adapter);
        device->physical = adapter->physical;
        device->features = features;
        device->limits = *limits;
        device->errors.uncaptured = descriptor->uncapturedErrorCallbackInfo;
        device->queue.object = (Object){.type = OBJECT_QUEUE, .device = device};
        device->queue.resource_epoch = 1;
        object_set_label(&device->queue, descriptor->defaultQueue.label);
    }
    if (!device_start(error, device)) {
        object_release(device);
        device_fail_creation(adapter->instance, descriptor, error);
        return NULL;
    }
    LostFuture lost = lost_future_prototype(descriptor);
    lost.device = object_retain(device);
    Future *future =
        future_create(device->instance, &lost.future, sizeof lost, &device->lost_future);
    if (future) future_wait_for_queue(future, device, FOREVER);
    return device;
}

void device_finish(WGPUDevice device) {
    recorder_destroy(device);
    timeline_destroy(device);
    allocator_destroy(device);
    vulkan_device_destroy(device);
    command_lists_finish(device);
    free(device->kept_groups.buckets);
    map_finish(&device->binding_tables.map);
    array_for_each (scope, &device->errors.scopes) error_finish(&scope->error);
    array_finish(&device->errors.scopes);
    for (int type = 0; type < DEVICE_CHILD_TYPE_COUNT; type++)
        if (device->placeholders[type]) object_deallocate(device->placeholders[type]);
    free(device->queue.object.label);
    object_release(device->adapter);
}

void device_lose(WGPUDevice device, WGPUDeviceLostReason reason, const char *message) {
    mutex_lock(&device->queue.lock);
    bool is_first = !device->is_lost;
    if (is_first) {
        // Submitted work finishes first, so nothing is in flight on a lost device.
        recorder_close(device);
        vulkan_device_vacate(device);
        device->lost_reason = reason;
        (void)snprintf(device->lost_message.text, sizeof device->lost_message.text, "%s", message);
        device->is_lost = true;
    }
    mutex_unlock(&device->queue.lock);
    if (!is_first) return;
    object_retain(device);
    watcher_stop(device, false);
    group_pool_forget(device);
    device_await_error_callbacks(device);
    wgpuDeviceSetLoggingCallback(device, (WGPULoggingCallbackInfo){0});
    futures_advance(device->instance, device);
    object_release(device);
}

void device_lose_to_failure(WGPUDevice device) {
    if (device->is_lost) return;
    VkResult failure = device->failure;
    Phrase message;
    (void)snprintf(message.text, sizeof message.text, "%s (%s). Request a new adapter and device.",
                   failure == VK_ERROR_DEVICE_LOST
                       ? "The driver reset the GPU, perhaps because a shader ran too long"
                       : "The queue could not go on",
                   vulkan_result_name(failure));
    device_lose(device, WGPUDeviceLostReason_Unknown, message.text);
}

void wgpuDeviceDestroy(WGPUDevice device) {
    object_retain(device);
    device->is_destroyed = true;
    device_lose(device, WGPUDeviceLostReason_Destroyed, "The device was destroyed.");
    watcher_stop(device, true);
    allocator_close(device);
    object_release(device);
}

void wgpuDeviceAddRef(WGPUDevice device) {
    device->program_references++;
}

void wgpuDeviceRelease(WGPUDevice device) {
    if (!device || --device->program_references) return;
    wgpuDeviceDestroy(device);
    object_release(device);
}

WGPUFuture wgpuDeviceGetLostFuture(WGPUDevice device) {
    return device->lost_future;
}

sheaf_statistics sheaf_device_get_statistics(WGPUDevice device) {
    queue_lock(device);
    sheaf_statistics statistics = {
        .descriptor_sets = device->recorder->set_count,
        .barriers = device->recorder->barriers.count,
        .queue_submissions = device->timeline->submitted,
    };
    queue_unlock(device);
    timeline_poll(device);
    allocator_measure(device, &statistics);
    return statistics;
}
