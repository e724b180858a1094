// Functions and calls.
//
// SPIR-V cannot pass a pointer to part of a variable, or into a buffer. So a function is emitted
// once for each shape of its pointer, texture and sampler arguments: the variable and the members
// on the way, with the array indices passed as values. A function's own variable is passed whole.
//
// Callers are emitted before their callees. That needs no recursion, and when a function's turn
// comes, all its instances are known, with the number of copies that inlining will make of each.
#include "spirv/emitter.h"

#include <string.h>

struct Instance {
    Instance *next; // of the same function
    Words shape;
    Place **places; // by parameter, as its first call gave them
    Id id;
    uint64_t copies;
    bool returns_early;
};

// Calls

static bool instance_matches(const void *value, const void *key) {
    const Words *a = &((const Instance *)value)->shape, *b = key;
    return a->count == b->count && !memcmp(a->items, b->items, a->count * sizeof *a->items);
}

static bool function_returns_early(const Function *function) {
    for (const Statement *statement = function->body->block.first; statement;
         statement = statement->next)
        if (statement->behavior & BEHAVIOR_RETURN) return statement->kind != STATEMENT_RETURN;
    return false;
}

// `shape` begins with the function's index. Counts one more call to the instance.
static const Instance *instance_call(Emitter *emitter, const Function *function, Words shape,
                                     Place **places) {
    uint64_t hash = hash_bytes(shape.items, shape.count * sizeof *shape.items);
    Instance *instance = map_find(&emitter->instances_by_shape, hash, instance_matches, &shape);
    if (!instance) {
        Instance **list = &emitter->instances[function->declaration.index];
        instance = arena_allocate(emitter->arena, sizeof *instance);
        *instance = (Instance){
            .next = *list,
            .shape = shape,
            .places = places,
            .id = builder_new_id(&emitter->builder),
            .returns_early = *list ? (*list)->returns_early : function_returns_early(function),
        };
        *list = instance;
        map_insert(&emitter->instances_by_shape, hash, instance);
    }
    instance->copies += emitter->copies;
    return instance;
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

static Call call_start(Emitter *emitter, const Function *function) {
    Call call = {0};
    array_push_in(emitter->arena, &call.shape, function->declaration.index);
    array_push_in(emitter->arena, &call.operands, 0);
    return call;
}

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

static Id call_finish(Emitter *emitter, const Function *function, Call *call, Id callee) {
    if (call->operands.count > 1 + SPIRV_MAX_PARAMETERS)
        emitter_exceed(emitter, "makes a call with more than 255 arguments, counting each array "
                                "index in its pointers. Pass fewer pointers");
    call->operands.items[0] = callee;
    return builder_value(&emitter->builder, SpvOpFunctionCall, result_type_emit(emitter, function),
                         call->operands.items, call->operands.count);
}

// WGSL has invocations meet again after a call, wherever they returned from. SPIR-V promises that
// only at a merge block, so the call goes in a selection that is always taken.
static Id call_finish_reconverging(Emitter *emitter, const Function *function, Call *call,
                                   Id callee) {
    Builder *builder = &emitter->builder;
    Id body = builder_new_id(builder), merge = builder_new_id(builder);
    emit_effect(emitter, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    builder_end_block(builder, SpvOpSwitch, WORDS(constant_u32(emitter, 0), body));
    builder_start_block(builder, body);
    Id result = call_finish(emitter, function, call, callee);
    builder_branch(builder, merge);
    builder_start_block(builder, merge);
    return result;
}

Id call_emit(Emitter *emitter, const Expression *expression) {
    const Function *function = expression->call.function;
    Call call = call_start(emitter, function);
    Place **places = arena_new(emitter->arena, Place *, function->parameter_count);
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const Expression *argument = expression->call.arguments[i];
        if (type_is_place(argument->type)) {
            places[i] = place_emit(emitter, argument);
            call_add_place(emitter, &call, places[i]);
        } else {
            emitter_charge_type(emitter, argument->type);
            Id value = expression_emit(emitter, argument);
            array_push_in(emitter->arena, &call.operands, value);
        }
    }
    if (expression->type) emitter_charge_type(emitter, expression->type);
    const Instance *instance = instance_call(emitter, function, call.shape, places);
    if (instance->returns_early && emitter->options->entry_point->stage != WGPUShaderStage_Vertex)
        return call_finish_reconverging(emitter, function, &call, instance->id);
    return call_finish(emitter, function, &call, instance->id);
}

Id call_emit_entry(Emitter *emitter, const Id *arguments) {
    const Function *function = emitter->entry_point->function;
    Call call = call_start(emitter, function);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        array_push_in(emitter->arena, &call.operands, arguments[i]);
    Place **places = arena_new(emitter->arena, Place *, function->parameter_count);
    const Instance *instance = instance_call(emitter, function, call.shape, places);
    return call_finish(emitter, function, &call, instance->id);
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
        if (instance->places[i])
            signature_add_place(emitter, &signature, instance->places[i]);
        else
            array_push_in(emitter->arena, &signature,
                          type_emit(emitter, function->parameters[i]->type));
    }
    Id parameter =
        builder_open_function(&emitter->builder, instance->id, signature.items, signature.count);

    emitter->copies = instance->copies;
    (void)array_reserve_in(emitter->arena, &emitter->locals, function->local_count);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        emitter->locals.items[i] =
            instance->places[i]
                ? (Local){.place = place_receive(emitter, instance->places[i], &parameter)}
                : (Local){.value = parameter++};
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
        for (const Instance *instance = emitter->instances[function->declaration.index]; instance;
             instance = instance->next)
            instance_emit(emitter, function, instance);
    }
}
