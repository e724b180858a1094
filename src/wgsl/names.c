// Interned names, the words that WGSL predeclares, and the checker's other look-up tables.
// The predeclared words are hashed once, when the library loads. A check consults them only the
// first time that it meets a name.
#include "wgsl/lexer.h"
#include "wgsl/overloads.h"

typedef struct {
    const char *text;
    uint8_t token, meaning;
    uint16_t detail;
} Word;

// clang-format off
#define KEYWORD(text, kind) {text, TOKEN_##kind, MEANING_NONE, 0}
#define WORD(text, meaning, detail) {text, TOKEN_IDENTIFIER, MEANING_##meaning, detail}
#define NUMERIC(text, scalar, columns, rows) \
    WORD(text, NUMERIC_TYPE, SCALAR_##scalar * 16 + ((columns) - 1) * 4 + (rows) - 1)
#define VECTORS(rows)                                                    \
    WORD("vec" #rows, SHAPE, 16 + (rows)),                               \
    NUMERIC("vec" #rows "i", I32, 1, rows), NUMERIC("vec" #rows "u", U32, 1, rows), \
    NUMERIC("vec" #rows "f", F32, 1, rows), NUMERIC("vec" #rows "h", F16, 1, rows)
#define MATRICES(columns, rows)                                     \
    WORD("mat" #columns "x" #rows, SHAPE, (columns) * 16 + (rows)), \
    NUMERIC("mat" #columns "x" #rows "f", F32, columns, rows),      \
    NUMERIC("mat" #columns "x" #rows "h", F16, columns, rows)
#define TEXTURE(text, kind, dimension) \
    WORD(text, TEXTURE, TEXTURE_##kind * 16 + WGPUTextureViewDimension_##dimension)
#define FORMAT(text, format, scalar) \
    WORD(text, FORMAT, WGPUTextureFormat_##format * 16 + SCALAR_##scalar)
// clang-format on

static const Word words[] = {
    KEYWORD("alias", ALIAS),
    KEYWORD("break", BREAK),
    KEYWORD("case", CASE),
    KEYWORD("const", CONST),
    KEYWORD("const_assert", CONST_ASSERT),
    KEYWORD("continue", CONTINUE),
    KEYWORD("continuing", CONTINUING),
    KEYWORD("default", DEFAULT),
    KEYWORD("diagnostic", DIAGNOSTIC),
    KEYWORD("discard", DISCARD),
    KEYWORD("else", ELSE),
    KEYWORD("enable", ENABLE),
    KEYWORD("false", FALSE),
    KEYWORD("fn", FN),
    KEYWORD("for", FOR),
    KEYWORD("if", IF),
    KEYWORD("let", LET),
    KEYWORD("loop", LOOP),
    KEYWORD("override", OVERRIDE),
    KEYWORD("requires", REQUIRES),
    KEYWORD("return", RETURN),
    KEYWORD("struct", STRUCT),
    KEYWORD("switch", SWITCH),
    KEYWORD("true", TRUE),
    KEYWORD("var", VAR),
    KEYWORD("while", WHILE),
    KEYWORD("_", UNDERSCORE),
    NUMERIC("bool", BOOL, 1, 1),
    NUMERIC("i32", I32, 1, 1),
    NUMERIC("u32", U32, 1, 1),
    NUMERIC("f32", F32, 1, 1),
    NUMERIC("f16", F16, 1, 1),
    VECTORS(2),
    VECTORS(3),
    VECTORS(4),
    MATRICES(2, 2),
    MATRICES(2, 3),
    MATRICES(2, 4),
    MATRICES(3, 2),
    MATRICES(3, 3),
    MATRICES(3, 4),
    MATRICES(4, 2),
    MATRICES(4, 3),
    MATRICES(4, 4),
    WORD("array", ARRAY, 0),
    WORD("atomic", ATOMIC, 0),
    WORD("ptr", POINTER, 0),
    WORD("sampler", SAMPLER, false),
    WORD("sampler_comparison", SAMPLER, true),
    TEXTURE("texture_1d", SAMPLED, 1D),
    TEXTURE("texture_2d", SAMPLED, 2D),
    TEXTURE("texture_2d_array", SAMPLED, 2DArray),
    TEXTURE("texture_3d", SAMPLED, 3D),
    TEXTURE("texture_cube", SAMPLED, Cube),
    TEXTURE("texture_cube_array", SAMPLED, CubeArray),
    TEXTURE("texture_multisampled_2d", MULTISAMPLED, 2D),
    TEXTURE("texture_depth_2d", DEPTH, 2D),
    TEXTURE("texture_depth_2d_array", DEPTH, 2DArray),
    TEXTURE("texture_depth_cube", DEPTH, Cube),
    TEXTURE("texture_depth_cube_array", DEPTH, CubeArray),
    TEXTURE("texture_depth_multisampled_2d", DEPTH_MULTISAMPLED, 2D),
    TEXTURE("texture_storage_1d", STORAGE, 1D),
    TEXTURE("texture_storage_2d", STORAGE, 2D),
    TEXTURE("texture_storage_2d_array", STORAGE, 2DArray),
    TEXTURE("texture_storage_3d", STORAGE, 3D),
    TEXTURE("texture_external", EXTERNAL, 2D),
    WORD("function", SPACE, SPACE_FUNCTION),
    WORD("private", SPACE, SPACE_PRIVATE),
    WORD("workgroup", SPACE, SPACE_WORKGROUP),
    WORD("uniform", SPACE, SPACE_UNIFORM),
    WORD("storage", SPACE, SPACE_STORAGE),
    WORD("immediate", SPACE, SPACE_IMMEDIATE),
    WORD("read", ACCESS, ACCESS_MODE_READ),
    WORD("write", ACCESS, ACCESS_MODE_WRITE),
    WORD("read_write", ACCESS, ACCESS_MODE_READ_WRITE),
    FORMAT("rgba8unorm", RGBA8Unorm, F32),
    FORMAT("rgba8snorm", RGBA8Snorm, F32),
    FORMAT("rgba8uint", RGBA8Uint, U32),
    FORMAT("rgba8sint", RGBA8Sint, I32),
    FORMAT("rgba16unorm", RGBA16Unorm, F32),
    FORMAT("rgba16snorm", RGBA16Snorm, F32),
    FORMAT("rgba16uint", RGBA16Uint, U32),
    FORMAT("rgba16sint", RGBA16Sint, I32),
    FORMAT("rgba16float", RGBA16Float, F32),
    FORMAT("rg8unorm", RG8Unorm, F32),
    FORMAT("rg8snorm", RG8Snorm, F32),
    FORMAT("rg8uint", RG8Uint, U32),
    FORMAT("rg8sint", RG8Sint, I32),
    FORMAT("rg16unorm", RG16Unorm, F32),
    FORMAT("rg16snorm", RG16Snorm, F32),
    FORMAT("rg16uint", RG16Uint, U32),
    FORMAT("rg16sint", RG16Sint, I32),
    FORMAT("rg16float", RG16Float, F32),
    FORMAT("r32uint", R32Uint, U32),
    FORMAT("r32sint", R32Sint, I32),
    FORMAT("r32float", R32Float, F32),
    FORMAT("rg32uint", RG32Uint, U32),
    FORMAT("rg32sint", RG32Sint, I32),
    FORMAT("rg32float", RG32Float, F32),
    FORMAT("rgba32uint", RGBA32Uint, U32),
    FORMAT("rgba32sint", RGBA32Sint, I32),
    FORMAT("rgba32float", RGBA32Float, F32),
    FORMAT("bgra8unorm", BGRA8Unorm, F32),
    FORMAT("r8unorm", R8Unorm, F32),
    FORMAT("r8snorm", R8Snorm, F32),
    FORMAT("r8uint", R8Uint, U32),
    FORMAT("r8sint", R8Sint, I32),
    FORMAT("r16unorm", R16Unorm, F32),
    FORMAT("r16snorm", R16Snorm, F32),
    FORMAT("r16uint", R16Uint, U32),
    FORMAT("r16sint", R16Sint, I32),
    FORMAT("r16float", R16Float, F32),
    FORMAT("rgb10a2unorm", RGB10A2Unorm, F32),
    FORMAT("rgb10a2uint", RGB10A2Uint, U32),
    FORMAT("rg11b10ufloat", RG11B10Ufloat, F32),
};

// Each is followed by a space.
static const char reserved_words[] =
    "NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await "
    "become cast catch class co_await co_return co_yield coherent column_major common compile "
    "compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype "
    "delete demote demote_to_helper do dynamic_cast enum explicit export extends extern external "
    "fallthrough filter final finally friend from fxgroup get goto groupshared highp impl "
    "implements import inline instanceof interface layout lowp macro macro_rules match mediump "
    "meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation "
    "non_coherent noncoherent noperspective null nullptr of operator package packoffset partition "
    "pass patch pixelfragment precise precision premerge priv protected pub public readonly ref "
    "regardless register reinterpret_cast require resource restrict self set shared sizeof smooth "
    "snorm static static_assert static_cast std subroutine super target template this thread_local "
    "throw trait try type typedef typeid typename typeof union unless unorm unsafe unsized use "
    "using varying virtual volatile wgsl where with writeonly yield ";

enum { PREDECLARED_CAPACITY = 512, LONGEST_WORD = 32 };

const uint8_t wgsl_hash_seed;
static Name predeclared[PREDECLARED_CAPACITY];
static MapSlot predeclared_slots[2 * PREDECLARED_CAPACITY];
static Map predeclared_map = {.slots = predeclared_slots, .capacity = COUNT_OF(predeclared_slots)};

static void predeclare(Word word, size_t length) {
    char padded[LONGEST_WORD + SOURCE_PADDING] = {0};
    memcpy(padded, word.text, length);
    Name *name = &predeclared[predeclared_map.count];
    *name = (Name){.text = word.text,
                   .length = (uint32_t)length,
                   .token = word.token,
                   .meaning = word.meaning,
                   .detail = word.detail};
    // The map has room for all, so this allocates nothing.
    (void)map_insert(&predeclared_map, name_hash(padded, name->length), name);
}

// The priority puts it before the constructors of a program that links statically.
__attribute__((constructor(101))) static void predeclare_all(void) {
    for (size_t i = 0; i < COUNT_OF(words); i++) predeclare(words[i], strlen(words[i].text));
    for (uint32_t i = 0; i < BUILTIN_COUNT; i++)
        predeclare((Word)WORD(wgsl_builtins[i].name, BUILTIN, (uint16_t)i),
                   strlen(wgsl_builtins[i].name));
    for (const char *text = reserved_words; *text; text = strchr(text, ' ') + 1)
        predeclare((Word)KEYWORD(text, RESERVED), strcspn(text, " "));
}

const char *predeclared_spelling(Meaning meaning, uint32_t detail) {
    for (const Word *word = words; word < words + COUNT_OF(words); word++)
        if (word->meaning == meaning && word->detail == detail) return word->text;
    return "handle"; // the one address space that cannot be written
}

void predeclared_suggest(Suggestion *suggestion) {
    for (const Name *name = predeclared; name < predeclared + predeclared_map.count; name++)
        if (name->meaning) suggestion_consider(suggestion, name->text, name->length);
}

static Map map_with_capacity(Arena *arena, uint32_t capacity) {
    return (Map){
        .slots = arena_new(arena, MapSlot, capacity), .capacity = capacity, .arena = arena};
}

void names_begin(Checker *checker) {
    // Real shaders have a new name for every 30 bytes or so, and fewer as they grow.
    uint32_t capacity = 64;
    while (capacity < 4096 && capacity < checker->module->source_length / 12) capacity *= 2;
    checker->names = map_with_capacity(checker->scratch, capacity);
    checker->tables = map_with_capacity(checker->scratch, 64);
}

Name *name_add(Checker *checker, const char *text, uint32_t length, uint64_t hash) {
    Name *name = arena_allocate(checker->arena, sizeof *name);
    *name = (Name){.text = text, .length = length, .token = TOKEN_IDENTIFIER};
    const Name *word = map_find(&predeclared_map, hash, name_matches, name);
    if (word) *name = *word;
    if (text[0] == '_' && text[1] == '_') name->token = TOKEN_RESERVED;
    checker->has_pointer_types |= name->meaning == MEANING_POINTER;
    (void)map_insert(&checker->names, hash, name);
    return name;
}

const Name *name_intern_string(Checker *checker, const char *string) {
    size_t length = strlen(string);
    char *padded = arena_new(checker->arena, char, length + SOURCE_PADDING);
    memcpy(padded, string, length + 1);
    return name_intern(checker, padded, (uint32_t)length);
}

typedef struct {
    Table table;
    const void *owner;
    uint64_t key;
    TableValue value;
} TableEntry;

static bool table_entry_matches(const void *value, const void *key) {
    const TableEntry *entry = value, *wanted = key;
    return entry->table == wanted->table && entry->owner == wanted->owner &&
           entry->key == wanted->key;
}

TableValue *table_entry(Checker *checker, Table table, const void *owner, uint64_t key) {
    TableEntry wanted = {.table = table, .owner = owner, .key = key};
    const uint64_t fields[] = {(uintptr_t)owner + table, key};
    uint64_t hash = name_hash((const char *)fields, sizeof fields);
    TableEntry *entry = map_find(&checker->tables, hash, table_entry_matches, &wanted);
    if (!entry) {
        entry = arena_allocate(checker->scratch, sizeof *entry);
        *entry = wanted;
        (void)map_insert(&checker->tables, hash, entry);
    }
    return &entry->value;
}
