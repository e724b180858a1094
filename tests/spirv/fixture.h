// What the tests of the SPIR-V back end share: compiling, validating and searching a module.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sheaf/wgsl.h>
#include <spirv/unified1/spirv.h>

enum { ANY_WORD = -1 };

// Fails the test unless `source` is valid WGSL.
sheaf_wgsl_module *source_check(const char *source);
// Compiles the first entry point, whatever `options` names.
sheaf_spirv source_compile(const char *source, sheaf_spirv_options options);
// Fails the test unless compilation succeeded and spirv-val accepts the result.
void assert_valid(const sheaf_spirv *spirv);
// How many `op` instructions have `word` as their operand number `index`, counting from 1.
size_t spirv_count(const sheaf_spirv *spirv, SpvOp op, uint32_t index, int64_t word);
