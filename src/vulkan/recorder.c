#include "vulkan/recorder.h"

#include "vulkan/clear.h"
#include "vulkan/descriptor.h"
#include "vulkan/present.h"
#include "vulkan/result.h"
#include "vulkan/texture.h"
#include "vulkan/timeline.h"

// With this many submissions unfinished, the GPU cannot run dry while a thread wakes to add more.
enum { BUSY_DEPTH = 2 };
// Handing work to Vulkan costs several times what recording a small pass does. So in a burst of
// submits, each soon after the last and all with the GPU at work, one unfinished is enough.
enum { BURST_GAP_NANOSECONDS = 50000, SHORTEST_BURST = 3 };

bool recorder_create(Error *error, WGPUDevice device) {
    Recorder *recorder = device->recorder = calloc(1, sizeof *recorder);
    if (!recorder) return vulkan_check(error, device, VK_ERROR_OUT_OF_HOST_MEMORY, "make a queue");
    recorder->device = device;
    recorder->vk = &device->vk;
    recorder->barriers.operation = recorder->barriers.last_barrier = 1;
    recorder->gather.number = 1;
    recorder->staging.kind = MEMORY_UPLOAD;
    recorder->scratch.kind = MEMORY_BUFFER;
    descriptor_sets_start(recorder);
    device->vk.GetDeviceQueue(device->handle, device->physical->queue_family, 0, &recorder->queue);
    return kernels_create(error, recorder);
}

void recorder_close(WGPUDevice device) {
    Recorder *recorder = device->recorder;
    recorder_flush(recorder);
    timeline_close(device);
    stream_finish(device, &recorder->staging);
    stream_finish(device, &recorder->scratch);
    for (Recording *recording = recorder->recordings;
         recording < recorder->recordings + MAX_RECORDINGS; recording++) {
        pooled_commands_retire(device, &recording->primary);
        for (int i = 0; i < MAX_PARTS; i++) pooled_commands_retire(device, &recording->parts[i]);
    }
    recorder->commands = VK_NULL_HANDLE;
    recorder->next = NULL;
}

void recorder_destroy(WGPUDevice device) {
    Recorder *recorder = device->recorder;
    if (!recorder) return;
    kernels_destroy(recorder);
    gather_finish(&recorder->gather);
    array_finish(&recorder->waits);
    array_finish(&recorder->bundles);
    free(recorder);
}

// Makes `next` the first recording that the GPU is done with, if there is one, so that a light load
// keeps to a few warm pools.
static void recorder_prepare_next(Recorder *recorder) {
    WGPUDevice device = recorder->device;
    Serial completed = device->timeline->completed;
    Recording *recording = recorder->recordings;
    while (recording->serial > completed)
        if (++recording == recorder->recordings + MAX_RECORDINGS) return;
    if (pooled_commands_begin_primary(device, &recording->primary)) recorder->next = recording;
}

bool recorder_begin(Recorder *recorder) {
    WGPUDevice device = recorder->device;
    if (device->is_lost) return false;
    Serial completed = timeline_poll(device);
    while (!recorder->next) {
        if (device->failure) return false;
        recorder_prepare_next(recorder);
        if (!recorder->next) timeline_wait(device, ++completed, FOREVER);
    }
    if (device->timeline->completed == device->timeline->begun) {
        barrier_begin_idle(&recorder->barriers);
        // Nothing staged outlasts its recording, and the start is likelier to be in the cache.
        recorder->staging.used = 0;
    }
    recorder->open = recorder->next;
    recorder->open->serial = ++device->timeline->begun;
    recorder->commands = recorder->open->primary.commands;
    recorder->next = NULL;
    return true;
}

static VkResult recorder_hand_over(Recorder *recorder, Serial serial) {
    // Swapchain images are the only things waited for, and a batch seldom needs more than one.
    const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .pWaitDstStageMask = &stages};
    array_for_each (wait, &recorder->waits) {
        info.waitSemaphoreCount = 1;
        info.pWaitSemaphores = wait;
        if (wait + 1 == recorder->waits.items + recorder->waits.count) break;
        VkResult result = recorder->vk->QueueSubmit(recorder->queue, 1, &info, VK_NULL_HANDLE);
        if (result != VK_SUCCESS) return result;
    }
    VkSemaphore signals[] = {recorder->device->timeline->semaphore, recorder->signal};
    info.commandBufferCount = 1;
    info.pCommandBuffers = &recorder->commands;
    info.signalSemaphoreCount = recorder->signal ? 2 : 1;
    info.pSignalSemaphores = signals;
    info.pNext = &(VkTimelineSemaphoreSubmitInfo){
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .signalSemaphoreValueCount = info.signalSemaphoreCount,
        .pSignalSemaphoreValues = (Serial[]){serial, 0},
    };
    return recorder->vk->QueueSubmit(recorder->queue, 1, &info, VK_NULL_HANDLE);
}

Serial recorder_flush(Recorder *recorder) {
    WGPUDevice device = recorder->device;
    Timeline *timeline = device->timeline;
    if (!recorder->commands) return timeline->submitted;
    if (!device->failure && gather_apply(recorder)) {
        barrier_conclude(recorder, recorder->writes_readback);
        if (pooled_commands_end(device, &recorder->open->primary) &&
            vulkan_require(device, recorder_hand_over(recorder, timeline->begun)))
            timeline->submitted = timeline->begun;
    }
    recorder->commands = VK_NULL_HANDLE;
    recorder->signal = VK_NULL_HANDLE;
    recorder->waits.count = 0;
    recorder->work = 0;
    recorder->is_deferred = recorder->writes_readback = false;
    return timeline->begun;
}

static Serial recorder_count_unfinished(const Recorder *recorder) {
    Serial completed = timeline_poll(recorder->device);
    return recorder->device->timeline->submitted - completed;
}

static void recorder_flush_or_defer(Recorder *recorder, bool is_busy) {
    WGPUDevice device = recorder->device;
    if (is_busy && recorder->commands && recorder->work < SUBMISSION_WORK && !device->failure)
        recorder->is_deferred = true;
    else
        recorder_flush(recorder);
    // Done now, this overlaps the GPU's work instead of delaying the next.
    if (!recorder->commands && !recorder->next && !device->failure && !device->is_lost)
        recorder_prepare_next(recorder);
}

bool recorder_submit(Recorder *recorder) {
    Serial unfinished = recorder_count_unfinished(recorder);
    uint64_t now = clock_now();
    bool continues = now < recorder->burst_end && (unfinished || recorder->is_deferred);
    recorder->burst_length = continues ? recorder->burst_length + 1 : 1;
    recorder->burst_end = now + BURST_GAP_NANOSECONDS;
    bool is_burst = recorder->burst_length >= SHORTEST_BURST;
    recorder_flush_or_defer(recorder, unfinished >= (is_burst ? 1 : BUSY_DEPTH));
    bool needs_follower = recorder->is_deferred && !recorder->is_followed;
    if (needs_follower) recorder->is_followed = true;
    return needs_follower;
}

bool recorder_submit_deferred(Recorder *recorder) {
    if (recorder->is_deferred)
        recorder_flush_or_defer(recorder, recorder_count_unfinished(recorder) >= BUSY_DEPTH);
    recorder->is_followed = recorder->is_deferred;
    return recorder->is_deferred;
}

void recorder_finish(WGPUDevice device) {
    timeline_wait(device, recorder_flush(device->recorder), FOREVER);
}

void recorder_wait_for_image(WGPUDevice device, VkSemaphore acquired) {
    Recorder *recorder = device->recorder;
    // Earlier work need not wait for the image.
    if (recorder->is_deferred) recorder_flush(recorder);
    if (recorder_open(recorder) && !array_push(&recorder->waits, acquired))
        vulkan_require(device, VK_ERROR_OUT_OF_HOST_MEMORY);
}

VkQueue recorder_prepare_present(WGPUDevice device, WGPUTexture texture, VkSemaphore ready) {
    Recorder *recorder = device->recorder;
    Barriers *barriers = &recorder->barriers;
    Subresources whole = {.aspects = VK_IMAGE_ASPECT_COLOR_BIT, .level_count = 1, .layer_count = 1};
    texture->resource.is_used = true;
    if (!recorder_open(recorder) || !gather_apply(recorder) ||
        !texture_initialize(recorder, texture, whole))
        return VK_NULL_HANDLE;
    barriers->wanted.items[barriers->wanted.count++] =
        (Displacement){.image = texture->handle,
                       .subresources = whole,
                       .layout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                       .resting = texture_resting_layout(texture)};
    barrier_issue(recorder, barriers->domain);
    // It leaves the queue, and is not to be put back.
    barriers->displaced.count = 0;
    recorder->signal = ready;
    recorder_flush(recorder);
    return device->failure ? VK_NULL_HANDLE : recorder->queue;
}
