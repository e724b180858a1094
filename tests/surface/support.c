#include "support.h"

#undef fail // cmocka's

#include "vulkan/surface.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

pid_t process_start(char *const *arguments, bool is_quiet) {
    pid_t child = fork();
    assert_true(child >= 0);
    if (child) return child;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (is_quiet) {
        int nowhere = open("/dev/null", O_WRONLY);
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
    }
    execvp(arguments[0], arguments);
    _exit(127);
}

WGPUSurface surface_create(WGPUChainedStruct *source) {
    WGPUSurface surface =
        wgpuInstanceCreateSurface(instance, &(WGPUSurfaceDescriptor){source, STRING("window")});
    bool is_software = device->physical->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    InstanceExtension extension = source->sType == WGPUSType_SurfaceSourceWaylandSurface
                                      ? INSTANCE_WAYLAND_SURFACE
                                      : INSTANCE_XCB_SURFACE;
    if (!instance_has_extension(instance, extension))
        expect_log("No Vulkan driver here can present through");
    else if (is_software || vulkan_surface_is_supported(surface, device->physical))
        return surface;
    wgpuSurfaceRelease(surface);
    skip();
    return NULL;
}

WGPUSurfaceConfiguration configuration_for(uint32_t width, uint32_t height) {
    WGPUSurfaceConfiguration configuration = WGPU_SURFACE_CONFIGURATION_INIT;
    configuration.device = device;
    configuration.format = WGPUTextureFormat_BGRA8Unorm;
    configuration.width = width;
    configuration.height = height;
    return configuration;
}

WGPUSurfaceGetCurrentTextureStatus
frame_show(WGPUSurface surface, const WGPUSurfaceConfiguration *configuration, uint32_t color) {
    WGPUSurfaceTexture frame = WGPU_SURFACE_TEXTURE_INIT;
    wgpuSurfaceGetCurrentTexture(surface, &frame);
    if (!frame.texture) return frame.status;
    keep(frame.texture);
    assert_int_equal(wgpuTextureGetWidth(frame.texture), configuration->width);
    assert_int_equal(wgpuTextureGetHeight(frame.texture), configuration->height);
    assert_int_equal(wgpuTextureGetFormat(frame.texture), configuration->format);
    assert_int_equal(wgpuTextureGetUsage(frame.texture), configuration->usage);

    WGPUTextureViewDescriptor view = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
    if (configuration->viewFormatCount) view.format = configuration->viewFormats[0];
    WGPURenderPassColorAttachment attachment = WGPU_RENDER_PASS_COLOR_ATTACHMENT_INIT;
    attachment.view = keep(wgpuTextureCreateView(frame.texture, &view));
    attachment.loadOp = WGPULoadOp_Clear;
    attachment.storeOp = WGPUStoreOp_Store;
    attachment.clearValue =
        (WGPUColor){(color >> 16) / 255.0, (color >> 8 & 255) / 255.0, (color & 255) / 255.0, 1};
    WGPUCommandEncoder encoder = make_encoder();
    wgpuRenderPassEncoderEnd(keep(wgpuCommandEncoderBeginRenderPass(
        encoder,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1, .colorAttachments = &attachment})));
    submit(encoder);
    return wgpuSurfacePresent(surface) == WGPUStatus_Success
               ? frame.status
               : WGPUSurfaceGetCurrentTextureStatus_Lost;
}

void show_in_every_mode(WGPUSurface surface, uint32_t width, uint32_t height) {
    WGPUAdapter adapter = request_adapter();
    WGPUSurfaceCapabilities offer = WGPU_SURFACE_CAPABILITIES_INIT;
    assert_int_equal(wgpuSurfaceGetCapabilities(surface, adapter, &offer), WGPUStatus_Success);
    wgpuAdapterRelease(adapter);
    assert_true(offer.usages & WGPUTextureUsage_RenderAttachment);
    assert_int_equal(offer.formats[0], WGPUTextureFormat_BGRA8Unorm);
    assert_int_equal(offer.presentModes[0], WGPUPresentMode_Fifo);
    assert_true(offer.alphaModeCount > 0);

    for (size_t i = 0; i < offer.formatCount * offer.presentModeCount; i++) {
        WGPUSurfaceConfiguration configuration = configuration_for(width, height);
        configuration.format = offer.formats[i % offer.formatCount];
        configuration.presentMode = offer.presentModes[i / offer.formatCount];
        wgpuSurfaceConfigure(surface, &configuration);
        for (uint32_t frame = 0; frame < 6; frame++)
            assert_int_equal(frame_show(surface, &configuration, frame),
                             WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal);
    }
    wgpuSurfaceCapabilitiesFreeMembers(offer);
}
