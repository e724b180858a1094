// The first failure of an API call. A zeroed Error holds none.
//
// Validation reads as a flat list of rules, `if (broken) return fail(error, ...)`, so a message is
// formatted only on failure. A message names the object, the value, the rule and the fix.
#pragma once

#include "base/text.h"

#include <inttypes.h>
#include <webgpu/webgpu.h>

typedef struct {
    WGPUErrorType type;
    Text message;
    // Where the message quotes the earlier failure that led to this one. Zero if there was none.
    uint32_t cause_offset;
} Error;

COLD PRINTF_LIKE(3) void error_set(Error *error, WGPUErrorType type, const char *format, ...);

// Each is false, and does nothing when `error` already holds a failure.
#define fail(error, ...) (error_set(error, WGPUErrorType_Validation, __VA_ARGS__), false)
#define fail_out_of_memory(error, ...) \
    (error_set(error, WGPUErrorType_OutOfMemory, __VA_ARGS__), false)
#define fail_host_memory(error) fail_out_of_memory(error, "The host ran out of memory.")
#define fail_internal(error, ...) (error_set(error, WGPUErrorType_Internal, __VA_ARGS__), false)

// Puts text, such as the call or member at fault, in front of the message.
COLD PRINTF_LIKE(2) void error_prefix(Error *error, const char *format, ...);
// Never empty.
WGPUStringView error_message(const Error *error);
void error_finish(Error *error);

// Gives a string its real length. The null string becomes the empty one.
WGPUStringView string_view_resolve(WGPUStringView string);

// For a value that the header's enum lacks.
#define fail_unknown(error, member, value) \
    fail(error, "The %s is %#x, which its enum does not have.", member, (unsigned)(value))

static inline WGPUStringView string_view_of(const char *string) {
    return string_view_resolve((WGPUStringView){string, WGPU_STRLEN});
}
