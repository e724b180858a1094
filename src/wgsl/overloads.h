// How the table of built-in functions describes them.
// An overload binds at most one scalar type S, one number of components N, and one texture type.
#pragma once

#include "wgsl/builtins.h"

typedef enum {
    PATTERN_NONE,
    // These bind S, and all but the first bind N.
    PATTERN_SCALAR,   // S
    PATTERN_ANY_SIZE, // S or vecN<S>
    PATTERN_VECTOR,   // vecN<S>
    PATTERN_VECTOR2,  // vec2<S>, and so on
    PATTERN_VECTOR3,
    PATTERN_VECTOR4,
    PATTERN_MATRIX,        // matNxR<S>
    PATTERN_SQUARE_MATRIX, // matNxN<S>
    // These stand for one type, once the patterns before them are bound.
    PATTERN_BOOL,
    PATTERN_BOOLS, // vecN<bool>
    PATTERN_I32,
    PATTERN_U32,
    PATTERN_F32,
    PATTERN_VEC2F,
    PATTERN_VEC4F,
    PATTERN_VEC4I,
    PATTERN_VEC4U,
    PATTERN_EXPONENT,     // i32 or vecN<i32>; with an abstract S, possibly abstract
    PATTERN_INTEGER,      // i32 or u32, whichever the argument is
    PATTERN_TEXEL_COORDS, // likewise, with as many components as the texture has coordinates
    PATTERN_COORDS,       // f32, likewise
    PATTERN_OFFSET,       // i32, likewise; may be left out, and must be for 1D and cube textures
    // These take no conversion.
    PATTERN_TEXTURE, // binds S to what it yields
    PATTERN_SAMPLER,
    PATTERN_COMPARISON_SAMPLER,
    PATTERN_ATOMIC_POINTER, // binds S
    PATTERN_RUNTIME_ARRAY_POINTER,
    PATTERN_WORKGROUP_POINTER,
    // These are only results.
    PATTERN_TEXEL,      // vec4<S>, or f32 from a depth texture
    PATTERN_DIMENSIONS, // u32, with as many components as the texture has dimensions
    PATTERN_TRANSPOSED,
    PATTERN_STRUCT,  // the function's own result struct
    PATTERN_POINTEE, // what the first argument points to, or holds atomically
    PATTERN_COUNT,
} Pattern;

// Bits of Overload.textures: a group of eight for each kind, by WGPUTextureViewDimension. The
// multisampled and external kinds, which are always 2D, share the last group.
#define TEXTURES(group, dimension) \
    (1U << (8 * TEXTURE_GROUP_##group + WGPUTextureViewDimension_##dimension))
enum { TEXTURE_GROUP_SAMPLED, TEXTURE_GROUP_DEPTH, TEXTURE_GROUP_STORAGE };
enum {
    TEXTURES_MULTISAMPLED = 1 << 24, // with color or depth
    TEXTURES_EXTERNAL = 1 << 25,
    // What a storage texture must allow, as AccessMode bits shifted by this much.
    TEXTURES_ACCESS_SHIFT = 26,
};

typedef enum {
    FUNCTION_IS_CONST = 1 << 0,
    FUNCTION_IS_DERIVATIVE = 1 << 1,
    FUNCTION_IS_ATOMIC = 1 << 2,
    FUNCTION_IS_BARRIER = 1 << 3,
    FUNCTION_IS_SUBGROUP = 1 << 4,
    FUNCTION_IS_REDUCTION = 1 << 5, // gives the whole subgroup the same result
    // Of the second argument.
    FUNCTION_NEEDS_CONST_ID = 1 << 6,
    FUNCTION_NEEDS_UNIFORM_DELTA = 1 << 7,
} BuiltinFlag;

typedef struct {
    const char *name;
    const Overload *overloads;
    uint8_t overload_count;
    uint8_t flags; // BuiltinFlag bits
} BuiltinInfo;

extern const BuiltinInfo wgsl_builtins[BUILTIN_COUNT];
