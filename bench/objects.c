// What objects cost to create and destroy, and to keep in memory.
#include "scene.h"

#include <stdio.h>
#include <unistd.h>

typedef enum {
    BUFFERS,
    TEXTURES,
    VIEWS,
    DISTINCT_VIEWS,
    SAMPLERS,
    LAYOUTS,
    BUFFERS_NOT_RELEASED
} Kind;

// One of each kind, from which a draw is made.
typedef struct {
    WGPUBuffer buffer;
    WGPUTexture texture;
    WGPUSampler sampler;
    WGPUBindGroupLayout layout;
} Parts;

enum { LAYERS = 256 };

static WGPUTexture layers_new(void) {
    WGPUTextureDescriptor descriptor = {
        .usage = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst,
        .dimension = WGPUTextureDimension_2D,
        .size = {4, 4, LAYERS},
        .format = WGPUTextureFormat_RGBA8Unorm,
        .mipLevelCount = 1,
        .sampleCount = 1,
    };
    return texture_keep(wgpuDeviceCreateTexture(gpu.device, &descriptor));
}

// The first half of the layers give the start of a range, and the rest its length.
static WGPUTextureView layers_view_create(WGPUTexture texture, uint32_t index) {
    WGPUTextureViewDescriptor descriptor = {
        .format = WGPUTextureFormat_RGBA8Unorm,
        .dimension = index ? WGPUTextureViewDimension_2DArray : WGPUTextureViewDimension_2D,
        .mipLevelCount = 1,
        .baseArrayLayer = index % (LAYERS / 2),
        .arrayLayerCount = 1 + index / (LAYERS / 2) % (LAYERS / 2),
        .aspect = WGPUTextureAspect_All,
    };
    return wgpuTextureCreateView(texture, &descriptor);
}

// Samplers and layouts all differ, since implementations share equal ones. Object 0 fits Parts.
static void *object_create(Kind kind, uint32_t index, const Parts *parts) {
    WGPUTextureUsage sampled = WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst;
    switch (kind) {
    case TEXTURES: return gpu_create_texture(&gpu, sampled, 64, 64);
    case VIEWS: return wgpuTextureCreateView(parts->texture, NULL);
    case DISTINCT_VIEWS: return layers_view_create(parts->texture, index);
    case SAMPLERS: return sampler_create(1 + (float)index / 1024);
    case LAYOUTS: return layout_create("uuts", WGPUShaderStage_Vertex, index % 997);
    default: return gpu_create_buffer(&gpu, WGPUBufferUsage_Uniform, NULL, sizeof(Item));
    }
}

static void (*const releases[])(void *object) = {
    [BUFFERS] = buffer_release,
    [TEXTURES] = texture_release,
    [VIEWS] = view_release,
    [SAMPLERS] = sampler_release,
    [DISTINCT_VIEWS] = view_release,
    [LAYOUTS] = layout_release,
    [BUFFERS_NOT_RELEASED] = buffer_release,
};

// Draws with `object` in place of the part of its kind. The frame is not timed.
static void object_check(Scene *scene, Parts parts, Kind kind, void *object, uint32_t frame) {
    if (kind == BUFFERS || kind == BUFFERS_NOT_RELEASED) parts.buffer = object;
    if (kind == TEXTURES) parts.texture = object;
    if (kind == SAMPLERS) parts.sampler = object;
    if (kind == LAYOUTS) parts.layout = object;
    bool is_view = kind == VIEWS || kind == DISTINCT_VIEWS;
    WGPUTextureView view = is_view ? object : wgpuTextureCreateView(parts.texture, NULL);

    Item item = item_make(frame, 0), texel = item_make(frame, 1);
    wgpuQueueWriteBuffer(gpu.queue, parts.buffer, 0, &item, sizeof item);
    texture_paint(parts.texture, texel);
    void *resources[] = {parts.buffer, scene->view_uniform, view, parts.sampler};
    WGPUBindGroup group = group_create(parts.layout, "uuts", resources);
    scene->expected = (Image){0};
    image_draw(&scene->expected, item, &texel, 1);
    scene_draw_frame(scene, &(Run){.frame = frame}, &group, 1);
    wgpuBindGroupRelease(group);
    if (!is_view) wgpuTextureViewRelease(view);
}

// A frame ends with a round trip, so that destruction which waits for the queue is counted.
static void lifetimes(Run *run) {
    Kind kind = run->variant;
    Scene *scene = scene_new("uuts", textured_shader);
    Parts parts = {.layout = scene->layout};
    parts.buffer = buffer_keep(object_create(BUFFERS, 0, NULL));
    parts.texture =
        kind == DISTINCT_VIEWS ? layers_new() : texture_keep(object_create(TEXTURES, 0, NULL));
    parts.sampler = sampler_keep(sampler_create(32));
    WGPUBuffer word = buffer_new(WGPUBufferUsage_CopySrc, &run->size, sizeof run->size);
    void **objects = scratch(run->size, sizeof *objects);
    while (run_next_frame(run)) {
        for (uint32_t i = 0; i < run->size; i++) objects[i] = object_create(kind, i, &parts);
        if (kind == BUFFERS_NOT_RELEASED) {
            run_mark_submitted(run);
            run_mark_read(run);
        }
        for (uint32_t i = 1; i < run->size; i++) releases[kind](objects[i]);
        if (kind != BUFFERS_NOT_RELEASED) {
            WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
            expect_equal(frame_read_word(run, encoder, word, 0, scene->readback), run->size,
                         "the copied word");
        }
        object_check(scene, parts, kind, objects[0], run->frame);
        releases[kind](objects[0]);
    }
}

static double resident_bytes(void) {
    FILE *file = fopen("/proc/self/statm", "r");
    double pages;
    if (!file || fscanf(file, "%*f %lf", &pages) != 1) fail("cannot read /proc/self/statm");
    fclose(file);
    return pages * (double)sysconf(_SC_PAGESIZE);
}

// Enough frames for deferred destruction to happen.
static double resident_bytes_at_rest(Scene *scene, WGPUBindGroup first_group) {
    image_expect(&scene->expected, 1, 0);
    for (uint32_t frame = 1; frame <= 10; frame++)
        scene_draw_frame(scene, &(Run){.frame = frame}, &first_group, 1);
    return resident_bytes();
}

enum { PER_BUFFER, PER_GROUP, AFTER_BURST };

// Every buffer is written and every group drawn, in case an implementation allocates late. Small
// batches keep command memory out of the figure.
static void memory(Run *run) {
    enum { BATCH = 100, REST_STEPS = 6, REST_STEP_MICROSECONDS = 250000 };
    Scene *scene = scene_new("uu", (DrawShader){0});
    // One batch comes first, so that what is set up only once is not counted.
    WGPUBindGroup first =
        *scene_groups_new(scene, item_buffers_new(WGPUBufferUsage_Uniform, BATCH, 0), 1);
    WGPUBuffer *buffers = scratch(run->size, sizeof *buffers);
    WGPUBindGroup *groups = scratch(run->size, sizeof *groups);
    double at_start = resident_bytes_at_rest(scene, first);

    for (uint32_t i = 0; i < run->size; i++) {
        Item item = item_make(i % BATCH, 0);
        buffers[i] = gpu_create_buffer(&gpu, WGPUBufferUsage_Uniform, &item, sizeof item);
        if (i % BATCH == 0) scene_draw_frame(scene, &(Run){.frame = 1}, &first, 1);
    }
    double with_buffers = resident_bytes_at_rest(scene, first);

    for (uint32_t i = 0; i < run->size; i++) groups[i] = scene_create_group(scene, buffers[i]);
    for (uint32_t i = 0; i < run->size; i += BATCH) {
        uint32_t count = run->size - i < BATCH ? run->size - i : BATCH;
        image_expect(&scene->expected, count, 0);
        scene_draw_frame(scene, &(Run){.frame = 1}, groups + i, count);
    }
    double with_groups = resident_bytes_at_rest(scene, first);

    for (uint32_t i = 0; i < run->size; i++) {
        wgpuBindGroupRelease(groups[i]);
        wgpuBufferRelease(buffers[i]);
    }
    // Implementations may keep what they could reuse for a moment.
    for (int i = 0; run->variant == AFTER_BURST && i < REST_STEPS; i++) {
        resident_bytes_at_rest(scene, first);
        usleep(REST_STEP_MICROSECONDS);
    }
    const double figures[] = {
        [PER_BUFFER] = (with_buffers - at_start) / run->size,
        [PER_GROUP] = (with_groups - with_buffers) / run->size,
        [AFTER_BURST] = resident_bytes_at_rest(scene, first) - at_start,
    };
    run_report(run, figures[run->variant], "bytes");
}

const Workload object_workloads[] = {
    {"create-buffer", "creation", lifetimes, .sizes = {10000}, .variant = BUFFERS_NOT_RELEASED},
    {"buffers", "wide", lifetimes, .sizes = {100, 10000}, .variant = BUFFERS},
    {"textures", "wide", lifetimes, .sizes = {10, 1000}, .variant = TEXTURES},
    {"views", "wide", lifetimes, .sizes = {100, 10000}, .variant = VIEWS},
    {"views-distinct", "wide", lifetimes, .sizes = {100, 10000}, .variant = DISTINCT_VIEWS},
    {"samplers", "wide", lifetimes, .sizes = {100, 2000}, .variant = SAMPLERS},
    {"layouts", "wide", lifetimes, .sizes = {30, 900}, .variant = LAYOUTS},
    {"memory-buffer", "wide", memory, {2000, 20000}, PER_BUFFER, .needs_own_process = true},
    {"memory-group", "wide", memory, {2000, 20000}, PER_GROUP, .needs_own_process = true},
    {"memory-at-rest", "wide", memory, {2000, 20000}, AFTER_BURST, .needs_own_process = true},
    {0},
};
