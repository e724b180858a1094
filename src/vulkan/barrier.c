// All synchronisation within the queue.
//
// Every barrier is a global one, from the domain of the last operation to that of the next, so
// barriers chain, and each covers all the work before it. One is needed when:
//
// - the domain changes. This alone orders the resources that only copies can write, such as
//   uniform buffers and sampled textures, so passes need not declare those at all;
// - an operation reads what another wrote since the last barrier, or writes what another touched.
//   A resource carries the numbers of the operations that last read and wrote it, so the test is
//   two comparisons, and independent dispatches or copies overlap. A render pass may hold thousands
//   of groups, so it declares its attachments, and all its storage as one resource;
// - an image changes layout. Each has a resting layout, which descriptors name. An operation that
//   needs another one displaces some subresources, and the next barrier puts them back, unless
//   the next operation wants them displaced too.
#include "vulkan/recorder.h"
#include "vulkan/texture.h"

#include <string.h>

typedef struct {
    VkPipelineStageFlags2 stages;
    VkAccessFlags2 reads, writes;
} Scope;

static Scope domain_scope(Domain domain) {
    const VkAccessFlags2 shader_reads = VK_ACCESS_2_UNIFORM_READ_BIT | VK_ACCESS_2_SHADER_READ_BIT;
    switch (domain) {
    case DOMAIN_IDLE: return (Scope){VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, 0, 0};
    case DOMAIN_TRANSFER:
        return (Scope){VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_READ_BIT,
                       VK_ACCESS_2_TRANSFER_WRITE_BIT};
    case DOMAIN_INDIRECT_COMPUTE:
        return (Scope){
            VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT | VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
            shader_reads | VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT, VK_ACCESS_2_SHADER_WRITE_BIT};
    case DOMAIN_RENDER:
        return (Scope){VK_PIPELINE_STAGE_2_ALL_GRAPHICS_BIT,
                       shader_reads | VK_ACCESS_2_INDIRECT_COMMAND_READ_BIT |
                           VK_ACCESS_2_INDEX_READ_BIT | VK_ACCESS_2_VERTEX_ATTRIBUTE_READ_BIT |
                           VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT |
                           VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT,
                       VK_ACCESS_2_SHADER_WRITE_BIT | VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT |
                           VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT};
    default:
        return (Scope){VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, shader_reads,
                       VK_ACCESS_2_SHADER_WRITE_BIT};
    }
}

static bool displacements_match(const Displacement *a, const Displacement *b) {
    Subresources x = a->subresources, y = b->subresources;
    return a->image == b->image && x.aspects == y.aspects && x.base_level == y.base_level &&
           x.level_count == y.level_count && x.base_layer == y.base_layer &&
           x.layer_count == y.layer_count;
}

VkImageLayout barrier_declare_texture(Barriers *barriers, WGPUTexture texture,
                                      Subresources subresources, VkImageLayout layout,
                                      bool is_write) {
    barrier_declare(barriers, &texture->resource, is_write);
    Displacement wanted = {.image = texture->handle,
                           .subresources = subresources,
                           .is_3d = texture->dimension == WGPUTextureDimension_3D,
                           .layout = layout,
                           .resting = texture_resting_layout(texture)};
    if (UNLIKELY(!texture->has_layout)) {
        // A new image is one that is displaced as a whole.
        Displacement *whole = &barriers->displaced.items[barriers->displaced.count++];
        *whole = wanted;
        whole->layout = VK_IMAGE_LAYOUT_UNDEFINED;
        whole->subresources = (Subresources){.aspects = (uint8_t)texture->image_aspects,
                                             .level_count = (uint8_t)texture->level_count,
                                             .layer_count = (uint16_t)texture_layer_count(texture)};
        texture->has_layout = true;
    }
    if (wanted.resting == VK_IMAGE_LAYOUT_GENERAL || wanted.resting == layout)
        return wanted.resting;
    // Slices of a 3D texture share a subresource.
    for (uint32_t i = 0; i < barriers->wanted.count; i++)
        if (displacements_match(&barriers->wanted.items[i], &wanted)) return layout;
    barriers->wanted.items[barriers->wanted.count++] = wanted;
    return layout;
}

typedef struct {
    VkMemoryBarrier2 memory, host;
    VkImageMemoryBarrier2 images[2 * MAX_DISPLACEMENTS];
    uint32_t image_count;
} Batch;

static void batch_begin(Batch *batch, Scope from, Scope to) {
    batch->memory = (VkMemoryBarrier2){
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
        .srcStageMask = from.stages,
        .srcAccessMask = from.writes,
        .dstStageMask = to.stages,
        .dstAccessMask = to.reads | to.writes,
    };
    batch->host = (VkMemoryBarrier2){0};
    batch->image_count = 0;
}

static void batch_transition(Batch *batch, const Displacement *moved, VkImageLayout from,
                             VkImageLayout to) {
    if (from == to) return;
    Subresources part = moved->subresources;
    batch->images[batch->image_count++] = (VkImageMemoryBarrier2){
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
        .srcStageMask = batch->memory.srcStageMask,
        .srcAccessMask = batch->memory.srcAccessMask,
        .dstStageMask = batch->memory.dstStageMask,
        .dstAccessMask = batch->memory.dstAccessMask,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = moved->image,
        .subresourceRange = {part.aspects, part.base_level, part.level_count, part.base_layer,
                             moved->is_3d ? VK_REMAINING_ARRAY_LAYERS : part.layer_count},
    };
}

static void batch_write(const DeviceFunctions *vk, VkCommandBuffer commands, const Batch *batch) {
    vk->CmdPipelineBarrier2(commands,
                            &(VkDependencyInfo){
                                .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                .memoryBarrierCount = batch->host.srcStageMask ? 2 : 1,
                                .pMemoryBarriers = (VkMemoryBarrier2[]){batch->memory, batch->host},
                                .imageMemoryBarrierCount = batch->image_count,
                                .pImageMemoryBarriers = batch->images,
                            });
}

void barrier_between_dispatches(const DeviceFunctions *vk, VkCommandBuffer commands) {
    Batch batch;
    batch_begin(&batch, domain_scope(DOMAIN_COMPUTE), domain_scope(DOMAIN_COMPUTE));
    batch_write(vk, commands, &batch);
}

static void batch_record(Recorder *recorder, const Batch *batch) {
    batch_write(recorder->vk, recorder->commands, batch);
    recorder->barriers.count++;
    recorder->barriers.last_barrier = recorder->barriers.operation;
}

// Lets a pass start its shaders while the one before still writes the attachments that they share.
// It settles nothing else, so it does not count as the last barrier.
static void barrier_order_attachments(Recorder *recorder) {
    const Scope attachments = {
        VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT |
            VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT,
        VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT,
        VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT};
    uint64_t last_barrier = recorder->barriers.last_barrier;
    Batch batch;
    batch_begin(&batch, attachments, attachments);
    batch_record(recorder, &batch);
    recorder->barriers.last_barrier = last_barrier;
}

void barrier_record(Recorder *recorder, Domain domain) {
    Barriers *barriers = &recorder->barriers;
    Displacements *displaced = &barriers->displaced, *wanted = &barriers->wanted;
    Scope to = domain_scope(domain);
    Batch batch;
    batch_begin(&batch, domain_scope(barriers->domain), to);

    VkImageLayout current[MAX_DISPLACEMENTS];
    for (uint32_t i = 0; i < wanted->count; i++) current[i] = wanted->items[i].resting;
    bool moves_twice = false;
    for (uint32_t i = 0; i < displaced->count; i++) {
        const Displacement *away = &displaced->items[i];
        bool is_wanted = false;
        for (uint32_t j = 0; j < wanted->count; j++) {
            const Displacement *next = &wanted->items[j];
            if (displacements_match(away, next)) {
                current[j] = away->layout;
                is_wanted = true;
            } else if (away->image == next->image) {
                moves_twice |= subresources_overlap(away->subresources, next->subresources);
            }
        }
        if (!is_wanted) batch_transition(&batch, away, away->layout, away->resting);
    }
    // Transitions within one barrier have no order.
    if (moves_twice) {
        batch_record(recorder, &batch);
        batch_begin(&batch, to, to);
    }
    for (uint32_t i = 0; i < wanted->count; i++)
        batch_transition(&batch, &wanted->items[i], current[i], wanted->items[i].layout);
    bool changes_domain = domain != barriers->domain || domain == DOMAIN_KERNEL;
    if (batch.image_count || (changes_domain && barriers->domain != DOMAIN_IDLE))
        batch_record(recorder, &batch);
    else if (barriers->is_attachment_hazard)
        barrier_order_attachments(recorder);
    else if (barriers->has_hazard)
        batch_record(recorder, &batch);

    memcpy(displaced->items, wanted->items, wanted->count * sizeof *wanted->items);
    displaced->count = wanted->count;
    wanted->count = 0;
    barriers->has_hazard = barriers->is_attachment_hazard = false;
    barriers->domain = domain;
}

void barrier_begin_idle(Barriers *barriers) {
    barriers->domain = DOMAIN_IDLE;
    barriers->last_barrier = barriers->operation;
}

void barrier_conclude(Recorder *recorder, bool for_host) {
    Barriers *barriers = &recorder->barriers;
    Displacements *displaced = &barriers->displaced;
    if (!displaced->count && !for_host) return;
    Scope scope = domain_scope(barriers->domain);
    Batch batch;
    batch_begin(&batch, scope, scope);
    for (const Displacement *away = displaced->items; away < displaced->items + displaced->count;
         away++)
        batch_transition(&batch, away, away->layout, away->resting);
    displaced->count = 0;
    if (for_host)
        batch.host = (VkMemoryBarrier2){
            .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
            .srcStageMask = VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT,
            .srcAccessMask = VK_ACCESS_2_TRANSFER_WRITE_BIT,
            .dstStageMask = VK_PIPELINE_STAGE_2_HOST_BIT,
            .dstAccessMask = VK_ACCESS_2_HOST_READ_BIT,
        };
    batch_record(recorder, &batch);
}
