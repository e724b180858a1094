#include "api/view_pool.h"

#include "api/object.h"
#include "vulkan/texture.h"

#include <string.h>

// The first is enough for a view of each level of the largest texture.
enum { LONGEST_SEARCH = 16, MAX_KEPT_VIEWS = 1 << 16 };

static void view_free(WGPUTextureView view) {
    vulkan_view_destroy(view);
    object_deallocate(&view->object);
}

// Without an equal view, one of many that are kept gives way to the new one.
static WGPUTextureView kept_remove(KeptViews *kept, const ViewRequest *request, bool *is_equal) {
    WGPUTextureView *link = &kept->newest;
    for (int i = 1; *link; i++, link = &(*link)->older) {
        *is_equal = !memcmp(&(*link)->request, request, sizeof *request);
        if (*is_equal || i == LONGEST_SEARCH) break;
    }
    WGPUTextureView view = *link;
    if (!view) return NULL;
    *link = view->older;
    atomic_store_explicit(&kept->count, kept->count - 1, memory_order_relaxed);
    return view;
}

// Counts one view fewer in use, and keeps `view` unless that is NULL.
static void view_pool_leave(WGPUTexture texture, WGPUTextureView view) {
    KeptViews *kept = &texture->views;
    spin_lock(&kept->lock);
    if (view) {
        view->older = kept->newest;
        kept->newest = view;
        atomic_store_explicit(&kept->count, kept->count + 1, memory_order_relaxed);
    }
    bool is_last = !--kept->used_count;
    spin_unlock(&kept->lock);
    if (is_last) object_release(texture);
}

WGPUTextureView view_pool_take(WGPUTexture texture, const WGPUTextureViewDescriptor *descriptor) {
    ViewRequest request = {
        descriptor->usage,          descriptor->format,          descriptor->dimension,
        descriptor->aspect,         descriptor->baseMipLevel,    descriptor->mipLevelCount,
        descriptor->baseArrayLayer, descriptor->arrayLayerCount, 0};
    bool is_reusable = !descriptor->nextInChain, is_equal = false;
    KeptViews *kept = &texture->views;
    spin_lock(&kept->lock);
    WGPUTextureView view = is_reusable ? kept_remove(kept, &request, &is_equal) : NULL;
    bool is_first = !kept->used_count++;
    spin_unlock(&kept->lock);
    if (is_first) object_retain(texture);

    WGPUDevice device = texture->resource.object.device;
    if (is_equal) {
        object_start(&view->object, device, OBJECT_TEXTURE_VIEW, descriptor->label);
        return view;
    }
    if (view) view_free(view);
    view = object_create(device, OBJECT_TEXTURE_VIEW, sizeof *view, descriptor->label);
    if (!view) {
        view_pool_leave(texture, NULL);
        return NULL;
    }
    view->texture = texture;
    view->request = request;
    view->is_reusable = is_reusable;
    return view;
}

void view_pool_keep(WGPUTextureView view) {
    WGPUTexture texture = view->texture;
    uint32_t count = atomic_load_explicit(&texture->views.count, memory_order_relaxed);
    uint32_t limit = vulkan_view_has_handles(view) ? LONGEST_SEARCH : MAX_KEPT_VIEWS;
    bool is_kept = view->is_reusable && !view->object.is_invalid && count < limit;
    if (is_kept)
        object_drop_label(&view->object);
    else
        view_free(view);
    view_pool_leave(texture, is_kept ? view : NULL);
}

void view_pool_finish(WGPUTexture texture) {
    for (WGPUTextureView view = texture->views.newest, older; view; view = older) {
        older = view->older;
        view_free(view);
    }
}
