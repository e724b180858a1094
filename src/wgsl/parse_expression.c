// Parses expressions. A name is bound here if it is a local; otherwise it is noted as a
// dependency of the module-scope declaration that mentions it.
#include "wgsl/parser.h"

#define EXPRESSION_SIZE(last_field) \
    (offsetof(Expression, last_field) + sizeof(((Expression *)NULL)->last_field))

enum { LEAF_SIZE = EXPRESSION_SIZE(value) };

static inline Expression *expression_new(Parser *parser, ExpressionKind kind, size_t size,
                                         Span span) {
    Expression *expression = arena_allocate(parser->checker->arena, size);
    memset(expression, 0, size);
    expression->kind = kind;
    expression->span = span;
    return expression;
}

Expression *constant_new(Parser *parser, Span span, Scalar scalar, Value value) {
    Expression *expression = expression_new(parser, EXPRESSION_CONSTANT, LEAF_SIZE, span);
    expression->type = type_scalar(scalar);
    expression->value = value;
    return expression;
}

Expression *binary_new(Parser *parser, Operator operation, Expression *left, Expression *right) {
    Expression *expression = expression_new(parser, EXPRESSION_BINARY, EXPRESSION_SIZE(binary),
                                            span_join(left->span, right->span));
    expression->operation = operation;
    expression->binary.left = left;
    expression->binary.right = right;
    if (left->kind == EXPRESSION_BINARY) left->binary.outer = expression;
    return expression;
}

Expression **expressions_take(Parser *parser, uint32_t base) {
    uint32_t count = parser->expressions.count - base;
    Expression **list = arena_allocate(parser->checker->arena, count * sizeof(Expression *));
    for (uint32_t i = 0; i < count; i++) list[i] = parser->expressions.items[base + i];
    parser->expressions.count = base;
    return list;
}

Expression **expression_list_parse(Parser *parser, TokenKind closer, uint16_t *count) {
    uint32_t base = parser->expressions.count;
    while (parser->token->kind != closer ||
           (closer == TOKEN_TEMPLATE_END && parser->expressions.count == base)) {
        Expression *item = expression_parse(parser);
        if (parser->expressions.count - base == WGSL_MAX_CONSTRUCTOR_ARGUMENTS)
            checker_fail(
                parser->checker, item->span,
                "this list has more items than the limit of %d; put large tables in a buffer",
                WGSL_MAX_CONSTRUCTOR_ARGUMENTS);
        array_push_in(parser->checker->scratch, &parser->expressions, item);
        if (!parser_accept(parser, TOKEN_COMMA)) break;
    }
    parser_expect(parser, closer, closer == TOKEN_RIGHT_PAREN ? "',' or ')'" : "',' or '>'");
    *count = (uint16_t)(parser->expressions.count - base);
    return expressions_take(parser, base);
}

static Expression *local_parse(Parser *parser, Declaration *local, Span span) {
    Checker *checker = parser->checker;
    if (UNLIKELY(parser->token->kind == TOKEN_TEMPLATE_START))
        checker_fail(
            checker, span,
            "'%s' is not a template; if '<' and '>' are comparisons, put each in parentheses",
            name_text(checker, local->name));
    if (UNLIKELY(local->is_bypassed)) {
        checker_note(checker, local->span, "declared here");
        checker_fail(
            checker, span,
            "a 'continue' skips the declaration of '%s', so the continuing block cannot use it; "
            "declare it before the 'continue'",
            name_text(checker, local->name));
    }
    Expression *expression = expression_new(parser, EXPRESSION_LOCAL, LEAF_SIZE, span);
    expression->declaration = local;
    return expression;
}

// template_elaborated_ident: ident template_list?
Expression *identifier_parse(Parser *parser, const char *expected) {
    Span span = token_span(parser->token);
    Name *name = parser_expect_name(parser, expected);
    if (name->declaration && !name->declaration->is_global)
        return local_parse(parser, name->declaration, span);
    if (name->mentioned_by != parser->global) {
        name->mentioned_by = parser->global;
        array_push_in(parser->checker->scratch, &parser->checker->mentions, (Mention){name, span});
    }
    if (!parser_accept(parser, TOKEN_TEMPLATE_START)) {
        Expression *expression = expression_new(parser, EXPRESSION_IDENTIFIER, LEAF_SIZE, span);
        expression->identifier.name = name;
        return expression;
    }
    Expression *expression =
        expression_new(parser, EXPRESSION_IDENTIFIER, EXPRESSION_SIZE(identifier), span);
    expression->identifier.name = name;
    expression->identifier.arguments =
        expression_list_parse(parser, TOKEN_TEMPLATE_END, &expression->argument_count);
    expression->span = parser_span_from(parser, span.offset);
    return expression;
}

// primary_expression: template_elaborated_ident | call_expression | literal | paren_expression
static Expression *primary_parse(Parser *parser) {
    const Token *token = parser->token;
    uint32_t start = token->offset;
    Expression *expression;
    switch (token->kind) {
    case TOKEN_NUMBER:
        if (token->detail == SCALAR_F16)
            extension_require(parser->checker, token_span(token), SHEAF_WGSL_EXTENSION_F16,
                              "the suffix 'h'");
        expression = constant_new(parser, token_span(token), token->detail, token->value);
        parser_advance(parser);
        return expression;
    case TOKEN_TRUE:
    case TOKEN_FALSE:
        expression = constant_new(parser, token_span(token), SCALAR_BOOL,
                                  (Value){token->kind == TOKEN_TRUE});
        parser_advance(parser);
        return expression;
    case TOKEN_LEFT_PAREN:
        parser_advance(parser);
        expression = expression_parse(parser);
        parser_expect(parser, TOKEN_RIGHT_PAREN, "')'");
        expression->is_parenthesized = true;
        break;
    default: {
        Expression *callee = identifier_parse(parser, "an expression");
        if (!parser_accept(parser, TOKEN_LEFT_PAREN)) return callee;
        expression =
            expression_new(parser, EXPRESSION_UNRESOLVED_CALL, EXPRESSION_SIZE(call), callee->span);
        expression->call.callee = callee;
        expression->call.arguments =
            expression_list_parse(parser, TOKEN_RIGHT_PAREN, &expression->argument_count);
    }
    }
    expression->span = parser_span_from(parser, start);
    return expression;
}

// singular_expression: primary_expression ('[' expression ']' | '.' member_ident)*
static Expression *singular_parse(Parser *parser) {
    for (Expression *base = primary_parse(parser), *expression;; base = expression) {
        if (parser_accept(parser, TOKEN_PERIOD)) {
            expression = expression_new(parser, EXPRESSION_UNRESOLVED_MEMBER,
                                        EXPRESSION_SIZE(member), base->span);
            expression->member.base = base;
            expression->member.name = parser_expect_name(parser, "the name of a member");
        } else if (parser_accept(parser, TOKEN_LEFT_BRACKET)) {
            expression =
                expression_new(parser, EXPRESSION_INDEX, EXPRESSION_SIZE(index), base->span);
            expression->index.base = base;
            expression->index.index = expression_parse(parser);
            parser_expect(parser, TOKEN_RIGHT_BRACKET, "']'");
        } else {
            return base;
        }
        expression->span = parser_span_from(parser, base->span.offset);
    }
}

// Passes an operator. Of `--` it passes only the first half.
static Operator operator_parse(Parser *parser) {
    Token *token = parser->token;
    TokenKind kind = token->kind;
    if (UNLIKELY(kind == TOKEN_MINUS_MINUS)) {
        *token = (Token){.kind = TOKEN_MINUS, .offset = token->offset + 1, .length = 1};
        return OPERATOR_SUBTRACT;
    }
    parser_advance(parser);
    return (Operator)kind;
}

static Expression *prefixed_parse(Parser *parser, ExpressionKind kind, Operator operation) {
    Expression *expression =
        expression_new(parser, kind, EXPRESSION_SIZE(unary), token_span(parser->token));
    expression->operation = operation;
    operator_parse(parser);
    expression->unary.operand = unary_parse(parser);
    expression->span = parser_span_from(parser, expression->span.offset);
    return expression;
}

// unary_expression: ('-' | '!' | '~' | '*' | '&')* singular_expression
Expression *unary_parse(Parser *parser) {
    if (UNLIKELY(parser->bracket_depth++ > WGSL_MAX_BRACKET_DEPTH))
        checker_fail(parser->checker, token_span(parser->token),
                     "this expression is nested deeper than the limit of %d; split it with 'let'",
                     WGSL_MAX_BRACKET_DEPTH);
    Expression *expression;
    switch (parser->token->kind) {
    case TOKEN_MINUS:
    case TOKEN_MINUS_MINUS:
        expression = prefixed_parse(parser, EXPRESSION_UNARY, OPERATOR_NEGATE);
        break;
    case TOKEN_BANG: expression = prefixed_parse(parser, EXPRESSION_UNARY, OPERATOR_NOT); break;
    case TOKEN_TILDE:
        expression = prefixed_parse(parser, EXPRESSION_UNARY, OPERATOR_COMPLEMENT);
        break;
    case TOKEN_STAR: expression = prefixed_parse(parser, EXPRESSION_INDIRECTION, 0); break;
    case TOKEN_AND: expression = prefixed_parse(parser, EXPRESSION_ADDRESS_OF, 0); break;
    default: expression = singular_parse(parser);
    }
    parser->bracket_depth--;
    return expression;
}

// Binary operators. Each function continues from a unary expression that is already parsed.

static bool parser_is_at(const Parser *parser, TokenKind first, TokenKind last) {
    return parser->token->kind >= first && parser->token->kind <= last;
}

static Expression *unary_operand_parse(Parser *parser, Expression *left) {
    Operator operation = operator_parse(parser);
    return binary_new(parser, operation, left, unary_parse(parser));
}

static inline Expression *multiplicative_parse(Parser *parser, Expression *left) {
    while (parser_is_at(parser, TOKEN_STAR, TOKEN_PERCENT))
        left = unary_operand_parse(parser, left);
    return left;
}

// shift_expression: additive_expression | unary_expression ('<<' | '>>') unary_expression
static Expression *shift_parse(Parser *parser, Expression *left) {
    if (parser_is_at(parser, TOKEN_SHIFT_LEFT, TOKEN_SHIFT_RIGHT))
        return unary_operand_parse(parser, left);
    left = multiplicative_parse(parser, left);
    while (parser->token->kind <= TOKEN_MINUS || parser->token->kind == TOKEN_MINUS_MINUS) {
        Operator operation = operator_parse(parser);
        left =
            binary_new(parser, operation, left, multiplicative_parse(parser, unary_parse(parser)));
    }
    return left;
}

static inline Expression *relational_parse(Parser *parser, Expression *left) {
    left = shift_parse(parser, left);
    if (!parser_is_at(parser, TOKEN_EQUAL_EQUAL, TOKEN_GREATER_EQUAL)) return left;
    Operator operation = operator_parse(parser);
    return binary_new(parser, operation, left, shift_parse(parser, unary_parse(parser)));
}

// expression: bitwise_expression | relational_expression (('&&' | '||') relational_expression)*
Expression *expression_parse(Parser *parser) {
    Expression *expression = unary_parse(parser);
    if (parser->token->kind > TOKEN_MINUS_MINUS) return expression;
    if (parser_is_at(parser, TOKEN_AND, TOKEN_XOR)) {
        for (TokenKind kind = parser->token->kind; parser->token->kind == kind;)
            expression = unary_operand_parse(parser, expression);
    } else {
        expression = relational_parse(parser, expression);
        TokenKind kind = parser->token->kind == TOKEN_OR_OR ? TOKEN_OR_OR : TOKEN_AND_AND;
        while (parser_accept(parser, kind))
            expression = binary_new(parser, (Operator)kind, expression,
                                    relational_parse(parser, unary_parse(parser)));
    }
    if (parser->token->kind <= TOKEN_MINUS_MINUS) {
        const Expression *last = expression->binary.right;
        bool is_inner = last->kind == EXPRESSION_BINARY && !last->is_parenthesized &&
                        !parser_is_at(parser, TOKEN_AND_AND, TOKEN_OR_OR);
        checker_fail(parser->checker, token_span(parser->token),
                     "mixing '%s' and '%s' needs parentheses",
                     operator_text((is_inner ? last : expression)->operation),
                     span_text(parser->checker, token_span(parser->token)));
    }
    return expression;
}

const char *operator_text(Operator operation) {
    static const char texts[OPERATOR_COUNT][3] = {
        [OPERATOR_ADD] = "+",          [OPERATOR_SUBTRACT] = "-",
        [OPERATOR_MULTIPLY] = "*",     [OPERATOR_DIVIDE] = "/",
        [OPERATOR_REMAINDER] = "%",    [OPERATOR_AND] = "&",
        [OPERATOR_OR] = "|",           [OPERATOR_XOR] = "^",
        [OPERATOR_SHIFT_LEFT] = "<<",  [OPERATOR_SHIFT_RIGHT] = ">>",
        [OPERATOR_EQUAL] = "==",       [OPERATOR_NOT_EQUAL] = "!=",
        [OPERATOR_LESS] = "<",         [OPERATOR_LESS_EQUAL] = "<=",
        [OPERATOR_GREATER] = ">",      [OPERATOR_GREATER_EQUAL] = ">=",
        [OPERATOR_LOGICAL_AND] = "&&", [OPERATOR_LOGICAL_OR] = "||",
        [OPERATOR_NEGATE] = "-",       [OPERATOR_NOT] = "!",
        [OPERATOR_COMPLEMENT] = "~",
    };
    return texts[operation];
}
