// Binds a texture and a sampler. A picture of four texels is drawn twice through one pipeline:
// on the left by a group that takes the nearest texel, on the right by one that blends them.
#include "picture.h"

enum { SIZE = 256 };

static const char shader[] =
    "@group(0) @binding(0) var image: texture_2d<f32>;\n"
    "@group(0) @binding(1) var imageSampler: sampler;\n"
    "\n"
    "struct Varyings { @builtin(position) position: vec4f, @location(0) uv: vec2f }\n"
    "\n"
    "// One triangle that covers the viewport.\n"
    "@vertex fn vertex(@builtin(vertex_index) index: u32) -> Varyings {\n"
    "    let uv = array(vec2f(0, 0), vec2f(0, 2), vec2f(2, 0))[index];\n"
    "    return Varyings(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);\n"
    "}\n"
    "\n"
    "@fragment fn fragment(in: Varyings) -> @location(0) vec4f {\n"
    "    return textureSample(image, imageSampler, in.uv);\n"
    "}\n";

static WGPUTextureView image_create(const Gpu *gpu) {
    static const uint8_t texels[2][2][4] = {
        {{255, 0, 0, 255}, {0, 255, 0, 255}},
        {{0, 0, 255, 255}, {255, 255, 255, 255}},
    };
    WGPUTexture texture =
        gpu_create_texture(gpu, WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst, 2, 2);
    WGPUTexelCopyBufferLayout layout = {.bytesPerRow = sizeof texels[0], .rowsPerImage = 2};
    wgpuQueueWriteTexture(gpu->queue, &(WGPUTexelCopyTextureInfo){.texture = texture}, texels,
                          sizeof texels, &layout, &(WGPUExtent3D){2, 2, 1});
    WGPUTextureView view = wgpuTextureCreateView(texture, NULL);
    wgpuTextureRelease(texture); // the view keeps it alive
    return view;
}

static WGPUBindGroup group_create(const Gpu *gpu, WGPUBindGroupLayout layout, WGPUTextureView image,
                                  WGPUFilterMode filter) {
    WGPUSampler sampler = wgpuDeviceCreateSampler(
        gpu->device,
        &(WGPUSamplerDescriptor){.magFilter = filter, .lodMaxClamp = 32, .maxAnisotropy = 1});
    WGPUBindGroupEntry entries[] = {
        {.binding = 0, .textureView = image},
        {.binding = 1, .sampler = sampler},
    };
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(
        gpu->device,
        &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 2, .entries = entries});
    wgpuSamplerRelease(sampler); // the group keeps it alive
    return group;
}

int main(int argc, char **argv) {
    Gpu gpu = gpu_open();
    Picture picture = picture_create(&gpu, 2 * SIZE, SIZE);
    WGPURenderPipeline pipeline = gpu_create_pipeline(&gpu, shader, NULL);
    WGPUBindGroupLayout layout = wgpuRenderPipelineGetBindGroupLayout(pipeline, 0);
    WGPUTextureView image = image_create(&gpu);

    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    WGPURenderPassEncoder pass = gpu_begin_pass(encoder, picture.view, NULL);
    wgpuRenderPassEncoderSetPipeline(pass, pipeline);
    const WGPUFilterMode filters[] = {WGPUFilterMode_Nearest, WGPUFilterMode_Linear};
    for (int side = 0; side < 2; side++) {
        WGPUBindGroup group = group_create(&gpu, layout, image, filters[side]);
        wgpuRenderPassEncoderSetViewport(pass, side * SIZE, 0, SIZE, SIZE, 0, 1);
        wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, NULL);
        wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
        wgpuBindGroupRelease(group);
    }
    gpu_end_pass(pass);
    gpu_submit(&gpu, encoder);

    bool saved = picture_save(&picture, argc > 1 ? argv[1] : "texture.png");
    wgpuTextureViewRelease(image);
    wgpuBindGroupLayoutRelease(layout);
    wgpuRenderPipelineRelease(pipeline);
    gpu_close(&gpu);
    return !saved;
}
