// Shader modules. A module holds checked WGSL; SPIR-V is made for each pipeline.
#include "api/device.h"
#include "api/future.h"
#include "core/pipeline.h"

static uint32_t device_wgsl_extensions(WGPUDevice device) {
    static const struct {
        WGPUFeatureName feature;
        sheaf_wgsl_extension extension;
    } table[] = {
        {WGPUFeatureName_ShaderF16, SHEAF_WGSL_EXTENSION_F16},
        {WGPUFeatureName_ClipDistances, SHEAF_WGSL_EXTENSION_CLIP_DISTANCES},
        {WGPUFeatureName_DualSourceBlending, SHEAF_WGSL_EXTENSION_DUAL_SOURCE_BLENDING},
        {WGPUFeatureName_Subgroups, SHEAF_WGSL_EXTENSION_SUBGROUPS},
        {WGPUFeatureName_SubgroupSizeControl, SHEAF_WGSL_EXTENSION_SUBGROUP_SIZE_CONTROL},
        {WGPUFeatureName_PrimitiveIndex, SHEAF_WGSL_EXTENSION_PRIMITIVE_INDEX},
    };
    uint32_t extensions = 0;
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (device_has_feature(device, table[i].feature)) extensions |= table[i].extension;
    return extensions;
}

static bool module_compile(Error *error, WGPUShaderModule module, const WGPUChainedStruct *chain) {
    const void *wgsl = NULL, *spirv = NULL;
    const ChainLink links[] = {{WGPUSType_ShaderSourceWGSL, &wgsl},
                               {WGPUSType_ShaderSourceSPIRV, &spirv}};
    if (!chain_read(error, chain, "WGPUShaderModuleDescriptor", links, COUNT_OF(links)))
        return false;
    if (spirv || !wgsl)
        return fail(error,
                    "%s Point nextInChain at a WGPUShaderSourceWGSL, with its chain.sType set.",
                    spirv ? "Sheaf does not take SPIR-V." : "The descriptor has no source.");

    WGPUDevice device = module->object.device;
    Phrase label = object_label(module);
    sheaf_wgsl_options options = {{label.text, WGPU_STRLEN}, device_wgsl_extensions(device)};
    WGPUStringView code = string_view_resolve(((const WGPUShaderSourceWGSL *)wgsl)->code);
    module->wgsl = sheaf_wgsl_check(code, &options);
    if (!module->wgsl) return fail_out_of_memory(error, "Memory ran out while checking the WGSL.");

    size_t count;
    const sheaf_wgsl_diagnostic *diagnostics = sheaf_wgsl_diagnostics(module->wgsl, &count);
    for (size_t i = 0; i < count; i++) {
        if (diagnostics[i].type == WGPUCompilationMessageType_Error)
            (void)fail(error, "The WGSL has an error:\n%s", diagnostics[i].formatted);
        else
            instance_log(device->instance,
                         diagnostics[i].type == WGPUCompilationMessageType_Warning
                             ? SHEAF_LOG_WARNING
                             : SHEAF_LOG_HINT,
                         "%s", diagnostics[i].formatted);
    }
    return !error->type;
}

WGPUShaderModule wgpuDeviceCreateShaderModule(WGPUDevice device,
                                              const WGPUShaderModuleDescriptor *descriptor) {
    static const WGPUShaderModuleDescriptor empty;
    if (!descriptor) descriptor = &empty;
    WGPUShaderModule module =
        object_create(device, OBJECT_SHADER_MODULE, sizeof *module, descriptor->label);
    if (!module) return object_placeholder(device, OBJECT_SHADER_MODULE);
    Error error = {0};
    module_compile(&error, module, descriptor->nextInChain);
    return object_conclude(module, &error, "createShaderModule");
}

void shader_module_finish(WGPUShaderModule module) {
    if (module->wgsl) sheaf_wgsl_free(module->wgsl);
}

typedef struct {
    Future future;
    WGPUCompilationInfoCallbackInfo info;
    WGPUShaderModule module;
} InfoRequest;

static WGPUCompilationMessage message_from_diagnostic(const sheaf_wgsl_diagnostic *diagnostic) {
    return (WGPUCompilationMessage){
        .message = string_view_resolve((WGPUStringView){diagnostic->message, WGPU_STRLEN}),
        .type = diagnostic->type,
        .lineNum = diagnostic->position.line,
        .linePos = diagnostic->position.column,
        .offset = diagnostic->span.offset,
        .length = diagnostic->span.length,
    };
}

static void info_request_deliver(Future *future, bool is_cancelled) {
    InfoRequest *request = (InfoRequest *)future;
    WGPUShaderModule module = request->module;
    // With no WGSL to point into, the one message is the cause of the failure.
    const sheaf_wgsl_diagnostic *diagnostics = &(sheaf_wgsl_diagnostic){
        .type = WGPUCompilationMessageType_Error,
        .message = module->object.cause ? module->object.cause : "Memory ran out."};
    size_t count = 1;
    if (module->wgsl) diagnostics = sheaf_wgsl_diagnostics(module->wgsl, &count);

    WGPUCompilationMessage *messages = is_cancelled ? NULL : calloc(count + 1, sizeof *messages);
    WGPUCompilationInfo info = {.messages = messages};
    for (; messages && info.messageCount < count; info.messageCount++)
        messages[info.messageCount] = message_from_diagnostic(&diagnostics[info.messageCount]);
    if (request->info.callback)
        request->info.callback(messages ? WGPUCompilationInfoRequestStatus_Success
                                        : WGPUCompilationInfoRequestStatus_CallbackCancelled,
                               messages ? &info : NULL, request->info.userdata1,
                               request->info.userdata2);
    free(messages);
    object_release(module);
}

WGPUFuture wgpuShaderModuleGetCompilationInfo(WGPUShaderModule module,
                                              WGPUCompilationInfoCallbackInfo info) {
    InfoRequest request = {
        {.deliver = info_request_deliver, .mode = info.mode}, info, object_retain(module)};
    return future_create_complete(module->object.device->instance, &request.future, sizeof request);
}
