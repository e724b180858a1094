// The Vulkan queue, and the one command buffer that all work is recorded into. Queue lock.
//
// A function here or in the files that record returns false only when the device has failed.
#pragma once

#include "vulkan/barrier.h"
#include "vulkan/buffer.h"
#include "vulkan/kernel.h"
#include "vulkan/pooled_commands.h"
#include "vulkan/upload.h"

// Bounds how far the program can run ahead of the GPU, and so the memory in flight.
enum { MAX_RECORDINGS = 16 };
enum { MAX_PARTS = 16 };

typedef struct {
    PooledCommands primary;
    PooledCommands parts[MAX_PARTS]; // see src/vulkan/parts.h
    Serial serial;
} Recording;

typedef struct Recorder {
    WGPUDevice device;
    const DeviceFunctions *vk;
    VkQueue queue;
    VkCommandBuffer commands; // null when no recording is open
    Recording recordings[MAX_RECORDINGS];
    Recording *open; // that `commands` belongs to
    Recording *next; // begun and still empty, or NULL

    // Of the open recording.
    uint64_t work;    // roughly, in draws
    bool is_deferred; // it holds submitted work, which must start with no further call
    bool writes_readback;
    ARRAY(VkSemaphore) waits;
    VkSemaphore signal;

    uint64_t burst_length;
    _Atomic uint64_t burst_end; // when it is over, unless another submit comes first
    atomic_bool is_followed;    // a call to recorder_submit_deferred is owed

    Barriers barriers;
    Gather gather;
    Stream staging, scratch;
    Kernels kernels;
    ARRAY(VkCommandBuffer) bundles; // see src/vulkan/bundle.h

    // See src/vulkan/descriptor.c.
    uint32_t set_generation, set_limit;
    _Atomic uint32_t set_count;
    uint64_t sets_written, next_set_review; // the count is since the last review
} Recorder;

// What operations add to `work`, and the amount that is worth a submission of its own.
enum {
    DISPATCH_WORK = 8,
    COPY_WORK = 4,
    PASS_WORK = 16,
    STAGED_BYTES_PER_WORK = 4096,
    SUBMISSION_WORK = 1024,
};

bool recorder_create(Error *error, WGPUDevice device);
// For a lost device: finishes what can be finished, and gives back its memory.
void recorder_close(WGPUDevice device);
void recorder_destroy(WGPUDevice device);

bool recorder_begin(Recorder *recorder);

// After a failure the open recording may name handles that are gone, so nothing is added to it.
static inline bool recorder_open(Recorder *recorder) {
    if (UNLIKELY(atomic_load_explicit(&recorder->device->failure, memory_order_relaxed)))
        return false;
    return LIKELY(recorder->commands) || recorder_begin(recorder);
}

// Submits the open recording, if there is one. Returns the serial that covers all work so far.
Serial recorder_flush(Recorder *recorder);

// Between operations: once much has been recorded, lets the GPU start on it. The next recording
// has nothing bound.
static inline bool recorder_pace(Recorder *recorder) {
    if (UNLIKELY(recorder->work >= SUBMISSION_WORK)) recorder_flush(recorder);
    return recorder_open(recorder);
}

// Submits the program's work, unless the GPU is so busy that more can be added first. Returns
// true if work is held back and no call to recorder_submit_deferred was owed already.
bool recorder_submit(Recorder *recorder);
// For when the burst is over. Returns whether it must be called again when the GPU advances.
bool recorder_submit_deferred(Recorder *recorder);

// Records the barrier that the declared operation needs, if any.
static inline void barrier_issue(Recorder *recorder, Domain domain) {
    Barriers *barriers = &recorder->barriers;
    if (barriers->has_hazard || domain != barriers->domain || domain == DOMAIN_KERNEL ||
        barriers->displaced.count || barriers->wanted.count)
        barrier_record(recorder, domain);
    barriers->operation++;
}
