// Texture views: their defaults and their rules.
#include "api/texture.h"
#include "api/view_pool.h"
#include "core/enum_names.h"

static bool view_set_format(Error *error, WGPUTextureView view,
                            const WGPUTextureViewDescriptor *descriptor) {
    WGPUTexture texture = view->texture;
    if (!texture_aspect_is_known(descriptor->aspect))
        return fail_unknown(error, "aspect", descriptor->aspect);
    VkImageAspectFlags aspects = format_select_aspects(texture->format, descriptor->aspect);
    if (!aspects)
        return fail(error, "The aspect is %s, but %s is %s, which has no such aspect. Use \"all\".",
                    texture_aspect_name(descriptor->aspect), NAME(texture),
                    texture_format_name(texture->format));
    view->subresources.aspects = (uint8_t)aspects;

    WGPUTextureFormat own = format_of_aspects(texture->format, aspects);
    view->format = descriptor->format ? descriptor->format : own;
    if (view->format == own || view->format == texture->other_view_format) return true;
    if (!format_check(error, view->object.device, view->format)) return false;
    bool is_twin = format_without_srgb(view->format) == format_without_srgb(own);
    return fail(error, "The format is %s, but this aspect of %s is %s. %s",
                texture_format_name(view->format), NAME(texture), texture_format_name(own),
                is_twin ? "List the view's format in the texture's viewFormats."
                        : "Leave the format undefined.");
}

static bool view_set_usage(Error *error, WGPUTextureView view, WGPUTextureUsage usage) {
    WGPUTexture texture = view->texture;
    view->usage = usage ? usage : texture->usage;
    if (view->usage & ~texture->usage)
        return fail(error, "The usage includes %s, which %s lacks. Add it to the texture's usage.",
                    texture_usage_phrase(usage & ~texture->usage).text, NAME(texture));
    if ((texture->usage & WGPUTextureUsage_TransientAttachment) && view->usage != texture->usage)
        return fail(error,
                    "The usage is %s, but a view of the transient %s must keep its usage. Leave "
                    "the usage 0.",
                    texture_usage_phrase(usage).text, NAME(texture));
    if (texture_usage_check(error, view->object.device, view->usage, view->format)) return true;
    if (!usage)
        error_prefix(error, "The view inherits the texture's usage; give it a narrower one. ");
    return false;
}

static bool range_check(Error *error, WGPUTexture texture, const char *noun, uint32_t base,
                        uint32_t count, uint32_t total) {
    if (base >= total)
        return fail(error, "The first %s is %u, but %s has only %u, counted from 0.", noun, base,
                    NAME(texture), total);
    if (!count || count > total - base)
        return fail(error, "The %s count is %u. From %s %u of %s it must be from 1 to %u.", noun,
                    count, noun, base, NAME(texture), total - base);
    return true;
}

static bool dimension_check(Error *error, WGPUTexture texture, WGPUTextureViewDimension dimension,
                            uint32_t layer_count) {
    WGPUTextureDimension needed = dimension == WGPUTextureViewDimension_1D ? WGPUTextureDimension_1D
                                  : dimension == WGPUTextureViewDimension_3D
                                      ? WGPUTextureDimension_3D
                                      : WGPUTextureDimension_2D;
    if (texture->dimension != needed)
        return fail(error, "A %s view needs a %s texture, but %s is %s.",
                    texture_view_dimension_name(dimension), texture_dimension_name(needed),
                    NAME(texture), texture_dimension_name(texture->dimension));
    if (texture->sample_count > 1 && dimension != WGPUTextureViewDimension_2D)
        return fail(error, "The dimension is %s, but a view of the multisampled %s must be 2d.",
                    texture_view_dimension_name(dimension), NAME(texture));
    switch (dimension) {
    case WGPUTextureViewDimension_2DArray: return true;
    case WGPUTextureViewDimension_Cube:
    case WGPUTextureViewDimension_CubeArray:
        if (dimension == WGPUTextureViewDimension_Cube ? layer_count != 6 : layer_count % 6)
            return fail(error, "The arrayLayerCount is %u, but that of a %s view must be %s6.",
                        layer_count, texture_view_dimension_name(dimension),
                        dimension == WGPUTextureViewDimension_Cube ? "" : "a multiple of ");
        if (texture->size.width != texture->size.height)
            return fail(error, "A %s view needs a square texture, but %s is %u x %u.",
                        texture_view_dimension_name(dimension), NAME(texture), texture->size.width,
                        texture->size.height);
        return true;
    default:
        return layer_count == 1 ||
               fail(error,
                    "The arrayLayerCount is %u, but that of a %s view must be 1. Use 2d-array.",
                    layer_count, texture_view_dimension_name(dimension));
    }
}

static WGPUTextureViewDimension default_dimension(WGPUTexture texture) {
    if (texture->dimension == WGPUTextureDimension_1D) return WGPUTextureViewDimension_1D;
    if (texture->dimension == WGPUTextureDimension_3D) return WGPUTextureViewDimension_3D;
    return texture_layer_count(texture) == 1 ? WGPUTextureViewDimension_2D
                                             : WGPUTextureViewDimension_2DArray;
}

static bool view_set_range(Error *error, WGPUTextureView view,
                           const WGPUTextureViewDescriptor *descriptor) {
    WGPUTexture texture = view->texture;
    if (!texture_view_dimension_is_known(descriptor->dimension))
        return fail_unknown(error, "dimension", descriptor->dimension);
    view->dimension = descriptor->dimension ? descriptor->dimension : default_dimension(texture);

    uint32_t base_level = descriptor->baseMipLevel, level_count = descriptor->mipLevelCount;
    uint32_t base_layer = descriptor->baseArrayLayer, layer_count = descriptor->arrayLayerCount;
    if (level_count == WGPU_MIP_LEVEL_COUNT_UNDEFINED)
        level_count = texture->level_count - base_level;
    if (layer_count == WGPU_ARRAY_LAYER_COUNT_UNDEFINED) {
        switch (view->dimension) {
        case WGPUTextureViewDimension_2DArray:
        case WGPUTextureViewDimension_CubeArray:
            layer_count = texture_layer_count(texture) - base_layer;
            break;
        case WGPUTextureViewDimension_Cube: layer_count = 6; break;
        default: layer_count = 1;
        }
    }
    view->subresources.base_level = (uint8_t)base_level;
    view->subresources.level_count = (uint8_t)level_count;
    view->subresources.base_layer = (uint16_t)base_layer;
    view->subresources.layer_count = (uint16_t)layer_count;
    return range_check(error, texture, "mip level", base_level, level_count,
                       texture->level_count) &&
           range_check(error, texture, "array layer", base_layer, layer_count,
                       texture_layer_count(texture)) &&
           dimension_check(error, texture, view->dimension, layer_count);
}

static bool view_set_swizzle(Error *error, WGPUTextureView view, const WGPUChainedStruct *chain) {
    const void *link = NULL;
    if (chain && !chain_read(error, chain, "WGPUTextureViewDescriptor",
                             &(ChainLink){WGPUSType_TextureComponentSwizzleDescriptor, &link}, 1))
        return false;
    if (link) view->swizzle = ((const WGPUTextureComponentSwizzleDescriptor *)link)->swizzle;
    WGPUComponentSwizzle *components[] = {&view->swizzle.r, &view->swizzle.g, &view->swizzle.b,
                                          &view->swizzle.a};
    for (uint32_t i = 0; i < COUNT_OF(components); i++) {
        WGPUComponentSwizzle identity = WGPUComponentSwizzle_R + i;
        if (!*components[i]) *components[i] = identity;
        if (!component_swizzle_is_known(*components[i]))
            return fail_unknown(error, "swizzle component", *components[i]);
        view->is_swizzled |= *components[i] != identity;
    }
    return !view->is_swizzled ||
           device_check_feature(error, view->object.device, WGPUFeatureName_TextureComponentSwizzle,
                                "A swizzle other than rgba");
}

WGPUTextureView wgpuTextureCreateView(WGPUTexture texture,
                                      const WGPUTextureViewDescriptor *descriptor) {
    static const WGPUTextureViewDescriptor whole = {.mipLevelCount = WGPU_MIP_LEVEL_COUNT_UNDEFINED,
                                                    .arrayLayerCount =
                                                        WGPU_ARRAY_LAYER_COUNT_UNDEFINED};
    if (!descriptor) descriptor = &whole;
    WGPUDevice device = texture->resource.object.device;
    WGPUTextureView view = view_pool_take(texture, descriptor);
    if (!view) return object_placeholder(device, OBJECT_TEXTURE_VIEW);
    if (view->format) return view;
    Error error = {0};
    (void)(object_check(&error, device, texture, "texture") &&
           view_set_format(&error, view, descriptor) &&
           view_set_swizzle(&error, view, descriptor->nextInChain) &&
           view_set_usage(&error, view, descriptor->usage) &&
           view_set_range(&error, view, descriptor));
    return object_conclude(view, &error, "createView");
}

// A view goes to view_pool_keep instead.
void texture_view_finish(WGPUTextureView view) {
    (void)view;
}
