// Entry points: their attributes, their inputs and outputs, and what they may use.
#include "wgsl/checker.h"

#include <inttypes.h>

enum { VERTEX = 1, FRAGMENT = 2, COMPUTE = 4, MAX_CLIP_DISTANCES = 8 };

typedef struct {
    uint8_t input_stages, output_stages;
    uint8_t scalar, count; // a count of zero stands for an array
    uint8_t extension;
} BuiltinValue;

static const BuiltinValue builtin_values[] = {
    [SHEAF_WGSL_BUILTIN_VERTEX_INDEX] = {VERTEX, 0, SCALAR_U32, 1, 0},
    [SHEAF_WGSL_BUILTIN_INSTANCE_INDEX] = {VERTEX, 0, SCALAR_U32, 1, 0},
    [SHEAF_WGSL_BUILTIN_CLIP_DISTANCES] = {0, VERTEX, SCALAR_F32, 0,
                                           SHEAF_WGSL_EXTENSION_CLIP_DISTANCES},
    [SHEAF_WGSL_BUILTIN_POSITION] = {FRAGMENT, VERTEX, SCALAR_F32, 4, 0},
    [SHEAF_WGSL_BUILTIN_FRONT_FACING] = {FRAGMENT, 0, SCALAR_BOOL, 1, 0},
    [SHEAF_WGSL_BUILTIN_FRAG_DEPTH] = {0, FRAGMENT, SCALAR_F32, 1, 0},
    [SHEAF_WGSL_BUILTIN_PRIMITIVE_INDEX] = {FRAGMENT, 0, SCALAR_U32, 1,
                                            SHEAF_WGSL_EXTENSION_PRIMITIVE_INDEX},
    [SHEAF_WGSL_BUILTIN_SAMPLE_INDEX] = {FRAGMENT, 0, SCALAR_U32, 1, 0},
    [SHEAF_WGSL_BUILTIN_SAMPLE_MASK] = {FRAGMENT, FRAGMENT, SCALAR_U32, 1, 0},
    [SHEAF_WGSL_BUILTIN_LOCAL_INVOCATION_ID] = {COMPUTE, 0, SCALAR_U32, 3, 0},
    [SHEAF_WGSL_BUILTIN_LOCAL_INVOCATION_INDEX] = {COMPUTE, 0, SCALAR_U32, 1, 0},
    [SHEAF_WGSL_BUILTIN_GLOBAL_INVOCATION_ID] = {COMPUTE, 0, SCALAR_U32, 3, 0},
    [SHEAF_WGSL_BUILTIN_GLOBAL_INVOCATION_INDEX] = {COMPUTE, 0, SCALAR_U32, 1, 0},
    [SHEAF_WGSL_BUILTIN_WORKGROUP_ID] = {COMPUTE, 0, SCALAR_U32, 3, 0},
    [SHEAF_WGSL_BUILTIN_WORKGROUP_INDEX] = {COMPUTE, 0, SCALAR_U32, 1, 0},
    [SHEAF_WGSL_BUILTIN_NUM_WORKGROUPS] = {COMPUTE, 0, SCALAR_U32, 3, 0},
    [SHEAF_WGSL_BUILTIN_SUBGROUP_INVOCATION_ID] = {COMPUTE | FRAGMENT, 0, SCALAR_U32, 1,
                                                   SHEAF_WGSL_EXTENSION_SUBGROUPS},
    [SHEAF_WGSL_BUILTIN_SUBGROUP_SIZE] = {COMPUTE | FRAGMENT, 0, SCALAR_U32, 1,
                                          SHEAF_WGSL_EXTENSION_SUBGROUPS},
    [SHEAF_WGSL_BUILTIN_SUBGROUP_ID] = {COMPUTE, 0, SCALAR_U32, 1, SHEAF_WGSL_EXTENSION_SUBGROUPS},
    [SHEAF_WGSL_BUILTIN_NUM_SUBGROUPS] = {COMPUTE, 0, SCALAR_U32, 1,
                                          SHEAF_WGSL_EXTENSION_SUBGROUPS},
};

static const char *stage_name(WGPUShaderStage stage) {
    return stage == VERTEX ? "vertex" : stage == FRAGMENT ? "fragment" : "compute";
}

// IO attributes

static void builtin_value_check(Checker *checker, const Attribute *attribute, const Type *type) {
    const BuiltinValue *value = &builtin_values[attribute->choices[0]];
    const char *name = builtin_value_name(attribute->choices[0]);
    if (value->extension) extension_require(checker, attribute->span, value->extension, name);
    if (value->count) {
        const Type *wanted = type_vector(value->scalar, value->count);
        if (type != wanted)
            checker_fail(checker, attribute->span, "%s must be %s, not %s", name,
                         type_text(checker, wanted), type_text(checker, type));
    } else if (type->kind != TYPE_ARRAY || type->element != type_scalar(SCALAR_F32) ||
               !type->count || type->count > MAX_CLIP_DISTANCES) {
        checker_fail(checker, attribute->span, "%s must be an array of 1 to %d f32, not %s", name,
                     MAX_CLIP_DISTANCES, type_text(checker, type));
    }
}

static void io_apply(Checker *checker, IoAttributes *io, const Attribute *attribute,
                     const Type *type) {
    switch (attribute->kind) {
    case ATTRIBUTE_LOCATION:
        io->has_location = true;
        io->location = attribute_number(checker, attribute);
        if (type->kind > TYPE_VECTOR || type->scalar == SCALAR_BOOL)
            checker_fail(checker, attribute->span,
                         "@location needs a number or a vector of numbers, not %s",
                         type_text(checker, type));
        break;
    case ATTRIBUTE_BUILTIN:
        io->has_builtin = true;
        io->builtin = attribute->choices[0];
        builtin_value_check(checker, attribute, type);
        break;
    case ATTRIBUTE_INTERPOLATE:
        io->has_interpolation = true;
        io->interpolation_type = attribute->choices[0];
        io->interpolation_sampling = attribute->choices[1];
        break;
    case ATTRIBUTE_BLEND_SRC:
        extension_require(checker, attribute->span, SHEAF_WGSL_EXTENSION_DUAL_SOURCE_BLENDING,
                          "@blend_src");
        io->has_blend_src = true;
        io->blend_src = attribute_number(checker, attribute);
        if (io->blend_src > 1)
            checker_fail(checker, attribute->span, "@blend_src must be 0 or 1, not %u",
                         io->blend_src);
        break;
    case ATTRIBUTE_INVARIANT: io->is_invariant = true; break;
    default: break;
    }
}

IoAttributes io_resolve(Checker *checker, const Attribute *attributes, const Type *type) {
    IoAttributes io = {0};
    for (const Attribute *attribute = attributes; attribute; attribute = attribute->next)
        io_apply(checker, &io, attribute, type);
    for (const Attribute *attribute = attributes; attribute; attribute = attribute->next) {
        AttributeKind kind = attribute->kind;
        if (kind == ATTRIBUTE_BUILTIN && io.has_location)
            checker_fail(checker, attribute->span, "@builtin and @location cannot go together");
        if ((kind == ATTRIBUTE_INTERPOLATE || kind == ATTRIBUTE_BLEND_SRC) && !io.has_location)
            checker_fail(checker, attribute->span, "@%s needs @location beside it",
                         attribute_name(kind));
        if (kind == ATTRIBUTE_INVARIANT &&
            (!io.has_builtin || io.builtin != SHEAF_WGSL_BUILTIN_POSITION))
            checker_fail(checker, attribute->span, "@invariant needs @builtin(position) beside it");
    }
    return io;
}

// The locations that one struct, or the inputs of one entry point, have taken.
typedef struct {
    const void *owner;
    uint64_t low; // as bits; the rest are in a table
} Locations;

static void location_claim(Checker *checker, Locations *locations, uint32_t location, Span span) {
    bool is_taken;
    if (location < 64) {
        is_taken = locations->low >> location & 1;
        locations->low |= 1ULL << location;
    } else {
        is_taken = table_entry(checker, TABLE_LOCATION, locations->owner, location)->number++;
    }
    if (is_taken)
        checker_fail(checker, span, "@location(%u) is used twice; give '%s' a free one", location,
                     span_text(checker, span));
}

static void blend_sources_check(Checker *checker, const Type *type, Span span) {
    const Type *types[2] = {0};
    bool is_valid = true;
    for (const Member *member = type->members; member < type->members + type->count; member++) {
        if (!member->io.has_location) continue;
        is_valid &=
            member->io.has_blend_src && member->io.location == 0 && !types[member->io.blend_src];
        types[member->io.blend_src] = member->type;
    }
    if (!is_valid || types[0] != types[1])
        checker_fail(checker, span,
                     "a struct with @blend_src must have just two locations, of one type: "
                     "@location(0) @blend_src(0) and @location(0) @blend_src(1)");
}

void struct_io_check(Checker *checker, const Type *type) {
    Locations locations = {type, 0};
    for (const Member *member = type->members; member < type->members + type->count; member++) {
        if (member->io.has_blend_src) {
            blend_sources_check(checker, type, member->span);
            return;
        }
        if (member->io.has_location)
            location_claim(checker, &locations, member->io.location, member->span);
    }
}

// Function attributes

// Converts them all to i32 or all to u32.
static void sizes_resolve(Checker *checker, const Attribute *attribute, const Expression **sizes) {
    uint32_t scalars = SCALARS_CONCRETE_INTEGER;
    for (uint32_t i = 0; i < attribute->argument_count; i++) {
        Expression *size = attribute->arguments[i];
        value_resolve_by(checker, size, PHASE_OVERRIDE, "a size");
        scalars &=
            size->type->kind == TYPE_SCALAR ? wgsl_scalar_conversions[size->type->scalar] : 0;
        if (!scalars)
            checker_fail(checker, size->span, "@%s takes all i32 or all u32, but this is %s",
                         attribute_name(attribute->kind), type_text(checker, size->type));
    }
    for (uint32_t i = 0; i < attribute->argument_count; i++) {
        Expression *size = attribute->arguments[i];
        value_convert_scalar(checker, size, scalar_choose(scalars, PHASE_RUNTIME));
        if (size->phase == PHASE_CONST)
            size_check(checker, attribute->kind, size->span, size->value.integer);
        sizes[i] = size;
    }
}

void size_check(Checker *checker, AttributeKind kind, Span span, int64_t size) {
    if (size <= 0)
        checker_fail(checker, span, "@%s must be at least 1, not %" PRId64, attribute_name(kind),
                     size);
    if (kind == ATTRIBUTE_SUBGROUP_SIZE && size & (size - 1))
        checker_fail(checker, span, "@subgroup_size must be a power of two, not %" PRId64, size);
}

static void stage_resolve(Checker *checker, Function *function) {
    const Declaration *declaration = &function->declaration;
    for (const Attribute *attribute = declaration->attributes; attribute;
         attribute = attribute->next) {
        if (attribute->kind < ATTRIBUTE_VERTEX || attribute->kind > ATTRIBUTE_COMPUTE) continue;
        if (function->stage)
            checker_fail(checker, attribute->span, "an entry point belongs to one stage only");
        function->stage = 1U << (attribute->kind - ATTRIBUTE_VERTEX);
    }
    for (const Attribute *attribute = declaration->attributes; attribute;
         attribute = attribute->next) {
        bool is_subgroup = attribute->kind == ATTRIBUTE_SUBGROUP_SIZE;
        if (attribute->kind != ATTRIBUTE_WORKGROUP_SIZE && !is_subgroup) continue;
        if (function->stage != COMPUTE)
            checker_fail(checker, attribute->span, "@%s needs @compute beside it",
                         attribute_name(attribute->kind));
        if (is_subgroup)
            extension_require(checker, attribute->span, SHEAF_WGSL_EXTENSION_SUBGROUP_SIZE_CONTROL,
                              "@subgroup_size");
        sizes_resolve(checker, attribute,
                      is_subgroup ? &function->facts->subgroup_size
                                  : function->facts->workgroup_size);
    }
    if (function->stage == COMPUTE && !function->facts->workgroup_size[0])
        checker_fail(checker, declaration->span, "a compute entry point needs @workgroup_size");
}

void entry_attributes_resolve(Checker *checker, Function *function) {
    FunctionFacts *facts = function->facts;
    stage_resolve(checker, function);
    const Attribute *misplaced = facts->return_attributes;
    if (function->stage)
        facts->parameter_io = arena_new(checker->scratch, IoAttributes, function->parameter_count);
    for (uint32_t i = function->parameter_count; i--;) {
        const Declaration *parameter = function->parameters[i];
        if (parameter->attributes) misplaced = parameter->attributes;
        if (function->stage)
            facts->parameter_io[i] = io_resolve(checker, parameter->attributes, parameter->type);
    }
    if (function->stage)
        facts->return_io =
            io_resolve(checker, facts->return_attributes, function->declaration.type);
    else if (misplaced)
        checker_fail(checker, misplaced->span,
                     "@%s is only for entry points; add @vertex, @fragment or @compute",
                     attribute_name(misplaced->kind));
}

// Inputs and outputs

typedef struct {
    WGPUShaderStage stage;
    bool is_output;
    uint32_t builtins;
    Locations locations;
    StageVariableList *variables;
} Interface;

static void stage_variable_add(Checker *checker, Interface *interface, StageVariable variable) {
    const IoAttributes *io = &variable.io;
    WGPUShaderStage stage = interface->stage;
    const char *direction = interface->is_output ? "output" : "input";
    if (io->has_builtin) {
        const BuiltinValue *value = &builtin_values[io->builtin];
        if (!((interface->is_output ? value->output_stages : value->input_stages) & stage))
            checker_fail(checker, variable.span, "%s is not an %s of %s shaders",
                         builtin_value_name(io->builtin), direction, stage_name(stage));
        if (interface->builtins >> io->builtin & 1)
            checker_fail(checker, variable.span, "%s is an %s twice",
                         builtin_value_name(io->builtin), direction);
        interface->builtins |= 1U << io->builtin;
    } else if (stage == COMPUTE) {
        checker_fail(checker, variable.span,
                     "a compute entry point has only built-in inputs; pass data in a buffer");
    } else if (!io->has_location) {
        checker_fail(checker, variable.span, "this %s needs @location or @builtin%s", direction,
                     variable.type->kind == TYPE_STRUCT ? ", and cannot be a nested struct" : "");
    } else if (!io->has_blend_src) {
        location_claim(checker, &interface->locations, io->location, variable.span);
    } else if (stage != FRAGMENT || !interface->is_output) {
        checker_fail(checker, variable.span,
                     "@blend_src is only for the outputs of fragment shaders");
    }
    bool is_interpolated = io->has_location && interface->is_output == (stage == VERTEX);
    if (is_interpolated && scalar_is_integer(variable.type->scalar) &&
        io->interpolation_type != SHEAF_WGSL_INTERPOLATE_FLAT)
        checker_fail(checker, variable.span,
                     "integers cannot be interpolated; add @interpolate(flat)");
    array_push_in(checker->arena, interface->variables, variable);
}

static void interface_add(Checker *checker, Interface *interface, StageVariable whole) {
    const Type *type = whole.type;
    if (type->kind != TYPE_STRUCT) {
        stage_variable_add(checker, interface, whole);
        return;
    }
    checker_spend(checker, whole.span, type->count * (sizeof whole / sizeof(Value)));
    (void)array_reserve_in(checker->arena, interface->variables, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        const Member *member = &type->members[i];
        stage_variable_add(checker, interface,
                           (StageVariable){member->type, whole.parameter, (int32_t)i, member->io,
                                           member->name, member->span});
    }
}

static void interfaces_check(Checker *checker, EntryPoint *entry) {
    const Function *function = entry->function;
    const Declaration *declaration = &function->declaration;
    Interface inputs = {
        .stage = function->stage, .locations.owner = function, .variables = &entry->inputs};
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const Declaration *parameter = function->parameters[i];
        interface_add(checker, &inputs,
                      (StageVariable){parameter->type, i, NO_MEMBER,
                                      function->facts->parameter_io[i], parameter->name,
                                      parameter->span});
    }
    Interface outputs = {.stage = function->stage,
                         .is_output = true,
                         .locations.owner = function->facts,
                         .variables = &entry->outputs};
    if (declaration->type)
        interface_add(checker, &outputs,
                      (StageVariable){declaration->type, 0, NO_MEMBER, function->facts->return_io,
                                      NULL, declaration->type_specifier->span});
    if (function->stage == VERTEX && !(outputs.builtins >> SHEAF_WGSL_BUILTIN_POSITION & 1))
        checker_fail(checker, declaration->span,
                     "a vertex entry point must return @builtin(position)");
}

// Static use

COLD static void entry_note(Checker *checker, const Function *function) {
    checker_note(checker, function->declaration.span, "the entry point '%s' uses it",
                 name_text(checker, function->declaration.name));
}

static void resource_check(Checker *checker, const Function *function,
                           const Declaration *declaration) {
    const Global *global = global_of(declaration);
    uint8_t access =
        declaration->space == SPACE_HANDLE ? declaration->type->access : declaration->access;
    if (function->stage == VERTEX && access & ACCESS_MODE_WRITE) {
        entry_note(checker, function);
        checker_fail(
            checker, declaration->span,
            "vertex shaders cannot use '%s', which is writable; give it the access mode 'read'",
            name_text(checker, declaration->name));
    }
    // Most bindings belong to one variable, and those need no second look-up.
    if (!global->shares_binding) return;
    TableValue *entry = table_entry(checker, TABLE_BINDING, function,
                                    (uint64_t)global->group << 32 | global->binding);
    const Declaration *other = entry->pointer;
    if (other) {
        checker_note(checker, other->span, "'%s' is declared here",
                     name_text(checker, other->name));
        checker_fail(checker, declaration->span,
                     "'%s' and '%s' are both at @group(%u) @binding(%u), and the entry point '%s' "
                     "uses both; give each its own",
                     name_text(checker, other->name), name_text(checker, declaration->name),
                     global->group, global->binding,
                     name_text(checker, function->declaration.name));
    }
    entry->pointer = declaration;
}

static int declaration_compare(const void *left, const void *right) {
    const Declaration *first = *(const Declaration *const *)left,
                      *second = *(const Declaration *const *)right;
    int by_kind = declaration_is_resource(second) - declaration_is_resource(first);
    return by_kind ? by_kind : (first->index > second->index) - (first->index < second->index);
}

static void variables_check(Checker *checker, EntryPoint *entry) {
    const Function *function = entry->function;
    const Declaration *immediate = NULL;
    if (entry->variables.count > 1)
        qsort((void *)entry->variables.items, entry->variables.count, sizeof(Declaration *),
              declaration_compare);
    array_for_each (variable, &entry->variables) {
        const Declaration *declaration = *variable;
        if (declaration_is_resource(declaration)) resource_check(checker, function, declaration);
        if (declaration->space == SPACE_WORKGROUP && function->stage != COMPUTE) {
            entry_note(checker, function);
            checker_fail(checker, declaration->span,
                         "only compute shaders can use the workgroup variable '%s'",
                         name_text(checker, declaration->name));
        }
        if (declaration->space != SPACE_IMMEDIATE) continue;
        if (immediate) {
            entry_note(checker, function);
            checker_fail(checker, declaration->span,
                         "an entry point can use only one immediate variable; put '%s' and '%s' in "
                         "one struct",
                         name_text(checker, immediate->name),
                         name_text(checker, declaration->name));
        }
        immediate = declaration;
    }
}

EntryPoint entry_point_check(Checker *checker, const Function *function) {
    const FunctionFacts *facts = function->facts;
    EntryPoint entry = {.function = function,
                        .workgroup_size = {facts->workgroup_size[0], facts->workgroup_size[1],
                                           facts->workgroup_size[2]},
                        .subgroup_size = facts->subgroup_size};
    interfaces_check(checker, &entry);
    DeclarationList reached = declaration_reach(checker, &function->declaration);
    array_for_each (item, &reached) {
        const Declaration *declaration = *item;
        if (declaration->kind == DECLARATION_VAR)
            array_push_in(checker->arena, &entry.variables, declaration);
        if (declaration->kind == DECLARATION_OVERRIDE)
            array_push_in(checker->arena, &entry.overrides, declaration);
        if (declaration->kind != DECLARATION_FUNCTION) continue;
        array_push_in(checker->arena, &entry.functions, function_of(declaration));
        const StageUse *use =
            &function_of(declaration)->facts->forbidden[__builtin_ctzll(function->stage)];
        if (use->what) {
            entry_note(checker, function);
            checker_fail(checker, use->span, "%s cannot be used in a %s shader", use->what,
                         stage_name(function->stage));
        }
    }
    variables_check(checker, &entry);
    return entry;
}
