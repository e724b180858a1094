// Less common rules of attachments, bindings, commands and limits, each known by its message.
#include "harness.h"

#define RGBA WGPUTextureFormat_RGBA8Unorm
#define DEPTH WGPUTextureFormat_Depth24PlusStencil8

static WGPUTexture make_shaped(WGPUTextureFormat format, WGPUTextureDimension dimension,
                               uint32_t levels, uint32_t samples) {
    WGPUTextureDescriptor descriptor = {
        .usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_TextureBinding |
                 WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst,
        .dimension = dimension,
        .size = {2, 2, 1},
        .format = format,
        .mipLevelCount = levels,
        .sampleCount = samples};
    if (format == RGBA && samples == 1) descriptor.usage |= WGPUTextureUsage_StorageBinding;
    return keep(wgpuDeviceCreateTexture(device, &descriptor));
}

static WGPUTextureView view_of(WGPUTextureFormat format, uint32_t levels, uint32_t samples) {
    return make_view(make_shaped(format, WGPUTextureDimension_2D, levels, samples));
}

static WGPUTextureView volume_view(void) {
    return make_view(make_shaped(RGBA, WGPUTextureDimension_3D, 1, 1));
}

static void attach(WGPUTextureView view, WGPUTextureView resolve_target,
                   const WGPURenderPassDepthStencilAttachment *depth) {
    WGPURenderPassColorAttachment color = {NULL,
                                           view,
                                           WGPU_DEPTH_SLICE_UNDEFINED,
                                           resolve_target,
                                           WGPULoadOp_Load,
                                           WGPUStoreOp_Store,
                                           {0, 0, 0, 0}};
    WGPUCommandEncoder encoder = make_encoder();
    wgpuRenderPassEncoderEnd(keep(wgpuCommandEncoderBeginRenderPass(
        encoder, &(WGPURenderPassDescriptor){.colorAttachmentCount = 1,
                                             .colorAttachments = &color,
                                             .depthStencilAttachment = depth})));
    submit(encoder);
}

TEST(attachments_have_the_right_shape) {
    attach(view_of(RGBA, 2, 1), NULL, NULL);
    expect_error("2 mip levels");
    attach(volume_view(), NULL, NULL);
    expect_error("depthSlice below 1");
    attach(view_of(RGBA, 1, 4), volume_view(), NULL);
    expect_error("resolve target", "is 3D");
    attach(view_of(RGBA, 1, 4), view_of(WGPUTextureFormat_BGRA8Unorm, 1, 1), NULL);
    expect_error("rgba8unorm", "bgra8unorm");
    attach(view_of(WGPUTextureFormat_R8Uint, 1, 4), view_of(WGPUTextureFormat_R8Uint, 1, 1), NULL);
    expect_error("cannot be resolved");
    attach(view_of(DEPTH, 1, 1), NULL, NULL);
    expect_error("cannot be a colour attachment");
    WGPURenderPassDepthStencilAttachment depth = {
        .view = view_of(RGBA, 1, 1), .depthLoadOp = WGPULoadOp_Clear, .depthClearValue = 2};
    attach(NULL, NULL, &depth);
    expect_error("such as \"depth24plus\"");
    depth.view = view_of(DEPTH, 1, 1);
    attach(NULL, NULL, &depth);
    expect_error("depthClearValue is out of range");
}

static void bind(WGPUBindGroupLayoutEntry slot, WGPUTextureView view, WGPUSampler sampler) {
    make_group("group", make_layout("layout", 1, &slot), 1,
               &(WGPUBindGroupEntry){.textureView = view, .sampler = sampler});
}

TEST(textures_and_samplers_suit_their_bindings) {
    WGPUBindGroupLayoutEntry sampled = {.texture.sampleType = WGPUTextureSampleType_Float};
    bind(sampled, volume_view(), NULL);
    expect_error("with the dimension \"2d\"");
    bind(sampled, view_of(RGBA, 1, 4), NULL);
    expect_error("sampleCount of 4");
    bind(sampled, view_of(DEPTH, 1, 1), NULL);
    expect_error("both depth and stencil");
    bind(sampled, view_of(WGPUTextureFormat_R32Float, 1, 1), NULL);
    expect_error("unfilterable-float");
    WGPUBindGroupLayoutEntry stored = {
        .storageTexture = {.access = WGPUStorageTextureAccess_WriteOnly,
                           .format = WGPUTextureFormat_R32Float}};
    bind(stored, view_of(RGBA, 2, 1), NULL);
    expect_error("2 mip levels");
    bind(stored, view_of(RGBA, 1, 1), NULL);
    expect_error("r32float", "rgba8unorm");
    WGPUSamplerDescriptor linear = WGPU_SAMPLER_DESCRIPTOR_INIT;
    linear.magFilter = WGPUFilterMode_Linear;
    WGPUSampler sampler = keep(wgpuDeviceCreateSampler(device, &linear));
    bind((WGPUBindGroupLayoutEntry){.sampler.type = WGPUSamplerBindingType_Comparison}, NULL,
         sampler);
    expect_error("Set compare");
    bind((WGPUBindGroupLayoutEntry){.sampler.type = WGPUSamplerBindingType_NonFiltering}, NULL,
         sampler);
    expect_error("filters to \"nearest\"");
}

TEST(layouts_and_query_sets_keep_to_the_limits) {
    WGPUBindGroupLayoutEntry slot = {.buffer.type = WGPUBufferBindingType_Uniform};
    make_layout("twice", LIST(WGPUBindGroupLayoutEntry, slot, slot));
    expect_error("Binding 0 appears twice");
    slot.bindingArraySize = 2;
    make_layout("array", 1, &slot);
    expect_error("no binding arrays");
    make_pipeline_layout(5, (WGPUBindGroupLayout[5]){0});
    expect_error("above maxBindGroups (4)");
    keep(wgpuDeviceCreatePipelineLayout(device,
                                        &(WGPUPipelineLayoutDescriptor){.immediateSize = 4096}));
    expect_error("above maxImmediateSize");
    layout_of(make_compute_pipeline("@compute @workgroup_size(1) fn cs() {}", NULL), 4);
    expect_error("below maxBindGroups (4)");
    WGPUQuerySet set = keep(wgpuDeviceCreateQuerySet(
        device, &(WGPUQuerySetDescriptor){.type = WGPUQueryType_Occlusion, .count = 4097}));
    expect_error("above the limit of 4096");
    assert_int_equal(wgpuQuerySetGetCount(set), 4097);
}

static WGPUCommandEncoder encoder;
static WGPURenderPassEncoder pass;

// Runs the calls in a pass that has two occlusion queries, and expects the message.
#define REFUSED(message, ...)                                                    \
    (pass_begin(), __VA_ARGS__, wgpuRenderPassEncoderEnd(pass), submit(encoder), \
     expect_error(message))

static void pass_begin(void) {
    WGPUQuerySetDescriptor queries = {.type = WGPUQueryType_Occlusion, .count = 2};
    WGPURenderPassDepthStencilAttachment depth = {
        .view = view_of(DEPTH, 1, 1), .depthReadOnly = true, .stencilReadOnly = true};
    encoder = make_encoder();
    pass = keep(wgpuCommandEncoderBeginRenderPass(
        encoder, &(WGPURenderPassDescriptor){
                     .depthStencilAttachment = &depth,
                     .occlusionQuerySet = keep(wgpuDeviceCreateQuerySet(device, &queries))}));
}

static WGPURenderPipeline make_depth_pipeline(bool writes_depth) {
    WGPUDepthStencilState depth = WGPU_DEPTH_STENCIL_STATE_INIT;
    depth.format = DEPTH;
    depth.depthCompare = WGPUCompareFunction_Less;
    depth.depthWriteEnabled = writes_depth;
    depth.stencilFront.passOp =
        writes_depth ? WGPUStencilOperation_Keep : WGPUStencilOperation_Zero;
    WGPURenderPipelineDescriptor descriptor = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
    descriptor.vertex.module = make_module(FULL_SCREEN_VERTEX);
    descriptor.depthStencil = &depth;
    return keep(wgpuDeviceCreateRenderPipeline(device, &descriptor));
}

TEST(render_commands_check_their_arguments) {
    REFUSED("writes depth", wgpuRenderPassEncoderSetPipeline(pass, make_depth_pipeline(true)));
    REFUSED("writes stencil", wgpuRenderPassEncoderSetPipeline(pass, make_depth_pipeline(false)));
    REFUSED("below maxVertexBuffers", wgpuRenderPassEncoderSetVertexBuffer(pass, 8, NULL, 0, 0));
    REFUSED("must be 0", wgpuRenderPassEncoderSetVertexBuffer(pass, 0, NULL, 4, 0));
    REFUSED("Uint16 or Uint32", wgpuRenderPassEncoderSetIndexBuffer(pass, NULL, 0, 0, 0));
    REFUSED("maxImmediateSize", wgpuRenderPassEncoderSetImmediates(pass, 4096, "1234", 4));
    REFUSED("maxTextureDimension2D", wgpuRenderPassEncoderSetViewport(pass, 0, 0, -1, 1, 0, 1));
    REFUSED("Keep it between", wgpuRenderPassEncoderSetViewport(pass, 1e9F, 0, 1, 1, 0, 1));
    REFUSED("finite", wgpuRenderPassEncoderSetBlendConstant(pass, &(WGPUColor){.a = NAN}));
    REFUSED("query 0 is still open", wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0));
    REFUSED("No query is open", wgpuRenderPassEncoderEndOcclusionQuery(pass));
    REFUSED("Query 0 is still open", wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0),
            wgpuRenderPassEncoderBeginOcclusionQuery(pass, 1));
    REFUSED("already written", wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0),
            wgpuRenderPassEncoderEndOcclusionQuery(pass),
            wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0));
}

static void copy_between(WGPUTexture from, WGPUTexture to, WGPUTextureAspect aspect) {
    encoder = make_encoder();
    wgpuCommandEncoderCopyTextureToTexture(
        encoder, &(WGPUTexelCopyTextureInfo){.texture = from, .aspect = aspect},
        &(WGPUTexelCopyTextureInfo){.texture = to}, &(WGPUExtent3D){2, 2, 1});
    submit(encoder);
}

TEST(textures_in_a_copy_are_alike) {
    copy_between(make_shaped(RGBA, 0, 1, 4), make_shaped(RGBA, 0, 1, 1), WGPUTextureAspect_All);
    expect_error("To resolve, use a render pass");
    copy_between(make_shaped(DEPTH, 0, 1, 1), make_shaped(DEPTH, 0, 1, 1),
                 WGPUTextureAspect_DepthOnly);
    expect_error("depth and stencil together");
}

TEST(a_copy_may_join_1d_and_2d_textures) {
    WGPUTextureDescriptor descriptor = WGPU_TEXTURE_DESCRIPTOR_INIT;
    descriptor.usage = WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst;
    descriptor.dimension = WGPUTextureDimension_1D;
    descriptor.format = RGBA;
    WGPUExtent3D size = descriptor.size = (WGPUExtent3D){2, 1, 1};
    WGPUTexelCopyTextureInfo line = {.texture = keep(wgpuDeviceCreateTexture(device, &descriptor))};
    WGPUTexelCopyTextureInfo square = {.texture = make_texture(RGBA, 0, 2, 2)};
    wgpuQueueWriteTexture(queue, &square, (uint32_t[]){5, 6}, 8,
                          &(WGPUTexelCopyBufferLayout){0, 8, 1}, &size);
    encoder = make_encoder();
    wgpuCommandEncoderCopyTextureToTexture(encoder, &square, &line, &size);
    square.origin.y = 1;
    wgpuCommandEncoderCopyTextureToTexture(encoder, &line, &square, &size);
    submit(encoder);
    assert_memory_equal(read_texture(square.texture), ((uint32_t[]){5, 6, 5, 6}), 16);
}

TEST(a_query_with_no_draw_replaces_an_earlier_count) {
    WGPUQuerySet set = keep(wgpuDeviceCreateQuerySet(
        device, &(WGPUQuerySetDescriptor){.type = WGPUQueryType_Occlusion, .count = 1}));
    WGPUBuffer counts = make_buffer("counts", WGPUBufferUsage_QueryResolve, 512, NULL);
    WGPURenderPipeline pipeline = make_render_pipeline(
        "cover", FULL_SCREEN_VERTEX "@fragment fn fs() -> @location(0) vec4f { return vec4f(); }",
        NULL);
    WGPURenderPassColorAttachment color = {
        NULL,        view_of(RGBA, 1, 1), WGPU_DEPTH_SLICE_UNDEFINED,
        NULL,        WGPULoadOp_Load,     WGPUStoreOp_Store,
        {0, 0, 0, 0}};
    encoder = make_encoder();
    for (uint32_t i = 0; i < 2; i++) {
        pass = keep(wgpuCommandEncoderBeginRenderPass(
            encoder, &(WGPURenderPassDescriptor){.colorAttachmentCount = 1,
                                                 .colorAttachments = &color,
                                                 .occlusionQuerySet = set}));
        wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0);
        if (!i) wgpuRenderPassEncoderSetPipeline(pass, pipeline);
        if (!i) wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
        wgpuRenderPassEncoderEndOcclusionQuery(pass);
        wgpuRenderPassEncoderEnd(pass);
        wgpuCommandEncoderResolveQuerySet(encoder, set, 0, 1, counts, i * 256);
    }
    submit(encoder);
    const uint32_t *words = read_buffer(counts);
    assert_int_not_equal(words[0], 0);
    assert_int_equal(words[64], 0);
}

RUN_TESTS(CASE(attachments_have_the_right_shape), CASE(textures_and_samplers_suit_their_bindings),
          CASE(layouts_and_query_sets_keep_to_the_limits),
          CASE(render_commands_check_their_arguments), CASE(textures_in_a_copy_are_alike),
          CASE(a_copy_may_join_1d_and_2d_textures),
          CASE(a_query_with_no_draw_replaces_an_earlier_count))
