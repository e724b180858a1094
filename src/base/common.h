// Small helpers that every file may use.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
// Each argument is read once, since another thread may be changing it.
#define MIN(a, b) CHOOSE(a, <, b)
#define MAX(a, b) CHOOSE(a, >, b)
#define CHOOSE(a, relation, b)                            \
    __extension__({                                       \
        __typeof__((a) + (b)) pair_[] = {(a), (b)};       \
        pair_[0] relation pair_[1] ? pair_[0] : pair_[1]; \
    })
#define CONTAINER_OF(pointer, Type, member) ((Type *)((char *)(pointer)-offsetof(Type, member)))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
// For the few steps of a draw, where a call would cost as much as the work.
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define COLD __attribute__((cold, noinline))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// 2^64 over the golden ratio. Multiplying by it mixes a number into the high bits.
#define HASH_MULTIPLIER UINT64_C(0x9E3779B97F4A7C15)

// Visits the index of each set bit of a 32-bit mask, lowest first.
#define bits_for_each(index, mask)                                              \
    for (uint32_t index##_rest = (mask), index = 0;                             \
         index##_rest && (index = (uint32_t)__builtin_ctz(index##_rest), true); \
         index##_rest &= index##_rest - 1)

// `alignment` is a power of two.
static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline uint64_t divide_up(uint64_t value, uint64_t divisor) {
    return (value + divisor - 1) / divisor;
}

// Whether [offset, offset + size) lies within [0, total), with no overflow.
static inline bool range_fits(uint64_t offset, uint64_t size, uint64_t total) {
    return offset <= total && size <= total - offset;
}
