// Variables, and robust access to them: forming places, loading and storing.
#include "spirv/emitter.h"

static const SpvStorageClass storage_classes[] = {
    [SPACE_FUNCTION] = SpvStorageClassFunction,
    [SPACE_PRIVATE] = SpvStorageClassPrivate,
    [SPACE_WORKGROUP] = SpvStorageClassWorkgroup,
    [SPACE_UNIFORM] = SpvStorageClassUniform,
    [SPACE_STORAGE] = SpvStorageClassStorageBuffer,
    [SPACE_IMMEDIATE] = SpvStorageClassPushConstant,
    [SPACE_HANDLE] = SpvStorageClassUniformConstant,
};

static const SpvCapability f16_capabilities[] = {
    [SPACE_UNIFORM] = SpvCapabilityUniformAndStorageBuffer16BitAccess,
    [SPACE_STORAGE] = SpvCapabilityStorageBuffer16BitAccess,
    [SPACE_IMMEDIATE] = SpvCapabilityStoragePushConstant16,
};

// Places

static Place *place_new_root(Emitter *emitter, AddressSpace space, Id variable, const Type *type) {
    Place *place = arena_allocate(emitter->arena, sizeof *place);
    *place = (Place){.root = place, .type = type, .id = variable, .space = space};
    return place;
}

static Place *place_new_part(Emitter *emitter, Place *parent, const Type *type, Id index,
                             int32_t member) {
    Place *place = arena_allocate(emitter->arena, sizeof *place);
    *place = (Place){.parent = parent,
                     .root = parent->root,
                     .type = type,
                     .id = index,
                     .member = member,
                     .space = parent->space};
    return place;
}

static Place *place_new_member(Emitter *emitter, Place *parent, const Type *type, uint32_t index) {
    return place_new_part(emitter, parent, type, constant_u32(emitter, index), (int32_t)index);
}

Place *place_from_variable(Emitter *emitter, Id variable, const Type *type) {
    return place_new_root(emitter, SPACE_FUNCTION, variable, type);
}

Place *place_new_local(Emitter *emitter, const Type *type) {
    Id variable =
        builder_variable(&emitter->builder, SpvStorageClassFunction, type_emit(emitter, type), 0);
    return place_from_variable(emitter, variable, type);
}

// Whether its type differs from that of the values it holds.
static bool place_is_laid_out(const Place *place) {
    return type_is_aggregate(place->type) &&
           (place->space == SPACE_UNIFORM || place->space == SPACE_STORAGE ||
            place->space == SPACE_IMMEDIATE);
}

static Id place_type_emit(Emitter *emitter, const Place *place) {
    return place_is_laid_out(place) ? type_emit_laid_out(emitter, place->type)->laid_out
                                    : type_emit(emitter, place->type);
}

Id place_pointer(Emitter *emitter, const Place *place) {
    if (!place->parent) return place->id;
    // Besides the type's levels: the variable, its block, a column and a component.
    Id chain[WGSL_MAX_TYPE_DEPTH + 4], *end = chain + COUNT_OF(chain), *start = end;
    for (const Place *step = place; step; step = step->parent) *--start = step->id;
    Id type = builder_pointer_type(&emitter->builder, storage_classes[place->space],
                                   place_type_emit(emitter, place));
    return builder_value(&emitter->builder, SpvOpAccessChain, type, start, (size_t)(end - start));
}

Id place_load(Emitter *emitter, const Place *place) {
    emitter_charge_type(emitter, place->type);
    Id pointer = place_pointer(emitter, place);
    Id value = builder_value(&emitter->builder, SpvOpLoad, place_type_emit(emitter, place),
                             WORDS(pointer));
    return place_is_laid_out(place) ? emit(emitter, SpvOpCopyLogical, place->type, value) : value;
}

void place_note_write(Emitter *emitter, const Place *place) {
    place->root->previous_write = place->root->last_write;
    place->root->last_write = emitter->builder.body.count;
}

// One store of the whole might overwrite its padding.
static void place_store_parts(Emitter *emitter, Place *place, Id value) {
    for (uint32_t i = 0; i < place->type->count; i++) {
        const Type *type = type_part(place->type, i);
        Id part = emit(emitter, SpvOpCompositeExtract, type, value, i);
        place_store(emitter, place_new_member(emitter, place, type, i), part);
        emitter_charge(emitter, 0);
    }
}

void place_store(Emitter *emitter, Place *place, Id value) {
    if (place->space == SPACE_STORAGE && type_emit_laid_out(emitter, place->type)->has_padding) {
        place_store_parts(emitter, place, value);
        return;
    }
    emitter_charge_type(emitter, place->type);
    if (place_is_laid_out(place))
        value = builder_value(&emitter->builder, SpvOpCopyLogical, place_type_emit(emitter, place),
                              WORDS(value));
    emit_effect(emitter, SpvOpStore, place_pointer(emitter, place), value);
    place_note_write(emitter, place);
}

Id place_array_length(Emitter *emitter, const Place *array) {
    return emit(emitter, SpvOpArrayLength, type_scalar(SCALAR_U32), array->root->id,
                (uint32_t)array->member);
}

// Indices are unsigned, so one bound also catches the negative ones.
Id index_emit(Emitter *emitter, const Expression *index, const Type *type) {
    uint32_t last = type_length(emitter, type) - 1;
    Value known;
    if (expression_is_known(emitter, index, &known))
        return constant_u32(emitter, MIN((uint32_t)known.integer, last));
    Id value = expression_emit(emitter, index);
    value = emit_glsl(emitter, GLSLstd450UMin, index->type, value, constant_u32(emitter, last));
    if (index->kind == EXPRESSION_VARIABLE && index->space == SPACE_FUNCTION)
        array_push_in(emitter->arena, &emitter->clamps,
                      (Clamp){emitter->locals[index->declaration->index].place, last,
                              emitter->builder.body.count - 1});
    return value;
}

// Binding sizes are validated, so the array has at least one element.
static Id runtime_index_emit(Emitter *emitter, const Expression *index, const Place *array) {
    Id value = expression_emit(emitter, index);
    if (emitter->options->has_robust_buffer_access2) return value;
    Id length = place_array_length(emitter, array);
    Id last = emit(emitter, SpvOpISub, index->type, length, constant_u32(emitter, 1));
    return emit_glsl(emitter, GLSLstd450UMin, index->type, value, last);
}

// A read-only variable for each distinct constant, which drivers turn into a table.
static Place *constant_spill(Emitter *emitter, const Type *type, Value value) {
    Builder *builder = &emitter->builder;
    Id initializer = constant_emit(emitter, type, value);
    Id pointer = builder_pointer_type(builder, SpvStorageClassPrivate, type_emit(emitter, type));
    Id last_id = builder->last_id;
    Id variable =
        builder_intern(builder, SpvOpVariable, pointer, WORDS(SpvStorageClassPrivate, initializer));
    if (variable > last_id) {
        emitter_charge_type(emitter, type);
        array_push_in(emitter->arena, &builder->interface, variable);
        builder_decorate(builder, variable, SpvDecorationNonWritable);
    }
    return place_new_root(emitter, SPACE_PRIVATE, variable, type);
}

// SPIR-V can index arrays and matrices at run time only in memory.
static Place *value_spill(Emitter *emitter, const Expression *expression) {
    Value known;
    if (expression_is_known(emitter, expression, &known))
        return constant_spill(emitter, expression->type, known);
    if (expression->kind != EXPRESSION_VARIABLE) {
        Id value = expression_emit(emitter, expression);
        Place *place = place_new_local(emitter, expression->type);
        place_store(emitter, place, value);
        return place;
    }
    // A named value is copied once, where it is defined, and not in each loop that reads it.
    Local *local = &emitter->locals[expression->declaration->index];
    if (!local->place) {
        emitter_charge_type(emitter, expression->type);
        local->place = place_new_local(emitter, expression->type);
        builder_store_late(&emitter->builder, local->position, local->place->id, local->value);
    }
    return local->place;
}

static Place *place_evaluate(Emitter *emitter, const Expression *expression) {
    if (expression->phase != PHASE_RUNTIME) return value_spill(emitter, expression);
    switch (expression->kind) {
    case EXPRESSION_VARIABLE: {
        const Declaration *declaration = expression->declaration;
        if (declaration->is_global) return emitter->globals[declaration->index];
        if (declaration->kind == DECLARATION_VAR || type_is_place(declaration->type))
            return emitter->locals[declaration->index].place;
        return value_spill(emitter, expression);
    }
    case EXPRESSION_ADDRESS_OF:
    case EXPRESSION_INDIRECTION:
        // This makes no code, but it takes time in each copy of a function.
        emitter_charge(emitter, 1);
        return place_emit(emitter, expression->unary.operand);
    case EXPRESSION_MEMBER: {
        Place *base = place_emit(emitter, expression->member.base);
        return place_new_member(emitter, base, expression->type, expression->member.index);
    }
    case EXPRESSION_INDEX: {
        Place *base = place_emit(emitter, expression->index.base);
        Id index = base->type->flags & TYPE_IS_RUNTIME_SIZED
                       ? runtime_index_emit(emitter, expression->index.index, base)
                       : index_emit(emitter, expression->index.index, base->type);
        return place_new_part(emitter, base, expression->type, index, NO_MEMBER);
    }
    default: return value_spill(emitter, expression);
    }
}

Place *place_emit(Emitter *emitter, const Expression *expression) {
    emitter->nesting++;
    Place *place = place_evaluate(emitter, expression);
    emitter->nesting--;
    return place;
}

// Module-scope variables

static Place *root_emit(Emitter *emitter, AddressSpace space, const Type *type, Id type_id,
                        Id initializer) {
    Id variable = builder_variable(&emitter->builder, storage_classes[space], type_id, initializer);
    return place_new_root(emitter, space, variable, type);
}

static Id buffer_type_emit(Emitter *emitter, AddressSpace space, const Type *type) {
    const TypeIds *ids = type_emit_laid_out(emitter, type);
    if (ids->has_f16) builder_require(&emitter->builder, f16_capabilities[space]);
    return ids->laid_out;
}

typedef struct {
    const Type *type;
    uint32_t offset;
    Place **place; // receives the member's place
} BlockMember;

// Declares a variable whose type is a block of one or two members.
static void block_emit(Emitter *emitter, AddressSpace space, const BlockMember *members,
                       uint32_t count) {
    Id types[2] = {0};
    for (uint32_t i = 0; i < count; i++)
        types[i] = buffer_type_emit(emitter, space, members[i].type);
    Id block = builder_declare(&emitter->builder, SpvOpTypeStruct, 0, types, count);
    builder_decorate(&emitter->builder, block, SpvDecorationBlock);
    Place *root = root_emit(emitter, space, NULL, block, 0);
    for (uint32_t i = 0; i < count; i++) {
        member_emit_layout(emitter, block, i, members[i].type, members[i].offset);
        *members[i].place = place_new_member(emitter, root, members[i].type, i);
    }
}

// How a storage buffer or storage texture may be accessed; zero for any other variable.
static AccessMode storage_access(const Declaration *variable) {
    if (variable->space == SPACE_STORAGE) return variable->access;
    const Type *type = variable->type;
    return type->kind == TYPE_TEXTURE && type->texture == TEXTURE_STORAGE ? type->access : 0;
}

static Place *resource_emit(Emitter *emitter, const Declaration *variable, uint32_t index) {
    const Type *type = variable->type;
    AddressSpace space = variable->space;
    Place *place = NULL;
    if (space == SPACE_HANDLE)
        place = root_emit(emitter, space, type, type_emit(emitter, type), 0);
    else if (type->kind == TYPE_STRUCT && type->flags & TYPE_IS_RUNTIME_SIZED)
        place = root_emit(emitter, space, type, buffer_type_emit(emitter, space, type), 0);
    else
        block_emit(emitter, space, &(BlockMember){.type = type, .place = &place}, 1);

    Builder *builder = &emitter->builder;
    Id id = place->root->id;
    const uint32_t *numbers = emitter->options->binding_numbers;
    builder_decorate(builder, id, SpvDecorationDescriptorSet, global_of(variable)->group);
    builder_decorate(builder, id, SpvDecorationBinding,
                     numbers ? numbers[index] : global_of(variable)->binding);
    AccessMode access = storage_access(variable);
    if (access == ACCESS_MODE_READ) builder_decorate(builder, id, SpvDecorationNonWritable);
    if (access == ACCESS_MODE_WRITE) builder_decorate(builder, id, SpvDecorationNonReadable);
    return place;
}

// A private or workgroup variable, which starts as zero unless it has an initializer.
static Place *initialized_variable_emit(Emitter *emitter, const Declaration *variable) {
    const Type *type = variable->type;
    Id type_id = type_emit(emitter, type), initializer;
    if (variable->space == SPACE_PRIVATE) emitter_charge_type(emitter, type);
    if (variable->initializer)
        initializer = constant_emit(
            emitter, type, specialization_value(&emitter->specialization, variable->initializer));
    else
        initializer = builder_intern(&emitter->builder, SpvOpConstantNull, type_id, NULL, 0);
    return root_emit(emitter, variable->space, type, type_id, initializer);
}

// An entry point has at most one block of push constants, so its two uses share it.
static void push_constants_emit(Emitter *emitter, const Declaration *immediate) {
    BlockMember members[2];
    uint32_t count = 0;
    if (immediate) {
        if (immediate->type->size > SHEAF_SPIRV_IMMEDIATE_SIZE)
            emitter_exceed(emitter, "uses more than 64 bytes of immediate data. Move some of it to "
                                    "a uniform buffer");
        members[count++] = (BlockMember){immediate->type, 0, &emitter->globals[immediate->index]};
    }
    const sheaf_spirv_options *options = emitter->options;
    if (options->clamps_frag_depth &&
        options->entry_point->outputs.builtins & 1u << SHEAF_WGSL_BUILTIN_FRAG_DEPTH)
        members[count++] = (BlockMember){type_vector(SCALAR_F32, 2), SHEAF_SPIRV_DEPTH_RANGE_OFFSET,
                                         &emitter->depth_range};
    if (count) block_emit(emitter, SPACE_IMMEDIATE, members, count);
}

void globals_emit(Emitter *emitter) {
    const DeclarationList *variables = &emitter->entry_point->variables;
    const Declaration *immediate = NULL;
    for (uint32_t i = 0; i < variables->count; i++) {
        const Declaration *variable = variables->items[i];
        if (variable->space == SPACE_IMMEDIATE)
            immediate = variable;
        else if (variable->space == SPACE_PRIVATE || variable->space == SPACE_WORKGROUP)
            emitter->globals[variable->index] = initialized_variable_emit(emitter, variable);
        else
            emitter->globals[variable->index] = resource_emit(emitter, variable, i);
    }
    push_constants_emit(emitter, immediate);
}

// Coherent access bypasses caches. Only a barrier lets one invocation rely on another's plain
// writes, so shaders without one do not pay for it.
void globals_decorate_coherent(Emitter *emitter) {
    array_for_each (item, &emitter->entry_point->variables) {
        const Declaration *variable = *item;
        bool has_barrier = variable->space == SPACE_STORAGE ? emitter->has_storage_barrier
                                                            : emitter->has_texture_barrier;
        if (has_barrier && storage_access(variable) & ACCESS_MODE_WRITE)
            builder_decorate(&emitter->builder, emitter->globals[variable->index]->root->id,
                             SpvDecorationCoherent);
    }
}
