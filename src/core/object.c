#include "core/object.h"

#include "core/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_QUOTED_LABEL = 200 };

static const char *const type_names[] = {
#define X(Name, CONSTANT, prefix) [OBJECT_##CONSTANT] = #Name,
    OBJECT_TYPES(X)
#undef X
};

// One thread may replace a label while another quotes it.
static SpinLock label_lock;

Phrase object_label(const void *object) {
    Phrase phrase = {{0}};
    spin_lock(&label_lock);
    const char *label = ((const Object *)object)->label;
    if (label) {
        size_t length = strnlen(label, LONGEST_QUOTED_LABEL + 1);
        size_t kept = utf8_prefix_length(label, length, LONGEST_QUOTED_LABEL);
        (void)snprintf(phrase.text, sizeof phrase.text, "%.*s%s", (int)kept, label,
                       kept < length ? "..." : "");
    }
    spin_unlock(&label_lock);
    return phrase;
}

Phrase object_describe(const void *object) {
    const char *type = type_names[((const Object *)object)->type];
    Phrase label = object_label(object), phrase;
    if (label.text[0])
        (void)snprintf(phrase.text, sizeof phrase.text, "%.24s \"%.210s\"", type, label.text);
    else
        (void)snprintf(phrase.text, sizeof phrase.text, "unlabelled %s", type);
    return phrase;
}

void object_set_label(void *handle, WGPUStringView label) {
    Object *object = handle;
    label = string_view_resolve(label);
    char *copy = label.length ? strndup(label.data, label.length) : NULL;
    spin_lock(&label_lock);
    char *previous = object->label;
    object->label = copy;
    spin_unlock(&label_lock);
    free(previous);
}

void object_explain_unusable(Error *error, WGPUDevice device, const Object *object,
                             const char *role) {
    if (error->type) return;
    if (!object) {
        (void)fail(error, "The %s is NULL. Pass an object.", role);
    } else if (object->device != device) {
        (void)fail(error,
                   "The %s, %s, belongs to another device (%s). Create it on the device that "
                   "uses it (%s).",
                   role, NAME(object), NAME(object->device), NAME(device));
    } else {
        (void)fail(error, "The %s, %s, is invalid. Fix the first cause:\n", role, NAME(object));
        error->cause_offset = error->message.length;
        text_append_string(&error->message, object->cause ? object->cause : "Memory ran out.");
    }
}
