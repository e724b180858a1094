// WGSL's types and constants as SPIR-V ids, each declared at its first use.
#include "spirv/emitter.h"

#include <string.h>

// Types

uint32_t type_length(const Emitter *emitter, const Type *type) {
    if (!type->count_expression) return type->count;
    return (uint32_t)specialization_value(&emitter->specialization, type->count_expression).integer;
}

static Id scalar_type_emit(Builder *builder, Scalar scalar) {
    switch (scalar) {
    case SCALAR_BOOL: return builder_intern(builder, SpvOpTypeBool, 0, NULL, 0);
    case SCALAR_F32: return builder_type(builder, SpvOpTypeFloat, 32);
    case SCALAR_F16:
        builder_require(builder, SpvCapabilityFloat16);
        return builder_type(builder, SpvOpTypeFloat, 16);
    default: return builder_type(builder, SpvOpTypeInt, 32, false);
    }
}

// Not interned, because its decorations are part of its identity.
static Id array_type_emit(Emitter *emitter, const Type *type, Id element) {
    uint32_t length = type_length(emitter, type);
    if (!length)
        return builder_declare(&emitter->builder, SpvOpTypeRuntimeArray, 0, WORDS(element));
    return builder_declare(&emitter->builder, SpvOpTypeArray, 0,
                           WORDS(element, constant_u32(emitter, length)));
}

static Id plain_type_emit(Emitter *emitter, const Type *type) {
    Builder *builder = &emitter->builder;
    switch (type->kind) {
    case TYPE_VECTOR:
    case TYPE_MATRIX:
        return builder_type(builder, type->kind == TYPE_VECTOR ? SpvOpTypeVector : SpvOpTypeMatrix,
                            type_emit(emitter, type->element), type->count);
    case TYPE_ARRAY: return array_type_emit(emitter, type, type_emit(emitter, type->element));
    case TYPE_STRUCT: {
        Id *members = arena_new(emitter->arena, Id, type->count);
        for (uint32_t i = 0; i < type->count; i++)
            members[i] = type_emit(emitter, type->members[i].type);
        return builder_declare(builder, SpvOpTypeStruct, 0, members, type->count);
    }
    case TYPE_SAMPLER: return builder_intern(builder, SpvOpTypeSampler, 0, NULL, 0);
    case TYPE_TEXTURE: return texture_type_emit(emitter, type);
    default: return scalar_type_emit(builder, type->scalar);
    }
}

Id type_emit_first(Emitter *emitter, const Type *type) {
    return emitter->types[type->id].plain = plain_type_emit(emitter, type);
}

Id type_emit_signed(Emitter *emitter, const Type *type) {
    if (type->scalar != SCALAR_I32) return type_emit(emitter, type);
    Id scalar = builder_type(&emitter->builder, SpvOpTypeInt, 32, true);
    if (type->kind != TYPE_VECTOR) return scalar;
    return builder_type(&emitter->builder, SpvOpTypeVector, scalar, type->count);
}

void member_emit_layout(Emitter *emitter, Id structure, uint32_t member, const Type *type,
                        uint32_t offset) {
    Builder *builder = &emitter->builder;
    builder_decorate_member(builder, structure, member, SpvDecorationOffset, offset);
    while (type->kind == TYPE_ARRAY) type = type->element;
    if (type->kind != TYPE_MATRIX) return;
    builder_decorate_member(builder, structure, member, SpvDecorationColMajor);
    builder_decorate_member(builder, structure, member, SpvDecorationMatrixStride, type->stride);
}

static void struct_emit_laid_out(Emitter *emitter, const Type *type, TypeIds *ids) {
    Id *members = arena_new(emitter->arena, Id, type->count);
    uint64_t used_size = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        const TypeIds *member = type_emit_laid_out(emitter, type->members[i].type);
        members[i] = member->laid_out;
        ids->has_padding |= member->has_padding;
        ids->has_f16 |= member->has_f16;
        used_size += type->members[i].type->size;
    }
    ids->has_padding |= used_size != type->size;
    ids->laid_out = builder_declare(&emitter->builder, SpvOpTypeStruct, 0, members, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        member_emit_layout(emitter, ids->laid_out, i, type->members[i].type,
                           type->members[i].offset);
    // Vulkan allows a runtime-sized array only in the block itself, so this one is never wrapped.
    if (type->flags & TYPE_IS_RUNTIME_SIZED)
        builder_decorate(&emitter->builder, ids->laid_out, SpvDecorationBlock);
}

const TypeIds *type_emit_laid_out(Emitter *emitter, const Type *type) {
    TypeIds *ids = &emitter->types[type->id];
    if (ids->laid_out) return ids;
    if (type->kind == TYPE_STRUCT) {
        struct_emit_laid_out(emitter, type, ids);
    } else if (type->kind == TYPE_ARRAY) {
        const TypeIds *element = type_emit_laid_out(emitter, type->element);
        ids->laid_out = array_type_emit(emitter, type, element->laid_out);
        ids->has_padding = element->has_padding || type->stride != type->element->size;
        ids->has_f16 = element->has_f16;
        builder_decorate(&emitter->builder, ids->laid_out, SpvDecorationArrayStride, type->stride);
    } else {
        ids->laid_out = type_emit(emitter, type);
        ids->has_padding = type->kind == TYPE_MATRIX && type->stride != type->element->size;
        ids->has_f16 = type->scalar == SCALAR_F16;
    }
    return ids;
}

// Constants

Id constant_u32(Emitter *emitter, uint32_t number) {
    bool is_small = number < COUNT_OF(emitter->small_numbers);
    if (is_small && emitter->small_numbers[number]) return emitter->small_numbers[number];
    Id type = type_emit(emitter, type_scalar(SCALAR_U32));
    Id id = builder_intern(&emitter->builder, SpvOpConstant, type, WORDS(number));
    if (is_small) emitter->small_numbers[number] = id;
    return id;
}

static Id scalar_constant_emit(Emitter *emitter, const Type *type, Value value) {
    if (scalar_is_integer(type->scalar)) return constant_u32(emitter, (uint32_t)value.integer);
    Id type_id = type_emit(emitter, type);
    if (type->scalar == SCALAR_BOOL)
        return builder_intern(&emitter->builder,
                              value.integer ? SpvOpConstantTrue : SpvOpConstantFalse, type_id, NULL,
                              0);
    uint32_t bits;
    if (type->scalar == SCALAR_F16)
        bits = f16_encode(value.real);
    else
        memcpy(&bits, &(float){(float)value.real}, sizeof bits);
    return builder_intern(&emitter->builder, SpvOpConstant, type_id, WORDS(bits));
}

static Id composite_constant_emit(Emitter *emitter, const Type *type, Value value, Id *parts) {
    for (uint32_t i = 0; i < type->count; i++)
        parts[i] = constant_emit(emitter, type_part(type, i), value.parts[i]);
    return builder_intern(&emitter->builder, SpvOpConstantComposite, type_emit(emitter, type),
                          parts, type->count);
}

typedef struct {
    const Type *type;
    const Value *parts;
    Id id;
} Composite;

static bool composite_matches(const void *value, const void *key) {
    const Composite *a = value, *b = key;
    return a->type == b->type && a->parts == b->parts;
}

Id constant_emit(Emitter *emitter, const Type *type, Value value) {
    if (type->kind == TYPE_SCALAR) return scalar_constant_emit(emitter, type, value);
    if (!value.parts)
        return builder_intern(&emitter->builder, SpvOpConstantNull, type_emit(emitter, type), NULL,
                              0);
    if (!type_is_aggregate(type)) return composite_constant_emit(emitter, type, value, (Id[4]){0});

    // Values share their parts, so only remembering them keeps the walk linear.
    Composite key = {.type = type, .parts = value.parts};
    uint64_t hash = hash_bytes(&key, offsetof(Composite, id));
    const Composite *found = map_find(&emitter->composites, hash, composite_matches, &key);
    if (found) return found->id;
    emitter_charge(emitter, type->count);
    key.id =
        composite_constant_emit(emitter, type, value, arena_new(emitter->arena, Id, type->count));
    map_insert(&emitter->composites, hash, arena_copy(emitter->arena, &key, sizeof key));
    return key.id;
}

Id constant_splat(Emitter *emitter, const Type *type, double number) {
    Value value = scalar_is_float(type->scalar) ? (Value){.real = number}
                                                : (Value){.integer = (int64_t)number};
    if (type->kind == TYPE_SCALAR) return scalar_constant_emit(emitter, type, value);
    return constant_emit(emitter, type, (Value){.parts = (Value[]){value, value, value, value}});
}
