// Copies between buffers and images. Queue lock, with a recording open. No copy is empty.
#pragma once

#include "vulkan/recorder.h"

// barrier_declare, and what a later mapping needs to know.
void copy_declare_buffer(Recorder *recorder, WGPUBuffer buffer, bool is_write);

// The caller has declared the buffer, if it needs that, and seen to lazy zeroing.
void copy_texels(Recorder *recorder, VkBuffer buffer, const LinearLayout *layout,
                 const TextureRegion *region, WGPUExtent3D size, bool is_to_texture);

bool replay_clear_buffer(Recorder *recorder, const BufferRange *clear);
bool replay_copy_buffers(Recorder *recorder, const CopyBuffers *copy);
bool replay_copy_texels(Recorder *recorder, const CopyTexels *copy);
bool replay_copy_textures(Recorder *recorder, const CopyTextures *copy);
