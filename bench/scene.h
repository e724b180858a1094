// What the WebGPU workloads share. Everything here compiles against the older headers of Dawn and
// wgpu-native too. A function named *_new returns an object that lasts until the workload ends.
#pragma once

#include "gpu.h"
#include "jobs.h"
#include "measure.h"

#define DEFINE_KEEP(Type, noun)                               \
    static inline void noun##_release(void *object) {         \
        wgpu##Type##Release(object);                          \
    }                                                         \
    static inline WGPU##Type noun##_keep(WGPU##Type object) { \
        keep(object, noun##_release);                         \
        return object;                                        \
    }

DEFINE_KEEP(BindGroup, group)
DEFINE_KEEP(BindGroupLayout, layout)
DEFINE_KEEP(Buffer, buffer)
DEFINE_KEEP(ComputePipeline, compute_pipeline)
DEFINE_KEEP(PipelineLayout, pipeline_layout)
DEFINE_KEEP(RenderBundle, bundle)
DEFINE_KEEP(RenderPipeline, render_pipeline)
DEFINE_KEEP(Sampler, sampler)
DEFINE_KEEP(Texture, texture)
DEFINE_KEEP(TextureView, view)

extern Gpu gpu;

// Resources

WGPUBuffer buffer_new(WGPUBufferUsage usage, const void *contents, size_t size);
WGPUBuffer *item_buffers_new(WGPUBufferUsage usage, uint32_t count, uint32_t salt);
// Gives a sampled texture the colour of `item` in its first texel.
void texture_paint(WGPUTexture texture, Item item);
WGPUTextureView painted_view_new(Item item);
WGPUSampler sampler_create(float lod_max_clamp);

// Binding

// `kinds` has a letter for each binding: u uniform, d dynamic uniform, r read-only storage,
// w writable storage, t texture, s sampler. Buffers are visible to `stage`; the rest to fragments.
WGPUBindGroupLayout layout_create(const char *kinds, WGPUShaderStage stage, uint32_t first_binding);
WGPUBindGroupLayout layout_new(const char *kinds, WGPUShaderStage stage);
WGPUPipelineLayout pipeline_layout_new(const WGPUBindGroupLayout *layouts, size_t count);
// `resources` are those of `kinds`, in order. Buffers are bound whole, but dynamic ones by item.
WGPUBindGroup group_create(WGPUBindGroupLayout layout, const char *kinds, void *const *resources);

// Drawing

typedef struct {
    WGPUTexture target;
    WGPUTextureView view;
    WGPUBuffer view_uniform, readback;
    WGPUBindGroupLayout layout;         // of group 0: an item, then `view_uniform`
    WGPUPipelineLayout pipeline_layout; // that group alone
    WGPURenderPipeline pipeline;
    WGPUCommandEncoder encoder; // of the open frame
    Image expected;
} Scene;

WGPUBuffer view_uniform_new(void);

// `kinds` are those of group 0, and start with the item and the view.
Scene *scene_new(const char *kinds, DrawShader additions);
// A shader with vertex parameters gets one buffer, with an item for each instance.
WGPURenderPipeline draw_pipeline_create(WGPUPipelineLayout layout, DrawShader additions);
WGPUBindGroup scene_create_group(const Scene *scene, WGPUBuffer item);
WGPUBindGroup *scene_groups_new(const Scene *scene, const WGPUBuffer *items, uint32_t count);

// Opens the scene's encoder and a pass with its pipeline. Frame zero keeps what the target holds.
WGPURenderPassEncoder scene_begin_frame(Scene *scene, uint32_t frame);
// Submits the scene's encoder, reads the target back and compares it with `expected`.
void scene_end_frame(Scene *scene, Run *run);
// A whole frame that draws each group once.
void scene_draw_frame(Scene *scene, Run *run, const WGPUBindGroup *groups, uint32_t count);

static inline void pass_draw_group(WGPURenderPassEncoder pass, WGPUBindGroup group) {
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
}

// Computing

WGPUComputePipeline compute_pipeline_create(WGPUPipelineLayout layout, const char *code,
                                            const char *entry_point);
WGPUComputePassEncoder compute_begin(WGPUCommandEncoder encoder, WGPUComputePipeline pipeline);
void compute_dispatch(WGPUComputePassEncoder pass, WGPUBindGroup group, uint32_t x, uint32_t y);
void compute_end(WGPUComputePassEncoder pass);

// Ends a frame whose result is one word of `source`. `readback` is mappable.
uint32_t frame_read_word(Run *run, WGPUCommandEncoder encoder, WGPUBuffer source, uint64_t offset,
                         WGPUBuffer readback);

extern const Workload binding_workloads[], draw_workloads[], object_workloads[], shader_workloads[],
    transfer_workloads[];
