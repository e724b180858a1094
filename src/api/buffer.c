// Creating and destroying buffers.
#include "api/buffer.h"

#include "core/enum_names.h"
#include "vulkan/buffer.h"

void buffer_explain_usage(Error *error, WGPUBuffer buffer, WGPUBufferUsage usage) {
    Text has = {0}, needs = {0};
    buffer_usage_describe(&has, buffer->usage);
    buffer_usage_describe(&needs, usage);
    (void)fail(error, "%s has the usage %s, but this needs %s. Add %s when you create it.",
               NAME(buffer), text_string(&has), text_string(&needs), text_string(&needs));
    text_finish(&has);
    text_finish(&needs);
}

void buffer_explain_range(Error *error, WGPUBuffer buffer, uint64_t offset, uint64_t size) {
    (void)fail(error,
               "%" PRIu64 " bytes at offset %" PRIu64 " do not fit in %s, which has %" PRIu64
               " bytes. Use a smaller range or a larger buffer.",
               size, offset, NAME(buffer), buffer->size);
}

void buffer_explain_unavailable(Error *error, WGPUBuffer buffer) {
    if (object_check_not_destroyed(error, buffer, buffer->resource.is_destroyed))
        (void)fail(error, "%s is %s. Call unmap on it first.", NAME(buffer),
                   buffer->mapping->pending.id ? "waiting to be mapped" : "mapped");
}

static bool usage_check_mappable(Error *error, WGPUBufferUsage usage, WGPUBufferUsage map,
                                 WGPUBufferUsage copy, const char *rule) {
    if (!(usage & map) || !(usage & ~(map | copy))) return true;
    Text text = {0};
    buffer_usage_describe(&text, usage);
    (void)fail(error, "The usage is %s, but %s. Use a second buffer, and copy between the two.",
               text_string(&text), rule);
    text_finish(&text);
    return false;
}

static bool buffer_validate(Error *error, WGPUDevice device,
                            const WGPUBufferDescriptor *descriptor) {
    WGPUBufferUsage usage = descriptor->usage, known = WGPUBufferUsage_QueryResolve * 2 - 1;
    if (!chain_check_empty(error, descriptor->nextInChain, "WGPUBufferDescriptor")) return false;
    if (!usage) return fail(error, "The usage is 0. Name at least one way that it will be used.");
    if (usage & ~known)
        return fail(error, "The usage has the unknown bits 0x%" PRIX64 ". Remove them.",
                    usage & ~known);
    if (!usage_check_mappable(error, usage, WGPUBufferUsage_MapRead, WGPUBufferUsage_CopyDst,
                              "MAP_READ goes only with COPY_DST") ||
        !usage_check_mappable(error, usage, WGPUBufferUsage_MapWrite, WGPUBufferUsage_CopySrc,
                              "MAP_WRITE goes only with COPY_SRC"))
        return false;
    if (descriptor->size > device->limits.maxBufferSize)
        return fail(
            error,
            "The size is %" PRIu64 " bytes, above maxBufferSize (%" PRIu64
            "). Split it, or require a higher limit of the adapter, which allows %" PRIu64 ".",
            descriptor->size, device->limits.maxBufferSize, device->physical->limits.maxBufferSize);
    return !descriptor->mappedAtCreation ||
           check_multiple(error, "size of a buffer that is mappedAtCreation", descriptor->size, 4);
}

static WGPUBuffer buffer_create(Error *error, WGPUDevice device,
                                const WGPUBufferDescriptor *descriptor) {
    WGPUBuffer buffer = object_create(device, OBJECT_BUFFER, sizeof *buffer, descriptor->label);
    if (!buffer) return NULL;
    buffer->size = descriptor->size;
    buffer->usage = descriptor->usage;
    buffer->resource.is_storage = descriptor->usage & WGPUBufferUsage_Storage;
    if (buffer_validate(error, device, descriptor)) {
        queue_tidy(device);
        for (int tries = 1; !vulkan_buffer_create(error, buffer); tries++) {
            vulkan_buffer_destroy(buffer);
            if (tries > 1 || !queue_reclaim(error, device)) break;
        }
    }
    return buffer;
}

WGPUBuffer buffer_create_staging(WGPUDevice device, uint64_t size) {
    Error error = {0};
    WGPUBuffer buffer = buffer_create(
        &error, device, &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_MapWrite, .size = size});
    if (!error.type) return buffer;
    error_finish(&error);
    object_release(buffer);
    return NULL;
}

WGPUBuffer wgpuDeviceCreateBuffer(WGPUDevice device, const WGPUBufferDescriptor *descriptor) {
    Error error = {0};
    WGPUBuffer buffer = buffer_create(&error, device, descriptor);
    if (descriptor->mappedAtCreation && !(buffer && mapping_begin_at_creation(buffer))) {
        instance_log(device->instance, SHEAF_LOG_WARNING,
                     "createBuffer: No memory is left to map %" PRIu64 " bytes at creation.",
                     descriptor->size);
        error_finish(&error);
        object_release(buffer);
        return NULL;
    }
    if (!buffer) return object_placeholder(device, OBJECT_BUFFER);
    return object_conclude(buffer, &error, "createBuffer");
}

void buffer_finish(WGPUBuffer buffer) {
    mapping_finish(buffer->resource.object.device, buffer->mapping);
    vulkan_buffer_destroy(buffer);
}

void wgpuBufferDestroy(WGPUBuffer buffer) {
    WGPUDevice device = buffer->resource.object.device;
    queue_lock(device);
    Mapping *mapping = buffer->mapping;
    buffer->mapping = NULL;
    if (resource_mark_destroyed(&buffer->resource)) vulkan_buffer_destroy(buffer);
    queue_unlock(device);
    mapping_finish(device, mapping);
}

uint64_t wgpuBufferGetSize(WGPUBuffer buffer) {
    return buffer->size;
}

WGPUBufferUsage wgpuBufferGetUsage(WGPUBuffer buffer) {
    return buffer->usage;
}
