// Texture formats and what a device can do with each.
#pragma once

#include "core/device.h"

typedef enum {
    FORMAT_RENDERABLE = 1 << 0,
    FORMAT_BLENDABLE = 1 << 1,
    FORMAT_MULTISAMPLE = 1 << 2,
    FORMAT_RESOLVE = 1 << 3,
    FORMAT_FILTERABLE = 1 << 4,
    FORMAT_STORAGE_WRITE_ONLY = 1 << 5,
    FORMAT_STORAGE_READ_ONLY = 1 << 6,
    FORMAT_STORAGE_READ_WRITE = 1 << 7,
    FORMAT_STORAGE =
        FORMAT_STORAGE_WRITE_ONLY | FORMAT_STORAGE_READ_ONLY | FORMAT_STORAGE_READ_WRITE,
} FormatCapability;

typedef struct {
    uint8_t aspects; // VkImageAspectFlags, as WebGPU sees the format
    uint8_t block_width, block_height;
    uint8_t block_size;  // the texel block copy footprint; zero where the specification has none
    uint8_t sample_type; // WGPUTextureSampleType: Float, Sint, Uint or Depth (combined formats too)
    uint8_t component_count;
    uint8_t feature;      // the WGPUFeatureName that it needs, or zero
    uint8_t capabilities; // with no optional feature; see format_capabilities
    // FormatCapability bits that texture-formats-tier1 and -tier2 add.
    uint8_t tier1, tier2;
    uint8_t target_cost, target_alignment; // as maxColorAttachmentBytesPerSample counts them
    bool is_srgb;
    VkFormat vulkan; // see format_to_vulkan
} Format;

enum { FORMAT_COUNT = WGPUTextureFormat_ASTC12x12UnormSrgb + 1 };

static inline bool format_is_compressed(const Format *format) {
    return format->block_width > 1;
}

// The feature that lets a compressed format be 3D, if there is one.
static inline FeatureSet format_sliced_3d_feature(const Format *format) {
    if (format->feature == WGPUFeatureName_TextureCompressionBC)
        return FEATURE(TextureCompressionBCSliced3D);
    if (format->feature == WGPUFeatureName_TextureCompressionASTC)
        return FEATURE(TextureCompressionASTCSliced3D);
    return 0;
}

// `format` has passed format_check.
const Format *format_get(WGPUTextureFormat format);
// The format is known, is not Undefined, and the device has the feature that it needs.
bool format_check(Error *error, WGPUDevice device, WGPUTextureFormat format);
// FormatCapability bits, given the device's features.
uint32_t format_capabilities(WGPUDevice device, WGPUTextureFormat format);
uint32_t format_capabilities_with(FeatureSet features, WGPUTextureFormat format);
// Checks that the format has one of the `wanted` capabilities. If not, the message says that it
// "cannot be `use`", and names the feature that would help.
bool format_check_capability(Error *error, WGPUDevice device, WGPUTextureFormat format,
                             uint32_t wanted, const char *use);
VkFormat format_to_vulkan(const PhysicalDevice *physical, WGPUTextureFormat format);
// The same format without its -srgb suffix.
WGPUTextureFormat format_without_srgb(WGPUTextureFormat format);
// The aspects of `format` that `aspect` selects. Zero when there are none or `aspect` is unknown.
VkImageAspectFlags format_select_aspects(WGPUTextureFormat format, WGPUTextureAspect aspect);
// The format of a view of these aspects of `format`.
WGPUTextureFormat format_of_aspects(WGPUTextureFormat format, VkImageAspectFlags aspects);
// Checks against maxColorAttachmentBytesPerSample. Undefined entries are skipped.
bool format_check_bytes_per_sample(Error *error, WGPUDevice device,
                                   const WGPUTextureFormat *formats, size_t count);

typedef struct {
    uint8_t size;
    uint8_t sample_type; // WGPUTextureSampleType: Float, Sint or Uint
    VkFormat vulkan;
} VertexFormat;

// `format` is known.
const VertexFormat *vertex_format_get(WGPUVertexFormat format);
