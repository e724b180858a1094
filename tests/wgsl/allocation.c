// Fails each allocation of the compiler in turn. It must say so, and leak nothing.
#include "fixture.h"

#include <glob.h>

// The linker sends the library's calls here.
void *__real_malloc(size_t size), *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size), __real_free(void *memory);

static long countdown = -1; // the allocations that succeed before one fails
static long live_count;

static bool allocation_fails(void) {
    return countdown >= 0 && countdown-- == 0;
}

static void *allocation_count(void *memory) {
    live_count += memory != NULL;
    return memory;
}

void *__wrap_malloc(size_t size) {
    return allocation_fails() ? NULL : allocation_count(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return allocation_fails() ? NULL : allocation_count(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size) {
    if (!memory) return __wrap_malloc(size);
    return allocation_fails() ? NULL : __real_realloc(memory, size);
}

void __wrap_free(void *memory) {
    live_count -= memory != NULL;
    __real_free(memory);
}

// Returns whether the compiler reported that memory ran out.
static bool source_compile(const char *source) {
    sheaf_wgsl_module *module = sheaf_wgsl_check((WGPUStringView){source, WGPU_STRLEN}, NULL);
    if (!module) return true;
    const sheaf_wgsl_reflection *reflection = sheaf_wgsl_reflect(module);
    bool has_run_out = false;
    for (size_t i = 0; reflection && i < reflection->entry_point_count; i++) {
        sheaf_spirv spirv = sheaf_wgsl_compile(
            module, &(sheaf_spirv_options){.entry_point = &reflection->entry_points[i]});
        has_run_out |= spirv.status == SHEAF_SPIRV_OUT_OF_MEMORY;
        assert_true((spirv.status == SHEAF_SPIRV_SUCCESS) == (spirv.words != NULL));
        sheaf_spirv_free(&spirv);
    }
    sheaf_wgsl_free(module);
    return has_run_out;
}

static void assert_survives(const char *source) {
    long live_before = live_count;
    for (long successes = 0;; successes++) {
        countdown = successes;
        bool has_run_out = source_compile(source), has_failed = countdown < 0;
        countdown = -1;
        assert_int_equal(has_run_out, has_failed);
        assert_int_equal(live_count, live_before);
        if (has_failed) continue;
        assert_true(successes > 0);
        return;
    }
}

static void valid_shaders(void **state) {
    (void)state;
    glob_t files;
    assert_int_equal(glob("../fuzz/wgsl_seeds/*.wgsl", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        Text source = file_read(files.gl_pathv[i]);
        sheaf_wgsl_module *module = check(source.data);
        reflect(module);
        sheaf_wgsl_free(module);
        assert_survives(source.data);
        text_finish(&source);
    }
    globfree(&files);
}

// The arenas take a block at a time, so each longer source makes another stage ask for one.
static void every_stage(void **state) {
    (void)state;
    static const char *const endings[] = {"}", "x = y; }", "x /= o; }",
                                          "if i > 0 { workgroupBarrier(); } }"};
    Text start = {0};
    text_append_string(&start, "diagnostic(off, unknown); override o = 0;"
                               "@compute @workgroup_size(1) fn "
                               "main(@builtin(local_invocation_index) i: u32) { var x = 1;");
    for (int length = 0; length < 100; length++) {
        text_append_string(&start, "if x<1{x+=o+vec2(1,2).x;workgroupBarrier();}");
        for (size_t i = 0; i < COUNT_OF(endings); i++) {
            Text source = {0};
            text_format(&source, "%s%s", start.data, endings[i]);
            assert_survives(source.data);
            text_finish(&source);
        }
    }
    text_finish(&start);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(valid_shaders),
                                       cmocka_unit_test(every_stage)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
