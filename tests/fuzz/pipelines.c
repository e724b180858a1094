// Actions that make layouts, bind groups, and pipelines whose WGSL is written to suit them.
#include "actions.h"
#include "base/text.h"

// By WGPUTextureViewDimension: the end of the type's name, and the arguments of a load.
static const char *const dimension_names[] = {NULL,   "1d",         "2d", "2d_array",
                                              "cube", "cube_array", "3d"};
static const char *const coordinates[] = {NULL, "i",  "vec2(i)", "vec2(i), i",
                                          NULL, NULL, "vec3(i)"};

static WGPUBindGroupLayoutEntry entry_choose(uint32_t binding) {
    WGPUBindGroupLayoutEntry entry = {.binding = usually(binding)};
    bool is_writable = false;
    switch (choose(6)) {
    case 0:
    case 1:
    case 2:
        entry.buffer.type = WGPUBufferBindingType_Uniform + choose(3);
        entry.buffer.hasDynamicOffset = choose(3) == 1;
        entry.buffer.minBindingSize = usually(choose(2) * 16);
        is_writable = entry.buffer.type == WGPUBufferBindingType_Storage;
        break;
    case 3:
        entry.texture.sampleType = WGPUTextureSampleType_Float + choose(5);
        entry.texture.viewDimension = 1 + (1 + choose(6)) % 6;
        if (entry.texture.sampleType == WGPUTextureSampleType_Depth)
            entry.texture.viewDimension = WGPUTextureViewDimension_2D + choose(4);
        entry.texture.multisampled = entry.texture.viewDimension == WGPUTextureViewDimension_2D &&
                                     entry.texture.sampleType != WGPUTextureSampleType_Float &&
                                     choose(3) == 2;
        break;
    case 4:
        entry.storageTexture.access = WGPUStorageTextureAccess_WriteOnly + choose(3);
        entry.storageTexture.format = WGPUTextureFormat_R32Float;
        entry.storageTexture.viewDimension = ONE_OF(2, 1, 3, 6);
        is_writable = entry.storageTexture.access != WGPUStorageTextureAccess_ReadOnly;
        break;
    default: entry.sampler.type = WGPUSamplerBindingType_Filtering + choose(3);
    }
    entry.visibility = usually(WGPUShaderStage_Compute | WGPUShaderStage_Fragment |
                               (is_writable ? 0 : WGPUShaderStage_Vertex));
    return entry;
}

void layout_release(Layout *layout) {
    release(layout->group);
    release(layout->handle);
    *layout = (Layout){0};
}

void act_layout(void) {
    layout_release(&program.layouts[POOL_SIZE - 1]);
    memmove(program.layouts + 1, program.layouts, (POOL_SIZE - 1) * sizeof(Layout));
    Layout *layout = program.layouts;
    *layout = (Layout){.count = (1 + choose(MAX_ENTRIES)) % MAX_ENTRIES};
    for (uint32_t i = 0; i < layout->count; i++) layout->entries[i] = entry_choose(i * 3);
    layout->handle = wgpuDeviceCreateBindGroupLayout(
        program.device,
        &(WGPUBindGroupLayoutDescriptor){.entryCount = layout->count, .entries = layout->entries});
}

static WGPUTextureView view_for_binding(const WGPUBindGroupLayoutEntry *entry) {
    bool is_storage = entry->storageTexture.access;
    WGPUTextureViewDimension dimension =
        is_storage ? entry->storageTexture.viewDimension : entry->texture.viewDimension;
    WGPUTextureDescriptor wanted = {
        .usage = is_storage ? WGPUTextureUsage_StorageBinding : WGPUTextureUsage_TextureBinding,
        .dimension = dimension == WGPUTextureViewDimension_1D   ? WGPUTextureDimension_1D
                     : dimension == WGPUTextureViewDimension_3D ? WGPUTextureDimension_3D
                                                                : WGPUTextureDimension_2D,
        .size.depthOrArrayLayers = coordinates[dimension] ? 0 : 6,
        .sampleCount = entry->texture.multisampled ? 4 : 1,
    };
    bool is_flat = wanted.dimension == WGPUTextureDimension_2D;
    WGPUTextureAspect aspect = WGPUTextureAspect_All;
    switch (entry->texture.sampleType) {
    case WGPUTextureSampleType_Float:
        wanted.format = is_flat && choose(3) == 2 ? WGPUTextureFormat_BC1RGBAUnorm
                                                  : WGPUTextureFormat_RGBA8Unorm;
        break;
    case WGPUTextureSampleType_Depth:
        wanted.format =
            ONE_OF(WGPUTextureFormat_Depth24PlusStencil8, WGPUTextureFormat_Depth16Unorm);
        aspect = WGPUTextureAspect_DepthOnly;
        break;
    case WGPUTextureSampleType_Sint: wanted.format = WGPUTextureFormat_RG8Sint; break;
    case WGPUTextureSampleType_Uint:
        wanted.format = is_flat ? ONE_OF(WGPUTextureFormat_R8Uint, WGPUTextureFormat_Stencil8,
                                         WGPUTextureFormat_Depth24PlusStencil8)
                                : WGPUTextureFormat_R8Uint;
        if (wanted.format != WGPUTextureFormat_R8Uint) aspect = WGPUTextureAspect_StencilOnly;
        break;
    default: wanted.format = WGPUTextureFormat_R32Float;
    }
    return view_for(texture_for(wanted), dimension, aspect, wanted.usage);
}

static WGPUSampler sampler_for_binding(WGPUSamplerBindingType type) {
    WGPUSamplerDescriptor descriptor = WGPU_SAMPLER_DESCRIPTOR_INIT;
    descriptor.addressModeU = usually(choose(4));
    descriptor.magFilter = descriptor.minFilter =
        usually(type == WGPUSamplerBindingType_Filtering) + 1;
    descriptor.compare = usually(type == WGPUSamplerBindingType_Comparison ? 1 + choose(8) : 0);
    descriptor.maxAnisotropy = usually(1);
    return pool_add(OTHERS, wgpuDeviceCreateSampler(program.device, &descriptor));
}

WGPUBindGroup group_for(Layout *layout) {
    if (!layout->handle || (layout->group && choose(3) < 2)) return layout->group;
    WGPUBindGroupEntry entries[MAX_ENTRIES];
    for (size_t i = 0; i < layout->count; i++) {
        const WGPUBindGroupLayoutEntry *slot = &layout->entries[i];
        WGPUBindGroupEntry *entry = &entries[i];
        *entry = (WGPUBindGroupEntry){.binding = usually(slot->binding)};
        program.wants_new =
            (slot->buffer.type == WGPUBufferBindingType_Storage || slot->storageTexture.access) &&
            choose(3) < 2;
        if (slot->buffer.type) {
            bool is_uniform = slot->buffer.type == WGPUBufferBindingType_Uniform;
            entry->buffer =
                buffer_for(is_uniform ? WGPUBufferUsage_Uniform : WGPUBufferUsage_Storage, 1024);
            entry->offset = usually(choose(3) * 256);
            entry->size = usually(ONE_OF(16, 256));
        } else if (slot->sampler.type) {
            entry->sampler = sampler_for_binding(slot->sampler.type);
        } else {
            entry->textureView = view_for_binding(slot);
        }
    }
    release(layout->group);
    return layout->group = wgpuDeviceCreateBindGroup(
               program.device, &(WGPUBindGroupDescriptor){NULL, STRING("group"), layout->handle,
                                                          layout->count, entries});
}

// Completes the declaration of `name` in `code`, and adds a use of it to `reads` or `writes`.
static void entry_write(const WGPUBindGroupLayoutEntry *entry, const char *name, Text *code,
                        Text *reads, Text *writes) {
    if (entry->buffer.type == WGPUBufferBindingType_Storage) {
        text_format(code, "var<storage, read_write> %s: array<f32>;\n", name);
        text_format(writes, "%s[i] = sum;\n", name);
    } else if (entry->buffer.type) {
        bool is_uniform = entry->buffer.type == WGPUBufferBindingType_Uniform;
        text_format(code, "var<%s> %s: vec4f;\n", is_uniform ? "uniform" : "storage", name);
        text_format(reads, "sum += %s[i];\n", name);
    } else if (entry->sampler.type) {
        bool compares = entry->sampler.type == WGPUSamplerBindingType_Comparison;
        text_format(code, "var %s: sampler%s;\n", name, compares ? "_comparison" : "");
        text_format(reads, "_ = %s;\n", name);
    } else if (entry->storageTexture.access) {
        static const char *const accesses[] = {"write", "read", "read_write"};
        WGPUStorageTextureBindingLayout image = entry->storageTexture;
        text_format(code, "var %s: texture_storage_%s<r32float, %s>;\n", name,
                    dimension_names[image.viewDimension],
                    accesses[image.access - WGPUStorageTextureAccess_WriteOnly]);
        const char *at = coordinates[image.viewDimension];
        if (image.access == WGPUStorageTextureAccess_ReadOnly)
            text_format(reads, "sum += textureLoad(%s, %s).x;\n", name, at);
        else
            text_format(writes, "textureStore(%s, %s, vec4(sum));\n", name, at);
    } else {
        static const char *const types[] = {"<f32>", "<f32>", "", "<i32>", "<u32>"};
        const char *type = types[entry->texture.sampleType - WGPUTextureSampleType_Float];
        const char *at = coordinates[entry->texture.viewDimension];
        text_format(code, "var %s: texture_%s%s%s%s;\n", name, *type ? "" : "depth_",
                    entry->texture.multisampled ? "multisampled_" : "",
                    dimension_names[entry->texture.viewDimension], type);
        if (at)
            text_format(reads, "sum += f32(vec4(textureLoad(%s, %s, 0)).x);\n", name, at);
        else
            text_format(reads, "sum += f32(textureDimensions(%s).x);\n", name);
    }
}

static const char *scalar_name(WGPUTextureFormat format) {
    WGPUTextureSampleType type = format_get(format)->sample_type;
    return type == WGPUTextureSampleType_Uint   ? "u32"
           : type == WGPUTextureSampleType_Sint ? "i32"
                                                : "f32";
}

static WGPUShaderModule module_create(const Shader *shader) {
    Text code = {0}, reads = {0}, writes = {0};
    for (int group = 0; group < MAX_GROUPS; group++)
        for (size_t i = 0; i < shader->layouts[group].count; i++) {
            const WGPUBindGroupLayoutEntry *entry = &shader->layouts[group].entries[i];
            text_format(&code, "@group(%d) @binding(%u) ", group, entry->binding);
            entry_write(entry, (char[]){'b', (char)('0' + group), (char)('0' + i), 0}, &code,
                        &reads, &writes);
        }
    if (shader->immediate_size) {
        text_append_string(&code, "var<immediate> given: vec2f;\n");
        text_append_string(&reads, "sum += given.y;\n");
    }
    text_format(&code,
                "fn look(i: u32) -> f32 { var sum = 0.0;\n%sreturn sum; }\n"
                "fn mark(i: u32) { let sum = look(i);\n%s}\n"
                "@compute @workgroup_size(2) fn cs(@builtin(global_invocation_id) id: vec3u) {\n"
                "  mark(id.x); }\n"
                "@vertex fn vs(@builtin(vertex_index) i: u32 %s) -> @builtin(position) vec4f {\n"
                "  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, fract(look(i) %s), 1); }\n"
                "struct Out { @builtin(%s,",
                text_string(&reads), text_string(&writes),
                shader->buffer_count ? ", @location(0) a: f32" : "",
                shader->buffer_count ? "+ a" : "",
                (format_get(shader->targets.depth_stencil)->aspects & VK_IMAGE_ASPECT_DEPTH_BIT) &&
                        choose(2)
                    ? "frag_depth) depth: f32"
                    : "sample_mask) mask: u32");
    for (int i = 0; i < MAX_COLORS; i++)
        if (shader->targets.colors[i])
            text_format(&code, "@location(%d) c%d: vec4<%s>,", i, i,
                        scalar_name(shader->targets.colors[i]));
    text_append_string(&code, "}\n@fragment fn fs(@builtin(position) p: vec4f) -> Out {\n"
                              "  mark(u32(p.x)); return Out(); }\n");
    WGPUShaderSourceWGSL wgsl = {{.sType = WGPUSType_ShaderSourceWGSL}, {code.data, code.length}};
    WGPUShaderModule module = wgpuDeviceCreateShaderModule(
        program.device, &(WGPUShaderModuleDescriptor){.nextInChain = &wgsl.chain});
    text_finish(&code);
    text_finish(&reads);
    text_finish(&writes);
    return pool_add(OTHERS, module);
}

static WGPUDepthStencilState depth_stencil_choose(const Targets *targets) {
    WGPUDepthStencilState state = WGPU_DEPTH_STENCIL_STATE_INIT;
    state.format = usually(targets->depth_stencil);
    uint8_t aspects = format_get(targets->depth_stencil)->aspects;
    if (aspects & VK_IMAGE_ASPECT_DEPTH_BIT) {
        state.depthWriteEnabled = usually(!targets->is_depth_read_only);
        state.depthCompare = usually(WGPUCompareFunction_Always - choose(8));
    }
    if (aspects & VK_IMAGE_ASPECT_STENCIL_BIT) {
        state.stencilFront.compare = usually(choose(9));
        state.stencilBack.passOp = usually(targets->is_stencil_read_only ? 0 : choose(9));
    }
    return state;
}

static void *render_pipeline_create(Shader *shader, WGPUPipelineLayout layout) {
    WGPUBlendState blend = WGPU_BLEND_STATE_INIT;
    blend.color.dstFactor = usually(choose(WGPUBlendFactor_OneMinusConstant + 1));
    WGPUColorTargetState colors[MAX_COLORS] = {0};
    for (int i = 0; i < MAX_COLORS; i++) {
        WGPUTextureFormat format = shader->targets.colors[i];
        bool blends = format && (format_capabilities(program.device, format) & FORMAT_BLENDABLE);
        colors[i] =
            (WGPUColorTargetState){NULL, usually(format), blends && choose(2) ? &blend : NULL,
                                   usually(WGPUColorWriteMask_All)};
    }
    WGPUVertexAttribute attributes[2];
    WGPUVertexBufferLayout buffers[2];
    shader->buffer_count = choose(3);
    for (uint32_t i = 0; i < shader->buffer_count; i++) {
        WGPUVertexFormat format =
            ONE_OF(WGPUVertexFormat_Float32, WGPUVertexFormat_Unorm8x2, WGPUVertexFormat_Float16x4);
        attributes[i] = (WGPUVertexAttribute){NULL, usually(format), usually(choose(2) * 4), i};
        buffers[i] = (WGPUVertexBufferLayout){NULL, usually(1 + choose(2)), usually(ONE_OF(16, 0)),
                                              1, &attributes[i]};
    }
    WGPUFragmentState fragment = WGPU_FRAGMENT_STATE_INIT;
    fragment.targetCount = MAX_COLORS;
    fragment.targets = colors;
    WGPUDepthStencilState depth_stencil = depth_stencil_choose(&shader->targets);
    WGPURenderPipelineDescriptor descriptor = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
    descriptor.layout = layout;
    descriptor.vertex.module = fragment.module = module_create(shader);
    descriptor.vertex.bufferCount = shader->buffer_count;
    descriptor.vertex.buffers = buffers;
    descriptor.fragment = is_spoiled() ? NULL : &fragment;
    descriptor.depthStencil = shader->targets.depth_stencil ? &depth_stencil : NULL;
    descriptor.multisample.count = usually(shader->targets.is_multisampled ? 4 : 1);
    descriptor.primitive.topology = usually(choose(6));
    descriptor.primitive.cullMode = usually(choose(4));
    descriptor.primitive.unclippedDepth = usually(false);
    descriptor.multisample.alphaToCoverageEnabled = usually(false);
    depth_stencil.depthBias = (int32_t)usually(0);
    shader->index_format = WGPUIndexFormat_Uint16 + choose(2);
    if (descriptor.primitive.topology == WGPUPrimitiveTopology_LineStrip ||
        descriptor.primitive.topology == WGPUPrimitiveTopology_TriangleStrip)
        descriptor.primitive.stripIndexFormat = usually(shader->index_format);
    return wgpuDeviceCreateRenderPipeline(program.device, &descriptor);
}

void shader_release(Shader *shader) {
    release(shader->handle);
    for (int i = 0; i < MAX_GROUPS; i++) layout_release(&shader->layouts[i]);
    *shader = (Shader){0};
}

static Shader *shader_create(Targets targets) {
    shader_release(&program.shaders[POOL_SIZE - 1]);
    memmove(program.shaders + 1, program.shaders, (POOL_SIZE - 1) * sizeof(Shader));
    Shader *shader = program.shaders;
    *shader = (Shader){.targets = targets, .immediate_size = choose(2) * 8};
    bool is_automatic = choose(4) == 3,
         is_compute = !memcmp(&targets, &(Targets){0}, sizeof targets);
    WGPUBindGroupLayout handles[MAX_GROUPS];
    if (!program.layouts[0].handle) act_layout();
    for (uint32_t i = 0, used = 0; i < MAX_GROUPS; i++) {
        uint32_t index = (i + choose(POOL_SIZE)) % POOL_SIZE;
        Layout *layout = &shader->layouts[i];
        if (!(used >> index & 1)) *layout = program.layouts[index];
        used |= 1U << index;
        if (is_automatic) {
            layout->handle = NULL;
            layout->group = NULL;
        }
        if ((handles[i] = layout->handle)) wgpuBindGroupLayoutAddRef(layout->handle);
        if (layout->group) wgpuBindGroupAddRef(layout->group);
    }
    WGPUPipelineLayoutDescriptor groups = {NULL, STRING("layout"), MAX_GROUPS, handles,
                                           usually(shader->immediate_size)};
    WGPUComputePipelineDescriptor compute = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
    if (!is_automatic) compute.layout = wgpuDeviceCreatePipelineLayout(program.device, &groups);
    if (is_compute) compute.compute.module = module_create(shader);
    shader->handle = is_compute ? wgpuDeviceCreateComputePipeline(program.device, &compute)
                                : render_pipeline_create(shader, compute.layout);
    release(compute.layout);
    for (uint32_t i = 0; is_automatic && i < MAX_GROUPS; i++) {
        Layout *layout = &shader->layouts[i];
        for (size_t j = 0; j < layout->count; j++)
            layout->entries[j].buffer.hasDynamicOffset = false;
        layout->handle = is_compute ? wgpuComputePipelineGetBindGroupLayout(shader->handle, i)
                                    : wgpuRenderPipelineGetBindGroupLayout(shader->handle, i);
    }
    return shader;
}

void act_shader(void) {
    shader_create(choose(2) ? program.targets : (Targets){0});
}

Shader *shader_for(Targets targets) {
    bool is_compute = !memcmp(&targets, &(Targets){0}, sizeof targets), is_any = is_spoiled();
    for (uint32_t i = 0, first = choose(POOL_SIZE); i < POOL_SIZE; i++) {
        Shader *shader = &program.shaders[(first + i) % POOL_SIZE];
        bool is_same_kind = is_compute == !memcmp(&shader->targets, &(Targets){0}, sizeof targets);
        if (shader->handle && is_same_kind &&
            (is_any || !memcmp(&shader->targets, &targets, sizeof targets)))
            return shader;
    }
    return shader_create(targets);
}
