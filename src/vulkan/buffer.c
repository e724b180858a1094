#include "vulkan/buffer.h"

#include "vulkan/result.h"
#include "vulkan/timeline.h"

enum { FIRST_STREAM_SIZE = 256 << 10, USUAL_STREAM_SIZE = 4 << 20, STREAM_ALIGNMENT = 64 };

// Lazy clears, gathered writes and the checks of indirect arguments can reach any buffer.
#define INTERNAL_USAGE                                                     \
    (VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | \
     VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT)

static VkBuffer handle_create(Error *error, WGPUDevice device, uint64_t size,
                              VkBufferUsageFlags usage) {
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = usage | INTERNAL_USAGE,
    };
    VkBuffer handle;
    VkResult result = size > device->physical->max_allocation_size
                          ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                          : device->vk.CreateBuffer(device->handle, &info, NULL, &handle);
    return vulkan_check(error, device, result, "create the buffer") ? handle : VK_NULL_HANDLE;
}

static VkDeviceAddress handle_address(WGPUDevice device, VkBuffer handle) {
    return device->vk.GetBufferDeviceAddress(
        device->handle, &(VkBufferDeviceAddressInfo){
                            .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                            .buffer = handle,
                        });
}

bool vulkan_buffer_create(Error *error, WGPUBuffer buffer) {
    WGPUDevice device = buffer->resource.object.device;
    WGPUBufferUsage usage = buffer->usage;
    VkBufferUsageFlags flags =
        (usage & WGPUBufferUsage_Index ? VK_BUFFER_USAGE_INDEX_BUFFER_BIT : 0) |
        (usage & WGPUBufferUsage_Vertex ? VK_BUFFER_USAGE_VERTEX_BUFFER_BIT : 0) |
        (usage & WGPUBufferUsage_Uniform ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT : 0) |
        (usage & WGPUBufferUsage_Storage ? VK_BUFFER_USAGE_STORAGE_BUFFER_BIT : 0);
    buffer->padded_size = MAX(align_up(buffer->size, 4), 4U);
    buffer->handle = handle_create(error, device, buffer->padded_size, flags);
    if (buffer->handle && flags && !device->physical->has_robust_buffer_access2) {
        // Robust access may read any memory bound to the buffer, so clears must reach all of it.
        VkMemoryRequirements needs;
        device->vk.GetBufferMemoryRequirements(device->handle, buffer->handle, &needs);
        if (needs.size > buffer->padded_size) {
            vulkan_buffer_destroy(buffer);
            buffer->padded_size = align_up(needs.size, 4);
            buffer->handle = handle_create(error, device, buffer->padded_size, flags);
        }
    }
    if (!buffer->handle) return false;
    MemoryKind kind = usage & WGPUBufferUsage_MapRead    ? MEMORY_READBACK
                      : usage & WGPUBufferUsage_MapWrite ? MEMORY_UPLOAD
                                                         : MEMORY_BUFFER;
    buffer->resource.allocation = memory_bind_buffer(error, device, buffer->handle, kind);
    if (!buffer->resource.allocation) return false;
    buffer->host = allocation_host(buffer->resource.allocation);
    vulkan_set_name(&buffer->resource.object, VK_OBJECT_TYPE_BUFFER, buffer->handle);
    return true;
}

void vulkan_buffer_destroy(WGPUBuffer buffer) {
    Resource *resource = &buffer->resource;
    Garbage garbage = {VK_OBJECT_TYPE_BUFFER, buffer->handle, resource->allocation};
    (resource->is_used ? garbage_retire : garbage_destroy)(resource->object.device, garbage);
    buffer->handle = VK_NULL_HANDLE;
    buffer->host = NULL;
    resource->allocation = NULL;
}

VkDeviceAddress vulkan_buffer_address(WGPUBuffer buffer) {
    if (UNLIKELY(!buffer->address))
        buffer->address = handle_address(buffer->resource.object.device, buffer->handle);
    return buffer->address;
}

void stream_finish(WGPUDevice device, Stream *stream) {
    garbage_retire(device,
                   (Garbage){VK_OBJECT_TYPE_BUFFER, stream->start.buffer, stream->allocation});
    *stream = (Stream){.kind = stream->kind};
}

static bool stream_renew(WGPUDevice device, Stream *stream, uint64_t needed) {
    uint64_t size = MAX(stream->size * 4, (uint64_t)FIRST_STREAM_SIZE);
    size = MAX(needed, MIN(size, (uint64_t)USUAL_STREAM_SIZE));
    stream_finish(device, stream);
    if (device->failure) return false;
    Error error = {0};
    VkBuffer handle = handle_create(&error, device, size, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    stream->start.buffer = handle;
    stream->allocation = handle ? memory_bind_buffer(&error, device, handle, stream->kind) : NULL;
    error_finish(&error);
    if (!stream->allocation) return vulkan_require(device, VK_ERROR_OUT_OF_DEVICE_MEMORY);
    stream->start.address = handle_address(device, handle);
    stream->start.host = allocation_host(stream->allocation);
    stream->size = size;
    return true;
}

bool stream_take(WGPUDevice device, Stream *stream, uint64_t size, Space *space) {
    size = align_up(size, STREAM_ALIGNMENT);
    if (size > stream->size - stream->used && !stream_renew(device, stream, size)) return false;
    *space = stream->start;
    space->offset = stream->used;
    space->address += stream->used;
    if (space->host) space->host += stream->used;
    stream->used += size;
    return true;
}
