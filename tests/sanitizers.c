// Linked into every program of a sanitizer build, so that reports are about Sheaf.

#define EXPORTED __attribute__((visibility("default")))

// The Vulkan loader unloads drivers before the leak check. What their globals hold would then seem
// to leak, from code that no longer has a name.
EXPORTED int dlclose(void *library) {
    (void)library;
    return 0;
}

// Drivers and layers are not instrumented, so their own synchronisation cannot be seen.
EXPORTED const char *__tsan_default_options(void) {
    return "ignore_noninstrumented_modules=1";
}

// Lavapipe leaks a little with each shader that LLVM, in C++, compiles, and with some buffers. A
// Vulkan object that Sheaf leaks is reported by the validation layer.
EXPORTED const char *__lsan_default_suppressions(void) {
    return "leak:libstdc++\nleak:llvmpipe_resource_create\n";
}

EXPORTED const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
