// Shader modules, the rules for pipelines, their fixed-function state, and asynchronous creation.
#include "harness.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

static void on_info(WGPUCompilationInfoRequestStatus status, const WGPUCompilationInfo *info,
                    void *first, void *count) {
    assert_int_equal(status, WGPUCompilationInfoRequestStatus_Success);
    *(size_t *)count = info->messageCount;
    if (info->messageCount) *(WGPUCompilationMessage *)first = info->messages[0];
}

static size_t message_count(WGPUShaderModule module, WGPUCompilationMessage *first) {
    size_t count = SIZE_MAX;
    await(wgpuShaderModuleGetCompilationInfo(
        module, (WGPUCompilationInfoCallbackInfo){NULL, WGPUCallbackMode_WaitAnyOnly, on_info,
                                                  first, &count}));
    return count;
}

TEST(shader_modules) {
    WGPUCompilationMessage first = {0};
    assert_int_equal(message_count(make_module(NULL), &first), 0);
    assert_int_equal(message_count(make_module("// 色\nconst 色 = oops;"), &first), 1);
    expect_error("shader:2:13", "const 色 = oops;");
    assert_int_equal(first.type, WGPUCompilationMessageType_Error);
    assert_memory_equal(((uint64_t[]){first.lineNum, first.linePos, first.offset, first.length}),
                        ((uint64_t[]){2, 13, 19, 4}), 4 * sizeof(uint64_t));

    make_module("enable f16;");
    expect_error("shader-f16");
    assert_int_equal(
        message_count(keep(wgpuDeviceCreateShaderModule(device, &(WGPUShaderModuleDescriptor){0})),
                      &first),
        1);
    expect_error("WGPUShaderSourceWGSL");
    make_module("diagnostic(off, no_such_rule);");
    expect_log("no_such_rule");
}

static const char counter[] =
    "override size = 1u; @id(7) override value: u32;\n"
    "@group(0) @binding(0) var<storage, read_write> sum: atomic<u32>;\n"
    "@compute @workgroup_size(size) fn add() { atomicAdd(&sum, value); }\n"
    "@compute @workgroup_size(1) fn other() {}";

static WGPUComputePipelineDescriptor compute_descriptor(const char *entry_point, size_t count,
                                                        const WGPUConstantEntry *constants) {
    return (WGPUComputePipelineDescriptor){
        .compute = {NULL, make_module(counter), STRING(entry_point), count, constants}};
}

static WGPUComputePipeline compute_with(const char *entry_point, size_t count,
                                        const WGPUConstantEntry *constants) {
    WGPUComputePipelineDescriptor descriptor = compute_descriptor(entry_point, count, constants);
    return keep(wgpuDeviceCreateComputePipeline(device, &descriptor));
}

#define CONSTANTS(size, value) \
    LIST(WGPUConstantEntry, {NULL, STRING("size"), size}, {NULL, STRING("7"), value})

static uint32_t sum_of(WGPUComputePipeline pipeline) {
    WGPUBuffer sum = make_buffer("sum", WGPUBufferUsage_Storage, 4, NULL);
    dispatch(pipeline,
             make_group("", layout_of(pipeline, 0), LIST(WGPUBindGroupEntry, WHOLE(0, sum))), 1);
    return read_buffer(sum)[0];
}

TEST(compute_rules) {
    assert_int_equal(sum_of(compute_with("add", CONSTANTS(3, 5))), 15);
    compute_with(NULL, 0, NULL);
    expect_error("2 compute entry points", "\"add\", \"other\".");
    compute_with("main", 0, NULL);
    expect_error("named \"main\"", "\"add\"");
    compute_with("", 0, NULL);
    expect_error("WGPU_STRING_VIEW_INIT");
    compute_with("add", 0, NULL);
    expect_error("value");
    compute_with("add", CONSTANTS(1, NAN));
    expect_error("\"7\"", "finite");
    compute_with("add", CONSTANTS(257, 1));
    expect_error("\"add\"", "line 3", "257", "maxComputeWorkgroupSizeX (256)");
    make_compute_pipeline(
        "var<workgroup> w: array<u32, 4097>; @compute @workgroup_size(1) fn f() { w[0] = 1; }",
        NULL);
    expect_error("16400", "maxComputeWorkgroupStorageSize");
}

TEST(subgroup_size_is_obeyed) {
    require_feature(WGPUFeatureName_SubgroupSizeControl);
    WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
    wgpuDeviceGetAdapterInfo(device, &info);
    wgpuAdapterInfoFreeMembers(info);
    for (uint32_t size = info.subgroupMinSize; size <= info.subgroupMaxSize * 2; size *= 2) {
        char source[512];
        (void)snprintf(source, sizeof source,
                       "enable subgroups, subgroup_size_control;"
                       "@group(0) @binding(0) var<storage, read_write> sum: atomic<u32>;"
                       "@compute @workgroup_size(%u) @subgroup_size(%u) fn f() { atomicMax(&sum, "
                       "subgroupAdd(1u)); }",
                       size, size);
        WGPUComputePipeline pipeline = make_compute_pipeline(source, NULL);
        if (size <= info.subgroupMaxSize) assert_int_equal(sum_of(pipeline), size);
    }
    expect_error("subgroupMaxSize");
}

typedef struct {
    atomic_int calls;
    WGPUCreatePipelineAsyncStatus status;
    WGPUComputePipeline pipeline;
    char message[512];
} Outcome;

static void on_pipeline(WGPUCreatePipelineAsyncStatus status, WGPUComputePipeline pipeline,
                        WGPUStringView message, void *result, void *instance_to_release) {
    Outcome *outcome = result;
    outcome->status = status;
    outcome->pipeline = pipeline ? keep(pipeline) : NULL;
    (void)snprintf(outcome->message, sizeof outcome->message, "%.*s", (int)message.length,
                   message.data ? message.data : "");
    if (instance_to_release) wgpuInstanceRelease(instance_to_release);
    outcome->calls++;
}

// The constants are overwritten at once, so the library must have copied them.
static WGPUFuture compute_later(Outcome *outcome, WGPUCallbackMode mode, double size,
                                WGPUInstance to_release) {
    char key[] = "size";
    WGPUConstantEntry constants[] = {{NULL, STRING(key), size}, {NULL, STRING("7"), 2}};
    WGPUComputePipelineDescriptor descriptor =
        compute_descriptor("add", LENGTH(constants), constants);
    WGPUFuture future = wgpuDeviceCreateComputePipelineAsync(
        device, &descriptor,
        (WGPUCreateComputePipelineAsyncCallbackInfo){NULL, mode, on_pipeline, outcome, to_release});
    explicit_bzero(key, sizeof key);
    explicit_bzero(constants, sizeof constants);
    return future;
}

TEST(asynchronous_results) {
    Outcome outcomes[8] = {0};
    WGPUFuture futures[LENGTH(outcomes)];
    for (size_t i = 0; i < LENGTH(outcomes); i++)
        futures[i] = compute_later(&outcomes[i], WGPUCallbackMode_WaitAnyOnly, (double)i, NULL);
    for (size_t i = 0; i < LENGTH(outcomes); i++) await(futures[i]);
    assert_int_equal(outcomes[0].status, WGPUCreatePipelineAsyncStatus_ValidationError);
    assert_null(outcomes[0].pipeline);
    assert_non_null(strstr(outcomes[0].message, "createComputePipelineAsync"));
    for (size_t i = 1; i < LENGTH(outcomes); i++)
        assert_int_equal(sum_of(outcomes[i].pipeline), 2 * i);

    wgpuDeviceDestroy(device);
    await(compute_later(&outcomes[0], WGPUCallbackMode_WaitAnyOnly, 0, NULL));
    assert_int_equal(outcomes[0].status, WGPUCreatePipelineAsyncStatus_Success);
    assert_non_null(outcomes[0].pipeline);
}

TEST(releasing_the_instance_ends_every_request) {
    Outcome outcomes[16] = {0}, late = {0};
    for (size_t i = 0; i < LENGTH(outcomes); i++)
        compute_later(&outcomes[i], WGPUCallbackMode_AllowProcessEvents, 1, NULL);
    wgpuInstanceRelease(instance);
    instance = NULL;
    for (size_t i = 0; i < LENGTH(outcomes); i++) {
        assert_int_equal(outcomes[i].calls, 1);
        assert_int_equal(outcomes[i].status, WGPUCreatePipelineAsyncStatus_CallbackCancelled);
    }
    compute_later(&late, WGPUCallbackMode_AllowSpontaneous, 1, NULL);
    assert_int_equal(late.status, WGPUCreatePipelineAsyncStatus_Success);
}

TEST(a_worker_may_release_the_instance) {
    static Outcome outcomes[8];
    WGPUInstance released = instance;
    instance = NULL;
    for (size_t i = 0; i < LENGTH(outcomes); i++)
        compute_later(&outcomes[i], WGPUCallbackMode_AllowSpontaneous, 1, i == 2 ? released : NULL);
    for (size_t i = 0; i < LENGTH(outcomes); i++)
        while (!outcomes[i].calls) nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    assert_int_equal(outcomes[2].status, WGPUCreatePipelineAsyncStatus_Success);
}

// A descriptor with all that it can point to.
typedef struct {
    WGPURenderPipelineDescriptor descriptor;
    WGPUVertexBufferLayout buffers[2];
    WGPUVertexAttribute attributes[2];
    WGPUDepthStencilState depth;
    WGPUFragmentState fragment;
    WGPUColorTargetState targets[2];
    WGPUBlendState blend;
} Parts;

static void parts_start(Parts *parts, const char *source) {
    *parts = (Parts){
        .descriptor = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT,
        .buffers[1] = {NULL, WGPUVertexStepMode_Instance, 4, 1, parts->attributes},
        .attributes = {{.format = WGPUVertexFormat_Unorm8x4BGRA},
                       {.format = WGPUVertexFormat_Uint8}},
        .depth = WGPU_DEPTH_STENCIL_STATE_INIT,
        .fragment = {NULL, make_module(source), STRING(NULL), .targetCount = 1,
                     .targets = parts->targets},
        .targets[0] = {.format = WGPUTextureFormat_RGBA8Unorm, .writeMask = WGPUColorWriteMask_All},
    };
    parts->descriptor.vertex = (WGPUVertexState){NULL, parts->fragment.module, STRING(NULL),
                                                 .bufferCount = 2, .buffers = parts->buffers};
    parts->descriptor.fragment = &parts->fragment;
}

// Makes a pipeline from sound parts `p`, after the changes given as arguments.
#define RENDER(source, ...)                                                               \
    ({                                                                                    \
        Parts p;                                                                          \
        parts_start(&p, source);                                                          \
        __VA_ARGS__;                                                                      \
        (WGPURenderPipeline) keep(wgpuDeviceCreateRenderPipeline(device, &p.descriptor)); \
    })
#define WITH_DEPTH(name) \
    p.descriptor.depthStencil = &p.depth, p.depth.format = WGPUTextureFormat_##name

#define VERTEX                                                                       \
    "struct V { @builtin(position) position: vec4f, @location(1) color: vec4f }\n"   \
    "@vertex fn vs(@builtin(vertex_index) i: u32, @location(0) color: vec4f) -> V {" \
    "  return V(vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0.5, 1), color); }\n"
static const char colored[] =
    VERTEX "@fragment fn fs(v: V) -> @location(0) vec4f { return v.color; }";

TEST(vertex_rules) {
    RENDER(colored, p.descriptor.vertex.bufferCount = 0);
    expect_error("No vertex attribute feeds @location(0)", "\"vs\"", "line 2");
    RENDER(colored, p.attributes[0].format = WGPUVertexFormat_Sint32);
    expect_error("vec4<f32>", "sint32");
    RENDER(colored, p.attributes[0].offset = UINT64_MAX - 3);
    expect_error("vertex.buffers[1]: attributes[0]", "arrayStride");
    RENDER(colored, p.buffers[1].arrayStride = 6);
    expect_error("arrayStride is 6", "multiple of 4");
    RENDER(colored, p.buffers[1].attributeCount = 2);
    expect_error("attributes[1]", "also has shaderLocation 0");
    RENDER(colored, p.attributes[0].shaderLocation = 16);
    expect_error("maxVertexAttributes (16)");
    RENDER(colored, p.attributes[0].format = 0);
    expect_error("format is 0");
}

TEST(fixed_function_rules) {
    RENDER(colored, p.descriptor.primitive.stripIndexFormat = WGPUIndexFormat_Uint16);
    expect_error("stripIndexFormat");
    RENDER(colored, p.descriptor.primitive.topology = 6);
    expect_error("topology is 0x6");
    RENDER(colored, p.descriptor.primitive.unclippedDepth = true);
    expect_error("\"depth-clip-control\"");
    RENDER(colored, p.descriptor.multisample.count = 0);
    expect_error("1 or 4");
    RENDER(colored, p.descriptor.multisample.count = 4,
           p.descriptor.multisample.alphaToCoverageEnabled = true,
           p.targets[0].format = WGPUTextureFormat_R8Unorm);
    expect_error("alpha", "r8unorm");
    RENDER(colored, p.descriptor.fragment = NULL);
    expect_error("draws to nothing");
    RENDER(colored, WITH_DEPTH(Depth24Plus));
    expect_error("depthWriteEnabled must be true or false");
    RENDER(colored, WITH_DEPTH(Depth24Plus),
           p.depth.stencilBack.passOp = WGPUStencilOperation_Zero);
    expect_error("depth24plus has no stencil");
    RENDER(colored, WITH_DEPTH(Stencil8), p.depth.depthBiasClamp = INFINITY);
    expect_error("finite");
    RENDER(colored, WITH_DEPTH(Stencil8), p.depth.depthBias = 1,
           p.descriptor.primitive.topology = WGPUPrimitiveTopology_LineList);
    expect_error("Only triangles", "line-list");
}

TEST(fragment_rules) {
    RENDER(colored, p.targets[0].format = WGPUTextureFormat_RG8Uint);
    expect_error("fragment.targets[0]", "takes vec2<u32>", "vec4<f32>");
    RENDER(colored, p.fragment.targetCount = 2, p.targets[1] = p.targets[0]);
    expect_error("no output at @location(1)", "writeMask");
    RENDER(colored, p.targets[0].format = WGPUTextureFormat_R32Float,
           p.targets[0].blend = &p.blend);
    expect_error("\"float32-blendable\"");
    RENDER(colored, p.targets[0].blend = &p.blend,
           p.blend.alpha.operation = WGPUBlendOperation_Max);
    expect_error("max", "not \"zero\"");
    RENDER(colored, p.targets[0].blend = &p.blend, p.blend.color.dstFactor = WGPUBlendFactor_Src1);
    expect_error("\"dual-source-blending\"");
    RENDER(VERTEX "@fragment fn fs(@location(2) c: vec4f) -> @location(0) vec4f { return c; }");
    expect_error("@location(2) of the fragment shader \"fs\"", "line 3", "no source");
    RENDER(VERTEX "@fragment fn fs(@location(1) c: f32) -> @location(0) vec4f { return vec4(c); }");
    expect_error("is f32", "is vec4<f32>");
    RENDER(VERTEX "@fragment fn fs(@location(1) @interpolate(flat) c: vec4f) -> @location(0) vec4f "
                  "{ return c; }");
    expect_error("@interpolate(flat, first)", "@interpolate(perspective, center)");
    RENDER(VERTEX "@fragment fn fs() -> @builtin(frag_depth) f32 { return 0; }",
           p.targets[0].writeMask = 0);
    expect_error("frag_depth", "depthStencil");
}

// Draws two instances, whose colours are 0x10 and then 0x01 times (3, 2, 1, 4).
static uint32_t pixel_from(WGPURenderPipeline pipeline) {
    WGPUTexture target =
        make_texture(WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_RenderAttachment, 1, 1);
    WGPUBuffer colors =
        make_buffer("colors", WGPUBufferUsage_Vertex, 8, (uint32_t[]){0x40302010, 0x04030201});
    WGPUCommandEncoder encoder = make_encoder();
    WGPURenderPassEncoder pass = begin_render_pass(encoder, target);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetVertexBuffer(pass, 1, colors, 0, WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderDraw(pass, 3, 2, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
    return read_texture(target)[0];
}

TEST(state_reaches_the_pixels) {
    assert_int_equal(pixel_from(RENDER(colored)), 0x04010203);
    assert_int_equal(pixel_from(RENDER(colored, p.fragment.targetCount = 2)), 0x04010203);
    assert_int_equal(pixel_from(RENDER(colored, p.targets[0].writeMask = WGPUColorWriteMask_Green)),
                     0x0200);
    assert_int_equal(pixel_from(RENDER(colored, p.targets[0].blend = &p.blend,
                                       p.blend.color.dstFactor = WGPUBlendFactor_One)),
                     0x04112233);
    assert_int_equal(
        pixel_from(RENDER(colored, p.descriptor.primitive.cullMode = WGPUCullMode_Back)),
        0x04010203);
    assert_int_equal(pixel_from(RENDER(colored, p.descriptor.primitive.cullMode = WGPUCullMode_Back,
                                       p.descriptor.primitive.frontFace = WGPUFrontFace_CW)),
                     0);
    assert_int_equal(pixel_from(RENDER(colored, p.descriptor.multisample.mask = 0)), 0);
}

RUN_TESTS(CASE(shader_modules), CASE(compute_rules), CASE(subgroup_size_is_obeyed),
          CASE(asynchronous_results), CASE(releasing_the_instance_ends_every_request),
          CASE(a_worker_may_release_the_instance), CASE(vertex_rules), CASE(fixed_function_rules),
          CASE(fragment_rules), CASE(state_reaches_the_pixels))
