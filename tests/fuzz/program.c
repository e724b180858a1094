// The interpreter, and the actions that concern the device, its futures and lifetimes.
#include "../robustness/disguise.h"
#include "actions.h"

#include <stdio.h>
#include <stdlib.h>

Program program;
char program_data[DATA_SIZE];

static const struct {
    const char *name;
    void (*run)(void);
} actions[] = {
#define X(name) {#name, act_##name},
    ACTIONS(X)
#undef X
};

uint32_t choose(uint32_t count) {
    if (program.cursor == program.end || *program.cursor == '!') return 0;
    return (uint8_t)(*program.cursor++ - '0') % MAX(count, 1U);
}

bool is_spoiled(void) {
    return program.cursor < program.end && *program.cursor == '!' && ++program.cursor;
}

uint64_t usually(uint64_t right) {
    if (!is_spoiled()) return right;
    return ONE_OF(right + 1, right - 1, right + 4, right * 2, right + 256, 0, 1, 2, 3, 4, 6, 255,
                  65535, INT32_MAX, UINT32_MAX, UINT32_MAX + UINT64_C(1), INT64_MAX, UINT64_MAX - 3,
                  UINT64_MAX - 255, UINT64_MAX);
}

void release(void *object) {
    // One function releases every kind of child.
    if (object) wgpuBufferRelease(object);
}

void *pool_choose(Pool pool) {
    return program.pools[pool][choose(POOL_SIZE)];
}

void *pool_add(Pool pool, void *object) {
    void **members = program.pools[pool];
    release(members[POOL_SIZE - 1]);
    memmove(members + 1, members, (POOL_SIZE - 1) * sizeof *members);
    return members[0] = object;
}

static void fault(WGPUStringView message) {
    static _Atomic bool is_busy;
    if (program.outcome.fault[0] || atomic_exchange(&is_busy, true)) return;
    (void)snprintf(program.outcome.fault, sizeof program.outcome.fault, "%.*s",
                   (int)MIN(message.length, sizeof program.outcome.fault), message.data);
    is_busy = false;
}

static void on_log(sheaf_log_level level, WGPUStringView message, void *unused) {
    (void)unused;
    if (level == SHEAF_LOG_ERROR && !strncmp(message.data, "Vulkan", strlen("Vulkan")))
        fault(message);
}

static void on_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                     void *unused1, void *unused2) {
    (void)device, (void)unused1, (void)unused2;
    static int is_verbose = -1;
    if (is_verbose < 0) is_verbose = getenv("SHEAF_PROGRAM_ERRORS") != NULL;
    if (is_verbose) (void)fprintf(stderr, "%.*s\n", (int)message.length, message.data);
    program.outcome.errors++;
    if (type == WGPUErrorType_Internal) fault(message);
}

static void on_lost(const WGPUDevice *device, WGPUDeviceLostReason reason, WGPUStringView message,
                    void *unused1, void *unused2) {
    (void)device, (void)unused1, (void)unused2;
    program.callbacks_due--;
    if (reason != WGPUDeviceLostReason_Destroyed) fault(message);
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *unused1, void *unused2) {
    (void)unused1, (void)unused2;
    program.device = device;
    if (status != WGPURequestDeviceStatus_Success) fault(message);
}

static void on_done(WGPUQueueWorkDoneStatus status, WGPUStringView message, void *unused1,
                    void *unused2) {
    (void)status, (void)message, (void)unused1, (void)unused2;
    program.callbacks_due--;
}

static void on_map(WGPUMapAsyncStatus status, WGPUStringView message, void *unused1,
                   void *unused2) {
    (void)status, (void)message, (void)unused1, (void)unused2;
    program.callbacks_due--;
}

static void on_pop(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                   void *unused1, void *unused2) {
    (void)status, (void)type, (void)message, (void)unused1, (void)unused2;
    program.callbacks_due--;
}

static WGPUCallbackMode callback_expect(void) {
    program.callbacks_due++;
    return ONE_OF(WGPUCallbackMode_AllowProcessEvents, WGPUCallbackMode_AllowSpontaneous);
}

static void perhaps_await(WGPUFuture future) {
    if (!choose(2))
        wgpuInstanceWaitAny(program.instance, 1, &(WGPUFutureWaitInfo){future, false}, UINT64_MAX);
}

void act_wait(void) {
    perhaps_await(wgpuQueueOnSubmittedWorkDone(
        program.queue,
        (WGPUQueueWorkDoneCallbackInfo){.mode = callback_expect(), .callback = on_done}));
    if (choose(2)) wgpuInstanceProcessEvents(program.instance);
}

void act_map(void) {
    bool is_write = choose(2);
    WGPUBuffer buffer =
        buffer_for(is_write ? WGPUBufferUsage_MapWrite : WGPUBufferUsage_MapRead, 16);
    if (!buffer) return;
    size_t offset = usually(choose(2) * 8), size = usually(ONE_OF(WGPU_WHOLE_MAP_SIZE, 8, 0));
    perhaps_await(wgpuBufferMapAsync(
        buffer, usually(is_write ? WGPUMapMode_Write : WGPUMapMode_Read), offset, size,
        (WGPUBufferMapCallbackInfo){.mode = callback_expect(), .callback = on_map}));
    char copy[8];
    wgpuBufferReadMappedRange(buffer, usually(offset), copy, sizeof copy);
    size = usually(8);
    void *range = is_write ? wgpuBufferGetMappedRange(buffer, usually(offset), size) : NULL;
    if (range && size <= DATA_SIZE) memcpy(range, program_data, size);
    if (choose(4) < 3) wgpuBufferUnmap(buffer);
}

void act_unmap(void) {
    WGPUBuffer buffer = pool_choose(BUFFERS);
    if (buffer) wgpuBufferUnmap(buffer);
}

void act_scope(void) {
    if (!choose(2))
        wgpuDevicePushErrorScope(program.device, usually(WGPUErrorFilter_OutOfMemory));
    else
        wgpuDevicePopErrorScope(program.device, (WGPUPopErrorScopeCallbackInfo){
                                                    .mode = callback_expect(), .callback = on_pop});
}

static void release_member(Pool pool, uint32_t index) {
    release(program.pools[pool][index]);
    program.pools[pool][index] = NULL;
}

void act_release(void) {
    uint32_t kind = choose(POOL_COUNT + 2), index = choose(POOL_SIZE);
    if (kind < POOL_COUNT) release_member(kind, index);
    if (kind == POOL_COUNT) layout_release(&program.layouts[index]);
    if (kind > POOL_COUNT) shader_release(&program.shaders[index]);
}

void act_destroy(void) {
    Pool pool = choose(QUERY_SETS + 1);
    uint32_t index = choose(POOL_SIZE);
    void *object = program.pools[pool][index];
    if (!object) return;
    if (!choose(2)) act_submit();
    if (pool == TEXTURES)
        wgpuTextureDestroy(object);
    else if (pool == QUERY_SETS)
        wgpuQuerySetDestroy(object);
    else
        wgpuBufferDestroy(object);
    if (!is_spoiled()) release_member(pool, index);
}

void act_lose(void) {
    if (is_spoiled()) wgpuDeviceDestroy(program.device);
}

// It acts only as the first line, where program_run looks for it.
void act_disguise(void) {
}

static void line_run(const char *line, const char *end, bool is_first) {
    const char *space = memchr(line, ' ', (size_t)(end - line));
    size_t length = (size_t)((space ? space : end) - line);
    program.cursor = space ? space + 1 : end;
    program.end = end;
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (strlen(actions[i].name) != length || memcmp(actions[i].name, line, length)) continue;
        if (is_first && actions[i].run == act_disguise) disguise_device(program.device);
        actions[i].run();
    }
}

static void program_begin(WGPUInstance instance) {
    program = (Program){
        .instance = instance, .callbacks_due = 1, .targets.colors = {WGPUTextureFormat_RGBA8Unorm}};
    sheaf_instance_set_log_callback(instance, on_log, NULL);
    WGPUAdapter adapter = NULL;
    if (!sheaf_instance_get_adapters(instance, &adapter, 1)) {
        fault(sheaf_instance_get_refusals(instance));
        return;
    }
    WGPUSupportedFeatures features;
    wgpuAdapterGetFeatures(adapter, &features);
    WGPUDeviceDescriptor descriptor = {
        .requiredFeatureCount = features.featureCount,
        .requiredFeatures = features.features,
        .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_lost},
        .uncapturedErrorCallbackInfo.callback = on_error,
    };
    wgpuAdapterRequestDevice(adapter, &descriptor,
                             (WGPURequestDeviceCallbackInfo){
                                 .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_device});
    wgpuSupportedFeaturesFreeMembers(features);
    wgpuAdapterRelease(adapter);
}

static void program_end(void) {
    program.cursor = program.end;
    act_submit();
    wgpuQueueRelease(program.queue);
    wgpuDeviceRelease(program.device);
    for (uint32_t i = 0; i < POOL_SIZE; i++) {
        for (Pool pool = 0; pool < POOL_COUNT; pool++) release_member(pool, i);
        layout_release(&program.layouts[i]);
        shader_release(&program.shaders[i]);
    }
    wgpuInstanceProcessEvents(program.instance);
    if (program.callbacks_due) fault(STRING("A callback did not run exactly once."));
}

Outcome program_run(WGPUInstance instance, const char *text, size_t size) {
    program_begin(instance);
    if (!program.device) return program.outcome;
    program.queue = wgpuDeviceGetQueue(program.device);
    for (const char *line = text, *end = text + size; line < end;) {
        const char *next = memchr(line, '\n', (size_t)(end - line));
        line_run(line, next ? next : end, line == text);
        line = next ? next + 1 : end;
    }
    program_end();
    return program.outcome;
}

WGPUInstance program_create_instance(void) {
    for (size_t i = 0; i < DATA_SIZE; i++) program_data[i] = (char)(i % 4 ? 0 : i / 4 % 7);
    WGPUInstanceFeatureName timed = WGPUInstanceFeatureName_TimedWaitAny;
    return wgpuCreateInstance(
        &(WGPUInstanceDescriptor){.requiredFeatureCount = 1, .requiredFeatures = &timed});
}

size_t program_invent_line(char line[MAX_LINE_SIZE], unsigned *seed) {
    // Passes need a run of commands, and a submit that is not too far off.
    static const char *const favourites[] = {"draw", "draw", "dispatch", "submit"};
    size_t pick = (size_t)rand_r(seed) % (COUNT_OF(actions) + 2 * COUNT_OF(favourites));
    const char *name =
        pick < COUNT_OF(actions) ? actions[pick].name : favourites[pick % COUNT_OF(favourites)];
    size_t start = (size_t)snprintf(line, MAX_LINE_SIZE, "%s ", name), length = start;
    while (length < MAX_LINE_SIZE - 1) line[length++] = (char)('0' + rand_r(seed) % 72);
    if (rand_r(seed) % 12 == 0) line[start + (size_t)rand_r(seed) % 16] = '!';
    line[length++] = '\n';
    return length;
}
