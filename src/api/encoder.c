// The states of an encoder, the nesting of passes, and the commands that all encoders have.
#include "api/encoder.h"

#include "core/enum_names.h"

#include <string.h>

void encoder_fail(Encoder *encoder, const char *call) {
    if (!encoder->has_context) error_prefix(&encoder->error, "%s on %s: ", call, NAME(encoder));
    encoder->has_context = true;
    // A command encoder goes on, because its passes must still lock and unlock it.
    if (encoder->object.type != OBJECT_COMMAND_ENCODER) encoder->state = ENCODER_DETACHED;
}

COLD static void encoder_report(Encoder *encoder, const char *call, const char *problem) {
    Error error = {0};
    (void)fail(&error, "%s on %s: %s", call, NAME(encoder), problem);
    device_report(encoder->object.device, &error);
}

void encoder_fail_creation(Encoder *encoder, const char *call) {
    encoder_fail(encoder, call);
    sheaf_device_inject_error(encoder->object.device, encoder->error.type,
                              error_message(&encoder->error));
}

static void encoder_fail_locked(Encoder *encoder, const char *call) {
    (void)fail(&encoder->error, "A pass is still open. Call end on the pass first.");
    encoder_fail(encoder, call);
}

void encoder_refuse(Encoder *encoder, const char *call) {
    if (encoder->state == ENCODER_ENDED)
        encoder_report(encoder, call, "It has already ended. Start a new one for more commands.");
    else if (encoder->state == ENCODER_LOCKED)
        encoder_fail_locked(encoder, call);
}

void *encoder_create(WGPUDevice device, ObjectType type, size_t size, WGPUStringView label) {
    Encoder *encoder = object_create(device, type, size, label);
    if (encoder) encoder->list = command_list_acquire(device);
    if (!encoder || !encoder->list) {
        object_release(encoder);
        return NULL;
    }
    encoder->state = ENCODER_OPEN;
    return encoder;
}

void encoder_finish(Encoder *encoder) {
    command_list_release(encoder->object.device, encoder->list);
    error_finish(&encoder->error);
}

static bool encoder_check_debug_groups(Encoder *encoder) {
    return !encoder->debug_depth ||
           fail(&encoder->error,
                "%u debug groups are still open. Call popDebugGroup once for each pushDebugGroup.",
                encoder->debug_depth);
}

CommandList *encoder_take_list(Error *error, Encoder *encoder) {
    if (encoder->state == ENCODER_ENDED) {
        (void)fail(error, "%s was already finished. Create a new one.", NAME(encoder));
        return NULL;
    }
    ENCODE(encoder, "finish", encoder_check_debug_groups(encoder));
    CommandList *list = encoder->list;
    encoder->state = ENCODER_ENDED;
    encoder->list = NULL;
    command_append(list, COMMAND_END, 0, sizeof(Command));
    if (encoder->error.type && !error->type) {
        *error = encoder->error;
        encoder->error = (Error){0};
    }
    if (list->is_exhausted) (void)fail_host_memory(error);
    if (!error->type) return list;
    command_list_release(encoder->object.device, list);
    return NULL;
}

void *pass_begin(WGPUCommandEncoder parent, ObjectType type, size_t size, WGPUStringView label,
                 const char *call) {
    WGPUDevice device = parent->encoder.object.device;
    BindingEncoder *pass = object_create(device, type, size, label);
    if (!pass) return object_placeholder(device, type);
    pass->encoder.state = ENCODER_DETACHED;
    if (parent->encoder.state != ENCODER_OPEN) {
        encoder_refuse(&parent->encoder, call);
        return pass;
    }
    parent->encoder.state = ENCODER_LOCKED;
    parent->pass = pass;
    pass->parent = object_retain(parent);
    pass->encoder.state = ENCODER_OPEN;
    pass->encoder.list = parent->encoder.list;
    pass->stale = STALE_ALL;
    return pass;
}

bool query_check(Error *error, WGPUDevice device, WGPUQuerySet set, WGPUQueryType type,
                 const char *role) {
    if (!object_check(error, device, set, role)) return false;
    return set->type == type || fail(error, "%s holds %s queries. Use a query set of type \"%s\".",
                                     NAME(set), query_type_name(set->type), query_type_name(type));
}

bool query_check_index(Error *error, WGPUQuerySet set, uint32_t index) {
    return index < set->count ||
           fail(error,
                "There is no query %u in %s, which has %u. Use a lower index or more queries.",
                index, NAME(set), set->count);
}

void query_append(CommandList *list, CommandType type, WGPUQuerySet set, uint32_t index) {
    Query *query = command_append(list, type, 0, sizeof *query);
    query->set = set;
    query->index = index;
    command_list_hold(list, set);
}

bool pass_begin_timestamps(BindingEncoder *pass, const WGPUPassTimestampWrites *writes) {
    if (!writes) return true;
    Error *error = &pass->encoder.error;
    WGPUQuerySet set = writes->querySet;
    uint32_t begin = writes->beginningOfPassWriteIndex, end = writes->endOfPassWriteIndex;
    const uint32_t none = WGPU_QUERY_SET_INDEX_UNDEFINED;
    if (!chain_check_empty(error, writes->nextInChain, "WGPUPassTimestampWrites") ||
        !query_check(error, pass->encoder.object.device, set, WGPUQueryType_Timestamp,
                     "query set of timestampWrites") ||
        (begin != none && !query_check_index(error, set, begin)) ||
        (end != none && !query_check_index(error, set, end)))
        return false;
    if (begin == none && end == none)
        return fail(error,
                    "timestampWrites has neither index. Give at least one, or leave it out.");
    if (begin == end)
        return fail(error, "Both indices of timestampWrites are %u. Use two queries.", begin);
    command_list_hold(pass->encoder.list, set);
    if (begin != none) query_append(pass->encoder.list, COMMAND_WRITE_TIMESTAMP, set, begin);
    if (end != none) pass->end_timestamp = (Query){.set = set, .index = end};
    return true;
}

void pass_end(BindingEncoder *pass) {
    Encoder *encoder = &pass->encoder;
    WGPUCommandEncoder parent = pass->parent;
    if (!parent || parent->pass != pass) {
        encoder_report(encoder, "end",
                       encoder->state == ENCODER_ENDED
                           ? "It has already ended. Call end only once."
                           : "Its encoder was finished, or was busy with another pass when this "
                             "one began. End each pass before the next, and before finish.");
        return;
    }
    ENCODE(encoder, "end", encoder_check_debug_groups(encoder));
    if (encoder->state == ENCODER_OPEN) {
        command_append(encoder->list, COMMAND_END, 0, sizeof(Command));
        if (pass->end_timestamp.set)
            query_append(encoder->list, COMMAND_WRITE_TIMESTAMP, pass->end_timestamp.set,
                         pass->end_timestamp.index);
    } else if (!parent->encoder.error.type) {
        parent->encoder.error = encoder->error;
        parent->encoder.has_context = true;
        encoder->error = (Error){0};
    }
    encoder->state = ENCODER_ENDED;
    parent->encoder.state = ENCODER_OPEN;
    parent->pass = NULL;
    pass->parent = NULL;
    object_release(parent);
}

void pass_finish(BindingEncoder *pass) {
    if (pass->parent && pass->parent->pass == pass) pass->parent->pass = NULL;
    object_release(pass->parent);
    error_finish(&pass->encoder.error);
}

// Labels are kept only when a Vulkan tool is listening.
static bool debug_label_append(Encoder *encoder, CommandType type, WGPUStringView label) {
    if (!encoder->object.device->vk.CmdBeginDebugUtilsLabelEXT) return true;
    label = string_view_resolve(label);
    size_t length =
        utf8_prefix_length(label.data, label.length, MAX_COMMAND_SIZE - sizeof(DebugLabel) - 1);
    DebugLabel *command = command_append(encoder->list, type, 0, sizeof *command + length + 1);
    memcpy(command->label, label.data, length);
    command->label[length] = '\0';
    encoder->list->has_labels = true;
    return true;
}

static bool push_debug_group(Encoder *encoder, WGPUStringView label) {
    encoder->debug_depth++;
    return debug_label_append(encoder, COMMAND_PUSH_DEBUG_GROUP, label);
}

static bool pop_debug_group(Encoder *encoder) {
    if (!encoder->debug_depth)
        return fail(&encoder->error, "No debug group is open. Call pushDebugGroup first.");
    encoder->debug_depth--;
    return debug_label_append(encoder, COMMAND_POP_DEBUG_GROUP, (WGPUStringView){0});
}

#define DEBUG_COMMANDS(Name)                                                                 \
    void wgpu##Name##PushDebugGroup(WGPU##Name self, WGPUStringView label) {                 \
        ENCODE((Encoder *)self, "pushDebugGroup", push_debug_group((Encoder *)self, label)); \
    }                                                                                        \
    void wgpu##Name##PopDebugGroup(WGPU##Name self) {                                        \
        ENCODE((Encoder *)self, "popDebugGroup", pop_debug_group((Encoder *)self));          \
    }                                                                                        \
    void wgpu##Name##InsertDebugMarker(WGPU##Name self, WGPUStringView label) {              \
        ENCODE((Encoder *)self, "insertDebugMarker",                                         \
               debug_label_append((Encoder *)self, COMMAND_INSERT_DEBUG_MARKER, label));     \
    }
DEBUG_COMMANDS(CommandEncoder)
DEBUG_COMMANDS(ComputePassEncoder)
DEBUG_COMMANDS(RenderPassEncoder)
DEBUG_COMMANDS(RenderBundleEncoder)
