// Automatic barriers. Queue lock.
//
// An operation (a copy, a dispatch, a whole render pass) first declares what it touches, then
// calls barrier_issue, then records itself.
#pragma once

#include "core/commands.h"

// Where an operation runs. A change of domain always takes a barrier.
typedef enum {
    DOMAIN_IDLE, // not an operation: the host has seen all earlier ones complete
    DOMAIN_TRANSFER,
    DOMAIN_COMPUTE,
    DOMAIN_INDIRECT_COMPUTE, // a dispatch whose counts come from a buffer
    DOMAIN_RENDER,
    DOMAIN_KERNEL, // Sheaf's own shaders, which declare nothing and overlap with nothing
} Domain;

// Subresources that are, or are about to be, away from their resting layout.
typedef struct {
    VkImage image;
    Subresources subresources;
    bool is_3d;
    VkImageLayout layout, resting;
} Displacement;

// Each attachment and resolve target of an operation, with first uses and the operation before.
enum { MAX_DISPLACEMENTS = 4 * MAX_ATTACHMENTS };

typedef struct {
    Displacement items[MAX_DISPLACEMENTS];
    uint32_t count;
} Displacements;

typedef struct {
    uint64_t operation;    // the number of the one that is being declared
    uint64_t last_barrier; // the operation that the last barrier stands before
    bool has_hazard;
    bool is_attachment_hazard; // and no other
    Resource storage;          // stands, between render passes, for all that shaders can write
    Domain domain;
    Displacements displaced, wanted;
    uint64_t count;
} Barriers;

static inline void barrier_declare(Barriers *barriers, Resource *resource, bool is_write) {
    bool is_unsettled = resource->written_in >= barriers->last_barrier &&
                        resource->written_in != barriers->operation;
    if (is_unsettled || (is_write && resource->read_in >= barriers->last_barrier))
        barriers->has_hazard = true;
    *(is_write ? &resource->written_in : &resource->read_in) = barriers->operation;
}

// Also asks for a layout, unless the texture rests in GENERAL. Returns the one it will be in.
VkImageLayout barrier_declare_texture(Barriers *barriers, WGPUTexture texture,
                                      Subresources subresources, VkImageLayout layout,
                                      bool is_write);

// For a recording that starts with the GPU idle, whose first operation waits for nothing.
void barrier_begin_idle(Barriers *barriers);

// In place of barrier_issue, for a dispatch that follows another. Returns whether it needs
// barrier_between_dispatches, which is left for the caller.
static inline bool barrier_settle(Barriers *barriers) {
    bool is_needed = barriers->has_hazard;
    if (is_needed) barriers->last_barrier = barriers->operation;
    barriers->count += is_needed;
    barriers->has_hazard = false;
    barriers->operation++;
    return is_needed;
}
// Touches only `commands`, so any thread may call it.
void barrier_between_dispatches(const DeviceFunctions *vk, VkCommandBuffer commands);

struct Recorder;
void barrier_record(struct Recorder *recorder, Domain domain);
// Leaves every image at rest and, if asked, makes copies visible to the host.
void barrier_conclude(struct Recorder *recorder, bool for_host);
