// Three calls outside the standard that programs written for Dawn and wgpu-native often make.
#ifndef SHEAF_COMPATIBILITY_H
#define SHEAF_COMPATIBILITY_H

#include <webgpu/webgpu.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum WGPULoggingType {
    WGPULoggingType_Verbose = 1,
    WGPULoggingType_Info = 2,
    WGPULoggingType_Warning = 3,
    WGPULoggingType_Error = 4,
    WGPULoggingType_Force32 = 0x7FFFFFFF
} WGPULoggingType;

typedef void (*WGPULoggingCallback)(WGPULoggingType type, WGPUStringView message, void *userdata1,
                                    void *userdata2);

typedef struct WGPULoggingCallbackInfo {
    WGPUChainedStruct *nextInChain;
    WGPULoggingCallback callback;
    void *userdata1;
    void *userdata2;
} WGPULoggingCallbackInfo;

typedef uint64_t WGPUSubmissionIndex;

// Takes the place of the log callback of the device's instance (see sheaf.h).
WGPU_EXPORT void wgpuDeviceSetLoggingCallback(WGPUDevice device,
                                              WGPULoggingCallbackInfo callbackInfo);

// wgpuInstanceProcessEvents on the device's instance.
WGPU_EXPORT void wgpuDeviceTick(WGPUDevice device);

// The same, after waiting for all submitted work if `wait` is set. `submissionIndex` is ignored.
// Returns whether the queue is idle.
WGPU_EXPORT WGPUBool wgpuDevicePoll(WGPUDevice device, WGPUBool wait,
                                    const WGPUSubmissionIndex *submissionIndex);

#ifdef __cplusplus
}
#endif

#endif
