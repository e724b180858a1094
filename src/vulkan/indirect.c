#include "vulkan/indirect.h"

// Shared with indirect.comp.
typedef struct {
    VkDeviceAddress arguments;
    uint32_t word_count;
    uint32_t limit;
    uint32_t index_base;
} IndirectCheck;

static bool checks_begin(Recorder *recorder, uint64_t count, Space *checks, Space *checked) {
    WGPUDevice device = recorder->device;
    return stream_take(device, &recorder->staging, count * sizeof(IndirectCheck), checks) &&
           stream_take(device, &recorder->scratch, count * CHECKED_STRIDE, checked);
}

static bool checks_run(Recorder *recorder, uint64_t count, const Space *checks,
                       const Space *checked) {
    WGPUDevice device = recorder->device;
    bool has_first_instance = device_has_feature(device, WGPUFeatureName_IndirectFirstInstance);
    for (uint64_t done = 0; done < count; done += MAX_KERNEL_COUNT) {
        KernelArguments arguments = {
            .source = checks->address + done * sizeof(IndirectCheck),
            .destination = checked->address + done * CHECKED_STRIDE,
            .count = (uint32_t)MIN(count - done, (uint64_t)MAX_KERNEL_COUNT),
            .extra = {device->limits.maxComputeWorkgroupsPerDimension,
                      has_first_instance ? UINT32_MAX : 0},
        };
        if (!kernel_run(recorder, KERNEL_INDIRECT, arguments)) return false;
    }
    return true;
}

bool indirect_check_draws(Recorder *recorder, const IndirectDraw *draws, uint32_t count,
                          Space *checked) {
    Space checks;
    if (!checks_begin(recorder, count, &checks, checked)) return false;
    for (uint32_t i = 0; i < count; i++)
        ((IndirectCheck *)checks.host)[i] = (IndirectCheck){
            .arguments = vulkan_buffer_address(draws[i].buffer) + draws[i].offset,
            .word_count = draws[i].is_indexed ? 5 : 4,
            .limit = draws[i].index_count,
            .index_base =
                recorder->device->physical->has_indirect_index_fault ? draws[i].index_base : 0,
        };
    return checks_run(recorder, count, &checks, checked);
}

bool indirect_check_dispatch(Recorder *recorder, const BufferRange *arguments,
                             WGPUComputePipeline pipeline, Space *checked) {
    Space checks;
    if (!checks_begin(recorder, 1, &checks, checked)) return false;
    *(IndirectCheck *)checks.host = (IndirectCheck){
        .arguments = vulkan_buffer_address(arguments->buffer) + arguments->offset,
        .word_count = 3,
        .limit = pipeline->max_workgroups,
    };
    return checks_run(recorder, 1, &checks, checked);
}
