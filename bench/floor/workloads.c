// The binding workloads in plain Vulkan, with no validation, tracking or robust access: what the
// driver alone costs. All data lives in one buffer, a slot of `vulkan.stride` bytes for each item.
#include "device.h"

#include <string.h>

typedef struct {
    const Buffer *staging, *device, *readback;
    VkDeviceSize size;
} Slots;

static Slots slots_new(uint32_t count) {
    VkDeviceSize size = count * vulkan.stride;
    return (Slots){buffer_new(FOR_UPLOAD, size), buffer_new(IN_DEVICE, size),
                   buffer_new(FOR_READBACK, size + sizeof(Image)), size};
}

static void slots_write(const Slots *slots, uint32_t index, const void *data, size_t size) {
    memcpy(slots->staging->mapped + index * vulkan.stride, data, size);
}

static VkDescriptorBufferInfo slots_describe(const Slots *slots, uint32_t index) {
    return (VkDescriptorBufferInfo){slots->device->handle, index * vulkan.stride, sizeof(Item)};
}

static void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to) {
    VkAccessFlags access = to == VK_PIPELINE_STAGE_HOST_BIT
                               ? VK_ACCESS_HOST_READ_BIT
                               : VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                              access};
    vulkan.barrier(commands, from, to, 0, 1, &memory, 0, NULL, 0, NULL);
}

static void slots_upload(const Slots *slots, VkCommandBuffer commands) {
    vkCmdCopyBuffer(commands, slots->staging->handle, slots->device->handle, 1,
                    &(VkBufferCopy){.size = slots->size});
    barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
}

static void slots_upload_now(const Slots *slots) {
    VkCommandBuffer commands = commands_begin();
    slots_upload(slots, commands);
    commands_submit(commands);
    queue_wait();
}

static void frame_finish(Run *run, VkCommandBuffer commands) {
    barrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT);
    commands_submit(commands);
    run_mark_submitted(run);
    queue_wait();
    run_mark_read(run);
}

// Drawing

static void target_transition(VkCommandBuffer commands, const Target *target, VkImageLayout from,
                              VkImageLayout to) {
    VkImageMemoryBarrier image = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .image = target->image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    VkPipelineStageFlags stages =
        VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    vulkan.barrier(commands, stages, stages, 0, 0, NULL, 0, NULL, 1, &image);
}

// Frame zero keeps what the target holds.
static void pass_begin(VkCommandBuffer commands, const Target *target, const Program *program,
                       uint32_t frame) {
    VkImageLayout layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    target_transition(commands, target, frame ? VK_IMAGE_LAYOUT_UNDEFINED : layout, layout);
    VkRenderingAttachmentInfo attachment = {
        VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = target->view,
        .imageLayout = layout,
        .loadOp = frame ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
        .clearValue.color.float32[3] = (float)(frame % 256) / 255,
    };
    VkRenderingInfo info = {VK_STRUCTURE_TYPE_RENDERING_INFO,
                            .renderArea.extent = {TARGET_SIDE, TARGET_SIDE}, .layerCount = 1,
                            .colorAttachmentCount = 1, .pColorAttachments = &attachment};
    vkCmdBeginRendering(commands, &info);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, program->pipeline);
}

static void target_copy(VkCommandBuffer commands, const Target *target, const Buffer *destination) {
    VkImageLayout layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    target_transition(commands, target, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, layout);
    VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageExtent = {TARGET_SIDE, TARGET_SIDE, 1}};
    vkCmdCopyImageToBuffer(commands, target->image, layout, destination->handle, 1, &region);
}

// The view is in the last slot.
static VkDescriptorSet item_set_create(const Program *program, const Slots *slots, uint32_t index,
                                       uint32_t count) {
    return set_create(program, (VkDescriptorBufferInfo[]){slots_describe(slots, index),
                                                          slots_describe(slots, count)});
}

enum { REBIND, OFFSETS, CHURN, UPDATE, SUBMITS };

static void draws(Run *run) {
    const uint32_t count = run->size, kind = run->variant;
    const Target *target = target_new();
    const Program *program = program_new(kind == OFFSETS ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC
                                                         : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                         count);
    Slots slots = slots_new(count + 1);
    Item *items = scratch(count, sizeof *items);
    VkDescriptorSet *sets = scratch(count, sizeof *sets);
    for (uint32_t i = 0; i < count; i++) {
        items[i] = item_make(i, 0);
        slots_write(&slots, i, &items[i], sizeof *items);
        sets[i] = kind == OFFSETS && i ? sets[0] : item_set_create(program, &slots, i, count);
    }
    slots_write(&slots, count, view_uniform, sizeof view_uniform);
    slots_upload_now(&slots);
    Image *expected = image_expect(scratch(1, sizeof *expected), count, 0);

    while (run_next_frame(run)) {
        if (kind == UPDATE) {
            for (uint32_t i = 0; i < count; i++) items[i] = item_make(i, run->frame);
            image_expect(expected, count, run->frame);
            run_restart_clock(run);
            for (uint32_t i = 0; i < count; i++) slots_write(&slots, i, &items[i], sizeof *items);
        }
        if (kind == CHURN) check(vkResetDescriptorPool(vulkan.device, program->pool, 0));
        VkCommandBuffer commands = commands_begin();
        if (kind == UPDATE) slots_upload(&slots, commands);
        pass_begin(commands, target, program, run->frame);
        for (uint32_t i = 0; i < count; i++) {
            if (kind == SUBMITS && i) {
                vkCmdEndRendering(commands);
                commands_submit(commands);
                commands = commands_begin();
                pass_begin(commands, target, program, 0);
            }
            if (kind == CHURN) sets[i] = item_set_create(program, &slots, i, count);
            uint32_t offset = i * vulkan.stride;
            vulkan.bind_sets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, program->layout, 0, 1,
                             &sets[i], kind == OFFSETS, &offset);
            vulkan.draw(commands, 3, 1, 0, 0);
        }
        vkCmdEndRendering(commands);
        target_copy(commands, target, slots.readback);
        frame_finish(run, commands);
        image_check((const Image *)slots.readback->mapped, expected, run->frame);
    }
}

// Computing

enum { FANOUT, CHAIN };

static void dispatches(Run *run) {
    bool is_chain = run->variant == CHAIN;
    uint32_t set_count = is_chain ? 2 : run->size, slot_count = is_chain ? 2 : run->size + 1;
    const Program *program = program_new(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, set_count);
    Slots slots = slots_new(slot_count);
    uint32_t *values = scratch(slot_count, sizeof *values);
    for (uint32_t i = 0; i < slot_count; i++) {
        values[i] = hash(i);
        slots_write(&slots, i, &values[i], sizeof *values);
    }
    slots_upload_now(&slots);
    VkDescriptorSet *sets = scratch(set_count, sizeof *sets);
    for (uint32_t i = 0; i < set_count; i++) {
        VkDescriptorBufferInfo input = slots_describe(&slots, is_chain ? 1 - i : run->size);
        sets[i] = set_create(program, (VkDescriptorBufferInfo[]){input, slots_describe(&slots, i)});
    }

    VkPipelineStageFlags compute = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    while (run_next_frame(run)) {
        VkCommandBuffer commands = commands_begin();
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, program->pipeline);
        for (uint32_t i = 0; i < run->size; i++) {
            if (is_chain && i) barrier(commands, compute, compute);
            vulkan.bind_sets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, program->layout, 0, 1,
                             &sets[is_chain ? i % 2 : i], 0, NULL);
            vulkan.dispatch(commands, 1, 1, 1);
        }
        barrier(commands, compute, compute | VK_PIPELINE_STAGE_TRANSFER_BIT);
        vkCmdCopyBuffer(commands, slots.device->handle, slots.readback->handle, 1,
                        &(VkBufferCopy){.size = slots.size});
        frame_finish(run, commands);
        steps_expect(values, run->size, is_chain);
        for (uint32_t i = 0; i < slot_count; i++)
            expect_equal(*(uint32_t *)(slots.readback->mapped + i * vulkan.stride), values[i],
                         "an output");
    }
}

// Creating

static void create_buffer(Run *run) {
    enum { SPACING = 256 };
    const Buffer *block = buffer_new(IN_DEVICE, run->size * SPACING);
    VkBuffer *buffers = scratch(run->size, sizeof *buffers);
    while (run_next_frame(run)) {
        for (uint32_t i = 0; i < run->size; i++) {
            buffers[i] = buffer_create_unbound(sizeof(Item));
            check(vkBindBufferMemory(vulkan.device, buffers[i], block->memory, i * SPACING));
        }
        run_mark_submitted(run);
        run_mark_read(run);
        for (uint32_t i = 0; i < run->size; i++) vkDestroyBuffer(vulkan.device, buffers[i], NULL);
    }
}

static void startup(Run *run) {
    draws(run);
    run_report(run, startup_nanoseconds, "ns");
}

static const Workload workloads[] = {
    {"rebind", "binding", draws, .sizes = {10000}, .variant = REBIND},
    {"offsets", "binding", draws, .sizes = {10000}, .variant = OFFSETS},
    {"churn", "binding", draws, .sizes = {10000}, .variant = CHURN},
    {"update", "binding", draws, .sizes = {10000}, .variant = UPDATE},
    {"fanout", "binding", dispatches, .sizes = {2000}, .variant = FANOUT},
    {"chain", "binding", dispatches, .sizes = {2000}, .variant = CHAIN},
    {"submits", "binding", draws, .sizes = {200}, .variant = SUBMITS},
    {"roundtrip", "binding", draws, .sizes = {1}, .variant = REBIND},
    {"startup", "creation", startup, .sizes = {1}},
    {"create-buffer", "creation", create_buffer, .sizes = {10000}},
    {0},
};

const Workload *const workload_tables[] = {workloads, NULL};
