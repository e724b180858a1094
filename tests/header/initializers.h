// Uses each form of initializer, in code that is both C99 and C++11.
#include <webgpu/webgpu.h>

typedef struct {
    WGPURenderPipelineDescriptor nested;
    WGPUBindGroupLayoutEntry with_zeroed_structs;
    WGPUShaderSourceWGSL chained;
    WGPUDeviceDescriptor with_callbacks;
    WGPURenderPassDepthStencilAttachment with_nan;
    WGPUSamplerDescriptor with_floats;
} Defaults;

static inline Defaults defaults_make(void) {
    Defaults defaults = {
        WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT,
        WGPU_BIND_GROUP_LAYOUT_ENTRY_INIT,
        WGPU_SHADER_SOURCE_WGSL_INIT,
        WGPU_DEVICE_DESCRIPTOR_INIT,
        WGPU_RENDER_PASS_DEPTH_STENCIL_ATTACHMENT_INIT,
        WGPU_SAMPLER_DESCRIPTOR_INIT,
    };
    return defaults;
}
