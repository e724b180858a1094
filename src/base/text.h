// A growing, NUL-terminated string on the heap. A zeroed Text is empty.
// When memory runs out it keeps what it has and sets `truncated`, so appends need no check.
#pragma once

#include "base/common.h"

#include <stdarg.h>

typedef struct {
    char *data;
    uint32_t length, capacity;
    bool truncated;
} Text;

void text_append(Text *text, const char *data, size_t length);
void text_append_string(Text *text, const char *string);
PRINTF_LIKE(2) void text_format(Text *text, const char *format, ...);
void text_format_list(Text *text, const char *format, va_list arguments);
void text_finish(Text *text);

// Never NULL.
static inline const char *text_string(const Text *text) {
    return text->data ? text->data : "";
}

// The longest prefix of `data`, of at most `limit` bytes, that splits no UTF-8 sequence.
size_t utf8_prefix_length(const char *data, size_t length, size_t limit);
