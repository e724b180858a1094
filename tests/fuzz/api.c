// Fuzzes the runtime with programs of API calls (see program.h). Whatever is accepted must satisfy
// Vulkan's validation layer, and every callback must run once.
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static WGPUInstance instance;
    if (!instance) {
        setenv("SHEAF_VALIDATION", "1", true);
        setenv("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
               true);
        setenv("VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "true", true);
        instance = program_create_instance();
    }
    Outcome outcome = program_run(instance, (const char *)data, size);
    if (!outcome.fault[0]) return 0;
    (void)fprintf(stderr, "%s\n", outcome.fault);
    abort();
}

// Half the time, inserts a whole new line, which changing bytes would seldom produce.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    if (rand_r(&seed) % 2 || size + MAX_LINE_SIZE > capacity)
        return LLVMFuzzerMutate(data, size, capacity);
    char line[MAX_LINE_SIZE];
    size_t length = program_invent_line(line, &seed), at = (size_t)rand_r(&seed) % (size + 1);
    while (at && data[at - 1] != '\n') at--;
    memmove(data + at + length, data + at, size - at);
    memcpy(data + at, line, length);
    return size + length;
}
