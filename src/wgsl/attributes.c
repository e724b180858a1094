// Parses attributes and directives, whose names have a meaning only where they stand.
#include "wgsl/parser.h"

#include <stdio.h>

// A list of names, indexed by what they mean.
typedef struct {
    const char *what;
    const char *const *names;
    uint32_t count;
} Choices;

#define CHOICES(what, ...) \
    { what, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *const[]){__VA_ARGS__})) }

static const Choices attribute_names = CHOICES(
    "attribute", [ATTRIBUTE_LOCATION] = "location", [ATTRIBUTE_BINDING] = "binding",
    [ATTRIBUTE_GROUP] = "group", [ATTRIBUTE_BUILTIN] = "builtin", [ATTRIBUTE_VERTEX] = "vertex",
    [ATTRIBUTE_FRAGMENT] = "fragment", [ATTRIBUTE_COMPUTE] = "compute",
    [ATTRIBUTE_WORKGROUP_SIZE] = "workgroup_size", [ATTRIBUTE_INTERPOLATE] = "interpolate",
    [ATTRIBUTE_INVARIANT] = "invariant", [ATTRIBUTE_ALIGN] = "align", [ATTRIBUTE_SIZE] = "size",
    [ATTRIBUTE_ID] = "id", [ATTRIBUTE_MUST_USE] = "must_use", [ATTRIBUTE_DIAGNOSTIC] = "diagnostic",
    [ATTRIBUTE_BLEND_SRC] = "blend_src", [ATTRIBUTE_SUBGROUP_SIZE] = "subgroup_size");

static const Choices builtin_values = CHOICES(
    "built-in value", [SHEAF_WGSL_BUILTIN_VERTEX_INDEX] = "vertex_index",
    [SHEAF_WGSL_BUILTIN_INSTANCE_INDEX] = "instance_index",
    [SHEAF_WGSL_BUILTIN_CLIP_DISTANCES] = "clip_distances",
    [SHEAF_WGSL_BUILTIN_POSITION] = "position", [SHEAF_WGSL_BUILTIN_FRONT_FACING] = "front_facing",
    [SHEAF_WGSL_BUILTIN_FRAG_DEPTH] = "frag_depth",
    [SHEAF_WGSL_BUILTIN_PRIMITIVE_INDEX] = "primitive_index",
    [SHEAF_WGSL_BUILTIN_SAMPLE_INDEX] = "sample_index",
    [SHEAF_WGSL_BUILTIN_SAMPLE_MASK] = "sample_mask",
    [SHEAF_WGSL_BUILTIN_LOCAL_INVOCATION_ID] = "local_invocation_id",
    [SHEAF_WGSL_BUILTIN_LOCAL_INVOCATION_INDEX] = "local_invocation_index",
    [SHEAF_WGSL_BUILTIN_GLOBAL_INVOCATION_ID] = "global_invocation_id",
    [SHEAF_WGSL_BUILTIN_GLOBAL_INVOCATION_INDEX] = "global_invocation_index",
    [SHEAF_WGSL_BUILTIN_WORKGROUP_ID] = "workgroup_id",
    [SHEAF_WGSL_BUILTIN_WORKGROUP_INDEX] = "workgroup_index",
    [SHEAF_WGSL_BUILTIN_NUM_WORKGROUPS] = "num_workgroups",
    [SHEAF_WGSL_BUILTIN_SUBGROUP_INVOCATION_ID] = "subgroup_invocation_id",
    [SHEAF_WGSL_BUILTIN_SUBGROUP_SIZE] = "subgroup_size",
    [SHEAF_WGSL_BUILTIN_SUBGROUP_ID] = "subgroup_id",
    [SHEAF_WGSL_BUILTIN_NUM_SUBGROUPS] = "num_subgroups");

static const Choices interpolation_types =
    CHOICES("interpolation type", [SHEAF_WGSL_INTERPOLATE_PERSPECTIVE] = "perspective",
            [SHEAF_WGSL_INTERPOLATE_LINEAR] = "linear", [SHEAF_WGSL_INTERPOLATE_FLAT] = "flat");

static const Choices interpolation_samplings =
    CHOICES("interpolation sampling", [SHEAF_WGSL_SAMPLING_CENTER] = "center",
            [SHEAF_WGSL_SAMPLING_CENTROID] = "centroid", [SHEAF_WGSL_SAMPLING_SAMPLE] = "sample",
            [SHEAF_WGSL_SAMPLING_FIRST] = "first", [SHEAF_WGSL_SAMPLING_EITHER] = "either");

static const Choices severities =
    CHOICES("severity", [SEVERITY_OFF] = "off", [SEVERITY_INFO] = "info",
            [SEVERITY_WARNING] = "warning", [SEVERITY_ERROR] = "error");

static const Choices rules =
    CHOICES("diagnostic rule", [RULE_DERIVATIVE_UNIFORMITY] = "derivative_uniformity",
            [RULE_SUBGROUP_UNIFORMITY] = "subgroup_uniformity");

// Both in the order of the sheaf_wgsl_extension bits.
static const Choices extensions =
    CHOICES("extension", "f16", "clip_distances", "dual_source_blending", "subgroups",
            "subgroup_size_control", "primitive_index");
static const char *const extension_features[] = {
    "shader-f16", "clip-distances",        "dual-source-blending",
    "subgroups",  "subgroup-size-control", "primitive-index"};

// Both in the same order.
static const Choices language_features = CHOICES(
    "language feature", "readonly_and_readwrite_storage_textures", "packed_4x8_integer_dot_product",
    "unrestricted_pointer_parameters", "pointer_composite_access", "uniform_buffer_standard_layout",
    "subgroup_id", "texture_and_sampler_let", "subgroup_uniformity", "texture_formats_tier1",
    "linear_indexing", "immediate_address_space");
static const WGPUWGSLLanguageFeatureName language_feature_values[] = {
    WGPUWGSLLanguageFeatureName_ReadonlyAndReadwriteStorageTextures,
    WGPUWGSLLanguageFeatureName_Packed4x8IntegerDotProduct,
    WGPUWGSLLanguageFeatureName_UnrestrictedPointerParameters,
    WGPUWGSLLanguageFeatureName_PointerCompositeAccess,
    WGPUWGSLLanguageFeatureName_UniformBufferStandardLayout,
    WGPUWGSLLanguageFeatureName_SubgroupId,
    WGPUWGSLLanguageFeatureName_TextureAndSamplerLet,
    WGPUWGSLLanguageFeatureName_SubgroupUniformity,
    WGPUWGSLLanguageFeatureName_TextureFormatsTier1,
    WGPUWGSLLanguageFeatureName_LinearIndexing,
    WGPUWGSLLanguageFeatureName_ImmediateAddressSpace,
};

const WGPUWGSLLanguageFeatureName *sheaf_wgsl_language_features(size_t *count) {
    *count = COUNT_OF(language_feature_values);
    return language_feature_values;
}

const char *attribute_name(AttributeKind kind) {
    return attribute_names.names[kind];
}

const char *builtin_value_name(sheaf_wgsl_builtin builtin) {
    return builtin_values.names[builtin];
}

// Returns the count when the name is not among them.
static uint32_t choice_find(const Choices *choices, const Name *name) {
    uint32_t i = 0;
    for (; i < choices->count; i++) {
        const char *text = choices->names[i];
        if (*text == *name->text && !strncmp(text, name->text, name->length) && !text[name->length])
            break;
    }
    return i;
}

COLD static void choice_report(Checker *checker, Severity severity, Span span,
                               const Choices *choices, const Name *name) {
    Suggestion suggestion = {.name = name};
    char list[512] = "";
    for (size_t i = 0, length = 0; i < choices->count; i++, length = strlen(list)) {
        suggestion_consider(&suggestion, choices->names[i], strlen(choices->names[i]));
        (void)snprintf(list + length, sizeof list - length, "%s%s", i ? ", " : "; use one of ",
                       choices->names[i]);
    }
    checker_report(checker, severity, span, "unknown %s '%s'%s", choices->what,
                   name_text(checker, name),
                   suggestion.best ? suggestion_text(checker, &suggestion) : list);
}

static uint8_t choice_parse(Parser *parser, const Choices *choices) {
    if (parser->token->kind < TOKEN_TRUE) parser_fail_expecting(parser, "a name");
    uint32_t choice = choice_find(choices, parser->token->name);
    if (choice == choices->count)
        choice_report(parser->checker, SEVERITY_ERROR, token_span(parser->token), choices,
                      parser->token->name);
    parser_advance(parser);
    return (uint8_t)choice;
}

void extension_require(Checker *checker, Span span, sheaf_wgsl_extension extension,
                       const char *what) {
    if (!(checker->extensions & extension))
        checker_fail(checker, span, "%s needs 'enable %s;' at the top of the shader", what,
                     extensions.names[__builtin_ctz(extension)]);
}

// Diagnostic filters

static void arguments_close(Parser *parser) {
    parser_accept(parser, TOKEN_COMMA);
    parser_expect(parser, TOKEN_RIGHT_PAREN, "')'");
}

// diagnostic_control: '(' severity ',' name ('.' name)? ','? ')'
// `first` is the first attribute of its list, or NULL for a directive.
static void diagnostic_control_parse(Parser *parser, Attribute *filter, const Attribute *first) {
    Checker *checker = parser->checker;
    parser_expect(parser, TOKEN_LEFT_PAREN, "'('");
    filter->choices[0] = choice_parse(parser, &severities);
    parser_expect(parser, TOKEN_COMMA, "','");
    uint32_t start = parser->token->offset;
    const Name *name = parser_expect_name(parser, "the name of a diagnostic rule"), *second = NULL;
    if (parser_accept(parser, TOKEN_PERIOD))
        second = parser_expect_name(parser, "the name of a diagnostic rule");
    Span span = parser_span_from(parser, start);
    arguments_close(parser);

    // A name of two parts belongs to another compiler, and is no mistake.
    filter->choices[1] = second ? RULE_COUNT : (uint8_t)choice_find(&rules, name);
    if (!second && filter->choices[1] == RULE_COUNT)
        choice_report(checker, SEVERITY_WARNING, span, &rules, name);

    const TableValue *rule = table_entry(checker, TABLE_DIAGNOSTIC_RULE, name, (uintptr_t)second);
    TableValue *entry = table_entry(checker, TABLE_DIAGNOSTIC_RULE, rule, (uintptr_t)first);
    const Attribute *other = entry->pointer;
    if (other && (first || other->choices[0] != filter->choices[0])) {
        checker_note(checker, other->span, "the other filter is here");
        checker_fail(checker, span, "'%s' already has a diagnostic filter for this range",
                     span_text(checker, span));
    }
    entry->pointer = filter;
}

void filters_apply(Filters *filters, const Attribute *attributes) {
    for (const Attribute *filter = attributes; filter; filter = filter->next)
        if (filter->kind == ATTRIBUTE_DIAGNOSTIC && filter->choices[1] != RULE_COUNT)
            filters->severities[filter->choices[1]] = filter->choices[0];
}

// Attributes

static void interpolation_parse(Parser *parser, Attribute *attribute) {
    parser_expect(parser, TOKEN_LEFT_PAREN, "'('");
    attribute->choices[0] = choice_parse(parser, &interpolation_types);
    bool is_flat = attribute->choices[0] == SHEAF_WGSL_INTERPOLATE_FLAT;
    attribute->choices[1] = is_flat ? SHEAF_WGSL_SAMPLING_FIRST : SHEAF_WGSL_SAMPLING_CENTER;
    if (!parser_accept(parser, TOKEN_COMMA) || parser->token->kind == TOKEN_RIGHT_PAREN) {
        parser_expect(parser, TOKEN_RIGHT_PAREN, "')'");
        return;
    }
    Span span = token_span(parser->token);
    attribute->choices[1] = choice_parse(parser, &interpolation_samplings);
    if (is_flat != (attribute->choices[1] >= SHEAF_WGSL_SAMPLING_FIRST))
        checker_fail(parser->checker, span, "%s interpolation takes the sampling %s",
                     interpolation_types.names[attribute->choices[0]],
                     is_flat ? "'first' or 'either'" : "'center', 'centroid' or 'sample'");
    arguments_close(parser);
}

static void attribute_arguments_parse(Parser *parser, Attribute *attribute, uint32_t most) {
    parser_expect(parser, TOKEN_LEFT_PAREN, "'('");
    do {
        attribute->arguments[attribute->argument_count++] = expression_parse(parser);
    } while (parser_accept(parser, TOKEN_COMMA) && parser->token->kind != TOKEN_RIGHT_PAREN &&
             attribute->argument_count < most);
    parser_expect(parser, TOKEN_RIGHT_PAREN, "')'");
}

Attribute *attribute_list_parse(Parser *parser) {
    Checker *checker = parser->checker;
    Attribute *first = NULL, **link = &first;
    for (uint32_t seen = 0; parser->token->kind == TOKEN_AT;) {
        Attribute *attribute = *link = arena_allocate(checker->scratch, sizeof *attribute);
        *attribute = (Attribute){.span = token_span(parser->token)};
        link = &attribute->next;
        parser_advance(parser);
        attribute->kind = choice_parse(parser, &attribute_names);
        switch (attribute->kind) {
        case ATTRIBUTE_VERTEX:
        case ATTRIBUTE_FRAGMENT:
        case ATTRIBUTE_COMPUTE:
        case ATTRIBUTE_INVARIANT:
        case ATTRIBUTE_MUST_USE: break;
        case ATTRIBUTE_BUILTIN:
            parser_expect(parser, TOKEN_LEFT_PAREN, "'('");
            attribute->choices[0] = choice_parse(parser, &builtin_values);
            arguments_close(parser);
            break;
        case ATTRIBUTE_INTERPOLATE: interpolation_parse(parser, attribute); break;
        case ATTRIBUTE_DIAGNOSTIC: diagnostic_control_parse(parser, attribute, first); break;
        case ATTRIBUTE_WORKGROUP_SIZE: attribute_arguments_parse(parser, attribute, 3); break;
        default: attribute_arguments_parse(parser, attribute, 1);
        }
        attribute->span = parser_span_from(parser, attribute->span.offset);
        if (seen & 1U << attribute->kind && attribute->kind != ATTRIBUTE_DIAGNOSTIC)
            checker_fail(checker, attribute->span, "@%s is given twice",
                         attribute_name(attribute->kind));
        seen |= 1U << attribute->kind;
    }
    return first;
}

void attributes_restrict(Checker *checker, const Attribute *attributes, uint32_t allowed,
                         const char *what) {
    for (const Attribute *attribute = attributes; attribute; attribute = attribute->next)
        if (!(allowed & 1U << attribute->kind))
            checker_fail(checker, attribute->span, "@%s cannot be applied to %s",
                         attribute_name(attribute->kind), what);
}

// Directives

static void extension_parse(Parser *parser) {
    Checker *checker = parser->checker;
    Span span = token_span(parser->token);
    uint32_t index = choice_parse(parser, &extensions), extension = 1U << index;
    if (!(checker->allowed_extensions & extension))
        checker_fail(
            checker, span,
            "the extension '%s' needs a device with the feature '%s'; add it to requiredFeatures",
            extensions.names[index], extension_features[index]);
    checker->extensions |= extension;
    if (extension == SHEAF_WGSL_EXTENSION_SUBGROUP_SIZE_CONTROL)
        checker->extensions |= SHEAF_WGSL_EXTENSION_SUBGROUPS;
}

// global_directive: ('diagnostic' diagnostic_control | ('enable' | 'requires') name_list) ';'
void directives_parse(Parser *parser) {
    Checker *checker = parser->checker;
    for (;; parser_expect(parser, TOKEN_SEMICOLON, "';'")) {
        Span span = token_span(parser->token);
        bool is_enable = parser->token->kind == TOKEN_ENABLE;
        if (parser_accept(parser, TOKEN_DIAGNOSTIC)) {
            Attribute *filter = arena_allocate(checker->scratch, sizeof *filter);
            *filter = (Attribute){.kind = ATTRIBUTE_DIAGNOSTIC, .span = span};
            diagnostic_control_parse(parser, filter, NULL);
            filters_apply(&checker->filters, filter);
        } else if (parser_accept(parser, TOKEN_ENABLE) || parser_accept(parser, TOKEN_REQUIRES)) {
            do {
                if (is_enable)
                    extension_parse(parser);
                else
                    choice_parse(parser, &language_features);
            } while (parser_accept(parser, TOKEN_COMMA) && parser->token->kind != TOKEN_SEMICOLON);
        } else {
            return;
        }
    }
}
