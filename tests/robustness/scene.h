// A small program that uses every kind of object, cut into steps so that tests can interfere
// between them. It never asserts or allocates, and goes on as far as it can after a failure.
#pragma once

#include <sheaf/sheaf.h>
#include <stdbool.h>

typedef enum {
    // Buffers.
    UNIFORMS,
    NUMBERS,
    SUMS,
    GEOMETRY,
    ARGUMENTS,
    RESOLVED,
    READBACK,
    // Textures.
    PICTURE,
    TARGET,
    QUERIES,
    DESTROYABLE_COUNT,
    PICTURE_VIEW = DESTROYABLE_COUNT,
    TARGET_VIEW,
    SAMPLER,
    MODULE,
    GROUP_LAYOUT,
    PIPELINE_LAYOUT,
    COMPUTE_PIPELINE,
    RENDER_PIPELINE,
    AUTOMATIC_LAYOUT,
    COMPUTE_GROUP,
    RENDER_GROUP,
    BUNDLE_ENCODER,
    BUNDLE,
    ENCODER,
    COMPUTE_PASS,
    RENDER_PASS,
    COMMANDS,
    ADAPTER,
    QUEUE,
    DEVICE,
    PART_COUNT,
} Part;

typedef struct {
    WGPUInstance instance;
    bool is_disguised;
    void *parts[PART_COUNT];
    int step, last_uses[PART_COUNT]; // the step that last passed each part to the API
    _Atomic int callbacks_due;
    _Atomic WGPUErrorType first_error;
    _Atomic WGPUDeviceLostReason lost_reason;
    _Atomic bool was_refused; // a callback or a return value told of a failure
    bool is_read, is_right;
    char complaint[2048]; // from Vulkan's validation layer
} Scene;

enum { SUBMIT_STEP = 12, STEP_COUNT = 16 };

// The instance allows timed waits. Its log is taken until scene_finish.
void scene_begin(Scene *scene, WGPUInstance instance);
// Returns false after the last step, or when there is no device to go on with.
bool scene_step(Scene *scene);
void scene_release(Scene *scene, Part part);
// Releases what is left, and runs the last callbacks.
void scene_finish(Scene *scene);
WGPUInstance scene_create_instance(void);
