// What every API object starts with. Each WGPU...Impl struct has an Object as its first member.
#pragma once

#include "base/thread.h"
#include "core/error.h"

// X(name in the API, constant, prefix of its functions)
#define DEVICE_CHILD_TYPES(X)                                            \
    X(BindGroup, BIND_GROUP, bind_group)                                 \
    X(BindGroupLayout, BIND_GROUP_LAYOUT, bind_group_layout)             \
    X(Buffer, BUFFER, buffer)                                            \
    X(CommandBuffer, COMMAND_BUFFER, command_buffer)                     \
    X(CommandEncoder, COMMAND_ENCODER, command_encoder)                  \
    X(ComputePassEncoder, COMPUTE_PASS_ENCODER, compute_pass_encoder)    \
    X(ComputePipeline, COMPUTE_PIPELINE, compute_pipeline)               \
    X(PipelineLayout, PIPELINE_LAYOUT, pipeline_layout)                  \
    X(QuerySet, QUERY_SET, query_set)                                    \
    X(RenderBundle, RENDER_BUNDLE, render_bundle)                        \
    X(RenderBundleEncoder, RENDER_BUNDLE_ENCODER, render_bundle_encoder) \
    X(RenderPassEncoder, RENDER_PASS_ENCODER, render_pass_encoder)       \
    X(RenderPipeline, RENDER_PIPELINE, render_pipeline)                  \
    X(Sampler, SAMPLER, sampler)                                         \
    X(ShaderModule, SHADER_MODULE, shader_module)                        \
    X(Texture, TEXTURE, texture)                                         \
    X(TextureView, TEXTURE_VIEW, texture_view)

#define OBJECT_TYPES(X)             \
    DEVICE_CHILD_TYPES(X)           \
    X(Adapter, ADAPTER, adapter)    \
    X(Device, DEVICE, device)       \
    X(Instance, INSTANCE, instance) \
    X(Queue, QUEUE, queue)          \
    X(Surface, SURFACE, surface)

typedef enum {
#define X(Name, CONSTANT, prefix) OBJECT_##CONSTANT,
    OBJECT_TYPES(X)
#undef X

        DEVICE_CHILD_TYPE_COUNT = OBJECT_ADAPTER,
} ObjectType;

typedef struct Object {
    _Atomic uint32_t references;
    uint8_t type;
    bool is_invalid;     // set before the object is handed out, and never after
    bool is_placeholder; // see object_placeholder
    atomic_bool was_in_group;
    WGPUDevice device; // NULL for an instance, an adapter and a surface
    // The last command list that took a reference. A hint only, since several can be open at once.
    _Atomic uint64_t last_list;
    char *label;
    char *cause; // why it is invalid
} Object;

// Text for a message, returned by value so that it can stand in an argument list.
typedef struct {
    char text[256];
} Phrase;

// Such as `Buffer "vertices"` or `unlabelled Buffer`.
COLD Phrase object_describe(const void *object);
#define NAME(object) (object_describe(object).text)
// The label alone, cut to fit.
Phrase object_label(const void *object);
void object_set_label(void *object, WGPUStringView label);

static inline void *object_retain(void *object) {
    atomic_fetch_add_explicit(&((Object *)object)->references, 1, memory_order_relaxed);
    return object;
}

COLD void object_explain_unusable(Error *error, WGPUDevice device, const Object *object,
                                  const char *role);

// The specification's "valid to use with". `role` names the argument, which may be NULL in error.
static inline bool object_check(Error *error, WGPUDevice device, const void *handle,
                                const char *role) {
    const Object *object = handle;
    if (LIKELY(object && object->device == device && !object->is_invalid)) return true;
    object_explain_unusable(error, device, object, role);
    return false;
}
