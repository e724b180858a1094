// Text for people: colour, aligned tables and the tool's own errors. All text is UTF-8.
#pragma once

#include "tool.h"

#include <stdint.h>
#include <stdio.h>

typedef enum {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_TYPE,
    STYLE_ERROR,
    STYLE_WARNING,
    STYLE_HINT,
} Style;

typedef struct {
    FILE *stream;
    bool has_colour;
} Console;

bool console_wants_colour(FILE *stream);
Console console_for_errors(void);
PRINTF_LIKE(3) void console_print(Console console, Style style, const char *format, ...);

PRINTF_LIKE(1) void console_error(const char *format, ...);
// Nothing is half written when this is called: output reaches its file in one last step.
PRINTF_LIKE(2) _Noreturn void console_fail(Status status, const char *format, ...);

enum { CHARACTER_INVALID = 0xFFFD };

// Steps over one character, or over one byte that is not UTF-8.
uint32_t character_read(const char **cursor);
// Replaces control characters and stray bytes, which a file's name may hold, by "?".
const char *string_printable(const char *string);

enum { TABLE_MAX_COLUMNS = 7 };

typedef struct {
    const char *text; // NULL is empty
    Style style;
} Cell;

typedef struct {
    Cell cells[TABLE_MAX_COLUMNS];
    const char *title; // when set, a line of its own that spans the columns
} Row;

// Columns are as wide as their widest cell on a terminal. One with no text is left out.
typedef struct {
    unsigned indent;
    bool is_right_aligned[TABLE_MAX_COLUMNS];
    Row *rows;
    size_t row_count;
} Table;

void table_add(Table *table, Row row);
// NULL ends the list.
void table_add_headings(Table *table, const char *const *headings);
void table_print(const Table *table, Console console);
