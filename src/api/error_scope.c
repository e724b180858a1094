// Where a device's errors go: each thread's stack of scopes, then the uncaptured-error callback.
#include "api/device.h"
#include "api/future.h"
#include "core/enum_names.h"

#include <string.h>

static _Thread_local bool is_in_callback;

static WGPUErrorFilter error_filter(WGPUErrorType type) {
    if (type == WGPUErrorType_Validation) return WGPUErrorFilter_Validation;
    return type == WGPUErrorType_OutOfMemory ? WGPUErrorFilter_OutOfMemory
                                             : WGPUErrorFilter_Internal;
}

// This thread's innermost scope with that filter, or with any filter when it is zero.
static ErrorScope *scope_find(WGPUDevice device, WGPUErrorFilter filter) {
    uint64_t thread = thread_identity();
    for (uint32_t i = device->errors.scopes.count; i--;) {
        ErrorScope *scope = &device->errors.scopes.items[i];
        if (scope->thread == thread && (!filter || scope->filter == filter)) return scope;
    }
    return NULL;
}

// Lets go of the lock meanwhile.
static void report_uncaptured(WGPUDevice device, const Error *error) {
    WGPUUncapturedErrorCallbackInfo info = device->errors.uncaptured;
    WGPUStringView message = error_message(error);
    device->errors.callbacks_running++;
    mutex_unlock(&device->errors.lock);
    bool was_in_callback = is_in_callback;
    is_in_callback = true;
    if (info.callback)
        info.callback(&device, error->type, message, info.userdata1, info.userdata2);
    else
        instance_log(device->instance, SHEAF_LOG_ERROR, "%.*s", (int)message.length, message.data);
    is_in_callback = was_in_callback;
    mutex_lock(&device->errors.lock);
    device->errors.callbacks_running--;
    condition_wake_all(&device->errors.callbacks_done);
}

void device_report(WGPUDevice device, Error *error) {
    if (device->failure) device_lose_to_failure(device);
    mutex_lock(&device->errors.lock);
    if (!device->is_lost) {
        ErrorScope *scope = scope_find(device, error_filter(error->type));
        if (!scope) {
            report_uncaptured(device, error);
        } else if (!scope->error.type) {
            scope->error = *error;
            *error = (Error){0};
        }
    }
    mutex_unlock(&device->errors.lock);
    error_finish(error);
}

void device_await_error_callbacks(WGPUDevice device) {
    mutex_lock(&device->errors.lock);
    while (device->errors.callbacks_running && !is_in_callback)
        condition_wait(&device->errors.callbacks_done, &device->errors.lock, FOREVER);
    mutex_unlock(&device->errors.lock);
}

void sheaf_device_inject_error(WGPUDevice device, WGPUErrorType type, WGPUStringView message) {
    bool is_error = error_type_is_known(type) && type != WGPUErrorType_NoError;
    Error error = {.type = is_error ? type : WGPUErrorType_Unknown};
    message = string_view_resolve(message);
    text_append(&error.message, message.data, message.length);
    device_report(device, &error);
}

void wgpuDevicePushErrorScope(WGPUDevice device, WGPUErrorFilter filter) {
    if (!error_filter_is_known(filter)) {
        Error error = {0};
        (void)fail(&error,
                   "pushErrorScope: %u is not a WGPUErrorFilter. Pass Validation, OutOfMemory or "
                   "Internal.",
                   filter);
        device_report(device, &error);
        return;
    }
    mutex_lock(&device->errors.lock);
    bool is_pushed = array_push(&device->errors.scopes,
                                (ErrorScope){.thread = thread_identity(), .filter = filter});
    mutex_unlock(&device->errors.lock);
    if (!is_pushed)
        device_lose(device, WGPUDeviceLostReason_Unknown, "The host ran out of memory.");
}

typedef struct {
    Future future;
    WGPUPopErrorScopeCallbackInfo callback;
    bool had_scope;
    Error error;
} PopFuture;

static void pop_future_deliver(Future *future, bool is_cancelled) {
    PopFuture *pop = (PopFuture *)future;
    WGPUPopErrorScopeStatus status = WGPUPopErrorScopeStatus_Success;
    WGPUErrorType type = WGPUErrorType_NoError;
    WGPUStringView message = {NULL, 0};
    if (is_cancelled) {
        status = WGPUPopErrorScopeStatus_CallbackCancelled;
        message = future_cancellation_message();
    } else if (!pop->had_scope) {
        status = WGPUPopErrorScopeStatus_Error;
        message = string_view_of(
            "popErrorScope: This thread has no error scope open. Call pushErrorScope first.");
    } else if (pop->error.type) {
        type = pop->error.type;
        message = error_message(&pop->error);
    }
    if (pop->callback.callback)
        pop->callback.callback(status, type, message, pop->callback.userdata1,
                               pop->callback.userdata2);
    error_finish(&pop->error);
}

WGPUFuture wgpuDevicePopErrorScope(WGPUDevice device, WGPUPopErrorScopeCallbackInfo callback) {
    PopFuture pop = {.future = {.deliver = pop_future_deliver, .mode = callback.mode},
                     .callback = callback};
    mutex_lock(&device->errors.lock);
    ErrorScope *scope = scope_find(device, 0);
    pop.had_scope = scope || device->is_lost;
    if (scope) {
        pop.error = scope->error;
        const ErrorScope *last = device->errors.scopes.items + --device->errors.scopes.count;
        memmove(scope, scope + 1, (size_t)(last - scope) * sizeof *scope);
    }
    mutex_unlock(&device->errors.lock);
    if (device->is_lost) error_finish(&pop.error);
    return future_create_complete(device->instance, &pop.future, sizeof pop);
}
