// Writes the names that the `sheaf` tool prints. It sees only the public headers, which have none.
import { api, snakeCase } from './api.js';

const ENUMS = [
  'AdapterType',
  'BufferBindingType',
  'FeatureName',
  'SamplerBindingType',
  'StorageTextureAccess',
  'TextureFormat',
  'TextureSampleType',
  'TextureViewDimension',
  'WGSLLanguageFeatureName',
];

/** @param {import('./api.js').Enumeration} enumeration */
function nameFunction({ name, values }) {
  const cases = values.map((value) => {
    const constant = `WGPU${name}_${value.name}`;
    return `    case ${constant}: return (EnumName){"${constant}", "${value.spelling}"};\n`;
  });
  return `
static inline EnumName ${snakeCase(name)}_name(WGPU${name} value) {
    switch (value) {
${cases.join('')}    default: return (EnumName){"0", "unknown"};
    }
}
`;
}

/** @param {import('./api.js').Field} field */
const limit = ({ name, type }) =>
  `    {"${name}", offsetof(WGPULimits, ${name}), ${type.name === 'u64'}},\n`;

/** @param {string} banner */
export function toolNamesHeader(banner) {
  const enums = api.enums.filter(({ name }) => ENUMS.includes(name));
  const limits = api.structs.filter(({ name }) => name === 'Limits')[0].members;
  return `// The names of enum values and of limits.
${banner}
#pragma once

#include <stdbool.h>
#include <webgpu/webgpu.h>

typedef struct {
    const char *constant; // in C
    const char *spelling; // in JavaScript
} EnumName;
${enums.map(nameFunction).join('')}
typedef struct {
    const char *name;
    size_t offset;
    bool is_64_bit;
} Limit;

// A NULL name ends the list.
static const Limit LIMITS[] = {
${limits.map(limit).join('')}    {0},
};
`;
}
