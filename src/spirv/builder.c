// Assembles a SPIR-V module. See builder.h.
#include "spirv/builder.h"

#include <string.h>

enum {
    SPIRV_VERSION_1_6 = 0x10600,
    MAX_INSTRUCTION_WORDS = 0xffff,
};

// Starts an instruction and returns the room for its operands.
static inline uint32_t *section_open(Builder *builder, Words *section, SpvOp op, size_t count) {
    size_t length = count + 1;
    if (UNLIKELY(length > MAX_INSTRUCTION_WORDS)) builder->has_overlong_instruction = true;
    (void)array_reserve_in(builder->arena, section, length);
    uint32_t *words = section->items + section->count;
    section->count += (uint32_t)length;
    words[0] = (uint32_t)length << SpvWordCountShift | op;
    return words + 1;
}

// Unlike memcpy, it takes NULL for no words, and costs no call for the usual two or three.
static inline uint32_t *words_copy(uint32_t *to, const uint32_t *from, size_t count) {
    for (size_t i = 0; i < count; i++) to[i] = from[i];
    return to + count;
}

static void section_extend(Builder *builder, Words *section, const Words *source, uint32_t start,
                           uint32_t end) {
    if (start == end) return;
    (void)array_reserve_in(builder->arena, section, end - start);
    memcpy(section->items + section->count, source->items + start,
           (end - start) * sizeof(uint32_t));
    section->count += end - start;
}

// Appends an instruction with a result, which has no type when `type` is zero.
static inline Id section_define(Builder *builder, Words *section, SpvOp op, Id type,
                                const uint32_t *operands, size_t count) {
    uint32_t *words = section_open(builder, section, op, count + (type ? 2 : 1));
    if (type) *words++ = type;
    Id result = *words++ = builder_new_id(builder);
    words_copy(words, operands, count);
    return result;
}

void builder_start(Builder *builder, Arena *arena) {
    *builder = (Builder){.arena = arena, .interned.arena = arena};
    builder->glsl = builder_new_id(builder);
    builder_require(builder, SpvCapabilityShader);
}

uint32_t *builder_assemble(const Builder *builder, size_t *word_count) {
    // Strings are packed into words with their first byte lowest.
    enum { GLSL = 0x4c534c47, DOT_STD = 0x6474732e, DOT_450 = 0x3035342e };
    uint32_t header[] = {SpvMagicNumber, SPIRV_VERSION_1_6, 0, builder->last_id + 1, 0};
    uint32_t import[] = {
        6 << SpvWordCountShift | SpvOpExtInstImport, builder->glsl, GLSL, DOT_STD, DOT_450, 0};
    uint32_t model[] = {3 << SpvWordCountShift | SpvOpMemoryModel, SpvAddressingModelLogical,
                        SpvMemoryModelGLSL450};
    const Words parts[] = {
        {.items = header, .count = COUNT_OF(header)},
        builder->capabilities,
        {.items = import, .count = COUNT_OF(import)},
        {.items = model, .count = COUNT_OF(model)},
        builder->entry_point,
        builder->decorations,
        builder->globals,
        builder->functions,
    };
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) count += parts[i].count;
    uint32_t *words = malloc(count * sizeof *words), *cursor = words;
    if (!words) return NULL;
    for (size_t i = 0; i < COUNT_OF(parts); cursor += parts[i++].count)
        if (parts[i].count) memcpy(cursor, parts[i].items, parts[i].count * sizeof *words);
    *word_count = count;
    return words;
}

// Module scope

void builder_require(Builder *builder, SpvCapability capability) {
    for (uint32_t i = 1; i < builder->capabilities.count; i += 2)
        if (builder->capabilities.items[i] == capability) return;
    builder_append(builder, &builder->capabilities, SpvOpCapability, WORDS(capability));
}

void builder_append(Builder *builder, Words *section, SpvOp op, const uint32_t *operands,
                    size_t count) {
    words_copy(section_open(builder, section, op, count), operands, count);
}

Id builder_declare(Builder *builder, SpvOp op, Id type, const uint32_t *operands, size_t count) {
    return section_define(builder, &builder->globals, op, type, operands, count);
}

typedef struct {
    SpvOp op;
    Id type, result;
    uint32_t count;
    const uint32_t *operands;
} Interned;

static bool interned_matches(const void *value, const void *key) {
    const Interned *a = value, *b = key;
    return a->op == b->op && a->type == b->type && a->count == b->count &&
           (!a->count || !memcmp(a->operands, b->operands, a->count * sizeof(uint32_t)));
}

Id builder_intern(Builder *builder, SpvOp op, Id type, const uint32_t *operands, size_t count) {
    Interned key = {.op = op, .type = type, .count = (uint32_t)count, .operands = operands};
    uint64_t hash =
        hash_bytes(operands, count * sizeof *operands) + op + (uint64_t)type * 0x9e3779b9;
    const Interned *found = map_find(&builder->interned, hash, interned_matches, &key);
    if (found) return found->result;
    key.result = builder_declare(builder, op, type, operands, count);
    // The arena keeps a section's old storage, so this stays valid when the section grows.
    key.operands = builder->globals.items + builder->globals.count - count;
    map_insert(&builder->interned, hash, arena_copy(builder->arena, &key, sizeof key));
    return key.result;
}

Id builder_pointer_type(Builder *builder, SpvStorageClass storage, Id pointee) {
    return builder_type(builder, SpvOpTypePointer, storage, pointee);
}

Id builder_variable(Builder *builder, SpvStorageClass storage, Id type, Id initializer) {
    bool is_local = storage == SpvStorageClassFunction;
    Id pointer = builder_pointer_type(builder, storage, type);
    Id variable =
        section_define(builder, is_local ? &builder->variables : &builder->globals, SpvOpVariable,
                       pointer, (uint32_t[]){storage, initializer}, initializer ? 2 : 1);
    if (!is_local) array_push_in(builder->arena, &builder->interface, variable);
    return variable;
}

// Functions

Id builder_open_function(Builder *builder, Id function, const Id *signature, size_t count) {
    Words *section = &builder->functions;
    Id type = builder_intern(builder, SpvOpTypeFunction, 0, signature, count);
    builder_append(builder, section, SpvOpFunction,
                   WORDS(signature[0], function, SpvFunctionControlMaskNone, type));
    Id first_parameter = builder->last_id + 1;
    for (size_t i = 1; i < count; i++)
        section_define(builder, section, SpvOpFunctionParameter, signature[i], NULL, 0);
    builder->block = section_define(builder, section, SpvOpLabel, 0, NULL, 0);
    return first_parameter;
}

static int late_store_compare(const void *left, const void *right) {
    const LateStore *a = left, *b = right;
    if (a->position != b->position) return a->position < b->position ? -1 : 1;
    return a->variable < b->variable ? -1 : 1;
}

void builder_close_function(Builder *builder) {
    Words *section = &builder->functions;
    section_extend(builder, section, &builder->variables, 0, builder->variables.count);
    if (builder->late_stores.count)
        qsort(builder->late_stores.items, builder->late_stores.count, sizeof(LateStore),
              late_store_compare);
    uint32_t copied = 0;
    array_for_each (store, &builder->late_stores) {
        section_extend(builder, section, &builder->body, copied, store->position);
        builder_append(builder, section, SpvOpStore, WORDS(store->variable, store->value));
        copied = store->position;
    }
    section_extend(builder, section, &builder->body, copied, builder->body.count);
    builder_append(builder, section, SpvOpFunctionEnd, NULL, 0);
    builder->variables.count = builder->body.count = builder->late_stores.count = 0;
}

Id builder_value(Builder *builder, SpvOp op, Id type, const uint32_t *operands, size_t count) {
    return section_define(builder, &builder->body, op, type, operands, count);
}

Id builder_extended(Builder *builder, enum GLSLstd450 instruction, Id type,
                    const uint32_t *operands, size_t count) {
    uint32_t all[5] = {builder->glsl, instruction};
    words_copy(all + 2, operands, count);
    return builder_value(builder, SpvOpExtInst, type, all, count + 2);
}

void builder_effect(Builder *builder, SpvOp op, const uint32_t *operands, size_t count) {
    builder_append(builder, &builder->body, op, operands, count);
}

void builder_store_late(Builder *builder, uint32_t position, Id variable, Id value) {
    array_push_in(builder->arena, &builder->late_stores, (LateStore){position, variable, value});
}

void builder_start_block(Builder *builder, Id label) {
    builder_append(builder, &builder->body, SpvOpLabel, WORDS(label));
    builder->block = label;
}

void builder_end_block(Builder *builder, SpvOp terminator, const uint32_t *operands, size_t count) {
    builder_effect(builder, terminator, operands, count);
    builder->block = 0;
}

void builder_branch(Builder *builder, Id target) {
    if (builder->block) builder_end_block(builder, SpvOpBranch, WORDS(target));
}

void builder_branch_if(Builder *builder, Id condition, Id if_true, Id if_false, Id merge) {
    builder_effect(builder, SpvOpSelectionMerge, WORDS(merge, SpvSelectionControlMaskNone));
    builder_end_block(builder, SpvOpBranchConditional, WORDS(condition, if_true, if_false));
}
