// Resolves declarations. Those at module scope go in dependency order, found with an explicit
// stack, so that a chain of any length needs no recursion.
#include "wgsl/checker.h"

#include <inttypes.h>

void assertion_check(Checker *checker, Expression *condition) {
    value_resolve_by(checker, condition, PHASE_CONST, "an assertion");
    value_convert(checker, condition, type_scalar(SCALAR_BOOL), "an assertion");
    if (!condition->value.integer)
        checker_fail(checker, condition->span, "the assertion '%s' is false",
                     span_text(checker, condition->span));
}

uint32_t attribute_number(Checker *checker, const Attribute *attribute) {
    Expression *expression = attribute->arguments[0];
    value_resolve_by(checker, expression, PHASE_CONST, "this attribute's argument");
    if (expression->type->kind != TYPE_SCALAR || !scalar_is_integer(expression->type->scalar))
        checker_fail(checker, expression->span, "@%s takes an i32 or a u32, not %s",
                     attribute_name(attribute->kind), type_text(checker, expression->type));
    value_concretize(checker, expression);
    if (expression->value.integer < 0)
        checker_fail(checker, expression->span, "@%s cannot be negative, but is %" PRId64,
                     attribute_name(attribute->kind), expression->value.integer);
    return (uint32_t)expression->value.integer;
}

// Variables and values

static void initializer_resolve(Checker *checker, Declaration *declaration) {
    Expression *expression = declaration->initializer;
    Phase phase = declaration->kind == DECLARATION_CONST ? PHASE_CONST
                  : declaration->is_global               ? PHASE_OVERRIDE
                                                         : PHASE_RUNTIME;
    value_resolve_by(checker, expression, phase,
                     declaration->kind == DECLARATION_CONST ? "the value of a 'const'"
                                                            : "an initializer at module scope");
    if (declaration->type)
        value_convert(checker, expression, declaration->type, "the initializer");
    else if (declaration->kind != DECLARATION_CONST)
        value_concretize(checker, expression);
    declaration->type = expression->type;
}

static void var_check(Checker *checker, Declaration *declaration) {
    declaration->space = declaration->is_global ? SPACE_HANDLE : SPACE_FUNCTION;
    declaration->access = declaration->is_global ? ACCESS_MODE_READ : ACCESS_MODE_READ_WRITE;
    if (declaration->space_name) {
        memory_view_resolve(checker, declaration->space_name, declaration->access_name,
                            &declaration->space, &declaration->access);
        if (declaration->is_global == (declaration->space == SPACE_FUNCTION))
            checker_fail(
                checker, declaration->space_name->span, "a %s variable can only be declared %s",
                predeclared_spelling(MEANING_SPACE, declaration->space),
                declaration->is_global ? "in a function; use <private>" : "at module scope");
    }
    if (declaration->space != SPACE_HANDLE)
        store_type_check(checker,
                         declaration->type_specifier ? declaration->type_specifier->span
                                                     : declaration->span,
                         declaration->type, declaration->space, declaration->access);
    else if (!type_is_handle(declaration->type))
        checker_fail(checker, declaration->span,
                     "'%s' needs an address space: var<uniform>, var<storage>, var<workgroup> or "
                     "var<private>",
                     name_text(checker, declaration->name));
    if (declaration->initializer && declaration->space > SPACE_PRIVATE)
        checker_fail(checker, declaration->initializer->span,
                     "only function and private variables can have an initializer");
}

void variable_resolve(Checker *checker, Declaration *declaration) {
    if (declaration->type_specifier)
        declaration->type = type_resolve(checker, declaration->type_specifier);
    if (declaration->initializer) initializer_resolve(checker, declaration);
    if (declaration->kind == DECLARATION_VAR) var_check(checker, declaration);
    if (declaration->kind == DECLARATION_LET && declaration->type->kind >= TYPE_POINTER)
        declaration->root = expression_root(declaration->initializer);
    if (declaration->kind == DECLARATION_OVERRIDE && declaration->type->kind != TYPE_SCALAR)
        checker_fail(checker, declaration->span,
                     "an override must be a scalar, not %s; use one for each component",
                     type_text(checker, declaration->type));
}

static void binding_resolve(Checker *checker, Global *global) {
    const Declaration *declaration = &global->declaration;
    if (!declaration_is_resource(declaration)) {
        if (declaration->attributes)
            checker_fail(checker, declaration->attributes->span,
                         "a %s variable takes no @group or @binding",
                         predeclared_spelling(MEANING_SPACE, declaration->space));
        return;
    }
    const Attribute *group = attribute_find(declaration->attributes, ATTRIBUTE_GROUP),
                    *binding = attribute_find(declaration->attributes, ATTRIBUTE_BINDING);
    if (!group || !binding)
        checker_fail(checker, declaration->span,
                     "'%s' is a resource, so it needs both @group and @binding",
                     name_text(checker, declaration->name));
    global->group = attribute_number(checker, group);
    global->binding = attribute_number(checker, binding);
    TableValue *entry =
        table_entry(checker, TABLE_BINDING, NULL, (uint64_t)global->group << 32 | global->binding);
    if (entry->pointer) global->shares_binding = ((Global *)entry->pointer)->shares_binding = true;
    entry->pointer = global;
}

static void override_id_resolve(Checker *checker, Global *global) {
    const Attribute *attribute = global->declaration.attributes;
    if (!attribute) return;
    uint32_t id = attribute_number(checker, attribute);
    if (id > UINT16_MAX)
        checker_fail(checker, attribute->span, "@id can be at most %d, but is %u", UINT16_MAX, id);
    TableValue *entry = table_entry(checker, TABLE_OVERRIDE_ID, NULL, id);
    if (entry->pointer) {
        checker_note(checker, ((const Attribute *)entry->pointer)->span, "the other is here");
        checker_fail(checker, attribute->span, "two overrides have @id(%u)", id);
    }
    entry->pointer = attribute;
    global->has_id = true;
    global->id = (uint16_t)id;
}

// Structs

static void member_layout_resolve(Checker *checker, Member *member, const Attribute *attributes) {
    const Type *type = member->type;
    const Attribute *align = attribute_find(attributes, ATTRIBUTE_ALIGN),
                    *size = attribute_find(attributes, ATTRIBUTE_SIZE);
    if (align) {
        member->alignment = attribute_number(checker, align);
        if (__builtin_popcount(member->alignment) != 1)
            checker_fail(checker, align->span, "@align must be a power of two, not %u",
                         member->alignment);
        if (member->alignment < type->alignment)
            checker_fail(checker, align->span, "@align must be at least %u for %s, not %u",
                         type->alignment, type_text(checker, type), member->alignment);
    }
    if (size) {
        member->size = attribute_number(checker, size);
        if (type->flags & TYPE_IS_RUNTIME_SIZED)
            checker_fail(checker, size->span, "a runtime-sized array cannot have @size");
        if (member->size < type->size)
            checker_fail(checker, size->span, "@size must be at least %u for %s, not %u",
                         type->size, type_text(checker, type), member->size);
    }
}

static Member member_declare(Checker *checker, const Declaration *declaration, bool is_last) {
    const Type *type = type_resolve(checker, declaration->type_specifier);
    Span span = declaration->type_specifier->span;
    if (type->kind > TYPE_STRUCT || type->flags & TYPE_IS_OVERRIDE_SIZED)
        checker_fail(checker, span,
                     "a member must be plain data that no override sizes, which %s is not",
                     type_text(checker, type));
    if (type->flags & TYPE_IS_RUNTIME_SIZED && (!is_last || type->kind != TYPE_ARRAY))
        checker_fail(checker, span,
                     "a runtime-sized array can only be the last member of the outermost struct");
    Member member = {.name = declaration->name,
                     .type = type,
                     .span = declaration->span,
                     .size = type->size,
                     .alignment = type->alignment};
    if (declaration->attributes) {
        member_layout_resolve(checker, &member, declaration->attributes);
        member.io = io_resolve(checker, declaration->attributes, type);
    }
    return member;
}

static void struct_resolve(Checker *checker, Declaration *declaration) {
    // The parser linked the members backwards.
    Declaration *first = NULL;
    uint32_t count = 0;
    for (Declaration *member = checker->global->last_child; member;
         member = member->previous, count++) {
        member->shadowed = first;
        first = member;
    }
    Member *members = arena_allocate(checker->arena, count * sizeof *members), *next = members;
    for (const Declaration *member = first; member; member = member->shadowed)
        *next++ = member_declare(checker, member, !member->shadowed);
    declaration->type = type_struct(checker, declaration->span, declaration->name, members, count);
    struct_io_check(checker, declaration->type);
}

// Functions

static void function_resolve(Checker *checker, Function *function) {
    Declaration *declaration = &function->declaration;
    FunctionFacts *facts = function->facts;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        Declaration *parameter = function->parameters[i];
        parameter->type = type_resolve(checker, parameter->type_specifier);
        if (parameter->type->kind < TYPE_POINTER &&
            !(parameter->type->flags & TYPE_IS_CONSTRUCTIBLE))
            checker_fail(checker, parameter->type_specifier->span,
                         "%s cannot be passed by value; pass a pointer to it",
                         type_text(checker, parameter->type));
    }
    if (declaration->type_specifier) {
        declaration->type = type_resolve(checker, declaration->type_specifier);
        if (!(declaration->type->flags & TYPE_IS_CONSTRUCTIBLE))
            checker_fail(checker, declaration->type_specifier->span,
                         "a function cannot return %s; only plain data of a constant size",
                         type_text(checker, declaration->type));
    }
    const Attribute *must_use = attribute_find(declaration->attributes, ATTRIBUTE_MUST_USE);
    if (must_use && !declaration->type)
        checker_fail(checker, must_use->span, "@must_use needs a function that returns a value");
    facts->must_use = must_use != NULL;
    if (checker->has_pointer_types)
        facts->parameter_accesses = arena_new(checker->scratch, uint8_t, function->parameter_count);
    function->uses = checker->global->uses;
    entry_attributes_resolve(checker, function);
    function_body_resolve(checker, function);
    array_push_in(checker->scratch, &checker->functions, function);
}

// The module

static void global_resolve(Checker *checker, GlobalFacts *global) {
    Declaration *declaration = global->declaration;
    checker->global = global;
    switch (declaration->kind) {
    case DECLARATION_FUNCTION: function_resolve(checker, function_of(declaration)); break;
    case DECLARATION_STRUCT: struct_resolve(checker, declaration); break;
    case DECLARATION_ALIAS:
        declaration->type = type_resolve(checker, declaration->type_specifier);
        break;
    case DECLARATION_CONST_ASSERT: assertion_check(checker, declaration->initializer); break;
    default:
        variable_resolve(checker, declaration);
        if (declaration->kind == DECLARATION_VAR) binding_resolve(checker, (Global *)declaration);
        if (declaration->kind == DECLARATION_OVERRIDE)
            override_id_resolve(checker, (Global *)declaration);
    }
    global->is_resolved = true;
}

// A declaration that waits for the one at its next mention.
typedef struct {
    GlobalFacts *global;
    uint32_t mention;
} Waiting;

COLD _Noreturn static void cycle_fail(Checker *checker, const Waiting *stack, uint32_t count,
                                      const Declaration *declaration) {
    uint32_t start = 0;
    while (stack[start].global->declaration != declaration) start++;
    for (uint32_t i = start; i < count && i < start + MAX_NOTES; i++) {
        const Mention *mention = &checker->mentions.items[stack[i].mention - 1];
        checker_note(checker, mention->span, "'%s' uses '%s' here",
                     name_text(checker, stack[i].global->declaration->name),
                     name_text(checker, mention->name));
    }
    checker_fail(
        checker, declaration->span, "'%s' depends on itself%s",
        name_text(checker, declaration->name),
        declaration->kind == DECLARATION_FUNCTION ? "; WGSL has no recursion, so use a loop" : "");
}

void module_resolve(Checker *checker) {
    ARRAY(Waiting) stack = {0};
    uint32_t visit = ++checker->visit;
    array_for_each (root, &checker->globals) {
        if (!root->is_resolved)
            array_push_in(checker->scratch, &stack, (Waiting){root, root->mentions_begin});
        while (stack.count) {
            Waiting *top = &stack.items[stack.count - 1];
            GlobalFacts *global = top->global;
            global->visit = visit;
            if (top->mention == global->mentions_end) {
                global_resolve(checker, global);
                stack.count--;
                continue;
            }
            const Declaration *declaration =
                checker->mentions.items[top->mention++].name->declaration;
            if (!declaration) continue;
            // Constants and structs lead to no function, var or override.
            if (declaration->kind != DECLARATION_CONST && declaration->kind != DECLARATION_STRUCT)
                array_push_in(checker->arena, &global->uses, declaration);
            GlobalFacts *used = &checker->globals.items[declaration->index];
            if (used->is_resolved) continue;
            if (used->visit == visit) cycle_fail(checker, stack.items, stack.count, declaration);
            array_push_in(checker->scratch, &stack, (Waiting){used, used->mentions_begin});
        }
    }
}

// Uses

DeclarationList declaration_reach(Checker *checker, const Declaration *start) {
    uint32_t visit = ++checker->visit;
    checker->reached.count = checker->walk.count = 0;
    array_push_in(checker->scratch, &checker->walk,
                  (WalkStep){&checker->globals.items[start->index], 0});
    while (checker->walk.count) {
        WalkStep *top = &checker->walk.items[checker->walk.count - 1];
        if (top->use == top->global->uses.count) {
            checker_spend(checker, start->span, top->use + 1);
            array_push_in(checker->scratch, &checker->reached, top->global->declaration);
            checker->walk.count--;
            continue;
        }
        GlobalFacts *used = &checker->globals.items[top->global->uses.items[top->use++]->index];
        if (used->visit == visit) continue;
        used->visit = visit;
        array_push_in(checker->scratch, &checker->walk, (WalkStep){used, 0});
    }
    return checker->reached;
}
