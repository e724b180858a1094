// The four kinds of encoder. Each extends the one before it here, as the specification's mixins do.
//
// A command runs under ENCODE: it validates into the encoder's `error`, then appends itself. The
// first failure stays in the encoder until finish reports it.
#pragma once

#include "api/command_list.h"
#include "api/device.h"

typedef enum {
    ENCODER_ENDED, // zero, for the placeholders
    ENCODER_OPEN,
    ENCODER_LOCKED,   // by a pass
    ENCODER_DETACHED, // has failed, and ignores commands until it is ended
} EncoderState;

typedef struct {
    Object object;
    EncoderState state;
    uint32_t debug_depth;
    CommandList *list; // a pass writes to its parent's
    Error error;
    bool has_context; // the error names its command
} Encoder;

// Beside a bit for each group: what the next draw or dispatch must check again.
enum {
    STALE_PIPELINE = 1 << MAX_BIND_GROUPS,
    STALE_VERTEX_BUFFERS = STALE_PIPELINE << 1,
    STALE_ALL = STALE_VERTEX_BUFFERS * 2 - 1,
};

typedef struct {
    Encoder encoder;
    uint32_t stale;
    uint32_t immediate_slots; // a bit for each 4 bytes that were set
    Pipeline *pipeline;
    WGPUBindGroup groups[MAX_BIND_GROUPS];
    uint32_t offsets[MAX_BIND_GROUPS][MAX_DYNAMIC_OFFSETS];
    // These two are for passes.
    WGPUCommandEncoder parent;
    Query end_timestamp;
} BindingEncoder;

typedef struct {
    WGPUBuffer buffer;
    uint64_t offset, size;
} BufferBinding;

typedef struct {
    BindingEncoder binding;
    uint64_t draw_count, bind_count;
    uint64_t max_vertices, max_instances; // that the vertex buffers hold
    uint32_t vertex_slots;
    BufferBinding vertex_buffers[MAX_VERTEX_BUFFERS], index_buffer;
    WGPUIndexFormat index_format;
    uint64_t index_count;
    RenderLayout layout;
    uint32_t attachment_filter; // see texture_filter_bit
    bool is_depth_read_only, is_stencil_read_only;
} RenderEncoder;

struct WGPUCommandEncoderImpl {
    Encoder encoder;
    BindingEncoder *pass; // the one that locks it, unless the program has released that
};

struct WGPUComputePassEncoderImpl {
    BindingEncoder binding;
};

struct WGPURenderPassEncoderImpl {
    RenderEncoder render;
    size_t begin_offset; // of its BeginRenderPass in the list
    VkExtent2D extent;
    uint64_t max_draw_count;
    WGPUQuerySet occlusion_set;
    bool is_query_active;
    uint32_t active_query;
    QueryMask *written_queries;
};

struct WGPURenderBundleEncoderImpl {
    RenderEncoder render;
};

COLD void encoder_refuse(Encoder *encoder, const char *call);
// Adds the call's name to the error that it has just stored.
COLD void encoder_fail(Encoder *encoder, const char *call);
// The same for a bad descriptor, which is also reported at once.
COLD void encoder_fail_creation(Encoder *encoder, const char *call);

// Evaluates `command` if the encoder is open. That is false when it has stored an error.
#define ENCODE(encoder, call, command)                                          \
    (UNLIKELY((encoder)->state != ENCODER_OPEN) ? encoder_refuse(encoder, call) \
     : UNLIKELY(!(command))                     ? encoder_fail(encoder, call)   \
                                                : (void)0)

// For command and bundle encoders. `encoder_create` returns NULL when memory runs out.
void *encoder_create(WGPUDevice device, ObjectType type, size_t size, WGPUStringView label);
void encoder_finish(Encoder *encoder);
// Ends the encoder. Hands over its list, or stores why it has none to give and returns NULL.
CommandList *encoder_take_list(Error *error, Encoder *encoder);

// Creates a pass and locks its parent. Returns a placeholder when memory runs out.
void *pass_begin(WGPUCommandEncoder parent, ObjectType type, size_t size, WGPUStringView label,
                 const char *call);
// Validates the timestamp writes, which may be NULL, and appends the first.
bool pass_begin_timestamps(BindingEncoder *pass, const WGPUPassTimestampWrites *writes);
// Ends the pass, unlocks its parent, and passes any failure on to it.
void pass_end(BindingEncoder *pass);
void pass_finish(BindingEncoder *pass);

// Valid to use with the device, and of that type.
bool query_check(Error *error, WGPUDevice device, WGPUQuerySet set, WGPUQueryType type,
                 const char *role);
bool query_check_index(Error *error, WGPUQuerySet set, uint32_t index);
void query_append(CommandList *list, CommandType type, WGPUQuerySet set, uint32_t index);
