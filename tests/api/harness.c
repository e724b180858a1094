#include "harness.h"

#include <pthread.h>
#include <stdio.h>

WGPUInstance instance;
WGPUDevice device;
WGPUQueue queue;

typedef struct Kept {
    void *object, *memory;
    struct Kept *next;
} Kept;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Kept *kept;
static char first_error[8192], first_log[8192], first_logged_error[8192];

static void remember(char *slot, WGPUStringView message) {
    pthread_mutex_lock(&lock);
    if (!slot[0])
        (void)snprintf(slot, sizeof first_error, "%.*s", (int)message.length, message.data);
    pthread_mutex_unlock(&lock);
}

static void on_error(const WGPUDevice *source, WGPUErrorType type, WGPUStringView message,
                     void *userdata1, void *userdata2) {
    (void)source, (void)type, (void)userdata1, (void)userdata2;
    remember(first_error, message);
}

static void on_log(sheaf_log_level level, WGPUStringView message, void *userdata) {
    (void)userdata;
    // Drivers and layers have warnings of their own.
    if (level == SHEAF_LOG_WARNING && !strncmp(message.data, "Vulkan:", 7)) return;
    remember(first_log, message);
    if (level == SHEAF_LOG_ERROR) remember(first_logged_error, message);
}

void expect_message(bool is_log, const char *file, int line, const char *const *pieces) {
    char *slot = is_log ? first_log : first_error, message[sizeof first_error];
    memcpy(message, slot, sizeof message);
    slot[0] = '\0';
    if (is_log && !strcmp(message, first_logged_error)) first_logged_error[0] = '\0';
    if (!pieces && message[0]) {
        print_error("Unexpected error: %s\n", message);
        _fail(file, line);
    }
    for (; pieces && *pieces; pieces++) {
        if (message[0] && strstr(message, *pieces)) continue;
        print_error("Expected \"%s\" in: %s\n", *pieces, message[0] ? message : "(no message)");
        _fail(file, line);
    }
}

static void keep_entry(Kept entry) {
    Kept *node = malloc(sizeof *node);
    pthread_mutex_lock(&lock);
    entry.next = kept;
    *(kept = node) = entry;
    pthread_mutex_unlock(&lock);
}

void *keep(void *object) {
    keep_entry((Kept){.object = object});
    return object;
}

void await(WGPUFuture future) {
    WGPUFutureWaitInfo info = {.future = future};
    assert_int_equal(wgpuInstanceWaitAny(instance, 1, &info, UINT64_MAX), WGPUWaitStatus_Success);
}

void await_queue(void) {
    await(wgpuQueueOnSubmittedWorkDone(
        queue, (WGPUQueueWorkDoneCallbackInfo){.mode = WGPUCallbackMode_WaitAnyOnly}));
}

WGPUAdapter request_adapter(void) {
    WGPUAdapter adapter = NULL;
    if (!sheaf_instance_get_adapters(instance, &adapter, 1))
        fail_msg("%s", sheaf_instance_get_refusals(instance).data);
    return adapter;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice result, WGPUStringView message,
                      void *destination, void *unused) {
    (void)status, (void)message, (void)unused;
    *(WGPUDevice *)destination = result;
}

WGPUDevice request_device(const WGPUDeviceDescriptor *descriptor) {
    WGPUDeviceDescriptor settings = descriptor ? *descriptor : (WGPUDeviceDescriptor){0};
    if (!settings.uncapturedErrorCallbackInfo.callback)
        settings.uncapturedErrorCallbackInfo.callback = on_error;
    WGPUAdapter adapter = request_adapter();
    WGPUDevice result = NULL;
    await(wgpuAdapterRequestDevice(
        adapter, &settings,
        (WGPURequestDeviceCallbackInfo){
            .mode = WGPUCallbackMode_WaitAnyOnly, .callback = on_device, .userdata1 = &result}));
    wgpuAdapterRelease(adapter);
    return result;
}

static void use_device(WGPUDevice next) {
    if (queue) wgpuQueueRelease(queue);
    if (device) wgpuDeviceRelease(device);
    device = next;
    queue = next ? wgpuDeviceGetQueue(next) : NULL;
}

void require_device(const WGPUDeviceDescriptor *descriptor) {
    WGPUDevice next = request_device(descriptor);
    if (!next) skip();
    use_device(next);
}

void require_feature(WGPUFeatureName feature) {
    require_device(
        &(WGPUDeviceDescriptor){.requiredFeatureCount = 1, .requiredFeatures = &feature});
}

int harness_set_up(void **state) {
    (void)state;
    first_error[0] = first_log[0] = first_logged_error[0] = '\0';
    WGPUInstanceFeatureName timed = WGPUInstanceFeatureName_TimedWaitAny;
    instance = wgpuCreateInstance(
        &(WGPUInstanceDescriptor){.requiredFeatureCount = 1, .requiredFeatures = &timed});
    sheaf_instance_set_log_callback(instance, on_log, NULL);
    use_device(request_device(NULL));
    return !device;
}

int harness_tear_down(void **state) {
    (void)state;
    for (Kept *next; kept; kept = next) {
        next = kept->next;
        // In Sheaf, one function releases every kind of child.
        if (kept->object) wgpuBufferRelease(kept->object);
        free(kept->memory);
        free(kept);
    }
    use_device(NULL);
    if (instance) wgpuInstanceRelease(instance);
    if (first_error[0]) print_error("Unexpected error: %s\n", first_error);
    if (first_logged_error[0]) print_error("Unexpected log: %s\n", first_logged_error);
    return first_error[0] || first_logged_error[0];
}

WGPUBuffer make_buffer(const char *label, WGPUBufferUsage usage, uint64_t size, const void *data) {
    if (!(usage & (WGPUBufferUsage_MapRead | WGPUBufferUsage_MapWrite)))
        usage |= WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
    WGPUBuffer buffer = keep(wgpuDeviceCreateBuffer(
        device, &(WGPUBufferDescriptor){.label = STRING(label), .usage = usage, .size = size}));
    if (data) wgpuQueueWriteBuffer(queue, buffer, 0, data, size);
    return buffer;
}

WGPUTexture make_texture(WGPUTextureFormat format, WGPUTextureUsage usage, uint32_t width,
                         uint32_t height) {
    WGPUTextureDescriptor descriptor = WGPU_TEXTURE_DESCRIPTOR_INIT;
    descriptor.format = format;
    descriptor.usage = usage | WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst;
    descriptor.size = (WGPUExtent3D){width, height, 1};
    return keep(wgpuDeviceCreateTexture(device, &descriptor));
}

WGPUTextureView make_view(WGPUTexture texture) {
    return keep(wgpuTextureCreateView(texture, NULL));
}

WGPUShaderModule make_module(const char *source) {
    WGPUShaderSourceWGSL wgsl = {.chain.sType = WGPUSType_ShaderSourceWGSL, .code = STRING(source)};
    return keep(wgpuDeviceCreateShaderModule(
        device, &(WGPUShaderModuleDescriptor){&wgsl.chain, STRING("shader")}));
}

WGPUComputePipeline make_compute_pipeline(const char *source, WGPUPipelineLayout layout) {
    WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
    descriptor.layout = layout;
    descriptor.compute.module = make_module(source);
    return keep(wgpuDeviceCreateComputePipeline(device, &descriptor));
}

WGPURenderPipeline make_render_pipeline(const char *label, const char *source,
                                        WGPUPipelineLayout layout) {
    WGPUColorTargetState target = WGPU_COLOR_TARGET_STATE_INIT;
    target.format = WGPUTextureFormat_RGBA8Unorm;
    WGPUFragmentState fragment = WGPU_FRAGMENT_STATE_INIT;
    WGPURenderPipelineDescriptor descriptor = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
    descriptor.label = STRING(label);
    descriptor.layout = layout;
    descriptor.vertex.module = fragment.module = make_module(source);
    descriptor.fragment = &fragment;
    fragment.targetCount = 1;
    fragment.targets = &target;
    return keep(wgpuDeviceCreateRenderPipeline(device, &descriptor));
}

WGPUBindGroupLayout make_layout(const char *label, size_t count,
                                const WGPUBindGroupLayoutEntry *entries) {
    return keep(wgpuDeviceCreateBindGroupLayout(
        device, &(WGPUBindGroupLayoutDescriptor){NULL, STRING(label), count, entries}));
}

WGPUPipelineLayout make_pipeline_layout(size_t count, const WGPUBindGroupLayout *layouts) {
    return keep(wgpuDeviceCreatePipelineLayout(
        device, &(WGPUPipelineLayoutDescriptor){.bindGroupLayoutCount = count,
                                                .bindGroupLayouts = layouts}));
}

WGPUBindGroup make_group(const char *label, WGPUBindGroupLayout layout, size_t count,
                         const WGPUBindGroupEntry *entries) {
    return keep(wgpuDeviceCreateBindGroup(
        device, &(WGPUBindGroupDescriptor){NULL, STRING(label), layout, count, entries}));
}

WGPUCommandEncoder make_encoder(void) {
    return keep(wgpuDeviceCreateCommandEncoder(device, NULL));
}

WGPURenderPassEncoder begin_render_pass(WGPUCommandEncoder encoder, WGPUTexture target) {
    WGPURenderPassColorAttachment color = WGPU_RENDER_PASS_COLOR_ATTACHMENT_INIT;
    color.view = make_view(target);
    color.loadOp = WGPULoadOp_Clear;
    color.storeOp = WGPUStoreOp_Store;
    return keep(wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &color}));
}

WGPUComputePassEncoder begin_compute_pass(WGPUCommandEncoder encoder) {
    return keep(wgpuCommandEncoderBeginComputePass(encoder, NULL));
}

void submit(WGPUCommandEncoder encoder) {
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
}

void dispatch(WGPUComputePipeline pipeline, WGPUBindGroup group, uint32_t count) {
    WGPUCommandEncoder encoder = make_encoder();
    WGPUComputePassEncoder pass = begin_compute_pass(encoder);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(pass, count, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    submit(encoder);
}

static WGPUBuffer make_readback(uint64_t size) {
    return make_buffer("readback", WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, size, NULL);
}

// Submits the encoder's copy, and gathers the rows of `readback`.
static const uint32_t *read_rows(WGPUCommandEncoder encoder, WGPUBuffer readback, size_t row_size,
                                 size_t stride, size_t row_count) {
    submit(encoder);
    await(wgpuBufferMapAsync(readback, WGPUMapMode_Read, 0, WGPU_WHOLE_MAP_SIZE,
                             (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_WaitAnyOnly}));
    expect_no_error();
    char *rows = malloc(row_size * row_count);
    keep_entry((Kept){.memory = rows});
    for (size_t row = 0; row < row_count; row++)
        assert_int_equal(
            wgpuBufferReadMappedRange(readback, row * stride, rows + row * row_size, row_size),
            WGPUStatus_Success);
    wgpuBufferDestroy(readback);
    return (const uint32_t *)rows;
}

const uint32_t *read_buffer(WGPUBuffer buffer) {
    uint64_t size = wgpuBufferGetSize(buffer);
    WGPUBuffer readback = make_readback(size);
    WGPUCommandEncoder encoder = make_encoder();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, readback, 0, size);
    return read_rows(encoder, readback, size, size, 1);
}

const uint32_t *read_texture(WGPUTexture texture) {
    WGPUExtent3D size = {wgpuTextureGetWidth(texture), wgpuTextureGetHeight(texture), 1};
    uint32_t stride = (size.width * 4 + 255) / 256 * 256;
    WGPUBuffer readback = make_readback((uint64_t)stride * size.height);
    WGPUCommandEncoder encoder = make_encoder();
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder, &(WGPUTexelCopyTextureInfo){.texture = texture},
        &(WGPUTexelCopyBufferInfo){{0, stride, size.height}, readback}, &size);
    return read_rows(encoder, readback, size.width * 4, stride, size.height);
}
