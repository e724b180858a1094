// Writing a command list. Only one thread uses a list at a time.
//
// Running out of memory only sets `is_exhausted`, which finish looks at, so no append is checked.
#pragma once

#include "api/object.h"
#include "core/commands.h"

#include <string.h>

// NULL when memory runs out.
CommandList *command_list_acquire(WGPUDevice device);
// Drops its references and keeps its memory for the next list. Accepts NULL.
void command_list_release(WGPUDevice device, CommandList *list);
void command_lists_finish(WGPUDevice device);

void command_list_grow(CommandList *list);
void command_list_hold_new(CommandList *list, Object *object);

// The command's other members are left for the caller to set.
static inline void *command_append(CommandList *list, CommandType type, uint32_t index,
                                   size_t size) {
    size = align_up(size, COMMAND_ALIGNMENT);
    if (UNLIKELY(size > (size_t)(list->end - list->cursor))) command_list_grow(list);
    Command *command = (Command *)list->cursor;
    list->cursor += size;
    *command = (Command){(uint8_t)type, (uint8_t)index, (uint16_t)size};
    return command;
}

// Appends a command that was built elsewhere, apart from its header.
static inline void command_append_copy(CommandList *list, CommandType type, const void *command,
                                       size_t size) {
    Command *header = command_append(list, type, 0, size);
    memcpy(header + 1, (const Command *)command + 1, size - sizeof *header);
}

static inline void buffer_range_append(CommandList *list, CommandType type, uint32_t index,
                                       WGPUBuffer buffer, uint64_t offset, uint64_t size) {
    BufferRange *range = command_append(list, type, index, sizeof *range);
    range->buffer = buffer;
    range->offset = offset;
    range->size = size;
}

// Keeps the object alive as long as the list. Usually takes one reference however often it is
// called: `recent` covers objects that other threads hold too, and `last_list` all the rest.
static inline void command_list_hold(CommandList *list, void *handle) {
    Object *object = handle;
    const Object **recent = &list->recent[(uintptr_t)object / 64 % RECENT_OBJECT_COUNT];
    if (*recent == object) return;
    *recent = object;
    if (atomic_load_explicit(&object->last_list, memory_order_relaxed) != list->identity)
        command_list_hold_new(list, object);
}

#define command_list_push(list, array, ...) \
    ((list)->is_exhausted |= !array_push(&(list)->array, __VA_ARGS__))
