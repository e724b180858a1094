#include "api/binding_commands.h"

static bool compute_pass_begin(BindingEncoder *pass, const WGPUComputePassDescriptor *descriptor) {
    if (!chain_check_empty(&pass->encoder.error, descriptor->nextInChain,
                           "WGPUComputePassDescriptor") ||
        !pass_begin_timestamps(pass, descriptor->timestampWrites))
        return false;
    command_append(pass->encoder.list, COMMAND_BEGIN_COMPUTE_PASS, 0, sizeof(Command));
    return true;
}

WGPUComputePassEncoder
wgpuCommandEncoderBeginComputePass(WGPUCommandEncoder encoder,
                                   const WGPUComputePassDescriptor *descriptor) {
    const WGPUComputePassDescriptor defaults = WGPU_COMPUTE_PASS_DESCRIPTOR_INIT;
    if (!descriptor) descriptor = &defaults;
    WGPUComputePassEncoder self = pass_begin(encoder, OBJECT_COMPUTE_PASS_ENCODER, sizeof *self,
                                             descriptor->label, "beginComputePass");
    ENCODE(&self->binding.encoder, "beginComputePass",
           compute_pass_begin(&self->binding, descriptor));
    return self;
}

void wgpuComputePassEncoderEnd(WGPUComputePassEncoder self) {
    pass_end(&self->binding);
}

void compute_pass_encoder_finish(WGPUComputePassEncoder self) {
    pass_finish(&self->binding);
}

static bool set_pipeline(BindingEncoder *pass, Pipeline *pipeline) {
    if (!object_check(&pass->encoder.error, pass->encoder.object.device, pipeline, "pipeline"))
        return false;
    if (pipeline != pass->pipeline) bindings_use_pipeline(pass, pipeline);
    return true;
}

void wgpuComputePassEncoderSetPipeline(WGPUComputePassEncoder self, WGPUComputePipeline pipeline) {
    ENCODE(&self->binding.encoder, "setPipeline",
           set_pipeline(&self->binding, (Pipeline *)pipeline));
}

static bool dispatch(BindingEncoder *pass, uint32_t x, uint32_t y, uint32_t z) {
    Error *error = &pass->encoder.error;
    if (pass->stale && !bindings_check(pass)) return false;
    uint32_t limit = pass->encoder.object.device->limits.maxComputeWorkgroupsPerDimension;
    if (x > limit || y > limit || z > limit)
        return fail(error,
                    "The workgroup count is %ux%ux%u, above maxComputeWorkgroupsPerDimension (%u). "
                    "Spread it over more dimensions, or use larger workgroups.",
                    x, y, z, limit);
    if (!x || !y || !z) return true;
    uint32_t most = ((WGPUComputePipeline)pass->pipeline)->max_workgroups;
    if (most && z > most / x / y)
        return fail(error,
                    "The workgroup count is %ux%ux%u, but the linear indices that %s uses fit 32 "
                    "bits for only %u workgroups. Split the dispatch.",
                    x, y, z, NAME(pass->pipeline), most);
    Dispatch command = {.x = x, .y = y, .z = z};
    command_append_copy(pass->encoder.list, COMMAND_DISPATCH, &command, sizeof command);
    return true;
}

void wgpuComputePassEncoderDispatchWorkgroups(WGPUComputePassEncoder self, uint32_t x, uint32_t y,
                                              uint32_t z) {
    ENCODE(&self->binding.encoder, "dispatchWorkgroups", dispatch(&self->binding, x, y, z));
}

static bool dispatch_indirect(BindingEncoder *pass, WGPUBuffer buffer, uint64_t offset) {
    const uint64_t size = sizeof(VkDispatchIndirectCommand);
    if (!bindings_check(pass) || !indirect_buffer_check(&pass->encoder, buffer, offset, size) ||
        !scope_check_indirect_dispatch(pass, buffer))
        return false;
    command_list_hold(pass->encoder.list, buffer);
    buffer_range_append(pass->encoder.list, COMMAND_DISPATCH_INDIRECT, 0, buffer, offset, size);
    return true;
}

void wgpuComputePassEncoderDispatchWorkgroupsIndirect(WGPUComputePassEncoder self,
                                                      WGPUBuffer buffer, uint64_t offset) {
    ENCODE(&self->binding.encoder, "dispatchWorkgroupsIndirect",
           dispatch_indirect(&self->binding, buffer, offset));
}
