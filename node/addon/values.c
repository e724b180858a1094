// See values.h.
#include "values.h"

#include "limit_table.h"

#include <sheaf/sheaf.h>

napi_value value_from_number(napi_env env, double number) {
    napi_value value = NULL;
    napi_create_double(env, number, &value);
    return value;
}

napi_value value_from_boolean(napi_env env, bool truth) {
    napi_value value = NULL;
    napi_get_boolean(env, truth, &value);
    return value;
}

static napi_value value_from_string(napi_env env, WGPUStringView text) {
    _Static_assert(WGPU_STRLEN == NAPI_AUTO_LENGTH, "both mean that a NUL ends the string");
    napi_value value = NULL;
    napi_create_string_utf8(env, text.data ? text.data : "", text.data ? text.length : 0, &value);
    return value;
}

static napi_value value_new_array(napi_env env) {
    napi_value value = NULL;
    napi_create_array(env, &value);
    return value;
}

static napi_value value_new_object(napi_env env) {
    napi_value value = NULL;
    napi_create_object(env, &value);
    return value;
}

napi_value value_from_event(napi_env env, const Event *event) {
    napi_value array = value_new_array(env);
    napi_set_element(env, array, 0, value_from_number(env, event->token));
    napi_set_element(env, array, 1, value_from_number(env, event->status));
    napi_set_element(env, array, 2, value_from_string(env, event->message));
    for (uint32_t i = 0; i < event->detail_count; i++)
        napi_set_element(env, array, 3 + i, value_from_number(env, event->details[i]));
    return array;
}

static napi_value value_from_limits(napi_env env, const AllLimits *limits) {
    napi_value object = value_new_object(env);
    for (const Limit *limit = limit_table; limit < limit_table + LIMIT_COUNT; limit++) {
        const void *field = (const char *)limits + limit->offset;
        uint64_t number =
            limit->size == sizeof(uint64_t) ? *(const uint64_t *)field : *(const uint32_t *)field;
        napi_set_named_property(env, object, limit->name, value_from_number(env, (double)number));
    }
    return object;
}

static napi_value value_from_adapter_info(napi_env env, const WGPUAdapterInfo *info) {
    const struct {
        const char *name;
        napi_value value;
    } members[] = {
        {"vendor", value_from_string(env, info->vendor)},
        {"architecture", value_from_string(env, info->architecture)},
        {"device", value_from_string(env, info->device)},
        {"description", value_from_string(env, info->description)},
        {"subgroupMinSize", value_from_number(env, info->subgroupMinSize)},
        {"subgroupMaxSize", value_from_number(env, info->subgroupMaxSize)},
        {"isFallbackAdapter", value_from_boolean(env, info->adapterType == WGPUAdapterType_CPU)},
    };
    napi_value object = value_new_object(env);
    for (size_t i = 0; i < COUNT_OF(members); i++)
        napi_set_named_property(env, object, members[i].name, members[i].value);
    return object;
}

static void describe_instance(napi_env env, WGPUInstance instance, napi_value description,
                              napi_value list) {
    WGPUSupportedWGSLLanguageFeatures features = WGPU_SUPPORTED_WGSL_LANGUAGE_FEATURES_INIT;
    wgpuInstanceGetWGSLLanguageFeatures(instance, &features);
    for (uint32_t i = 0; i < features.featureCount; i++)
        napi_set_element(env, list, i, value_from_number(env, features.features[i]));
    wgpuSupportedWGSLLanguageFeaturesFreeMembers(features);
    napi_set_named_property(env, description, "refusals",
                            value_from_string(env, sheaf_instance_get_refusals(instance)));
}

static void describe_adapter_or_device(napi_env env, const Slot *slot, napi_value description,
                                       napi_value list) {
    WGPUSupportedFeatures features = WGPU_SUPPORTED_FEATURES_INIT;
    WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
    AllLimits limits;
    limits_init(&limits);
    if (slot->type == OBJECT_ADAPTER) {
        wgpuAdapterGetFeatures(slot->object, &features);
        wgpuAdapterGetLimits(slot->object, &limits.core);
        wgpuAdapterGetInfo(slot->object, &info);
    } else {
        wgpuDeviceGetFeatures(slot->object, &features);
        wgpuDeviceGetLimits(slot->object, &limits.core);
        wgpuDeviceGetAdapterInfo(slot->object, &info);
    }
    for (uint32_t i = 0; i < features.featureCount; i++)
        napi_set_element(env, list, i, value_from_number(env, features.features[i]));
    napi_set_named_property(env, description, "limits", value_from_limits(env, &limits));
    napi_set_named_property(env, description, "info", value_from_adapter_info(env, &info));
    wgpuSupportedFeaturesFreeMembers(features);
    wgpuAdapterInfoFreeMembers(info);
}

napi_value value_describing(napi_env env, const Slot *slot) {
    napi_value description = value_new_object(env);
    napi_value features = value_new_array(env);
    napi_set_named_property(env, description, "features", features);
    if (slot->type == OBJECT_INSTANCE) describe_instance(env, slot->object, description, features);
    if (slot->type == OBJECT_ADAPTER || slot->type == OBJECT_DEVICE)
        describe_adapter_or_device(env, slot, description, features);
    return description;
}
