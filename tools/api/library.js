// Writes the text of the library's generated sources: enum names, and wgpuGetProcAddress.
import { api, snakeCase } from './api.js';

/** @typedef {import('./api.js').Enumeration} Enumeration */

/** @param {string} name */
const nameFunction = (name) => `const char *${snakeCase(name)}_name(WGPU${name} value)`;

/** @param {string} name */
const describeFunction = (name) =>
  `void ${snakeCase(name)}_describe(Text *text, WGPU${name} flags)`;

/** A C string that holds each spelling, ended by a NUL. @param {string[]} spellings */
function packed(spellings) {
  const lines = [''];
  for (const piece of spellings.map((spelling) => `"${spelling}\\0"`)) {
    if (lines[lines.length - 1].length + piece.length > 90) lines.push('');
    lines[lines.length - 1] += ` ${piece}`;
  }
  return lines.map((line) => `\n       ${line}`).join('');
}

/** @param {Enumeration} enumeration */
function enumDeclarations({ name, values }) {
  const [first, last] = [values[0], values[values.length - 1]];
  const index = first.value ? `(uint32_t)value - ${first.value}` : '(uint32_t)value';
  return `${nameFunction(name)};
static inline bool ${snakeCase(name)}_is_known(WGPU${name} value) {
    return ${index} <= ${last.value - first.value};
}
`;
}

/** @param {string} banner */
export function enumNamesHeader(banner) {
  return `// How messages spell enums and flags: as JavaScript does.
${banner}
//
// Every *_name returns static text, "(invalid)" for a value that the header lacks.
// Every *_is_known accepts all that the header has, Undefined and BindingNotUsed included.
// Every *_describe appends text such as "COPY_DST | UNIFORM", or "0" for no flags.
#pragma once

#include "base/text.h"

#include <webgpu/webgpu.h>

${api.flags.map(({ name }) => `${describeFunction(name)};\n`).join('')}
${api.enums.map(enumDeclarations).join('\n')}`;
}

/** @param {Enumeration} enumeration */
function enumNames({ name, values }) {
  const index = values[0].value ? `(uint32_t)value - ${values[0].value}` : '(uint32_t)value';
  return `${nameFunction(name)} {
    return names_find(${index},${packed(values.map(({ spelling }) => spelling))});
}
`;
}

/** @param {Enumeration} flags */
function flagNames({ name, values }) {
  const bits = values.filter(({ value }) => value && !(value & (value - 1)));
  return `${describeFunction(name)} {
    flags_describe(text, flags,${packed(bits.map(({ spelling }) => spelling))});
}
`;
}

/** @param {string} banner */
export function enumNamesSource(banner) {
  return `${banner}
// Each list of names is one string, so the tables need no relocations. An empty name ends it.
#include "core/enum_names.h"

#include <inttypes.h>
#include <string.h>

static const char *names_find(uint32_t index, const char *names) {
    for (; *names; names += strlen(names) + 1)
        if (index-- == 0) return names;
    return "(invalid)";
}

static void flags_describe(Text *text, WGPUFlags flags, const char *names) {
    if (!flags) text_append_string(text, "0");
    for (WGPUFlags bit = 1; *names; bit <<= 1, names += strlen(names) + 1) {
        if (!(flags & bit)) continue;
        flags &= ~bit;
        text_format(text, "%s%s", names, flags ? " | " : "");
    }
    if (flags) text_format(text, "0x%" PRIx64, flags);
}

${[...api.flags.map(flagNames), ...api.enums.map(enumNames)].join('\n')}`;
}

/** @param {string} banner */
export function proceduresSource(banner) {
  return `// wgpuGetProcAddress.
${banner}
#include "base/common.h"

#include <string.h>
#include <webgpu/webgpu.h>

static const struct {
    const char *name;
    WGPUProc address;
} procedures[] = {
${api.functions.map(({ name }) => `    {"wgpu${name}", (WGPUProc)wgpu${name}},`).join('\n')}
};

WGPUProc wgpuGetProcAddress(WGPUStringView procName) {
    if (!procName.data) return NULL;
    size_t length = procName.length == WGPU_STRLEN ? strlen(procName.data) : procName.length;
    for (size_t i = 0; i < COUNT_OF(procedures); i++)
        if (strlen(procedures[i].name) == length && !memcmp(procedures[i].name, procName.data, length))
            return procedures[i].address;
    return NULL;
}
`;
}
