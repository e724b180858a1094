// Images, image views and samplers.
#pragma once

#include "core/resource.h"

// The layout that an image is in between commands, and that descriptors name.
static inline VkImageLayout texture_resting_layout(WGPUTexture texture) {
    if (texture->usage & WGPUTextureUsage_StorageBinding) return VK_IMAGE_LAYOUT_GENERAL;
    if (texture->usage & WGPUTextureUsage_TextureBinding) return VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL;
    if (texture->usage & WGPUTextureUsage_RenderAttachment)
        return VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL;
    return VK_IMAGE_LAYOUT_GENERAL;
}

// Image views are made at first use, under the queue lock, from a texture that is not destroyed.
// On failure these lose the device and return a null handle.
VkImageView vulkan_view_for_binding(WGPUTextureView view);
// `depth_slice` matters only for a 3D view.
VkImageView vulkan_view_for_attachment(WGPUTextureView view, uint32_t depth_slice);
