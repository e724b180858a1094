#include "vulkan/pooled_commands.h"

#include "vulkan/pipeline.h"
#include "vulkan/result.h"
#include "vulkan/timeline.h"

static VkResult pooled_commands_create(WGPUDevice device, PooledCommands *buffer,
                                       VkCommandBufferLevel level) {
    VkCommandPool pool;
    VkResult result = device->vk.CreateCommandPool(
        device->handle,
        &(VkCommandPoolCreateInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                   .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                   .queueFamilyIndex = device->physical->queue_family},
        NULL, &pool);
    if (result != VK_SUCCESS) return result;
    buffer->pool = pool;
    return device->vk.AllocateCommandBuffers(
        device->handle,
        &(VkCommandBufferAllocateInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandPool = pool,
                                       .level = level,
                                       .commandBufferCount = 1},
        &buffer->commands);
}

static bool pooled_commands_begin(WGPUDevice device, PooledCommands *buffer,
                                  VkCommandBufferUsageFlags usage,
                                  const VkCommandBufferInheritanceInfo *inheritance) {
    VkCommandBufferLevel level =
        inheritance ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY;
    VkResult result = buffer->pool ? device->vk.ResetCommandPool(device->handle, buffer->pool, 0)
                                   : pooled_commands_create(device, buffer, level);
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = usage,
                                     .pInheritanceInfo = inheritance};
    return vulkan_require(device, result) &&
           vulkan_require(device, device->vk.BeginCommandBuffer(buffer->commands, &info));
}

bool pooled_commands_begin_primary(WGPUDevice device, PooledCommands *buffer) {
    return pooled_commands_begin(device, buffer, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, NULL);
}

bool pooled_commands_begin_secondary(WGPUDevice device, PooledCommands *buffer,
                                     const RenderLayout *layout, VkCommandBufferUsageFlags usage) {
    VkCommandBufferInheritanceInfo inheritance = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    if (!layout) return pooled_commands_begin(device, buffer, usage, &inheritance);
    AttachmentFormats formats = attachment_formats_translate(device->physical, layout);
    inheritance.pNext = &(VkCommandBufferInheritanceRenderingInfo){
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
        .colorAttachmentCount = formats.color_count,
        .pColorAttachmentFormats = formats.colors,
        .depthAttachmentFormat = formats.depth,
        .stencilAttachmentFormat = formats.stencil,
        .rasterizationSamples = (VkSampleCountFlagBits)layout->sample_count,
    };
    return pooled_commands_begin(
        device, buffer, usage | VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, &inheritance);
}

bool pooled_commands_end(WGPUDevice device, const PooledCommands *buffer) {
    return vulkan_require(device, device->vk.EndCommandBuffer(buffer->commands));
}

void pooled_commands_retire(WGPUDevice device, PooledCommands *buffer) {
    garbage_retire(device, (Garbage){VK_OBJECT_TYPE_COMMAND_POOL, buffer->pool, NULL});
    *buffer = (PooledCommands){0};
}
