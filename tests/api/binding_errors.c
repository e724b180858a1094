// Each common mistake with bind groups gets a message that says the fix.
#include "harness.h"

static const char tutorial[] =
    "struct ColorUniforms { color: vec4f }\n"
    "struct ScaleUniforms { scale: vec2f, offset: vec2f }\n"
    "@group(0) @binding(0) var<uniform> colorUniforms: ColorUniforms;\n"
    "@group(0) @binding(1) var<uniform> scaleUniforms: ScaleUniforms;\n"
    "@group(0) @binding(2) var<uniform> 未使用: vec4f;\n"
    "@vertex fn vs() -> @builtin(position) vec4f { return vec4f(scaleUniforms.scale, 0, 1); }\n"
    "@fragment fn fs() -> @location(0) vec4f { return colorUniforms.color; }\n";

#define LABEL "颜色和缩放"
#define UNIFORM(number, stages) \
    { .binding = (number), .visibility = (stages), .buffer.type = WGPUBufferBindingType_Uniform }
#define VERTEX WGPUShaderStage_Vertex
#define FRAGMENT WGPUShaderStage_Fragment

static WGPUBuffer uniforms(const char *label, uint64_t size) {
    return make_buffer(label, WGPUBufferUsage_Uniform, size, NULL);
}

static WGPUBindGroupLayout automatic_layout(void) {
    return layout_of(make_render_pipeline("三角形", tutorial, NULL), 0);
}

static WGPUBindGroupLayout explicit_layout(void) {
    return make_layout("布局",
                       LIST(WGPUBindGroupLayoutEntry, UNIFORM(0, FRAGMENT), UNIFORM(1, VERTEX)));
}

static WGPUBindGroup tutorial_group(WGPUBindGroupLayout layout, uint64_t color_size) {
    return make_group(LABEL, layout,
                      LIST(WGPUBindGroupEntry, WHOLE(0, uniforms("color", color_size)),
                           WHOLE(1, uniforms("scale", 16))));
}

static void draw(WGPURenderPipeline pipeline, WGPUBindGroup group, size_t count,
                 const uint32_t *offsets) {
    WGPUCommandEncoder encoder = make_encoder();
    WGPURenderPassEncoder pass =
        begin_render_pass(encoder, make_texture(WGPUTextureFormat_RGBA8Unorm,
                                                WGPUTextureUsage_RenderAttachment, 4, 4));
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, count, offsets);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
}

TEST(missing_entry) {
    make_group(LABEL, automatic_layout(),
               LIST(WGPUBindGroupEntry, WHOLE(0, uniforms("color", 16))));
    expect_error(LABEL, "Binding 1", "`scaleUniforms` (line 4", "1 of the 2", "三角形",
                 "Add one with a \"uniform\" buffer");
}

TEST(binding_dropped_as_unused) {
    WGPUBuffer buffer = uniforms("all", 16);
    make_group(LABEL, automatic_layout(),
               LIST(WGPUBindGroupEntry, WHOLE(0, buffer), WHOLE(1, buffer), WHOLE(2, buffer)));
    expect_error(LABEL, "`未使用` (line 5", "dropped", "Remove this entry", "_ = &未使用;");
    make_group(LABEL, automatic_layout(), LIST(WGPUBindGroupEntry, WHOLE(7, buffer)));
    expect_error("no binding 7", "(it has 0, 1)");
}

TEST(misaligned_offset) {
    WGPUBuffer buffer = uniforms("两个", 512);
    make_group(LABEL, automatic_layout(),
               LIST(WGPUBindGroupEntry, WHOLE(0, buffer),
                    {.binding = 1, .buffer = buffer, .offset = 16, .size = 16}));
    expect_error(LABEL, "`scaleUniforms` (line 4", "两个", "is 16",
                 "minUniformBufferOffsetAlignment (256)", "Use 0 or 256");
}

TEST(wrong_visibility) {
    WGPUBindGroupLayout layout =
        make_layout(LABEL, LIST(WGPUBindGroupLayoutEntry, UNIFORM(0, VERTEX), UNIFORM(1, VERTEX)));
    make_render_pipeline("三角形", tutorial, make_pipeline_layout(1, &layout));
    expect_error("三角形", LABEL, "`colorUniforms` (line 3", "is VERTEX", "Add FRAGMENT");
}

TEST(buffer_too_small) {
    tutorial_group(automatic_layout(), 12);
    expect_error(LABEL, "`colorUniforms` (line 3", "12 bytes", "\"color\"",
                 "ColorUniforms needs 16", "Create the buffer with at least 16");

    // With no minBindingSize, the draw finds it.
    WGPUBindGroupLayout layout = explicit_layout();
    WGPUBindGroup group = tutorial_group(layout, 12);
    expect_no_error();
    draw(make_render_pipeline("三角形", tutorial, make_pipeline_layout(1, &layout)), group, 0,
         NULL);
    expect_error(LABEL, "三角形", "`colorUniforms` (line 3", "12 bytes", "needs 16");
}

TEST(automatic_layout_of_another_pipeline) {
    WGPUBindGroupLayout layout = automatic_layout();
    draw(make_render_pipeline("另一个", tutorial, NULL), tutorial_group(layout, 16), 0, NULL);
    expect_error(LABEL, "另一个", "automatic layout of group 0 of RenderPipeline \"三角形\"",
                 "`colorUniforms` (line 3", "getBindGroupLayout(0)", "explicit layout");
    make_pipeline_layout(1, &layout);
    expect_error("三角形", "exclusive", "createBindGroupLayout");
}

TEST(later_errors_repeat_the_first_cause) {
    WGPURenderPipeline pipeline = make_render_pipeline("三角形", tutorial, NULL);
    WGPUBuffer bad = make_buffer("坏", WGPUBufferUsage_MapRead | WGPUBufferUsage_Uniform, 16, NULL);
    expect_error("MAP_READ goes only with COPY_DST");
    WGPUBindGroup group = make_group(LABEL, layout_of(pipeline, 0),
                                     LIST(WGPUBindGroupEntry, WHOLE(0, bad), WHOLE(1, bad)));
    expect_error(LABEL, "createBuffer(\"坏\")", "MAP_READ goes only with COPY_DST");
    draw(pipeline, group, 0, NULL);
    expect_error("setBindGroup", LABEL, "createBuffer(\"坏\")", "MAP_READ goes only with COPY_DST");
}

TEST(layout_differs_from_the_shader) {
    WGPUBindGroupLayoutEntry entries[] = {UNIFORM(0, FRAGMENT), UNIFORM(1, VERTEX)};
    WGPUBindGroupLayout layout = make_layout("one", 1, entries);
    make_render_pipeline("", tutorial, make_pipeline_layout(1, &layout));
    expect_error("`scaleUniforms`", "no such binding (it has 0)");

    entries[1].buffer.minBindingSize = 8;
    layout = make_layout("small", 2, entries);
    make_render_pipeline("", tutorial, make_pipeline_layout(1, &layout));
    expect_error("ScaleUniforms", "needs 16", "is 8", "Raise that to 16");

    entries[1].buffer = (WGPUBufferBindingLayout){.type = WGPUBufferBindingType_ReadOnlyStorage};
    layout = make_layout("kind", 2, entries);
    make_render_pipeline("", tutorial, make_pipeline_layout(1, &layout));
    expect_error("needs a \"uniform\" buffer", "has a \"read-only-storage\" buffer");

    make_render_pipeline("", tutorial, make_pipeline_layout(0, NULL));
    expect_error("@group(0)", "no entries in that group");

    layout =
        make_layout("image", LIST(WGPUBindGroupLayoutEntry,
                                  {.visibility = WGPUShaderStage_Compute,
                                   .storageTexture = {.access = WGPUStorageTextureAccess_WriteOnly,
                                                      .format = WGPUTextureFormat_R32Float}}));
    make_compute_pipeline("@group(0) @binding(0) var image: texture_storage_2d<rgba8unorm, write>;"
                          "@compute @workgroup_size(1) fn main() { _ = image; }",
                          make_pipeline_layout(1, &layout));
    expect_error("`image` (line 1", "\"rgba8unorm\"", "\"r32float\"");
}

TEST(group_differs_from_the_pipeline) {
    WGPUBindGroupLayout layout = explicit_layout();
    WGPURenderPipeline pipeline =
        make_render_pipeline("", tutorial, make_pipeline_layout(1, &layout));
    draw(pipeline, tutorial_group(explicit_layout(), 16), 0, NULL);
    expect_no_error();
    draw(pipeline, NULL, 0, NULL);
    expect_error("needs group 0", "`colorUniforms`", "setBindGroup(0");
    layout = make_layout(
        "wide", LIST(WGPUBindGroupLayoutEntry, UNIFORM(0, FRAGMENT | VERTEX), UNIFORM(1, VERTEX)));
    draw(pipeline, tutorial_group(layout, 16), 0, NULL);
    expect_error("\"wide\"", "Binding 0", "differ in visibility");
}

TEST(dynamic_offsets) {
    WGPUBindGroupLayoutEntry entries[] = {UNIFORM(0, FRAGMENT), UNIFORM(1, VERTEX)};
    entries[1].buffer.hasDynamicOffset = true;
    WGPUBindGroupLayout layout = make_layout("", 2, entries);
    WGPURenderPipeline pipeline =
        make_render_pipeline("", tutorial, make_pipeline_layout(1, &layout));
    WGPUBuffer buffer = uniforms("objects", 512);
    WGPUBindGroup group = make_group(
        LABEL, layout,
        LIST(WGPUBindGroupEntry, WHOLE(0, buffer), {.binding = 1, .buffer = buffer, .size = 16}));
    draw(pipeline, group, LIST(uint32_t, 256));
    expect_no_error();
    draw(pipeline, group, 0, NULL);
    expect_error("0 dynamic offsets", LABEL, "takes 1");
    draw(pipeline, group, LIST(uint32_t, 100));
    expect_error("Binding 1", "dynamic offset", "is 100", "(256)");
    draw(pipeline, group, LIST(uint32_t, 512));
    expect_error("is 512", "at most 496");
}

TEST(bad_entries) {
    WGPUBindGroupLayout layout = explicit_layout();
    WGPUBuffer buffer = uniforms("", 1 << 17);
    WGPUSampler sampler = keep(wgpuDeviceCreateSampler(device, NULL));
    const struct {
        WGPUBindGroupEntry entry;
        const char *message;
    } cases[] = {
        {{.sampler = sampler}, "gives a sampler"},
        {{.buffer = buffer, .sampler = sampler}, "several resources"},
        {{0}, "no resource"},
        {{.buffer = buffer}, "WGPU_WHOLE_SIZE"},
        {WHOLE(0, buffer), "maxUniformBufferBindingSize (65536)"},
        {{.buffer = buffer, .offset = 1 << 17, .size = 16}, "do not fit"},
        {{.buffer = buffer, .offset = 256, .size = UINT64_MAX - 1}, "do not fit"},
        {WHOLE(0, make_buffer("", WGPUBufferUsage_Vertex, 16, NULL)), "Add UNIFORM"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        make_group("", layout, 1, &cases[i].entry);
        expect_error(cases[i].message);
    }
    WGPUBindGroupEntry entry = {.buffer = buffer, .size = 16};
    make_group("", layout, LIST(WGPUBindGroupEntry, entry, entry));
    expect_error("Binding 0 appears twice");
    make_group("", layout, 2, NULL);
    expect_error("entries is NULL");
    make_group("", NULL, 0, NULL);
    expect_error("layout is NULL");
}

TEST(bad_layouts) {
    const struct {
        WGPUBindGroupLayoutEntry entry;
        const char *message;
    } cases[] = {
        {UNIFORM(1000, VERTEX), "maxBindingsPerBindGroup"},
        {UNIFORM(0, 8), "visibility is 0x8"},
        {{.visibility = VERTEX}, "Set exactly one"},
        {{.buffer.type = 99}, "0x63"},
        {{.visibility = VERTEX, .buffer.type = WGPUBufferBindingType_Storage}, "Remove VERTEX"},
        {{.texture = {.sampleType = WGPUTextureSampleType_Float, .multisampled = true}},
         "unfilterable-float"},
        {{.storageTexture = {.access = WGPUStorageTextureAccess_ReadWrite,
                             .format = WGPUTextureFormat_RGBA8Unorm}},
         "read-write"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        make_layout("", 1, &cases[i].entry);
        expect_error(cases[i].message);
    }
    WGPUBindGroupLayoutEntry many[13];
    for (uint32_t i = 0; i < LENGTH(many); i++)
        many[i] = (WGPUBindGroupLayoutEntry)UNIFORM(i, VERTEX);
    make_layout("", 13, many);
    expect_error("13", "maxUniformBuffersPerShaderStage", "12");
    WGPUBindGroupLayout half = make_layout("", 7, many);
    expect_no_error();
    make_pipeline_layout(LIST(WGPUBindGroupLayout, half, half));
    expect_error("14", "maxUniformBuffersPerShaderStage");
}

TEST(needless_visibility_is_hinted_at_once) {
    WGPUBindGroupLayout layout = make_layout(
        LABEL, LIST(WGPUBindGroupLayoutEntry, UNIFORM(0, FRAGMENT | VERTEX), UNIFORM(1, VERTEX)));
    WGPUPipelineLayout pipeline_layout = make_pipeline_layout(1, &layout);
    make_render_pipeline("first", tutorial, pipeline_layout);
    expect_log(LABEL, "`colorUniforms`", "\"first\"", "remove VERTEX");
    make_render_pipeline("second", tutorial, pipeline_layout);
    expect_message(true, __FILE__, __LINE__, NULL);
}

RUN_TESTS(CASE(missing_entry), CASE(binding_dropped_as_unused), CASE(misaligned_offset),
          CASE(wrong_visibility), CASE(buffer_too_small),
          CASE(automatic_layout_of_another_pipeline), CASE(later_errors_repeat_the_first_cause),
          CASE(layout_differs_from_the_shader), CASE(group_differs_from_the_pipeline),
          CASE(dynamic_offsets), CASE(bad_entries), CASE(bad_layouts),
          CASE(needless_visibility_is_hinted_at_once))
