#include "core/limits.h"

#include "core/enum_names.h"

typedef struct {
    const char *name;
    uint8_t offset, size;
    bool is_alignment; // so that lower is better
    uint32_t default_value;
} Limit;

#define LIMIT(name, is_alignment, default_value) \
    { #name, offsetof(WGPULimits, name), sizeof((WGPULimits){0}.name), is_alignment, default_value }
#define MAXIMUM(name, default_value) LIMIT(name, false, default_value)
#define ALIGNMENT(name, default_value) LIMIT(name, true, default_value)

static const Limit table[] = {
    MAXIMUM(maxTextureDimension1D, 8192),
    MAXIMUM(maxTextureDimension2D, 8192),
    MAXIMUM(maxTextureDimension3D, 2048),
    MAXIMUM(maxTextureArrayLayers, 256),
    MAXIMUM(maxBindGroups, 4),
    MAXIMUM(maxBindGroupsPlusVertexBuffers, 24),
    MAXIMUM(maxBindingsPerBindGroup, 1000),
    MAXIMUM(maxDynamicUniformBuffersPerPipelineLayout, 8),
    MAXIMUM(maxDynamicStorageBuffersPerPipelineLayout, 4),
    MAXIMUM(maxSampledTexturesPerShaderStage, 16),
    MAXIMUM(maxSamplersPerShaderStage, 16),
    MAXIMUM(maxStorageBuffersPerShaderStage, 8),
    MAXIMUM(maxStorageTexturesPerShaderStage, 4),
    MAXIMUM(maxUniformBuffersPerShaderStage, 12),
    MAXIMUM(maxUniformBufferBindingSize, 64 << 10),
    MAXIMUM(maxStorageBufferBindingSize, 128 << 20),
    ALIGNMENT(minUniformBufferOffsetAlignment, 256),
    ALIGNMENT(minStorageBufferOffsetAlignment, 256),
    MAXIMUM(maxVertexBuffers, 8),
    MAXIMUM(maxBufferSize, 256 << 20),
    MAXIMUM(maxVertexAttributes, 16),
    MAXIMUM(maxVertexBufferArrayStride, 2048),
    MAXIMUM(maxInterStageShaderVariables, 16),
    MAXIMUM(maxColorAttachments, 8),
    MAXIMUM(maxColorAttachmentBytesPerSample, 32),
    MAXIMUM(maxComputeWorkgroupStorageSize, 16 << 10),
    MAXIMUM(maxComputeInvocationsPerWorkgroup, 256),
    MAXIMUM(maxComputeWorkgroupSizeX, 256),
    MAXIMUM(maxComputeWorkgroupSizeY, 256),
    MAXIMUM(maxComputeWorkgroupSizeZ, 64),
    MAXIMUM(maxComputeWorkgroupsPerDimension, 65535),
    MAXIMUM(maxImmediateSize, 64),
};

// WGPU_LIMIT_U64_UNDEFINED stands for an undefined limit of either size.
static uint64_t limit_get(const Limit *limit, const WGPULimits *limits) {
    const void *member = (const char *)limits + limit->offset;
    if (limit->size == sizeof(uint64_t)) return *(const uint64_t *)member;
    uint32_t value = *(const uint32_t *)member;
    return value == WGPU_LIMIT_U32_UNDEFINED ? WGPU_LIMIT_U64_UNDEFINED : value;
}

static void limit_set(const Limit *limit, WGPULimits *limits, uint64_t value) {
    void *member = (char *)limits + limit->offset;
    if (limit->size == sizeof(uint64_t))
        *(uint64_t *)member = value;
    else
        *(uint32_t *)member = (uint32_t)value;
}

static bool limit_is_better(const Limit *limit, uint64_t value, uint64_t other) {
    return limit->is_alignment ? value < other : value > other;
}

WGPULimits limits_default(void) {
    WGPULimits limits = {0};
    for (const Limit *limit = table; limit < table + COUNT_OF(table); limit++)
        limit_set(limit, &limits, limit->default_value);
    return limits;
}

bool limits_check_adapter(Error *error, const WGPULimits *supported) {
    for (const Limit *limit = table; limit < table + COUNT_OF(table); limit++) {
        uint64_t value = limit_get(limit, supported);
        if (limit_is_better(limit, limit->default_value, value))
            return fail(error, "its %s is %" PRIu64 ", and WebGPU needs %u", limit->name, value,
                        limit->default_value);
    }
    return true;
}

bool limits_require(Error *error, WGPULimits *limits, const WGPULimits *required,
                    const WGPULimits *supported) {
    for (const Limit *limit = table; limit < table + COUNT_OF(table); limit++) {
        uint64_t value = limit_get(limit, required), best = limit_get(limit, supported);
        if (value == WGPU_LIMIT_U64_UNDEFINED) continue;
        if (limit->is_alignment && __builtin_popcountll(value) != 1)
            return fail(error,
                        "The required limit %s is %" PRIu64 ", but an alignment must be a power "
                        "of two. Leave it undefined to get the default, %u.",
                        limit->name, value, limit->default_value);
        if (limit_is_better(limit, value, best))
            return fail(error,
                        "The required limit %s is %" PRIu64 ", but the adapter's best is %" PRIu64
                        ". Ask for no better than the adapter's limits.",
                        limit->name, value, best);
        if (limit_is_better(limit, value, limit_get(limit, limits)))
            limit_set(limit, limits, value);
    }
    return true;
}

FeatureSet feature_set_close(FeatureSet features) {
    // One pass is enough in this order.
    static const struct {
        FeatureSet feature, dependency;
    } dependencies[] = {
        {FEATURE(TextureFormatsTier2), FEATURE(TextureFormatsTier1)},
        {FEATURE(TextureFormatsTier1), FEATURE(RG11B10UfloatRenderable)},
        {FEATURE(TextureCompressionBCSliced3D), FEATURE(TextureCompressionBC)},
        {FEATURE(TextureCompressionASTCSliced3D), FEATURE(TextureCompressionASTC)},
        {FEATURE(SubgroupSizeControl), FEATURE(Subgroups)},
    };
    for (size_t i = 0; i < COUNT_OF(dependencies); i++)
        if (features & dependencies[i].feature) features |= dependencies[i].dependency;
    return features;
}

void feature_explain_missing(Error *error, WGPUFeatureName feature, const char *subject) {
    (void)fail(error, "%s needs the feature \"%s\". Add it to the device's requiredFeatures.",
               subject, feature_name_name(feature));
}
