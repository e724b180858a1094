// Draws a lit ball with no hand-written struct, layout or bind group entry. They all come from
// lights.wgsl.h, which the build makes from lights.wgsl with `sheaf layout --c`.
#include "lights.wgsl.h"
#include "picture.h"

#include <stdlib.h>

enum { WIDTH = 512, HEIGHT = 384, LIGHT_COUNT = 2 };

static WGPUBuffer lights_upload(const Gpu *gpu) {
    size_t size = lights_Lights_size(LIGHT_COUNT);
    lights_Lights *lights = calloc(1, size);
    if (!lights) abort();
    lights->ambient = 0.15f;
    lights->items[0] = (lights_Light){.position = {-2, 2, 2}, .color = {1, 0.8f, 0.6f}, .power = 1};
    lights->items[1] = (lights_Light){.position = {3, -1, 0}, .color = {0, 0.4f, 1}, .power = 0.7f};
    WGPUBuffer buffer = gpu_create_buffer(gpu, WGPUBufferUsage_Storage, lights, size);
    free(lights);
    return buffer;
}

int main(int argc, char **argv) {
    Gpu gpu = gpu_open();
    Picture picture = picture_create(&gpu, WIDTH, HEIGHT);

    lights_aspect_value aspect = (float)WIDTH / HEIGHT;
    lights_Ball ball = {
        .radius = 0.8f,
        .rotation = {{0.8f, 0.6f, 0}, {-0.6f, 0.8f, 0}, {0, 0, 1}},
        .stripes = {{1, 1, 1}, {1, 0.3f, 0.3f}},
    };
    lights_group0 scene = {
        .aspect.buffer = gpu_create_buffer(&gpu, WGPUBufferUsage_Uniform, &aspect, sizeof aspect),
        .lights.buffer = lights_upload(&gpu),
    };
    lights_group1 object = {
        .ball.buffer = gpu_create_buffer(&gpu, WGPUBufferUsage_Uniform, &ball, sizeof ball),
    };

    WGPUBindGroupLayout scene_layout = lights_group0_create_layout(gpu.device);
    WGPUBindGroupLayout object_layout = lights_group1_create_layout(gpu.device);
    WGPUBindGroup scene_group = lights_group0_create(gpu.device, scene_layout, &scene);
    WGPUBindGroup object_group = lights_group1_create(gpu.device, object_layout, &object);
    WGPUPipelineLayout layout = lights_create_pipeline_layout(gpu.device);
    WGPURenderPipeline pipeline = gpu_create_pipeline(&gpu, lights_source, layout);

    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    WGPURenderPassEncoder pass = gpu_begin_pass(encoder, picture.view, NULL);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, scene_group, 0, NULL);
    wgpuRenderPassEncoderSetBindGroup(pass, 1, object_group, 0, NULL);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    gpu_end_pass(pass);
    gpu_submit(&gpu, encoder);

    wgpuRenderPipelineRelease(pipeline);
    wgpuPipelineLayoutRelease(layout);
    wgpuBindGroupRelease(object_group);
    wgpuBindGroupRelease(scene_group);
    wgpuBindGroupLayoutRelease(object_layout);
    wgpuBindGroupLayoutRelease(scene_layout);
    wgpuBufferRelease(object.ball.buffer);
    wgpuBufferRelease(scene.lights.buffer);
    wgpuBufferRelease(scene.aspect.buffer);

    bool saved = picture_save(&picture, argc > 1 ? argv[1] : "generated-header.png");
    gpu_close(&gpu);
    return !saved;
}
