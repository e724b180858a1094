// Checks the entry points, and builds the public reflection of a module.
#include "wgsl/checker.h"

typedef struct {
    Checker *checker;
    const sheaf_wgsl_type **types; // by Type.id, once made
    sheaf_wgsl_binding *bindings;
    sheaf_wgsl_override *overrides;
} Reflector;

static const char *name_copy(Checker *checker, const Name *name) {
    return name ? arena_copy_string(checker->arena, name->text, name->length) : "";
}

static const sheaf_wgsl_type *type_reflect(Reflector *reflector, const Type *type) {
    static const uint8_t kinds[] = {
        [TYPE_SCALAR] = SHEAF_WGSL_TYPE_SCALAR,  [TYPE_VECTOR] = SHEAF_WGSL_TYPE_VECTOR,
        [TYPE_MATRIX] = SHEAF_WGSL_TYPE_MATRIX,  [TYPE_ATOMIC] = SHEAF_WGSL_TYPE_ATOMIC,
        [TYPE_ARRAY] = SHEAF_WGSL_TYPE_ARRAY,    [TYPE_STRUCT] = SHEAF_WGSL_TYPE_STRUCT,
        [TYPE_SAMPLER] = SHEAF_WGSL_TYPE_HANDLE, [TYPE_TEXTURE] = SHEAF_WGSL_TYPE_HANDLE,
    };
    if (reflector->types[type->id]) return reflector->types[type->id];
    Checker *checker = reflector->checker;
    sheaf_wgsl_member *members = NULL;
    if (type->kind == TYPE_STRUCT) {
        members = arena_allocate(checker->arena, type->count * sizeof *members);
        for (uint32_t i = 0; i < type->count; i++) {
            const Member *member = &type->members[i];
            members[i] = (sheaf_wgsl_member){name_copy(checker, member->name),
                                             type_reflect(reflector, member->type), member->offset,
                                             member->size};
        }
    }
    sheaf_wgsl_type *reflected = arena_allocate(checker->arena, sizeof *reflected);
    *reflected = (sheaf_wgsl_type){
        .kind = kinds[type->kind],
        .name = type_spelling(checker, type),
        .size = type->size,
        .alignment = type->alignment,
        .scalar = type->kind <= TYPE_ATOMIC ? (sheaf_wgsl_scalar)type->scalar : SHEAF_WGSL_BOOL,
        .count = type->count,
        .stride = type->stride,
        .element = type->element ? type_reflect(reflector, type->element) : NULL,
        .members = members,
    };
    return reflector->types[type->id] = reflected;
}

static void texture_layout(WGPUBindGroupLayoutEntry *entry, const Type *type) {
    static const WGPUStorageTextureAccess accesses[] = {
        [ACCESS_MODE_READ] = WGPUStorageTextureAccess_ReadOnly,
        [ACCESS_MODE_WRITE] = WGPUStorageTextureAccess_WriteOnly,
        [ACCESS_MODE_READ_WRITE] = WGPUStorageTextureAccess_ReadWrite,
    };
    static const WGPUTextureSampleType sample_types[] = {
        [SCALAR_I32] = WGPUTextureSampleType_Sint,
        [SCALAR_U32] = WGPUTextureSampleType_Uint,
        [SCALAR_F32] = WGPUTextureSampleType_UnfilterableFloat,
    };
    bool is_depth = type->texture == TEXTURE_DEPTH || type->texture == TEXTURE_DEPTH_MULTISAMPLED;
    if (type->texture == TEXTURE_STORAGE)
        entry->storageTexture = (WGPUStorageTextureBindingLayout){.access = accesses[type->access],
                                                                  .format = type->format,
                                                                  .viewDimension = type->dimension};
    else if (type->texture != TEXTURE_EXTERNAL)
        entry->texture = (WGPUTextureBindingLayout){
            .sampleType = is_depth ? WGPUTextureSampleType_Depth : sample_types[type->scalar],
            .viewDimension = type->dimension,
            .multisampled = type->texture == TEXTURE_MULTISAMPLED ||
                            type->texture == TEXTURE_DEPTH_MULTISAMPLED,
        };
}

static void binding_reflect(Reflector *reflector, const Global *global) {
    const Declaration *declaration = &global->declaration;
    const Type *type = declaration->type;
    sheaf_wgsl_binding *binding = &reflector->bindings[global->reflection_index];
    *binding = (sheaf_wgsl_binding){
        .name = name_copy(reflector->checker, declaration->name),
        .span = declaration->span,
        .group = global->group,
        .binding = global->binding,
        .type = type_reflect(reflector, type),
        .layout.binding = global->binding,
        .is_external_texture = type->kind == TYPE_TEXTURE && type->texture == TEXTURE_EXTERNAL,
    };
    if (type->kind == TYPE_TEXTURE) {
        texture_layout(&binding->layout, type);
    } else if (type->kind == TYPE_SAMPLER) {
        binding->layout.sampler.type = type->flags & TYPE_IS_COMPARISON
                                           ? WGPUSamplerBindingType_Comparison
                                           : WGPUSamplerBindingType_Filtering;
    } else {
        binding->layout.buffer.minBindingSize = type->size;
        binding->layout.buffer.type =
            declaration->space == SPACE_UNIFORM       ? WGPUBufferBindingType_Uniform
            : declaration->access == ACCESS_MODE_READ ? WGPUBufferBindingType_ReadOnlyStorage
                                                      : WGPUBufferBindingType_Storage;
    }
}

static sheaf_wgsl_interface interface_reflect(Checker *checker,
                                              const StageVariableList *variables) {
    sheaf_wgsl_location *locations =
        arena_allocate(checker->arena, variables->count * sizeof *locations);
    sheaf_wgsl_interface interface = {.locations = locations};
    array_for_each (variable, variables) {
        const IoAttributes *io = &variable->io;
        if (io->has_builtin) {
            interface.builtins |= 1U << io->builtin;
            continue;
        }
        checker_spend(checker, variable->span,
                      variable->name ? variable->name->length / sizeof(Value) : 0);
        locations[interface.location_count++] = (sheaf_wgsl_location){
            .name = name_copy(checker, variable->name),
            .span = variable->span,
            .location = io->location,
            .has_blend_src = io->has_blend_src,
            .blend_src = io->blend_src,
            .scalar = (sheaf_wgsl_scalar)variable->type->scalar,
            .component_count = variable->type->count,
            .interpolation_type = io->interpolation_type,
            .interpolation_sampling = io->interpolation_sampling,
        };
    }
    return interface;
}

static sheaf_wgsl_binding *binding_of(const Reflector *reflector, const Declaration *declaration) {
    return &reflector->bindings[global_of(declaration)->reflection_index];
}

// A pair with a parameter in it has been passed on to the callers already.
static void samplings_reflect(const Reflector *reflector, const EntryPoint *entry,
                              sheaf_wgsl_entry_point *reflected) {
    Checker *checker = reflector->checker;
    ARRAY(sheaf_wgsl_sampling) pairs = {0};
    array_for_each (function, &entry->functions) {
        array_for_each (sampling, &(*function)->facts->samplings) {
            if (!sampling_is_new(checker, reflected->span, entry, *sampling) ||
                !sampling->texture->is_global || !sampling->sampler->is_global)
                continue;
            array_push_in(checker->arena, &pairs,
                          (sheaf_wgsl_sampling){binding_of(reflector, sampling->texture),
                                                binding_of(reflector, sampling->sampler)});
        }
    }
    reflected->samplings = pairs.items;
    reflected->sampling_count = pairs.count;
}

static int address_compare(const void *left, const void *right) {
    const char *first = *(const char *const *)left, *second = *(const char *const *)right;
    return (first > second) - (first < second);
}

static sheaf_wgsl_entry_point entry_point_reflect(Reflector *reflector, const EntryPoint *entry) {
    Checker *checker = reflector->checker;
    const sheaf_wgsl_binding **bindings =
        arena_new(checker->arena, const sheaf_wgsl_binding *, entry->variables.count);
    const sheaf_wgsl_override **overrides =
        arena_new(checker->arena, const sheaf_wgsl_override *, entry->overrides.count);
    sheaf_wgsl_entry_point reflected = {
        .name = name_copy(checker, entry->function->declaration.name),
        .span = entry->function->declaration.span,
        .stage = entry->function->stage,
        .bindings = bindings,
        .overrides = overrides,
        .inputs = interface_reflect(checker, &entry->inputs),
        .outputs = interface_reflect(checker, &entry->outputs),
    };
    array_for_each (variable, &entry->variables) {
        if ((*variable)->space == SPACE_IMMEDIATE)
            reflected.immediate = type_reflect(reflector, (*variable)->type);
        if (!declaration_is_resource(*variable)) continue;
        sheaf_wgsl_binding *binding = binding_of(reflector, *variable);
        binding->layout.visibility |= reflected.stage;
        bindings[reflected.binding_count++] = binding;
    }
    array_for_each (override, &entry->overrides) {
        overrides[reflected.override_count++] =
            &reflector->overrides[global_of(*override)->reflection_index];
    }
    if (reflected.override_count > 1)
        qsort((void *)overrides, reflected.override_count, sizeof(void *), address_compare);
    array_for_each (output, &entry->outputs) {
        if (output->type->kind == TYPE_ARRAY) reflected.clip_distance_count = output->type->count;
    }
    samplings_reflect(reflector, entry, &reflected);
    return reflected;
}

static bool declaration_is_entry_point(const Declaration *declaration) {
    return declaration->kind == DECLARATION_FUNCTION && function_of(declaration)->stage;
}

void module_reflect(Checker *checker, sheaf_wgsl_module *module) {
    sheaf_wgsl_reflection *reflection = &module->reflection;
    array_for_each (facts, &checker->globals) {
        Global *global = (Global *)facts->declaration;
        const Declaration *declaration = facts->declaration;
        if (declaration_is_resource(declaration))
            global->reflection_index = (uint32_t)reflection->binding_count++;
        if (declaration->kind == DECLARATION_OVERRIDE)
            global->reflection_index = (uint32_t)reflection->override_count++;
        reflection->entry_point_count += declaration_is_entry_point(declaration);
    }
    Reflector reflector = {
        .checker = checker,
        .types = arena_new(checker->scratch, const sheaf_wgsl_type *, checker->type_count),
        .bindings =
            arena_allocate(checker->arena, reflection->binding_count * sizeof(sheaf_wgsl_binding)),
        .overrides = arena_allocate(checker->arena,
                                    reflection->override_count * sizeof(sheaf_wgsl_override)),
    };
    module->overrides = arena_new(checker->arena, const Global *, reflection->override_count);
    array_for_each (facts, &checker->globals) {
        const Declaration *declaration = facts->declaration;
        const Global *global = global_of(declaration);
        if (declaration_is_resource(declaration)) binding_reflect(&reflector, global);
        if (declaration->kind != DECLARATION_OVERRIDE) continue;
        module->overrides[global->reflection_index] = global;
        reflector.overrides[global->reflection_index] = (sheaf_wgsl_override){
            .name = name_copy(checker, declaration->name),
            .span = declaration->span,
            .scalar = (sheaf_wgsl_scalar)declaration->type->scalar,
            .has_id = global->has_id,
            .has_default = declaration->initializer != NULL,
            .id = global->id,
        };
    }

    EntryPoint *entry =
        arena_allocate(checker->arena, reflection->entry_point_count * sizeof *entry);
    sheaf_wgsl_entry_point *reflected =
        arena_allocate(checker->arena, reflection->entry_point_count * sizeof *reflected);
    module->entry_points = entry;
    reflection->entry_points = reflected;
    reflection->bindings = reflector.bindings;
    reflection->overrides = reflector.overrides;
    array_for_each (facts, &checker->globals) {
        if (!declaration_is_entry_point(facts->declaration)) continue;
        *entry = entry_point_check(checker, function_of(facts->declaration));
        *reflected++ = entry_point_reflect(&reflector, entry++);
    }
}
