#include "api/pipeline.h"

#include "api/pipeline_bindings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_QUOTED_NAME = 80, MOST_LISTED_ENTRY_POINTS = 8 };

static const char *stage_name(WGPUShaderStage stage) {
    return stage == WGPUShaderStage_Vertex     ? "vertex"
           : stage == WGPUShaderStage_Fragment ? "fragment"
                                               : "compute";
}

// For "%.*s".
static int quoted_length(const char *name, size_t length) {
    return (int)utf8_prefix_length(name, length, LONGEST_QUOTED_NAME);
}

Phrase stage_describe(const PipelineStage *stage, sheaf_wgsl_span span) {
    const char *name = stage->entry_point->name;
    Phrase module = object_describe(stage->module), phrase;
    (void)snprintf(phrase.text, sizeof phrase.text, "the %s shader \"%.*s\" (%.*s, line %u)",
                   stage_name(stage->entry_point->stage), quoted_length(name, strlen(name)), name,
                   (int)utf8_prefix_length(module.text, strlen(module.text), 120), module.text,
                   sheaf_wgsl_locate(stage->module->wgsl, span).line);
    return phrase;
}

COLD static void entry_point_explain(Error *error, const StageDescriptor *descriptor,
                                     size_t candidates) {
    const char *stage = stage_name(descriptor->stage);
    WGPUStringView name = string_view_resolve(descriptor->entry_point);
    if (!candidates)
        (void)fail(error, "%s has no %s entry point. Mark a function @%s.",
                   NAME(descriptor->module), stage, stage);
    else if (descriptor->entry_point.length == WGPU_STRLEN && !descriptor->entry_point.data)
        (void)fail(error, "%s has %zu %s entry points. Set entryPoint to one of:",
                   NAME(descriptor->module), candidates, stage);
    else
        (void)fail(error, "%s has no %s entry point named \"%.*s\". %s entryPoint to one of:",
                   NAME(descriptor->module), stage, quoted_length(name.data, name.length),
                   name.data,
                   name.length ? "Set" : "Pass WGPU_STRING_VIEW_INIT for the default, or set");
    const sheaf_wgsl_reflection *reflection = sheaf_wgsl_reflect(descriptor->module->wgsl);
    size_t listed = 0;
    for (size_t i = 0; i < reflection->entry_point_count && listed < MOST_LISTED_ENTRY_POINTS;
         i++) {
        const char *other = reflection->entry_points[i].name;
        if (reflection->entry_points[i].stage != descriptor->stage) continue;
        listed++;
        text_format(&error->message, " \"%.*s\"%s", quoted_length(other, strlen(other)), other,
                    listed == candidates                 ? "."
                    : listed == MOST_LISTED_ENTRY_POINTS ? ", ..."
                                                         : ",");
    }
}

static const sheaf_wgsl_entry_point *entry_point_find(Error *error,
                                                      const StageDescriptor *descriptor) {
    // The null string asks for the only one; the empty string is a name like any other.
    bool is_named = descriptor->entry_point.data || descriptor->entry_point.length != WGPU_STRLEN;
    WGPUStringView name = string_view_resolve(descriptor->entry_point);
    const sheaf_wgsl_reflection *reflection = sheaf_wgsl_reflect(descriptor->module->wgsl);
    const sheaf_wgsl_entry_point *last = NULL;
    size_t candidates = 0;
    for (size_t i = 0; i < reflection->entry_point_count; i++) {
        if (reflection->entry_points[i].stage != descriptor->stage) continue;
        last = &reflection->entry_points[i];
        candidates++;
        if (is_named && strlen(last->name) == name.length &&
            !memcmp(last->name, name.data, name.length))
            return last;
    }
    if (!is_named && candidates == 1) return last;
    entry_point_explain(error, descriptor, candidates);
    return NULL;
}

bool recipe_begin(Recipe *recipe, WGPUDevice device, ObjectType type, WGPUStringView label) {
    size_t size = type == OBJECT_RENDER_PIPELINE ? sizeof(struct WGPURenderPipelineImpl)
                                                 : sizeof(struct WGPUComputePipelineImpl);
    Pipeline *pipeline = object_create(device, type, size, label);
    recipe->pipeline = pipeline ? pipeline : object_placeholder(device, type);
    return pipeline != NULL;
}

bool recipe_add_stage(Error *error, Recipe *recipe, StageDescriptor descriptor) {
    WGPUDevice device = recipe->pipeline->object.device;
    bool is_fragment = descriptor.stage == WGPUShaderStage_Fragment;
    bool is_vertex = descriptor.stage == WGPUShaderStage_Vertex;
    if (!chain_check_empty(error, descriptor.chain,
                           is_fragment ? "WGPUFragmentState"
                           : is_vertex ? "WGPUVertexState"
                                       : "WGPUComputeState") ||
        !object_check(error, device, descriptor.module,
                      is_fragment ? "fragment module"
                      : is_vertex ? "vertex module"
                                  : "compute module"))
        return false;
    const sheaf_wgsl_entry_point *entry_point = entry_point_find(error, &descriptor);
    if (!entry_point ||
        !array_check(error, descriptor.constants, descriptor.constant_count, "constants"))
        return false;
    for (size_t i = 0; i < descriptor.constant_count; i++) {
        const WGPUConstantEntry *constant = &descriptor.constants[i];
        if (!chain_check_empty(error, constant->nextInChain, "WGPUConstantEntry")) return false;
        WGPUStringView key = string_view_resolve(constant->key);
        if (!isfinite(constant->value))
            return fail(error, "The constant \"%.*s\" is %g. It must be finite.",
                        quoted_length(key.data, key.length), key.data, constant->value);
    }

    const PhysicalDevice *physical = device->physical;
    recipe->pipeline->stages[is_fragment] =
        (PipelineStage){object_retain(descriptor.module), entry_point};
    recipe->stages[is_fragment] = (sheaf_spirv_options){
        .entry_point = entry_point,
        .constants = descriptor.constants,
        .constant_count = descriptor.constant_count,
        .has_robust_buffer_access2 = physical->has_robust_buffer_access2,
        .has_robust_image_access2 = physical->has_robust_image_access2,
        .has_storage_input_output16 = physical->driver_features.version11.storageInputOutput16,
        .has_float_sign_fault = physical->has_float_sign_fault,
        .has_centred_frag_coord_z = physical->has_centred_frag_coord_z,
        .has_centred_frag_coord_w = physical->has_centred_frag_coord_w,
    };
    return true;
}

static bool stage_compile(Error *error, const Pipeline *pipeline, const PipelineStage *stage,
                          sheaf_spirv_options options, sheaf_spirv *code) {
    // The layout holds them all, so the limits for a stage bound their number.
    uint32_t numbers[MAX_BINDINGS_PER_BIND_GROUP];
    for (size_t i = 0; i < stage->entry_point->binding_count; i++)
        numbers[i] = pipeline_binding_number(pipeline, stage->entry_point->bindings[i]);
    options.binding_numbers = numbers;
    *code = sheaf_wgsl_compile(stage->module->wgsl, &options);
    if (code->status == SHEAF_SPIRV_SUCCESS) return true;
    error_set(error,
              code->status == SHEAF_SPIRV_PIPELINE_ERROR ? WGPUErrorType_Validation
                                                         : WGPUErrorType_Internal,
              "In %s:\n%s", stage_describe(stage, stage->entry_point->span).text,
              code->error ? code->error : "Memory ran out.");
    return false;
}

static void recipe_compile(Error *error, const Recipe *recipe) {
    Pipeline *pipeline = recipe->pipeline;
    if (error->type || pipeline->object.is_placeholder ||
        !device_check_alive(error, pipeline->object.device))
        return;
    sheaf_spirv code[MAX_PIPELINE_STAGES] = {0};
    for (size_t i = 0; i < MAX_PIPELINE_STAGES && pipeline->stages[i].module && !error->type; i++)
        stage_compile(error, pipeline, &pipeline->stages[i], recipe->stages[i], &code[i]);
    if (!error->type) recipe->assemble(error, recipe, code);
    for (size_t i = 0; i < MAX_PIPELINE_STAGES; i++) sheaf_spirv_free(&code[i]);
    // The specification lets no pipeline raise an out-of-memory error.
    if (error->type == WGPUErrorType_OutOfMemory) error->type = WGPUErrorType_Internal;
}

void *recipe_build(Error *error, Recipe *recipe, const char *call) {
    recipe_compile(error, recipe);
    return object_conclude(recipe->pipeline, error, call);
}

void pipeline_finish(Pipeline *pipeline) {
    vulkan_pipeline_destroy(pipeline);
    pipeline_detach_layout(pipeline);
    for (size_t i = 0; i < MAX_PIPELINE_STAGES; i++) object_release(pipeline->stages[i].module);
}

// Asynchronous creation

typedef struct {
    Future future;
    PipelineCallback callback;
    Task task;
    Recipe recipe;
    Arena constants;
    const char *call;
    Error error;
    // Work for an instance that the program releases meanwhile is dropped.
    bool began_open, is_dropped;
} Job;

static void job_deliver(Future *future, bool is_cancelled) {
    Job *job = (Job *)future;
    Pipeline *pipeline = job->recipe.pipeline;
    WGPUCreatePipelineAsyncStatus status = WGPUCreatePipelineAsyncStatus_Success;
    WGPUStringView message = {NULL, 0};
    if (is_cancelled || job->is_dropped) {
        status = WGPUCreatePipelineAsyncStatus_CallbackCancelled;
        message = future_cancellation_message();
    } else if (job->error.type && !pipeline->object.device->is_lost) {
        status = job->error.type == WGPUErrorType_Validation
                     ? WGPUCreatePipelineAsyncStatus_ValidationError
                     : WGPUCreatePipelineAsyncStatus_InternalError;
        message = error_message(&job->error);
    }
    const PipelineCallback *callback = &job->callback;
    bool is_given =
        status == WGPUCreatePipelineAsyncStatus_Success && (callback->compute || callback->render);
    void *given = is_given ? pipeline : NULL;
    if (callback->compute)
        callback->compute(status, given, message, callback->userdata1, callback->userdata2);
    if (callback->render)
        callback->render(status, given, message, callback->userdata1, callback->userdata2);
    if (!is_given) object_release(pipeline);
    arena_finish(&job->constants);
    error_finish(&job->error);
}

static void job_run(Task *task) {
    Job *job = CONTAINER_OF(task, Job, task);
    Pipeline *pipeline = job->recipe.pipeline;
    job->is_dropped = job->began_open && pipeline->object.device->instance->workers.is_closed;
    if (!job->is_dropped) recipe_compile(&job->error, &job->recipe);
    if (job->error.type) object_invalidate(pipeline, &job->error, job->call);
    future_complete(&job->future);
}

static bool constants_copy(Arena *arena, sheaf_spirv_options *options) {
    if (!options->constant_count) return true;
    WGPUConstantEntry *copies =
        arena_copy(arena, options->constants, options->constant_count * sizeof *copies);
    if (!copies) return false;
    for (size_t i = 0; i < options->constant_count; i++) {
        WGPUStringView key = string_view_resolve(copies[i].key);
        copies[i].key =
            (WGPUStringView){arena_copy_string(arena, key.data, key.length), key.length};
        if (!copies[i].key.data) return false;
    }
    options->constants = copies;
    return true;
}

WGPUFuture recipe_build_later(Error *error, const Recipe *recipe, const char *call,
                              PipelineCallback callback) {
    WGPUInstance instance = recipe->pipeline->object.device->instance;
    Job prototype = {.future = {.deliver = job_deliver, .mode = callback.mode},
                     .callback = callback,
                     .task.run = job_run,
                     .recipe = *recipe,
                     .call = call,
                     .error = *error,
                     .began_open = !instance->workers.is_closed};
    for (size_t i = 0; i < MAX_PIPELINE_STAGES && !prototype.error.type; i++)
        if (!constants_copy(&prototype.constants, &prototype.recipe.stages[i]))
            (void)fail_internal(&prototype.error, "Memory ran out.");
    WGPUFuture id;
    Job *job = future_create(instance, &prototype.future, sizeof prototype, &id);
    if (job && job->error.type)
        job_run(&job->task);
    else if (job)
        workers_submit(&instance->workers, &job->task);
    return id;
}
