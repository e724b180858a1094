// Calls from several threads at once. Build with TSan to see races as well as wrong results.
#include "../api/harness.h"
#include "base/common.h"
#include "disguise.h"
#include "scene.h"
#include "settings.h"

#include <pthread.h>

enum { THREAD_COUNT = 4 };

// cmocka's assertions work on the main thread only.
static _Atomic int failed_line, callbacks_due;
#define check(condition) ((condition) ? (void)0 : (void)(failed_line = __LINE__))

static struct {
    WGPUComputePipeline pipeline;
    WGPUBindGroupLayout layout;
    WGPUBuffer step, total;
    WGPUBindGroup total_group;
} shared;

static const char code[] = "@group(0) @binding(0) var<uniform> step: u32;"
                           "@group(0) @binding(1) var<storage, read_write> sum: u32;"
                           "@compute @workgroup_size(1) fn cs() { sum += step; }";

static uint32_t round_count(void) {
    return setting("SHEAF_TEST_ROUNDS", 60);
}

static void run_threads(void *(*work)(void *)) {
    pthread_t threads[THREAD_COUNT];
    failed_line = 0;
    for (uintptr_t i = 0; i < THREAD_COUNT; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, (void *)i), 0);
    for (int i = 0; i < THREAD_COUNT; i++) pthread_join(threads[i], NULL);
    if (failed_line) fail_msg("The check on line %d failed.", (int)failed_line);
}

static void wait_for(WGPUFuture future) {
    check(wgpuInstanceWaitAny(instance, 1, &(WGPUFutureWaitInfo){future, false}, UINT64_MAX) ==
          WGPUWaitStatus_Success);
}

static WGPUBuffer buffer_create(WGPUBufferUsage usage) {
    return wgpuDeviceCreateBuffer(device,
                                  &(WGPUBufferDescriptor){NULL, STRING("own"), usage, 4, false});
}

static WGPUBindGroup group_create(WGPUBuffer sum) {
    WGPUBindGroupEntry entries[] = {WHOLE(0, shared.step), WHOLE(1, sum)};
    return wgpuDeviceCreateBindGroup(
        device, &(WGPUBindGroupDescriptor){NULL, STRING("sum"), shared.layout, 2, entries});
}

static void shared_create(void) {
    shared.pipeline = make_compute_pipeline(code, NULL);
    shared.layout = layout_of(shared.pipeline, 0);
    shared.step = make_buffer("step", WGPUBufferUsage_Uniform, 4, &(uint32_t){3});
    shared.total = make_buffer("total", WGPUBufferUsage_Storage, 4, NULL);
    shared.total_group = keep(group_create(shared.total));
}

// Adds the step to the total and to `sum`, and copies `sum` out unless `readback` is NULL.
static void add_step(WGPUBuffer sum, WGPUBuffer readback) {
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    WGPUBindGroup groups[] = {group_create(sum), shared.total_group};
    wgpuComputePassEncoderSetPipeline(pass, shared.pipeline);
    for (size_t i = 0; i < LENGTH(groups); i++) {
        wgpuComputePassEncoderSetBindGroup(pass, 0, groups[i], 0, NULL);
        wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    }
    wgpuBindGroupRelease(groups[0]);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    if (readback) wgpuCommandEncoderCopyBufferToBuffer(encoder, sum, 0, readback, 0, 4);
    submit(encoder);
    wgpuCommandEncoderRelease(encoder);
}

static void on_map(WGPUMapAsyncStatus status, WGPUStringView message, void *unused1,
                   void *unused2) {
    (void)status, (void)message, (void)unused1, (void)unused2;
    callbacks_due--;
}

static WGPUFuture map(WGPUBuffer buffer, uint32_t round) {
    static const WGPUCallbackMode modes[] = {WGPUCallbackMode_WaitAnyOnly,
                                             WGPUCallbackMode_AllowProcessEvents,
                                             WGPUCallbackMode_AllowSpontaneous};
    callbacks_due++;
    return wgpuBufferMapAsync(
        buffer, WGPUMapMode_Read, 0, 4,
        (WGPUBufferMapCallbackInfo){.mode = modes[round % LENGTH(modes)], .callback = on_map});
}

static void *compute_and_read(void *thread) {
    for (uint32_t round = 0; round < round_count(); round++) {
        uint32_t start = round * 100 + (uint32_t)(uintptr_t)thread, result = 0;
        WGPUBuffer sum = buffer_create(WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc |
                                       WGPUBufferUsage_CopyDst);
        WGPUBuffer readback = buffer_create(WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
        wgpuQueueWriteBuffer(queue, sum, 0, &start, 4);
        wgpuBufferSetLabel(shared.step, STRING("renamed"));
        add_step(sum, readback);
        if (round % 2) wgpuBufferDestroy(sum);
        wgpuBufferRelease(sum);
        WGPUFuture mapped = map(readback, round);
        wgpuInstanceProcessEvents(instance);
        wait_for(mapped);
        check(wgpuBufferReadMappedRange(readback, 0, &result, 4) == WGPUStatus_Success);
        check(result == start + 3);
        wgpuBufferRelease(readback);
    }
    return NULL;
}

TEST(threads_create_encode_submit_and_map) {
    disguise_device(device);
    shared_create();
    run_threads(compute_and_read);
    expect_words(shared.total, THREAD_COUNT * round_count() * 3);
    assert_int_equal(callbacks_due, 0);
}

static void on_pop(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                   void *label, void *unused) {
    (void)unused;
    check(status == WGPUPopErrorScopeStatus_Success);
    check(type == (label ? WGPUErrorType_Validation : WGPUErrorType_NoError));
    check(!label || memmem(message.data, message.length, label, strlen(label)));
}

static void *make_own_errors(void *thread) {
    char label[] = {'#', (char)('0' + (uintptr_t)thread), '\0'};
    for (uint32_t round = 0; round < 20 * round_count(); round++) {
        bool is_wrong = (round + (uintptr_t)thread) % 2;
        wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
        wgpuBufferRelease(wgpuDeviceCreateBuffer(
            device, &(WGPUBufferDescriptor){.label = STRING(label),
                                            .usage = is_wrong ? 0 : WGPUBufferUsage_Vertex}));
        wait_for(wgpuDevicePopErrorScope(
            device, (WGPUPopErrorScopeCallbackInfo){NULL, WGPUCallbackMode_WaitAnyOnly, on_pop,
                                                    is_wrong ? label : NULL, NULL}));
    }
    return NULL;
}

TEST(each_thread_has_its_own_error_scopes) {
    run_threads(make_own_errors);
}

static WGPUBuffer victims[8][2];
static pthread_barrier_t together;

// Thread 0 destroys what the others use. They may get errors, but nothing worse.
static void *use_or_destroy(void *thread) {
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    for (size_t i = 0; i < LENGTH(victims); i++) {
        pthread_barrier_wait(&together);
        for (uint32_t round = 0; round < 4; round++) {
            if (!thread && round == i % 4) {
                if (i + 1 == LENGTH(victims)) wgpuDeviceDestroy(device);
                wgpuBufferDestroy(victims[i][i % 2]);
            }
            wgpuQueueWriteBuffer(queue, victims[i][0], 0, &round, 4);
            add_step(victims[i][0], round % 2 ? victims[i][1] : NULL);
            WGPUFuture mapped = map(victims[i][1], round + (uint32_t)(uintptr_t)thread);
            if (round % 2) wgpuBufferUnmap(victims[i][1]);
            wait_for(mapped);
            wgpuBufferUnmap(victims[i][1]);
        }
    }
    return NULL;
}

TEST(buffers_and_the_device_are_destroyed_while_in_use) {
    disguise_device(device);
    shared_create();
    for (size_t i = 0; i < LENGTH(victims); i++) {
        victims[i][0] = make_buffer("sum", WGPUBufferUsage_Storage, 4, NULL);
        victims[i][1] =
            make_buffer("readback", WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, 4, NULL);
    }
    pthread_barrier_init(&together, NULL, THREAD_COUNT);
    run_threads(use_or_destroy);
    pthread_barrier_destroy(&together);
    assert_int_equal(callbacks_due, 0);
}

static void on_pipeline(WGPUCreatePipelineAsyncStatus status, WGPUComputePipeline pipeline,
                        WGPUStringView message, void *unused1, void *unused2) {
    (void)message, (void)unused1, (void)unused2;
    check(status == WGPUCreatePipelineAsyncStatus_Success);
    if (pipeline) wgpuComputePipelineRelease(pipeline);
}

// Equal layouts and samplers share what is behind them.
static void *create_equal_objects(void *unused) {
    WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
    WGPUTexture texture =
        make_texture(WGPUTextureFormat_R8Unorm, WGPUTextureUsage_TextureBinding, 4, 4);
    descriptor.compute.module = make_module(code);
    for (uint32_t round = 0; round < round_count(); round++) {
        WGPUBindGroupLayoutEntry slots[] = {
            {.visibility = WGPUShaderStage_Compute,
             .sampler.type = WGPUSamplerBindingType_Filtering},
            {.binding = 1, .texture.sampleType = WGPUTextureSampleType_Float}};
        WGPUBindGroupLayout layout = wgpuDeviceCreateBindGroupLayout(
            device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 2, .entries = slots});
        WGPUBindGroupEntry entries[] = {
            {.sampler = wgpuDeviceCreateSampler(device, NULL)},
            {.binding = 1, .textureView = wgpuTextureCreateView(texture, NULL)}};
        wgpuBindGroupRelease(wgpuDeviceCreateBindGroup(
            device,
            &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 2, .entries = entries}));
        wgpuSamplerRelease(entries[0].sampler);
        wgpuTextureViewRelease(entries[1].textureView);
        wgpuBindGroupLayoutRelease(layout);
        if (round % 16) continue;
        wait_for(wgpuDeviceCreateComputePipelineAsync(
            device, &descriptor,
            (WGPUCreateComputePipelineAsyncCallbackInfo){.mode = WGPUCallbackMode_WaitAnyOnly,
                                                         .callback = on_pipeline}));
    }
    return unused;
}

TEST(threads_create_and_release_equal_objects) {
    run_threads(create_equal_objects);
}

static void *run_scene(void *unused) {
    Scene scene;
    WGPUInstance own = scene_create_instance();
    scene_begin(&scene, own);
    while (scene_step(&scene)) continue;
    scene_finish(&scene);
    wgpuInstanceRelease(own);
    check(scene.is_right && !scene.first_error && !scene.complaint[0] && !scene.callbacks_due);
    return unused;
}

TEST(each_thread_has_its_own_instance) {
    run_threads(run_scene);
}

// A second reading of the queue's serial would take new work for complete. That race is too narrow
// to provoke, so here the reading itself advances the serial.
TEST(a_minimum_or_maximum_reads_each_argument_once) {
    _Atomic uint64_t serial = 7;
    assert_int_equal(MIN(7, serial++), 7);
    assert_int_equal(MIN(serial++, 100), 8);
    assert_int_equal(MAX(serial++, 0), 9);
    assert_int_equal(MAX(0, serial++), 10);
    assert_int_equal(serial, 11);
}

RUN_TESTS(CASE(a_minimum_or_maximum_reads_each_argument_once),
          CASE(threads_create_encode_submit_and_map), CASE(each_thread_has_its_own_error_scopes),
          CASE(buffers_and_the_device_are_destroyed_while_in_use),
          CASE(threads_create_and_release_equal_objects), CASE(each_thread_has_its_own_instance))
