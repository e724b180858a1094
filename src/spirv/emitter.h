// The state of one compilation, from a checked entry point to SPIR-V, and what its files share.
//
// Invariants:
// - i32 and u32 are both SPIR-V's unsigned type, and opcodes carry the sign, so no driver can
//   treat an overflow as undefined. Signed types appear only where Vulkan demands them.
// - Pointers, references, textures and samplers are never SPIR-V values. Each is a Place, known
//   at compile time but for its array indices, which are clamped when the place is formed.
// - A block is open at all times, except right after `break`, `continue` and `return`.
#pragma once

#include "spirv/builder.h"
#include "wgsl/specialize.h"

enum {
    // In words of code once every call is inlined, as drivers do. Drivers also take arrays and
    // structs apart, so each one that is declared, loaded or stored adds a word for each byte.
    SPIRV_MAX_INLINED_SIZE = 1 << 22,
    SPIRV_MAX_PARAMETERS = 255,
    SPIRV_MAX_GLOBALS = 65535,
};

// A variable, or a part of one. Places share their parents, and only a root ever changes.
typedef struct Place {
    struct Place *parent, *root; // a root has no parent, and is its own root
    const Type *type;            // NULL for the block that wraps a buffer
    Id id;                       // a root's variable, or the index within the parent
    int32_t member;              // the struct member that `id` names, or NO_MEMBER
    uint8_t space;               // AddressSpace
    // Of a function's variable: where in the body it was last written, and the time before that.
    uint32_t last_write, previous_write;
} Place;

// A parameter, let or var of the open function.
typedef struct {
    Id value;
    uint32_t position; // in the body, just after `value` is defined
    // Of a var, pointer, texture or sampler. Of a value, its copy in memory, once one is needed.
    Place *place;
} Local;

// An index that is a variable, clamped by an instruction that a loop may yet prove needless.
typedef struct {
    const Place *variable;
    uint32_t last;     // the highest index
    uint32_t position; // in the body, of the operand that holds `last`
} Clamp;

typedef struct {
    // Arrays and structs in buffers need layout decorations, which those elsewhere must lack.
    Id plain, laid_out;
    bool has_padding, has_f16; // known once `laid_out` is
} TypeIds;

typedef struct {
    Builder builder;
    Arena *arena;
    const sheaf_spirv_options *options;
    const EntryPoint *entry_point;
    Specialization specialization;
    jmp_buf *escape;
    const char *exceeded_limit;

    TypeIds *types;       // by Type.id
    Map composites;       // constant arrays and structs, by the address of their parts
    Id small_numbers[64]; // u32 constants, by value
    Place **globals;      // by Declaration.index
    Place *depth_range;
    Id builtin_inputs[SHEAF_WGSL_BUILTIN_NUM_SUBGROUPS + 1];
    bool has_storage_barrier, has_texture_barrier;

    struct Callee *callees; // by the function's Declaration.index
    Map instances_by_shape;
    uint64_t inlined_size; // of all but the open function's body

    // The open function.
    uint64_t copies; // that inlining will make of it
    uint32_t call_depth;
    Local *locals;
    ARRAY(Clamp) clamps;
    Id break_target, continue_target;
    uint32_t else_if_depth;
    uint32_t nesting; // of the statements and expressions being emitted
} Emitter;

// Instructions whose result has a WGSL type, and one with no result.
#define emit(emitter, op, type, ...) \
    builder_value(&(emitter)->builder, op, type_emit(emitter, type), WORDS(__VA_ARGS__))
#define emit_glsl(emitter, instruction, type, ...) \
    builder_extended(&(emitter)->builder, instruction, type_emit(emitter, type), WORDS(__VA_ARGS__))
#define emit_effect(emitter, op, ...) builder_effect(&(emitter)->builder, op, WORDS(__VA_ARGS__))

// compile.c

// Abandons the compilation. `limit` completes the sentence "The entry point ...".
_Noreturn void emitter_exceed(Emitter *emitter, const char *limit);
// Adds `words` to the open function's size, and abandons the compilation past the limit.
void emitter_charge(Emitter *emitter, uint32_t words);
// For an array or struct that the driver will take apart.
void emitter_charge_type(Emitter *emitter, const Type *type);

// types.c

Id type_emit_first(Emitter *emitter, const Type *type);

static inline Id type_emit(Emitter *emitter, const Type *type) {
    Id id = emitter->types[type->id].plain;
    return LIKELY(id) ? id : type_emit_first(emitter, type);
}

const TypeIds *type_emit_laid_out(Emitter *emitter, const Type *type);
// A scalar or vector type in which i32 really is signed.
Id type_emit_signed(Emitter *emitter, const Type *type);
void member_emit_layout(Emitter *emitter, Id structure, uint32_t member, const Type *type,
                        uint32_t offset);
// Of a vector, matrix or array, with overrides applied. Zero for a runtime-sized array.
uint32_t type_length(const Emitter *emitter, const Type *type);

static inline bool type_is_aggregate(const Type *type) {
    return type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT;
}

static inline bool type_is_place(const Type *type) {
    return type->kind == TYPE_POINTER || type->kind == TYPE_SAMPLER || type->kind == TYPE_TEXTURE;
}

// The scalar or vector `type` with other components.
static inline const Type *type_of_same_shape(const Type *type, Scalar scalar) {
    return type_vector(scalar, type->count);
}

Id constant_emit(Emitter *emitter, const Type *type, Value value);
Id constant_u32(Emitter *emitter, uint32_t number);
// A scalar or vector with `number` in each component.
Id constant_splat(Emitter *emitter, const Type *type, double number);

// memory.c

void globals_emit(Emitter *emitter);
void globals_decorate_coherent(Emitter *emitter);
// `variable` is in the function address space.
Place *place_from_variable(Emitter *emitter, Id variable, const Type *type);
Place *place_new_local(Emitter *emitter, const Type *type);
// Evaluates a reference, pointer, texture or sampler. A value is copied to memory.
Place *place_emit(Emitter *emitter, const Expression *expression);
Id place_pointer(Emitter *emitter, const Place *place);
Id place_load(Emitter *emitter, const Place *place);
void place_store(Emitter *emitter, Place *place, Id value);
void place_note_write(Emitter *emitter, const Place *place);
Id place_array_length(Emitter *emitter, const Place *array);
// An index into `type` that is sure to be in range.
Id index_emit(Emitter *emitter, const Expression *index, const Type *type);

// expression.c

Id expression_emit(Emitter *emitter, const Expression *expression);
// Whether it is a constant, an override-expression or a let of either, and then its value.
bool expression_is_known(const Emitter *emitter, const Expression *expression, Value *value);
// Evaluates the right operand of `binary`, whose left one gave `left`.
Id binary_emit(Emitter *emitter, const Expression *binary, Id left);
// Repeats `scalar` in each component of `type`, which may itself be a scalar.
Id splat_emit(Emitter *emitter, const Type *type, Id scalar);
Id conversion_emit(Emitter *emitter, const Type *to, const Type *from, Id value);
// Combines the bits of an f32 scalar or vector with `mask`.
Id float_bits_emit(Emitter *emitter, SpvOp op, const Type *type, Id value, uint32_t mask);

// Chooses among opcodes listed for floats, signed integers, unsigned integers and bools.
static inline uint32_t opcode_for(const uint16_t *opcodes, Scalar scalar) {
    return opcodes[scalar_is_float(scalar) ? 0
                   : scalar == SCALAR_I32  ? 1
                   : scalar == SCALAR_U32  ? 2
                                           : 3];
}

// builtin.c, texture.c

Id builtin_emit(Emitter *emitter, const Expression *call);
Id texture_call_emit(Emitter *emitter, const Expression *call);
Id texture_type_emit(Emitter *emitter, const Type *type);

// statement.c, loop_analysis.c

void statement_emit(Emitter *emitter, const Statement *statement);
// These two take a loop that has just been emitted, from position `start` of the body.
bool loop_is_finite(const Emitter *emitter, const Statement *loop, uint32_t start);
// Lifts those of the clamps [first, end) that the loop's counter cannot exceed.
void loop_lift_clamps(Emitter *emitter, const Statement *loop, uint32_t start, uint32_t first,
                      uint32_t end);

// function.c

void functions_prepare(Emitter *emitter, const sheaf_wgsl_module *module);
Id call_emit(Emitter *emitter, const Expression *call);
Id call_emit_instruction(Emitter *emitter, const Function *function, const Local *arguments);
void function_close(Emitter *emitter);
// Emits every function that has been called, and those that they call.
void functions_emit(Emitter *emitter);

// entry_point.c

// Emits `main`, which passes the stage's inputs and outputs.
Id entry_point_emit(Emitter *emitter);
// Declares `main` once every global is known.
void entry_point_declare(Emitter *emitter, Id main);
Id builtin_input_emit(Emitter *emitter, sheaf_wgsl_builtin builtin);
