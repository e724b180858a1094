// Encoders, attachments, draws, bundles, indirect arguments and queries.
#include "core/device.h"
#include "harness.h"

#define RGBA WGPUTextureFormat_RGBA8Unorm
#define ATTACHMENT WGPUTextureUsage_RenderAttachment
#define WHITE 0xFFFFFFFF
#define FRAGMENT "@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }"

static WGPUTexture make_target(WGPUTextureFormat format, WGPUTextureUsage usage, uint32_t depth,
                               uint32_t samples) {
    WGPUTextureDescriptor descriptor = WGPU_TEXTURE_DESCRIPTOR_INIT;
    descriptor.format = format;
    descriptor.usage = ATTACHMENT | usage;
    descriptor.dimension = depth > 1 ? WGPUTextureDimension_3D : WGPUTextureDimension_2D;
    descriptor.size = (WGPUExtent3D){2, 1, depth};
    descriptor.sampleCount = samples;
    return keep(wgpuDeviceCreateTexture(device, &descriptor));
}

// Clears to white.
static WGPURenderPassColorAttachment color_of(WGPUTexture texture, WGPULoadOp load,
                                              WGPUStoreOp store) {
    return (WGPURenderPassColorAttachment){.view = make_view(texture),
                                           .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                           .loadOp = load,
                                           .storeOp = store,
                                           .clearValue = {1, 1, 1, 1}};
}
#define COLOR(texture, load, store) color_of(texture, WGPULoadOp_##load, WGPUStoreOp_##store)

static WGPURenderPassEncoder begin(WGPUCommandEncoder encoder,
                                   WGPURenderPassDescriptor descriptor) {
    return keep(wgpuCommandEncoderBeginRenderPass(encoder, &descriptor));
}

static void run_pass(size_t count, const WGPURenderPassColorAttachment *colors,
                     const WGPURenderPassDepthStencilAttachment *depth) {
    WGPUCommandEncoder encoder = make_encoder();
    wgpuRenderPassEncoderEnd(
        begin(encoder, (WGPURenderPassDescriptor){.colorAttachmentCount = count,
                                                  .colorAttachments = colors,
                                                  .depthStencilAttachment = depth}));
    submit(encoder);
}
#define RUN_PASS(...) run_pass(LIST(WGPURenderPassColorAttachment, __VA_ARGS__), NULL)

static void end_and_submit(WGPUCommandEncoder encoder, WGPURenderPassEncoder pass) {
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
}

TEST(states_of_an_encoder) {
    WGPUCommandEncoder encoder = make_encoder();
    WGPUComputePassEncoder pass = begin_compute_pass(encoder);
    wgpuCommandEncoderInsertDebugMarker(encoder, STRING("marker"));
    wgpuComputePassEncoderEnd(begin_compute_pass(encoder));
    expect_error("busy with another pass");
    wgpuComputePassEncoderEnd(pass);
    expect_no_error();
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    expect_error("dispatchWorkgroups", "already ended");
    submit(encoder);
    expect_error("insertDebugMarker", "A pass is still open");
    submit(encoder);
    expect_error("already finished");

    wgpuCommandEncoderPushDebugGroup(encoder = make_encoder(), STRING("group"));
    submit(encoder);
    expect_error("1 debug groups are still open");
    wgpuCommandEncoderPopDebugGroup(encoder = make_encoder());
    submit(encoder);
    expect_error("No debug group is open");

    WGPUCommandBuffer commands = keep(wgpuCommandEncoderFinish(make_encoder(), NULL));
    wgpuQueueSubmit(queue, LIST(WGPUCommandBuffer, commands, commands));
    expect_error("already submitted");
}

TEST(a_discarded_attachment_is_zero) {
    WGPUTexture texture = make_texture(RGBA, ATTACHMENT | WGPUTextureUsage_TextureBinding, 1, 1);
    RUN_PASS(COLOR(texture, Clear, Store));
    RUN_PASS(COLOR(texture, Load, Store));
    assert_int_equal(read_texture(texture)[0], WHITE);
    RUN_PASS(COLOR(texture, Clear, Discard));
    RUN_PASS(COLOR(texture, Load, Store));
    assert_int_equal(read_texture(texture)[0], 0);

    // Also for a bind group that has seen it whole.
    WGPUComputePipeline pipeline =
        make_compute_pipeline("@group(0) @binding(0) var image: texture_2d<f32>;"
                              "@group(0) @binding(1) var<storage, read_write> out: u32;"
                              "@compute @workgroup_size(1) fn main() { out = "
                              "pack4x8unorm(textureLoad(image, vec2(0), 0)); }",
                              NULL);
    WGPUBuffer out = make_buffer("", WGPUBufferUsage_Storage, 4, NULL);
    WGPUBindGroup group =
        make_group("", layout_of(pipeline, 0),
                   LIST(WGPUBindGroupEntry, {.textureView = make_view(texture)}, WHOLE(1, out)));
    RUN_PASS(COLOR(texture, Clear, Store));
    dispatch(pipeline, group, 1);
    expect_words(out, WHITE);
    RUN_PASS(COLOR(texture, Load, Discard));
    dispatch(pipeline, group, 1);
    expect_words(out, 0);
}

TEST(slices_holes_and_resolves) {
    WGPUTexture volume = make_target(RGBA, WGPUTextureUsage_CopySrc, 3, 1);
    WGPURenderPassColorAttachment slices[] = {
        COLOR(volume, Clear, Discard), {0}, COLOR(volume, Clear, Store)};
    slices[0].depthSlice = 2;
    slices[2].depthSlice = 1;
    run_pass(3, slices, NULL);
    WGPUBuffer buffer = make_buffer("", 0, 3 * 256, NULL);
    WGPUCommandEncoder encoder = make_encoder();
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &(WGPUTexelCopyTextureInfo){.texture = volume},
                                          &(WGPUTexelCopyBufferInfo){{0, 256, 1}, buffer},
                                          &(WGPUExtent3D){1, 1, 3});
    submit(encoder);
    const uint32_t *words = read_buffer(buffer);
    assert_true(words[0] == 0 && words[64] == WHITE && words[128] == 0);

    WGPUTexture resolved = make_texture(RGBA, ATTACHMENT, 2, 1);
    WGPURenderPassColorAttachment color =
        COLOR(make_target(RGBA, WGPUTextureUsage_TransientAttachment, 1, 4), Clear, Discard);
    color.resolveTarget = make_view(resolved);
    RUN_PASS(color);
    assert_int_equal(read_texture(resolved)[1], WHITE);
}

TEST(a_resolve_reaches_its_own_layer) {
    WGPUTextureDescriptor descriptor = WGPU_TEXTURE_DESCRIPTOR_INIT;
    descriptor.format = RGBA;
    descriptor.usage = ATTACHMENT | WGPUTextureUsage_CopySrc;
    descriptor.size = (WGPUExtent3D){2, 1, 2};
    WGPUTexture array = keep(wgpuDeviceCreateTexture(device, &descriptor)),
                layer = make_texture(RGBA, 0, 2, 1);
    assert_int_equal(read_texture(array)[0], 0);
    WGPUTextureViewDescriptor second = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
    second.baseArrayLayer = 1;
    WGPURenderPassColorAttachment color =
        COLOR(make_target(RGBA, WGPUTextureUsage_TransientAttachment, 1, 4), Clear, Discard);
    color.resolveTarget = keep(wgpuTextureCreateView(array, &second));
    RUN_PASS(color);
    WGPUCommandEncoder encoder = make_encoder();
    wgpuCommandEncoderCopyTextureToTexture(
        encoder, &(WGPUTexelCopyTextureInfo){.texture = array, .origin.z = 1},
        &(WGPUTexelCopyTextureInfo){.texture = layer}, &(WGPUExtent3D){2, 1, 1});
    submit(encoder);
    assert_int_equal(read_texture(layer)[0], WHITE);
    assert_int_equal(read_texture(array)[0], 0);
}

TEST(depth_and_stencil_are_kept_apart) {
    WGPUTexture texture =
        make_target(WGPUTextureFormat_Depth24PlusStencil8,
                    WGPUTextureUsage_CopySrc | WGPUTextureUsage_TextureBinding, 1, 1);
    WGPURenderPassDepthStencilAttachment attachment = {.view = make_view(texture),
                                                       .depthReadOnly = true,
                                                       .stencilLoadOp = WGPULoadOp_Clear,
                                                       .stencilStoreOp = WGPUStoreOp_Store,
                                                       .stencilClearValue = 0x1234};
    run_pass(0, NULL, &attachment);
    run_pass(0, NULL,
             &(WGPURenderPassDepthStencilAttachment){.view = attachment.view,
                                                     .depthLoadOp = WGPULoadOp_Clear,
                                                     .depthStoreOp = WGPUStoreOp_Discard,
                                                     .stencilReadOnly = true});
    WGPUBuffer buffer = make_buffer("", 0, 4, NULL);
    WGPUCommandEncoder encoder = make_encoder();
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder,
        &(WGPUTexelCopyTextureInfo){.texture = texture, .aspect = WGPUTextureAspect_StencilOnly},
        &(WGPUTexelCopyBufferInfo){{0, 256, 1}, buffer}, &(WGPUExtent3D){2, 1, 1});
    submit(encoder);
    expect_words(buffer, 0x3434);
    attachment.stencilReadOnly = true;
    run_pass(0, NULL, &attachment);
    expect_error("stencil aspect", "read-only here");
}

TEST(bad_attachments) {
    WGPUTexture plain = make_target(RGBA, 0, 1, 1), multisampled = make_target(RGBA, 0, 1, 4);
    WGPURenderPassColorAttachment good = COLOR(plain, Clear, Store), sliced = good, resolved = good;
    sliced.depthSlice = 0;
    resolved.resolveTarget = make_view(make_target(RGBA, 0, 1, 1));
    WGPURenderPassColorAttachment negative =
        COLOR(make_target(WGPUTextureFormat_R32Uint, 0, 1, 1), Clear, Store);
    negative.clearValue.r = -1;
    const struct {
        WGPURenderPassColorAttachment second;
        const char *message;
    } cases[] = {
        {good, "attached twice"},
        {sliced, "WGPU_DEPTH_SLICE_UNDEFINED"},
        {resolved, "Use 4 and 1"},
        {negative, "out of range"},
        {COLOR(multisampled, Clear, Store), "sampleCount of 4"},
        {COLOR(make_texture(RGBA, ATTACHMENT, 3, 3), Clear, Store), "is 3x3"},
        {COLOR(make_texture(RGBA, 0, 2, 1), Clear, Store), "RENDER_ATTACHMENT"},
        {COLOR(make_target(RGBA, 0, 1, 1), Undefined, Store), "load operation is undefined"},
        {COLOR(make_target(RGBA, WGPUTextureUsage_TransientAttachment, 1, 1), Clear, Store),
         "transient"},
        {COLOR(make_target(WGPUTextureFormat_Depth16Unorm, 0, 1, 1), Clear, Store),
         "colour attachment"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        RUN_PASS(good, cases[i].second);
        expect_error("beginRenderPass", "colorAttachments[1]", cases[i].message);
    }
    run_pass(0, NULL, NULL);
    expect_error("no attachment");
}

// Points, whose x comes from vertex buffer 0.
static WGPURenderPipeline make_point_pipeline(void) {
    WGPUShaderModule module =
        make_module("@vertex fn vs(@location(0) x: f32) -> @builtin(position) vec4f { return "
                    "vec4f(x, 0, 0, 1); }" FRAGMENT);
    WGPUVertexBufferLayout layout = {
        .stepMode = WGPUVertexStepMode_Vertex,
        .arrayStride = 4,
        .attributeCount = 1,
        .attributes = &(WGPUVertexAttribute){.format = WGPUVertexFormat_Float32}};
    WGPUColorTargetState target = {.format = RGBA, .writeMask = WGPUColorWriteMask_All};
    return keep(wgpuDeviceCreateRenderPipeline(
        device,
        &(WGPURenderPipelineDescriptor){.vertex = {.module = module,
                                                   .entryPoint = STRING("vs"),
                                                   .bufferCount = 1,
                                                   .buffers = &layout},
                                        .primitive.topology = WGPUPrimitiveTopology_PointList,
                                        .multisample = {.count = 1, .mask = 1},
                                        .fragment = &(WGPUFragmentState){.module = module,
                                                                         .entryPoint = STRING("fs"),
                                                                         .targetCount = 1,
                                                                         .targets = &target}}));
}

// Vertex n falls on pixel n of a row of four.
static WGPUBuffer make_points(void) {
    return make_buffer("points", WGPUBufferUsage_Vertex, 16,
                       (float[]){-0.75F, -0.25F, 0.25F, 0.75F});
}

static WGPURenderBundleEncoder make_bundle_encoder(WGPUTextureFormat format) {
    return keep(wgpuDeviceCreateRenderBundleEncoder(
        device, &(WGPURenderBundleEncoderDescriptor){
                    .colorFormatCount = 1, .colorFormats = &format, .sampleCount = 1}));
}

TEST(bundles_and_indirect_draws) {
    const uint32_t arguments[][5] = {
        {1, 1, 0, 0, 0}, // index 0, which is vertex 3
        {2, 1, 1, 0, 0}, // runs past the indices
        {1, 1, 1, 0, 1}, // has a first instance, without the feature
        {1, 1, 0, 0, 0}, // not indexed: vertex 0
    };
    WGPUBuffer indirect = make_buffer("", WGPUBufferUsage_Indirect, sizeof arguments, arguments);
    WGPUBuffer indices = make_buffer("", WGPUBufferUsage_Index, 8, (uint16_t[]){3, 1, 2, 2}),
               points = make_points();
    WGPURenderPipeline pipeline = make_point_pipeline();
    WGPURenderBundleEncoder recorder = make_bundle_encoder(RGBA);
    wgpuRenderBundleEncoderSetPipeline(recorder, pipeline);
    wgpuRenderBundleEncoderSetVertexBuffer(recorder, 0, points, 0, WGPU_WHOLE_SIZE);
    wgpuRenderBundleEncoderSetIndexBuffer(recorder, indices, WGPUIndexFormat_Uint16, 0, 4);
    for (int i = 0; i < 3; i++)
        wgpuRenderBundleEncoderDrawIndexedIndirect(recorder, indirect, i * sizeof *arguments);
    WGPURenderBundle bundle = keep(wgpuRenderBundleEncoderFinish(recorder, NULL));

    WGPUTexture target = make_texture(RGBA, ATTACHMENT, 4, 1);
    for (int frame = 0; frame < 3; frame++) {
        WGPUCommandEncoder encoder = make_encoder();
        WGPURenderPassEncoder pass = begin_render_pass(encoder, target);
        wgpuRenderPassEncoderExecuteBundles(pass, LIST(WGPURenderBundle, bundle, bundle));
        wgpuRenderPassEncoderSetPipeline(pass, pipeline);
        wgpuRenderPassEncoderSetVertexBuffer(pass, 0, points, 0, 4);
        wgpuRenderPassEncoderDrawIndirect(pass, indirect, 3 * sizeof *arguments);
        if (frame == 2) wgpuBufferDestroy(indices);
        end_and_submit(encoder, pass);
        if (frame < 2)
            assert_memory_equal(read_texture(target), ((uint32_t[]){WHITE, 0, 0, WHITE}), 16);
    }
    expect_error("is destroyed");
}

TEST(a_bundle_must_be_as_read_only_as_its_pass) {
    // Even for an aspect that the format lacks.
    WGPUTextureFormat format = WGPUTextureFormat_Stencil8;
    WGPURenderBundleEncoder recorder = keep(wgpuDeviceCreateRenderBundleEncoder(
        device, &(WGPURenderBundleEncoderDescriptor){
                    .depthStencilFormat = format, .sampleCount = 1, .stencilReadOnly = true}));
    WGPUCommandEncoder encoder = make_encoder();
    WGPURenderPassEncoder pass =
        begin(encoder, (WGPURenderPassDescriptor){
                           .depthStencilAttachment = &(WGPURenderPassDepthStencilAttachment){
                               .view = make_view(make_target(format, 0, 1, 1)),
                               .depthReadOnly = true,
                               .stencilReadOnly = true}});
    wgpuRenderPassEncoderExecuteBundles(
        pass, LIST(WGPURenderBundle, keep(wgpuRenderBundleEncoderFinish(recorder, NULL))));
    end_and_submit(encoder, pass);
    expect_error("depthReadOnly");
}

TEST(bad_draws) {
    WGPURenderPipeline pipeline = make_point_pipeline();
    WGPUBuffer points = make_points(), indices = make_buffer("", WGPUBufferUsage_Index, 8, NULL);
    WGPURenderBundle other =
        keep(wgpuRenderBundleEncoderFinish(make_bundle_encoder(WGPUTextureFormat_R8Unorm), NULL));
    const char *messages[] = {"hold only 4",       "No index buffer",      "which holds 2",
                              "setVertexBuffer(0", "No pipeline",          "colour [r8unorm]",
                              "are 4x1",           "minDepth <= maxDepth", "no occlusionQuerySet"};
    for (size_t i = 0; i < LENGTH(messages); i++) {
        WGPUCommandEncoder encoder = make_encoder();
        WGPURenderPassEncoder pass =
            begin_render_pass(encoder, make_texture(RGBA, ATTACHMENT, 4, 1));
        wgpuRenderPassEncoderSetPipeline(pass, pipeline);
        wgpuRenderPassEncoderSetVertexBuffer(pass, 0, points, 0, WGPU_WHOLE_SIZE);
        wgpuRenderPassEncoderDraw(pass, 4, 1, 0, 0);
        switch (i) {
        case 0: wgpuRenderPassEncoderDraw(pass, 4, 1, 1, 0); break;
        case 2:
            wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, 0, 8);
            break;
        case 3: wgpuRenderPassEncoderSetVertexBuffer(pass, 0, NULL, 0, 0); break;
        case 4: wgpuRenderPassEncoderExecuteBundles(pass, 0, NULL); break;
        case 5: wgpuRenderPassEncoderExecuteBundles(pass, 1, &other); break;
        case 6: wgpuRenderPassEncoderSetScissorRect(pass, 1, 0, 4, 1); break;
        case 7: wgpuRenderPassEncoderSetViewport(pass, 0, 0, 1, 1, 1, 0); break;
        case 8: wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0); break;
        default: break;
        }
        wgpuRenderPassEncoderDrawIndexed(pass, 3, 1, 0, 0, 0);
        end_and_submit(encoder, pass);
        expect_error(messages[i]);
    }
}

TEST(indirect_dispatches) {
    WGPUComputePipeline pipeline =
        make_compute_pipeline("@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;"
                              "@compute @workgroup_size(1) fn main() { atomicAdd(&count, 1); }",
                              NULL);
    const uint32_t arguments[][3] = {{2, 3, 4}, {65536, 1, 1}, {1, 1, 5}};
    WGPUBuffer indirect = make_buffer("", WGPUBufferUsage_Indirect | WGPUBufferUsage_Storage,
                                      sizeof arguments, arguments);
    WGPUBuffer count = make_buffer("", WGPUBufferUsage_Storage, 4, NULL);
    for (int is_bound = 0; is_bound < 2; is_bound++) {
        WGPUCommandEncoder encoder = make_encoder();
        WGPUComputePassEncoder pass = begin_compute_pass(encoder);
        wgpuComputePassEncoderSetPipeline(pass, pipeline);
        wgpuComputePassEncoderSetBindGroup(
            pass, 0,
            make_group("", layout_of(pipeline, 0),
                       LIST(WGPUBindGroupEntry, WHOLE(0, is_bound ? indirect : count))),
            0, NULL);
        for (size_t i = 0; i < LENGTH(arguments); i++)
            wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, indirect, i * sizeof *arguments);
        wgpuComputePassEncoderEnd(pass);
        submit(encoder);
    }
    expect_error("an indirect buffer");
    expect_words(count, 24 + 5);
}

static WGPUQuerySet make_queries(WGPUQueryType type) {
    return keep(
        wgpuDeviceCreateQuerySet(device, &(WGPUQuerySetDescriptor){.type = type, .count = 3}));
}

static const uint64_t *resolve(WGPUCommandEncoder encoder, WGPUQuerySet set) {
    WGPUBuffer results = make_buffer("", WGPUBufferUsage_QueryResolve, 24, (uint64_t[]){9, 9, 9});
    wgpuCommandEncoderResolveQuerySet(encoder, set, 0, 3, results, 0);
    submit(encoder);
    return (const uint64_t *)read_buffer(results);
}

TEST(occlusion_queries) {
    WGPUQuerySet set = make_queries(WGPUQueryType_Occlusion);
    WGPURenderPassColorAttachment color = COLOR(make_texture(RGBA, ATTACHMENT, 2, 2), Load, Store);
    WGPUCommandEncoder encoder = make_encoder();
    WGPURenderPassEncoder pass =
        begin(encoder, (WGPURenderPassDescriptor){.colorAttachmentCount = 1,
                                                  .colorAttachments = &color,
                                                  .occlusionQuerySet = set});
    wgpuRenderPassEncoderSetPipeline(pass,
                                     make_render_pipeline("", FULL_SCREEN_VERTEX FRAGMENT, NULL));
    for (uint32_t i = 0; i < 2; i++) {
        wgpuRenderPassEncoderSetViewport(pass, 0, 0, i ? 0 : 2, 2, 0, 1);
        wgpuRenderPassEncoderBeginOcclusionQuery(pass, 2 * i);
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
        wgpuRenderPassEncoderEndOcclusionQuery(pass);
    }
    wgpuRenderPassEncoderEnd(pass);
    const uint64_t *samples = resolve(encoder, set);
    assert_true(samples[0] > 0 && samples[1] == 0 && samples[2] == 0);
}

TEST(timestamps) {
    make_queries(WGPUQueryType_Timestamp);
    expect_error("timestamp-query");
    require_feature(WGPUFeatureName_TimestampQuery);
    WGPUQuerySet set = make_queries(WGPUQueryType_Timestamp);
    WGPUCommandEncoder encoder = make_encoder();
    wgpuComputePassEncoderEnd(keep(wgpuCommandEncoderBeginComputePass(
        encoder, &(WGPUComputePassDescriptor){.timestampWrites =
                                                  &(WGPUPassTimestampWrites){NULL, set, 2, 0}})));
    const uint64_t *times = resolve(encoder, set);
    assert_true(times[2] > 0 && times[0] >= times[2] && times[1] == 0);
    wgpuCommandEncoderWriteTimestamp(encoder = make_encoder(), set, 1);
    assert_true(resolve(encoder, set)[1] >= times[0]);

    // As on a GPU whose tick is not a nanosecond.
    VkPhysicalDeviceLimits *limits = (VkPhysicalDeviceLimits *)&device->physical->properties.limits;
    limits->timestampPeriod = 1;
    uint64_t ticks = resolve(make_encoder(), set)[0];
    limits->timestampPeriod = 2.5F;
    assert_int_equal(resolve(make_encoder(), set)[0], ticks * 5 / 2);
}

RUN_TESTS(CASE(states_of_an_encoder), CASE(a_discarded_attachment_is_zero),
          CASE(slices_holes_and_resolves), CASE(a_resolve_reaches_its_own_layer),
          CASE(depth_and_stencil_are_kept_apart), CASE(bad_attachments),
          CASE(bundles_and_indirect_draws), CASE(a_bundle_must_be_as_read_only_as_its_pass),
          CASE(bad_draws), CASE(indirect_dispatches), CASE(occlusion_queries), CASE(timestamps))
