// `sheaf layout --c`, in three parts: the frame (header.c), the data and the bind groups.
//
// The text must compile as C11 and as C++11 under -Wall -Wextra -pedantic, so it has no designated
// initialiser or compound literal. Every name at file scope comes from `scope`, and holds an
// underscore, which no parameter or local variable does.
#pragma once

#include "c_names.h"
#include "layout.h"

// A group's entries, one to a binding number, and the names of what the header offers for it.
typedef struct {
    Group group;
    const char *resources, *entry_count, *describe_layout, *create_layout, *create;
} HeaderGroup;

typedef struct {
    const Layout *layout;
    FILE *stream;
    const char *prefix;
    bool omits_unused; // because entry points were chosen, and other bindings are not theirs
    CScope scope;
    HeaderGroup *groups;
    size_t group_count;
    const char *create_pipeline_layout;
} Header;

// A name at file scope: the prefix, then `name`.
const char *header_claim(Header *header, const char *name);

// Merges bindings that share a number, and takes the groups' names, which therefore never depend
// on what the shader calls its structs. Prints why when it fails.
Status header_plan_groups(Header *header);
void header_write_types(Header *header);
void header_write_groups(const Header *header);
