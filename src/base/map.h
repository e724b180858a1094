// An open-addressed hash table of pointers to values that hold their own keys.
// A zeroed Map is empty and lives on the heap; set `arena` first to keep it there instead.
#pragma once

#include "base/arena.h"

typedef struct {
    uint64_t hash;
    void *value; // NULL in an empty slot
} MapSlot;

typedef struct {
    MapSlot *slots;
    uint32_t count, capacity;
    Arena *arena;
} Map;

typedef bool (*MapMatches)(const void *value, const void *key);

uint64_t hash_bytes(const void *data, size_t size);

// Inline, so that `matches` is a direct call.
static inline void *map_find(const Map *map, uint64_t hash, MapMatches matches, const void *key) {
    if (!map->capacity) return NULL;
    uint32_t mask = map->capacity - 1;
    for (uint32_t i = (uint32_t)hash & mask; map->slots[i].value; i = (i + 1) & mask)
        if (map->slots[i].hash == hash && matches(map->slots[i].value, key))
            return map->slots[i].value;
    return NULL;
}

// Returns false when memory runs out.
bool map_insert(Map *map, uint64_t hash, void *value);
// Does nothing when `value` is absent.
void map_remove(Map *map, uint64_t hash, const void *value);
void map_finish(Map *map);
