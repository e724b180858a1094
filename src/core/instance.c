#include "core/instance.h"

void instance_log(WGPUInstance instance, sheaf_log_level level, const char *format, ...) {
    if (!atomic_load_explicit(&instance->log.callback, memory_order_relaxed)) return;
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    mutex_lock(&instance->log.lock);
    sheaf_log_callback callback = instance->log.callback;
    if (callback)
        callback(level, (WGPUStringView){text_string(&text), text.length}, instance->log.userdata);
    mutex_unlock(&instance->log.lock);
    text_finish(&text);
}

void instance_log_error(WGPUInstance instance, Error *error, const char *call) {
    instance_log(instance, SHEAF_LOG_ERROR, "%s: %s", call, error_message(error).data);
    error_finish(error);
}
