// The rules that copies to and from textures share with writeTexture.
#pragma once

#include "core/commands.h"

static inline bool extent_is_empty(WGPUExtent3D size) {
    return !size.width || !size.height || !size.depthOrArrayLayers;
}

// Validates one side of a copy. `usage` is CopySrc or CopyDst.
bool region_resolve(Error *error, WGPUDevice device, const WGPUTexelCopyTextureInfo *info,
                    WGPUExtent3D size, WGPUTextureUsage usage, TextureRegion *region);

// Validates the other side, when that is `data_size` bytes of linear memory.
bool linear_layout_resolve(Error *error, const TextureRegion *region, WGPUExtent3D size,
                           WGPUTextureUsage usage, const WGPUTexelCopyBufferLayout *given,
                           uint64_t data_size, LinearLayout *layout);

// `object` is a texture or a view, whose usage is `usage`.
bool texture_check_has_usage(Error *error, const void *object, WGPUTextureUsage usage,
                             WGPUTextureUsage needed);
