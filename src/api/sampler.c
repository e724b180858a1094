// Samplers: their defaults and their rules.
#include "api/device.h"
#include "core/enum_names.h"
#include "vulkan/texture.h"

#include <math.h>

static bool sampler_resolve(Error *error, WGPUSamplerDescriptor *sampler) {
    if (!chain_check_empty(error, sampler->nextInChain, "WGPUSamplerDescriptor")) return false;
    WGPUAddressMode *modes[] = {&sampler->addressModeU, &sampler->addressModeV,
                                &sampler->addressModeW};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (!address_mode_is_known(*modes[i]))
            return fail_unknown(error, "address mode", *modes[i]);
        if (!*modes[i]) *modes[i] = WGPUAddressMode_ClampToEdge;
    }
    if (!filter_mode_is_known(sampler->magFilter))
        return fail_unknown(error, "magFilter", sampler->magFilter);
    if (!filter_mode_is_known(sampler->minFilter))
        return fail_unknown(error, "minFilter", sampler->minFilter);
    if (!mipmap_filter_mode_is_known(sampler->mipmapFilter))
        return fail_unknown(error, "mipmapFilter", sampler->mipmapFilter);
    if (!compare_function_is_known(sampler->compare))
        return fail_unknown(error, "compare", sampler->compare);
    if (!sampler->magFilter) sampler->magFilter = WGPUFilterMode_Nearest;
    if (!sampler->minFilter) sampler->minFilter = WGPUFilterMode_Nearest;
    if (!sampler->mipmapFilter) sampler->mipmapFilter = WGPUMipmapFilterMode_Nearest;

    if (!(sampler->lodMinClamp >= 0 && sampler->lodMaxClamp >= sampler->lodMinClamp) ||
        !isfinite(sampler->lodMaxClamp))
        return fail(error,
                    "lodMinClamp is %g and lodMaxClamp is %g. They must be finite, with 0 <= "
                    "lodMinClamp <= lodMaxClamp. The defaults are 0 and 32.",
                    sampler->lodMinClamp, sampler->lodMaxClamp);
    if (!sampler->maxAnisotropy)
        return fail(error, "maxAnisotropy is 0. It must be at least 1, which turns it off.");
    if (sampler->maxAnisotropy > 1 && (sampler->magFilter != WGPUFilterMode_Linear ||
                                       sampler->minFilter != WGPUFilterMode_Linear ||
                                       sampler->mipmapFilter != WGPUMipmapFilterMode_Linear))
        return fail(error,
                    "maxAnisotropy is %u, so magFilter, minFilter and mipmapFilter must all be "
                    "linear, but they are %s, %s and %s.",
                    sampler->maxAnisotropy, filter_mode_name(sampler->magFilter),
                    filter_mode_name(sampler->minFilter),
                    mipmap_filter_mode_name(sampler->mipmapFilter));
    return true;
}

WGPUSampler wgpuDeviceCreateSampler(WGPUDevice device, const WGPUSamplerDescriptor *descriptor) {
    WGPUSamplerDescriptor resolved = descriptor ? *descriptor : WGPU_SAMPLER_DESCRIPTOR_INIT;
    WGPUSampler sampler = object_create(device, OBJECT_SAMPLER, sizeof *sampler, resolved.label);
    if (!sampler) return object_placeholder(device, OBJECT_SAMPLER);
    Error error = {0};
    if (device_check_alive(&error, device) && sampler_resolve(&error, &resolved)) {
        sampler->is_comparison = resolved.compare != WGPUCompareFunction_Undefined;
        sampler->is_filtering = resolved.magFilter == WGPUFilterMode_Linear ||
                                resolved.minFilter == WGPUFilterMode_Linear ||
                                resolved.mipmapFilter == WGPUMipmapFilterMode_Linear;
        vulkan_sampler_create(&error, sampler, &resolved);
    }
    return object_conclude(sampler, &error, "createSampler");
}

void sampler_finish(WGPUSampler sampler) {
    vulkan_sampler_destroy(sampler);
}
