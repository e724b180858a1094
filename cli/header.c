// The frame of a generated header: its opening, the helpers that headers share, and the source.
#include "header.h"

#include "memory.h"

#include <string.h>

static const char OPENING[] =
    " by `sheaf layout --c`. Do not edit.\n"
    "// clang-format off\n"
    "// NOLINTBEGIN\n"
    "#pragma once\n"
    "\n"
    "#include <assert.h>\n"
    "#include <stddef.h>\n"
    "#include <stdint.h>\n"
    "#include <string.h>\n"
    "#include <webgpu/webgpu.h>\n"
    "\n"
    "// Every compiler takes flexible array members and long strings, which some standards lack.\n"
    "#ifdef __GNUC__\n"
    "#pragma GCC diagnostic push\n"
    "#pragma GCC diagnostic ignored \"-Wpedantic\"\n"
    "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
    "#endif\n"
    "\n"
    "#ifndef SHEAF_BUFFER_BINDING_DEFINED\n"
    "#define SHEAF_BUFFER_BINDING_DEFINED\n"
    "// A size of 0 binds as much as the shader declares: with a runtime-sized array, all the "
    "rest.\n"
    "typedef struct sheaf_buffer_binding {\n"
    "    WGPUBuffer buffer;\n"
    "    uint64_t offset, size;\n"
    "} sheaf_buffer_binding;\n"
    "#endif\n";

static const char F16[] =
    "\n"
    "#ifndef SHEAF_F16_DEFINED\n"
    "#define SHEAF_F16_DEFINED\n"
    "// A struct, so that assigning a number to it is an error rather than a wrong value.\n"
    "typedef struct sheaf_f16 {\n"
    "    uint16_t bits;\n"
    "} sheaf_f16;\n"
    "\n"
    "// Rounds to the nearest value, and ties to the even one.\n"
    "static inline sheaf_f16 sheaf_f16_from_float(float value) {\n"
    "    uint32_t bits;\n"
    "    memcpy(&bits, &value, sizeof bits);\n"
    "    uint32_t magnitude = bits & 0x7FFFFFFFu, exponent = magnitude >> 23, half = 0;\n"
    "    if (exponent > 142) {\n"
    "        half = magnitude > 0x7F800000u ? 0x7E00u : 0x7C00u;\n"
    "    } else if (exponent > 101) {\n"
    "        uint32_t shift = exponent > 112 ? 13 : 126 - exponent;\n"
    "        uint32_t wide = magnitude - ((exponent > 112 ? 112 : exponent - 1) << 23);\n"
    "        half = (wide + (1u << (shift - 1)) - 1 + (wide >> shift & 1)) >> shift;\n"
    "    }\n"
    "    sheaf_f16 result = {(uint16_t)((bits >> 16 & 0x8000u) | half)};\n"
    "    return result;\n"
    "}\n"
    "\n"
    "static inline float sheaf_f16_to_float(sheaf_f16 value) {\n"
    "    uint32_t magnitude = value.bits & 0x7FFFu;\n"
    "    uint32_t bits = (magnitude << 13) + ((magnitude < 0x7C00u ? 112u : 224u) << 23);\n"
    "    float result = (float)magnitude / 16777216.0f;\n"
    "    if (magnitude >= 0x400u) memcpy(&result, &bits, sizeof result);\n"
    "    return value.bits & 0x8000u ? -result : result;\n"
    "}\n"
    "#endif\n";

static const char CLOSING[] = "\n"
                              "#ifdef __GNUC__\n"
                              "#pragma GCC diagnostic pop\n"
                              "#endif\n"
                              "// NOLINTEND\n";

const char *header_claim(Header *header, const char *name) {
    return c_scope_claim(&header->scope, string_format("%s_%s", header->prefix, name));
}

// Structs are not entered: the layout lists each one.
static bool type_is_f16(const sheaf_wgsl_type *type) {
    while (type->kind == SHEAF_WGSL_TYPE_ARRAY) type = type->element;
    return type->kind != SHEAF_WGSL_TYPE_STRUCT && type->kind != SHEAF_WGSL_TYPE_HANDLE &&
           type->scalar == SHEAF_WGSL_F16;
}

static bool layout_has_f16(const Layout *layout) {
    const sheaf_wgsl_reflection *reflection = layout->shader->reflection;
    bool found = false;
    for (size_t i = 0; i < layout->struct_count; i++)
        for (uint32_t j = 0; j < layout->structs[i]->count; j++)
            found |= type_is_f16(layout->structs[i]->members[j].type);
    for (size_t i = 0; i < reflection->binding_count; i++)
        found |= type_is_f16(reflection->bindings[i].type);
    for (size_t i = 0; i < layout->entry_point_count; i++)
        if (layout->entry_points[i]->immediate)
            found |= type_is_f16(layout->entry_points[i]->immediate);
    return found;
}

static void source_write(const Header *header, const char *source_name, const char *create_name) {
    FILE *stream = header->stream;
    WGPUStringView source = header->layout->shader->source;
    fprintf(stream, "\nstatic const char %s[] =", source_name);
    const char *line = source.data, *end = line + source.length;
    do {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        const char *next = newline ? newline + 1 : end;
        fputs("\n    ", stream);
        c_string_write(stream, line, (size_t)(next - line));
        line = next;
    } while (line < end);
    fprintf(
        stream,
        ";\n"
        "\n"
        "static inline WGPUShaderModule %1$s(WGPUDevice device) {\n"
        "    WGPUShaderSourceWGSL source = {{NULL, WGPUSType_ShaderSourceWGSL},\n"
        "                                   {%2$s, sizeof %2$s - 1}};\n"
        "    WGPUShaderModuleDescriptor descriptor = {&source.chain, {\"%3$s\", WGPU_STRLEN}};\n"
        "    return wgpuDeviceCreateShaderModule(device, &descriptor);\n"
        "}\n",
        create_name, source_name, header->prefix);
}

Status layout_write_c(const Layout *layout, const Options *options, FILE *stream) {
    // Only the file's own name is written, so that the header is the same wherever it is built.
    const char *file = basename(layout->shader->name), *dot = strrchr(file, '.');
    bool is_piped = !strcmp(options->files.items[0], "-");
    const char *stem = string_format("%.*s", dot ? (int)(dot - file) : -1, is_piped ? "" : file);
    Header header = {
        .layout = layout,
        .stream = stream,
        .prefix = options->prefix ? options->prefix : c_prefix_from(stem),
        .omits_unused = options->entry_points.count != 0,
    };
    static const char *const HELPERS[] = {"sheaf_buffer_binding", "sheaf_f16",
                                          "sheaf_f16_from_float", "sheaf_f16_to_float"};
    for (size_t i = 0; i < COUNT_OF(HELPERS); i++) c_scope_claim(&header.scope, HELPERS[i]);
    const char *source_name = header_claim(&header, "source");
    const char *create_name = header_claim(&header, "create_shader_module");

    Status status = header_plan_groups(&header);
    if (status == STATUS_SUCCESS) {
        fputs("// Generated from ", stream);
        c_string_write(stream, file, strlen(file));
        fputs(OPENING, stream);
        if (layout_has_f16(layout)) fputs(F16, stream);
        header_write_types(&header);
        header_write_groups(&header);
        if (options->embeds_source) source_write(&header, source_name, create_name);
        fputs(CLOSING, stream);
    }
    c_scope_finish(&header.scope);
    return status;
}
