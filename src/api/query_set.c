#include "api/device.h"
#include "core/enum_names.h"
#include "vulkan/query.h"

static bool query_set_validate(Error *error, WGPUDevice device,
                               const WGPUQuerySetDescriptor *descriptor) {
    if (!chain_check_empty(error, descriptor->nextInChain, "WGPUQuerySetDescriptor")) return false;
    if (!query_type_is_known(descriptor->type))
        return fail(error, "The type is %u. Use Occlusion or Timestamp.", descriptor->type);
    if (descriptor->type == WGPUQueryType_Timestamp &&
        !device_check_feature(error, device, WGPUFeatureName_TimestampQuery,
                              "A timestamp query set"))
        return false;
    if (descriptor->count > MAX_QUERY_COUNT)
        return fail(error, "The count is %u, above the limit of %d. Use several query sets.",
                    descriptor->count, MAX_QUERY_COUNT);
    return true;
}

WGPUQuerySet wgpuDeviceCreateQuerySet(WGPUDevice device, const WGPUQuerySetDescriptor *descriptor) {
    WGPUQuerySet set = object_create(device, OBJECT_QUERY_SET, sizeof *set, descriptor->label);
    if (!set) return object_placeholder(device, OBJECT_QUERY_SET);
    set->type = descriptor->type;
    set->count = descriptor->count;
    Error error = {0};
    if (query_set_validate(&error, device, descriptor)) (void)vulkan_query_set_create(&error, set);
    return object_conclude(set, &error, "createQuerySet");
}

void query_set_finish(WGPUQuerySet set) {
    vulkan_query_set_destroy(set);
}

void wgpuQuerySetDestroy(WGPUQuerySet set) {
    queue_lock(set->object.device);
    set->is_destroyed = true;
    vulkan_query_set_destroy(set);
    queue_unlock(set->object.device);
}

uint32_t wgpuQuerySetGetCount(WGPUQuerySet set) {
    return set->count;
}

WGPUQueryType wgpuQuerySetGetType(WGPUQuerySet set) {
    return set->type;
}
