// The table of native objects. JavaScript names an object by the index of its slot, its "id".
//
// A slot holds a weak reference to the JavaScript handle that owns it, and a sweep releases the
// slots whose owners were collected. Finalizers would wait for the event loop; a sweep does not,
// so a loop that never yields still gives memory back. A sweep may run only while the command
// stream is empty, because a pending command can name an object whose owner is gone.
#pragma once

#include "base/common.h"
#include "generated/commands.h"

#include <node_api.h>

typedef struct {
    void *object; // NULL until the command that creates it has run, or if that ran out of memory
    napi_ref owner;
    ObjectType type;
    uint32_t kilobytes; // of GPU memory, as reported to the collector
} Slot;

typedef struct {
    Slot *slots;   // id 0 means no object, and its slot stays empty
    uint32_t *ids; // every other id, with the `live` ones first
    uint32_t live, capacity;
    uint32_t survivors;       // of the last sweep
    uint64_t kilobytes_new;   // weighed since the last sweep
    int64_t kilobytes_untold; // the change that the collector has yet to hear of
} Objects;

// Call this once before anything else.
bool objects_grow(Objects *objects);
// Returns the id of a new, empty slot, or 0 when memory runs out.
uint32_t objects_adopt(Objects *objects, napi_env env, napi_value owner);
// Takes over the caller's reference to `object`.
void objects_store(Objects *objects, uint32_t id, ObjectType type, void *object);
void objects_weigh(Objects *objects, napi_env env, uint32_t id, uint32_t kilobytes);
void objects_sweep(Objects *objects, napi_env env);
void objects_finish(Objects *objects, napi_env env);

// A sweep visits every live slot, so it waits for growth in proportion.
static inline bool objects_sweep_is_due(const Objects *objects) {
    return objects->live > 2 * (uint64_t)objects->survivors + 512 ||
           objects->kilobytes_new > (uint64_t)objects->live + 8192;
}

// An unknown id gives the empty slot. The pointer lasts until the next adoption.
static inline Slot *objects_slot(const Objects *objects, uint32_t id) {
    return &objects->slots[id < objects->capacity ? id : 0];
}
