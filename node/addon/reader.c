// The loop that runs commands, and the values whose C form the generator does not know.
#include "reader.h"

#include "limit_table.h"
#include "mailbox.h"

#include <sheaf/sheaf.h>

// Enough for the descriptors of most commands.
enum { SCRATCH_SIZE = 4096 };

void reader_abandon(Reader *reader) {
    longjmp(*reader->scratch.on_exhaustion, 1);
}

static void reader_report_skipped_command(Reader *reader) {
    static const char message[] =
        "A call was dropped: there was no memory to create an object that it uses.";
    mailbox_post(reader->mailbox,
                 (Event){
                     .token = reader->request,
                     .status = reader->request == TOKEN_LOG ? SHEAF_LOG_ERROR : STATUS_NOT_RUN,
                     .message = {message, sizeof message - 1},
                 });
}

static void reader_finish_command(Reader *reader) {
    if (UNLIKELY(reader->lacks_object)) reader_report_skipped_command(reader);
    reader->lacks_object = false;
    reader->request = TOKEN_LOG;
    if (UNLIKELY(reader->views.count)) {
        array_for_each (view, &reader->views) wgpuTextureViewRelease(*view);
        memset(&reader->views, 0, sizeof reader->views);
    }
    if (UNLIKELY(reader->scratch.blocks)) arena_finish(&reader->scratch);
}

// Kept apart from the setjmp, which would hold its variables out of registers.
__attribute__((noinline)) static void reader_run_commands(Reader *reader, char *scratch) {
    while (reader->next < reader->end) {
        reader->scratch.cursor = scratch;
        reader->scratch.end = scratch + SCRATCH_SIZE;
        uint32_t opcode = *reader->next++;
        if (UNLIKELY(opcode >= COMMAND_COUNT)) reader_abandon(reader);
        command_runners[opcode](reader);
        reader_finish_command(reader);
    }
}

bool reader_run(Reader *reader) {
    _Alignas(ARENA_ALIGNMENT) char scratch[SCRATCH_SIZE];
    jmp_buf abandoned;
    bool complete = false;
    reader->scratch.on_exhaustion = &abandoned;
    if (setjmp(abandoned)) {
        reader_finish_command(reader);
    } else {
        reader_run_commands(reader, scratch);
        complete = true;
    }
    reader->scratch = (Arena){0};
    return complete;
}

// A texture stands for its default view.
static WGPUTextureView slot_get_view(Reader *reader, const Slot *slot) {
    if (slot->type == OBJECT_TEXTURE_VIEW || !slot->object) return slot->object;
    if (slot->type != OBJECT_TEXTURE) reader_abandon(reader);
    (void)array_reserve_in(&reader->scratch, &reader->views, 1);
    WGPUTextureView view = wgpuTextureCreateView(slot->object, NULL);
    if (view)
        reader->views.items[reader->views.count++] = view;
    else
        reader->lacks_object = true;
    return view;
}

WGPUTextureView read_attachment_view(Reader *reader) {
    return slot_get_view(reader, read_slot(reader));
}

void read_bind_group_entry_resource(Reader *reader, WGPUBindGroupEntry *entry) {
    const Slot *slot = read_slot(reader);
    if (slot == reader->objects->slots) { // a GPUBufferBinding follows
        entry->buffer = read_object(reader, OBJECT_BUFFER);
        entry->offset = read_u64(reader);
        entry->size = read_u64(reader);
    } else if (slot->type == OBJECT_BUFFER) {
        entry->buffer = slot->object;
    } else if (slot->type == OBJECT_SAMPLER) {
        entry->sampler = slot->object;
    } else {
        entry->textureView = slot_get_view(reader, slot);
    }
}

WGPUTextureComponentSwizzle read_swizzle(Reader *reader) {
    static const WGPUComponentSwizzle by_letter[UINT8_MAX + 1] = {
        ['0'] = WGPUComponentSwizzle_Zero, ['1'] = WGPUComponentSwizzle_One,
        ['r'] = WGPUComponentSwizzle_R,    ['g'] = WGPUComponentSwizzle_G,
        ['b'] = WGPUComponentSwizzle_B,    ['a'] = WGPUComponentSwizzle_A,
    };
    WGPUStringView text = read_string(reader);
    if (text.length != 4) reader_abandon(reader);
    const uint8_t *letters = (const uint8_t *)text.data;
    return (WGPUTextureComponentSwizzle){by_letter[letters[0]], by_letter[letters[1]],
                                         by_letter[letters[2]], by_letter[letters[3]]};
}

void read_device_descriptor_required_limits(Reader *reader, WGPUDeviceDescriptor *descriptor) {
    AllLimits *limits = reader_allocate(reader, sizeof *limits);
    limits_init(limits);
    descriptor->requiredLimits = &limits->core;
    for (size_t count = read_count(reader); count; count--) {
        WGPUStringView name = read_string(reader);
        uint64_t wide = (uint64_t)read_f64(reader);
        // A value beyond 32 bits must stay too large, and must not read as undefined.
        uint32_t narrow = (uint32_t)MIN(wide, WGPU_LIMIT_U32_UNDEFINED - 1);
        for (const Limit *limit = limit_table; limit < limit_table + LIMIT_COUNT; limit++) {
            if (strlen(limit->name) != name.length ||
                memcmp(limit->name, name.data, name.length) != 0)
                continue;
            memcpy((char *)limits + limit->offset,
                   limit->size == sizeof wide ? (void *)&wide : &narrow, limit->size);
        }
    }
}
