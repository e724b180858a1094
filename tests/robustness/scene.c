#include "scene.h"

#include "disguise.h"

#include <stdio.h>
#include <string.h>

#define STRING(text) ((WGPUStringView){text, WGPU_STRLEN})
#define CALLBACK(Name, when, function)                                                           \
    ((WGPU##Name##CallbackInfo){NULL, callback_expect(scene, WGPUCallbackMode_##when), function, \
                                scene, NULL})

enum { TEXEL = 0x7F302010, NUMBER_COUNT = 8192, PIXEL_OFFSET = 256, QUERY_OFFSET = 512 };
// Enough to be recorded on several threads. One more is indirect.
enum { DISPATCHES = 512 };

static const char code[] =
    "@group(0) @binding(0) var<uniform> step: u32;"
    "@group(0) @binding(1) var<storage> numbers: array<u32>;"
    "@group(0) @binding(2) var<storage, read_write> sums: array<u32>;"
    "@group(0) @binding(3) var picture: texture_2d<f32>;"
    "@group(0) @binding(4) var nearest: sampler;"
    "override scale: u32;"
    "@compute @workgroup_size(2) fn cs(@builtin(local_invocation_index) i: u32) {"
    "  sums[i] += numbers[i] * scale + step; }"
    "@vertex fn vs(@location(0) p: vec2f) -> @builtin(position) vec4f { return vec4f(p, 0, 1); }"
    "@fragment fn fs() -> @location(0) vec4f { return textureSample(picture, nearest, vec2f()); }";

static void *use(Scene *scene, Part part) {
    scene->last_uses[part] = scene->step;
    return scene->parts[part];
}

static WGPUCallbackMode callback_expect(Scene *scene, WGPUCallbackMode mode) {
    scene->callbacks_due++;
    return mode;
}

static Scene *callback_note(void *userdata, bool has_succeeded) {
    Scene *scene = userdata;
    if (!has_succeeded) scene->was_refused = true;
    scene->callbacks_due--;
    return scene;
}

static void await(Scene *scene, WGPUFuture future) {
    wgpuInstanceWaitAny(scene->instance, 1, &(WGPUFutureWaitInfo){future, false}, UINT64_MAX);
}

static void on_log(sheaf_log_level level, WGPUStringView message, void *userdata) {
    Scene *scene = userdata;
    if (level == SHEAF_LOG_ERROR && !scene->complaint[0] && !strncmp(message.data, "Vulkan", 6))
        (void)snprintf(scene->complaint, sizeof scene->complaint, "%s", message.data);
}

static void on_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                     void *userdata, void *unused) {
    (void)device, (void)message, (void)unused;
    Scene *scene = userdata;
    if (!scene->first_error) scene->first_error = type;
}

static void on_lost(const WGPUDevice *device, WGPUDeviceLostReason reason, WGPUStringView message,
                    void *scene, void *unused) {
    (void)device, (void)message, (void)unused;
    callback_note(scene, true)->lost_reason = reason;
}

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView message,
                       void *scene, void *unused) {
    (void)message, (void)unused;
    callback_note(scene, status == WGPURequestAdapterStatus_Success)->parts[ADAPTER] = adapter;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *scene, void *unused) {
    (void)message, (void)unused;
    callback_note(scene, status == WGPURequestDeviceStatus_Success)->parts[DEVICE] = device;
}

static void on_pipeline(WGPUCreatePipelineAsyncStatus status, WGPUComputePipeline pipeline,
                        WGPUStringView message, void *scene, void *unused) {
    (void)message, (void)unused;
    callback_note(scene, status == WGPUCreatePipelineAsyncStatus_Success)->parts[COMPUTE_PIPELINE] =
        pipeline;
}

static void on_info(WGPUCompilationInfoRequestStatus status, const WGPUCompilationInfo *info,
                    void *scene, void *unused) {
    (void)info, (void)unused;
    callback_note(scene, status == WGPUCompilationInfoRequestStatus_Success);
}

static void on_pop(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                   void *scene, void *unused) {
    (void)message, (void)unused;
    callback_note(scene,
                  status == WGPUPopErrorScopeStatus_Success && type == WGPUErrorType_Validation);
}

static void on_done(WGPUQueueWorkDoneStatus status, WGPUStringView message, void *scene,
                    void *unused) {
    (void)message, (void)unused;
    callback_note(scene, status == WGPUQueueWorkDoneStatus_Success);
}

static void on_map(WGPUMapAsyncStatus status, WGPUStringView message, void *scene, void *unused) {
    (void)message, (void)unused;
    callback_note(scene, status == WGPUMapAsyncStatus_Success);
}

static void request_device(Scene *scene) {
    await(scene, wgpuInstanceRequestAdapter(scene->instance, NULL,
                                            CALLBACK(RequestAdapter, WaitAnyOnly, on_adapter)));
    if (!scene->parts[ADAPTER]) return;
    WGPUDeviceDescriptor descriptor = {
        .label = STRING("device"),
        .deviceLostCallbackInfo = CALLBACK(DeviceLost, AllowSpontaneous, on_lost),
        .uncapturedErrorCallbackInfo = {NULL, on_error, scene, NULL},
    };
    await(scene, wgpuAdapterRequestDevice(use(scene, ADAPTER), &descriptor,
                                          CALLBACK(RequestDevice, WaitAnyOnly, on_device)));
    if (!scene->parts[DEVICE]) return;
    scene->parts[QUEUE] = wgpuDeviceGetQueue(use(scene, DEVICE));
    if (scene->is_disguised) disguise_device(use(scene, DEVICE));
}

// A buffer that cannot be mapped at creation is NULL, and an unmapped one takes its place.
static void create_buffer(Scene *scene, Part part, WGPUBufferUsage usage, uint64_t size,
                          const void *data) {
    WGPUBufferDescriptor descriptor = {NULL, STRING("buffer"), usage, size, data != NULL};
    WGPUBuffer buffer = scene->parts[part] =
        wgpuDeviceCreateBuffer(use(scene, DEVICE), &descriptor);
    if (!data) return;
    void *range = buffer ? wgpuBufferGetMappedRange(buffer, 0, size) : NULL;
    if (range) memcpy(range, data, size);
    if (!range) scene->was_refused = true;
    if (buffer) wgpuBufferUnmap(buffer);
    if (!buffer) create_buffer(scene, part, usage, size, NULL);
}

static void create_buffers(Scene *scene) {
    const WGPUBufferUsage from = WGPUBufferUsage_CopySrc, to = WGPUBufferUsage_CopyDst;
    static const uint32_t numbers[NUMBER_COUNT] = {3, 4};
    static const struct {
        float corners[6];
        uint32_t indices[3];
    } geometry = {{-1, -1, 3, -1, -1, 3}, {0, 1, 2}};
    create_buffer(scene, UNIFORMS, WGPUBufferUsage_Uniform | to, 512, NULL);
    create_buffer(scene, NUMBERS, WGPUBufferUsage_Storage, sizeof numbers, numbers);
    create_buffer(scene, SUMS, WGPUBufferUsage_Storage | from, 8, NULL);
    create_buffer(scene, GEOMETRY, WGPUBufferUsage_Vertex | WGPUBufferUsage_Index, sizeof geometry,
                  &geometry);
    create_buffer(scene, ARGUMENTS, WGPUBufferUsage_Indirect | to, 4096, NULL);
    create_buffer(scene, RESOLVED, WGPUBufferUsage_QueryResolve | from, 8, NULL);
    create_buffer(scene, READBACK, WGPUBufferUsage_MapRead | to, 1024, NULL);
}

static void create_images(Scene *scene) {
    WGPUDevice device = use(scene, DEVICE);
    WGPUTextureDescriptor descriptor = WGPU_TEXTURE_DESCRIPTOR_INIT;
    descriptor.size = (WGPUExtent3D){1, 1, 1};
    descriptor.format = WGPUTextureFormat_RGBA8Unorm;
    descriptor.usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst;
    scene->parts[PICTURE] = wgpuDeviceCreateTexture(device, &descriptor);
    descriptor.dimension = WGPUTextureDimension_3D;
    descriptor.usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc;
    scene->parts[TARGET] = wgpuDeviceCreateTexture(device, &descriptor);
    scene->parts[SAMPLER] = wgpuDeviceCreateSampler(device, NULL);
    scene->parts[QUERIES] = wgpuDeviceCreateQuerySet(
        device, &(WGPUQuerySetDescriptor){.type = WGPUQueryType_Occlusion, .count = 1});
}

static void create_layouts(Scene *scene) {
    WGPUDevice device = use(scene, DEVICE);
    WGPUShaderSourceWGSL wgsl = {{.sType = WGPUSType_ShaderSourceWGSL}, STRING(code)};
    scene->parts[MODULE] = wgpuDeviceCreateShaderModule(
        device, &(WGPUShaderModuleDescriptor){&wgsl.chain, STRING("shader")});
    WGPUBindGroupLayoutEntry entries[3];
    for (uint32_t i = 0; i < 3; i++)
        entries[i] =
            (WGPUBindGroupLayoutEntry){.binding = i, .visibility = WGPUShaderStage_Compute};
    entries[0].buffer = (WGPUBufferBindingLayout){NULL, WGPUBufferBindingType_Uniform, true, 0};
    entries[1].buffer.type = WGPUBufferBindingType_ReadOnlyStorage;
    entries[2].buffer.type = WGPUBufferBindingType_Storage;
    WGPUBindGroupLayout layout = scene->parts[GROUP_LAYOUT] = wgpuDeviceCreateBindGroupLayout(
        device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 3, .entries = entries});
    scene->parts[PIPELINE_LAYOUT] = wgpuDeviceCreatePipelineLayout(
        device, &(WGPUPipelineLayoutDescriptor){NULL, STRING("layout"), 3,
                                                (WGPUBindGroupLayout[]){layout, NULL, NULL}, 0});
    wgpuShaderModuleGetCompilationInfo(use(scene, MODULE),
                                       CALLBACK(CompilationInfo, AllowProcessEvents, on_info));
}

static void create_pipelines(Scene *scene) {
    WGPUComputePipelineDescriptor compute = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
    compute.layout = use(scene, PIPELINE_LAYOUT);
    compute.compute.module = use(scene, MODULE);
    compute.compute.constantCount = 1;
    compute.compute.constants = &(WGPUConstantEntry){NULL, STRING("scale"), 10};
    await(scene, wgpuDeviceCreateComputePipelineAsync(
                     use(scene, DEVICE), &compute,
                     CALLBACK(CreateComputePipelineAsync, WaitAnyOnly, on_pipeline)));
    WGPUFragmentState fragment = WGPU_FRAGMENT_STATE_INIT;
    fragment.targetCount = 1;
    fragment.targets =
        &(WGPUColorTargetState){NULL, WGPUTextureFormat_RGBA8Unorm, NULL, WGPUColorWriteMask_All};
    WGPURenderPipelineDescriptor render = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
    render.vertex.module = fragment.module = use(scene, MODULE);
    render.vertex.bufferCount = 1;
    render.vertex.buffers =
        &(WGPUVertexBufferLayout){NULL, WGPUVertexStepMode_Vertex, 8, 1,
                                  &(WGPUVertexAttribute){.format = WGPUVertexFormat_Float32x2}};
    render.fragment = &fragment;
    scene->parts[RENDER_PIPELINE] = wgpuDeviceCreateRenderPipeline(use(scene, DEVICE), &render);
}

static void create_views(Scene *scene) {
    scene->parts[PICTURE_VIEW] = wgpuTextureCreateView(use(scene, PICTURE), NULL);
    scene->parts[TARGET_VIEW] = wgpuTextureCreateView(use(scene, TARGET), NULL);
    scene->parts[AUTOMATIC_LAYOUT] =
        wgpuRenderPipelineGetBindGroupLayout(use(scene, RENDER_PIPELINE), 0);
}

static void create_groups(Scene *scene) {
    WGPUBindGroupEntry entries[] = {
        {.binding = 0, .buffer = use(scene, UNIFORMS), .size = 4},
        {.binding = 1, .buffer = use(scene, NUMBERS), .size = WGPU_WHOLE_SIZE},
        {.binding = 2, .buffer = use(scene, SUMS), .size = WGPU_WHOLE_SIZE},
        {.binding = 3, .textureView = use(scene, PICTURE_VIEW)},
        {.binding = 4, .sampler = use(scene, SAMPLER)},
    };
    scene->parts[COMPUTE_GROUP] = wgpuDeviceCreateBindGroup(
        use(scene, DEVICE),
        &(WGPUBindGroupDescriptor){NULL, STRING("sums"), use(scene, GROUP_LAYOUT), 3, entries});
    scene->parts[RENDER_GROUP] = wgpuDeviceCreateBindGroup(
        use(scene, DEVICE),
        &(WGPUBindGroupDescriptor){NULL, STRING("picture"), use(scene, AUTOMATIC_LAYOUT), 2,
                                   entries + 3});
}

static void write_data(Scene *scene) {
    static const uint32_t arguments[1024] = {1, 1, 1, 3, 1};
    WGPUQueue queue = use(scene, QUEUE);
    wgpuQueueWriteBuffer(queue, use(scene, UNIFORMS), 256, &(uint32_t){5}, 4);
    wgpuQueueWriteBuffer(queue, use(scene, ARGUMENTS), 0, arguments, sizeof arguments);
    wgpuQueueWriteTexture(queue, &(WGPUTexelCopyTextureInfo){.texture = use(scene, PICTURE)},
                          &(uint32_t){TEXEL}, 4, &(WGPUTexelCopyBufferLayout){0, 4, 1},
                          &(WGPUExtent3D){1, 1, 1});
}

static void record_bundle(Scene *scene) {
    WGPURenderBundleEncoder encoder = scene->parts[BUNDLE_ENCODER] =
        wgpuDeviceCreateRenderBundleEncoder(
            use(scene, DEVICE),
            &(WGPURenderBundleEncoderDescriptor){
                .colorFormatCount = 1,
                .colorFormats = &(WGPUTextureFormat){WGPUTextureFormat_RGBA8Unorm},
                .sampleCount = 1});
    wgpuRenderBundleEncoderSetPipeline(encoder, use(scene, RENDER_PIPELINE));
    wgpuRenderBundleEncoderSetBindGroup(encoder, 0, use(scene, RENDER_GROUP), 0, NULL);
    wgpuRenderBundleEncoderSetVertexBuffer(encoder, 0, use(scene, GEOMETRY), 0, 24);
    wgpuRenderBundleEncoderSetIndexBuffer(encoder, use(scene, GEOMETRY), WGPUIndexFormat_Uint32, 24,
                                          12);
    wgpuRenderBundleEncoderDrawIndexedIndirect(encoder, use(scene, ARGUMENTS), 12);
    scene->parts[BUNDLE] = wgpuRenderBundleEncoderFinish(use(scene, BUNDLE_ENCODER), NULL);
}

static void begin_dispatches(Scene *scene) {
    scene->parts[ENCODER] = wgpuDeviceCreateCommandEncoder(use(scene, DEVICE), NULL);
    WGPUComputePassEncoder pass = scene->parts[COMPUTE_PASS] =
        wgpuCommandEncoderBeginComputePass(use(scene, ENCODER), NULL);
    wgpuComputePassEncoderSetPipeline(pass, use(scene, COMPUTE_PIPELINE));
    // More than a new command list has room for.
    for (uint32_t i = 0; i < 200; i++)
        wgpuComputePassEncoderSetBindGroup(pass, 0, use(scene, COMPUTE_GROUP), 1,
                                           &(uint32_t){i % 2 * 256});
}

static void begin_draws(Scene *scene) {
    WGPUComputePassEncoder pass = use(scene, COMPUTE_PASS);
    for (int i = 0; i < DISPATCHES; i++) wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, use(scene, ARGUMENTS), 0);
    wgpuComputePassEncoderEnd(pass);
    WGPURenderPassColorAttachment color = {
        .view = use(scene, TARGET_VIEW), .loadOp = WGPULoadOp_Load, .storeOp = WGPUStoreOp_Store};
    scene->parts[RENDER_PASS] = wgpuCommandEncoderBeginRenderPass(
        use(scene, ENCODER), &(WGPURenderPassDescriptor){.colorAttachmentCount = 1,
                                                         .colorAttachments = &color,
                                                         .occlusionQuerySet = use(scene, QUERIES)});
}

static void finish_commands(Scene *scene) {
    WGPURenderPassEncoder pass = use(scene, RENDER_PASS);
    wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0);
    wgpuRenderPassEncoderExecuteBundles(pass, 1, &(WGPURenderBundle){use(scene, BUNDLE)});
    wgpuRenderPassEncoderEndOcclusionQuery(pass);
    wgpuRenderPassEncoderEnd(pass);
    WGPUCommandEncoder encoder = use(scene, ENCODER);
    WGPUBuffer readback = use(scene, READBACK), resolved = use(scene, RESOLVED);
    wgpuCommandEncoderResolveQuerySet(encoder, use(scene, QUERIES), 0, 1, resolved, 0);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, use(scene, SUMS), 0, readback, 0, 8);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, resolved, 0, readback, QUERY_OFFSET, 8);
    wgpuCommandEncoderCopyTextureToBuffer(
        encoder, &(WGPUTexelCopyTextureInfo){.texture = use(scene, TARGET)},
        &(WGPUTexelCopyBufferInfo){{PIXEL_OFFSET, 256, 1}, readback}, &(WGPUExtent3D){1, 1, 1});
    scene->parts[COMMANDS] = wgpuCommandEncoderFinish(encoder, NULL);
}

static void submit_commands(Scene *scene) {
    wgpuQueueSubmit(use(scene, QUEUE), 1, &(WGPUCommandBuffer){use(scene, COMMANDS)});
    wgpuQueueOnSubmittedWorkDone(use(scene, QUEUE),
                                 CALLBACK(QueueWorkDone, AllowSpontaneous, on_done));
}

static void make_mistake(Scene *scene) {
    WGPUDevice device = use(scene, DEVICE);
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    wgpuBufferRelease(
        wgpuDeviceCreateBuffer(device, &(WGPUBufferDescriptor){.label = STRING("bad")}));
    wgpuDevicePopErrorScope(device, CALLBACK(PopErrorScope, AllowProcessEvents, on_pop));
}

static void map_result(Scene *scene) {
    await(scene, wgpuBufferMapAsync(use(scene, READBACK), WGPUMapMode_Read, 0, WGPU_WHOLE_MAP_SIZE,
                                    CALLBACK(BufferMap, WaitAnyOnly, on_map)));
}

static void read_result(Scene *scene) {
    use(scene, DEVICE);
    const uint32_t *words =
        wgpuBufferGetConstMappedRange(use(scene, READBACK), 0, WGPU_WHOLE_MAP_SIZE);
    scene->is_read = words;
    scene->is_right = words && words[0] == 35 * (DISPATCHES + 1) &&
                      words[1] == 45 * (DISPATCHES + 1) && !words[2] &&
                      words[PIXEL_OFFSET / 4] == TEXEL && words[QUERY_OFFSET / 4];
}

static void (*const steps[STEP_COUNT])(Scene *) = {
    request_device,
    create_buffers,
    create_images,
    create_layouts,
    create_pipelines,
    create_views,
    create_groups,
    write_data,
    record_bundle,
    begin_dispatches,
    begin_draws,
    finish_commands,
    [SUBMIT_STEP] = submit_commands,
    make_mistake,
    map_result,
    read_result,
};

WGPUInstance scene_create_instance(void) {
    WGPUInstanceFeatureName timed = WGPUInstanceFeatureName_TimedWaitAny;
    return wgpuCreateInstance(
        &(WGPUInstanceDescriptor){.requiredFeatureCount = 1, .requiredFeatures = &timed});
}

void scene_begin(Scene *scene, WGPUInstance instance) {
    *scene = (Scene){.instance = instance};
    sheaf_instance_set_log_callback(instance, on_log, scene);
}

bool scene_step(Scene *scene) {
    steps[scene->step](scene);
    return ++scene->step < STEP_COUNT && scene->parts[DEVICE];
}

void scene_release(Scene *scene, Part part) {
    void *object = scene->parts[part];
    scene->parts[part] = NULL;
    if (!object) return;
    if (part == DEVICE)
        wgpuDeviceRelease(object);
    else if (part == QUEUE)
        wgpuQueueRelease(object);
    else // one function releases every other kind
        wgpuBufferRelease(object);
}

void scene_finish(Scene *scene) {
    for (Part part = 0; part < PART_COUNT; part++) scene_release(scene, part);
    wgpuInstanceProcessEvents(scene->instance);
    sheaf_instance_set_log_callback(scene->instance, NULL, NULL);
}
