// The commands of the `sheaf` tool, and the options that main.c gives them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// Exit statuses. Of several, the greatest wins.
typedef enum {
    STATUS_SUCCESS = 0,
    STATUS_BAD_SHADER = 1,
    STATUS_NO_ADAPTER = 1,
    STATUS_BAD_CALL = 2, // also a file that cannot be read or written
} Status;

typedef struct {
    const char **items;
    size_t count;
} Words;

typedef struct {
    Words files, entry_points, overrides;
    const char *output; // "-" is standard output
    const char *prefix;
    bool as_json, as_c, embeds_source;
} Options;

Status check_run(const Options *options);
Status compile_run(const Options *options);
Status info_run(const Options *options);
Status layout_run(const Options *options);
