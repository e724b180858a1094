// What the actions of a program share.
#pragma once

#include "base/common.h"
#include "core/format.h"
#include "program.h"

#include <string.h>

#define STRING(text) ((WGPUStringView){text, WGPU_STRLEN})

enum { POOL_SIZE = 8, MAX_ENTRIES = 4, MAX_GROUPS = 3, MAX_COLORS = 3, DATA_SIZE = 1 << 20 };

// Indirect arguments are kept apart from other buffers, so that no draw takes minutes.
typedef enum {
    BUFFERS,
    ARGUMENTS,
    TEXTURES,
    QUERY_SETS,
    COMMAND_BUFFERS,
    BUNDLES,
    OTHERS,
    POOL_COUNT,
} Pool;

typedef struct {
    WGPUTextureFormat colors[MAX_COLORS], depth_stencil;
    WGPUBool is_multisampled, is_depth_read_only, is_stencil_read_only;
} Targets;

typedef struct {
    WGPUBindGroupLayoutEntry entries[MAX_ENTRIES];
    size_t count;
    WGPUBindGroupLayout handle;
    WGPUBindGroup group;
} Layout;

typedef struct {
    void *handle;
    Targets targets; // zero for compute
    Layout layouts[MAX_GROUPS];
    uint32_t buffer_count, immediate_size;
    WGPUIndexFormat index_format;
} Shader;

typedef struct {
    const char *cursor, *end; // the choices left in this line
    Outcome outcome;
    WGPUInstance instance;
    WGPUDevice device;
    WGPUQueue queue;
    _Atomic int callbacks_due;

    void *pools[POOL_COUNT][POOL_SIZE]; // newest first
    Layout layouts[POOL_SIZE];
    Shader shaders[POOL_SIZE];
    Targets targets, bundle_targets[POOL_SIZE];

    WGPUCommandEncoder encoder;
    WGPUComputePassEncoder compute;
    WGPURenderPassEncoder render;
    WGPURenderBundleEncoder bundle;
    uint32_t debug_depth, next_query;
    bool has_occlusion_set;
    bool wants_new; // the next resource is not to be reused, since it would probably conflict
} Program;

extern Program program;
extern char program_data[DATA_SIZE];

uint32_t choose(uint32_t count);
#define ONE_OF(...) \
    ((const uint64_t[]){__VA_ARGS__}[choose(sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))])
// Whether the next argument is to be spoiled.
bool is_spoiled(void);
// `right`, unless it is spoiled.
uint64_t usually(uint64_t right);
// Any member of the pool, or NULL.
void *pool_choose(Pool pool);
// Takes over the reference, and releases the oldest member.
void *pool_add(Pool pool, void *object);
void release(void *object);

// These reuse an object that suits, or make one.
WGPUBuffer buffer_for(WGPUBufferUsage usage, uint64_t size);
WGPUBuffer arguments_for_call(void);
// Zero in a member of `wanted` means any value.
WGPUTexture texture_for(WGPUTextureDescriptor wanted);
WGPUTextureView view_for(WGPUTexture texture, WGPUTextureViewDimension dimension,
                         WGPUTextureAspect aspect, WGPUTextureUsage usage);
WGPUQuerySet query_set_for(WGPUQueryType type);
WGPUBindGroup group_for(Layout *layout);
Shader *shader_for(Targets targets);

WGPUTextureFormat format_choose(void);
void layout_release(Layout *layout);
void shader_release(Shader *shader);
void program_end_pass(void);
// Ends any open pass, unless that is spoiled.
WGPUCommandEncoder encoder_between_passes(void);

// clang-format off
#define ACTIONS(X) \
    X(buffer) X(texture) X(layout) X(shader) X(targets) X(write) X(upload) X(map) X(unmap) \
    X(clear) X(copy) X(texels) X(blit) X(resolve) X(timestamp) X(label) X(compute) X(dispatch) \
    X(render) X(draw) X(state) X(occlusion) X(bundle) X(execute) X(finish) X(submit) X(wait) \
    X(scope) X(release) X(destroy) X(lose) X(disguise)
// clang-format on
#define X(name) void act_##name(void);
ACTIONS(X)
#undef X
