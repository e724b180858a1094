#include "injection.h"

#include "base/system.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <vulkan/vulkan.h>

static _Atomic Fault armed;
static _Atomic int64_t countdown, live;
static const char *_Atomic first_failed;

void injection_arm(Fault fault, int64_t skipped) {
    first_failed = NULL;
    countdown = skipped;
    armed = fault;
}

const char *injection_disarm(void) {
    armed = FAULT_NONE;
    return first_failed;
}

int64_t injection_count_live(void) {
    return live;
}

static bool is_due(Fault once, Fault lasting, const char *name) {
    Fault fault = armed;
    if (fault != once && fault != lasting) return false;
    int64_t left = countdown--;
    if (!left) first_failed = name;
    return fault == once ? !left : left <= 0;
}

#define ALLOCATION_FAILS(name) is_due(FAULT_ONE_ALLOCATION, FAULT_ALL_ALLOCATIONS, name)

#define ALLOCATOR(name, parameters, arguments, is_new) \
    void *__real_##name parameters;                    \
    void *__wrap_##name parameters {                   \
        if (ALLOCATION_FAILS(#name)) return NULL;      \
        void *block = __real_##name arguments;         \
        live += block && (is_new);                     \
        return block;                                  \
    }
ALLOCATOR(malloc, (size_t size), (size), true)
ALLOCATOR(calloc, (size_t count, size_t size), (count, size), true)
ALLOCATOR(realloc, (void *old, size_t size), (old, size), !old)
ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size), true)
ALLOCATOR(strdup, (const char *text), (text), true)
ALLOCATOR(strndup, (const char *text, size_t size), (text, size), true)

void __real_free(void *block);
void __wrap_free(void *block) {
    live -= block != NULL;
    __real_free(block);
}

__typeof__(pthread_create) __real_pthread_create;
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) {
    return ALLOCATION_FAILS("pthread_create")
               ? EAGAIN
               : __real_pthread_create(thread, attributes, run, argument);
}

// X(name, the error that it gives, how many objects it makes, parameters, arguments)
#define CREATOR(X, Name, Owner)                                                              \
    X(Create##Name, OUT_OF_DEVICE_MEMORY, 1,                                                 \
      (Owner a, const Vk##Name##CreateInfo *b, const VkAllocationCallbacks *c, Vk##Name *d), \
      (a, b, c, d))
#define PIPELINES(X, Kind)                                                               \
    X(Create##Kind##Pipelines, OUT_OF_HOST_MEMORY, 1,                                    \
      (VkDevice a, VkPipelineCache b, uint32_t c, const Vk##Kind##PipelineCreateInfo *d, \
       const VkAllocationCallbacks *e, VkPipeline *f),                                   \
      (a, b, c, d, e, f))
// clang-format off
#define CHILDREN(EACH, X)                                                                          \
    EACH(X, Buffer, VkDevice) EACH(X, CommandPool, VkDevice) EACH(X, DescriptorPool, VkDevice)     \
    EACH(X, DescriptorSetLayout, VkDevice) EACH(X, DescriptorUpdateTemplate, VkDevice)             \
    EACH(X, Image, VkDevice) EACH(X, ImageView, VkDevice) EACH(X, PipelineLayout, VkDevice)        \
    EACH(X, QueryPool, VkDevice) EACH(X, Sampler, VkDevice) EACH(X, Semaphore, VkDevice)           \
    EACH(X, ShaderModule, VkDevice)
#define FALLIBLE(X)                                                                                \
    CHILDREN(CREATOR, X) CREATOR(X, Device, VkPhysicalDevice)                                      \
    PIPELINES(X, Compute) PIPELINES(X, Graphics)                                                   \
    X(CreateInstance, INITIALIZATION_FAILED, 0,                                                    \
      (const VkInstanceCreateInfo *a, const VkAllocationCallbacks *b, VkInstance *c), (a, b, c))   \
    X(EnumerateInstanceExtensionProperties, OUT_OF_HOST_MEMORY, 0,                                 \
      (const char *a, uint32_t *b, VkExtensionProperties *c), (a, b, c))                           \
    X(EnumeratePhysicalDevices, OUT_OF_HOST_MEMORY, 0,                                             \
      (VkInstance a, uint32_t *b, VkPhysicalDevice *c), (a, b, c))                                 \
    X(EnumerateDeviceExtensionProperties, OUT_OF_HOST_MEMORY, 0,                                   \
      (VkPhysicalDevice a, const char *b, uint32_t *c, VkExtensionProperties *d), (a, b, c, d))    \
    X(AllocateCommandBuffers, OUT_OF_HOST_MEMORY, 0,                                               \
      (VkDevice a, const VkCommandBufferAllocateInfo *b, VkCommandBuffer *c), (a, b, c))           \
    X(AllocateDescriptorSets, OUT_OF_DEVICE_MEMORY, 0,                                             \
      (VkDevice a, const VkDescriptorSetAllocateInfo *b, VkDescriptorSet *c), (a, b, c))           \
    X(AllocateMemory, OUT_OF_DEVICE_MEMORY, 1,                                                     \
      (VkDevice a, const VkMemoryAllocateInfo *b, const VkAllocationCallbacks *c,                  \
       VkDeviceMemory *d), (a, b, c, d))                                                           \
    X(MapMemory, MEMORY_MAP_FAILED, 0,                                                             \
      (VkDevice a, VkDeviceMemory b, VkDeviceSize c, VkDeviceSize d, VkMemoryMapFlags e,           \
       void **f), (a, b, c, d, e, f))                                                              \
    X(BindBufferMemory, OUT_OF_DEVICE_MEMORY, 0,                                                   \
      (VkDevice a, VkBuffer b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d))                    \
    X(BindImageMemory, OUT_OF_DEVICE_MEMORY, 0,                                                    \
      (VkDevice a, VkImage b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d))                     \
    X(BeginCommandBuffer, OUT_OF_HOST_MEMORY, 0,                                                   \
      (VkCommandBuffer a, const VkCommandBufferBeginInfo *b), (a, b))                              \
    X(EndCommandBuffer, OUT_OF_DEVICE_MEMORY, 0, (VkCommandBuffer a), (a))                         \
    X(ResetCommandPool, OUT_OF_DEVICE_MEMORY, 0,                                                   \
      (VkDevice a, VkCommandPool b, VkCommandPoolResetFlags c), (a, b, c))                         \
    X(QueueSubmit, DEVICE_LOST, 0,                                                                 \
      (VkQueue a, uint32_t b, const VkSubmitInfo *c, VkFence d), (a, b, c, d))                     \
    X(GetSemaphoreCounterValue, DEVICE_LOST, 0,                                                    \
      (VkDevice a, VkSemaphore b, uint64_t *c), (a, b, c))                                         \
    X(WaitSemaphores, DEVICE_LOST, 0,                                                              \
      (VkDevice a, const VkSemaphoreWaitInfo *b, uint64_t c), (a, b, c))
// clang-format on

// Only calls that may report a lost device do so. For other faults they run out of memory.
static VkResult vulkan_inject(const char *name, VkResult error) {
    bool is_loss = armed == FAULT_DEVICE_LOSS;
    if (!is_due(FAULT_ONE_VULKAN_CALL, is_loss ? FAULT_DEVICE_LOSS : FAULT_ALL_VULKAN_CALLS, name))
        return VK_SUCCESS;
    if (is_loss) return error == VK_ERROR_DEVICE_LOST ? error : VK_SUCCESS;
    return error == VK_ERROR_DEVICE_LOST ? VK_ERROR_OUT_OF_HOST_MEMORY : error;
}

#define X(name, error, made, parameters, arguments)                    \
    static PFN_vk##name real_##name;                                   \
    static VkResult wrap_##name parameters {                           \
        VkResult result = vulkan_inject("vk" #name, VK_ERROR_##error); \
        if (result == VK_SUCCESS) result = real_##name arguments;      \
        if (result == VK_SUCCESS) live += (made);                      \
        return result;                                                 \
    }
FALLIBLE(X)
#undef X

#define DESTROYER(X, Name, Owner) X(Destroy##Name, Vk##Name)
#define DESTROYERS(X) \
    CHILDREN(DESTROYER, X) X(DestroyPipeline, VkPipeline) X(FreeMemory, VkDeviceMemory)
#define X(name, Handle)                                                                       \
    static PFN_vk##name real_##name;                                                          \
    static void wrap_##name(VkDevice device, Handle handle, const VkAllocationCallbacks *c) { \
        live -= handle != VK_NULL_HANDLE;                                                     \
        real_##name(device, handle, c);                                                       \
    }
DESTROYERS(X)
#undef X

static PFN_vkDestroyDevice real_DestroyDevice;
static void wrap_DestroyDevice(VkDevice device, const VkAllocationCallbacks *callbacks) {
    live--;
    real_DestroyDevice(device, callbacks);
}

static PFN_vkGetInstanceProcAddr real_GetInstanceProcAddr;
static PFN_vkGetDeviceProcAddr real_GetDeviceProcAddr;
static PFN_vkVoidFunction wrap_GetDeviceProcAddr(VkDevice device, const char *wanted);

static PFN_vkVoidFunction function_wrap(const char *wanted, PFN_vkVoidFunction found) {
#define X(name, ...)                            \
    if (found && !strcmp(wanted, "vk" #name)) { \
        real_##name = (PFN_vk##name)found;      \
        return (PFN_vkVoidFunction)wrap_##name; \
    }
    // clang-format off
    FALLIBLE(X) DESTROYERS(X) X(DestroyDevice, ) X(GetDeviceProcAddr, )
#undef X
    return found;
    // clang-format on
}

static PFN_vkVoidFunction wrap_GetDeviceProcAddr(VkDevice device, const char *wanted) {
    return function_wrap(wanted, real_GetDeviceProcAddr(device, wanted));
}

static PFN_vkVoidFunction wrap_GetInstanceProcAddr(VkInstance instance, const char *wanted) {
    return function_wrap(wanted, real_GetInstanceProcAddr(instance, wanted));
}

__typeof__(library_find) __real_library_find;
AnyFunction __wrap_library_find(const char *library, const char *function, const char **reason) {
    AnyFunction found = __real_library_find(library, function, reason);
    if (!found || strcmp(function, "vkGetInstanceProcAddr")) return found;
    real_GetInstanceProcAddr = (PFN_vkGetInstanceProcAddr)found;
    return (AnyFunction)wrap_GetInstanceProcAddr;
}
