// Futures: when a callback runs, and on which thread.
#pragma once

#include "core/device.h"

typedef struct Future Future;

// Runs the program's callback and frees what the future holds, but not the future itself.
// Called exactly once, with no lock held.
typedef void (*FutureDeliver)(Future *future, bool is_cancelled);

// The first member of each kind of future.
struct Future {
    FutureDeliver deliver;
    WGPUCallbackMode mode;
    // The rest belongs to future.c.
    bool is_ready, is_cancelled;
    uint64_t id;
    WGPUInstance instance;
    FutureList *list;
    Future *previous, *next;
    WGPUDevice device; // whose queue it waits for
    Serial serial;
};

// Copies the `size` bytes of `prototype` to the heap, and stores the program's handle in `id`.
// Its maker must then pass the copy to future_complete or future_wait_for_queue, once, from any
// thread. When memory runs out, cancels the prototype at once and returns NULL.
void *future_create(WGPUInstance instance, Future *prototype, size_t size, WGPUFuture *id);

// Makes the future ready, after which it may be freed at any moment. Call with no lock held.
void future_complete(Future *future);

// Both steps, for a result that is known at once.
WGPUFuture future_create_complete(WGPUInstance instance, Future *prototype, size_t size);

// Makes the future ready when the GPU passes `serial` or the device is lost.
void future_wait_for_queue(Future *future, WGPUDevice device, Serial serial);
// Makes such a future ready now, if it is still waiting.
void future_stop_waiting(WGPUInstance instance, WGPUFuture id);

// Completes the device's spontaneous futures that are due. Returns whether any are left.
bool futures_complete_spontaneous(WGPUDevice device);
// Completes every future that waits for the queue of a device that is now lost.
void futures_abandon_queue(WGPUDevice device);
// For the program's last release of the instance: cancels what is pending.
void futures_close(WGPUInstance instance);

// What a callback is told: nothing on success, and otherwise the reason.
static inline WGPUStringView callback_message(const Error *error, bool is_cancelled) {
    static const char cancelled[] = "The instance was released first.";
    if (is_cancelled) return (WGPUStringView){cancelled, sizeof cancelled - 1};
    return error->type ? error_message(error) : (WGPUStringView){NULL, 0};
}
