// Each callback becomes an event. Its first userdata is a mailbox's address, and its second packs
// the event's token with the id of the slot that is to hold a new object.
#include "requests.h"

#include "base/text.h"
#include "mailbox.h"
#include "reader.h"

#include <ctype.h>
#include <semaphore.h>
#include <sheaf/sheaf.h>

_Static_assert(sizeof(void *) == sizeof(uint64_t), "a userdata holds two 32-bit numbers");

enum { MAX_ADAPTERS = 32, IDLE_SECONDS = 3 };

static void *userdata_pack(uint64_t low, uint64_t high) {
    return (void *)(low | high << 32);
}

#define CALLBACK_INFO(Type, function, token, id)            \
    ((Type){.mode = WGPUCallbackMode_AllowSpontaneous,      \
            .callback = (function),                         \
            .userdata1 = userdata_pack(reader->mailbox, 0), \
            .userdata2 = userdata_pack(token, id)})

static void post(void *mailbox, void *recipient, Event event) {
    event.token = (uint32_t)(uintptr_t)recipient;
    event.id = (uint32_t)((uintptr_t)recipient >> 32);
    mailbox_post((uintptr_t)mailbox, event);
}

static void on_log(sheaf_log_level level, WGPUStringView message, void *mailbox) {
    mailbox_post((uintptr_t)mailbox,
                 (Event){.token = TOKEN_LOG, .status = level, .message = message});
}

WGPUInstance instance_create(uintptr_t mailbox) {
    WGPUInstance instance = wgpuCreateInstance(NULL);
    if (instance) sheaf_instance_set_log_callback(instance, on_log, userdata_pack(mailbox, 0));
    return instance;
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message,
                       void *mailbox, void *recipient) {
    post(mailbox, recipient,
         (Event){.status = status, .object = adapter, .type = OBJECT_ADAPTER, .message = message});
}

// Compares letters and digits only, so a name matches both as the driver and as JavaScript spell
// it.
static bool name_contains(const char *name, const char *part) {
    for (const char *start = name; *start; start++) {
        const unsigned char *have = (const void *)start, *want = (const void *)part;
        while (*want && (*have || !isalnum(*want))) {
            if (!isalnum(*want))
                want++;
            else if (!isalnum(*have))
                have++;
            else if (tolower(*have) == tolower(*want))
                have++, want++;
            else
                break;
        }
        if (!*want) return true;
    }
    return false;
}

// Whether the adapter's name contains `wanted`. Either way, the name is added to `names`.
static bool adapter_is_named(WGPUAdapter adapter, const char *wanted, Text *names) {
    WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
    if (wgpuAdapterGetInfo(adapter, &info) != WGPUStatus_Success) return false;
    text_append_string(names, "\n  ");
    uint32_t start = names->length;
    text_append(names, info.device.data, info.device.length);
    wgpuAdapterInfoFreeMembers(info);
    return name_contains(text_string(names) + start, wanted);
}

void run_instance_find_adapter(Reader *reader, WGPUInstance instance, uint32_t request,
                               WGPURequestAdapterOptions *options, WGPUBool compatibility,
                               WGPUStringView name, uint32_t result) {
    WGPURequestAdapterCallbackInfo info =
        CALLBACK_INFO(WGPURequestAdapterCallbackInfo, on_adapter, request, result);
    const char *wanted = arena_copy_string(&reader->scratch, name.data, name.length);
    WGPUAdapter adapters[MAX_ADAPTERS];
    size_t count = name.length ? sheaf_instance_get_adapters(instance, adapters, MAX_ADAPTERS) : 0;
    if (!count) {
        options->featureLevel =
            compatibility ? WGPUFeatureLevel_Compatibility : WGPUFeatureLevel_Core;
        wgpuInstanceRequestAdapter(instance, options, info);
        return;
    }
    Text names = {0};
    text_format(&names, "No adapter's name contains \"%s\". The adapters are:", wanted);
    WGPUAdapter found = NULL;
    for (size_t i = 0; i < MIN(count, MAX_ADAPTERS); i++) {
        if (!found && adapter_is_named(adapters[i], wanted, &names))
            found = adapters[i];
        else
            wgpuAdapterRelease(adapters[i]);
    }
    on_adapter(found ? WGPURequestAdapterStatus_Success : WGPURequestAdapterStatus_Unavailable,
               found, (WGPUStringView){text_string(&names), found ? 0 : names.length},
               info.userdata1, info.userdata2);
    text_finish(&names);
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *mailbox, void *recipient) {
    post(mailbox, recipient,
         (Event){.status = status, .object = device, .type = OBJECT_DEVICE, .message = message});
}

static void on_lost(const WGPUDevice *device, WGPUDeviceLostReason reason, WGPUStringView message,
                    void *mailbox, void *recipient) {
    (void)device;
    post(mailbox, recipient, (Event){.status = reason, .message = message});
}

static void on_uncaptured_error(const WGPUDevice *device, WGPUErrorType type,
                                WGPUStringView message, void *mailbox, void *recipient) {
    (void)device;
    post(mailbox, recipient, (Event){.status = type, .message = message});
}

void run_adapter_request_device(Reader *reader, WGPUAdapter adapter, uint32_t request,
                                WGPUDeviceDescriptor *descriptor, uint32_t lost_token,
                                uint32_t error_token, uint32_t result) {
    descriptor->deviceLostCallbackInfo =
        CALLBACK_INFO(WGPUDeviceLostCallbackInfo, on_lost, lost_token, 0);
    descriptor->uncapturedErrorCallbackInfo = (WGPUUncapturedErrorCallbackInfo){
        .callback = on_uncaptured_error,
        .userdata1 = userdata_pack(reader->mailbox, 0),
        .userdata2 = userdata_pack(error_token, 0),
    };
    wgpuAdapterRequestDevice(
        adapter, descriptor,
        CALLBACK_INFO(WGPURequestDeviceCallbackInfo, on_device, request, result));
}

static void on_compute_pipeline(WGPUCreatePipelineAsyncStatus status, WGPUComputePipeline pipeline,
                                WGPUStringView message, void *mailbox, void *recipient) {
    post(mailbox, recipient,
         (Event){.status = status,
                 .object = pipeline,
                 .type = OBJECT_COMPUTE_PIPELINE,
                 .message = message});
}

void run_device_create_compute_pipeline_async(Reader *reader, WGPUDevice device, uint32_t request,
                                              WGPUComputePipelineDescriptor *descriptor,
                                              uint32_t result) {
    wgpuDeviceCreateComputePipelineAsync(device, descriptor,
                                         CALLBACK_INFO(WGPUCreateComputePipelineAsyncCallbackInfo,
                                                       on_compute_pipeline, request, result));
}

static void on_render_pipeline(WGPUCreatePipelineAsyncStatus status, WGPURenderPipeline pipeline,
                               WGPUStringView message, void *mailbox, void *recipient) {
    post(mailbox, recipient,
         (Event){.status = status,
                 .object = pipeline,
                 .type = OBJECT_RENDER_PIPELINE,
                 .message = message});
}

void run_device_create_render_pipeline_async(Reader *reader, WGPUDevice device, uint32_t request,
                                             WGPURenderPipelineDescriptor *descriptor,
                                             uint32_t result) {
    wgpuDeviceCreateRenderPipelineAsync(device, descriptor,
                                        CALLBACK_INFO(WGPUCreateRenderPipelineAsyncCallbackInfo,
                                                      on_render_pipeline, request, result));
}

static void on_error_scope(WGPUPopErrorScopeStatus status, WGPUErrorType type,
                           WGPUStringView message, void *mailbox, void *recipient) {
    post(mailbox, recipient,
         (Event){.status = status, .message = message, .detail_count = 1, .details = {type}});
}

void run_device_pop_error_scope(Reader *reader, WGPUDevice device, uint32_t request) {
    wgpuDevicePopErrorScope(
        device, CALLBACK_INFO(WGPUPopErrorScopeCallbackInfo, on_error_scope, request, 0));
}

void run_device_inject_validation_error(Reader *reader, WGPUDevice device, WGPUStringView message) {
    (void)reader;
    sheaf_device_inject_error(device, WGPUErrorType_Validation, message);
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *mailbox,
                      void *recipient) {
    post(mailbox, recipient, (Event){.status = status, .message = message});
}

void run_buffer_map_async(Reader *reader, WGPUBuffer buffer, uint32_t request, uint32_t mode,
                          uint64_t offset, uint64_t size) {
    wgpuBufferMapAsync(buffer, mode, offset, size,
                       CALLBACK_INFO(WGPUBufferMapCallbackInfo, on_mapped, request, 0));
}

static void on_work_done(WGPUQueueWorkDoneStatus status, WGPUStringView message, void *mailbox,
                         void *recipient) {
    post(mailbox, recipient, (Event){.status = status, .message = message});
}

void run_queue_on_submitted_work_done(Reader *reader, WGPUQueue queue, uint32_t request) {
    wgpuQueueOnSubmittedWorkDone(
        queue, CALLBACK_INFO(WGPUQueueWorkDoneCallbackInfo, on_work_done, request, 0));
}

static void on_idle(WGPUQueueWorkDoneStatus status, WGPUStringView message, void *semaphore,
                    void *unused) {
    (void)status, (void)message, (void)unused;
    sem_post(semaphore);
}

void queue_await_idle(WGPUQueue queue) {
    sem_t *idle = malloc(sizeof *idle);
    if (!idle) return;
    sem_init(idle, 0, 0);
    wgpuQueueOnSubmittedWorkDone(
        queue, (WGPUQueueWorkDoneCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                               .callback = on_idle,
                                               .userdata1 = idle});
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += IDLE_SECONDS;
    // After a timeout the callback may yet come, so the semaphore stays.
    if (sem_timedwait(idle, &deadline) == 0) free(idle);
}

// An event with details for each message, then one without.
static void on_compilation_info(WGPUCompilationInfoRequestStatus status,
                                const WGPUCompilationInfo *info, void *mailbox, void *recipient) {
    for (size_t i = 0; info && i < info->messageCount; i++) {
        const WGPUCompilationMessage *message = &info->messages[i];
        post(mailbox, recipient,
             (Event){
                 .status = status,
                 .message = message->message,
                 .detail_count = EVENT_DETAIL_COUNT,
                 .details = {message->type, (double)message->lineNum, (double)message->linePos,
                             (double)message->offset, (double)message->length},
             });
    }
    post(mailbox, recipient, (Event){.status = status});
}

void run_shader_module_get_compilation_info(Reader *reader, WGPUShaderModule shader_module,
                                            uint32_t request) {
    wgpuShaderModuleGetCompilationInfo(
        shader_module,
        CALLBACK_INFO(WGPUCompilationInfoCallbackInfo, on_compilation_info, request, 0));
}
