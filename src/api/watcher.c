// The device's own thread, started when first needed. It sleeps in the driver until the GPU
// advances, then runs spontaneous callbacks and submits work that was held back to be merged.
#include "api/device.h"
#include "api/future.h"
#include "vulkan/recorder.h"
#include "vulkan/timeline.h"

// A program may exit with work held back, and the driver must not be given it while shutting down.
static struct {
    Mutex lock;
    atomic_bool is_watched;
    bool has_begun;
} process_exit;

static void process_exit_begin(void) {
    mutex_lock(&process_exit.lock);
    process_exit.has_begun = true;
    mutex_unlock(&process_exit.lock);
}

// Returns whether work is still held back.
static bool watcher_submit(WGPUDevice device) {
    if (!device->recorder->is_followed) return false;
    mutex_lock(&device->queue.lock);
    mutex_lock(&process_exit.lock);
    bool is_deferred = !process_exit.has_begun && recorder_submit_deferred(device->recorder);
    mutex_unlock(&process_exit.lock);
    mutex_unlock(&device->queue.lock);
    return is_deferred;
}

// During a burst the program's own submits hand the work over, and taking the queue lock would
// only stall them. Returns when the burst ends, or zero if there is none to stay out of.
static uint64_t watcher_find_burst(WGPUDevice device) {
    uint64_t end = device->recorder->is_followed ? device->recorder->burst_end : 0;
    return end && clock_now() < end ? end : 0;
}

static void watcher_pause(WGPUDevice device, uint64_t deadline) {
    mutex_lock(&device->watcher.lock);
    if (!device->watcher.is_wanted)
        condition_wait(&device->watcher.wake, &device->watcher.lock, deadline);
    device->watcher.is_wanted = false;
    mutex_unlock(&device->watcher.lock);
}

static void watcher_follow(WGPUDevice device) {
    for (;;) {
        Serial completed = timeline_poll(device);
        uint64_t burst_end = watcher_find_burst(device);
        bool is_deferred = burst_end || watcher_submit(device);
        if (device->failure) device_lose_to_failure(device);
        if ((!futures_advance(device->instance, device) && !is_deferred) || device->is_lost) return;
        if (burst_end)
            watcher_pause(device, burst_end);
        else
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
        if (!atomic_exchange(&process_exit.is_watched, true)) (void)atexit(process_exit_begin);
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

void watcher_stop(WGPUDevice device, bool is_last_chance) {
    mutex_lock(&device->watcher.lock);
    // A watcher that finds the device lost is left for the program to join, so that neither its
    // callbacks nor its reference outlast the program's release.
    bool must_join = device->watcher.is_running &&
                     (is_last_chance || !thread_is_current(device->watcher.thread));
    if (must_join) device->watcher.is_running = false;
    device->watcher.is_stopped = true;
    mutex_unlock(&device->watcher.lock);
    condition_wake_all(&device->watcher.wake);
    if (must_join) thread_join(device->watcher.thread);
}
