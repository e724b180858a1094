// How far the GPU has come, and the handles that wait for it. Thread-safe.
#pragma once

#include "vulkan/memory.h"

typedef struct {
    VkObjectType type;
    void *handle;
    Allocation *allocation;
} Garbage;

typedef struct {
    Garbage garbage;
    Serial serial;
} RetiredGarbage;

typedef struct Timeline {
    VkSemaphore semaphore;
    // completed <= submitted <= begun, and begun is ahead only while a recording is open.
    _Atomic Serial begun, submitted, completed;
    Mutex lock;                    // guards `retired` and `first_retired`
    ARRAY(RetiredGarbage) retired; // in order of serial
    uint32_t first_retired;
    _Atomic uint64_t retired_weight; // roughly, in bytes
} Timeline;

bool timeline_create(Error *error, WGPUDevice device);
// Queue lock. For a lost device: waits for the GPU, and counts unsubmitted work as done.
void timeline_close(WGPUDevice device);
void timeline_destroy(WGPUDevice device);

// Asks the driver, destroys what is due, and returns the last completed serial.
Serial timeline_poll(WGPUDevice device);
// Sleeps until a submitted serial completes, the device fails, or `timeout` nanoseconds pass.
void timeline_wait(WGPUDevice device, Serial serial, uint64_t timeout);

// Both accept a null handle and a NULL allocation.
// Destroys the handle now. For one that no command ever used.
void garbage_destroy(WGPUDevice device, Garbage garbage);
// Destroys the handle once the GPU has finished everything recorded so far.
void garbage_retire(WGPUDevice device, Garbage garbage);
