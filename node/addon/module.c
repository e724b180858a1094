// The addon's exports, which lib/native.cjs documents. Only that layer calls them, but a wrong
// argument still reads as zero or as no object. Each JavaScript thread has a Module of its own.
#include "reader.h"
#include "requests.h"
#include "values.h"

enum { MAX_ARGUMENTS = 4 };

typedef struct {
    Objects objects;
    Mailbox mailbox;
    napi_ref stream;
} Module;

typedef struct {
    napi_env env;
    Module *module;
    napi_value arguments[MAX_ARGUMENTS];
} Call;

static Call call_begin(napi_env env, napi_callback_info info, size_t count) {
    Call call = {.env = env};
    napi_get_cb_info(env, info, &count, call.arguments, NULL, (void **)&call.module);
    return call;
}

static uint64_t call_integer(const Call *call, size_t index) {
    int64_t value = 0;
    napi_get_value_int64(call->env, call->arguments[index], &value);
    return (uint64_t)value;
}

static bool call_boolean(const Call *call, size_t index) {
    bool value = false;
    napi_get_value_bool(call->env, call->arguments[index], &value);
    return value;
}

static Slot *call_slot(const Call *call) {
    return objects_slot(&call->module->objects, (uint32_t)call_integer(call, 0));
}

// The memory of a Uint8Array.
static Bytes bytes_from_value(napi_env env, napi_value value) {
    void *data = NULL;
    size_t length = 0;
    napi_get_typedarray_info(env, value, NULL, &length, &data, NULL, NULL);
    return (Bytes){data, length};
}

static napi_value throw_out_of_memory(napi_env env) {
    napi_throw_range_error(env, NULL, "WebGPU has run out of host memory.");
    return NULL;
}

static napi_value module_has_events(const Call *call) {
    return value_from_boolean(call->env, atomic_load(&call->module->mailbox.has_events));
}

static void on_wake_finalized(napi_env env, void *module, void *hint) {
    (void)hint;
    mailbox_close(&((Module *)module)->mailbox);
    objects_finish(&((Module *)module)->objects, env);
}

static napi_value export_listen(napi_env env, napi_callback_info info) {
    Call call = call_begin(env, info, 1);
    Mailbox *mailbox = &call.module->mailbox;
    napi_value name = NULL;
    napi_create_string_utf8(env, "WebGPU", NAPI_AUTO_LENGTH, &name);
    if (mailbox->wake ||
        napi_create_threadsafe_function(env, call.arguments[0], NULL, name, 0, 1, call.module,
                                        on_wake_finalized, NULL, NULL, &mailbox->wake) != napi_ok)
        return throw_out_of_memory(env);
    napi_unref_threadsafe_function(env, mailbox->wake);
    mailbox_open(mailbox);
    return NULL;
}

static napi_value export_keep_alive(napi_env env, napi_callback_info info) {
    Call call = call_begin(env, info, 1);
    napi_threadsafe_function wake = call.module->mailbox.wake;
    if (wake)
        (call_boolean(&call, 0) ? napi_ref_threadsafe_function
                                : napi_unref_threadsafe_function)(env, wake);
    return NULL;
}

static napi_value export_take_events(napi_env env, napi_callback_info info) {
    Call call = call_begin(env, info, 0);
    napi_value events = NULL;
    uint32_t count = 0;
    for (Event *event = mailbox_take(&call.module->mailbox), *next; event; event = next) {
        next = event->next;
        if (!events) napi_create_array(env, &events);
        objects_store(&call.module->objects, event->id, event->type, event->object);
        napi_set_element(env, events, count++, value_from_event(env, event));
        free(event);
    }
    return events;
}

static napi_value export_set_stream(napi_env env, napi_callback_info info) {
    Call call = call_begin(env, info, 1);
    if (call.module->stream) napi_delete_reference(env, call.module->stream);
    call.module->stream = NULL;
    napi_create_reference(env, call.arguments[0], 1, &call.module->stream);
    return NULL;
}

static napi_value export_flush(napi_env env, napi_callback_info info) {
    Call call = call_begin(env, info, 2);
    Module *module = call.module;
    napi_value array = NULL;
    napi_get_reference_value(env, module->stream, &array);
    Bytes stream = bytes_from_value(env, array);
    uint64_t count = call_integer(&call, 0);
    Reader reader = {
        .next = stream.data,
        .end = (const uint32_t *)stream.data + MIN(count, stream.size / sizeof(uint32_t)),
        .attachment = bytes_from_value(env, call.arguments[1]),
        .objects = &module->objects,
        .mailbox = module->mailbox.address,
    };
    if (!reader_run(&reader)) return throw_out_of_memory(env);
    if (objects_sweep_is_due(&module->objects)) objects_sweep(&module->objects, env);
    return module_has_events(&call);
}

static napi_value export_sweep(napi_env env, napi_callback_info info) {
    Call call = call_begin(env, info, 0);
    objects_sweep(&call.module->objects, env);
    return module_has_events(&call);
}

static napi_value export_adopt(napi_env env, napi_callback_info info) {
    Call call = call_begin(env, info, 1);
    uint32_t id = objects_adopt(&call.module->objects, env, call.arguments[0]);
    if (!id) return throw_out_of_memory(env);
    napi_value result = NULL;
    napi_create_uint32(env, id, &result);
    return result;
}

static napi_value export_weigh(napi_env env, napi_callback_info info) {
    Call call = call_begin(env, info, 2);
    objects_weigh(&call.module->objects, env, (uint32_t)call_integer(&call, 0),
                  (uint32_t)call_integer(&call, 1));
    return NULL;
}

static napi_value export_create_instance(napi_env env, napi_callback_info info) {
    Call call = call_begin(env, info, 1);
    WGPUInstance instance = instance_create(call.module->mailbox.address);
    if (!instance) return throw_out_of_memory(env);
    objects_store(&call.module->objects, (uint32_t)call_integer(&call, 0), OBJECT_INSTANCE,
                  instance);
    return NULL;
}

static napi_value export_exists(napi_env env, napi_callback_info info) {
    Call call = call_begin(env, info, 1);
    return value_from_boolean(env, call_slot(&call)->object);
}

static napi_value export_describe(napi_env env, napi_callback_info info) {
    Call call = call_begin(env, info, 1);
    return value_describing(env, call_slot(&call));
}

static napi_value export_live_buffers(napi_env env, napi_callback_info info) {
    const Objects *objects = &call_begin(env, info, 0).module->objects;
    napi_value owners = NULL;
    napi_create_array(env, &owners);
    for (uint32_t i = 0, count = 0; i < objects->live; i++) {
        const Slot *slot = &objects->slots[objects->ids[i]];
        napi_value owner = NULL;
        if (slot->type == OBJECT_BUFFER) napi_get_reference_value(env, slot->owner, &owner);
        if (owner) napi_set_element(env, owners, count++, owner);
    }
    return owners;
}

static napi_value export_mapped_range(napi_env env, napi_callback_info info) {
    Call call = call_begin(env, info, 4);
    const Slot *slot = call_slot(&call);
    size_t offset = call_integer(&call, 1), size = call_integer(&call, 2);
    if (slot->type != OBJECT_BUFFER || !size) return NULL;
    void *memory = call_boolean(&call, 3)
                       ? wgpuBufferGetMappedRange(slot->object, offset, size)
                       : (void *)wgpuBufferGetConstMappedRange(slot->object, offset, size);
    napi_value range = NULL;
    if (memory) napi_create_external_arraybuffer(env, memory, size, NULL, NULL, &range);
    return range;
}

static napi_value export_read_mapped_range(napi_env env, napi_callback_info info) {
    Call call = call_begin(env, info, 3);
    const Slot *slot = call_slot(&call);
    size_t offset = call_integer(&call, 1), size = 0;
    void *data = NULL;
    napi_get_arraybuffer_info(env, call.arguments[2], &data, &size);
    if (slot->type == OBJECT_BUFFER && size)
        wgpuBufferReadMappedRange(slot->object, offset, data, size);
    return NULL;
}

static napi_value export_detach(napi_env env, napi_callback_info info) {
    napi_detach_arraybuffer(env, call_begin(env, info, 1).arguments[0]);
    return NULL;
}

// A driver's static destructors crash it if they run while some thread still compiles or draws.
// Mapped ranges stay valid, since other exit handlers may follow.
static napi_value export_quiesce(napi_env env, napi_callback_info info) {
    const Objects *objects = &call_begin(env, info, 0).module->objects;
    for (uint32_t i = 0; i < objects->live; i++) {
        const Slot *slot = &objects->slots[objects->ids[i]];
        if (slot->type == OBJECT_QUEUE) queue_await_idle(slot->object);
    }
    // An instance's last release drops the pipelines that wait, and joins its threads.
    for (uint32_t i = 0; i < objects->live; i++) {
        Slot *slot = &objects->slots[objects->ids[i]];
        if (slot->type != OBJECT_INSTANCE) continue;
        wgpuInstanceRelease(slot->object);
        *slot = (Slot){.owner = slot->owner};
    }
    return NULL;
}

static void module_free(napi_env env, void *data, void *hint) {
    Module *module = data;
    on_wake_finalized(env, module, hint);
    if (module->stream) napi_delete_reference(env, module->stream);
    free(module);
}

NAPI_MODULE_INIT() {
    static const struct {
        const char *name;
        napi_callback function;
    } functions[] = {
        {"listen", export_listen},
        {"keepAlive", export_keep_alive},
        {"takeEvents", export_take_events},
        {"setStream", export_set_stream},
        {"flush", export_flush},
        {"sweep", export_sweep},
        {"adopt", export_adopt},
        {"weigh", export_weigh},
        {"createInstance", export_create_instance},
        {"exists", export_exists},
        {"describe", export_describe},
        {"liveBuffers", export_live_buffers},
        {"mappedRange", export_mapped_range},
        {"readMappedRange", export_read_mapped_range},
        {"detach", export_detach},
        {"quiesce", export_quiesce},
    };
    Module *module = calloc(1, sizeof *module);
    if (!module) return throw_out_of_memory(env);
    napi_set_instance_data(env, module, module_free, NULL);
    if (!objects_grow(&module->objects)) return throw_out_of_memory(env);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        napi_value function = NULL;
        napi_create_function(env, functions[i].name, NAPI_AUTO_LENGTH, functions[i].function,
                             module, &function);
        napi_set_named_property(env, exports, functions[i].name, function);
    }
    napi_set_named_property(env, exports, "protocol", value_from_number(env, PROTOCOL));
    return exports;
}
