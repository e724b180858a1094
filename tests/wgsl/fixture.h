// What the tests of the WGSL front end share.
#pragma once

#include "base/text.h"

#include <setjmp.h>
#include <sheaf/wgsl.h>
#include <string.h>

#include <cmocka.h>

// With every extension allowed.
sheaf_wgsl_module *check(const char *source);
// The error if there is one, or else the last warning, or NULL.
const sheaf_wgsl_diagnostic *last_diagnostic(const sheaf_wgsl_module *module);
// Fails the test, with the module's error, unless it is valid.
const sheaf_wgsl_reflection *reflect(const sheaf_wgsl_module *module);
Text file_read(const char *path);
