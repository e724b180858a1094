// `sheaf info`: adapters with their features and limits, and the devices that were refused.
#include "api_names.h"
#include "memory.h"
#include "output.h"

#include <sheaf/sheaf.h>
#include <sheaf/wgsl.h>
#include <string.h>

typedef struct {
    const char *device, *vendor, *architecture, *description, *type;
    WGPUAdapterInfo numbers; // its strings are freed
    Words features;
    WGPULimits limits;
} Adapter;

typedef struct {
    Adapter *adapters;
    size_t adapter_count;
    Words refusals, language_features;
} Survey;

static char *view_copy(WGPUStringView view) {
    int length = view.length == WGPU_STRLEN ? -1 : (int)view.length;
    return string_format("%.*s", length, view.data ? view.data : "");
}

static Adapter adapter_describe(WGPUAdapter handle) {
    WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
    WGPULimits limits = WGPU_LIMITS_INIT;
    if (wgpuAdapterGetInfo(handle, &info) != WGPUStatus_Success ||
        wgpuAdapterGetLimits(handle, &limits) != WGPUStatus_Success)
        console_fail(STATUS_NO_ADAPTER, "an adapter did not describe itself");
    Adapter adapter = {
        .device = view_copy(info.device),
        .vendor = view_copy(info.vendor),
        .architecture = view_copy(info.architecture),
        .description = view_copy(info.description),
        .type = adapter_type_name(info.adapterType).spelling,
        .numbers = info,
        .limits = limits,
    };
    wgpuAdapterInfoFreeMembers(info);

    WGPUSupportedFeatures supported = WGPU_SUPPORTED_FEATURES_INIT;
    wgpuAdapterGetFeatures(handle, &supported);
    for (size_t i = 0; i < supported.featureCount; i++)
        memory_append(adapter.features.items, adapter.features.count,
                      feature_name_name(supported.features[i]).spelling);
    wgpuSupportedFeaturesFreeMembers(supported);
    return adapter;
}

static Survey survey_take(void) {
    WGPUInstance instance = memory_require(wgpuCreateInstance(NULL));
    Survey survey = {.adapter_count = sheaf_instance_get_adapters(instance, NULL, 0)};
    WGPUAdapter *handles = memory_new(WGPUAdapter, survey.adapter_count);
    survey.adapters = memory_new(Adapter, survey.adapter_count);
    sheaf_instance_get_adapters(instance, handles, survey.adapter_count);
    for (size_t i = 0; i < survey.adapter_count; i++) {
        survey.adapters[i] = adapter_describe(memory_require(handles[i]));
        wgpuAdapterRelease(handles[i]);
    }
    char *rest = view_copy(sheaf_instance_get_refusals(instance));
    for (char *line; (line = strsep(&rest, "\n"));)
        if (*line) memory_append(survey.refusals.items, survey.refusals.count, line);
    wgpuInstanceRelease(instance);

    size_t count;
    const WGPUWGSLLanguageFeatureName *features = sheaf_wgsl_language_features(&count);
    for (size_t i = 0; i < count; i++)
        memory_append(survey.language_features.items, survey.language_features.count,
                      wgsl_language_feature_name_name(features[i]).spelling);
    return survey;
}

static uint64_t limit_read(const WGPULimits *limits, const Limit *limit) {
    const void *field = (const char *)limits + limit->offset;
    return limit->is_64_bit ? *(const uint64_t *)field : *(const uint32_t *)field;
}

static void list_print(const char *title, Words words, Console console) {
    Table table = {.indent = 2};
    table_add(&table, (Row){.title = title});
    for (size_t i = 0; i < words.count; i++)
        table_add(&table, (Row){.cells = {{words.items[i], STYLE_PLAIN}}});
    table_print(&table, console);
}

static void fact_add(Table *table, const char *name, const char *value) {
    if (*value) table_add(table, (Row){.cells = {{name, STYLE_FAINT}, {value, STYLE_PLAIN}}});
}

static void adapter_print(const Adapter *adapter, size_t index, Console console) {
    const WGPUAdapterInfo *numbers = &adapter->numbers;
    Table facts = {.indent = 2};
    table_add(&facts, (Row){.title = string_format("adapter %zu: %s", index, adapter->device)});
    fact_add(&facts, "type", adapter->type);
    fact_add(&facts, "vendor", adapter->vendor);
    fact_add(&facts, "architecture", adapter->architecture);
    fact_add(&facts, "description", adapter->description);
    fact_add(&facts, "id", string_format("%04x:%04x", numbers->vendorID, numbers->deviceID));
    fact_add(&facts, "subgroup size",
             string_format("%u to %u", numbers->subgroupMinSize, numbers->subgroupMaxSize));
    table_print(&facts, console);

    fputc('\n', console.stream);
    list_print(string_format("features of adapter %zu", index), adapter->features, console);

    Table limits = {.indent = 2, .is_right_aligned = {[1] = true}};
    table_add(&limits, (Row){.title = ""});
    table_add(&limits, (Row){.title = string_format("limits of adapter %zu", index)});
    for (const Limit *limit = LIMITS; limit->name; limit++) {
        unsigned long long value = limit_read(&adapter->limits, limit);
        table_add(&limits, (Row){.cells = {{limit->name, STYLE_PLAIN},
                                           {string_format("%llu", value), STYLE_TYPE}}});
    }
    table_add(&limits, (Row){.title = ""});
    table_print(&limits, console);
}

static void survey_print(const Survey *survey, Console console) {
    for (size_t i = 0; i < survey->adapter_count; i++)
        adapter_print(&survey->adapters[i], i, console);
    list_print("WGSL language features", survey->language_features, console);
    if (!survey->refusals.count) return;
    fputc('\n', console.stream);
    list_print(survey->adapter_count ? "refused" : "no adapter", survey->refusals, console);
}

static cJSON *survey_to_json(const Survey *survey) {
    cJSON *json = cJSON_CreateObject();
    cJSON *adapters = cJSON_AddArrayToObject(json, "adapters");
    for (size_t i = 0; i < survey->adapter_count; i++) {
        const Adapter *adapter = &survey->adapters[i];
        cJSON *item = json_append_object(adapters);
        cJSON_AddStringToObject(item, "device", adapter->device);
        cJSON_AddStringToObject(item, "type", adapter->type);
        cJSON_AddStringToObject(item, "vendor", adapter->vendor);
        cJSON_AddStringToObject(item, "architecture", adapter->architecture);
        cJSON_AddStringToObject(item, "description", adapter->description);
        cJSON_AddNumberToObject(item, "vendorID", adapter->numbers.vendorID);
        cJSON_AddNumberToObject(item, "deviceID", adapter->numbers.deviceID);
        cJSON_AddNumberToObject(item, "subgroupMinSize", adapter->numbers.subgroupMinSize);
        cJSON_AddNumberToObject(item, "subgroupMaxSize", adapter->numbers.subgroupMaxSize);
        json_add_words(item, "features", adapter->features);
        cJSON *limits = cJSON_AddObjectToObject(item, "limits");
        for (const Limit *limit = LIMITS; limit->name; limit++)
            cJSON_AddNumberToObject(limits, limit->name,
                                    (double)limit_read(&adapter->limits, limit));
    }
    json_add_words(json, "wgslLanguageFeatures", survey->language_features);
    json_add_words(json, "refusals", survey->refusals);
    return json;
}

Status info_run(const Options *options) {
    Output *output = output_begin(options);
    Survey survey = survey_take();
    if (options->as_json)
        output_write_json(output, survey_to_json(&survey));
    else
        survey_print(&survey, output->console);
    output_commit(output);
    return survey.adapter_count ? STATUS_SUCCESS : STATUS_NO_ADAPTER;
}
