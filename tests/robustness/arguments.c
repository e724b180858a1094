// NULL strings, unknown enums and bad struct chains get what the header's articles specify.
#include "../api/harness.h"

enum { UNKNOWN = 0x7FFF1234 };

static const char code[] = "override scale = 1.0;"
                           "@compute @workgroup_size(1) fn cs() { _ = scale; }" FULL_SCREEN_VERTEX
                           "@fragment fn fs() -> @location(0) vec4f { return vec4f(); }";

// Valid descriptors of every kind, each of which a test spoils in one place.
static struct {
    WGPUBufferDescriptor buffer;
    WGPUTextureDescriptor texture;
    WGPUTextureViewDescriptor view;
    WGPUSamplerDescriptor sampler;
    WGPUQuerySetDescriptor queries;
    WGPUShaderSourceWGSL source;
    WGPUShaderModuleDescriptor module;
    WGPUBindGroupLayoutEntry slots[4];
    WGPUBindGroupLayoutDescriptor layout;
    WGPUBindGroupEntry entry;
    WGPUBindGroupDescriptor group;
    WGPUPipelineLayoutDescriptor pipeline_layout;
    WGPUConstantEntry constant;
    WGPUComputePipelineDescriptor compute;
    WGPUVertexAttribute attribute;
    WGPUVertexBufferLayout vertices;
    WGPUBlendState blend;
    WGPUColorTargetState target;
    WGPUFragmentState fragment;
    WGPUDepthStencilState depth;
    WGPURenderPipelineDescriptor render;
    WGPUCommandEncoderDescriptor encoder;
    WGPUComputePassDescriptor compute_pass;
    WGPURenderPassColorAttachment color;
    WGPURenderPassDepthStencilAttachment depth_attachment;
    WGPURenderPassDescriptor render_pass;
    WGPUTexelCopyTextureInfo region;
    WGPUCommandBufferDescriptor commands;
    WGPURenderBundleEncoderDescriptor bundle_encoder;
    WGPURenderBundleDescriptor bundle;
} given;

static void describe_resources(void) {
    given.buffer = (WGPUBufferDescriptor){.usage = WGPUBufferUsage_Uniform, .size = 4};
    given.texture = WGPU_TEXTURE_DESCRIPTOR_INIT;
    given.texture.usage = WGPUTextureUsage_TextureBinding;
    given.texture.size = (WGPUExtent3D){1, 1, 1};
    given.texture.format = WGPUTextureFormat_R8Unorm;
    given.texture.viewFormatCount = 1;
    given.texture.viewFormats = &given.texture.format;
    given.view = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
    given.sampler = WGPU_SAMPLER_DESCRIPTOR_INIT;
    given.queries.type = WGPUQueryType_Occlusion;
    for (uint32_t i = 0; i < LENGTH(given.slots); i++) given.slots[i].binding = i;
    given.slots[0].buffer.type = WGPUBufferBindingType_Uniform;
    given.slots[1].sampler.type = WGPUSamplerBindingType_Filtering;
    given.slots[2].texture.sampleType = WGPUTextureSampleType_Float;
    given.slots[3].storageTexture.access = WGPUStorageTextureAccess_WriteOnly;
    given.slots[3].storageTexture.format = WGPUTextureFormat_R32Float;
    given.layout = (WGPUBindGroupLayoutDescriptor){.entryCount = 4, .entries = given.slots};
    given.entry = (WGPUBindGroupEntry)WHOLE(0, make_buffer("b", WGPUBufferUsage_Uniform, 4, NULL));
    given.group = (WGPUBindGroupDescriptor){
        .layout = make_layout("layout", 1, given.slots), .entryCount = 1, .entries = &given.entry};
}

static void describe_pipelines(void) {
    given.source = (WGPUShaderSourceWGSL){{.sType = WGPUSType_ShaderSourceWGSL}, STRING(code)};
    given.module.nextInChain = &given.source.chain;
    given.constant.key = STRING("scale");
    given.compute.compute =
        (WGPUComputeState){NULL, make_module(code), STRING("cs"), 1, &given.constant};
    given.attribute.format = WGPUVertexFormat_Float32;
    given.vertices =
        (WGPUVertexBufferLayout){NULL, WGPUVertexStepMode_Vertex, 4, 1, &given.attribute};
    given.target = (WGPUColorTargetState){NULL, WGPUTextureFormat_RGBA8Unorm, &given.blend, 0};
    given.fragment = WGPU_FRAGMENT_STATE_INIT;
    given.fragment.targetCount = 1;
    given.fragment.targets = &given.target;
    given.depth = WGPU_DEPTH_STENCIL_STATE_INIT;
    given.depth.format = WGPUTextureFormat_Depth24PlusStencil8;
    given.depth.depthWriteEnabled = WGPUOptionalBool_False;
    given.render = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
    given.render.vertex.module = given.fragment.module = given.compute.compute.module;
    given.render.vertex.bufferCount = 1;
    given.render.vertex.buffers = &given.vertices;
    given.render.fragment = &given.fragment;
    given.render.depthStencil = &given.depth;
}

static void describe_passes(void) {
    const WGPUTextureUsage usage = WGPUTextureUsage_RenderAttachment;
    given.region.texture = make_texture(given.target.format, usage, 1, 1);
    given.color = WGPU_RENDER_PASS_COLOR_ATTACHMENT_INIT;
    given.color.view = make_view(given.region.texture);
    given.depth_attachment.view = make_view(make_texture(given.depth.format, usage, 1, 1));
    given.color.loadOp = given.depth_attachment.depthLoadOp = given.depth_attachment.stencilLoadOp =
        WGPULoadOp_Load;
    given.color.storeOp = given.depth_attachment.depthStoreOp =
        given.depth_attachment.stencilStoreOp = WGPUStoreOp_Store;
    given.render_pass =
        (WGPURenderPassDescriptor){.colorAttachmentCount = 1,
                                   .colorAttachments = &given.color,
                                   .depthStencilAttachment = &given.depth_attachment};
    given.bundle_encoder.depthStencilFormat = given.depth.format;
    given.bundle_encoder.sampleCount = 1;
}

static void describe_all(void) {
    memset(&given, 0, sizeof given);
    describe_resources();
    describe_pipelines();
    describe_passes();
}

// Uses every descriptor but those of pipelines, which take longer.
static void create_objects(void) {
    keep(wgpuDeviceCreateBuffer(device, &given.buffer));
    keep(wgpuDeviceCreateTexture(device, &given.texture));
    keep(wgpuTextureCreateView(given.region.texture, &given.view));
    keep(wgpuDeviceCreateSampler(device, &given.sampler));
    keep(wgpuDeviceCreateQuerySet(device, &given.queries));
    keep(wgpuDeviceCreateShaderModule(device, &given.module));
    keep(wgpuDeviceCreateBindGroupLayout(device, &given.layout));
    keep(wgpuDeviceCreateBindGroup(device, &given.group));
    keep(wgpuDeviceCreatePipelineLayout(device, &given.pipeline_layout));
    WGPUCommandEncoder encoder = keep(wgpuDeviceCreateCommandEncoder(device, &given.encoder));
    wgpuComputePassEncoderEnd(
        keep(wgpuCommandEncoderBeginComputePass(encoder, &given.compute_pass)));
    wgpuRenderPassEncoderEnd(keep(wgpuCommandEncoderBeginRenderPass(encoder, &given.render_pass)));
    keep(wgpuCommandEncoderFinish(encoder, &given.commands));
    keep(wgpuRenderBundleEncoderFinish(
        keep(wgpuDeviceCreateRenderBundleEncoder(device, &given.bundle_encoder)), &given.bundle));
    wgpuQueueWriteTexture(queue, &given.region, "", 0, &(WGPUTexelCopyBufferLayout){0},
                          &(WGPUExtent3D){0});
}

static void create_all(void) {
    create_objects();
    keep(wgpuDeviceCreateComputePipeline(device, &given.compute));
    keep(wgpuDeviceCreateRenderPipeline(device, &given.render));
}

typedef struct {
    const char *name;
    void *place;
    size_t size;
} Member;
#define MEMBER(path) \
    { #path, &given.path, sizeof given.path }
#define CHAIN(path) MEMBER(path.nextInChain)

static void on_pop(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                   void *result, void *unused) {
    (void)status, (void)message, (void)unused;
    *(WGPUErrorType *)result = type;
}

// Each member in turn is given the first bytes of `value`.
static void expect_each_refused(size_t count, const Member *members, const void *value) {
    describe_all();
    create_all();
    expect_no_error();
    for (const Member *member = members; member < members + count; member++) {
        char saved[sizeof(WGPUStringView)];
        memcpy(saved, member->place, member->size);
        memcpy(member->place, value, member->size);
        wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
        create_all();
        WGPUErrorType type = 0;
        await(wgpuDevicePopErrorScope(
            device, (WGPUPopErrorScopeCallbackInfo){NULL, WGPUCallbackMode_WaitAnyOnly, on_pop,
                                                    &type, NULL}));
        if (type != WGPUErrorType_Validation) fail_msg("A bad %s is accepted.", member->name);
        memcpy(member->place, saved, member->size);
    }
}

TEST(unknown_enums_and_flags_are_validation_errors) {
    expect_each_refused(
        LIST(Member, MEMBER(buffer.usage), MEMBER(texture.usage), MEMBER(texture.dimension),
             MEMBER(texture.format), MEMBER(view.format), MEMBER(view.dimension),
             MEMBER(view.aspect), MEMBER(view.usage), MEMBER(sampler.addressModeU),
             MEMBER(sampler.addressModeV), MEMBER(sampler.addressModeW), MEMBER(sampler.magFilter),
             MEMBER(sampler.minFilter), MEMBER(sampler.mipmapFilter), MEMBER(sampler.compare),
             MEMBER(queries.type), MEMBER(source.chain.sType), MEMBER(slots[0].visibility),
             MEMBER(slots[0].buffer.type), MEMBER(slots[1].sampler.type),
             MEMBER(slots[2].texture.sampleType), MEMBER(slots[2].texture.viewDimension),
             MEMBER(slots[3].storageTexture.access), MEMBER(slots[3].storageTexture.format),
             MEMBER(slots[3].storageTexture.viewDimension), MEMBER(attribute.format),
             MEMBER(vertices.stepMode), MEMBER(blend.color.operation),
             MEMBER(blend.color.srcFactor), MEMBER(blend.alpha.dstFactor), MEMBER(target.format),
             MEMBER(target.writeMask), MEMBER(depth.format), MEMBER(depth.depthWriteEnabled),
             MEMBER(depth.depthCompare), MEMBER(depth.stencilFront.compare),
             MEMBER(depth.stencilFront.failOp), MEMBER(depth.stencilBack.depthFailOp),
             MEMBER(depth.stencilBack.passOp), MEMBER(render.primitive.topology),
             MEMBER(render.primitive.stripIndexFormat), MEMBER(render.primitive.frontFace),
             MEMBER(render.primitive.cullMode), MEMBER(color.loadOp), MEMBER(color.storeOp),
             MEMBER(depth_attachment.depthLoadOp), MEMBER(depth_attachment.stencilStoreOp),
             MEMBER(region.aspect), MEMBER(bundle_encoder.depthStencilFormat)),
        &(uint64_t){UNKNOWN});
}

TEST(a_struct_that_does_not_belong_in_a_chain_is_a_validation_error) {
    // It also leads back to itself.
    WGPUChainedStruct stranger = {&stranger, WGPUSType_SurfaceSourceXlibWindow};
    expect_each_refused(
        LIST(Member, CHAIN(buffer), CHAIN(texture), CHAIN(view), CHAIN(sampler), CHAIN(queries),
             CHAIN(module), MEMBER(source.chain.next), CHAIN(slots[0]), CHAIN(slots[0].buffer),
             CHAIN(slots[1].sampler), CHAIN(slots[2].texture), CHAIN(slots[3].storageTexture),
             CHAIN(layout), CHAIN(entry), CHAIN(group), CHAIN(pipeline_layout), CHAIN(constant),
             CHAIN(compute), CHAIN(compute.compute), CHAIN(attribute), CHAIN(vertices),
             CHAIN(target), CHAIN(fragment), CHAIN(depth), CHAIN(render), CHAIN(render.vertex),
             CHAIN(render.primitive), CHAIN(render.multisample), CHAIN(encoder),
             CHAIN(compute_pass), CHAIN(color), CHAIN(depth_attachment), CHAIN(render_pass),
             CHAIN(commands), CHAIN(bundle_encoder), CHAIN(bundle)),
        &(WGPUChainedStruct *){&stranger});
}

TEST(missing_objects_arrays_and_names_are_validation_errors) {
    expect_each_refused(LIST(Member, CHAIN(module), MEMBER(texture.viewFormats),
                             MEMBER(layout.entries), MEMBER(entry.buffer), MEMBER(group.layout),
                             MEMBER(group.entries), MEMBER(constant.key),
                             MEMBER(compute.compute.module), MEMBER(compute.compute.entryPoint),
                             MEMBER(compute.compute.constants), MEMBER(vertices.attributes),
                             MEMBER(render.vertex.module), MEMBER(render.vertex.buffers),
                             MEMBER(fragment.module), MEMBER(fragment.targets),
                             MEMBER(depth_attachment.view), MEMBER(render_pass.colorAttachments)),
                        &(WGPUStringView){NULL, 0});
}

TEST(a_chain_that_repeats_a_struct_is_a_validation_error) {
    describe_all();
    given.source.chain.next = &given.source.chain;
    create_objects();
    expect_error("twice");
}

TEST(an_output_with_a_bad_chain_is_left_alone) {
    WGPUChainedStruct stranger = {NULL, (WGPUSType)UNKNOWN};
    WGPULimits limits = {.nextInChain = &stranger};
    assert_int_equal(wgpuDeviceGetLimits(device, &limits), WGPUStatus_Error);
    assert_int_equal(limits.maxBindGroups, 0);
    expect_log("cannot be chained");
    WGPUAdapterInfo info = {.nextInChain = &stranger};
    assert_int_equal(wgpuDeviceGetAdapterInfo(device, &info), WGPUStatus_Error);
    assert_null(info.device.data);
    expect_log("cannot be chained");
}

TEST(null_and_unterminated_strings_serve_as_labels) {
    describe_all();
    const char unterminated[] = {'a', 'b', 'c'};
    const WGPUStringView labels[] = {
        {NULL, WGPU_STRLEN}, {NULL, 0}, {unterminated, 0}, {unterminated, 3}};
    for (size_t i = 0; i < LENGTH(labels); i++) {
        given.buffer.label = given.texture.label = given.view.label = given.sampler.label =
            given.queries.label = given.module.label = given.layout.label = given.group.label =
                given.pipeline_layout.label = given.compute.label = given.render.label = labels[i];
        given.encoder.label = given.compute_pass.label = given.render_pass.label =
            given.commands.label = given.bundle_encoder.label = given.bundle.label = labels[i];
        given.source.code = i < 3 ? labels[i] : STRING(code);
        create_all();
        WGPUCommandEncoder encoder = make_encoder();
        wgpuCommandEncoderPushDebugGroup(encoder, labels[i]);
        wgpuCommandEncoderInsertDebugMarker(encoder, labels[i]);
        wgpuCommandEncoderPopDebugGroup(encoder);
        submit(encoder);
        expect_no_error();
        wgpuBufferSetLabel(given.entry.buffer, labels[i]);
        wgpuQueueWriteBuffer(queue, given.entry.buffer, 4, "1234", 4);
        expect_error(i < 3 ? "unlabelled Buffer" : "Buffer \"abc\"");
    }
}

RUN_TESTS(CASE(unknown_enums_and_flags_are_validation_errors),
          CASE(a_struct_that_does_not_belong_in_a_chain_is_a_validation_error),
          CASE(missing_objects_arrays_and_names_are_validation_errors),
          CASE(a_chain_that_repeats_a_struct_is_a_validation_error),
          CASE(an_output_with_a_bad_chain_is_left_alone),
          CASE(null_and_unterminated_strings_serve_as_labels))
