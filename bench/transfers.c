// Moving bytes to and from the GPU. The size is in bytes, and a frame is one transfer.
// Each frame changes the last word and reads it back; the whole is compared at the end.
#include "scene.h"

#include <string.h>

static uint32_t *words_new(Run *run) {
    run->operations = 1;
    uint32_t *words = scratch(run->size / 4, 4);
    for (uint32_t i = 0; i < run->size / 4; i++) words[i] = hash(i);
    return words;
}

static void expect_same(const void *actual, const void *expected, size_t size) {
    if (memcmp(actual, expected, size)) fail("the bytes changed on the way");
}

enum { WRITE_BUFFER, MAPPED_AT_CREATION };

static void upload(Run *run) {
    uint32_t *words = words_new(run), last = run->size / 4 - 1;
    WGPUBuffer buffer =
        buffer_new(WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, NULL, run->size);
    WGPUBuffer readback = buffer_new(WGPUBufferUsage_MapRead, NULL, 4);
    while (run_next_frame(run)) {
        words[last] = run->frame;
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        if (run->variant == WRITE_BUFFER) {
            wgpuQueueWriteBuffer(gpu.queue, buffer, 0, words, run->size);
        } else {
            WGPUBufferDescriptor descriptor = {
                .usage = WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc,
                .size = run->size,
                .mappedAtCreation = true,
            };
            WGPUBuffer staging = wgpuDeviceCreateBuffer(gpu.device, &descriptor);
            memcpy(wgpuBufferGetMappedRange(staging, 0, run->size), words, run->size);
            wgpuBufferUnmap(staging);
            wgpuCommandEncoderCopyBufferToBuffer(encoder, staging, 0, buffer, 0, run->size);
            wgpuBufferRelease(staging);
        }
        expect_equal(frame_read_word(run, encoder, buffer, last * 4, readback), run->frame,
                     "the last word");
    }
    void *actual = scratch(run->size, 1);
    gpu_read_buffer(&gpu, buffer, actual, run->size);
    expect_same(actual, words, run->size);
}

static void download(Run *run) {
    uint32_t *words = words_new(run), last = run->size / 4 - 1;
    uint32_t *actual = scratch(run->size, 1);
    WGPUBuffer buffer =
        buffer_new(WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc, words, run->size);
    WGPUBuffer readback = buffer_new(WGPUBufferUsage_MapRead, NULL, run->size);
    while (run_next_frame(run)) {
        words[last] = run->frame;
        wgpuQueueWriteBuffer(gpu.queue, buffer, last * 4, &words[last], 4);
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, readback, 0, run->size);
        gpu_submit(&gpu, encoder);
        run_mark_submitted(run);
        gpu_read_mappable(&gpu, readback, actual, run->size);
        run_mark_read(run);
        expect_equal(actual[last], run->frame, "the last word");
    }
    expect_same(actual, words, run->size);
}

static void write_texture(Run *run) {
    uint32_t width = 64;
    while (width * width * 16 <= run->size) width *= 2;
    uint32_t height = run->size / 4 / width, size = width * height * 4;
    uint32_t *words = words_new(run), actual;
    WGPUTextureUsage usage =
        WGPUTextureUsage_TextureBinding | WGPUTextureUsage_CopyDst | WGPUTextureUsage_CopySrc;
    WGPUTexture texture = texture_keep(gpu_create_texture(&gpu, usage, width, height));
    WGPUTexelCopyTextureInfo whole = {.texture = texture, .aspect = WGPUTextureAspect_All};
    WGPUTexelCopyTextureInfo corner = whole;
    corner.origin = (WGPUOrigin3D){width - 1, height - 1, 0};
    WGPUTexelCopyBufferInfo readback = {
        .layout = {.bytesPerRow = width * 4, .rowsPerImage = height},
        .buffer = buffer_new(WGPUBufferUsage_MapRead, NULL, 4),
    };
    while (run_next_frame(run)) {
        words[width * height - 1] = run->frame;
        wgpuQueueWriteTexture(gpu.queue, &whole, words, size, &readback.layout,
                              &(WGPUExtent3D){width, height, 1});
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
        wgpuCommandEncoderCopyTextureToBuffer(encoder, &corner, &readback,
                                              &(WGPUExtent3D){1, 1, 1});
        gpu_submit(&gpu, encoder);
        run_mark_submitted(run);
        gpu_read_mappable(&gpu, readback.buffer, &actual, sizeof actual);
        run_mark_read(run);
        expect_equal(actual, run->frame, "the last texel");
    }
    void *texels = scratch(size, 1);
    gpu_read_texture(&gpu, texture, texels);
    expect_same(texels, words, size);
}

const Workload transfer_workloads[] = {
    {"write-buffer", "wide", upload, .sizes = {64 << 10, 64 << 20}, .variant = WRITE_BUFFER},
    {"mapped-upload", "wide", upload, .sizes = {64 << 10, 64 << 20}, .variant = MAPPED_AT_CREATION},
    {"readback", "wide", download, .sizes = {64 << 10, 64 << 20}},
    {"write-texture", "wide", write_texture, .sizes = {64 << 10, 16 << 20}},
    {0},
};
