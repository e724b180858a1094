// Writes the C end of the command stream: it rebuilds webgpu.h's structs and makes the calls.
import { api, snakeCase } from '../api/api.js';
import {
  capitalized,
  commandName,
  commands,
  dictionaries,
  hasPresenceWord,
  indent,
  limits,
  objects,
  sentMembers,
  unions,
} from './idl.js';

/** @import { Dictionary, Field, Method, Type } from './idl.js' */

/** The C type and reading function of each primitive. @type {Record<string, [string, string]>} */
const PRIMITIVES = {
  u32: ['uint32_t', 'read_u32'],
  wrappedU32: ['uint32_t', 'read_u32'],
  clampedU16: ['uint16_t', '(uint16_t)read_u32'],
  i32: ['int32_t', '(int32_t)read_u32'],
  u64: ['uint64_t', 'read_u64'],
  f32: ['float', 'read_f32'],
  f64: ['double', 'read_f64'],
  boolean: ['WGPUBool', 'read_u32'],
  string: ['WGPUStringView', 'read_string'],
  swizzle: ['WGPUTextureComponentSwizzle', 'read_swizzle'],
  bytes: ['Bytes', 'read_bytes'],
  request: ['uint32_t', 'read_request'],
};

/** @param {string[]} lines */
const block = (lines) => indent(lines, '    ');
/** @param {string} name */
const typeConstant = (name) => `OBJECT_${snakeCase(name).toUpperCase()}`;
/** @param {string} name */
const structOf = (name) => dictionaries.get(name)?.marks.struct ?? name;
/** @param {string} struct */
const initializer = (struct) =>
  `WGPU_${snakeCase(struct)
    .replace(/(?<=[a-z])3d$/, '_3d')
    .toUpperCase()}_INIT`;

/** @param {Type} type @returns {string} */
function cType(type) {
  if (type.kind === 'primitive') return PRIMITIVES[type.name][0];
  return `WGPU${type.kind === 'union' ? unions.get(type.name)?.[0].name : structOf(type.name)}`;
}

/** An expression that reads one value that is no sequence. @param {Type} type */
function read(type) {
  const { name } = type;
  if (type.kind === 'primitive') return `${PRIMITIVES[name][1]}(reader)`;
  if (type.kind === 'enum') return `(WGPU${name})read_u32(reader)`;
  if (type.kind === 'interface') return `read_object(reader, ${typeConstant(name)})`;
  const call = `read_${snakeCase(name)}(reader)`;
  return type.kind === 'dictionary' && type.nullable
    ? `read_u32(reader) ? ${call} : ${initializer(structOf(name))}`
    : call;
}

/** Declares `name` and `name`_count. @param {Type} type @param {string} name */
function readArray(type, name) {
  const element =
    type.kind === 'record'
      ? { ...type, kind: /** @type {const} */ ('dictionary'), name: 'ConstantEntry' }
      : type.element;
  return [
    `size_t ${name}_count = read_count(reader);`,
    `${cType(element)} *${name} = reader_allocate(reader, ${name}_count * sizeof(${cType(element)}));`,
    `for (size_t i = 0; i < ${name}_count; i++) ${name}[i] = ${read(element)};`,
  ];
}

/** @param {Dictionary} dictionary @param {Field} member @returns {string[]} */
function readMember(dictionary, member) {
  const { type, marks, path } = member;
  const local = snakeCase(member.name);
  let lines = [`value.${path} = ${read(type.element)};`];
  if (marks.native) {
    lines = [`read_${snakeCase(dictionary.name)}_${local}(reader, &value);`];
  } else if (type.element !== type) {
    const struct = api.structs.find((each) => each.name === structOf(dictionary.name));
    const count = struct?.members.find((each) => each.name === path)?.type.count;
    lines = [
      ...readArray(type, local),
      `value.${count} = ${local}_count;`,
      `value.${path} = ${local};`,
    ];
  } else if (marks.chain) {
    const [struct, field] = marks.chain.split('.');
    lines = [
      `WGPU${struct} *link = reader_allocate(reader, sizeof *link);`,
      `*link = ${initializer(struct)};`,
      ...(field ? [`link->${field} = ${read(type)};`] : []),
      'value.nextInChain = &link->chain;',
    ];
  } else if (type.pointer) {
    lines = [
      `${cType(type)} *${local} = reader_allocate(reader, sizeof *${local});`,
      `*${local} = ${read(type)};`,
      `value.${path} = ${local};`,
    ];
  }
  return hasPresenceWord(member) ? ['if (read_u32(reader)) {', ...block(lines), '}'] : lines;
}

/** @param {Dictionary} dictionary */
function dictionaryReader(dictionary) {
  const struct = structOf(dictionary.name);
  return [
    `static WGPU${struct} read_${snakeCase(dictionary.name)}(Reader *reader) {`,
    ...block([
      `WGPU${struct} value = ${initializer(struct)};`,
      ...sentMembers(dictionary).flatMap((member) => readMember(dictionary, member)),
      'return value;',
    ]),
    '}',
    '',
  ];
}

/** The C arguments that a parameter becomes. @param {Field} parameter */
function passing({ name, type }) {
  const local = snakeCase(name);
  if (type.kind === 'sequence') return `${local}_count, ${local}`;
  if (type.name === 'bytes') return `${local}.data, ${local}.size`;
  return type.kind === 'dictionary' ? `&${local}` : local;
}

/** @param {Method} command */
const nativeName = (command) => `run_${snakeCase(commandName(command))}`;

/** @param {Method} command @param {string} object @param {string} self */
function call(command, object, self) {
  const values = [self, ...command.parameters.map(passing)];
  if (command.marks.native) {
    return `${nativeName(command)}(${['reader', ...values, ...(command.result ? ['result'] : [])].join(', ')});`;
  }
  const made = `wgpu${object}${capitalized(command.name)}(${values.join(', ')})`;
  return command.result
    ? `objects_store(reader->objects, result, ${typeConstant(command.result)}, ${made});`
    : `${made};`;
}

/** @param {Method} command */
function commandRunner(command) {
  const { owner } = command;
  const includers = objects.filter((each) => each.mixins.includes(owner));
  const calls = includers.map(
    ({ name }) => `case ${typeConstant(name)}: ${call(command, name, 'self->object')} break;`,
  );
  return [
    `static void command_${snakeCase(commandName(command))}(Reader *reader) {`,
    ...block([
      includers.length
        ? 'const Slot *self = read_slot(reader);'
        : `WGPU${owner} self = read_object(reader, ${typeConstant(owner)});`,
      ...command.parameters.flatMap(({ name, type }) =>
        type.kind === 'sequence'
          ? readArray(type, snakeCase(name))
          : `${cType(type)} ${snakeCase(name)} = ${read(type)};`,
      ),
      ...(command.result ? ['uint32_t result = read_u32(reader);'] : []),
      'if (reader->lacks_object) return;',
      ...(includers.length
        ? ['switch (self->type) {', ...calls, 'default: break;', '}']
        : [call(command, owner, 'self')]),
    ]),
    '}',
    '',
  ];
}

/** @param {string} banner */
export function readersSource(banner) {
  const limitRows = Object.entries(limits).flatMap(([struct, names]) =>
    names.map((name) => `LIMIT(${struct === 'Limits' ? 'core' : 'compatibility'}, ${name}),`),
  );
  return [
    banner,
    '#include "commands.h"',
    '#include "../reader.h"',
    '#include "../limit_table.h"',
    '',
    ...[...dictionaries.values()]
      .filter((each) => !each.marks.unsent && !each.marks.native)
      .flatMap(dictionaryReader),
    ...commands.flatMap(commandRunner),
    'void (*const command_runners[COMMAND_COUNT])(Reader *reader) = {',
    ...block(commands.map((command) => `command_${snakeCase(commandName(command))},`)),
    '};',
    '',
    'void object_release(ObjectType type, void *object) {',
    '    switch (type) {',
    ...block(
      objects.map(({ name }) => `case ${typeConstant(name)}: wgpu${name}Release(object); break;`),
    ),
    '    case OBJECT_NONE: break;',
    '    }',
    '}',
    '',
    'const Limit limit_table[LIMIT_COUNT] = {',
    ...block(limitRows),
    '};',
    '',
  ].join('\n');
}

/** @param {string} banner @param {number} protocol */
export function readersHeader(banner, protocol) {
  const prototypes = commands
    .filter((command) => command.marks.native)
    .map((command) => {
      const parameters = command.parameters.map(
        ({ name, type }) =>
          `${cType(type)} ${type.kind === 'dictionary' ? '*' : ''}${snakeCase(name)}`,
      );
      const all = [
        'Reader *reader',
        `WGPU${command.owner} ${snakeCase(command.owner)}`,
        ...parameters,
      ];
      return `void ${nativeName(command)}(${[...all, ...(command.result ? ['uint32_t result'] : [])].join(', ')});`;
    });
  return [
    banner,
    '#pragma once',
    '',
    '#include <webgpu/webgpu.h>',
    '',
    'enum {',
    `    PROTOCOL = ${protocol},`,
    `    COMMAND_COUNT = ${commands.length},`,
    `    LIMIT_COUNT = ${Object.values(limits).flat().length},`,
    '};',
    '',
    'typedef enum {',
    ...block(['OBJECT_NONE,', ...objects.map(({ name }) => `${typeConstant(name)},`)]),
    '} ObjectType;',
    '',
    'typedef struct Reader Reader;',
    '',
    'extern void (*const command_runners[COMMAND_COUNT])(Reader *reader);',
    'void object_release(ObjectType type, void *object);',
    '',
    '// Written by hand.',
    ...prototypes,
    '',
  ].join('\n');
}
