// Parses declarations and statements, keeps the scopes of locals, and checks where jumps stand.
#include "wgsl/parser.h"

void parser_fail_expecting(Parser *parser, const char *expected) {
    Checker *checker = parser->checker;
    const Token *token = parser->token;
    Span span = token_span(token);
    if (token->kind == TOKEN_RESERVED)
        checker_fail(
            checker, span, "'%s' is reserved%s; choose another name", span_text(checker, span),
            token->name->text[0] == '_' ? ", like all that starts with two underscores" : "");
    TokenKind previous = token == parser->lexer.tokens.items ? TOKEN_SEMICOLON : token[-1].kind;
    if (previous == TOKEN_TEMPLATE_END &&
        (token->kind == TOKEN_IDENTIFIER || token->kind == TOKEN_NUMBER) && parser->bracket_depth)
        checker_fail(checker, token_span(&token[-1]),
                     "this '>' ends a template list; if '<' and '>' are comparisons, put each in "
                     "parentheses");
    if (token->kind == TOKEN_LESS && previous >= TOKEN_IDENTIFIER)
        checker_fail(checker, span, "this template list is never closed with '>'");
    // A missing terminator is missing from the line before.
    if (token->kind == TOKEN_END || !strcmp(expected, "';'"))
        span = (Span){parser->previous_end, 0};
    if (token->kind == TOKEN_END)
        checker_fail(checker, span, "expected %s, but the shader ends here", expected);
    checker_fail(
        checker, span, "expected %s, but found %s'%s'%s", expected,
        token->kind > TOKEN_RESERVED ? "the keyword " : "", span_text(checker, token_span(token)),
        token->kind == TOKEN_PLUS_PLUS ? ", which can only end a statement of its own" : "");
}

// Scopes

COLD _Noreturn static void redeclaration_fail(Checker *checker, const Declaration *declaration,
                                              const Declaration *other) {
    checker_note(checker, other->span, "the first declaration is here");
    checker_fail(checker, declaration->span, "'%s' is declared twice in the same scope",
                 name_text(checker, declaration->name));
}

static Declaration *declaration_parse_name(Parser *parser, DeclarationKind kind,
                                           Declaration *declaration) {
    if (!declaration) {
        declaration = arena_allocate(parser->checker->arena, sizeof *declaration);
        *declaration = (Declaration){0};
    }
    declaration->kind = kind;
    declaration->span = token_span(parser->token);
    declaration->name = parser_expect_name(parser, "a name");
    return declaration;
}

static void local_declare(Parser *parser, Declaration *declaration) {
    Declaration *other = declaration->name->declaration;
    if (other && !other->is_global && other->scope_depth == parser->scope_depth)
        redeclaration_fail(parser->checker, declaration, other);
    if (declaration->kind <= DECLARATION_PARAMETER)
        declaration->index = function_of(parser->global)->local_count++;
    declaration->scope_depth = parser->scope_depth;
    declaration->shadowed = other;
    declaration->name->declaration = declaration;
    declaration->previous = parser->last_child;
    parser->last_child = declaration;
    array_push_in(parser->checker->scratch, &parser->locals, declaration);
}

static void scope_leave(Parser *parser) {
    for (; parser->locals.count; parser->locals.count--) {
        Declaration *declaration = parser->locals.items[parser->locals.count - 1];
        if (declaration->scope_depth != parser->scope_depth) break;
        declaration->name->declaration = declaration->shadowed;
        declaration->scope_end = parser->previous_end;
    }
    parser->scope_depth--;
}

// Variables and values

static void typed_name_parse(Parser *parser, DeclarationKind kind, Declaration *declaration) {
    declaration_parse_name(parser, kind, declaration);
    parser_expect(parser, TOKEN_COLON, "':' and a type");
    declaration->type_specifier = identifier_parse(parser, "a type");
}

// ('var' template_list? | 'let' | 'const' | 'override') ident (':' type)? ('=' expression)?
static Declaration *variable_parse(Parser *parser, DeclarationKind kind, Declaration *declaration) {
    parser_advance(parser);
    Expression **view = NULL;
    uint16_t view_count = 0;
    if (kind == DECLARATION_VAR && parser_accept(parser, TOKEN_TEMPLATE_START))
        view = expression_list_parse(parser, TOKEN_TEMPLATE_END, &view_count);
    if (view_count > 2)
        checker_fail(parser->checker, view[2]->span,
                     "'var' takes an address space and an access mode, and no more");
    declaration = declaration_parse_name(parser, kind, declaration);
    declaration->space_name = view_count > 0 ? view[0] : NULL;
    declaration->access_name = view_count > 1 ? view[1] : NULL;
    if (parser_accept(parser, TOKEN_COLON))
        declaration->type_specifier = identifier_parse(parser, "a type");
    if (parser_accept(parser, TOKEN_EQUAL))
        declaration->initializer = expression_parse(parser);
    else if (kind == DECLARATION_LET || kind == DECLARATION_CONST)
        parser_fail_expecting(parser, "'=' and an initializer");
    else if (!declaration->type_specifier)
        parser_fail_expecting(parser, "a type or an initializer");
    return declaration;
}

// Statements

#define STATEMENT_SIZE(last_field) \
    (offsetof(Statement, last_field) + sizeof(((Statement *)NULL)->last_field))

static inline Statement *statement_new(Parser *parser, StatementKind kind, size_t size) {
    Statement *statement = arena_allocate(parser->checker->arena, size);
    memset(statement, 0, size);
    statement->kind = kind;
    statement->span = token_span(parser->token);
    return statement;
}

// One that has at most an expression, a declaration or a first statement.
static Statement *small_statement_new(Parser *parser, StatementKind kind) {
    return statement_new(parser, kind, STATEMENT_SIZE(block));
}

static Attribute *filters_parse(Parser *parser) {
    Attribute *attributes = attributes_parse(parser);
    if (attributes)
        attributes_restrict(parser->checker, attributes, ATTRIBUTE_BIT(DIAGNOSTIC), "a statement");
    return attributes;
}

static void brace_open(Parser *parser) {
    if (++parser->brace_depth > WGSL_MAX_BRACE_DEPTH)
        checker_fail(parser->checker, token_span(parser->token),
                     "braces are nested deeper than the limit of %d; move code into functions",
                     WGSL_MAX_BRACE_DEPTH);
    parser_expect(parser, TOKEN_LEFT_BRACE, "'{'");
}

static void brace_close(Parser *parser) {
    parser_expect(parser, TOKEN_RIGHT_BRACE, "'}'");
    parser->brace_depth--;
}

static Statement *statement_parse(Parser *parser);

// Stops at '}', and at what only a loop can go on with. The scope is the caller's to enter.
static Statement *block_begin(Parser *parser, Attribute *attributes) {
    Statement *block = small_statement_new(parser, STATEMENT_BLOCK), **link = &block->block.first;
    block->attributes = attributes;
    brace_open(parser);
    for (;;) {
        TokenKind kind = parser->token->kind;
        if (kind == TOKEN_RIGHT_BRACE || kind == TOKEN_CONTINUING || kind == TOKEN_END)
            return block;
        if (kind == TOKEN_BREAK && parser->token[1].kind == TOKEN_IF) return block;
        if (parser_accept(parser, TOKEN_SEMICOLON)) continue;
        *link = statement_parse(parser);
        link = &(*link)->next;
    }
}

static void block_end(Parser *parser) {
    if (parser->token->kind == TOKEN_BREAK || parser->token->kind == TOKEN_CONTINUING)
        checker_fail(
            parser->checker, token_span(parser->token), "%s",
            parser->token->kind == TOKEN_BREAK
                ? "'break if' can only end a continuing block; write 'if condition { break; }'"
                : "a continuing block can only end the body of a 'loop'");
    brace_close(parser);
    scope_leave(parser);
}

// compound_statement: attribute* '{' statement* '}'
static Statement *block_parse(Parser *parser, Attribute *attributes) {
    parser->scope_depth++;
    Statement *block = block_begin(parser, attributes);
    block_end(parser);
    return block;
}

static Statement *local_statement_parse(Parser *parser, DeclarationKind kind) {
    Statement *statement = small_statement_new(parser, STATEMENT_DECLARATION);
    statement->declaration = variable_parse(parser, kind, NULL);
    local_declare(parser, statement->declaration);
    return statement;
}

// variable_updating_statement | func_call_statement
static Statement *update_parse(Parser *parser) {
    Statement *statement = statement_new(parser, STATEMENT_EVALUATE, STATEMENT_SIZE(assign));
    if (parser_accept(parser, TOKEN_UNDERSCORE)) {
        parser_expect(parser, TOKEN_EQUAL, "'='");
        statement->is_phony = true;
        statement->expression = expression_parse(parser);
        return statement;
    }
    TokenKind first = parser->token->kind;
    if (first != TOKEN_IDENTIFIER && first != TOKEN_STAR && first != TOKEN_LEFT_PAREN &&
        first != TOKEN_AND)
        parser_fail_expecting(parser, "a statement");
    Expression *target = statement->expression = unary_parse(parser);
    Token token = *parser->token;
    if (parser_accept(parser, TOKEN_EQUAL)) {
        statement->kind = STATEMENT_ASSIGN;
        statement->assign.value = expression_parse(parser);
    } else if (parser_accept(parser, TOKEN_COMPOUND_ASSIGN)) {
        statement->kind = STATEMENT_COMPOUND_ASSIGN;
        statement->expression = binary_new(parser, token.detail, target, expression_parse(parser));
    } else if (parser_accept(parser, TOKEN_PLUS_PLUS) || parser_accept(parser, TOKEN_MINUS_MINUS)) {
        statement->kind = STATEMENT_COMPOUND_ASSIGN;
        statement->is_increment = true;
        statement->expression = binary_new(
            parser, token.kind == TOKEN_PLUS_PLUS ? OPERATOR_ADD : OPERATOR_SUBTRACT, target,
            constant_new(parser, token_span(&token), SCALAR_ABSTRACT_INT, (Value){1}));
    } else if (target->kind != EXPRESSION_UNRESOLVED_CALL || target->is_parenthesized) {
        parser_fail_expecting(parser, "'=' or '(', since a statement must assign or call");
    }
    return statement;
}

// What a `for` may start with.
static Statement *simple_statement_parse(Parser *parser) {
    switch (parser->token->kind) {
    case TOKEN_VAR: return local_statement_parse(parser, DECLARATION_VAR);
    case TOKEN_LET: return local_statement_parse(parser, DECLARATION_LET);
    case TOKEN_CONST: return local_statement_parse(parser, DECLARATION_CONST);
    default: return update_parse(parser);
    }
}

// if_statement: 'if' expression block ('else' 'if' expression block)* ('else' block)?
static Statement *if_parse(Parser *parser) {
    Statement *first, **link = &first;
    do {
        Statement *statement = *link = statement_new(parser, STATEMENT_IF, STATEMENT_SIZE(branch));
        parser_advance(parser);
        statement->branch.condition = expression_parse(parser);
        statement->branch.body = block_parse(parser, filters_parse(parser));
        if (!parser_accept(parser, TOKEN_ELSE)) return first;
        link = &statement->branch.otherwise;
    } while (parser->token->kind == TOKEN_IF);
    *link = block_parse(parser, filters_parse(parser));
    return first;
}

// switch_clause: ('case' case_selector (',' case_selector)* ','? | 'default') ':'? block
static SwitchClause *clause_parse(Parser *parser, Span *first_default) {
    Checker *checker = parser->checker;
    SwitchClause *clause = arena_new(checker->arena, SwitchClause, 1);
    clause->span = token_span(parser->token);
    bool is_case = parser_accept(parser, TOKEN_CASE);
    if (!is_case && parser->token->kind != TOKEN_DEFAULT)
        parser_fail_expecting(parser, "'case' or 'default'");
    uint32_t base = parser->expressions.count;
    do {
        Span span = token_span(parser->token);
        if (!parser_accept(parser, TOKEN_DEFAULT)) {
            Expression *selector = expression_parse(parser);
            array_push_in(checker->scratch, &parser->expressions, selector);
        } else if (first_default->length) {
            checker_note(checker, *first_default, "the first is here");
            checker_fail(checker, span, "a switch can have only one 'default'");
        } else {
            *first_default = span;
            clause->is_default = true;
        }
    } while (is_case && parser_accept(parser, TOKEN_COMMA) && parser->token->kind != TOKEN_COLON &&
             parser->token->kind != TOKEN_LEFT_BRACE && parser->token->kind != TOKEN_AT);
    clause->selector_count = parser->expressions.count - base;
    clause->selectors = expressions_take(parser, base);
    parser_accept(parser, TOKEN_COLON);
    clause->body = block_parse(parser, filters_parse(parser));
    return clause;
}

// switch_statement: 'switch' expression attribute* '{' switch_clause+ '}'
static Statement *switch_parse(Parser *parser) {
    Statement *statement = statement_new(parser, STATEMENT_SWITCH, STATEMENT_SIZE(selection));
    parser_advance(parser);
    statement->selection.selector = expression_parse(parser);
    statement->selection.body_attributes = filters_parse(parser);
    brace_open(parser);
    JumpTargets outer = parser->jumps;
    parser->jumps.can_break = true;
    Span first_default = {0};
    uint32_t selector_count = 0;
    for (SwitchClause **link = &statement->selection.clauses;
         parser->token->kind != TOKEN_RIGHT_BRACE; link = &(*link)->next) {
        *link = clause_parse(parser, &first_default);
        selector_count += (*link)->selector_count + (*link)->is_default;
        if (selector_count > WGSL_MAX_CASE_SELECTORS)
            checker_fail(parser->checker, statement->span,
                         "this switch has more case selectors than the limit of %d",
                         WGSL_MAX_CASE_SELECTORS);
    }
    if (!first_default.length)
        checker_fail(parser->checker, statement->span, "a switch needs a 'default' clause");
    parser->jumps = outer;
    brace_close(parser);
    return statement;
}

// continuing_statement: 'continuing' attribute* '{' statement* ('break' 'if' expression ';')? '}'
static void continuing_parse(Parser *parser, Statement *loop, Span first_continue) {
    for (uint32_t i = parser->locals.count; first_continue.length && i--;) {
        if (parser->locals.items[i]->span.offset < first_continue.offset) break;
        parser->locals.items[i]->is_bypassed = true;
    }
    parser->jumps = (JumpTargets){.is_in_continuing = true};
    parser->scope_depth++;
    loop->loop.continuing = block_begin(parser, filters_parse(parser));
    if (parser_accept(parser, TOKEN_BREAK)) {
        parser_advance(parser);
        loop->loop.break_if = expression_parse(parser);
        parser_expect(parser, TOKEN_SEMICOLON, "';'");
    }
    block_end(parser);
}

// for_header: for_init? ';' expression? ';' for_update?
static void for_header_parse(Parser *parser, Statement *statement) {
    parser_expect(parser, TOKEN_LEFT_PAREN, "'('");
    if (parser->token->kind != TOKEN_SEMICOLON)
        statement->loop.initializer = simple_statement_parse(parser);
    parser_expect(parser, TOKEN_SEMICOLON, "';'");
    if (parser->token->kind != TOKEN_SEMICOLON)
        statement->loop.condition = expression_parse(parser);
    parser_expect(parser, TOKEN_SEMICOLON, "';'");
    if (parser->token->kind != TOKEN_RIGHT_PAREN) statement->loop.continuing = update_parse(parser);
    parser_expect(parser, TOKEN_RIGHT_PAREN, "')'");
}

// loop_statement | for_statement | while_statement
static Statement *loop_parse(Parser *parser) {
    Statement *statement = statement_new(parser, STATEMENT_LOOP, STATEMENT_SIZE(loop));
    TokenKind keyword = parser->token->kind;
    parser_advance(parser);
    parser->scope_depth++;
    if (keyword == TOKEN_FOR) for_header_parse(parser, statement);
    if (keyword == TOKEN_WHILE) statement->loop.condition = expression_parse(parser);

    JumpTargets outer = parser->jumps;
    Span first_continue = {0};
    parser->jumps = (JumpTargets){true, outer.is_in_continuing, &first_continue};
    parser->scope_depth++;
    statement->loop.body = block_begin(parser, filters_parse(parser));
    if (keyword == TOKEN_LOOP && parser_accept(parser, TOKEN_CONTINUING))
        continuing_parse(parser, statement, first_continue);
    block_end(parser);
    parser->jumps = outer;
    scope_leave(parser);
    return statement;
}

static Statement *jump_parse(Parser *parser, StatementKind kind) {
    Statement *statement = small_statement_new(parser, kind);
    const JumpTargets *jumps = &parser->jumps;
    bool is_allowed = kind == STATEMENT_BREAK      ? jumps->can_break
                      : kind == STATEMENT_CONTINUE ? jumps->first_continue != NULL
                                                   : !jumps->is_in_continuing;
    if (!is_allowed && jumps->is_in_continuing)
        checker_fail(parser->checker, statement->span, "'%s' cannot leave a continuing block%s",
                     span_text(parser->checker, statement->span),
                     kind == STATEMENT_BREAK ? "; end the block with 'break if'" : "");
    if (!is_allowed)
        checker_fail(parser->checker, statement->span, "'%s' must be inside a loop%s",
                     span_text(parser->checker, statement->span),
                     kind == STATEMENT_BREAK ? " or a switch" : "");
    if (kind == STATEMENT_CONTINUE && !jumps->first_continue->length)
        *jumps->first_continue = statement->span;
    parser_advance(parser);
    if (kind == STATEMENT_RETURN && parser->token->kind != TOKEN_SEMICOLON)
        statement->expression = expression_parse(parser);
    return statement;
}

// One that ends in ';', without it.
static Statement *plain_statement_parse(Parser *parser) {
    Statement *statement;
    switch (parser->token->kind) {
    case TOKEN_RETURN: return jump_parse(parser, STATEMENT_RETURN);
    case TOKEN_BREAK: return jump_parse(parser, STATEMENT_BREAK);
    case TOKEN_CONTINUE: return jump_parse(parser, STATEMENT_CONTINUE);
    case TOKEN_DISCARD:
        statement = small_statement_new(parser, STATEMENT_DISCARD);
        parser_advance(parser);
        return statement;
    case TOKEN_CONST_ASSERT:
        statement = small_statement_new(parser, STATEMENT_CONST_ASSERT);
        parser_advance(parser);
        statement->expression = expression_parse(parser);
        return statement;
    default: return simple_statement_parse(parser);
    }
}

static Statement *statement_parse(Parser *parser) {
    Attribute *attributes = filters_parse(parser);
    Statement *statement;
    switch (parser->token->kind) {
    case TOKEN_LEFT_BRACE: return block_parse(parser, attributes);
    case TOKEN_IF: statement = if_parse(parser); break;
    case TOKEN_SWITCH: statement = switch_parse(parser); break;
    case TOKEN_LOOP:
    case TOKEN_FOR:
    case TOKEN_WHILE: statement = loop_parse(parser); break;
    default:
        if (attributes)
            attributes_restrict(parser->checker, attributes, 0, "a statement without braces");
        statement = plain_statement_parse(parser);
        parser_expect(parser, TOKEN_SEMICOLON, "';'");
    }
    statement->attributes = attributes;
    return statement;
}

// Module-scope declarations

// (attribute* ident ':' type),* up to `closer`. They become the children of the global.
static uint32_t typed_names_parse(Parser *parser, DeclarationKind kind, TokenKind closer) {
    bool is_member = kind == DECLARATION_MEMBER;
    uint32_t count = 0, limit = is_member ? WGSL_MAX_STRUCT_MEMBERS : WGSL_MAX_PARAMETERS;
    uint32_t for_members = ATTRIBUTE_BIT(ALIGN) | ATTRIBUTE_BIT(SIZE) | ATTRIBUTE_BIT(BLEND_SRC);
    while (parser->token->kind != closer) {
        Declaration *declaration = arena_allocate(
            is_member ? parser->checker->scratch : parser->checker->arena, sizeof *declaration);
        *declaration = (Declaration){.previous = parser->last_child};
        declaration->attributes = attributes_parse(parser);
        attributes_restrict(parser->checker, declaration->attributes,
                            IO_ATTRIBUTES | (is_member ? for_members : 0),
                            is_member ? "a member" : "a parameter");
        typed_name_parse(parser, kind, declaration);
        parser->last_child = declaration;
        if (++count > limit)
            checker_fail(parser->checker, declaration->span,
                         "there are more %s than the limit of %u",
                         is_member ? "members" : "parameters", limit);
        if (!parser_accept(parser, TOKEN_COMMA)) break;
    }
    parser_expect(parser, closer, is_member ? "',' or '}'" : "',' or ')'");
    return count;
}

// struct_decl: 'struct' ident '{' struct_member,+ '}'
static void struct_parse(Parser *parser, Declaration *declaration) {
    parser_advance(parser);
    declaration_parse_name(parser, DECLARATION_STRUCT, declaration);
    parser_expect(parser, TOKEN_LEFT_BRACE, "'{'");
    if (!typed_names_parse(parser, DECLARATION_MEMBER, TOKEN_RIGHT_BRACE))
        checker_fail(parser->checker, declaration->span, "a struct needs at least one member");

    // Members are in no scope, but declaring them for a moment finds any that share a name.
    for (Declaration *member = parser->last_child; member; member = member->previous) {
        member->shadowed = member->name->declaration;
        if (member->shadowed && !member->shadowed->is_global)
            redeclaration_fail(parser->checker, member->shadowed, member);
        member->name->declaration = member;
    }
    for (Declaration *member = parser->last_child; member; member = member->previous)
        member->name->declaration = member->shadowed;
}

// function_decl: 'fn' ident '(' param,* ')' ('->' attribute* type)? compound_statement
static void function_parse(Parser *parser, Function *function) {
    Checker *checker = parser->checker;
    FunctionFacts *facts = function->facts = arena_new(checker->scratch, FunctionFacts, 1);
    parser_advance(parser);
    declaration_parse_name(parser, DECLARATION_FUNCTION, &function->declaration);
    parser_expect(parser, TOKEN_LEFT_PAREN, "'('");
    uint32_t count = function->parameter_count =
        typed_names_parse(parser, DECLARATION_PARAMETER, TOKEN_RIGHT_PAREN);
    if (parser_accept(parser, TOKEN_ARROW)) {
        facts->return_attributes = attributes_parse(parser);
        attributes_restrict(checker, facts->return_attributes, IO_ATTRIBUTES, "a return type");
        function->declaration.type_specifier = identifier_parse(parser, "a type");
    }
    Attribute *body_attributes = filters_parse(parser);

    // The parameters come into scope only now, and share the scope of the body.
    function->parameters = arena_allocate(checker->arena, count * sizeof(Declaration *));
    for (uint32_t i = count; i--; parser->last_child = parser->last_child->previous)
        function->parameters[i] = parser->last_child;
    parser->scope_depth++;
    for (uint32_t i = 0; i < count; i++) local_declare(parser, function->parameters[i]);
    function->body = block_begin(parser, body_attributes);
    facts->end = token_span(parser->token);
    block_end(parser);
}

COLD _Noreturn static void global_fail(Parser *parser) {
    Span span = token_span(parser->token);
    TokenKind kind = parser->token->kind;
    if (kind == TOKEN_ENABLE || kind == TOKEN_REQUIRES || kind == TOKEN_DIAGNOSTIC)
        checker_fail(parser->checker, span, "directives must come before all declarations");
    if (kind == TOKEN_LET)
        checker_fail(parser->checker, span,
                     "'let' is only for functions; use 'const' at module scope");
    parser_fail_expecting(
        parser, "a declaration (fn, var, const, override, struct, alias or const_assert)");
}

// Its attributes come first and may mention names, so it is allocated before its kind is known.
typedef union {
    Declaration declaration;
    Global global;
    Function function;
} AnyGlobal;

// global_decl | global_assert
static void global_parse(Parser *parser) {
    Checker *checker = parser->checker;
    AnyGlobal *any = arena_new(checker->arena, AnyGlobal, 1);
    Declaration *declaration = parser->global = &any->declaration;
    uint32_t mentions_begin = checker->mentions.count, allowed = 0;
    parser->last_child = NULL;
    declaration->is_global = true;
    declaration->index = checker->globals.count;
    declaration->attributes = attributes_parse(parser);
    TokenKind keyword = parser->token->kind;
    switch (keyword) {
    case TOKEN_FN:
        allowed = ATTRIBUTE_BIT(VERTEX) | ATTRIBUTE_BIT(FRAGMENT) | ATTRIBUTE_BIT(COMPUTE) |
                  ATTRIBUTE_BIT(WORKGROUP_SIZE) | ATTRIBUTE_BIT(SUBGROUP_SIZE) |
                  ATTRIBUTE_BIT(MUST_USE) | ATTRIBUTE_BIT(DIAGNOSTIC);
        function_parse(parser, &any->function);
        break;
    case TOKEN_STRUCT: struct_parse(parser, declaration); break;
    case TOKEN_VAR:
        allowed = ATTRIBUTE_BIT(GROUP) | ATTRIBUTE_BIT(BINDING);
        variable_parse(parser, DECLARATION_VAR, declaration);
        break;
    case TOKEN_OVERRIDE:
        allowed = ATTRIBUTE_BIT(ID);
        variable_parse(parser, DECLARATION_OVERRIDE, declaration);
        break;
    case TOKEN_CONST: variable_parse(parser, DECLARATION_CONST, declaration); break;
    case TOKEN_ALIAS:
        parser_advance(parser);
        declaration_parse_name(parser, DECLARATION_ALIAS, declaration);
        parser_expect(parser, TOKEN_EQUAL, "'='");
        declaration->type_specifier = identifier_parse(parser, "a type");
        break;
    case TOKEN_CONST_ASSERT:
        declaration->kind = DECLARATION_CONST_ASSERT;
        declaration->span = token_span(parser->token);
        parser_advance(parser);
        declaration->initializer = expression_parse(parser);
        break;
    default: global_fail(parser);
    }
    if (keyword != TOKEN_FN && keyword != TOKEN_STRUCT)
        parser_expect(parser, TOKEN_SEMICOLON, "';'");
    attributes_restrict(checker, declaration->attributes, allowed, "this kind of declaration");
    if (declaration->name) {
        if (declaration->name->declaration)
            redeclaration_fail(checker, declaration, declaration->name->declaration);
        declaration->name->declaration = declaration;
    }
    array_push_in(checker->scratch, &checker->globals,
                  (GlobalFacts){.declaration = declaration,
                                .mentions_begin = mentions_begin,
                                .mentions_end = checker->mentions.count,
                                .last_child = parser->last_child});
}

// translation_unit: global_directive* (global_decl | global_assert | ';')*
void module_parse(Checker *checker) {
    Parser state = {.checker = checker, .lexer.checker = checker}, *parser = &state;
    names_begin(checker);
    lexer_refill(&parser->lexer);
    parser->token = parser->lexer.tokens.items;
    parser->tokens_end = parser->token + parser->lexer.tokens.count;
    directives_parse(parser);
    while (parser->token->kind != TOKEN_END)
        if (!parser_accept(parser, TOKEN_SEMICOLON)) global_parse(parser);
}
