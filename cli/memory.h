// Memory that lasts until the tool exits. Running out ends the run, so callers check nothing.
#pragma once

#include "tool.h"

// Zeroed.
void *memory_allocate(size_t count, size_t size);
#define memory_new(Type, count) ((Type *)memory_allocate(count, sizeof(Type)))

// Returns `items`, or a copy, with room for one more than `count`. Start from NULL and zero.
void *memory_grow(void *items, size_t count, size_t size);
#define memory_append(items, count, ...) \
    ((items) = memory_grow(items, count, sizeof *(items)), (items)[(count)++] = (__VA_ARGS__))

// Returns what another allocator gave, unless that is NULL.
void *memory_require(void *pointer);

// Frees a tree of <search.h>, but not its keys.
void set_finish(void **tree);

PRINTF_LIKE(1) char *string_format(const char *format, ...);
char *string_join(Words words, const char *separator);
