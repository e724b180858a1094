#include "console.h"

#include "memory.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

static const char *const STYLE_CODES[] = {
    [STYLE_STRONG] = "1",   [STYLE_FAINT] = "2",    [STYLE_TYPE] = "36",
    [STYLE_ERROR] = "1;31", [STYLE_WARNING] = "33", [STYLE_HINT] = "32",
};

bool console_wants_colour(FILE *stream) {
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && !(terminal && !strcmp(terminal, "dumb")) &&
           isatty(fileno(stream));
}

Console console_for_errors(void) {
    return (Console){stderr, console_wants_colour(stderr)};
}

void console_print(Console console, Style style, const char *format, ...) {
    bool is_styled = console.has_colour && style != STYLE_PLAIN;
    if (is_styled) fprintf(console.stream, "\033[%sm", STYLE_CODES[style]);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(console.stream, format, arguments);
    va_end(arguments);
    if (is_styled) fputs("\033[0m", console.stream);
}

static void error_print(const char *format, va_list arguments) {
    fputs("sheaf: ", stderr);
    console_print(console_for_errors(), STYLE_ERROR, "error:");
    fputc(' ', stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void console_error(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_print(format, arguments);
    va_end(arguments);
}

void console_fail(Status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_print(format, arguments);
    va_end(arguments);
    exit(status);
}

uint32_t character_read(const char **cursor) {
    if (!(**cursor & 0x80)) return (uint32_t) * (*cursor)++;
    wchar_t character;
    size_t length = mbrtowc(&character, *cursor, strnlen(*cursor, 4), &(mbstate_t){0});
    *cursor += length <= 4 ? length : 1;
    return length <= 4 ? (uint32_t)character : CHARACTER_INVALID;
}

const char *string_printable(const char *string) {
    char *printable = memory_new(char, strlen(string) + 1), *end = printable;
    while (*string) {
        const char *start = string;
        uint32_t character = character_read(&string);
        if (character == CHARACTER_INVALID || wcwidth((wchar_t)character) < 0)
            *end++ = '?';
        else
            end = mempcpy(end, start, (size_t)(string - start));
    }
    return printable;
}

static int string_width(const char *string) {
    int width = 0;
    // A character that the C library does not know has width -1, and is likely to take one column.
    while (string && *string) width += abs(wcwidth((wchar_t)character_read(&string)));
    return width;
}

void table_add(Table *table, Row row) {
    memory_append(table->rows, table->row_count, row);
}

void table_add_headings(Table *table, const char *const *headings) {
    Row row = {0};
    for (size_t i = 0; headings[i]; i++) row.cells[i] = (Cell){headings[i], STYLE_FAINT};
    table_add(table, row);
}

static void row_print(const Table *table, const Row *row, const int *widths, Console console) {
    // Spaces are owed until text follows them, so no line ends in a space.
    int owed = (int)table->indent;
    for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++) {
        const Cell *cell = &row->cells[i];
        int width = string_width(cell->text), slack = widths[i] > width ? widths[i] - width : 0;
        if (table->is_right_aligned[i]) owed += slack;
        if (width) {
            fprintf(console.stream, "%*s", owed, "");
            console_print(console, cell->style, "%s", cell->text);
            owed = 0;
        }
        if (!table->is_right_aligned[i]) owed += slack;
        if (widths[i]) owed += 2;
    }
}

void table_print(const Table *table, Console console) {
    // One enormous name overflows its column rather than widening every row.
    enum { WIDEST_COLUMN = 56 };
    int widths[TABLE_MAX_COLUMNS] = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++) {
            int width = string_width(table->rows[row].cells[i].text);
            if (width > widths[i]) widths[i] = width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
        }
    }
    for (size_t i = 0; i < table->row_count; i++) {
        const Row *row = &table->rows[i];
        if (row->title)
            console_print(console, *row->title ? STYLE_STRONG : STYLE_PLAIN, "%s", row->title);
        else
            row_print(table, row, widths, console);
        fputc('\n', console.stream);
    }
}
