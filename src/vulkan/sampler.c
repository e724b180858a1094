// Drivers allow as few as 4,000 samplers, so equal ones share a handle.
#include "vulkan/result.h"
#include "vulkan/texture.h"
#include "vulkan/timeline.h"

#include <string.h>

// The members of a create info from `flags` on are all 4 bytes wide, so they compare as bytes.
enum { KEY_SIZE = sizeof(VkSamplerCreateInfo) - offsetof(VkSamplerCreateInfo, flags) };

// Guarded by the device's `samplers.lock`.
typedef struct SharedSampler {
    char key[KEY_SIZE];
    uint32_t references;
    VkSampler handle;
} SharedSampler;

static const VkSamplerAddressMode address_modes[] = {
    [WGPUAddressMode_ClampToEdge] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
    [WGPUAddressMode_Repeat] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
    [WGPUAddressMode_MirrorRepeat] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
};

static bool shared_sampler_matches(const void *shared, const void *key) {
    return !memcmp(((const SharedSampler *)shared)->key, key, KEY_SIZE);
}

static SharedSampler *shared_sampler_create(Error *error, WGPUDevice device,
                                            const VkSamplerCreateInfo *info, uint64_t hash) {
    uint32_t limit = device->physical->properties.limits.maxSamplerAllocationCount;
    if (device->samplers.map.count >= limit) {
        (void)fail_out_of_memory(error,
                                 "The driver allows only %u different samplers at once. "
                                 "Release some.",
                                 limit);
        return NULL;
    }
    SharedSampler *shared = calloc(1, sizeof *shared);
    VkResult result = shared && map_insert(&device->samplers.map, hash, shared)
                          ? device->vk.CreateSampler(device->handle, info, NULL, &shared->handle)
                          : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result != VK_SUCCESS) {
        vulkan_check(error, device, result, "create the sampler");
        if (shared) map_remove(&device->samplers.map, hash, shared);
        free(shared);
        return NULL;
    }
    memcpy(shared->key, &info->flags, KEY_SIZE);
    return shared;
}

bool vulkan_sampler_create(Error *error, WGPUSampler sampler,
                           const WGPUSamplerDescriptor *descriptor) {
    WGPUDevice device = sampler->object.device;
    const PhysicalDevice *physical = device->physical;
    float anisotropy =
        physical->driver_features.base.features.samplerAnisotropy
            ? MIN(descriptor->maxAnisotropy, physical->properties.limits.maxSamplerAnisotropy)
            : 1;
    VkSamplerCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter =
            descriptor->magFilter == WGPUFilterMode_Linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .minFilter =
            descriptor->minFilter == WGPUFilterMode_Linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .mipmapMode = descriptor->mipmapFilter == WGPUMipmapFilterMode_Linear
                          ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                          : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = address_modes[descriptor->addressModeU],
        .addressModeV = address_modes[descriptor->addressModeV],
        .addressModeW = address_modes[descriptor->addressModeW],
        .anisotropyEnable = anisotropy > 1,
        .maxAnisotropy = anisotropy,
        .compareEnable = sampler->is_comparison,
        .compareOp = vulkan_compare_op(descriptor->compare),
        .minLod = descriptor->lodMinClamp,
        .maxLod = descriptor->lodMaxClamp,
    };
    uint64_t hash = hash_bytes(&info.flags, KEY_SIZE);
    mutex_lock(&device->samplers.lock);
    SharedSampler *shared =
        map_find(&device->samplers.map, hash, shared_sampler_matches, &info.flags);
    if (!shared) shared = shared_sampler_create(error, device, &info, hash);
    if (shared) {
        shared->references++;
        sampler->shared = shared;
        sampler->handle = shared->handle;
    }
    mutex_unlock(&device->samplers.lock);
    return shared != NULL;
}

void vulkan_sampler_destroy(WGPUSampler sampler) {
    SharedSampler *shared = sampler->shared;
    if (!shared) return;
    WGPUDevice device = sampler->object.device;
    mutex_lock(&device->samplers.lock);
    bool is_last = !--shared->references;
    if (is_last) map_remove(&device->samplers.map, hash_bytes(shared->key, KEY_SIZE), shared);
    mutex_unlock(&device->samplers.lock);
    if (!is_last) return;
    garbage_retire(device, (Garbage){.type = VK_OBJECT_TYPE_SAMPLER, .handle = shared->handle});
    free(shared);
}
