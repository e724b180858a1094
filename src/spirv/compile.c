// Compiles an entry point of a checked module to SPIR-V, within the limits on its size.
// Everything lives in one arena, so running out of memory or past a limit is one jump back here.
#include "base/text.h"
#include "spirv/emitter.h"

#include <string.h>

void emitter_exceed(Emitter *emitter, const char *limit) {
    emitter->exceeded_limit = limit;
    longjmp(*emitter->escape, 1);
}

void emitter_charge(Emitter *emitter, uint32_t words) {
    emitter->inlined_size += emitter->copies * words;
    uint64_t size = emitter->inlined_size + emitter->copies * emitter->builder.body.count;
    if (UNLIKELY(size > SPIRV_MAX_INLINED_SIZE))
        emitter_exceed(emitter,
                       "is too large: drivers inline every call and take arrays apart, which would "
                       "make more than 4194304 words of SPIR-V. Replace repeated calls with "
                       "loops, and keep large arrays in buffers");
}

void emitter_charge_type(Emitter *emitter, const Type *type) {
    if (type_is_aggregate(type)) emitter_charge(emitter, type->size);
}

static void module_emit(Emitter *emitter, const sheaf_wgsl_module *module) {
    Arena *arena = emitter->arena;
    builder_start(&emitter->builder, arena);
    emitter->types = arena_new(arena, TypeIds, module->type_count);
    emitter->globals = arena_new(arena, Place *, module->global_count);
    emitter->composites.arena = arena;
    functions_prepare(emitter, module);

    globals_emit(emitter);
    Id main = entry_point_emit(emitter);
    functions_emit(emitter);
    globals_decorate_coherent(emitter);
    entry_point_declare(emitter, main);

    if (emitter->builder.interface.count > SPIRV_MAX_GLOBALS)
        emitter_exceed(emitter, "uses more than 65535 module-scope variables. Merge some of them "
                                "into arrays or structs");
    if (emitter->builder.has_overlong_instruction)
        emitter_exceed(emitter, "has a list that is longer than the 65535 words of a SPIR-V "
                                "instruction. Keep large constant arrays in buffers");
}

// Takes over the memory of `message`.
static sheaf_spirv failure(sheaf_spirv_status status, Text *message) {
    if (!message->truncated) return (sheaf_spirv){.status = status, .error = message->data};
    text_finish(message);
    return (sheaf_spirv){.status = SHEAF_SPIRV_OUT_OF_MEMORY};
}

static sheaf_spirv emitter_run(Emitter *emitter, const sheaf_wgsl_module *module) {
    emitter->specialization = wgsl_specialize(module, emitter->options, emitter->arena);
    const Specialization *specialization = &emitter->specialization;
    if (specialization->error) {
        Text message = {0};
        text_append_string(&message, specialization->error);
        return failure(SHEAF_SPIRV_PIPELINE_ERROR, &message);
    }
    module_emit(emitter, module);

    sheaf_spirv spirv = {.subgroup_size = specialization->subgroup_size,
                         .workgroup_storage_size = specialization->workgroup_storage_size};
    memcpy(spirv.workgroup_size, specialization->workgroup_size, sizeof spirv.workgroup_size);
    spirv.words = builder_assemble(&emitter->builder, &spirv.word_count);
    return spirv.words ? spirv : (sheaf_spirv){.status = SHEAF_SPIRV_OUT_OF_MEMORY};
}

static sheaf_spirv emitter_explain_escape(const Emitter *emitter) {
    enum { MAX_NAME_LENGTH = 100 };
    if (!emitter->exceeded_limit) return (sheaf_spirv){.status = SHEAF_SPIRV_OUT_OF_MEMORY};
    const char *name = emitter->options->entry_point->name;
    Text message = {0};
    text_format(&message, "The entry point '%.*s' %s.",
                (int)utf8_prefix_length(name, strlen(name), MAX_NAME_LENGTH), name,
                emitter->exceeded_limit);
    return failure(SHEAF_SPIRV_OVER_LIMIT, &message);
}

// Never inlined: the caller's variables must keep their values across the jump.
__attribute__((noinline)) static sheaf_spirv emitter_try(Emitter *emitter,
                                                         const sheaf_wgsl_module *module) {
    if (setjmp(*emitter->escape)) return emitter_explain_escape(emitter);
    return emitter_run(emitter, module);
}

static bool module_has_entry_point(const sheaf_wgsl_module *module,
                                   const sheaf_wgsl_entry_point *entry_point) {
    uintptr_t offset = (uintptr_t)entry_point - (uintptr_t)module->reflection.entry_points;
    return module->is_valid && offset / sizeof *entry_point < module->reflection.entry_point_count;
}

sheaf_spirv sheaf_wgsl_compile(const sheaf_wgsl_module *module,
                               const sheaf_spirv_options *options) {
    if (!module || !options || !module_has_entry_point(module, options->entry_point)) {
        Text message = {0};
        text_append_string(&message, "There is no entry point to compile. Set the options' "
                                     "entry_point to one from this module's sheaf_wgsl_reflect.");
        return failure(SHEAF_SPIRV_PIPELINE_ERROR, &message);
    }
    jmp_buf escape;
    Arena arena = {.on_exhaustion = &escape};
    Emitter emitter = {.arena = &arena,
                       .options = options,
                       .entry_point = wgsl_entry_point(module, options->entry_point),
                       .escape = &escape};
    sheaf_spirv spirv = emitter_try(&emitter, module);
    arena_finish(&arena);
    return spirv;
}

void sheaf_spirv_free(sheaf_spirv *spirv) {
    if (!spirv) return;
    free(spirv->error);
    free(spirv->words);
    *spirv = (sheaf_spirv){0};
}
