#include "disguise.h"

#include "core/device.h"
#include "vulkan/recorder.h"

static PhysicalDevice physical;
static DeviceFunctions real;
static VkDeviceMemory large_memory;

// The driver's one memory type is offered twice: as local to the device, and as the host's.
static VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo *info,
                                const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory) {
    VkMemoryAllocateInfo actual = *info;
    actual.memoryTypeIndex = 0;
    bool is_large = info->allocationSize >= DISGUISE_LARGE_SIZE;
    if (is_large && large_memory) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkResult result = real.AllocateMemory(device, &actual, callbacks, memory);
    if (is_large && result == VK_SUCCESS) large_memory = *memory;
    return result;
}

static void free_memory(VkDevice device, VkDeviceMemory memory,
                        const VkAllocationCallbacks *callbacks) {
    if (memory == large_memory) large_memory = VK_NULL_HANDLE;
    real.FreeMemory(device, memory, callbacks);
}

static void get_buffer_needs(VkDevice device, VkBuffer buffer, VkMemoryRequirements *needs) {
    real.GetBufferMemoryRequirements(device, buffer, needs);
    needs->memoryTypeBits = 3;
    needs->size = align_up(needs->size, 256);
}

void disguise_device(WGPUDevice device) {
    physical = *device->physical;
    device->physical = &physical;
    physical.has_robust_buffer_access2 = physical.has_robust_image_access2 = false;
    physical.has_indirect_index_fault = true;
    physical.stencil8_format = physical.depth24_plus_stencil8_format;
    physical.properties.limits.timestampPeriod = 52.083F;
    device->recorder->set_limit = 2 * MAX_BIND_GROUPS;
    if (physical.memory.memoryTypeCount != 1) return;
    physical.properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    physical.memory.memoryTypeCount = 2;
    physical.memory.memoryTypes[1] = physical.memory.memoryTypes[0];
    physical.memory.memoryTypes[0].propertyFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    real = device->vk;
    device->vk.AllocateMemory = allocate_memory;
    device->vk.FreeMemory = free_memory;
    device->vk.GetBufferMemoryRequirements = get_buffer_needs;
}

bool disguise_as_integrated(WGPUDevice device, uint64_t heap_size) {
    if (device->physical->memory.memoryTypeCount != 1) return false;
    disguise_device(device);
    physical.properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
    physical.memory.memoryTypes[0] = (VkMemoryType){physical.memory.memoryTypes[1].propertyFlags,
                                                    physical.memory.memoryHeapCount};
    physical.memory.memoryHeaps[physical.memory.memoryHeapCount++].size = heap_size;
    return true;
}
