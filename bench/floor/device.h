// The least Vulkan that the floor's workloads need. Any failure ends the program.
#pragma once

#include "jobs.h"
#include "measure.h"

#include <vulkan/vulkan.h>

typedef struct {
    VkBuffer handle;
    VkDeviceMemory memory;
    char *mapped; // NULL in device memory
} Buffer;

typedef enum { IN_DEVICE, FOR_UPLOAD, FOR_READBACK } Place;

// Sets hold two buffers.
typedef struct {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorUpdateTemplate update_template;
    VkDescriptorPool pool;
    VkPipeline pipeline;
} Program;

typedef struct {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
} Target;

typedef struct {
    VkDevice device;
    VkDeviceSize stride; // the least offset alignment that suits every binding

    // What is called for each operation skips the loader's trampolines.
    PFN_vkCmdBindDescriptorSets bind_sets;
    PFN_vkCmdDraw draw;
    PFN_vkCmdDispatch dispatch;
    PFN_vkCmdPipelineBarrier barrier;
    PFN_vkAllocateDescriptorSets allocate_sets;
    PFN_vkUpdateDescriptorSetWithTemplate update_set;
} Vulkan;

extern Vulkan vulkan;

void check(VkResult result);

// These last until the workload ends.
const Buffer *buffer_new(Place place, VkDeviceSize size);
const Target *target_new(void);
// Computes if `type` is for storage buffers, and otherwise draws. `type` is binding 0's.
const Program *program_new(VkDescriptorType type, uint32_t set_count);

VkBuffer buffer_create_unbound(VkDeviceSize size);
VkDescriptorSet set_create(const Program *program, const VkDescriptorBufferInfo buffers[2]);

// Command buffers are recycled by queue_wait.
VkCommandBuffer commands_begin(void);
void commands_submit(VkCommandBuffer commands);
void queue_wait(void);
