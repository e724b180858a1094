// Runs the files in cases/, each a list of small shaders with the verdict that they must get.
// An item is one line, and goes on over the indented lines that follow it:
//
//   within TEXT             the cases below stand for the $ in TEXT
//   constants KEY=VALUE...  the cases below get these pipeline constants
//   accept CODE             no diagnostic, and every entry point compiles
//   warn MESSAGE :: CODE    valid, with a warning that contains MESSAGE
//   reject MESSAGE :: CODE  a shader-creation error that contains MESSAGE
//   refuse MESSAGE :: CODE  valid, but with a pipeline-creation error that contains MESSAGE
#include "fixture.h"

#include <glob.h>
#include <stdlib.h>

typedef struct {
    const char *frame;
    WGPUConstantEntry constants[8];
    size_t constant_count;
} Context;

// Appends the diagnostic, and returns the verdict that the shader earns.
static const char *shader_judge(const Context *context, const char *source, Text *message) {
    sheaf_wgsl_module *module = check(source);
    const sheaf_wgsl_diagnostic *diagnostic = last_diagnostic(module);
    const sheaf_wgsl_reflection *reflection = sheaf_wgsl_reflect(module);
    const char *verdict = !reflection ? "reject" : diagnostic ? "warn" : "accept";
    if (diagnostic) text_append_string(message, diagnostic->message);
    for (size_t i = 0; reflection && i < reflection->entry_point_count; i++) {
        sheaf_spirv spirv = sheaf_wgsl_compile(
            module, &(sheaf_spirv_options){.entry_point = &reflection->entry_points[i],
                                           .constants = context->constants,
                                           .constant_count = context->constant_count});
        if (spirv.status != SHEAF_SPIRV_SUCCESS) {
            verdict = spirv.status == SHEAF_SPIRV_PIPELINE_ERROR ? "refuse" : "exceed";
            text_append_string(message, spirv.error);
        }
        sheaf_spirv_free(&spirv);
    }
    sheaf_wgsl_free(module);
    return verdict;
}

static bool case_run(const Context *context, const char *expected, char *rest) {
    char *separator = strstr(rest, " :: ");
    const char *wanted = separator ? rest : "",
               *code = separator ? separator + strlen(" :: ") : rest;
    if (separator) *separator = '\0';
    const char *hole = strchr(context->frame, '$');
    assert_non_null(hole);
    Text source = {0}, message = {0};
    text_format(&source, "%.*s%s%s", (int)(hole - context->frame), context->frame, code, hole + 1);
    const char *verdict = shader_judge(context, source.data, &message);
    bool passes = !strcmp(verdict, expected) && strstr(text_string(&message), wanted) &&
                  (*wanted || !message.length);
    if (!passes)
        print_error("%s\n  expected: %s %s\n  but got: %s %s\n", code, expected, wanted, verdict,
                    text_string(&message));
    text_finish(&source);
    text_finish(&message);
    return passes;
}

static void constants_read(Context *context, char *list) {
    context->constant_count = 0;
    for (char *item; (item = strsep(&list, " ")) && *item;) {
        assert_true(context->constant_count < COUNT_OF(context->constants));
        const char *key = strsep(&item, "=");
        context->constants[context->constant_count++] =
            (WGPUConstantEntry){.key = {key, WGPU_STRLEN}, .value = strtod(item, NULL)};
    }
}

static void file_run(void **state) {
    Text file = file_read(*state);
    Context context = {.frame = "$"};
    int failures = 0;
    for (char *item = file.data, *end; (end = strchr(item, '\n')); item = end + 1) {
        while (end[1] == ' ') end = strchr(end + 1, '\n');
        *end = '\0';
        if (!*item || *item == '#') continue;
        const char *verb = strsep(&item, " ");
        if (!strcmp(verb, "within"))
            context.frame = item;
        else if (!strcmp(verb, "constants"))
            constants_read(&context, item);
        else
            failures += !case_run(&context, verb, item);
    }
    text_finish(&file);
    assert_int_equal(failures, 0);
}

int main(void) {
    glob_t files;
    if (glob("cases/*.txt", 0, NULL, &files)) return 1;
    int failures = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const struct CMUnitTest tests[] = {
            {.name = files.gl_pathv[i], .test_func = file_run, .initial_state = files.gl_pathv[i]}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    globfree(&files);
    return failures;
}
