// Makes a software device take the paths that other GPUs need.
#pragma once

#include <stdbool.h>
#include <webgpu/webgpu.h>

// A disguised software device has room for only one allocation of this size.
enum { DISGUISE_LARGE_SIZE = 80 << 20 };

// Call on a new device, and on one device at a time. The host cannot reach its buffers, it has no
// robustness2 and no stencil-only format, its clock does not count nanoseconds, and it runs out of
// descriptor sets early. A real GPU keeps its own memory types.
void disguise_device(WGPUDevice device);
// The same, but as an integrated GPU whose preferred heap is small. False for a real GPU.
bool disguise_as_integrated(WGPUDevice device, uint64_t heap_size);
