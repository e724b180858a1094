// Sheaf's WGSL compiler on its own: checking, reflection and SPIR-V output, with no device.
//
// A module never changes after sheaf_wgsl_check returns, so any number of threads may use it.
// It owns everything that its reflection points to. Strings are NUL-terminated UTF-8.
#ifndef SHEAF_WGSL_H
#define SHEAF_WGSL_H

#include <stdbool.h>
#include <webgpu/webgpu.h>

#ifdef __cplusplus
extern "C" {
#endif

// Checking

typedef struct sheaf_wgsl_module sheaf_wgsl_module;

// Extensions that an `enable` directive may name. On a device, each needs its feature.
typedef enum {
    SHEAF_WGSL_EXTENSION_F16 = 1 << 0,
    SHEAF_WGSL_EXTENSION_CLIP_DISTANCES = 1 << 1,
    SHEAF_WGSL_EXTENSION_DUAL_SOURCE_BLENDING = 1 << 2,
    SHEAF_WGSL_EXTENSION_SUBGROUPS = 1 << 3,
    SHEAF_WGSL_EXTENSION_SUBGROUP_SIZE_CONTROL = 1 << 4,
    SHEAF_WGSL_EXTENSION_PRIMITIVE_INDEX = 1 << 5,
    SHEAF_WGSL_EXTENSION_ALL = (1 << 6) - 1,
} sheaf_wgsl_extension;

typedef struct {
    WGPUStringView name; // stands before the position in messages; may be empty
    uint32_t extensions; // the sheaf_wgsl_extension bits that are allowed
} sheaf_wgsl_options;

// A run of the source, in bytes.
typedef struct {
    uint32_t offset, length;
} sheaf_wgsl_span;

// Both count from 1; the column counts bytes.
typedef struct {
    uint32_t line, column;
} sheaf_wgsl_position;

typedef struct {
    WGPUCompilationMessageType type;
    sheaf_wgsl_span span;
    sheaf_wgsl_position position; // zero when the message has no place in the source
    const char *message;          // one sentence or two, with no position
    const char *formatted;        // position, message, excerpt, caret and notes; under 4 KB
} sheaf_wgsl_diagnostic;

// Copies and checks `source`. Returns NULL only when memory runs out.
// NULL options allow every extension.
WGPU_EXPORT sheaf_wgsl_module *sheaf_wgsl_check(WGPUStringView source,
                                                const sheaf_wgsl_options *options);
WGPU_EXPORT void sheaf_wgsl_free(sheaf_wgsl_module *module);
WGPU_EXPORT const sheaf_wgsl_diagnostic *sheaf_wgsl_diagnostics(const sheaf_wgsl_module *module,
                                                                size_t *count);
WGPU_EXPORT sheaf_wgsl_position sheaf_wgsl_locate(const sheaf_wgsl_module *module,
                                                  sheaf_wgsl_span span);
// The language features that a `requires` directive may name.
WGPU_EXPORT const WGPUWGSLLanguageFeatureName *sheaf_wgsl_language_features(size_t *count);

// Reflection

typedef enum {
    SHEAF_WGSL_BOOL,
    SHEAF_WGSL_I32,
    SHEAF_WGSL_U32,
    SHEAF_WGSL_F32,
    SHEAF_WGSL_F16,
} sheaf_wgsl_scalar;

typedef enum {
    SHEAF_WGSL_TYPE_SCALAR,
    SHEAF_WGSL_TYPE_ATOMIC,
    SHEAF_WGSL_TYPE_VECTOR,
    SHEAF_WGSL_TYPE_MATRIX,
    SHEAF_WGSL_TYPE_ARRAY,
    SHEAF_WGSL_TYPE_STRUCT,
    SHEAF_WGSL_TYPE_HANDLE, // a texture or a sampler
} sheaf_wgsl_type_kind;

typedef struct sheaf_wgsl_type sheaf_wgsl_type;

typedef struct {
    const char *name;
    const sheaf_wgsl_type *type;
    uint32_t offset;
    uint32_t size; // the type's, unless @size says more
} sheaf_wgsl_member;

// One object stands for each distinct type, so types compare by address.
struct sheaf_wgsl_type {
    sheaf_wgsl_type_kind kind;
    const char *name;         // as WGSL spells it
    uint32_t size, alignment; // a runtime-sized array counts as one element
    sheaf_wgsl_scalar scalar; // of a scalar, atomic, vector or matrix
    // Components, columns, elements or members. Zero for a runtime-sized array.
    uint32_t count;
    uint32_t stride;                  // between components, columns or elements
    const sheaf_wgsl_type *element;   // the component, column or element
    const sheaf_wgsl_member *members; // of a struct
};

typedef struct {
    const char *name;
    sheaf_wgsl_span span; // of the name in its declaration
    uint32_t group, binding;
    const sheaf_wgsl_type *type;
    // The entry that the declaration alone calls for. `visibility` holds the stages of the entry
    // points that use it, a buffer has its minBindingSize, an f32 texture is UnfilterableFloat,
    // and a plain sampler is Filtering. No binding kind is set for an external texture.
    WGPUBindGroupLayoutEntry layout;
    bool is_external_texture;
} sheaf_wgsl_binding;

typedef struct {
    const char *name;
    sheaf_wgsl_span span;
    sheaf_wgsl_scalar scalar;
    bool has_id, has_default;
    uint16_t id;
} sheaf_wgsl_override;

// A texture and a sampler that meet in one call.
typedef struct {
    const sheaf_wgsl_binding *texture, *sampler;
} sheaf_wgsl_sampling;

typedef enum {
    SHEAF_WGSL_INTERPOLATE_PERSPECTIVE,
    SHEAF_WGSL_INTERPOLATE_LINEAR,
    SHEAF_WGSL_INTERPOLATE_FLAT,
} sheaf_wgsl_interpolation_type;

typedef enum {
    SHEAF_WGSL_SAMPLING_CENTER,
    SHEAF_WGSL_SAMPLING_CENTROID,
    SHEAF_WGSL_SAMPLING_SAMPLE,
    SHEAF_WGSL_SAMPLING_FIRST,
    SHEAF_WGSL_SAMPLING_EITHER,
} sheaf_wgsl_interpolation_sampling;

// A user-defined input or output of an entry point, with defaults filled in.
typedef struct {
    const char *name; // empty for a bare return value
    sheaf_wgsl_span span;
    uint32_t location;
    bool has_blend_src;
    uint32_t blend_src;
    sheaf_wgsl_scalar scalar;
    uint32_t component_count;
    sheaf_wgsl_interpolation_type interpolation_type;
    sheaf_wgsl_interpolation_sampling interpolation_sampling;
} sheaf_wgsl_location;

// Bit numbers in sheaf_wgsl_interface's `builtins`.
typedef enum {
    SHEAF_WGSL_BUILTIN_VERTEX_INDEX,
    SHEAF_WGSL_BUILTIN_INSTANCE_INDEX,
    SHEAF_WGSL_BUILTIN_CLIP_DISTANCES,
    SHEAF_WGSL_BUILTIN_POSITION,
    SHEAF_WGSL_BUILTIN_FRONT_FACING,
    SHEAF_WGSL_BUILTIN_FRAG_DEPTH,
    SHEAF_WGSL_BUILTIN_PRIMITIVE_INDEX,
    SHEAF_WGSL_BUILTIN_SAMPLE_INDEX,
    SHEAF_WGSL_BUILTIN_SAMPLE_MASK,
    SHEAF_WGSL_BUILTIN_LOCAL_INVOCATION_ID,
    SHEAF_WGSL_BUILTIN_LOCAL_INVOCATION_INDEX,
    SHEAF_WGSL_BUILTIN_GLOBAL_INVOCATION_ID,
    SHEAF_WGSL_BUILTIN_GLOBAL_INVOCATION_INDEX,
    SHEAF_WGSL_BUILTIN_WORKGROUP_ID,
    SHEAF_WGSL_BUILTIN_WORKGROUP_INDEX,
    SHEAF_WGSL_BUILTIN_NUM_WORKGROUPS,
    SHEAF_WGSL_BUILTIN_SUBGROUP_INVOCATION_ID,
    SHEAF_WGSL_BUILTIN_SUBGROUP_SIZE,
    SHEAF_WGSL_BUILTIN_SUBGROUP_ID,
    SHEAF_WGSL_BUILTIN_NUM_SUBGROUPS,
} sheaf_wgsl_builtin;

typedef struct {
    const sheaf_wgsl_location *locations;
    size_t location_count;
    uint32_t builtins;
} sheaf_wgsl_interface;

// Its lists hold what the entry point statically uses.
typedef struct {
    const char *name;
    sheaf_wgsl_span span;
    WGPUShaderStage stage;
    const sheaf_wgsl_binding *const *bindings;
    size_t binding_count;
    const sheaf_wgsl_sampling *samplings;
    size_t sampling_count;
    const sheaf_wgsl_override *const *overrides;
    size_t override_count;
    sheaf_wgsl_interface inputs, outputs;
    uint32_t clip_distance_count;
    const sheaf_wgsl_type *immediate; // of its var<immediate>, or NULL
} sheaf_wgsl_entry_point;

// Each list is in source order.
typedef struct {
    const sheaf_wgsl_binding *bindings;
    size_t binding_count;
    const sheaf_wgsl_override *overrides;
    size_t override_count;
    const sheaf_wgsl_entry_point *entry_points;
    size_t entry_point_count;
} sheaf_wgsl_reflection;

// NULL when the module has an error.
WGPU_EXPORT const sheaf_wgsl_reflection *sheaf_wgsl_reflect(const sheaf_wgsl_module *module);

// SPIR-V for Vulkan 1.3

// Push constants: immediate data from byte 0, then the viewport's depth range as two floats.
enum { SHEAF_SPIRV_IMMEDIATE_SIZE = 64, SHEAF_SPIRV_DEPTH_RANGE_OFFSET = 64 };

// Zero is right for everything but `entry_point`.
typedef struct {
    const sheaf_wgsl_entry_point *entry_point;
    // Values of overrides, keyed and converted as the WebGPU specification says.
    const WGPUConstantEntry *constants;
    size_t constant_count;
    // The Vulkan binding number for each of the entry point's `bindings`. NULL keeps WGSL's.
    const uint32_t *binding_numbers;
    bool writes_point_size; // for pipelines that draw points
    bool clamps_frag_depth; // to the depth range in the push constants
    // What the device guarantees, so that the shader need not.
    bool has_robust_buffer_access2, has_robust_image_access2;
    bool has_storage_input_output16;
    bool has_float_sign_fault; // the driver misoptimises f32 negation and abs
    // FragCoord's z, or its w, stays at the pixel centre under sample shading.
    bool has_centred_frag_coord_z, has_centred_frag_coord_w;
} sheaf_spirv_options;

typedef enum {
    SHEAF_SPIRV_SUCCESS,
    SHEAF_SPIRV_PIPELINE_ERROR, // WGSL's pipeline-creation error, or a bad constant
    SHEAF_SPIRV_OVER_LIMIT,     // valid, but more than a driver can be trusted with
    SHEAF_SPIRV_OUT_OF_MEMORY,
} sheaf_spirv_status;

typedef struct {
    sheaf_spirv_status status;
    char *error; // NULL on success, and when memory ran out
    uint32_t *words;
    size_t word_count;
    // Of a compute entry point, with overrides applied.
    uint32_t workgroup_size[3];
    uint32_t subgroup_size;          // zero without @subgroup_size
    uint64_t workgroup_storage_size; // as maxComputeWorkgroupStorageSize counts it
} sheaf_spirv;

// Free the result with sheaf_spirv_free, whatever its status.
WGPU_EXPORT sheaf_spirv sheaf_wgsl_compile(const sheaf_wgsl_module *module,
                                           const sheaf_spirv_options *options);
WGPU_EXPORT void sheaf_spirv_free(sheaf_spirv *spirv);

#ifdef __cplusplus
}
#endif

#endif
