// A bump allocator whose allocations are all freed together. A zeroed Arena is empty.
#pragma once

#include "base/common.h"

#include <setjmp.h>

enum { ARENA_ALIGNMENT = 8 };

typedef struct Arena {
    char *cursor, *end;
    struct ArenaBlock *blocks;
    // When set, exhaustion jumps here instead of returning NULL. The compiler owns nothing but
    // arenas, so it recovers in one place and checks no allocation.
    jmp_buf *on_exhaustion;
} Arena;

void *arena_allocate_in_new_block(Arena *arena, size_t size);

// Uninitialised memory.
static inline void *arena_allocate(Arena *arena, size_t size) {
    // Room is a multiple of the alignment, so a size that fits still fits once rounded.
    if (UNLIKELY(size >= (uintptr_t)arena->end - (uintptr_t)arena->cursor))
        return arena_allocate_in_new_block(arena, size);
    void *memory = arena->cursor;
    arena->cursor += align_up(size, ARENA_ALIGNMENT);
    return memory;
}

void *arena_allocate_zeroed(Arena *arena, size_t count, size_t size);
#define arena_new(arena, Type, count) ((Type *)arena_allocate_zeroed(arena, count, sizeof(Type)))

void *arena_copy(Arena *arena, const void *data, size_t size);
// Adds a terminating NUL.
char *arena_copy_string(Arena *arena, const char *data, size_t length);
void arena_finish(Arena *arena);
