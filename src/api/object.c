#include "api/device.h"
#include "api/encoder.h"
#include "api/group_pool.h"
#include "api/view_pool.h"
#include "core/enum_names.h"

#include <string.h>

// A view reaches its device through its texture, which spares it two atomic operations.
static bool object_type_holds_device(ObjectType type) {
    return type < OBJECT_ADAPTER && type != OBJECT_TEXTURE_VIEW;
}

void *object_create(WGPUDevice device, ObjectType type, size_t size, WGPUStringView label) {
    // Unlike calloc, malloc is served from the thread's own cache.
    Object *object = malloc(size);
    if (!object) return NULL;
    object_start(object, device, type, label);
    memset(object + 1, 0, size - sizeof *object);
    if (object_type_holds_device(type)) object_retain(device);
    return object;
}

bool object_placeholders_create(WGPUDevice device) {
    static const size_t sizes[] = {
#define X(Name, CONSTANT, prefix) [OBJECT_##CONSTANT] = sizeof(struct WGPU##Name##Impl),
        DEVICE_CHILD_TYPES(X)
#undef X
    };
    for (int type = 0; type < DEVICE_CHILD_TYPE_COUNT; type++) {
        Object *object = device->placeholders[type] = calloc(1, sizes[type]);
        if (!object) return false;
        *object = (Object){
            .type = (uint8_t)type, .is_invalid = true, .is_placeholder = true, .device = device};
    }
    return true;
}

void *object_placeholder(WGPUDevice device, ObjectType type) {
    device_lose(device, WGPUDeviceLostReason_Unknown, "The host ran out of memory.");
    Object *object = device->placeholders[type];
    if (atomic_fetch_add(&object->references, 1) == 0) object_retain(device);
    return object;
}

void object_invalidate(void *handle, Error *error, const char *call) {
    Object *object = handle;
    Phrase label = object_label(object);
    if (label.text[0])
        error_prefix(error, "%s(\"%s\"): ", call, label.text);
    else
        error_prefix(error, "%s: ", call);
    object->is_invalid = true;
    if (!object->cause && error->message.length > error->cause_offset)
        object->cause = strdup(error->message.data + error->cause_offset);
}

void object_invalidate_and_report(void *object, Error *error, const char *call) {
    object_invalidate(object, error, call);
    device_report(((Object *)object)->device, error);
}

void object_free(Object *object) {
    WGPUDevice device = object->device;
    if (UNLIKELY(object->is_placeholder)) {
        object_release(device);
        return;
    }
    // A valid group goes back to its layout's pool, and reaches the device only through the layout.
    if (object->type == OBJECT_BIND_GROUP && !object->is_invalid) {
        group_pool_keep((WGPUBindGroup)object);
        return;
    }
    if (object->type == OBJECT_TEXTURE_VIEW) {
        view_pool_keep((WGPUTextureView)object);
        return;
    }
    switch ((ObjectType)object->type) {
#define X(Name, CONSTANT, prefix) \
    case OBJECT_##CONSTANT: prefix##_finish((WGPU##Name)object); break;
        OBJECT_TYPES(X)
#undef X
    default: break;
    }
    bool holds_device = object_type_holds_device(object->type);
    object_deallocate(object);
    if (holds_device) object_release(device);
}

static void object_release_for_program(void *handle) {
    Object *object = handle;
    if (object && atomic_load_explicit(&object->was_in_group, memory_order_relaxed))
        group_pool_forget(object->device);
    object_release(object);
}

#define COUNTED(Name)                             \
    void wgpu##Name##AddRef(WGPU##Name object) {  \
        object_retain(object);                    \
    }                                             \
    void wgpu##Name##Release(WGPU##Name object) { \
        object_release_for_program(object);       \
    }
#define LABELLED(Name)                                                   \
    void wgpu##Name##SetLabel(WGPU##Name object, WGPUStringView label) { \
        object_set_label(object, label);                                 \
    }
#define X(Name, CONSTANT, prefix) COUNTED(Name) LABELLED(Name)
DEVICE_CHILD_TYPES(X)
#undef X
// The standard header cannot create an external texture, so these are never given a real one.
COUNTED(ExternalTexture)
LABELLED(ExternalTexture)
COUNTED(Adapter)
COUNTED(Surface)
LABELLED(Surface)
LABELLED(Device)
LABELLED(Queue)

bool chain_read(Error *error, const WGPUChainedStruct *chain, const char *root,
                const ChainLink *links, size_t link_count) {
    for (uint32_t seen = 0; chain; chain = chain->next) {
        size_t i = 0;
        while (i < link_count && links[i].type != chain->sType) i++;
        if (i == link_count)
            return fail(error,
                        "A struct with sType 0x%X (%s) cannot be chained to %s. Remove it, or set "
                        "its chain.sType.",
                        chain->sType, s_type_name(chain->sType), root);
        if (seen >> i & 1)
            return fail(error, "The chain of %s holds sType %s twice. Remove one.", root,
                        s_type_name(chain->sType));
        seen |= 1U << i;
        *links[i].found = chain;
    }
    return true;
}
