#include "core/format.h"

#include "core/enum_names.h"

// The combinations of capabilities that the specification's table repeats.
enum {
    RENDER = FORMAT_RENDERABLE,
    DRAW = RENDER | FORMAT_MULTISAMPLE,
    FILTER = FORMAT_FILTERABLE,
    FULL = DRAW | FILTER | FORMAT_BLENDABLE | FORMAT_RESOLVE,
    STORAGE = FORMAT_STORAGE_WRITE_ONLY | FORMAT_STORAGE_READ_ONLY,
    READ_WRITE = FORMAT_STORAGE_READ_WRITE,
    NORM16 = DRAW | FORMAT_BLENDABLE | STORAGE,
};

enum { DEPTH = VK_IMAGE_ASPECT_DEPTH_BIT, STENCIL = VK_IMAGE_ASPECT_STENCIL_BIT };

#define NEEDS(name) .feature = WGPUFeatureName_##name

#define FORMAT(name, vulkan_name, aspect_mask, type, width, height, size, ...) \
    [WGPUTextureFormat_##name] = {.vulkan = VK_FORMAT_##vulkan_name,           \
                                  .aspects = aspect_mask,                      \
                                  .sample_type = WGPUTextureSampleType_##type, \
                                  .block_width = width,                        \
                                  .block_height = height,                      \
                                  .block_size = size,                          \
                                  __VA_ARGS__}

#define COLOR(name, vulkan_name, type, components, size, cost, alignment, ...)                \
    FORMAT(name, vulkan_name, VK_IMAGE_ASPECT_COLOR_BIT, type, 1, 1, size,                    \
           .component_count = components, .target_cost = cost, .target_alignment = alignment, \
           .capabilities = __VA_ARGS__)

#define DEPTH_STENCIL(name, vulkan_name, aspect_mask, type, size, ...) \
    FORMAT(name, vulkan_name, aspect_mask, type, 1, 1, size, .capabilities = DRAW, __VA_ARGS__)

#define BLOCK(family, name, vulkan_name, width, height, size, ...)                           \
    FORMAT(name, vulkan_name##_BLOCK, VK_IMAGE_ASPECT_COLOR_BIT, Float, width, height, size, \
           .capabilities = FILTER, NEEDS(TextureCompression##family), __VA_ARGS__)

#define BLOCK_AND_SRGB(family, name, vulkan_name, width, height, size)    \
    BLOCK(family, name##Unorm, vulkan_name##_UNORM, width, height, size), \
        BLOCK(family, name##UnormSrgb, vulkan_name##_SRGB, width, height, size, .is_srgb = true)

#define ASTC(width, height) \
    BLOCK_AND_SRGB(ASTC, ASTC##width##x##height, ASTC_##width##x##height, width, height, 16)

// An -srgb format follows its plain twin.
static const Format formats[FORMAT_COUNT] = {
    // Sample type, components, bytes, cost and alignment as a render target, capabilities.
    COLOR(R8Unorm, R8_UNORM, Float, 1, 1, 1, 1, FULL, .tier1 = STORAGE, .tier2 = READ_WRITE),
    COLOR(R8Snorm, R8_SNORM, Float, 1, 1, 1, 1, FILTER, .tier1 = FULL | STORAGE),
    COLOR(R8Uint, R8_UINT, Uint, 1, 1, 1, 1, DRAW, .tier1 = STORAGE, .tier2 = READ_WRITE),
    COLOR(R8Sint, R8_SINT, Sint, 1, 1, 1, 1, DRAW, .tier1 = STORAGE, .tier2 = READ_WRITE),
    COLOR(RG8Unorm, R8G8_UNORM, Float, 2, 2, 2, 1, FULL, .tier1 = STORAGE),
    COLOR(RG8Snorm, R8G8_SNORM, Float, 2, 2, 2, 1, FILTER, .tier1 = FULL | STORAGE),
    COLOR(RG8Uint, R8G8_UINT, Uint, 2, 2, 2, 1, DRAW, .tier1 = STORAGE),
    COLOR(RG8Sint, R8G8_SINT, Sint, 2, 2, 2, 1, DRAW, .tier1 = STORAGE),
    COLOR(RGBA8Unorm, R8G8B8A8_UNORM, Float, 4, 4, 8, 1, FULL | STORAGE, .tier2 = READ_WRITE),
    COLOR(RGBA8UnormSrgb, R8G8B8A8_SRGB, Float, 4, 4, 8, 1, FULL, .is_srgb = true),
    COLOR(RGBA8Snorm, R8G8B8A8_SNORM, Float, 4, 4, 8, 1, FILTER | STORAGE, .tier1 = FULL),
    COLOR(RGBA8Uint, R8G8B8A8_UINT, Uint, 4, 4, 4, 1, DRAW | STORAGE, .tier2 = READ_WRITE),
    COLOR(RGBA8Sint, R8G8B8A8_SINT, Sint, 4, 4, 4, 1, DRAW | STORAGE, .tier2 = READ_WRITE),
    COLOR(BGRA8Unorm, B8G8R8A8_UNORM, Float, 4, 4, 8, 1, FULL),
    COLOR(BGRA8UnormSrgb, B8G8R8A8_SRGB, Float, 4, 4, 8, 1, FULL, .is_srgb = true),
    COLOR(R16Unorm, R16_UNORM, Float, 1, 2, 2, 2, NORM16, NEEDS(TextureFormatsTier1)),
    COLOR(R16Snorm, R16_SNORM, Float, 1, 2, 2, 2, NORM16, NEEDS(TextureFormatsTier1)),
    COLOR(R16Uint, R16_UINT, Uint, 1, 2, 2, 2, DRAW, .tier1 = STORAGE, .tier2 = READ_WRITE),
    COLOR(R16Sint, R16_SINT, Sint, 1, 2, 2, 2, DRAW, .tier1 = STORAGE, .tier2 = READ_WRITE),
    COLOR(R16Float, R16_SFLOAT, Float, 1, 2, 2, 2, FULL, .tier1 = STORAGE, .tier2 = READ_WRITE),
    COLOR(RG16Unorm, R16G16_UNORM, Float, 2, 4, 4, 2, NORM16, NEEDS(TextureFormatsTier1)),
    COLOR(RG16Snorm, R16G16_SNORM, Float, 2, 4, 4, 2, NORM16, NEEDS(TextureFormatsTier1)),
    COLOR(RG16Uint, R16G16_UINT, Uint, 2, 4, 4, 2, DRAW, .tier1 = STORAGE),
    COLOR(RG16Sint, R16G16_SINT, Sint, 2, 4, 4, 2, DRAW, .tier1 = STORAGE),
    COLOR(RG16Float, R16G16_SFLOAT, Float, 2, 4, 4, 2, FULL, .tier1 = STORAGE),
    COLOR(RGBA16Unorm, R16G16B16A16_UNORM, Float, 4, 8, 8, 2, NORM16, NEEDS(TextureFormatsTier1)),
    COLOR(RGBA16Snorm, R16G16B16A16_SNORM, Float, 4, 8, 8, 2, NORM16, NEEDS(TextureFormatsTier1)),
    COLOR(RGBA16Uint, R16G16B16A16_UINT, Uint, 4, 8, 8, 2, DRAW | STORAGE, .tier2 = READ_WRITE),
    COLOR(RGBA16Sint, R16G16B16A16_SINT, Sint, 4, 8, 8, 2, DRAW | STORAGE, .tier2 = READ_WRITE),
    COLOR(RGBA16Float, R16G16B16A16_SFLOAT, Float, 4, 8, 8, 2, FULL | STORAGE, .tier2 = READ_WRITE),
    COLOR(R32Uint, R32_UINT, Uint, 1, 4, 4, 4, RENDER | STORAGE | READ_WRITE),
    COLOR(R32Sint, R32_SINT, Sint, 1, 4, 4, 4, RENDER | STORAGE | READ_WRITE),
    COLOR(R32Float, R32_SFLOAT, Float, 1, 4, 4, 4, DRAW | STORAGE | READ_WRITE),
    COLOR(RG32Uint, R32G32_UINT, Uint, 2, 8, 8, 4, RENDER | STORAGE),
    COLOR(RG32Sint, R32G32_SINT, Sint, 2, 8, 8, 4, RENDER | STORAGE),
    COLOR(RG32Float, R32G32_SFLOAT, Float, 2, 8, 8, 4, RENDER | STORAGE),
    COLOR(RGBA32Uint, R32G32B32A32_UINT, Uint, 4, 16, 16, 4, RENDER | STORAGE, .tier2 = READ_WRITE),
    COLOR(RGBA32Sint, R32G32B32A32_SINT, Sint, 4, 16, 16, 4, RENDER | STORAGE, .tier2 = READ_WRITE),
    COLOR(RGBA32Float, R32G32B32A32_SFLOAT, Float, 4, 16, 16, 4, RENDER | STORAGE,
          .tier2 = READ_WRITE),
    COLOR(RGB10A2Uint, A2B10G10R10_UINT_PACK32, Uint, 4, 4, 8, 4, DRAW, .tier1 = STORAGE),
    COLOR(RGB10A2Unorm, A2B10G10R10_UNORM_PACK32, Float, 4, 4, 8, 4, FULL, .tier1 = STORAGE),
    COLOR(RG11B10Ufloat, B10G11R11_UFLOAT_PACK32, Float, 3, 4, 8, 4, FILTER, .tier1 = STORAGE),
    COLOR(RGB9E5Ufloat, E5B9G9R9_UFLOAT_PACK32, Float, 3, 4, 8, 4, FILTER),

    DEPTH_STENCIL(Stencil8, S8_UINT, STENCIL, Uint, 1),
    DEPTH_STENCIL(Depth16Unorm, D16_UNORM, DEPTH, Depth, 2),
    DEPTH_STENCIL(Depth24Plus, D32_SFLOAT, DEPTH, Depth, 0),
    DEPTH_STENCIL(Depth24PlusStencil8, D24_UNORM_S8_UINT, DEPTH | STENCIL, Depth, 0),
    DEPTH_STENCIL(Depth32Float, D32_SFLOAT, DEPTH, Depth, 4),
    DEPTH_STENCIL(Depth32FloatStencil8, D32_SFLOAT_S8_UINT, DEPTH | STENCIL, Depth, 0,
                  NEEDS(Depth32FloatStencil8)),

    // Width, height and bytes of a block.
    BLOCK_AND_SRGB(BC, BC1RGBA, BC1_RGBA, 4, 4, 8),
    BLOCK_AND_SRGB(BC, BC2RGBA, BC2, 4, 4, 16),
    BLOCK_AND_SRGB(BC, BC3RGBA, BC3, 4, 4, 16),
    BLOCK(BC, BC4RUnorm, BC4_UNORM, 4, 4, 8),
    BLOCK(BC, BC4RSnorm, BC4_SNORM, 4, 4, 8),
    BLOCK(BC, BC5RGUnorm, BC5_UNORM, 4, 4, 16),
    BLOCK(BC, BC5RGSnorm, BC5_SNORM, 4, 4, 16),
    BLOCK(BC, BC6HRGBUfloat, BC6H_UFLOAT, 4, 4, 16),
    BLOCK(BC, BC6HRGBFloat, BC6H_SFLOAT, 4, 4, 16),
    BLOCK_AND_SRGB(BC, BC7RGBA, BC7, 4, 4, 16),
    BLOCK_AND_SRGB(ETC2, ETC2RGB8, ETC2_R8G8B8, 4, 4, 8),
    BLOCK_AND_SRGB(ETC2, ETC2RGB8A1, ETC2_R8G8B8A1, 4, 4, 8),
    BLOCK_AND_SRGB(ETC2, ETC2RGBA8, ETC2_R8G8B8A8, 4, 4, 16),
    BLOCK(ETC2, EACR11Unorm, EAC_R11_UNORM, 4, 4, 8),
    BLOCK(ETC2, EACR11Snorm, EAC_R11_SNORM, 4, 4, 8),
    BLOCK(ETC2, EACRG11Unorm, EAC_R11G11_UNORM, 4, 4, 16),
    BLOCK(ETC2, EACRG11Snorm, EAC_R11G11_SNORM, 4, 4, 16),
    ASTC(4, 4),
    ASTC(5, 4),
    ASTC(5, 5),
    ASTC(6, 5),
    ASTC(6, 6),
    ASTC(8, 5),
    ASTC(8, 6),
    ASTC(8, 8),
    ASTC(10, 5),
    ASTC(10, 6),
    ASTC(10, 8),
    ASTC(10, 10),
    ASTC(12, 10),
    ASTC(12, 12),
};

const Format *format_get(WGPUTextureFormat format) {
    return &formats[format];
}

bool format_check(Error *error, WGPUDevice device, WGPUTextureFormat format) {
    if (!format) return fail(error, "The format is Undefined. Choose one, such as rgba8unorm.");
    if (!texture_format_is_known(format))
        return fail(error, "The format %#x is no WGPUTextureFormat.", format);
    WGPUFeatureName feature = formats[format].feature;
    return !feature || device_check_feature(error, device, feature, texture_format_name(format));
}

uint32_t format_capabilities_with(FeatureSet features, WGPUTextureFormat format) {
    const Format *info = &formats[format];
    uint32_t capabilities = info->capabilities;
    if (features & FEATURE(TextureFormatsTier1)) capabilities |= info->tier1;
    if (features & FEATURE(TextureFormatsTier2)) capabilities |= info->tier2;
    switch (format) {
    case WGPUTextureFormat_BGRA8Unorm:
        if (features & FEATURE(BGRA8UnormStorage)) capabilities |= FORMAT_STORAGE_WRITE_ONLY;
        break;
    case WGPUTextureFormat_RG11B10Ufloat:
        if (features & FEATURE(RG11B10UfloatRenderable)) capabilities |= FULL;
        break;
    case WGPUTextureFormat_R32Float:
    case WGPUTextureFormat_RG32Float:
    case WGPUTextureFormat_RGBA32Float:
        if (features & FEATURE(Float32Filterable)) capabilities |= FORMAT_FILTERABLE;
        if (features & FEATURE(Float32Blendable)) capabilities |= FORMAT_BLENDABLE;
        break;
    default: break;
    }
    return capabilities;
}

uint32_t format_capabilities(WGPUDevice device, WGPUTextureFormat format) {
    return format_capabilities_with(device->features, format);
}

bool format_check_capability(Error *error, WGPUDevice device, WGPUTextureFormat format,
                             uint32_t wanted, const char *use) {
    if (LIKELY(format_capabilities(device, format) & wanted)) return true;
    bits_for_each (feature, ~device->features) {
        if (format_capabilities_with(UINT32_C(1) << feature, format) & wanted)
            return fail(error,
                        "The format %s cannot be %s without the feature \"%s\". Add it to the "
                        "device's requiredFeatures, or choose another format.",
                        texture_format_name(format), use, feature_name_name(feature));
    }
    return fail(error, "The format %s cannot be %s. Choose one that can, such as rgba8unorm.",
                texture_format_name(format), use);
}

VkFormat format_to_vulkan(const PhysicalDevice *physical, WGPUTextureFormat format) {
    if (format == WGPUTextureFormat_Stencil8) return physical->stencil8_format;
    if (format == WGPUTextureFormat_Depth24PlusStencil8)
        return physical->depth24_plus_stencil8_format;
    return formats[format].vulkan;
}

WGPUTextureFormat format_without_srgb(WGPUTextureFormat format) {
    return format - formats[format].is_srgb;
}

VkImageAspectFlags format_select_aspects(WGPUTextureFormat format, WGPUTextureAspect aspect) {
    switch (aspect) {
    case WGPUTextureAspect_Undefined:
    case WGPUTextureAspect_All: return formats[format].aspects;
    case WGPUTextureAspect_DepthOnly: return formats[format].aspects & DEPTH;
    case WGPUTextureAspect_StencilOnly: return formats[format].aspects & STENCIL;
    default: return 0;
    }
}

WGPUTextureFormat format_of_aspects(WGPUTextureFormat format, VkImageAspectFlags aspects) {
    if (aspects == formats[format].aspects) return format;
    if (aspects == STENCIL) return WGPUTextureFormat_Stencil8;
    return format == WGPUTextureFormat_Depth24PlusStencil8 ? WGPUTextureFormat_Depth24Plus
                                                           : WGPUTextureFormat_Depth32Float;
}

bool format_check_bytes_per_sample(Error *error, WGPUDevice device,
                                   const WGPUTextureFormat *targets, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const Format *info = &formats[targets[i]];
        if (info->target_cost) total = align_up(total, info->target_alignment) + info->target_cost;
    }
    if (total > device->limits.maxColorAttachmentBytesPerSample)
        return fail(error,
                    "The color attachments take %" PRIu64 " bytes for each sample, more than "
                    "maxColorAttachmentBytesPerSample (%u). Use fewer or smaller formats, or raise "
                    "that limit in requiredLimits.",
                    total, device->limits.maxColorAttachmentBytesPerSample);
    return true;
}

#define VERTEX(name, vulkan_name, size, type) \
    [WGPUVertexFormat_##name] = {size, WGPUTextureSampleType_##type, VK_FORMAT_##vulkan_name}

#define VERTEX_1_2_4(kind, n, suffix, type)                      \
    VERTEX(kind##n, R##n##_##suffix, n / 8, type),               \
        VERTEX(kind##n##x2, R##n##G##n##_##suffix, n / 4, type), \
        VERTEX(kind##n##x4, R##n##G##n##B##n##A##n##_##suffix, n / 2, type)

#define VERTEX_1_TO_4(kind, n, suffix, type) \
    VERTEX_1_2_4(kind, n, suffix, type),     \
        VERTEX(kind##n##x3, R##n##G##n##B##n##_##suffix, n / 8 * 3, type)

static const VertexFormat vertex_formats[] = {
    VERTEX_1_2_4(Uint, 8, UINT, Uint),
    VERTEX_1_2_4(Uint, 16, UINT, Uint),
    VERTEX_1_TO_4(Uint, 32, UINT, Uint),
    VERTEX_1_2_4(Sint, 8, SINT, Sint),
    VERTEX_1_2_4(Sint, 16, SINT, Sint),
    VERTEX_1_TO_4(Sint, 32, SINT, Sint),
    VERTEX_1_2_4(Unorm, 8, UNORM, Float),
    VERTEX_1_2_4(Unorm, 16, UNORM, Float),
    VERTEX_1_2_4(Snorm, 8, SNORM, Float),
    VERTEX_1_2_4(Snorm, 16, SNORM, Float),
    VERTEX_1_2_4(Float, 16, SFLOAT, Float),
    VERTEX_1_TO_4(Float, 32, SFLOAT, Float),
    VERTEX(Unorm10_10_10_2, A2B10G10R10_UNORM_PACK32, 4, Float),
    VERTEX(Unorm8x4BGRA, B8G8R8A8_UNORM, 4, Float),
};

const VertexFormat *vertex_format_get(WGPUVertexFormat format) {
    return &vertex_formats[format];
}
