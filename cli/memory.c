#include "memory.h"

#include "console.h"

#include <search.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct Block {
    struct Block *previous;
    max_align_t data[];
} Block;

// Keeps every block reachable, so that a leak checker reports only the library's leaks.
static Block *newest_block;

void *memory_require(void *pointer) {
    if (!pointer) console_fail(STATUS_BAD_CALL, "out of memory");
    return pointer;
}

void *memory_allocate(size_t count, size_t size) {
    bool fits = count < SIZE_MAX / 2 / size;
    Block *block = memory_require(fits ? calloc(1, sizeof *block + count * size) : NULL);
    block->previous = newest_block;
    newest_block = block;
    return block->data;
}

void *memory_grow(void *items, size_t count, size_t size) {
    // The capacity is the least power of two that holds the count.
    if (count & (count - 1)) return items;
    if (!count) return memory_allocate(1, size);
    return memcpy(memory_allocate(count * 2, size), items, count * size);
}

static void key_keep(void *key) {
    (void)key;
}

void set_finish(void **tree) {
    tdestroy(*tree, key_keep);
    *tree = NULL;
}

char *string_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *string = memory_new(char, size);
    va_start(arguments, format);
    vsnprintf(string, size, format, arguments);
    va_end(arguments);
    return string;
}

char *string_join(Words words, const char *separator) {
    size_t size = 1;
    for (size_t i = 0; i < words.count; i++) size += strlen(words.items[i]) + strlen(separator);
    char *string = memory_new(char, size), *end = string;
    for (size_t i = 0; i < words.count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), words.items[i]);
    return string;
}
