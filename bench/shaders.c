// The compiler: how fast it checks WGSL, how soon a pipeline draws, and how fast its code runs.
#include "scene.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Compiling

enum { STAMP_SIZE = 16 };

// Leaves room at the end for a comment that differs in each frame, which defeats caches.
static char *source_load(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(file), &status)) fail("cannot open %s", path);
    char *source = scratch(status.st_size + STAMP_SIZE, 1);
    *length = fread(source, 1, status.st_size, file);
    if (ferror(file)) fail("cannot read %s", path);
    fclose(file);
    return source;
}

// An operation is a byte. A shader that is refused ends the run, with its path as the label.
static void shader_modules(Run *run) {
    size_t count = 0;
    while (shader_paths[count]) count++;
    if (!count) fail("name the shader files after --");
    char **sources = scratch(count, sizeof *sources);
    size_t *lengths = scratch(count, sizeof *lengths);
    run->operations = 0;
    for (size_t i = 0; i < count; i++) {
        sources[i] = source_load(shader_paths[i], &lengths[i]);
        run->operations += lengths[i];
    }
    while (run_next_frame(run)) {
        for (size_t i = 0; i < count; i++) {
            int added = snprintf(sources[i] + lengths[i], STAMP_SIZE, "\n// %u\n", run->frame);
            WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                           .code = {sources[i], lengths[i] + added}};
            WGPUShaderModuleDescriptor descriptor = {&source.chain, STRING(shader_paths[i])};
            wgpuShaderModuleRelease(wgpuDeviceCreateShaderModule(gpu.device, &descriptor));
        }
        run_mark_submitted(run);
        run_mark_read(run);
    }
}

// Writes a function of `size` statements that no earlier frame had, and returns scramble(seed).
static uint32_t scramble_write(char *text, const Run *run, uint32_t seed) {
    text += sprintf(text, "fn scramble(seed: u32) -> u32 {\n    var x = seed;\n");
    for (uint32_t i = 0; i < run->size; i++) {
        uint32_t factor = hash((run->size * FRAME_LIMIT + run->frame) * 1009 + i) | 1;
        text += sprintf(text, "    x = (x ^ (x >> 13)) * %uu + %u;\n", factor, i + 1);
        seed = (seed ^ (seed >> 13)) * factor + i + 1;
    }
    sprintf(text, "    return x;\n}\n");
    return seed;
}

static char *scramble_text_new(Run *run) {
    run->operations = 1;
    return scratch(run->size + 8, 64);
}

static void render_pipelines(Run *run) {
    Scene *scene = scene_new("uu", (DrawShader){0});
    WGPUBindGroup *group =
        scene_groups_new(scene, item_buffers_new(WGPUBufferUsage_Uniform, 1, 0), 1);
    char *text = scramble_text_new(run);
    Item item = item_make(0, 0);
    while (run_next_frame(run)) {
        uint32_t result = scramble_write(text, run, item.color[0]) >> 29;
        scene->expected = (Image){0};
        image_draw(&scene->expected, item, &(Item){0, {result, result, result}}, 1);
        run_restart_clock(run);
        DrawShader shader = {text, .vertex_extra = "vec4u(scramble(item.y) >> 29)"};
        scene->pipeline = draw_pipeline_create(scene->pipeline_layout, shader);
        scene_draw_frame(scene, run, group, 1);
        wgpuRenderPipelineRelease(scene->pipeline);
    }
}

static WGPUBuffer storage_new(const void *contents, size_t size) {
    return buffer_new(WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, contents, size);
}

static void compute_pipelines(Run *run) {
    static const char entry_point[] =
        "@group(0) @binding(0) var<storage, read_write> value: u32;\n"
        "@compute @workgroup_size(1) fn main() { value = scramble(value); }\n";
    WGPUBindGroupLayout layout = layout_new("w", WGPUShaderStage_Compute);
    WGPUPipelineLayout pipeline_layout = pipeline_layout_new(&layout, 1);
    uint32_t value = 1;
    WGPUBuffer buffer = storage_new(&value, sizeof value);
    WGPUBuffer readback = buffer_new(WGPUBufferUsage_MapRead, NULL, sizeof value);
    WGPUBindGroup group = group_keep(group_create(layout, "w", (void *[]){buffer}));
    char *text = scramble_text_new(run);
    while (run_next_frame(run)) {
        value = scramble_write(stpcpy(text, entry_point), run, value);
        run_restart_clock(run);
        WGPUComputePipeline pipeline = compute_pipeline_create(pipeline_layout, text, "main");
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        WGPUComputePassEncoder pass = compute_begin(encoder, pipeline);
        compute_dispatch(pass, group, 1, 1);
        compute_end(pass);
        expect_equal(frame_read_word(run, encoder, buffer, 0, readback), value, "the result");
        wgpuComputePipelineRelease(pipeline);
    }
}

// Running. A frame repeats its job, so that the GPU's time outweighs the round trip.

enum { REPEATS = 4 };

// `file` is in bench/shaders, which the Node workloads read too.
static const char *shader_load(const char *file) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", SHADER_FOLDER, file);
    return source_load(path, &(size_t){0});
}

// The entries are small whole numbers, so the product is exact.
static void matrix_product(Run *run) {
    uint32_t side = (run->size + 15) / 16 * 16, count = side * side;
    float *left = scratch(count, 4), *right = scratch(count, 4), *product = scratch(count, 4);
    for (uint32_t i = 0; i < count; i++) left[i] = hash(i) % 8, right[i] = hash(~i) % 8;
    WGPUBindGroupLayout layout = layout_new("rrw", WGPUShaderStage_Compute);
    WGPUComputePipeline pipeline = compute_pipeline_keep(compute_pipeline_create(
        pipeline_layout_new(&layout, 1), shader_load("matrix-product.wgsl"), "main"));
    WGPUBuffer output = storage_new(NULL, count * 4);
    void *resources[] = {storage_new(left, count * 4), storage_new(right, count * 4), output};
    WGPUBindGroup group = group_keep(group_create(layout, "rrw", resources));
    WGPUBuffer readback = buffer_new(WGPUBufferUsage_MapRead, NULL, 4);
    run->operations = REPEATS;
    while (run_next_frame(run)) {
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        WGPUComputePassEncoder pass = compute_begin(encoder, pipeline);
        for (int i = 0; i < REPEATS; i++) compute_dispatch(pass, group, side / 16, side / 16);
        compute_end(pass);
        frame_read_word(run, encoder, output, 0, readback);
    }
    // Row i of the product sums to row i of `left` times the row sums of `right`.
    gpu_read_buffer(&gpu, output, product, count * 4);
    uint32_t *row_sums = scratch(side, sizeof *row_sums);
    for (uint32_t i = 0; i < count; i++) row_sums[i / side] += (uint32_t)right[i];
    for (uint32_t row = 0; row < side; row++) {
        uint32_t actual = 0, expected = 0;
        for (uint32_t k = 0; k < side; k++) {
            actual += (uint32_t)product[row * side + k];
            expected += (uint32_t)left[row * side + k] * row_sums[k];
        }
        expect_equal(actual, expected, "the sum of a row");
    }
}

// In place, in three levels of 256: scans each level's tiles, then spreads the totals back down.
// Each frame starts from the same input, so that no checking between frames empties the caches.
static void prefix_sum(Run *run) {
    enum { LEVELS = 3 };
    uint32_t *values = scratch(run->size, 4), *actual = scratch(run->size, 4);
    for (uint32_t i = 0; i < run->size; i++) values[i] = hash(i);
    WGPUBindGroupLayout layout = layout_new("ww", WGPUShaderStage_Compute);
    WGPUPipelineLayout both = pipeline_layout_new(&layout, 1);
    const char *code = shader_load("prefix-sum.wgsl");
    WGPUComputePipeline scan = compute_pipeline_keep(compute_pipeline_create(both, code, "scan"));
    WGPUComputePipeline spread =
        compute_pipeline_keep(compute_pipeline_create(both, code, "spread"));
    WGPUBuffer readback = buffer_new(WGPUBufferUsage_MapRead, NULL, 4);
    WGPUBuffer input = storage_new(values, run->size * 4);
    void *levels[LEVELS + 1] = {storage_new(values, run->size * 4)};
    WGPUBindGroup groups[LEVELS];
    uint32_t tiles[LEVELS];
    for (uint32_t i = 0; i < LEVELS; i++) {
        tiles[i] = ((i ? tiles[i - 1] : run->size) + 255) / 256;
        levels[i + 1] = storage_new(NULL, tiles[i] * 4);
        groups[i] = group_keep(group_create(layout, "ww", &levels[i]));
    }
    for (int repeat = 0; repeat < REPEATS; repeat++)
        for (uint32_t i = 1; i < run->size; i++) values[i] += values[i - 1];
    run->operations = REPEATS;
    while (run_next_frame(run)) {
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        wgpuCommandEncoderCopyBufferToBuffer(encoder, input, 0, levels[0], 0, run->size * 4);
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            WGPUComputePassEncoder pass = compute_begin(encoder, scan);
            for (int i = 0; i < LEVELS; i++) compute_dispatch(pass, groups[i], tiles[i], 1);
            wgpuComputePassEncoderSetPipeline(pass, spread);
            for (int i = LEVELS - 2; i >= 0; i--) compute_dispatch(pass, groups[i], tiles[i], 1);
            compute_end(pass);
        }
        uint32_t last = frame_read_word(run, encoder, levels[0], (run->size - 1) * 4, readback);
        expect_equal(last, values[run->size - 1], "the last sum");
    }
    gpu_read_buffer(&gpu, levels[0], actual, run->size * 4);
    for (uint32_t i = 0; i < run->size; i++) expect_equal(actual[i], values[i], "a sum");
}

enum { LIGHTS = 64 };

static void lighting_check(const uint8_t *texel, float (*lights)[4], uint32_t x, uint32_t y) {
    double sum[2] = {0};
    for (int i = 0; i < LIGHTS; i++) {
        const float *light = lights[i];
        double diffuse = light[2] / hypot(hypot(light[0] - x - 0.5, light[1] - y - 0.5), light[2]);
        sum[0] += diffuse, sum[1] += pow(diffuse, light[3]);
    }
    for (int channel = 0; channel < 2; channel++)
        if (fabs(texel[channel] - sum[channel] / LIGHTS * 255) > 1.5)
            fail("pixel (%u, %u) has %d, not %.1f", x, y, texel[channel],
                 sum[channel] / LIGHTS * 255);
}

static void heavy_fragment(Run *run) {
    uint32_t side = (run->size + 63) / 64 * 64;
    float lights[LIGHTS][4];
    for (uint32_t i = 0; i < LIGHTS; i++)
        memcpy(lights[i], (float[]){hash(i) % side, hash(~i) % side, side * 0.5f, 2 + i % 7}, 16);
    WGPURenderPipeline pipeline =
        render_pipeline_keep(gpu_create_pipeline(&gpu, shader_load("heavy-fragment.wgsl"), NULL));
    WGPUBindGroup group = group_keep(
        group_create(layout_keep(wgpuRenderPipelineGetBindGroupLayout(pipeline, 0)), "u",
                     (void *[]){buffer_new(WGPUBufferUsage_Uniform, lights, sizeof lights)}));
    WGPUTextureUsage usage = WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc;
    WGPUTexture target = texture_keep(gpu_create_texture(&gpu, usage, side, side));
    WGPUTextureView view = view_keep(wgpuTextureCreateView(target, NULL));
    WGPUBuffer copy = buffer_new(WGPUBufferUsage_CopySrc, NULL, side * side * 4);
    WGPUBuffer readback = buffer_new(WGPUBufferUsage_MapRead, NULL, 4);
    run->operations = REPEATS;
    while (run_next_frame(run)) {
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            WGPURenderPassEncoder pass = gpu_begin_pass(encoder, view, &(WGPUColor){0});
            wgpuRenderPassEncoderSetPipeline(pass, pipeline);
            pass_draw_group(pass, group);
            gpu_end_pass(pass);
        }
        gpu_copy_texture(encoder, target, copy);
        uint32_t first = frame_read_word(run, encoder, copy, 0, readback);
        lighting_check((const uint8_t *)&first, lights, 0, 0);
    }
    uint8_t(*texels)[4] = scratch(side * side, 4);
    gpu_read_texture(&gpu, target, texels);
    for (uint32_t i = 0; i < side * side; i += 997)
        lighting_check(texels[i], lights, i % side, i / side);
}

const Workload shader_workloads[] = {
    {"shader-modules", "creation", shader_modules, .sizes = {1}},
    {"render-pipeline", "wide", render_pipelines, .sizes = {10, 300}},
    {"compute-pipeline", "wide", compute_pipelines, .sizes = {10, 300}},
    {"matrix-product", "wide", matrix_product, .sizes = {128, 1024}},
    {"prefix-sum", "wide", prefix_sum, .sizes = {1 << 16, 1 << 22}},
    {"heavy-fragment", "wide", heavy_fragment, .sizes = {256, 2048}},
    {0},
};
