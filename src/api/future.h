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
    bool is_cancelled;
    uint64_t id, delivering_thread;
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

static inline WGPUStringView future_cancellation_message(void) {
    return string_view_of("The instance was released, or memory ran out.");
}

// Makes the future ready, after which it may be freed at any moment. Call with no lock held.
void future_complete(Future *future);

// Both steps, for a result that is known at once.
WGPUFuture future_create_complete(WGPUInstance instance, Future *prototype, size_t size);

// Makes the future ready when the GPU passes `serial`, which may be FOREVER, or the device is lost.
// The future must hold a reference to the device.
void future_wait_for_queue(Future *future, WGPUDevice device, Serial serial);
// Makes such a future ready now, if it is still waiting.
void future_stop_waiting(WGPUInstance instance, WGPUFuture id);

// Makes ready the futures whose queues have advanced or been lost. Returns whether a spontaneous
// one still waits for work on `device`.
bool futures_advance(WGPUInstance instance, WGPUDevice device);
// For the program's last release of the instance: cancels what is pending.
void futures_close(WGPUInstance instance);

// What a callback is told: nothing on success, and otherwise the reason.
static inline WGPUStringView callback_message(const Error *error, bool is_cancelled) {
    if (is_cancelled) return future_cancellation_message();
    return error->type ? error_message(error) : (WGPUStringView){NULL, 0};
}
