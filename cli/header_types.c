// The data of a generated header: C types with WGSL's layout.
//
// C aligns no type more strictly than WGSL does, so writing out all of WGSL's padding is enough.
// The types ask for no more alignment than their scalars: malloc and mapped ranges can hold them.
#include "header.h"
#include "memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const sheaf_wgsl_type *type;
    const char *name;
} NamedStruct;

typedef struct {
    Header *header;
    NamedStruct *structs; // sorted, for lookup
} Writer;

static int struct_compare(const void *a, const void *b) {
    return strcmp(((const NamedStruct *)a)->type->name, ((const NamedStruct *)b)->type->name);
}

static const char *struct_name(const Writer *writer, const sheaf_wgsl_type *type) {
    const NamedStruct *found =
        bsearch(&(NamedStruct){type, NULL}, writer->structs, writer->header->layout->struct_count,
                sizeof *found, struct_compare);
    return found->name;
}

// Such as "float name[2][3][4]". `room` is the space that the value has: a vec3 with room for four
// components, as an element or a column, is declared with four.
static const char *declaration_format(const Writer *writer, const sheaf_wgsl_type *type,
                                      uint32_t room, const char *name) {
    static const char *const SCALARS[] = {
        [SHEAF_WGSL_I32] = "int32_t",
        [SHEAF_WGSL_U32] = "uint32_t",
        [SHEAF_WGSL_F32] = "float",
        [SHEAF_WGSL_F16] = "sheaf_f16",
    };
    switch (type->kind) {
    case SHEAF_WGSL_TYPE_STRUCT: return string_format("%s %s", struct_name(writer, type), name);
    case SHEAF_WGSL_TYPE_VECTOR:
        return string_format("%s %s[%u]", SCALARS[type->scalar], name, room / type->stride);
    case SHEAF_WGSL_TYPE_MATRIX:
    case SHEAF_WGSL_TYPE_ARRAY:
        // A precision of zero prints nothing for the count of a runtime-sized array.
        return declaration_format(writer, type->element, type->stride,
                                  string_format("%s[%.0u]", name, type->count));
    default: return string_format("%s %s", SCALARS[type->scalar], name);
    }
}

static void size_assert(FILE *stream, const char *name, uint32_t size) {
    fprintf(stream, "static_assert(sizeof(%s) == %u, \"WGSL's size\");\n", name, size);
}

static void typedef_write(const Writer *writer, const sheaf_wgsl_type *type, uint32_t room,
                          const char *name) {
    fprintf(writer->header->stream, "typedef %s;\n", declaration_format(writer, type, room, name));
    size_assert(writer->header->stream, name, room);
}

// The element of a runtime-sized `type`, and the function that sizes its buffer.
static void runtime_array_write(const Writer *writer, const sheaf_wgsl_type *type,
                                const char *name) {
    FILE *stream = writer->header->stream;
    const sheaf_wgsl_type *array = type_runtime_array(type);
    uint32_t offset = type == array ? 0 : type->members[type->count - 1].offset;
    typedef_write(writer, array->element, array->stride,
                  header_claim(writer->header, string_format("%s_element", name)));

    const char *size = string_format("count * %u", array->stride);
    if (offset) size = string_format("%u + %s", offset, size);
    // Rounding any further, to the struct's alignment, would add to arrayLength().
    if ((offset | array->stride) & 3) size = string_format("(%s + 3) / 4 * 4", size);
    fprintf(stream,
            "\n"
            "// The bytes of a buffer with `count` elements, and never too few to bind.\n"
            "static inline uint64_t %1$s(uint64_t count) {\n"
            "    uint64_t size = %2$s;\n"
            "    return size < %3$llu ? %3$llu : size;\n"
            "}\n",
            header_claim(writer->header, string_format("%s_size", name)), size,
            (type->size + 3ULL) / 4 * 4);
}

static void members_write(const Writer *writer, const sheaf_wgsl_type *type, Words names,
                          CScope *scope) {
    Table table = {.indent = 4, .is_right_aligned = {[2] = true}};
    for (uint32_t i = 0; i < type->count; i++) {
        const sheaf_wgsl_member *member = &type->members[i];
        const char *declaration =
            declaration_format(writer, member->type, member->type->size, names.items[i]);
        const char *original = strcmp(names.items[i], member->name)
                                   ? string_format("%s: %s", member->name, member->type->name)
                                   : member->type->name;
        table_add(&table, (Row){.cells = {{.text = string_format("%s;", declaration)},
                                          {.text = "//"},
                                          {.text = string_format("%u", member->offset)},
                                          {.text = original}}});
        uint32_t padding = member_padding(type, i), end = member->offset + member->type->size;
        if (!padding) continue;
        const char *name = c_scope_claim(scope, string_format("padding_%u", end));
        table_add(&table,
                  (Row){.cells = {{.text = string_format("uint8_t %s[%u];", name, padding)}}});
    }
    table_print(&table, (Console){writer->header->stream, false});
}

static void struct_write(const Writer *writer, const sheaf_wgsl_type *type) {
    FILE *stream = writer->header->stream;
    bool is_runtime_sized = type_runtime_array(type);
    if (is_runtime_sized && type->count == 1) {
        // C has no struct of a flexible array alone.
        fprintf(stream, "\n// struct %s is its one member, %s: %s\n", type->name,
                type->members->name, type->members->type->name);
        runtime_array_write(writer, type, type->name);
        return;
    }

    CScope scope = {.outer = &writer->header->scope};
    Words names = {memory_new(const char *, type->count), type->count};
    for (uint32_t i = 0; i < type->count; i++) names.items[i] = type->members[i].name;
    c_scope_claim_all(&scope, names);
    const char *name = struct_name(writer, type);
    fprintf(stream, "\ntypedef struct %s {\n", name);
    members_write(writer, type, names, &scope);
    fprintf(stream, "} %s;\n", name);
    c_scope_finish(&scope);

    if (!is_runtime_sized) size_assert(stream, name, type->size);
    for (uint32_t i = 0; i < type->count; i++)
        fprintf(stream, "static_assert(offsetof(%s, %s) == %u, \"WGSL's offset\");\n", name,
                names.items[i], type->members[i].offset);
    if (!is_runtime_sized) return;
    fputc('\n', stream);
    runtime_array_write(writer, type, type->name);
}

// A buffer whose type is no struct has no name for it, so the variable lends its own.
static void variable_write(const Writer *writer, const sheaf_wgsl_binding *variable) {
    const sheaf_wgsl_type *type = variable->type;
    if (type->kind == SHEAF_WGSL_TYPE_STRUCT || type->kind == SHEAF_WGSL_TYPE_HANDLE) return;
    fprintf(writer->header->stream, "\n// %s: %s\n", variable->name, type->name);
    if (type_runtime_array(type))
        runtime_array_write(writer, type, variable->name);
    else
        typedef_write(writer, type, type->size,
                      header_claim(writer->header, string_format("%s_value", variable->name)));
}

void header_write_types(Header *header) {
    const Layout *layout = header->layout;
    size_t count = layout->struct_count;
    Words names = {memory_new(const char *, count), count};
    for (size_t i = 0; i < count; i++)
        names.items[i] = string_format("%s_%s", header->prefix, layout->structs[i]->name);
    c_scope_claim_all(&header->scope, names);
    Writer writer = {header, memory_new(NamedStruct, count)};
    for (size_t i = 0; i < count; i++)
        writer.structs[i] = (NamedStruct){layout->structs[i], names.items[i]};
    qsort(writer.structs, count, sizeof *writer.structs, struct_compare);

    for (size_t i = 0; i < count; i++) struct_write(&writer, layout->structs[i]);
    for (size_t i = 0; i < layout->group_count; i++) {
        const Group *group = &layout->groups[i];
        for (size_t j = 0; j < group->binding_count; j++)
            if (group->bindings[j].users.count || !header->omits_unused)
                variable_write(&writer, group->bindings[j].declaration);
    }
    for (size_t i = 0; i < layout->entry_point_count; i++) {
        const char *user = layout->entry_points[i]->name;
        const sheaf_wgsl_type *type = layout->entry_points[i]->immediate;
        if (!type) continue;
        fprintf(header->stream, "\n// The immediate data of %s: %s\n", user, type->name);
        typedef_write(&writer, type, type->size,
                      header_claim(header, string_format("%s_immediates", user)));
    }
}
