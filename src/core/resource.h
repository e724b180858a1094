// Buffers, textures, views, samplers and query sets.
#pragma once

#include "core/format.h"

// What buffers and textures share. Queue lock, `is_storage` aside.
typedef struct Resource {
    Object object;
    bool is_storage; // a shader can write it, so passes must track it
    bool is_destroyed;
    bool is_used;  // the GPU may have work for it
    bool is_bound; // a bind group relies on it being alive and initialised
    // The barrier intervals of its last read and write. See src/vulkan/barrier.c.
    uint64_t read_in, written_in;
    struct Range *allocation;
} Resource;

typedef struct {
    uint64_t begin, end;
    bool is_writable;
} MappedRange;

// Present while a buffer is mapped or about to be.
typedef struct {
    uint64_t begin, end;
    WGPUMapMode mode;
    WGPUFuture pending; // zero once mapped
    char *data;         // byte 0 of the buffer
    // At creation, a buffer that the host cannot reach is mapped through one of these.
    WGPUBuffer staging;
    bool owns_data;
    bool was_device_destroyed; // when it began
    ARRAY(MappedRange) ranges; // handed out so far from a mapping for writing
    uint64_t ranges_end;
} Mapping;

struct WGPUBufferImpl {
    Resource resource;
    uint64_t size;
    WGPUBufferUsage usage;
    // The rest is under the queue lock.
    Mapping *mapping;
    atomic_bool is_initialized; // never reset, so encoders may read it without the lock
    VkBuffer handle;
    uint64_t padded_size;    // of `handle`
    char *host;              // its memory, when the host can reach that
    VkDeviceAddress address; // zero until first needed
    Serial last_copy;        // of the last copy to or from it
    // The span of its writes in the batch that is being gathered. See src/vulkan/upload.c.
    uint64_t gathered_in, gathered_begin, gathered_end;
};

// A 3D texture has one layer.
typedef struct {
    uint8_t aspects; // VkImageAspectFlags
    uint8_t base_level, level_count;
    uint16_t base_layer, layer_count;
} Subresources;

static inline bool subresources_overlap(Subresources a, Subresources b) {
    return (a.aspects & b.aspects) && a.base_level < b.base_level + b.level_count &&
           b.base_level < a.base_level + a.level_count &&
           a.base_layer < b.base_layer + b.layer_count &&
           b.base_layer < a.base_layer + a.layer_count;
}

// A texture's released views. See src/api/view_pool.h.
typedef struct {
    SpinLock lock;
    _Atomic uint32_t count; // may be read without the lock
    uint32_t used_count;    // of the views that are not here
    WGPUTextureView newest;
} KeptViews;

struct WGPUTextureImpl {
    Resource resource;
    WGPUTextureUsage usage;
    WGPUTextureDimension dimension;
    WGPUExtent3D size;
    WGPUTextureFormat format;
    uint32_t level_count, sample_count;
    WGPUTextureFormat other_view_format; // its -srgb twin if viewFormats lists that, or Undefined
    bool is_surface_texture;             // a swapchain owns the image
    KeptViews views;
    VkImage handle;
    VkImageAspectFlags image_aspects; // may hold an aspect that WebGPU's format hides
    bool has_layout;                  // queue lock; false until its first use
    // Queue lock. For each level, then layer: the aspects whose contents are defined.
    uint8_t *initialized;
    uint8_t few_initialized[16]; // holds that for most textures
};

static inline bool resource_is_attachable(const Resource *resource) {
    return resource->object.type == OBJECT_TEXTURE &&
           (((const struct WGPUTextureImpl *)resource)->usage & WGPUTextureUsage_RenderAttachment);
}

// Two sets of textures share none if the unions of these bits do not meet.
static inline uint32_t texture_filter_bit(const void *texture) {
    return 1U << ((uintptr_t)texture * HASH_MULTIPLIER >> 59);
}

static inline uint32_t texture_layer_count(WGPUTexture texture) {
    return texture->dimension == WGPUTextureDimension_3D ? 1 : texture->size.depthOrArrayLayers;
}

// The logical size, which a compressed format's blocks may overhang.
static inline WGPUExtent3D texture_level_size(WGPUTexture texture, uint32_t level) {
    WGPUExtent3D size = texture->size;
    size.width = MAX(size.width >> level, 1U);
    size.height = MAX(size.height >> level, 1U);
    if (texture->dimension == WGPUTextureDimension_3D)
        size.depthOrArrayLayers = MAX(size.depthOrArrayLayers >> level, 1U);
    return size;
}

// A view's descriptor as it was given. It has no padding, so it compares as bytes.
typedef struct {
    WGPUTextureUsage usage;
    uint32_t format, dimension, aspect;
    uint32_t base_level, level_count, base_layer, layer_count;
    uint32_t unused;
} ViewRequest;

// Its members have the descriptor's defaults resolved.
struct WGPUTextureViewImpl {
    Object object;
    WGPUTexture texture;
    WGPUTextureFormat format; // aspect-specific when one aspect of two is selected
    WGPUTextureViewDimension dimension;
    WGPUTextureUsage usage;
    Subresources subresources;
    bool is_swizzled;
    WGPUTextureComponentSwizzle swizzle;
    // Queue lock. See src/vulkan/texture.h.
    VkImageView binding_handle, attachment_handle;
    VkImageView *slice_handles; // of a 3D view
    // See src/api/view_pool.c.
    ViewRequest request;
    bool is_reusable;
    WGPUTextureView older;
};

struct WGPUSamplerImpl {
    Object object;
    bool is_comparison, is_filtering;
    VkSampler handle;
    struct SharedSampler *shared; // owns the handle
};

enum { MAX_QUERY_COUNT = 4096 };

typedef struct {
    uint64_t words[MAX_QUERY_COUNT / 64];
} QueryMask;

static inline bool query_mask_has(const QueryMask *mask, uint32_t index) {
    return mask->words[index / 64] >> (index % 64) & 1;
}

static inline void query_mask_add(QueryMask *mask, uint32_t index) {
    mask->words[index / 64] |= UINT64_C(1) << (index % 64);
}

static inline void query_mask_remove(QueryMask *mask, uint32_t index) {
    mask->words[index / 64] &= ~(UINT64_C(1) << (index % 64));
}

struct WGPUQuerySetImpl {
    Object object;
    WGPUQueryType type;
    uint32_t count;
    // Queue lock.
    bool is_destroyed;
    VkQueryPool handle;
    QueryMask written;
};
