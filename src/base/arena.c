#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

// Blocks double up to a cap, so small jobs stay small and large ones waste little.
enum { FIRST_BLOCK_SIZE = 4096, LARGEST_BLOCK_SIZE = 1 << 20 };

typedef struct ArenaBlock {
    struct ArenaBlock *previous;
    size_t size;
    char data[];
} ArenaBlock;

static void *arena_exhausted(Arena *arena) {
    if (arena->on_exhaustion) longjmp(*arena->on_exhaustion, 1);
    return NULL;
}

void *arena_allocate_in_new_block(Arena *arena, size_t size) {
    if (size > SIZE_MAX / 4) return arena_exhausted(arena);
    size = align_up(size, ARENA_ALIGNMENT);
    size_t usual = arena->blocks ? arena->blocks->size * 2 : FIRST_BLOCK_SIZE;
    size_t block_size = MAX(size, MIN(usual, (size_t)LARGEST_BLOCK_SIZE));
    ArenaBlock *block = malloc(sizeof *block + block_size);
    if (!block) return arena_exhausted(arena);
    *block = (ArenaBlock){.previous = arena->blocks, .size = block_size};
    arena->blocks = block;
    arena->cursor = block->data + size;
    arena->end = block->data + block_size;
    return block->data;
}

void *arena_allocate_zeroed(Arena *arena, size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) return arena_exhausted(arena);
    void *memory = arena_allocate(arena, total);
    return memory ? memset(memory, 0, total) : NULL;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *memory = arena_allocate(arena, size);
    if (memory && size) memcpy(memory, data, size);
    return memory;
}

char *arena_copy_string(Arena *arena, const char *data, size_t length) {
    char *string = arena_allocate(arena, length + 1);
    if (!string) return NULL;
    if (length) memcpy(string, data, length);
    string[length] = '\0';
    return string;
}

void arena_finish(Arena *arena) {
    for (ArenaBlock *block = arena->blocks, *previous; block; block = previous) {
        previous = block->previous;
        free(block);
    }
    *arena = (Arena){.on_exhaustion = arena->on_exhaustion};
}
