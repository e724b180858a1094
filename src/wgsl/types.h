// WGSL's types, their memory layout, and constant values.
// Types are interned, so they compare by address. References are not types here: an Expression
// carries its store type and says whether it is a reference.
#pragma once

#include "base/common.h"

#include <sheaf/wgsl.h>

typedef struct Declaration Declaration;
typedef struct Expression Expression;
typedef struct Type Type;

// An interned identifier.
typedef struct Name {
    const char *text; // in the source, so not NUL-terminated
    uint32_t length;
    uint8_t token;   // the TokenKind that it is read as
    uint8_t meaning; // the Meaning that is predeclared for it
    uint16_t detail; // which type, function or enumerant that is
    // The checker's own: what it declares in the current scope, and who mentioned it last.
    Declaration *declaration;
    const Declaration *mentioned_by;
} Name;

// The concrete ones equal sheaf_wgsl_scalar.
typedef enum {
    SCALAR_BOOL,
    SCALAR_I32,
    SCALAR_U32,
    SCALAR_F32,
    SCALAR_F16,
    SCALAR_ABSTRACT_INT,
    SCALAR_ABSTRACT_FLOAT,
    SCALAR_COUNT,
    SCALAR_NONE = SCALAR_COUNT,
} Scalar;

typedef enum {
    TYPE_SCALAR,
    TYPE_VECTOR,
    TYPE_MATRIX,
    TYPE_ATOMIC,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_POINTER,
    TYPE_SAMPLER,
    TYPE_TEXTURE,
} TypeKind;

typedef enum {
    SPACE_NONE,
    SPACE_FUNCTION,
    SPACE_PRIVATE,
    SPACE_WORKGROUP,
    SPACE_UNIFORM,
    SPACE_STORAGE,
    SPACE_IMMEDIATE,
    SPACE_HANDLE,
} AddressSpace;

typedef enum {
    ACCESS_MODE_READ = 1,
    ACCESS_MODE_WRITE = 2,
    ACCESS_MODE_READ_WRITE = 3,
} AccessMode;

typedef enum {
    TEXTURE_SAMPLED,
    TEXTURE_MULTISAMPLED,
    TEXTURE_DEPTH,
    TEXTURE_DEPTH_MULTISAMPLED,
    TEXTURE_STORAGE,
    TEXTURE_EXTERNAL,
} TextureKind;

typedef enum {
    TYPE_IS_CONSTRUCTIBLE = 1 << 0,
    TYPE_IS_HOST_SHAREABLE = 1 << 1,
    TYPE_IS_ABSTRACT = 1 << 2,
    TYPE_HAS_ATOMIC = 1 << 3,
    TYPE_HAS_ARRAY = 1 << 4,
    TYPE_IS_RUNTIME_SIZED = 1 << 5, // a runtime-sized array, or a struct that ends in one
    TYPE_IS_OVERRIDE_SIZED = 1 << 6,
    TYPE_IS_COMPARISON = 1 << 7, // of a sampler
} TypeFlag;

// What attributes say about a parameter, a return value or a member that a stage may pass on.
typedef struct {
    bool has_builtin, has_location, has_blend_src, has_interpolation, is_invariant;
    uint8_t builtin;                // sheaf_wgsl_builtin
    uint8_t interpolation_type;     // sheaf_wgsl_interpolation_type, with the default filled in
    uint8_t interpolation_sampling; // sheaf_wgsl_interpolation_sampling, likewise
    uint32_t location, blend_src;
} IoAttributes;

typedef struct {
    const Name *name;
    const Type *type;
    sheaf_wgsl_span span;
    uint32_t offset, size, alignment; // with @size and @align applied
    IoAttributes io;
} Member;

struct Type {
    uint8_t kind; // TypeKind
    // Of a scalar, vector, matrix or atomic; of an array's innermost such element; what a texture
    // yields (f32 for depth and external textures). Otherwise SCALAR_NONE.
    uint8_t scalar;
    uint8_t flags; // TypeFlag bits
    uint8_t depth;
    uint8_t space;     // AddressSpace of a pointer
    uint8_t access;    // AccessMode of a pointer or a storage texture
    uint8_t texture;   // TextureKind
    uint8_t dimension; // WGPUTextureViewDimension of a texture
    uint8_t result_of; // the Builtin that returns this struct, or zero
    uint32_t id;       // dense, below the module's type_count
    // Components (1 for a scalar), columns, elements or members.
    // Zero for a runtime-sized or override-sized array.
    uint32_t count;
    uint32_t size, alignment; // an array whose count is zero counts as one element
    uint32_t stride;          // between components, columns or elements
    WGPUTextureFormat format; // of a storage texture
    // The component, column or element; an atomic's scalar; a pointer's store type.
    const Type *element;
    const Expression *count_expression; // of an override-sized array
    // Of a struct. The results of frexp, modf and atomicCompareExchangeWeak are structs too.
    const Member *members;
    const Name *name;
};

// Scalars, vectors and matrices are shared by all modules and have the lowest ids.
// Indexed by scalar, then columns less one (zero unless a matrix), then rows less one.
extern const Type wgsl_numeric_types[SCALAR_COUNT][4][4];
enum { NUMERIC_TYPE_COUNT = SCALAR_COUNT * 4 * 4 };

static inline const Type *type_scalar(Scalar scalar) {
    return &wgsl_numeric_types[scalar][0][0];
}

// One component gives the scalar.
static inline const Type *type_vector(Scalar scalar, uint32_t components) {
    return &wgsl_numeric_types[scalar][0][components - 1];
}

static inline const Type *type_matrix(Scalar scalar, uint32_t columns, uint32_t rows) {
    return &wgsl_numeric_types[scalar][columns - 1][rows - 1];
}

// The type of a composite's component, column, element or member.
static inline const Type *type_part(const Type *type, uint32_t index) {
    return type->kind == TYPE_STRUCT ? type->members[index].type : type->element;
}

static inline bool scalar_is_float(Scalar scalar) {
    return scalar == SCALAR_F32 || scalar == SCALAR_F16 || scalar == SCALAR_ABSTRACT_FLOAT;
}

static inline bool scalar_is_integer(Scalar scalar) {
    return scalar == SCALAR_I32 || scalar == SCALAR_U32 || scalar == SCALAR_ABSTRACT_INT;
}

// A constant, read with its type. All-zero bits are the zero value of every type.
// Composites may share parts, so a value can be far larger than the memory that holds it.
typedef union Value {
    int64_t integer;          // bool as 0 or 1, i32 sign-extended, u32 zero-extended
    double real;              // finite, and exactly representable in its type
    const union Value *parts; // the type's `count` parts, or NULL when they are all zero
} Value;

static inline Value value_part(Value composite, uint32_t index) {
    return composite.parts ? composite.parts[index] : (Value){0};
}

// The IEEE 754 binary16 encoding nearest to `real`, and back.
uint16_t f16_encode(double real);
double f16_decode(uint16_t bits);
