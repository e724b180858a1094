#include "core/error.h"

#include <string.h>

void error_set(Error *error, WGPUErrorType type, const char *format, ...) {
    if (error->type) return;
    error->type = type;
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&error->message, format, arguments);
    va_end(arguments);
}

void error_prefix(Error *error, const char *format, ...) {
    Text whole = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&whole, format, arguments);
    va_end(arguments);
    uint32_t prefix_length = whole.length;
    text_append(&whole, error->message.data, error->message.length);
    if (whole.truncated) {
        text_finish(&whole);
        return;
    }
    if (error->cause_offset) error->cause_offset += prefix_length;
    text_finish(&error->message);
    error->message = whole;
}

WGPUStringView error_message(const Error *error) {
    if (error->message.length) return (WGPUStringView){error->message.data, error->message.length};
    return string_view_of("The call failed, and no memory was left to say why.");
}

void error_finish(Error *error) {
    text_finish(&error->message);
    *error = (Error){0};
}

WGPUStringView string_view_resolve(WGPUStringView string) {
    if (!string.data) return (WGPUStringView){"", 0};
    if (string.length == WGPU_STRLEN) string.length = strlen(string.data);
    return string;
}
