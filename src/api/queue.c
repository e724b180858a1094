// Submits and writes.
#include "api/buffer.h"
#include "api/command_list.h"
#include "api/future.h"
#include "api/texel_copy.h"
#include "vulkan/clear.h"
#include "vulkan/descriptor.h"
#include "vulkan/present.h"
#include "vulkan/replay.h"
#include "vulkan/timeline.h"

// How much destroyed memory may wait before the queue is pushed along, and before it is awaited.
enum { TIDY_WEIGHT = 32 << 20, STALL_WEIGHT = 1 << 30 };

WGPUQueue wgpuDeviceGetQueue(WGPUDevice device) {
    object_retain(device);
    return &device->queue;
}

void wgpuQueueAddRef(WGPUQueue queue) {
    object_retain(queue->object.device);
}

void wgpuQueueRelease(WGPUQueue queue) {
    if (queue) object_release(queue->object.device);
}

// The queue is part of its device.
void queue_finish(WGPUQueue queue) {
    (void)queue;
}

void queue_tidy(WGPUDevice device) {
    const Timeline *timeline = device->timeline;
    if (LIKELY(timeline->retired_weight < TIDY_WEIGHT)) return;
    timeline_poll(device);
    if (timeline->retired_weight < TIDY_WEIGHT) return;
    queue_lock(device);
    if (timeline->retired_weight >= STALL_WEIGHT)
        recorder_finish(device);
    else if (timeline->completed == timeline->submitted)
        recorder_flush(device->recorder);
    queue_unlock(device);
}

bool queue_reclaim(Error *error, WGPUDevice device) {
    if (error->type != WGPUErrorType_OutOfMemory) return false;
    queue_lock(device);
    recorder_finish(device);
    queue_unlock(device);
    error_finish(error);
    return true;
}

bool resource_mark_destroyed(Resource *resource) {
    if (resource->is_destroyed) return false;
    resource->is_destroyed = true;
    if (resource->is_bound) resource->object.device->queue.resource_epoch++;
    return true;
}

// `is_bound` says that the result will be cached until the queue's epoch advances.
static bool resource_admit(Error *error, Resource *resource, bool is_bound) {
    if (resource->object.type == OBJECT_BUFFER
            ? !buffer_check_available(error, (WGPUBuffer)resource)
            : !object_check_not_destroyed(error, resource, resource->is_destroyed))
        return false;
    resource->is_used = true;
    resource->is_bound |= is_bound;
    return true;
}

// Also zeroes what the group holds, so that no pass has to look at it.
static bool bind_group_admit(Error *error, WGPUDevice device, WGPUBindGroup group) {
    const BindingTable *table = group->layout->table;
    for (uint32_t i = 0; i < table->slot_count; i++) {
        const BoundResource *bound = &group->resources[i];
        Resource *resource = bound_resource_get(&table->slots[i], bound);
        if (!resource) continue;
        if (!resource_admit(error, resource, true)) {
            error_prefix(error, "In binding %u of %s, ", table->slots[i].binding, NAME(group));
            return false;
        }
        if (!(binding_kind_is_buffer(table->slots[i].kind)
                  ? buffer_initialize(device->recorder, bound->buffer)
                  : texture_initialize(device->recorder, bound->view->texture,
                                       bound->view->subresources)))
            return false;
    }
    group->checked_epoch = device->queue.resource_epoch;
    return true;
}

static bool list_admit(Error *error, WGPUDevice device, const CommandList *list, bool is_bundle) {
    uint64_t epoch = device->queue.resource_epoch;
    array_for_each (entry, &list->objects) {
        void *object = *entry;
        bool is_fit = true;
        switch ((*entry)->type) {
        case OBJECT_BIND_GROUP:
            is_fit = ((WGPUBindGroup)object)->checked_epoch == epoch ||
                     bind_group_admit(error, device, object);
            break;
        case OBJECT_BUFFER:
        case OBJECT_TEXTURE: is_fit = resource_admit(error, object, is_bundle); break;
        case OBJECT_TEXTURE_VIEW:
            is_fit = resource_admit(error, &((WGPUTextureView)object)->texture->resource, false);
            break;
        case OBJECT_QUERY_SET:
            is_fit =
                object_check_not_destroyed(error, object, ((WGPUQuerySet)object)->is_destroyed);
            break;
        case OBJECT_RENDER_BUNDLE: {
            WGPURenderBundle bundle = object;
            is_fit =
                bundle->checked_epoch == epoch || list_admit(error, device, bundle->list, true);
            if (is_fit) bundle->checked_epoch = epoch;
            break;
        }
        default: break;
        }
        if (!is_fit) return false;
    }
    return true;
}

static bool command_buffer_admit(Error *error, WGPUDevice device, WGPUCommandBuffer buffer) {
    if (!object_check(error, device, buffer, "command buffer")) return false;
    if (!buffer->list)
        return fail(error,
                    "%s was already submitted, and can be only once. Encode the commands again, or "
                    "record them in a render bundle.",
                    NAME(buffer));
    return list_admit(error, device, buffer->list, false);
}

// Takes the lists out of the command buffers, even after a failure, and links them in order.
static CommandList *command_buffers_consume(Error *error, WGPUDevice device, size_t count,
                                            const WGPUCommandBuffer *buffers) {
    CommandList *first = NULL, **last = &first;
    for (size_t i = 0; i < count; i++) {
        WGPUCommandBuffer buffer = buffers[i];
        if (!error->type && !device->is_lost) (void)command_buffer_admit(error, device, buffer);
        if (!buffer || buffer->object.device != device || !buffer->list) continue;
        *last = buffer->list;
        last = &buffer->list->next;
        buffer->list = NULL;
    }
    return first;
}

static void queue_report(WGPUDevice device, Error *error, const char *call) {
    if (LIKELY(!error->type)) return;
    error_prefix(error, "%s: ", call);
    device_report(device, error);
}

void wgpuQueueSubmit(WGPUQueue queue, size_t count, const WGPUCommandBuffer *buffers) {
    WGPUDevice device = queue->object.device;
    Recorder *recorder = device->recorder;
    Error error = {0};
    if (!array_check(&error, buffers, count, "commands")) count = 0;
    queue_lock(device);
    CommandList *lists = command_buffers_consume(&error, device, count, buffers);
    bool needs_watcher = false;
    if (!error.type && !device->is_lost && !device->failure && gather_apply(recorder)) {
        descriptor_sets_review(recorder);
        for (const CommandList *list = lists; list && replay_list(recorder, list);)
            list = list->next;
        needs_watcher = recorder_submit(recorder);
    }
    queue_unlock(device);
    if (needs_watcher) watcher_wake(device);
    // The GPU is already working, and Vulkan's handles outlive their objects for as long as it is.
    for (CommandList *list = lists, *next; list; list = next) {
        next = list->next;
        command_list_release(device, list);
    }
    queue_report(device, &error, "submit");
}

static bool write_buffer_validate(Error *error, WGPUDevice device, WGPUBuffer buffer,
                                  uint64_t offset, const void *data, size_t size) {
    return buffer_check(error, device, buffer, "buffer", WGPUBufferUsage_CopyDst) &&
           buffer_check_available(error, buffer) && check_multiple(error, "offset", offset, 4) &&
           check_multiple(error, "size", size, 4) &&
           buffer_check_range(error, buffer, offset, size) &&
           array_check(error, data, size, "data");
}

void wgpuQueueWriteBuffer(WGPUQueue queue, WGPUBuffer buffer, uint64_t offset, const void *data,
                          size_t size) {
    WGPUDevice device = queue->object.device;
    Error error = {0};
    queue_lock(device);
    if (write_buffer_validate(&error, device, buffer, offset, data, size) && size &&
        !device->is_lost)
        (void)upload_buffer(device->recorder, buffer, offset, data, size);
    queue_unlock(device);
    queue_report(device, &error, "writeBuffer");
}

void wgpuQueueWriteTexture(WGPUQueue queue, const WGPUTexelCopyTextureInfo *destination,
                           const void *data, size_t data_size,
                           const WGPUTexelCopyBufferLayout *data_layout, const WGPUExtent3D *size) {
    WGPUDevice device = queue->object.device;
    Error error = {0};
    TextureRegion region;
    LinearLayout layout;
    queue_lock(device);
    if (array_check(&error, data, data_size, "data") &&
        region_resolve(&error, device, destination, *size, WGPUTextureUsage_CopyDst, &region) &&
        linear_layout_resolve(&error, &region, *size, WGPUTextureUsage_CopyDst, data_layout,
                              data_size, &layout) &&
        resource_admit(&error, &region.texture->resource, false) && !extent_is_empty(*size) &&
        !device->is_lost)
        (void)upload_texture(device->recorder, &region, *size, &layout, data);
    queue_unlock(device);
    queue_report(device, &error, "writeTexture");
}

typedef struct {
    Future future;
    WGPUQueueWorkDoneCallbackInfo callback;
    WGPUDevice device;
} WorkDoneFuture;

static void work_done_future_deliver(Future *future, bool is_cancelled) {
    WorkDoneFuture *done = (WorkDoneFuture *)future;
    if (done->callback.callback)
        done->callback.callback(is_cancelled ? WGPUQueueWorkDoneStatus_CallbackCancelled
                                             : WGPUQueueWorkDoneStatus_Success,
                                is_cancelled ? future_cancellation_message()
                                             : (WGPUStringView){NULL, 0},
                                done->callback.userdata1, done->callback.userdata2);
    object_release(done->device);
}

WGPUFuture wgpuQueueOnSubmittedWorkDone(WGPUQueue queue, WGPUQueueWorkDoneCallbackInfo callback) {
    WGPUDevice device = queue->object.device;
    WorkDoneFuture done = {.future = {.deliver = work_done_future_deliver, .mode = callback.mode},
                           .callback = callback,
                           .device = object_retain(device)};
    queue_lock(device);
    Serial serial = recorder_flush(device->recorder);
    queue_unlock(device);
    WGPUFuture id;
    Future *future = future_create(device->instance, &done.future, sizeof done, &id);
    if (future) future_wait_for_queue(future, device, serial);
    return id;
}
