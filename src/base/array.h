// Growable arrays, on the heap or in an arena. A zeroed array is empty.
// The macros evaluate their `array` argument more than once.
#pragma once

#include "base/arena.h"

#include <stdlib.h>

#define ARRAY(Type)               \
    struct {                      \
        Type *items;              \
        uint32_t count, capacity; \
    }

// Makes room for `needed` items in `*items`, in `arena` unless that is NULL.
bool array_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size);

#define array_reserve_in(arena, array, extra)                                                 \
    (LIKELY((size_t)(array)->count + (extra) <= (array)->capacity) ||                         \
     array_grow(arena, &(array)->items, &(array)->capacity, (size_t)(array)->count + (extra), \
                sizeof *(array)->items))

// These two return false when memory runs out, and leave the array as it was.
#define array_reserve(array, extra) array_reserve_in(NULL, array, extra)
#define array_push(array, ...) \
    (array_reserve(array, 1) ? ((array)->items[(array)->count++] = (__VA_ARGS__), true) : false)

// For arenas that jump on exhaustion.
#define array_push_in(arena, array, ...) \
    ((void)array_reserve_in(arena, array, 1), (array)->items[(array)->count++] = (__VA_ARGS__))

#define array_for_each(item, array)                            \
    for (__typeof__((array)->items + 0) item = (array)->items; \
         item && item < (array)->items + (array)->count; item++)

// For heap arrays only.
#define array_finish(array) \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)
