#include "scene.h"

#include <stdlib.h>

enum { BINDING_LIMIT = 16 };

Gpu gpu;

const Workload *const workload_tables[] = {binding_workloads,  draw_workloads,   object_workloads,
                                           transfer_workloads, shader_workloads, NULL};

const char *program_open(void) {
    gpu = gpu_open();
    return gpu.name;
}

void program_close(void) {
    gpu_close(&gpu);
}

WGPUBuffer buffer_new(WGPUBufferUsage usage, const void *contents, size_t size) {
    return buffer_keep(gpu_create_buffer(&gpu, usage, contents, size));
}

WGPUBuffer *item_buffers_new(WGPUBufferUsage usage, uint32_t count, uint32_t salt) {
    WGPUBuffer *buffers = scratch(count, sizeof *buffers);
    for (uint32_t i = 0; i < count; i++) {
        Item item = item_make(i, salt);
        buffers[i] = buffer_new(usage, &item, sizeof item);
    }
    return buffers;
}

void texture_paint(WGPUTexture texture, Item item) {
    uint8_t texel[4] = {item.color[0], item.color[1], item.color[2]};
    WGPUTexelCopyTextureInfo destination = {.texture = texture, .aspect = WGPUTextureAspect_All};
    WGPUTexelCopyBufferLayout layout = {.bytesPerRow = sizeof texel, .rowsPerImage = 1};
    wgpuQueueWriteTexture(gpu.queue, &destination, texel, sizeof texel, &layout,
                          &(WGPUExtent3D){1, 1, 1});
}

WGPUTextureView painted_view_new(Item item) {
    WGPUTextureUsage usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst;
    WGPUTexture texture = texture_keep(gpu_create_texture(&gpu, usage, 4, 4));
    texture_paint(texture, item);
    return view_keep(wgpuTextureCreateView(texture, NULL));
}

WGPUSampler sampler_create(float lod_max_clamp) {
    WGPUSamplerDescriptor descriptor = {
        .addressModeU = WGPUAddressMode_ClampToEdge,
        .addressModeV = WGPUAddressMode_ClampToEdge,
        .addressModeW = WGPUAddressMode_ClampToEdge,
        .magFilter = WGPUFilterMode_Nearest,
        .minFilter = WGPUFilterMode_Nearest,
        .mipmapFilter = WGPUMipmapFilterMode_Nearest,
        .lodMaxClamp = lod_max_clamp,
        .maxAnisotropy = 1,
    };
    return wgpuDeviceCreateSampler(gpu.device, &descriptor);
}

WGPUBindGroupLayout layout_create(const char *kinds, WGPUShaderStage stage,
                                  uint32_t first_binding) {
    static const WGPUBindGroupLayoutEntry models[] = {
        ['u' - 'a'] = {.buffer = {.type = WGPUBufferBindingType_Uniform, .minBindingSize = 16}},
        ['d' - 'a'] = {.buffer = {.type = WGPUBufferBindingType_Uniform,
                                  .hasDynamicOffset = true,
                                  .minBindingSize = 16}},
        ['r' - 'a'] = {.buffer.type = WGPUBufferBindingType_ReadOnlyStorage},
        ['w' - 'a'] = {.buffer.type = WGPUBufferBindingType_Storage},
        ['t' - 'a'] = {.texture = {.sampleType = WGPUTextureSampleType_Float,
                                   .viewDimension = WGPUTextureViewDimension_2D}},
        ['s' - 'a'] = {.sampler.type = WGPUSamplerBindingType_Filtering},
    };
    WGPUBindGroupLayoutEntry entries[BINDING_LIMIT];
    uint32_t count = 0;
    for (; kinds[count]; count++) {
        entries[count] = models[kinds[count] - 'a'];
        entries[count].binding = first_binding + count;
        entries[count].visibility = entries[count].buffer.type ? stage : WGPUShaderStage_Fragment;
    }
    return wgpuDeviceCreateBindGroupLayout(
        gpu.device, &(WGPUBindGroupLayoutDescriptor){.entryCount = count, .entries = entries});
}

WGPUBindGroupLayout layout_new(const char *kinds, WGPUShaderStage stage) {
    return layout_keep(layout_create(kinds, stage, 0));
}

WGPUPipelineLayout pipeline_layout_new(const WGPUBindGroupLayout *layouts, size_t count) {
    return pipeline_layout_keep(wgpuDeviceCreatePipelineLayout(
        gpu.device, &(WGPUPipelineLayoutDescriptor){.bindGroupLayoutCount = count,
                                                    .bindGroupLayouts = layouts}));
}

WGPUBindGroup group_create(WGPUBindGroupLayout layout, const char *kinds, void *const *resources) {
    WGPUBindGroupEntry entries[BINDING_LIMIT];
    uint32_t count = 0;
    for (; kinds[count]; count++) {
        WGPUBindGroupEntry *entry = &entries[count];
        *entry = (WGPUBindGroupEntry){.binding = count,
                                      .size = kinds[count] == 'd' ? sizeof(Item) : WGPU_WHOLE_SIZE};
        switch (kinds[count]) {
        case 't': entry->textureView = resources[count]; break;
        case 's': entry->sampler = resources[count]; break;
        default: entry->buffer = resources[count];
        }
    }
    return wgpuDeviceCreateBindGroup(
        gpu.device,
        &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = count, .entries = entries});
}

WGPURenderPipeline draw_pipeline_create(WGPUPipelineLayout layout, DrawShader additions) {
    char *code = draw_shader_write(additions);
    WGPUShaderModule module = gpu_create_shader(&gpu, code);
    free(code);
    WGPUVertexBufferLayout instances = {
        .stepMode = WGPUVertexStepMode_Instance,
        .arrayStride = sizeof(Item),
        .attributeCount = 1,
        .attributes = &(WGPUVertexAttribute){.format = WGPUVertexFormat_Uint32x4},
    };
    WGPUBlendComponent add = {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_One};
    WGPUColorTargetState target = {.format = WGPUTextureFormat_RGBA8Unorm,
                                   .blend = &(WGPUBlendState){add, add},
                                   .writeMask = WGPUColorWriteMask_All};
    WGPUFragmentState fragment = {
        .module = module, .entryPoint = STRING("fragment"), .targetCount = 1, .targets = &target};
    WGPURenderPipelineDescriptor descriptor = {
        .layout = layout,
        .vertex = {.module = module,
                   .entryPoint = STRING("vertex"),
                   .bufferCount = additions.vertex_parameters != NULL,
                   .buffers = &instances},
        .primitive = {.topology = WGPUPrimitiveTopology_TriangleList,
                      .frontFace = WGPUFrontFace_CCW,
                      .cullMode = WGPUCullMode_None},
        .multisample = {.count = 1, .mask = UINT32_MAX},
        .fragment = &fragment,
    };
    WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(gpu.device, &descriptor);
    wgpuShaderModuleRelease(module);
    return pipeline;
}

WGPUBuffer view_uniform_new(void) {
    return buffer_new(WGPUBufferUsage_Uniform, view_uniform, sizeof view_uniform);
}

Scene *scene_new(const char *kinds, DrawShader additions) {
    Scene *scene = scratch(1, sizeof *scene);
    WGPUTextureUsage usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc;
    scene->target = texture_keep(gpu_create_texture(&gpu, usage, TARGET_SIDE, TARGET_SIDE));
    scene->view = view_keep(wgpuTextureCreateView(scene->target, NULL));
    scene->view_uniform = view_uniform_new();
    scene->readback = buffer_new(WGPUBufferUsage_MapRead, NULL, sizeof(Image));
    scene->layout = layout_new(kinds, WGPUShaderStage_Vertex);
    scene->pipeline_layout = pipeline_layout_new(&scene->layout, 1);
    scene->pipeline = render_pipeline_keep(draw_pipeline_create(scene->pipeline_layout, additions));
    return scene;
}

WGPUBindGroup scene_create_group(const Scene *scene, WGPUBuffer item) {
    WGPUBindGroupEntry entries[] = {
        {.binding = 0, .buffer = item, .size = sizeof(Item)},
        {.binding = 1, .buffer = scene->view_uniform, .size = sizeof view_uniform},
    };
    return wgpuDeviceCreateBindGroup(
        gpu.device,
        &(WGPUBindGroupDescriptor){.layout = scene->layout, .entryCount = 2, .entries = entries});
}

WGPUBindGroup *scene_groups_new(const Scene *scene, const WGPUBuffer *items, uint32_t count) {
    WGPUBindGroup *groups = scratch(count, sizeof *groups);
    for (uint32_t i = 0; i < count; i++)
        groups[i] = group_keep(scene_create_group(scene, items[i]));
    return groups;
}

WGPURenderPassEncoder scene_begin_frame(Scene *scene, uint32_t frame) {
    scene->encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    WGPUColor background = {.a = frame % 256 / 255.0};
    WGPURenderPassEncoder pass =
        gpu_begin_pass(scene->encoder, scene->view, frame ? &background : NULL);
    wgpuRenderPassEncoderSetPipeline(pass, scene->pipeline);
    return pass;
}

void scene_end_frame(Scene *scene, Run *run) {
    gpu_copy_texture(scene->encoder, scene->target, scene->readback);
    gpu_submit(&gpu, scene->encoder);
    run_mark_submitted(run);
    Image actual;
    gpu_read_mappable(&gpu, scene->readback, &actual, sizeof actual);
    run_mark_read(run);
    image_check(&actual, &scene->expected, run->frame);
}

void scene_draw_frame(Scene *scene, Run *run, const WGPUBindGroup *groups, uint32_t count) {
    WGPURenderPassEncoder pass = scene_begin_frame(scene, run->frame);
    for (uint32_t i = 0; i < count; i++) pass_draw_group(pass, groups[i]);
    gpu_end_pass(pass);
    scene_end_frame(scene, run);
}

WGPUComputePipeline compute_pipeline_create(WGPUPipelineLayout layout, const char *code,
                                            const char *entry_point) {
    WGPUComputePipelineDescriptor descriptor = {
        .layout = layout,
        .compute = {.module = gpu_create_shader(&gpu, code), .entryPoint = STRING(entry_point)},
    };
    WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(gpu.device, &descriptor);
    wgpuShaderModuleRelease(descriptor.compute.module);
    return pipeline;
}

WGPUComputePassEncoder compute_begin(WGPUCommandEncoder encoder, WGPUComputePipeline pipeline) {
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    return pass;
}

void compute_dispatch(WGPUComputePassEncoder pass, WGPUBindGroup group, uint32_t x, uint32_t y) {
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(pass, x, y, 1);
}

void compute_end(WGPUComputePassEncoder pass) {
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
}

uint32_t frame_read_word(Run *run, WGPUCommandEncoder encoder, WGPUBuffer source, uint64_t offset,
                         WGPUBuffer readback) {
    uint32_t word;
    wgpuCommandEncoderCopyBufferToBuffer(encoder, source, offset, readback, 0, sizeof word);
    gpu_submit(&gpu, encoder);
    run_mark_submitted(run);
    gpu_read_mappable(&gpu, readback, &word, sizeof word);
    run_mark_read(run);
    return word;
}
