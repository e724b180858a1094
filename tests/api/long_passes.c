// Passes that are long enough to be recorded on several threads, bundles that are recorded once,
// and bursts of submits. State changes at periods that share no factor, so that each kind is
// carried from one part to the next.
#include "vulkan/descriptor.h"
#include "vulkan/timeline.h"

// After the library's headers, since both define `fail`.
#include "harness.h"

#include <unistd.h>

enum { SIDE = 128, DRAWS = SIDE * SIDE, VALUES = 4, SPACING = 256 };

// Word i * SPACING / 4 is i.
static WGPUBuffer make_values(void) {
    uint32_t words[VALUES][SPACING / 4] = {{0}};
    for (uint32_t i = 0; i < VALUES; i++) words[i][0] = i;
    return make_buffer("values",
                       WGPUBufferUsage_Uniform | WGPUBufferUsage_Vertex | WGPUBufferUsage_Index,
                       sizeof words, words);
}

static void expect_parts(bool is_expected) {
    bool has_parts = false;
    for (int i = 0; i < MAX_RECORDINGS; i++)
        has_parts |= device->recorder->recordings[i].parts[1].pool != VK_NULL_HANDLE;
    assert_int_equal(has_parts, is_expected && processor_count() > 1);
}

typedef enum { PIPELINE, FAST_GROUP, SLOW_GROUP, IMMEDIATE, VERTICES, INDICES, STATES } State;
static const uint32_t periods[STATES] = {3511, 3, 5003, 1777, 2503, 2999};

static uint32_t state_at(State state, uint32_t draw) {
    return draw / periods[state] % (state == PIPELINE ? 2 : VALUES);
}

typedef struct {
    WGPURenderPipeline pipelines[2];
    WGPUBindGroup group;
    WGPUBuffer values;
    WGPUBuffer arguments; // NULL for no indirect draws
    WGPUTexture target, depth;
} Scene;

// Draw i is a point at pixel i, whose value has two bits of each state.
static Scene make_scene(void) {
    WGPUShaderModule module = make_module(
        "override pipeline: u32; var<immediate> pushed: u32;"
        "@group(0) @binding(0) var<uniform> fast: u32;"
        "@group(1) @binding(0) var<uniform> slow: u32;"
        "struct Point { @builtin(position) at: vec4f, @location(0) @interpolate(flat) value: u32 }"
        "@vertex fn vs(@builtin(vertex_index) i: u32, @location(0) mesh: u32) -> Point {"
        "  let at = (vec2f(vec2(i % 128, i / 128)) + 0.5) / 64 - 1;"
        "  return Point(vec4(at.x, -at.y, 0.5, 1), 65536 + pipeline + fast * 4 + slow * 16 +"
        "                                          pushed * 64 + mesh * 256); }"
        "@fragment fn fs(point: Point) -> @location(1) u32 { return point.value; }");
    WGPUBindGroupLayout layout = make_layout(
        "", LIST(WGPUBindGroupLayoutEntry,
                 {.visibility = WGPUShaderStage_Vertex,
                  .buffer = {.type = WGPUBufferBindingType_Uniform, .hasDynamicOffset = true}}));
    WGPURenderPipelineDescriptor descriptor = {
        .layout = keep(wgpuDeviceCreatePipelineLayout(
            device, &(WGPUPipelineLayoutDescriptor){.bindGroupLayoutCount = 2,
                                                    .bindGroupLayouts =
                                                        (WGPUBindGroupLayout[]){layout, layout},
                                                    .immediateSize = 4})),
        .vertex = {.module = module,
                   .entryPoint = STRING("vs"),
                   .constantCount = 1,
                   .bufferCount = 1,
                   .buffers =
                       &(WGPUVertexBufferLayout){
                           .stepMode = WGPUVertexStepMode_Instance,
                           .attributeCount = 1,
                           .attributes =
                               &(WGPUVertexAttribute){.format = WGPUVertexFormat_Uint32}}},
        .primitive.topology = WGPUPrimitiveTopology_PointList,
        .depthStencil = &(WGPUDepthStencilState){.format = WGPUTextureFormat_Depth24PlusStencil8,
                                                 .depthWriteEnabled = WGPUOptionalBool_True,
                                                 .depthCompare = WGPUCompareFunction_Less},
        .multisample = {.count = 1, .mask = 1},
        .fragment =
            &(WGPUFragmentState){
                .module = module,
                .entryPoint = STRING("fs"),
                .targetCount = 2,
                .targets = (WGPUColorTargetState[]){{0},
                                                    {.format = WGPUTextureFormat_R32Uint,
                                                     .writeMask = WGPUColorWriteMask_All}}},
    };
    const WGPUTextureUsage usage = WGPUTextureUsage_RenderAttachment;
    Scene scene = {
        .values = make_values(),
        .target = make_texture(WGPUTextureFormat_R32Uint, usage, SIDE, SIDE),
        .depth = make_texture(WGPUTextureFormat_Depth24PlusStencil8, usage, SIDE, SIDE),
    };
    for (int i = 0; i < 2; i++) {
        WGPUConstantEntry constant = {.key = STRING("pipeline"), .value = i};
        descriptor.vertex.constants = &constant;
        scene.pipelines[i] = keep(wgpuDeviceCreateRenderPipeline(device, &descriptor));
    }
    scene.group =
        make_group("", layout, LIST(WGPUBindGroupEntry, {.buffer = scene.values, .size = 4}));
    static uint32_t arguments[DRAWS][4];
    for (uint32_t i = 0; i < DRAWS; i++) memcpy(arguments[i], (uint32_t[]){1, 1, i, 0}, 16);
    scene.arguments = make_buffer("", WGPUBufferUsage_Indirect, sizeof arguments, arguments);
    return scene;
}

// Defines <Name>_encode, which makes the draws from `first` to `end`.
#define DEFINE_ENCODE(Name)                                                                        \
    static void Name##_encode(WGPU##Name self, const Scene *scene, uint32_t first, uint32_t end) { \
        for (uint32_t i = first; i < end; i++) {                                                   \
            for (State state = 0; state < STATES; state++) {                                       \
                uint32_t value = state_at(state, i), offset = value * SPACING;                     \
                if (i != first && i % periods[state]) continue;                                    \
                if (state == PIPELINE)                                                             \
                    wgpu##Name##SetPipeline(self, scene->pipelines[value]);                        \
                else if (state <= SLOW_GROUP)                                                      \
                    wgpu##Name##SetBindGroup(self, state - FAST_GROUP, scene->group, 1, &offset);  \
                else if (state == IMMEDIATE)                                                       \
                    wgpu##Name##SetImmediates(self, 0, &value, 4);                                 \
                else if (state == VERTICES)                                                        \
                    wgpu##Name##SetVertexBuffer(self, 0, scene->values, offset, 4);                \
                else                                                                               \
                    wgpu##Name##SetIndexBuffer(self, scene->values, WGPUIndexFormat_Uint32,        \
                                               offset, 4);                                         \
            }                                                                                      \
            if (i % 7 < 2 && scene->arguments)                                                     \
                wgpu##Name##DrawIndirect(self, scene->arguments, i * 16);                          \
            else if (i % 7 < 5)                                                                    \
                wgpu##Name##DrawIndexed(self, 1, 1, 0, (int32_t)(i - state_at(INDICES, i)), 0);    \
            else                                                                                   \
                wgpu##Name##Draw(self, 1, 1, i, 0);                                                \
        }                                                                                          \
    }
DEFINE_ENCODE(RenderPassEncoder)
DEFINE_ENCODE(RenderBundleEncoder)

static WGPURenderBundle make_bundle(const Scene *scene, uint32_t first, uint32_t end) {
    WGPURenderBundleEncoder encoder = keep(wgpuDeviceCreateRenderBundleEncoder(
        device, &(WGPURenderBundleEncoderDescriptor){
                    .colorFormatCount = 2,
                    .colorFormats = (WGPUTextureFormat[]){0, WGPUTextureFormat_R32Uint},
                    .depthStencilFormat = WGPUTextureFormat_Depth24PlusStencil8,
                    .sampleCount = 1}));
    RenderBundleEncoder_encode(encoder, scene, first, end);
    return keep(wgpuRenderBundleEncoderFinish(encoder, NULL));
}

static WGPURenderPassEncoder begin_scene(const Scene *scene, WGPUCommandEncoder encoder,
                                         WGPUQuerySet queries) {
    WGPURenderPassColorAttachment colors[] = {WGPU_RENDER_PASS_COLOR_ATTACHMENT_INIT,
                                              {.view = make_view(scene->target),
                                               .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                               .loadOp = WGPULoadOp_Clear,
                                               .storeOp = WGPUStoreOp_Store}};
    WGPURenderPassDepthStencilAttachment depth = {.view = make_view(scene->depth),
                                                  .depthLoadOp = WGPULoadOp_Clear,
                                                  .depthStoreOp = WGPUStoreOp_Discard,
                                                  .depthClearValue = 1,
                                                  .stencilLoadOp = WGPULoadOp_Clear,
                                                  .stencilStoreOp = WGPUStoreOp_Discard};
    return keep(wgpuCommandEncoderBeginRenderPass(
        encoder, &(WGPURenderPassDescriptor){.colorAttachmentCount = 2,
                                             .colorAttachments = colors,
                                             .depthStencilAttachment = &depth,
                                             .occlusionQuerySet = queries}));
}

// The draws before `end` were made, with a scissor of that width.
static void expect_scene(const Scene *scene, uint32_t end, uint32_t width) {
    const uint32_t *pixels = read_texture(scene->target);
    for (uint32_t i = 0; i < DRAWS; i++) {
        uint32_t expected = 1 << 16;
        for (State state = 0; state < INDICES; state++) expected |= state_at(state, i) << 2 * state;
        assert_int_equal(pixels[i], i < end && i % SIDE < width ? expected : 0);
    }
}

// The middle of the pass is in bundles.
static void draw_scene(const Scene *scene, WGPUQuerySet queries, bool has_debug_group) {
    WGPUCommandEncoder encoder = make_encoder();
    WGPURenderPassEncoder pass = begin_scene(scene, encoder, queries);
    wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, SIDE - 1, SIDE);
    if (queries) wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0);
    if (has_debug_group) wgpuRenderPassEncoderPushDebugGroup(pass, STRING("all"));
    RenderPassEncoder_encode(pass, scene, 0, 6000);
    wgpuRenderPassEncoderExecuteBundles(pass, LIST(WGPURenderBundle, make_bundle(scene, 6000, 6001),
                                                   make_bundle(scene, 0, 0),
                                                   make_bundle(scene, 6001, 12000)));
    RenderPassEncoder_encode(pass, scene, 12000, DRAWS);
    if (has_debug_group) wgpuRenderPassEncoderPopDebugGroup(pass);
    if (queries) wgpuRenderPassEncoderEndOcclusionQuery(pass);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
    expect_scene(scene, DRAWS, SIDE - 1);
}

TEST(a_long_render_pass_keeps_its_state) {
    Scene scene = make_scene();
    for (int frame = 0; frame < 3; frame++) draw_scene(&scene, NULL, false);
    expect_parts(true);
    draw_scene(&scene, NULL, true);
}

TEST(a_query_spans_a_long_render_pass) {
    Scene scene = make_scene();
    WGPUQuerySet queries = keep(wgpuDeviceCreateQuerySet(
        device, &(WGPUQuerySetDescriptor){.type = WGPUQueryType_Occlusion, .count = 1}));
    draw_scene(&scene, queries, false);
    expect_parts(false);
    WGPUBuffer result = make_buffer("result", WGPUBufferUsage_QueryResolve, 8, NULL);
    WGPUCommandEncoder encoder = make_encoder();
    wgpuCommandEncoderResolveQuerySet(encoder, queries, 0, 1, result, 0);
    submit(encoder);
    assert_int_not_equal(read_buffer(result)[0], 0);
}

// The first bundle runs twice.
static void draw_bundles(const Scene *scene, const WGPURenderBundle *bundles, uint32_t width) {
    WGPUCommandEncoder encoder = make_encoder();
    WGPURenderPassEncoder pass = begin_scene(scene, encoder, NULL);
    wgpuRenderPassEncoderSetPipeline(pass, scene->pipelines[1]);
    wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, width, SIDE);
    wgpuRenderPassEncoderExecuteBundles(pass, 2, bundles);
    wgpuRenderPassEncoderExecuteBundles(pass, 1, bundles);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
}

TEST(recorded_bundles_follow_the_state_and_the_sets) {
    enum { END = 2000, FRAMES = 6 };
    Scene scene = make_scene();
    scene.arguments = NULL;
    WGPURenderBundle bundles[] = {make_bundle(&scene, 0, 300), make_bundle(&scene, 300, END)};
    for (uint32_t frame = 0; frame < 3 * FRAMES; frame++) {
        uint32_t width = frame < FRAMES ? 90 : 50;
        if (frame == 2 * FRAMES) {
            mutex_lock(&device->queue.lock);
            assert_true(descriptor_sets_reclaim(device->recorder));
            mutex_unlock(&device->queue.lock);
        }
        // Two are in flight at once.
        for (int i = 0; i < 2; i++) draw_bundles(&scene, bundles, width);
        expect_scene(&scene, END, width);
        if (frame % FRAMES == FRAMES - 1) assert_int_equal(device->recorder->bundles.count, 3);
    }
    wgpuBufferDestroy(scene.values);
    draw_bundles(&scene, bundles, 50);
    expect_error("\"values\" is destroyed");
}

TEST(bundles_with_indirect_draws_are_replayed) {
    Scene scene = make_scene();
    WGPURenderBundle bundles[] = {make_bundle(&scene, 0, 300), make_bundle(&scene, 300, 600)};
    for (int frame = 0; frame < 6; frame++) draw_bundles(&scene, bundles, SIDE);
    expect_scene(&scene, 600, SIDE);
    assert_null(bundles[0]->recording);
}

#define STEP(factor)                                                                     \
    "@group(0) @binding(0) var<storage, read_write> sum: u32; var<immediate> term: u32;" \
    "@compute @workgroup_size(1) fn main() { sum = sum * " #factor " + term; }"

// The dispatches go round some sums, so that only the first of each round waits.
TEST(a_long_compute_pass_keeps_its_state_and_order) {
    enum { SUMS = 5, DISPATCHES = 3000, INDIRECT = 1700 };
    WGPUBindGroupLayout layout = make_layout(
        "", LIST(WGPUBindGroupLayoutEntry, {.visibility = WGPUShaderStage_Compute,
                                            .buffer.type = WGPUBufferBindingType_Storage}));
    WGPUPipelineLayout shared = keep(wgpuDeviceCreatePipelineLayout(
        device, &(WGPUPipelineLayoutDescriptor){
                    .bindGroupLayoutCount = 1, .bindGroupLayouts = &layout, .immediateSize = 4}));
    WGPUComputePipeline pipelines[] = {make_compute_pipeline(STEP(3), shared),
                                       make_compute_pipeline(STEP(5), shared)};
    WGPUBuffer sums[SUMS], one = make_buffer("", WGPUBufferUsage_Indirect, 12, (int[]){1, 1, 1});
    WGPUBindGroup groups[SUMS];
    for (int i = 0; i < SUMS; i++) {
        sums[i] = make_buffer("sum", WGPUBufferUsage_Storage, 4, NULL);
        groups[i] = make_group("", layout, LIST(WGPUBindGroupEntry, WHOLE(0, sums[i])));
    }
    uint32_t expected[SUMS] = {0};
    WGPUCommandEncoder encoder = make_encoder();
    WGPUComputePassEncoder pass = begin_compute_pass(encoder);
    for (uint32_t i = 0; i < DISPATCHES; i++) {
        uint32_t term = 1 + i / 211, which = i / 307 % 2;
        if (i % 211 == 0) wgpuComputePassEncoderSetImmediates(pass, 0, &term, 4);
        wgpuComputePassEncoderSetPipeline(pass, pipelines[which]);
        wgpuComputePassEncoderSetBindGroup(pass, 0, groups[i % SUMS], 0, NULL);
        if (i == INDIRECT)
            wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, one, 0);
        else
            wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
        expected[i % SUMS] = expected[i % SUMS] * (which ? 5 : 3) + term;
    }
    wgpuComputePassEncoderEnd(pass);
    submit(encoder);
    assert_in_range(sheaf_device_get_statistics(device).barriers, DISPATCHES / SUMS - 20,
                    DISPATCHES / SUMS + 20);
    for (int i = 0; i < SUMS; i++) expect_words(sums[i], expected[i]);
    expect_parts(true);
}

TEST(the_end_of_a_burst_starts_with_no_further_call) {
    enum { BURSTS = 20, SUBMITS = 30, MOST_NAPS = 60000 };
    WGPUComputePipeline pipeline =
        make_compute_pipeline("@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;"
                              "@compute @workgroup_size(1) fn main() { atomicAdd(&count, 1); }",
                              NULL);
    WGPUBuffer count = make_buffer("count", WGPUBufferUsage_Storage, 4, NULL);
    WGPUBindGroup group =
        make_group("", layout_of(pipeline, 0), LIST(WGPUBindGroupEntry, WHOLE(0, count)));
    const Timeline *timeline = device->timeline;
    for (int burst = 0; burst < BURSTS; burst++) {
        for (int i = 0; i < SUBMITS; i++) dispatch(pipeline, group, 100);
        for (int i = 0; i < MOST_NAPS && timeline->submitted != timeline->begun; i++) usleep(1000);
        assert_int_equal(timeline->submitted, timeline->begun);
    }
    expect_words(count, BURSTS * SUBMITS * 100);
}

RUN_TESTS(CASE(a_long_render_pass_keeps_its_state), CASE(a_query_spans_a_long_render_pass),
          CASE(recorded_bundles_follow_the_state_and_the_sets),
          CASE(bundles_with_indirect_draws_are_replayed),
          CASE(a_long_compute_pass_keeps_its_state_and_order),
          CASE(the_end_of_a_burst_starts_with_no_further_call))
