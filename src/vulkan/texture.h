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
static inline bool vulkan_view_has_handles(WGPUTextureView view) {
    return view->binding_handle || view->attachment_handle || view->slice_handles;
}
void vulkan_view_destroy(WGPUTextureView view);

VkImageUsageFlags vulkan_image_usage(WGPUTextureUsage usage, WGPUTextureFormat format);
// Sets `handle`, `image_aspects` and the allocation, from the other members.
bool vulkan_texture_create(Error *error, WGPUTexture texture);
// Under the queue lock, or at the last release. Does nothing the second time.
void vulkan_texture_destroy(WGPUTexture texture);

// The descriptor is valid and has its defaults resolved.
bool vulkan_sampler_create(Error *error, WGPUSampler sampler,
                           const WGPUSamplerDescriptor *descriptor);
void vulkan_sampler_destroy(WGPUSampler sampler);

// WebGPU lists the functions in Vulkan's order. Undefined becomes "always".
static inline VkCompareOp vulkan_compare_op(WGPUCompareFunction function) {
    return function ? (VkCompareOp)(function - WGPUCompareFunction_Never) : VK_COMPARE_OP_ALWAYS;
}
