#include "api/attachments.h"

#include "api/render_commands.h"
#include "api/texel_copy.h"
#include "core/enum_names.h"

#include <float.h>
#include <math.h>

static WGPUExtent3D view_size(WGPUTextureView view) {
    return texture_level_size(view->texture, view->subresources.base_level);
}

// The specification's "renderable texture view", of the same size as the pass's others.
static bool view_check_renderable(Error *error, WGPUDevice device, WGPUTextureView view,
                                  const char *role, Attachments *attachments) {
    if (!object_check(error, device, view, role) ||
        !texture_check_has_usage(error, view, view->usage, WGPUTextureUsage_RenderAttachment))
        return false;
    Subresources part = view->subresources;
    if (part.level_count != 1 || part.layer_count != 1)
        return fail(error,
                    "%s has %u mip levels and %u array layers. Create the view with one of each.",
                    NAME(view), part.level_count, part.layer_count);
    if (part.aspects != format_get(view->texture->format)->aspects)
        return fail(error, "%s has only one aspect of its texture. Create the view with \"all\".",
                    NAME(view));
    if (view->is_swizzled)
        return fail(error, "%s is swizzled, which an attachment cannot be. Use \"rgba\".",
                    NAME(view));
    WGPUExtent3D size = view_size(view);
    VkExtent2D *extent = &attachments->extent;
    if (extent->width && (extent->width != size.width || extent->height != size.height))
        return fail(error,
                    "%s is %ux%u, but the attachments before it are %ux%u. Make them the same.",
                    NAME(view), size.width, size.height, extent->width, extent->height);
    *extent = (VkExtent2D){size.width, size.height};
    return true;
}

static bool view_check_samples(Error *error, WGPUTextureView view, RenderLayout *layout) {
    uint32_t count = view->texture->sample_count;
    if (layout->sample_count && layout->sample_count != count)
        return fail(error,
                    "%s has a sampleCount of %u, but the attachments before it have %u. Make them "
                    "the same.",
                    NAME(view), count, layout->sample_count);
    layout->sample_count = count;
    return true;
}

// `prefix` starts the names of the two members.
static bool operations_check(Error *error, WGPUTextureView view, const char *prefix,
                             WGPULoadOp load, WGPUStoreOp store) {
    if (!load || !load_op_is_known(load) || !store || !store_op_is_known(store))
        return fail(error,
                    "The %sload operation is %s and the store operation is %s. Give \"load\" or "
                    "\"clear\", and \"store\" or \"discard\".",
                    prefix, load_op_name(load), store_op_name(store));
    if ((view->usage & WGPUTextureUsage_TransientAttachment) &&
        (load != WGPULoadOp_Clear || store != WGPUStoreOp_Discard))
        return fail(error,
                    "%s is a transient attachment, whose contents last for one pass. Use the "
                    "%soperations \"clear\" and \"discard\".",
                    NAME(view), prefix);
    return true;
}

static bool depth_slice_check(Error *error, WGPUTextureView view, uint32_t slice) {
    bool is_given = slice != WGPU_DEPTH_SLICE_UNDEFINED;
    if (view->dimension != WGPUTextureViewDimension_3D)
        return !is_given ||
               fail(error,
                    "depthSlice is %u, but %s is not 3D. Leave it out; in C, set it to "
                    "WGPU_DEPTH_SLICE_UNDEFINED.",
                    slice, NAME(view));
    return slice < view_size(view).depthOrArrayLayers ||
           fail(error, "%s is 3D. Give a depthSlice below %u.", NAME(view),
                view_size(view).depthOrArrayLayers);
}

static bool clear_color_convert(Error *error, WGPUTextureFormat format, WGPUColor color,
                                VkClearColorValue *value) {
    const double components[] = {color.r, color.g, color.b, color.a};
    WGPUTextureSampleType type = format_get(format)->sample_type;
    double lowest = type == WGPUTextureSampleType_Uint ? 0 : INT32_MIN;
    double highest = type == WGPUTextureSampleType_Uint ? UINT32_MAX : INT32_MAX;
    for (int i = 0; i < 4; i++) {
        double component = components[i];
        if (type == WGPUTextureSampleType_Float
                ? !(fabs(component) <= FLT_MAX)
                : !(component > lowest - 1 && component < highest + 1))
            return fail(error, "clearValue has the component %g, which is out of range for \"%s\".",
                        component, texture_format_name(format));
        if (type == WGPUTextureSampleType_Float)
            value->float32[i] = (float)component;
        else
            value->uint32[i] = (uint32_t)(int64_t)component;
    }
    return true;
}

static bool resolve_target_check(Error *error, WGPUDevice device, WGPUTextureView view,
                                 WGPUTextureView target, Attachments *attachments) {
    if (!view_check_renderable(error, device, target, "resolve target", attachments)) return false;
    if (view->texture->sample_count == 1 || target->texture->sample_count != 1)
        return fail(error,
                    "%s has a sampleCount of %u and its resolve target, %s, of %u. Use 4 and 1, or "
                    "leave resolveTarget out.",
                    NAME(view), view->texture->sample_count, NAME(target),
                    target->texture->sample_count);
    if (target->dimension == WGPUTextureViewDimension_3D)
        return fail(error, "The resolve target, %s, is 3D. Use a 2D view.", NAME(target));
    if (target->format != view->format)
        return fail(error,
                    "%s is \"%s\" and its resolve target, %s, is \"%s\". Make them the same.",
                    NAME(view), texture_format_name(view->format), NAME(target),
                    texture_format_name(target->format));
    if (!(format_capabilities(device, target->format) & FORMAT_RESOLVE))
        return fail(error, "\"%s\" cannot be resolved. Use another format, or resolve in a shader.",
                    texture_format_name(target->format));
    if (target->usage & WGPUTextureUsage_TransientAttachment)
        return fail(error,
                    "The resolve target, %s, is transient. Use a texture that keeps its contents.",
                    NAME(target));
    return true;
}

static bool views_check_apart(Error *error, WGPUTextureView a, uint32_t a_slice, WGPUTextureView b,
                              uint32_t b_slice) {
    if (!a || !b || a->texture != b->texture || a_slice != b_slice ||
        !subresources_overlap(a->subresources, b->subresources))
        return true;
    return fail(error, "The same part of %s is attached twice. Use another layer, level or slice.",
                NAME(a->texture));
}

static bool color_attachment_add(Error *error, WGPUDevice device,
                                 const WGPURenderPassColorAttachment *color, uint32_t slot,
                                 Attachments *attachments) {
    WGPUTextureView view = color->view, target = color->resolveTarget;
    Attachment added = {.view = view,
                        .resolve_target = target,
                        .depth_slice = color->depthSlice,
                        .aspect = VK_IMAGE_ASPECT_COLOR_BIT,
                        .load_op = (uint8_t)color->loadOp,
                        .store_op = (uint8_t)color->storeOp,
                        .slot = (uint8_t)slot};
    if (!chain_check_empty(error, color->nextInChain, "WGPURenderPassColorAttachment") ||
        !view_check_renderable(error, device, view, "view", attachments) ||
        !color_format_check(error, device, view->format) ||
        !view_check_samples(error, view, &attachments->layout) ||
        !depth_slice_check(error, view, color->depthSlice) ||
        !operations_check(error, view, "", color->loadOp, color->storeOp) ||
        (color->loadOp == WGPULoadOp_Clear &&
         !clear_color_convert(error, view->format, color->clearValue, &added.clear_value.color)) ||
        (target && !resolve_target_check(error, device, view, target, attachments)))
        return false;
    // A multisampled view and a resolve target cannot share a texture.
    for (const Attachment *other = attachments->items;
         other < attachments->items + attachments->count; other++)
        if (!views_check_apart(error, view, added.depth_slice, other->view, other->depth_slice) ||
            !views_check_apart(error, target, 0, other->resolve_target, 0))
            return false;
    attachments->layout.color_formats[slot] = view->format;
    attachments->items[attachments->count++] = added;
    return true;
}

static bool aspect_add(Error *error, Attachment added, bool is_read_only, WGPULoadOp load,
                       WGPUStoreOp store, Attachments *attachments) {
    WGPUTextureView view = added.view;
    const char *prefix = added.aspect == VK_IMAGE_ASPECT_DEPTH_BIT ? "depth " : "stencil ";
    bool is_present = view->subresources.aspects & added.aspect;
    bool is_transient = view->usage & WGPUTextureUsage_TransientAttachment;
    if (is_present && (!is_read_only || is_transient) &&
        !operations_check(error, view, prefix, load, store))
        return false;
    if ((!is_present || is_read_only) && (load || store))
        return fail(error, "The %saspect of %s is %s. Leave out its load and store operations.",
                    prefix, NAME(view), is_present ? "read-only here" : "not in its format");
    added.load_op = (uint8_t)load;
    added.store_op = (uint8_t)store;
    if (is_present) attachments->items[attachments->count++] = added;
    return true;
}

static bool depth_stencil_attachment_add(Error *error, WGPUDevice device,
                                         const WGPURenderPassDepthStencilAttachment *given,
                                         Attachments *attachments) {
    WGPUTextureView view = given->view;
    if (!chain_check_empty(error, given->nextInChain, "WGPURenderPassDepthStencilAttachment") ||
        !view_check_renderable(error, device, view, "view", attachments) ||
        !view_check_samples(error, view, &attachments->layout))
        return false;
    if (view->subresources.aspects == VK_IMAGE_ASPECT_COLOR_BIT)
        return fail(error, "%s is \"%s\". Use a format such as \"depth24plus\".", NAME(view),
                    texture_format_name(view->format));
    float depth = given->depthClearValue;
    bool clears_depth = given->depthLoadOp == WGPULoadOp_Clear;
    if (isinf(depth) || (clears_depth && !(depth >= 0 && depth <= 1)))
        return fail(error, "depthClearValue is %s. Give a value from 0 to 1.",
                    isnan(depth) ? "missing" : "out of range");
    attachments->layout.depth_stencil_format = view->format;
    Attachment added = {
        .view = view,
        .aspect = VK_IMAGE_ASPECT_DEPTH_BIT,
        .clear_value.depthStencil = {clears_depth ? depth : 0, given->stencilClearValue & 0xFF},
    };
    if (!aspect_add(error, added, given->depthReadOnly, given->depthLoadOp, given->depthStoreOp,
                    attachments))
        return false;
    added.aspect = VK_IMAGE_ASPECT_STENCIL_BIT;
    return aspect_add(error, added, given->stencilReadOnly, given->stencilLoadOp,
                      given->stencilStoreOp, attachments);
}

bool attachments_resolve(Error *error, WGPUDevice device,
                         const WGPURenderPassDescriptor *descriptor, Attachments *attachments) {
    attachments->count = 0;
    attachments->extent = (VkExtent2D){0};
    attachments->layout = (RenderLayout){0};
    size_t count = descriptor->colorAttachmentCount;
    if (!array_check(error, descriptor->colorAttachments, count, "colorAttachments") ||
        !color_count_check(error, device, count))
        return false;
    for (uint32_t slot = 0; slot < count; slot++) {
        const WGPURenderPassColorAttachment *color = &descriptor->colorAttachments[slot];
        if (color->view && !color_attachment_add(error, device, color, slot, attachments)) {
            error_prefix(error, "colorAttachments[%u]: ", slot);
            return false;
        }
    }
    if (descriptor->depthStencilAttachment &&
        !depth_stencil_attachment_add(error, device, descriptor->depthStencilAttachment,
                                      attachments)) {
        error_prefix(error, "depthStencilAttachment: ");
        return false;
    }
    if (!attachments->count)
        return fail(error, "It has no attachment. Give a colour or a depth-stencil attachment.");
    return format_check_bytes_per_sample(error, device, attachments->layout.color_formats, count);
}
