// Turns WGSL's names, and other text of the user's, into what every C and C++ compiler accepts.
#pragma once

#include "tool.h"

#include <stdio.h>

// The names taken in a file or a struct. A zeroed scope is empty.
typedef struct CScope {
    // C++ forbids a member to have the name of a type that its struct uses.
    const struct CScope *outer;
    void *tree;
} CScope;

// Takes and returns `wanted`, or the nearest name that is valid, not reserved and still free.
const char *c_scope_claim(CScope *scope, const char *wanted);
// The same for a list, in place. A name that needs no change is never displaced by one that does.
void c_scope_claim_all(CScope *scope, Words names);
void c_scope_finish(CScope *scope);

// The nearest text that can start names.
const char *c_prefix_from(const char *text);

// Writes a string literal, which is also safe inside a line comment. A NUL follows `text`.
void c_string_write(FILE *stream, const char *text, size_t length);
