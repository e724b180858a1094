// Where texture views come from and go back to. Thread-safe.
//
// Many programs create the same views every frame, so a texture keeps its released views, a few of
// them with their Vulkan handles, and hands each out again for an equal descriptor. That skips no
// rule: whether a descriptor is valid depends only on what never changes in the texture.
//
// Together, the views that are in use hold one reference to their texture.
#pragma once

#include "core/resource.h"

// Returns a view of the texture with one reference, or NULL when memory runs out. A new one
// has no format yet.
WGPUTextureView view_pool_take(WGPUTexture texture, const WGPUTextureViewDescriptor *descriptor);
// For a view whose last reference has gone.
void view_pool_keep(WGPUTextureView view);
// For a texture whose last reference has gone.
void view_pool_finish(WGPUTexture texture);
