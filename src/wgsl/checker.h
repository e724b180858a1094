// The state of one check, and what its stages call in each other.
//
// The parser builds the tree and binds local names. Module-scope declarations are then resolved in
// dependency order, in place. Entry points, uniformity and reflection follow. The first error ends
// the check with a jump, which loses nothing because all memory is in arenas.
#pragma once

#include "base/map.h"
#include "wgsl/module.h"

#include <string.h>

typedef sheaf_wgsl_span Span;

typedef enum { SEVERITY_OFF, SEVERITY_INFO, SEVERITY_WARNING, SEVERITY_ERROR } Severity;
typedef enum { RULE_DERIVATIVE_UNIFORMITY, RULE_SUBGROUP_UNIFORMITY, RULE_COUNT } Rule;

// The severity that the enclosing diagnostic filters give to each rule.
typedef struct {
    uint8_t severities[RULE_COUNT];
} Filters;

typedef enum {
    ATTRIBUTE_LOCATION,
    ATTRIBUTE_BINDING,
    ATTRIBUTE_GROUP,
    ATTRIBUTE_BUILTIN,
    ATTRIBUTE_VERTEX,
    ATTRIBUTE_FRAGMENT,
    ATTRIBUTE_COMPUTE,
    ATTRIBUTE_WORKGROUP_SIZE,
    ATTRIBUTE_INTERPOLATE,
    ATTRIBUTE_INVARIANT,
    ATTRIBUTE_ALIGN,
    ATTRIBUTE_SIZE,
    ATTRIBUTE_ID,
    ATTRIBUTE_MUST_USE,
    ATTRIBUTE_DIAGNOSTIC,
    ATTRIBUTE_BLEND_SRC,
    ATTRIBUTE_SUBGROUP_SIZE,
    ATTRIBUTE_COUNT,
} AttributeKind;

struct Attribute {
    Attribute *next;
    Span span;
    uint8_t kind; // AttributeKind
    // What its names mean: a built-in value; an interpolation type and sampling; or a severity and
    // a Rule, which is RULE_COUNT when unknown.
    uint8_t choices[2];
    uint8_t argument_count;
    Expression *arguments[3];
};

typedef struct {
    Name *name;
    Span span;
} Mention;

// A module-scope declaration, with what it depends on.
typedef struct {
    Declaration *declaration;
    uint32_t mentions_begin, mentions_end; // in the checker's `mentions`
    DeclarationList uses;                  // as in Function
    Declaration *last_child;               // of its locals or members
    uint32_t visit;                        // the last walk over declarations that reached it
    bool is_resolved;
} GlobalFacts;

typedef struct {
    const GlobalFacts *global;
    uint32_t use; // the next to follow
} WalkStep;

// Each is a module-scope var or a parameter.
typedef struct {
    const Declaration *texture, *sampler;
} Sampling;

typedef struct {
    const Declaration *variable;
    uint8_t modes; // AccessMode bits
} VariableAccess;

// Something that only some shader stages may do.
typedef struct {
    const char *what;
    Span span;
} StageUse;

enum { STAGE_COUNT = 3 };

typedef struct FunctionFacts {
    Attribute *return_attributes;
    Span end; // its closing brace
    IoAttributes *parameter_io, return_io;
    const Expression *workgroup_size[3], *subgroup_size;
    bool must_use;
    StageUse forbidden[STAGE_COUNT]; // by the stage's bit number: the first thing it cannot do
    ARRAY(Sampling) samplings;

    // Alias analysis.
    uint8_t *parameter_accesses;    // AccessMode bits, callees included
    ARRAY(VariableAccess) accesses; // of module-scope vars, callees excluded
    bool has_gathered_accesses;

    // Uniformity analysis.
    DeclarationList writes;   // the local vars and pointer parameters that it may write, in order
    bool requires_uniformity; // it reaches a collective operation
    bool may_fail_uniformity; // and not just from straight-line code
    bool needs_summary;
    struct UniformitySummary *summary;
} FunctionFacts;

typedef struct {
    Span span; // of length zero and offset zero when it has no place
    const char *text;
} Remark;

enum { MAX_NOTES = 4 };

typedef struct {
    const sheaf_wgsl_module *module;
    Arena *arena;   // for what the module keeps
    Arena *scratch; // for what the check alone needs
    jmp_buf *escape;
    int64_t work_left;

    Remark error, notes[MAX_NOTES];
    uint32_t note_count;
    ARRAY(sheaf_wgsl_diagnostic) diagnostics;

    uint32_t allowed_extensions, extensions;
    uint32_t type_count;
    Map names, tables;
    ARRAY(GlobalFacts) globals; // by Declaration.index
    ARRAY(Mention) mentions;
    ARRAY(Function *) functions; // callees first
    uint32_t visit;
    ARRAY(WalkStep) walk;
    DeclarationList reached;
    bool has_pointer_types; // if not, nothing can alias
    bool has_subgroup_calls;

    // Where the resolver is.
    GlobalFacts *global;
    Function *function; // NULL at module scope
    Filters filters;
    ARRAY(Value) operands; // of the constant being folded
    uint32_t depth;
    uint32_t branch_depth; // enclosing conditions, and one more after a conditional return
    bool is_unevaluated;   // behind a `&&` or `||` whose constant left operand rules it out
    bool saw_override;
} Checker;

static inline size_t string_view_length(WGPUStringView view) {
    return !view.data ? 0 : view.length == WGPU_STRLEN ? strlen(view.data) : view.length;
}

static inline Span span_join(Span first, Span last) {
    return (Span){first.offset, last.offset + last.length - first.offset};
}

static inline Function *function_of(const Declaration *declaration) {
    return (Function *)declaration;
}

static inline bool declaration_is_resource(const Declaration *declaration) {
    return declaration->space == SPACE_UNIFORM || declaration->space == SPACE_STORAGE ||
           declaration->space == SPACE_HANDLE;
}

// report.c

// Adds a note to the next error or warning.
COLD PRINTF_LIKE(3) void checker_note(Checker *checker, Span span, const char *format, ...);
COLD PRINTF_LIKE(3) _Noreturn void checker_fail(Checker *checker, Span span, const char *format,
                                                ...);
COLD PRINTF_LIKE(4) void checker_report(Checker *checker, Severity severity, Span span,
                                        const char *format, ...);
COLD _Noreturn void checker_fail_over_work(Checker *checker, Span span);
// Consumes the pending notes.
sheaf_wgsl_diagnostic checker_diagnostic(Checker *checker, Severity severity, Remark remark);

static inline int64_t work_allowance(const sheaf_wgsl_module *module) {
    return WGSL_BASE_WORK + (int64_t)WGSL_WORK_PER_BYTE * module->source_length;
}

static inline void checker_spend(Checker *checker, Span span, uint64_t steps) {
    checker->work_left -= (int64_t)steps;
    if (UNLIKELY(checker->work_left < 0)) checker_fail_over_work(checker, span);
}

// Text for messages, shortened when long.
const char *text_for_message(Checker *checker, const char *text, size_t length);
const char *name_text(Checker *checker, const Name *name);
const char *span_text(Checker *checker, Span span);

// Finds the candidate nearest to a misspelt name.
typedef struct {
    const Name *name;
    const char *best;
    uint32_t best_length, best_distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *text, size_t length);
// "; did you mean 'x'?", or nothing.
const char *suggestion_text(Checker *checker, const Suggestion *suggestion);

// names.c

typedef enum {
    MEANING_NONE,
    MEANING_BUILTIN,      // detail: a Builtin
    MEANING_NUMERIC_TYPE, // detail: the type's id
    MEANING_SHAPE,        // vecN or matCxR; detail: columns * 16 + rows
    MEANING_ARRAY,
    MEANING_ATOMIC,
    MEANING_POINTER,
    MEANING_SAMPLER, // detail: whether it compares
    MEANING_TEXTURE, // detail: TextureKind * 16 + WGPUTextureViewDimension
    MEANING_SPACE,   // detail: an AddressSpace
    MEANING_ACCESS,  // detail: an AccessMode
    MEANING_FORMAT,  // detail: WGPUTextureFormat * 16 + Scalar
} Meaning;

// Readable bytes that must follow the source, and any other text that is interned.
enum { SOURCE_PADDING = 32 };

void names_begin(Checker *checker);
Name *name_add(Checker *checker, const char *text, uint32_t length, uint64_t hash);
const Name *name_intern_string(Checker *checker, const char *string);
const char *predeclared_spelling(Meaning meaning, uint32_t detail);
void predeclared_suggest(Suggestion *suggestion);

// What a key of the checker's `tables` means.
typedef enum {
    TABLE_TYPE,
    TABLE_OVERRIDE_SIZED_ARRAY,
    TABLE_BUILTIN_RESULT,
    TABLE_MEMBER,
    TABLE_CONVERSION,
    TABLE_CASE_VALUE,
    TABLE_LOCATION,
    TABLE_BINDING,
    TABLE_OVERRIDE_ID,
    TABLE_DIAGNOSTIC_RULE,
    TABLE_SAMPLING,
    TABLE_OWN_ACCESS,
    TABLE_REACHED_ACCESS,
} Table;

typedef union {
    const void *pointer;
    uint64_t number;
} TableValue;

// The value under a key, which starts as zero. Its address never changes.
TableValue *table_entry(Checker *checker, Table table, const void *owner, uint64_t key);

// types.c

// The scalars that a value can become without being asked, as bits.
extern const uint8_t wgsl_scalar_conversions[SCALAR_COUNT + 1];

enum {
    SCALARS_BOOL = 1 << SCALAR_BOOL,
    SCALARS_I32 = 1 << SCALAR_I32,
    SCALARS_U32 = 1 << SCALAR_U32,
    SCALARS_F32 = 1 << SCALAR_F32,
    SCALARS_ABSTRACT = 1 << SCALAR_ABSTRACT_INT | 1 << SCALAR_ABSTRACT_FLOAT,
    SCALARS_INTEGER = SCALARS_I32 | SCALARS_U32 | 1 << SCALAR_ABSTRACT_INT,
    SCALARS_FLOAT = SCALARS_F32 | 1 << SCALAR_F16 | 1 << SCALAR_ABSTRACT_FLOAT,
    SCALARS_NUMERIC = SCALARS_INTEGER | SCALARS_FLOAT,
    SCALARS_SIGNED = SCALARS_NUMERIC & ~SCALARS_U32,
    SCALARS_ALL = SCALARS_NUMERIC | SCALARS_BOOL,
    SCALARS_CONCRETE = SCALARS_ALL & ~SCALARS_ABSTRACT,
    SCALARS_CONCRETE_INTEGER = SCALARS_I32 | SCALARS_U32,
    SCALARS_CONCRETE_NUMERIC = SCALARS_NUMERIC & SCALARS_CONCRETE,
};

// The one with the lowest conversion rank, or SCALAR_NONE. Only constants may stay abstract.
static inline Scalar scalar_choose(uint32_t scalars, Phase phase) {
    if (phase != PHASE_CONST) scalars &= SCALARS_CONCRETE;
    if (scalars & 1 << SCALAR_ABSTRACT_INT) return SCALAR_ABSTRACT_INT;
    if (scalars & 1 << SCALAR_ABSTRACT_FLOAT && !(scalars & SCALARS_CONCRETE_INTEGER))
        return SCALAR_ABSTRACT_FLOAT;
    return (Scalar)__builtin_ctz(scalars | 1 << SCALAR_NONE);
}

// `type` is a scalar, a vector or a matrix.
static inline const Type *type_reshape(const Type *type, Scalar scalar) {
    return &wgsl_numeric_types[scalar][type->id / 4 % 4][type->id % 4];
}

static inline bool type_is_handle(const Type *type) {
    return type->kind >= TYPE_SAMPLER;
}

// The store type of a pointer, or else `type`.
static inline const Type *type_behind_pointer(const Type *type) {
    return type->kind == TYPE_POINTER ? type->element : type;
}

// `count` is zero for a runtime-sized array, and when there is a `count_expression`.
const Type *type_array(Checker *checker, Span span, const Type *element, uint32_t count,
                       const Expression *count_expression);
const Type *type_atomic(Checker *checker, Scalar scalar);
const Type *type_pointer(Checker *checker, AddressSpace space, const Type *store,
                         AccessMode access);
// `prototype` has the fields of a texture or a sampler.
const Type *type_handle(Checker *checker, const Type *prototype);
// Gives the members their offsets.
const Type *type_struct(Checker *checker, Span span, const Name *name, Member *members,
                        uint32_t count);
const Type *type_builtin_result(Checker *checker, Builtin builtin, const Type *argument);
const Type *type_with_scalar(Checker *checker, Span span, const Type *type, Scalar scalar);
// The member's index, or -1.
int32_t type_find_member(Checker *checker, const Type *type, const Name *name);
const char *type_spelling(Checker *checker, const Type *type);
// For messages.
const char *type_text(Checker *checker, const Type *type);

// parser.c and attributes.c

void module_parse(Checker *checker);
void extension_require(Checker *checker, Span span, sheaf_wgsl_extension extension,
                       const char *what);
const char *operator_text(Operator operation);
const char *attribute_name(AttributeKind kind);
const char *builtin_value_name(sheaf_wgsl_builtin builtin);
void filters_apply(Filters *filters, const Attribute *attributes);

static inline const Attribute *attribute_find(const Attribute *attributes, AttributeKind kind) {
    while (attributes && attributes->kind != kind) attributes = attributes->next;
    return attributes;
}

// resolve_type.c

// What an identifier declares, or NULL when it means something predeclared. Fails when neither.
Declaration *identifier_resolve(Checker *checker, const Expression *identifier);
COLD _Noreturn void identifier_fail(Checker *checker, const Expression *identifier,
                                    const char *expected);
const Type *type_resolve(Checker *checker, Expression *specifier);
// Reads the address space and the access mode, which may be NULL, of a var or a pointer type.
void memory_view_resolve(Checker *checker, const Expression *space_name,
                         const Expression *access_name, uint8_t *space, uint8_t *access);
void store_type_check(Checker *checker, Span span, const Type *type, AddressSpace space,
                      AccessMode access);

// resolve_expression.c

// Counts one level of an expression or a type specifier. The caller takes it off again.
static inline void depth_enter(Checker *checker, Span span) {
    if (UNLIKELY(++checker->depth > WGSL_MAX_EXPRESSION_DEPTH))
        checker_fail(checker, span,
                     "this expression is nested deeper than the limit of %d; split it with 'let'",
                     WGSL_MAX_EXPRESSION_DEPTH);
}

// The result may be a reference, or a call that returns nothing.
void expression_resolve(Checker *checker, Expression *expression);
// Applies the load rule.
void expression_load(Checker *checker, const Expression *expression);

static inline void value_resolve(Checker *checker, Expression *expression) {
    if (expression->kind == EXPRESSION_CONSTANT) return;
    expression_resolve(checker, expression);
    if (expression->space || !expression->type) expression_load(checker, expression);
}

// `what` says what it is, as in "an array's size".
void value_resolve_by(Checker *checker, Expression *expression, Phase phase, const char *what);
// `e` is an abstract constant, and `type` one that it can become.
void constant_materialize(Checker *checker, Expression *expression, const Type *type);
// Whether the value has `type`, after any automatic conversion.
bool value_try_convert(Checker *checker, Expression *expression, const Type *type);
void value_convert(Checker *checker, Expression *expression, const Type *type, const char *what);
void value_concretize(Checker *checker, Expression *expression);

// `scalar` is one that the value's can become.
static inline void value_convert_scalar(Checker *checker, Expression *expression, Scalar scalar) {
    if (expression->type->scalar != scalar)
        constant_materialize(checker, expression, type_reshape(expression->type, scalar));
}

// For an expression with its type and phase: folds it, or checks its constant operands.
void expression_finish(Checker *checker, Expression *expression);
// Its left operand is already resolved.
void binary_resolve(Checker *checker, Expression *expression);
// The var or parameter that a reference, a pointer, a texture or a sampler comes from.
Declaration *expression_root(const Expression *expression);

// resolve_call.c and overloads.c

void call_resolve(Checker *checker, Expression *expression);
COLD const char *arguments_text(Checker *checker, const Expression *call);
// Picks the overload, converts the arguments and sets the type.
void overload_resolve(Checker *checker, Expression *call);
// True the first time that `owner` meets this pair.
bool sampling_is_new(Checker *checker, Span span, const void *owner, Sampling sampling);
// `what` is for the message if a stage outside `stages` reaches it.
void function_restrict(Checker *checker, WGPUShaderStage stages, Span span, const char *what);

// resolve_statement.c and resolve_declaration.c

void function_body_resolve(Checker *checker, Function *function);
// A var, let, const or override.
void variable_resolve(Checker *checker, Declaration *declaration);
void assertion_check(Checker *checker, Expression *condition);
// Its one argument, which must be a constant that is not negative.
uint32_t attribute_number(Checker *checker, const Attribute *attribute);
void module_resolve(Checker *checker);
// All that `start` uses, directly or not, each before its users, and then `start`.
// The list lasts until the next call.
DeclarationList declaration_reach(Checker *checker, const Declaration *start);

// entry_point.c

IoAttributes io_resolve(Checker *checker, const Attribute *attributes, const Type *type);
void struct_io_check(Checker *checker, const Type *type);
// One value of @workgroup_size or @subgroup_size.
void size_check(Checker *checker, AttributeKind kind, Span span, int64_t size);
void entry_attributes_resolve(Checker *checker, Function *function);
EntryPoint entry_point_check(Checker *checker, const Function *function);

// alias.c

// Records a read or a write through a reference or a pointer.
void access_record(Checker *checker, const Expression *view, AccessMode modes);
void call_check_aliases(Checker *checker, const Expression *call);

// uniformity.c and reflect.c

void module_check_uniformity(Checker *checker);
void module_reflect(Checker *checker, sheaf_wgsl_module *module);
