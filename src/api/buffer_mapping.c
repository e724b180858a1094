// Mapping buffers. A mappable buffer lives in memory that is always mapped, so mapping only waits
// for its last copy. Any other is filled at creation through memory that unmap uploads.
#include "api/buffer.h"
#include "api/future.h"
#include "base/rows.h"
#include "vulkan/clear.h"
#include "vulkan/copy.h"
#include "vulkan/result.h"
#include "vulkan/timeline.h"

// From this size, mapping a staging buffer saves more than creating one costs.
enum { SMALLEST_STAGED_MAPPING = 16 << 10 };

bool mapping_begin_at_creation(WGPUBuffer buffer) {
    WGPUDevice device = buffer->resource.object.device;
    Mapping *mapping = buffer->mapping = calloc(1, sizeof *mapping);
    if (!mapping) return false;
    mapping->end = buffer->size;
    mapping->mode = WGPUMapMode_Write;
    mapping->was_device_destroyed = device->is_destroyed;
    WGPUBuffer mapped = buffer;
    if (!(buffer->usage & (WGPUBufferUsage_MapRead | WGPUBufferUsage_MapWrite)))
        mapped = mapping->staging = buffer->handle && buffer->size >= SMALLEST_STAGED_MAPPING
                                        ? buffer_create_staging(device, buffer->size)
                                        : NULL;
    if (mapped && mapped->host) {
        mapping->data = mapped->host;
        return buffer_zero(device->recorder, mapped);
    }
    // Even an invalid buffer must be mappable, though not at a size that no buffer could have.
    mapping->owns_data = true;
    if (buffer->size / 2 <= device->physical->limits.maxBufferSize)
        mapping->data = calloc(buffer->size + 1, 1);
    return mapping->data;
}

void mapping_finish(WGPUDevice device, Mapping *mapping) {
    if (!mapping) return;
    if (mapping->pending.id) future_stop_waiting(device->instance, mapping->pending);
    if (mapping->owns_data) free(mapping->data);
    object_release(mapping->staging);
    array_finish(&mapping->ranges);
    free(mapping);
}

static void mapping_upload(Recorder *recorder, WGPUBuffer buffer, const Mapping *mapping) {
    if (mapping->owns_data) {
        (void)upload_buffer(recorder, buffer, 0, mapping->data, buffer->size);
    } else if (mapping->staging && recorder_pace(recorder)) {
        recorder->work += buffer->size / STAGED_BYTES_PER_WORK;
        (void)replay_copy_buffers(recorder, &(CopyBuffers){.source = mapping->staging,
                                                           .destination = buffer,
                                                           .size = buffer->size});
    }
}

void wgpuBufferUnmap(WGPUBuffer buffer) {
    WGPUDevice device = buffer->resource.object.device;
    queue_lock(device);
    Mapping *mapping = buffer->mapping;
    buffer->mapping = NULL;
    if (mapping && buffer->handle && buffer->size && !device->is_lost)
        mapping_upload(device->recorder, buffer, mapping);
    queue_unlock(device);
    mapping_finish(device, mapping);
}

// Queue lock. Destroying a device unmaps its buffers.
static Mapping *buffer_mapping(WGPUBuffer buffer) {
    Mapping *mapping = buffer->mapping;
    return mapping && mapping->was_device_destroyed == buffer->resource.object.device->is_destroyed
               ? mapping
               : NULL;
}

WGPUBufferMapState wgpuBufferGetMapState(WGPUBuffer buffer) {
    WGPUDevice device = buffer->resource.object.device;
    mutex_lock(&device->queue.lock);
    const Mapping *mapping = buffer_mapping(buffer);
    WGPUBufferMapState state = !mapping              ? WGPUBufferMapState_Unmapped
                               : mapping->pending.id ? WGPUBufferMapState_Pending
                                                     : WGPUBufferMapState_Mapped;
    mutex_unlock(&device->queue.lock);
    return state;
}

typedef struct {
    Future future;
    WGPUBufferMapCallbackInfo callback;
    WGPUBuffer buffer;
    Error error;
} MapFuture;

// Makes a pending mapping a real one. Returns why not, or NULL.
static const char *map_future_settle(MapFuture *map, bool is_cancelled) {
    WGPUBuffer buffer = map->buffer;
    WGPUDevice device = buffer->resource.object.device;
    mutex_lock(&device->queue.lock);
    Mapping *mapping = buffer->mapping;
    bool is_current = mapping && mapping->pending.id == map->future.id, is_lost = device->is_lost;
    bool is_dropped = is_current && (is_cancelled || is_lost);
    if (is_current) mapping->pending.id = 0;
    if (is_dropped) buffer->mapping = NULL;
    mutex_unlock(&device->queue.lock);
    if (is_dropped) mapping_finish(device, mapping);
    if (is_lost) return "mapAsync: The device is lost.";
    return is_current ? NULL
                      : "mapAsync: The buffer was unmapped or destroyed before it was ready.";
}

static void map_future_deliver(Future *future, bool is_cancelled) {
    MapFuture *map = (MapFuture *)future;
    const char *interruption = map_future_settle(map, is_cancelled);
    WGPUMapAsyncStatus status = WGPUMapAsyncStatus_Success;
    WGPUStringView message = callback_message(&map->error, is_cancelled);
    if (is_cancelled) {
        status = WGPUMapAsyncStatus_CallbackCancelled;
    } else if (map->error.type) {
        status = WGPUMapAsyncStatus_Error;
    } else if (interruption) {
        status = WGPUMapAsyncStatus_Aborted;
        message = string_view_of(interruption);
    }
    if (map->callback.callback)
        map->callback.callback(status, message, map->callback.userdata1, map->callback.userdata2);
    error_finish(&map->error);
    object_release(map->buffer);
}

static bool map_validate(Error *error, WGPUBuffer buffer, WGPUMapMode mode, uint64_t offset,
                         uint64_t size) {
    if (mode != WGPUMapMode_Read && mode != WGPUMapMode_Write)
        return fail(error, "The mode is 0x%" PRIX64 ". Pass either READ or WRITE.", mode);
    return buffer_check(error, buffer->resource.object.device, buffer, "buffer",
                        mode == WGPUMapMode_Read ? WGPUBufferUsage_MapRead
                                                 : WGPUBufferUsage_MapWrite) &&
           buffer_check_available(error, buffer) && check_multiple(error, "offset", offset, 8) &&
           check_multiple(error, "size", size, 4) &&
           buffer_check_range(error, buffer, offset, size);
}

// Queue lock. Returns the serial to wait for.
static Serial mapping_begin(WGPUBuffer buffer, Mapping request) {
    WGPUDevice device = buffer->resource.object.device;
    Recorder *recorder = device->recorder;
    buffer->mapping = malloc(sizeof request);
    if (!vulkan_require(device, buffer->mapping ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY))
        return 0;
    *buffer->mapping = request;
    (void)buffer_initialize(recorder, buffer);
    if (buffer->last_copy > device->timeline->submitted) recorder_flush(recorder);
    return buffer->last_copy;
}

WGPUFuture wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size,
                              WGPUBufferMapCallbackInfo callback) {
    WGPUDevice device = buffer->resource.object.device;
    MapFuture prototype = {.future = {.deliver = map_future_deliver, .mode = callback.mode},
                           .callback = callback,
                           .buffer = object_retain(buffer)};
    WGPUFuture id;
    MapFuture *map = future_create(device->instance, &prototype.future, sizeof prototype, &id);
    if (!map) return id;

    uint64_t length = buffer_resolve_size(buffer, offset, size);
    Serial serial = 0;
    queue_lock(device);
    if (!device->is_lost && map_validate(&map->error, buffer, mode, offset, length))
        serial = mapping_begin(buffer, (Mapping){.begin = offset,
                                                 .end = offset + length,
                                                 .mode = mode,
                                                 .pending = id,
                                                 .data = buffer->host});
    queue_unlock(device);

    if (map->error.type) {
        error_prefix(&map->error, "mapAsync on %s: ", NAME(buffer));
        sheaf_device_inject_error(device, map->error.type, error_message(&map->error));
    }
    if (serial <= timeline_poll(device))
        future_complete(&map->future);
    else
        future_wait_for_queue(&map->future, device, serial);
    return id;
}

typedef enum { ACCESS_WRITE = 1, ACCESS_KEEP = 2 } RangeAccess;

static bool mapping_check_overlap(Error *error, const Mapping *mapping, MappedRange range) {
    if (range.begin >= mapping->ranges_end) return true;
    array_for_each (other, &mapping->ranges)
        if (range.begin < other->end && other->begin < range.end &&
            (range.is_writable || other->is_writable))
            return fail(error,
                        "Bytes %" PRIu64 " to %" PRIu64 " overlap a range that was already handed "
                        "out (%" PRIu64 " to %" PRIu64 "). Use the earlier pointer.",
                        range.begin, range.end, other->begin, other->end);
    return true;
}

static bool mapping_claim(Error *error, Mapping *mapping, uint64_t offset, uint64_t size,
                          RangeAccess access) {
    if (!mapping || mapping->pending.id)
        return fail(error, "It is not mapped. Call mapAsync, and wait for its callback.");
    if ((access & ACCESS_WRITE) && mapping->mode != WGPUMapMode_Write)
        return fail(error, "It is mapped for reading. Use wgpuBufferGetConstMappedRange.");
    if (!check_multiple(error, "offset", offset, 8) || !check_multiple(error, "size", size, 4))
        return false;
    if (offset < mapping->begin || !range_fits(offset, size, mapping->end))
        return fail(error,
                    "%" PRIu64 " bytes at offset %" PRIu64 " are outside the mapped part (%" PRIu64
                    " to %" PRIu64 "). Map a larger part.",
                    size, offset, mapping->begin, mapping->end);
    MappedRange range = {offset, offset + size, access & ACCESS_WRITE};
    if (mapping->mode == WGPUMapMode_Read || !size) return true;
    if (!mapping_check_overlap(error, mapping, range)) return false;
    if (!(access & ACCESS_KEEP)) return true;
    mapping->ranges_end = MAX(mapping->ranges_end, range.end);
    return array_push(&mapping->ranges, range) || fail_host_memory(error);
}

static char *buffer_get_range(WGPUBuffer buffer, uint64_t offset, uint64_t size,
                              RangeAccess access) {
    WGPUDevice device = buffer->resource.object.device;
    if (access & ACCESS_KEEP) size = buffer_resolve_size(buffer, offset, size);
    Error error = {0};
    mutex_lock(&device->queue.lock);
    Mapping *mapping = buffer_mapping(buffer);
    char *range =
        mapping_claim(&error, mapping, offset, size, access) ? mapping->data + offset : NULL;
    mutex_unlock(&device->queue.lock);
    if (range) return range;
    instance_log(device->instance, SHEAF_LOG_ERROR, "getMappedRange on %s: %s", NAME(buffer),
                 error_message(&error).data);
    error_finish(&error);
    return NULL;
}

void *wgpuBufferGetMappedRange(WGPUBuffer buffer, size_t offset, size_t size) {
    return buffer_get_range(buffer, offset, size, ACCESS_KEEP | ACCESS_WRITE);
}

const void *wgpuBufferGetConstMappedRange(WGPUBuffer buffer, size_t offset, size_t size) {
    return buffer_get_range(buffer, offset, size, ACCESS_KEEP);
}

WGPUStatus wgpuBufferReadMappedRange(WGPUBuffer buffer, size_t offset, void *data, size_t size) {
    const char *range = buffer_get_range(buffer, offset, size, 0);
    if (range && size)
        bytes_copy(device_workers(buffer->resource.object.device), data, range, size);
    return range ? WGPUStatus_Success : WGPUStatus_Error;
}

WGPUStatus wgpuBufferWriteMappedRange(WGPUBuffer buffer, size_t offset, const void *data,
                                      size_t size) {
    char *range = buffer_get_range(buffer, offset, size, ACCESS_WRITE);
    if (range && size)
        bytes_copy(device_workers(buffer->resource.object.device), range, data, size);
    return range ? WGPUStatus_Success : WGPUStatus_Error;
}
