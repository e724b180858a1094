// Very many objects, submits and writes give right results in bounded memory.
//
// These run without the validation layer, whose own records grow with the work.
#include "../api/harness.h"
#include "disguise.h"
#include "settings.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { SLOT_COUNT = 1024, SLOT_SIZE = 256, MEBIBYTE = 1 << 20 };

// A sanitizer holds on to freed memory, and is slow, so there the loads are a tenth.
#ifdef IS_SANITIZED
enum { MILLION = 100000, MEASURES_PROCESS = false };
#else
enum { MILLION = 1000000, MEASURES_PROCESS = true };
#endif

static const char code[] =
    "@group(0) @binding(0) var<uniform> step: u32;"
    "@group(0) @binding(1) var<storage, read_write> sum: atomic<u32>;"
    "@compute @workgroup_size(1) fn cs() { atomicAdd(&sum, step); }" FULL_SCREEN_VERTEX
    "@fragment fn fs() -> @location(0) vec4f { atomicAdd(&sum, step); return vec4f(); }";

// Slot n of `steps` holds n, and each slot of `sums` starts at zero.
static WGPUBuffer steps, sums;

static void buffers_create(void) {
    steps = make_buffer("steps", WGPUBufferUsage_Uniform, SLOT_COUNT * SLOT_SIZE, NULL);
    sums = make_buffer("sums", WGPUBufferUsage_Storage, SLOT_COUNT * SLOT_SIZE, NULL);
    for (uint32_t i = 0; i < SLOT_COUNT; i++)
        wgpuQueueWriteBuffer(queue, steps, i * SLOT_SIZE, &i, 4);
}

// No two of the first million are equal.
static WGPUBindGroup group_create(WGPUBindGroupLayout layout, uint32_t number) {
    WGPUBindGroupEntry entries[] = {
        {.binding = 0, .buffer = steps, .offset = number % SLOT_COUNT * SLOT_SIZE, .size = 4},
        {.binding = 1,
         .buffer = sums,
         .offset = number / SLOT_COUNT % SLOT_COUNT * SLOT_SIZE,
         .size = 4}};
    return wgpuDeviceCreateBindGroup(
        device, &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 2, .entries = entries});
}

// Each `stride`th group below `count` has run once.
static void expect_sums(uint32_t count, uint32_t stride) {
    uint32_t expected[SLOT_COUNT] = {0};
    for (uint32_t i = 0; i < count; i += stride)
        expected[i / SLOT_COUNT % SLOT_COUNT] += i % SLOT_COUNT;
    const uint32_t *words = read_buffer(sums);
    for (uint32_t i = 0; i < SLOT_COUNT; i++)
        assert_int_equal(words[i * SLOT_SIZE / 4], expected[i]);
}

static void submit_dispatch(WGPUComputePipeline pipeline, WGPUBindGroup group) {
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    submit(encoder);
    wgpuCommandEncoderRelease(encoder);
}

// The process's resident memory, and the device's own.
static uint64_t memory_measure(void) {
    char text[128] = "", *resident;
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(text, sizeof text, file));
    assert_int_equal(fclose(file), 0);
    (void)strtoull(text, &resident, 10);
    return MEASURES_PROCESS * strtoull(resident, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) +
           sheaf_device_get_statistics(device).memory_reserved;
}

static void expect_growth_below(uint64_t start, uint64_t mebibytes) {
    uint64_t now = memory_measure();
    print_message("Memory grew by %.1f MiB.\n", ((double)now - (double)start) / MEBIBYTE);
    assert_in_range(now, 0, start + mebibytes * MEBIBYTE);
}

// Also gets the driver's compiler to take its memory.
static WGPUComputePipeline pipeline_warm_up(void) {
    buffers_create();
    WGPUComputePipeline pipeline = make_compute_pipeline(code, NULL);
    submit_dispatch(pipeline, keep(group_create(layout_of(pipeline, 0), 0)));
    wgpuQueueWriteBuffer(queue, steps, 0, &(uint32_t){0}, 4);
    await_queue();
    return pipeline;
}

TEST(a_million_groups_are_created_and_dropped) {
    enum { USED_STRIDE = 101 };
    WGPUComputePipeline pipeline = pipeline_warm_up();
    WGPUBindGroupLayout layout = layout_of(pipeline, 0);
    uint64_t start = memory_measure();
    for (uint32_t i = 0; i < MILLION; i++) {
        WGPUBindGroup group = group_create(layout, i);
        if (i % USED_STRIDE == 0) submit_dispatch(pipeline, group);
        wgpuBindGroupRelease(group);
    }
    expect_growth_below(start, 64);
    expect_sums(MILLION, USED_STRIDE);
}

TEST(a_hundred_thousand_groups_are_alive_and_drawn_in_one_pass) {
    enum { COUNT = MILLION / 10 };
    buffers_create();
    WGPURenderPipeline pipeline = make_render_pipeline("count", code, NULL);
    WGPUBindGroupLayout layout = layout_of(pipeline, 0);
    uint64_t start = memory_measure();
    WGPUCommandEncoder encoder = make_encoder();
    WGPURenderPassEncoder pass =
        begin_render_pass(encoder, make_texture(WGPUTextureFormat_RGBA8Unorm,
                                                WGPUTextureUsage_RenderAttachment, 1, 1));
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    for (uint32_t i = 0; i < COUNT; i++) {
        wgpuRenderPassEncoderSetBindGroup(pass, 0, keep(group_create(layout, i)), 0, NULL);
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    }
    wgpuRenderPassEncoderEnd(pass);
    submit(encoder);
    expect_sums(COUNT, 1);
    expect_growth_below(start, 512);
}

TEST(idle_descriptor_sets_go_back_to_the_driver) {
    enum { COUNT = 3000 };
    WGPUComputePipeline pipeline = pipeline_warm_up();
    WGPUBindGroupLayout layout = layout_of(pipeline, 0);
    WGPUBindGroup groups[COUNT], survivor = keep(group_create(layout, 1));
    for (uint32_t i = 0; i < COUNT; i++)
        submit_dispatch(pipeline, groups[i] = group_create(layout, i));
    assert_true(sheaf_device_get_statistics(device).descriptor_sets >= COUNT);
    // Released groups are kept whole, until the program releases one of their resources.
    wgpuBufferAddRef(steps);
    for (uint32_t i = 0; i < COUNT; i++) wgpuBindGroupRelease(groups[i]);
    wgpuBufferRelease(steps);
    uint32_t before = read_buffer(sums)[0], frames = 0;
    for (; sheaf_device_get_statistics(device).descriptor_sets > 1 && frames < 100; frames++) {
        submit_dispatch(pipeline, survivor);
        usleep(100000);
    }
    assert_int_equal(sheaf_device_get_statistics(device).descriptor_sets, 1);
    expect_words(sums, before + frames);
}

TEST(a_hundred_thousand_submits_do_not_pile_up) {
    WGPUComputePipeline pipeline = pipeline_warm_up();
    WGPUBindGroup group = keep(group_create(layout_of(pipeline, 0), 1));
    uint64_t start = memory_measure();
    for (uint32_t i = 0; i < MILLION / 10; i++) submit_dispatch(pipeline, group);
    expect_growth_below(start, 64);
    expect_words(sums, MILLION / 10);
}

static void write_a_million_times(void) {
    enum { WORD_COUNT = SLOT_COUNT * SLOT_SIZE / 4, LONGEST = 600 };
    static uint32_t expected[WORD_COUNT];
    memset(expected, 0, sizeof expected);
    pipeline_warm_up();
    uint64_t start = memory_measure();
    unsigned random = FIRST_SEED;
    for (uint32_t i = 0; i < MILLION; i++) {
        uint32_t first = (uint32_t)rand_r(&random) % (WORD_COUNT - LONGEST);
        uint32_t count = i % 1000 ? 1 + i % 64 : LONGEST;
        for (uint32_t j = 0; j < count; j++) expected[first + j] = i + j;
        wgpuQueueWriteBuffer(queue, sums, first * 4, expected + first, count * 4);
    }
    expect_growth_below(start, 256);
    assert_memory_equal(read_buffer(sums), expected, sizeof expected);
}

TEST(a_million_writes_do_not_pile_up) {
    write_a_million_times();
}

TEST(a_million_writes_in_disguise_do_not_pile_up) {
    disguise_device(device);
    write_a_million_times();
}

TEST(buffers_that_are_dropped_with_no_submit_do_not_pile_up) {
    disguise_device(device);
    uint64_t peak = 0;
    for (uint32_t i = 0; i < 500; i++) {
        WGPUBuffer buffer =
            wgpuDeviceCreateBuffer(device, &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_CopyDst,
                                                                   .size = 4 * MEBIBYTE});
        wgpuQueueWriteBuffer(queue, buffer, 0, &i, 4);
        wgpuBufferRelease(buffer);
        uint64_t used = sheaf_device_get_statistics(device).memory_used;
        if (used > peak) peak = used;
    }
    print_message("At most %.1f MiB were in use.\n", (double)peak / MEBIBYTE);
    // Past a gibibyte, Sheaf waits for the GPU.
    assert_in_range(peak, 0, 1100 * MEBIBYTE);
}

TEST(destroyed_resources_make_room_before_memory_runs_out) {
    disguise_device(device);
    for (uint32_t i = 1; i <= 2; i++) {
        WGPUBuffer buffer =
            make_buffer("large", WGPUBufferUsage_Storage, DISGUISE_LARGE_SIZE, NULL);
        wgpuQueueWriteBuffer(queue, buffer, 0, &i, 4);
        wgpuBufferDestroy(buffer);
        WGPUTexture texture =
            make_texture(WGPUTextureFormat_RGBA8Unorm, 0, 4096, DISGUISE_LARGE_SIZE / 4 / 4096);
        wgpuQueueWriteTexture(queue, &(WGPUTexelCopyTextureInfo){.texture = texture}, &i, 4,
                              &(WGPUTexelCopyBufferLayout){0, 4, 1}, &(WGPUExtent3D){1, 1, 1});
        wgpuTextureDestroy(texture);
        expect_no_error();
    }
}

TEST(an_integrated_gpu_goes_on_when_its_small_heap_is_full) {
    if (!disguise_as_integrated(device, MEBIBYTE)) skip();
    WGPUBuffer large = make_buffer("large", WGPUBufferUsage_Storage, 2 * MEBIBYTE, NULL);
    wgpuQueueWriteBuffer(queue, large, 4, &(uint32_t){7}, 4);
    expect_words(large, 0, 7, 0);
}

// Makes, uses and drops one of nearly everything, in sizes that vary.
static void soak_frame(uint32_t frame, WGPUComputePipeline pipeline, WGPUBindGroupLayout layout) {
    static const uint32_t data[1 << 14];
    uint32_t side = 8 + frame % 57;
    WGPUTextureDescriptor descriptor = WGPU_TEXTURE_DESCRIPTOR_INIT;
    descriptor.format = WGPUTextureFormat_RGBA8Unorm;
    descriptor.usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopyDst;
    descriptor.size = (WGPUExtent3D){side, side, 1};
    WGPUTexture texture = wgpuDeviceCreateTexture(device, &descriptor);
    wgpuQueueWriteTexture(queue, &(WGPUTexelCopyTextureInfo){.texture = texture}, data, sizeof data,
                          &(WGPUTexelCopyBufferLayout){0, side * 4, side}, &descriptor.size);
    WGPUBuffer readback = wgpuDeviceCreateBuffer(
        device, &(WGPUBufferDescriptor){NULL, STRING("readback"),
                                        WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                        side * 64, false});
    for (uint32_t i = 0; i < 8; i++) {
        WGPUBindGroup group = group_create(layout, frame * 8 + i);
        wgpuQueueWriteBuffer(queue, steps, 4, &frame, 4);
        submit_dispatch(pipeline, group);
        wgpuBindGroupRelease(group);
    }
    WGPURenderPassColorAttachment color = WGPU_RENDER_PASS_COLOR_ATTACHMENT_INIT;
    color.view = wgpuTextureCreateView(texture, NULL);
    color.loadOp = WGPULoadOp_Load;
    color.storeOp = WGPUStoreOp_Store;
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &color});
    wgpuRenderPassEncoderEnd(pass);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, steps, 4, readback, 0, 4);
    submit(encoder);
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    wgpuQueueWriteBuffer(queue, readback, 1, data, 4);
    wgpuDevicePopErrorScope(
        device, (WGPUPopErrorScopeCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous});
    await(wgpuBufferMapAsync(readback, WGPUMapMode_Read, 0, 4,
                             (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_WaitAnyOnly}));
    assert_memory_equal(wgpuBufferGetConstMappedRange(readback, 0, 4), &frame, 4);
    wgpuRenderPassEncoderRelease(pass);
    wgpuCommandEncoderRelease(encoder);
    wgpuTextureViewRelease(color.view);
    wgpuTextureRelease(texture);
    wgpuBufferRelease(readback);
}

// SHEAF_TEST_SOAK is its length in seconds, at about 100 frames a second.
TEST(memory_stays_flat_in_a_soak) {
    enum { PERIOD_COUNT = 10, SETTLED_PERIOD = 2 };
    WGPUComputePipeline pipeline = pipeline_warm_up();
    WGPUBindGroupLayout layout = layout_of(pipeline, 0);
    uint32_t seconds = setting("SHEAF_TEST_SOAK", 0), frame = 0;
    uint64_t settled = 0;
    time_t start = time(NULL);
    for (uint32_t period = 1; period <= PERIOD_COUNT; period++) {
        do {
            for (int i = 0; i < 100; i++) soak_frame(frame++, pipeline, layout);
        } while (time(NULL) - start < seconds * period / PERIOD_COUNT && !sleep(1));
        uint64_t memory = memory_measure();
        if (period == SETTLED_PERIOD) settled = memory;
        if (seconds) print_message("%u frames: %.2f MiB\n", frame, (double)memory / MEBIBYTE);
    }
    expect_sums(frame * 8, 1);
    expect_growth_below(settled, 32);
}

__attribute__((constructor)) static void layer_turn_off(void) {
    unsetenv("SHEAF_VALIDATION");
}

RUN_TESTS(CASE(a_million_groups_are_created_and_dropped),
          CASE(a_hundred_thousand_groups_are_alive_and_drawn_in_one_pass),
          CASE(idle_descriptor_sets_go_back_to_the_driver),
          CASE(a_hundred_thousand_submits_do_not_pile_up), CASE(a_million_writes_do_not_pile_up),
          CASE(a_million_writes_in_disguise_do_not_pile_up),
          CASE(buffers_that_are_dropped_with_no_submit_do_not_pile_up),
          CASE(destroyed_resources_make_room_before_memory_runs_out),
          CASE(an_integrated_gpu_goes_on_when_its_small_heap_is_full),
          CASE(memory_stays_flat_in_a_soak))
