// Very long and very deep shaders compile on a 512 KB stack, or are refused with a short error.
#include "base/text.h"
#include "fixture.h"

#include <pthread.h>
#include <string.h>

// A shader in the making. Its `main` keeps a u32 in `x`.
typedef struct {
    Text declarations, body;
    sheaf_wgsl_module *module;
    sheaf_spirv spirv;
} Shader;

static void text_repeat(Text *text, const char *string, uint32_t count) {
    while (count--) text_append_string(text, string);
}

static void *shader_compile_here(void *argument) {
    Shader *shader = argument;
    const sheaf_wgsl_reflection *reflection = sheaf_wgsl_reflect(shader->module);
    shader->spirv = sheaf_wgsl_compile(
        shader->module, &(sheaf_spirv_options){.entry_point = reflection->entry_points});
    return NULL;
}

static void shader_compile(Shader *shader) {
    text_format(&shader->declarations,
                "@group(0) @binding(0) var<storage, read_write> io: array<u32>;"
                "@compute @workgroup_size(1) fn main() { var x = io[0]; %s io[1] = x; }",
                text_string(&shader->body));
    shader->module = source_check(text_string(&shader->declarations));
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 512 << 10);
    assert_int_equal(pthread_create(&thread, &attributes, shader_compile_here, shader), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    sheaf_wgsl_free(shader->module);
    text_finish(&shader->declarations);
    text_finish(&shader->body);
}

// The validator is far slower than the compiler, so the largest are only counted.
static void assert_compiles(Shader *shader, SpvOp op, size_t count, bool is_validated) {
    shader_compile(shader);
    assert_int_equal(shader->spirv.status, SHEAF_SPIRV_SUCCESS);
    assert_int_equal(spirv_count(&shader->spirv, op, 0, ANY_WORD), count);
    if (is_validated) assert_valid(&shader->spirv);
    sheaf_spirv_free(&shader->spirv);
}

static void assert_refused(Shader *shader, const char *reason) {
    shader_compile(shader);
    assert_int_equal(shader->spirv.status, SHEAF_SPIRV_OVER_LIMIT);
    assert_non_null(strstr(shader->spirv.error, "'main'"));
    assert_non_null(strstr(shader->spirv.error, reason));
    sheaf_spirv_free(&shader->spirv);
}

static void long_lists_compile(void **state) {
    (void)state;
    Shader statements = {0}, sum = {0}, arms = {0};
    text_repeat(&statements.body, "x = (x * 33) ^ 5;", 100000);
    assert_compiles(&statements, SpvOpIMul, 100000, false);
    text_append_string(&sum.body, "x = x");
    text_repeat(&sum.body, " + x", 100000);
    text_append_string(&sum.body, ";");
    assert_compiles(&sum, SpvOpIAdd, 100000, false);
    text_repeat(&arms.body, "if x == 1 { x *= 3; } else ", 10000);
    text_append_string(&arms.body, "{}");
    assert_compiles(&arms, SpvOpIMul, 10000, false);
}

static void deep_nesting_compiles(void **state) {
    (void)state;
    enum { DEPTH = 120 };
    Shader shader = {0};
    text_repeat(&shader.body, "if x == 0 {} else if x == 1 {} else if x == 2 {", DEPTH);
    text_append_string(&shader.body, "x = ");
    text_repeat(&shader.body, "reverseBits(x * ", DEPTH);
    text_append_string(&shader.body, "x");
    text_repeat(&shader.body, ")", DEPTH);
    text_append_string(&shader.body, ";");
    text_repeat(&shader.body, "}", DEPTH);
    assert_compiles(&shader, SpvOpBitReverse, DEPTH, true);
}

// Each function calls the one before it `calls` times.
static Shader shader_with_call_chain(uint32_t depth, uint32_t calls) {
    Shader shader = {0};
    text_append_string(&shader.declarations, "fn f0(x: u32) -> u32 { return x; }");
    for (uint32_t i = 1; i <= depth; i++) {
        text_format(&shader.declarations, "fn f%u(x: u32) -> u32 { return 1", i);
        for (uint32_t j = 0; j < calls; j++) text_format(&shader.declarations, " + f%u(x)", i - 1);
        text_append_string(&shader.declarations, "; }");
    }
    text_format(&shader.body, "x = f%u(x);", depth);
    return shader;
}

static void calls_count_as_if_inlined(void **state) {
    (void)state;
    Shader chain = shader_with_call_chain(5000, 1), small_tree = shader_with_call_chain(10, 2);
    assert_compiles(&chain, SpvOpIAdd, 5000, true);
    assert_compiles(&small_tree, SpvOpFunctionCall, 22, true);
    for (uint32_t depth = 20; depth <= 80; depth *= 2) {
        Shader tree = shader_with_call_chain(depth, 2);
        assert_refused(&tree, "inline every call");
    }
}

// Calls that the emitter cannot inline would cost a driver the square of the chain's length.
static void long_chains_of_early_returns_are_refused(void **state) {
    (void)state;
    enum { DEPTH = 5000 };
    Shader shader = {0};
    for (uint32_t i = 0; i < DEPTH; i++)
        text_format(&shader.declarations, "fn f%u(x: u32) { if x > 0 { return; } f%u(x); }", i,
                    i + 1);
    text_format(&shader.declarations, "fn f%u(x: u32) {}", DEPTH);
    text_append_string(&shader.body, "f0(x);");
    assert_refused(&shader, "inline every call");
}

// Each level doubles the shapes of the pointer, and so the functions to emit.
static void pointer_shapes_are_bounded(void **state) {
    (void)state;
    enum { DEPTH = 60 };
    Shader shader = {0};
    Text *text = &shader.declarations;
    text_append_string(text, "var<private> a: u32; var<private> b: u32;");
    for (uint32_t level = 0; level <= DEPTH; level++) {
        text_format(text, "fn f%u(", level);
        for (uint32_t i = 0; i < level; i++) text_format(text, "p%u: ptr<private, u32>,", i);
        text_append_string(text, ") {");
        for (uint32_t call = 0; call < 2 && level < DEPTH; call++) {
            text_format(text, "f%u(", level + 1);
            for (uint32_t i = 0; i < level; i++) text_format(text, "p%u,", i);
            text_append_string(text, call ? "&a);" : "&b);");
        }
        text_append_string(text, "}");
    }
    text_append_string(&shader.body, "f0();");
    assert_refused(&shader, "too large");
}

static void large_values_count_by_their_size(void **state) {
    (void)state;
    static const char *const bodies[] = {
        "near[x] = 1;",
        "var local: Large; x = local[x];",
        "let copy = far; x = copy[x];",
        "x = Large()[x];",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        Shader shader = {0};
        text_append_string(&shader.declarations,
                           "alias Large = array<u32, 2000000>; var<private> near: Large;"
                           "@group(0) @binding(1) var<storage> far: Large;");
        text_append_string(&shader.body, bodies[i]);
        assert_refused(&shader, "large arrays in buffers");
    }
}

static void pointer_indices_count_as_arguments(void **state) {
    (void)state;
    Shader shader = {0};
    text_append_string(&shader.declarations, "fn f(");
    for (uint32_t i = 0; i < 128; i++)
        text_format(&shader.declarations, "p%u: ptr<function, u32>,", i);
    text_append_string(&shader.declarations, ") {}");
    text_append_string(&shader.body, "var a: array<u32, 2>; f(");
    text_repeat(&shader.body, "&a[x],", 128);
    text_append_string(&shader.body, ");");
    assert_refused(&shader, "more than 255 arguments");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_lists_compile),
        cmocka_unit_test(deep_nesting_compiles),
        cmocka_unit_test(calls_count_as_if_inlined),
        cmocka_unit_test(long_chains_of_early_returns_are_refused),
        cmocka_unit_test(pointer_shapes_are_bounded),
        cmocka_unit_test(large_values_count_by_their_size),
        cmocka_unit_test(pointer_indices_count_as_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
