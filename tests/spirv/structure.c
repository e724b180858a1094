// Guarantees that running a shader cannot show, checked in the instructions themselves.
#include "base/text.h"
#include "fixture.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

static sheaf_spirv compile_valid(const char *source, sheaf_spirv_options options) {
    sheaf_spirv spirv = source_compile(source, options);
    assert_valid(&spirv);
    return spirv;
}

static sheaf_spirv body_compile(const char *body, sheaf_spirv_options options) {
    Text source = {0};
    text_format(&source,
                "enable subgroups;"
                "@group(0) @binding(0) var<storage, read_write> io: array<u32>;"
                "@group(0) @binding(1) var image: texture_storage_2d<r32uint, read_write>;"
                "override step = 4u;"
                "fn reset(p: ptr<function, u32>) { *p = 0; }"
                "fn early(x: u32) -> u32 { if x > 1 { return 1; } return 2; }"
                "fn late(x: u32) -> u32 { return x; }"
                "@compute @workgroup_size(1) fn main() { %s }",
                body);
    sheaf_spirv spirv = compile_valid(text_string(&source), options);
    text_finish(&source);
    return spirv;
}

static size_t body_count(const char *body, sheaf_spirv_options options, SpvOp op, uint32_t index,
                         int64_t word) {
    sheaf_spirv spirv = body_compile(body, options);
    size_t count = spirv_count(&spirv, op, index, word);
    sheaf_spirv_free(&spirv);
    return count;
}

static size_t body_count_all(const char *body, SpvOp op) {
    return body_count(body, (sheaf_spirv_options){0}, op, 0, ANY_WORD);
}

// None of these loops converts a bool, so an OpSelect is the carry of an iteration count.
static void loops_check(const char *const *loops, size_t count, bool is_counted) {
    for (size_t i = 0; i < count; i++)
        if (body_count_all(loops[i], SpvOpSelect) != is_counted) fail_msg("%s", loops[i]);
}

static void finite_loops_are_not_counted(void **state) {
    (void)state;
    static const char *const loops[] = {
        "for (var i = 0u; i < io[0]; i++) { io[0]++; }",
        "for (var i = 0u; io[0] > i; i = i + 3) { if io[1] > 0 { continue; } }",
        "for (var i = 9; i >= 0; i--) {}",
        "for (var i = io[0]; i != 7; i += 5) {}",
        "for (var i = io[0]; i < 1000; i += step) {}",
        "for (var i = io[0]; i <= 0xfffffffb; i += 4) {}",
        "for (var i = io[0]; i > io[1]; i >>= 1) {}",
        "for (var i = i32(io[0]); i >= 1; i /= 2) {}",
        "for (var i = 0u; i < io[0] && io[1] > 0; i++) {}",
        "var i = 0u; while i < io[0] { io[1] += i; i++; }",
        "var i = 0u; loop { if !(i < io[0]) { break; } continuing { i = i + 1; } }",
        "var i = 0u; loop { if i < io[0] {} else { break; } continuing { i = i + 1; } }",
        "var i = 0u; loop { continuing { i++; break if i >= io[0]; } }",
        "loop { io[0]++; break; }",
    };
    loops_check(loops, COUNT_OF(loops), false);
}

static void loops_that_may_not_end_are_counted(void **state) {
    (void)state;
    static const char *const loops[] = {
        "while io[0] > 0 {}",
        "for (var i = 0u; i <= io[0]; i++) {}",
        "for (var i = 0u; i <= 0xffffffff; i++) {}",
        "for (var i = 9u; i >= 0; i--) {}",
        "for (var i = 0u; i != io[0]; i++) { io[0]++; }",
        "for (var i = 0u; i != 7; i += 2) {}",
        "for (var i = 0u; i < io[0]; i += 2) {}",
        "for (var i = 0u; i <= 0xfffffffc; i += 4) {}",
        "for (var i = 0u; i < 9; i += 0) {}",
        "for (var i = 0u; i < 9; i += io[0]) {}",
        "for (var i = 0u; i < 9; i *= 2) {}",
        "for (var i = i32(io[0]); i != 0; i >>= 1) {}",
        "for (var i = 0u; i < 9; i++) { i = 0; }",
        "for (var i = 0u; i < 9; i++) { reset(&i); }",
        "var i = 0u; let p = &i; for (; i < 9; i++) { *p = 0; }",
        "for (var i = 0u; i < 9 || io[0] > 0; i++) {}",
        "for (var i = 0f; i < 1e30; i += 1) {}",
        "var i = 0u; while i < 9 { if io[0] > 0 { continue; } i++; }",
        "var i = 0u; while i < 9 { if io[0] > 0 { i++; } }",
        "loop { var i = 0u; continuing { i++; break if i >= 9; } }",
    };
    loops_check(loops, COUNT_OF(loops), true);
}

static void guards_are_left_out_only_where_needless(void **state) {
    (void)state;
    sheaf_spirv_options robust = {.has_robust_buffer_access2 = true,
                                  .has_robust_image_access2 = true};
    const char *indexing = "var a: array<u32, 4>; a[io[0]] = textureLoad(image, vec2(1)).x;";
    assert_int_equal(
        body_count(indexing, (sheaf_spirv_options){0}, SpvOpExtInst, 4, GLSLstd450UMin), 3);
    assert_int_equal(body_count(indexing, robust, SpvOpExtInst, 4, GLSLstd450UMin), 1);
    assert_int_equal(body_count_all("io[0] = io[0] / 3 % step;", SpvOpSelect), 0);
    assert_int_equal(body_count_all("let zero = 0u; io[0] /= zero;", SpvOpSelect), 1);
    assert_int_equal(body_count_all("io[0] = io[0] << 31;", SpvOpBitwiseAnd), 0);
    assert_int_equal(body_count_all("let far = 32u; io[0] <<= far;", SpvOpBitwiseAnd), 1);
    assert_int_equal(body_count_all("io[0] = u32(i32(io[0]) % 3);", SpvOpSRem), 0);
}

// How many extended instructions have the highest u32 as their second argument.
static size_t lifted_count(const char *body) {
    sheaf_spirv spirv = body_compile(body, (sheaf_spirv_options){0});
    size_t count = 0;
    for (size_t i = 3; i < spirv.word_count; i++)
        if (spirv.words[i] == UINT32_MAX && (spirv.words[i - 3] & SpvOpCodeMask) == SpvOpConstant)
            count += spirv_count(&spirv, SpvOpExtInst, 6, spirv.words[i - 1]);
    sheaf_spirv_free(&spirv);
    return count;
}

static void counters_in_range_are_not_clamped(void **state) {
    (void)state;
    static const struct {
        const char *header, *body;
        bool is_lifted;
    } loops[] = {
        {"var i = 0; i < 4; i++", "a[i] = 1;", true},
        {"var i: u32; i <= step - 1; i = i + 3", "if io[0] > 0 { io[1] = a[i]; }", true},
        {"var i = 0; i <= 4; i++", "a[i] = 1;", false},
        {"var i = -1; i < 4; i++", "a[i] = 1;", false},
        {"var i = i32(io[0]); i < 4; i++", "a[i] = 1;", false},
        {"var i = 0u; i < io[0]; i++", "a[i] = 1;", false},
        {"var i = 0; i < 4; i += -1", "a[i] = 1;", false},
        {"var i = 0; i < 4; i--", "a[i] = 1;", false},
        {"var i = 3; i < 4; i += 0x7fffffff", "a[i] = 1;", false},
        {"var i = 0; i < 4; i++", "var i = 9; a[i] = 1;", false},
        {"var i = 0; i < 4; i++", "io[0] = vec2u(a[0])[i];", false},
        {"var i = 0; i < 4; i++", "i = 9; a[i] = 1; break;", false},
        {"var i = 0; i < 4; i++", "i += 9; a[i] = 1;", false},
        {"var i = 0; a[i] < 9 && i < 4; i++", "", false},
    };
    for (size_t i = 0; i < COUNT_OF(loops); i++) {
        Text body = {0};
        text_format(&body, "var a: array<u32, 4>; for (%s) { %s }", loops[i].header, loops[i].body);
        if (lifted_count(text_string(&body)) != loops[i].is_lifted) fail_msg("%s", body.data);
        text_finish(&body);
    }
}

static size_t coherent_count(const char *body) {
    return body_count(body, (sheaf_spirv_options){0}, SpvOpDecorate, 2, SpvDecorationCoherent);
}

static void memory_is_coherent_only_around_barriers(void **state) {
    (void)state;
    assert_int_equal(coherent_count("io[0] = 1; _ = image; workgroupBarrier();"), 0);
    assert_int_equal(coherent_count("io[0] = 1; _ = image; storageBarrier();"), 1);
    assert_int_equal(coherent_count("io[0] = 1; _ = image; storageBarrier(); textureBarrier();"),
                     2);
}

static void invocations_meet_again_after_an_early_return(void **state) {
    (void)state;
    assert_int_equal(body_count_all("io[0] = early(io[0]);", SpvOpSwitch), 1);
    assert_int_equal(body_count_all("io[0] = late(io[0]);", SpvOpSwitch), 0);
}

static void functions_are_emitted_once_for_each_shape(void **state) {
    (void)state;
    enum { MAIN_AND_ENTRY = 2 };
    assert_int_equal(body_count_all("return; io[0] = late(1);", SpvOpFunction), MAIN_AND_ENTRY);
    assert_int_equal(body_count_all("var a: u32; var b: u32; var c: array<u32, 2>;"
                                    "reset(&a); reset(&b); reset(&c[0]); reset(&c[io[0]]);",
                                    SpvOpFunction),
                     MAIN_AND_ENTRY + 2);
}

static void driver_faults_are_avoided(void **state) {
    (void)state;
    const char *signs = "io[0] = u32(abs(-f32(io[0])));";
    sheaf_spirv_options faulty = {.has_float_sign_fault = true};
    assert_int_equal(body_count_all(signs, SpvOpFNegate), 1);
    assert_int_equal(body_count(signs, faulty, SpvOpFNegate, 0, ANY_WORD), 0);
    assert_int_equal(body_count(signs, faulty, SpvOpExtInst, 4, GLSLstd450FAbs), 0);
    assert_int_equal(
        body_count_all("io[0] = subgroupMin(subgroupMax(io[0]));", SpvOpGroupNonUniformUMin), 0);
}

static void options_shape_the_interface(void **state) {
    (void)state;
    const char *vertex = "enable f16;"
                         "@group(2) @binding(700) var<uniform> place: vec4f;"
                         "struct Out { @builtin(position) place: vec4f, @location(0) shade: f16 }"
                         "@vertex fn main() -> Out { return Out(place, 1); }";
    sheaf_spirv_options options = {.binding_numbers = (uint32_t[]){77},
                                   .writes_point_size = true,
                                   .has_storage_input_output16 = true};
    for (size_t on = 0; on < 2; on++) {
        sheaf_spirv spirv = compile_valid(vertex, on ? options : (sheaf_spirv_options){0});
        assert_int_equal(spirv_count(&spirv, SpvOpDecorate, 3, on ? 77 : 700), 1);
        assert_int_equal(spirv_count(&spirv, SpvOpDecorate, 2, SpvDecorationBuiltIn), 1 + on);
        assert_int_equal(spirv_count(&spirv, SpvOpCapability, 1, SpvCapabilityStorageInputOutput16),
                         on);
        sheaf_spirv_free(&spirv);
    }
}

static void failures_say_why(void **state) {
    (void)state;
    const char *source = "override size: u32; @compute @workgroup_size(size) fn main() {}";
    sheaf_spirv spirv = source_compile(source, (sheaf_spirv_options){0});
    assert_int_equal(spirv.status, SHEAF_SPIRV_PIPELINE_ERROR);
    assert_non_null(strstr(spirv.error, "size"));
    assert_null(spirv.words);
    sheaf_spirv_free(&spirv);

    sheaf_wgsl_module *module = source_check(source), *other = source_check(source);
    const sheaf_wgsl_entry_point *strangers[] = {NULL, sheaf_wgsl_reflect(other)->entry_points};
    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        spirv = sheaf_wgsl_compile(module, &(sheaf_spirv_options){.entry_point = strangers[i]});
        assert_int_equal(spirv.status, SHEAF_SPIRV_PIPELINE_ERROR);
        assert_non_null(strstr(spirv.error, "entry_point"));
        sheaf_spirv_free(&spirv);
    }
    sheaf_wgsl_free(module);
    sheaf_wgsl_free(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finite_loops_are_not_counted),
        cmocka_unit_test(loops_that_may_not_end_are_counted),
        cmocka_unit_test(guards_are_left_out_only_where_needless),
        cmocka_unit_test(counters_in_range_are_not_clamped),
        cmocka_unit_test(memory_is_coherent_only_around_barriers),
        cmocka_unit_test(invocations_meet_again_after_an_early_return),
        cmocka_unit_test(functions_are_emitted_once_for_each_shape),
        cmocka_unit_test(driver_faults_are_avoided),
        cmocka_unit_test(options_shape_the_interface),
        cmocka_unit_test(failures_say_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
