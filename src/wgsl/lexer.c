// Turns source into tokens, and discovers template lists on the way.
//
// No template list reaches across `;` or `{`, so a batch that ends in one is final, and a small
// buffer serves a source of any size. The NULs that pad the source end every scan.
#include "wgsl/lexer.h"

#include "wgsl/unicode.h"

enum { BATCH_SIZE = 128 };

// Bad characters

typedef struct {
    uint32_t first, last;
    const char *name, *twin;
} Lookalike;

static const Lookalike lookalikes[] = {
    {0x00A0, 0x00A0, "no-break space", " "},
    {0x00D7, 0x00D7, "multiplication sign", "*"},
    {0x00F7, 0x00F7, "division sign", "/"},
    {0x037E, 0x037E, "Greek question mark", ";"},
    {0x2000, 0x200A, "typographic space", " "},
    {0x200B, 0x200D, "zero-width character", ""},
    {0x2010, 0x2015, "dash", "-"},
    {0x202F, 0x202F, "narrow no-break space", " "},
    {0x2060, 0x2060, "word joiner", ""},
    {0x2212, 0x2212, "minus sign", "-"},
    {0x2260, 0x2260, "not-equal sign", "!="},
    {0x2264, 0x2264, "less-than-or-equal sign", "<="},
    {0x2265, 0x2265, "greater-than-or-equal sign", ">="},
    {0x3000, 0x3000, "ideographic space", " "},
    {0x3001, 0x3001, "ideographic comma", ","},
    {0x3002, 0x3002, "ideographic full stop", "."},
    {0x300A, 0x300A, "double angle bracket", "<"},
    {0x300B, 0x300B, "double angle bracket", ">"},
    {0x3010, 0x3010, "lenticular bracket", "["},
    {0x3011, 0x3011, "lenticular bracket", "]"},
    {0xFEFF, 0xFEFF, "byte order mark", ""},
};

enum { FULL_WIDTH_FIRST = 0xFF01, FULL_WIDTH_LAST = 0xFF5E };

COLD _Noreturn static void character_fail(Checker *checker, const char *text) {
    uint32_t code_point, size = unicode_decode(text, &code_point);
    Span span = {(uint32_t)(text - checker->module->source), size ? size : 1};
    if (!size)
        checker_fail(checker, span, "byte 0x%02X is not valid UTF-8; save the file as UTF-8",
                     code_point);
    if (code_point >= FULL_WIDTH_FIRST && code_point <= FULL_WIDTH_LAST)
        checker_fail(
            checker, span, "invalid character '%s' (U+%04X, full-width); did you mean '%c'?",
            span_text(checker, span), code_point, (char)(code_point - FULL_WIDTH_FIRST + '!'));
    for (const Lookalike *like = lookalikes; like < lookalikes + COUNT_OF(lookalikes); like++) {
        if (code_point < like->first || code_point > like->last) continue;
        if (*like->twin > ' ')
            checker_fail(checker, span, "invalid character '%s' (U+%04X, %s); did you mean '%s'?",
                         span_text(checker, span), code_point, like->name, like->twin);
        checker_fail(checker, span, "invalid character U+%04X (%s); %s", code_point, like->name,
                     *like->twin ? "did you mean a plain space?" : "remove it");
    }
    if (code_point < ' ' || (code_point >= 0x7F && code_point < 0xA0))
        checker_fail(checker, span, "invalid control character U+%04X; remove it", code_point);
    checker_fail(checker, span, "invalid character '%s' (U+%04X)%s", span_text(checker, span),
                 code_point,
                 code_point == '#'   ? "; WGSL has no preprocessor"
                 : code_point == '?' ? "; WGSL has select(if_false, if_true, condition) for `?:`"
                                     : "");
}

// Comments

static bool source_ends_at(const Checker *checker, const char *text) {
    return text == checker->module->source + checker->module->source_length;
}

// Steps over one character of a comment.
static const char *character_skip(Checker *checker, const char *text) {
    uint32_t code_point, size = unicode_decode(text, &code_point);
    if (!size || !code_point) character_fail(checker, text);
    return text + size;
}

static const char *line_comment_skip(Checker *checker, const char *text) {
    const uint64_t ones = UINT64_MAX / 0xFF;
    for (;;) {
        // Eight bytes at a time, to the first that is a control character or not ASCII.
        uint64_t word;
        memcpy(&word, text, sizeof word);
        uint64_t unusual = (word | (word - ones * ('\r' + 1))) & ones * 0x80;
        if (!unusual) {
            text += sizeof word;
            continue;
        }
        text += __builtin_ctzll(unusual) / 8;
        if (*text == '\n' || unicode_line_break(text) || source_ends_at(checker, text)) return text;
        text = character_skip(checker, text);
    }
}

static const char *block_comment_skip(Checker *checker, const char *start) {
    const char *text = start + 2;
    for (uint32_t depth = 1; depth;) {
        if (text[0] == '*' && text[1] == '/') {
            depth--;
            text += 2;
        } else if (text[0] == '/' && text[1] == '*') {
            depth++;
            text += 2;
        } else if ((int8_t)*text > 0) {
            text++;
        } else if (source_ends_at(checker, text)) {
            checker_fail(checker, (Span){(uint32_t)(start - checker->module->source), 2},
                         "this comment is never closed with '*/'");
        } else {
            text = character_skip(checker, text);
        }
    }
    return text;
}

// Words

static bool byte_continues_word(char byte) {
    // clang-format off
    static const bool table[256] = {
        ['0'] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, ['_'] = 1,
        ['A'] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
        ['a'] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
    };
    // clang-format on
    return table[(uint8_t)byte];
}

static const char *unicode_word_skip(const char *text) {
    uint32_t code_point, size;
    while ((size = unicode_decode(text, &code_point)) && unicode_is_xid_continue(code_point))
        text += size;
    return text;
}

static uint16_t token_measure(Checker *checker, const Token *token, size_t length) {
    if (UNLIKELY(length > WGSL_MAX_TOKEN_SIZE))
        checker_fail(checker, (Span){token->offset, (uint32_t)length},
                     "this name or number has %zu bytes, over the limit of %d", length,
                     WGSL_MAX_TOKEN_SIZE);
    return (uint16_t)length;
}

// `start` is known to begin a word.
static inline void word_read(Checker *checker, Token *token, const char *start) {
    const char *end = start;
    while (byte_continues_word(*end)) end++;
    if (UNLIKELY((int8_t)*end < 0)) end = unicode_word_skip(end);
    token->length = token_measure(checker, token, (size_t)(end - start));
    token->name = name_intern(checker, start, token->length);
    token->kind = token->name->token;
}

// Returns the length of a blank, or zero at the start of a word.
static uint32_t unicode_blank_length(Checker *checker, const char *text) {
    uint32_t code_point, size = unicode_decode(text, &code_point);
    if (size && (unicode_line_break(text) || code_point == 0x200E || code_point == 0x200F))
        return size;
    if (!size || !unicode_is_xid_start(code_point)) character_fail(checker, text);
    return 0;
}

// Operators

static void token_set(Token *token, TokenKind kind, uint16_t length) {
    token->kind = kind;
    token->length = length;
}

// An operator of `length` bytes, or the assignment that it forms with a following '='.
static void operator_read(Token *token, const char *text, Operator operation, uint16_t length) {
    bool assigns = text[length] == '=';
    token->detail = operation;
    token_set(token, assigns ? TOKEN_COMPOUND_ASSIGN : (TokenKind)operation, length + assigns);
}

static void candidates_drop_from(Lexer *lexer, uint32_t depth) {
    while (lexer->candidates.count &&
           lexer->candidates.items[lexer->candidates.count - 1].depth >= depth)
        lexer->candidates.count--;
}

static void less_read(Lexer *lexer, Token *token, const char *text, uint32_t depth) {
    if (text[1] == '<') {
        operator_read(token, text, OPERATOR_SHIFT_LEFT, 2);
    } else if (text[1] == '=') {
        token_set(token, TOKEN_LESS_EQUAL, 2);
    } else {
        token_set(token, TOKEN_LESS, 1);
        uint32_t index = (uint32_t)(token - lexer->tokens.items);
        if (index && token[-1].kind >= TOKEN_IDENTIFIER)
            array_push_in(lexer->checker->scratch, &lexer->candidates,
                          (TemplateCandidate){index, depth});
    }
}

static void greater_read(Lexer *lexer, Token *token, const char *text, uint32_t depth) {
    if (lexer->candidates.count &&
        lexer->candidates.items[lexer->candidates.count - 1].depth == depth) {
        uint32_t start = lexer->candidates.items[--lexer->candidates.count].token;
        lexer->tokens.items[start].kind = TOKEN_TEMPLATE_START;
        token_set(token, TOKEN_TEMPLATE_END, 1);
    } else if (text[1] == '>') {
        operator_read(token, text, OPERATOR_SHIFT_RIGHT, 2);
    } else if (text[1] == '=') {
        token_set(token, TOKEN_GREATER_EQUAL, 2);
    } else {
        token_set(token, TOKEN_GREATER, 1);
    }
}

static Token *tokens_grow(Lexer *lexer) {
    uint32_t count = lexer->tokens.count = lexer->tokens.capacity;
    (void)array_reserve_in(lexer->checker->scratch, &lexer->tokens, (size_t)BATCH_SIZE + 64);
    return lexer->tokens.items + count;
}

void lexer_refill(Lexer *lexer) {
    Checker *checker = lexer->checker;
    const char *source = checker->module->source, *text = source + lexer->offset;
    Token *token = lexer->tokens.items ? lexer->tokens.items : tokens_grow(lexer);
    Token *limit = lexer->tokens.items + lexer->tokens.capacity;
    uint32_t depth = 0; // of parentheses and brackets
    for (;;) {
        while (*text == ' ') text++;
        token->offset = (uint32_t)(text - source);
        token->length = 1;
        switch ((uint8_t)*text) {
        case '\t' ... '\r': text++; continue;
        case 0x80 ... 0xFF: {
            uint32_t blank = unicode_blank_length(checker, text);
            text += blank;
            if (blank) continue;
        }
            __attribute__((fallthrough));
        case 'a' ... 'z':
        case 'A' ... 'Z':
        case '_': word_read(checker, token, text); break;
        case '.':
            token->kind = TOKEN_PERIOD;
            if (text[1] < '0' || text[1] > '9') break;
            __attribute__((fallthrough));
        case '0' ... '9':
            token->length = token_measure(checker, token, number_read(checker, token));
            break;
        case '/':
            if (text[1] == '/' || text[1] == '*') {
                text = text[1] == '/' ? line_comment_skip(checker, text)
                                      : block_comment_skip(checker, text);
                continue;
            }
            operator_read(token, text, OPERATOR_DIVIDE, 1);
            break;
        case '(':
        case '[':
            token->kind = *text == '(' ? TOKEN_LEFT_PAREN : TOKEN_LEFT_BRACKET;
            depth++;
            break;
        case ')':
        case ']':
            token->kind = *text == ')' ? TOKEN_RIGHT_PAREN : TOKEN_RIGHT_BRACKET;
            candidates_drop_from(lexer, depth);
            depth -= depth > 0;
            break;
        case ';':
        case '{':
            token->kind = *text == ';' ? TOKEN_SEMICOLON : TOKEN_LEFT_BRACE;
            lexer->candidates.count = 0;
            if (token - lexer->tokens.items < BATCH_SIZE) break;
            lexer->offset = token->offset + 1;
            lexer->tokens.count = (uint32_t)(token - lexer->tokens.items) + 1;
            return;
        case ':':
            token->kind = TOKEN_COLON;
            lexer->candidates.count = 0;
            break;
        case '=':
            token->kind = TOKEN_EQUAL;
            if (text[1] == '=')
                token_set(token, TOKEN_EQUAL_EQUAL, 2);
            else
                lexer->candidates.count = 0;
            break;
        case '!':
            token->kind = TOKEN_BANG;
            if (text[1] == '=') token_set(token, TOKEN_NOT_EQUAL, 2);
            break;
        case '<': less_read(lexer, token, text, depth); break;
        case '>': greater_read(lexer, token, text, depth); break;
        case '&':
        case '|':
            operator_read(token, text, *text == '&' ? OPERATOR_AND : OPERATOR_OR, 1);
            if (text[1] != *text) break;
            token_set(token, *text == '&' ? TOKEN_AND_AND : TOKEN_OR_OR, 2);
            candidates_drop_from(lexer, depth);
            break;
        case '+':
            operator_read(token, text, OPERATOR_ADD, 1);
            if (text[1] == '+') token_set(token, TOKEN_PLUS_PLUS, 2);
            break;
        case '-':
            operator_read(token, text, OPERATOR_SUBTRACT, 1);
            if (text[1] == '-') token_set(token, TOKEN_MINUS_MINUS, 2);
            if (text[1] == '>') token_set(token, TOKEN_ARROW, 2);
            break;
        case '*': operator_read(token, text, OPERATOR_MULTIPLY, 1); break;
        case '%': operator_read(token, text, OPERATOR_REMAINDER, 1); break;
        case '^': operator_read(token, text, OPERATOR_XOR, 1); break;
        case ',': token->kind = TOKEN_COMMA; break;
        case '}': token->kind = TOKEN_RIGHT_BRACE; break;
        case '@': token->kind = TOKEN_AT; break;
        case '~': token->kind = TOKEN_TILDE; break;
        default:
            if (!source_ends_at(checker, text)) character_fail(checker, text);
            token_set(token, TOKEN_END, 0);
            lexer->offset = token->offset;
            lexer->tokens.count = (uint32_t)(token - lexer->tokens.items) + 1;
            return;
        }
        text += token->length;
        if (UNLIKELY(++token == limit)) {
            token = tokens_grow(lexer);
            limit = lexer->tokens.items + lexer->tokens.capacity;
        }
    }
}
