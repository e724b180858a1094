// A checked module: the syntax tree, with types, constants and names filled in where they stand.
//
// What a reader of a valid module may rely on:
// - Every const-expression is folded into one EXPRESSION_CONSTANT, already converted to the type
//   that its user needs. No expression that runs has an abstract type.
// - An expression of PHASE_OVERRIDE gets its value from specialize.h; don't look inside it.
// - Loads are implicit: a reference that stands where a value is needed is loaded there.
// - Parentheses, `const`, `const_assert` and empty statements are gone.
// - Depths are bounded (limits.h), but for two chains that must be walked with a loop: the left
//   operands of binary expressions, and the `else if` arms of an if statement.
#pragma once

#include "base/array.h"
#include "wgsl/builtins.h"
#include "wgsl/limits.h"
#include "wgsl/types.h"

typedef struct Attribute Attribute;
typedef struct Function Function;
typedef struct Statement Statement;

// Expressions

typedef enum {
    EXPRESSION_CONSTANT,    // value
    EXPRESSION_VARIABLE,    // declaration: a var (a reference), let, parameter or override
    EXPRESSION_UNARY,       // unary, with `operation`
    EXPRESSION_ADDRESS_OF,  // unary
    EXPRESSION_INDIRECTION, // unary
    EXPRESSION_BINARY,      // binary, with `operation`
    // The base of these three is a value, a reference, or a pointer that stands for its reference.
    EXPRESSION_INDEX,   // index; a constant index is in range, unless the array is runtime-sized
    EXPRESSION_MEMBER,  // member: of a struct, or one component of a vector
    EXPRESSION_SWIZZLE, // member: two to four components; always a value
    EXPRESSION_CALL,    // call.function
    EXPRESSION_BUILTIN, // call.overload, with the Builtin in `operation`
    // call: `type` from all its parts. A vector may take vectors, or one scalar to repeat; a
    // matrix takes columns or scalars. Every argument already has the right scalar type.
    EXPRESSION_CONSTRUCT,
    // call: one argument with the shape of `type`, and the same or another scalar type.
    EXPRESSION_CONVERT,
    // Only before resolution.
    EXPRESSION_IDENTIFIER,
    EXPRESSION_LOCAL,
    EXPRESSION_UNRESOLVED_CALL,
    EXPRESSION_UNRESOLVED_MEMBER,
} ExpressionKind;

// Arithmetic may mix a scalar with a vector, and `*` a matrix with either.
typedef enum {
    OPERATOR_ADD,
    OPERATOR_SUBTRACT,
    OPERATOR_MULTIPLY,
    OPERATOR_DIVIDE,
    OPERATOR_REMAINDER,
    OPERATOR_AND, // `&`, of integers or bools
    OPERATOR_OR,
    OPERATOR_XOR,
    OPERATOR_SHIFT_LEFT,
    OPERATOR_SHIFT_RIGHT,
    OPERATOR_EQUAL,
    OPERATOR_NOT_EQUAL,
    OPERATOR_LESS,
    OPERATOR_LESS_EQUAL,
    OPERATOR_GREATER,
    OPERATOR_GREATER_EQUAL,
    OPERATOR_LOGICAL_AND, // `&&`
    OPERATOR_LOGICAL_OR,
    OPERATOR_NEGATE,
    OPERATOR_NOT,
    OPERATOR_COMPLEMENT,
    OPERATOR_COUNT,
} Operator;

// When an expression's value becomes known.
typedef enum { PHASE_CONST, PHASE_OVERRIDE, PHASE_RUNTIME } Phase;

// A node has only the room that its kind needs, so it cannot be copied. Nor can a Statement.
struct Expression {
    uint8_t kind;      // ExpressionKind
    uint8_t operation; // Operator or Builtin
    uint8_t phase;     // Phase; PHASE_CONST exactly when it is an EXPRESSION_CONSTANT
    uint8_t space;     // AddressSpace of a reference, SPACE_NONE for a value
    union {
        uint8_t access;   // AccessMode of a reference
        uint8_t severity; // of a built-in call, should it stand in non-uniform control flow
    };
    bool is_parenthesized;
    uint16_t argument_count; // of a call, or of an identifier's template list
    sheaf_wgsl_span span;
    const Type *type; // a reference's store type; NULL for a call that returns nothing
    union {
        Value value;
        Declaration *declaration;
        Expression *operands[2]; // the first fields of any of the next four
        struct {
            Expression *operand;
        } unary;
        struct {
            Expression *left, *right;
            // The binary expression whose left operand this is. To walk the chain that ends in
            // `last`: go down `left` while it is binary, then climb `outer` until `last`.
            Expression *outer;
        } binary;
        struct {
            Expression *base, *index;
        } index;
        struct {
            Expression *base;
            union {
                uint32_t index;
                uint8_t components[4];
                const Name *name; // before resolution
            };
        } member;
        struct {
            Expression **arguments;
            union {
                const Function *function;
                const Overload *overload;
                Expression *callee; // before resolution
            };
        } call;
        struct {
            Name *name;
            Expression **arguments;
        } identifier;
    };
};

static inline bool expression_is_reference(const Expression *expression) {
    return expression->space != SPACE_NONE;
}

// The operands of any kind of resolved expression, in the order of their evaluation.
static inline Expression *const *expression_operands(const Expression *expression,
                                                     uint32_t *count) {
    if (expression->kind >= EXPRESSION_CALL) {
        *count = expression->argument_count;
        return expression->call.arguments;
    }
    bool has_two = expression->kind == EXPRESSION_BINARY || expression->kind == EXPRESSION_INDEX;
    *count = expression->kind <= EXPRESSION_VARIABLE ? 0 : has_two ? 2 : 1;
    return expression->operands;
}

// The argument of a texture function that plays `role`, or NULL.
static inline const Expression *call_argument(const Expression *call, Role role) {
    for (uint32_t i = 0; i < call->argument_count; i++)
        if (call->call.overload->parameters[i].role == role) return call->call.arguments[i];
    return NULL;
}

// Statements

typedef enum {
    STATEMENT_BLOCK,       // block
    STATEMENT_DECLARATION, // declaration: a var or a let
    STATEMENT_ASSIGN,      // assign
    // expression: a binary one whose left operand is a reference, which is evaluated once and
    // receives the result. `x++` and `x--` are written this way too.
    STATEMENT_COMPOUND_ASSIGN,
    // expression: a call, or what `_ =` discards, which may be anything, even an abstract constant.
    STATEMENT_EVALUATE,
    STATEMENT_IF,     // branch
    STATEMENT_SWITCH, // selection
    STATEMENT_LOOP,   // loop: `loop`, `for` or `while`
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_RETURN, // expression, or NULL
    STATEMENT_DISCARD,
    STATEMENT_CONST_ASSERT, // only before resolution
} StatementKind;

// The ways in which a statement can end. Statements after one without BEHAVIOR_NEXT never run.
typedef enum {
    BEHAVIOR_NEXT = 1 << 0,
    BEHAVIOR_RETURN = 1 << 1,
    BEHAVIOR_BREAK = 1 << 2,
    BEHAVIOR_CONTINUE = 1 << 3,
} Behavior;

typedef struct SwitchClause {
    struct SwitchClause *next;
    Expression **selectors; // constants with the type of the switch's selector
    uint32_t selector_count;
    bool is_default; // true of exactly one clause
    sheaf_wgsl_span span;
    Statement *body; // a block
} SwitchClause;

struct Statement {
    uint8_t kind;      // StatementKind
    uint8_t behavior;  // Behavior bits
    bool is_increment; // a compound assignment written with `++` or `--`
    bool is_phony;     // an evaluation written with `_ =`
    sheaf_wgsl_span span;
    Statement *next; // in its block
    Attribute *attributes;
    union {
        Expression *expression;
        Declaration *declaration;
        struct {
            Statement *first;
        } block;
        struct {
            Expression *target, *value;
        } assign;
        struct {
            Expression *condition;
            Statement *body;      // a block
            Statement *otherwise; // NULL, a block, or the STATEMENT_IF of an `else if`
        } branch;
        struct {
            Expression *selector;
            SwitchClause *clauses;
            Attribute *body_attributes;
        } selection;
        // All but `body` may be NULL. After `initializer`, each iteration runs the other four in
        // order. A `continuing` block and `break_if` see the declarations of the body.
        struct {
            Statement *initializer;
            Expression *condition;             // leaves when false
            Statement *body;                   // a block
            Statement *continuing;             // a block, or the update of a `for`
            Expression *break_if;              // leaves when true
            uint32_t writes_begin, writes_end; // the checker's own
        } loop;
    };
};

// Declarations

typedef enum {
    DECLARATION_VAR,
    DECLARATION_LET,
    DECLARATION_PARAMETER,
    DECLARATION_OVERRIDE,
    DECLARATION_CONST,
    DECLARATION_ALIAS,
    DECLARATION_STRUCT,
    DECLARATION_MEMBER,
    DECLARATION_FUNCTION,
    DECLARATION_CONST_ASSERT,
} DeclarationKind;

struct Declaration {
    uint8_t kind;   // DeclarationKind
    uint8_t space;  // AddressSpace of a var
    uint8_t access; // AccessMode of a var
    bool is_global;
    bool is_assigned; // a function's var that is written, or whose address is taken, anywhere
    // Dense. A global's is below the module's global_count, whatever its kind. A parameter's, a
    // let's or a local var's is below its function's local_count, parameters first.
    uint32_t index;
    Name *name;
    sheaf_wgsl_span span;    // of the name
    const Type *type;        // a var's store type; a function's return type, or NULL
    Expression *initializer; // may be NULL
    // The var or parameter that a let of pointer, texture or sampler type leads to.
    Declaration *root;

    // The checker's own.
    Expression *type_specifier, *space_name, *access_name;
    Attribute *attributes;
    Declaration *shadowed;
    Declaration *previous; // the local or the member declared before it
    uint32_t scope_end;    // the offset at which a local goes out of scope
    uint16_t scope_depth;
    bool is_bypassed; // a `continue` skips it on the way to the `continuing` block
};

// A module-scope var or override. Its Declaration converts to it with global_of.
typedef struct {
    Declaration declaration;
    uint32_t group, binding; // of a resource
    bool shares_binding;     // with another resource of the module
    bool has_id;
    uint16_t id;
    // Its place in the reflection's `bindings` or `overrides`.
    uint32_t reflection_index;
} Global;

static inline const Global *global_of(const Declaration *declaration) {
    return (const Global *)declaration;
}

typedef ARRAY(const Declaration *) DeclarationList;

struct Function {
    Declaration declaration;
    Declaration **parameters;
    uint32_t parameter_count, local_count;
    Statement *body;       // a block
    WGPUShaderStage stage; // zero unless it is an entry point
    // The functions, module-scope vars, overrides and aliases that it names itself, each once.
    DeclarationList uses;
    // Its outermost expressions with an override somewhere inside.
    ARRAY(const Expression *) override_expressions;
    struct FunctionFacts *facts; // the checker's own
};

// Entry points

enum { NO_MEMBER = -1 };

// One input or output: a parameter or the return value, or a member of one that is a struct.
typedef struct {
    const Type *type;
    uint32_t parameter; // of an input
    int32_t member;     // or NO_MEMBER
    IoAttributes io;
    const Name *name; // NULL for a bare return value
    sheaf_wgsl_span span;
} StageVariable;

typedef ARRAY(StageVariable) StageVariableList;

typedef struct {
    const Function *function;
    StageVariableList inputs, outputs;
    // What it statically uses. Callees come before their callers, so `function` is the last.
    ARRAY(const Function *) functions;
    // Module-scope vars. Resources come first, in the order of the reflection's `bindings`.
    DeclarationList variables;
    DeclarationList overrides; // each after those that its initializer uses
    const Expression *workgroup_size[3], *subgroup_size; // NULL where not given
} EntryPoint;

struct sheaf_wgsl_module {
    Arena arena;
    const char *source, *name;
    uint32_t source_length;
    uint32_t extensions; // the sheaf_wgsl_extension bits that it enables
    uint32_t type_count, global_count;
    bool is_valid;
    ARRAY(sheaf_wgsl_diagnostic) diagnostics;
    sheaf_wgsl_reflection reflection;
    const EntryPoint *entry_points; // parallel to the reflection's
    const Global **overrides;       // likewise
};

static inline const EntryPoint *wgsl_entry_point(const sheaf_wgsl_module *module,
                                                 const sheaf_wgsl_entry_point *reflected) {
    return &module->entry_points[reflected - module->reflection.entry_points];
}
