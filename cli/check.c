// `sheaf check`: the compiler's diagnostics, then hints about bindings.
#include "layout.h"
#include "memory.h"

// WebGPU's default limits.
enum { DEFAULT_MAX_BIND_GROUPS = 4, DEFAULT_MAX_BINDINGS_PER_BIND_GROUP = 1000 };

// For each file. Finding a hint's line takes a pass over the source.
enum { MAX_HINTS = 100 };

typedef struct {
    const Shader *shader;
    size_t count;
} Hints;

static void hint(Hints *hints, const Binding *binding, const char *message) {
    if (hints->count++ < MAX_HINTS)
        shader_report(hints->shader, binding->declaration->span, STYLE_HINT, message);
}

// Such as "group 1" or "bindings 2 to 4".
static const char *gap_name(const char *noun, uint32_t first, uint32_t next) {
    return first + 1 == next ? string_format("%s %u", noun, first)
                             : string_format("%ss %u to %u", noun, first, next - 1);
}

static void group_hint(Hints *hints, const Group *group, uint32_t expected) {
    const Binding *first = group->bindings;
    if (group->number > expected)
        hint(hints, first,
             string_format("'%s' is in group %u, which skips %s; number groups from 0 without gaps",
                           first->declaration->name, group->number,
                           gap_name("group", expected, group->number)));
    if (group->number >= DEFAULT_MAX_BIND_GROUPS)
        hint(hints, first,
             string_format("group %u needs a device whose maxBindGroups is above the default of %d",
                           group->number, DEFAULT_MAX_BIND_GROUPS));
}

static void binding_hint(Hints *hints, const Binding *binding, uint32_t expected) {
    const sheaf_wgsl_binding *declaration = binding->declaration;
    if (declaration->binding > expected)
        hint(hints, binding,
             string_format("'%s' is binding %u of group %u, which skips %s; number bindings from 0 "
                           "without gaps",
                           declaration->name, declaration->binding, declaration->group,
                           gap_name("binding", expected, declaration->binding)));
    if (declaration->binding >= DEFAULT_MAX_BINDINGS_PER_BIND_GROUP)
        hint(hints, binding,
             string_format("binding %u needs a device whose maxBindingsPerBindGroup is above the "
                           "default of %d",
                           declaration->binding, DEFAULT_MAX_BINDINGS_PER_BIND_GROUP));
    if (!binding->users.count)
        hint(hints, binding,
             string_format("no entry point uses '%s', so an automatic layout drops it and rejects "
                           "a bind group that supplies it; remove it, or keep it with `_ = %s%s;`",
                           declaration->name, binding_is_buffer(binding) ? "&" : "",
                           declaration->name));
    if (binding->unfilterable_texture)
        hint(hints, binding,
             string_format("'%s' samples '%s', which cannot be filtered, but an automatic layout "
                           "makes it a filtering sampler; give it a \"non-filtering\" entry in an "
                           "explicit layout",
                           declaration->name, binding->unfilterable_texture->name));
}

static void shader_hint(const Shader *shader) {
    Layout layout = layout_create(shader, (Words){0});
    Hints hints = {shader, 0};
    for (size_t i = 0; i < layout.group_count; i++) {
        const Group *group = &layout.groups[i];
        group_hint(&hints, group, i ? group[-1].number + 1 : 0);
        for (size_t j = 0; j < group->binding_count; j++) {
            const Binding *binding = &group->bindings[j];
            binding_hint(&hints, binding, j ? binding[-1].entry.binding + 1 : 0);
        }
    }
    if (hints.count > MAX_HINTS)
        fprintf(stderr, "%s: and %zu more hints\n", shader->name, hints.count - MAX_HINTS);
}

Status check_run(const Options *options) {
    Status worst = STATUS_SUCCESS;
    for (size_t i = 0; i < options->files.count; i++) {
        Shader shader;
        Status status = shader_load(&shader, options->files.items[i]);
        if (status > worst) worst = status;
        if (status != STATUS_SUCCESS) continue;
        shader_hint(&shader);
        shader_finish(&shader);
    }
    return worst;
}
