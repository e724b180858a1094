#include "vulkan/rendering.h"

#include "vulkan/clear.h"
#include "vulkan/texture.h"

enum { DEPTH = MAX_COLOR_ATTACHMENTS, STENCIL };

static VkRenderingAttachmentInfo *attachment_info(Rendering *rendering,
                                                  const Attachment *attachment) {
    return &rendering->attachments[attachment->aspect == VK_IMAGE_ASPECT_DEPTH_BIT ? DEPTH
                                   : attachment->aspect == VK_IMAGE_ASPECT_STENCIL_BIT
                                       ? STENCIL
                                       : attachment->slot];
}

static uint8_t *view_initialized_aspects(WGPUTextureView view) {
    return texture_initialized_aspects(view->texture, view->subresources.base_level,
                                       view->subresources.base_layer);
}

// Its slices share a subresource, so one of them cannot be zeroed lazily.
static bool view_is_slice(WGPUTextureView view) {
    return view->dimension == WGPUTextureViewDimension_3D &&
           !(view->usage & WGPUTextureUsage_TransientAttachment);
}

// Bind groups check their resources only once, so what they hold must stay initialised.
static bool attachment_is_zeroed_after(const Attachment *attachment) {
    return attachment->store_op == WGPUStoreOp_Discard &&
           (attachment->view->texture->resource.is_bound || view_is_slice(attachment->view));
}

static bool attachment_is_resolved_after(const Attachment *attachment) {
    WGPUTextureView target = attachment->resolve_target;
    return target && target->subresources.base_layer &&
           target->object.device->physical->has_resolve_layer_fault;
}

static void attachment_resolve(Recorder *recorder, const Attachment *attachment) {
    WGPUTextureView views[] = {attachment->view, attachment->resolve_target};
    VkImageLayout layouts[] = {VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                               VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL};
    VkImageSubresourceLayers layers[2];
    for (int i = 0; i < 2; i++) {
        Subresources part = views[i]->subresources;
        layouts[i] =
            barrier_declare_texture(&recorder->barriers, views[i]->texture, part, layouts[i], i);
        layers[i] = (VkImageSubresourceLayers){part.aspects, part.base_level, part.base_layer, 1};
    }
    barrier_issue(recorder, DOMAIN_TRANSFER);
    WGPUExtent3D size = views[0]->texture->size;
    VkImageResolve region = {.srcSubresource = layers[0],
                             .dstSubresource = layers[1],
                             .extent = {size.width, size.height, 1}};
    recorder->vk->CmdResolveImage(recorder->commands, views[0]->texture->handle, layouts[0],
                                  views[1]->texture->handle, layouts[1], 1, &region);
}

static bool attachment_prepare(Recorder *recorder, Rendering *rendering,
                               const Attachment *attachment) {
    WGPUTextureView view = attachment->view, target = attachment->resolve_target;
    if ((!attachment->load_op || view_is_slice(view)) &&
        !texture_initialize(recorder, view->texture, attachment_subresources(attachment)))
        return false;
    uint8_t *initialized = view_initialized_aspects(view);
    bool is_cleared = attachment->load_op == WGPULoadOp_Clear;
    bool is_stored = attachment->store_op == WGPUStoreOp_Store || rendering->may_resume ||
                     attachment_is_resolved_after(attachment);
    VkRenderingAttachmentInfo *info = attachment_info(rendering, attachment);
    *info = (VkRenderingAttachmentInfo){
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = vulkan_view_for_attachment(view, attachment->depth_slice),
        .loadOp = !is_cleared && (*initialized & attachment->aspect) ? VK_ATTACHMENT_LOAD_OP_LOAD
                                                                     : VK_ATTACHMENT_LOAD_OP_CLEAR,
        .storeOp = !attachment->store_op ? VK_ATTACHMENT_STORE_OP_NONE
                   : is_stored           ? VK_ATTACHMENT_STORE_OP_STORE
                                         : VK_ATTACHMENT_STORE_OP_DONT_CARE,
    };
    if (is_cleared) info->clearValue = attachment->clear_value;
    if (attachment->store_op == WGPUStoreOp_Discard && !attachment_is_zeroed_after(attachment))
        *initialized &= ~attachment->aspect;
    else
        *initialized |= attachment->aspect;
    if (target) *view_initialized_aspects(target) = VK_IMAGE_ASPECT_COLOR_BIT;
    if (target && !attachment_is_resolved_after(attachment)) {
        info->resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
        info->resolveImageView = vulkan_view_for_attachment(target, 0);
    }

    if (attachment->aspect == VK_IMAGE_ASPECT_COLOR_BIT) {
        // Colour attachments come in order of slot, and those between are holes.
        for (uint32_t hole = rendering->info.colorAttachmentCount; hole < attachment->slot; hole++)
            rendering->attachments[hole] = (VkRenderingAttachmentInfo){.sType = info->sType};
        rendering->info.colorAttachmentCount = attachment->slot + 1;
    } else if (attachment->aspect == VK_IMAGE_ASPECT_DEPTH_BIT) {
        rendering->info.pDepthAttachment = info;
    } else {
        rendering->info.pStencilAttachment = info;
    }
    return info->imageView && (!info->resolveMode || info->resolveImageView);
}

bool rendering_prepare(Recorder *recorder, Rendering *rendering, const BeginRenderPass *pass,
                       bool may_resume) {
    rendering->pass = pass;
    rendering->may_resume = may_resume;
    rendering->info = (VkRenderingInfo){
        .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
        .renderArea.extent = pass->extent,
        .layerCount = 1,
        .pColorAttachments = rendering->attachments,
    };
    for (uint32_t i = 0; i < pass->attachment_count; i++)
        if (!attachment_prepare(recorder, rendering, &pass->attachments[i])) return false;
    return true;
}

static VkImageLayout view_declare(Recorder *recorder, WGPUTextureView view, uint8_t aspects,
                                  bool is_write) {
    Subresources subresources = view->subresources;
    subresources.aspects = aspects;
    // A read-only attachment stays at rest, where shaders may sample it too.
    VkImageLayout layout =
        is_write ? VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL : texture_resting_layout(view->texture);
    return barrier_declare_texture(&recorder->barriers, view->texture, subresources, layout,
                                   is_write);
}

void rendering_begin(Recorder *recorder, Rendering *rendering) {
    const BeginRenderPass *pass = rendering->pass;
    Barriers *barriers = &recorder->barriers;
    if (pass->storage.is_used)
        barrier_declare(barriers, &barriers->storage, pass->storage.is_written);
    bool has_shader_hazard = barriers->has_hazard;
    const Attachment *end = pass->attachments + pass->attachment_count;
    for (const Attachment *attachment = pass->attachments; attachment < end; attachment++) {
        // Depth and stencil move together when they are used alike.
        uint8_t aspects = attachment->aspect;
        if (rendering->info.pDepthAttachment && rendering->info.pStencilAttachment &&
            aspects != VK_IMAGE_ASPECT_COLOR_BIT && !end[-1].load_op == !end[-2].load_op)
            aspects = VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
        VkRenderingAttachmentInfo *info = attachment_info(rendering, attachment);
        info->imageLayout = view_declare(recorder, attachment->view, aspects, attachment->load_op);
        if (info->resolveImageView)
            info->resolveImageLayout =
                view_declare(recorder, attachment->resolve_target, aspects, true);
    }
    barriers->is_attachment_hazard = barriers->has_hazard && !has_shader_hazard;
    barrier_issue(recorder, DOMAIN_RENDER);
    recorder->vk->CmdBeginRendering(recorder->commands, &rendering->info);
    recorder->work += PASS_WORK;
    for (const Attachment *attachment = pass->attachments; attachment < end; attachment++)
        attachment_info(rendering, attachment)->loadOp = VK_ATTACHMENT_LOAD_OP_LOAD;
}

void rendering_end(Recorder *recorder, Rendering *rendering) {
    recorder->vk->CmdEndRendering(recorder->commands);
    bool needs_zeroing = false;
    for (uint32_t i = 0; i < rendering->pass->attachment_count; i++) {
        const Attachment *attachment = &rendering->pass->attachments[i];
        VkRenderingAttachmentInfo *info = attachment_info(rendering, attachment);
        info->resolveMode = VK_RESOLVE_MODE_NONE;
        info->resolveImageView = VK_NULL_HANDLE;
        if (attachment_is_resolved_after(attachment)) attachment_resolve(recorder, attachment);
        if (!attachment_is_zeroed_after(attachment)) continue;
        info->loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR;
        info->storeOp = VK_ATTACHMENT_STORE_OP_STORE;
        info->clearValue = (VkClearValue){{{0}}};
        needs_zeroing = true;
    }
    if (!needs_zeroing) return;
    rendering->info.flags = 0;
    rendering_begin(recorder, rendering);
    recorder->vk->CmdEndRendering(recorder->commands);
}
