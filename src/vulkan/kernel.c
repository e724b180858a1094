#include "vulkan/descriptor.h"
#include "vulkan/device.h"
#include "vulkan/kernel_code.h"
#include "vulkan/recorder.h"
#include "vulkan/result.h"
#include "vulkan/timeline.h"

enum { ARGUMENTS_OFFSET = 80 };

bool kernels_create(Error *error, Recorder *recorder) {
    recorder->kernels.layout = vulkan_pipeline_layout_create(error, recorder->device, NULL, 0);
    return recorder->kernels.layout;
}

void kernels_destroy(Recorder *recorder) {
    Kernels *kernels = &recorder->kernels;
    for (int i = 0; i < KERNEL_COUNT; i++)
        garbage_destroy(recorder->device,
                        (Garbage){VK_OBJECT_TYPE_PIPELINE, kernels->pipelines[i], NULL});
    garbage_destroy(recorder->device,
                    (Garbage){VK_OBJECT_TYPE_PIPELINE_LAYOUT, kernels->layout, NULL});
}

COLD static bool kernel_compile(Recorder *recorder, Kernel kernel) {
    WGPUDevice device = recorder->device;
    VkShaderModuleCreateInfo source = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = kernel_code[kernel].size,
        .pCode = kernel_code[kernel].words,
    };
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = recorder->kernels.layout,
    };
    VkResult result =
        device->vk.CreateShaderModule(device->handle, &source, NULL, &info.stage.module);
    if (!vulkan_require(device, result)) return false;
    result = device->vk.CreateComputePipelines(device->handle, VK_NULL_HANDLE, 1, &info, NULL,
                                               &recorder->kernels.pipelines[kernel]);
    device->vk.DestroyShaderModule(device->handle, info.stage.module, NULL);
    return vulkan_require(device, result);
}

bool kernel_run(Recorder *recorder, Kernel kernel, KernelArguments arguments) {
    Kernels *kernels = &recorder->kernels;
    if (!kernels->pipelines[kernel] && !kernel_compile(recorder, kernel)) return false;
    barrier_issue(recorder, DOMAIN_KERNEL);
    VkCommandBuffer commands = recorder->commands;
    recorder->vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                  kernels->pipelines[kernel]);
    recorder->vk->CmdPushConstants(commands, kernels->layout, PUSH_CONSTANT_STAGES,
                                   ARGUMENTS_OFFSET, sizeof arguments, &arguments);
    recorder->vk->CmdDispatch(commands, (uint32_t)divide_up(arguments.count, KERNEL_WORKGROUP_SIZE),
                              1, 1);
    recorder->work += DISPATCH_WORK;
    return true;
}
