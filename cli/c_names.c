#include "c_names.h"

#include "console.h"
#include "memory.h"

#include <search.h>
#include <string.h>

// Keywords up to C23 and C++26, the types that a header uses, and those macros of C libraries,
// compilers and Xlib that the rules in name_is_reserved miss. A space is on each side.
static const char RESERVED_WORDS[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue contract_assert decltype default delete do double dynamic_cast else enum"
    " explicit export extern false float for friend goto if inline int long mutable namespace new"
    " noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert"
    " static_cast struct switch template this thread_local throw true try typedef typeid typename"
    " typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq"
    " int32_t size_t uint8_t uint16_t uint32_t uint64_t"
    " EIO EOF I L_ctermid L_cuserid L_tmpnam NAN P_tmpdir complex errno i386 imaginary linux"
    " math_errhandling mips noreturn sa_handler sa_sigaction sched_priority sparc st_atime st_ctime"
    " st_mtime stderr stdin stdout unix"
    " Above Always Below Bool Complex Convex Expose False None Status Success True ";

// Families of macros with small letters in their names.
static const char *const RESERVED_STARTS[] = {"M_", "PRI", "SCN", "si_", "sigev_"};
// Where a name that ends in an underscore may be taken too.
static const char *const FOREIGN_STARTS[] = {"WEBGPU", "WGPU", "wgpu"};

// Letters that all compilers of C11 and C++11 take in names, in any order, with no warning about
// normalisation: Latin, Greek, Cyrillic, kana, Han and Hangul.
static const struct {
    uint32_t first, last;
} LETTERS[] = {
    {'A', 'Z'},       {'a', 'z'},       {0xC0, 0xD6},     {0xD8, 0xF6},     {0xF8, 0x17E},
    {0x391, 0x3A1},   {0x3A3, 0x3CE},   {0x401, 0x45F},   {0x3041, 0x3093}, {0x30A1, 0x30F6},
    {0x30FC, 0x30FC}, {0x4E00, 0x9FA5}, {0xAC00, 0xD7A3},
};

static bool character_is_letter(uint32_t character) {
    for (size_t i = 0; i < COUNT_OF(LETTERS) && character >= LETTERS[i].first; i++)
        if (character <= LETTERS[i].last) return true;
    return false;
}

static bool character_is_digit(uint32_t character) {
    return character >= '0' && character <= '9';
}

static bool name_starts_with(const char *name, const char *const *starts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!strncmp(name, starts[i], strlen(starts[i]))) return true;
    return false;
}

static bool name_is_reserved(const CScope *scope, const char *name) {
    size_t length = strlen(name);
    if (name[length - 1] == '_') return false;
    // By custom, names in capitals belong to macros. Short ones, such as MVP, are left to shaders.
    bool is_capitals = !name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
    if (is_capitals && length > 3) return true;
    // A variable `t` of time.wgsl must not become time_t.
    if (!scope->outer && length > 2 && !strcmp(name + length - 2, "_t")) return true;
    if (name_starts_with(name, RESERVED_STARTS, COUNT_OF(RESERVED_STARTS))) return true;
    char word[24];
    return snprintf(word, sizeof word, " %s ", name) < (int)sizeof word &&
           strstr(RESERVED_WORDS, word);
}

// Other letters become their code points, such as u05D0, and punctuation an underscore.
static const char *name_spell(const char *text) {
    char *name = memory_new(char, 5 * strlen(text) + 1), *end = name;
    while (*text) {
        const char *start = text;
        uint32_t character = character_read(&text);
        if (character_is_letter(character) || character_is_digit(character))
            end = mempcpy(end, start, (size_t)(text - start));
        else if (character < 0x80)
            *end++ = '_';
        else
            end += sprintf(end, "u%04X", character);
    }
    // An underscore and a capital start the compiler's own names.
    if (name[0] == '_' && (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z')))
        return string_format("wgsl%s", name);
    if (character_is_digit((uint32_t)name[0]) ||
        name_starts_with(name, FOREIGN_STARTS, COUNT_OF(FOREIGN_STARTS)))
        return string_format("wgsl_%s", name);
    return name;
}

const char *c_prefix_from(const char *text) {
    text += strspn(text, "_. ");
    return *text ? name_spell(text) : "shader";
}

typedef struct {
    const char *name;
    unsigned rivals; // how many others wanted it, so that no number is tried twice
} Claim;

static int claim_compare(const void *a, const void *b) {
    return strcmp(((const Claim *)a)->name, ((const Claim *)b)->name);
}

static Claim *c_scope_find(const CScope *scope, const char *name) {
    for (; scope; scope = scope->outer) {
        Claim **found = tfind(&(Claim){name, 0}, &scope->tree, claim_compare);
        if (found) return *found;
    }
    return NULL;
}

static const char *c_scope_adapt(const CScope *scope, const char *wanted) {
    const char *name = name_spell(wanted);
    return name_is_reserved(scope, name) ? string_format("%s_", name) : name;
}

static const char *c_scope_take(CScope *scope, const char *name) {
    Claim *holder = c_scope_find(scope, name);
    if (holder) {
        const char *joint = name[strlen(name) - 1] == '_' ? "" : "_";
        do name = string_format("%s%s%u", holder->name, joint, ++holder->rivals + 1);
        while (c_scope_find(scope, name));
    }
    Claim *claim = memory_new(Claim, 1);
    claim->name = name;
    memory_require(tsearch(claim, &scope->tree, claim_compare));
    return name;
}

const char *c_scope_claim(CScope *scope, const char *wanted) {
    return c_scope_take(scope, c_scope_adapt(scope, wanted));
}

void c_scope_claim_all(CScope *scope, Words names) {
    bool *is_settled = memory_new(bool, names.count);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = c_scope_adapt(scope, names.items[i]);
        is_settled[i] = !strcmp(name, names.items[i]) && !c_scope_find(scope, name);
        names.items[i] = is_settled[i] ? c_scope_take(scope, name) : name;
    }
    for (size_t i = 0; i < names.count; i++)
        if (!is_settled[i]) names.items[i] = c_scope_take(scope, names.items[i]);
}

void c_scope_finish(CScope *scope) {
    set_finish(&scope->tree);
}

void c_string_write(FILE *stream, const char *text, size_t length) {
    fputc('"', stream);
    for (const char *end = text + length; text < end;) {
        const char *start = text;
        uint32_t character = character_read(&text);
        // Two question marks start a trigraph.
        if (character == '"' || character == '\\' || character == '?')
            fprintf(stream, "\\%c", (char)character);
        else if (character == '\n')
            fputs("\\n", stream);
        else if ((character >= ' ' && character <= '~') || character_is_letter(character))
            fwrite(start, 1, (size_t)(text - start), stream);
        else
            while (start < text) fprintf(stream, "\\%03o", (unsigned char)*start++);
    }
    fputc('"', stream);
}
