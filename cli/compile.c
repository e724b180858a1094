// `sheaf compile`: one entry point, with its overrides applied, as SPIR-V.
#include "layout.h"
#include "memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const sheaf_wgsl_entry_point *entry_point_choose(const Shader *shader, Words names) {
    if (names.count) return shader_find_entry_point(shader, names.items[0]);
    size_t count = shader->reflection->entry_point_count;
    if (count == 1) return shader->reflection->entry_points;
    if (!count)
        console_fail(STATUS_BAD_SHADER,
                     "%s has no entry point; mark a function @vertex, @fragment or @compute",
                     shader->name);
    console_fail(STATUS_BAD_CALL, "%s has %zu entry points; give --entry one of %s", shader->name,
                 count, shader_list_entry_points(shader));
}

// The key that WebGPU knows the override by.
static const char *override_key(const sheaf_wgsl_override *override) {
    return override->has_id ? string_format("%u", override->id) : override->name;
}

static size_t override_find(const Shader *shader, const char *key) {
    const sheaf_wgsl_override *overrides = shader->reflection->overrides;
    size_t count = shader->reflection->override_count;
    char *end;
    unsigned long id = strtoul(key, &end, 10);
    bool is_id = end > key && !*end;
    for (size_t i = 0; i < count; i++)
        if (is_id ? overrides[i].has_id && overrides[i].id == id : !strcmp(overrides[i].name, key))
            return i;
    Words names = {0};
    for (size_t i = 0; i < count; i++) memory_append(names.items, names.count, overrides[i].name);
    console_fail(STATUS_BAD_CALL, "%s has no override '%s'; it has %s", shader->name,
                 string_printable(key), words_list(names));
}

// Stricter than WebGPU, which would turn 1.5 into 1 and 2 into true: typed here, those are slips.
static double override_parse(const sheaf_wgsl_override *override, const char *text) {
    static const struct {
        double least, greatest;
        bool is_whole;
        const char *description;
    } RANGES[] = {
        [SHEAF_WGSL_BOOL] = {0, 1, true, "true or false"},
        [SHEAF_WGSL_I32] = {INT32_MIN, INT32_MAX, true,
                            "a whole number from -2147483648 to 2147483647"},
        [SHEAF_WGSL_U32] = {0, UINT32_MAX, true, "a whole number from 0 to 4294967295"},
        [SHEAF_WGSL_F32] = {-3.4028235e38, 3.4028235e38, false,
                            "a number such as 0.5, from -3.4e38 to 3.4e38"},
        [SHEAF_WGSL_F16] = {-65504, 65504, false, "a number such as 0.5, from -65504 to 65504"},
    };
    sheaf_wgsl_scalar scalar = override->scalar;
    if (scalar == SHEAF_WGSL_BOOL && !strcmp(text, "true")) return 1;
    if (scalar == SHEAF_WGSL_BOOL && !strcmp(text, "false")) return 0;
    char *end;
    double value = strtod(text, &end);
    // WGSL's own suffix, as in 8u, is the first letter of the type, but for f16.
    char suffix = scalar == SHEAF_WGSL_F16 ? 'h' : scalar_name(scalar)[0];
    bool is_number = end > text && (!*end || (*end == suffix && !end[1]));
    if (is_number && value >= RANGES[scalar].least && value <= RANGES[scalar].greatest &&
        (!RANGES[scalar].is_whole || value == trunc(value)))
        return value;
    console_fail(STATUS_BAD_CALL, "the override '%s' has type %s and takes %s, not '%s'",
                 override->name, scalar_name(scalar), RANGES[scalar].description,
                 string_printable(text));
}

// Of two values for one override, the later wins.
static void constants_parse(sheaf_spirv_options *spirv, const Shader *shader, Words settings) {
    const sheaf_wgsl_override *overrides = shader->reflection->overrides;
    WGPUConstantEntry *constants = memory_new(WGPUConstantEntry, settings.count);
    WGPUConstantEntry **given = memory_new(WGPUConstantEntry *, shader->reflection->override_count);
    for (size_t i = 0; i < settings.count; i++) {
        const char *setting = settings.items[i], *equals = strchr(setting, '=');
        if (!equals)
            console_fail(STATUS_BAD_CALL, "--override takes NAME=VALUE, not '%s'",
                         string_printable(setting));
        size_t index =
            override_find(shader, string_format("%.*s", (int)(equals - setting), setting));
        if (!given[index]) given[index] = &constants[spirv->constant_count++];
        given[index]->key = (WGPUStringView){override_key(&overrides[index]), WGPU_STRLEN};
        given[index]->value = override_parse(&overrides[index], equals + 1);
    }
    spirv->constants = constants;

    Words missing = {0};
    for (size_t i = 0; i < spirv->entry_point->override_count; i++) {
        const sheaf_wgsl_override *override = spirv->entry_point->overrides[i];
        if (!override->has_default && !given[override - overrides])
            memory_append(missing.items, missing.count, override->name);
    }
    if (missing.count)
        console_fail(STATUS_BAD_CALL, "'%s' needs a value for %s; add --override %s=VALUE",
                     spirv->entry_point->name, words_list(missing), missing.items[0]);
}

Status compile_run(const Options *options) {
    Output *output = output_begin(options);
    if (!output->path && isatty(STDOUT_FILENO))
        console_fail(STATUS_BAD_CALL, "SPIR-V is not text; give -o a file, or redirect the output");
    Shader shader;
    Status status = shader_load(&shader, options->files.items[0]);
    if (status != STATUS_SUCCESS) return status;

    sheaf_spirv_options request = {.entry_point =
                                       entry_point_choose(&shader, options->entry_points)};
    constants_parse(&request, &shader, options->overrides);
    sheaf_spirv spirv = sheaf_wgsl_compile(shader.module, &request);
    if (spirv.status == SHEAF_SPIRV_SUCCESS) {
        fwrite(spirv.words, sizeof *spirv.words, spirv.word_count, output->console.stream);
        output_commit(output);
    } else {
        shader_print_diagnostic(&shader, memory_require(spirv.error));
        console_error("cannot compile '%s' of %s", request.entry_point->name, shader.name);
        status = STATUS_BAD_SHADER;
    }
    sheaf_spirv_free(&spirv);
    shader_finish(&shader);
    return status;
}
