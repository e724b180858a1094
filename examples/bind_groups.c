// Two uniform buffers in one bind group make a triangle change colour and size. The group is made
// once and reused for every frame. The top row uses an automatic layout, the bottom an explicit
// one.
#include "picture.h"

enum { FRAMES = 5, FRAME_SIZE = 192 };

static const char shader[] =
    "struct ColorUniforms { color: vec4f }\n"
    "struct ScaleUniforms { scale: vec2f }\n"
    "\n"
    "@group(0) @binding(0) var<uniform> colorUniforms: ColorUniforms;\n"
    "@group(0) @binding(1) var<uniform> scaleUniforms: ScaleUniforms;\n"
    "\n"
    "@vertex fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {\n"
    "    let corners = array(vec2f(0, 0.8), vec2f(-0.9, -0.8), vec2f(0.9, -0.8));\n"
    "    return vec4f(corners[index] * scaleUniforms.scale, 0, 1);\n"
    "}\n"
    "\n"
    "@fragment fn fragment() -> @location(0) vec4f {\n"
    "    return colorUniforms.color;\n"
    "}\n";

static const float colors[FRAMES][4] = {
    {1, 0.4f, 0.4f, 1}, {1, 0.8f, 0.2f, 1}, {0.4f, 0.8f, 0.4f, 1},
    {0.2f, 0.6f, 1, 1}, {0.8f, 0.4f, 1, 1},
};

// Each binding is visible to just the stage that reads it.
static WGPUPipelineLayout layout_create(WGPUDevice device) {
    WGPUBindGroupLayoutEntry entries[] = {
        {.binding = 0,
         .visibility = WGPUShaderStage_Fragment,
         .buffer.type = WGPUBufferBindingType_Uniform},
        {.binding = 1,
         .visibility = WGPUShaderStage_Vertex,
         .buffer.type = WGPUBufferBindingType_Uniform},
    };
    WGPUBindGroupLayout group_layout = wgpuDeviceCreateBindGroupLayout(
        device, &(WGPUBindGroupLayoutDescriptor){.entryCount = 2, .entries = entries});
    WGPUPipelineLayout layout = wgpuDeviceCreatePipelineLayout(
        device, &(WGPUPipelineLayoutDescriptor){.bindGroupLayoutCount = 1,
                                                .bindGroupLayouts = &group_layout});
    wgpuBindGroupLayoutRelease(group_layout);
    return layout;
}

static void row_draw(const Gpu *gpu, WGPUTextureView target, int row, WGPUPipelineLayout layout) {
    WGPURenderPipeline pipeline = gpu_create_pipeline(gpu, shader, layout);
    WGPUBuffer color_buffer = gpu_create_buffer(gpu, WGPUBufferUsage_Uniform, NULL, 16);
    WGPUBuffer scale_buffer = gpu_create_buffer(gpu, WGPUBufferUsage_Uniform, NULL, 16);

    WGPUBindGroupEntry entries[] = {
        {.binding = 0, .buffer = color_buffer, .size = WGPU_WHOLE_SIZE},
        {.binding = 1, .buffer = scale_buffer, .size = WGPU_WHOLE_SIZE},
    };
    WGPUBindGroupDescriptor descriptor = {
        .label = STRING("颜色和缩放"),
        .layout = wgpuRenderPipelineGetBindGroupLayout(pipeline, 0),
        .entryCount = 2,
        .entries = entries,
    };
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(gpu->device, &descriptor);
    wgpuBindGroupLayoutRelease(descriptor.layout);

    for (int frame = 0; frame < FRAMES; frame++) {
        float size = (float)(frame + 1) / FRAMES;
        float scale[2] = {size, size};
        wgpuQueueWriteBuffer(gpu->queue, color_buffer, 0, colors[frame], sizeof colors[frame]);
        wgpuQueueWriteBuffer(gpu->queue, scale_buffer, 0, scale, sizeof scale);

        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, NULL);
        WGPURenderPassEncoder pass = gpu_begin_pass(encoder, target, NULL);
        wgpuRenderPassEncoderSetViewport(pass, frame * FRAME_SIZE, row * FRAME_SIZE, FRAME_SIZE,
                                         FRAME_SIZE, 0, 1);
        wgpuRenderPassEncoderSetPipeline(pass, pipeline);
        wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, NULL);
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
        gpu_end_pass(pass);
        gpu_submit(gpu, encoder);
    }

    // Safe while the frames are still being drawn: objects live until the GPU is done with them.
    wgpuBindGroupRelease(group);
    wgpuBufferRelease(scale_buffer);
    wgpuBufferRelease(color_buffer);
    wgpuRenderPipelineRelease(pipeline);
}

int main(int argc, char **argv) {
    Gpu gpu = gpu_open();
    Picture picture = picture_create(&gpu, FRAMES * FRAME_SIZE, 2 * FRAME_SIZE);

    row_draw(&gpu, picture.view, 0, NULL);
    WGPUPipelineLayout layout = layout_create(gpu.device);
    row_draw(&gpu, picture.view, 1, layout);
    wgpuPipelineLayoutRelease(layout);

    bool saved = picture_save(&picture, argc > 1 ? argv[1] : "bind-groups.png");
    gpu_close(&gpu);
    return !saved;
}
