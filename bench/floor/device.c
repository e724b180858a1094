#include "device.h"

#include <sheaf/wgsl.h>
#include <stdlib.h>

enum { COMMAND_BUFFER_LIMIT = 1024, DEVICE_LIMIT = 16 };

Vulkan vulkan;
static VkInstance instance;
static VkPhysicalDeviceMemoryProperties memory_properties;
static VkQueue queue;
static VkCommandPool command_pool;
static VkCommandBuffer command_buffers[COMMAND_BUFFER_LIMIT];
static uint32_t commands_begun;

void check(VkResult result) {
    if (result < 0) fail("Vulkan error %d", result);
}

// The first discrete GPU, or else the first device.
static VkPhysicalDevice physical_device_choose(VkPhysicalDeviceProperties *properties) {
    VkPhysicalDevice devices[DEVICE_LIMIT];
    uint32_t count = DEVICE_LIMIT;
    check(vkEnumeratePhysicalDevices(instance, &count, devices));
    if (!count) fail("no Vulkan device");
    for (uint32_t i = 0; i < count; i++) {
        vkGetPhysicalDeviceProperties(devices[i], properties);
        if (properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) return devices[i];
    }
    vkGetPhysicalDeviceProperties(devices[0], properties);
    return devices[0];
}

#define LOAD(name) ((PFN_##name)vkGetDeviceProcAddr(vulkan.device, #name))

const char *program_open(void) {
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    check(vkCreateInstance(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                   .pApplicationInfo = &application},
                           NULL, &instance));
    static VkPhysicalDeviceProperties properties;
    VkPhysicalDevice physical = physical_device_choose(&properties);
    vkGetPhysicalDeviceMemoryProperties(physical, &memory_properties);
    VkDeviceSize alignments = sizeof(Item) | properties.limits.minUniformBufferOffsetAlignment |
                              properties.limits.minStorageBufferOffsetAlignment;
    vulkan.stride = 1ull << (63 - __builtin_clzll(alignments));

    // Desktop drivers list their general queue family first.
    VkDeviceQueueCreateInfo queue_info = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkPhysicalDeviceVulkan13Features newest = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .dynamicRendering = true,
        .maintenance4 = true};
    VkDeviceCreateInfo device_info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &newest,
                                      .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue_info};
    check(vkCreateDevice(physical, &device_info, NULL, &vulkan.device));
    vkGetDeviceQueue(vulkan.device, 0, 0, &queue);
    VkCommandPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT};
    check(vkCreateCommandPool(vulkan.device, &pool_info, NULL, &command_pool));

    vulkan.bind_sets = LOAD(vkCmdBindDescriptorSets);
    vulkan.draw = LOAD(vkCmdDraw);
    vulkan.dispatch = LOAD(vkCmdDispatch);
    vulkan.barrier = LOAD(vkCmdPipelineBarrier);
    vulkan.allocate_sets = LOAD(vkAllocateDescriptorSets);
    vulkan.update_set = LOAD(vkUpdateDescriptorSetWithTemplate);
    return properties.deviceName;
}

void program_close(void) {
    vkDestroyCommandPool(vulkan.device, command_pool, NULL);
    vkDestroyDevice(vulkan.device, NULL);
    vkDestroyInstance(instance, NULL);
}

// Memory

static VkDeviceMemory memory_allocate(VkMemoryRequirements needs, Place place) {
    enum { MAPPED = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT };
    static const VkMemoryPropertyFlags wanted[] = {
        [IN_DEVICE] = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
        [FOR_UPLOAD] = MAPPED,
        [FOR_READBACK] = MAPPED | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
    };
    for (uint32_t type = 0; type < memory_properties.memoryTypeCount; type++) {
        VkMemoryPropertyFlags missing =
            wanted[place] & ~memory_properties.memoryTypes[type].propertyFlags;
        if (missing || !(needs.memoryTypeBits >> type & 1)) continue;
        VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                     type};
        VkDeviceMemory memory;
        check(vkAllocateMemory(vulkan.device, &info, NULL, &memory));
        return memory;
    }
    fail("no suitable memory type");
}

VkBuffer buffer_create_unbound(VkDeviceSize size) {
    VkBufferCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
    };
    VkBuffer buffer;
    check(vkCreateBuffer(vulkan.device, &info, NULL, &buffer));
    return buffer;
}

static void buffer_release(void *object) {
    Buffer *buffer = object;
    vkDestroyBuffer(vulkan.device, buffer->handle, NULL);
    vkFreeMemory(vulkan.device, buffer->memory, NULL);
}

const Buffer *buffer_new(Place place, VkDeviceSize size) {
    Buffer *buffer = scratch(1, sizeof *buffer);
    buffer->handle = buffer_create_unbound(size);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(vulkan.device, buffer->handle, &needs);
    buffer->memory = memory_allocate(needs, place);
    check(vkBindBufferMemory(vulkan.device, buffer->handle, buffer->memory, 0));
    if (place != IN_DEVICE)
        check(vkMapMemory(vulkan.device, buffer->memory, 0, size, 0, (void **)&buffer->mapped));
    keep(buffer, buffer_release);
    return buffer;
}

static void target_release(void *object) {
    Target *target = object;
    vkDestroyImageView(vulkan.device, target->view, NULL);
    vkDestroyImage(vulkan.device, target->image, NULL);
    vkFreeMemory(vulkan.device, target->memory, NULL);
}

const Target *target_new(void) {
    Target *target = scratch(1, sizeof *target);
    VkImageCreateInfo image_info = {
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = VK_FORMAT_R8G8B8A8_UNORM,
        .extent = {TARGET_SIDE, TARGET_SIDE, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
    };
    check(vkCreateImage(vulkan.device, &image_info, NULL, &target->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(vulkan.device, target->image, &needs);
    target->memory = memory_allocate(needs, IN_DEVICE);
    check(vkBindImageMemory(vulkan.device, target->image, target->memory, 0));
    VkImageViewCreateInfo view_info = {
        VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = target->image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = image_info.format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    check(vkCreateImageView(vulkan.device, &view_info, NULL, &target->view));
    keep(target, target_release);
    return target;
}

// Pipelines

static void module_release(void *object) {
    vkDestroyShaderModule(vulkan.device, *(VkShaderModule *)object, NULL);
}

// Sheaf's compiler supplies the SPIR-V, so that the floor runs the same shaders.
static VkPipelineShaderStageCreateInfo stage_new(const char *code, size_t entry_point,
                                                 VkShaderStageFlagBits stage) {
    sheaf_wgsl_module *source = sheaf_wgsl_check((WGPUStringView){code, WGPU_STRLEN}, NULL);
    const sheaf_wgsl_reflection *reflection = source ? sheaf_wgsl_reflect(source) : NULL;
    if (!reflection) fail("the shader is invalid");
    sheaf_spirv spirv = sheaf_wgsl_compile(
        source, &(sheaf_spirv_options){.entry_point = &reflection->entry_points[entry_point]});
    if (spirv.status != SHEAF_SPIRV_SUCCESS) fail("%s", spirv.error ?: "out of memory");
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = spirv.word_count * 4, .pCode = spirv.words};
    VkShaderModule *module = scratch(1, sizeof *module);
    check(vkCreateShaderModule(vulkan.device, &info, NULL, module));
    keep(module, module_release);
    sheaf_spirv_free(&spirv);
    sheaf_wgsl_free(source);
    return (VkPipelineShaderStageCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = stage, .module = *module, .pName = "main"};
}

static void program_add_graphics_pipeline(Program *program) {
    char *code = draw_shader_write((DrawShader){0});
    VkPipelineShaderStageCreateInfo stages[] = {stage_new(code, 0, VK_SHADER_STAGE_VERTEX_BIT),
                                                stage_new(code, 1, VK_SHADER_STAGE_FRAGMENT_BIT)};
    free(code);
    VkPipelineRenderingCreateInfo rendering = {
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = 1,
        .pColorAttachmentFormats = &(VkFormat){VK_FORMAT_R8G8B8A8_UNORM}};
    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
        .pViewports = &(VkViewport){0, TARGET_SIDE, TARGET_SIDE, -TARGET_SIDE, 0, 1},
        .scissorCount = 1, .pScissors = &(VkRect2D){.extent = {TARGET_SIDE, TARGET_SIDE}}};
    VkPipelineRasterizationStateCreateInfo rasterization = {
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo multisample = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkBlendFactor one = VK_BLEND_FACTOR_ONE;
    VkPipelineColorBlendAttachmentState add = {
        true, one, one, VK_BLEND_OP_ADD, one, one, VK_BLEND_OP_ADD, 0xF};
    VkPipelineColorBlendStateCreateInfo blend = {
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
        .pAttachments = &add};
    VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        &rendering,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &assembly,
        .pViewportState = &viewport,
        .pRasterizationState = &rasterization,
        .pMultisampleState = &multisample,
        .pColorBlendState = &blend,
        .layout = program->layout,
    };
    check(vkCreateGraphicsPipelines(vulkan.device, VK_NULL_HANDLE, 1, &info, NULL,
                                    &program->pipeline));
}

static void program_add_compute_pipeline(Program *program) {
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = stage_new(step_shader, 0, VK_SHADER_STAGE_COMPUTE_BIT), .layout = program->layout};
    check(vkCreateComputePipelines(vulkan.device, VK_NULL_HANDLE, 1, &info, NULL,
                                   &program->pipeline));
}

static void program_release(void *object) {
    Program *program = object;
    vkDestroyPipeline(vulkan.device, program->pipeline, NULL);
    vkDestroyDescriptorPool(vulkan.device, program->pool, NULL);
    vkDestroyDescriptorUpdateTemplate(vulkan.device, program->update_template, NULL);
    vkDestroyPipelineLayout(vulkan.device, program->layout, NULL);
    vkDestroyDescriptorSetLayout(vulkan.device, program->set_layout, NULL);
}

const Program *program_new(VkDescriptorType type, uint32_t set_count) {
    Program *program = scratch(1, sizeof *program);
    bool computes = type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorType second = computes ? type : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    VkShaderStageFlags stage = computes ? VK_SHADER_STAGE_COMPUTE_BIT : VK_SHADER_STAGE_VERTEX_BIT;

    VkDescriptorSetLayoutBinding bindings[] = {{0, type, 1, stage, NULL},
                                               {1, second, 1, stage, NULL}};
    VkDescriptorSetLayoutCreateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = 2, .pBindings = bindings};
    check(vkCreateDescriptorSetLayout(vulkan.device, &set_info, NULL, &program->set_layout));
    VkPipelineLayoutCreateInfo layout_info = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                              .setLayoutCount = 1,
                                              .pSetLayouts = &program->set_layout};
    check(vkCreatePipelineLayout(vulkan.device, &layout_info, NULL, &program->layout));

    VkDescriptorUpdateTemplateEntry entries[] = {
        {0, 0, 1, type, 0, 0}, {1, 0, 1, second, sizeof(VkDescriptorBufferInfo), 0}};
    VkDescriptorUpdateTemplateCreateInfo template_info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO, .descriptorUpdateEntryCount = 2,
        .pDescriptorUpdateEntries = entries, .descriptorSetLayout = program->set_layout};
    check(vkCreateDescriptorUpdateTemplate(vulkan.device, &template_info, NULL,
                                           &program->update_template));
    VkDescriptorPoolSize sizes[] = {{type, set_count}, {second, set_count}};
    VkDescriptorPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                            .maxSets = set_count, .poolSizeCount = 2,
                                            .pPoolSizes = sizes};
    check(vkCreateDescriptorPool(vulkan.device, &pool_info, NULL, &program->pool));

    (computes ? program_add_compute_pipeline : program_add_graphics_pipeline)(program);
    keep(program, program_release);
    return program;
}

VkDescriptorSet set_create(const Program *program, const VkDescriptorBufferInfo buffers[2]) {
    VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                        program->pool, 1, &program->set_layout};
    VkDescriptorSet set;
    check(vulkan.allocate_sets(vulkan.device, &info, &set));
    vulkan.update_set(vulkan.device, set, program->update_template, buffers);
    return set;
}

// Commands

VkCommandBuffer commands_begin(void) {
    if (commands_begun == COMMAND_BUFFER_LIMIT) fail("too many submits in a frame");
    VkCommandBuffer *commands = &command_buffers[commands_begun++];
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = command_pool, .commandBufferCount = 1};
    if (!*commands) check(vkAllocateCommandBuffers(vulkan.device, &info, commands));
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(vkBeginCommandBuffer(*commands, &begin));
    return *commands;
}

void commands_submit(VkCommandBuffer commands) {
    check(vkEndCommandBuffer(commands));
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                         .pCommandBuffers = &commands};
    check(vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE));
}

void queue_wait(void) {
    check(vkQueueWaitIdle(queue));
    check(vkResetCommandPool(vulkan.device, command_pool, 0));
    commands_begun = 0;
}
