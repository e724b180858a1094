// What the tests of the WGSL front end share.
#include "fixture.h"

#include <stdio.h>

sheaf_wgsl_module *check(const char *source) {
    sheaf_wgsl_module *module = sheaf_wgsl_check((WGPUStringView){source, WGPU_STRLEN}, NULL);
    assert_non_null(module);
    return module;
}

const sheaf_wgsl_diagnostic *last_diagnostic(const sheaf_wgsl_module *module) {
    size_t count;
    const sheaf_wgsl_diagnostic *diagnostics = sheaf_wgsl_diagnostics(module, &count);
    return count ? &diagnostics[count - 1] : NULL;
}

const sheaf_wgsl_reflection *reflect(const sheaf_wgsl_module *module) {
    if (!sheaf_wgsl_reflect(module)) fail_msg("%s", last_diagnostic(module)->formatted);
    return sheaf_wgsl_reflect(module);
}

Text file_read(const char *path) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    Text text = {0};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        text_append(&text, block, size);
    (void)fclose(file);
    return text;
}
