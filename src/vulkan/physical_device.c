// What WebGPU can offer on a Vulkan device: features and limits, or the reason for refusing it.
#include "core/enum_names.h"
#include "core/format.h"
#include "vulkan/instance.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    VkPhysicalDeviceVulkan11Properties version11;
    VkPhysicalDeviceVulkan12Properties version12;
    VkPhysicalDeviceVulkan13Properties version13;
} NewerProperties;

// A Vulkan feature, and the WebGPU feature that it is enabled for.
typedef struct {
    const char *name;
    uint16_t offset; // in DriverFeatures
    uint8_t feature;
    bool is_needed; // otherwise it is used where the driver has it
} DriverFeature;

#define DRIVER_FEATURE(feature, group, name, is_needed) \
    { #name, offsetof(DriverFeatures, group.name), WGPUFeatureName_##feature, is_needed }
#define NEEDS(feature, group, name) DRIVER_FEATURE(feature, group, name, true)
#define USES(feature, group, name) DRIVER_FEATURE(feature, group, name, false)
#define CORE_NEEDS(group, name) NEEDS(CoreFeaturesAndLimits, group, name)
#define CORE_USES(group, name) USES(CoreFeaturesAndLimits, group, name)

static const DriverFeature driver_features[] = {
    CORE_NEEDS(base.features, depthBiasClamp),
    CORE_NEEDS(base.features, fragmentStoresAndAtomics),
    CORE_NEEDS(base.features, fullDrawIndexUint32),
    CORE_NEEDS(base.features, imageCubeArray),
    CORE_NEEDS(base.features, independentBlend),
    CORE_NEEDS(base.features, robustBufferAccess),
    CORE_NEEDS(base.features, sampleRateShading),
    CORE_NEEDS(base.features, shaderStorageImageExtendedFormats),
    CORE_NEEDS(version12, bufferDeviceAddress),
    CORE_NEEDS(version12, separateDepthStencilLayouts),
    CORE_NEEDS(version12, timelineSemaphore),
    CORE_NEEDS(version12, uniformBufferStandardLayout),
    CORE_NEEDS(version13, dynamicRendering),
    CORE_NEEDS(version13, maintenance4),
    CORE_NEEDS(version13, shaderDemoteToHelperInvocation),
    CORE_NEEDS(version13, shaderIntegerDotProduct),
    CORE_NEEDS(version13, shaderZeroInitializeWorkgroupMemory),
    CORE_NEEDS(version13, synchronization2),
    CORE_USES(base.features, multiDrawIndirect),
    CORE_USES(base.features, samplerAnisotropy),
    CORE_USES(base.features, shaderStorageImageReadWithoutFormat),
    CORE_USES(robustness2, robustBufferAccess2),
    CORE_USES(robustness2, robustImageAccess2),
    CORE_USES(version13, robustImageAccess),

    NEEDS(BGRA8UnormStorage, base.features, shaderStorageImageWriteWithoutFormat),
    NEEDS(ClipDistances, base.features, shaderClipDistance),
    NEEDS(DepthClipControl, base.features, depthClamp),
    NEEDS(DualSourceBlending, base.features, dualSrcBlend),
    NEEDS(IndirectFirstInstance, base.features, drawIndirectFirstInstance),
    NEEDS(PrimitiveIndex, base.features, geometryShader),
    NEEDS(ShaderF16, version11, storageBuffer16BitAccess),
    NEEDS(ShaderF16, version11, storagePushConstant16),
    NEEDS(ShaderF16, version11, uniformAndStorageBuffer16BitAccess),
    NEEDS(ShaderF16, version12, shaderFloat16),
    USES(ShaderF16, version11, storageInputOutput16),
    NEEDS(Subgroups, version12, shaderSubgroupExtendedTypes),
    NEEDS(SubgroupSizeControl, version13, computeFullSubgroups),
    NEEDS(SubgroupSizeControl, version13, subgroupSizeControl),
    NEEDS(TextureCompressionASTC, base.features, textureCompressionASTC_LDR),
    NEEDS(TextureCompressionBC, base.features, textureCompressionBC),
    NEEDS(TextureCompressionETC2, base.features, textureCompressionETC2),
};

static bool driver_has(const PhysicalDevice *physical, const DriverFeature *feature) {
    return *(const VkBool32 *)((const char *)&physical->driver_features + feature->offset);
}

DriverFeatures physical_device_select_features(const PhysicalDevice *physical,
                                               FeatureSet features) {
    DriverFeatures selected = {0};
    for (size_t i = 0; i < COUNT_OF(driver_features); i++) {
        const DriverFeature *feature = &driver_features[i];
        *(VkBool32 *)((char *)&selected + feature->offset) =
            feature_set_has(features, feature->feature) && driver_has(physical, feature);
    }
    return selected;
}

VkPhysicalDeviceFeatures2 *driver_features_link(DriverFeatures *features, bool has_robustness2) {
    features->base.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    features->base.pNext = &features->version11;
    features->version11.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES;
    features->version11.pNext = &features->version12;
    features->version12.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES;
    features->version12.pNext = &features->version13;
    features->version13.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES;
    features->version13.pNext = has_robustness2 ? &features->robustness2 : NULL;
    features->robustness2.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT;
    return &features->base;
}

static bool find_driver_features(Error *error, WGPUInstance instance, PhysicalDevice *physical) {
    uint32_t count = 0;
    instance->vk.EnumerateDeviceExtensionProperties(physical->handle, NULL, &count, NULL);
    VkExtensionProperties *list = calloc(count + 1, sizeof *list);
    if (!list) return fail(error, "memory ran out");
    instance->vk.EnumerateDeviceExtensionProperties(physical->handle, NULL, &count, list);
    bool has_robustness2 = extension_is_listed(list, count, VK_EXT_ROBUSTNESS_2_EXTENSION_NAME);
    physical->has_swapchain = instance_has_extension(instance, INSTANCE_SURFACE) &&
                              extension_is_listed(list, count, VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    physical->has_mutable_swapchain =
        physical->has_swapchain &&
        extension_is_listed(list, count, VK_KHR_SWAPCHAIN_MUTABLE_FORMAT_EXTENSION_NAME);
    free(list);

    DriverFeatures *features = &physical->driver_features;
    instance->vk.GetPhysicalDeviceFeatures2(physical->handle,
                                            driver_features_link(features, has_robustness2));
    physical->has_robust_buffer_access2 = features->robustness2.robustBufferAccess2;
    physical->has_robust_image_access2 = features->robustness2.robustImageAccess2;
    for (size_t i = 0; i < COUNT_OF(driver_features); i++) {
        const DriverFeature *feature = &driver_features[i];
        if (!feature->is_needed || driver_has(physical, feature)) continue;
        if (feature->feature == WGPUFeatureName_CoreFeaturesAndLimits)
            return fail(error, "its driver lacks %s", feature->name);
        physical->features &= ~(UINT32_C(1) << feature->feature);
    }
    return true;
}

static bool find_queue_family(Error *error, WGPUInstance instance, PhysicalDevice *physical) {
    VkQueueFamilyProperties families[32];
    uint32_t count = COUNT_OF(families);
    instance->vk.GetPhysicalDeviceQueueFamilyProperties(physical->handle, &count, families);
    const VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    for (uint32_t i = 0; i < count; i++) {
        if ((families[i].queueFlags & wanted) != wanted) continue;
        physical->queue_family = i;
        physical->timestamp_bits = families[i].timestampValidBits;
        return true;
    }
    return fail(error, "it has no queue for both graphics and compute");
}

static bool image_is_possible(WGPUInstance instance, const PhysicalDevice *physical,
                              VkFormat format, VkImageType type, VkImageUsageFlags usage,
                              VkSampleCountFlags samples) {
    VkImageFormatProperties properties;
    return instance->vk.GetPhysicalDeviceImageFormatProperties(physical->handle, format, type,
                                                               VK_IMAGE_TILING_OPTIMAL, usage, 0,
                                                               &properties) == VK_SUCCESS &&
           (properties.sampleCounts & samples);
}

static VkFormatFeatureFlags2 format_features(WGPUInstance instance, const PhysicalDevice *physical,
                                             VkFormat format) {
    VkFormatProperties3 properties = {.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
    instance->vk.GetPhysicalDeviceFormatProperties2(
        physical->handle, format,
        &(VkFormatProperties2){.sType = VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2,
                               .pNext = &properties});
    return properties.optimalTilingFeatures;
}

static VkFormat depth_stencil_choose(WGPUInstance instance, const PhysicalDevice *physical,
                                     VkFormat preferred, VkFormat fallback) {
    const VkFormatFeatureFlags2 wanted =
        VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
    return (format_features(instance, physical, preferred) & wanted) == wanted ? preferred
                                                                               : fallback;
}

static bool format_is_supported(WGPUInstance instance, const PhysicalDevice *physical,
                                WGPUTextureFormat format, uint32_t capabilities) {
    VkFormat vulkan = format_to_vulkan(physical, format);
    bool is_color = format_get(format)->aspects == VK_IMAGE_ASPECT_COLOR_BIT;
    VkFormatFeatureFlags2 wanted = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT |
                                   VK_FORMAT_FEATURE_TRANSFER_SRC_BIT |
                                   VK_FORMAT_FEATURE_TRANSFER_DST_BIT;
    if (capabilities & FORMAT_RENDERABLE)
        wanted |= is_color ? VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT
                           : VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT;
    if (capabilities & FORMAT_BLENDABLE) wanted |= VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT;
    if (capabilities & FORMAT_FILTERABLE)
        wanted |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
    if (capabilities & FORMAT_STORAGE) wanted |= VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
    // SPIR-V has no name for this format.
    if ((capabilities & FORMAT_STORAGE) && format == WGPUTextureFormat_BGRA8Unorm)
        wanted |= VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
    if ((format_features(instance, physical, vulkan) & wanted) != wanted) return false;
    return !(capabilities & FORMAT_MULTISAMPLE) ||
           image_is_possible(instance, physical, vulkan, VK_IMAGE_TYPE_2D,
                             is_color ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                      : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
                             VK_SAMPLE_COUNT_4_BIT);
}

// Withdraws each feature that would promise something of a format that the driver cannot do.
static bool check_formats(Error *error, WGPUInstance instance, PhysicalDevice *physical) {
    physical->depth24_plus_stencil8_format = depth_stencil_choose(
        instance, physical, VK_FORMAT_D24_UNORM_S8_UINT, VK_FORMAT_D32_SFLOAT_S8_UINT);
    physical->stencil8_format = depth_stencil_choose(instance, physical, VK_FORMAT_S8_UINT,
                                                     physical->depth24_plus_stencil8_format);
    for (WGPUTextureFormat format = 1; format < (WGPUTextureFormat)FORMAT_COUNT; format++) {
        const Format *info = format_get(format);
        if (info->feature && !feature_set_has(physical->features, info->feature)) continue;
        if (!format_is_supported(instance, physical, format, info->capabilities)) {
            if (!info->feature)
                return fail(error, "its driver cannot do all that %s must",
                            texture_format_name(format));
            physical->features &= ~(UINT32_C(1) << info->feature);
        }
        bits_for_each (feature, physical->features) {
            uint32_t capabilities = format_capabilities_with(UINT32_C(1) << feature, format);
            if (capabilities != info->capabilities &&
                !format_is_supported(instance, physical, format, capabilities))
                physical->features &= ~(UINT32_C(1) << feature);
        }
        FeatureSet sliced = format_sliced_3d_feature(info);
        if ((physical->features & sliced) &&
            !image_is_possible(instance, physical, info->vulkan, VK_IMAGE_TYPE_3D,
                               VK_IMAGE_USAGE_SAMPLED_BIT, VK_SAMPLE_COUNT_1_BIT))
            physical->features &= ~sliced;
    }
    const FeatureSet mobile = FEATURE(TextureCompressionETC2) | FEATURE(TextureCompressionASTC);
    if (!(physical->features & FEATURE(TextureCompressionBC)) &&
        (physical->features & mobile) != mobile)
        return fail(error, "it has neither BC nor both ETC2 and ASTC texture compression");
    return true;
}

static void check_other_features(PhysicalDevice *physical, const NewerProperties *newer) {
    const VkShaderStageFlags stages = VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    const VkSubgroupFeatureFlags operations =
        VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
        VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
        VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
        VK_SUBGROUP_FEATURE_QUAD_BIT;
    physical->subgroup_min_size = newer->version13.minSubgroupSize;
    physical->subgroup_max_size = newer->version13.maxSubgroupSize;
    physical->max_workgroup_subgroups = newer->version13.maxComputeWorkgroupSubgroups;
    if ((newer->version11.subgroupSupportedStages & stages) != stages ||
        (newer->version11.subgroupSupportedOperations & operations) != operations ||
        physical->subgroup_min_size < 4 || physical->subgroup_max_size > 128)
        physical->features &= ~FEATURE(Subgroups);
    if (!(newer->version13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT))
        physical->features &= ~FEATURE(SubgroupSizeControl);
    if (!physical->timestamp_bits) physical->features &= ~FEATURE(TimestampQuery);

    bits_for_each (feature, physical->features) {
        if (feature_set_close(UINT32_C(1) << feature) & ~physical->features)
            physical->features &= ~(UINT32_C(1) << feature);
    }
    // What the specification reports without the feature.
    if (!(physical->features & FEATURE(Subgroups))) {
        physical->subgroup_min_size = 4;
        physical->subgroup_max_size = 128;
    }
}

static uint32_t least(uint32_t a, uint32_t b, uint32_t c) {
    return MIN(a, MIN(b, c));
}

// Vulkan also limits each kind over all three stages, and the sum of the kinds in one stage.
static void find_binding_limits(WGPULimits *limits, const VkPhysicalDeviceLimits *vulkan) {
    // The ceilings keep the bindings of two stages within maxBindingsPerBindGroup, and a
    // shader that pairs every texture with every sampler within what drivers compile in seconds.
    limits->maxSampledTexturesPerShaderStage = least(64, vulkan->maxPerStageDescriptorSampledImages,
                                                     vulkan->maxDescriptorSetSampledImages / 3);
    limits->maxSamplersPerShaderStage =
        least(32, vulkan->maxPerStageDescriptorSamplers, vulkan->maxDescriptorSetSamplers / 3);
    limits->maxStorageBuffersPerShaderStage = least(64, vulkan->maxPerStageDescriptorStorageBuffers,
                                                    vulkan->maxDescriptorSetStorageBuffers / 3);
    limits->maxStorageTexturesPerShaderStage = least(32, vulkan->maxPerStageDescriptorStorageImages,
                                                     vulkan->maxDescriptorSetStorageImages / 3);
    limits->maxUniformBuffersPerShaderStage = least(64, vulkan->maxPerStageDescriptorUniformBuffers,
                                                    vulkan->maxDescriptorSetUniformBuffers / 3);
    uint32_t *kinds[] = {
        &limits->maxSampledTexturesPerShaderStage, &limits->maxStorageBuffersPerShaderStage,
        &limits->maxStorageTexturesPerShaderStage, &limits->maxUniformBuffersPerShaderStage};
    uint32_t sum = limits->maxColorAttachments + *kinds[0] + *kinds[1] + *kinds[2] + *kinds[3];
    for (; sum > MAX(vulkan->maxPerStageResources, MAX_COLOR_ATTACHMENTS); sum--) {
        uint32_t *largest = kinds[0];
        for (size_t i = 1; i < COUNT_OF(kinds); i++)
            if (*kinds[i] > *largest) largest = kinds[i];
        --*largest;
    }
    // So that one stage can have them all.
    limits->maxDynamicUniformBuffersPerPipelineLayout = MIN(
        limits->maxDynamicUniformBuffersPerPipelineLayout, limits->maxUniformBuffersPerShaderStage);
}

static void find_limits(PhysicalDevice *physical, const NewerProperties *newer) {
    const VkPhysicalDeviceLimits *vulkan = &physical->properties.limits;
    // From 2 GiB, NVIDIA miscounts the elements of a binding and Mesa mishandles whole buffers.
    const uint32_t below_2_gib = (UINT32_C(1) << 31) - 256;
    uint64_t buffer_size = MIN(physical->max_allocation_size, newer->version13.maxBufferSize);
    buffer_size =
        MIN(buffer_size & ~UINT64_C(255),
            physical->properties.vendorID == VENDOR_NVIDIA ? UINT64_C(1) << 40 : below_2_gib);
    uint32_t binding_size = (uint32_t)MIN(buffer_size, below_2_gib);
    uint32_t attachment_size =
        MIN(MIN(vulkan->maxFramebufferWidth, vulkan->maxFramebufferHeight),
            MIN(vulkan->maxViewportDimensions[0], vulkan->maxViewportDimensions[1]));
    uint32_t invocations = vulkan->maxComputeWorkGroupInvocations;
    const uint32_t *groups = vulkan->maxComputeWorkGroupCount;
    // Built-ins, the position among them, take some of Vulkan's locations.
    const uint32_t reserved_locations = 2;
    uint32_t locations =
        MIN(vulkan->maxVertexOutputComponents, vulkan->maxFragmentInputComponents) / 4;

    physical->limits = (WGPULimits){
        .maxTextureDimension1D = vulkan->maxImageDimension1D,
        .maxTextureDimension2D =
            least(vulkan->maxImageDimension2D, vulkan->maxImageDimensionCube, attachment_size),
        .maxTextureDimension3D = MIN(vulkan->maxImageDimension3D, attachment_size),
        .maxTextureArrayLayers = MIN(vulkan->maxImageArrayLayers, 8192),
        .maxBindGroups = MIN(vulkan->maxBoundDescriptorSets, MAX_BIND_GROUPS),
        .maxBindGroupsPlusVertexBuffers = MAX_BIND_GROUPS + MAX_VERTEX_BUFFERS,
        .maxBindingsPerBindGroup = MAX_BINDINGS_PER_BIND_GROUP,
        .maxDynamicUniformBuffersPerPipelineLayout =
            MIN(vulkan->maxDescriptorSetUniformBuffersDynamic, MAX_DYNAMIC_UNIFORM_BUFFERS),
        .maxDynamicStorageBuffersPerPipelineLayout =
            MIN(vulkan->maxDescriptorSetStorageBuffersDynamic, MAX_DYNAMIC_STORAGE_BUFFERS),
        .maxUniformBufferBindingSize = MIN(vulkan->maxUniformBufferRange, binding_size) & ~15U,
        .maxStorageBufferBindingSize = MIN(vulkan->maxStorageBufferRange, binding_size) & ~3U,
        .minUniformBufferOffsetAlignment = MAX(vulkan->minUniformBufferOffsetAlignment, 32),
        .minStorageBufferOffsetAlignment = MAX(vulkan->minStorageBufferOffsetAlignment, 32),
        .maxVertexBuffers = MIN(vulkan->maxVertexInputBindings, MAX_VERTEX_BUFFERS),
        .maxBufferSize = buffer_size,
        .maxVertexAttributes = MIN(vulkan->maxVertexInputAttributes, MAX_VERTEX_ATTRIBUTES),
        .maxVertexBufferArrayStride = MIN(vulkan->maxVertexInputBindingStride,
                                          vulkan->maxVertexInputAttributeOffset + UINT64_C(1)) &
                                      ~3U,
        .maxInterStageShaderVariables =
            MIN(locations - reserved_locations, MAX_INTER_STAGE_VARIABLES),
        .maxColorAttachments = least(vulkan->maxColorAttachments,
                                     vulkan->maxFragmentOutputAttachments, MAX_COLOR_ATTACHMENTS),
        .maxColorAttachmentBytesPerSample = MAX_COLOR_ATTACHMENTS * 16,
        .maxComputeWorkgroupStorageSize = vulkan->maxComputeSharedMemorySize,
        .maxComputeInvocationsPerWorkgroup = invocations,
        .maxComputeWorkgroupSizeX = MIN(vulkan->maxComputeWorkGroupSize[0], invocations),
        .maxComputeWorkgroupSizeY = MIN(vulkan->maxComputeWorkGroupSize[1], invocations),
        .maxComputeWorkgroupSizeZ = MIN(vulkan->maxComputeWorkGroupSize[2], invocations),
        .maxComputeWorkgroupsPerDimension = MIN(least(groups[0], groups[1], groups[2]), INT32_MAX),
        .maxImmediateSize = MAX_IMMEDIATE_SIZE,
    };
    find_binding_limits(&physical->limits, vulkan);
}

static void find_properties(WGPUInstance instance, PhysicalDevice *physical,
                            NewerProperties *newer) {
    *newer = (NewerProperties){
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
         .pNext = &newer->version12},
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
         .pNext = &newer->version13},
        {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES},
    };
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &newer->version11};
    instance->vk.GetPhysicalDeviceProperties2(physical->handle, &all);
    instance->vk.GetPhysicalDeviceMemoryProperties(physical->handle, &physical->memory);
    physical->max_allocation_size = newer->version11.maxMemoryAllocationSize;
    (void)snprintf(physical->driver_description, sizeof physical->driver_description, "%s %s",
                   newer->version12.driverName, newer->version12.driverInfo);
    // Seen in 22.3, and gone by 26.2.
    physical->has_depth_alpha_fault =
        newer->version12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
        physical->properties.driverVersion < VK_MAKE_API_VERSION(0, 26, 2, 0);
    physical->has_float_sign_fault =
        newer->version12.driverID == VK_DRIVER_ID_MESA_RADV &&
        physical->properties.driverVersion < VK_MAKE_API_VERSION(0, 25, 3, 0);
    physical->has_indirect_index_fault = physical->has_resolve_layer_fault =
        newer->version12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE &&
        physical->properties.driverVersion < VK_MAKE_API_VERSION(0, 24, 0, 0);
    physical->has_centred_frag_coord_z =
        newer->version12.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    physical->has_centred_frag_coord_w = physical->has_centred_frag_coord_z ||
                                         newer->version12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
}

bool physical_device_examine(Error *error, WGPUInstance instance, PhysicalDevice *physical) {
    instance->vk.GetPhysicalDeviceProperties(physical->handle, &physical->properties);
    uint32_t version = physical->properties.apiVersion;
    if (version < VK_API_VERSION_1_3)
        return fail(error, "its driver has Vulkan %u.%u, and Sheaf needs 1.3",
                    VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));
    NewerProperties newer;
    find_properties(instance, physical, &newer);

    // Every feature is on offer until something that it needs is found missing.
    physical->features = (FEATURE(SubgroupSizeControl) << 1) - FEATURE(CoreFeaturesAndLimits);
    if (!find_queue_family(error, instance, physical) ||
        !find_driver_features(error, instance, physical) ||
        !check_formats(error, instance, physical))
        return false;
    check_other_features(physical, &newer);
    find_limits(physical, &newer);
    return limits_check_adapter(error, &physical->limits);
}
