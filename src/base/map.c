#include "base/map.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_CAPACITY = 16 };

uint64_t hash_bytes(const void *data, size_t size) {
    return XXH3_64bits(data, size);
}

static void map_place(Map *map, MapSlot slot) {
    uint32_t mask = map->capacity - 1, i = (uint32_t)slot.hash & mask;
    while (map->slots[i].value) i = (i + 1) & mask;
    map->slots[i] = slot;
}

static bool map_grow(Map *map) {
    Map old = *map;
    uint32_t capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    MapSlot *slots =
        map->arena ? arena_new(map->arena, MapSlot, capacity) : calloc(capacity, sizeof *slots);
    if (!slots) return false;
    map->slots = slots;
    map->capacity = capacity;
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value) map_place(map, old.slots[i]);
    map_finish(&old);
    return true;
}

bool map_insert(Map *map, uint64_t hash, void *value) {
    // At most half full, so probes are short and always reach an empty slot.
    if (map->count >= map->capacity / 2 && !map_grow(map)) return false;
    map_place(map, (MapSlot){hash, value});
    map->count++;
    return true;
}

void map_remove(Map *map, uint64_t hash, const void *value) {
    if (!map->capacity) return;
    uint32_t mask = map->capacity - 1, i = (uint32_t)hash & mask;
    for (; map->slots[i].value != value; i = (i + 1) & mask)
        if (!map->slots[i].value) return;
    map->slots[i].value = NULL;
    map->count--;
    // The rest of the run is placed again, so no probe stops at the new hole.
    for (i = (i + 1) & mask; map->slots[i].value; i = (i + 1) & mask) {
        MapSlot slot = map->slots[i];
        map->slots[i].value = NULL;
        map_place(map, slot);
    }
}

void map_finish(Map *map) {
    if (!map->arena) free(map->slots);
    *map = (Map){.arena = map->arena};
}
