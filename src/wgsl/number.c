// Numeric literals: their syntax, their values and their ranges.
#include "wgsl/fold.h"
#include "wgsl/lexer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

// The specification lets digits past these be dropped.
enum { SIGNIFICANT_DECIMAL_DIGITS = 20, SIGNIFICANT_HEX_DIGITS = 16 };

// A literal's digits, with its point left out.
typedef struct {
    const char *begin, *end;
    uint64_t value; // meaningless after an overflow
    bool has_overflowed, has_point;
    int64_t fraction_digits;
} Significand;

static inline int digit_value(char character, int base) {
    if (character >= '0' && character <= '9') return character - '0';
    char lower = (char)(character | ('a' - 'A'));
    return base == 16 && lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

static inline Significand significand_read(const char *text, int base) {
    Significand digits = {.begin = text};
    for (;; text++) {
        int digit = digit_value(*text, base);
        if (digit >= 0) {
            digits.has_overflowed |= digits.value > (UINT64_MAX - 15) / (uint64_t)base;
            digits.value = digits.value * (uint64_t)base + (uint64_t)digit;
            digits.fraction_digits += digits.has_point;
        } else if (*text == '.' && !digits.has_point) {
            digits.has_point = true;
        } else {
            digits.end = text;
            return digits;
        }
    }
}

// Returns the end of the exponent, or `text` when there is none.
static const char *exponent_read(const char *text, char letter, int64_t *exponent) {
    if ((*text | ('a' - 'A')) != letter) return text;
    const char *digit = text + 1 + (text[1] == '+' || text[1] == '-');
    if (digit_value(*digit, 10) < 0) return text;
    for (; digit_value(*digit, 10) >= 0; digit++)
        *exponent = MIN(*exponent * 10 + (*digit - '0'), INT32_MAX);
    if (text[1] == '-') *exponent = -*exponent;
    return digit;
}

static double decimal_value(const Significand *digits, int64_t exponent) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    exponent -= digits->fraction_digits;
    // When both are exact as doubles, one operation rounds correctly.
    if (!digits->has_overflowed && digits->value <= 1ULL << 53 &&
        llabs(exponent) < (int64_t)COUNT_OF(powers))
        return exponent < 0 ? (double)digits->value / powers[-exponent]
                            : (double)digits->value * powers[exponent];

    // With no decimal point, strtod reads the same in every locale.
    char text[SIGNIFICANT_DECIMAL_DIGITS + 32] = "0";
    size_t length = 1;
    for (const char *digit = digits->begin; digit < digits->end; digit++) {
        if (*digit == '.' || (*digit == '0' && length == 1)) continue;
        if (length <= SIGNIFICANT_DECIMAL_DIGITS)
            text[length++] = *digit;
        else
            exponent++;
    }
    (void)snprintf(text + length, sizeof text - length, "e%" PRId64, exponent);
    return strtod(text, NULL);
}

static double hex_value(const Significand *digits, int64_t exponent, bool *is_exact) {
    uint64_t kept = 0;
    *is_exact = true;
    exponent -= 4 * digits->fraction_digits;
    for (const char *digit = digits->begin; digit < digits->end; digit++) {
        if (*digit == '.') continue;
        if (kept >> 4 * (SIGNIFICANT_HEX_DIGITS - 1)) {
            exponent += 4;
            *is_exact &= *digit == '0';
        } else {
            kept = kept << 4 | (uint64_t)digit_value(*digit, 16);
        }
    }
    int scale = (int)MAX(MIN(exponent, INT16_MAX), INT16_MIN);
    double value = ldexp((double)kept, scale);
    *is_exact &= !kept || (64 - __builtin_clzll(kept) - __builtin_ctzll(kept) <= 53 && value != 0);
    return value;
}

COLD _Noreturn static void number_fail(Checker *checker, Span span, const char *verb,
                                       Scalar scalar) {
    checker_fail(checker, span, "%s %s in %s", span_text(checker, span), verb,
                 type_text(checker, type_scalar(scalar)));
}

uint32_t number_read(Checker *checker, Token *token) {
    const char *start = checker->module->source + token->offset;
    bool is_hex = start[0] == '0' && (start[1] == 'x' || start[1] == 'X') &&
                  digit_value(start[start[2] == '.' ? 3 : 2], 16) >= 0;
    Significand digits = is_hex ? significand_read(start + 2, 16) : significand_read(start, 10);
    int64_t exponent = 0;
    const char *end = exponent_read(digits.end, is_hex ? 'p' : 'e', &exponent);
    bool has_exponent = end != digits.end, is_float = digits.has_point || has_exponent;

    Scalar scalar = is_float ? SCALAR_ABSTRACT_FLOAT : SCALAR_ABSTRACT_INT, unsuffixed = scalar;
    if ((*end == 'f' || *end == 'h') && (!is_hex || has_exponent))
        scalar = *end == 'f' ? SCALAR_F32 : SCALAR_F16;
    else if ((*end == 'i' || *end == 'u') && !is_float)
        scalar = *end == 'i' ? SCALAR_I32 : SCALAR_U32;
    Span span = {token->offset, (uint32_t)(end - start) + (scalar != unsuffixed)};
    token->kind = TOKEN_NUMBER;
    token->detail = scalar;

    if (!is_hex && !is_float && start[0] == '0' && end - start > 1)
        checker_fail(checker, span,
                     "a decimal integer cannot start with 0; remove the leading zeros");
    if (scalar_is_integer(scalar)) {
        uint64_t largest = scalar == SCALAR_I32   ? INT32_MAX
                           : scalar == SCALAR_U32 ? UINT32_MAX
                                                  : INT64_MAX;
        if (digits.has_overflowed || digits.value > largest)
            number_fail(checker, span, "does not fit", scalar);
        token->value.integer = (int64_t)digits.value;
        return span.length;
    }
    bool is_exact = true;
    double real =
        is_hex ? hex_value(&digits, exponent, &is_exact) : decimal_value(&digits, exponent);
    if (real > real_largest(scalar)) number_fail(checker, span, "does not fit", scalar);
    token->value.real = real_round(real, scalar);
    if (is_hex && scalar != unsuffixed && (!is_exact || token->value.real != real))
        number_fail(checker, span, "cannot be represented exactly", scalar);
    return span.length;
}
