// Reads the command stream that lib/stream.cjs writes: 32-bit words, each command an opcode and
// then its arguments. Every read is bounded and every id is checked against its type, so no
// content of the stream can corrupt memory.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "objects.h"

#include <string.h>

typedef struct {
    const void *data;
    size_t size;
} Bytes;

struct Reader {
    const uint32_t *next, *end;
    Bytes attachment; // data too large to be worth copying into the stream
    Objects *objects;
    uintptr_t mailbox;

    // The rest lasts for one command.
    Arena scratch;                // its on_exhaustion also serves for a malformed stream
    ARRAY(WGPUTextureView) views; // made for textures given in place of a view
    uint32_t request;             // the token that awaits the command's outcome, if any
    bool lacks_object;            // an object's creation ran out of memory: skip the command
};

// Runs every command. Returns false if it had to give up part of the way.
bool reader_run(Reader *reader);
_Noreturn void reader_abandon(Reader *reader);

static inline void *reader_allocate(Reader *reader, size_t size) {
    return arena_allocate(&reader->scratch, size);
}

static inline const void *read_words(Reader *reader, size_t count) {
    const uint32_t *words = reader->next;
    if (UNLIKELY(count > (size_t)(reader->end - words))) reader_abandon(reader);
    reader->next += count;
    return words;
}

static inline uint32_t read_u32(Reader *reader) {
    return *(const uint32_t *)read_words(reader, 1);
}

static inline uint64_t read_u64(Reader *reader) {
    const uint32_t *words = read_words(reader, 2);
    return words[0] | (uint64_t)words[1] << 32;
}

static inline float read_f32(Reader *reader) {
    float value;
    memcpy(&value, read_words(reader, 1), sizeof value);
    return value;
}

static inline double read_f64(Reader *reader) {
    double value;
    memcpy(&value, read_words(reader, 2), sizeof value);
    return value;
}

// The length of a sequence, whose every element takes at least a word.
static inline size_t read_count(Reader *reader) {
    size_t count = read_u32(reader);
    if (UNLIKELY(count > (size_t)(reader->end - reader->next))) reader_abandon(reader);
    return count;
}

static inline uint32_t read_request(Reader *reader) {
    reader->request = read_u32(reader);
    return reader->request;
}

static inline Bytes read_bytes(Reader *reader) {
    size_t size = read_u32(reader);
    if (size == UINT32_MAX) return reader->attachment;
    return (Bytes){read_words(reader, divide_up(size, 4)), size};
}

static inline WGPUStringView read_string(Reader *reader) {
    size_t length = read_u32(reader);
    if (length == UINT32_MAX) return WGPU_STRING_VIEW_INIT;
    return (WGPUStringView){read_words(reader, divide_up(length, 4)), length};
}

// An object of any type, or the empty slot for id 0.
static inline const Slot *read_slot(Reader *reader) {
    uint32_t id = read_u32(reader);
    const Slot *slot = objects_slot(reader->objects, id);
    if (UNLIKELY(!slot->object && id)) reader->lacks_object = true;
    return slot;
}

static inline void *read_object(Reader *reader, ObjectType type) {
    const Slot *slot = read_slot(reader);
    if (UNLIKELY(slot->type != type && slot->object)) reader_abandon(reader);
    return slot->object;
}

static inline WGPUPipelineLayout read_pipeline_layout_or_auto(Reader *reader) {
    return read_object(reader, OBJECT_PIPELINE_LAYOUT);
}

WGPUTextureView read_attachment_view(Reader *reader);
WGPUTextureComponentSwizzle read_swizzle(Reader *reader);
void read_bind_group_entry_resource(Reader *reader, WGPUBindGroupEntry *entry);
void read_device_descriptor_required_limits(Reader *reader, WGPUDeviceDescriptor *descriptor);
