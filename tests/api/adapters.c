// Instances, adapters, and requests for devices.
#include "harness.h"

#include <stdio.h>

static char message[1024];

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView text,
                       void *result, void *unused) {
    (void)unused;
    *(WGPURequestAdapterStatus *)result = status;
    (void)snprintf(message, sizeof message, "%.*s", (int)text.length, text.data ? text.data : "");
    assert_int_equal(adapter != NULL, status == WGPURequestAdapterStatus_Success);
    if (adapter) wgpuAdapterRelease(adapter);
}

static WGPURequestAdapterStatus adapter_status(WGPUInstance source,
                                               WGPURequestAdapterOptions options) {
    WGPURequestAdapterStatus status = 0;
    wgpuInstanceRequestAdapter(source, &options,
                               (WGPURequestAdapterCallbackInfo){NULL,
                                                                WGPUCallbackMode_AllowProcessEvents,
                                                                on_adapter, &status, NULL});
    wgpuInstanceProcessEvents(source);
    return status;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice result, WGPUStringView text,
                      void *unused1, void *unused2) {
    (void)status, (void)unused1, (void)unused2;
    (void)snprintf(message, sizeof message, "%.*s", (int)text.length, text.data ? text.data : "");
    if (result) wgpuDeviceRelease(result);
}

// Empty on success.
static const char *device_refusal(WGPUAdapter adapter, WGPUDeviceDescriptor descriptor) {
    wgpuAdapterRequestDevice(adapter, &descriptor,
                             (WGPURequestDeviceCallbackInfo){
                                 .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_device});
    return message;
}

#define assert_holds(text, piece) assert_non_null(strstr(text, piece))

TEST(instance_descriptors) {
    WGPUInstanceFeatureName feature = WGPUInstanceFeatureName_ShaderSourceSPIRV;
    assert_false(wgpuHasInstanceFeature(feature));
    assert_null(wgpuCreateInstance(
        &(WGPUInstanceDescriptor){.requiredFeatureCount = 1, .requiredFeatures = &feature}));
    WGPUInstanceLimits limits = WGPU_INSTANCE_LIMITS_INIT;
    assert_int_equal(wgpuGetInstanceLimits(&limits), WGPUStatus_Success);
    assert_null(wgpuCreateInstance(&(WGPUInstanceDescriptor){.requiredLimits = &limits}));
    assert_true(wgpuInstanceHasWGSLLanguageFeature(
        instance, WGPUWGSLLanguageFeatureName_PointerCompositeAccess));
    assert_false(wgpuInstanceHasWGSLLanguageFeature(instance, 0x7777));
}

TEST(adapter_options) {
    typedef WGPURequestAdapterOptions Options;
    assert_int_equal(
        adapter_status(instance, (Options){.featureLevel = WGPUFeatureLevel_Compatibility,
                                           .powerPreference = WGPUPowerPreference_LowPower}),
        WGPURequestAdapterStatus_Success);
    assert_int_equal(adapter_status(instance, (Options){.backendType = WGPUBackendType_Metal}),
                     WGPURequestAdapterStatus_Unavailable);
    assert_holds(message, "metal");
    assert_int_equal(adapter_status(instance, (Options){.powerPreference = 9}),
                     WGPURequestAdapterStatus_Error);
    assert_holds(message, "powerPreference is 0x9");
}

TEST(no_driver_says_what_to_install) {
    const char *drivers = getenv("VK_DRIVER_FILES");
    char *saved = drivers ? strdup(drivers) : NULL;
    setenv("VK_DRIVER_FILES", "/nonexistent.json", true);
    WGPUInstance bare = wgpuCreateInstance(NULL);
    if (saved)
        setenv("VK_DRIVER_FILES", saved, true);
    else
        unsetenv("VK_DRIVER_FILES");
    free(saved);
    assert_int_equal(sheaf_instance_get_adapters(bare, NULL, 0), 0);
    assert_holds(sheaf_instance_get_refusals(bare).data, "mesa-vulkan-drivers");
    assert_int_equal(adapter_status(bare, (WGPURequestAdapterOptions){0}),
                     WGPURequestAdapterStatus_Unavailable);
    assert_holds(message, "mesa-vulkan-drivers");
    wgpuInstanceRelease(bare);
}

TEST(limits_are_raised_but_never_lowered) {
    WGPUCompatibilityModeLimits stages = WGPU_COMPATIBILITY_MODE_LIMITS_INIT;
    WGPULimits limits = WGPU_LIMITS_INIT;
    limits.nextInChain = &stages.chain;
    limits.maxBindGroups = 1;
    limits.maxBufferSize = 300 << 20;
    limits.minUniformBufferOffsetAlignment = 512;
    stages.maxStorageBuffersInVertexStage = 9;
    WGPUDevice other = request_device(&(WGPUDeviceDescriptor){.requiredLimits = &limits});
    assert_int_equal(wgpuDeviceGetLimits(other, &limits), WGPUStatus_Success);
    assert_int_equal(limits.maxBindGroups, 4);
    assert_int_equal(limits.maxBufferSize, 300 << 20);
    assert_int_equal(limits.minUniformBufferOffsetAlignment, 256);
    assert_int_equal(limits.maxStorageBuffersPerShaderStage, 9);
    assert_int_equal(stages.maxStorageBuffersInFragmentStage, 9);
    assert_int_equal(stages.maxStorageTexturesInVertexStage, 4);
    wgpuDeviceRelease(other);

    stages.chain.sType = WGPUSType_ShaderSourceWGSL;
    assert_int_equal(wgpuDeviceGetLimits(device, &limits), WGPUStatus_Error);
    expect_log("getLimits", "WGPULimits");
    assert_int_equal(limits.maxBufferSize, 300 << 20);
}

TEST(device_requests) {
    WGPUAdapter adapter = request_adapter();
    WGPULimits limits = WGPU_LIMITS_INIT;
    WGPUDeviceDescriptor descriptor = {.requiredLimits = &limits};
    limits.maxBindGroups = 99;
    assert_holds(device_refusal(adapter, descriptor), "maxBindGroups is 99");
    limits = WGPU_LIMITS_INIT;
    limits.minStorageBufferOffsetAlignment = 300;
    assert_holds(device_refusal(adapter, descriptor), "power of two");
    descriptor = (WGPUDeviceDescriptor){.requiredFeatureCount = 1,
                                        .requiredFeatures = &(WGPUFeatureName){0x5000}};
    assert_holds(device_refusal(adapter, descriptor), "0x5000");

    // Only success uses the adapter up.
    assert_int_equal(wgpuAdapterGetLimits(adapter, &limits), WGPUStatus_Success);
    assert_true(limits.maxDynamicUniformBuffersPerPipelineLayout <=
                limits.maxUniformBuffersPerShaderStage);
    WGPUSupportedFeatures features;
    wgpuAdapterGetFeatures(adapter, &features);
    descriptor = (WGPUDeviceDescriptor){.requiredFeatureCount = features.featureCount,
                                        .requiredFeatures = features.features,
                                        .requiredLimits = &limits};
    assert_string_equal(device_refusal(adapter, descriptor), "");
    assert_holds(device_refusal(adapter, descriptor), "Request a new adapter");
    wgpuSupportedFeaturesFreeMembers(features);
    wgpuAdapterRelease(adapter);
}

TEST(one_adapter_can_make_many_devices) {
    WGPUInstanceFeatureName feature = WGPUInstanceFeatureName_MultipleDevicesPerAdapter;
    WGPUInstance other = wgpuCreateInstance(
        &(WGPUInstanceDescriptor){.requiredFeatureCount = 1, .requiredFeatures = &feature});
    WGPUAdapter adapter;
    sheaf_instance_get_adapters(other, &adapter, 1);
    for (int i = 0; i < 2; i++)
        assert_string_equal(device_refusal(adapter, (WGPUDeviceDescriptor){0}), "");

    WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
    assert_int_equal(wgpuAdapterGetInfo(adapter, &info), WGPUStatus_Success);
    wgpuAdapterRelease(adapter);
    wgpuInstanceRelease(other);
    assert_int_equal(info.backendType, WGPUBackendType_Vulkan);
    assert_in_range(strlen(info.device.data), 1, info.device.length);
    wgpuAdapterInfoFreeMembers(info);
}

TEST(features_bring_their_dependencies) {
    assert_true(wgpuDeviceHasFeature(device, WGPUFeatureName_CoreFeaturesAndLimits));
    assert_false(wgpuDeviceHasFeature(device, WGPUFeatureName_TextureCompressionBC));
    require_feature(WGPUFeatureName_TextureCompressionBCSliced3D);
    assert_true(wgpuDeviceHasFeature(device, WGPUFeatureName_TextureCompressionBC));
}

TEST(surfaces_without_a_window) {
    WGPUSurfaceSourceWindowsHWND windows = WGPU_SURFACE_SOURCE_WINDOWS_HWND_INIT;
    WGPUSurfaceSourceXlibWindow xlib = WGPU_SURFACE_SOURCE_XLIB_WINDOW_INIT;
    const struct {
        WGPUChainedStruct *source;
        const char *reason;
    } cases[] = {
        {&windows.chain, "only through Xlib, XCB and Wayland"},
        {&xlib.chain, "Open the window first"},
        {NULL, "exactly one source"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        WGPUSurface surface = wgpuInstanceCreateSurface(
            instance, &(WGPUSurfaceDescriptor){.nextInChain = cases[i].source});
        expect_log(cases[i].reason);
        wgpuSurfaceConfigure(surface, &(WGPUSurfaceConfiguration){.device = device});
        expect_error(cases[i].reason);
        assert_int_equal(
            adapter_status(instance, (WGPURequestAdapterOptions){.compatibleSurface = surface}),
            WGPURequestAdapterStatus_Error);
        wgpuSurfaceRelease(surface);
    }
}

RUN_TESTS(CASE(instance_descriptors), CASE(adapter_options), CASE(no_driver_says_what_to_install),
          CASE(limits_are_raised_but_never_lowered), CASE(device_requests),
          CASE(one_adapter_can_make_many_devices), CASE(features_bring_their_dependencies),
          CASE(surfaces_without_a_window))
