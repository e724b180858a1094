#include "base/text.h"

#include "base/array.h"

#include <stdio.h>
#include <string.h>

static bool text_reserve(Text *text, size_t extra) {
    size_t needed = text->length + extra + 1;
    if (!text->truncated && needed > text->capacity)
        text->truncated = !array_grow(NULL, &text->data, &text->capacity, needed, 1);
    return !text->truncated;
}

void text_append(Text *text, const char *data, size_t length) {
    if (!length || !text_reserve(text, length)) return;
    memcpy(text->data + text->length, data, length);
    text->length += (uint32_t)length;
    text->data[text->length] = '\0';
}

void text_append_string(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

void text_format_list(Text *text, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length <= 0 || !text_reserve(text, (size_t)length)) return;
    (void)vsnprintf(text->data + text->length, (size_t)length + 1, format, arguments);
    text->length += (uint32_t)length;
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

void text_finish(Text *text) {
    free(text->data);
    *text = (Text){0};
}

size_t utf8_prefix_length(const char *data, size_t length, size_t limit) {
    if (length <= limit) return length;
    while (limit && ((unsigned char)data[limit] & 0xC0) == 0x80) limit--;
    return limit;
}
