// The generated header's defaults and layout, and the names that messages use.
#include "core/enum_names.h"
#include "initializers.h"

#include <setjmp.h>

#include <cmocka.h>

static void initializers_hold_the_standard_defaults(void **state) {
    (void)state;
    Defaults defaults = defaults_make();
    assert_null(defaults.nested.label.data);
    assert_true(defaults.nested.label.length == WGPU_STRLEN);
    assert_int_equal(defaults.nested.multisample.count, 1);
    assert_int_equal(defaults.nested.multisample.mask, 0xFFFFFFFF);
    assert_int_equal(defaults.with_zeroed_structs.buffer.type,
                     WGPUBufferBindingType_BindingNotUsed);
    assert_int_equal(WGPU_BUFFER_BINDING_LAYOUT_INIT.type, WGPUBufferBindingType_Undefined);
    assert_int_equal(defaults.chained.chain.sType, WGPUSType_ShaderSourceWGSL);
    assert_true(isnan(defaults.with_nan.depthClearValue));
    assert_true(defaults.with_floats.lodMaxClamp == 32);
}

static void layout_matches_the_standard(void **state) {
    (void)state;
    if (sizeof(void *) != 8) skip();
    assert_int_equal(sizeof(WGPURenderPipelineDescriptor), 168);
    assert_int_equal(sizeof(WGPUDeviceDescriptor), 144);
    assert_int_equal(offsetof(WGPUDeviceDescriptor, uncapturedErrorCallbackInfo), 112);
    assert_int_equal(offsetof(WGPUBindGroupDescriptor, entryCount), 32);
    assert_int_equal(offsetof(WGPULimits, maxImmediateSize), 148);
    assert_int_equal(WGPUVertexFormat_Unorm8x4BGRA, 41);
}

static void enums_are_spelled_as_in_javascript(void **state) {
    (void)state;
    assert_string_equal(texture_format_name(WGPUTextureFormat_Undefined), "undefined");
    assert_string_equal(texture_format_name(WGPUTextureFormat_RGBA8Unorm), "rgba8unorm");
    assert_string_equal(texture_format_name(WGPUTextureFormat_ASTC12x12UnormSrgb),
                        "astc-12x12-unorm-srgb");
    assert_string_equal(texture_view_dimension_name(WGPUTextureViewDimension_2DArray), "2d-array");
    assert_string_equal(buffer_binding_type_name(WGPUBufferBindingType_ReadOnlyStorage),
                        "read-only-storage");
    assert_string_equal(query_type_name(WGPUQueryType_Occlusion), "occlusion");
}

static void unknown_values_are_told_apart(void **state) {
    (void)state;
    for (uint32_t value = 0; value < 4; value++) {
        bool known = value == 1 || value == 2;
        assert_int_equal(query_type_is_known(value), known);
        if (!known) assert_string_equal(query_type_name(value), "(invalid)");
    }
    assert_false(texture_format_is_known(WGPUTextureFormat_Force32));
}

static void flags_are_listed(void **state) {
    (void)state;
    Text text = {0};
    buffer_usage_describe(&text, 0);
    text_append_string(&text, ", ");
    buffer_usage_describe(&text, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
    text_append_string(&text, ", ");
    shader_stage_describe(&text, WGPUShaderStage_Compute | 0x100);
    assert_string_equal(text_string(&text), "0, COPY_DST | UNIFORM, COMPUTE | 0x100");
    text_finish(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(initializers_hold_the_standard_defaults),
        cmocka_unit_test(layout_matches_the_standard),
        cmocka_unit_test(enums_are_spelled_as_in_javascript),
        cmocka_unit_test(unknown_values_are_told_apart),
        cmocka_unit_test(flags_are_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
