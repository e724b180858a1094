// `sheaf layout`: tables of groups, structs, entry points and overrides.
#include "layout.h"
#include "memory.h"

static Cell number_cell(uint64_t number, Style style) {
    return (Cell){string_format("%llu", (unsigned long long)number), style};
}

// How the parts of an array or matrix are spaced, where the type's name does not make it plain.
static const char *type_note(const sheaf_wgsl_type *type) {
    const char *spacing = "";
    for (const sheaf_wgsl_type *level = type;
         level->kind == SHEAF_WGSL_TYPE_ARRAY || level->kind == SHEAF_WGSL_TYPE_MATRIX;
         level = level->element) {
        bool is_matrix = level->kind == SHEAF_WGSL_TYPE_MATRIX;
        // Only a vec3 is smaller than its stride, and nothing inside it is padded.
        if (level->stride > level->element->size)
            return string_format("%s%seach %s is padded from %u to %u", spacing,
                                 *spacing ? "; " : "", is_matrix ? "column" : "vec3",
                                 level->element->size, level->stride);
        if (level == type && !is_matrix) spacing = string_format("stride %u", type->stride);
    }
    return spacing;
}

static Cell binding_note(const Binding *binding) {
    if (!binding->users.count) return (Cell){"dropped by an automatic layout", STYLE_WARNING};
    if (binding->unfilterable_texture) return (Cell){"needs an explicit layout", STYLE_WARNING};
    return (Cell){type_note(binding->declaration->type), STYLE_FAINT};
}

// One table holds every group, so that their columns line up.
static void groups_print(const Layout *layout, Console console) {
    Table table = {.indent = 2, .is_right_aligned = {[0] = true, [5] = true}};
    for (size_t i = 0; i < layout->group_count; i++) {
        const Group *group = &layout->groups[i];
        if (i) table_add(&table, (Row){.title = ""});
        table_add(&table, (Row){.title = string_format("group %u", group->number)});
        table_add_headings(&table, (const char *[]){"binding", "name", "type", "kind", "stages",
                                                    "min size", NULL});
        for (size_t j = 0; j < group->binding_count; j++) {
            const Binding *binding = &group->bindings[j];
            Cell stages = {string_join(stages_name(binding->entry.visibility), ", "), STYLE_PLAIN};
            Row row = {.cells = {
                           number_cell(binding->entry.binding, STYLE_PLAIN),
                           {binding->declaration->name, STYLE_STRONG},
                           {binding->declaration->type->name, STYLE_TYPE},
                           {binding_kind(binding), STYLE_PLAIN},
                           binding->users.count ? stages : (Cell){"unused", STYLE_WARNING},
                           [6] = binding_note(binding),
                       }};
            if (binding_is_buffer(binding))
                row.cells[5] = number_cell(binding->entry.buffer.minBindingSize, STYLE_PLAIN);
            table_add(&table, row);
        }
    }
    if (!layout->group_count) table_add(&table, (Row){.title = "no bindings"});
    table_print(&table, console);
}

static const char *padding_cause(const sheaf_wgsl_type *type, uint32_t index) {
    const sheaf_wgsl_member *member = &type->members[index];
    uint32_t declared = member->size - member->type->size;
    if (declared == member_padding(type, index)) return string_format("@size(%u)", member->size);
    const char *start = declared ? string_format("@size(%u), then ", member->size) : "";
    if (index + 1 == type->count)
        return string_format("%srounds the size up to a multiple of %u", start, type->alignment);
    // Reflection has no @align, but an offset that the type alone does not explain shows it.
    const sheaf_wgsl_member *next = member + 1;
    if (next->offset - member->offset - member->size >= next->type->alignment)
        return string_format("%s%s has @align", start, next->name);
    return string_format("%saligns %s to %u", start, next->name, next->type->alignment);
}

static void struct_print(const sheaf_wgsl_type *type, Console console) {
    Table table = {.indent = 2, .is_right_aligned = {true, true}};
    table_add_headings(&table, (const char *[]){"offset", "size", "member", "type", NULL});
    uint32_t total_padding = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        const sheaf_wgsl_member *member = &type->members[i];
        Cell size = number_cell(member->type->size, STYLE_PLAIN);
        if (type_runtime_array(member->type)) size.text = string_format("%s*n", size.text);
        table_add(&table, (Row){.cells = {number_cell(member->offset, STYLE_PLAIN),
                                          size,
                                          {member->name, STYLE_STRONG},
                                          {member->type->name, STYLE_TYPE},
                                          {type_note(member->type), STYLE_FAINT}}});
        uint32_t padding = member_padding(type, i);
        if (!padding) continue;
        total_padding += padding;
        table_add(&table,
                  (Row){.cells = {number_cell(member->offset + member->type->size, STYLE_WARNING),
                                  number_cell(padding, STYLE_WARNING),
                                  {"(padding)", STYLE_WARNING},
                                  [4] = {padding_cause(type, i), STYLE_FAINT}}});
    }

    fputc('\n', console.stream);
    console_print(console, STYLE_STRONG, "struct %s", type->name);
    fprintf(console.stream, ": %s%u bytes", type_runtime_array(type) ? "at least " : "",
            type->size);
    if (total_padding) fprintf(console.stream, " (%u of padding)", total_padding);
    fprintf(console.stream, ", aligned to %u\n", type->alignment);
    table_print(&table, console);
}

static void entry_points_print(const Layout *layout, Console console) {
    Table table = {.indent = 2};
    table_add(&table, (Row){.title = ""});
    table_add(&table,
              (Row){.title = layout->entry_point_count ? "entry points" : "no entry points"});
    if (layout->entry_point_count)
        table_add_headings(&table, (const char *[]){"stage", "name",
                                                    layout->immediate_size ? "immediates" : "",
                                                    "uses", NULL});
    for (size_t i = 0; i < layout->entry_point_count; i++) {
        const sheaf_wgsl_entry_point *entry_point = layout->entry_points[i];
        const sheaf_wgsl_type *immediate = entry_point->immediate;
        Words uses = {0};
        for (size_t j = 0; j < entry_point->binding_count; j++)
            memory_append(uses.items, uses.count, entry_point->bindings[j]->name);
        Row row = {.cells = {
                       {stages_name(entry_point->stage).items[0], STYLE_PLAIN},
                       {entry_point->name, STYLE_STRONG},
                       [3] = uses.count ? (Cell){string_join(uses, ", "), STYLE_PLAIN}
                                        : (Cell){"no bindings", STYLE_FAINT},
                   }};
        if (immediate)
            row.cells[2].text = string_format("%s, %u bytes", immediate->name, immediate->size);
        table_add(&table, row);
    }
    table_print(&table, console);
}

static void overrides_print(const sheaf_wgsl_reflection *reflection, Console console) {
    Table table = {.indent = 2};
    table_add(&table, (Row){.title = ""});
    table_add(&table, (Row){.title = "overrides"});
    for (size_t i = 0; i < reflection->override_count; i++) {
        const sheaf_wgsl_override *override = &reflection->overrides[i];
        table_add(&table, (Row){.cells = {
                                    {override->name, STYLE_STRONG},
                                    {scalar_name(override->scalar), STYLE_TYPE},
                                    {override->has_id ? string_format("@id(%u)", override->id) : "",
                                     STYLE_PLAIN},
                                    override->has_default ? (Cell){"has a default", STYLE_FAINT}
                                                          : (Cell){"must be set", STYLE_WARNING},
                                }});
    }
    table_print(&table, console);
}

void layout_write_text(const Layout *layout, Console console) {
    groups_print(layout, console);
    for (size_t i = 0; i < layout->struct_count; i++) struct_print(layout->structs[i], console);
    entry_points_print(layout, console);
    if (layout->shader->reflection->override_count)
        overrides_print(layout->shader->reflection, console);
}
