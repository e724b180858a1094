// A group gets its set at its first replay, so one that is never drawn with costs the driver
// nothing. When the group is freed the set waits for the GPU, then serves another group of the
// same table. Past a limit, or when most have lain idle for a while, all sets are reclaimed at
// once, by starting a new generation.
#include "vulkan/descriptor.h"

#include "vulkan/device.h"
#include "vulkan/present.h"
#include "vulkan/result.h"
#include "vulkan/texture.h"
#include "vulkan/timeline.h"

#include <string.h>

enum {
    FIRST_POOL_SETS = 4,
    LARGEST_POOL_SETS = 1024,
    SET_LIMIT = 1 << 20,
    // Lavapipe maps memory for each set, and Linux allows a process 65,530 mappings.
    CPU_SET_LIMIT = 1 << 15,
    MOST_IDLE_SETS = 1024,
    REVIEW_NANOSECONDS = 400000000,
    DESCRIPTOR_TYPE_COUNT = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC + 1,
};

// What an update template reads for each slot.
typedef union {
    VkDescriptorBufferInfo buffer;
    VkDescriptorImageInfo image;
} Descriptor;

static VkDescriptorType slot_descriptor_type(const BindingSlot *slot) {
    switch ((BindingKind)slot->kind) {
    case BINDING_UNIFORM_BUFFER:
        return slot->is_dynamic ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC
                                : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case BINDING_STORAGE_BUFFER:
    case BINDING_READ_ONLY_STORAGE_BUFFER:
        return slot->is_dynamic ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC
                                : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case BINDING_SAMPLER: return VK_DESCRIPTOR_TYPE_SAMPLER;
    case BINDING_STORAGE_TEXTURE: return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    default: return VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    }
}

// Invisible entries are bound by no per-stage limit, so they are left out. A dynamic one stays,
// since its offset keeps its place.
static bool slot_has_descriptor(const BindingSlot *slot) {
    return slot->visibility || slot->is_dynamic;
}

bool vulkan_binding_table_create(Error *error, WGPUDevice device, BindingTable *table) {
    VkDescriptorSetLayoutBinding bindings[MAX_BINDINGS_PER_BIND_GROUP];
    uint32_t count = 0;
    for (uint32_t i = 0; i < table->slot_count; i++) {
        const BindingSlot *slot = &table->slots[i];
        if (!slot_has_descriptor(slot)) continue;
        bindings[count++] = (VkDescriptorSetLayoutBinding){
            .binding = i,
            .descriptorType = slot_descriptor_type(slot),
            .descriptorCount = 1,
            .stageFlags =
                (slot->visibility & WGPUShaderStage_Vertex ? VK_SHADER_STAGE_VERTEX_BIT : 0) |
                (slot->visibility & WGPUShaderStage_Fragment ? VK_SHADER_STAGE_FRAGMENT_BIT : 0) |
                (slot->visibility & WGPUShaderStage_Compute ? VK_SHADER_STAGE_COMPUTE_BIT : 0),
        };
    }
    VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count,
        .pBindings = bindings,
    };
    VkDescriptorSetLayout handle;
    VkResult result = device->vk.CreateDescriptorSetLayout(device->handle, &info, NULL, &handle);
    if (result == VK_SUCCESS) table->set_layout = handle;
    return vulkan_check(error, device, result, "create the descriptor set layout");
}

// A table with no descriptors gets none.
static VkResult table_create_template(WGPUDevice device, BindingTable *table) {
    VkDescriptorUpdateTemplateEntry *entries = malloc((table->slot_count + 1) * sizeof *entries);
    if (!entries) return VK_ERROR_OUT_OF_HOST_MEMORY;
    VkDescriptorUpdateTemplateCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        .pDescriptorUpdateEntries = entries,
        .templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET,
        .descriptorSetLayout = table->set_layout,
    };
    for (uint32_t i = 0; i < table->slot_count; i++)
        if (slot_has_descriptor(&table->slots[i]))
            entries[info.descriptorUpdateEntryCount++] = (VkDescriptorUpdateTemplateEntry){
                .dstBinding = i,
                .descriptorCount = 1,
                .descriptorType = slot_descriptor_type(&table->slots[i]),
                .offset = i * sizeof(Descriptor),
                .stride = sizeof(Descriptor),
            };
    VkDescriptorUpdateTemplate handle = VK_NULL_HANDLE;
    VkResult result =
        info.descriptorUpdateEntryCount
            ? device->vk.CreateDescriptorUpdateTemplate(device->handle, &info, NULL, &handle)
            : VK_SUCCESS;
    if (result == VK_SUCCESS) table->update_template = handle;
    free(entries);
    return result;
}

static void table_drop_sets(WGPUDevice device, BindingTable *table) {
    array_for_each (pool, &table->pools)
        garbage_retire(device, (Garbage){VK_OBJECT_TYPE_DESCRIPTOR_POOL, *pool, NULL});
    device->recorder->set_count -= table->set_count;
    table->set_count = table->pool_room = 0;
    array_finish(&table->pools);
    array_finish(&table->free_sets);
}

void vulkan_binding_table_destroy(WGPUDevice device, BindingTable *table) {
    bool was_used = table->set_generation;
    table_drop_sets(device, table);
    array_finish(&table->retired_sets);
    garbage_destroy(
        device, (Garbage){VK_OBJECT_TYPE_DESCRIPTOR_UPDATE_TEMPLATE, table->update_template, NULL});
    (was_used ? garbage_retire : garbage_destroy)(
        device, (Garbage){VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, table->set_layout, NULL});
}

VkPipelineLayout vulkan_pipeline_layout_create(Error *error, WGPUDevice device,
                                               const VkDescriptorSetLayout *sets, uint32_t count) {
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = count,
        .pSetLayouts = sets,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){PUSH_CONSTANT_STAGES, 0, PUSH_CONSTANT_SIZE},
    };
    VkPipelineLayout handle;
    VkResult result = device->vk.CreatePipelineLayout(device->handle, &info, NULL, &handle);
    return vulkan_check(error, device, result, "create the pipeline layout") ? handle
                                                                             : VK_NULL_HANDLE;
}

void descriptor_sets_start(Recorder *recorder) {
    bool is_cpu = recorder->device->physical->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    recorder->set_limit = is_cpu ? CPU_SET_LIMIT : SET_LIMIT;
    recorder->set_generation = 1;
}

static VkResult table_add_pool(WGPUDevice device, BindingTable *table) {
    VkResult result = table->update_template ? VK_SUCCESS : table_create_template(device, table);
    if (result != VK_SUCCESS) return result;
    uint32_t sets =
        MIN(MAX(table->set_count, (uint32_t)FIRST_POOL_SETS), (uint32_t)LARGEST_POOL_SETS);
    uint32_t counts[DESCRIPTOR_TYPE_COUNT] = {0};
    for (uint32_t i = 0; i < table->slot_count; i++)
        counts[slot_descriptor_type(&table->slots[i])] += slot_has_descriptor(&table->slots[i]);
    // A pool needs one size even when its sets are empty.
    VkDescriptorPoolSize sizes[DESCRIPTOR_TYPE_COUNT] = {{VK_DESCRIPTOR_TYPE_SAMPLER, 1}};
    uint32_t size_count = 0;
    for (int type = 0; type < DESCRIPTOR_TYPE_COUNT; type++)
        if (counts[type]) sizes[size_count++] = (VkDescriptorPoolSize){type, counts[type] * sets};
    VkDescriptorPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = sets,
        .poolSizeCount = MAX(size_count, 1U),
        .pPoolSizes = sizes,
    };
    if (!array_reserve(&table->pools, 1)) return VK_ERROR_OUT_OF_HOST_MEMORY;
    result = device->vk.CreateDescriptorPool(device->handle, &info, NULL,
                                             &table->pools.items[table->pools.count]);
    if (result != VK_SUCCESS) return result;
    table->pools.count++;
    table->pool_room = sets;
    return VK_SUCCESS;
}

// Moves the sets that the GPU is done with to the free list, all under one taking of the lock.
static void table_collect_sets(Recorder *recorder, BindingTable *table) {
    Serial completed = recorder->device->timeline->completed;
    spin_lock(&table->lock);
    if (table->set_generation != recorder->set_generation) table->retired_sets.count = 0;
    table->set_generation = recorder->set_generation;
    RetiredSet *retired = table->retired_sets.items;
    uint32_t count = 0;
    while (count < table->retired_sets.count && retired[count].serial <= completed) count++;
    if (count && array_reserve(&table->free_sets, count)) {
        // Reversed, so that they are taken in the order they came, which is that of their memory.
        for (uint32_t i = count; i--;)
            table->free_sets.items[table->free_sets.count++] = retired[i].set;
        table->retired_sets.count -= count;
        memmove(retired, retired + count, table->retired_sets.count * sizeof *retired);
    }
    spin_unlock(&table->lock);
}

static bool table_take_set(Recorder *recorder, BindingTable *table, VkDescriptorSet *set) {
    if (!table->free_sets.count) table_collect_sets(recorder, table);
    if (table->free_sets.count) {
        *set = table->free_sets.items[--table->free_sets.count];
        return true;
    }
    WGPUDevice device = recorder->device;
    if (!table->pool_room && !vulkan_require(device, table_add_pool(device, table))) return false;
    VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = table->pools.items[table->pools.count - 1],
        .descriptorSetCount = 1,
        .pSetLayouts = &table->set_layout,
    };
    if (!vulkan_require(device, device->vk.AllocateDescriptorSets(device->handle, &info, set)))
        return false;
    table->pool_room--;
    table->set_count++;
    recorder->set_count++;
    return true;
}

bool descriptor_set_write(Recorder *recorder, WGPUBindGroup group) {
    BindingTable *table = group->layout->table;
    Descriptor descriptors[MAX_BINDINGS_PER_BIND_GROUP];
    for (uint32_t i = 0; i < table->slot_count; i++) {
        const BoundResource *bound = &group->resources[i];
        if (binding_kind_is_buffer(table->slots[i].kind)) {
            descriptors[i].buffer =
                (VkDescriptorBufferInfo){bound->buffer->handle, bound->offset, bound->size};
        } else if (table->slots[i].kind == BINDING_SAMPLER) {
            descriptors[i].image = (VkDescriptorImageInfo){.sampler = bound->sampler->handle};
        } else {
            descriptors[i].image = (VkDescriptorImageInfo){
                .imageView = vulkan_view_for_binding(bound->view),
                .imageLayout = texture_resting_layout(bound->view->texture),
            };
            if (!descriptors[i].image.imageView) return false;
        }
    }
    if (!table_take_set(recorder, table, &group->set)) return false;
    group->set_generation = recorder->set_generation;
    recorder->sets_written++;
    if (table->update_template)
        recorder->vk->UpdateDescriptorSetWithTemplate(recorder->device->handle, group->set,
                                                      table->update_template, descriptors);
    return true;
}

static void descriptor_sets_drop(Recorder *recorder) {
    WGPUDevice device = recorder->device;
    const Map *tables = &device->binding_tables.map;
    mutex_lock(&device->binding_tables.lock);
    for (uint32_t i = 0; i < tables->capacity; i++)
        if (tables->slots[i].value) table_drop_sets(device, tables->slots[i].value);
    mutex_unlock(&device->binding_tables.lock);
    recorder->set_generation++;
}

bool descriptor_sets_reclaim(Recorder *recorder) {
    recorder_finish(recorder->device);
    descriptor_sets_drop(recorder);
    return recorder_open(recorder);
}

static uint64_t descriptor_sets_count_idle(Recorder *recorder) {
    WGPUDevice device = recorder->device;
    const Map *tables = &device->binding_tables.map;
    uint64_t count = 0;
    mutex_lock(&device->binding_tables.lock);
    for (uint32_t i = 0; i < tables->capacity; i++) {
        BindingTable *table = tables->slots[i].value;
        if (!table || !table->set_count) continue;
        table_collect_sets(recorder, table);
        count += table->free_sets.count;
    }
    mutex_unlock(&device->binding_tables.lock);
    return count;
}

void descriptor_sets_review(Recorder *recorder) {
    uint64_t count = recorder->set_count, now = count > MOST_IDLE_SETS ? clock_now() : 0;
    if (now <= recorder->next_set_review) return;
    recorder->next_set_review = now + REVIEW_NANOSECONDS;
    // As many as were written since the last review may soon be wanted again.
    uint64_t idle = descriptor_sets_count_idle(recorder);
    if (idle > recorder->sets_written + MAX(count / 2, (uint64_t)MOST_IDLE_SETS))
        descriptor_sets_drop(recorder);
    recorder->sets_written = 0;
}
