// Functions and calls.
//
// SPIR-V cannot pass a pointer to part of a variable, or into a buffer. So a function is emitted
// once for each shape of its pointer, texture and sampler arguments: the variable and the members
// on the way, with the array indices passed as values. A function's own variable is passed whole.
//
// Callers are emitted before their callees. That needs no recursion, and when a function's turn
// comes, all its instances are known, with the number of copies that inlining will make of each.
//
// Mesa keeps an inlined copy of everything that each function calls, so its memory grows with the
// square of a call chain's length. Deep calls are therefore inlined here, many to a function, and
// the deep functions that remain count one more copy each.
#include "spirv/emitter.h"

#include <string.h>

enum {
    DEEP_CALL_DEPTH = 16,
    // With the deepest function on top of this, the stack and SPIR-V's nesting limit still hold.
    MAX_INLINING_NESTING = 200,
};

typedef struct Instance {
    struct Instance *next; // of the same function
    Words shape;
    const Local *arguments; // of its first call
    Id id;
    uint64_t copies;
} Instance;

typedef struct Callee {
    Instance *instances;
    uint32_t depth; // of its deepest call
    bool returns_early;
} Callee;

static bool function_returns_early(const Function *function) {
    for (const Statement *statement = function->body->block.first; statement;
         statement = statement->next)
        if (statement->behavior & BEHAVIOR_RETURN) return statement->kind != STATEMENT_RETURN;
    return false;
}

static Callee *callee_of(const Emitter *emitter, const Function *function) {
    return &emitter->callees[function->declaration.index];
}

void functions_prepare(Emitter *emitter, const sheaf_wgsl_module *module) {
    emitter->callees = arena_new(emitter->arena, Callee, module->global_count);
    emitter->instances_by_shape.arena = emitter->arena;
    emitter->copies = 1;
    array_for_each (function, &emitter->entry_point->functions)
        callee_of(emitter, *function)->returns_early = function_returns_early(*function);
}

static Local *locals_new(Emitter *emitter, const Function *function) {
    emitter_charge(emitter, function->local_count);
    return arena_new(emitter->arena, Local, function->local_count);
}

// Calls

static bool instance_matches(const void *value, const void *key) {
    const Words *a = &((const Instance *)value)->shape, *b = key;
    return a->count == b->count && !memcmp(a->items, b->items, a->count * sizeof *a->items);
}

// `shape` begins with the function's index. Counts one more call to the instance.
static Id instance_call(Emitter *emitter, Callee *callee, Words shape, const Local *arguments) {
    uint64_t hash = hash_bytes(shape.items, shape.count * sizeof *shape.items);
    Instance *instance = map_find(&emitter->instances_by_shape, hash, instance_matches, &shape);
    if (!instance) {
        instance = arena_allocate(emitter->arena, sizeof *instance);
        *instance = (Instance){.next = callee->instances,
                               .shape = shape,
                               .arguments = arguments,
                               .id = builder_new_id(&emitter->builder)};
        callee->instances = instance;
        map_insert(&emitter->instances_by_shape, hash, instance);
    }
    instance->copies += emitter->copies;
    callee->depth = MAX(callee->depth, emitter->call_depth + 1);
    return instance->id;
}

static Id result_type_emit(Emitter *emitter, const Function *function) {
    const Type *type = function->declaration.type;
    return type ? type_emit(emitter, type)
                : builder_intern(&emitter->builder, SpvOpTypeVoid, 0, NULL, 0);
}

typedef struct {
    Words shape;
    Words operands; // of the OpFunctionCall: the callee, then the arguments
} Call;

static void call_add_place(Emitter *emitter, Call *call, const Place *place) {
    // A root is told from the members after it by a value that no member has.
    enum { SHARED_ROOT = -2, PASSED_ROOT = -3 };
    Arena *arena = emitter->arena;
    emitter_charge(emitter, 1);
    if (place->parent) {
        call_add_place(emitter, call, place->parent);
        array_push_in(arena, &call->shape, (uint32_t)place->member);
        if (place->member == NO_MEMBER) array_push_in(arena, &call->operands, place->id);
    } else if (place->space == SPACE_FUNCTION) {
        array_push_in(arena, &call->shape, (uint32_t)PASSED_ROOT);
        array_push_in(arena, &call->shape, place->type->id);
        array_push_in(arena, &call->operands, place->id);
        place_note_write(emitter, place);
    } else {
        array_push_in(arena, &call->shape, (uint32_t)SHARED_ROOT);
        array_push_in(arena, &call->shape, place->id);
    }
}

Id call_emit_instruction(Emitter *emitter, const Function *function, const Local *arguments) {
    Arena *arena = emitter->arena;
    Call call = {0};
    array_push_in(arena, &call.shape, function->declaration.index);
    array_push_in(arena, &call.operands, 0);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (arguments[i].place)
            call_add_place(emitter, &call, arguments[i].place);
        else
            array_push_in(arena, &call.operands, arguments[i].value);
    }
    if (call.operands.count > 1 + SPIRV_MAX_PARAMETERS)
        emitter_exceed(emitter, "makes a call with more than 255 arguments, counting each array "
                                "index in its pointers. Pass fewer pointers");
    call.operands.items[0] =
        instance_call(emitter, callee_of(emitter, function), call.shape, arguments);
    return builder_value(&emitter->builder, SpvOpFunctionCall, result_type_emit(emitter, function),
                         call.operands.items, call.operands.count);
}

// WGSL has invocations meet again after a call, wherever they returned from. SPIR-V promises that
// only at a merge block, so the call goes in a selection that is always taken.
static Id call_emit_reconverging(Emitter *emitter, const Function *function,
                                 const Local *arguments) {
    Builder *builder = &emitter->builder;
    Id body = builder_new_id(builder), merge = builder_new_id(builder);
    emit_effect(emitter, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    builder_end_block(builder, SpvOpSwitch, WORDS(constant_u32(emitter, 0), body));
    builder_start_block(builder, body);
    Id result = call_emit_instruction(emitter, function, arguments);
    builder_branch(builder, merge);
    builder_start_block(builder, merge);
    return result;
}

// `function` does not return early.
static Id call_emit_inline(Emitter *emitter, const Function *function, const Local *arguments) {
    Local *outer_locals = emitter->locals;
    emitter->locals = locals_new(emitter, function);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        emitter->locals[i] = arguments[i];
        emitter->locals[i].position = emitter->builder.body.count;
    }
    const Statement *statement = function->body->block.first;
    for (; statement && statement->kind != STATEMENT_RETURN; statement = statement->next)
        statement_emit(emitter, statement);
    Id result = function->declaration.type ? expression_emit(emitter, statement->expression) : 0;
    emitter->locals = outer_locals;
    return result;
}

Id call_emit(Emitter *emitter, const Expression *call) {
    const Function *function = call->call.function;
    emitter_charge(emitter, 1 + function->parameter_count);
    Local *arguments = arena_new(emitter->arena, Local, function->parameter_count);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const Expression *argument = call->call.arguments[i];
        emitter_charge_type(emitter, argument->type);
        if (type_is_place(argument->type))
            arguments[i].place = place_emit(emitter, argument);
        else
            arguments[i].value = expression_emit(emitter, argument);
    }
    if (call->type) emitter_charge_type(emitter, call->type);

    if (callee_of(emitter, function)->returns_early) {
        if (emitter->options->entry_point->stage != WGPUShaderStage_Vertex)
            return call_emit_reconverging(emitter, function, arguments);
    } else if (emitter->call_depth >= DEEP_CALL_DEPTH && emitter->nesting < MAX_INLINING_NESTING) {
        return call_emit_inline(emitter, function, arguments);
    }
    return call_emit_instruction(emitter, function, arguments);
}

// Definitions

static void signature_add_place(Emitter *emitter, Words *signature, const Place *place) {
    Id type = 0;
    if (place->parent) {
        signature_add_place(emitter, signature, place->parent);
        if (place->member == NO_MEMBER) type = type_emit(emitter, type_scalar(SCALAR_U32));
    } else if (place->space == SPACE_FUNCTION) {
        type = builder_pointer_type(&emitter->builder, SpvStorageClassFunction,
                                    type_emit(emitter, place->type));
    }
    if (type) array_push_in(emitter->arena, signature, type);
}

// The caller's `place` as the callee sees it, taking parameters from `*parameter` on.
static Place *place_receive(Emitter *emitter, Place *place, Id *parameter) {
    if (!place->parent)
        return place->space == SPACE_FUNCTION
                   ? place_from_variable(emitter, (*parameter)++, place->type)
                   : place;
    Place *received = arena_copy(emitter->arena, place, sizeof *place);
    received->parent = place_receive(emitter, place->parent, parameter);
    received->root = received->parent->root;
    if (place->member == NO_MEMBER) received->id = (*parameter)++;
    return received;
}

static void instance_open(Emitter *emitter, const Function *function, const Instance *instance) {
    Words signature = {0};
    array_push_in(emitter->arena, &signature, result_type_emit(emitter, function));
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (instance->arguments[i].place)
            signature_add_place(emitter, &signature, instance->arguments[i].place);
        else
            array_push_in(emitter->arena, &signature,
                          type_emit(emitter, function->parameters[i]->type));
    }
    Id parameter =
        builder_open_function(&emitter->builder, instance->id, signature.items, signature.count);

    emitter->call_depth = callee_of(emitter, function)->depth;
    emitter->copies = instance->copies + (emitter->call_depth > DEEP_CALL_DEPTH);
    emitter->locals = locals_new(emitter, function);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        if (instance->arguments[i].place)
            emitter->locals[i].place =
                place_receive(emitter, instance->arguments[i].place, &parameter);
        else
            emitter->locals[i].value = parameter++;
    }
}

void function_close(Emitter *emitter) {
    Builder *builder = &emitter->builder;
    uint32_t size = builder->body.count + builder->variables.count;
    builder_close_function(builder);
    emitter_charge(emitter, size);
}

static void instance_emit(Emitter *emitter, const Function *function, const Instance *instance) {
    Builder *builder = &emitter->builder;
    instance_open(emitter, function, instance);
    statement_emit(emitter, function->body);
    // With a result, the end is reached only by a loop whose iteration count is spent.
    const Type *result = function->declaration.type;
    if (builder->block && result)
        builder_end_block(builder, SpvOpReturnValue,
                          WORDS(constant_emit(emitter, result, (Value){0})));
    else if (builder->block)
        builder_end_block(builder, SpvOpReturn, NULL, 0);
    function_close(emitter);
}

void functions_emit(Emitter *emitter) {
    for (uint32_t i = emitter->entry_point->functions.count; i-- > 0;) {
        const Function *function = emitter->entry_point->functions.items[i];
        for (const Instance *instance = callee_of(emitter, function)->instances; instance;
             instance = instance->next)
            instance_emit(emitter, function, instance);
    }
}
