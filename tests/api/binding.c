// What reaches a shader through bind groups.
#include "harness.h"

#define STORAGE WGPUBufferUsage_Storage
#define UNIFORM WGPUBufferUsage_Uniform
#define ENTRY(number, kind, dynamic)                                            \
    {                                                                           \
        .binding = (number), .visibility = WGPUShaderStage_Compute, .buffer = { \
            .type = WGPUBufferBindingType_##kind,                               \
            .hasDynamicOffset = (dynamic)                                       \
        }                                                                       \
    }

static const char adder[] = "@group(0) @binding(0) var<storage, read_write> sum: u32;"
                            "@group(0) @binding(1) var<uniform> term: u32;"
                            "@compute @workgroup_size(1) fn main() { sum += term; }";

static WGPUBuffer word(WGPUBufferUsage usage, uint32_t value) {
    return make_buffer("word", usage, 4, &value);
}

// Element n of the buffer, at offset 256 n, is n.
static WGPUBuffer counting_buffer(WGPUBufferUsage usage) {
    uint32_t words[8][64] = {{0}};
    for (uint32_t i = 0; i < 8; i++) words[i][0] = i;
    return make_buffer("counting", usage, sizeof words, words);
}

// The caller releases it.
static WGPUBindGroup adder_group(WGPUBindGroupLayout layout, WGPUBuffer sum,
                                 WGPUBindGroupEntry term) {
    WGPUBindGroupEntry entries[] = {WHOLE(0, sum), term};
    return wgpuDeviceCreateBindGroup(
        device, &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 2, .entries = entries});
}

static void add_once(WGPUComputePipeline pipeline, WGPUBuffer sum, WGPUBindGroupEntry term) {
    WGPUBindGroup group = adder_group(layout_of(pipeline, 0), sum, term);
    dispatch(pipeline, group, 1);
    wgpuBindGroupRelease(group);
}

TEST(a_group_sees_each_frames_write) {
    WGPUComputePipeline pipeline = make_compute_pipeline(adder, NULL);
    WGPUBuffer sum = make_buffer("sum", STORAGE, 4, NULL), term = word(UNIFORM, 0);
    WGPUBindGroup group =
        keep(adder_group(layout_of(pipeline, 0), sum, (WGPUBindGroupEntry)WHOLE(1, term)));
    for (uint32_t frame = 1; frame <= 100; frame++) {
        wgpuQueueWriteBuffer(queue, term, 0, &frame, 4);
        dispatch(pipeline, group, 1);
    }
    expect_words(sum, 5050);
}

TEST(gaps_and_dynamic_offsets_in_binding_order) {
    WGPUBindGroupLayout inputs = make_layout(
        "", LIST(WGPUBindGroupLayoutEntry, ENTRY(900, Uniform, true), ENTRY(5, Uniform, false),
                 ENTRY(7, ReadOnlyStorage, true),
                 {.binding = 6,
                  .buffer = {.type = WGPUBufferBindingType_Uniform, .hasDynamicOffset = true}}));
    WGPUBindGroupLayout output =
        make_layout("", LIST(WGPUBindGroupLayoutEntry, ENTRY(3, Storage, false)));
    WGPUComputePipeline pipeline = make_compute_pipeline(
        "@group(1) @binding(900) var<uniform> a: u32; @group(1) @binding(5) var<uniform> b: u32;"
        "@group(1) @binding(7) var<storage> c: array<u32>;"
        "@group(3) @binding(3) var<storage, read_write> out: vec4u;"
        "@compute @workgroup_size(1) fn main() { out = vec4(a, b, c[0], arrayLength(&c)); }",
        make_pipeline_layout(LIST(WGPUBindGroupLayout, NULL, inputs, NULL, output)));
    WGPUBuffer in = counting_buffer(UNIFORM | STORAGE), out = make_buffer("", STORAGE, 16, NULL);
    WGPUCommandEncoder encoder = make_encoder();
    WGPUComputePassEncoder pass = begin_compute_pass(encoder);
    wgpuComputePassEncoderSetBindGroup(
        pass, 3, make_group("", output, LIST(WGPUBindGroupEntry, WHOLE(3, out))), 0, NULL);
    WGPUBindGroup group = make_group(
        "", inputs,
        LIST(WGPUBindGroupEntry, {.binding = 7, .buffer = in, .offset = 256, .size = 12},
             {.binding = 900, .buffer = in, .size = 4}, {.binding = 6, .buffer = in, .size = 4},
             {.binding = 5, .buffer = in, .offset = 512, .size = 4}));
    wgpuComputePassEncoderSetBindGroup(pass, 1, group, LIST(uint32_t, 0, 3 * 256, 7 * 256));
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    submit(encoder);
    expect_words(out, 7, 2, 4, 3);
}

TEST(groups_stay_set_across_pipelines) {
    WGPUBindGroupLayout read =
        make_layout("", LIST(WGPUBindGroupLayoutEntry, ENTRY(0, Uniform, false)));
    WGPUBindGroupLayout write =
        make_layout("", LIST(WGPUBindGroupLayoutEntry, ENTRY(0, Storage, false)));
#define SUM "@group(1) @binding(0) var<storage, read_write> sum: u32; @compute @workgroup_size(1)"
    WGPUComputePipeline pipelines[] = {
        make_compute_pipeline("@group(0) @binding(0) var<uniform> term: u32;" SUM
                              "fn f() { sum += term; }",
                              make_pipeline_layout(LIST(WGPUBindGroupLayout, read, write))),
        make_compute_pipeline(SUM "fn f() { sum *= 2; }",
                              make_pipeline_layout(LIST(WGPUBindGroupLayout, NULL, write))),
    };
    WGPUBuffer sum = word(STORAGE, 0);
    WGPUCommandEncoder encoder = make_encoder();
    WGPUComputePassEncoder pass = begin_compute_pass(encoder);
    wgpuComputePassEncoderSetBindGroup(
        pass, 0, make_group("", read, LIST(WGPUBindGroupEntry, WHOLE(0, word(UNIFORM, 3)))), 0,
        NULL);
    wgpuComputePassEncoderSetBindGroup(
        pass, 1, make_group("", write, LIST(WGPUBindGroupEntry, WHOLE(0, sum))), 0, NULL);
    // Enough that the pass is submitted in several parts.
    uint32_t expected = 0;
    for (int i = 0; i < 601; i++) {
        wgpuComputePassEncoderSetPipeline(pass, pipelines[i % 3 == 2]);
        wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
        expected = i % 3 == 2 ? expected * 2 : expected + 3;
    }
    wgpuComputePassEncoderEnd(pass);
    submit(encoder);
    expect_words(sum, expected);
}

TEST(only_dependent_dispatches_wait) {
    enum { COUNT = 50 };
    WGPUComputePipeline pipeline = make_compute_pipeline(adder, NULL);
    WGPUBindGroupEntry term = WHOLE(1, word(UNIFORM, 1));
    WGPUBuffer sums[COUNT];
    for (int i = 0; i < COUNT; i++) sums[i] = word(STORAGE, 0);
    for (int is_chain = 0; is_chain < 2; is_chain++) {
        await_queue();
        uint64_t before = sheaf_device_get_statistics(device).barriers;
        WGPUCommandEncoder encoder = make_encoder();
        WGPUComputePassEncoder pass = begin_compute_pass(encoder);
        wgpuComputePassEncoderSetPipeline(pass, pipeline);
        for (int i = 0; i < COUNT; i++) {
            WGPUBindGroup group =
                keep(adder_group(layout_of(pipeline, 0), sums[is_chain ? 0 : i], term));
            wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
            wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
        }
        wgpuComputePassEncoderEnd(pass);
        submit(encoder);
        assert_int_equal(sheaf_device_get_statistics(device).barriers - before,
                         is_chain ? COUNT - 1 : 0);
    }
    expect_words(sums[0], 1 + COUNT);
    expect_words(sums[COUNT - 1], 1);
}

TEST(a_released_group_is_reused_only_for_an_equal_descriptor) {
    WGPUComputePipeline pipeline = make_compute_pipeline(adder, NULL);
    WGPUBuffer sum = word(STORAGE, 0), terms = counting_buffer(UNIFORM);
    WGPUBindGroupEntry term = {.binding = 1, .buffer = terms, .offset = 256, .size = 4};
    for (int i = 0; i < 10; i++) add_once(pipeline, sum, term);
    assert_int_equal(sheaf_device_get_statistics(device).descriptor_sets, 1);
    term.offset = 7 * 256;
    add_once(pipeline, sum, term);
    expect_words(sum, 17);

    WGPUBindGroupEntry wrong[] = {term, term, term, WHOLE(0, sum)};
    wrong[0].size = 2;
    wrong[1].sampler = keep(wgpuDeviceCreateSampler(device, NULL));
    wrong[2].binding = 2;
    for (size_t i = 0; i < LENGTH(wrong); i++) {
        add_once(pipeline, sum, term);
        expect_no_error();
        keep(adder_group(layout_of(pipeline, 0), sum, wrong[i]));
        expect_error("createBindGroup");
    }

    // Another pipeline's layout has the same entries, but is not the same.
    add_once(pipeline, sum, term);
    add_once(make_compute_pipeline(adder, NULL), sum, term);
    expect_words(sum, 17 + 6 * 7);

    add_once(pipeline, sum, term);
    wgpuBufferDestroy(terms);
    add_once(pipeline, sum, term);
    expect_error("binding 1", "\"counting\" is destroyed");
}

TEST(released_groups_are_reused_in_any_order) {
    enum { COUNT = 601 };
    WGPUComputePipeline pipeline = make_compute_pipeline(adder, NULL);
    WGPUBindGroupLayout layout = layout_of(pipeline, 0);
    WGPUBuffer sum = word(STORAGE, 0), terms[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) terms[i] = word(UNIFORM, i);
    WGPUBindGroup groups[COUNT] = {0};
    const uint32_t strides[] = {1, 1, 7, 7, COUNT - 1, 1};
    for (size_t frame = 0; frame < LENGTH(strides); frame++) {
        for (uint32_t i = 0; i < COUNT; i++) {
            uint32_t which = i * strides[frame] % COUNT;
            WGPUBindGroup group =
                adder_group(layout, sum, (WGPUBindGroupEntry)WHOLE(1, terms[which]));
            if (frame) assert_ptr_equal(group, groups[which]);
            groups[which] = group;
        }
        dispatch(pipeline, groups[100], 1);
        for (uint32_t i = 0; i < COUNT; i++)
            wgpuBindGroupRelease(groups[i * strides[frame] % COUNT]);
    }
    expect_words(sum, 100 * LENGTH(strides));
}

TEST(a_reused_group_forgets_its_label) {
    WGPUComputePipeline pipeline = make_compute_pipeline(adder, NULL);
    WGPUBuffer sum = word(STORAGE, 0), term = word(UNIFORM, 1);
    WGPUBindGroup group =
        adder_group(layout_of(pipeline, 0), sum, (WGPUBindGroupEntry)WHOLE(1, term));
    wgpuBindGroupSetLabel(group, STRING("old"));
    wgpuBindGroupRelease(group);
    wgpuBufferDestroy(term);
    add_once(pipeline, sum, (WGPUBindGroupEntry)WHOLE(1, term));
    expect_error("unlabelled BindGroup");
}

TEST(released_groups_keep_no_resource_alive) {
    enum { SIZE = 8 << 20 };
    WGPUComputePipeline pipeline = make_compute_pipeline(adder, NULL);
    WGPUBindGroupEntry term = WHOLE(1, word(UNIFORM, 1));
    for (int is_group_first = 0; is_group_first < 2; is_group_first++) {
        WGPUBuffer large =
            wgpuDeviceCreateBuffer(device, &(WGPUBufferDescriptor){.usage = STORAGE, .size = SIZE});
        WGPUBindGroup group = adder_group(layout_of(pipeline, 0), large, term);
        dispatch(pipeline, group, 1);
        if (is_group_first) wgpuBindGroupRelease(group);
        assert_true(sheaf_device_get_statistics(device).memory_used >= SIZE);
        wgpuBufferRelease(large);
        if (!is_group_first) wgpuBindGroupRelease(group);
        await_queue();
        assert_true(sheaf_device_get_statistics(device).memory_used < SIZE);
    }
}

TEST(usage_scopes_of_dispatches) {
    WGPUBuffer both = counting_buffer(UNIFORM | STORAGE);
    add_once(make_compute_pipeline(adder, NULL), both,
             (WGPUBindGroupEntry){.binding = 1, .buffer = both, .offset = 256, .size = 4});
    expect_error("\"counting\"", "writable storage buffer", "uniform buffer", "one dispatch");

    WGPUComputePipeline pipeline =
        make_compute_pipeline("@group(0) @binding(0) var<storage, read_write> a: u32;"
                              "@group(0) @binding(1) var<storage, read_write> b: u32;"
                              "@compute @workgroup_size(1) fn main() { a = b; }",
                              NULL);
    WGPUBindGroupEntry entries[] = {{.buffer = both, .size = 256},
                                    {.binding = 1, .buffer = both, .offset = 256, .size = 4}};
    dispatch(pipeline, make_group("", layout_of(pipeline, 0), 2, entries), 1);
    expect_words(both, 1);
    entries[0].size = 260;
    dispatch(pipeline, make_group("", layout_of(pipeline, 0), 2, entries), 1);
    expect_error("@binding(0)", "@binding(1)", "do not overlap");
}

TEST(new_offsets_alone_can_make_writable_ranges_overlap) {
    WGPUBindGroupLayout layout = make_layout(
        "", LIST(WGPUBindGroupLayoutEntry, ENTRY(0, Storage, true), ENTRY(1, Storage, true)));
    WGPUBuffer both = counting_buffer(STORAGE);
    WGPUBindGroup group = make_group("", layout,
                                     LIST(WGPUBindGroupEntry, {.buffer = both, .size = 4},
                                          {.binding = 1, .buffer = both, .size = 4}));
    WGPUCommandEncoder encoder = make_encoder();
    WGPUComputePassEncoder pass = begin_compute_pass(encoder);
    wgpuComputePassEncoderSetPipeline(
        pass, make_compute_pipeline("@compute @workgroup_size(1) fn main() {}",
                                    make_pipeline_layout(1, &layout)));
    for (uint32_t offset = 0; offset <= 256; offset += 256) {
        wgpuComputePassEncoderSetBindGroup(pass, 0, group, LIST(uint32_t, offset, 256));
        wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    }
    wgpuComputePassEncoderEnd(pass);
    submit(encoder);
    expect_error("do not overlap");
}

#define RENDERABLE (WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding)

static void draw_with(WGPUCommandEncoder encoder, WGPUTexture target, WGPURenderPipeline pipeline,
                      WGPUBindGroupEntry entry) {
    WGPURenderPassEncoder pass = begin_render_pass(encoder, target);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, make_group("", layout_of(pipeline, 0), 1, &entry), 0,
                                      NULL);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
}

TEST(each_pass_samples_what_the_last_drew) {
    WGPURenderPipeline pipeline = make_render_pipeline(
        "",
        FULL_SCREEN_VERTEX "@group(0) @binding(0) var source: texture_2d<f32>;"
                           "@fragment fn fs() -> @location(0) vec4f {"
                           "  return textureLoad(source, vec2(0), 0) + vec4(1, 2, 3, 4) / 255.0; }",
        NULL);
    // A texture with storage usage stays in one layout, so it is ordered in another way.
    for (WGPUTextureUsage extra = 0; extra <= WGPUTextureUsage_StorageBinding;
         extra += WGPUTextureUsage_StorageBinding) {
        WGPUTexture textures[2];
        for (int i = 0; i < 2; i++)
            textures[i] = make_texture(WGPUTextureFormat_RGBA8Unorm, RENDERABLE | extra, 64, 64);
        WGPUCommandEncoder encoder = make_encoder();
        for (int i = 0; i < 10; i++)
            draw_with(encoder, textures[i % 2], pipeline,
                      (WGPUBindGroupEntry){.textureView = make_view(textures[1 - i % 2])});
        submit(encoder);
        assert_int_equal(read_texture(textures[1])[0], 10 * 0x04030201);

        encoder = make_encoder();
        draw_with(encoder, textures[0], pipeline,
                  (WGPUBindGroupEntry){.textureView = make_view(textures[0])});
        submit(encoder);
        expect_error("a sampled texture", "an attachment", "split the render pass");
    }
}

TEST(storage_in_render_passes) {
#define COUNTER(access) FULL_SCREEN_VERTEX "@group(0) @binding(0) var<storage, " access "> n: u32;"
    WGPURenderPipeline writer = make_render_pipeline(
        "",
        COUNTER("read_write") "@fragment fn fs() -> @location(0) vec4f { n += 1; return vec4f(); }",
        NULL);
    WGPURenderPipeline reader =
        make_render_pipeline("",
                             COUNTER("read") "@fragment fn fs() -> @location(0) vec4f { return "
                                             "vec4f(f32(n) / 255, 0, 0, 0); }",
                             NULL);
    WGPUBuffer counter = make_buffer("counter", STORAGE | WGPUBufferUsage_Vertex, 4, NULL);
    WGPUTexture targets[4];
    WGPUCommandEncoder encoder = make_encoder();
    for (int i = 0; i < 4; i++) {
        targets[i] =
            make_texture(WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_RenderAttachment, 1, 1);
        draw_with(encoder, targets[i], i % 2 ? reader : writer,
                  (WGPUBindGroupEntry)WHOLE(0, counter));
    }
    submit(encoder);
    assert_int_equal(read_texture(targets[1])[0], 1);
    assert_int_equal(read_texture(targets[3])[0], 2);

    // What is bound counts, though it is replaced before any draw.
    WGPUBindGroupEntry entry = WHOLE(0, counter);
    for (int is_vertex = 0; is_vertex < 2; is_vertex++) {
        WGPURenderPassEncoder pass = begin_render_pass(encoder = make_encoder(), targets[0]);
        if (is_vertex)
            wgpuRenderPassEncoderSetVertexBuffer(pass, 0, counter, 0, 4);
        else
            wgpuRenderPassEncoderSetBindGroup(
                pass, 0, make_group("", layout_of(reader, 0), 1, &entry), 0, NULL);
        wgpuRenderPassEncoderSetBindGroup(pass, 0, make_group("", layout_of(writer, 0), 1, &entry),
                                          0, NULL);
        wgpuRenderPassEncoderEnd(pass);
        submit(encoder);
        expect_error("\"counter\"", is_vertex ? "a vertex buffer" : "a read-only storage buffer");
    }
}

TEST(immediate_data) {
    WGPUComputePipeline pipeline =
        make_compute_pipeline("struct Data { a: u32, b: vec2u } var<immediate> data: Data;"
                              "@group(0) @binding(0) var<storage, read_write> sum: u32;"
                              "@compute @workgroup_size(1) fn main() { sum += data.a * data.b.y; }",
                              NULL);
    WGPUBuffer sum = word(STORAGE, 0);
    WGPUBindGroup group =
        make_group("", layout_of(pipeline, 0), LIST(WGPUBindGroupEntry, WHOLE(0, sum)));
    dispatch(pipeline, group, 1);
    expect_error("byte 0", "setImmediates");

    WGPUCommandEncoder encoder = make_encoder();
    WGPUComputePassEncoder pass = begin_compute_pass(encoder);
    wgpuComputePassEncoderSetImmediates(pass, 8, (uint32_t[]){0, 2}, 8);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    for (uint32_t i = 1; i <= 300; i++) {
        wgpuComputePassEncoderSetImmediates(pass, 0, &i, 4);
        wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    }
    wgpuComputePassEncoderEnd(pass);
    submit(encoder);
    expect_words(sum, 300 * 301);
}

RUN_TESTS(CASE(a_group_sees_each_frames_write), CASE(gaps_and_dynamic_offsets_in_binding_order),
          CASE(groups_stay_set_across_pipelines), CASE(only_dependent_dispatches_wait),
          CASE(a_released_group_is_reused_only_for_an_equal_descriptor),
          CASE(released_groups_are_reused_in_any_order), CASE(a_reused_group_forgets_its_label),
          CASE(released_groups_keep_no_resource_alive), CASE(usage_scopes_of_dispatches),
          CASE(new_offsets_alone_can_make_writable_ranges_overlap),
          CASE(each_pass_samples_what_the_last_drew), CASE(storage_in_render_passes),
          CASE(immediate_data))
