// Alias analysis: no call may reach the same memory by two names when one of them writes it.
// Each function records its own accesses. Those of its callees are gathered only once it is passed
// a pointer to a module-scope variable.
#include "wgsl/checker.h"

static void root_access_record(Checker *checker, const Declaration *root, uint32_t modes) {
    FunctionFacts *facts = checker->function->facts;
    if (root->kind == DECLARATION_PARAMETER) facts->parameter_accesses[root->index] |= modes;
    // What cannot be written cannot conflict.
    if (!root->is_global || root->access != ACCESS_MODE_READ_WRITE) return;
    TableValue *entry = table_entry(checker, TABLE_OWN_ACCESS, facts, root->index);
    if (!entry->number) {
        array_push_in(checker->scratch, &facts->accesses, (VariableAccess){root, 0});
        entry->number = facts->accesses.count;
    }
    facts->accesses.items[entry->number - 1].modes |= modes;
}

void access_record(Checker *checker, const Expression *view, AccessMode modes) {
    if (checker->function) root_access_record(checker, expression_root(view), modes);
}

// How `function` and its callees access a module-scope variable by its own name.
static uint64_t reached_access(Checker *checker, const Function *function,
                               const Declaration *variable) {
    if (!function->facts->has_gathered_accesses) {
        function->facts->has_gathered_accesses = true;
        DeclarationList reached = declaration_reach(checker, &function->declaration);
        array_for_each (item, &reached) {
            if ((*item)->kind != DECLARATION_FUNCTION) continue;
            const FunctionFacts *facts = function_of(*item)->facts;
            checker_spend(checker, function->declaration.span, 8ULL * facts->accesses.count);
            array_for_each (access, &facts->accesses) {
                table_entry(checker, TABLE_REACHED_ACCESS, function, access->variable->index)
                    ->number |= access->modes;
            }
        }
    }
    return table_entry(checker, TABLE_REACHED_ACCESS, function, variable->index)->number;
}

void call_check_aliases(Checker *checker, const Expression *call) {
    const Function *function = call->call.function;
    const uint8_t *modes = function->facts->parameter_accesses;
    const Declaration *roots[WGSL_MAX_PARAMETERS];
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const Expression *argument = call->call.arguments[i];
        const Declaration *root = roots[i] =
            argument->type->kind == TYPE_POINTER ? expression_root(argument) : NULL;
        if (!root || !modes[i]) continue;
        root_access_record(checker, root, modes[i]);
        for (uint32_t j = 0; j < i; j++) {
            if (roots[j] != root || !modes[j] || !((modes[i] | modes[j]) & ACCESS_MODE_WRITE))
                continue;
            checker_note(checker, call->call.arguments[j]->span, "the other pointer is here");
            checker_fail(
                checker, argument->span,
                "two arguments point into '%s', and '%s' writes through one of them; pass a copy",
                name_text(checker, root->name), name_text(checker, function->declaration.name));
        }
        uint64_t direct = root->is_global ? reached_access(checker, function, root) : 0;
        if (direct && (direct | modes[i]) & ACCESS_MODE_WRITE)
            checker_fail(checker, argument->span,
                         "this argument points into '%s', which '%s' also uses by name, and one of "
                         "the two is written; pass a copy",
                         name_text(checker, root->name),
                         name_text(checker, function->declaration.name));
    }
}
