// The command list that encoders write and a submit replays.
//
// Commands are validated before they are appended and name objects, never Vulkan handles, since a
// resource may be destroyed before the submit. The list holds a reference to each object it names.
#pragma once

#include "core/pipeline.h"

typedef enum {
    // Outside passes.
    COMMAND_BEGIN_COMPUTE_PASS,
    COMMAND_BEGIN_RENDER_PASS,
    COMMAND_CLEAR_BUFFER,
    COMMAND_COPY_BUFFER_TO_BUFFER,
    COMMAND_COPY_BUFFER_TO_TEXTURE,
    COMMAND_COPY_TEXTURE_TO_BUFFER,
    COMMAND_COPY_TEXTURE_TO_TEXTURE,
    COMMAND_RESOLVE_QUERY_SET,
    // Anywhere.
    COMMAND_WRITE_TIMESTAMP,
    COMMAND_PUSH_DEBUG_GROUP,
    COMMAND_POP_DEBUG_GROUP,
    COMMAND_INSERT_DEBUG_MARKER,
    // In passes and bundles.
    COMMAND_SET_PIPELINE,
    COMMAND_SET_BIND_GROUP,
    COMMAND_SET_IMMEDIATES,
    COMMAND_DISPATCH,
    COMMAND_DISPATCH_INDIRECT,
    COMMAND_SET_VERTEX_BUFFER,
    COMMAND_SET_INDEX_BUFFER,
    COMMAND_DRAW,
    COMMAND_DRAW_INDEXED,
    COMMAND_DRAW_INDIRECT,
    COMMAND_DRAW_INDEXED_INDIRECT,
    COMMAND_SET_VIEWPORT,
    COMMAND_SET_SCISSOR,
    COMMAND_SET_BLEND_CONSTANT,
    COMMAND_SET_STENCIL_REFERENCE,
    COMMAND_BEGIN_OCCLUSION_QUERY,
    COMMAND_END_OCCLUSION_QUERY,
    COMMAND_EXECUTE_BUNDLE,
    // Closes a pass, a bundle or the list.
    COMMAND_END,
    COMMAND_TYPE_COUNT,
} CommandType;

enum { COMMAND_ALIGNMENT = 8, MAX_COMMAND_SIZE = 1024 };

// Starts every command. Those with no struct below are this alone.
typedef struct {
    uint8_t type;
    uint8_t index; // a group's index, a vertex buffer's slot, or an index format
    uint16_t size;
} Command;

static inline Command *command_next(const Command *command) {
    return (Command *)((const char *)command + command->size);
}

typedef struct {
    Command header;
    Pipeline *pipeline;
} SetPipeline;

typedef struct {
    Command header;
    uint32_t offset_count;
    WGPUBindGroup group;
    VkDescriptorSet set; // noted by replay, so that its helper threads need not load the group
    uint32_t offsets[];
} SetBindGroup;

typedef struct {
    Command header;
    uint16_t offset, size;
    uint8_t data[];
} SetImmediates;

// Also sets a vertex or index buffer, and gives an indirect dispatch its counts.
typedef struct {
    Command header;
    WGPUBuffer buffer;
    uint64_t offset, size;
} BufferRange;

typedef struct {
    Command header;
    uint32_t x, y, z;
    bool needs_barrier; // noted by replay
} Dispatch;

// Indexed or not. The arguments of an indirect draw are in the list's `indirect_draws`.
typedef struct {
    Command header;
    uint32_t count, instance_count, first, first_instance;
    int32_t base_vertex;
} Draw;

typedef struct {
    Command header;
    float x, y, width, height, min_depth, max_depth;
} SetViewport;

typedef struct {
    Command header;
    VkRect2D rectangle;
} SetScissor;

typedef struct {
    Command header;
    float color[4];
} SetBlendConstant;

typedef struct {
    Command header;
    uint32_t reference;
} SetStencilReference;

// Writes a timestamp, or begins or ends an occlusion query.
typedef struct {
    Command header;
    uint32_t index;
    WGPUQuerySet set;
} Query;

typedef struct {
    Command header;
    WGPURenderBundle bundle;
} ExecuteBundle;

typedef struct {
    Command header;
    char label[];
} DebugLabel;

typedef struct {
    Command header;
    WGPUBuffer source, destination;
    uint64_t source_offset, destination_offset, size;
} CopyBuffers;

// One side of a texel copy.
typedef struct {
    WGPUTexture texture;
    uint32_t level;
    WGPUOrigin3D origin;
    VkImageAspectFlags aspects;
} TextureRegion;

static inline Subresources region_subresources(const TextureRegion *region, WGPUExtent3D size) {
    bool is_3d = region->texture->dimension == WGPUTextureDimension_3D;
    return (Subresources){.aspects = (uint8_t)region->aspects,
                          .base_level = (uint8_t)region->level,
                          .level_count = 1,
                          .base_layer = is_3d ? 0 : (uint16_t)region->origin.z,
                          .layer_count = is_3d ? 1 : (uint16_t)size.depthOrArrayLayers};
}

// How the blocks of a copy lie in linear memory, with the defaults filled in.
typedef struct {
    uint64_t offset;
    uint32_t bytes_per_row, rows_per_image;
    uint32_t block_size;
    uint32_t row_size, row_count; // of the copy's own blocks, in each image
    uint64_t size;                // from `offset` to the end of the last row
} LinearLayout;

// In either direction.
typedef struct {
    Command header;
    WGPUExtent3D size;
    WGPUBuffer buffer;
    LinearLayout layout;
    TextureRegion region;
} CopyTexels;

typedef struct {
    Command header;
    WGPUExtent3D size;
    TextureRegion source, destination;
} CopyTextures;

typedef struct {
    Command header;
    uint32_t first, count;
    WGPUQuerySet set;
    WGPUBuffer destination;
    uint64_t offset;
} ResolveQuerySet;

// One aspect of one view. An attachment that has no load operation is read-only.
typedef struct {
    WGPUTextureView view, resolve_target;
    uint32_t depth_slice;
    uint8_t aspect;            // a VkImageAspectFlagBits
    uint8_t load_op, store_op; // WGPULoadOp and WGPUStoreOp
    uint8_t slot;              // of a colour attachment
    VkClearValue clear_value;
} Attachment;

static inline Subresources attachment_subresources(const Attachment *attachment) {
    Subresources subresources = attachment->view->subresources;
    subresources.aspects = attachment->aspect;
    return subresources;
}

enum { MAX_ATTACHMENTS = MAX_COLOR_ATTACHMENTS + 2 };

// A run of one of the list's arrays.
typedef struct {
    uint32_t begin, end;
} Run;

// Whether a usage scope touches, and writes, any resource that has storage usage.
typedef struct {
    bool is_used, is_written;
} StorageUse;

// Says all that must happen before the pass begins. The runs are filled in when it ends.
typedef struct {
    Command header;
    VkExtent2D extent;
    RenderLayout layout;
    uint32_t attachment_count;
    Run uses, indirect_draws, occlusion_queries;
    StorageUse storage;
    uint64_t draw_count, bind_count; // those of its bundles included
    WGPUQuerySet occlusion_set;
    Attachment attachments[];
} BeginRenderPass;

// Continues BindingKind.
enum { USE_VERTEX = BINDING_EXTERNAL_TEXTURE + 1, USE_INDEX, USE_INDIRECT };

// A resource in a usage scope. Only those that could conflict or need zeroing are listed.
typedef struct {
    Resource *resource;
    Subresources subresources; // for a buffer, those of a texture with just one
    uint8_t kind;
    bool is_writable;
} Use;

typedef struct {
    WGPUBuffer buffer;
    uint64_t offset;
    bool is_indexed;
    uint32_t index_count; // that the index buffer holds
    uint32_t index_base;  // how many lie before its bound part
} IndirectDraw;

enum { RECENT_OBJECT_COUNT = 32 };

typedef struct CommandList {
    char *cursor, *end, *commands;
    uint64_t identity;
    bool is_exhausted; // memory ran out, so the list is incomplete
    bool has_labels;   // or a bundle that it executes has
    ARRAY(Object *) objects;
    ARRAY(Use) uses;
    ARRAY(IndirectDraw) indirect_draws;
    ARRAY(uint32_t) occlusion_queries;
    // Of the scope that is being encoded, or of the bundle.
    StorageUse storage;
    ARRAY(WGPUBindGroup) storage_groups; // not listed in `uses` unless something is written
    struct CommandList *next;
    const Object *recent[RECENT_OBJECT_COUNT]; // some of `objects`, by address
} CommandList;

struct WGPUCommandBufferImpl {
    Object object;
    CommandList *list; // queue lock; NULL once submitted
};

struct WGPURenderBundleImpl {
    Object object;
    CommandList *list;
    RenderLayout layout;
    bool is_depth_read_only, is_stencil_read_only;
    uint64_t draw_count, bind_count;
    uint64_t checked_epoch; // as for a bind group
    // Queue lock. See src/vulkan/bundle.c.
    struct BundleRecording *recording;
    uint32_t misses; // uses in a row that the recording did not suit
};
