#include "vulkan/texture.h"

#include "vulkan/result.h"
#include "vulkan/timeline.h"

static const VkImageType image_types[] = {
    [WGPUTextureDimension_1D] = VK_IMAGE_TYPE_1D,
    [WGPUTextureDimension_2D] = VK_IMAGE_TYPE_2D,
    [WGPUTextureDimension_3D] = VK_IMAGE_TYPE_3D,
};

static const VkImageViewType view_types[] = {
    [WGPUTextureViewDimension_1D] = VK_IMAGE_VIEW_TYPE_1D,
    [WGPUTextureViewDimension_2D] = VK_IMAGE_VIEW_TYPE_2D,
    [WGPUTextureViewDimension_2DArray] = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
    [WGPUTextureViewDimension_Cube] = VK_IMAGE_VIEW_TYPE_CUBE,
    [WGPUTextureViewDimension_CubeArray] = VK_IMAGE_VIEW_TYPE_CUBE_ARRAY,
    [WGPUTextureViewDimension_3D] = VK_IMAGE_VIEW_TYPE_3D,
};

VkImageUsageFlags vulkan_image_usage(WGPUTextureUsage usage, WGPUTextureFormat format) {
    VkImageUsageFlags flags = 0;
    if (usage & WGPUTextureUsage_CopySrc) flags |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    if (usage & WGPUTextureUsage_CopyDst) flags |= VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    if (usage & WGPUTextureUsage_TextureBinding) flags |= VK_IMAGE_USAGE_SAMPLED_BIT;
    if (usage & WGPUTextureUsage_StorageBinding) flags |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (usage & WGPUTextureUsage_TransientAttachment)
        flags |= VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    if (usage & WGPUTextureUsage_RenderAttachment)
        flags |= format_get(format)->aspects == VK_IMAGE_ASPECT_COLOR_BIT
                     ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                     : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    return flags;
}

static VkImageCreateFlags image_flags(WGPUTexture texture) {
    VkImageCreateFlags flags = texture->other_view_format ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT : 0;
    if (texture->size.width == texture->size.height && texture_layer_count(texture) >= 6)
        flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
    if (texture->dimension == WGPUTextureDimension_3D &&
        (texture->usage & WGPUTextureUsage_RenderAttachment))
        flags |= VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT;
    return flags;
}

// Drivers overflow on sizes that they could never allocate, so they are not asked.
static bool image_check_size(Error *error, WGPUTexture texture) {
    const Format *format = format_get(texture->format);
    uint64_t block_size = format->block_size ? format->block_size : 4, bytes = 0;
    for (uint32_t level = 0; level < texture->level_count; level++) {
        WGPUExtent3D size = texture_level_size(texture, level);
        bytes += divide_up(size.width, format->block_width) *
                 divide_up(size.height, format->block_height) * size.depthOrArrayLayers *
                 texture->sample_count * block_size;
    }
    const PhysicalDevice *physical = texture->resource.object.device->physical;
    uint64_t largest_heap = 0;
    for (uint32_t i = 0; i < physical->memory.memoryHeapCount; i++)
        largest_heap = MAX(largest_heap, physical->memory.memoryHeaps[i].size);
    uint64_t limit = MIN(physical->max_allocation_size, largest_heap);
    return bytes <= limit ||
           fail_out_of_memory(error,
                              "The texture takes %" PRIu64 " bytes, and the driver can allocate at "
                              "most %" PRIu64 " at once. Make it smaller.",
                              bytes, limit);
}

bool vulkan_texture_create(Error *error, WGPUTexture texture) {
    if (!image_check_size(error, texture)) return false;
    WGPUDevice device = texture->resource.object.device;
    VkFormat formats[] = {format_to_vulkan(device->physical, texture->format),
                          format_to_vulkan(device->physical, texture->other_view_format)};
    if (texture->format == WGPUTextureFormat_Stencil8 && formats[0] != VK_FORMAT_S8_UINT)
        texture->image_aspects |= VK_IMAGE_ASPECT_DEPTH_BIT;
    // Knowing the formats, a driver can keep the image compressed.
    VkImageFormatListCreateInfo list = {.sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
                                        .viewFormatCount = COUNT_OF(formats),
                                        .pViewFormats = formats};
    // Zeroing is a transfer.
    WGPUTextureUsage usage = texture->usage;
    if (!(usage & WGPUTextureUsage_TransientAttachment)) usage |= WGPUTextureUsage_CopyDst;
    // On such a driver, resolving can be one too.
    if (texture->sample_count > 1 &&
        texture->resource.object.device->physical->has_resolve_layer_fault)
        usage = (usage & ~WGPUTextureUsage_TransientAttachment) | WGPUTextureUsage_CopySrc;
    bool is_3d = texture->dimension == WGPUTextureDimension_3D;
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .pNext = texture->other_view_format ? &list : NULL,
        .flags = image_flags(texture),
        .imageType = image_types[texture->dimension],
        .format = formats[0],
        .extent = {texture->size.width, texture->size.height,
                   is_3d ? texture->size.depthOrArrayLayers : 1},
        .mipLevels = texture->level_count,
        .arrayLayers = texture_layer_count(texture),
        .samples = (VkSampleCountFlagBits)texture->sample_count,
        .tiling = VK_IMAGE_TILING_OPTIMAL,
        .usage = vulkan_image_usage(usage, texture->format),
    };
    VkImage handle;
    VkResult result = device->vk.CreateImage(device->handle, &info, NULL, &handle);
    if (!vulkan_check(error, device, result, "create the image")) return false;
    texture->handle = handle;
    texture->resource.allocation = memory_bind_image(error, device, handle);
    if (!texture->resource.allocation) return false;
    vulkan_set_name(&texture->resource.object, VK_OBJECT_TYPE_IMAGE, handle);
    return true;
}

void vulkan_texture_destroy(WGPUTexture texture) {
    Resource *resource = &texture->resource;
    Garbage garbage = {VK_OBJECT_TYPE_IMAGE, texture->handle, resource->allocation};
    texture->handle = VK_NULL_HANDLE;
    resource->allocation = NULL;
    if (!garbage.handle || texture->is_surface_texture) return;
    if (resource->is_used)
        garbage_retire(resource->object.device, garbage);
    else
        garbage_destroy(resource->object.device, garbage);
}

static VkComponentSwizzle component_select(WGPUTextureView view, WGPUComponentSwizzle component) {
    static const VkComponentSwizzle components[] = {
        [WGPUComponentSwizzle_Zero] = VK_COMPONENT_SWIZZLE_ZERO,
        [WGPUComponentSwizzle_One] = VK_COMPONENT_SWIZZLE_ONE,
        [WGPUComponentSwizzle_R] = VK_COMPONENT_SWIZZLE_R,
        [WGPUComponentSwizzle_G] = VK_COMPONENT_SWIZZLE_G,
        [WGPUComponentSwizzle_B] = VK_COMPONENT_SWIZZLE_B,
        [WGPUComponentSwizzle_A] = VK_COMPONENT_SWIZZLE_A,
    };
    if (view->subresources.aspects == VK_IMAGE_ASPECT_COLOR_BIT ||
        component == WGPUComponentSwizzle_R)
        return components[component];
    // Depth and stencil read as (value, 0, 0, 1). Vulkan leaves their green and blue to the driver,
    // and "one" as well, but promises 1 in alpha.
    if (component != WGPUComponentSwizzle_One && component != WGPUComponentSwizzle_A)
        return VK_COMPONENT_SWIZZLE_ZERO;
    return view->object.device->physical->has_depth_alpha_fault ? VK_COMPONENT_SWIZZLE_ONE
                                                                : VK_COMPONENT_SWIZZLE_A;
}

// Completes `info`, which has its type, components, aspects and layers.
static VkImageView view_create(WGPUTextureView view, WGPUTextureUsage usage,
                               VkImageViewCreateInfo info) {
    WGPUDevice device = view->object.device;
    WGPUTexture texture = view->texture;
    // The image may have a usage, such as storage, that the view's format cannot.
    VkImageViewUsageCreateInfo narrowed = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
                                           .usage = vulkan_image_usage(usage, texture->format)};
    info.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO;
    info.pNext = &narrowed;
    info.image = texture->handle;
    bool is_color = view->subresources.aspects == VK_IMAGE_ASPECT_COLOR_BIT;
    info.format = format_to_vulkan(device->physical, is_color ? view->format : texture->format);
    info.subresourceRange.baseMipLevel = view->subresources.base_level;
    info.subresourceRange.levelCount = view->subresources.level_count;
    VkImageView handle;
    if (!vulkan_require(device, device->vk.CreateImageView(device->handle, &info, NULL, &handle)))
        return VK_NULL_HANDLE;
    vulkan_set_name(&view->object, VK_OBJECT_TYPE_IMAGE_VIEW, handle);
    return handle;
}

VkImageView vulkan_view_for_binding(WGPUTextureView view) {
    if (LIKELY(view->binding_handle)) return view->binding_handle;
    Subresources range = view->subresources;
    VkImageViewCreateInfo info = {
        .viewType = view_types[view->dimension],
        .components = {component_select(view, view->swizzle.r),
                       component_select(view, view->swizzle.g),
                       component_select(view, view->swizzle.b),
                       component_select(view, view->swizzle.a)},
        .subresourceRange = {.aspectMask = range.aspects,
                             .baseArrayLayer = range.base_layer,
                             .layerCount = range.layer_count},
    };
    WGPUTextureUsage usage =
        view->usage & (WGPUTextureUsage_TextureBinding | WGPUTextureUsage_StorageBinding);
    return view->binding_handle = view_create(view, usage, info);
}

static uint32_t view_slice_count(WGPUTextureView view) {
    return texture_level_size(view->texture, view->subresources.base_level).depthOrArrayLayers;
}

VkImageView vulkan_view_for_attachment(WGPUTextureView view, uint32_t depth_slice) {
    VkImageView *handle = &view->attachment_handle;
    uint32_t layer = view->subresources.base_layer;
    if (view->dimension == WGPUTextureViewDimension_3D) {
        if (!view->slice_handles)
            view->slice_handles = calloc(view_slice_count(view), sizeof *handle);
        if (!view->slice_handles) {
            vulkan_require(view->object.device, VK_ERROR_OUT_OF_HOST_MEMORY);
            return VK_NULL_HANDLE;
        }
        handle = &view->slice_handles[depth_slice];
        layer = depth_slice;
    }
    if (*handle) return *handle;
    VkImageViewCreateInfo info = {
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .subresourceRange = {.aspectMask = view->texture->image_aspects,
                             .baseArrayLayer = layer,
                             .layerCount = 1},
    };
    return *handle = view_create(view, WGPUTextureUsage_RenderAttachment, info);
}

static void view_retire(WGPUTextureView view, VkImageView handle) {
    if (handle)
        garbage_retire(view->object.device,
                       (Garbage){.type = VK_OBJECT_TYPE_IMAGE_VIEW, .handle = handle});
}

void vulkan_view_destroy(WGPUTextureView view) {
    view_retire(view, view->binding_handle);
    view_retire(view, view->attachment_handle);
    for (uint32_t i = 0; view->slice_handles && i < view_slice_count(view); i++)
        view_retire(view, view->slice_handles[i]);
    free(view->slice_handles);
}
