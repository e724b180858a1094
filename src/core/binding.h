// Bind groups and their layouts.
//
// All the work is done at creation. Layouts with equal entries share one BindingTable, and are
// compatible when their `identity` is equal, so a draw compares one number for each group.
#pragma once

#include "core/resource.h"

typedef enum {
    BINDING_UNIFORM_BUFFER,
    BINDING_STORAGE_BUFFER,
    BINDING_READ_ONLY_STORAGE_BUFFER,
    BINDING_SAMPLER,
    BINDING_TEXTURE,
    BINDING_STORAGE_TEXTURE,
    BINDING_EXTERNAL_TEXTURE,
} BindingKind;

static inline bool binding_kind_is_buffer(BindingKind kind) {
    return kind <= BINDING_READ_ONLY_STORAGE_BUFFER;
}

// One entry of a layout. It has no padding, and members that its kind lacks are zero, so slots
// are hashed and compared as bytes.
typedef struct {
    uint64_t min_size;
    uint16_t binding;
    uint16_t format; // WGPUTextureFormat of a storage texture
    uint8_t kind;    // BindingKind
    uint8_t visibility;
    uint8_t type;      // the sampler's binding type, the sample type or the storage access
    uint8_t dimension; // WGPUTextureViewDimension
    bool is_dynamic, is_multisampled, is_writable;
    uint8_t unused[5];
} BindingSlot;

typedef struct {
    VkDescriptorSet set;
    Serial serial; // after which the GPU is done with it
} RetiredSet;

// A slot's index is its Vulkan binding number. Dynamic buffers come first, and each of the two
// parts is in order of WebGPU binding number, which is the order of dynamic offsets too.
typedef struct BindingTable {
    uint32_t references; // guarded by the device's `binding_tables.lock`
    uint32_t slot_count, dynamic_count;
    bool has_writable;
    uint64_t hash, identity;
    uint32_t binding_limit;
    uint16_t *slot_by_binding; // below `binding_limit`: the slot's index, or NO_SLOT

    SpinLock lock;             // guards this paragraph
    WGPUBindGroup spare_group; // a list of freed blocks
    Arena group_memory;
    ARRAY(RetiredSet) retired_sets; // in order of serial
    uint32_t set_generation;        // sets of another generation are gone; changed under both locks

    // See src/vulkan/descriptor.c. `set_layout` never changes; the rest is under the queue lock.
    VkDescriptorSetLayout set_layout;
    VkDescriptorUpdateTemplate update_template;
    ARRAY(VkDescriptorSet) free_sets;
    ARRAY(VkDescriptorPool) pools;
    uint32_t set_count, pool_room;

    BindingSlot slots[];
} BindingTable;

enum { NO_SLOT = UINT16_MAX };

static inline uint32_t binding_table_find(const BindingTable *table, uint32_t binding) {
    return binding < table->binding_limit ? table->slot_by_binding[binding] : NO_SLOT;
}

struct WGPUBindGroupLayoutImpl {
    Object object;
    BindingTable *table;
    uint64_t identity;
    // Where an automatic layout came from, for messages. NULL for an explicit one.
    struct LayoutOrigin *origin;
    uint32_t origin_group;
};

struct WGPUPipelineLayoutImpl {
    Object object;
    uint32_t group_mask; // the groups that have entries
    bool has_writable;
    uint32_t immediate_size;
    WGPUBindGroupLayout groups[MAX_BIND_GROUPS]; // NULL outside `group_mask`
    BindingTable *empty_table;                   // stands in the holes, if there are any
    atomic_bool was_hinted_at;
    VkPipelineLayout handle;
};

typedef struct {
    union {
        Object *object;
        WGPUBuffer buffer;
        WGPUTextureView view;
        WGPUSampler sampler;
    };
    uint64_t offset, size; // of a buffer
} BoundResource;

// One pooled block. What each bind and draw reads comes first.
struct WGPUBindGroupImpl {
    Object object;
    uint64_t layout_identity;
    uint8_t dynamic_count;
    bool has_storage; // holds a resource that shaders can write, through this group or another
    bool has_writable;
    bool repeats_storage;       // holds such a resource twice, once writable
    uint32_t attachable_filter; // the texture_filter_bit of each that can be an attachment
    uint32_t whole_slots;       // of the first 32, those whose size was given as WGPU_WHOLE_SIZE
    // Queue lock.
    uint32_t set_generation;
    VkDescriptorSet set;
    uint64_t checked_epoch; // the queue's resource_epoch when it was last found fit to submit

    WGPUBindGroupLayout layout;
    // See src/api/group_pool.c.
    uint32_t hash, era;
    WGPUBindGroup next, older, newer;
    WGPUBindGroup *link;       // what points to it in its bucket, if it is in one
    BoundResource resources[]; // by slot
};

// The buffer or texture behind a binding. NULL for a sampler.
static inline Resource *bound_resource_get(const BindingSlot *slot, const BoundResource *bound) {
    if (binding_kind_is_buffer(slot->kind)) return &bound->buffer->resource;
    return slot->kind == BINDING_SAMPLER ? NULL : &bound->view->texture->resource;
}
