// Nothing shows a resource's old contents, or reaches the data of its neighbours in memory.
#include "../api/harness.h"
#include "disguise.h"

enum { SECRET = 0x5EC2E7ED, OWN = 7, SIDE = 16, SECRET_WORDS = 4096 };

static const uint32_t *secrets(void) {
    static uint32_t words[SECRET_WORDS];
    for (size_t i = 0; i < SECRET_WORDS; i++) words[i] = SECRET;
    return words;
}

static void expect_all(const uint32_t *words, size_t count, uint32_t value) {
    for (size_t i = 0; i < count; i++) assert_int_equal(words[i], value);
}

static void write_texels(WGPUTexture texture, uint32_t side) {
    wgpuQueueWriteTexture(queue, &(WGPUTexelCopyTextureInfo){.texture = texture}, secrets(),
                          SECRET_WORDS * 4, &(WGPUTexelCopyBufferLayout){0, side * 4, side},
                          &(WGPUExtent3D){side, side, 1});
}

// Leaves secrets in the free memory of every kind.
static void soil_memory(void) {
    enum { COUNT = 8 };
    WGPUBuffer buffers[COUNT][3];
    WGPUTexture textures[COUNT];
    for (int i = 0; i < COUNT; i++) {
        WGPUBufferDescriptor upload = {
            .usage = WGPUBufferUsage_MapWrite, .size = SECRET_WORDS * 4, .mappedAtCreation = true};
        buffers[i][0] = make_buffer("old", WGPUBufferUsage_Storage, upload.size, secrets());
        buffers[i][1] = make_buffer("old", WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                    upload.size, secrets());
        buffers[i][2] = keep(wgpuDeviceCreateBuffer(device, &upload));
        wgpuBufferWriteMappedRange(buffers[i][2], 0, secrets(), upload.size);
        textures[i] = make_texture(WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_RenderAttachment,
                                   SIDE, SIDE);
        write_texels(textures[i], SIDE);
    }
    for (int i = 0; i < COUNT; i++) {
        for (int j = 0; j < 3; j++) wgpuBufferDestroy(buffers[i][j]);
        wgpuTextureDestroy(textures[i]);
    }
    await_queue();
}

static void check_recycled_buffers(void) {
    static const WGPUBufferUsage usages[] = {WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                                             WGPUBufferUsage_MapRead, WGPUBufferUsage_MapWrite};
    for (size_t i = 0; i < 4 * LENGTH(usages); i++) {
        soil_memory();
        WGPUBufferDescriptor descriptor = {
            .usage = usages[i / 4], .size = i & 1 ? 40000 : 260, .mappedAtCreation = i & 2};
        WGPUBuffer buffer = keep(wgpuDeviceCreateBuffer(device, &descriptor));
        bool is_mappable = i >= 4;
        if (is_mappable && !descriptor.mappedAtCreation)
            await(wgpuBufferMapAsync(
                buffer, i < 8 ? WGPUMapMode_Read : WGPUMapMode_Write, 0, descriptor.size,
                (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_WaitAnyOnly}));
        if (is_mappable || descriptor.mappedAtCreation)
            expect_all(wgpuBufferGetConstMappedRange(buffer, 0, descriptor.size),
                       descriptor.size / 4, 0);
        wgpuBufferUnmap(buffer);
        if (!is_mappable) expect_all(read_buffer(buffer), descriptor.size / 4, 0);
        wgpuBufferDestroy(buffer);
    }
    soil_memory();
    WGPUBuffer partial = make_buffer("new", WGPUBufferUsage_Storage, 1024, NULL);
    wgpuQueueWriteBuffer(queue, partial, 0, &(uint32_t){OWN}, 4);
    expect_all(read_buffer(partial) + 1, 255, 0);
}

static void check_recycled_textures(void) {
    enum { UNTOUCHED, PARTLY_WRITTEN, LOADED, DISCARDED, WAY_COUNT };
    for (int way = 0; way < WAY_COUNT; way++) {
        soil_memory();
        WGPUTexture texture = make_texture(WGPUTextureFormat_RGBA8Unorm,
                                           WGPUTextureUsage_RenderAttachment, SIDE, SIDE);
        if (way == PARTLY_WRITTEN || way == DISCARDED)
            write_texels(texture, way == DISCARDED ? SIDE : 1);
        WGPUCommandEncoder encoder = make_encoder();
        WGPURenderPassColorAttachment color = {
            NULL,
            make_view(texture),
            WGPU_DEPTH_SLICE_UNDEFINED,
            NULL,
            WGPULoadOp_Load,
            way == LOADED ? WGPUStoreOp_Store : WGPUStoreOp_Discard,
            {0, 0, 0, 0}};
        WGPURenderPassDescriptor pass = {.colorAttachmentCount = 1, .colorAttachments = &color};
        if (way >= LOADED)
            wgpuRenderPassEncoderEnd(keep(wgpuCommandEncoderBeginRenderPass(encoder, &pass)));
        submit(encoder);
        size_t written = way == PARTLY_WRITTEN;
        expect_all(read_texture(texture) + written, SIDE * SIDE - written, 0);
        wgpuTextureDestroy(texture);
    }
}

// A small buffer of OWN, or of `data`, between secrets that the test checks at its end.
static WGPUBuffer neighbours[8];
static size_t neighbour_count;

static WGPUBuffer make_surrounded(WGPUBufferUsage usage, uint64_t size, const uint32_t *data) {
    neighbours[neighbour_count++] = make_buffer("before", usage, SECRET_WORDS * 4, secrets());
    WGPUBuffer buffer =
        make_buffer("own", usage, size, data ? data : (uint32_t[]){OWN, OWN, OWN, OWN});
    neighbours[neighbour_count++] = make_buffer("after", usage, SECRET_WORDS * 4, secrets());
    return buffer;
}

static void expect_neighbours_intact(void) {
    while (neighbour_count)
        expect_all(read_buffer(neighbours[--neighbour_count]), SECRET_WORDS, SECRET);
}

static void check_shader_indices(void) {
    soil_memory();
    WGPUComputePipeline pipeline = make_compute_pipeline(
        "@group(0) @binding(0) var<storage, read_write> seen: array<u32>;"
        "@group(0) @binding(1) var<storage> open: array<u32>;"
        "@group(0) @binding(2) var<uniform> fixed: array<vec4u, 1>;"
        "@group(0) @binding(3) var<storage, read_write> written: array<u32>;"
        "@compute @workgroup_size(64) fn cs(@builtin(global_invocation_id) id: vec3u) {"
        "  let near = i32(id.x) - 512;"
        "  let i = select(near, near << 22, id.x % 8 == 0);"
        "  seen[id.x] = max(max(open[i], open[u32(i)]), fixed[i][i]);"
        "  written[i] = 1; }",
        NULL);
    WGPUBuffer seen = make_buffer("seen", WGPUBufferUsage_Storage, 4096, NULL);
    WGPUBuffer open = make_surrounded(WGPUBufferUsage_Storage, 12, NULL);
    WGPUBuffer fixed = make_surrounded(WGPUBufferUsage_Uniform, 16, NULL);
    WGPUBuffer written = make_surrounded(WGPUBufferUsage_Storage, 4, NULL);
    dispatch(pipeline,
             make_group("all", layout_of(pipeline, 0),
                        LIST(WGPUBindGroupEntry, WHOLE(0, seen), WHOLE(1, open), WHOLE(2, fixed),
                             WHOLE(3, written))),
             16);
    const uint32_t *words = read_buffer(seen);
    assert_int_equal(words[512], OWN);
    for (size_t i = 0; i < 1024; i++) assert_in_range(words[i], 0, OWN);
    expect_neighbours_intact();
}

// Draws points, and gives the largest value that any of them fetched, and their number.
static const uint32_t *draw_points(const uint32_t arguments[5], bool is_indexed, bool is_indirect) {
    WGPUVertexAttribute attributes[] = {{NULL, WGPUVertexFormat_Uint32, 0, 0},
                                        {NULL, WGPUVertexFormat_Uint32, 0, 1}};
    WGPUFragmentState fragment = WGPU_FRAGMENT_STATE_INIT;
    fragment.targetCount = 1;
    fragment.targets = &(WGPUColorTargetState){.format = WGPUTextureFormat_RGBA8Unorm};
    WGPURenderPipelineDescriptor descriptor = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
    descriptor.vertex.module = fragment.module = make_module(
        "@group(0) @binding(0) var<storage, read_write> seen: array<atomic<u32>, 2>;"
        "struct Point { @builtin(position) p: vec4f, @location(0) @interpolate(flat) value: u32 }"
        "@vertex fn vs(@location(0) a: u32, @location(1) b: u32) -> Point {"
        "  return Point(vec4f(0, 0, 0, 1), max(a, b)); }"
        "@fragment fn fs(point: Point) {"
        "  atomicMax(&seen[0], point.value); atomicAdd(&seen[1], 1); }");
    descriptor.vertex.bufferCount = 2;
    descriptor.vertex.buffers =
        (WGPUVertexBufferLayout[]){{NULL, WGPUVertexStepMode_Vertex, 4, 1, attributes},
                                   {NULL, WGPUVertexStepMode_Instance, 4, 1, attributes + 1}};
    descriptor.primitive.topology = WGPUPrimitiveTopology_PointList;
    descriptor.fragment = &fragment;
    WGPURenderPipeline pipeline = keep(wgpuDeviceCreateRenderPipeline(device, &descriptor));

    WGPUBuffer seen = make_buffer("seen", WGPUBufferUsage_Storage, 8, NULL);
    WGPUBuffer vertices = make_surrounded(WGPUBufferUsage_Vertex, 12, NULL);
    WGPUBuffer indices = make_surrounded(WGPUBufferUsage_Index, 24,
                                         (uint32_t[]){0, 3, 20, 1000, 1U << 30, UINT32_MAX - 9});
    WGPUBuffer indirect = make_buffer("arguments", WGPUBufferUsage_Indirect, 20, arguments);
    WGPUCommandEncoder encoder = make_encoder();
    WGPURenderPassEncoder pass =
        begin_render_pass(encoder, make_texture(WGPUTextureFormat_RGBA8Unorm,
                                                WGPUTextureUsage_RenderAttachment, 1, 1));
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetBindGroup(
        pass, 0,
        make_group("seen", layout_of(pipeline, 0), LIST(WGPUBindGroupEntry, WHOLE(0, seen))), 0,
        NULL);
    for (uint32_t slot = 0; slot < 2; slot++)
        wgpuRenderPassEncoderSetVertexBuffer(pass, slot, vertices, 0, WGPU_WHOLE_SIZE);
    wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, 0, WGPU_WHOLE_SIZE);
    if (!is_indirect)
        wgpuRenderPassEncoderDrawIndexed(pass, arguments[0], arguments[1], arguments[2],
                                         (int32_t)arguments[3], arguments[4]);
    else if (is_indexed)
        wgpuRenderPassEncoderDrawIndexedIndirect(pass, indirect, 0);
    else
        wgpuRenderPassEncoderDrawIndirect(pass, indirect, 0);
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
    expect_neighbours_intact();
    return read_buffer(seen);
}

static void check_draws(void) {
    enum { ANY = -1 };
    static const struct {
        uint32_t arguments[5];
        bool is_indexed, is_indirect;
        int point_count;
    } draws[] = {
        {{1, 1, 0, 0, 0}, true, true, 1},
        {{6, 1, 0, 0, 0}, true, false, ANY},
        {{6, 1, 0, -100, 0}, true, false, ANY},
        {{6, 200, 0, 100, 0}, true, true, ANY},
        {{500, 1, 0, 0}, false, true, ANY},
        {{500, 1, -250, 0}, false, true, ANY},
        // Indices past the end cancel the draw, and so does a first instance without its feature.
        {{7, 1, 0, 0, 0}, true, true, 0},
        {{2, 1, UINT32_MAX, 0, 0}, true, true, 0},
        {{1, 1, 0, 0, 100}, true, true, 0},
        {{1, 1, 0, 100}, false, true, 0},
    };
    soil_memory();
    for (size_t i = 0; i < LENGTH(draws); i++) {
        const uint32_t *seen =
            draw_points(draws[i].arguments, draws[i].is_indexed, draws[i].is_indirect);
        assert_in_range(seen[0], 0, OWN);
        if (draws[i].point_count != ANY) assert_int_equal(seen[1], draws[i].point_count);
    }
}

static void check_indirect_dispatches(void) {
    WGPUComputePipeline pipeline =
        make_compute_pipeline("@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;"
                              "@compute @workgroup_size(1) fn cs() { atomicAdd(&count, 1); }",
                              NULL);
    WGPUBuffer count = make_buffer("count", WGPUBufferUsage_Storage, 4, NULL);
    WGPUBuffer arguments = make_surrounded(WGPUBufferUsage_Indirect, 28,
                                           (uint32_t[]){2, 3, 1, UINT32_MAX, 1, 1, 65536});
    WGPUCommandEncoder encoder = make_encoder();
    WGPUComputePassEncoder pass = begin_compute_pass(encoder);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(
        pass, 0,
        make_group("count", layout_of(pipeline, 0), LIST(WGPUBindGroupEntry, WHOLE(0, count))), 0,
        NULL);
    for (uint64_t offset = 0; offset <= 16; offset += 4)
        wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, arguments, offset);
    wgpuComputePassEncoderEnd(pass);
    submit(encoder);
    expect_words(count, 6);
    expect_neighbours_intact();
}

#define BOTH_WAYS(name, check)   \
    TEST(name) {                 \
        check();                 \
    }                            \
    TEST(name##_in_disguise) {   \
        disguise_device(device); \
        check();                 \
    }
BOTH_WAYS(recycled_buffers_are_zero, check_recycled_buffers)
BOTH_WAYS(recycled_textures_are_zero, check_recycled_textures)
BOTH_WAYS(shaders_stay_in_their_bindings, check_shader_indices)
BOTH_WAYS(draws_stay_in_their_buffers, check_draws)
BOTH_WAYS(oversized_dispatches_do_nothing, check_indirect_dispatches)

#define BOTH_CASES(name) CASE(name), CASE(name##_in_disguise)
RUN_TESTS(BOTH_CASES(recycled_buffers_are_zero), BOTH_CASES(recycled_textures_are_zero),
          BOTH_CASES(shaders_stay_in_their_bindings), BOTH_CASES(draws_stay_in_their_buffers),
          BOTH_CASES(oversized_dispatches_do_nothing))
