// The creation of textures, views and samplers, and what shaders read through them.
#include "harness.h"

#include <math.h>

#define SAMPLED WGPUTextureUsage_TextureBinding
#define STORAGE WGPUTextureUsage_StorageBinding
#define ATTACHMENT WGPUTextureUsage_RenderAttachment
#define TRANSIENT WGPUTextureUsage_TransientAttachment
#define FORMAT(name) WGPUTextureFormat_##name

// Each makes an object from a sound descriptor `d`, after the changes given as its arguments.
#define TEXTURE(...)                                                                \
    ({                                                                              \
        WGPUTextureDescriptor d = WGPU_TEXTURE_DESCRIPTOR_INIT;                     \
        d.label = STRING("贴图"), d.usage = SAMPLED, d.format = FORMAT(RGBA8Unorm); \
        d.size = (WGPUExtent3D){8, 8, 1};                                           \
        __VA_ARGS__;                                                                \
        (WGPUTexture) keep(wgpuDeviceCreateTexture(device, &d));                    \
    })
#define VIEW(texture, ...)                                               \
    ({                                                                   \
        WGPUTextureViewDescriptor d = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT; \
        __VA_ARGS__;                                                     \
        (WGPUTextureView) keep(wgpuTextureCreateView(texture, &d));      \
    })
#define SAMPLER(...)                                             \
    ({                                                           \
        WGPUSamplerDescriptor d = WGPU_SAMPLER_DESCRIPTOR_INIT;  \
        __VA_ARGS__;                                             \
        (WGPUSampler) keep(wgpuDeviceCreateSampler(device, &d)); \
    })

static const WGPUTextureFormat srgb = FORMAT(RGBA8UnormSrgb);

TEST(texture_rules) {
    WGPUTexture invalid = TEXTURE(d.size.width = 9000);
    expect_error("\"贴图\"", "width is 9000", "maxTextureDimension2D (8192)", "requiredLimits");
    assert_int_equal(wgpuTextureGetWidth(invalid), 9000);
    assert_int_equal(wgpuTextureGetDimension(invalid), WGPUTextureDimension_2D);
    wgpuTextureDestroy(invalid);
    make_view(invalid);
    expect_error("createView", "width is 9000");

    TEXTURE(d.usage = 0);
    expect_error("usage is 0");
    TEXTURE(d.format = 0x999);
    expect_error("0x999");
    TEXTURE(d.dimension = 7);
    expect_error("dimension is 0x7");
    TEXTURE(d.format = FORMAT(BC1RGBAUnorm));
    expect_error("bc1-rgba-unorm", "\"texture-compression-bc\"");
    TEXTURE(d.format = FORMAT(BGRA8Unorm), d.usage = STORAGE);
    expect_error("STORAGE_BINDING", "\"bgra8unorm-storage\"");
    TEXTURE(d.format = FORMAT(RGB9E5Ufloat), d.usage = ATTACHMENT);
    expect_error("rgb9e5ufloat cannot be used as a RENDER_ATTACHMENT");
    TEXTURE(d.format = FORMAT(Depth24Plus), d.dimension = WGPUTextureDimension_3D);
    expect_error("depth24plus cannot be 3d");
    TEXTURE(d.dimension = WGPUTextureDimension_1D);
    expect_error("height is 8", "1d");
    TEXTURE(d.mipLevelCount = 5);
    expect_error("mipLevelCount is 5", "from 1 to 4");
    TEXTURE(d.sampleCount = 4);
    expect_error("multisampled", "RENDER_ATTACHMENT");
    TEXTURE(d.usage = ATTACHMENT | TRANSIENT, d.mipLevelCount = 2);
    expect_error("transient", "mipLevelCount 1");
    TEXTURE(d.format = FORMAT(R8Unorm), d.viewFormatCount = 1, d.viewFormats = &srgb);
    expect_error("viewFormats[0] is rgba8unorm-srgb");

    require_feature(WGPUFeatureName_TextureCompressionBC);
    TEXTURE(d.format = FORMAT(BC1RGBAUnorm), d.size.width = 6);
    expect_error("6 x 8", "blocks of 4 x 4");
}

static void on_scope(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                     void *result, void *unused) {
    (void)status, (void)message, (void)unused;
    *(WGPUErrorType *)result = type;
}

TEST(absurd_size_is_out_of_memory) {
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_OutOfMemory);
    TEXTURE(d.size = (WGPUExtent3D){8192, 8192, 256}, d.format = FORMAT(RGBA32Float));
    WGPUErrorType type = 0;
    await(wgpuDevicePopErrorScope(
        device, (WGPUPopErrorScopeCallbackInfo){NULL, WGPUCallbackMode_WaitAnyOnly, on_scope, &type,
                                                NULL}));
    assert_int_equal(type, WGPUErrorType_OutOfMemory);
}

TEST(view_rules) {
    WGPUTexture texture = TEXTURE(d.size.depthOrArrayLayers = 7, d.mipLevelCount = 2);
    VIEW(texture, d.dimension = WGPUTextureViewDimension_Cube, d.baseArrayLayer = 1);
    expect_no_error();
    VIEW(texture, d.dimension = WGPUTextureViewDimension_CubeArray);
    expect_error("arrayLayerCount is 7", "multiple of 6");
    VIEW(texture, d.dimension = WGPUTextureViewDimension_3D);
    expect_error("3d view", "\"贴图\" is 2d");
    VIEW(texture, d.baseMipLevel = 256);
    expect_error("mip level is 256", "only 2");
    VIEW(texture, d.baseArrayLayer = 1, d.arrayLayerCount = UINT32_MAX - 1);
    expect_error("from 1 to 6");
    VIEW(texture, d.format = srgb);
    expect_error("viewFormats");
    VIEW(texture, d.aspect = WGPUTextureAspect_DepthOnly);
    expect_error("depth-only", "rgba8unorm");
    VIEW(texture, d.usage = STORAGE);
    expect_error("STORAGE_BINDING", "lacks");
    WGPUTextureComponentSwizzleDescriptor swizzle = WGPU_TEXTURE_COMPONENT_SWIZZLE_DESCRIPTOR_INIT;
    swizzle.swizzle.g = WGPUComponentSwizzle_One;
    VIEW(texture, d.nextInChain = &swizzle.chain);
    expect_error("\"texture-component-swizzle\"");

    texture = TEXTURE(d.usage |= STORAGE, d.viewFormatCount = 1, d.viewFormats = &srgb);
    VIEW(texture, d.format = srgb);
    expect_error("inherits", "STORAGE_BINDING");
}

// What a shader reads at the view's first texel, as rgba8unorm.
static uint32_t texel_load(WGPUTextureView view) {
    WGPUComputePipeline pipeline =
        make_compute_pipeline("@group(0) @binding(0) var t: texture_2d<f32>;"
                              "@group(0) @binding(1) var<storage, read_write> result: u32;"
                              "@compute @workgroup_size(1) fn main() { result = "
                              "pack4x8unorm(textureLoad(t, vec2(0), 0)); }",
                              NULL);
    WGPUBuffer result = make_buffer("result", WGPUBufferUsage_Storage, 4, NULL);
    dispatch(pipeline,
             make_group("", layout_of(pipeline, 0),
                        LIST(WGPUBindGroupEntry, {.textureView = view}, WHOLE(1, result))),
             1);
    return read_buffer(result)[0];
}

static void texel_write(WGPUTexture texture, uint32_t level, uint32_t layer, uint32_t texel) {
    wgpuQueueWriteTexture(
        queue, &(WGPUTexelCopyTextureInfo){texture, level, {.z = layer}, WGPUTextureAspect_All},
        &texel, sizeof texel, &(WGPUTexelCopyBufferLayout){0, 4, 1}, &(WGPUExtent3D){1, 1, 1});
}

TEST(views_select_and_convert) {
    require_feature(WGPUFeatureName_TextureComponentSwizzle);
    WGPUTexture texture =
        TEXTURE(d.usage |= STORAGE | WGPUTextureUsage_CopyDst, d.mipLevelCount = 2,
                d.size.depthOrArrayLayers = 2, d.viewFormatCount = 1, d.viewFormats = &srgb);
    texel_write(texture, 1, 1, 0x4000FF80);
#define LAST d.baseMipLevel = 1, d.baseArrayLayer = 1, d.dimension = WGPUTextureViewDimension_2D
    assert_int_equal(texel_load(VIEW(texture, LAST)), 0x4000FF80);
    assert_int_equal(texel_load(VIEW(texture, LAST, d.format = srgb, d.usage = SAMPLED)),
                     0x4000FF37);
    WGPUTextureComponentSwizzleDescriptor swizzle = WGPU_TEXTURE_COMPONENT_SWIZZLE_DESCRIPTOR_INIT;
    swizzle.swizzle =
        (WGPUTextureComponentSwizzle){WGPUComponentSwizzle_A, WGPUComponentSwizzle_Zero,
                                      WGPUComponentSwizzle_One, WGPUComponentSwizzle_R};
    assert_int_equal(texel_load(VIEW(texture, LAST, d.nextInChain = &swizzle.chain)), 0x80FF0040);

    WGPUTexture depth =
        TEXTURE(d.format = FORMAT(Depth16Unorm), d.usage |= WGPUTextureUsage_CopyDst,
                d.size = (WGPUExtent3D){1, 1, 1});
    texel_write(depth, 0, 0, 0x3333);
    assert_int_equal(texel_load(make_view(depth)), 0xFF000033);
    assert_int_equal(texel_load(VIEW(depth, d.nextInChain = &swizzle.chain)), 0x33FF00FF);
}

TEST(a_released_view_is_reused_only_for_an_equal_descriptor) {
    enum { LAYERS = 40 };
    WGPUTexture texture =
        TEXTURE(d.usage |= WGPUTextureUsage_CopyDst, d.size.depthOrArrayLayers = LAYERS);
    for (uint32_t layer = 0; layer < LAYERS; layer++) texel_write(texture, 0, layer, layer);
    WGPUTextureViewDescriptor wanted = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
    wanted.dimension = WGPUTextureViewDimension_2D;
    wanted.label = STRING("old");
    WGPUTextureView views[LAYERS];
    for (uint32_t layer = 0; layer < LAYERS; layer++) {
        wanted.baseArrayLayer = layer;
        views[layer] = wgpuTextureCreateView(texture, &wanted);
    }
    for (uint32_t layer = 0; layer < LAYERS; layer++) wgpuTextureViewRelease(views[layer]);

    WGPUTextureView last = VIEW(texture, d = wanted, d.label = (WGPUStringView){0});
    assert_ptr_equal(last, views[LAYERS - 1]);
    assert_ptr_not_equal(last, VIEW(texture, d = wanted));
    WGPUBindGroupLayout layout = make_layout(
        "", LIST(WGPUBindGroupLayoutEntry, {.texture.sampleType = WGPUTextureSampleType_Uint}));
    make_group("", layout, LIST(WGPUBindGroupEntry, {.textureView = last}));
    expect_error("unlabelled TextureView");
    for (int i = 0; i < 2; i++) {
        wanted.baseArrayLayer = LAYERS;
        wgpuTextureViewRelease(wgpuTextureCreateView(texture, &wanted));
        expect_error("createView(\"old\")", "array layer is 40");
    }
    for (uint32_t i = 0; i < LAYERS; i++) {
        wanted.baseArrayLayer = i * 7 % LAYERS;
        assert_int_equal(texel_load(VIEW(texture, d = wanted)), wanted.baseArrayLayer);
    }
}

TEST(released_views_keep_no_texture_alive) {
    WGPUTextureDescriptor descriptor = WGPU_TEXTURE_DESCRIPTOR_INIT;
    descriptor.usage = SAMPLED, descriptor.format = FORMAT(RGBA8Unorm);
    descriptor.size = (WGPUExtent3D){256, 256, 1};
    WGPUTexture texture = wgpuDeviceCreateTexture(device, &descriptor);
    WGPUTextureView first = wgpuTextureCreateView(texture, NULL);
    WGPUTextureView second = wgpuTextureCreateView(texture, NULL);
    wgpuTextureViewRelease(first);
    wgpuTextureRelease(texture);
    assert_int_not_equal(sheaf_device_get_statistics(device).memory_used, 0);
    wgpuTextureViewRelease(second);
    assert_int_equal(sheaf_device_get_statistics(device).memory_used, 0);
}

TEST(sampler_rules) {
    SAMPLER(d.lodMinClamp = 2, d.lodMaxClamp = 1);
    expect_error("lodMinClamp is 2", "lodMaxClamp is 1");
    SAMPLER(d.lodMinClamp = NAN);
    expect_error("finite");
    SAMPLER(d.lodMaxClamp = INFINITY);
    expect_error("finite");
    SAMPLER(d.maxAnisotropy = 0);
    expect_error("at least 1");
    SAMPLER(d.maxAnisotropy = 4, d.magFilter = WGPUFilterMode_Linear);
    expect_error("linear, nearest and nearest");
    SAMPLER(d.addressModeW = 4);
    expect_error("address mode is 0x4");
    SAMPLER(d.maxAnisotropy = 1000, d.magFilter = d.minFilter = WGPUFilterMode_Linear,
            d.mipmapFilter = WGPUMipmapFilterMode_Linear);
}

TEST(equal_samplers_outnumber_the_drivers_limit) {
    for (int i = 0; i < 40000; i++) keep(wgpuDeviceCreateSampler(device, NULL));
    wgpuSamplerRelease(wgpuDeviceCreateSampler(device, NULL));

    WGPUTexture texture = TEXTURE(d.usage |= WGPUTextureUsage_CopyDst);
    texel_write(texture, 0, 0, 0x11223344);
    WGPUComputePipeline pipeline = make_compute_pipeline(
        "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;"
        "@group(0) @binding(2) var<storage, read_write> result: u32;"
        "@compute @workgroup_size(1) fn main() {"
        "  result = pack4x8unorm(textureSampleLevel(t, s, vec2(1.01, 0), 0)); }",
        NULL);
    WGPUBuffer result = make_buffer("result", WGPUBufferUsage_Storage, 4, NULL);
    for (int repeats = 0; repeats < 2; repeats++) {
        WGPUSampler sampler = SAMPLER(d.addressModeU = repeats ? WGPUAddressMode_Repeat : 0);
        dispatch(pipeline,
                 make_group("", layout_of(pipeline, 0),
                            LIST(WGPUBindGroupEntry, {.textureView = make_view(texture)},
                                 {.binding = 1, .sampler = sampler}, WHOLE(2, result))),
                 1);
        expect_words(result, repeats ? 0x11223344 : 0);
    }
}

RUN_TESTS(CASE(texture_rules), CASE(absurd_size_is_out_of_memory), CASE(view_rules),
          CASE(views_select_and_convert),
          CASE(a_released_view_is_reused_only_for_an_equal_descriptor),
          CASE(released_views_keep_no_texture_alive), CASE(sampler_rules),
          CASE(equal_samplers_outnumber_the_drivers_limit))
