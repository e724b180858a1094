// Callback modes, mapping, error scopes and device loss.
#include "harness.h"

#include <semaphore.h>
#include <sheaf/compatibility.h>

#define READABLE (WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst)
#define WAIT WGPUCallbackMode_WaitAnyOnly

typedef struct {
    int calls, order;
    uint32_t status, type;
    bool has_device;
    sem_t *signal;
} Outcome;

static void record(Outcome *outcome, uint32_t status) {
    static _Atomic int order;
    outcome->calls++;
    outcome->order = ++order;
    outcome->status = status;
    if (outcome->signal) sem_post(outcome->signal);
}

static void on_done(WGPUQueueWorkDoneStatus status, WGPUStringView message, void *outcome,
                    void *unused) {
    (void)message, (void)unused;
    record(outcome, status);
}

static void on_map(WGPUMapAsyncStatus status, WGPUStringView message, void *outcome, void *unused) {
    (void)unused;
    ((Outcome *)outcome)->type = message.length > 0;
    record(outcome, status);
}

static void on_pop(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                   void *outcome, void *unused) {
    (void)message, (void)unused;
    ((Outcome *)outcome)->type = type;
    record(outcome, status);
}

static void on_lost(const WGPUDevice *lost, WGPUDeviceLostReason reason, WGPUStringView message,
                    void *outcome, void *unused) {
    (void)message, (void)unused;
    ((Outcome *)outcome)->has_device = *lost;
    record(outcome, reason);
}

static WGPUFuture when_done(WGPUCallbackMode mode, Outcome *outcome) {
    return wgpuQueueOnSubmittedWorkDone(
        queue, (WGPUQueueWorkDoneCallbackInfo){NULL, mode, on_done, outcome, NULL});
}

static WGPUFuture map(WGPUBuffer buffer, WGPUMapMode access, size_t offset, WGPUCallbackMode mode,
                      Outcome *outcome) {
    return wgpuBufferMapAsync(buffer, access, offset, WGPU_WHOLE_MAP_SIZE,
                              (WGPUBufferMapCallbackInfo){NULL, mode, on_map, outcome, NULL});
}

static Outcome pop(void) {
    Outcome outcome = {0};
    await(wgpuDevicePopErrorScope(
        device, (WGPUPopErrorScopeCallbackInfo){NULL, WAIT, on_pop, &outcome, NULL}));
    return outcome;
}

static WGPUBuffer submit_readback(uint32_t value) {
    WGPUBuffer readback = make_buffer("readback", READABLE, 16, NULL);
    WGPUCommandEncoder encoder = make_encoder();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, make_buffer("", 0, 4, &value), 0, readback, 8, 4);
    submit(encoder);
    return readback;
}

TEST(each_mode_runs_only_where_it_may) {
    Outcome waited = {0}, processed = {0};
    WGPUFuture future = when_done(WAIT, &waited);
    when_done(WGPUCallbackMode_AllowProcessEvents, &processed);
    await_queue();
    assert_int_equal(waited.calls + processed.calls, 0);
    wgpuInstanceProcessEvents(instance);
    assert_int_equal(processed.calls, 1);
    assert_int_equal(waited.calls, 0);
    await(future);
    await(future);
    assert_int_equal(waited.calls, 1);
    assert_int_equal(waited.status, WGPUQueueWorkDoneStatus_Success);
}

TEST(spontaneous_callbacks_need_no_call_and_keep_their_order) {
    sem_t signal;
    sem_init(&signal, 0, 0);
    for (uint32_t i = 0; i < 20; i++) {
        Outcome mapped = {0}, done = {.signal = &signal};
        WGPUBuffer readback = submit_readback(i);
        map(readback, WGPUMapMode_Read, 8, WGPUCallbackMode_AllowSpontaneous, &mapped);
        when_done(WGPUCallbackMode_AllowSpontaneous, &done);
        sem_wait(&signal);
        assert_true(mapped.calls == 1 && mapped.order < done.order);
        assert_memory_equal(wgpuBufferGetConstMappedRange(readback, 8, 8), ((uint32_t[]){i, 0}), 8);
    }
}

TEST(a_wait_can_time_out) {
    WGPUFutureWaitInfo info = {.future = wgpuDeviceGetLostFuture(device)};
    assert_int_equal(wgpuInstanceWaitAny(instance, 1, &info, 0), WGPUWaitStatus_TimedOut);
    assert_int_equal(wgpuInstanceWaitAny(instance, 1, &info, 1000), WGPUWaitStatus_TimedOut);
    wgpuDeviceDestroy(device);
    assert_int_equal(wgpuInstanceWaitAny(instance, 1, &info, 0), WGPUWaitStatus_Success);
    WGPUInstance untimed = wgpuCreateInstance(NULL);
    assert_int_equal(wgpuInstanceWaitAny(untimed, 1, &info, 1), WGPUWaitStatus_Error);
    wgpuInstanceRelease(untimed);
}

TEST(releasing_the_instance_cancels) {
    Outcome before = {0}, after = {0};
    when_done(WAIT, &before);
    wgpuInstanceRelease(instance);
    instance = NULL;
    when_done(WGPUCallbackMode_AllowProcessEvents, &after);
    assert_true(before.calls == 1 && after.calls == 1);
    assert_int_equal(before.status, WGPUQueueWorkDoneStatus_CallbackCancelled);
    assert_int_equal(after.status, WGPUQueueWorkDoneStatus_CallbackCancelled);
}

TEST(states_of_a_mapping) {
    WGPUBuffer buffer = submit_readback(5);
    Outcome aborted = {0}, refused = {0}, mapped = {0};
    WGPUFuture first = map(buffer, WGPUMapMode_Read, 0, WAIT, &aborted);
    assert_int_equal(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Pending);
    assert_null(wgpuBufferGetConstMappedRange(buffer, 0, 4));
    expect_log("\"readback\"", "not mapped");
    await(map(buffer, WGPUMapMode_Read, 0, WAIT, &refused));
    expect_error("waiting to be mapped");
    wgpuBufferUnmap(buffer);
    await(map(buffer, WGPUMapMode_Read, 8, WAIT, &mapped));
    await(first);
    assert_true(aborted.status == WGPUMapAsyncStatus_Aborted && aborted.type);
    assert_true(refused.status == WGPUMapAsyncStatus_Error && refused.type);
    assert_true(mapped.status == WGPUMapAsyncStatus_Success && !mapped.type);
    assert_int_equal(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Mapped);

    assert_null(wgpuBufferGetConstMappedRange(buffer, 0, 4));
    expect_log("outside the mapped part (8 to 16)");
    assert_null(wgpuBufferGetMappedRange(buffer, 8, 4));
    expect_log("wgpuBufferGetConstMappedRange");
    wgpuQueueWriteBuffer(queue, buffer, 0, "word", 4);
    expect_error("is mapped", "unmap");
    wgpuDeviceDestroy(device);
    assert_int_equal(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Unmapped);
}

TEST(mapping_at_creation) {
    const WGPUBufferUsage usages[] = {WGPUBufferUsage_Vertex, WGPUBufferUsage_MapWrite};
    for (size_t i = 0; i < 4; i++) {
        uint64_t size = i < 2 ? 32 : 1 << 20;
        WGPUBuffer buffer = keep(wgpuDeviceCreateBuffer(
            device, &(WGPUBufferDescriptor){.usage = usages[i % 2] | WGPUBufferUsage_CopySrc,
                                            .size = size,
                                            .mappedAtCreation = true}));
        uint32_t *words = wgpuBufferGetMappedRange(buffer, 0, 8);
        assert_true((uintptr_t)words % 16 == 0 && words[0] == 0);
        words[1] = 7;
        assert_int_equal(wgpuBufferWriteMappedRange(buffer, 8, &(uint32_t){8}, 4),
                         WGPUStatus_Success);
        assert_null(wgpuBufferGetMappedRange(buffer, 0, WGPU_WHOLE_MAP_SIZE));
        expect_log("overlap");
        wgpuBufferUnmap(buffer);
        expect_words(buffer, 0, 7, 8, 0);
    }
    WGPUBufferDescriptor invalid = {.size = 16, .mappedAtCreation = true};
    assert_non_null(
        wgpuBufferGetMappedRange(keep(wgpuDeviceCreateBuffer(device, &invalid)), 0, 16));
    expect_error("usage is 0");
    invalid.size = UINT64_C(1) << 60;
    assert_null(wgpuDeviceCreateBuffer(device, &invalid));
    expect_log("No memory");
}

TEST(error_scopes_nest_and_filter) {
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_OutOfMemory);
    make_buffer("", WGPUBufferUsage_Vertex, UINT64_MAX, NULL);
    sheaf_device_inject_error(device, WGPUErrorType_Internal, STRING("passes them all"));
    expect_error("passes them all");
    assert_int_equal(pop().type, WGPUErrorType_NoError);
    assert_int_equal(pop().type, WGPUErrorType_Validation);
    assert_int_equal(pop().type, WGPUErrorType_NoError);
    assert_int_equal(pop().status, WGPUPopErrorScopeStatus_Error);
}

TEST(a_device_is_lost_once) {
    for (int way = 0; way < 3; way++) {
        Outcome lost = {0};
        WGPUDevice other = request_device(&(WGPUDeviceDescriptor){
            .requiredFeatureCount = way == 2,
            .requiredFeatures = &(WGPUFeatureName){1000},
            .deviceLostCallbackInfo = {NULL, WGPUCallbackMode_AllowSpontaneous, on_lost, &lost,
                                       NULL}});
        if (way == 0) wgpuDeviceDestroy(other);
        if (way < 2) wgpuDeviceRelease(other);
        assert_int_equal(lost.calls, 1);
        assert_int_equal(lost.has_device, way == 0);
        assert_int_equal(lost.status, way < 2 ? WGPUDeviceLostReason_Destroyed
                                              : WGPUDeviceLostReason_FailedCreation);
    }
}

TEST(a_lost_device_is_silent_and_holds_no_memory) {
    Outcome mapped = {0}, done = {0};
    make_buffer("", WGPUBufferUsage_Storage, 64 << 20, NULL);
    WGPUFuture future = map(submit_readback(1), WGPUMapMode_Read, 0, WAIT, &mapped);
    wgpuDeviceDestroy(device);
    assert_true(sheaf_device_get_statistics(device).memory_reserved < 8 << 20);
    await(future);
    assert_int_equal(mapped.status, WGPUMapAsyncStatus_Aborted);
    submit_readback(2);
    make_buffer("", WGPUBufferUsage_Vertex, UINT64_MAX, NULL);
    await(when_done(WAIT, &done));
    assert_int_equal(done.status, WGPUQueueWorkDoneStatus_Success);
    assert_int_equal(pop().status, WGPUPopErrorScopeStatus_Success);
}

TEST(objects_of_destroyed_devices_hold_up_no_new_one) {
    // More than NVIDIA's driver allows at once.
    for (int i = 0; i < 200; i++) {
        WGPUDevice next = request_device(NULL);
        assert_non_null(next);
        keep(wgpuDeviceCreateSampler(next, NULL));
        wgpuDeviceRelease(next);
    }
    require_feature(WGPUFeatureName_CoreFeaturesAndLimits);
    expect_words(make_buffer("", 0, 4, &(uint32_t){7}), 7);
}

static void on_logging(WGPULoggingType type, WGPUStringView message, void *outcome, void *unused) {
    (void)message, (void)unused;
    record(outcome, type);
}

TEST(calls_of_the_peers) {
    static Outcome logged, mapped, done;
    WGPUBuffer readback = submit_readback(3);
    map(readback, WGPUMapMode_Read, 0, WGPUCallbackMode_AllowProcessEvents, &mapped);
    assert_true(wgpuDevicePoll(device, true, NULL));
    assert_int_equal(mapped.status, WGPUMapAsyncStatus_Success);
    when_done(WGPUCallbackMode_AllowProcessEvents, &done);
    wgpuDeviceTick(device);
    assert_int_equal(done.calls, 1);
    wgpuDeviceSetLoggingCallback(device,
                                 (WGPULoggingCallbackInfo){NULL, on_logging, &logged, NULL});
    assert_null(wgpuBufferGetMappedRange(readback, 0, 4));
    assert_true(logged.calls == 1 && logged.status == WGPULoggingType_Error);
}

RUN_TESTS(CASE(each_mode_runs_only_where_it_may),
          CASE(spontaneous_callbacks_need_no_call_and_keep_their_order), CASE(a_wait_can_time_out),
          CASE(releasing_the_instance_cancels), CASE(states_of_a_mapping),
          CASE(mapping_at_creation), CASE(error_scopes_nest_and_filter),
          CASE(a_device_is_lost_once), CASE(a_lost_device_is_silent_and_holds_no_memory),
          CASE(objects_of_destroyed_devices_hold_up_no_new_one), CASE(calls_of_the_peers))
