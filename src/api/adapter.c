// What an adapter or a device says of itself, and the request for a device.
#include "api/device.h"
#include "api/future.h"
#include "core/enum_names.h"

#include <string.h>

static void features_list(FeatureSet set, WGPUSupportedFeatures *features) {
    WGPUFeatureName *list = calloc((size_t)__builtin_popcount(set), sizeof *list);
    *features = (WGPUSupportedFeatures){.features = list};
    if (!list) return;
    bits_for_each (feature, set) list[features->featureCount++] = feature;
}

void wgpuSupportedFeaturesFreeMembers(WGPUSupportedFeatures features) {
    free((void *)features.features);
}

void wgpuAdapterGetFeatures(WGPUAdapter adapter, WGPUSupportedFeatures *features) {
    features_list(adapter->physical->features, features);
}

void wgpuDeviceGetFeatures(WGPUDevice device, WGPUSupportedFeatures *features) {
    features_list(device->features, features);
}

WGPUBool wgpuAdapterHasFeature(WGPUAdapter adapter, WGPUFeatureName feature) {
    return feature_set_has(adapter->physical->features, feature);
}

WGPUBool wgpuDeviceHasFeature(WGPUDevice device, WGPUFeatureName feature) {
    return device_has_feature(device, feature);
}

static bool limits_read_chain(Error *error, const WGPULimits *limits, const void **compatibility) {
    return chain_read(error, limits->nextInChain, "WGPULimits",
                      &(ChainLink){WGPUSType_CompatibilityModeLimits, compatibility}, 1);
}

// At the core level, the limits for one stage equal those for every stage.
static WGPUStatus limits_report(WGPUInstance instance, const WGPULimits *source,
                                WGPULimits *limits) {
    Error error = {0};
    const void *link = NULL;
    if (!limits_read_chain(&error, limits, &link)) {
        instance_log_error(instance, &error, "getLimits");
        return WGPUStatus_Error;
    }
    WGPUChainedStruct *chain = limits->nextInChain;
    *limits = *source;
    limits->nextInChain = chain;
    WGPUCompatibilityModeLimits *stages = (WGPUCompatibilityModeLimits *)link;
    if (stages) {
        stages->maxStorageBuffersInVertexStage = source->maxStorageBuffersPerShaderStage;
        stages->maxStorageBuffersInFragmentStage = source->maxStorageBuffersPerShaderStage;
        stages->maxStorageTexturesInVertexStage = source->maxStorageTexturesPerShaderStage;
        stages->maxStorageTexturesInFragmentStage = source->maxStorageTexturesPerShaderStage;
    }
    return WGPUStatus_Success;
}

WGPUStatus wgpuAdapterGetLimits(WGPUAdapter adapter, WGPULimits *limits) {
    return limits_report(adapter->instance, &adapter->physical->limits, limits);
}

WGPUStatus wgpuDeviceGetLimits(WGPUDevice device, WGPULimits *limits) {
    return limits_report(device->instance, &device->limits, limits);
}

static const char *vendor_name(uint32_t id) {
    switch (id) {
    case 0x1002: return "amd";
    case 0x1010: return "imagination";
    case 0x106B: return "apple";
    case 0x10DE: return "nvidia";
    case 0x13B5: return "arm";
    case 0x1414: return "microsoft";
    case 0x144D: return "samsung";
    case 0x14E4: return "broadcom";
    case 0x1AE0: return "google";
    case 0x5143: return "qualcomm";
    case 0x8086: return "intel";
    case VK_VENDOR_ID_MESA: return "mesa";
    default: return "";
    }
}

static WGPUAdapterType adapter_type(VkPhysicalDeviceType type) {
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return WGPUAdapterType_DiscreteGPU;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return WGPUAdapterType_IntegratedGPU;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return WGPUAdapterType_CPU;
    default: return WGPUAdapterType_Unknown;
    }
}

// Only `device` and `description` are allocated.
void wgpuAdapterInfoFreeMembers(WGPUAdapterInfo info) {
    free((void *)info.device.data);
    free((void *)info.description.data);
}

WGPUStatus wgpuAdapterGetInfo(WGPUAdapter adapter, WGPUAdapterInfo *info) {
    const PhysicalDevice *physical = adapter->physical;
    const VkPhysicalDeviceProperties *properties = &physical->properties;
    WGPUAdapterInfo result = {
        .vendor = string_view_of(vendor_name(properties->vendorID)),
        .architecture =
            string_view_of(properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? "software" : ""),
        .device = string_view_of(strdup(properties->deviceName)),
        .description = string_view_of(strdup(physical->driver_description)),
        .backendType = WGPUBackendType_Vulkan,
        .adapterType = adapter_type(properties->deviceType),
        .vendorID = properties->vendorID,
        .deviceID = properties->deviceID,
        .subgroupMinSize = physical->subgroup_min_size,
        .subgroupMaxSize = physical->subgroup_max_size,
    };
    Error error = {0};
    if (!result.device.data || !result.description.data) (void)fail_host_memory(&error);
    if (error.type || !chain_check_empty(&error, info->nextInChain, "WGPUAdapterInfo")) {
        wgpuAdapterInfoFreeMembers(result);
        instance_log_error(adapter->instance, &error, "getInfo");
        return WGPUStatus_Error;
    }
    *info = result;
    return WGPUStatus_Success;
}

WGPUStatus wgpuDeviceGetAdapterInfo(WGPUDevice device, WGPUAdapterInfo *info) {
    return wgpuAdapterGetInfo(device->adapter, info);
}

static bool features_require(Error *error, const PhysicalDevice *physical,
                             const WGPUDeviceDescriptor *descriptor, FeatureSet *features) {
    for (size_t i = 0; i < descriptor->requiredFeatureCount; i++) {
        WGPUFeatureName feature = descriptor->requiredFeatures[i];
        if (!feature_name_is_known(feature))
            return fail_unknown(error, "required feature", feature);
        if (!feature_set_has(physical->features, feature))
            return fail(error,
                        "The adapter, %s, lacks the required feature \"%s\". Ask only for "
                        "features that the adapter has.",
                        physical->properties.deviceName, feature_name_name(feature));
        *features |= UINT32_C(1) << feature;
    }
    *features = feature_set_close(*features);
    return true;
}

static bool limits_require_all(Error *error, const PhysicalDevice *physical,
                               const WGPULimits *required, WGPULimits *limits) {
    const void *link = NULL;
    if (!limits_read_chain(error, required, &link) ||
        !limits_require(error, limits, required, &physical->limits))
        return false;
    const WGPUCompatibilityModeLimits *stages = link;
    if (!stages) return true;
    WGPULimits vertex = WGPU_LIMITS_INIT, fragment = WGPU_LIMITS_INIT;
    vertex.maxStorageBuffersPerShaderStage = stages->maxStorageBuffersInVertexStage;
    vertex.maxStorageTexturesPerShaderStage = stages->maxStorageTexturesInVertexStage;
    fragment.maxStorageBuffersPerShaderStage = stages->maxStorageBuffersInFragmentStage;
    fragment.maxStorageTexturesPerShaderStage = stages->maxStorageTexturesInFragmentStage;
    if (limits_require(error, limits, &vertex, &physical->limits) &&
        limits_require(error, limits, &fragment, &physical->limits))
        return true;
    error_prefix(error, "A limit for the vertex or fragment stage raises that for every stage. ");
    return false;
}

static bool device_request_check(Error *error, WGPUAdapter adapter,
                                 const WGPUDeviceDescriptor *descriptor, FeatureSet *features,
                                 WGPULimits *limits) {
    if (!chain_check_empty(error, descriptor->nextInChain, "WGPUDeviceDescriptor") ||
        !chain_check_empty(error, descriptor->defaultQueue.nextInChain, "WGPUQueueDescriptor") ||
        !array_check(error, descriptor->requiredFeatures, descriptor->requiredFeatureCount,
                     "requiredFeatures") ||
        !features_require(error, adapter->physical, descriptor, features))
        return false;
    if (descriptor->requiredLimits &&
        !limits_require_all(error, adapter->physical, descriptor->requiredLimits, limits))
        return false;
    if (atomic_exchange(&adapter->is_consumed, true) && !adapter->instance->allows_multiple_devices)
        return fail(error, "The adapter has already made a device, and each makes only one. "
                           "Request a new adapter.");
    return true;
}

typedef struct {
    Future future;
    WGPURequestDeviceCallbackInfo info;
    WGPUDevice device;
    Error error;
} DeviceRequest;

static void device_request_deliver(Future *future, bool is_cancelled) {
    DeviceRequest *request = (DeviceRequest *)future;
    WGPURequestDeviceCallbackInfo info = request->info;
    WGPURequestDeviceStatus status = is_cancelled      ? WGPURequestDeviceStatus_CallbackCancelled
                                     : request->device ? WGPURequestDeviceStatus_Success
                                                       : WGPURequestDeviceStatus_Error;
    if (request->device && (is_cancelled || !info.callback)) {
        wgpuDeviceRelease(request->device);
        request->device = NULL;
    }
    if (info.callback)
        info.callback(status, request->device, callback_message(&request->error, is_cancelled),
                      info.userdata1, info.userdata2);
    error_finish(&request->error);
}

WGPUFuture wgpuAdapterRequestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor *descriptor,
                                    WGPURequestDeviceCallbackInfo info) {
    static const WGPUDeviceDescriptor defaults;
    if (!descriptor) descriptor = &defaults;
    DeviceRequest request = {.future = {.deliver = device_request_deliver, .mode = info.mode},
                             .info = info};
    FeatureSet features = FEATURE(CoreFeaturesAndLimits);
    WGPULimits limits = limits_default();
    if (device_request_check(&request.error, adapter, descriptor, &features, &limits))
        request.device = device_create(&request.error, adapter, descriptor, features, &limits);
    else
        device_fail_creation(adapter->instance, descriptor, &request.error);
    return future_create_complete(adapter->instance, &request.future, sizeof request);
}
