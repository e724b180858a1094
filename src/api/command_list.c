#include "api/command_list.h"

enum { FIRST_SIZE = 2 * MAX_COMMAND_SIZE, MAX_SPARE_LISTS = 16, LARGEST_SPARE_SIZE = 16 << 20 };

static void command_list_free(CommandList *list) {
    free(list->commands);
    array_finish(&list->objects);
    array_finish(&list->uses);
    array_finish(&list->storage_groups);
    array_finish(&list->indirect_draws);
    array_finish(&list->occlusion_queries);
    free(list);
}

CommandList *command_list_acquire(WGPUDevice device) {
    spin_lock(&device->spare_lists.lock);
    CommandList *list = device->spare_lists.first;
    if (list) {
        device->spare_lists.first = list->next;
        device->spare_lists.count--;
    }
    spin_unlock(&device->spare_lists.lock);
    if (!list) {
        list = calloc(1, sizeof *list);
        if (list) list->commands = malloc(FIRST_SIZE);
        if (!list || !list->commands) {
            free(list);
            return NULL;
        }
        list->end = list->commands + FIRST_SIZE;
    }
    list->cursor = list->commands;
    list->identity = device_new_identity(device);
    list->next = NULL;
    return list;
}

void command_list_release(WGPUDevice device, CommandList *list) {
    if (!list) return;
    array_for_each (object, &list->objects) object_release(*object);
    list->objects.count = list->uses.count = 0;
    list->indirect_draws.count = list->occlusion_queries.count = 0;
    list->storage_groups.count = 0;
    list->storage = (StorageUse){0};
    list->is_exhausted = list->has_labels = false;
    memset(list->recent, 0, sizeof list->recent);
    spin_lock(&device->spare_lists.lock);
    bool is_kept = device->spare_lists.count < MAX_SPARE_LISTS &&
                   list->end - list->commands <= LARGEST_SPARE_SIZE;
    if (is_kept) {
        list->next = device->spare_lists.first;
        device->spare_lists.first = list;
        device->spare_lists.count++;
    }
    spin_unlock(&device->spare_lists.lock);
    if (!is_kept) command_list_free(list);
}

void command_lists_finish(WGPUDevice device) {
    for (CommandList *list = device->spare_lists.first, *next; list; list = next) {
        next = list->next;
        command_list_free(list);
    }
}

void command_list_grow(CommandList *list) {
    size_t used = (size_t)(list->cursor - list->commands);
    uint32_t size = (uint32_t)(list->end - list->commands);
    list->is_exhausted =
        list->is_exhausted || !array_grow(NULL, &list->commands, &size, size + 1, 1);
    // An exhausted list is never replayed, so later commands may overwrite earlier ones.
    list->cursor = list->commands + (list->is_exhausted ? 0 : used);
    list->end = list->commands + size;
}

void command_list_hold_new(CommandList *list, Object *object) {
    if (!array_push(&list->objects, object)) {
        list->is_exhausted = true;
        return;
    }
    atomic_store_explicit(&object->last_list, list->identity, memory_order_relaxed);
    object_retain(object);
}
