// Writes the text of include/webgpu/webgpu.h.
import { readFileSync } from 'node:fs';
import { api, cType, snakeCase } from './api.js';

/** @typedef {import('./api.js').Field} Field */

const PROLOGUE = `#ifndef WEBGPU_H_
#define WEBGPU_H_

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#if !defined(WGPU_SHARED_LIBRARY)
#define WGPU_EXPORT
#elif defined(_WIN32) && defined(WGPU_IMPLEMENTATION)
#define WGPU_EXPORT __declspec(dllexport)
#elif defined(_WIN32)
#define WGPU_EXPORT __declspec(dllimport)
#else
#define WGPU_EXPORT __attribute__((visibility("default")))
#endif

// Binding generators may define these to annotate the declarations.
${['OBJECT_ATTRIBUTE', 'ENUM_ATTRIBUTE', 'STRUCTURE_ATTRIBUTE', 'FUNCTION_ATTRIBUTE', 'NULLABLE']
  .map((name) => `#ifndef WGPU_${name}\n#define WGPU_${name}\n#endif`)
  .join('\n')}

#ifdef __cplusplus
#define WGPU_MAKE_(Type, ...) (Type{__VA_ARGS__})
#define WGPU_ZERO_ENUM_(Type) static_cast<Type>(0)
#define WGPU_ZERO_STRUCT_ {}
#else
#define WGPU_MAKE_(Type, ...) ((Type){__VA_ARGS__})
#define WGPU_ZERO_ENUM_(Type) (Type)0
#define WGPU_ZERO_STRUCT_ {0}
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t WGPUFlags;
typedef uint32_t WGPUBool;
typedef void (*WGPUProc)(void) WGPU_FUNCTION_ATTRIBUTE;

#define WGPU_TRUE (UINT32_C(1))
#define WGPU_FALSE (UINT32_C(0))`;

const CHAINED_STRUCT = `struct WGPUChainedStruct {
    WGPUChainedStruct *next;
    WGPUSType sType;
} WGPU_STRUCTURE_ATTRIBUTE;`;

const EPILOGUE = `#ifdef __cplusplus
}
#endif

#endif
`;

/** @param {number} value @param {number} digits */
const hexadecimal = (value, digits) =>
  `0x${value.toString(16).toUpperCase().padStart(digits, '0')}`;

/** @param {string} struct */
function initializerName(struct) {
  const words = snakeCase(struct.replace('WebXR', 'Webxr')).replace(/3d$/, '_3d');
  return `WGPU_${words.toUpperCase()}_INIT`;
}

/** @param {Field} field */
const declaration = ({ name, type }) =>
  `${type.nullable ? 'WGPU_NULLABLE ' : ''}${cType(type)}${name}`;

/** @param {import('./api.js').Procedure} procedure @param {string} name */
function signature({ parameters, result }, name) {
  const returned = result ? declaration({ name, type: result }) : `void ${name}`;
  return `${returned}(${parameters.map(declaration).join(', ')}) WGPU_FUNCTION_ATTRIBUTE;`;
}

/** @param {Field} member */
function initialValue({ type, default: given }) {
  if (api.constants.some(({ name }) => name === given)) return `WGPU_${given}`;
  if (type.pointer) return 'NULL';
  switch (type.kind) {
    case 'primitive':
      return given ?? '0';
    case 'struct':
      return given ? 'WGPU_ZERO_STRUCT_' : initializerName(type.name);
    case 'flags':
      return `WGPU${type.name}_${given ?? 'None'}`;
    case 'enum': {
      const { values } = api.enums.filter(({ name }) => name === type.name)[0];
      const value = values.find(({ name }) => name === (given ?? 'Undefined'));
      return value ? `WGPU${type.name}_${value.name}` : `WGPU_ZERO_ENUM_(WGPU${type.name})`;
    }
    default:
      return 'NULL';
  }
}

/** @param {import('./api.js').Enumeration} enumeration */
function enumDefinition({ name, values }) {
  return [
    `typedef enum WGPU${name} {`,
    ...values.map((entry) => `    WGPU${name}_${entry.name} = ${hexadecimal(entry.value, 8)},`),
    `    WGPU${name}_Force32 = 0x7FFFFFFF`,
    `} WGPU${name} WGPU_ENUM_ATTRIBUTE;`,
  ].join('\n');
}

/** @param {import('./api.js').Enumeration} flags */
function flagsDefinition({ name, values }) {
  return [
    `typedef WGPUFlags WGPU${name};`,
    ...values.map(
      (bit) => `static const WGPU${name} WGPU${name}_${bit.name} = ${hexadecimal(bit.value, 4)};`,
    ),
  ].join('\n');
}

/** @param {import('./api.js').Struct} struct */
function structDefinition({ name, members, extensible, extends: bases }) {
  const rows = members.map((member) => [declaration(member), initialValue(member)]);
  if (extensible) rows.unshift(['WGPUChainedStruct *nextInChain', 'NULL']);
  if (bases) rows.unshift(['WGPUChainedStruct chain', `{NULL, WGPUSType_${name}}`]);
  return [
    ...(bases ? [`// Chains to ${bases.map((base) => `WGPU${base}`).join(' or ')}.`] : []),
    `struct WGPU${name} {`,
    ...rows.map(([member]) => `    ${member};`),
    `} WGPU_STRUCTURE_ATTRIBUTE;`,
    `#define ${initializerName(name)} WGPU_MAKE_(WGPU${name}, \\`,
    `${rows.map(([member, value]) => `    /* ${member.split(/[ *]/).at(-1)} */ ${value}`).join(', \\\n')})`,
  ].join('\n');
}

/** @param {string} banner */
export function header(banner) {
  const notice = readFileSync(new URL('LICENSE', import.meta.url), 'utf8').trimEnd();
  /** @template T @param {T[]} items @param {(item: T) => string} line */
  const lines = (items, line) => items.map(line).join('\n');
  return [
    `// The standard WebGPU C API, for C99 and C++11.\n${banner}\n//
// Its names, values and layouts are those of webgpu-native/webgpu-headers:\n//
${notice.replace(/^/gm, '// ').replace(/ $/gm, '')}`,
    `${PROLOGUE}\n${lines(api.constants, ({ name, value }) => `#define WGPU_${name} (${value})`)}`,
    lines(
      api.objects,
      (name) => `typedef struct WGPU${name}Impl *WGPU${name} WGPU_OBJECT_ATTRIBUTE;`,
    ),
    lines(
      [{ name: 'ChainedStruct' }, ...api.structs],
      ({ name }) => `typedef struct WGPU${name} WGPU${name};`,
    ),
    ...api.enums.map(enumDefinition),
    ...api.flags.map(flagsDefinition),
    lines(api.callbacks, (callback) => `typedef ${signature(callback, `(*WGPU${callback.name})`)}`),
    CHAINED_STRUCT,
    ...api.structs.map(structDefinition),
    `#ifndef WGPU_SKIP_PROCS
${lines(api.functions, (procedure) => `typedef ${signature(procedure, `(*WGPUProc${procedure.name})`)}`)}
#endif`,
    `#ifndef WGPU_SKIP_DECLARATIONS
${lines(api.functions, (procedure) => `WGPU_EXPORT ${signature(procedure, `wgpu${procedure.name}`)}`)}
#endif`,
    EPILOGUE,
  ].join('\n\n');
}
