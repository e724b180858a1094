// Checks indirect arguments on the GPU. Queue lock, outside a render pass.
//
// The driver gets a checked copy, in which a call that breaks a rule is one that does nothing.
#pragma once

#include "vulkan/recorder.h"

// Between the arguments of one draw and the next in the copy.
enum { CHECKED_STRIDE = sizeof(VkDrawIndexedIndirectCommand) };

// The buffers are initialised.
bool indirect_check_draws(Recorder *recorder, const IndirectDraw *draws, uint32_t count,
                          Space *checked);
bool indirect_check_dispatch(Recorder *recorder, const BufferRange *arguments,
                             WGPUComputePipeline pipeline, Space *checked);
