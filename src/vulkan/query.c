#include "vulkan/query.h"

#include "vulkan/clear.h"
#include "vulkan/copy.h"
#include "vulkan/result.h"
#include "vulkan/timeline.h"

bool vulkan_query_set_create(Error *error, WGPUQuerySet set) {
    WGPUDevice device = set->object.device;
    VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = set->type == WGPUQueryType_Timestamp ? VK_QUERY_TYPE_TIMESTAMP
                                                          : VK_QUERY_TYPE_OCCLUSION,
        .queryCount = MAX(set->count, 1U),
    };
    VkQueryPool handle;
    if (!vulkan_check(error, device,
                      device->vk.CreateQueryPool(device->handle, &info, NULL, &handle),
                      "create the query pool"))
        return false;
    set->handle = handle;
    vulkan_set_name(&set->object, VK_OBJECT_TYPE_QUERY_POOL, handle);
    return true;
}

void vulkan_query_set_destroy(WGPUQuerySet set) {
    garbage_retire(set->object.device, (Garbage){VK_OBJECT_TYPE_QUERY_POOL, set->handle, NULL});
    set->handle = VK_NULL_HANDLE;
}

void queries_reset(Recorder *recorder, WGPUQuerySet set, const uint32_t *indices, uint32_t count) {
    for (uint32_t i = 0, run; i < count; i += run) {
        for (run = 0; i + run < count && indices[i + run] == indices[i] + run; run++)
            query_mask_add(&set->written, indices[i + run]);
        recorder->vk->CmdResetQueryPool(recorder->commands, set->handle, indices[i], run);
    }
}

void replay_write_timestamp(Recorder *recorder, const Query *query) {
    queries_reset(recorder, query->set, &query->index, 1);
    recorder->vk->CmdWriteTimestamp2(recorder->commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT,
                                     query->set->handle, query->index);
}

bool replay_resolve_query_set(Recorder *recorder, const ResolveQuerySet *resolve) {
    WGPUQuerySet set = resolve->set;
    WGPUBuffer buffer = resolve->destination;
    const uint64_t stride = sizeof(uint64_t);
    if (!buffer_initialize_for_write(recorder, buffer, resolve->offset, resolve->count * stride))
        return false;
    for (uint32_t i = 0, run; i < resolve->count; i += run) {
        uint32_t first = resolve->first + i;
        bool is_written = query_mask_has(&set->written, first);
        for (run = 1; i + run < resolve->count; run++)
            if (query_mask_has(&set->written, first + run) != is_written) break;
        uint64_t offset = resolve->offset + i * stride;
        // Waiting for a query that was never written would hang.
        if (!is_written) {
            buffer_fill_zero(recorder, buffer, offset, run * stride);
            continue;
        }
        copy_declare_buffer(recorder, buffer, true);
        barrier_issue(recorder, DOMAIN_TRANSFER);
        recorder->vk->CmdCopyQueryPoolResults(recorder->commands, set->handle, first, run,
                                              buffer->handle, offset, stride,
                                              VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    }
    double period = recorder->device->physical->properties.limits.timestampPeriod;
    if (set->type != WGPUQueryType_Timestamp || period == 1) return true;
    uint32_t whole = (uint32_t)period;
    return kernel_run(recorder, KERNEL_TIMESTAMPS,
                      (KernelArguments){
                          .destination = vulkan_buffer_address(buffer) + resolve->offset,
                          .count = resolve->count,
                          .extra = {whole, (uint32_t)((period - whole) * 0x1p32)},
                      });
}
