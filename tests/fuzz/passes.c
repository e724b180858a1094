// Actions for passes, bundles and submits.
#include "actions.h"

// Calls the function of the open render pass or bundle encoder, and of any kind of pass.
#define RENDER(Call, ...)                                                        \
    (program.bundle ? wgpuRenderBundleEncoder##Call(program.bundle, __VA_ARGS__) \
                    : wgpuRenderPassEncoder##Call(program.render, __VA_ARGS__))
#define PASS(Call, ...)                                                           \
    (program.compute ? wgpuComputePassEncoder##Call(program.compute, __VA_ARGS__) \
                     : RENDER(Call, __VA_ARGS__))

static void debug_group_pop(void) {
    if (program.compute) wgpuComputePassEncoderPopDebugGroup(program.compute);
    if (program.render) wgpuRenderPassEncoderPopDebugGroup(program.render);
    if (program.bundle) wgpuRenderBundleEncoderPopDebugGroup(program.bundle);
}

void program_end_pass(void) {
    for (; program.debug_depth; program.debug_depth--) debug_group_pop();
    void *pass = program.compute  ? (void *)program.compute
                 : program.render ? (void *)program.render
                                  : (void *)program.bundle;
    for (uint64_t ends = is_spoiled() ? choose(2) * 2 : 1; ends; ends--) {
        if (program.compute) wgpuComputePassEncoderEnd(program.compute);
        if (program.render) wgpuRenderPassEncoderEnd(program.render);
        if (!program.bundle) continue;
        pool_add(BUNDLES, wgpuRenderBundleEncoderFinish(program.bundle, NULL));
        memmove(program.bundle_targets + 1, program.bundle_targets,
                (POOL_SIZE - 1) * sizeof(Targets));
        program.bundle_targets[0] = program.targets;
    }
    if (pass && is_spoiled()) PASS(InsertDebugMarker, STRING("late"));
    release(pass);
    program.compute = NULL;
    program.render = NULL;
    program.bundle = NULL;
}

void act_label(void) {
    WGPUStringView label = {program_data + 4, ONE_OF(1, 0, 5000, WGPU_STRLEN)};
    if (!program.compute && !program.render && !program.bundle) {
        wgpuCommandEncoderInsertDebugMarker(encoder_between_passes(), label);
    } else if (is_spoiled()) {
        debug_group_pop();
    } else {
        PASS(PushDebugGroup, label);
        program.debug_depth++;
    }
}

static const WGPUPassTimestampWrites *timestamps_choose(WGPUPassTimestampWrites *writes) {
    if (choose(4) < 3) return NULL;
    *writes = (WGPUPassTimestampWrites){.querySet = query_set_for(WGPUQueryType_Timestamp)};
    writes->beginningOfPassWriteIndex = usually(ONE_OF(0, 1, WGPU_QUERY_SET_INDEX_UNDEFINED));
    writes->endOfPassWriteIndex = usually(2 + choose(6));
    return writes;
}

static WGPUCommandEncoder encoder_for_pass(void) {
    program_end_pass();
    return encoder_between_passes();
}

void act_compute(void) {
    WGPUCommandEncoder encoder = encoder_for_pass();
    WGPUPassTimestampWrites writes;
    program.compute = wgpuCommandEncoderBeginComputePass(
        encoder, &(WGPUComputePassDescriptor){.timestampWrites = timestamps_choose(&writes)});
}

static void shader_bind(Shader *shader) {
    for (uint32_t i = 0; i < MAX_GROUPS; i++) {
        Layout *layout = &shader->layouts[i];
        if (is_spoiled()) continue;
        WGPUBindGroup group = group_for(layout);
        uint32_t offsets[MAX_ENTRIES], count = 0;
        for (size_t j = 0; j < layout->count; j++)
            if (layout->entries[j].buffer.hasDynamicOffset)
                offsets[count++] = usually(choose(2) * 256);
        PASS(SetBindGroup, usually(i), group, count, offsets);
    }
    if (shader->immediate_size) PASS(SetImmediates, usually(0), program_data, usually(8));
}

void act_dispatch(void) {
    if (!program.compute) act_compute();
    Shader *shader = shader_for((Targets){0});
    if (!is_spoiled()) wgpuComputePassEncoderSetPipeline(program.compute, shader->handle);
    shader_bind(shader);
    if (choose(3) == 2) {
        WGPUBuffer buffer = arguments_for_call();
        wgpuComputePassEncoderDispatchWorkgroupsIndirect(program.compute, buffer,
                                                         usually(choose(4) * 4));
    } else {
        uint32_t x = usually(1 + choose(3));
        wgpuComputePassEncoderDispatchWorkgroups(program.compute, x, choose(8) < 7, 1);
    }
}

void act_targets(void) {
    program_end_pass();
    Targets *targets = &program.targets;
    *targets = (Targets){.is_multisampled = choose(3) == 1};
    targets->depth_stencil = ONE_OF(0, WGPUTextureFormat_Depth24PlusStencil8,
                                    WGPUTextureFormat_Stencil8, WGPUTextureFormat_Depth16Unorm);
    targets->is_depth_read_only = choose(3) == 1;
    targets->is_stencil_read_only = choose(3) == 1;
    for (int i = 0; i < MAX_COLORS; i++) {
        WGPUTextureFormat format = choose(3) ? 0 : format_choose();
        uint32_t needed = FORMAT_RENDERABLE | (targets->is_multisampled ? FORMAT_MULTISAMPLE : 0);
        if (format && format_get(format)->aspects == VK_IMAGE_ASPECT_COLOR_BIT &&
            (format_capabilities(program.device, format) & needed) == needed)
            targets->colors[i] = format;
    }
    if (!targets->depth_stencil && !targets->colors[0])
        targets->colors[0] = WGPUTextureFormat_RGBA8Unorm;
}

typedef struct {
    WGPUTextureView view;
    bool is_3d, is_transient;
} Target;

static Target target_choose(WGPUTextureFormat format, bool is_multisampled, bool may_be_3d) {
    bool is_3d = may_be_3d && !is_multisampled && choose(4) == 3;
    WGPUTexture texture = texture_for((WGPUTextureDescriptor){
        .usage = WGPUTextureUsage_RenderAttachment,
        .dimension = is_3d ? WGPUTextureDimension_3D : WGPUTextureDimension_2D,
        .size = {8, 8, is_3d ? 2 : 0},
        .format = format,
        .sampleCount = is_multisampled ? 4 : 1,
    });
    WGPUTextureView view =
        view_for(texture, is_3d ? WGPUTextureViewDimension_3D : WGPUTextureViewDimension_2D,
                 WGPUTextureAspect_All, WGPUTextureUsage_RenderAttachment);
    return (Target){view, is_3d,
                    wgpuTextureGetUsage(texture) & WGPUTextureUsage_TransientAttachment};
}

static void operations_choose(Target target, WGPULoadOp *load, WGPUStoreOp *store) {
    *load = usually(target.is_transient || choose(2) ? WGPULoadOp_Clear : WGPULoadOp_Load);
    *store = usually(target.is_transient || choose(2) ? WGPUStoreOp_Discard : WGPUStoreOp_Store);
}

void act_render(void) {
    WGPUCommandEncoder encoder = encoder_for_pass();
    const Targets *targets = &program.targets;
    WGPURenderPassColorAttachment colors[MAX_COLORS];
    for (int i = 0; i < MAX_COLORS; i++) {
        WGPUTextureFormat format = targets->colors[i];
        colors[i] = WGPU_RENDER_PASS_COLOR_ATTACHMENT_INIT;
        if (!format) continue;
        for (int j = 0; j < i; j++)
            program.wants_new |= format == targets->colors[j] && choose(3) < 2;
        Target target = target_choose(format, targets->is_multisampled, true);
        colors[i].view = target.view;
        colors[i].depthSlice = usually(target.is_3d ? choose(2) : WGPU_DEPTH_SLICE_UNDEFINED);
        colors[i].clearValue.g = (double)usually(1);
        operations_choose(target, &colors[i].loadOp, &colors[i].storeOp);
        if (targets->is_multisampled &&
            (format_capabilities(program.device, format) & FORMAT_RESOLVE) && !choose(2)) {
            program.wants_new = i && choose(3) < 2;
            colors[i].resolveTarget = target_choose(format, false, false).view;
        }
    }
    WGPURenderPassDescriptor descriptor = {.colorAttachmentCount = MAX_COLORS,
                                           .colorAttachments = colors};
    WGPURenderPassDepthStencilAttachment both = {.depthReadOnly = targets->is_depth_read_only,
                                                 .stencilReadOnly = targets->is_stencil_read_only};
    if (targets->depth_stencil) {
        Target target = target_choose(targets->depth_stencil, targets->is_multisampled, false);
        uint8_t aspects = format_get(targets->depth_stencil)->aspects;
        both.view = target.view;
        if ((aspects & VK_IMAGE_ASPECT_DEPTH_BIT) && !both.depthReadOnly)
            operations_choose(target, &both.depthLoadOp, &both.depthStoreOp);
        if ((aspects & VK_IMAGE_ASPECT_STENCIL_BIT) && !both.stencilReadOnly)
            operations_choose(target, &both.stencilLoadOp, &both.stencilStoreOp);
        descriptor.depthStencilAttachment = &both;
    }
    program.has_occlusion_set = !choose(2);
    if (program.has_occlusion_set)
        descriptor.occlusionQuerySet = query_set_for(WGPUQueryType_Occlusion);
    program.next_query = 0;
    WGPUPassTimestampWrites writes;
    descriptor.timestampWrites = timestamps_choose(&writes);
    program.render = wgpuCommandEncoderBeginRenderPass(encoder, &descriptor);
}

void act_bundle(void) {
    program_end_pass();
    const Targets *targets = &program.targets;
    program.bundle = wgpuDeviceCreateRenderBundleEncoder(
        program.device, &(WGPURenderBundleEncoderDescriptor){
                            .colorFormatCount = MAX_COLORS,
                            .colorFormats = targets->colors,
                            .depthStencilFormat = usually(targets->depth_stencil),
                            .sampleCount = usually(targets->is_multisampled ? 4 : 1),
                            .depthReadOnly = usually(targets->is_depth_read_only),
                            .stencilReadOnly = usually(targets->is_stencil_read_only),
                        });
}

void act_execute(void) {
    if (!program.render) act_render();
    WGPURenderBundle bundles[POOL_SIZE];
    size_t count = 0;
    for (int i = 0; i < POOL_SIZE; i++)
        if (is_spoiled() ||
            (program.pools[BUNDLES][i] && choose(3) < 2 &&
             !memcmp(&program.bundle_targets[i], &program.targets, sizeof program.targets)))
            bundles[count++] = program.pools[BUNDLES][i];
    wgpuRenderPassEncoderExecuteBundles(program.render, count, bundles);
}

void act_draw(void) {
    if (!program.render && !program.bundle) act_render();
    Shader *shader = shader_for(program.targets);
    uint32_t kind = choose(4);
    if (!is_spoiled()) RENDER(SetPipeline, shader->handle);
    shader_bind(shader);
    for (uint32_t i = 0; i < shader->buffer_count; i++) {
        WGPUBuffer buffer = buffer_for(WGPUBufferUsage_Vertex, 256);
        uint64_t offset = usually(choose(3) * 4);
        RENDER(SetVertexBuffer, usually(i), buffer, offset, usually(ONE_OF(WGPU_WHOLE_SIZE, 160)));
    }
    if (kind % 2) {
        WGPUBuffer buffer = buffer_for(WGPUBufferUsage_Index, 64);
        uint64_t offset = usually(choose(3) * 4);
        RENDER(SetIndexBuffer, buffer, usually(shader->index_format), offset, usually(32));
    }
    uint32_t count = (3 + choose(7)) % 7, instances = (1 + choose(3)) % 3;
    uint32_t first = usually(choose(2)), first_instance = usually(choose(2));
    WGPUBuffer arguments = kind >= 2 ? arguments_for_call() : NULL;
    for (uint32_t repeats = 1 + choose(2); repeats; repeats--) {
        if (kind == 0) RENDER(Draw, count, instances, first, first_instance);
        if (kind == 1) RENDER(DrawIndexed, count, instances, first, usually(0), first_instance);
        if (kind == 2) RENDER(DrawIndirect, arguments, usually(choose(4) * 4));
        if (kind == 3) RENDER(DrawIndexedIndirect, arguments, usually(choose(4) * 4));
    }
}

void act_occlusion(void) {
    if (!program.render) act_render();
    if ((!program.has_occlusion_set || program.next_query == 8) && !is_spoiled()) return;
    wgpuRenderPassEncoderBeginOcclusionQuery(program.render, usually(program.next_query++));
    if (choose(4) < 3) act_draw();
    if (!is_spoiled()) wgpuRenderPassEncoderEndOcclusionQuery(program.render);
}

void act_state(void) {
    if (!program.render) act_render();
    static const float places[] = {0, 2.5F, -16384, 16383, 8};
    float x = places[choose(COUNT_OF(places))], y = places[choose(COUNT_OF(places))];
    float width = x > 8 ? 0 : (float)usually(8 - choose(9));
    float height = y > 8 ? 0 : (float)usually(8 - choose(9));
    wgpuRenderPassEncoderSetViewport(program.render, x, y, width, height, (float)usually(0), 0.5F);
    uint32_t corner = choose(9);
    wgpuRenderPassEncoderSetScissorRect(program.render, usually(corner), corner,
                                        usually(8 - corner), 8 - corner);
    wgpuRenderPassEncoderSetBlendConstant(program.render, &(WGPUColor){.r = (double)usually(1)});
    wgpuRenderPassEncoderSetStencilReference(program.render, usually(1));
}

void act_finish(void) {
    WGPUCommandEncoder encoder = encoder_between_passes();
    pool_add(COMMAND_BUFFERS, wgpuCommandEncoderFinish(encoder, NULL));
    program_end_pass();
    if (is_spoiled()) return;
    release(encoder);
    program.encoder = NULL;
}

// Submits the finished command buffers, oldest first, together or one by one.
void act_submit(void) {
    act_finish();
    bool is_together = choose(4) == 3;
    void **pool = program.pools[COMMAND_BUFFERS];
    WGPUCommandBuffer buffers[POOL_SIZE];
    size_t count = 0;
    for (int i = POOL_SIZE; i--;)
        if (pool[i]) buffers[count++] = pool[i];
    for (size_t i = 0, step = is_together ? count : 1; i < count; i += step) {
        uint32_t errors = program.outcome.errors;
        wgpuQueueSubmit(program.queue, step, buffers + i);
        program.outcome.submits += errors == program.outcome.errors;
    }
    if (is_spoiled()) return;
    for (size_t i = 0; i < count; i++) release(buffers[i]);
    memset(pool, 0, sizeof program.pools[COMMAND_BUFFERS]);
}
