// A future is in the instance's map from its creation until its callback returns, so an id that is
// absent has completed. From when its maker hands it over until that callback, it is in one list.
#include "api/future.h"

#include "api/device.h"
#include "vulkan/timeline.h"

#include <string.h>

// A timed wait sleeps in the driver, where nothing else can wake it, so it looks up this often.
enum { WAIT_SLICE_NANOSECONDS = 2000000 };

static uint64_t id_hash(uint64_t id) {
    return id * HASH_MULTIPLIER >> 16;
}

static bool future_has_id(const void *future, const void *id) {
    return ((const Future *)future)->id == *(const uint64_t *)id;
}

static Future *futures_find(Futures *futures, uint64_t id) {
    return map_find(&futures->by_id, id_hash(id), future_has_id, &id);
}

static void future_move(Future *future, FutureList *list) {
    FutureList *from = future->list;
    if (from) {
        *(future->previous ? &future->previous->next : &from->first) = future->next;
        *(future->next ? &future->next->previous : &from->last) = future->previous;
    }
    future->list = list;
    if (!list) return;
    future->previous = list->last;
    future->next = NULL;
    *(list->last ? &list->last->next : &list->first) = future;
    list->last = future;
}

// Lets go of the lock while the callback runs. The caller holds a reference to the instance.
static void future_deliver(Futures *futures, Future *future) {
    future_move(future, NULL);
    future->delivering_thread = thread_identity();
    bool is_cancelled = future->is_cancelled;
    mutex_unlock(&futures->lock);
    future->deliver(future, is_cancelled);
    mutex_lock(&futures->lock);
    map_remove(&futures->by_id, id_hash(future->id), future);
    condition_wake_all(&futures->changed);
    object_release(future->instance);
    free(future);
}

static Futures *futures_lock(WGPUInstance instance) {
    // A callback may drop the last other reference.
    object_retain(instance);
    mutex_lock(&instance->futures.lock);
    return &instance->futures;
}

static void futures_unlock(WGPUInstance instance) {
    mutex_unlock(&instance->futures.lock);
    object_release(instance);
}

void *future_create(WGPUInstance instance, Future *prototype, size_t size, WGPUFuture *id) {
    Future *future = malloc(size);
    Futures *futures = &instance->futures;
    mutex_lock(&futures->lock);
    id->id = prototype->id = ++futures->last_id;
    if (future && map_insert(&futures->by_id, id_hash(id->id), future)) {
        memcpy(future, prototype, size);
        future->instance = object_retain(instance);
        futures->unfinished++;
    } else {
        free(future);
        future = NULL;
    }
    mutex_unlock(&futures->lock);
    if (!future) prototype->deliver(prototype, true);
    return future;
}

// Nothing can claim the future of a closed instance, unless it is spontaneous.
static void future_accept(Futures *futures, Future *future) {
    futures->unfinished--;
    if (futures->is_closed && future->mode != WGPUCallbackMode_AllowSpontaneous)
        future->is_cancelled = true;
}

static void future_make_ready(Futures *futures, Future *future) {
    if (future->is_cancelled || future->mode == WGPUCallbackMode_AllowSpontaneous) {
        future_deliver(futures, future);
        return;
    }
    future_move(future,
                future->mode == WGPUCallbackMode_WaitAnyOnly ? &futures->held : &futures->ready);
    condition_wake_all(&futures->changed);
}

void future_complete(Future *future) {
    WGPUInstance instance = future->instance;
    Futures *futures = futures_lock(instance);
    future_accept(futures, future);
    future_make_ready(futures, future);
    futures_unlock(instance);
}

WGPUFuture future_create_complete(WGPUInstance instance, Future *prototype, size_t size) {
    WGPUFuture id;
    Future *future = future_create(instance, prototype, size, &id);
    if (future) future_complete(future);
    return id;
}

void future_wait_for_queue(Future *future, WGPUDevice device, Serial serial) {
    WGPUInstance instance = future->instance;
    Futures *futures = futures_lock(instance);
    bool needs_watcher = future->mode == WGPUCallbackMode_AllowSpontaneous && serial != FOREVER;
    future->device = device;
    future->serial = serial;
    future_accept(futures, future);
    if (future->is_cancelled || device->is_lost)
        future_make_ready(futures, future);
    else
        future_move(future, &futures->waiting);
    condition_wake_all(&futures->changed);
    futures_unlock(instance);
    if (needs_watcher) watcher_wake(device);
}

void future_stop_waiting(WGPUInstance instance, WGPUFuture id) {
    Futures *futures = futures_lock(instance);
    Future *future = futures_find(futures, id.id);
    if (future && future->list == &futures->waiting) future_make_ready(futures, future);
    futures_unlock(instance);
}

// Returns a device that has failed and is not yet lost, with a reference, or NULL.
static WGPUDevice futures_collect(Futures *futures) {
    WGPUDevice polled = NULL, failed = NULL;
    Serial completed = 0;
    for (Future *future = futures->waiting.first, *next; future; future = next) {
        next = future->next;
        WGPUDevice device = future->device;
        // Each run of a queue's futures sees one reading, so none overtakes an earlier one.
        if (device != polled) completed = device->is_lost ? FOREVER : timeline_poll(device);
        polled = device;
        if (future->serial > completed) {
            if (device->failure && !failed) failed = object_retain(device);
        } else if (future->mode == WGPUCallbackMode_AllowSpontaneous) {
            future_move(future, &futures->due);
        } else {
            future_make_ready(futures, future);
        }
    }
    return failed;
}

bool futures_advance(WGPUInstance instance, WGPUDevice device) {
    Futures *futures = futures_lock(instance);
    WGPUDevice failed = futures_collect(futures);
    // One thread at a time, so that a mapping is reported before the work that follows it. The
    // callbacks of a lost device do not wait their turn, since the program may be about to exit.
    bool is_in_turn = !futures->is_delivering;
    if (is_in_turn || (device && device->is_lost)) {
        futures->is_delivering = true;
        while (futures->due.first) future_deliver(futures, futures->due.first);
        if (is_in_turn) futures->is_delivering = false;
    }
    const Future *future = device ? futures->waiting.first : NULL;
    while (future && (future->device != device || future->serial == FOREVER ||
                      future->mode != WGPUCallbackMode_AllowSpontaneous))
        future = future->next;
    bool has_waiting = future;
    futures_unlock(instance);
    if (failed) device_lose_to_failure(failed);
    object_release(failed);
    return has_waiting;
}

void futures_close(WGPUInstance instance) {
    Futures *futures = futures_lock(instance);
    futures->is_closed = true;
    for (uint32_t i = 0; i < futures->by_id.capacity; i++) {
        Future *future = futures->by_id.slots[i].value;
        if (future) future->is_cancelled = true;
    }
    // Pipelines that are being built cannot be interrupted.
    while (futures->unfinished) condition_wait(&futures->changed, &futures->lock, FOREVER);
    FutureList *lists[] = {&futures->due, &futures->ready, &futures->held, &futures->waiting};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        while (lists[i]->first && lists[i]->first->is_cancelled)
            future_deliver(futures, lists[i]->first);
    futures_unlock(instance);
}

void wgpuInstanceProcessEvents(WGPUInstance instance) {
    object_retain(instance);
    futures_advance(instance, NULL);
    Futures *futures = &instance->futures;
    mutex_lock(&futures->lock);
    // Futures that these callbacks create are left for the next call, so that this one ends.
    uint64_t last_id = futures->last_id;
    while (futures->ready.first && futures->ready.first->id <= last_id)
        future_deliver(futures, futures->ready.first);
    futures_unlock(instance);
}

static bool future_is_ready(const Futures *futures, const Future *future) {
    return future->list && future->list != &futures->waiting;
}

// Runs the callbacks of those that are ready. Returns whether any has completed.
static bool futures_claim(Futures *futures, WGPUFutureWaitInfo *infos, size_t count) {
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        Future *future = futures_find(futures, infos[i].future.id);
        bool is_ready = future && future_is_ready(futures, future);
        // A callback that waits for its own future must not wait for ever.
        infos[i].completed = !future || is_ready || future->delivering_thread == thread_identity();
        if (is_ready) future_deliver(futures, future);
        any |= infos[i].completed;
    }
    return any;
}

// Sleeps, without the lock, until one of the futures may have become ready.
static void futures_sleep(Futures *futures, const WGPUFutureWaitInfo *infos, size_t count,
                          uint64_t deadline) {
    const Future *soonest = NULL;
    for (size_t i = 0; i < count; i++) {
        const Future *future = futures_find(futures, infos[i].future.id);
        if (future->list == &futures->waiting &&
            future->serial < (soonest ? soonest->serial : FOREVER))
            soonest = future;
    }
    if (!soonest) {
        condition_wait(&futures->changed, &futures->lock, deadline);
        return;
    }
    WGPUDevice device = object_retain(soonest->device);
    Serial serial = soonest->serial;
    mutex_unlock(&futures->lock);
    uint64_t left = deadline - MIN(deadline, clock_now());
    timeline_wait(device, serial, MIN(left, (uint64_t)WAIT_SLICE_NANOSECONDS));
    object_release(device);
    mutex_lock(&futures->lock);
}

static bool wait_check(WGPUInstance instance, size_t count, const WGPUFutureWaitInfo *infos,
                       uint64_t timeout) {
    const char *problem = NULL;
    if (count && !infos)
        problem = "futures is NULL. Pass an array of futureCount entries.";
    else if (timeout && !instance->timed_wait_max_count)
        problem = "A timeout needs WGPUInstanceFeatureName_TimedWaitAny. Add it to the instance's "
                  "requiredFeatures, or pass a timeout of 0.";
    else if (timeout && count > instance->timed_wait_max_count)
        problem = "futureCount is above timedWaitAnyMaxCount. Raise that in the instance's "
                  "requiredLimits, or wait for fewer.";
    if (problem) instance_log(instance, SHEAF_LOG_ERROR, "wgpuInstanceWaitAny: %s", problem);
    return !problem;
}

WGPUWaitStatus wgpuInstanceWaitAny(WGPUInstance instance, size_t count, WGPUFutureWaitInfo *infos,
                                   uint64_t timeout) {
    if (!wait_check(instance, count, infos, timeout)) return WGPUWaitStatus_Error;
    if (!count) return WGPUWaitStatus_Success;
    uint64_t deadline = timeout ? clock_deadline(timeout) : 0;
    bool any = false, is_over = false;
    object_retain(instance);
    while (!is_over) {
        futures_advance(instance, NULL);
        Futures *futures = futures_lock(instance);
        any = futures_claim(futures, infos, count);
        is_over = any || !timeout || clock_now() >= deadline;
        if (!is_over) futures_sleep(futures, infos, count, deadline);
        futures_unlock(instance);
    }
    object_release(instance);
    return any ? WGPUWaitStatus_Success : WGPUWaitStatus_TimedOut;
}
