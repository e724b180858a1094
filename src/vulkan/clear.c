#include "vulkan/clear.h"

#include "base/rows.h"
#include "vulkan/copy.h"

#include <string.h>

void buffer_fill_zero(Recorder *recorder, WGPUBuffer buffer, uint64_t offset, uint64_t size) {
    copy_declare_buffer(recorder, buffer, true);
    barrier_issue(recorder, DOMAIN_TRANSFER);
    // NVIDIA's driver mishandles a long fill that does not start on 16 bytes.
    uint64_t head = MIN(align_up(offset, 16) - offset, size);
    if (head) recorder->vk->CmdFillBuffer(recorder->commands, buffer->handle, offset, head, 0);
    if (size > head)
        recorder->vk->CmdFillBuffer(recorder->commands, buffer->handle, offset + head, size - head,
                                    0);
}

bool buffer_zero(Recorder *recorder, WGPUBuffer buffer) {
    // The GPU has never touched a buffer that is not initialised, so the host may.
    if (buffer->host) {
        bytes_zero(device_workers(recorder->device), buffer->host, buffer->padded_size);
    } else {
        if (!recorder_open(recorder)) return false;
        buffer_fill_zero(recorder, buffer, 0, buffer->padded_size);
    }
    buffer->is_initialized = true;
    return true;
}

// Vulkan cannot clear compressed images, so each of their slices is copied from zeros.
static bool texture_zero_by_copy(Recorder *recorder, WGPUTexture texture, Subresources part) {
    const Format *format = format_get(texture->format);
    WGPUExtent3D size = texture_level_size(texture, part.base_level);
    LinearLayout layout = {.block_size = format->block_size};
    layout.bytes_per_row = (uint32_t)divide_up(size.width, format->block_width) * layout.block_size;
    layout.rows_per_image = (uint32_t)divide_up(size.height, format->block_height);
    uint64_t image_size = (uint64_t)layout.bytes_per_row * layout.rows_per_image;
    Space zeros;
    if (!stream_take(recorder->device, &recorder->staging, image_size, &zeros)) return false;
    memset(zeros.host, 0, image_size);
    layout.offset = zeros.offset;

    uint32_t slices =
        texture->dimension == WGPUTextureDimension_3D ? size.depthOrArrayLayers : part.layer_count;
    size.depthOrArrayLayers = 1;
    for (uint32_t z = 0; z < slices; z++) {
        TextureRegion region = {
            texture, part.base_level, {0, 0, part.base_layer + z}, part.aspects};
        copy_texels(recorder, zeros.buffer, &layout, &region, size, true);
    }
    return true;
}

// `part` is in one level.
static bool texture_zero(Recorder *recorder, WGPUTexture texture, Subresources part) {
    if (!recorder_open(recorder)) return false;
    if (format_get(texture->format)->block_width > 1)
        return texture_zero_by_copy(recorder, texture, part);
    VkImageLayout layout = barrier_declare_texture(&recorder->barriers, texture, part,
                                                   VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, true);
    barrier_issue(recorder, DOMAIN_TRANSFER);
    VkImageSubresourceRange range = {part.aspects, part.base_level, 1, part.base_layer,
                                     part.layer_count};
    if (part.aspects == VK_IMAGE_ASPECT_COLOR_BIT)
        recorder->vk->CmdClearColorImage(recorder->commands, texture->handle, layout,
                                         &(VkClearColorValue){{0}}, 1, &range);
    else
        recorder->vk->CmdClearDepthStencilImage(recorder->commands, texture->handle, layout,
                                                &(VkClearDepthStencilValue){0}, 1, &range);
    recorder->work += COPY_WORK;
    return true;
}

bool texture_initialize(Recorder *recorder, WGPUTexture texture, Subresources subresources) {
    uint32_t end = subresources.base_layer + subresources.layer_count;
    for (uint32_t i = 0; i < subresources.level_count; i++) {
        Subresources part = {.base_level = (uint8_t)(subresources.base_level + i),
                             .level_count = 1};
        uint8_t *initialized = texture_initialized_aspects(texture, part.base_level, 0);
        // Each run of layers that lack the same aspects takes one clear.
        for (uint32_t layer = subresources.base_layer; layer < end;) {
            part.aspects = subresources.aspects & ~initialized[layer];
            part.base_layer = (uint16_t)layer;
            while (layer < end && (subresources.aspects & ~initialized[layer]) == part.aspects)
                initialized[layer++] |= part.aspects;
            part.layer_count = (uint16_t)(layer - part.base_layer);
            if (part.aspects && !texture_zero(recorder, texture, part)) return false;
        }
    }
    return true;
}

bool texture_initialize_for_write(Recorder *recorder, const TextureRegion *region,
                                  WGPUExtent3D size) {
    WGPUTexture texture = region->texture;
    WGPUExtent3D level = texture_level_size(texture, region->level);
    Subresources written = region_subresources(region, size);
    if (size.width < level.width || size.height < level.height ||
        (texture->dimension == WGPUTextureDimension_3D &&
         size.depthOrArrayLayers < level.depthOrArrayLayers))
        return texture_initialize(recorder, texture, written);
    uint8_t *initialized = texture_initialized_aspects(texture, region->level, written.base_layer);
    for (uint32_t i = 0; i < written.layer_count; i++) initialized[i] |= written.aspects;
    return true;
}
