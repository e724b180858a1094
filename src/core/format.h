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
} FormatCapability;

typedef struct {
    uint8_t aspects; // VkImageAspectFlags, as WebGPU sees the format
    uint8_t block_width, block_height;
    uint8_t block_size;  // the texel block copy footprint; zero where the specification has none
    uint8_t sample_type; // WGPUTextureSampleType: Float, Sint, Uint or Depth (combined formats too)
} Format;

// `format` has passed format_check.
const Format *format_get(WGPUTextureFormat format);
// The format is known, is not Undefined, and the device has the feature that it needs.
bool format_check(Error *error, WGPUDevice device, WGPUTextureFormat format);
// FormatCapability bits, given the device's features.
uint32_t format_capabilities(WGPUDevice device, WGPUTextureFormat format);
// The same format without its -srgb suffix.
WGPUTextureFormat format_without_srgb(WGPUTextureFormat format);
// The aspects of `format` that `aspect` selects. Zero when there are none or `aspect` is unknown.
VkImageAspectFlags format_select_aspects(WGPUTextureFormat format, WGPUTextureAspect aspect);
// Checks against maxColorAttachmentBytesPerSample. Undefined entries are skipped.
bool format_check_bytes_per_sample(Error *error, WGPUDevice device,
                                   const WGPUTextureFormat *formats, size_t count);
