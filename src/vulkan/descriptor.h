// Descriptor sets and their layouts.
#pragma once

#include "vulkan/recorder.h"

bool vulkan_binding_table_create(Error *error, WGPUDevice device, BindingTable *table);
void vulkan_binding_table_destroy(WGPUDevice device, BindingTable *table);
// Returns a null handle on failure.
VkPipelineLayout vulkan_pipeline_layout_create(Error *error, WGPUDevice device,
                                               const VkDescriptorSetLayout *sets, uint32_t count);

// The rest needs the queue lock.

void descriptor_sets_start(Recorder *recorder);
// Gives the group a set that describes its resources, none of which is destroyed.
bool descriptor_set_write(Recorder *recorder, WGPUBindGroup group);

static inline bool descriptor_set_prepare(Recorder *recorder, WGPUBindGroup group) {
    return LIKELY(group->set_generation == recorder->set_generation) ||
           descriptor_set_write(recorder, group);
}

// Whether writing this many more could pass the limit.
static inline bool descriptor_sets_exceed(const Recorder *recorder, uint64_t wanted) {
    return atomic_load_explicit(&recorder->set_count, memory_order_relaxed) + wanted >
           recorder->set_limit;
}

// Outside any pass: takes every group's set, if most sets have lain idle since the last review.
void descriptor_sets_review(Recorder *recorder);
// Outside a render pass: waits for the GPU, takes every group's set, and opens a new recording.
bool descriptor_sets_reclaim(Recorder *recorder);
