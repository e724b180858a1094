// One entry of a bind group layout.
#include "api/binding_table.h"
#include "api/object.h"
#include "core/enum_names.h"

#include <stdio.h>

static bool check_known(Error *error, bool is_known, const char *member, uint32_t value) {
    return is_known || fail_unknown(error, member, value);
}

static bool slot_resolve_dimension(Error *error, WGPUTextureViewDimension dimension,
                                   BindingSlot *slot) {
    slot->dimension = (uint8_t)(dimension ? dimension : WGPUTextureViewDimension_2D);
    return check_known(error, texture_view_dimension_is_known(dimension), "viewDimension",
                       dimension);
}

static bool slot_resolve_buffer(Error *error, const WGPUBufferBindingLayout *buffer,
                                BindingSlot *slot) {
    slot->kind = buffer->type == WGPUBufferBindingType_Storage ? BINDING_STORAGE_BUFFER
                 : buffer->type == WGPUBufferBindingType_ReadOnlyStorage
                     ? BINDING_READ_ONLY_STORAGE_BUFFER
                     : BINDING_UNIFORM_BUFFER;
    slot->is_writable = slot->kind == BINDING_STORAGE_BUFFER;
    slot->is_dynamic = buffer->hasDynamicOffset;
    slot->min_size = buffer->minBindingSize;
    return chain_check_empty(error, buffer->nextInChain, "WGPUBufferBindingLayout") &&
           check_known(error, buffer_binding_type_is_known(buffer->type), "buffer.type",
                       buffer->type);
}

static bool slot_resolve_sampler(Error *error, const WGPUSamplerBindingLayout *sampler,
                                 BindingSlot *slot) {
    slot->kind = BINDING_SAMPLER;
    slot->type = (uint8_t)MAX(sampler->type, WGPUSamplerBindingType_Filtering);
    return chain_check_empty(error, sampler->nextInChain, "WGPUSamplerBindingLayout") &&
           check_known(error, sampler_binding_type_is_known(sampler->type), "sampler.type",
                       sampler->type);
}

static bool slot_resolve_texture(Error *error, const WGPUTextureBindingLayout *texture,
                                 BindingSlot *slot) {
    slot->kind = BINDING_TEXTURE;
    slot->type = (uint8_t)MAX(texture->sampleType, WGPUTextureSampleType_Float);
    slot->is_multisampled = texture->multisampled;
    if (!chain_check_empty(error, texture->nextInChain, "WGPUTextureBindingLayout") ||
        !check_known(error, texture_sample_type_is_known(texture->sampleType), "texture.sampleType",
                     texture->sampleType) ||
        !slot_resolve_dimension(error, texture->viewDimension, slot))
        return false;
    if (slot->is_multisampled && slot->dimension != WGPUTextureViewDimension_2D)
        return fail(error, "A multisampled texture cannot be \"%s\". Use the viewDimension \"2d\".",
                    texture_view_dimension_name(slot->dimension));
    if (slot->is_multisampled && slot->type == WGPUTextureSampleType_Float)
        return fail(error, "A multisampled texture cannot be filtered. Use the sampleType "
                           "\"unfilterable-float\".");
    return true;
}

static bool slot_resolve_storage_texture(Error *error, WGPUDevice device,
                                         const WGPUStorageTextureBindingLayout *storage,
                                         BindingSlot *slot) {
    static const FormatCapability needs[] = {
        [WGPUStorageTextureAccess_WriteOnly] = FORMAT_STORAGE_WRITE_ONLY,
        [WGPUStorageTextureAccess_ReadOnly] = FORMAT_STORAGE_READ_ONLY,
        [WGPUStorageTextureAccess_ReadWrite] = FORMAT_STORAGE_READ_WRITE,
    };
    slot->kind = BINDING_STORAGE_TEXTURE;
    slot->type = (uint8_t)MAX(storage->access, WGPUStorageTextureAccess_WriteOnly);
    slot->is_writable = slot->type != WGPUStorageTextureAccess_ReadOnly;
    slot->format = (uint16_t)storage->format;
    if (!chain_check_empty(error, storage->nextInChain, "WGPUStorageTextureBindingLayout") ||
        !check_known(error, storage_texture_access_is_known(storage->access),
                     "storageTexture.access", storage->access) ||
        !slot_resolve_dimension(error, storage->viewDimension, slot) ||
        !format_check(error, device, storage->format))
        return false;
    if (slot->dimension == WGPUTextureViewDimension_Cube ||
        slot->dimension == WGPUTextureViewDimension_CubeArray)
        return fail(error,
                    "A storage texture cannot be \"%s\". Use the viewDimension \"2d-array\".",
                    texture_view_dimension_name(slot->dimension));
    if (!(format_capabilities(device, storage->format) & needs[slot->type]))
        return fail(
            error,
            "On this device, \"%s\" does not allow \"%s\" storage access. Use a format such "
            "as \"r32float\", or require a feature that adds it.",
            texture_format_name(storage->format), storage_texture_access_name(slot->type));
    return true;
}

bool binding_slot_resolve(Error *error, WGPUDevice device, const WGPUBindGroupLayoutEntry *entry,
                          bool is_external_texture, BindingSlot *slot) {
    *slot = (BindingSlot){.binding = (uint16_t)entry->binding,
                          .visibility = (uint8_t)entry->visibility,
                          .kind = BINDING_EXTERNAL_TEXTURE};
    if (entry->binding >= device->limits.maxBindingsPerBindGroup)
        return fail(error,
                    "Binding numbers must be below maxBindingsPerBindGroup (%u). Renumber it.",
                    device->limits.maxBindingsPerBindGroup);
    if (entry->visibility >= WGPUShaderStage_Compute * 2)
        return fail(error, "The visibility is 0x%" PRIX64 ". Combine VERTEX, FRAGMENT and COMPUTE.",
                    entry->visibility);
    if (entry->bindingArraySize > 1)
        return fail(error, "bindingArraySize is %u, but WebGPU has no binding arrays. Set it to 0.",
                    entry->bindingArraySize);
    int kinds = !!entry->buffer.type + !!entry->sampler.type + !!entry->texture.sampleType +
                !!entry->storageTexture.access + is_external_texture;
    if (kinds != 1)
        return fail(error,
                    "It sets %d of buffer, sampler, texture, storageTexture and externalTexture. "
                    "Set exactly one.",
                    kinds);
    if ((entry->buffer.type && !slot_resolve_buffer(error, &entry->buffer, slot)) ||
        (entry->sampler.type && !slot_resolve_sampler(error, &entry->sampler, slot)) ||
        (entry->texture.sampleType && !slot_resolve_texture(error, &entry->texture, slot)) ||
        (entry->storageTexture.access &&
         !slot_resolve_storage_texture(error, device, &entry->storageTexture, slot)))
        return false;
    if (slot->is_writable && (slot->visibility & WGPUShaderStage_Vertex))
        return fail(error,
                    "It is %s, which a vertex shader may not use. Remove VERTEX from its "
                    "visibility, or make it read-only.",
                    binding_slot_describe(slot).text);
    return true;
}

Phrase binding_slot_describe(const BindingSlot *slot) {
    static const char *const plain[] = {
        [BINDING_UNIFORM_BUFFER] = "a \"uniform\" buffer",
        [BINDING_STORAGE_BUFFER] = "a \"storage\" buffer",
        [BINDING_READ_ONLY_STORAGE_BUFFER] = "a \"read-only-storage\" buffer",
        [BINDING_EXTERNAL_TEXTURE] = "an external texture",
    };
    Phrase phrase;
    const char *dimension = texture_view_dimension_name(slot->dimension);
    if (slot->kind == BINDING_SAMPLER)
        (void)snprintf(phrase.text, sizeof phrase.text, "a \"%s\" sampler",
                       sampler_binding_type_name(slot->type));
    else if (slot->kind == BINDING_TEXTURE)
        (void)snprintf(phrase.text, sizeof phrase.text, "a %s\"%s\" texture of sample type \"%s\"",
                       slot->is_multisampled ? "multisampled " : "", dimension,
                       texture_sample_type_name(slot->type));
    else if (slot->kind == BINDING_STORAGE_TEXTURE)
        (void)snprintf(
            phrase.text, sizeof phrase.text, "a \"%s\" \"%s\" storage texture of format \"%s\"",
            storage_texture_access_name(slot->type), dimension, texture_format_name(slot->format));
    else
        (void)snprintf(phrase.text, sizeof phrase.text, "%s", plain[slot->kind]);
    return phrase;
}
