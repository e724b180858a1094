// A write takes one of three ways:
//
// - in place, when the host can reach the buffer and the GPU has no work for it;
// - gathered, when it is small. A few patches are copied, but one dispatch scatters thousands in
//   the time of a few dozen copies. That dispatch has no order of its own, so a
//   write to words that were already gathered changes the earlier patch;
// - staged and copied, in pieces, so that the GPU works on one while the host fills the next.
#include "base/rows.h"
#include "vulkan/clear.h"
#include "vulkan/copy.h"
#include "vulkan/recorder.h"
#include "vulkan/result.h"
#include "vulkan/timeline.h"

#include <string.h>

enum {
    LARGEST_GATHERED_WRITE = 2048,
    PATCHES_PER_WRITE = LARGEST_GATHERED_WRITE / PATCH_SIZE + 1,
    MAX_PATCHES = 1 << 14,
    INDEX_BITS = 15,
    STAGED_PIECE_SIZE = 4 << 20,
};

static bool upload_stage(Recorder *recorder, uint64_t size, Space *space) {
    recorder->work += size / STAGED_BYTES_PER_WORK;
    return stream_take(recorder->device, &recorder->staging, size, space);
}

// The entry of the index that holds, or would hold, the patch for `address`.
static uint16_t *gather_probe(const Gather *gather, VkDeviceAddress address) {
    uint32_t i = (uint32_t)(address * HASH_MULTIPLIER >> (64 - INDEX_BITS));
    while (gather->index[i] && gather->patches.items[gather->index[i] - 1].address != address)
        i = (i + 1) % (1 << INDEX_BITS);
    return &gather->index[i];
}

// Writes seldom meet, so the index is brought up to date only when one might.
static Patch *gather_find(Gather *gather, VkDeviceAddress address) {
    for (; gather->indexed < gather->patches.count; gather->indexed++)
        *gather_probe(gather, gather->patches.items[gather->indexed].address) =
            (uint16_t)(gather->indexed + 1);
    uint16_t position = *gather_probe(gather, address);
    return position ? &gather->patches.items[position - 1] : NULL;
}

static void gather_copy(Recorder *recorder, uint32_t count) {
    const Gather *gather = &recorder->gather;
    // Their buffers may be gone, so these are ordered against everything, as the kernel is.
    recorder->barriers.has_hazard = recorder->barriers.domain == DOMAIN_TRANSFER;
    barrier_issue(recorder, DOMAIN_TRANSFER);
    recorder->barriers.has_hazard = true;
    recorder->work += COPY_WORK;
    for (uint32_t i = 0; i < count; i++) {
        const Patch *patch = &gather->patches.items[i];
        for (uint32_t rest = patch->mask; rest;) {
            uint32_t first = (uint32_t)__builtin_ctz(rest);
            uint32_t length = (uint32_t)__builtin_ctz(~(rest >> first));
            recorder->vk->CmdUpdateBuffer(recorder->commands, gather->places[i].buffer,
                                          gather->places[i].offset + first * 4, length * 4,
                                          patch->words + first);
            rest &= UINT32_MAX << (first + length);
        }
    }
}

bool gather_apply(Recorder *recorder) {
    Gather *gather = &recorder->gather;
    uint32_t count = gather->patches.count;
    if (!count) return true;
    // Emptied last in, first out, so that every probe still finds its entry.
    while (gather->indexed)
        *gather_probe(gather, gather->patches.items[--gather->indexed].address) = 0;
    gather->patches.count = 0;
    gather->number++;
    if (count <= MAX_COPIED_PATCHES) {
        gather_copy(recorder, count);
        return true;
    }
    Space space;
    if (!upload_stage(recorder, count * sizeof(Patch), &space)) return false;
    memcpy(space.host, gather->patches.items, count * sizeof(Patch));
    return kernel_run(recorder, KERNEL_SCATTER,
                      (KernelArguments){.source = space.address, .count = count * PATCH_WORDS});
}

void gather_finish(Gather *gather) {
    array_finish(&gather->patches);
    free(gather->index);
}

static bool gather_make_room(Recorder *recorder) {
    Gather *gather = &recorder->gather;
    if (gather->patches.count + PATCHES_PER_WRITE > MAX_PATCHES &&
        !(gather_apply(recorder) && recorder_pace(recorder)))
        return false;
    if (!gather->index) gather->index = calloc(1 << INDEX_BITS, sizeof *gather->index);
    return (gather->index && array_reserve(&gather->patches, PATCHES_PER_WRITE)) ||
           vulkan_require(recorder->device, VK_ERROR_OUT_OF_HOST_MEMORY);
}

static bool gather_write(Recorder *recorder, WGPUBuffer buffer, uint64_t offset, const char *data,
                         uint64_t size) {
    Gather *gather = &recorder->gather;
    if (UNLIKELY(gather->patches.count + PATCHES_PER_WRITE >
                 MIN(gather->patches.capacity, (uint32_t)MAX_PATCHES)) &&
        !gather_make_room(recorder))
        return false;
    if (buffer->gathered_in != gather->number) {
        buffer->gathered_in = gather->number;
        buffer->gathered_begin = UINT64_MAX;
        buffer->gathered_end = 0;
    }
    VkDeviceAddress base = vulkan_buffer_address(buffer);
    for (uint64_t end = offset + size; offset < end;) {
        uint64_t piece = offset - offset % PATCH_SIZE;
        uint32_t skipped = (uint32_t)(offset - piece);
        uint32_t length = (uint32_t)MIN(end - offset, PATCH_SIZE - skipped);
        bool may_exist = piece >= buffer->gathered_begin && piece < buffer->gathered_end;
        Patch *patch = may_exist ? gather_find(gather, base + piece) : NULL;
        if (!patch) {
            if (gather->patches.count < MAX_COPIED_PATCHES) {
                gather->places[gather->patches.count].buffer = buffer->handle;
                gather->places[gather->patches.count].offset = piece;
            }
            patch = &gather->patches.items[gather->patches.count++];
            patch->address = base + piece;
            patch->mask = 0;
            buffer->gathered_begin = MIN(buffer->gathered_begin, piece);
            buffer->gathered_end = MAX(buffer->gathered_end, piece + PATCH_SIZE);
        }
        patch->mask |= ((1U << length / 4) - 1) << skipped / 4;
        memcpy((char *)patch->words + skipped, data, length);
        data += length;
        offset += length;
    }
    return true;
}

static bool upload_staged(Recorder *recorder, WGPUBuffer buffer, uint64_t offset, const char *data,
                          uint64_t size) {
    if (buffer->gathered_in == recorder->gather.number && !gather_apply(recorder)) return false;
    for (uint64_t done = 0, length; done < size; done += length) {
        length = MIN(size - done, (uint64_t)STAGED_PIECE_SIZE);
        Space space;
        if (!recorder_pace(recorder) || !upload_stage(recorder, length, &space)) return false;
        bytes_copy(device_workers(recorder->device), space.host, data + done, length);
        copy_declare_buffer(recorder, buffer, true);
        barrier_issue(recorder, DOMAIN_TRANSFER);
        recorder->vk->CmdCopyBuffer(recorder->commands, space.buffer, buffer->handle, 1,
                                    &(VkBufferCopy){space.offset, offset + done, length});
    }
    return true;
}

bool upload_buffer(Recorder *recorder, WGPUBuffer buffer, uint64_t offset, const void *data,
                   uint64_t size) {
    if (!buffer_initialize_for_write(recorder, buffer, offset, size)) return false;
    // Gathered writes keep a recording open, so an idle GPU has none waiting.
    const Timeline *timeline = recorder->device->timeline;
    if (buffer->host && (!buffer->resource.is_used || timeline->completed == timeline->begun)) {
        bytes_copy(device_workers(recorder->device), buffer->host + offset, data, size);
        return true;
    }
    if (!recorder_open(recorder)) return false;
    buffer->resource.is_used = true;
    // Only copies are made visible to the host.
    if (size <= LARGEST_GATHERED_WRITE && !(buffer->usage & WGPUBufferUsage_MapRead))
        return gather_write(recorder, buffer, offset, data, size);
    return upload_staged(recorder, buffer, offset, data, size);
}

// Packs the rows of a part of the write tightly, and copies that part.
static bool upload_texels(Recorder *recorder, const TextureRegion *region, WGPUExtent3D size,
                          LinearLayout layout, const char *data) {
    uint64_t image_size = (uint64_t)layout.row_size * layout.row_count;
    Space space;
    if (!recorder_pace(recorder) ||
        !upload_stage(recorder, image_size * size.depthOrArrayLayers, &space))
        return false;
    rows_pack(device_workers(recorder->device), space.host,
              (Rows){data, layout.row_size, layout.row_count, size.depthOrArrayLayers,
                     layout.bytes_per_row, (uint64_t)layout.bytes_per_row * layout.rows_per_image});
    layout.offset = space.offset;
    layout.bytes_per_row = layout.row_size;
    layout.rows_per_image = layout.row_count;
    copy_texels(recorder, space.buffer, &layout, region, size, true);
    return true;
}

bool upload_texture(Recorder *recorder, const TextureRegion *region, WGPUExtent3D size,
                    const LinearLayout *layout, const char *data) {
    region->texture->resource.is_used = true;
    if (!recorder_open(recorder) || !texture_initialize_for_write(recorder, region, size))
        return false;
    // A piece is some whole images or, where one image is too large, some of its rows.
    uint32_t block_height = size.height / layout->row_count;
    uint32_t row_step = MAX(STAGED_PIECE_SIZE / layout->row_size, 1U);
    uint32_t image_step = MAX(row_step / layout->row_count, 1U);
    for (uint32_t z = 0; z < size.depthOrArrayLayers; z += image_step)
        for (uint32_t row = 0; row < layout->row_count; row += row_step) {
            LinearLayout rows = *layout;
            rows.row_count = MIN(row_step, layout->row_count - row);
            TextureRegion part = *region;
            part.origin.y += row * block_height;
            part.origin.z += z;
            WGPUExtent3D extent = {size.width, rows.row_count * block_height,
                                   MIN(image_step, size.depthOrArrayLayers - z)};
            uint64_t skipped = ((uint64_t)z * layout->rows_per_image + row) * layout->bytes_per_row;
            if (!upload_texels(recorder, &part, extent, rows, data + layout->offset + skipped))
                return false;
        }
    return true;
}
