// What every example needs before it gets to its subject: a device, a target and a way to read
// results. Only the standard API is used. Any error is printed and ends the program.
#pragma once

#include <stdbool.h>
#include <webgpu/webgpu.h>

#define STRING(text) ((WGPUStringView){(text), WGPU_STRLEN})

typedef struct {
    WGPUInstance instance;
    WGPUAdapter adapter;
    WGPUDevice device;
    WGPUQueue queue;
    char name[256]; // the adapter's
} Gpu;

Gpu gpu_open(void);
void gpu_close(const Gpu *gpu);

WGPUShaderModule gpu_create_shader(const Gpu *gpu, const char *code);

// Filled with `contents` unless that is NULL. Every buffer made here can also be written later.
WGPUBuffer gpu_create_buffer(const Gpu *gpu, WGPUBufferUsage usage, const void *contents,
                             size_t size);

// Two-dimensional and rgba8unorm.
WGPUTexture gpu_create_texture(const Gpu *gpu, WGPUTextureUsage usage, uint32_t width,
                               uint32_t height);

// Draws triangles into an rgba8unorm target with the module's only vertex and fragment functions.
// With no layout, the pipeline gets an automatic one.
WGPURenderPipeline gpu_create_pipeline(const Gpu *gpu, const char *code, WGPUPipelineLayout layout);
// The same for a target of another format.
WGPURenderPipeline gpu_create_pipeline_for(const Gpu *gpu, const char *code,
                                           WGPUPipelineLayout layout, WGPUTextureFormat format);

// With no background, the pass keeps what the target holds.
WGPURenderPassEncoder gpu_begin_pass(WGPUCommandEncoder encoder, WGPUTextureView target,
                                     const WGPUColor *background);
void gpu_end_pass(WGPURenderPassEncoder pass);

// Finishes, submits and releases the encoder.
void gpu_submit(const Gpu *gpu, WGPUCommandEncoder encoder);

// Rows are packed, so the texture's width must be a multiple of 64.
void gpu_copy_texture(WGPUCommandEncoder encoder, WGPUTexture texture, WGPUBuffer destination);

// Waits for the GPU, then copies from the start of a buffer that has the MapRead usage.
void gpu_read_mappable(const Gpu *gpu, WGPUBuffer buffer, void *destination, size_t size);

// These read through a temporary mappable buffer. The source needs the CopySrc usage.
void gpu_read_buffer(const Gpu *gpu, WGPUBuffer buffer, void *destination, size_t size);
void gpu_read_texture(const Gpu *gpu, WGPUTexture texture, void *destination);
