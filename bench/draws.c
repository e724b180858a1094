// Other ways to draw: by kind of draw, shape of group, scale and number of threads.
#include "scene.h"

#include <pthread.h>
#include <stdio.h>

// Larger frames go round these groups again, since drivers bound the number of descriptor sets.
enum { GROUP_LIMIT = 10000 };

typedef struct {
    Scene *scene;
    WGPUBindGroup *groups;
} Draws;

static Draws draws_new(uint32_t count) {
    uint32_t group_count = count < GROUP_LIMIT ? count : GROUP_LIMIT;
    Scene *scene = scene_new("uu", (DrawShader){0});
    WGPUBuffer *items = item_buffers_new(WGPUBufferUsage_Uniform, group_count, 0);
    WGPUBindGroup *distinct = scene_groups_new(scene, items, group_count);
    WGPUBindGroup *groups = scratch(count, sizeof *groups);
    for (uint32_t i = 0; i < count; i++) {
        groups[i] = distinct[i % group_count];
        image_draw(&scene->expected, item_make(i % group_count, 0), NULL, 0);
    }
    return (Draws){scene, groups};
}

static void scale(Run *run) {
    Draws draws = draws_new(run->size);
    while (run_next_frame(run)) scene_draw_frame(draws.scene, run, draws.groups, run->size);
}

static void idle_objects(Run *run) {
    enum { DRAW_COUNT = 1000 };
    Draws draws = draws_new(DRAW_COUNT);
    for (uint32_t i = 0; i < run->size; i++) {
        WGPUBuffer buffer = buffer_new(WGPUBufferUsage_Uniform, NULL, sizeof(Item));
        if (i % 4 == 0) group_keep(scene_create_group(draws.scene, buffer));
    }
    run->operations = DRAW_COUNT;
    while (run_next_frame(run)) scene_draw_frame(draws.scene, run, draws.groups, DRAW_COUNT);
}

enum { INDEXED, INDIRECT };

static void sourced(Run *run) {
    Draws draws = draws_new(run->size);
    const uint16_t indices[4] = {0, 1, 2};
    WGPUBuffer index_buffer = buffer_new(WGPUBufferUsage_Index, indices, sizeof indices);
    uint32_t(*arguments)[5] = scratch(run->size, sizeof *arguments);
    for (uint32_t i = 0; i < run->size; i++) arguments[i][0] = 3, arguments[i][1] = 1;
    WGPUBuffer indirect =
        buffer_new(WGPUBufferUsage_Indirect, arguments, run->size * sizeof *arguments);
    while (run_next_frame(run)) {
        WGPURenderPassEncoder pass = scene_begin_frame(draws.scene, run->frame);
        wgpuRenderPassEncoderSetIndexBuffer(pass, index_buffer, WGPUIndexFormat_Uint16, 0,
                                            sizeof indices);
        for (uint32_t i = 0; i < run->size; i++) {
            wgpuRenderPassEncoderSetBindGroup(pass, 0, draws.groups[i], 0, NULL);
            if (run->variant == INDIRECT)
                wgpuRenderPassEncoderDrawIndexedIndirect(pass, indirect, i * sizeof *arguments);
            else
                wgpuRenderPassEncoderDrawIndexed(pass, 3, 1, 0, 0, 0);
        }
        gpu_end_pass(pass);
        scene_end_frame(draws.scene, run);
    }
}

static void bundled(Run *run) {
    Draws draws = draws_new(run->size);
    WGPUTextureFormat format = WGPUTextureFormat_RGBA8Unorm;
    WGPURenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(
        gpu.device, &(WGPURenderBundleEncoderDescriptor){
                        .colorFormatCount = 1, .colorFormats = &format, .sampleCount = 1});
    wgpuRenderBundleEncoderSetPipeline(encoder, draws.scene->pipeline);
    for (uint32_t i = 0; i < run->size; i++) {
        wgpuRenderBundleEncoderSetBindGroup(encoder, 0, draws.groups[i], 0, NULL);
        wgpuRenderBundleEncoderDraw(encoder, 3, 1, 0, 0);
    }
    WGPURenderBundle bundle = bundle_keep(wgpuRenderBundleEncoderFinish(encoder, NULL));
    wgpuRenderBundleEncoderRelease(encoder);
    while (run_next_frame(run)) {
        WGPURenderPassEncoder pass = scene_begin_frame(draws.scene, run->frame);
        wgpuRenderPassEncoderExecuteBundles(pass, 1, &bundle);
        gpu_end_pass(pass);
        scene_end_frame(draws.scene, run);
    }
}

static void pass_add(WGPUCommandEncoder encoder, Draws draws, uint32_t first, uint32_t end) {
    WGPURenderPassEncoder pass = gpu_begin_pass(encoder, draws.scene->view, NULL);
    wgpuRenderPassEncoderSetPipeline(pass, draws.scene->pipeline);
    for (uint32_t i = first; i < end; i++) pass_draw_group(pass, draws.groups[i]);
    gpu_end_pass(pass);
}

static void passes(Run *run) {
    Draws draws = draws_new(run->size);
    while (run_next_frame(run)) {
        gpu_end_pass(scene_begin_frame(draws.scene, run->frame));
        for (uint32_t i = 0; i < run->size; i++) pass_add(draws.scene->encoder, draws, i, i + 1);
        scene_end_frame(draws.scene, run);
    }
}

static void large_groups(Run *run) {
    enum { EXTRAS = 14, POOL = 97 };
    static const char kinds[] = "uuuuuuuuuuuurrrr";
    char declarations[1024], sum[256];
    for (int i = 0, declared = 0, summed = 0; i < EXTRAS; i++) {
        declared += sprintf(declarations + declared, "@group(0) @binding(%d) var<%s> e%d: vec4u;\n",
                            i + 2, kinds[i + 2] == 'u' ? "uniform" : "storage", i);
        summed += sprintf(sum + summed, "%se%d", i ? " + " : "", i);
    }
    Scene *scene = scene_new(kinds, (DrawShader){declarations, .vertex_extra = sum});
    WGPUBuffer *items = item_buffers_new(WGPUBufferUsage_Uniform, run->size, 0);
    WGPUBuffer *pool = item_buffers_new(WGPUBufferUsage_Uniform | WGPUBufferUsage_Storage, POOL, 1);
    WGPUBindGroup *groups = scratch(run->size, sizeof *groups);
    for (uint32_t i = 0; i < run->size; i++) {
        void *resources[2 + EXTRAS] = {items[i], scene->view_uniform};
        Item extras[EXTRAS];
        for (uint32_t extra = 0; extra < EXTRAS; extra++) {
            uint32_t choice = hash(i * EXTRAS + extra) % POOL;
            resources[2 + extra] = pool[choice];
            extras[extra] = item_make(choice, 1);
        }
        groups[i] = group_keep(group_create(scene->layout, kinds, resources));
        image_draw(&scene->expected, item_make(i, 0), extras, EXTRAS);
    }
    while (run_next_frame(run)) scene_draw_frame(scene, run, groups, run->size);
}

static void four_groups(Run *run) {
    enum { SLOW_GROUPS = 3, POOL = 97 };
    static const uint32_t periods[SLOW_GROUPS] = {4, 32, 1024};
    Draws draws = draws_new(run->size);
    Scene *scene = draws.scene;
    WGPUBindGroupLayout slow = layout_new("u", WGPUShaderStage_Vertex);
    WGPUBindGroupLayout layouts[] = {scene->layout, slow, slow, slow};
    DrawShader shader = {"@group(1) @binding(0) var<uniform> mesh: vec4u;\n"
                         "@group(2) @binding(0) var<uniform> material: vec4u;\n"
                         "@group(3) @binding(0) var<uniform> light: vec4u;\n",
                         .vertex_extra = "mesh + material + light"};
    scene->pipeline =
        render_pipeline_keep(draw_pipeline_create(pipeline_layout_new(layouts, 4), shader));
    WGPUBuffer *buffers = item_buffers_new(WGPUBufferUsage_Uniform, POOL, 1);
    WGPUBindGroup pool[POOL];
    for (uint32_t i = 0; i < POOL; i++)
        pool[i] = group_keep(group_create(slow, "u", (void *[]){buffers[i]}));
    for (uint32_t i = 0; i < run->size; i++) {
        Item extras[SLOW_GROUPS];
        for (uint32_t k = 0; k < SLOW_GROUPS; k++) extras[k] = item_make(i / periods[k] % POOL, 1);
        Item blank = {.pixel = item_make(i % GROUP_LIMIT, 0).pixel};
        image_draw(&scene->expected, blank, extras, SLOW_GROUPS);
    }
    while (run_next_frame(run)) {
        WGPURenderPassEncoder pass = scene_begin_frame(scene, run->frame);
        for (uint32_t i = 0; i < run->size; i++) {
            for (uint32_t k = 0; k < SLOW_GROUPS && !(i & (periods[k] - 1)); k++)
                wgpuRenderPassEncoderSetBindGroup(pass, k + 1, pool[i / periods[k] % POOL], 0,
                                                  NULL);
            pass_draw_group(pass, draws.groups[i]);
        }
        gpu_end_pass(pass);
        scene_end_frame(scene, run);
    }
}

enum { THREAD_LIMIT = 8 };

// The threads last for the whole workload, and meet at the barrier before and after each frame.
typedef struct {
    Draws draws;
    uint32_t first, end;
    pthread_t thread;
    pthread_barrier_t *barrier;
    bool is_dismissed;
    WGPUCommandBuffer *commands;
} Worker;

static void worker_encode(Worker *worker) {
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    pass_add(encoder, worker->draws, worker->first, worker->end);
    *worker->commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuCommandEncoderRelease(encoder);
}

static void *worker_main(void *argument) {
    Worker *worker = argument;
    for (;;) {
        pthread_barrier_wait(worker->barrier);
        if (worker->is_dismissed) return NULL;
        worker_encode(worker);
        pthread_barrier_wait(worker->barrier);
    }
}

// The calling thread is worker 0.
static void threads(Run *run) {
    uint32_t count = run->variant;
    Draws draws = draws_new(run->size);
    WGPUCommandBuffer commands[1 + THREAD_LIMIT];
    Worker workers[THREAD_LIMIT];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, count);
    for (uint32_t i = 0; i < count; i++) {
        workers[i] = (Worker){draws, run->size * i / count, run->size * (i + 1) / count,
                              .barrier = &barrier, .commands = &commands[1 + i]};
        if (i && pthread_create(&workers[i].thread, NULL, worker_main, &workers[i]))
            fail("cannot start a thread");
    }
    while (run_next_frame(run)) {
        gpu_end_pass(scene_begin_frame(draws.scene, run->frame));
        commands[0] = wgpuCommandEncoderFinish(draws.scene->encoder, NULL);
        wgpuCommandEncoderRelease(draws.scene->encoder);
        pthread_barrier_wait(&barrier);
        worker_encode(&workers[0]);
        pthread_barrier_wait(&barrier);
        wgpuQueueSubmit(gpu.queue, 1 + count, commands);
        for (uint32_t i = 0; i <= count; i++) wgpuCommandBufferRelease(commands[i]);
        draws.scene->encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        scene_end_frame(draws.scene, run);
    }
    for (uint32_t i = 1; i < count; i++) workers[i].is_dismissed = true;
    pthread_barrier_wait(&barrier);
    for (uint32_t i = 1; i < count; i++) pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&barrier);
}

const Workload draw_workloads[] = {
    {"indexed", "wide", sourced, .sizes = {100, 10000}, .variant = INDEXED},
    {"indirect", "wide", sourced, .sizes = {100, 10000}, .variant = INDIRECT},
    {"bundled", "wide", bundled, .sizes = {100, 10000}},
    {"passes", "wide", passes, .sizes = {10, 1000}},
    {"large-groups", "wide", large_groups, .sizes = {100, 10000}},
    {"four-groups", "wide", four_groups, .sizes = {100, 10000}},
    {"threads-1", "wide", threads, .sizes = {1000, 40000}, .variant = 1},
    {"threads-4", "wide", threads, .sizes = {1000, 40000}, .variant = 4},
    {"threads-8", "wide", threads, .sizes = {1000, 40000}, .variant = THREAD_LIMIT},
    {"draws", "wide", scale, .sizes = {1000, 10000, 100000}},
    {"idle-objects", "wide", idle_objects, .sizes = {1000, 100000}},
    {0},
};
