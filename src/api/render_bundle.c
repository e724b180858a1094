// Render bundles: a command list that passes replay by reference.
#include "api/render_commands.h"
#include "api/usage_scope.h"
#include "core/enum_names.h"
#include "vulkan/bundle.h"

static bool bundle_encoder_begin(RenderEncoder *render,
                                 const WGPURenderBundleEncoderDescriptor *descriptor) {
    Error *error = &render->binding.encoder.error;
    WGPUDevice device = render->binding.encoder.object.device;
    RenderLayout *layout = &render->layout;
    size_t count = descriptor->colorFormatCount;
    if (!chain_check_empty(error, descriptor->nextInChain, "WGPURenderBundleEncoderDescriptor") ||
        !array_check(error, descriptor->colorFormats, count, "colorFormats") ||
        !color_count_check(error, device, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        WGPUTextureFormat format = layout->color_formats[i] = descriptor->colorFormats[i];
        if (format && !color_format_check(error, device, format)) return false;
    }
    if (!format_check_bytes_per_sample(error, device, layout->color_formats, count)) return false;

    WGPUTextureFormat depth_stencil = layout->depth_stencil_format = descriptor->depthStencilFormat;
    if (depth_stencil && !format_check(error, device, depth_stencil)) return false;
    uint8_t aspects = depth_stencil ? format_get(depth_stencil)->aspects : 0;
    if (aspects == VK_IMAGE_ASPECT_COLOR_BIT)
        return fail(error, "depthStencilFormat is \"%s\". Use a format such as \"depth24plus\".",
                    texture_format_name(depth_stencil));
    if (!depth_stencil && !render_layout_color_count(layout))
        return fail(error, "It has no attachment. Give colorFormats or a depthStencilFormat.");
    layout->sample_count = descriptor->sampleCount;
    if (layout->sample_count != 1 && layout->sample_count != 4)
        return fail(error, "The sampleCount is %u. Use 1 or 4.", layout->sample_count);
    render->attachment_filter = UINT32_MAX;
    render->is_depth_read_only = descriptor->depthReadOnly;
    render->is_stencil_read_only = descriptor->stencilReadOnly;
    render_encoder_reset(render);
    return true;
}

WGPURenderBundleEncoder
wgpuDeviceCreateRenderBundleEncoder(WGPUDevice device,
                                    const WGPURenderBundleEncoderDescriptor *descriptor) {
    WGPURenderBundleEncoder self =
        encoder_create(device, OBJECT_RENDER_BUNDLE_ENCODER, sizeof *self, descriptor->label);
    if (!self) return object_placeholder(device, OBJECT_RENDER_BUNDLE_ENCODER);
    if (!bundle_encoder_begin(&self->render, descriptor))
        encoder_fail_creation((Encoder *)self, "createRenderBundleEncoder");
    return self;
}

void render_bundle_encoder_finish(WGPURenderBundleEncoder self) {
    encoder_finish((Encoder *)self);
}

WGPURenderBundle wgpuRenderBundleEncoderFinish(WGPURenderBundleEncoder self,
                                               const WGPURenderBundleDescriptor *descriptor) {
    const WGPURenderBundleDescriptor defaults = WGPU_RENDER_BUNDLE_DESCRIPTOR_INIT;
    if (!descriptor) descriptor = &defaults;
    const RenderEncoder *render = &self->render;
    Encoder *encoder = (Encoder *)self;
    WGPUDevice device = encoder->object.device;
    WGPURenderBundle bundle =
        object_create(device, OBJECT_RENDER_BUNDLE, sizeof *bundle, descriptor->label);
    if (!bundle) return object_placeholder(device, OBJECT_RENDER_BUNDLE);
    Error error = {0};
    (void)chain_check_empty(&error, descriptor->nextInChain, "WGPURenderBundleDescriptor");
    if (encoder->state == ENCODER_OPEN && !scope_validate(&encoder->error, encoder->list, 0, NULL))
        encoder_fail(encoder, "finish");
    bundle->list = encoder_take_list(&error, encoder);
    bundle->layout = render->layout;
    bundle->is_depth_read_only = render->is_depth_read_only;
    bundle->is_stencil_read_only = render->is_stencil_read_only;
    bundle->draw_count = render->draw_count;
    bundle->bind_count = render->bind_count;
    return object_conclude(bundle, &error, "finish");
}

void render_bundle_finish(WGPURenderBundle bundle) {
    vulkan_bundle_destroy(bundle);
    command_list_release(bundle->object.device, bundle->list);
}

static bool execute_bundle(RenderEncoder *render, WGPURenderBundle bundle) {
    Encoder *encoder = &render->binding.encoder;
    if (!object_check(&encoder->error, encoder->object.device, bundle, "bundle") ||
        !render_layout_check(render, bundle, &bundle->layout))
        return false;
    bool may_write_depth = render->is_depth_read_only && !bundle->is_depth_read_only;
    if (may_write_depth || (render->is_stencil_read_only && !bundle->is_stencil_read_only))
        return fail(&encoder->error, "This pass has %s, but %s does not. Set it on the bundle too.",
                    may_write_depth ? "depthReadOnly" : "stencilReadOnly", NAME(bundle));
    render->draw_count += bundle->draw_count;
    render->bind_count += bundle->bind_count;
    CommandList *list = encoder->list;
    array_for_each (use, &bundle->list->uses) command_list_push(list, uses, *use);
    array_for_each (draw, &bundle->list->indirect_draws)
        command_list_push(list, indirect_draws, *draw);
    list->has_labels |= bundle->list->has_labels;
    list->storage.is_used |= bundle->list->storage.is_used;
    list->storage.is_written |= bundle->list->storage.is_written;
    command_list_hold(list, bundle);
    ExecuteBundle *command = command_append(list, COMMAND_EXECUTE_BUNDLE, 0, sizeof *command);
    command->bundle = bundle;
    return true;
}

static bool execute_bundles(RenderEncoder *render, size_t count, const WGPURenderBundle *bundles) {
    if (!array_check(&render->binding.encoder.error, bundles, count, "bundles")) return false;
    render_encoder_reset(render);
    for (size_t i = 0; i < count; i++)
        if (!execute_bundle(render, bundles[i])) return false;
    return true;
}

void wgpuRenderPassEncoderExecuteBundles(WGPURenderPassEncoder self, size_t count,
                                         const WGPURenderBundle *bundles) {
    ENCODE((Encoder *)self, "executeBundles", execute_bundles(&self->render, count, bundles));
}
