#include "api/texel_copy.h"

#include "api/texture.h"
#include "core/enum_names.h"

bool texture_check_has_usage(Error *error, const void *object, WGPUTextureUsage usage,
                             WGPUTextureUsage needed) {
    return LIKELY(usage & needed) ||
           fail(error,
                "%s has the usage %s, but this needs %s. Add that when you create the texture.",
                NAME(object), texture_usage_phrase(usage).text, texture_usage_phrase(needed).text);
}

static bool region_check_box(Error *error, const TextureRegion *region, WGPUExtent3D size) {
    WGPUTexture texture = region->texture;
    const Format *format = format_get(texture->format);
    WGPUOrigin3D origin = region->origin;
    WGPUExtent3D level = texture_level_size(texture, region->level);
    level.width = (uint32_t)divide_up(level.width, format->block_width) * format->block_width;
    level.height = (uint32_t)divide_up(level.height, format->block_height) * format->block_height;

    if (!range_fits(origin.x, size.width, level.width) ||
        !range_fits(origin.y, size.height, level.height) ||
        !range_fits(origin.z, size.depthOrArrayLayers, level.depthOrArrayLayers))
        return fail(error,
                    "A copy of %ux%ux%u texels at (%u, %u, %u) does not fit in mip level %u of %s, "
                    "which is %ux%ux%u. Use a smaller size or origin.",
                    size.width, size.height, size.depthOrArrayLayers, origin.x, origin.y, origin.z,
                    region->level, NAME(texture), level.width, level.height,
                    level.depthOrArrayLayers);
    if (origin.x % format->block_width || origin.y % format->block_height ||
        size.width % format->block_width || size.height % format->block_height)
        return fail(error,
                    "A copy of %ux%u texels at (%u, %u) splits the %ux%u blocks of %s. Use "
                    "multiples of the block size.",
                    size.width, size.height, origin.x, origin.y, format->block_width,
                    format->block_height, NAME(texture));
    bool is_depth_or_stencil = format->aspects != VK_IMAGE_ASPECT_COLOR_BIT;
    if ((is_depth_or_stencil || texture->sample_count > 1) &&
        (size.width != level.width || size.height != level.height))
        return fail(error,
                    "The copy is %ux%u, but %s is %s, so it must be copied whole. Use %ux%u.",
                    size.width, size.height, NAME(texture),
                    is_depth_or_stencil ? "a depth or stencil texture" : "multisampled",
                    level.width, level.height);
    return true;
}

bool region_resolve(Error *error, WGPUDevice device, const WGPUTexelCopyTextureInfo *info,
                    WGPUExtent3D size, WGPUTextureUsage usage, TextureRegion *region) {
    WGPUTexture texture = info->texture;
    if (!object_check(error, device, texture,
                      usage == WGPUTextureUsage_CopySrc ? "source" : "destination") ||
        !texture_check_has_usage(error, texture, texture->usage, usage))
        return false;
    if (info->mipLevel >= texture->level_count)
        return fail(error, "There is no mip level %u in %s, which has %u. Use a lower level.",
                    info->mipLevel, NAME(texture), texture->level_count);
    *region = (TextureRegion){texture, info->mipLevel, info->origin,
                              format_select_aspects(texture->format, info->aspect)};
    if (!region->aspects)
        return fail(error, "The format of %s, \"%s\", has no aspect \"%s\". Use \"all\".",
                    NAME(texture), texture_format_name(texture->format),
                    texture_aspect_name(info->aspect));
    return region_check_box(error, region, size);
}

// The bytes in each block of the region's one aspect. Zero if that cannot be copied this way.
static uint32_t region_block_size(const TextureRegion *region, WGPUTextureUsage usage) {
    WGPUTextureFormat format = region->texture->format;
    switch (region->aspects) {
    case VK_IMAGE_ASPECT_COLOR_BIT: return format_get(format)->block_size;
    case VK_IMAGE_ASPECT_STENCIL_BIT: return 1;
    default:
        if (format == WGPUTextureFormat_Depth16Unorm) return 2;
        bool is_float = format == WGPUTextureFormat_Depth32Float ||
                        format == WGPUTextureFormat_Depth32FloatStencil8;
        return is_float && usage == WGPUTextureUsage_CopySrc ? 4 : 0;
    }
}

static bool linear_layout_check_strides(Error *error, const WGPUTexelCopyBufferLayout *given,
                                        const LinearLayout *layout, uint32_t image_count) {
    bool has_row_stride = given->bytesPerRow != WGPU_COPY_STRIDE_UNDEFINED;
    bool has_image_stride = given->rowsPerImage != WGPU_COPY_STRIDE_UNDEFINED;
    if (!has_row_stride && (layout->row_count > 1 || image_count > 1))
        return fail(error, "A copy of several rows needs bytesPerRow. Set it to at least %u.",
                    layout->row_size);
    if (!has_image_stride && image_count > 1)
        return fail(error, "A copy of several images needs rowsPerImage. Set it to at least %u.",
                    layout->row_count);
    if (layout->bytes_per_row < layout->row_size)
        return fail(error, "bytesPerRow is %u, but a row of the copy takes %u bytes. Raise it.",
                    layout->bytes_per_row, layout->row_size);
    if (layout->rows_per_image < layout->row_count)
        return fail(error, "rowsPerImage is %u, but an image of the copy has %u rows. Raise it.",
                    layout->rows_per_image, layout->row_count);
    return true;
}

bool linear_layout_resolve(Error *error, const TextureRegion *region, WGPUExtent3D size,
                           WGPUTextureUsage usage, const WGPUTexelCopyBufferLayout *given,
                           uint64_t data_size, LinearLayout *layout) {
    WGPUTexture texture = region->texture;
    const Format *format = format_get(texture->format);
    if (texture->sample_count > 1)
        return fail(error,
                    "%s is multisampled, so it cannot be copied to or from linear data. Resolve it "
                    "into another texture first.",
                    NAME(texture));
    if (region->aspects & (region->aspects - 1))
        return fail(error,
                    "%s has both depth and stencil, and a copy takes one. Set the aspect to "
                    "\"depth-only\" or \"stencil-only\".",
                    NAME(texture));
    uint32_t block_size = region_block_size(region, usage);
    if (!block_size)
        return fail(
            error,
            "The depth of %s cannot be copied %s linear data, because its format is \"%s\". "
            "Use \"depth16unorm\", or go through a shader.",
            NAME(texture), usage == WGPUTextureUsage_CopySrc ? "to" : "from",
            texture_format_name(texture->format));

    *layout = (LinearLayout){.offset = given->offset,
                             .block_size = block_size,
                             .row_size = size.width / format->block_width * block_size,
                             .row_count = size.height / format->block_height};
    layout->bytes_per_row =
        given->bytesPerRow == WGPU_COPY_STRIDE_UNDEFINED ? layout->row_size : given->bytesPerRow;
    layout->rows_per_image =
        given->rowsPerImage == WGPU_COPY_STRIDE_UNDEFINED ? layout->row_count : given->rowsPerImage;
    if (!linear_layout_check_strides(error, given, layout, size.depthOrArrayLayers)) return false;

    if (size.depthOrArrayLayers) {
        uint64_t rows = (uint64_t)layout->rows_per_image * (size.depthOrArrayLayers - 1) +
                        (layout->row_count ? layout->row_count - 1 : 0);
        if (__builtin_mul_overflow(rows, layout->bytes_per_row, &layout->size) ||
            __builtin_add_overflow(layout->size, layout->row_count ? layout->row_size : 0,
                                   &layout->size))
            layout->size = UINT64_MAX;
    }
    if (!range_fits(layout->offset, layout->size, data_size))
        return fail(
            error,
            "The copy takes %" PRIu64 " bytes from offset %" PRIu64 " (with bytesPerRow %u "
            "and rowsPerImage %u), but the data has only %" PRIu64 ". Provide more, or copy less.",
            layout->size, layout->offset, layout->bytes_per_row, layout->rows_per_image, data_size);
    return true;
}
