#include "gpu.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void fail(const char *what, WGPUStringView message) {
    int length = message.length == WGPU_STRLEN ? -1 : (int)message.length;
    fprintf(stderr, "%s: %.*s\n", what, length, message.data ? message.data : "");
    _Exit(1);
}

// The benchmarks also compile this file against other implementations.
#ifndef WITHOUT_SHEAF
#include <sheaf/sheaf.h>

static void on_log(sheaf_log_level level, WGPUStringView message, void *userdata) {
    (void)userdata;
    if (level == SHEAF_LOG_ERROR) fail("Error", message);
}
#endif

static void on_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                     void *userdata1, void *userdata2) {
    (void)device, (void)type, (void)userdata1, (void)userdata2;
    fail("WebGPU error", message);
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message,
                       void *result, void *done) {
    if (status != WGPURequestAdapterStatus_Success) fail("No adapter", message);
    *(WGPUAdapter *)result = adapter;
    *(bool *)done = true;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *result, void *done) {
    if (status != WGPURequestDeviceStatus_Success) fail("No device", message);
    *(WGPUDevice *)result = device;
    *(bool *)done = true;
}

static void on_map(WGPUMapAsyncStatus status, WGPUStringView message, void *userdata, void *done) {
    (void)userdata;
    if (status != WGPUMapAsyncStatus_Success) fail("Cannot map a buffer", message);
    *(bool *)done = true;
}

// Polling works on every implementation. wgpuInstanceWaitAny with a timeout would sleep instead.
static void gpu_wait(const Gpu *gpu, const bool *done) {
    for (wgpuInstanceProcessEvents(gpu->instance); !*done; wgpuInstanceProcessEvents(gpu->instance))
        sched_yield();
}

Gpu gpu_open(void) {
    Gpu gpu = {.instance = wgpuCreateInstance(NULL)};
    if (!gpu.instance) fail("No instance", STRING("out of memory"));
#ifndef WITHOUT_SHEAF
    sheaf_instance_set_log_callback(gpu.instance, on_log, NULL);
#endif

    bool has_adapter = false, has_device = false;
    WGPUCallbackMode mode = WGPUCallbackMode_AllowProcessEvents;
    WGPURequestAdapterOptions options = {
        .featureLevel = WGPUFeatureLevel_Core,
        .powerPreference = WGPUPowerPreference_HighPerformance,
        .backendType = WGPUBackendType_Vulkan,
    };
    wgpuInstanceRequestAdapter(
        gpu.instance, &options,
        (WGPURequestAdapterCallbackInfo){NULL, mode, on_adapter, &gpu.adapter, &has_adapter});
    gpu_wait(&gpu, &has_adapter);

    wgpuAdapterRequestDevice(
        gpu.adapter, &(WGPUDeviceDescriptor){.uncapturedErrorCallbackInfo.callback = on_error},
        (WGPURequestDeviceCallbackInfo){NULL, mode, on_device, &gpu.device, &has_device});
    gpu_wait(&gpu, &has_device);
    gpu.queue = wgpuDeviceGetQueue(gpu.device);

    WGPUAdapterInfo info = {0};
    wgpuAdapterGetInfo(gpu.adapter, &info);
    snprintf(gpu.name, sizeof gpu.name, "%.*s", (int)info.device.length, info.device.data);
    wgpuAdapterInfoFreeMembers(info);
    return gpu;
}

void gpu_close(const Gpu *gpu) {
    wgpuQueueRelease(gpu->queue);
    wgpuDeviceRelease(gpu->device);
    wgpuAdapterRelease(gpu->adapter);
    wgpuInstanceRelease(gpu->instance);
}

WGPUShaderModule gpu_create_shader(const Gpu *gpu, const char *code) {
    WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL, .code = STRING(code)};
    return wgpuDeviceCreateShaderModule(
        gpu->device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
}

WGPUBuffer gpu_create_buffer(const Gpu *gpu, WGPUBufferUsage usage, const void *contents,
                             size_t size) {
    WGPUBuffer buffer = wgpuDeviceCreateBuffer(
        gpu->device,
        &(WGPUBufferDescriptor){.usage = usage | WGPUBufferUsage_CopyDst, .size = size});
    if (contents) wgpuQueueWriteBuffer(gpu->queue, buffer, 0, contents, size);
    return buffer;
}

WGPUTexture gpu_create_texture(const Gpu *gpu, WGPUTextureUsage usage, uint32_t width,
                               uint32_t height) {
    WGPUTextureDescriptor descriptor = {
        .usage = usage,
        .dimension = WGPUTextureDimension_2D,
        .size = {width, height, 1},
        .format = WGPUTextureFormat_RGBA8Unorm,
        .mipLevelCount = 1,
        .sampleCount = 1,
    };
    return wgpuDeviceCreateTexture(gpu->device, &descriptor);
}

WGPURenderPipeline gpu_create_pipeline(const Gpu *gpu, const char *code,
                                       WGPUPipelineLayout layout) {
    return gpu_create_pipeline_for(gpu, code, layout, WGPUTextureFormat_RGBA8Unorm);
}

WGPURenderPipeline gpu_create_pipeline_for(const Gpu *gpu, const char *code,
                                           WGPUPipelineLayout layout, WGPUTextureFormat format) {
    WGPUShaderModule module = gpu_create_shader(gpu, code);
    WGPUColorTargetState target = {.format = format, .writeMask = WGPUColorWriteMask_All};
    WGPUFragmentState fragment = {
        .module = module, .entryPoint = STRING(NULL), .targetCount = 1, .targets = &target};
    WGPURenderPipelineDescriptor descriptor = {
        .layout = layout,
        .vertex = {.module = module, .entryPoint = STRING(NULL)},
        .primitive.topology = WGPUPrimitiveTopology_TriangleList,
        .multisample = {.count = 1, .mask = UINT32_MAX},
        .fragment = &fragment,
    };
    WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(gpu->device, &descriptor);
    wgpuShaderModuleRelease(module);
    return pipeline;
}

WGPURenderPassEncoder gpu_begin_pass(WGPUCommandEncoder encoder, WGPUTextureView target,
                                     const WGPUColor *background) {
    WGPURenderPassColorAttachment attachment = {
        .view = target,
        .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
        .loadOp = background ? WGPULoadOp_Clear : WGPULoadOp_Load,
        .storeOp = WGPUStoreOp_Store,
        .clearValue = background ? *background : (WGPUColor){0},
    };
    return wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &attachment});
}

void gpu_end_pass(WGPURenderPassEncoder pass) {
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
}

void gpu_submit(const Gpu *gpu, WGPUCommandEncoder encoder) {
    WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuQueueSubmit(gpu->queue, 1, &commands);
    wgpuCommandBufferRelease(commands);
    wgpuCommandEncoderRelease(encoder);
}

void gpu_copy_texture(WGPUCommandEncoder encoder, WGPUTexture texture, WGPUBuffer destination) {
    WGPUExtent3D size = {wgpuTextureGetWidth(texture), wgpuTextureGetHeight(texture), 1};
    WGPUTexelCopyTextureInfo from = {.texture = texture, .aspect = WGPUTextureAspect_All};
    WGPUTexelCopyBufferInfo to = {
        .layout = {.bytesPerRow = size.width * 4, .rowsPerImage = size.height},
        .buffer = destination,
    };
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &size);
}

void gpu_read_mappable(const Gpu *gpu, WGPUBuffer buffer, void *destination, size_t size) {
    bool mapped = false;
    WGPUCallbackMode mode = WGPUCallbackMode_AllowProcessEvents;
    wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, size,
                       (WGPUBufferMapCallbackInfo){NULL, mode, on_map, NULL, &mapped});
    gpu_wait(gpu, &mapped);
    memcpy(destination, wgpuBufferGetConstMappedRange(buffer, 0, size), size);
    wgpuBufferUnmap(buffer);
}

void gpu_read_buffer(const Gpu *gpu, WGPUBuffer buffer, void *destination, size_t size) {
    WGPUBuffer mappable = gpu_create_buffer(gpu, WGPUBufferUsage_MapRead, NULL, size);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, NULL);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, mappable, 0, size);
    gpu_submit(gpu, encoder);
    gpu_read_mappable(gpu, mappable, destination, size);
    wgpuBufferRelease(mappable);
}

void gpu_read_texture(const Gpu *gpu, WGPUTexture texture, void *destination) {
    size_t size = (size_t)wgpuTextureGetWidth(texture) * wgpuTextureGetHeight(texture) * 4;
    WGPUBuffer mappable = gpu_create_buffer(gpu, WGPUBufferUsage_MapRead, NULL, size);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, NULL);
    gpu_copy_texture(encoder, texture, mappable);
    gpu_submit(gpu, encoder);
    gpu_read_mappable(gpu, mappable, destination, size);
    wgpuBufferRelease(mappable);
}
