// Every entry point of the shaders in shaders/ gives valid SPIR-V, with all options off and on.
// Between them they use every built-in function and value, type and statement. A shader that names
// the types `Real`, `Reals`, `Whole` and `Wholes` is compiled for each choice of them.
#include "base/text.h"
#include "fixture.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const aliases[] = {
    "alias Real = f32; alias Reals = f32; alias Whole = i32; alias Wholes = i32;"
    "alias Signeds = i32; alias Unsigneds = u32; alias Bools = bool;",
    "alias Real = f32; alias Reals = vec3f; alias Whole = u32; alias Wholes = vec3u;"
    "alias Signeds = vec3i; alias Unsigneds = vec3u; alias Bools = vec3<bool>;",
    "alias Real = f16; alias Reals = f16; alias Whole = u32; alias Wholes = u32;"
    "alias Signeds = i32; alias Unsigneds = u32; alias Bools = bool;",
    "alias Real = f16; alias Reals = vec4h; alias Whole = i32; alias Wholes = vec4i;"
    "alias Signeds = vec4i; alias Unsigneds = vec4u; alias Bools = vec4<bool>;",
};

static void entry_points_validate(const char *source) {
    sheaf_wgsl_module *module = source_check(source);
    const sheaf_wgsl_reflection *reflection = sheaf_wgsl_reflect(module);
    assert_true(reflection->entry_point_count > 0);
    for (size_t i = 0; i < reflection->entry_point_count * 2; i++) {
        bool on = i % 2;
        sheaf_spirv_options options = {
            .entry_point = &reflection->entry_points[i / 2],
            .writes_point_size = on,
            .clamps_frag_depth = on,
            .has_robust_buffer_access2 = on,
            .has_robust_image_access2 = on,
            .has_storage_input_output16 = on,
            .has_float_sign_fault = on,
            .has_centred_frag_coord_z = on,
            .has_centred_frag_coord_w = on,
        };
        sheaf_spirv spirv = sheaf_wgsl_compile(module, &options);
        assert_valid(&spirv);
        sheaf_spirv_free(&spirv);
    }
    sheaf_wgsl_free(module);
}

static void shader_is_valid(void **state) {
    FILE *file = fopen(*state, "r");
    assert_non_null(file);
    char *text = NULL;
    assert_true(getdelim(&text, &(size_t){0}, '\0', file) > 0);
    assert_int_equal(fclose(file), 0);
    bool is_generic = strstr(text, "Real") || strstr(text, "Whole");
    for (size_t i = 0; i < (is_generic ? COUNT_OF(aliases) : 1); i++) {
        Text source = {0};
        text_format(&source, "%s\n%s", text, is_generic ? aliases[i] : "");
        entry_points_validate(text_string(&source));
        text_finish(&source);
    }
    free(text);
}

int main(void) {
    glob_t paths;
    if (glob("shaders/*.wgsl", 0, NULL, &paths)) return 1;
    int failures = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        const struct CMUnitTest tests[] = {{.name = paths.gl_pathv[i],
                                            .test_func = shader_is_valid,
                                            .initial_state = paths.gl_pathv[i]}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    globfree(&paths);
    return failures;
}
