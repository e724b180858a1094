// Hands out aligned ranges of blocks that it never touches, in constant time.
//
// Free ranges are kept in bins by size, four to each power of two, and merge with free neighbours.
// A zeroed Heap is empty.
#pragma once

#include "base/common.h"

typedef struct Range {
    void *block;
    uint64_t offset, size;
    bool is_free;
    struct Range *before, *after;  // its neighbours in the block
    struct Range *previous, *next; // in its bin
} Range;

enum { HEAP_BIN_COUNT = 256 };

typedef struct {
    uint64_t filled[HEAP_BIN_COUNT / 64];
    Range *bins[HEAP_BIN_COUNT];
    Range *spare; // a list of structs that merging left over, kept until a block is removed
} Heap;

// Returns the block's one free range, or NULL when memory runs out.
Range *heap_add_block(Heap *heap, void *block, uint64_t size);
// `whole` is free and spans its block.
void heap_remove_block(Heap *heap, Range *whole);

// A free range that has room, or NULL.
Range *heap_find(const Heap *heap, uint64_t size, uint64_t alignment);
// Takes a part of such a range. Returns NULL when memory runs out.
Range *heap_take(Heap *heap, Range *found, uint64_t size, uint64_t alignment);
// Returns the free range that it became part of.
Range *heap_give_back(Heap *heap, Range *range);

static inline bool range_spans_block(const Range *range) {
    return !range->before && !range->after;
}
