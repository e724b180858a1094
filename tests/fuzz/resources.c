// Actions that make buffers, textures and query sets, or copy between them.
#include "actions.h"
#include "core/object.h"

static WGPUBuffer buffer_create(Pool pool, WGPUBufferUsage usage, uint64_t size) {
    WGPUBufferDescriptor descriptor = {.label = STRING("buffer"), .usage = usage, .size = size};
    descriptor.mappedAtCreation = choose(4) == 3 && (size <= DATA_SIZE || size >= INT64_MAX);
    WGPUBuffer buffer = wgpuDeviceCreateBuffer(program.device, &descriptor);
    if (buffer && descriptor.mappedAtCreation) {
        wgpuBufferWriteMappedRange(buffer, 0, program_data, MIN(size, (uint64_t)DATA_SIZE));
        if (!is_spoiled()) wgpuBufferUnmap(buffer);
    }
    return pool_add(pool, buffer);
}

static WGPUBufferUsage usage_widen(WGPUBufferUsage usage) {
    const WGPUBufferUsage copies = WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
    const WGPUBufferUsage reads = copies | WGPUBufferUsage_Uniform | WGPUBufferUsage_Vertex |
                                  WGPUBufferUsage_Index | WGPUBufferUsage_QueryResolve;
    if (usage & WGPUBufferUsage_MapRead) return usage | WGPUBufferUsage_CopyDst;
    if (usage & WGPUBufferUsage_MapWrite) return usage | WGPUBufferUsage_CopySrc;
    return usage | ONE_OF(copies, reads, reads | WGPUBufferUsage_Storage, 0);
}

void act_buffer(void) {
    WGPUBufferUsage usage = usually(usage_widen(1 << choose(8)));
    uint64_t size = usually(ONE_OF(1024, 0, 4, 6, 256, 4100, 20000, 1 << 17));
    buffer_create(BUFFERS, usage & ~WGPUBufferUsage_Indirect, size);
}

static bool anything_suits(void *object, const void *wanted) {
    return object != wanted;
}

// Calls `suits` on members of the pool, from a chosen one on. Some choices ask for a new object.
static void *pool_search(Pool pool, bool (*suits)(void *object, const void *wanted),
                         const void *wanted) {
    uint32_t first = program.wants_new ? POOL_SIZE : choose(POOL_SIZE + 4);
    program.wants_new = false;
    for (uint32_t i = 0; first < POOL_SIZE && i < POOL_SIZE; i++) {
        void *object = program.pools[pool][(first + i) % POOL_SIZE];
        if (!object || !suits(object, wanted)) continue;
        if (((Object *)object)->is_invalid && suits != anything_suits) continue;
        // It must outlast what the same call adds to the pool.
        program.pools[pool][(first + i) % POOL_SIZE] = NULL;
        memmove(program.pools[pool] + 1, program.pools[pool],
                (first + i) % POOL_SIZE * sizeof object);
        return program.pools[pool][0] = object;
    }
    return NULL;
}

static bool buffer_suits(void *buffer, const void *wanted) {
    const WGPUBufferDescriptor *descriptor = wanted;
    return (wgpuBufferGetUsage(buffer) & descriptor->usage) &&
           wgpuBufferGetSize(buffer) >= descriptor->size &&
           wgpuBufferGetSize(buffer) <= DATA_SIZE &&
           wgpuBufferGetMapState(buffer) == WGPUBufferMapState_Unmapped;
}

WGPUBuffer buffer_for(WGPUBufferUsage usage, uint64_t size) {
    if (is_spoiled()) return pool_search(BUFFERS, anything_suits, NULL);
    WGPUBuffer buffer =
        pool_search(BUFFERS, buffer_suits, &(WGPUBufferDescriptor){.usage = usage, .size = size});
    if (buffer) return buffer;
    size = align_up(MIN(size, (uint64_t)DATA_SIZE / 2), 4) + ONE_OF(1024, 0, 4, 20000);
    return buffer_create(BUFFERS, usage_widen(usage), size);
}

WGPUBuffer arguments_for_call(void) {
    WGPUBuffer buffer = is_spoiled() ? pool_choose(BUFFERS) : pool_choose(ARGUMENTS);
    if (!buffer)
        buffer = buffer_create(ARGUMENTS, WGPUBufferUsage_Indirect | WGPUBufferUsage_CopyDst, 64);
    if (!choose(2)) wgpuQueueWriteBuffer(program.queue, buffer, 0, program_data + 4, 64);
    return buffer;
}

WGPUTextureFormat format_choose(void) {
    WGPUTextureFormat format = ONE_OF(
        WGPUTextureFormat_RGBA8Unorm, WGPUTextureFormat_R32Float, WGPUTextureFormat_R8Uint,
        WGPUTextureFormat_Depth16Unorm, WGPUTextureFormat_Depth24PlusStencil8,
        WGPUTextureFormat_Stencil8, WGPUTextureFormat_BC1RGBAUnorm, WGPUTextureFormat_Undefined);
    return format ? format : 1 + choose(WGPUTextureFormat_BC7RGBAUnormSrgb);
}

static WGPUTextureUsage texture_usage_allowed(const WGPUTextureDescriptor *descriptor) {
    uint32_t capabilities = format_capabilities(program.device, descriptor->format);
    bool is_drawn =
        (capabilities & FORMAT_RENDERABLE) && descriptor->dimension != WGPUTextureDimension_1D;
    bool is_stored = (capabilities & FORMAT_STORAGE) && descriptor->sampleCount == 1;
    return WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst | WGPUTextureUsage_TextureBinding |
           (is_drawn ? WGPUTextureUsage_RenderAttachment : 0) |
           (is_stored ? WGPUTextureUsage_StorageBinding : 0);
}

static WGPUTexture texture_create(WGPUTextureDescriptor descriptor) {
    if (!descriptor.format) descriptor.format = format_choose();
    const Format *format = format_get(descriptor.format);
    bool is_flat = format->aspects != VK_IMAGE_ASPECT_COLOR_BIT || format->block_width > 1;
    if (!descriptor.sampleCount) descriptor.sampleCount = 1;
    if (descriptor.sampleCount > 1) descriptor.usage |= WGPUTextureUsage_RenderAttachment;
    if (!descriptor.dimension)
        descriptor.dimension = is_flat || descriptor.sampleCount > 1
                                   ? WGPUTextureDimension_2D
                                   : ONE_OF(WGPUTextureDimension_2D, WGPUTextureDimension_3D,
                                            WGPUTextureDimension_2D, WGPUTextureDimension_1D);
    WGPUExtent3D *size = &descriptor.size;
    if (!size->width) size->width = size->height = ONE_OF(8, 12, 4, 20);
    if (descriptor.dimension == WGPUTextureDimension_1D) size->height = 1;
    bool is_single = descriptor.dimension == WGPUTextureDimension_1D || descriptor.sampleCount > 1;
    if (!size->depthOrArrayLayers) size->depthOrArrayLayers = is_single ? 1 : ONE_OF(1, 2, 6);
    descriptor.mipLevelCount = usually(is_single ? 1 : 1 + choose(3));
    WGPUTextureUsage extra = texture_usage_allowed(&descriptor);
    extra &= ONE_OF(~WGPUTextureUsage_StorageBinding, ~0, 3, 7, 19, 0);
    if (descriptor.usage == WGPUTextureUsage_RenderAttachment && !extra && choose(2) &&
        descriptor.dimension == WGPUTextureDimension_2D) {
        extra = WGPUTextureUsage_TransientAttachment;
        descriptor.mipLevelCount = size->depthOrArrayLayers = 1;
    }
    descriptor.usage = usually(descriptor.usage | extra);
    WGPUTextureFormat twin = WGPUTextureFormat_RGBA8UnormSrgb;
    descriptor.viewFormats = &twin;
    descriptor.viewFormatCount = descriptor.format == WGPUTextureFormat_RGBA8Unorm &&
                                 extra != WGPUTextureUsage_TransientAttachment && choose(2);
    *size = (WGPUExtent3D){usually(size->width), usually(size->height),
                           usually(size->depthOrArrayLayers)};
    descriptor.format = usually(descriptor.format);
    WGPUTexture texture = wgpuDeviceCreateTexture(program.device, &descriptor);
    // The layer rounds down the blocks of a mip level, so that a copy of one seems to reach the
    // image that was made next. An unused one in that place stops it from seeing false hazards.
    if (format->block_width > 1 && !((Object *)texture)->is_invalid)
        release(wgpuDeviceCreateTexture(program.device, &descriptor));
    return pool_add(TEXTURES, texture);
}

void act_texture(void) {
    WGPUTextureDescriptor descriptor = {.usage = WGPUTextureUsage_CopySrc};
    descriptor.format = format_choose();
    descriptor.dimension = ONE_OF(0, 0, 0, 3, 0, 1);
    descriptor.sampleCount = usually(1);
    texture_create(descriptor);
}

static bool texture_suits(void *texture, const void *wanted) {
    const WGPUTextureDescriptor *descriptor = wanted;
    const uint64_t pairs[][2] = {
        {descriptor->format, wgpuTextureGetFormat(texture)},
        {descriptor->dimension, wgpuTextureGetDimension(texture)},
        {descriptor->size.width, wgpuTextureGetWidth(texture)},
        {descriptor->size.height, wgpuTextureGetHeight(texture)},
        {descriptor->size.depthOrArrayLayers, wgpuTextureGetDepthOrArrayLayers(texture)},
        {descriptor->sampleCount, wgpuTextureGetSampleCount(texture)},
        {descriptor->usage, wgpuTextureGetUsage(texture) & descriptor->usage},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] && pairs[i][0] != pairs[i][1]) return false;
    return true;
}

WGPUTexture texture_for(WGPUTextureDescriptor wanted) {
    WGPUTexture texture =
        pool_search(TEXTURES, texture_suits, is_spoiled() ? &(WGPUTextureDescriptor){0} : &wanted);
    return texture ? texture : texture_create(wanted);
}

WGPUTextureView view_for(WGPUTexture texture, WGPUTextureViewDimension dimension,
                         WGPUTextureAspect aspect, WGPUTextureUsage usage) {
    WGPUTextureViewDescriptor descriptor = WGPU_TEXTURE_VIEW_DESCRIPTOR_INIT;
    descriptor.dimension = usually(dimension);
    descriptor.aspect = usually(aspect);
    if (usage != WGPUTextureUsage_RenderAttachment)
        descriptor.baseMipLevel = usually(choose(wgpuTextureGetMipLevelCount(texture)));
    if (usage != WGPUTextureUsage_TextureBinding || choose(2))
        descriptor.mipLevelCount = usually(1);
    if (dimension == WGPUTextureViewDimension_2D || dimension == WGPUTextureViewDimension_2DArray)
        descriptor.baseArrayLayer = usually(choose(wgpuTextureGetDepthOrArrayLayers(texture)));
    WGPUTextureComponentSwizzleDescriptor swizzle = WGPU_TEXTURE_COMPONENT_SWIZZLE_DESCRIPTOR_INIT;
    if (usage == WGPUTextureUsage_TextureBinding && choose(4) == 3) {
        swizzle.swizzle.g = usually(choose(7));
        descriptor.nextInChain = &swizzle.chain;
    }
    if (is_spoiled()) {
        descriptor.format = ONE_OF(WGPUTextureFormat_RGBA8UnormSrgb, 1, FORMAT_COUNT);
        descriptor.usage = usually(usage);
    }
    return pool_add(OTHERS, wgpuTextureCreateView(texture, &descriptor));
}

static bool query_set_suits(void *set, const void *type) {
    return wgpuQuerySetGetType(set) == *(const WGPUQueryType *)type;
}

WGPUQuerySet query_set_for(WGPUQueryType type) {
    WGPUQuerySet set =
        pool_search(QUERY_SETS, is_spoiled() ? anything_suits : query_set_suits, &type);
    if (set) return set;
    WGPUQuerySetDescriptor descriptor = {.type = usually(type), .count = usually(8)};
    return pool_add(QUERY_SETS, wgpuDeviceCreateQuerySet(program.device, &descriptor));
}

WGPUCommandEncoder encoder_between_passes(void) {
    if (!is_spoiled()) program_end_pass();
    if (!program.encoder) program.encoder = wgpuDeviceCreateCommandEncoder(program.device, NULL);
    return program.encoder;
}

typedef struct {
    uint64_t offset, size;
} Span;

static Span span_choose(WGPUBuffer buffer) {
    uint64_t words = buffer ? MIN(wgpuBufferGetSize(buffer), (uint64_t)DATA_SIZE) / 4 : 0;
    uint64_t first = MIN(ONE_OF(0, 0, 1, 5, 64), words), count = ONE_OF(UINT32_MAX, 1, 9, 600, 0);
    return (Span){first * 4, MIN(count, words - first) * 4};
}

void act_write(void) {
    WGPUBuffer buffer = buffer_for(WGPUBufferUsage_CopyDst, 0);
    Span span = span_choose(buffer);
    wgpuQueueWriteBuffer(program.queue, buffer, usually(span.offset), program_data,
                         usually(span.size));
}

void act_clear(void) {
    WGPUBuffer buffer = buffer_for(WGPUBufferUsage_CopyDst, 0);
    Span span = span_choose(buffer);
    wgpuCommandEncoderClearBuffer(encoder_between_passes(), buffer, usually(span.offset),
                                  usually(span.size));
}

void act_copy(void) {
    WGPUBuffer source = buffer_for(WGPUBufferUsage_CopySrc, 0);
    Span span = span_choose(source);
    uint64_t offset = ONE_OF(0, 4);
    WGPUBuffer destination = buffer_for(WGPUBufferUsage_CopyDst, offset + span.size);
    if (source == destination && !is_spoiled()) return;
    wgpuCommandEncoderCopyBufferToBuffer(encoder_between_passes(), source, usually(span.offset),
                                         destination, usually(offset), usually(span.size));
}

static const Format *texture_format(WGPUTexture texture) {
    WGPUTextureFormat format = wgpuTextureGetFormat(texture);
    return format_get(format - 1U < FORMAT_COUNT - 1U ? format : WGPUTextureFormat_R8Unorm);
}

// Shrinks `size` to what fits.
static WGPUTexelCopyTextureInfo region_choose(WGPUTexture texture, WGPUExtent3D *size) {
    const Format *format = texture_format(texture);
    uint32_t level = choose(MIN(wgpuTextureGetMipLevelCount(texture), 4U));
    uint32_t block = format->block_width, depth = wgpuTextureGetDepthOrArrayLayers(texture);
    if (wgpuTextureGetDimension(texture) == WGPUTextureDimension_3D)
        depth = MAX(depth >> level, 1U);
    uint32_t width = divide_up(MAX(wgpuTextureGetWidth(texture) >> level, 1U), block);
    uint32_t height = divide_up(MAX(wgpuTextureGetHeight(texture) >> level, 1U), block);
    bool is_whole = format->aspects != VK_IMAGE_ASPECT_COLOR_BIT ||
                    wgpuTextureGetSampleCount(texture) > 1 || !choose(2);
    uint32_t x = is_whole ? 0 : choose(width), y = is_whole ? 0 : choose(height), z = choose(depth);
    *size = (WGPUExtent3D){MIN(size->width, (width - x) * block),
                           MIN(size->height, (height - y) * block),
                           MIN(size->depthOrArrayLayers, depth - z)};
    return (WGPUTexelCopyTextureInfo){
        texture, usually(level), {usually(x * block), usually(y * block), usually(z)}, 0};
}

static WGPUExtent3D size_spoil(WGPUExtent3D size) {
    return (WGPUExtent3D){usually(size.width), usually(size.height),
                          usually(size.depthOrArrayLayers)};
}

typedef struct {
    WGPUTexelCopyTextureInfo region;
    WGPUTexelCopyBufferLayout layout;
    WGPUExtent3D size;
    uint64_t byte_count;
} TexelCopy;

static TexelCopy texel_copy_choose(WGPUTextureUsage usage) {
    WGPUTexture texture = texture_for((WGPUTextureDescriptor){.usage = usage, .sampleCount = 1});
    TexelCopy copy = {.size = {32, 32, ONE_OF(6, 1)}};
    copy.region = region_choose(texture, &copy.size);
    bool has_stencil = texture_format(texture)->aspects & VK_IMAGE_ASPECT_STENCIL_BIT;
    copy.region.aspect = usually(has_stencil ? WGPUTextureAspect_StencilOnly : 0);
    uint32_t rows = copy.size.height + choose(2);
    copy.layout =
        (WGPUTexelCopyBufferLayout){usually(ONE_OF(0, 16, 512)), usually(512), usually(rows)};
    copy.byte_count = 512 + 512 * rows * copy.size.depthOrArrayLayers;
    copy.size = size_spoil(copy.size);
    return copy;
}

void act_upload(void) {
    TexelCopy copy = texel_copy_choose(WGPUTextureUsage_CopyDst);
    wgpuQueueWriteTexture(program.queue, &copy.region, program_data, DATA_SIZE, &copy.layout,
                          &copy.size);
}

void act_texels(void) {
    bool is_read = choose(2);
    TexelCopy copy =
        texel_copy_choose(is_read ? WGPUTextureUsage_CopySrc : WGPUTextureUsage_CopyDst);
    WGPUTexelCopyBufferInfo linear = {
        copy.layout,
        buffer_for(is_read ? WGPUBufferUsage_CopyDst : WGPUBufferUsage_CopySrc, copy.byte_count)};
    if (is_read)
        wgpuCommandEncoderCopyTextureToBuffer(encoder_between_passes(), &copy.region, &linear,
                                              &copy.size);
    else
        wgpuCommandEncoderCopyBufferToTexture(encoder_between_passes(), &linear, &copy.region,
                                              &copy.size);
}

void act_blit(void) {
    WGPUTexture source = texture_for((WGPUTextureDescriptor){.usage = WGPUTextureUsage_CopySrc});
    WGPUTextureDescriptor wanted = {.usage = WGPUTextureUsage_CopyDst,
                                    .format = wgpuTextureGetFormat(source),
                                    .sampleCount = wgpuTextureGetSampleCount(source)};
    if (wanted.format >= (WGPUTextureFormat)FORMAT_COUNT) return;
    WGPUExtent3D size = {32, 32, ONE_OF(1, 6)};
    WGPUTexelCopyTextureInfo from = region_choose(source, &size);
    WGPUExtent3D whole = size;
    WGPUTexelCopyTextureInfo to = region_choose(texture_for(wanted), &size);
    bool is_refused =
        (source == to.texture && from.mipLevel == to.mipLevel && from.origin.z == to.origin.z) ||
        (texture_format(source)->aspects != VK_IMAGE_ASPECT_COLOR_BIT && whole.width != size.width);
    if (is_refused && !is_spoiled()) return;
    size = size_spoil(size);
    wgpuCommandEncoderCopyTextureToTexture(encoder_between_passes(), &from, &to, &size);
}

void act_resolve(void) {
    WGPUQuerySet set = query_set_for(ONE_OF(WGPUQueryType_Occlusion, WGPUQueryType_Timestamp));
    WGPUBuffer buffer = buffer_for(WGPUBufferUsage_QueryResolve, 512);
    uint32_t first = choose(4), count = 4 - choose(5);
    wgpuCommandEncoderResolveQuerySet(encoder_between_passes(), set, usually(first), usually(count),
                                      buffer, usually(choose(2) * 256));
}

void act_timestamp(void) {
    WGPUQuerySet set = query_set_for(WGPUQueryType_Timestamp);
    wgpuCommandEncoderWriteTimestamp(encoder_between_passes(), set, usually(choose(8)));
}
