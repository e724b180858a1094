#include "base/array.h"

#include <string.h>

enum { FIRST_CAPACITY = 8 };

bool array_grow(Arena *arena, void *items, uint32_t *capacity, size_t needed, size_t item_size) {
    size_t grown = MAX(needed, MAX((size_t)*capacity * 2, (size_t)FIRST_CAPACITY));
    // A size that no allocator grants reports an overflowing count as exhaustion.
    size_t size = grown > UINT32_MAX ? PTRDIFF_MAX : grown * item_size;
    void *old_items;
    memcpy(&old_items, items, sizeof old_items);
    void *new_items = arena ? arena_allocate(arena, size) : realloc(old_items, size);
    if (!new_items) return false;
    if (arena && old_items) memcpy(new_items, old_items, *capacity * item_size);
    memcpy(items, &new_items, sizeof new_items);
    *capacity = (uint32_t)grown;
    return true;
}
