// Resolves names, type specifiers, address spaces and access modes.
#include "wgsl/checker.h"

#include <inttypes.h>

static const Name *identifier_name(const Expression *identifier) {
    return identifier->kind == EXPRESSION_LOCAL ? identifier->declaration->name
                                                : identifier->identifier.name;
}

COLD _Noreturn static void unknown_name_fail(Checker *checker, const Expression *identifier) {
    const Name *name = identifier->identifier.name;
    Suggestion suggestion = {.name = name};
    uint32_t offset = identifier->span.offset;
    for (const Declaration *local = checker->function ? checker->global->last_child : NULL; local;
         local = local->previous) {
        bool is_in_scope = local->span.offset < offset && offset < local->scope_end;
        if (local->name == name)
            checker_note(checker, local->span, "this declaration is not in scope there");
        else if (is_in_scope)
            suggestion_consider(&suggestion, local->name->text, local->name->length);
    }
    array_for_each (global, &checker->globals) {
        const Name *other = global->declaration->name;
        if (other) suggestion_consider(&suggestion, other->text, other->length);
    }
    predeclared_suggest(&suggestion);
    checker_fail(checker, identifier->span, "unknown name '%s'%s", name_text(checker, name),
                 suggestion_text(checker, &suggestion));
}

Declaration *identifier_resolve(Checker *checker, const Expression *identifier) {
    if (identifier->kind == EXPRESSION_LOCAL) return identifier->declaration;
    const Name *name = identifier->identifier.name;
    if (UNLIKELY(!name->declaration && !name->meaning)) unknown_name_fail(checker, identifier);
    if (UNLIKELY(identifier->argument_count && name->declaration))
        checker_fail(checker, identifier->span, "'%s' takes no template arguments",
                     name_text(checker, name));
    return name->declaration;
}

static bool expression_is_identifier(const Expression *expression) {
    return expression->kind == EXPRESSION_IDENTIFIER || expression->kind == EXPRESSION_LOCAL;
}

void identifier_fail(Checker *checker, const Expression *identifier, const char *expected) {
    static const char *const declarations[] = {
        [DECLARATION_VAR] = "a variable",        [DECLARATION_LET] = "a 'let' value",
        [DECLARATION_PARAMETER] = "a parameter", [DECLARATION_OVERRIDE] = "an override",
        [DECLARATION_CONST] = "a constant",      [DECLARATION_ALIAS] = "a type",
        [DECLARATION_STRUCT] = "a type",         [DECLARATION_FUNCTION] = "a function",
    };
    static const char *const meanings[MEANING_FORMAT + 1] = {
        [MEANING_BUILTIN] = "a built-in function",
        [MEANING_SPACE] = "an address space",
        [MEANING_ACCESS] = "an access mode",
        [MEANING_FORMAT] = "a texel format",
    };
    if (!expression_is_identifier(identifier))
        checker_fail(checker, identifier->span, "expected %s, but found '%s'", expected,
                     span_text(checker, identifier->span));
    const Declaration *declaration = identifier_resolve(checker, identifier);
    const Name *name = identifier_name(identifier);
    if (declaration)
        checker_note(checker, declaration->span,
                     name->meaning ? "this declaration hides the predeclared name"
                                   : "declared here");
    const char *found = declaration ? declarations[declaration->kind] : meanings[name->meaning];
    checker_fail(checker, identifier->span, "expected %s, but '%s' is %s", expected,
                 name_text(checker, name), found ? found : "a type");
}

static uint16_t enumerant_resolve(Checker *checker, const Expression *expression, Meaning meaning,
                                  const char *expected) {
    if (!expression_is_identifier(expression) || identifier_resolve(checker, expression) ||
        expression->identifier.name->meaning != meaning || expression->argument_count)
        identifier_fail(checker, expression, expected);
    return expression->identifier.name->detail;
}

// Memory views

void memory_view_resolve(Checker *checker, const Expression *space_name,
                         const Expression *access_name, uint8_t *space, uint8_t *access) {
    *space = (uint8_t)enumerant_resolve(checker, space_name, MEANING_SPACE, "an address space");
    *access = *space <= SPACE_WORKGROUP ? ACCESS_MODE_READ_WRITE : ACCESS_MODE_READ;
    if (!access_name) return;
    *access = (uint8_t)enumerant_resolve(checker, access_name, MEANING_ACCESS, "an access mode");
    if (*space != SPACE_STORAGE)
        checker_fail(checker, access_name->span,
                     "only the storage address space takes an access mode; remove it");
    if (*access == ACCESS_MODE_WRITE)
        checker_fail(checker, access_name->span,
                     "storage buffers cannot be write-only; use 'read_write'");
}

// Why the type cannot be stored there, or NULL.
static const char *store_type_fault(const Type *type, AddressSpace space, AccessMode access) {
    if (type->kind == TYPE_POINTER) return "pointers cannot be stored; use 'let'";
    if (type_is_handle(type))
        return "textures and samplers are declared at module scope with a plain 'var'";
    if (type->flags & TYPE_IS_OVERRIDE_SIZED && space != SPACE_WORKGROUP)
        return "only a workgroup array can be sized by an override";
    if (type->flags & TYPE_IS_RUNTIME_SIZED && space != SPACE_STORAGE)
        return "only a storage buffer can hold a runtime-sized array; give the array a size";
    if (type->flags & TYPE_HAS_ATOMIC && space != SPACE_WORKGROUP &&
        (space != SPACE_STORAGE || access != ACCESS_MODE_READ_WRITE))
        return "atomics need <storage, read_write> or <workgroup>";
    if (space >= SPACE_UNIFORM && !(type->flags & TYPE_IS_HOST_SHAREABLE))
        return "bool cannot be shared with the host; use u32";
    if (space == SPACE_IMMEDIATE && type->flags & TYPE_HAS_ARRAY)
        return "immediate data cannot hold arrays";
    return NULL;
}

void store_type_check(Checker *checker, Span span, const Type *type, AddressSpace space,
                      AccessMode access) {
    const char *fault = store_type_fault(type, space, access);
    if (fault)
        checker_fail(checker, span, "%s cannot be in the %s address space: %s",
                     type_text(checker, type), predeclared_spelling(MEANING_SPACE, space), fault);
}

// Type generators

static Expression **template_arguments(Checker *checker, const Expression *specifier,
                                       uint32_t least, uint32_t most, const char *form) {
    if (specifier->argument_count < least || specifier->argument_count > most)
        checker_fail(checker, specifier->span, "'%s' %s%s",
                     name_text(checker, specifier->identifier.name),
                     most ? "needs the template list " : "takes no template arguments", form);
    return most ? specifier->identifier.arguments : NULL;
}

// The one argument of a generator that takes a scalar.
static Scalar scalar_argument(Checker *checker, const Expression *specifier, uint32_t allowed,
                              const char *form) {
    Expression *argument = template_arguments(checker, specifier, 1, 1, form)[0];
    const Type *type = type_resolve(checker, argument);
    if (type->kind != TYPE_SCALAR || !(allowed >> type->scalar & 1))
        checker_fail(checker, argument->span, "'%s' takes %s, not <%s>",
                     name_text(checker, specifier->identifier.name), form,
                     type_text(checker, type));
    return type->scalar;
}

static const Type *array_resolve(Checker *checker, const Expression *specifier) {
    Expression **arguments =
        template_arguments(checker, specifier, 1, 2, "<element type> or <element type, count>");
    const Type *element = type_resolve(checker, arguments[0]);
    if (element->kind > TYPE_STRUCT ||
        element->flags & (TYPE_IS_RUNTIME_SIZED | TYPE_IS_OVERRIDE_SIZED))
        checker_fail(checker, arguments[0]->span,
                     "an array's elements must be plain data of a constant size, which %s is not",
                     type_text(checker, element));
    if (specifier->argument_count == 1)
        return type_array(checker, specifier->span, element, 0, NULL);

    // A type is needed even where values are not.
    Expression *count = arguments[1];
    bool was_unevaluated = checker->is_unevaluated;
    checker->is_unevaluated = false;
    value_resolve_by(checker, count, PHASE_OVERRIDE, "an array's size");
    value_concretize(checker, count);
    checker->is_unevaluated = was_unevaluated;
    if (count->type->kind != TYPE_SCALAR || !scalar_is_integer(count->type->scalar))
        checker_fail(checker, count->span, "an array's size must be an integer, not %s",
                     type_text(checker, count->type));
    if (count->phase == PHASE_OVERRIDE)
        return type_array(checker, specifier->span, element, 0, count);
    if (count->value.integer <= 0)
        checker_fail(checker, count->span, "an array's size must be at least 1, not %" PRId64,
                     count->value.integer);
    return type_array(checker, specifier->span, element, (uint32_t)count->value.integer, NULL);
}

static const Type *pointer_resolve(Checker *checker, const Expression *specifier) {
    Expression **arguments = template_arguments(
        checker, specifier, 2, 3, "<address space, type> or <storage, type, access mode>");
    uint8_t space, access;
    memory_view_resolve(checker, arguments[0], specifier->argument_count == 3 ? arguments[2] : NULL,
                        &space, &access);
    const Type *store = type_resolve(checker, arguments[1]);
    store_type_check(checker, arguments[1]->span, store, space, access);
    return type_pointer(checker, space, store, access);
}

static const Type *texture_resolve(Checker *checker, const Expression *specifier) {
    uint16_t detail = specifier->identifier.name->detail;
    Type texture = {.kind = TYPE_TEXTURE,
                    .scalar = SCALAR_F32,
                    .texture = (uint8_t)(detail / 16),
                    .dimension = detail % 16};
    if (texture.texture == TEXTURE_STORAGE) {
        Expression **arguments =
            template_arguments(checker, specifier, 2, 2, "<texel format, access mode>");
        uint16_t format =
            enumerant_resolve(checker, arguments[0], MEANING_FORMAT, "a texel format");
        texture.format = (WGPUTextureFormat)(format / 16);
        texture.scalar = format % 16;
        texture.access =
            (uint8_t)enumerant_resolve(checker, arguments[1], MEANING_ACCESS, "an access mode");
    } else if (texture.texture <= TEXTURE_MULTISAMPLED) {
        texture.scalar = scalar_argument(checker, specifier, SCALARS_CONCRETE_INTEGER | SCALARS_F32,
                                         "<f32>, <i32> or <u32>");
    } else {
        template_arguments(checker, specifier, 0, 0, "");
    }
    return type_handle(checker, &texture);
}

static const Type *predeclared_type_resolve(Checker *checker, const Expression *specifier) {
    const Name *name = specifier->identifier.name;
    uint32_t high = name->detail / 16, low = name->detail % 16;
    switch (name->meaning) {
    case MEANING_NUMERIC_TYPE:
        template_arguments(checker, specifier, 0, 0, "");
        if (high == SCALAR_F16)
            extension_require(checker, specifier->span, SHEAF_WGSL_EXTENSION_F16, "f16");
        return &wgsl_numeric_types[high][low / 4][low % 4];
    case MEANING_SHAPE:
        if (high > 1)
            return type_matrix(scalar_argument(checker, specifier, SCALARS_FLOAT, "<f32> or <f16>"),
                               high, low);
        return type_vector(scalar_argument(checker, specifier, SCALARS_ALL,
                                           "<f32>, <f16>, <i32>, <u32> or <bool>"),
                           low);
    case MEANING_ARRAY: return array_resolve(checker, specifier);
    case MEANING_ATOMIC:
        return type_atomic(checker,
                           scalar_argument(checker, specifier, SCALARS_INTEGER, "<i32> or <u32>"));
    case MEANING_POINTER: return pointer_resolve(checker, specifier);
    case MEANING_TEXTURE: return texture_resolve(checker, specifier);
    case MEANING_SAMPLER:
        template_arguments(checker, specifier, 0, 0, "");
        return type_handle(checker, &(Type){.kind = TYPE_SAMPLER,
                                            .scalar = SCALAR_NONE,
                                            .flags = name->detail ? TYPE_IS_COMPARISON : 0});
    default: identifier_fail(checker, specifier, "a type");
    }
}

const Type *type_resolve(Checker *checker, Expression *specifier) {
    if (!expression_is_identifier(specifier)) identifier_fail(checker, specifier, "a type");
    const Declaration *declaration = identifier_resolve(checker, specifier);
    if (declaration) {
        if (declaration->kind != DECLARATION_STRUCT && declaration->kind != DECLARATION_ALIAS)
            identifier_fail(checker, specifier, "a type");
        return declaration->type;
    }
    depth_enter(checker, specifier->span);
    const Type *type = predeclared_type_resolve(checker, specifier);
    checker->depth--;
    return type;
}
