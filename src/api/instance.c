// The instance: its features, its log, and the choice of an adapter.
#include "vulkan/instance.h"

#include "api/future.h"
#include "api/object.h"
#include "api/surface.h"
#include "base/system.h"
#include "core/enum_names.h"

#include <sheaf/wgsl.h>
#include <string.h>

// The header promises the first to any instance that can wait.
enum { TIMED_WAIT_DEFAULT_COUNT = 64, TIMED_WAIT_MAX_COUNT = 65536 };

static const WGPUInstanceFeatureName instance_features[] = {
    WGPUInstanceFeatureName_TimedWaitAny,
    WGPUInstanceFeatureName_MultipleDevicesPerAdapter,
};

const char *sheaf_version(void) {
    return SHEAF_VERSION;
}

void wgpuGetInstanceFeatures(WGPUSupportedInstanceFeatures *features) {
    *features = (WGPUSupportedInstanceFeatures){COUNT_OF(instance_features), instance_features};
}

// The list is static.
void wgpuSupportedInstanceFeaturesFreeMembers(WGPUSupportedInstanceFeatures features) {
    (void)features;
}

WGPUBool wgpuHasInstanceFeature(WGPUInstanceFeatureName feature) {
    for (size_t i = 0; i < COUNT_OF(instance_features); i++)
        if (instance_features[i] == feature) return true;
    return false;
}

WGPUStatus wgpuGetInstanceLimits(WGPUInstanceLimits *limits) {
    if (limits->nextInChain) return WGPUStatus_Error;
    limits->timedWaitAnyMaxCount = TIMED_WAIT_MAX_COUNT;
    return WGPUStatus_Success;
}

static bool instance_apply_descriptor(WGPUInstance instance,
                                      const WGPUInstanceDescriptor *descriptor) {
    if (descriptor->nextInChain ||
        (descriptor->requiredFeatureCount && !descriptor->requiredFeatures))
        return false;
    for (size_t i = 0; i < descriptor->requiredFeatureCount; i++) {
        WGPUInstanceFeatureName feature = descriptor->requiredFeatures[i];
        if (feature == WGPUInstanceFeatureName_TimedWaitAny)
            instance->timed_wait_max_count = TIMED_WAIT_DEFAULT_COUNT;
        else if (feature == WGPUInstanceFeatureName_MultipleDevicesPerAdapter)
            instance->allows_multiple_devices = true;
        else
            return false;
    }
    const WGPUInstanceLimits *limits = descriptor->requiredLimits;
    if (!limits) return true;
    size_t count = limits->timedWaitAnyMaxCount;
    if (limits->nextInChain || count > (instance->timed_wait_max_count ? TIMED_WAIT_MAX_COUNT : 0))
        return false;
    instance->timed_wait_max_count = MAX(instance->timed_wait_max_count, count);
    return true;
}

WGPUInstance wgpuCreateInstance(const WGPUInstanceDescriptor *descriptor) {
    WGPUInstance instance =
        object_create(NULL, OBJECT_INSTANCE, sizeof *instance, (WGPUStringView){0});
    if (!instance) return NULL;
    if (descriptor && !instance_apply_descriptor(instance, descriptor)) {
        object_release(instance);
        return NULL;
    }
    instance->program_references = 1;
    const char *folder = environment_get("SHEAF_DUMP_SPIRV");
    instance->spirv_folder = folder ? strdup(folder) : NULL;
    vulkan_instance_create(instance);
    return instance;
}

void instance_finish(WGPUInstance instance) {
    vulkan_instance_destroy(instance);
    map_finish(&instance->futures.by_id);
    free(instance->spirv_folder);
}

void wgpuInstanceAddRef(WGPUInstance instance) {
    atomic_fetch_add_explicit(&instance->program_references, 1, memory_order_relaxed);
}

void wgpuInstanceRelease(WGPUInstance instance) {
    if (atomic_fetch_sub_explicit(&instance->program_references, 1, memory_order_acq_rel) != 1)
        return;
    // A program may exit next, and a driver that is still compiling would not survive that.
    workers_close(&instance->workers);
    futures_close(instance);
    object_release(instance);
}

void sheaf_instance_set_log_callback(WGPUInstance instance, sheaf_log_callback callback,
                                     void *userdata) {
    mutex_lock(&instance->log.lock);
    instance->log.callback = callback;
    instance->log.userdata = userdata;
    mutex_unlock(&instance->log.lock);
}

void wgpuInstanceGetWGSLLanguageFeatures(WGPUInstance instance,
                                         WGPUSupportedWGSLLanguageFeatures *features) {
    (void)instance;
    features->features = sheaf_wgsl_language_features(&features->featureCount);
}

// The list is static.
void wgpuSupportedWGSLLanguageFeaturesFreeMembers(WGPUSupportedWGSLLanguageFeatures features) {
    (void)features;
}

WGPUBool wgpuInstanceHasWGSLLanguageFeature(WGPUInstance instance,
                                            WGPUWGSLLanguageFeatureName feature) {
    (void)instance;
    size_t count;
    const WGPUWGSLLanguageFeatureName *features = sheaf_wgsl_language_features(&count);
    for (size_t i = 0; i < count; i++)
        if (features[i] == feature) return true;
    return false;
}

static WGPUAdapter adapter_create(WGPUInstance instance, const PhysicalDevice *physical) {
    WGPUAdapter adapter = object_create(NULL, OBJECT_ADAPTER, sizeof *adapter, (WGPUStringView){0});
    if (!adapter) return NULL;
    adapter->instance = object_retain(instance);
    adapter->physical = physical;
    return adapter;
}

void adapter_finish(WGPUAdapter adapter) {
    object_release(adapter->instance);
}

size_t sheaf_instance_get_adapters(WGPUInstance instance, WGPUAdapter *adapters, size_t capacity) {
    for (size_t i = 0; i < MIN(capacity, instance->physical_device_count); i++) {
        adapters[i] = adapter_create(instance, &instance->physical_devices[i]);
        if (!adapters[i]) return i;
    }
    return instance->physical_device_count;
}

WGPUStringView sheaf_instance_get_refusals(WGPUInstance instance) {
    return (WGPUStringView){text_string(&instance->refusals), instance->refusals.length};
}

static bool adapter_options_check(Error *error, WGPUInstance instance,
                                  const WGPURequestAdapterOptions *options) {
    // There is no WebXR here, so its option asks for nothing.
    const void *web_xr = NULL;
    if (!chain_read(error, options->nextInChain, "WGPURequestAdapterOptions",
                    &(ChainLink){WGPUSType_RequestAdapterWebXROptions, &web_xr}, 1))
        return false;
    if (!feature_level_is_known(options->featureLevel))
        return fail_unknown(error, "featureLevel", options->featureLevel);
    if (!power_preference_is_known(options->powerPreference))
        return fail_unknown(error, "powerPreference", options->powerPreference);
    if (!backend_type_is_known(options->backendType))
        return fail_unknown(error, "backendType", options->backendType);
    WGPUSurface surface = options->compatibleSurface;
    return !surface || surface_check(error, instance, surface);
}

// A request for the compatibility level is met by a core adapter, as the specification allows.
static const PhysicalDevice *physical_device_choose(Error *error, WGPUInstance instance,
                                                    const WGPURequestAdapterOptions *options) {
    if (options->backendType && options->backendType != WGPUBackendType_Vulkan) {
        (void)fail(error,
                   "The backendType is %s, but Sheaf runs on Vulkan alone. Leave it Undefined.",
                   backend_type_name(options->backendType));
        return NULL;
    }
    const PhysicalDevice *best = NULL;
    for (uint32_t i = 0; i < instance->physical_device_count; i++) {
        const PhysicalDevice *physical = &instance->physical_devices[i];
        VkPhysicalDeviceType type = physical->properties.deviceType;
        if (options->forceFallbackAdapter && type != VK_PHYSICAL_DEVICE_TYPE_CPU) continue;
        if (options->compatibleSurface &&
            !vulkan_surface_is_supported(options->compatibleSurface, physical))
            continue;
        if (options->powerPreference == WGPUPowerPreference_LowPower &&
            type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU)
            return physical;
        if (!best) best = physical;
    }
    if (best) return best;
    const char *reason = "No adapter can present to the compatibleSurface.";
    if (!instance->physical_device_count)
        reason = "There is no adapter.";
    else if (options->forceFallbackAdapter)
        reason = "No software adapter meets the options. Install lavapipe (mesa-vulkan-drivers on "
                 "Debian and Ubuntu), or leave forceFallbackAdapter unset.";
    (void)fail(error, "%s%s%s", reason, instance->refusals.length ? "\n" : "",
               text_string(&instance->refusals));
    return NULL;
}

typedef struct {
    Future future;
    WGPURequestAdapterCallbackInfo info;
    WGPURequestAdapterStatus status;
    WGPUAdapter adapter;
    Error error;
} AdapterRequest;

static void adapter_request_deliver(Future *future, bool is_cancelled) {
    AdapterRequest *request = (AdapterRequest *)future;
    WGPURequestAdapterCallbackInfo info = request->info;
    if (is_cancelled || !info.callback) {
        object_release(request->adapter);
        request->adapter = NULL;
    }
    if (info.callback)
        info.callback(is_cancelled ? WGPURequestAdapterStatus_CallbackCancelled : request->status,
                      request->adapter, callback_message(&request->error, is_cancelled),
                      info.userdata1, info.userdata2);
    error_finish(&request->error);
}

WGPUFuture wgpuInstanceRequestAdapter(WGPUInstance instance,
                                      const WGPURequestAdapterOptions *options,
                                      WGPURequestAdapterCallbackInfo info) {
    static const WGPURequestAdapterOptions defaults;
    if (!options) options = &defaults;
    AdapterRequest request = {.future = {.deliver = adapter_request_deliver, .mode = info.mode},
                              .info = info,
                              .status = WGPURequestAdapterStatus_Error};
    if (adapter_options_check(&request.error, instance, options)) {
        const PhysicalDevice *physical = physical_device_choose(&request.error, instance, options);
        if (!physical)
            request.status = WGPURequestAdapterStatus_Unavailable;
        else if ((request.adapter = adapter_create(instance, physical)))
            request.status = WGPURequestAdapterStatus_Success;
        else
            (void)fail_host_memory(&request.error);
    }
    return future_create_complete(instance, &request.future, sizeof request);
}
