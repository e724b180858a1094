#include "vulkan/timeline.h"

#include "vulkan/result.h"

#include <string.h>

// What a handle counts for beside its memory, so that many small ones also get collected.
enum { HANDLE_WEIGHT = 8192 };

bool timeline_create(Error *error, WGPUDevice device) {
    device->timeline = calloc(1, sizeof *device->timeline);
    VkSemaphoreCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
        .pNext = &(VkSemaphoreTypeCreateInfo){.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                              .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE},
    };
    VkSemaphore semaphore;
    VkResult result = device->timeline
                          ? device->vk.CreateSemaphore(device->handle, &info, NULL, &semaphore)
                          : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result == VK_SUCCESS) device->timeline->semaphore = semaphore;
    return vulkan_check(error, device, result, "create the queue's semaphore");
}

static VkResult semaphore_wait(WGPUDevice device, Serial serial, uint64_t timeout) {
    VkSemaphoreWaitInfo info = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
        .semaphoreCount = 1,
        .pSemaphores = &device->timeline->semaphore,
        .pValues = &serial,
    };
    return device->vk.WaitSemaphores(device->handle, &info, timeout);
}

void garbage_destroy(WGPUDevice device, Garbage garbage) {
    switch (garbage.handle ? garbage.type : VK_OBJECT_TYPE_UNKNOWN) {
#define X(CONSTANT, Name)                                               \
    case VK_OBJECT_TYPE_##CONSTANT:                                     \
        device->vk.Destroy##Name(device->handle, garbage.handle, NULL); \
        break;
        X(BUFFER, Buffer)
        X(COMMAND_POOL, CommandPool)
        X(DESCRIPTOR_POOL, DescriptorPool)
        X(DESCRIPTOR_SET_LAYOUT, DescriptorSetLayout)
        X(DESCRIPTOR_UPDATE_TEMPLATE, DescriptorUpdateTemplate)
        X(IMAGE, Image)
        X(IMAGE_VIEW, ImageView)
        X(PIPELINE, Pipeline)
        X(PIPELINE_LAYOUT, PipelineLayout)
        X(QUERY_POOL, QueryPool)
        X(SAMPLER, Sampler)
        X(SEMAPHORE, Semaphore)
        X(SHADER_MODULE, ShaderModule)
#undef X
    default: break;
    }
    memory_free(device, garbage.allocation);
}

static uint64_t garbage_weight(Garbage garbage) {
    return HANDLE_WEIGHT + (garbage.allocation ? garbage.allocation->size : 0);
}

void garbage_retire(WGPUDevice device, Garbage garbage) {
    if (!garbage.handle && !garbage.allocation) return;
    Timeline *timeline = device->timeline;
    mutex_lock(&timeline->lock);
    Serial serial = timeline->begun;
    bool is_due = serial <= timeline->completed;
    bool is_kept = !is_due && array_push(&timeline->retired, (RetiredGarbage){garbage, serial});
    if (is_kept) timeline->retired_weight += garbage_weight(garbage);
    mutex_unlock(&timeline->lock);
    if (is_kept) return;
    if (!is_due) {
        // With no memory to remember it, the open recording is given up and the rest awaited.
        vulkan_require(device, VK_ERROR_OUT_OF_HOST_MEMORY);
        (void)semaphore_wait(device, timeline->submitted, FOREVER);
    }
    garbage_destroy(device, garbage);
}

// Returns the last completed serial, which another thread may have taken further.
static Serial timeline_advance(WGPUDevice device, Serial reached) {
    Timeline *timeline = device->timeline;
    mutex_lock(&timeline->lock);
    reached = MAX(reached, timeline->completed);
    timeline->completed = reached;
    RetiredGarbage *retired = timeline->retired.items;
    uint32_t first = timeline->first_retired, count = timeline->retired.count;
    for (; first < count && retired[first].serial <= reached; first++) {
        timeline->retired_weight -= garbage_weight(retired[first].garbage);
        garbage_destroy(device, retired[first].garbage);
    }
    if (first > count / 2) {
        memmove(retired, retired + first, (count - first) * sizeof *retired);
        timeline->retired.count -= first;
        first = 0;
    }
    timeline->first_retired = first;
    mutex_unlock(&timeline->lock);
    return reached;
}

Serial timeline_poll(WGPUDevice device) {
    Timeline *timeline = device->timeline;
    allocator_trim(device);
    Serial completed = timeline->completed, reached;
    if (completed >= timeline->submitted) return completed;
    VkResult result =
        device->vk.GetSemaphoreCounterValue(device->handle, timeline->semaphore, &reached);
    if (!vulkan_require(device, result) || reached <= completed) return completed;
    return timeline_advance(device, MIN(reached, timeline->submitted));
}

void timeline_wait(WGPUDevice device, Serial serial, uint64_t timeout) {
    if (timeline_poll(device) >= serial || device->failure) return;
    if (vulkan_require(device, semaphore_wait(device, serial, timeout))) timeline_poll(device);
}

void timeline_close(WGPUDevice device) {
    vulkan_require(device, device->vk.DeviceWaitIdle(device->handle));
    timeline_advance(device, device->timeline->begun);
}

void timeline_destroy(WGPUDevice device) {
    Timeline *timeline = device->timeline;
    if (!timeline) return;
    garbage_destroy(device, (Garbage){VK_OBJECT_TYPE_SEMAPHORE, timeline->semaphore, NULL});
    array_finish(&timeline->retired);
    free(timeline);
}
