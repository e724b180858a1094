// Reflection: memory layout, bindings, static use, samplings, interfaces and overrides.
#include "fixture.h"

static void assert_member(const sheaf_wgsl_type *type, size_t index, const char *name,
                          const char *type_name, uint32_t offset, uint32_t size) {
    assert_string_equal(type->members[index].name, name);
    assert_string_equal(type->members[index].type->name, type_name);
    assert_int_equal(type->members[index].offset, offset);
    assert_int_equal(type->members[index].size, size);
}

static void structs_are_laid_out(void **state) {
    (void)state;
    sheaf_wgsl_module *module = check(
        "enable f16;"
        "struct Inner { a: vec3f, b: f16 }"
        "struct Outer { x: f32, inner: Inner, m: mat3x2h, @align(64) @size(20) n: atomic<u32>,"
        "               颜色: array<vec3h, 3>, rest: array<mat2x3f> }"
        "@group(0) @binding(0) var<storage, read_write> outer: Outer;"
        "@group(0) @binding(1) var<uniform> inner: Inner;");
    const sheaf_wgsl_binding *bindings = reflect(module)->bindings;
    const sheaf_wgsl_type *outer = bindings[0].type;
    assert_int_equal(outer->count, 6);
    assert_member(outer, 0, "x", "f32", 0, 4);
    assert_member(outer, 1, "inner", "Inner", 16, 16);
    assert_member(outer, 2, "m", "mat3x2<f16>", 32, 12);
    assert_member(outer, 3, "n", "atomic<u32>", 64, 20);
    assert_member(outer, 4, "颜色", "array<vec3<f16>, 3>", 88, 24);
    assert_member(outer, 5, "rest", "array<mat2x3<f32>>", 112, 32);
    assert_member(outer->members[1].type, 1, "b", "f16", 12, 2);
    assert_int_equal(outer->alignment, 64);
    assert_int_equal(bindings[0].layout.buffer.minBindingSize, 192);
    assert_ptr_equal(outer->members[1].type, bindings[1].type);

    const sheaf_wgsl_type *rest = outer->members[5].type;
    assert_int_equal(rest->count, 0);
    assert_int_equal(rest->stride, 32);
    assert_int_equal(rest->element->kind, SHEAF_WGSL_TYPE_MATRIX);
    assert_int_equal(rest->element->stride, 16);
    assert_ptr_equal(rest->element->element, bindings[1].type->members[0].type);
    sheaf_wgsl_free(module);
}

static void bindings_have_layouts(void **state) {
    (void)state;
    sheaf_wgsl_module *module =
        check("@group(2) @binding(9) var<storage> a: u32;"
              "@group(0) @binding(1) var b: texture_multisampled_2d<i32>;"
              "@group(0) @binding(2) var c: texture_depth_cube_array;"
              "@group(0) @binding(3) var d: texture_storage_3d<rgba16snorm, read>;"
              "@group(0) @binding(4) var e: sampler_comparison;"
              "@group(0) @binding(5) var f: texture_external;"
              "fn both() { _ = b; _ = a; }"
              "@fragment fn first() { _ = c; both(); }"
              "@compute @workgroup_size(1) fn second() { both(); let c = 1; _ = c; }");
    const sheaf_wgsl_reflection *reflection = reflect(module);
    const sheaf_wgsl_binding *bindings = reflection->bindings;
    assert_int_equal(reflection->binding_count, 6);
    assert_int_equal(bindings[0].group, 2);
    assert_int_equal(bindings[0].layout.binding, 9);
    assert_int_equal(bindings[0].layout.buffer.type, WGPUBufferBindingType_ReadOnlyStorage);
    assert_int_equal(bindings[0].layout.visibility,
                     WGPUShaderStage_Fragment | WGPUShaderStage_Compute);
    assert_int_equal(bindings[1].layout.texture.sampleType, WGPUTextureSampleType_Sint);
    assert_true(bindings[1].layout.texture.multisampled);
    assert_int_equal(bindings[2].layout.texture.sampleType, WGPUTextureSampleType_Depth);
    assert_int_equal(bindings[2].layout.texture.viewDimension, WGPUTextureViewDimension_CubeArray);
    assert_int_equal(bindings[2].layout.visibility, WGPUShaderStage_Fragment);
    assert_int_equal(bindings[3].layout.storageTexture.format, WGPUTextureFormat_RGBA16Snorm);
    assert_int_equal(bindings[3].layout.storageTexture.access, WGPUStorageTextureAccess_ReadOnly);
    assert_string_equal(bindings[3].type->name, "texture_storage_3d<rgba16snorm, read>");
    assert_int_equal(bindings[3].layout.visibility, WGPUShaderStage_None);
    assert_int_equal(bindings[4].layout.sampler.type, WGPUSamplerBindingType_Comparison);
    assert_true(bindings[5].is_external_texture);

    assert_int_equal(reflection->entry_points[1].binding_count, 2);
    assert_int_equal(reflection->entry_points[0].binding_count, 3);
    for (size_t i = 0; i < 3; i++)
        assert_ptr_equal(reflection->entry_points[0].bindings[i], &bindings[i]);
    sheaf_wgsl_free(module);
}

static void samplings_follow_parameters_and_lets(void **state) {
    (void)state;
    sheaf_wgsl_module *module = check(
        "@group(0) @binding(0) var a: texture_2d<f32>; @group(0) @binding(1) var b: "
        "texture_2d<f32>;"
        "@group(0) @binding(2) var near: sampler; @group(0) @binding(3) var far: sampler;"
        "fn inner(s: sampler, t: texture_2d<f32>) { let u = t; _ = textureSample(u, s, vec2f()); }"
        "fn outer(t: texture_2d<f32>) { inner(near, t); inner(far, b); }"
        "@fragment fn main() { let t = a; outer(t); outer(a); inner(far, b); }");
    const sheaf_wgsl_entry_point *entry = reflect(module)->entry_points;
    assert_int_equal(entry->sampling_count, 2);
    assert_string_equal(entry->samplings[0].texture->name, "b");
    assert_string_equal(entry->samplings[0].sampler->name, "far");
    assert_string_equal(entry->samplings[1].texture->name, "a");
    assert_string_equal(entry->samplings[1].sampler->name, "near");
    sheaf_wgsl_free(module);
}

static void every_texture_can_meet_every_sampler(void **state) {
    (void)state;
    enum { COUNT = 128, PAIRS = COUNT * COUNT };
    Text source = {0};
    for (int i = 0; i < COUNT; i++)
        text_format(&source,
                    "@group(0) @binding(%d) var t%d: texture_2d<f32>;"
                    "@group(1) @binding(%d) var s%d: sampler;",
                    i, i, i, i);
    text_append_string(
        &source, "fn look(t: texture_2d<f32>, s: sampler) { _ = textureSample(t, s, vec2f()); }"
                 "@fragment fn main() {");
    for (int i = 0; i < PAIRS; i++) text_format(&source, "look(t%d, s%d);", i / COUNT, i % COUNT);
    text_append_string(&source, "}");
    sheaf_wgsl_module *module = check(source.data);
    assert_int_equal(reflect(module)->entry_points->sampling_count, PAIRS);
    sheaf_wgsl_free(module);
    text_finish(&source);
}

static void interfaces_are_flattened(void **state) {
    (void)state;
    sheaf_wgsl_module *module =
        check("enable clip_distances; var<immediate> scale: vec2f;"
              "struct Out { @builtin(position) p: vec4f, @location(3) @interpolate(flat) id: vec2u,"
              "             @builtin(clip_distances) d: array<f32, 5>, @location(1) uv: vec3f }"
              "@vertex fn main(@builtin(vertex_index) i: u32, @location(7) x: i32) -> Out { _ = "
              "scale; return Out(); }");
    const sheaf_wgsl_entry_point *entry = reflect(module)->entry_points;
    assert_int_equal(entry->stage, WGPUShaderStage_Vertex);
    assert_int_equal(entry->inputs.builtins, 1 << SHEAF_WGSL_BUILTIN_VERTEX_INDEX);
    assert_int_equal(entry->inputs.location_count, 1);
    assert_int_equal(entry->inputs.locations[0].location, 7);
    assert_int_equal(entry->inputs.locations[0].scalar, SHEAF_WGSL_I32);
    assert_int_equal(entry->outputs.location_count, 2);
    const sheaf_wgsl_location *outputs = entry->outputs.locations;
    assert_string_equal(outputs[0].name, "id");
    assert_int_equal(outputs[0].interpolation_sampling, SHEAF_WGSL_SAMPLING_FIRST);
    assert_int_equal(outputs[1].component_count, 3);
    assert_int_equal(outputs[1].interpolation_type, SHEAF_WGSL_INTERPOLATE_PERSPECTIVE);
    assert_int_equal(entry->clip_distance_count, 5);
    assert_int_equal(entry->immediate->size, 8);
    sheaf_wgsl_free(module);
}

static void overrides_size_the_workgroup(void **state) {
    (void)state;
    sheaf_wgsl_module *module = check(
        "override width = base * 2; @id(3) override base: u32; override unused = true; override "
        "count = 3;"
        "alias Items = array<vec3f, count>; var<workgroup> items: Items; var<workgroup> flag: bool;"
        "@compute @workgroup_size(width, 2) fn main() { flag = items[0].x > 0; }");
    const sheaf_wgsl_reflection *reflection = reflect(module);
    const sheaf_wgsl_entry_point *entry = reflection->entry_points;
    assert_int_equal(reflection->override_count, 4);
    assert_int_equal(entry->override_count, 3);
    assert_true(entry->overrides[0]->has_default && !entry->overrides[0]->has_id);
    assert_true(!entry->overrides[1]->has_default && entry->overrides[1]->id == 3);
    assert_string_equal(entry->overrides[2]->name, "count");

    for (uint32_t base = 4; base < 6; base++) {
        WGPUConstantEntry constant = {.key = {"3", 1}, .value = base};
        sheaf_spirv spirv = sheaf_wgsl_compile(
            module, &(sheaf_spirv_options){
                        .entry_point = entry, .constants = &constant, .constant_count = 1});
        assert_int_equal(spirv.status, SHEAF_SPIRV_SUCCESS);
        assert_memory_equal(spirv.workgroup_size, ((uint32_t[]){2 * base, 2, 1}),
                            sizeof spirv.workgroup_size);
        assert_int_equal(spirv.workgroup_storage_size, 3 * 16 + 16);
        sheaf_spirv_free(&spirv);
    }
    sheaf_wgsl_free(module);
}

static void every_language_feature_is_offered(void **state) {
    (void)state;
    size_t count;
    const WGPUWGSLLanguageFeatureName *features = sheaf_wgsl_language_features(&count);
    assert_int_equal(count, WGPUWGSLLanguageFeatureName_ImmediateAddressSpace);
    for (size_t i = 0; i < count; i++) assert_int_equal(features[i], i + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(structs_are_laid_out),
        cmocka_unit_test(bindings_have_layouts),
        cmocka_unit_test(samplings_follow_parameters_and_lets),
        cmocka_unit_test(every_texture_can_meet_every_sampler),
        cmocka_unit_test(interfaces_are_flattened),
        cmocka_unit_test(overrides_size_the_workgroup),
        cmocka_unit_test(every_language_feature_is_offered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
