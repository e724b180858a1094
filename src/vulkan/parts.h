// Recording a long run of draws or dispatches on several threads. Queue lock.
//
// The driver takes most of a replay's time. So the run is first rehearsed: replayed with nothing
// recorded, which does all that touches shared state and notes where each part starts. Then each
// part is replayed from its note into a secondary command buffer, and touches nothing else.
#pragma once

#include "vulkan/recorder.h"

// How many draws or dispatches to put in each part, when each is `work` to record. Zero if there
// are too few to be worth waking a thread.
uint64_t parts_choose_length(uint64_t count, uint32_t work);

typedef struct {
    const void *start; // a copy of the pass's state
    uint64_t length;
} Part;

typedef struct {
    Part items[MAX_PARTS];
    uint32_t count;
    const RenderLayout *layout; // of the render pass that they are in, or NULL
    void (*record)(const Part *part, VkCommandBuffer commands);
} Parts;

// Records the parts and executes them, after which nothing is bound. A recording has room for one
// call, so this fills it, and the next recorder_pace submits it.
bool parts_record(Recorder *recorder, const Parts *parts);
