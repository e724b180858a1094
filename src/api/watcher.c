// The device's own thread, started when first needed. It sleeps in the driver until the GPU
// advances, then runs spontaneous callbacks and submits work that was held back to be merged.
#include "api/device.h"
#include "api/future.h"
#include "vulkan/recorder.h"
#include "vulkan/timeline.h"

static void watcher_follow(WGPUDevice device) {
    for (;;) {
        Serial completed = timeline_poll(device);
        bool is_deferred = device->recorder->is_deferred;
        if (is_deferred) {
            queue_lock(device);
            is_deferred = device->recorder->is_deferred && recorder_submit(device->recorder);
            queue_unlock(device);
        }
        if (device->failure) device_lose_to_failure(device);
        if ((!futures_advance(device->instance, device) && !is_deferred) || device->is_lost) return;
        timeline_wait(device, completed + 1, FOREVER);
    }
}

static void *watcher_run(void *argument) {
    WGPUDevice device = argument;
    mutex_lock(&device->watcher.lock);
    while (!device->watcher.is_stopped) {
        if (!device->watcher.is_wanted) {
            condition_wait(&device->watcher.wake, &device->watcher.lock, FOREVER);
            continue;
        }
        device->watcher.is_wanted = false;
        mutex_unlock(&device->watcher.lock);
        watcher_follow(device);
        mutex_lock(&device->watcher.lock);
    }
    mutex_unlock(&device->watcher.lock);
    object_release(device);
    return NULL;
}

void watcher_wake(WGPUDevice device) {
    mutex_lock(&device->watcher.lock);
    if (!device->watcher.is_running && !device->watcher.is_stopped) {
        object_retain(device);
        device->watcher.is_running = thread_start(&device->watcher.thread, watcher_run, device);
        if (!device->watcher.is_running) object_release(device);
    }
    bool has_thread = device->watcher.is_running;
    device->watcher.is_wanted = true;
    mutex_unlock(&device->watcher.lock);
    if (has_thread)
        condition_wake_all(&device->watcher.wake);
    else
        watcher_follow(device);
}

void watcher_stop(WGPUDevice device) {
    mutex_lock(&device->watcher.lock);
    bool is_running = device->watcher.is_running;
    device->watcher.is_running = false;
    device->watcher.is_stopped = true;
    mutex_unlock(&device->watcher.lock);
    condition_wake_all(&device->watcher.wake);
    if (is_running) thread_join(device->watcher.thread);
}
