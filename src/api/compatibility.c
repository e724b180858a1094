// The calls of sheaf/compatibility.h.
#include "api/device.h"
#include "vulkan/recorder.h"
#include "vulkan/timeline.h"

static void log_forward(sheaf_log_level level, WGPUStringView message, void *userdata) {
    const WGPULoggingCallbackInfo *info = userdata;
    WGPULoggingType type = level == SHEAF_LOG_ERROR     ? WGPULoggingType_Error
                           : level == SHEAF_LOG_WARNING ? WGPULoggingType_Warning
                                                        : WGPULoggingType_Info;
    info->callback(type, message, info->userdata1, info->userdata2);
}

void wgpuDeviceSetLoggingCallback(WGPUDevice device, WGPULoggingCallbackInfo info) {
    WGPUInstance instance = device->instance;
    mutex_lock(&instance->log.lock);
    device->logging = info;
    if (info.callback && !device->is_lost) {
        instance->log.callback = log_forward;
        instance->log.userdata = &device->logging;
    } else if (instance->log.userdata == &device->logging) {
        instance->log.callback = NULL;
        instance->log.userdata = NULL;
    }
    mutex_unlock(&instance->log.lock);
}

void wgpuDeviceTick(WGPUDevice device) {
    wgpuInstanceProcessEvents(device->instance);
}

WGPUBool wgpuDevicePoll(WGPUDevice device, WGPUBool wait, const WGPUSubmissionIndex *index) {
    (void)index;
    queue_lock(device);
    Serial serial = recorder_flush(device->recorder);
    queue_unlock(device);
    if (wait) timeline_wait(device, serial, FOREVER);
    bool is_idle = timeline_poll(device) >= serial;
    wgpuDeviceTick(device);
    return is_idle;
}
