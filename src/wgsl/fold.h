// Constant evaluation, for const-expressions while checking and for override-expressions at
// pipeline creation. A result that WGSL makes an error fails the check.
#pragma once

#include "wgsl/checker.h"

// One operation being evaluated.
typedef struct {
    Checker *checker;
    const Expression *expression;
    Scalar scalar; // of its first operand
} Folding;

// Applies the operation of `e` to the values of its operands.
Value expression_fold(Checker *checker, const Expression *expression, const Value *operands);
// The rules that hold for some operands even when the rest are not known until the shader runs.
// Bit i of `known` says that operands[i] is there. At most BUILTIN_MAX_PARAMETERS operands.
void operands_check(Checker *checker, const Expression *expression, const Value *operands,
                    uint32_t known);
void index_check(Checker *checker, const Expression *access, int64_t index, uint64_t count);
// As a value constructor converts. The types have the same shape.
Value value_cast(Checker *checker, Span span, Value value, const Type *from, const Type *to);

// fold_builtin.c
Value builtin_fold(const Folding *folding, const Value *arguments);
void builtin_arguments_check(const Folding *folding, const Value *arguments, uint32_t known);

// Arithmetic on two scalars of the folding's type.
Value scalar_arithmetic(const Folding *folding, Operator operation, Value left, Value right);
Value vector_dot(const Folding *folding, Value left, Value right, uint32_t count);
// Rounds to the folding's type, and fails unless that is finite.
double real_result(const Folding *folding, double real);

double real_largest(Scalar scalar);
// To nearest, ties to even; infinite on overflow.
double real_round(double real, Scalar scalar);

// Keeps the low 32 bits of a concrete integer.
static inline Value integer_wrap(uint64_t bits, Scalar scalar) {
    if (scalar == SCALAR_I32) return (Value){(int32_t)(uint32_t)bits};
    return (Value){(int64_t)(scalar == SCALAR_U32 ? (uint32_t)bits : bits)};
}

static inline Value value_of_real(double real) {
    return (Value){.real = real};
}

// A scalar stands for each component of the vector that it is combined with.
static inline Value value_component(const Type *type, Value value, uint32_t index) {
    return type->kind == TYPE_SCALAR ? value : value_part(value, index);
}

static inline Value *parts_new(Checker *checker, size_t count) {
    return arena_allocate(checker->arena, count * sizeof(Value));
}

// The scalar or vector with these components.
static inline Value value_gather(Checker *checker, const Value *components, uint32_t count) {
    if (count == 1) return components[0];
    Value *parts = parts_new(checker, count);
    for (uint32_t i = 0; i < count; i++) parts[i] = components[i];
    return (Value){.parts = parts};
}
