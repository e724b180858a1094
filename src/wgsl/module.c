// The public face of the checker: runs its stages, and owns the module's memory.
#include "wgsl/checker.h"

#include <string.h>

// Bytes of memory for each byte of a typical source. One block of that size serves most checks.
enum { KEPT_PER_BYTE = 10, SCRATCH_PER_BYTE = 4, SCRATCH_BASE = 12 << 10, LARGEST_GUESS = 4 << 20 };

static void arena_prepare(Arena *arena, size_t size) {
    arena->cursor = arena_allocate_in_new_block(arena, MIN(size, (size_t)LARGEST_GUESS));
}

static void module_check(Checker *checker, sheaf_wgsl_module *module, WGPUStringView source,
                         WGPUStringView name) {
    size_t length = string_view_length(source);
    arena_prepare(checker->arena, 1024 + length * KEPT_PER_BYTE);
    arena_prepare(checker->scratch, SCRATCH_BASE + length * SCRATCH_PER_BYTE);
    module->name = arena_copy_string(checker->arena, name.data, string_view_length(name));
    module->source = "";
    if (length > WGSL_MAX_SOURCE_SIZE)
        checker_fail(checker, (Span){0}, "the source has %zu bytes, over the limit of %d", length,
                     WGSL_MAX_SOURCE_SIZE);
    char *copy = arena_allocate(checker->arena, length + SOURCE_PADDING);
    if (length) memcpy(copy, source.data, length);
    memset(copy + length, 0, SOURCE_PADDING);
    module->source = copy;
    module->source_length = (uint32_t)length;
    checker->work_left = work_allowance(module);

    module_parse(checker);
    module_resolve(checker);
    module_reflect(checker, module);
    module_check_uniformity(checker);
    module->extensions = checker->extensions;
    module->type_count = checker->type_count;
    module->global_count = checker->globals.count;
    module->is_valid = true;
}

// Returns false when memory ran out. Everything that a jump must find again is the caller's.
static bool module_try_check(Checker *checker, sheaf_wgsl_module *module, WGPUStringView source,
                             WGPUStringView name) {
    jmp_buf on_exhaustion, on_error;
    checker->arena->on_exhaustion = checker->scratch->on_exhaustion = &on_exhaustion;
    checker->escape = &on_error;
    bool has_memory = true;
    if (setjmp(on_exhaustion)) {
        has_memory = false;
    } else if (setjmp(on_error)) {
        sheaf_wgsl_diagnostic error = checker_diagnostic(checker, SEVERITY_ERROR, checker->error);
        array_push_in(checker->arena, &checker->diagnostics, error);
    } else {
        module_check(checker, module, source, name);
    }
    checker->arena->on_exhaustion = checker->scratch->on_exhaustion = NULL;
    checker->escape = NULL;
    return has_memory;
}

sheaf_wgsl_module *sheaf_wgsl_check(WGPUStringView source, const sheaf_wgsl_options *options) {
    sheaf_wgsl_module *module = calloc(1, sizeof *module);
    if (!module) return NULL;
    Arena scratch = {0};
    Checker checker = {
        .module = module,
        .arena = &module->arena,
        .scratch = &scratch,
        .allowed_extensions = options ? options->extensions : SHEAF_WGSL_EXTENSION_ALL,
        .type_count = NUMERIC_TYPE_COUNT,
        .filters = {{SEVERITY_ERROR, SEVERITY_ERROR}},
    };
    bool has_memory =
        module_try_check(&checker, module, source, options ? options->name : (WGPUStringView){0});
    arena_finish(&scratch);
    if (!has_memory) {
        sheaf_wgsl_free(module);
        return NULL;
    }
    module->diagnostics.items = checker.diagnostics.items;
    module->diagnostics.count = checker.diagnostics.count;
    return module;
}

void sheaf_wgsl_free(sheaf_wgsl_module *module) {
    if (!module) return;
    arena_finish(&module->arena);
    free(module);
}

const sheaf_wgsl_diagnostic *sheaf_wgsl_diagnostics(const sheaf_wgsl_module *module,
                                                    size_t *count) {
    *count = module->diagnostics.count;
    return module->diagnostics.items;
}

const sheaf_wgsl_reflection *sheaf_wgsl_reflect(const sheaf_wgsl_module *module) {
    return module->is_valid ? &module->reflection : NULL;
}
