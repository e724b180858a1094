// What the tests of the SPIR-V back end share. See fixture.h.
#include "fixture.h"

#include <stdio.h>

sheaf_wgsl_module *source_check(const char *source) {
    sheaf_wgsl_module *module = sheaf_wgsl_check((WGPUStringView){source, WGPU_STRLEN}, NULL);
    assert_non_null(module);
    size_t count;
    const sheaf_wgsl_diagnostic *diagnostics = sheaf_wgsl_diagnostics(module, &count);
    if (!sheaf_wgsl_reflect(module)) fail_msg("%s", diagnostics[count - 1].formatted);
    return module;
}

sheaf_spirv source_compile(const char *source, sheaf_spirv_options options) {
    sheaf_wgsl_module *module = source_check(source);
    options.entry_point = sheaf_wgsl_reflect(module)->entry_points;
    sheaf_spirv spirv = sheaf_wgsl_compile(module, &options);
    sheaf_wgsl_free(module);
    return spirv;
}

void assert_valid(const sheaf_spirv *spirv) {
    if (spirv->error) fail_msg("%s", spirv->error);
    assert_int_equal(spirv->status, SHEAF_SPIRV_SUCCESS);
    FILE *validator =
        popen("spirv-val --target-env vulkan1.3 --uniform-buffer-standard-layout -", "w");
    assert_non_null(validator);
    assert_int_equal(fwrite(spirv->words, sizeof *spirv->words, spirv->word_count, validator),
                     spirv->word_count);
    assert_int_equal(pclose(validator), 0);
}

size_t spirv_count(const sheaf_spirv *spirv, SpvOp op, uint32_t index, int64_t word) {
    enum { HEADER_WORDS = 5 };
    size_t count = 0;
    for (size_t i = HEADER_WORDS; i < spirv->word_count; i += spirv->words[i] >> SpvWordCountShift)
        count += (spirv->words[i] & SpvOpCodeMask) == op &&
                 (word == ANY_WORD || (index < spirv->words[i] >> SpvWordCountShift &&
                                       spirv->words[i + index] == word));
    return count;
}
