#include "api/group_pool.h"

#include "api/object.h"
#include "vulkan/timeline.h"

enum { FIRST_BUCKET_COUNT = 256, MAX_KEPT_GROUPS = 1 << 16, MAX_KEPT_SLOTS = 32 };

static WGPUBindGroup table_take_block(BindingTable *table) {
    spin_lock(&table->lock);
    WGPUBindGroup group = table->spare_group;
    if (group)
        table->spare_group = group->next;
    else
        group = arena_allocate(&table->group_memory,
                               sizeof *group + table->slot_count * sizeof(BoundResource));
    spin_unlock(&table->lock);
    return group;
}

// If this finds no memory, the set merely stays unused until its pool goes.
static void group_retire_set(WGPUBindGroup group, BindingTable *table) {
    if (group->set && group->set_generation == table->set_generation)
        (void)array_push(&table->retired_sets,
                         (RetiredSet){group->set, group->object.device->timeline->begun});
}

void group_pool_give_back(WGPUBindGroup group) {
    BindingTable *table = group->layout->table;
    spin_lock(&table->lock);
    group_retire_set(group, table);
    group->next = table->spare_group;
    table->spare_group = group;
    spin_unlock(&table->lock);
}

static void group_free(WGPUBindGroup group) {
    WGPUBindGroupLayout layout = group->layout;
    for (uint32_t i = 0; i < layout->table->slot_count; i++)
        object_release(group->resources[i].object);
    group_pool_give_back(group);
    object_release(layout);
}

// A sum, so that the order of the entries does not matter.
static uint32_t descriptor_hash(const WGPUBindGroupDescriptor *descriptor) {
    uint64_t sum = descriptor->layout->identity;
    for (size_t i = 0; i < descriptor->entryCount; i++) {
        const WGPUBindGroupEntry *entry = &descriptor->entries[i];
        uint64_t resource = entry->buffer
                                ? (uintptr_t)entry->buffer + entry->offset * HASH_MULTIPLIER
                                : (uintptr_t)entry->sampler + (uintptr_t)entry->textureView;
        uint64_t mixed = (resource + entry->binding) * HASH_MULTIPLIER;
        sum += mixed ^ mixed >> 29;
    }
    return (uint32_t)(sum * HASH_MULTIPLIER >> 32);
}

// Looks at no resource, since that would cost most of what keeping the group saves.
static bool group_matches(WGPUBindGroup group, const WGPUBindGroupDescriptor *descriptor) {
    const BindingTable *table = descriptor->layout->table;
    if (group->layout->table != table || group->layout_identity != descriptor->layout->identity ||
        descriptor->entryCount != table->slot_count)
        return false;
    for (uint32_t i = 0, seen = 0; i < table->slot_count; i++) {
        const WGPUBindGroupEntry *entry = &descriptor->entries[i];
        uint32_t index = binding_table_find(table, entry->binding);
        if (index == NO_SLOT || seen >> index & 1 || entry->nextInChain) return false;
        seen |= 1U << index;
        const BoundResource *bound = &group->resources[index];
        BindingKind kind = table->slots[index].kind;
        bool is_buffer = binding_kind_is_buffer(kind), is_sampler = kind == BINDING_SAMPLER;
        if (entry->buffer != (is_buffer ? bound->buffer : NULL) ||
            entry->sampler != (is_sampler ? bound->sampler : NULL) ||
            entry->textureView != (is_buffer || is_sampler ? NULL : bound->view))
            return false;
        uint64_t size = group->whole_slots >> index & 1 ? WGPU_WHOLE_SIZE : bound->size;
        if (is_buffer && (entry->offset != bound->offset || entry->size != size)) return false;
    }
    return true;
}

static WGPUBindGroup *kept_bucket(const KeptGroups *kept, uint32_t hash) {
    return &kept->buckets[hash & (kept->bucket_count - 1)];
}

static WGPUBindGroup kept_remove(KeptGroups *kept, WGPUBindGroup group) {
    if (group->link) {
        *group->link = group->next;
        if (group->next) group->next->link = group->link;
    }
    if (group == kept->unindexed) kept->unindexed = group->newer;
    *(group->newer ? &group->newer->older : &kept->newest) = group->older;
    *(group->older ? &group->older->newer : &kept->oldest) = group->newer;
    kept->count--;
    return group;
}

// A frame that repeats takes its groups in order, so they are indexed only when one does not.
static bool kept_update_index(KeptGroups *kept) {
    if (kept->count > kept->bucket_count / 2) {
        uint32_t count = MAX(kept->bucket_count, (uint32_t)FIRST_BUCKET_COUNT);
        while (kept->count > count / 2) count *= 2;
        WGPUBindGroup *buckets = calloc(count, sizeof *buckets);
        if (!buckets) return false;
        free(kept->buckets);
        kept->buckets = buckets;
        kept->bucket_count = count;
        kept->unindexed = kept->oldest;
    }
    for (WGPUBindGroup group = kept->unindexed; group; group = group->newer) {
        group->link = kept_bucket(kept, group->hash);
        group->next = *group->link;
        if (group->next) group->next->link = &group->next;
        *group->link = group;
    }
    kept->unindexed = NULL;
    return true;
}

void group_pool_keep(WGPUBindGroup group) {
    WGPUDevice device = group->object.device;
    KeptGroups *kept = &device->kept_groups;
    object_drop_label(&group->object);
    spin_lock(&kept->lock);
    bool is_kept = group->era == kept->era && !device->is_lost &&
                   group->layout->table->slot_count <= MAX_KEPT_SLOTS &&
                   kept->count < MAX_KEPT_GROUPS;
    if (is_kept) {
        group->link = NULL;
        group->older = kept->newest;
        group->newer = NULL;
        *(kept->newest ? &kept->newest->newer : &kept->oldest) = group;
        kept->newest = group;
        if (!kept->unindexed) kept->unindexed = group;
        kept->count++;
    }
    spin_unlock(&kept->lock);
    if (!is_kept) group_free(group);
}

// Sets `*hash` unless it finds a group.
static WGPUBindGroup kept_take(KeptGroups *kept, const WGPUBindGroupDescriptor *descriptor,
                               uint32_t *hash) {
    // Groups that differ only in their sizes share a hash, so the search is cut short.
    enum { LONGEST_SEARCH = 8 };
    if (kept->oldest && group_matches(kept->oldest, descriptor))
        return kept_remove(kept, kept->oldest);
    *hash = descriptor_hash(descriptor);
    if (!kept->count || !kept_update_index(kept)) return NULL;
    WGPUBindGroup group = *kept_bucket(kept, *hash);
    for (int i = 0; group && i < LONGEST_SEARCH; i++, group = group->next)
        if (group->hash == *hash && group_matches(group, descriptor))
            return kept_remove(kept, group);
    return NULL;
}

WGPUBindGroup group_pool_take(const WGPUBindGroupDescriptor *descriptor, WGPUBindGroup *blank) {
    WGPUBindGroupLayout layout = descriptor->layout;
    WGPUDevice device = layout->object.device;
    KeptGroups *kept = &device->kept_groups;
    uint32_t hash = 0;
    spin_lock(&kept->lock);
    uint32_t era = kept->era;
    WGPUBindGroup group = kept_take(kept, descriptor, &hash);
    // A frame that repeats will ask for the oldest next, so the newest is the one to give way.
    WGPUBindGroup evicted = !group && kept->newest ? kept_remove(kept, kept->newest) : NULL;
    spin_unlock(&kept->lock);

    if (group) {
        atomic_store_explicit(&group->object.references, 1, memory_order_relaxed);
        // Messages name the layout by the handle that was given.
        WGPUBindGroupLayout previous = group->layout;
        if (previous == layout) return group;
        group->layout = object_retain(layout);
        object_release(previous);
        return group;
    }
    if (evicted) group_free(evicted);
    *blank = table_take_block(layout->table);
    if (*blank)
        **blank = (struct WGPUBindGroupImpl){
            .object = {.references = 1, .type = OBJECT_BIND_GROUP, .device = device},
            .layout_identity = layout->identity,
            .dynamic_count = (uint8_t)layout->table->dynamic_count,
            .layout = layout,
            .hash = hash,
            .era = era,
        };
    return NULL;
}

void group_pool_forget(WGPUDevice device) {
    KeptGroups *kept = &device->kept_groups;
    spin_lock(&kept->lock);
    WGPUBindGroup newest = kept->newest;
    for (WGPUBindGroup group = newest; group; group = group->older)
        if (group->link) *kept_bucket(kept, group->hash) = NULL;
    kept->newest = kept->oldest = kept->unindexed = NULL;
    kept->count = 0;
    kept->era++;
    spin_unlock(&kept->lock);
    for (WGPUBindGroup group = newest, older; group; group = older) {
        older = group->older;
        group_free(group);
    }
}
