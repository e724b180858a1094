// Draws 256 objects with one buffer and one bind group. A dynamic offset, given with each
// wgpuRenderPassEncoderSetBindGroup, picks the object's part of the buffer.
#include "picture.h"

enum { GRID = 16, OBJECT_COUNT = GRID * GRID, SIZE = 512 };

static const char shader[] =
    "struct Object { color: vec4f, center: vec2f, radius: f32 }\n"
    "@group(0) @binding(0) var<uniform> object: Object;\n"
    "\n"
    "@vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {\n"
    "    let corners = array(vec2f(0, 1), vec2f(-1, -1), vec2f(1, -1));\n"
    "    return vec4f(object.center + corners[index] * object.radius, 0, 1);\n"
    "}\n"
    "\n"
    "@fragment fn fragment() -> @location(0) vec4f {\n"
    "    return object.color;\n"
    "}\n";

// Offsets must be multiples of minUniformBufferOffsetAlignment, which is at most 256.
typedef struct {
    _Alignas(256) float color[4];
    float center[2];
    float radius;
} Object;

static WGPUBuffer objects_create(const Gpu *gpu) {
    static Object objects[OBJECT_COUNT];
    for (int row = 0; row < GRID; row++) {
        for (int column = 0; column < GRID; column++) {
            objects[row * GRID + column] = (Object){
                .color = {column / (GRID - 1.0f), row / (GRID - 1.0f), 0.8f, 1},
                .center = {(2 * column + 1.0f) / GRID - 1, 1 - (2 * row + 1.0f) / GRID},
                .radius = 0.85f / GRID,
            };
        }
    }
    return gpu_create_buffer(gpu, WGPUBufferUsage_Uniform, objects, sizeof objects);
}

int main(int argc, char **argv) {
    Gpu gpu = gpu_open();
    Picture picture = picture_create(&gpu, SIZE, SIZE);
    WGPUBuffer buffer = objects_create(&gpu);

    // An automatic layout never has dynamic offsets, so this one is explicit.
    WGPUBindGroupLayoutEntry layout_entry = {
        .binding = 0,
        .visibility = WGPUShaderStage_Vertex | WGPUShaderStage_Fragment,
        .buffer = {.type = WGPUBufferBindingType_Uniform, .hasDynamicOffset = true},
    };
    WGPUBindGroupLayout group_layout = wgpuDeviceCreateBindGroupLayout(
        gpu.device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 1, .entries = &layout_entry});
    WGPUPipelineLayout layout = wgpuDeviceCreatePipelineLayout(
        gpu.device, &(WGPUPipelineLayoutDescriptor){.bindGroupLayoutCount = 1,
                                                    .bindGroupLayouts = &group_layout});
    WGPURenderPipeline pipeline = gpu_create_pipeline(&gpu, shader, layout);

    // The size is one object's, not the buffer's: the offset slides this window along.
    WGPUBindGroupEntry entry = {.binding = 0, .buffer = buffer, .size = sizeof(Object)};
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(
        gpu.device,
        &(WGPUBindGroupDescriptor){.layout = group_layout, .entryCount = 1, .entries = &entry});

    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    WGPURenderPassEncoder pass = gpu_begin_pass(encoder, picture.view, NULL);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    for (uint32_t i = 0; i < OBJECT_COUNT; i++) {
        uint32_t offset = i * sizeof(Object);
        wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 1, &offset);
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    }
    gpu_end_pass(pass);
    gpu_submit(&gpu, encoder);

    bool saved = picture_save(&picture, argc > 1 ? argv[1] : "dynamic-offsets.png");
    wgpuBindGroupRelease(group);
    wgpuRenderPipelineRelease(pipeline);
    wgpuPipelineLayoutRelease(layout);
    wgpuBindGroupLayoutRelease(group_layout);
    wgpuBufferRelease(buffer);
    gpu_close(&gpu);
    return !saved;
}
