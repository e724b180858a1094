// The command encoder, its copies and queries, and the command buffer that it makes.
// A command that does nothing is left out, but what it names is still held, and checked at submit.
#include "api/buffer.h"
#include "api/encoder.h"
#include "api/texel_copy.h"
#include "core/enum_names.h"

WGPUCommandEncoder wgpuDeviceCreateCommandEncoder(WGPUDevice device,
                                                  const WGPUCommandEncoderDescriptor *descriptor) {
    const WGPUCommandEncoderDescriptor defaults = WGPU_COMMAND_ENCODER_DESCRIPTOR_INIT;
    if (!descriptor) descriptor = &defaults;
    Encoder *encoder = encoder_create(device, OBJECT_COMMAND_ENCODER,
                                      sizeof(struct WGPUCommandEncoderImpl), descriptor->label);
    if (!encoder) return object_placeholder(device, OBJECT_COMMAND_ENCODER);
    if (!chain_check_empty(&encoder->error, descriptor->nextInChain,
                           "WGPUCommandEncoderDescriptor"))
        encoder_fail_creation(encoder, "createCommandEncoder");
    return (WGPUCommandEncoder)encoder;
}

void command_encoder_finish(WGPUCommandEncoder encoder) {
    encoder_finish(&encoder->encoder);
}

WGPUCommandBuffer wgpuCommandEncoderFinish(WGPUCommandEncoder encoder,
                                           const WGPUCommandBufferDescriptor *descriptor) {
    const WGPUCommandBufferDescriptor defaults = WGPU_COMMAND_BUFFER_DESCRIPTOR_INIT;
    if (!descriptor) descriptor = &defaults;
    WGPUDevice device = encoder->encoder.object.device;
    WGPUCommandBuffer buffer =
        object_create(device, OBJECT_COMMAND_BUFFER, sizeof *buffer, descriptor->label);
    if (!buffer) return object_placeholder(device, OBJECT_COMMAND_BUFFER);
    if (encoder->pass) {
        encoder->pass->encoder.state = ENCODER_DETACHED;
        encoder->pass = NULL;
    }
    Error error = {0};
    (void)chain_check_empty(&error, descriptor->nextInChain, "WGPUCommandBufferDescriptor");
    buffer->list = encoder_take_list(&error, &encoder->encoder);
    return object_conclude(buffer, &error, "finish");
}

void command_buffer_finish(WGPUCommandBuffer buffer) {
    command_list_release(buffer->object.device, buffer->list);
}

static bool clear_buffer(Encoder *encoder, WGPUBuffer buffer, uint64_t offset, uint64_t size) {
    Error *error = &encoder->error;
    if (!buffer_check(error, encoder->object.device, buffer, "buffer", WGPUBufferUsage_CopyDst))
        return false;
    size = buffer_resolve_size(buffer, offset, size);
    if (!check_multiple(error, "size", size, 4) || !check_multiple(error, "offset", offset, 4) ||
        !buffer_check_range(error, buffer, offset, size))
        return false;
    command_list_hold(encoder->list, buffer);
    if (size) buffer_range_append(encoder->list, COMMAND_CLEAR_BUFFER, 0, buffer, offset, size);
    return true;
}

void wgpuCommandEncoderClearBuffer(WGPUCommandEncoder self, WGPUBuffer buffer, uint64_t offset,
                                   uint64_t size) {
    ENCODE(&self->encoder, "clearBuffer", clear_buffer(&self->encoder, buffer, offset, size));
}

static bool copy_buffers(Encoder *encoder, CopyBuffers copy) {
    Error *error = &encoder->error;
    WGPUDevice device = encoder->object.device;
    if (!buffer_check(error, device, copy.source, "source", WGPUBufferUsage_CopySrc) ||
        !buffer_check(error, device, copy.destination, "destination", WGPUBufferUsage_CopyDst))
        return false;
    copy.size = buffer_resolve_size(copy.source, copy.source_offset, copy.size);
    if (!check_multiple(error, "size", copy.size, 4) ||
        !check_multiple(error, "source offset", copy.source_offset, 4) ||
        !check_multiple(error, "destination offset", copy.destination_offset, 4) ||
        !buffer_check_range(error, copy.source, copy.source_offset, copy.size) ||
        !buffer_check_range(error, copy.destination, copy.destination_offset, copy.size))
        return false;
    if (copy.source == copy.destination)
        return fail(error, "%s is both source and destination. Copy through a second buffer.",
                    NAME(copy.source));
    command_list_hold(encoder->list, copy.source);
    command_list_hold(encoder->list, copy.destination);
    if (copy.size)
        command_append_copy(encoder->list, COMMAND_COPY_BUFFER_TO_BUFFER, &copy, sizeof copy);
    return true;
}

void wgpuCommandEncoderCopyBufferToBuffer(WGPUCommandEncoder self, WGPUBuffer source,
                                          uint64_t source_offset, WGPUBuffer destination,
                                          uint64_t destination_offset, uint64_t size) {
    CopyBuffers copy = {{0}, source, destination, source_offset, destination_offset, size};
    ENCODE(&self->encoder, "copyBufferToBuffer", copy_buffers(&self->encoder, copy));
}

static bool copy_texels(Encoder *encoder, CommandType type, const WGPUTexelCopyBufferInfo *linear,
                        const WGPUTexelCopyTextureInfo *image, WGPUExtent3D size) {
    Error *error = &encoder->error;
    WGPUDevice device = encoder->object.device;
    bool is_to_texture = type == COMMAND_COPY_BUFFER_TO_TEXTURE;
    WGPUTextureUsage usage = is_to_texture ? WGPUTextureUsage_CopyDst : WGPUTextureUsage_CopySrc;
    CopyTexels copy = {.size = size, .buffer = linear->buffer};
    uint32_t bytes_per_row = linear->layout.bytesPerRow;
    if (!buffer_check(error, device, copy.buffer, is_to_texture ? "source" : "destination",
                      is_to_texture ? WGPUBufferUsage_CopySrc : WGPUBufferUsage_CopyDst) ||
        (bytes_per_row != WGPU_COPY_STRIDE_UNDEFINED &&
         !check_multiple(error, "bytesPerRow", bytes_per_row, 256)) ||
        !region_resolve(error, device, image, size, usage, &copy.region) ||
        !linear_layout_resolve(error, &copy.region, size, usage, &linear->layout, copy.buffer->size,
                               &copy.layout) ||
        !check_multiple(error, "offset in the buffer", copy.layout.offset,
                        copy.region.aspects == VK_IMAGE_ASPECT_COLOR_BIT ? copy.layout.block_size
                                                                         : 4))
        return false;
    command_list_hold(encoder->list, copy.buffer);
    command_list_hold(encoder->list, copy.region.texture);
    if (!extent_is_empty(size)) command_append_copy(encoder->list, type, &copy, sizeof copy);
    return true;
}

void wgpuCommandEncoderCopyBufferToTexture(WGPUCommandEncoder self,
                                           const WGPUTexelCopyBufferInfo *source,
                                           const WGPUTexelCopyTextureInfo *destination,
                                           const WGPUExtent3D *size) {
    ENCODE(&self->encoder, "copyBufferToTexture",
           copy_texels(&self->encoder, COMMAND_COPY_BUFFER_TO_TEXTURE, source, destination, *size));
}

void wgpuCommandEncoderCopyTextureToBuffer(WGPUCommandEncoder self,
                                           const WGPUTexelCopyTextureInfo *source,
                                           const WGPUTexelCopyBufferInfo *destination,
                                           const WGPUExtent3D *size) {
    ENCODE(&self->encoder, "copyTextureToBuffer",
           copy_texels(&self->encoder, COMMAND_COPY_TEXTURE_TO_BUFFER, destination, source, *size));
}

static bool copy_textures(Encoder *encoder, const WGPUTexelCopyTextureInfo *source,
                          const WGPUTexelCopyTextureInfo *destination, WGPUExtent3D size) {
    Error *error = &encoder->error;
    WGPUDevice device = encoder->object.device;
    CopyTextures copy = {.size = size};
    if (!region_resolve(error, device, source, size, WGPUTextureUsage_CopySrc, &copy.source) ||
        !region_resolve(error, device, destination, size, WGPUTextureUsage_CopyDst,
                        &copy.destination))
        return false;
    WGPUTexture from = source->texture, to = destination->texture;
    if (from->sample_count != to->sample_count)
        return fail(error, "%s has %u samples and %s has %u. To resolve, use a render pass.",
                    NAME(from), from->sample_count, NAME(to), to->sample_count);
    if (format_without_srgb(from->format) != format_without_srgb(to->format))
        return fail(error,
                    "%s is \"%s\" and %s is \"%s\", but a copy allows no difference except -srgb. "
                    "To convert, draw one into the other.",
                    NAME(from), texture_format_name(from->format), NAME(to),
                    texture_format_name(to->format));
    if ((copy.source.aspects & copy.destination.aspects) != format_get(from->format)->aspects)
        return fail(error,
                    "A copy between textures takes depth and stencil together. Use the aspect "
                    "\"all\" on %s and %s.",
                    NAME(from), NAME(to));
    if (from == to && subresources_overlap(region_subresources(&copy.source, size),
                                           region_subresources(&copy.destination, size)))
        return fail(error,
                    "The source and destination share a layer of mip level %u of %s. Copy through "
                    "a second texture.",
                    source->mipLevel, NAME(from));
    command_list_hold(encoder->list, from);
    command_list_hold(encoder->list, to);
    if (!extent_is_empty(size))
        command_append_copy(encoder->list, COMMAND_COPY_TEXTURE_TO_TEXTURE, &copy, sizeof copy);
    return true;
}

void wgpuCommandEncoderCopyTextureToTexture(WGPUCommandEncoder self,
                                            const WGPUTexelCopyTextureInfo *source,
                                            const WGPUTexelCopyTextureInfo *destination,
                                            const WGPUExtent3D *size) {
    ENCODE(&self->encoder, "copyTextureToTexture",
           copy_textures(&self->encoder, source, destination, *size));
}

static bool resolve_query_set(Encoder *encoder, ResolveQuerySet resolve) {
    Error *error = &encoder->error;
    WGPUDevice device = encoder->object.device;
    WGPUQuerySet set = resolve.set;
    if (!object_check(error, device, set, "query set") ||
        !buffer_check(error, device, resolve.destination, "destination",
                      WGPUBufferUsage_QueryResolve) ||
        !query_check_index(error, set, resolve.first))
        return false;
    if (resolve.count > set->count - resolve.first)
        return fail(error,
                    "%u queries from index %u do not fit in %s, which has %u. Resolve fewer.",
                    resolve.count, resolve.first, NAME(set), set->count);
    if (!check_multiple(error, "destination offset", resolve.offset, 256) ||
        !buffer_check_range(error, resolve.destination, resolve.offset,
                            resolve.count * sizeof(uint64_t)))
        return false;
    command_list_hold(encoder->list, set);
    command_list_hold(encoder->list, resolve.destination);
    if (resolve.count)
        command_append_copy(encoder->list, COMMAND_RESOLVE_QUERY_SET, &resolve, sizeof resolve);
    return true;
}

void wgpuCommandEncoderResolveQuerySet(WGPUCommandEncoder self, WGPUQuerySet set, uint32_t first,
                                       uint32_t count, WGPUBuffer destination, uint64_t offset) {
    ResolveQuerySet resolve = {{0}, first, count, set, destination, offset};
    ENCODE(&self->encoder, "resolveQuerySet", resolve_query_set(&self->encoder, resolve));
}

static bool write_timestamp(Encoder *encoder, WGPUQuerySet set, uint32_t index) {
    if (!query_check(&encoder->error, encoder->object.device, set, WGPUQueryType_Timestamp,
                     "query set") ||
        !query_check_index(&encoder->error, set, index))
        return false;
    query_append(encoder->list, COMMAND_WRITE_TIMESTAMP, set, index);
    return true;
}

void wgpuCommandEncoderWriteTimestamp(WGPUCommandEncoder self, WGPUQuerySet set, uint32_t index) {
    ENCODE(&self->encoder, "writeTimestamp", write_timestamp(&self->encoder, set, index));
}
