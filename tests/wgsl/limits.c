// Each stated limit, from both sides, and long chains that have none. All of it runs on a thread
// with the stack that the compiler promises to fit.
#include "wgsl/limits.h"

#include "fixture.h"

#include <pthread.h>
#include <stdlib.h>

// Sanitizers and unoptimised builds have much larger frames.
#if defined(__OPTIMIZE__) && !defined(SHEAF_SANITIZED)
enum { STACK_SIZE = 512 << 10 };
#else
enum { STACK_SIZE = 8 << 20 };
#endif

// `before`, then `opening` repeated, `middle`, `closing` repeated, and `after`.
// In the repeated parts, # stands for the repetition's number and ^ for the next.
typedef struct {
    const char *name;
    const char *before, *opening, *middle, *closing, *after;
    int valid_count;
    int invalid_count; // zero when there is no limit
    const char *error;
} Shape;

#define MAIN "@compute @workgroup_size(1) fn main() { var x = 1u; "
#define SYNC "if x > 0 { workgroupBarrier(); } }"

static const Shape shapes[] = {
    {"token", "const ", "a", "", "", " = 1;", WGSL_MAX_TOKEN_SIZE, WGSL_MAX_TOKEN_SIZE + 1,
     "name or number"},
    {"parentheses", MAIN "x = ", "(", "x", " + 1)", ";" SYNC, WGSL_MAX_BRACKET_DEPTH,
     WGSL_MAX_BRACKET_DEPTH + 1, "limit of 1024"},
    {"calls", MAIN "x = ", "abs(", "x", ")", ";" SYNC, WGSL_MAX_EXPRESSION_DEPTH,
     WGSL_MAX_EXPRESSION_DEPTH + 1, "limit of 256"},
    {"right operands", "override o = 1u;" MAIN "x = ", "o + (", "o", ")", ";" SYNC,
     WGSL_MAX_EXPRESSION_DEPTH, WGSL_MAX_EXPRESSION_DEPTH + 1, "limit of 256"},
    {"every precedence", MAIN "_ = ", "x > 0 || x < 1 + 2 * u32(", "true", ")", ";}", 40, 100000,
     "limit of 1024"},
    {"swizzles", MAIN "var v = vec2(x); v = v", ".yx", "", "", ";}", WGSL_MAX_EXPRESSION_DEPTH,
     100000, "limit of 256"},
    {"prefixes", MAIN "x = ", "~", "x", "", ";}", WGSL_MAX_EXPRESSION_DEPTH, 100000,
     "limit of 1024"},
    {"braces", MAIN, "for (var i = 0; i < 2; i++) { ", "x++;", "}", SYNC, WGSL_MAX_BRACE_DEPTH - 1,
     WGSL_MAX_BRACE_DEPTH, "braces are nested"},
    {"arrays", "alias T = ", "array<", "f32", ", 1>", "; @group(0) @binding(0) var<uniform> u: T;",
     WGSL_MAX_TYPE_DEPTH, WGSL_MAX_TYPE_DEPTH + 1, "type is nested"},
    {"structs", "struct S0 { a: f32 }", "struct S^ { a: S# }", "", "", "", WGSL_MAX_TYPE_DEPTH - 1,
     WGSL_MAX_TYPE_DEPTH, "type is nested"},
    {"members", "struct S {", "m#: u32,", "}", "", "const x = S().m16000;", WGSL_MAX_STRUCT_MEMBERS,
     WGSL_MAX_STRUCT_MEMBERS + 1, "more members"},
    {"parameters", "fn f(", "p#: u32,", ") {}", "", "", WGSL_MAX_PARAMETERS,
     WGSL_MAX_PARAMETERS + 1, "more parameters"},
    {"cases", "fn f() { switch 0 {", "case # {}", "default {} } }", "", "",
     WGSL_MAX_CASE_SELECTORS - 1, WGSL_MAX_CASE_SELECTORS, "more case selectors"},
    {"elements", "const a = array(", "#,", ");", "", "", WGSL_MAX_CONSTRUCTOR_ARGUMENTS,
     WGSL_MAX_CONSTRUCTOR_ARGUMENTS + 1, "more items"},
    {"work", "fn f0() {}", "fn f^() { f#(); } @fragment fn e#() { f#(); }", "", "", "", 1000, 10000,
     "more constant evaluation and analysis"},

    {"operators", MAIN "x = x", " + x", "", "", ";" SYNC, 50000, 0, NULL},
    {"override operators", "override o = true;" MAIN "_ = o", " && o", "", " && x > 0", ";}", 20000,
     0, NULL},
    {"else if", MAIN "loop {", "if x == # { x = ^; continue; } else ", "{ break; } }", "", SYNC,
     10000, 0, NULL},
    {"call chain", MAIN "f0();" SYNC, "fn f#() { f^(); }", "fn f20000() { workgroupBarrier(); }",
     "", "", 20000, 0, NULL},
    {"constant chain", "", "const c# = c^ + 1;", "const c20000 = 0; const_assert c0 == 20000;", "",
     "", 20000, 0, NULL},
    {"override chain", MAIN "x = o0; }", "override o# = o^ + 1;", "override o20000 = 0u;", "", "",
     20000, 0, NULL},
    {"pointer chain", MAIN "let p0 = &x;", "let p^ = p#;", "*p20000 = 2;", "", SYNC, 20000, 0,
     NULL},
    {"many exits", MAIN, "var v# = 0;", "loop {", "v# = 1; if x > 0 { break; }", "}" SYNC, 5000, 0,
     NULL},
    // A value of 2^25 numbers, which must be converted without visiting them all.
    {"shared constants", "const a0 = 1;", "const a^ = array(a#, a#);", "fn f() { let v = a25; }",
     "", "", 25, 0, NULL},
};

static void text_repeat(Text *text, const char *pattern, int count) {
    for (int i = 0; i < count; i++) {
        for (const char *rest = pattern; *rest;) {
            size_t plain = strcspn(rest, "#^");
            text_append(text, rest, plain);
            rest += plain;
            if (*rest) text_format(text, "%d", i + (*rest++ == '^'));
        }
    }
}

typedef struct {
    const char *source;
    Text error;
} Job;

static void *job_run(void *argument) {
    Job *job = argument;
    sheaf_wgsl_module *module = sheaf_wgsl_check((WGPUStringView){job->source, WGPU_STRLEN}, NULL);
    const sheaf_wgsl_reflection *reflection = sheaf_wgsl_reflect(module);
    if (!reflection) text_append_string(&job->error, last_diagnostic(module)->formatted);
    if (reflection && reflection->entry_point_count) {
        sheaf_spirv spirv = sheaf_wgsl_compile(
            module, &(sheaf_spirv_options){.entry_point = reflection->entry_points});
        if (spirv.status != SHEAF_SPIRV_SUCCESS) text_append_string(&job->error, spirv.error);
        sheaf_spirv_free(&spirv);
    }
    sheaf_wgsl_free(module);
    return NULL;
}

// Frees the source.
static void assert_outcome(Text *source, const char *error) {
    Job job = {.source = source->data};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    assert_int_equal(pthread_create(&thread, &attributes, job_run, &job), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    if (error ? !strstr(text_string(&job.error), error) : job.error.length)
        fail_msg("expected %s, but got: %s", error ? error : "no error", text_string(&job.error));
    text_finish(&job.error);
    text_finish(source);
}

static void assert_shape(const Shape *shape, int count, const char *error) {
    Text source = {0};
    text_append_string(&source, shape->before);
    text_repeat(&source, shape->opening, count);
    text_append_string(&source, shape->middle);
    text_repeat(&source, shape->closing, count);
    text_append_string(&source, shape->after);
    assert_outcome(&source, error);
}

static void shape_run(void **state) {
    const Shape *shape = *state;
    assert_shape(shape, shape->valid_count, NULL);
    if (shape->invalid_count) assert_shape(shape, shape->invalid_count, shape->error);
}

// The deepest expressions inside the deepest statements.
static void depths_add_up(void **state) {
    (void)state;
    for (int is_valid = 0; is_valid < 2; is_valid++) {
        int depth = is_valid ? WGSL_MAX_EXPRESSION_DEPTH : WGSL_MAX_BRACKET_DEPTH;
        Text source = {0};
        text_append_string(&source, "override o = 1u; fn f(x: u32) -> u32 { return x; }" MAIN);
        text_repeat(&source, "while x > 0 {", WGSL_MAX_BRACE_DEPTH - 1);
        text_append_string(&source, "x = ");
        text_repeat(&source, is_valid ? "f(" : "x > 0 || x < 1 + 2 * f(", depth);
        text_append_string(&source, "o");
        text_repeat(&source, ")", depth);
        text_append_string(&source, ";");
        text_repeat(&source, "}", WGSL_MAX_BRACE_DEPTH - 1);
        text_append_string(&source, SYNC);
        assert_outcome(&source, is_valid ? NULL : "limit of 256");
    }
}

static void source_size(void **state) {
    (void)state;
    char *blanks = malloc(WGSL_MAX_SOURCE_SIZE + 1);
    memset(blanks, ' ', WGSL_MAX_SOURCE_SIZE + 1);
    for (size_t extra = 0; extra < 2; extra++) {
        Text source = {0};
        text_append(&source, blanks, WGSL_MAX_SOURCE_SIZE + extra);
        assert_outcome(&source, extra ? "over the limit" : NULL);
    }
    free(blanks);
}

int main(void) {
    struct CMUnitTest tests[COUNT_OF(shapes) + 2] = {cmocka_unit_test(depths_add_up),
                                                     cmocka_unit_test(source_size)};
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        tests[i + 2] = (struct CMUnitTest){
            .name = shapes[i].name, .test_func = shape_run, .initial_state = (void *)&shapes[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
