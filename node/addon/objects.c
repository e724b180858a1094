// See objects.h.
#include "objects.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_CAPACITY = 1024,
    SLOTS_PER_SCOPE = 512, // bounds the local handles that a sweep holds
    KILOBYTES_WORTH_TELLING = 1024,
};

bool objects_grow(Objects *objects) {
    uint32_t old = objects->capacity;
    if (old > UINT32_MAX / 4) return false;
    uint32_t capacity = old ? old * 2 : FIRST_CAPACITY;
    Slot *slots = realloc(objects->slots, capacity * sizeof *slots);
    if (!slots) return false;
    objects->slots = slots;
    uint32_t *ids = realloc(objects->ids, capacity * sizeof *ids);
    if (!ids) return false;
    objects->ids = ids;
    memset(slots + old, 0, (capacity - old) * sizeof *slots);
    for (uint32_t id = MAX(old, 1); id < capacity; id++) ids[id - 1] = id;
    objects->capacity = capacity;
    return true;
}

uint32_t objects_adopt(Objects *objects, napi_env env, napi_value owner) {
    if (objects->live + 1 == objects->capacity && !objects_grow(objects)) return 0;
    uint32_t id = objects->ids[objects->live];
    if (napi_create_reference(env, owner, 0, &objects->slots[id].owner) != napi_ok) return 0;
    objects->live++;
    return id;
}

void objects_store(Objects *objects, uint32_t id, ObjectType type, void *object) {
    if (!object) return;
    Slot *slot = objects_slot(objects, id);
    if (!slot->owner || slot->object) {
        object_release(type, object);
        return;
    }
    slot->object = object;
    slot->type = type;
}

static void objects_tell_collector(Objects *objects, napi_env env) {
    if (llabs(objects->kilobytes_untold) < KILOBYTES_WORTH_TELLING) return;
    int64_t total;
    napi_adjust_external_memory(env, objects->kilobytes_untold * 1024, &total);
    objects->kilobytes_untold = 0;
}

void objects_weigh(Objects *objects, napi_env env, uint32_t id, uint32_t kilobytes) {
    Slot *slot = objects_slot(objects, id);
    if (!slot->owner) return;
    objects->kilobytes_untold += (int64_t)kilobytes - slot->kilobytes;
    objects->kilobytes_new += kilobytes;
    slot->kilobytes = kilobytes;
    objects_tell_collector(objects, env);
}

static void slot_release(Objects *objects, napi_env env, Slot *slot) {
    object_release(slot->type, slot->object);
    napi_delete_reference(env, slot->owner);
    objects->kilobytes_untold -= slot->kilobytes;
    *slot = (Slot){0};
}

void objects_sweep(Objects *objects, napi_env env) {
    uint32_t kept = 0;
    for (uint32_t first = 0; first < objects->live; first += SLOTS_PER_SCOPE) {
        napi_handle_scope scope;
        napi_open_handle_scope(env, &scope);
        for (uint32_t i = first; i < MIN(objects->live, first + SLOTS_PER_SCOPE); i++) {
            uint32_t id = objects->ids[i];
            napi_value owner = NULL;
            napi_get_reference_value(env, objects->slots[id].owner, &owner);
            if (owner) {
                objects->ids[i] = objects->ids[kept];
                objects->ids[kept++] = id;
            } else {
                slot_release(objects, env, &objects->slots[id]);
            }
        }
        napi_close_handle_scope(env, scope);
    }
    objects->live = objects->survivors = kept;
    objects->kilobytes_new = 0;
    objects_tell_collector(objects, env);
}

void objects_finish(Objects *objects, napi_env env) {
    while (objects->live)
        slot_release(objects, env, &objects->slots[objects->ids[--objects->live]]);
    free(objects->slots);
    free(objects->ids);
    *objects = (Objects){0};
}
