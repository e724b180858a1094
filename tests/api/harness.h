// What the tests of the C API share. Each test gets a fresh `device` and `queue`, and fails if it
// leaves an error, or a message of Vulkan's validation layer, unexpected.
#pragma once

// cmocka's header needs these first.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sheaf/sheaf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

extern WGPUInstance instance;
extern WGPUDevice device;
extern WGPUQueue queue;

int harness_set_up(void **state);
int harness_tear_down(void **state);

#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_setup_teardown(name, harness_set_up, harness_tear_down)
#define RUN_TESTS(...)                                       \
    int main(int count, char **arguments) {                  \
        const struct CMUnitTest tests[] = {__VA_ARGS__};     \
        if (count > 1) cmocka_set_test_filter(arguments[1]); \
        return cmocka_run_group_tests(tests, NULL, NULL);    \
    }

#define STRING(text) ((WGPUStringView){text, WGPU_STRLEN})
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
// Expands to a count and an array.
#define LIST(Type, ...) LENGTH(((Type[]){__VA_ARGS__})), ((Type[]){__VA_ARGS__})

// Releases a device's child when the test ends. Each make_ function keeps what it returns.
void *keep(void *object);

// The first error since the last look holds each of these pieces of text. Later ones are dropped.
#define expect_error(...) \
    expect_message(false, __FILE__, __LINE__, (const char *[]){__VA_ARGS__, NULL})
// The same for the log.
#define expect_log(...) \
    expect_message(true, __FILE__, __LINE__, (const char *[]){__VA_ARGS__, NULL})
#define expect_no_error() expect_message(false, __FILE__, __LINE__, NULL)
void expect_message(bool is_log, const char *file, int line, const char *const *pieces);

// The caller releases these two. A NULL descriptor gives a device whose errors the harness sees.
WGPUAdapter request_adapter(void);
WGPUDevice request_device(const WGPUDeviceDescriptor *descriptor);
// These replace `device` with one that has what is asked for, or skip the test.
void require_device(const WGPUDeviceDescriptor *descriptor);
void require_feature(WGPUFeatureName feature);
void await(WGPUFuture future);
void await_queue(void);

// COPY_SRC and COPY_DST are added, unless it is mappable. `data` may be NULL.
WGPUBuffer make_buffer(const char *label, WGPUBufferUsage usage, uint64_t size, const void *data);
// 2D, with COPY_SRC and COPY_DST added.
WGPUTexture make_texture(WGPUTextureFormat format, WGPUTextureUsage usage, uint32_t width,
                         uint32_t height);
WGPUTextureView make_view(WGPUTexture texture);
// Labelled "shader".
WGPUShaderModule make_module(const char *source);
// A NULL layout is automatic. The render pipeline draws triangles to one rgba8unorm target.
WGPUComputePipeline make_compute_pipeline(const char *source, WGPUPipelineLayout layout);
WGPURenderPipeline make_render_pipeline(const char *label, const char *source,
                                        WGPUPipelineLayout layout);
WGPUBindGroupLayout make_layout(const char *label, size_t count,
                                const WGPUBindGroupLayoutEntry *entries);
WGPUPipelineLayout make_pipeline_layout(size_t count, const WGPUBindGroupLayout *layouts);
WGPUBindGroup make_group(const char *label, WGPUBindGroupLayout layout, size_t count,
                         const WGPUBindGroupEntry *entries);
// Of a compute or a render pipeline.
#define layout_of(pipeline, index)                                                       \
    ((WGPUBindGroupLayout)keep(_Generic((pipeline), WGPUComputePipeline                  \
                                        : wgpuComputePipelineGetBindGroupLayout, default \
                                        : wgpuRenderPipelineGetBindGroupLayout)(pipeline, index)))
#define WHOLE(number, whole) \
    { .binding = (number), .buffer = (whole), .size = WGPU_WHOLE_SIZE }

WGPUCommandEncoder make_encoder(void);
// Clears to transparent black, and stores.
WGPURenderPassEncoder begin_render_pass(WGPUCommandEncoder encoder, WGPUTexture target);
WGPUComputePassEncoder begin_compute_pass(WGPUCommandEncoder encoder);
// Finishes and submits.
void submit(WGPUCommandEncoder encoder);
// Submits one dispatch of `count` workgroups. `group` is group 0, and may be NULL.
void dispatch(WGPUComputePipeline pipeline, WGPUBindGroup group, uint32_t count);

// The memory lasts until the test ends.
const uint32_t *read_buffer(WGPUBuffer buffer);
// Of a format with four bytes to a texel: level 0 and layer 0, in tight rows.
const uint32_t *read_texture(WGPUTexture texture);
// The buffer starts with these words.
#define expect_words(buffer, ...)                                         \
    assert_memory_equal(read_buffer(buffer), ((uint32_t[]){__VA_ARGS__}), \
                        sizeof((uint32_t[]){__VA_ARGS__}))

// A vertex shader whose three vertices cover the target.
#define FULL_SCREEN_VERTEX                                                       \
    "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {" \
    "  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0.5, 1); }\n"
