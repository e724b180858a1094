// What views and surfaces need from textures.
#pragma once

#include "api/device.h"

bool texture_descriptor_check(Error *error, WGPUDevice device,
                              const WGPUTextureDescriptor *descriptor);
// Checks that `usage` has known bits only, and that the format allows them.
bool texture_usage_check(Error *error, WGPUDevice device, WGPUTextureUsage usage,
                         WGPUTextureFormat format);
// The one format in viewFormats that can differ from the texture's, or Undefined.
WGPUTextureFormat texture_other_view_format(const WGPUTextureDescriptor *descriptor);
COLD Phrase texture_usage_phrase(WGPUTextureUsage usage);

// Reports nothing. The texture has no image yet, and is NULL if memory ran out.
WGPUTexture texture_create(Error *error, WGPUDevice device,
                           const WGPUTextureDescriptor *descriptor);
// Queue lock.
void texture_destroy(WGPUTexture texture);
