// Overload resolution. The overloads of one function differ in their shapes, never only in their
// scalars, so the first that fits is the one, and conversion rank only has to choose its S.
#include "wgsl/overloads.h"

#include "wgsl/checker.h"

#include <stdio.h>
#include <string.h>

// What the arguments so far allow.
typedef struct {
    uint32_t scalars; // for S
    uint32_t count;   // N, or zero
    const Type *texture;
} Binding;

static bool texture_is_cube(const Type *texture) {
    return texture->dimension == WGPUTextureViewDimension_Cube ||
           texture->dimension == WGPUTextureViewDimension_CubeArray;
}

static uint32_t texture_coordinate_count(const Type *texture) {
    if (texture->dimension == WGPUTextureViewDimension_1D) return 1;
    return texture->dimension == WGPUTextureViewDimension_3D || texture_is_cube(texture) ? 3 : 2;
}

static bool texture_fits(const Type *type, uint32_t textures) {
    if (type->kind != TYPE_TEXTURE) return false;
    uint32_t needed = textures >> TEXTURES_ACCESS_SHIFT;
    switch (type->texture) {
    case TEXTURE_SAMPLED: return textures >> (8 * TEXTURE_GROUP_SAMPLED + type->dimension) & 1;
    case TEXTURE_DEPTH: return textures >> (8 * TEXTURE_GROUP_DEPTH + type->dimension) & 1;
    case TEXTURE_STORAGE:
        return textures >> (8 * TEXTURE_GROUP_STORAGE + type->dimension) & 1 &&
               (type->access & needed) == needed;
    case TEXTURE_EXTERNAL: return textures & TEXTURES_EXTERNAL;
    default: return textures & TEXTURES_MULTISAMPLED;
    }
}

typedef struct {
    uint8_t scalars, count; // a count of zero depends on the binding
} FixedPattern;

static const FixedPattern fixed_patterns[PATTERN_COUNT] = {
    [PATTERN_BOOL] = {SCALARS_BOOL, 1},
    [PATTERN_BOOLS] = {SCALARS_BOOL, 0},
    [PATTERN_I32] = {SCALARS_I32, 1},
    [PATTERN_U32] = {SCALARS_U32, 1},
    [PATTERN_F32] = {SCALARS_F32, 1},
    [PATTERN_VEC2F] = {SCALARS_F32, 2},
    [PATTERN_VEC4F] = {SCALARS_F32, 4},
    [PATTERN_VEC4I] = {SCALARS_I32, 4},
    [PATTERN_VEC4U] = {SCALARS_U32, 4},
    [PATTERN_EXPONENT] = {SCALARS_I32 | 1 << SCALAR_ABSTRACT_INT, 0},
    [PATTERN_INTEGER] = {SCALARS_CONCRETE_INTEGER, 1},
    [PATTERN_TEXEL_COORDS] = {SCALARS_CONCRETE_INTEGER, 0},
    [PATTERN_COORDS] = {SCALARS_F32, 0},
    [PATTERN_OFFSET] = {SCALARS_I32, 0},
};

static bool fixed_pattern_fits(Pattern pattern, const Type *type, const Binding *binding) {
    const Type *texture = binding->texture;
    uint32_t count = fixed_patterns[pattern].count;
    if (!count) count = texture ? texture_coordinate_count(texture) : binding->count;
    if (pattern == PATTERN_OFFSET && (count == 1 || !texture || texture_is_cube(texture)))
        return false;
    return type->kind <= TYPE_VECTOR && type->count == count &&
           wgsl_scalar_conversions[type->scalar] & fixed_patterns[pattern].scalars;
}

static bool shape_fits(Pattern pattern, const Type *type) {
    switch (pattern) {
    case PATTERN_SCALAR: return type->kind == TYPE_SCALAR;
    case PATTERN_ANY_SIZE: return type->kind <= TYPE_VECTOR;
    case PATTERN_VECTOR: return type->kind == TYPE_VECTOR;
    case PATTERN_MATRIX: return type->kind == TYPE_MATRIX;
    case PATTERN_SQUARE_MATRIX:
        return type->kind == TYPE_MATRIX && type->count == type->element->count;
    default: return type->kind == TYPE_VECTOR && type->count == 2U + pattern - PATTERN_VECTOR2;
    }
}

static bool pattern_fits(const Overload *overload, Pattern pattern, const Type *type,
                         Binding *binding) {
    if (pattern == PATTERN_NONE) return false;
    if (pattern <= PATTERN_SQUARE_MATRIX) {
        if (!shape_fits(pattern, type)) return false;
        binding->scalars &= wgsl_scalar_conversions[type->scalar];
        if (pattern == PATTERN_SCALAR) return true;
        if (!binding->count) binding->count = type->count;
        return binding->count == type->count;
    }
    if (pattern <= PATTERN_OFFSET) return fixed_pattern_fits(pattern, type, binding);
    if (pattern == PATTERN_TEXTURE) {
        binding->texture = type;
        binding->scalars &= 1U << type->scalar;
        return texture_fits(type, overload->textures);
    }
    if (pattern <= PATTERN_COMPARISON_SAMPLER)
        return type->kind == TYPE_SAMPLER &&
               !(type->flags & TYPE_IS_COMPARISON) == (pattern == PATTERN_SAMPLER);
    if (type->kind != TYPE_POINTER) return false;
    const Type *store = type->element;
    if (pattern == PATTERN_RUNTIME_ARRAY_POINTER)
        return store->kind == TYPE_ARRAY && store->flags & TYPE_IS_RUNTIME_SIZED;
    if (pattern == PATTERN_WORKGROUP_POINTER)
        return type->space == SPACE_WORKGROUP &&
               (store->kind == TYPE_ATOMIC || store->flags & TYPE_IS_CONSTRUCTIBLE);
    binding->scalars &= 1U << store->scalar;
    return store->kind == TYPE_ATOMIC;
}

static bool overload_fits(const Overload *overload, const Expression *call, Binding *binding) {
    uint32_t count = call->argument_count;
    if (count > BUILTIN_MAX_PARAMETERS) return false;
    Pattern missing =
        count < BUILTIN_MAX_PARAMETERS ? overload->parameters[count].pattern : PATTERN_NONE;
    if (missing != PATTERN_NONE && missing != PATTERN_OFFSET) return false;
    *binding = (Binding){.scalars = overload->scalars};
    for (uint32_t i = 0; i < count; i++)
        if (!pattern_fits(overload, overload->parameters[i].pattern, call->call.arguments[i]->type,
                          binding))
            return false;
    return binding->scalars;
}

static const Type *result_type(Checker *checker, const Expression *call, const Binding *binding,
                               Scalar scalar) {
    Pattern pattern = call->call.overload->result;
    const Type *first = call->argument_count ? call->call.arguments[0]->type : type_scalar(scalar);
    switch (pattern) {
    case PATTERN_NONE: return NULL;
    case PATTERN_SCALAR: return type_scalar(scalar);
    case PATTERN_ANY_SIZE:
    case PATTERN_VECTOR:
    case PATTERN_VECTOR3: return first;
    case PATTERN_VECTOR4: return type_vector(scalar, 4);
    case PATTERN_TEXEL:
        return type_vector(scalar, first->texture == TEXTURE_DEPTH ||
                                           first->texture == TEXTURE_DEPTH_MULTISAMPLED
                                       ? 1
                                       : 4);
    case PATTERN_DIMENSIONS:
        return type_vector(SCALAR_U32,
                           texture_is_cube(first) ? 2 : texture_coordinate_count(first));
    case PATTERN_TRANSPOSED: return type_matrix(scalar, first->element->count, first->count);
    case PATTERN_STRUCT:
        return type_builtin_result(checker, call->operation,
                                   type_vector(scalar, MAX(binding->count, 1)));
    case PATTERN_POINTEE:
        return first->element->kind == TYPE_ATOMIC ? first->element->element : first->element;
    default:
        return type_vector(scalar_choose(fixed_patterns[pattern].scalars, PHASE_RUNTIME),
                           fixed_patterns[pattern].count);
    }
}

// Messages

static void overload_describe(const Overload *overload, const Type *texture, char *text,
                              size_t size) {
    static const char *const patterns[PATTERN_COUNT] = {
        [PATTERN_SCALAR] = "S",
        [PATTERN_ANY_SIZE] = "T",
        [PATTERN_VECTOR] = "vecN<S>",
        [PATTERN_VECTOR2] = "vec2<S>",
        [PATTERN_VECTOR3] = "vec3<S>",
        [PATTERN_VECTOR4] = "vec4<S>",
        [PATTERN_MATRIX] = "matCxR<S>",
        [PATTERN_SQUARE_MATRIX] = "matNxN<S>",
        [PATTERN_BOOL] = "bool",
        [PATTERN_BOOLS] = "vecN<bool>",
        [PATTERN_U32] = "u32",
        [PATTERN_F32] = "f32",
        [PATTERN_EXPONENT] = "i32 or vecN<i32>",
        [PATTERN_INTEGER] = "i32 or u32",
        [PATTERN_TEXEL_COORDS] = "i32 or u32",
        [PATTERN_COORDS] = "f32",
        [PATTERN_OFFSET] = "i32",
        [PATTERN_TEXTURE] = "texture",
        [PATTERN_SAMPLER] = "sampler",
        [PATTERN_COMPARISON_SAMPLER] = "sampler_comparison",
        [PATTERN_ATOMIC_POINTER] = "&atomic<S>",
        [PATTERN_RUNTIME_ARRAY_POINTER] = "&array<E> of no fixed size",
        [PATTERN_WORKGROUP_POINTER] = "ptr<workgroup, E>",
    };
    static const char *const roles[ROLE_COUNT] = {
        [ROLE_NONE] = "",
        [ROLE_TEXTURE] = "",
        [ROLE_SAMPLER] = "",
        [ROLE_COORDS] = "coords: ",
        [ROLE_ARRAY_INDEX] = "array_index: ",
        [ROLE_LEVEL] = "level: ",
        [ROLE_SAMPLE_INDEX] = "sample_index: ",
        [ROLE_BIAS] = "bias: ",
        [ROLE_DEPTH_REF] = "depth_ref: ",
        [ROLE_DDX] = "ddx: ",
        [ROLE_DDY] = "ddy: ",
        [ROLE_OFFSET] = "optional offset: ",
        [ROLE_COMPONENT] = "component: ",
        [ROLE_VALUE] = "value: ",
    };
    static const char *const vectors[] = {"vecN<", "", "vec2<", "vec3<"};
    *text = '\0';
    for (uint32_t i = 0; i < BUILTIN_MAX_PARAMETERS && overload->parameters[i].pattern; i++) {
        OverloadParameter parameter = overload->parameters[i];
        bool is_per_coordinate =
            parameter.pattern >= PATTERN_TEXEL_COORDS && parameter.pattern <= PATTERN_OFFSET;
        uint32_t count = !is_per_coordinate ? 1 : texture ? texture_coordinate_count(texture) : 0;
        if (parameter.pattern == PATTERN_OFFSET && texture &&
            (count == 1 || texture_is_cube(texture)))
            break;
        size_t length = strlen(text);
        (void)snprintf(text + length, size - length, "%s%s%s%s%s", i ? ", " : "",
                       roles[parameter.role], vectors[count], patterns[parameter.pattern],
                       count == 1 ? "" : ">");
    }
}

static void candidate_note(Checker *checker, const char *name, const Overload *overload,
                           const Type *texture) {
    char parameters[160], scalars[48] = "";
    overload_describe(overload, texture, parameters, sizeof parameters);
    bool has_t = strchr(parameters, 'T'), has_s = has_t || strchr(parameters, 'S');
    bits_for_each (scalar,
                   has_s && !overload->textures ? overload->scalars & SCALARS_CONCRETE : 0) {
        size_t length = strlen(scalars);
        (void)snprintf(scalars + length, sizeof scalars - length, "%s%s",
                       length ? " or " : "; S is ", type_text(checker, type_scalar(scalar)));
    }
    checker_note(checker, (Span){0}, "it takes %s(%s)%s%s", name, parameters,
                 has_t ? "; T is S or vecN<S>" : "", scalars);
}

COLD _Noreturn static void overload_fail(Checker *checker, const Expression *call) {
    const BuiltinInfo *info = &wgsl_builtins[call->operation];
    const Type *texture = NULL;
    for (uint32_t i = call->argument_count; i--;)
        if (call->call.arguments[i]->type->kind == TYPE_TEXTURE)
            texture = call->call.arguments[i]->type;
    // Of a texture function, only the overloads for the given texture are of any help.
    for (const Overload *overload = info->overloads;
         overload < info->overloads + info->overload_count; overload++)
        if (!overload->textures || !texture ||
            (texture_fits(texture, overload->textures) && overload->scalars >> texture->scalar & 1))
            candidate_note(checker, info->name, overload, texture);
    if (texture && !checker->note_count)
        checker_fail(checker, call->span, "%s cannot be used with a %s", info->name,
                     type_text(checker, texture));
    checker_fail(checker, call->span, "no overload of %s takes (%s)", info->name,
                 arguments_text(checker, call));
}

void overload_resolve(Checker *checker, Expression *call) {
    const BuiltinInfo *info = &wgsl_builtins[call->operation];
    const Overload *overload = info->overloads;
    Binding binding;
    while (!overload_fits(overload, call, &binding))
        if (++overload == info->overloads + info->overload_count) overload_fail(checker, call);
    call->call.overload = overload;

    Scalar scalar = scalar_choose(binding.scalars, call->phase);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        Expression *argument = call->call.arguments[i];
        if (!(argument->type->flags & TYPE_IS_ABSTRACT)) continue;
        Pattern pattern = overload->parameters[i].pattern;
        Phase phase = scalar == SCALAR_ABSTRACT_FLOAT ? PHASE_CONST : PHASE_RUNTIME;
        value_convert_scalar(checker, argument,
                             pattern <= PATTERN_SQUARE_MATRIX
                                 ? scalar
                                 : scalar_choose(fixed_patterns[pattern].scalars, phase));
    }
    call->type = result_type(checker, call, &binding, scalar);
}
