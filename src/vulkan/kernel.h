// Sheaf's own compute shaders, from src/vulkan/kernels. Queue lock.
//
// They reach buffers by address, which WGSL cannot, so they are GLSL. They use no descriptor set
// and push constants of their own, so running one disturbs only the bound compute pipeline.
#pragma once

#include "core/device.h"

typedef enum { KERNEL_INDIRECT, KERNEL_SCATTER, KERNEL_TIMESTAMPS, KERNEL_COUNT } Kernel;

typedef struct {
    VkPipelineLayout layout; // also serves for every push of constants
    VkPipeline pipelines[KERNEL_COUNT];
} Kernels;

typedef struct {
    VkDeviceAddress source, destination;
    uint32_t count; // of invocations
    uint32_t extra[2];
} KernelArguments;

// The fewest workgroups that Vulkan allows, times the kernels' workgroup size.
enum { KERNEL_WORKGROUP_SIZE = 64, MAX_KERNEL_COUNT = 65535 * KERNEL_WORKGROUP_SIZE };

struct Recorder;
bool kernels_create(Error *error, struct Recorder *recorder);
void kernels_destroy(struct Recorder *recorder);
// Comes after a barrier from all earlier work.
bool kernel_run(struct Recorder *recorder, Kernel kernel, KernelArguments arguments);
