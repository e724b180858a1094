// A compute job over storage buffers: how many Collatz steps take each number down to 1?
#include "gpu.h"

#include <stdio.h>

enum { COUNT = 10000, WORKGROUP_SIZE = 64 };

static const char shader[] =
    "@group(0) @binding(0) var<storage> numbers: array<u32>;\n"
    "@group(0) @binding(1) var<storage, read_write> steps: array<u32>;\n"
    "\n"
    "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {\n"
    "    if id.x >= arrayLength(&numbers) { return; }\n"
    "    for (var n = numbers[id.x]; n > 1; n = select(3 * n + 1, n / 2, n % 2 == 0)) {\n"
    "        steps[id.x]++; // buffers start as zero\n"
    "    }\n"
    "}\n";

int main(void) {
    static uint32_t numbers[COUNT], steps[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) numbers[i] = i + 1;

    Gpu gpu = gpu_open();
    WGPUBuffer input = gpu_create_buffer(&gpu, WGPUBufferUsage_Storage, numbers, sizeof numbers);
    WGPUBuffer output = gpu_create_buffer(&gpu, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc,
                                          NULL, sizeof steps);
    WGPUShaderModule module = gpu_create_shader(&gpu, shader);
    WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(
        gpu.device, &(WGPUComputePipelineDescriptor){
                        .compute = {.module = module, .entryPoint = STRING("main")}});

    WGPUBindGroupEntry entries[] = {
        {.binding = 0, .buffer = input, .size = WGPU_WHOLE_SIZE},
        {.binding = 1, .buffer = output, .size = WGPU_WHOLE_SIZE},
    };
    WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(
        gpu.device,
        &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 2, .entries = entries});

    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu.device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(pass, (COUNT + WORKGROUP_SIZE - 1) / WORKGROUP_SIZE, 1,
                                             1);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    gpu_submit(&gpu, encoder);
    gpu_read_buffer(&gpu, output, steps, sizeof steps);

    uint32_t longest = 0, total = 0;
    for (uint32_t i = 0; i < COUNT; i++) {
        total += steps[i];
        if (steps[i] > steps[longest]) longest = i;
    }
    printf("1 to %d take %u steps in all. %u takes the most: %u.\n", COUNT, total, numbers[longest],
           steps[longest]);

    wgpuBindGroupRelease(group);
    wgpuBindGroupLayoutRelease(layout);
    wgpuComputePipelineRelease(pipeline);
    wgpuShaderModuleRelease(module);
    wgpuBufferRelease(output);
    wgpuBufferRelease(input);
    gpu_close(&gpu);
    return 0;
}
