#include "vulkan/parts.h"

// Below the first, waking a helper costs as much as it saves. Each thread has two parts, so that
// the others can make up for one that is late.
enum { LEAST_SHARED_WORK = 4096, WORK_PER_HELPER = 2048, PARTS_PER_THREAD = 2 };

uint64_t parts_choose_length(uint64_t count, uint32_t work) {
    if (count * work < LEAST_SHARED_WORK) return 0;
    uint64_t thread_count = MIN(1 + count * work / WORK_PER_HELPER, processor_count());
    if (thread_count < 2) return 0;
    return divide_up(count, MIN(thread_count * PARTS_PER_THREAD, (uint64_t)MAX_PARTS));
}

typedef struct {
    WGPUDevice device;
    const Parts *parts;
    PooledCommands *buffers;
} Job;

static void part_record(const void *context, uint32_t index) {
    const Job *job = context;
    PooledCommands *buffer = &job->buffers[index];
    if (!pooled_commands_begin_secondary(job->device, buffer, job->parts->layout,
                                         VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT))
        return;
    job->parts->record(&job->parts->items[index], buffer->commands);
    (void)pooled_commands_end(job->device, buffer);
}

bool parts_record(Recorder *recorder, const Parts *parts) {
    WGPUDevice device = recorder->device;
    Job job = {device, parts, recorder->open->parts};
    uint32_t helper_count = (parts->count - 1) / PARTS_PER_THREAD;
    workers_share(device_workers(device), helper_count, parts->count, part_record, &job);
    if (device->failure) return false;

    VkCommandBuffer buffers[MAX_PARTS];
    for (uint32_t i = 0; i < parts->count; i++) buffers[i] = job.buffers[i].commands;
    recorder->vk->CmdExecuteCommands(recorder->commands, parts->count, buffers);
    recorder->work += SUBMISSION_WORK;
    return true;
}
