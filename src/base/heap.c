#include "base/heap.h"

#include <stdlib.h>

static uint32_t bin_of(uint64_t size) {
    if (size < 4) return (uint32_t)size;
    uint32_t magnitude = 63 - (uint32_t)__builtin_clzll(size);
    return magnitude * 4 + (uint32_t)(size >> (magnitude - 2) & 3);
}

static void heap_link(Heap *heap, Range *range) {
    uint32_t bin = bin_of(range->size);
    range->is_free = true;
    range->previous = NULL;
    range->next = heap->bins[bin];
    if (range->next) range->next->previous = range;
    heap->bins[bin] = range;
    heap->filled[bin / 64] |= UINT64_C(1) << (bin % 64);
}

static void heap_unlink(Heap *heap, Range *range) {
    uint32_t bin = bin_of(range->size);
    range->is_free = false;
    if (range->next) range->next->previous = range->previous;
    *(range->previous ? &range->previous->next : &heap->bins[bin]) = range->next;
    if (!heap->bins[bin]) heap->filled[bin / 64] &= ~(UINT64_C(1) << (bin % 64));
}

Range *heap_add_block(Heap *heap, void *block, uint64_t size) {
    Range *range = malloc(sizeof *range);
    if (!range) return NULL;
    *range = (Range){.block = block, .size = size};
    heap_link(heap, range);
    return range;
}

void heap_remove_block(Heap *heap, Range *whole) {
    heap_unlink(heap, whole);
    free(whole);
    for (Range *spare; (spare = heap->spare); free(spare)) heap->spare = spare->next;
}

Range *heap_find(const Heap *heap, uint64_t size, uint64_t alignment) {
    // The head of each bin is tried. From the bin after that of size + alignment, any range fits.
    for (uint32_t bin = bin_of(size); bin < HEAP_BIN_COUNT;) {
        uint64_t rest = heap->filled[bin / 64] >> (bin % 64);
        if (!rest) {
            bin = (bin / 64 + 1) * 64;
            continue;
        }
        bin += (uint32_t)__builtin_ctzll(rest);
        Range *range = heap->bins[bin++];
        if (range_fits(align_up(range->offset, alignment) - range->offset, size, range->size))
            return range;
    }
    return NULL;
}

// Cuts `size` bytes off the front of a range that is in no bin.
static Range *range_split(Heap *heap, Range *range, uint64_t size) {
    Range *front = heap->spare ? heap->spare : malloc(sizeof *front);
    if (!front) return NULL;
    if (heap->spare) heap->spare = front->next;
    *front = (Range){.block = range->block,
                     .offset = range->offset,
                     .size = size,
                     .before = range->before,
                     .after = range};
    if (front->before) front->before->after = front;
    range->before = front;
    range->offset += size;
    range->size -= size;
    return front;
}

Range *heap_take(Heap *heap, Range *found, uint64_t size, uint64_t alignment) {
    heap_unlink(heap, found);
    uint64_t gap_size = align_up(found->offset, alignment) - found->offset;
    Range *gap = gap_size ? range_split(heap, found, gap_size) : NULL;
    if (gap) heap_link(heap, gap);
    Range *taken = NULL;
    if (gap || !gap_size) taken = found->size == size ? found : range_split(heap, found, size);
    if (taken != found) heap_give_back(heap, found);
    return taken;
}

// Merges a range into the one after it.
static void range_absorb_before(Heap *heap, Range *range) {
    Range *before = range->before;
    range->offset = before->offset;
    range->size += before->size;
    range->before = before->before;
    if (range->before) range->before->after = range;
    before->next = heap->spare;
    heap->spare = before;
}

Range *heap_give_back(Heap *heap, Range *range) {
    if (range->before && range->before->is_free) {
        heap_unlink(heap, range->before);
        range_absorb_before(heap, range);
    }
    if (range->after && range->after->is_free) {
        range = range->after;
        heap_unlink(heap, range);
        range_absorb_before(heap, range);
    }
    heap_link(heap, range);
    return range;
}
