// Tokens, and the lexer that makes them a batch at a time.
#pragma once

#include "wgsl/checker.h"

#include <string.h>

typedef enum {
    // Binary operators equal their Operator.
    TOKEN_PLUS = OPERATOR_ADD,
    TOKEN_MINUS = OPERATOR_SUBTRACT,
    TOKEN_STAR = OPERATOR_MULTIPLY,
    TOKEN_SLASH = OPERATOR_DIVIDE,
    TOKEN_PERCENT = OPERATOR_REMAINDER,
    TOKEN_AND = OPERATOR_AND,
    TOKEN_OR = OPERATOR_OR,
    TOKEN_XOR = OPERATOR_XOR,
    TOKEN_SHIFT_LEFT = OPERATOR_SHIFT_LEFT,
    TOKEN_SHIFT_RIGHT = OPERATOR_SHIFT_RIGHT,
    TOKEN_EQUAL_EQUAL = OPERATOR_EQUAL,
    TOKEN_NOT_EQUAL = OPERATOR_NOT_EQUAL,
    TOKEN_LESS = OPERATOR_LESS,
    TOKEN_LESS_EQUAL = OPERATOR_LESS_EQUAL,
    TOKEN_GREATER = OPERATOR_GREATER,
    TOKEN_GREATER_EQUAL = OPERATOR_GREATER_EQUAL,
    TOKEN_AND_AND = OPERATOR_LOGICAL_AND,
    TOKEN_OR_OR = OPERATOR_LOGICAL_OR,
    TOKEN_MINUS_MINUS, // between operands it is two tokens
    TOKEN_PLUS_PLUS,
    TOKEN_BANG,
    TOKEN_TILDE,
    TOKEN_EQUAL,
    TOKEN_COMPOUND_ASSIGN, // detail: the Operator
    TOKEN_ARROW,
    TOKEN_AT,
    TOKEN_COLON,
    TOKEN_COMMA,
    TOKEN_PERIOD,
    TOKEN_SEMICOLON,
    TOKEN_LEFT_PAREN,
    TOKEN_RIGHT_PAREN,
    TOKEN_LEFT_BRACKET,
    TOKEN_RIGHT_BRACKET,
    TOKEN_LEFT_BRACE,
    TOKEN_RIGHT_BRACE,
    TOKEN_TEMPLATE_START,
    TOKEN_TEMPLATE_END,
    TOKEN_END,
    TOKEN_NUMBER, // detail: the Scalar
    // The rest have a name.
    TOKEN_TRUE,
    TOKEN_FALSE,
    TOKEN_UNDERSCORE,
    TOKEN_IDENTIFIER,
    TOKEN_RESERVED,
    TOKEN_ALIAS,
    TOKEN_BREAK,
    TOKEN_CASE,
    TOKEN_CONST,
    TOKEN_CONST_ASSERT,
    TOKEN_CONTINUE,
    TOKEN_CONTINUING,
    TOKEN_DEFAULT,
    TOKEN_DIAGNOSTIC,
    TOKEN_DISCARD,
    TOKEN_ELSE,
    TOKEN_ENABLE,
    TOKEN_FN,
    TOKEN_FOR,
    TOKEN_IF,
    TOKEN_LET,
    TOKEN_LOOP,
    TOKEN_OVERRIDE,
    TOKEN_REQUIRES,
    TOKEN_RETURN,
    TOKEN_STRUCT,
    TOKEN_SWITCH,
    TOKEN_VAR,
    TOKEN_WHILE,
} TokenKind;

typedef struct {
    uint8_t kind; // TokenKind
    uint8_t detail;
    uint16_t length;
    uint32_t offset;
    union {
        Name *name;
        Value value;
    };
} Token;

// A `<` that may turn out to open a template list.
typedef struct {
    uint32_t token, depth;
} TemplateCandidate;

typedef struct {
    Checker *checker;
    uint32_t offset;
    ARRAY(Token) tokens;
    ARRAY(TemplateCandidate) candidates;
} Lexer;

// Replaces `tokens` with the next batch, which ends in `;`, `{` or TOKEN_END.
void lexer_refill(Lexer *lexer);
// Reads the number at the token's offset into it, and returns its length.
uint32_t number_read(Checker *checker, Token *token);

static inline Span token_span(const Token *token) {
    return (Span){token->offset, token->length};
}

// Differs from run to run, so that no source can be written to make its names collide.
extern const uint8_t wgsl_hash_seed;

// Reads up to seven bytes past the end. Names of at most eight bytes never collide.
static inline uint64_t name_hash(const char *text, uint32_t length) {
    uint64_t hash = (uintptr_t)&wgsl_hash_seed, word;
    for (; length > sizeof word; text += sizeof word, length -= sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = (hash ^ word) * HASH_MULTIPLIER;
        hash ^= hash >> 29;
    }
    memcpy(&word, text, sizeof word);
    hash ^= word << (64 - 8 * length);
    hash = (hash ^ hash >> 32) * HASH_MULTIPLIER;
    return hash ^ hash >> 32;
}

// `key` is a Name whose hash is the same.
static inline bool name_matches(const void *value, const void *key) {
    const Name *name = value, *wanted = key;
    return name->length == wanted->length &&
           (name->length <= sizeof(uint64_t) || !memcmp(name->text, wanted->text, name->length));
}

static inline Name *name_intern(Checker *checker, const char *text, uint32_t length) {
    uint64_t hash = name_hash(text, length);
    Name *name =
        map_find(&checker->names, hash, name_matches, &(Name){.text = text, .length = length});
    return name ? name : name_add(checker, text, length, hash);
}
