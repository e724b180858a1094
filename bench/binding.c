// The binding workloads. docs/benchmarks.md says what one operation is in each.
#include "scene.h"

#include <stdio.h>

static void rebind(Run *run) {
    Scene *scene = scene_new("uu", (DrawShader){0});
    WGPUBuffer *items = item_buffers_new(WGPUBufferUsage_Uniform, run->size, 0);
    WGPUBindGroup *groups = scene_groups_new(scene, items, run->size);
    image_expect(&scene->expected, run->size, 0);
    while (run_next_frame(run)) scene_draw_frame(scene, run, groups, run->size);
}

static void offsets(Run *run) {
    enum { STRIDE = 256, ITEMS_PER_STRIDE = STRIDE / sizeof(Item) };
    Scene *scene = scene_new("du", (DrawShader){0});
    Item *items = scratch(run->size, STRIDE);
    for (uint32_t i = 0; i < run->size; i++) items[i * ITEMS_PER_STRIDE] = item_make(i, 0);
    WGPUBuffer buffer = buffer_new(WGPUBufferUsage_Uniform, items, run->size * STRIDE);
    WGPUBindGroup group = group_keep(scene_create_group(scene, buffer));
    image_expect(&scene->expected, run->size, 0);
    while (run_next_frame(run)) {
        WGPURenderPassEncoder pass = scene_begin_frame(scene, run->frame);
        for (uint32_t offset = 0; offset < run->size * STRIDE; offset += STRIDE) {
            wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 1, &offset);
            wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
        }
        gpu_end_pass(pass);
        scene_end_frame(scene, run);
    }
}

static void material(Run *run) {
    enum { TEXTURES = 64, MESHES = 61, PIPELINES = 7, DRAWS_PER_PIPELINE = 50 };
    DrawShader shader = textured_shader;
    shader.vertex_parameters = "@location(0) mesh: vec4u,";
    Scene *scene = scene_new("uuts", shader);
    WGPURenderPipeline pipelines[PIPELINES];
    for (uint32_t i = 0; i < PIPELINES; i++) {
        char extra[32];
        snprintf(extra, sizeof extra, "mesh + %u", i);
        shader.vertex_extra = extra;
        pipelines[i] = render_pipeline_keep(draw_pipeline_create(scene->pipeline_layout, shader));
    }
    WGPUTextureView views[TEXTURES];
    for (uint32_t i = 0; i < TEXTURES; i++) views[i] = painted_view_new(item_make(i, 1));
    WGPUSampler sampler = sampler_keep(sampler_create(32));
    WGPUBuffer *meshes = item_buffers_new(WGPUBufferUsage_Vertex, MESHES, 2);
    WGPUBuffer *items = item_buffers_new(WGPUBufferUsage_Uniform, run->size, 0);

    WGPUBindGroup *groups = scratch(run->size, sizeof *groups);
    for (uint32_t i = 0; i < run->size; i++) {
        void *resources[] = {items[i], scene->view_uniform, views[i % TEXTURES], sampler};
        groups[i] = group_keep(group_create(scene->layout, "uuts", resources));
        uint32_t tint = i / DRAWS_PER_PIPELINE % PIPELINES;
        Item item = item_make(i, 0), texel = item_make(i % TEXTURES, 1);
        Item extras[] = {item_make(i % MESHES, 2), {0, {tint, tint, tint}}};
        image_draw(&scene->expected, item, extras, 2);
        image_draw(&scene->expected, (Item){.pixel = item.pixel}, &texel, 1);
    }
    while (run_next_frame(run)) {
        WGPURenderPassEncoder pass = scene_begin_frame(scene, run->frame);
        for (uint32_t i = 0; i < run->size; i++) {
            if (i % DRAWS_PER_PIPELINE == 0)
                wgpuRenderPassEncoderSetPipeline(pass,
                                                 pipelines[i / DRAWS_PER_PIPELINE % PIPELINES]);
            wgpuRenderPassEncoderSetVertexBuffer(pass, 0, meshes[i % MESHES], 0, sizeof(Item));
            pass_draw_group(pass, groups[i]);
        }
        gpu_end_pass(pass);
        scene_end_frame(scene, run);
    }
}

enum { REPEATING, CHANGING };

static void churn(Run *run) {
    Scene *scene = scene_new("uu", (DrawShader){0});
    // With a different shared buffer, no group equals one of the frame before.
    WGPUBuffer shared[] = {scene->view_uniform, view_uniform_new()};
    WGPUBuffer *items = item_buffers_new(WGPUBufferUsage_Uniform, run->size, 0);
    image_expect(&scene->expected, run->size, 0);
    while (run_next_frame(run)) {
        if (run->variant == CHANGING) scene->view_uniform = shared[run->frame % 2];
        WGPURenderPassEncoder pass = scene_begin_frame(scene, run->frame);
        for (uint32_t i = 0; i < run->size; i++) {
            WGPUBindGroup group = scene_create_group(scene, items[i]);
            pass_draw_group(pass, group);
            wgpuBindGroupRelease(group);
        }
        gpu_end_pass(pass);
        scene_end_frame(scene, run);
    }
}

static void update(Run *run) {
    Scene *scene = scene_new("uu", (DrawShader){0});
    WGPUBuffer *buffers = item_buffers_new(WGPUBufferUsage_Uniform, run->size, 0);
    WGPUBindGroup *groups = scene_groups_new(scene, buffers, run->size);
    Item *items = scratch(run->size, sizeof *items);
    while (run_next_frame(run)) {
        for (uint32_t i = 0; i < run->size; i++) items[i] = item_make(i, run->frame);
        image_expect(&scene->expected, run->size, run->frame);
        run_restart_clock(run);
        for (uint32_t i = 0; i < run->size; i++)
            wgpuQueueWriteBuffer(gpu.queue, buffers[i], 0, &items[i], sizeof *items);
        scene_draw_frame(scene, run, groups, run->size);
    }
}

enum { FANOUT, CHAIN };

// A fanout has an output for each dispatch and one input. A chain passes between two buffers.
static void dispatches(Run *run) {
    bool is_chain = run->variant == CHAIN;
    uint32_t group_count = is_chain ? 2 : run->size, buffer_count = is_chain ? 2 : run->size + 1;
    WGPUBindGroupLayout layout = layout_new("rw", WGPUShaderStage_Compute);
    WGPUComputePipeline pipeline = compute_pipeline_keep(
        compute_pipeline_create(pipeline_layout_new(&layout, 1), step_shader, "main"));
    WGPUBuffer readback = buffer_new(WGPUBufferUsage_MapRead, NULL, buffer_count * 4);

    uint32_t *values = scratch(buffer_count, sizeof *values);
    WGPUBuffer *buffers = scratch(buffer_count, sizeof *buffers);
    for (uint32_t i = 0; i < buffer_count; i++) {
        values[i] = hash(i);
        buffers[i] = buffer_new(WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, &values[i], 4);
    }
    WGPUBindGroup *groups = scratch(group_count, sizeof *groups);
    for (uint32_t i = 0; i < group_count; i++) {
        void *resources[] = {buffers[is_chain ? 1 - i : run->size], buffers[i]};
        groups[i] = group_keep(group_create(layout, "rw", resources));
    }

    uint32_t last = (run->size - 1) % group_count;
    while (run_next_frame(run)) {
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        WGPUComputePassEncoder pass = compute_begin(encoder, pipeline);
        for (uint32_t i = 0; i < run->size; i++)
            compute_dispatch(pass, groups[is_chain ? i % 2 : i], 1, 1);
        compute_end(pass);
        uint32_t actual = frame_read_word(run, encoder, buffers[last], 0, readback);
        steps_expect(values, run->size, is_chain);
        expect_equal(actual, values[last], "the last output");
    }

    // Outputs build on their old values, so this checks every dispatch of every frame.
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    for (uint32_t i = 0; i < buffer_count; i++)
        wgpuCommandEncoderCopyBufferToBuffer(encoder, buffers[i], 0, readback, i * 4, 4);
    gpu_submit(&gpu, encoder);
    uint32_t *actual = scratch(buffer_count, sizeof *actual);
    gpu_read_mappable(&gpu, readback, actual, buffer_count * 4);
    for (uint32_t i = 0; i < buffer_count; i++) expect_equal(actual[i], values[i], "an output");
}

static void submits(Run *run) {
    Scene *scene = scene_new("uu", (DrawShader){0});
    WGPUBuffer *items = item_buffers_new(WGPUBufferUsage_Uniform, run->size, 0);
    WGPUBindGroup *groups = scene_groups_new(scene, items, run->size);
    image_expect(&scene->expected, run->size, 0);
    while (run_next_frame(run)) {
        for (uint32_t i = 0; i < run->size; i++) {
            if (i) gpu_submit(&gpu, scene->encoder);
            WGPURenderPassEncoder pass = scene_begin_frame(scene, i ? 0 : run->frame);
            pass_draw_group(pass, groups[i]);
            gpu_end_pass(pass);
        }
        scene_end_frame(scene, run);
    }
}

// The device was made before any workload. One draw shows that it works.
static void startup(Run *run) {
    rebind(run);
    run_report(run, startup_nanoseconds, "ns");
}

const Workload binding_workloads[] = {
    {"rebind", "binding", rebind, .sizes = {10000}},
    {"offsets", "binding", offsets, .sizes = {10000}},
    {"material", "binding", material, .sizes = {10000}},
    {"churn", "binding", churn, .sizes = {10000}},
    {"churn-changing", "binding", churn, .sizes = {10000}, .variant = CHANGING},
    {"update", "binding", update, .sizes = {10000}},
    {"fanout", "binding", dispatches, .sizes = {2000}, .variant = FANOUT},
    {"chain", "binding", dispatches, .sizes = {2000}, .variant = CHAIN},
    {"submits", "binding", submits, .sizes = {200}},
    {"roundtrip", "binding", rebind, .sizes = {1}},
    {"startup", "creation", startup, .sizes = {1}},
    {0},
};
