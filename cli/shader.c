#include "shader.h"

#include "memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// The compiler's own limit. It also ends the reading of an endless stream.
enum { MAX_FILE_MEBIBYTES = 64 };

static Status shader_read(Shader *shader, const char *path) {
    FILE *file = strcmp(path, "-") ? fopen(path, "rb") : stdin;
    size_t size = 0, capacity = 0, limit = (size_t)MAX_FILE_MEBIBYTES << 20;
    while (file && size == capacity && size <= limit) {
        capacity = capacity ? 2 * capacity : 65536;
        if (capacity > limit) capacity = limit + 1;
        shader->file = memory_require(realloc(shader->file, capacity + 1));
        size += fread(shader->file + size, 1, capacity - size, file);
    }
    bool failed = !file || ferror(file);
    if (failed) console_error("cannot read %s: %s", shader->name, strerror(errno));
    if (file && file != stdin) fclose(file);
    if (failed) return STATUS_BAD_CALL;
    if (size > limit) {
        console_error("%s is larger than %d MiB, the limit for a shader", shader->name,
                      MAX_FILE_MEBIBYTES);
        return STATUS_BAD_SHADER;
    }

    shader->file[size] = '\0';
    if (!strncmp(shader->file, "\xFF\xFE", 2) || !strncmp(shader->file, "\xFE\xFF", 2)) {
        console_error("%s is saved as UTF-16; save it as UTF-8, which WGSL requires", shader->name);
        return STATUS_BAD_SHADER;
    }
    size_t mark = strncmp(shader->file, "\xEF\xBB\xBF", 3) ? 0 : 3;
    shader->source = (WGPUStringView){shader->file + mark, size - mark};
    return STATUS_SUCCESS;
}

static void heading_print(const Shader *shader, const char *position, Cell label) {
    Console console = console_for_errors();
    console_print(console, STYLE_STRONG, "%s:%s", shader->name, position);
    fputc(' ', stderr);
    console_print(console, label.style, "%s", label.text);
}

// Returns the rest of the line, after any "LINE:COLUMN: LABEL:" that starts it.
static const char *heading_decorate(const Shader *shader, const char *line) {
    static const Cell LABELS[] = {
        {"error:", STYLE_ERROR},
        {"warning:", STYLE_WARNING},
        {"info:", STYLE_HINT},
        {"note:", STYLE_TYPE},
    };
    int length = (int)strspn(line, "0123456789:");
    const char *word = line + length + (length && line[length] == ' ');
    for (size_t i = 0; i < COUNT_OF(LABELS); i++) {
        if (strncmp(word, LABELS[i].text, strlen(LABELS[i].text))) continue;
        heading_print(shader, string_format("%.*s", length, line), LABELS[i]);
        return word + strlen(LABELS[i].text);
    }
    return line;
}

// The file's name is added here, because the library would shorten a long one.
void shader_print_diagnostic(const Shader *shader, const char *formatted) {
    char *rest = string_format("%s", formatted);
    for (char *line; (line = strsep(&rest, "\n"));)
        fprintf(stderr, "%s\n", heading_decorate(shader, line));
}

Status shader_load(Shader *shader, const char *path) {
    *shader = (Shader){.name = strcmp(path, "-") ? string_printable(path) : "<stdin>"};
    Status status = shader_read(shader, path);
    if (status == STATUS_SUCCESS) {
        shader->module = memory_require(sheaf_wgsl_check(shader->source, NULL));
        size_t count;
        const sheaf_wgsl_diagnostic *diagnostics = sheaf_wgsl_diagnostics(shader->module, &count);
        for (size_t i = 0; i < count; i++)
            shader_print_diagnostic(shader, diagnostics[i].formatted);
        // Valid WGSL, but more often the sign of a failed export or pipe.
        if (!shader->source.length) shader_print_diagnostic(shader, "warning: the file is empty");
        shader->reflection = sheaf_wgsl_reflect(shader->module);
        if (!shader->reflection) status = STATUS_BAD_SHADER;
    }
    if (status != STATUS_SUCCESS) shader_finish(shader);
    return status;
}

void shader_finish(Shader *shader) {
    if (shader->module) sheaf_wgsl_free(shader->module);
    free(shader->file);
}

void shader_report(const Shader *shader, sheaf_wgsl_span span, Style style, const char *message) {
    sheaf_wgsl_position position = sheaf_wgsl_locate(shader->module, span);
    heading_print(shader, string_format("%u:%u:", position.line, position.column),
                  (Cell){style == STYLE_ERROR ? "error:" : "hint:", style});
    fprintf(stderr, " %s\n", message);
}

const char *words_list(Words names) {
    enum { SHOWN = 12 };
    if (!names.count) return "none";
    if (names.count <= SHOWN) return string_join(names, ", ");
    return string_format("%s and %zu more", string_join((Words){names.items, SHOWN}, ", "),
                         names.count - SHOWN);
}

const char *shader_list_entry_points(const Shader *shader) {
    Words names = {0};
    for (size_t i = 0; i < shader->reflection->entry_point_count; i++)
        memory_append(names.items, names.count, shader->reflection->entry_points[i].name);
    return words_list(names);
}

const sheaf_wgsl_entry_point *shader_find_entry_point(const Shader *shader, const char *name) {
    const sheaf_wgsl_reflection *reflection = shader->reflection;
    for (size_t i = 0; i < reflection->entry_point_count; i++)
        if (!strcmp(reflection->entry_points[i].name, name)) return &reflection->entry_points[i];
    console_fail(STATUS_BAD_CALL, "%s has no entry point named '%s'; it has %s", shader->name,
                 string_printable(name), shader_list_entry_points(shader));
}
