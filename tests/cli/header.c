// Runs generated headers on a device: every member must mean the same bytes in C and in WGSL.
#include "gpu.h"
#include "halves.wgsl.h"
#include "kinds.wgsl.h"
#include "members.wgsl.h"

#include <setjmp.h>
#include <sheaf/sheaf.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static const WGPUBufferUsage ANY_BINDING =
    WGPUBufferUsage_Uniform | WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc;

// Takes the module, the layout and the groups, of which some may be NULL.
static void dispatch(const Gpu *gpu, WGPUShaderModule module, WGPUPipelineLayout layout,
                     const WGPUBindGroup groups[3], const void *immediates, size_t size) {
    WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(
        gpu->device,
        &(WGPUComputePipelineDescriptor){
            .layout = layout, .compute = {.module = module, .entryPoint = STRING("main")}});
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    for (uint32_t i = 0; i < 3; i++) {
        if (!groups[i]) continue;
        wgpuComputePassEncoderSetBindGroup(pass, i, groups[i], 0, NULL);
        wgpuBindGroupRelease(groups[i]);
    }
    if (size) wgpuComputePassEncoderSetImmediates(pass, 0, immediates, size);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    gpu_submit(gpu, encoder);
    wgpuComputePipelineRelease(pipeline);
    wgpuPipelineLayoutRelease(layout);
    wgpuShaderModuleRelease(module);
}

static void every_member_reaches_the_shader_and_returns(void **state) {
    (void)state;
    static const members_Everything given = {
        .first = 1,
        .three = {2, 3, 4},
        .tucked = 5,
        .two = {6, 7},
        .wide = 8,
        .narrow = {{9, 10}, {11, 12}, {13, 14}},
        .square = {{15, 16, 17}, {18, 19, 20}, {21, 22, 23}},
        .far = 24,
        .points = {{25, 26, 27}, {28, 29, 30}},
        .inners = {{.flag = 31, .offset = {32, 33}}, {.flag = 34, .offset = {35, 36}}},
        .grid = {{{{37, 38, 39}, {40, 41, 42}}, {{43, 44, 45}, {46, 47, 48}}},
                 {{{49, 50, 51}, {52, 53, 54}}, {{55, 56, 57}, {58, 59, 60}}}},
        .颜色 = {61, 62, 63, 64},
        .int_2 = 65,
        .int_ = 66,
    };
    size_t tail_size = members_Tail_size(3);
    members_Tail *tail = calloc(1, tail_size);
    tail->count = 67;
    for (uint32_t i = 0; i < 9; i++) tail->items[i / 3][i % 3] = 68 + i;
    members_bare_value bare = {{77, 78, 79}, {80, 81, 82}};
    members_main_immediates push = {.scale = 83, .shift = {84, 85, 86}};
    enum { SCALAR_COUNT = 86 };
    members_seen_element seen[SCALAR_COUNT + 1];

    Gpu gpu = gpu_open();
    members_group0 inputs = {
        .given.buffer = gpu_create_buffer(&gpu, ANY_BINDING, &given, sizeof given),
        .tail.buffer = gpu_create_buffer(&gpu, ANY_BINDING, tail, tail_size),
        // Larger than a uniform binding may be, so the default size must be the type's.
        .bare = {.buffer = gpu_create_buffer(&gpu, ANY_BINDING, NULL, 1 << 17), .offset = 256},
    };
    wgpuQueueWriteBuffer(gpu.queue, inputs.bare.buffer, 256, bare, sizeof bare);
    members_group2 outputs = {
        .seen.buffer = gpu_create_buffer(&gpu, ANY_BINDING, NULL, sizeof seen),
        .returned.buffer = gpu_create_buffer(&gpu, ANY_BINDING, NULL, sizeof given),
    };
    WGPUBindGroupLayout input_layout = members_group0_create_layout(gpu.device);
    WGPUBindGroupLayout output_layout = members_group2_create_layout(gpu.device);
    WGPUBindGroup groups[3] = {[0] = members_group0_create(gpu.device, input_layout, &inputs),
                               [2] = members_group2_create(gpu.device, output_layout, &outputs)};
    dispatch(&gpu, members_create_shader_module(gpu.device),
             members_create_pipeline_layout(gpu.device), groups, &push, sizeof push);

    gpu_read_buffer(&gpu, outputs.seen.buffer, seen, sizeof seen);
    for (int i = 0; i < SCALAR_COUNT; i++) assert_float_equal(seen[i], i + 1, 0);
    assert_float_equal(seen[SCALAR_COUNT], 0, 0);
    members_Everything returned;
    gpu_read_buffer(&gpu, outputs.returned.buffer, &returned, sizeof returned);
    assert_memory_equal(&returned, &given, sizeof given);

    wgpuBindGroupLayoutRelease(output_layout);
    wgpuBindGroupLayoutRelease(input_layout);
    wgpuBufferRelease(outputs.returned.buffer);
    wgpuBufferRelease(outputs.seen.buffer);
    wgpuBufferRelease(inputs.bare.buffer);
    wgpuBufferRelease(inputs.tail.buffer);
    wgpuBufferRelease(inputs.given.buffer);
    free(tail);
    gpu_close(&gpu);
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                      void *result, void *unused) {
    (void)message, (void)unused;
    assert_int_equal(status, WGPURequestDeviceStatus_Success);
    *(WGPUDevice *)result = device;
}

static Gpu gpu_open_with_f16(void) {
    Gpu gpu = gpu_open();
    WGPUFeatureName feature = WGPUFeatureName_ShaderF16;
    if (!wgpuAdapterHasFeature(gpu.adapter, feature)) {
        gpu_close(&gpu);
        skip();
    }
    // An adapter makes only one device.
    wgpuQueueRelease(gpu.queue);
    wgpuDeviceRelease(gpu.device);
    wgpuAdapterRelease(gpu.adapter);
    sheaf_instance_get_adapters(gpu.instance, &gpu.adapter, 1);
    gpu.device = NULL;
    wgpuAdapterRequestDevice(
        gpu.adapter,
        &(WGPUDeviceDescriptor){.requiredFeatureCount = 1, .requiredFeatures = &feature},
        (WGPURequestDeviceCallbackInfo){NULL, WGPUCallbackMode_AllowProcessEvents, on_device,
                                        &gpu.device, NULL});
    while (!gpu.device) wgpuInstanceProcessEvents(gpu.instance);
    gpu.queue = wgpuDeviceGetQueue(gpu.device);
    return gpu;
}

static void halves_reach_the_shader_and_return(void **state) {
    (void)state;
    Gpu gpu = gpu_open_with_f16();
    size_t size = halves_Halves_size(5);
    halves_Halves *halves = calloc(1, size);
    sheaf_f16 *members[] = {
        &halves->one,
        &halves->three[0],
        &halves->three[1],
        &halves->three[2],
        &halves->matrix[0][0],
        &halves->matrix[0][1],
        &halves->matrix[0][2],
        &halves->matrix[1][0],
        &halves->matrix[1][1],
        &halves->matrix[1][2],
        NULL,
        &halves->last,
        &halves->rest[2],
    };
    for (int i = 0; i < 13; i++)
        if (members[i]) *members[i] = sheaf_f16_from_float(0.25f * i);
    halves->whole = 0.5f;

    halves_group0 resources = {
        .halves.buffer = gpu_create_buffer(&gpu, ANY_BINDING, halves, size),
        .single.buffer = gpu_create_buffer(&gpu, ANY_BINDING, NULL, 4),
    };
    WGPUBindGroupLayout layout = halves_group0_create_layout(gpu.device);
    WGPUBindGroup groups[3] = {halves_group0_create(gpu.device, layout, &resources)};
    dispatch(&gpu, halves_create_shader_module(gpu.device),
             halves_create_pipeline_layout(gpu.device), groups, NULL, 0);

    gpu_read_buffer(&gpu, resources.halves.buffer, halves, size);
    for (int i = 0; i < 13; i++)
        if (members[i]) assert_float_equal(sheaf_f16_to_float(*members[i]), 1.25f * i + 1, 0);
    assert_float_equal(halves->whole, 11.5f, 0);
    halves_single_value length[2];
    gpu_read_buffer(&gpu, resources.single.buffer, length, sizeof length);
    assert_float_equal(sheaf_f16_to_float(length[0]), 5, 0);

    wgpuBindGroupLayoutRelease(layout);
    wgpuBufferRelease(resources.single.buffer);
    wgpuBufferRelease(resources.halves.buffer);
    free(halves);
    gpu_close(&gpu);
}

static WGPUTextureView view_create(const Gpu *gpu, WGPUTextureFormat format, WGPUTextureUsage usage,
                                   WGPUExtent3D size, uint32_t sample_count) {
    bool is_storage = usage == WGPUTextureUsage_StorageBinding;
    WGPUTextureDescriptor descriptor = {
        .usage = usage,
        .dimension = is_storage ? WGPUTextureDimension_3D : WGPUTextureDimension_2D,
        .size = size,
        .format = format,
        .mipLevelCount = 1,
        .sampleCount = sample_count,
    };
    WGPUTexture texture = wgpuDeviceCreateTexture(gpu->device, &descriptor);
    WGPUTextureView view = wgpuTextureCreateView(texture, NULL);
    wgpuTextureRelease(texture);
    return view;
}

// Any error ends the program, so reaching the end shows that the device took everything.
static void every_kind_of_binding_fits_its_pipeline(void **state) {
    (void)state;
    Gpu gpu = gpu_open();
    WGPUPipelineLayout layout = kinds_create_pipeline_layout(gpu.device);
    WGPUShaderModule module = kinds_create_shader_module(gpu.device);
    WGPUColorTargetState target = {.format = WGPUTextureFormat_RGBA8Unorm};
    WGPUConstantEntry gain = {.key = STRING("gain"), .value = 1};
    WGPUFragmentState fragment = {NULL, module, STRING("fragment"), 1, &gain, 1, &target};
    WGPURenderPipelineDescriptor descriptor = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
    descriptor.layout = layout;
    descriptor.vertex.module = module;
    descriptor.fragment = &fragment;
    WGPURenderPipeline pipeline = wgpuDeviceCreateRenderPipeline(gpu.device, &descriptor);

    WGPUTextureUsage sampled = WGPUTextureUsage_TextureBinding;
    WGPUExtent3D flat = {4, 4, 1}, deep = {4, 4, 2};
    WGPUSamplerDescriptor linear = WGPU_SAMPLER_DESCRIPTOR_INIT, comparing = linear;
    linear.magFilter = WGPUFilterMode_Linear;
    comparing.compare = WGPUCompareFunction_Less;
    kinds_group1 resources = {
        .albedo = view_create(&gpu, WGPUTextureFormat_RGBA8Unorm, sampled, flat, 1),
        .smoothly = wgpuDeviceCreateSampler(gpu.device, &linear),
        .heights = view_create(&gpu, WGPUTextureFormat_R32Float, sampled, deep, 1),
        .shadow = view_create(&gpu, WGPUTextureFormat_Depth32Float, sampled, flat, 1),
        .compare = wgpuDeviceCreateSampler(gpu.device, &comparing),
        .nearest = wgpuDeviceCreateSampler(gpu.device, NULL),
        .samples = view_create(&gpu, WGPUTextureFormat_R8Uint,
                               sampled | WGPUTextureUsage_RenderAttachment, flat, 4),
        .image = view_create(&gpu, WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_StorageBinding,
                             deep, 1),
    };
    resources.video = resources.albedo;
    WGPUBindGroupLayout group_layout = wgpuRenderPipelineGetBindGroupLayout(pipeline, 1);
    wgpuBindGroupRelease(kinds_group1_create(gpu.device, group_layout, &resources));
    wgpuInstanceProcessEvents(gpu.instance);

    WGPUBindGroupLayoutEntry entries[kinds_group0_entry_count];
    assert_int_equal(kinds_group0_describe_layout(entries).entryCount, 4);
    assert_int_equal(entries[0].visibility, WGPUShaderStage_Vertex | WGPUShaderStage_Fragment);
    assert_int_equal(entries[1].visibility, WGPUShaderStage_Vertex);
    assert_int_equal(entries[2].visibility, WGPUShaderStage_Fragment);
    assert_int_equal(entries[3].visibility, WGPUShaderStage_None);

    wgpuTextureViewRelease(resources.albedo);
    wgpuTextureViewRelease(resources.heights);
    wgpuTextureViewRelease(resources.shadow);
    wgpuTextureViewRelease(resources.samples);
    wgpuTextureViewRelease(resources.image);
    wgpuSamplerRelease(resources.smoothly);
    wgpuSamplerRelease(resources.compare);
    wgpuSamplerRelease(resources.nearest);
    wgpuBindGroupLayoutRelease(group_layout);
    wgpuRenderPipelineRelease(pipeline);
    wgpuShaderModuleRelease(module);
    wgpuPipelineLayoutRelease(layout);
    gpu_close(&gpu);
}

static void a_buffer_is_never_too_small_to_bind(void **state) {
    (void)state;
    assert_int_equal(members_Tail_size(0), 64);
    assert_int_equal(members_seen_size(0), 4);
    assert_int_equal(halves_Halves_size(6), 52);
}

static void every_f16_converts_and_rounds_to_even(void **state) {
    (void)state;
    for (uint16_t bits = 0; bits < 0x7C00; bits++) {
        int exponent = bits >> 10, fraction = bits & 0x3FF;
        float step = ldexpf(1, (exponent ? exponent : 1) - 25);
        float value = (float)(exponent ? 0x400 + fraction : fraction) * step;
        float tie = value + step / 2;
        assert_true(sheaf_f16_to_float((sheaf_f16){bits}) == value);
        assert_true(sheaf_f16_to_float((sheaf_f16){bits | 0x8000}) == -value);
        assert_int_equal(sheaf_f16_from_float(value).bits, bits);
        assert_int_equal(sheaf_f16_from_float(-value).bits, bits | 0x8000);
        assert_int_equal(sheaf_f16_from_float(nextafterf(tie, 0)).bits, bits);
        assert_int_equal(sheaf_f16_from_float(tie).bits, bits + (bits & 1));
        assert_int_equal(sheaf_f16_from_float(nextafterf(tie, INFINITY)).bits, bits + 1);
    }
    assert_true(sheaf_f16_to_float(sheaf_f16_from_float(1e10f)) == INFINITY);
    assert_true(isnan(sheaf_f16_to_float(sheaf_f16_from_float(NAN))));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_is_never_too_small_to_bind),
        cmocka_unit_test(every_f16_converts_and_rounds_to_even),
        cmocka_unit_test(every_member_reaches_the_shader_and_returns),
        cmocka_unit_test(halves_reach_the_shader_and_return),
        cmocka_unit_test(every_kind_of_binding_fits_its_pipeline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
