// Fuzzes the compiler with WGSL text. Every diagnostic must be short and lie within the source, and
// whatever compiles must pass the SPIR-V validator.
#include <sheaf/wgsl.h>
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_MESSAGE_SIZE = 4096, MAX_CONSTANTS = 16, MAX_VALIDATED_WORDS = 1 << 16 };

static void require(bool condition, const char *what) {
    if (condition) return;
    (void)fprintf(stderr, "%s\n", what);
    abort();
}

static void spirv_validate(const sheaf_spirv *spirv) {
    static spv_context context;
    static spv_validator_options options;
    if (!context) {
        context = spvContextCreate(SPV_ENV_VULKAN_1_3);
        options = spvValidatorOptionsCreate();
        spvValidatorOptionsSetUniformBufferStandardLayout(options, true);
    }
    spv_diagnostic diagnostic = NULL;
    spv_const_binary_t binary = {spirv->words, spirv->word_count};
    if (spvValidateWithOptions(context, options, &binary, &diagnostic))
        require(false, diagnostic->error);
    spvDiagnosticDestroy(diagnostic);
}

// The bits of `choices` pick the options, and the values of overrides that have no default.
static void entry_point_compile(const sheaf_wgsl_module *module,
                                const sheaf_wgsl_entry_point *entry, size_t choices) {
    WGPUConstantEntry constants[MAX_CONSTANTS];
    char ids[MAX_CONSTANTS][8];
    size_t count = 0;
    for (size_t i = 0; i < entry->override_count && count < MAX_CONSTANTS; i++) {
        const sheaf_wgsl_override *override = entry->overrides[i];
        if (override->has_default) continue;
        (void)snprintf(ids[count], sizeof ids[count], "%u", override->id);
        constants[count] = (WGPUConstantEntry){
            .key = {override->has_id ? ids[count] : override->name, WGPU_STRLEN},
            .value = (double)((choices + i) % 5)};
        count++;
    }
    sheaf_spirv spirv = sheaf_wgsl_compile(
        module, &(sheaf_spirv_options){.entry_point = entry,
                                       .constants = constants,
                                       .constant_count = count,
                                       .writes_point_size = choices & 1,
                                       .clamps_frag_depth = choices & 1,
                                       .has_robust_buffer_access2 = choices & 2,
                                       .has_robust_image_access2 = choices & 2,
                                       .has_storage_input_output16 = choices & 4});
    if (spirv.status != SHEAF_SPIRV_SUCCESS)
        require(spirv.error && strlen(spirv.error) < MAX_MESSAGE_SIZE, "no short pipeline error");
    else if (spirv.word_count < MAX_VALIDATED_WORDS)
        spirv_validate(&spirv);
    sheaf_spirv_free(&spirv);
}

typedef struct {
    size_t begin, end;
} Range;

// The run of bytes around `position` that has none of the `delimiters`, nor a NUL.
static Range run_around(const uint8_t *data, size_t size, size_t position, const char *delimiters) {
    Range run = {position, position};
    while (run.begin && !strchr(delimiters, data[run.begin - 1])) run.begin--;
    while (run.end < size && !strchr(delimiters, data[run.end])) run.end++;
    return run;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

// Changing bytes seldom gets past the parser. So most of the time a word, an operand or a statement
// is replaced with a copy of another.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    static const char *const delimiters[] = {" \n.,;:(){}[]<>&*-!@", ",;=(){}[]", ";{}"};
    size_t choice = (size_t)rand_r(&seed) % 4;
    if (!size || choice == 3) return LLVMFuzzerMutate(data, size, capacity);
    Range from = run_around(data, size, (size_t)rand_r(&seed) % size, delimiters[choice]);
    Range to = run_around(data, size, (size_t)rand_r(&seed) % size, delimiters[choice]);
    uint8_t copy[256];
    size_t length = from.end - from.begin, new_size = size - (to.end - to.begin) + length;
    if (length > sizeof copy || new_size > capacity) return LLVMFuzzerMutate(data, size, capacity);
    memcpy(copy, data + from.begin, length);
    memmove(data + to.begin + length, data + to.end, size - to.end);
    memcpy(data + to.begin, copy, length);
    return new_size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sheaf_wgsl_module *module = sheaf_wgsl_check((WGPUStringView){(const char *)data, size}, NULL);
    const sheaf_wgsl_reflection *reflection = sheaf_wgsl_reflect(module);
    size_t count;
    const sheaf_wgsl_diagnostic *diagnostics = sheaf_wgsl_diagnostics(module, &count);
    require(reflection ||
                (count && diagnostics[count - 1].type == WGPUCompilationMessageType_Error),
            "invalid, but with no error");
    for (size_t i = 0; i < count; i++) {
        require(strlen(diagnostics[i].formatted) < MAX_MESSAGE_SIZE, "long message");
        require((size_t)diagnostics[i].span.offset + diagnostics[i].span.length <= size,
                "bad span");
    }
    for (size_t i = 0; reflection && i < reflection->entry_point_count; i++)
        entry_point_compile(module, &reflection->entry_points[i], size);
    sheaf_wgsl_free(module);
    return 0;
}
