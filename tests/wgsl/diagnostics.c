// The form of diagnostics: positions, excerpts, carets, notes, and odd text.
#include "fixture.h"

static void assert_formatted(const char *source, const char *expected) {
    sheaf_wgsl_options options = {.name = {"a.wgsl", WGPU_STRLEN}};
    sheaf_wgsl_module *module = sheaf_wgsl_check((WGPUStringView){source, WGPU_STRLEN}, &options);
    assert_non_null(last_diagnostic(module));
    assert_string_equal(last_diagnostic(module)->formatted, expected);
    sheaf_wgsl_free(module);
}

static void carets_line_up(void **state) {
    (void)state;
    assert_formatted("const 颜色 = 1;\r\n\tconst b = 颜色 + 未知;\r\n",
                     "a.wgsl:2:21: error: unknown name '未知'\n"
                     "    2 | \tconst b = 颜色 + 未知;\n"
                     "      | \t                 ^~~~");
    assert_formatted("const a = 1\nconst b = 2;",
                     "a.wgsl:1:12: error: expected ';', but found the keyword 'const'\n"
                     "    1 | const a = 1\n"
                     "      |            ^");
    assert_formatted("enable f16;", "a.wgsl:1:8: error: the extension 'f16' needs a device with "
                                    "the feature 'shader-f16'; add it to requiredFeatures\n"
                                    "    1 | enable f16;\n"
                                    "      |        ^~~");
}

static void notes_explain(void **state) {
    (void)state;
    assert_formatted("fn slope() -> f32 { return dpdx(1.0); }\n"
                     "@fragment fn main(@location(0) x: f32) {\n"
                     "  let y = x * 2;\n"
                     "  if y > 0 { _ = slope(); }\n"
                     "}",
                     "a.wgsl:1:28: error: dpdx must only be called from uniform control flow; call "
                     "it before the branch, or add @diagnostic(off, derivative_uniformity)\n"
                     "    1 | fn slope() -> f32 { return dpdx(1.0); }\n"
                     "      |                            ^~~~~~~~~\n"
                     "a.wgsl:4:18: note: it is reached through this call of 'slope'\n"
                     "    4 |   if y > 0 { _ = slope(); }\n"
                     "      |                  ^~~~~~~\n"
                     "a.wgsl:4:6: note: control flow depends on this value\n"
                     "    4 |   if y > 0 { _ = slope(); }\n"
                     "      |      ^~~~~\n"
                     "a.wgsl:2:32: note: 'x' may differ between invocations\n"
                     "    2 | @fragment fn main(@location(0) x: f32) {\n"
                     "      |                                ^");
    assert_formatted(
        "fn f(t: texture_3d<u32>) {\n_ = textureLoad(t, 0); }",
        "a.wgsl:2:5: error: no overload of textureLoad takes (texture_3d<u32>, AbstractInt)\n"
        "    2 | _ = textureLoad(t, 0); }\n"
        "      |     ^~~~~~~~~~~~~~~~~\n"
        "a.wgsl: note: it takes textureLoad(texture, coords: vec3<i32 or u32>, level: i32 or u32)");
    assert_formatted("const a = pow(1u, 2);",
                     "a.wgsl:1:11: error: no overload of pow takes (u32, AbstractInt)\n"
                     "    1 | const a = pow(1u, 2);\n"
                     "      |           ^~~~~~~~~~\n"
                     "a.wgsl: note: it takes pow(T, T); T is S or vecN<S>; S is f32 or f16");
}

static void every_line_break_counts(void **state) {
    (void)state;
    // U+200E is blank, but no line break.
    sheaf_wgsl_module *module =
        check("//a\n//b\r\n//c\r//d\v//e\f//f\xC2\x85//g\u2028//h\u2029\u200E?");
    const sheaf_wgsl_diagnostic *error = last_diagnostic(module);
    assert_int_equal(error->type, WGPUCompilationMessageType_Error);
    assert_int_equal(error->position.line, 9);
    assert_int_equal(error->position.column, 4);
    assert_int_equal(error->span.length, 1);
    assert_int_equal(sheaf_wgsl_locate(module, (sheaf_wgsl_span){10, 1}).line, 3);
    sheaf_wgsl_free(module);
}

static void bad_characters_are_named(void **state) {
    (void)state;
#define CASE(source, message) \
    { {source, sizeof(source) - 1}, message }
    static const struct {
        WGPUStringView source;
        const char *message;
    } cases[] = {
        CASE("\uFEFF;", "invalid character U+FEFF (byte order mark); remove it"),
        CASE("const\u00A0a",
             "invalid character U+00A0 (no-break space); did you mean a plain space?"),
        CASE("const a = 1；", "invalid character '；' (U+FF1B, full-width); did you mean ';'?"),
        CASE("const a = \u22121;",
             "invalid character '\u2212' (U+2212, minus sign); did you mean '-'?"),
        CASE("// \0\n", "invalid control character U+0000; remove it"),
        CASE(";\0", "invalid control character U+0000; remove it"),
        CASE("/* \xD6\xD0 */", "byte 0xD6 is not valid UTF-8; save the file as UTF-8"),
        CASE("// \xED\xA0\x80", "byte 0xED is not valid UTF-8; save the file as UTF-8"),
        CASE("const a\xE4\xB8", "byte 0xE4 is not valid UTF-8; save the file as UTF-8"),
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sheaf_wgsl_module *module = sheaf_wgsl_check(cases[i].source, NULL);
        assert_string_equal(last_diagnostic(module)->message, cases[i].message);
        sheaf_wgsl_free(module);
    }
    assert_formatted("/* \x1B[2J */ %s",
                     "a.wgsl:1:12: error: expected a declaration (fn, var, const, override, "
                     "struct, alias or const_assert), but found '%'\n"
                     "    1 | /* ?[2J */ %s\n"
                     "      |            ^");
}

static void long_lines_and_names_are_trimmed(void **state) {
    (void)state;
    Text name = {0}, source = {0};
    for (int i = 0; i < 5000; i++) text_append_string(&name, "名");
    for (int i = 0; i < 9; i++)
        text_format(&source, "fn %s%d() { %s%d(); }", name.data, i, name.data, (i + 1) % 9);
    sheaf_wgsl_options options = {.name = {name.data, name.length}};
    sheaf_wgsl_module *module =
        sheaf_wgsl_check((WGPUStringView){source.data, source.length}, &options);
    const char *formatted = last_diagnostic(module)->formatted;
    assert_non_null(strstr(formatted, "名...' depends on itself"));
    assert_in_range(strlen(formatted), 1000, 4000);
    assert_null(strchr(formatted, '?'));
    sheaf_wgsl_free(module);
    text_finish(&name);
    text_finish(&source);
}

static void warnings_are_capped_and_come_first(void **state) {
    (void)state;
    Text source = {0};
    for (int i = 0; i < 100; i++) text_format(&source, "diagnostic(off, rule%d);\n", i);
    text_append_string(&source, "?");
    sheaf_wgsl_module *module = check(source.data);
    size_t count;
    const sheaf_wgsl_diagnostic *diagnostics = sheaf_wgsl_diagnostics(module, &count);
    assert_int_equal(count, 33);
    assert_int_equal(diagnostics[31].type, WGPUCompilationMessageType_Warning);
    assert_int_equal(diagnostics[32].type, WGPUCompilationMessageType_Error);
    assert_null(sheaf_wgsl_reflect(module));
    sheaf_wgsl_free(module);
    text_finish(&source);
}

static void no_source_is_an_empty_module(void **state) {
    (void)state;
    sheaf_wgsl_module *module = check(NULL);
    assert_int_equal(reflect(module)->entry_point_count, 0);
    sheaf_wgsl_free(module);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(carets_line_up),
        cmocka_unit_test(notes_explain),
        cmocka_unit_test(every_line_break_counts),
        cmocka_unit_test(bad_characters_are_named),
        cmocka_unit_test(long_lines_and_names_are_trimmed),
        cmocka_unit_test(warnings_are_capped_and_come_first),
        cmocka_unit_test(no_source_is_an_empty_module),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
