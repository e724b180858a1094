// Writes, copies and lazy zeroing.
#include "harness.h"

#define RGBA WGPUTextureFormat_RGBA8Unorm
#define AT(image, level, ...) \
    (&(WGPUTexelCopyTextureInfo){.texture = (image), .mipLevel = (level), .origin = {__VA_ARGS__}})
#define SIZE(...) (&(WGPUExtent3D){__VA_ARGS__})

static WGPUTexture make_volume(WGPUTextureFormat format, WGPUTextureDimension dimension,
                               WGPUExtent3D size, uint32_t levels) {
    WGPUTextureDescriptor descriptor = WGPU_TEXTURE_DESCRIPTOR_INIT;
    descriptor.usage =
        WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst | WGPUTextureUsage_TextureBinding;
    descriptor.format = format;
    descriptor.dimension = dimension;
    descriptor.size = size;
    descriptor.mipLevelCount = levels;
    return keep(wgpuDeviceCreateTexture(device, &descriptor));
}

static uint32_t *counting_words(size_t count) {
    uint32_t *words = test_malloc(count * 4);
    for (size_t i = 0; i < count; i++) words[i] = (uint32_t)i + 1;
    return words;
}

// Rows are 256 bytes apart, and images `rows` rows.
static const uint32_t *read_region(const WGPUTexelCopyTextureInfo *source, const WGPUExtent3D *size,
                                   uint32_t rows) {
    WGPUBuffer buffer = make_buffer("", 0, 256 * rows * size->depthOrArrayLayers, NULL);
    WGPUCommandEncoder encoder = make_encoder();
    wgpuCommandEncoderCopyTextureToBuffer(encoder, source,
                                          &(WGPUTexelCopyBufferInfo){{0, 256, rows}, buffer}, size);
    submit(encoder);
    return read_buffer(buffer);
}

TEST(later_writes_win) {
    // A few writes are copied and many are scattered, while the GPU is busy with the buffer.
    for (uint32_t count = 3; count < 30000; count *= 20) {
        enum { WORDS = 4096 };
        uint32_t expected[WORDS] = {0}, data[700], random = count;
        WGPUBuffer buffer = make_buffer("", 0, sizeof expected, NULL);
        WGPUCommandEncoder encoder = make_encoder();
        wgpuCommandEncoderClearBuffer(encoder, buffer, 0, 4);
        wgpuCommandEncoderClearBuffer(encoder, make_buffer("", 0, 32 << 20, NULL), 0, 4);
        submit(encoder);
        for (uint32_t i = 1; i <= count; i++) {
            random = random * 1664525 + 1013904223;
            uint32_t length = i % 500 ? 1 + (random >> 8) % 20 : LENGTH(data);
            uint32_t first = (random >> 16) % (count < 10 ? 8 : WORDS - length);
            for (uint32_t j = 0; j < length; j++) expected[first + j] = data[j] = i << 12 | j;
            wgpuQueueWriteBuffer(queue, buffer, first * 4, data, length * 4);
        }
        assert_memory_equal(read_buffer(buffer), expected, sizeof expected);
    }
}

TEST(large_writes_arrive_whole) {
    enum { WIDTH = 2048, HEIGHT = 1100, SIZE = WIDTH * HEIGHT * 4 };
    uint32_t *words = counting_words(WIDTH * HEIGHT);
    WGPUTexture texture = make_texture(RGBA, 0, WIDTH, HEIGHT);
    wgpuQueueWriteTexture(queue, AT(texture, 0, 0), words, SIZE,
                          &(WGPUTexelCopyBufferLayout){0, WIDTH * 4, HEIGHT},
                          SIZE(WIDTH, HEIGHT, 1));
    WGPUBuffer buffer = make_buffer("", 0, SIZE, words);
    assert_int_equal(memcmp(read_texture(texture), words, SIZE), 0);
    assert_int_equal(memcmp(read_buffer(buffer), words, SIZE), 0);
    test_free(words);
}

TEST(large_ranges_go_through_mappings_whole) {
    enum { SIZE = (3 << 20) + 20 };
    uint32_t *words = counting_words(SIZE / 4), *actual = test_calloc(SIZE, 1);
    const WGPUBufferDescriptor descriptor = {
        .usage = WGPUBufferUsage_MapRead, .size = SIZE, .mappedAtCreation = true};
    WGPUBuffer buffer = keep(wgpuDeviceCreateBuffer(device, &descriptor));
    assert_int_equal(wgpuBufferWriteMappedRange(buffer, 0, words, SIZE), WGPUStatus_Success);
    assert_int_equal(wgpuBufferReadMappedRange(buffer, 0, actual, SIZE), WGPUStatus_Success);
    assert_int_equal(memcmp(actual, words, SIZE), 0);
    // The next one gets the same memory.
    wgpuBufferDestroy(buffer);
    buffer = keep(wgpuDeviceCreateBuffer(device, &descriptor));
    memset(actual, 0, SIZE);
    assert_int_equal(memcmp(wgpuBufferGetConstMappedRange(buffer, 0, SIZE), actual, SIZE), 0);
    test_free(words);
    test_free(actual);
}

// Threads share the packing, in parts that start in the middle of rows and images.
TEST(a_large_write_leaves_out_the_gaps_between_rows_and_images) {
    enum { WIDTH = 61, HEIGHT = 301, DEPTH = 70, ROW_WORDS = 67, IMAGE_ROWS = 305, SKIPPED = 3 };
    size_t count = SKIPPED + ROW_WORDS * IMAGE_ROWS * DEPTH;
    uint32_t *words = counting_words(count);
    const WGPUExtent3D size = {WIDTH, HEIGHT, DEPTH};
    WGPUTexture texture = make_volume(RGBA, WGPUTextureDimension_3D, size, 1);
    wgpuQueueWriteTexture(queue, AT(texture, 0, 0), words, count * 4,
                          &(WGPUTexelCopyBufferLayout){SKIPPED * 4, ROW_WORDS * 4, IMAGE_ROWS},
                          &size);
    const uint32_t *texels = read_region(AT(texture, 0, 0), &size, HEIGHT);
    for (uint32_t z = 0; z < DEPTH; z++)
        for (uint32_t y = 0; y < HEIGHT; y++)
            assert_memory_equal(texels + (z * HEIGHT + y) * 64,
                                words + SKIPPED + (z * IMAGE_ROWS + y) * ROW_WORDS, WIDTH * 4);
    test_free(words);
}

TEST(rows_may_be_two_gibibytes_apart) {
    const uint32_t stride = 1U << 31, rows[] = {11, 22};
    WGPULimits limits = WGPU_LIMITS_INIT;
    limits.maxBufferSize = stride + 256ULL;
    require_device(&(WGPUDeviceDescriptor){.requiredLimits = &limits});
    WGPUTexelCopyBufferInfo apart = {{0, stride, 2}, make_buffer("", 0, stride + 256ULL, NULL)};
    WGPUTexture from = make_texture(RGBA, 0, 1, 2), to = make_texture(RGBA, 0, 1, 2);
    WGPUBuffer second = make_buffer("", 0, 4, NULL);
    wgpuQueueWriteTexture(queue, AT(from, 0, 0), rows, 8, &(WGPUTexelCopyBufferLayout){0, 4, 2},
                          SIZE(1, 2, 1));
    WGPUCommandEncoder encoder = make_encoder();
    wgpuCommandEncoderCopyTextureToBuffer(encoder, AT(from, 0, 0), &apart, SIZE(1, 2, 1));
    wgpuCommandEncoderCopyBufferToTexture(encoder, &apart, AT(to, 0, 0), SIZE(1, 2, 1));
    wgpuCommandEncoderCopyBufferToBuffer(encoder, apart.buffer, stride, second, 0, 4);
    submit(encoder);
    assert_memory_equal(read_texture(to), rows, sizeof rows);
    expect_words(second, 22);
}

TEST(what_is_not_written_is_zero) {
    for (int round = 0; round < 2; round++) {
        // The second round gets the memory that the first has filled.
        WGPUBuffer buffer = make_buffer("", 0, 16, NULL);
        WGPUTexture texture = make_texture(RGBA, 0, 2, 2);
        const uint32_t ones[4] = {1, 1, 1, 1};
        wgpuQueueWriteBuffer(queue, buffer, 4, ones, 4);
        wgpuQueueWriteTexture(queue, AT(texture, 0, 1, 0, 0), ones, 4,
                              &(WGPUTexelCopyBufferLayout){0, 4, 1}, SIZE(1, 1, 1));
        expect_words(buffer, 0, 1, 0, 0);
        assert_memory_equal(read_texture(texture), ((uint32_t[]){0, 1, 0, 0}), 16);
        wgpuQueueWriteBuffer(queue, buffer, 0, ones, 16);
        wgpuQueueWriteTexture(queue, AT(texture, 0, 0), ones, 16,
                              &(WGPUTexelCopyBufferLayout){0, 8, 2}, SIZE(2, 2, 1));
        wgpuBufferDestroy(buffer);
        wgpuTextureDestroy(texture);
        await_queue();
    }
}

TEST(layers_and_slices) {
    uint32_t *words = counting_words(64);
    WGPUTexture array = make_volume(RGBA, WGPUTextureDimension_2D, (WGPUExtent3D){4, 4, 4}, 2);
    WGPUTexture volume = make_volume(RGBA, WGPUTextureDimension_3D, (WGPUExtent3D){2, 2, 4}, 1);
    // Rows of three words and images of three rows, from the second word.
    wgpuQueueWriteTexture(queue, AT(array, 1, 0, 0, 1), words, 256,
                          &(WGPUTexelCopyBufferLayout){4, 12, 3}, SIZE(2, 2, 2));
    WGPUCommandEncoder encoder = make_encoder();
    wgpuCommandEncoderCopyTextureToTexture(encoder, AT(array, 1, 0), AT(volume, 0, 0, 0, 1),
                                           SIZE(2, 2, 3));
    wgpuCommandEncoderCopyTextureToTexture(encoder, AT(array, 1, 0, 0, 2), AT(array, 0, 1, 0, 2),
                                           SIZE(2, 2, 1));
    submit(encoder);
    const uint32_t *slices = read_region(AT(volume, 0, 0), SIZE(2, 2, 4), 2),
                   expected[][2] = {{0, 0}, {0, 0}, {0, 0},   {0, 0},
                                    {2, 3}, {5, 6}, {11, 12}, {14, 15}};
    for (size_t row = 0; row < LENGTH(expected); row++)
        assert_memory_equal(slices + row * 64, expected[row], 8);
    assert_memory_equal(read_region(AT(array, 0, 0, 0, 2), SIZE(4, 1, 1), 1),
                        ((uint32_t[]){0, 11, 12, 0}), 16);
    test_free(words);
}

TEST(a_long_copy_between_arrays) {
    enum { WIDTH = 31, HEIGHT = 32, LAYERS = 33, ROW_WORDS = WIDTH * 2, COPIED = 29 };
    WGPUExtent3D size = {WIDTH, HEIGHT, LAYERS};
    uint32_t *words = counting_words(ROW_WORDS * HEIGHT * LAYERS);
    WGPUTexture from = make_volume(WGPUTextureFormat_RG32Uint, WGPUTextureDimension_2D, size, 4);
    WGPUTexture to = make_volume(WGPUTextureFormat_RG32Uint, WGPUTextureDimension_2D, size, 4);
    wgpuQueueWriteTexture(queue, AT(from, 0, 0), words, ROW_WORDS * HEIGHT * LAYERS * 4,
                          &(WGPUTexelCopyBufferLayout){0, ROW_WORDS * 4, HEIGHT}, &size);
    WGPUCommandEncoder encoder = make_encoder();
    wgpuCommandEncoderCopyTextureToTexture(encoder, AT(from, 0, 0, 0, 1), AT(to, 0, 0, 0, 1),
                                           SIZE(WIDTH, HEIGHT, COPIED));
    submit(encoder);
    const uint32_t *rows = read_region(AT(to, 0, 0), &size, HEIGHT);
    for (uint32_t layer = 0; layer < LAYERS; layer++)
        assert_int_equal(rows[layer * HEIGHT * 64],
                         layer && layer <= COPIED ? words[layer * HEIGHT * ROW_WORDS] : 0);
    test_free(words);
}

TEST(compressed_blocks_may_overhang) {
    require_feature(WGPUFeatureName_TextureCompressionBC);
    uint32_t *words = counting_words(8);
    // Level 1 is 6x6, so its second block of each row overhangs.
    WGPUTexture odd = make_volume(WGPUTextureFormat_BC1RGBAUnorm, WGPUTextureDimension_2D,
                                  (WGPUExtent3D){12, 12, 1}, 2);
    WGPUTexture even = make_volume(WGPUTextureFormat_BC1RGBAUnorm, WGPUTextureDimension_2D,
                                   (WGPUExtent3D){12, 8, 1}, 1);
    wgpuQueueWriteTexture(queue, AT(odd, 1, 0), words, 32, &(WGPUTexelCopyBufferLayout){0, 16, 2},
                          SIZE(8, 8, 1));
    WGPUCommandEncoder encoder = make_encoder();
    wgpuCommandEncoderCopyTextureToTexture(encoder, AT(odd, 1, 0), AT(even, 0, 4, 0, 0),
                                           SIZE(8, 8, 1));
    submit(encoder);
    assert_memory_equal(read_region(AT(even, 0, 0), SIZE(12, 8, 1), 2) + 64,
                        ((uint32_t[]){0, 0, 5, 6, 7, 8}), 24);
    wgpuQueueWriteTexture(queue, AT(odd, 0, 2, 0, 0), words, 32,
                          &(WGPUTexelCopyBufferLayout){0, 16, 2}, SIZE(4, 4, 1));
    expect_error("splits the 4x4 blocks");
    test_free(words);
}

TEST(bad_buffer_copies) {
    WGPUBuffer a = make_buffer("a", 0, 16, NULL), b = make_buffer("b", 0, 16, NULL);
    const struct {
        WGPUBuffer source;
        uint64_t offset, size;
        const char *message;
    } cases[] = {
        {a, 2, 4, "Use 0 or 4"},
        {a, 8, 12, "do not fit in Buffer \"a\""},
        {a, UINT64_MAX - 3, 8, "do not fit"},
        {b, 8, 4, "both source and destination"},
        {NULL, 0, 4, "source is NULL"},
        {make_buffer("", WGPUBufferUsage_MapRead, 16, NULL), 0, 4, "Add COPY_SRC"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        WGPUCommandEncoder encoder = make_encoder();
        wgpuCommandEncoderCopyBufferToBuffer(encoder, cases[i].source, cases[i].offset, b, 0,
                                             cases[i].size);
        submit(encoder);
        expect_error("copyBufferToBuffer", cases[i].message);
    }
    // Even a copy of nothing needs its buffers alive at the submit.
    WGPUCommandEncoder encoder = make_encoder();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, a, 0, b, 0, 0);
    wgpuBufferDestroy(a);
    submit(encoder);
    expect_error("submit", "\"a\" is destroyed");
}

TEST(bad_texel_copies) {
    WGPUTexture color = make_volume(RGBA, WGPUTextureDimension_2D, (WGPUExtent3D){4, 4, 2}, 1);
    WGPUTexture depth = make_texture(WGPUTextureFormat_Depth24PlusStencil8, 0, 4, 4);
    const uint32_t none = WGPU_COPY_STRIDE_UNDEFINED;
    const struct {
        WGPUTexelCopyTextureInfo image;
        WGPUTexelCopyBufferLayout layout;
        WGPUExtent3D size;
        const char *message;
    } cases[] = {
        {{.texture = color}, {0, 16, 4}, {4, 4, 1}, "multiple of 256"},
        {{.texture = color}, {2, 256, 4}, {1, 1, 1}, "offset in the buffer"},
        {{.texture = color}, {0, none, none}, {4, 2, 1}, "needs bytesPerRow"},
        {{.texture = color}, {0, 256, none}, {4, 1, 2}, "needs rowsPerImage"},
        {{.texture = color}, {0, 256, 1}, {4, 2, 1}, "rowsPerImage is 1"},
        {{.texture = color}, {0, 0, 1}, {4, 1, 1}, "bytesPerRow is 0"},
        {{.texture = color}, {0, 256, 4}, {4, 4, 2}, "takes 1808 bytes"},
        {{.texture = color}, {0, 256, 4}, {5, 1, 1}, "which is 4x4x2"},
        {{.texture = color, .mipLevel = 1}, {0, 256, 4}, {1, 1, 1}, "no mip level 1"},
        {{.texture = color, .aspect = WGPUTextureAspect_DepthOnly}, {0}, {0}, "no aspect"},
        {{.texture = depth}, {0, 256, 4}, {4, 4, 1}, "a copy takes one"},
        {{.texture = depth}, {0, 256, 4}, {2, 2, 1}, "copied whole"},
        {{.texture = depth, .aspect = WGPUTextureAspect_DepthOnly},
         {0, 256, 4},
         {4, 4, 1},
         "depth16unorm"},
    };
    WGPUBuffer buffer = make_buffer("", 0, 1024, NULL);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        WGPUCommandEncoder encoder = make_encoder();
        wgpuCommandEncoderCopyBufferToTexture(encoder,
                                              &(WGPUTexelCopyBufferInfo){cases[i].layout, buffer},
                                              &cases[i].image, &cases[i].size);
        submit(encoder);
        expect_error("copyBufferToTexture", cases[i].message);
    }
    for (int i = 0; i < 2; i++) {
        WGPUCommandEncoder encoder = make_encoder();
        wgpuCommandEncoderCopyTextureToTexture(encoder, AT(color, 0, 0),
                                               AT(i ? color : depth, 0, 0), SIZE(4, 4, 1));
        submit(encoder);
        expect_error(i ? "share a layer" : "except -srgb");
    }
}

RUN_TESTS(CASE(later_writes_win), CASE(large_writes_arrive_whole),
          CASE(large_ranges_go_through_mappings_whole),
          CASE(a_large_write_leaves_out_the_gaps_between_rows_and_images),
          CASE(rows_may_be_two_gibibytes_apart), CASE(what_is_not_written_is_zero),
          CASE(layers_and_slices), CASE(a_long_copy_between_arrays),
          CASE(compressed_blocks_may_overhang), CASE(bad_buffer_copies), CASE(bad_texel_copies))
