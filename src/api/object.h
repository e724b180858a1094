// The life of an API object: creation, failure and release.
//
// A creation function calls object_create, validates, acts, and ends with object_conclude. The
// object's `<type>_finish` runs at its last release, on any thread and never under a lock. It frees
// what the object holds, and must cope with an object that was left half built or zeroed.
#pragma once

#include "core/device.h"

static inline void object_start(Object *object, WGPUDevice device, ObjectType type,
                                WGPUStringView label) {
    *object = (Object){.references = 1, .type = (uint8_t)type, .device = device};
    if (label.data && label.length) object_set_label(object, label);
}

// Zeroed, with one reference. It keeps `device` alive; a view does that through its texture.
// Returns NULL when memory runs out.
void *object_create(WGPUDevice device, ObjectType type, size_t size, WGPUStringView label);

// For when object_create fails: loses the device, and returns a shared, zeroed, invalid object,
// so that the program still has a handle that it can use and release.
COLD void *object_placeholder(WGPUDevice device, ObjectType type);
bool object_placeholders_create(WGPUDevice device);

// Marks the object invalid, keeps the first cause, and starts the message with `call` and its name.
COLD void object_invalidate(void *object, Error *error, const char *call);
COLD void object_invalidate_and_report(void *object, Error *error, const char *call);

// `call` is the specification's name, such as "createBuffer". Returns the object.
static inline void *object_conclude(void *object, Error *error, const char *call) {
    if (UNLIKELY(error->type)) object_invalidate_and_report(object, error, call);
    return object;
}

void object_free(Object *object);

// The last step of that, for an object that holds nothing more.
static inline void object_deallocate(Object *object) {
    free(object->label);
    free(object->cause);
    free(object);
}

// For an object that is kept for reuse, and that no other thread can see.
static inline void object_drop_label(Object *object) {
    if (object->label) free(object->label);
    object->label = NULL;
}

// Accepts NULL.
static inline void object_release(void *handle) {
    Object *object = handle;
    if (!object) return;
    // No other thread can add to the only reference, so that one needs no atomic operation.
    bool is_only = atomic_load_explicit(&object->references, memory_order_acquire) == 1 &&
                   !object->is_placeholder;
    if (is_only || atomic_fetch_sub_explicit(&object->references, 1, memory_order_acq_rel) == 1)
        object_free(object);
}

#define X(Name, CONSTANT, prefix) void prefix##_finish(WGPU##Name object);
OBJECT_TYPES(X)
#undef X

// A struct that a chain may hold once, and where to store it if it does.
typedef struct {
    WGPUSType type;
    const void **found;
} ChainLink;

// The header's struct-chaining rules. `root` names the struct that starts the chain.
bool chain_read(Error *error, const WGPUChainedStruct *chain, const char *root,
                const ChainLink *links, size_t link_count);

static inline bool chain_check_empty(Error *error, const WGPUChainedStruct *chain,
                                     const char *root) {
    return LIKELY(!chain) || chain_read(error, chain, root, NULL, 0);
}

static inline bool object_check_not_destroyed(Error *error, const void *object, bool is_destroyed) {
    return LIKELY(!is_destroyed) ||
           fail(error, "%s is destroyed. Destroy it only after its last use is submitted.",
                NAME(object));
}

static inline bool array_check(Error *error, const void *items, size_t count, const char *name) {
    return LIKELY(items || !count) ||
           fail(error, "%s is NULL, but its length is given as %zu. Point it at the data.", name,
                count);
}

// `alignment` is a power of two.
static inline bool check_multiple(Error *error, const char *name, uint64_t value,
                                  uint64_t alignment) {
    return LIKELY(!(value & (alignment - 1))) ||
           fail(error,
                "The %s is %" PRIu64 ", which is not a multiple of %" PRIu64 ". Use %" PRIu64
                " or %" PRIu64 ".",
                name, value, alignment, value & ~(alignment - 1), align_up(value, alignment));
}
