#include "api/binding_table.h"

#include "vulkan/descriptor.h"

#include <stdio.h>
#include <string.h>

Phrase binding_table_describe(const BindingTable *table) {
    enum { MOST_LISTED = 24 };
    Phrase phrase = {"none"};
    int length = 0, listed = 0;
    for (uint32_t binding = 0; binding < table->binding_limit && listed <= MOST_LISTED; binding++) {
        if (table->slot_by_binding[binding] == NO_SLOT) continue;
        char *end = phrase.text + length;
        size_t room = sizeof phrase.text - (size_t)length;
        length += listed == MOST_LISTED ? snprintf(end, room, ", ...")
                                        : snprintf(end, room, "%s%u", listed ? ", " : "", binding);
        listed++;
    }
    return phrase;
}

typedef enum {
    COUNTED_UNIFORM_BUFFERS,
    COUNTED_STORAGE_BUFFERS,
    COUNTED_SAMPLERS,
    COUNTED_TEXTURES,
    COUNTED_STORAGE_TEXTURES,
    COUNTED_KINDS,
} Counted;

enum { STAGE_COUNT = 3 };

static bool count_check(Error *error, uint32_t count, const char *where, const char *name,
                        uint32_t limit) {
    return count <= limit ||
           fail(error,
                "The bindings %s count as %u against %s, which is %u. Use fewer, or require a "
                "higher limit when you request the device.",
                where, count, name, limit);
}

bool binding_tables_check_limits(Error *error, WGPUDevice device, const BindingTable *const *tables,
                                 size_t count) {
    static const uint8_t costs[][COUNTED_KINDS] = {
        [BINDING_UNIFORM_BUFFER] = {[COUNTED_UNIFORM_BUFFERS] = 1},
        [BINDING_STORAGE_BUFFER] = {[COUNTED_STORAGE_BUFFERS] = 1},
        [BINDING_READ_ONLY_STORAGE_BUFFER] = {[COUNTED_STORAGE_BUFFERS] = 1},
        [BINDING_SAMPLER] = {[COUNTED_SAMPLERS] = 1},
        [BINDING_TEXTURE] = {[COUNTED_TEXTURES] = 1},
        [BINDING_STORAGE_TEXTURE] = {[COUNTED_STORAGE_TEXTURES] = 1},
        [BINDING_EXTERNAL_TEXTURE] =
            {[COUNTED_UNIFORM_BUFFERS] = 1, [COUNTED_SAMPLERS] = 1, [COUNTED_TEXTURES] = 4},
    };
    static const char *const places[STAGE_COUNT] = {"visible to the vertex stage",
                                                    "visible to the fragment stage",
                                                    "visible to the compute stage"};
    uint32_t used[STAGE_COUNT][COUNTED_KINDS] = {{0}}, dynamic_uniform = 0, dynamic_storage = 0;
    for (size_t i = 0; i < count; i++)
        for (uint32_t j = 0; tables[i] && j < tables[i]->slot_count; j++) {
            const BindingSlot *slot = &tables[i]->slots[j];
            *(slot->kind == BINDING_UNIFORM_BUFFER ? &dynamic_uniform : &dynamic_storage) +=
                slot->is_dynamic;
            bits_for_each (stage, slot->visibility)
                for (int kind = 0; kind < COUNTED_KINDS; kind++)
                    used[stage][kind] += costs[slot->kind][kind];
        }
#define WITHIN(count, where, limit) count_check(error, count, where, #limit, device->limits.limit)
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        const uint32_t *counts = used[stage];
        const char *place = places[stage];
        if (!WITHIN(counts[COUNTED_UNIFORM_BUFFERS], place, maxUniformBuffersPerShaderStage) ||
            !WITHIN(counts[COUNTED_STORAGE_BUFFERS], place, maxStorageBuffersPerShaderStage) ||
            !WITHIN(counts[COUNTED_SAMPLERS], place, maxSamplersPerShaderStage) ||
            !WITHIN(counts[COUNTED_TEXTURES], place, maxSampledTexturesPerShaderStage) ||
            !WITHIN(counts[COUNTED_STORAGE_TEXTURES], place, maxStorageTexturesPerShaderStage))
            return false;
    }
    const char *dynamic = "with dynamic offsets";
    return WITHIN(dynamic_uniform, dynamic, maxDynamicUniformBuffersPerPipelineLayout) &&
           WITHIN(dynamic_storage, dynamic, maxDynamicStorageBuffersPerPipelineLayout);
#undef WITHIN
}

static int slots_compare(const void *left, const void *right) {
    const BindingSlot *a = left, *b = right;
    return a->is_dynamic != b->is_dynamic ? b->is_dynamic - a->is_dynamic : a->binding - b->binding;
}

typedef struct {
    const BindingSlot *slots;
    uint32_t count;
} SlotList;

static bool table_has_slots(const void *value, const void *key) {
    const BindingTable *table = value;
    const SlotList *list = key;
    return table->slot_count == list->count &&
           !memcmp(table->slots, list->slots, list->count * sizeof *list->slots);
}

static bool table_index_slots(Error *error, BindingTable *table) {
    memset(table->slot_by_binding, 0xFF, table->binding_limit * sizeof *table->slot_by_binding);
    for (uint32_t i = 0; i < table->slot_count; i++) {
        const BindingSlot *slot = &table->slots[i];
        if (table->slot_by_binding[slot->binding] != NO_SLOT)
            return fail(error, "Binding %u appears twice. Give each entry its own number.",
                        slot->binding);
        table->slot_by_binding[slot->binding] = (uint16_t)i;
        table->dynamic_count += slot->is_dynamic;
        table->has_writable |= slot->is_writable;
    }
    return true;
}

static void table_free(WGPUDevice device, BindingTable *table) {
    vulkan_binding_table_destroy(device, table);
    arena_finish(&table->group_memory);
    free(table);
}

static BindingTable *table_create(Error *error, WGPUDevice device, SlotList list, uint64_t hash) {
    uint32_t limit = 0;
    for (uint32_t i = 0; i < list.count; i++) limit = MAX(limit, list.slots[i].binding + 1U);
    size_t slots_size = list.count * sizeof *list.slots;
    BindingTable *table = malloc(sizeof *table + slots_size + limit * sizeof(uint16_t));
    if (!table) {
        (void)fail_host_memory(error);
        return NULL;
    }
    *table = (BindingTable){.slot_count = list.count,
                            .hash = hash,
                            .identity = device_new_identity(device),
                            .binding_limit = limit,
                            .slot_by_binding = (uint16_t *)(table->slots + list.count)};
    memcpy(table->slots, list.slots, slots_size);
    if (table_index_slots(error, table) &&
        binding_tables_check_limits(error, device, &(const BindingTable *){table}, 1) &&
        vulkan_binding_table_create(error, device, table) &&
        (map_insert(&device->binding_tables.map, hash, table) || fail_host_memory(error)))
        return table;
    table_free(device, table);
    return NULL;
}

BindingTable *binding_table_intern(Error *error, WGPUDevice device, BindingSlot *slots,
                                   uint32_t count) {
    // Most programs list their entries in order.
    for (uint32_t i = 1; i < count; i++)
        if (slots_compare(&slots[i - 1], &slots[i]) > 0)
            qsort(slots, count, sizeof *slots, slots_compare);
    SlotList list = {slots, count};
    uint64_t hash = hash_bytes(slots, count * sizeof *slots);
    mutex_lock(&device->binding_tables.lock);
    BindingTable *table = map_find(&device->binding_tables.map, hash, table_has_slots, &list);
    if (!table) table = table_create(error, device, list, hash);
    if (table) table->references++;
    mutex_unlock(&device->binding_tables.lock);
    return table;
}

BindingTable *binding_table_retain(WGPUDevice device, BindingTable *table) {
    mutex_lock(&device->binding_tables.lock);
    table->references++;
    mutex_unlock(&device->binding_tables.lock);
    return table;
}

void binding_table_release(WGPUDevice device, BindingTable *table) {
    if (!table) return;
    mutex_lock(&device->binding_tables.lock);
    bool is_last = !--table->references;
    if (is_last) map_remove(&device->binding_tables.map, table->hash, table);
    mutex_unlock(&device->binding_tables.lock);
    if (is_last) table_free(device, table);
}
