// Assembles a SPIR-V module: its sections, ids, interned types and constants, and blocks.
//
// It knows nothing of WGSL. All memory comes from an arena that jumps on exhaustion, so nothing
// here can fail. One function is open at a time, and instructions go to its current block.
#pragma once

#include "base/array.h"
#include "base/map.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

// Zero stands for no id.
typedef uint32_t Id;

typedef ARRAY(uint32_t) Words;

// Expands to two arguments: the listed words, and their count.
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))

// A store that is placed in code which has already been written.
typedef struct {
    uint32_t position; // in the function's body
    Id variable, value;
} LateStore;

typedef struct {
    Arena *arena;
    Id last_id, glsl;
    // The module's sections, in order.
    Words capabilities, entry_point, decorations, globals, functions;
    Words interface; // every global variable
    Map interned;
    bool has_overlong_instruction; // the module is then unusable

    // The open function.
    Words variables, body;
    ARRAY(LateStore) late_stores;
    Id block; // zero after a terminator, until the next block starts
} Builder;

void builder_start(Builder *builder, Arena *arena);
// The module on the heap, or NULL when memory runs out.
uint32_t *builder_assemble(const Builder *builder, size_t *word_count);

static inline Id builder_new_id(Builder *builder) {
    return ++builder->last_id;
}

// Module scope

void builder_require(Builder *builder, SpvCapability capability);
void builder_append(Builder *builder, Words *section, SpvOp op, const uint32_t *operands,
                    size_t count);
// A type (whose `type` is zero) or constant that is distinct from every other.
Id builder_declare(Builder *builder, SpvOp op, Id type, const uint32_t *operands, size_t count);
// The same id for the same arguments.
Id builder_intern(Builder *builder, SpvOp op, Id type, const uint32_t *operands, size_t count);
Id builder_pointer_type(Builder *builder, SpvStorageClass storage, Id pointee);
// A global, or a variable of the open function. `initializer` may be zero.
Id builder_variable(Builder *builder, SpvStorageClass storage, Id type, Id initializer);

#define builder_type(builder, op, ...) builder_intern(builder, op, 0, WORDS(__VA_ARGS__))
#define builder_decorate(builder, ...) \
    builder_append(builder, &(builder)->decorations, SpvOpDecorate, WORDS(__VA_ARGS__))
#define builder_decorate_member(builder, ...) \
    builder_append(builder, &(builder)->decorations, SpvOpMemberDecorate, WORDS(__VA_ARGS__))

// Functions

// `signature` holds the result type and then the parameter types. The parameters get consecutive
// ids, of which the first is returned.
Id builder_open_function(Builder *builder, Id function, const Id *signature, size_t count);
void builder_close_function(Builder *builder);

Id builder_value(Builder *builder, SpvOp op, Id type, const uint32_t *operands, size_t count);
Id builder_extended(Builder *builder, enum GLSLstd450 instruction, Id type,
                    const uint32_t *operands, size_t count);
void builder_effect(Builder *builder, SpvOp op, const uint32_t *operands, size_t count);
// Stores `value` at an earlier `position` of the body.
void builder_store_late(Builder *builder, uint32_t position, Id variable, Id value);

void builder_start_block(Builder *builder, Id label);
void builder_end_block(Builder *builder, SpvOp terminator, const uint32_t *operands, size_t count);
// Ends the current block, if there is one.
void builder_branch(Builder *builder, Id target);
// Ends the current block as the header of a selection.
void builder_branch_if(Builder *builder, Id condition, Id if_true, Id if_false, Id merge);
