// Shared libraries, the environment and files.
#pragma once

#include "base/common.h"

typedef void (*AnyFunction)(void);

// Finds a function in a shared library, which then stays loaded for the life of the process.
// On failure returns NULL and points `reason` at text that lasts until this thread's next call.
AnyFunction library_find(const char *library, const char *function, const char **reason);

// NULL when the variable is unset or empty, and in a program with raised privileges.
const char *environment_get(const char *name);

// Returns false on failure, with the reason in errno.
bool file_write(const char *path, const void *data, size_t size);
