// A WGSL file, read and checked.
#pragma once

#include "console.h"

#include <sheaf/wgsl.h>

typedef struct {
    const char *name; // for messages
    char *file;
    WGPUStringView source; // the file without its byte order mark; a NUL follows
    sheaf_wgsl_module *module;
    const sheaf_wgsl_reflection *reflection;
} Shader;

// Prints every diagnostic. Only a shader that loaded needs shader_finish.
Status shader_load(Shader *shader, const char *path);
void shader_finish(Shader *shader);

// Prints a message of the library, with the file's name and with colour.
void shader_print_diagnostic(const Shader *shader, const char *formatted);
// Prints "FILE:LINE:COLUMN: hint: MESSAGE", or the same for an error.
void shader_report(const Shader *shader, sheaf_wgsl_span span, Style style, const char *message);

// Ends the run when there is no such entry point.
const sheaf_wgsl_entry_point *shader_find_entry_point(const Shader *shader, const char *name);
// The end of a sentence that lists the entry points.
const char *shader_list_entry_points(const Shader *shader);
// The same for any names, cut short when there are many.
const char *words_list(Words names);
