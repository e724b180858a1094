#include "api/texture.h"

#include "api/view_pool.h"
#include "core/enum_names.h"
#include "vulkan/texture.h"

#include <stdio.h>

Phrase texture_usage_phrase(WGPUTextureUsage usage) {
    Text text = {0};
    texture_usage_describe(&text, usage);
    Phrase phrase;
    (void)snprintf(phrase.text, sizeof phrase.text, "%s", text_string(&text));
    text_finish(&text);
    return phrase;
}

bool texture_usage_check(Error *error, WGPUDevice device, WGPUTextureUsage usage,
                         WGPUTextureFormat format) {
    if (!usage || usage >= WGPUTextureUsage_TransientAttachment << 1)
        return fail(error,
                    "The usage is %#" PRIx64 ". It must be one or more TextureUsage flags, such as "
                    "TEXTURE_BINDING | COPY_DST.",
                    usage);
    if ((usage & WGPUTextureUsage_RenderAttachment) &&
        !format_check_capability(error, device, format, FORMAT_RENDERABLE,
                                 "used as a RENDER_ATTACHMENT"))
        return false;
    return !(usage & WGPUTextureUsage_StorageBinding) ||
           format_check_capability(error, device, format, FORMAT_STORAGE,
                                   "used as a STORAGE_BINDING");
}

static bool extent_check(Error *error, const char *member, uint32_t value, const char *limit_name,
                         uint32_t limit) {
    if (!value) return fail(error, "The size's %s is 0. It must be at least 1.", member);
    if (value <= limit) return true;
    if (!limit_name)
        return fail(error, "The size's %s is %u, but that of a 1d texture must be 1.", member,
                    value);
    return fail(error,
                "The size's %s is %u, more than %s (%u). Make the texture smaller, or raise that "
                "limit in requiredLimits.",
                member, value, limit_name, limit);
}

static bool size_check(Error *error, const WGPULimits *limits, WGPUTextureDimension dimension,
                       WGPUExtent3D size) {
#define CHECK(member, limit) extent_check(error, #member, size.member, #limit, limits->limit)
    switch (dimension) {
    case WGPUTextureDimension_1D:
        return CHECK(width, maxTextureDimension1D) &&
               extent_check(error, "height", size.height, NULL, 1) &&
               extent_check(error, "depthOrArrayLayers", size.depthOrArrayLayers, NULL, 1);
    case WGPUTextureDimension_2D:
        return CHECK(width, maxTextureDimension2D) && CHECK(height, maxTextureDimension2D) &&
               CHECK(depthOrArrayLayers, maxTextureArrayLayers);
    case WGPUTextureDimension_3D:
        return CHECK(width, maxTextureDimension3D) && CHECK(height, maxTextureDimension3D) &&
               CHECK(depthOrArrayLayers, maxTextureDimension3D);
    default: return fail_unknown(error, "dimension", dimension);
    }
#undef CHECK
}

static bool shape_check(Error *error, WGPUDevice device, WGPUTextureDimension dimension,
                        const WGPUTextureDescriptor *descriptor) {
    WGPUExtent3D size = descriptor->size;
    if (!size_check(error, &device->limits, dimension, size)) return false;
    const Format *format = format_get(descriptor->format);
    if (dimension != WGPUTextureDimension_2D &&
        (format_is_compressed(format) || format->aspects != VK_IMAGE_ASPECT_COLOR_BIT)) {
        FeatureSet sliced =
            dimension == WGPUTextureDimension_3D ? format_sliced_3d_feature(format) : 0;
        if (!sliced)
            return fail(error, "The format %s cannot be %s. Make the dimension 2d.",
                        texture_format_name(descriptor->format), texture_dimension_name(dimension));
        if (!(device->features & sliced))
            return fail(error,
                        "The format %s cannot be 3d without the feature \"%s\". Add it to the "
                        "device's requiredFeatures.",
                        texture_format_name(descriptor->format),
                        feature_name_name(__builtin_ctz(sliced)));
    }
    if (size.width % format->block_width || size.height % format->block_height)
        return fail(error,
                    "The size is %u x %u, but %s has blocks of %u x %u. Round the size up to whole "
                    "blocks.",
                    size.width, size.height, texture_format_name(descriptor->format),
                    format->block_width, format->block_height);
    if (dimension == WGPUTextureDimension_1D &&
        (descriptor->usage & WGPUTextureUsage_RenderAttachment))
        return fail(error,
                    "A 1d texture cannot be a RENDER_ATTACHMENT. Make it 2d, with height 1.");

    uint32_t longest = dimension == WGPUTextureDimension_1D ? 1 : MAX(size.width, size.height);
    if (dimension == WGPUTextureDimension_3D) longest = MAX(longest, size.depthOrArrayLayers);
    uint32_t most_levels = 32 - (uint32_t)__builtin_clz(longest);
    if (!descriptor->mipLevelCount || descriptor->mipLevelCount > most_levels)
        return fail(error,
                    "The mipLevelCount is %u. For a %s texture of %u x %u x %u it must be from 1 "
                    "to %u.",
                    descriptor->mipLevelCount, texture_dimension_name(dimension), size.width,
                    size.height, size.depthOrArrayLayers, most_levels);
    return true;
}

// Multisampled and transient textures are a single 2D image.
static bool single_image_check(Error *error, const char *kind, WGPUTextureDimension dimension,
                               const WGPUTextureDescriptor *descriptor) {
    if (dimension == WGPUTextureDimension_2D && descriptor->mipLevelCount == 1 &&
        descriptor->size.depthOrArrayLayers == 1)
        return true;
    return fail(error,
                "A %s texture must be 2d, with mipLevelCount 1 and depthOrArrayLayers 1, but these "
                "are %s, %u and %u.",
                kind, texture_dimension_name(dimension), descriptor->mipLevelCount,
                descriptor->size.depthOrArrayLayers);
}

static bool sample_count_check(Error *error, WGPUDevice device, WGPUTextureDimension dimension,
                               const WGPUTextureDescriptor *descriptor) {
    if (descriptor->sampleCount == 1) return true;
    if (descriptor->sampleCount != 4)
        return fail(error, "The sampleCount is %u. It must be 1 or 4.", descriptor->sampleCount);
    if (!(descriptor->usage & WGPUTextureUsage_RenderAttachment) ||
        (descriptor->usage & WGPUTextureUsage_StorageBinding))
        return fail(error,
                    "The usage is %s, but that of a multisampled texture must include "
                    "RENDER_ATTACHMENT and must not include STORAGE_BINDING.",
                    texture_usage_phrase(descriptor->usage).text);
    return single_image_check(error, "multisampled", dimension, descriptor) &&
           format_check_capability(error, device, descriptor->format, FORMAT_MULTISAMPLE,
                                   "multisampled");
}

static bool transient_check(Error *error, WGPUTextureDimension dimension,
                            const WGPUTextureDescriptor *descriptor) {
    if (!(descriptor->usage & WGPUTextureUsage_TransientAttachment)) return true;
    if (descriptor->usage !=
        (WGPUTextureUsage_TransientAttachment | WGPUTextureUsage_RenderAttachment))
        return fail(error,
                    "The usage is %s, but that of a transient texture must be exactly "
                    "RENDER_ATTACHMENT | TRANSIENT_ATTACHMENT.",
                    texture_usage_phrase(descriptor->usage).text);
    if (descriptor->viewFormatCount)
        return fail(error, "A transient texture cannot have viewFormats. Leave the list empty.");
    return single_image_check(error, "transient", dimension, descriptor);
}

static bool view_formats_check(Error *error, WGPUDevice device,
                               const WGPUTextureDescriptor *descriptor) {
    if (!array_check(error, descriptor->viewFormats, descriptor->viewFormatCount, "viewFormats"))
        return false;
    for (size_t i = 0; i < descriptor->viewFormatCount; i++) {
        WGPUTextureFormat format = descriptor->viewFormats[i];
        if (!format_check(error, device, format)) {
            error_prefix(error, "In viewFormats[%zu]: ", i);
            return false;
        }
        if (format_without_srgb(format) != format_without_srgb(descriptor->format))
            return fail(error,
                        "viewFormats[%zu] is %s, but a view's format may differ from the texture's "
                        "(%s) only by -srgb.",
                        i, texture_format_name(format), texture_format_name(descriptor->format));
    }
    return true;
}

static WGPUTextureDimension descriptor_dimension(const WGPUTextureDescriptor *descriptor) {
    return descriptor->dimension ? descriptor->dimension : WGPUTextureDimension_2D;
}

bool texture_descriptor_check(Error *error, WGPUDevice device,
                              const WGPUTextureDescriptor *descriptor) {
    // Only a compatibility device heeds this link.
    const void *link = NULL;
    if (descriptor->nextInChain &&
        !chain_read(error, descriptor->nextInChain, "WGPUTextureDescriptor",
                    &(ChainLink){WGPUSType_TextureBindingViewDimension, &link}, 1))
        return false;
    const WGPUTextureBindingViewDimension *binding = link;
    if (binding && !texture_view_dimension_is_known(binding->textureBindingViewDimension))
        return fail_unknown(error, "textureBindingViewDimension",
                            binding->textureBindingViewDimension);
    WGPUTextureDimension dimension = descriptor_dimension(descriptor);
    return format_check(error, device, descriptor->format) &&
           texture_usage_check(error, device, descriptor->usage, descriptor->format) &&
           shape_check(error, device, dimension, descriptor) &&
           sample_count_check(error, device, dimension, descriptor) &&
           transient_check(error, dimension, descriptor) &&
           view_formats_check(error, device, descriptor);
}

WGPUTextureFormat texture_other_view_format(const WGPUTextureDescriptor *descriptor) {
    for (size_t i = 0; i < descriptor->viewFormatCount; i++)
        if (descriptor->viewFormats[i] != descriptor->format) return descriptor->viewFormats[i];
    return WGPUTextureFormat_Undefined;
}

WGPUTexture texture_create(Error *error, WGPUDevice device,
                           const WGPUTextureDescriptor *descriptor) {
    WGPUTexture texture = object_create(device, OBJECT_TEXTURE, sizeof *texture, descriptor->label);
    if (!texture) return NULL;
    // Even an invalid texture tells what it was asked to be.
    texture->usage = descriptor->usage;
    texture->dimension = descriptor_dimension(descriptor);
    texture->size = descriptor->size;
    texture->format = descriptor->format;
    texture->level_count = descriptor->mipLevelCount;
    texture->sample_count = descriptor->sampleCount;
    if (!device_check_alive(error, device) || !texture_descriptor_check(error, device, descriptor))
        return texture;

    texture->resource.is_storage = descriptor->usage & WGPUTextureUsage_StorageBinding;
    texture->image_aspects = format_get(texture->format)->aspects;
    texture->other_view_format = texture_other_view_format(descriptor);
    size_t count = (size_t)texture->level_count * texture_layer_count(texture);
    texture->initialized =
        count <= sizeof texture->few_initialized ? texture->few_initialized : calloc(count, 1);
    if (!texture->initialized) (void)fail_host_memory(error);
    return texture;
}

WGPUTexture wgpuDeviceCreateTexture(WGPUDevice device, const WGPUTextureDescriptor *descriptor) {
    static const WGPUTextureDescriptor empty;
    Error error = {0};
    WGPUTexture texture = texture_create(&error, device, descriptor ? descriptor : &empty);
    if (!texture) return object_placeholder(device, OBJECT_TEXTURE);
    if (!error.type) {
        queue_tidy(device);
        if (!vulkan_texture_create(&error, texture) && queue_reclaim(&error, device)) {
            vulkan_texture_destroy(texture);
            vulkan_texture_create(&error, texture);
        }
    }
    return object_conclude(texture, &error, "createTexture");
}

void texture_destroy(WGPUTexture texture) {
    if (!texture->resource.object.is_invalid && resource_mark_destroyed(&texture->resource))
        vulkan_texture_destroy(texture);
}

void wgpuTextureDestroy(WGPUTexture texture) {
    WGPUDevice device = texture->resource.object.device;
    queue_lock(device);
    texture_destroy(texture);
    queue_unlock(device);
}

void texture_finish(WGPUTexture texture) {
    view_pool_finish(texture);
    vulkan_texture_destroy(texture);
    if (texture->initialized != texture->few_initialized) free(texture->initialized);
}

uint32_t wgpuTextureGetWidth(WGPUTexture texture) {
    return texture->size.width;
}

uint32_t wgpuTextureGetHeight(WGPUTexture texture) {
    return texture->size.height;
}

uint32_t wgpuTextureGetDepthOrArrayLayers(WGPUTexture texture) {
    return texture->size.depthOrArrayLayers;
}

uint32_t wgpuTextureGetMipLevelCount(WGPUTexture texture) {
    return texture->level_count;
}

uint32_t wgpuTextureGetSampleCount(WGPUTexture texture) {
    return texture->sample_count;
}

WGPUTextureDimension wgpuTextureGetDimension(WGPUTexture texture) {
    return texture->dimension;
}

// Only a compatibility device fixes one.
WGPUTextureViewDimension wgpuTextureGetTextureBindingViewDimension(WGPUTexture texture) {
    (void)texture;
    return WGPUTextureViewDimension_Undefined;
}

WGPUTextureFormat wgpuTextureGetFormat(WGPUTexture texture) {
    return texture->format;
}

WGPUTextureUsage wgpuTextureGetUsage(WGPUTexture texture) {
    return texture->usage;
}
