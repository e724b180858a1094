#include "vulkan/copy.h"

#include "vulkan/clear.h"
#include "vulkan/timeline.h"

void copy_declare_buffer(Recorder *recorder, WGPUBuffer buffer, bool is_write) {
    barrier_declare(&recorder->barriers, &buffer->resource, is_write);
    buffer->resource.is_used = true;
    buffer->last_copy = recorder->device->timeline->begun;
    if (buffer->usage & WGPUBufferUsage_MapRead) recorder->writes_readback = true;
    recorder->work += COPY_WORK;
}

bool replay_clear_buffer(Recorder *recorder, const BufferRange *clear) {
    if (!clear->buffer->is_initialized) return buffer_zero(recorder, clear->buffer);
    buffer_fill_zero(recorder, clear->buffer, clear->offset, clear->size);
    return true;
}

bool replay_copy_buffers(Recorder *recorder, const CopyBuffers *copy) {
    if (!buffer_initialize(recorder, copy->source) ||
        !buffer_initialize_for_write(recorder, copy->destination, copy->destination_offset,
                                     copy->size))
        return false;
    copy_declare_buffer(recorder, copy->source, false);
    copy_declare_buffer(recorder, copy->destination, true);
    barrier_issue(recorder, DOMAIN_TRANSFER);
    recorder->vk->CmdCopyBuffer(
        recorder->commands, copy->source->handle, copy->destination->handle, 1,
        &(VkBufferCopy){copy->source_offset, copy->destination_offset, copy->size});
    return true;
}

// One side of a copy, in Vulkan's terms.
typedef struct {
    VkImageSubresourceLayers layers;
    VkOffset3D offset;
    VkExtent3D extent;
} ImageBox;

static ImageBox region_box(const TextureRegion *region, WGPUExtent3D size) {
    bool is_3d = region->texture->dimension == WGPUTextureDimension_3D;
    Subresources part = region_subresources(region, size);
    WGPUExtent3D level = texture_level_size(region->texture, region->level);
    WGPUOrigin3D origin = region->origin;
    // WebGPU counts whole blocks, while Vulkan stops at the level's edge.
    return (ImageBox){
        .layers = {region->aspects, region->level, part.base_layer, part.layer_count},
        .offset = {(int32_t)origin.x, (int32_t)origin.y, is_3d ? (int32_t)origin.z : 0},
        .extent = {MIN(size.width, level.width - origin.x),
                   MIN(size.height, level.height - origin.y), is_3d ? size.depthOrArrayLayers : 1},
    };
}

static VkImageLayout region_declare(Recorder *recorder, const TextureRegion *region,
                                    WGPUExtent3D size, bool is_write) {
    recorder->work += COPY_WORK;
    return barrier_declare_texture(
        &recorder->barriers, region->texture, region_subresources(region, size),
        is_write ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
        is_write);
}

void copy_texels(Recorder *recorder, VkBuffer buffer, const LinearLayout *layout,
                 const TextureRegion *region, WGPUExtent3D size, bool is_to_texture) {
    VkImageLayout image_layout = region_declare(recorder, region, size, is_to_texture);
    barrier_issue(recorder, DOMAIN_TRANSFER);
    const Format *format = format_get(region->texture->format);
    ImageBox box = region_box(region, size);
    // A stride that the copy never takes may be absurd, so it is left out.
    bool has_images = size.depthOrArrayLayers > 1;
    bool has_rows = has_images || size.height > format->block_height;
    VkBufferImageCopy copy = {
        .bufferOffset = layout->offset,
        .bufferRowLength =
            has_rows ? layout->bytes_per_row / layout->block_size * format->block_width : 0,
        .bufferImageHeight = has_images ? layout->rows_per_image * format->block_height : 0,
        .imageSubresource = box.layers,
        .imageOffset = box.offset,
        .imageExtent = box.extent,
    };
    VkImage image = region->texture->handle;
    if (is_to_texture)
        recorder->vk->CmdCopyBufferToImage(recorder->commands, buffer, image, image_layout, 1,
                                           &copy);
    else
        recorder->vk->CmdCopyImageToBuffer(recorder->commands, image, image_layout, buffer, 1,
                                           &copy);
}

static bool region_initialize(Recorder *recorder, const TextureRegion *region, WGPUExtent3D size) {
    return texture_initialize(recorder, region->texture, region_subresources(region, size));
}

// For rows that are further apart than Vulkan allows. No buffer holds many of those.
COLD static void copy_rows_singly(Recorder *recorder, const CopyTexels *copy, bool is_to_texture) {
    const LinearLayout *layout = &copy->layout;
    WGPUExtent3D size = {copy->size.width, copy->size.height / layout->row_count, 1};
    for (uint32_t z = 0; z < copy->size.depthOrArrayLayers; z++)
        for (uint32_t y = 0; y < layout->row_count; y++) {
            LinearLayout row = *layout;
            row.offset += ((uint64_t)z * layout->rows_per_image + y) * layout->bytes_per_row;
            TextureRegion part = copy->region;
            part.origin.y += y * size.height;
            part.origin.z += z;
            copy_declare_buffer(recorder, copy->buffer, !is_to_texture);
            copy_texels(recorder, copy->buffer->handle, &row, &part, size, is_to_texture);
        }
}

bool replay_copy_texels(Recorder *recorder, const CopyTexels *copy) {
    const LinearLayout *layout = &copy->layout;
    bool is_to_texture = copy->header.type == COMMAND_COPY_BUFFER_TO_TEXTURE;
    // Rows with gaps between them add up to less than the buffer, so they do not cover it.
    uint64_t written =
        (uint64_t)layout->row_size * layout->row_count * copy->size.depthOrArrayLayers;
    bool is_ready =
        is_to_texture
            ? buffer_initialize(recorder, copy->buffer) &&
                  texture_initialize_for_write(recorder, &copy->region, copy->size)
            : region_initialize(recorder, &copy->region, copy->size) &&
                  buffer_initialize_for_write(recorder, copy->buffer, layout->offset, written);
    if (!is_ready) return false;
    if (layout->bytes_per_row > INT32_MAX) {
        copy_rows_singly(recorder, copy, is_to_texture);
        return true;
    }
    copy_declare_buffer(recorder, copy->buffer, !is_to_texture);
    copy_texels(recorder, copy->buffer->handle, layout, &copy->region, copy->size, is_to_texture);
    return true;
}

// Vulkan cannot copy directly between a 1D image and another kind, nor compressed blocks that
// overhang the edge on one side only.
static bool copy_textures_through_buffer(Recorder *recorder, const CopyTextures *copy) {
    const Format *format = format_get(copy->source.texture->format);
    LinearLayout layout = {
        .bytes_per_row = copy->size.width / format->block_width * format->block_size,
        .rows_per_image = copy->size.height / format->block_height,
        .block_size = format->block_size,
    };
    uint64_t size =
        (uint64_t)layout.bytes_per_row * layout.rows_per_image * copy->size.depthOrArrayLayers;
    Space space;
    if (!stream_take(recorder->device, &recorder->scratch, size, &space)) return false;
    layout.offset = space.offset;
    // Only the second half depends on anything, but Vulkan's validation layer measures overhanging
    // blocks too long, and would see the first half meet a clear of another image.
    for (int is_to_texture = 0; is_to_texture < 2; is_to_texture++) {
        recorder->barriers.has_hazard = true;
        copy_texels(recorder, space.buffer, &layout,
                    is_to_texture ? &copy->destination : &copy->source, copy->size, is_to_texture);
    }
    return true;
}

bool replay_copy_textures(Recorder *recorder, const CopyTextures *copy) {
    if (!region_initialize(recorder, &copy->source, copy->size) ||
        !texture_initialize_for_write(recorder, &copy->destination, copy->size))
        return false;
    ImageBox from = region_box(&copy->source, copy->size);
    ImageBox to = region_box(&copy->destination, copy->size);
    bool has_one_1d = (copy->source.texture->dimension == WGPUTextureDimension_1D) !=
                      (copy->destination.texture->dimension == WGPUTextureDimension_1D);
    if (has_one_1d || from.extent.width != to.extent.width ||
        from.extent.height != to.extent.height)
        return copy_textures_through_buffer(recorder, copy);

    VkImageLayout from_layout = region_declare(recorder, &copy->source, copy->size, false);
    VkImageLayout to_layout = region_declare(recorder, &copy->destination, copy->size, true);
    barrier_issue(recorder, DOMAIN_TRANSFER);
    // Between a 3D image and an array, the depth of one stands for the layers of the other.
    VkImageCopy region = {from.layers, from.offset, to.layers, to.offset, from.extent};
    region.extent.depth = MAX(from.extent.depth, to.extent.depth);
    // NVIDIA's driver 580 misplaces layers in long copies between arrays, so each goes alone.
    bool is_split = recorder->device->physical->properties.vendorID == VENDOR_NVIDIA;
    uint32_t count = is_split ? MIN(from.layers.layerCount, to.layers.layerCount) : 1;
    if (count > 1) region.srcSubresource.layerCount = region.dstSubresource.layerCount = 1;
    for (uint32_t i = 0; i < count; i++) {
        recorder->vk->CmdCopyImage(recorder->commands, copy->source.texture->handle, from_layout,
                                   copy->destination.texture->handle, to_layout, 1, &region);
        region.srcSubresource.baseArrayLayer++;
        region.dstSubresource.baseArrayLayer++;
    }
    return true;
}
