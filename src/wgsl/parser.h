// What the three parts of the parser share: declarations and statements (parser.c), expressions
// (parse_expression.c), and attributes and directives (attributes.c).
#pragma once

#include "wgsl/lexer.h"

// Where `break`, `continue` and `return` may go from the statement being parsed.
typedef struct {
    bool can_break;
    bool is_in_continuing; // at any depth
    Span *first_continue;  // of the innermost loop; NULL where there can be none
} JumpTargets;

typedef struct {
    Checker *checker;
    Lexer lexer;
    Token *token, *tokens_end; // the current token lasts until a `;` or a `{` is passed
    uint32_t previous_end;     // of the last token passed
    uint32_t bracket_depth;
    ARRAY(Expression *) expressions; // a stack of the lists being gathered

    Declaration *global; // being parsed
    Declaration *last_child;
    ARRAY(Declaration *) locals; // in scope, innermost last
    uint16_t scope_depth, brace_depth;
    JumpTargets jumps;
} Parser;

static inline void parser_advance(Parser *parser) {
    parser->previous_end = parser->token->offset + parser->token->length;
    if (UNLIKELY(++parser->token == parser->tokens_end)) {
        lexer_refill(&parser->lexer);
        parser->token = parser->lexer.tokens.items;
        parser->tokens_end = parser->token + parser->lexer.tokens.count;
    }
}

static inline bool parser_accept(Parser *parser, TokenKind kind) {
    if (parser->token->kind != kind) return false;
    parser_advance(parser);
    return true;
}

COLD _Noreturn void parser_fail_expecting(Parser *parser, const char *expected);

static inline void parser_expect(Parser *parser, TokenKind kind, const char *expected) {
    if (UNLIKELY(!parser_accept(parser, kind))) parser_fail_expecting(parser, expected);
}

static inline Name *parser_expect_name(Parser *parser, const char *expected) {
    if (UNLIKELY(parser->token->kind != TOKEN_IDENTIFIER)) parser_fail_expecting(parser, expected);
    Name *name = parser->token->name;
    parser_advance(parser);
    return name;
}

// From `offset` to the end of the last token passed.
static inline Span parser_span_from(const Parser *parser, uint32_t offset) {
    return (Span){offset, parser->previous_end - offset};
}

// parse_expression.c

Expression *expression_parse(Parser *parser);
Expression *unary_parse(Parser *parser);
// A name with its template list, if it has one.
Expression *identifier_parse(Parser *parser, const char *expected);
// After its opening token, up to and including `closer`. A trailing comma is allowed.
Expression **expression_list_parse(Parser *parser, TokenKind closer, uint16_t *count);
// Moves the top of the parser's stack of expressions, from `base` on, into the module.
Expression **expressions_take(Parser *parser, uint32_t base);
Expression *constant_new(Parser *parser, Span span, Scalar scalar, Value value);
Expression *binary_new(Parser *parser, Operator operation, Expression *left, Expression *right);

// attributes.c

#define ATTRIBUTE_BIT(name) (1U << ATTRIBUTE_##name)

enum {
    IO_ATTRIBUTES = ATTRIBUTE_BIT(LOCATION) | ATTRIBUTE_BIT(BUILTIN) | ATTRIBUTE_BIT(INTERPOLATE) |
                    ATTRIBUTE_BIT(INVARIANT),
};

Attribute *attribute_list_parse(Parser *parser);

static inline Attribute *attributes_parse(Parser *parser) {
    return parser->token->kind == TOKEN_AT ? attribute_list_parse(parser) : NULL;
}

// `what` is where they stand, as in "a parameter".
void attributes_restrict(Checker *checker, const Attribute *attributes, uint32_t allowed,
                         const char *what);
void directives_parse(Parser *parser);
