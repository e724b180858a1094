// The little of Unicode that WGSL needs: decoding, identifier characters and line breaks.
#pragma once

#include "base/common.h"

// The length of the sequence at `text`, which ends in a NUL, or zero when it is not UTF-8.
uint32_t unicode_decode(const char *text, uint32_t *code_point);
bool unicode_is_xid_start(uint32_t code_point);
bool unicode_is_xid_continue(uint32_t code_point);
// The length of the line break at `text`, or zero.
uint32_t unicode_line_break(const char *text);
// The columns that a terminal gives it.
uint32_t unicode_width(uint32_t code_point);
