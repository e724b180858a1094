#include "base/system.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

AnyFunction library_find(const char *library, const char *function, const char **reason) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    void *found = handle ? dlsym(handle, function) : NULL;
    if (!found) *reason = dlerror();
    return (AnyFunction)found;
}

const char *environment_get(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

bool file_write(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wbe");
    if (!file) return false;
    bool written = fwrite(data, 1, size, file) == size;
    return fclose(file) == 0 && written;
}
