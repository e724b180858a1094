// The Vulkan functions that Sheaf calls, as tables that src/vulkan/loader.c fills.
#pragma once

#include <vulkan/vulkan_core.h>

// Those of extensions are NULL where the extension is missing.
#define VULKAN_INSTANCE_FUNCTIONS(X)           \
    X(CreateDebugUtilsMessengerEXT)            \
    X(CreateDevice)                            \
    X(DestroyDebugUtilsMessengerEXT)           \
    X(DestroyInstance)                         \
    X(DestroySurfaceKHR)                       \
    X(EnumerateDeviceExtensionProperties)      \
    X(EnumeratePhysicalDevices)                \
    X(GetDeviceProcAddr)                       \
    X(GetPhysicalDeviceFeatures2)              \
    X(GetPhysicalDeviceFormatProperties2)      \
    X(GetPhysicalDeviceImageFormatProperties)  \
    X(GetPhysicalDeviceMemoryProperties)       \
    X(GetPhysicalDeviceProperties)             \
    X(GetPhysicalDeviceProperties2)            \
    X(GetPhysicalDeviceQueueFamilyProperties)  \
    X(GetPhysicalDeviceSurfaceCapabilitiesKHR) \
    X(GetPhysicalDeviceSurfaceFormatsKHR)      \
    X(GetPhysicalDeviceSurfacePresentModesKHR) \
    X(GetPhysicalDeviceSurfaceSupportKHR)      \
    X(GetPhysicalDeviceToolProperties)

#define VULKAN_DEVICE_FUNCTIONS(X)     \
    X(AcquireNextImageKHR)             \
    X(AllocateCommandBuffers)          \
    X(AllocateDescriptorSets)          \
    X(AllocateMemory)                  \
    X(BeginCommandBuffer)              \
    X(BindBufferMemory)                \
    X(BindImageMemory)                 \
    X(CmdBeginDebugUtilsLabelEXT)      \
    X(CmdBeginQuery)                   \
    X(CmdBeginRendering)               \
    X(CmdBindDescriptorSets)           \
    X(CmdBindIndexBuffer)              \
    X(CmdBindPipeline)                 \
    X(CmdBindVertexBuffers2)           \
    X(CmdClearColorImage)              \
    X(CmdClearDepthStencilImage)       \
    X(CmdCopyBuffer)                   \
    X(CmdCopyBufferToImage)            \
    X(CmdCopyImage)                    \
    X(CmdCopyImageToBuffer)            \
    X(CmdCopyQueryPoolResults)         \
    X(CmdDispatch)                     \
    X(CmdDispatchIndirect)             \
    X(CmdDraw)                         \
    X(CmdDrawIndexed)                  \
    X(CmdDrawIndexedIndirect)          \
    X(CmdDrawIndirect)                 \
    X(CmdEndDebugUtilsLabelEXT)        \
    X(CmdEndQuery)                     \
    X(CmdEndRendering)                 \
    X(CmdExecuteCommands)              \
    X(CmdFillBuffer)                   \
    X(CmdInsertDebugUtilsLabelEXT)     \
    X(CmdPipelineBarrier2)             \
    X(CmdPushConstants)                \
    X(CmdResetQueryPool)               \
    X(CmdResolveImage)                 \
    X(CmdSetBlendConstants)            \
    X(CmdSetScissor)                   \
    X(CmdSetStencilReference)          \
    X(CmdSetViewport)                  \
    X(CmdUpdateBuffer)                 \
    X(CmdWriteTimestamp2)              \
    X(CreateBuffer)                    \
    X(CreateCommandPool)               \
    X(CreateComputePipelines)          \
    X(CreateDescriptorPool)            \
    X(CreateDescriptorSetLayout)       \
    X(CreateDescriptorUpdateTemplate)  \
    X(CreateGraphicsPipelines)         \
    X(CreateImage)                     \
    X(CreateImageView)                 \
    X(CreatePipelineLayout)            \
    X(CreateQueryPool)                 \
    X(CreateSampler)                   \
    X(CreateSemaphore)                 \
    X(CreateShaderModule)              \
    X(CreateSwapchainKHR)              \
    X(DestroyBuffer)                   \
    X(DestroyCommandPool)              \
    X(DestroyDescriptorPool)           \
    X(DestroyDescriptorSetLayout)      \
    X(DestroyDescriptorUpdateTemplate) \
    X(DestroyDevice)                   \
    X(DestroyImage)                    \
    X(DestroyImageView)                \
    X(DestroyPipeline)                 \
    X(DestroyPipelineLayout)           \
    X(DestroyQueryPool)                \
    X(DestroySampler)                  \
    X(DestroySemaphore)                \
    X(DestroyShaderModule)             \
    X(DestroySwapchainKHR)             \
    X(DeviceWaitIdle)                  \
    X(EndCommandBuffer)                \
    X(FreeMemory)                      \
    X(GetBufferDeviceAddress)          \
    X(GetBufferMemoryRequirements)     \
    X(GetDeviceQueue)                  \
    X(GetImageMemoryRequirements)      \
    X(GetSemaphoreCounterValue)        \
    X(GetSwapchainImagesKHR)           \
    X(MapMemory)                       \
    X(QueuePresentKHR)                 \
    X(QueueSubmit)                     \
    X(ResetCommandPool)                \
    X(SetDebugUtilsObjectNameEXT)      \
    X(UpdateDescriptorSetWithTemplate) \
    X(WaitSemaphores)

#define X(name) PFN_vk##name name;
typedef struct {
    VULKAN_INSTANCE_FUNCTIONS(X)
} InstanceFunctions;

typedef struct {
    VULKAN_DEVICE_FUNCTIONS(X)
} DeviceFunctions;
#undef X
