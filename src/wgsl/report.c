// Diagnostics in Clang's style. Nothing here runs for a shader without a fault.
// Every piece of a message has a cap, and together they keep it under 4 KB.
#include "base/text.h"
#include "wgsl/checker.h"
#include "wgsl/unicode.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_FORMATTED_SIZE = 4095,
    MAX_MESSAGE_SIZE = 900,
    MAX_NOTE_SIZE = 200,
    MAX_QUOTE_SIZE = 80,
    MAX_EXCERPT_SIZE = 120,
    EXCERPT_LEAD = 70, // kept before the caret when a line is trimmed
    MAX_SUGGESTION_SIZE = 64,
};

// Writes `text` with a '?' for each byte that is not printable UTF-8, so its length is unchanged.
static void text_sanitize(char *output, const char *text, size_t length) {
    for (size_t i = 0; i < length;) {
        uint32_t code_point, size = unicode_decode(text + i, &code_point);
        bool is_control = code_point < ' ' || (code_point >= 0x7F && code_point < 0xA0);
        if (size && i + size <= length && (!is_control || code_point == '\t')) {
            memcpy(output + i, text + i, size);
            i += size;
        } else {
            output[i] = unicode_line_break(text + i) ? ' ' : '?';
            i++;
        }
    }
}

const char *text_for_message(Checker *checker, const char *text, size_t length) {
    size_t kept = utf8_prefix_length(text, length, MAX_QUOTE_SIZE);
    char *copy = arena_new(checker->scratch, char, kept + sizeof "...");
    char terminated[MAX_QUOTE_SIZE + 1] = {0};
    memcpy(terminated, text, kept);
    text_sanitize(copy, terminated, kept);
    if (kept < length) memcpy(copy + kept, "...", sizeof "...");
    return copy;
}

const char *name_text(Checker *checker, const Name *name) {
    return text_for_message(checker, name->text, name->length);
}

const char *span_text(Checker *checker, Span span) {
    return text_for_message(checker, checker->module->source + span.offset, span.length);
}

// Positions

static sheaf_wgsl_position source_locate(const char *source, uint32_t offset) {
    uint32_t line = 1, line_start = 0;
    for (uint32_t i = 0; i < offset;) {
        uint32_t size = (int8_t)source[i] > '\r' ? 0 : unicode_line_break(source + i);
        i += size ? size : 1;
        if (size && i <= offset) {
            line++;
            line_start = i;
        }
    }
    return (sheaf_wgsl_position){line, offset - line_start + 1};
}

sheaf_wgsl_position sheaf_wgsl_locate(const sheaf_wgsl_module *module, sheaf_wgsl_span span) {
    return source_locate(module->source, MIN(span.offset, module->source_length));
}

static bool span_has_place(Span span) {
    return span.offset || span.length;
}

// Formatting

typedef struct {
    char data[MAX_FORMATTED_SIZE + 1];
    size_t length;
} Page;

PRINTF_LIKE(2) static void page_format(Page *page, const char *format, ...) {
    size_t room = sizeof page->data - page->length;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(page->data + page->length, room, format, arguments);
    va_end(arguments);
    page->length += MIN((size_t)MAX(length, 0), room - 1);
}

static void page_add_excerpt(Page *page, const sheaf_wgsl_module *module, Span span,
                             sheaf_wgsl_position position) {
    const char *source = module->source;
    uint32_t line_start = span.offset - (position.column - 1), start = line_start;
    uint32_t end = span.offset;
    uint32_t furthest = MIN(module->source_length, span.offset + 2 * MAX_EXCERPT_SIZE);
    while (end < furthest && !unicode_line_break(source + end)) end++;
    if (end - start > MAX_EXCERPT_SIZE && span.offset - start > EXCERPT_LEAD) {
        start = span.offset - EXCERPT_LEAD;
        while (start < span.offset && (source[start] & 0xC0) == 0x80) start++;
    }
    size_t length = utf8_prefix_length(source + start, end - start, MAX_EXCERPT_SIZE);
    char line[MAX_EXCERPT_SIZE + 1] = {0};
    text_sanitize(line, source + start, length);
    bool is_trimmed = start > line_start;
    page_format(page, "\n%5u | %s%s%s\n      | %s", position.line, is_trimmed ? "..." : "", line,
                start + length < end ? "..." : "", is_trimmed ? "   " : "");

    bool has_caret = false;
    for (uint32_t i = 0; i < length && start + i < span.offset + span.length;) {
        uint32_t code_point, size = unicode_decode(line + i, &code_point);
        for (uint32_t column = 0; column < unicode_width(code_point); column++) {
            bool is_inside = start + i >= span.offset;
            const char *blank = code_point == '\t' ? "\t" : " ";
            page_format(page, "%s", !is_inside ? blank : has_caret ? "~" : "^");
            has_caret |= is_inside;
        }
        i += size ? size : 1;
    }
    if (!has_caret) page_format(page, "^");
}

static sheaf_wgsl_position page_add_remark(Page *page, Checker *checker, const char *label,
                                           Remark remark) {
    const char *name = checker->module->name;
    if (*name) page_format(page, "%s:", text_for_message(checker, name, strlen(name)));
    if (!span_has_place(remark.span)) {
        page_format(page, "%s%s: %s", *name ? " " : "", label, remark.text);
        return (sheaf_wgsl_position){0};
    }
    sheaf_wgsl_position position = source_locate(checker->module->source, remark.span.offset);
    page_format(page, "%u:%u: %s: %s", position.line, position.column, label, remark.text);
    page_add_excerpt(page, checker->module, remark.span, position);
    return position;
}

sheaf_wgsl_diagnostic checker_diagnostic(Checker *checker, Severity severity, Remark remark) {
    static const struct {
        WGPUCompilationMessageType type;
        const char *label;
    } kinds[] = {
        [SEVERITY_INFO] = {WGPUCompilationMessageType_Info, "info"},
        [SEVERITY_WARNING] = {WGPUCompilationMessageType_Warning, "warning"},
        [SEVERITY_ERROR] = {WGPUCompilationMessageType_Error, "error"},
    };
    Page page = {.length = 0};
    sheaf_wgsl_position position = page_add_remark(&page, checker, kinds[severity].label, remark);
    for (uint32_t i = 0; i < checker->note_count; i++) {
        page_format(&page, "\n");
        page_add_remark(&page, checker, "note", checker->notes[i]);
    }
    checker->note_count = 0;
    return (sheaf_wgsl_diagnostic){
        .type = kinds[severity].type,
        .span = remark.span,
        .position = position,
        .message = arena_copy_string(checker->arena, remark.text, strlen(remark.text)),
        .formatted = arena_copy_string(checker->arena, page.data, page.length),
    };
}

// Reporting

static const char *message_format(Checker *checker, size_t limit, const char *format,
                                  va_list arguments) {
    char text[MAX_MESSAGE_SIZE + 2];
    int length = vsnprintf(text, sizeof text, format, arguments);
    size_t written = MIN((size_t)MAX(length, 0), sizeof text - 1);
    return arena_copy_string(checker->scratch, text, utf8_prefix_length(text, written, limit));
}

void checker_note(Checker *checker, Span span, const char *format, ...) {
    if (checker->note_count == MAX_NOTES) return;
    va_list arguments;
    va_start(arguments, format);
    checker->notes[checker->note_count++] =
        (Remark){span, message_format(checker, MAX_NOTE_SIZE, format, arguments)};
    va_end(arguments);
}

void checker_fail(Checker *checker, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    checker->error = (Remark){span, message_format(checker, MAX_MESSAGE_SIZE, format, arguments)};
    va_end(arguments);
    longjmp(*checker->escape, 1);
}

void checker_report(Checker *checker, Severity severity, Span span, const char *format, ...) {
    if (severity != SEVERITY_ERROR && checker->diagnostics.count == WGSL_MAX_WARNINGS) {
        checker->note_count = 0;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    const char *text = message_format(checker, MAX_MESSAGE_SIZE, format, arguments);
    va_end(arguments);
    if (severity == SEVERITY_ERROR) checker_fail(checker, span, "%s", text);
    sheaf_wgsl_diagnostic diagnostic = checker_diagnostic(checker, severity, (Remark){span, text});
    array_push_in(checker->arena, &checker->diagnostics, diagnostic);
}

void checker_fail_over_work(Checker *checker, Span span) {
    checker_fail(checker, span,
                 "this shader needs more constant evaluation and analysis than the limit of %d "
                 "steps plus %d for each byte of source; split it into smaller modules",
                 WGSL_BASE_WORK, WGSL_WORK_PER_BYTE);
}

// Suggestions

static char ascii_lower(char character) {
    return (char)(character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character);
}

// Edits that turn one into the other, ignoring case. Swapping neighbours is one edit.
static uint32_t edit_distance(const char *from, size_t from_length, const char *to,
                              size_t to_length) {
    uint8_t rows[3][MAX_SUGGESTION_SIZE + 1];
    for (size_t j = 0; j <= to_length; j++) rows[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= from_length; i++) {
        uint8_t *row = rows[i % 3];
        const uint8_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = (uint8_t)i;
        for (size_t j = 1; j <= to_length; j++) {
            int cost = above[j - 1] + (ascii_lower(from[i - 1]) != ascii_lower(to[j - 1]));
            cost = MIN(cost, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
                cost = MIN(cost, two_above[j - 2] + 1);
            row[j] = (uint8_t)cost;
        }
    }
    return rows[from_length % 3][to_length];
}

void suggestion_consider(Suggestion *suggestion, const char *text, size_t length) {
    const Name *name = suggestion->name;
    uint32_t allowed = (name->length + 1) / 4;
    if (length > MAX_SUGGESTION_SIZE || name->length > MAX_SUGGESTION_SIZE) return;
    if (length > name->length + allowed || name->length > length + allowed) return;
    uint32_t distance = edit_distance(name->text, name->length, text, length);
    if (distance > allowed || (suggestion->best && distance >= suggestion->best_distance)) return;
    *suggestion = (Suggestion){name, text, (uint32_t)length, distance};
}

const char *suggestion_text(Checker *checker, const Suggestion *suggestion) {
    if (!suggestion->best) return "";
    Page page = {.length = 0};
    page_format(&page, "; did you mean '%.*s'?", (int)suggestion->best_length, suggestion->best);
    return arena_copy_string(checker->scratch, page.data, page.length);
}
