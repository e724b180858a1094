// Writes the JavaScript end of the command stream, and the enumerations and flags.
import { api } from '../api/api.js';
import {
  capitalized,
  commandName,
  commands,
  dictionaries,
  enums,
  hasPresenceWord,
  indent,
  sentMembers,
  unions,
} from './idl.js';

/** @import { Marks, Type } from './idl.js' */

/**
 * The function of stream.cjs that writes a primitive, where it has another name.
 * @type {Record<string, string>}
 */
const WRITERS = {
  i32: 'u32',
  clampedU16: 'u32',
  wrappedU32: 'u32',
  request: 'u32',
  swizzle: 'string',
};

/** @param {{type: Type, marks?: Marks}} field @param {string} value @returns {string[]} */
function write(field, value) {
  const { type } = field;
  const { name } = type;
  if (hasPresenceWord(field)) {
    const present = `${value} !== ${type.nullable ? 'null' : 'undefined'}`;
    const lines = write({ type: { ...type, optional: false, nullable: false } }, value);
    return [`stream.boolean(${present});`, `if (${present}) ${lines.join(' ')}`];
  }
  const absent =
    type.optional || type.nullable
      ? `${value} === ${type.nullable ? 'null' : 'undefined'} ? 0 : `
      : '';
  switch (type.kind) {
    case 'primitive':
      return [
        `stream.${type.optional ? `optional${capitalized(name)}` : (WRITERS[name] ?? name)}(${value});`,
      ];
    case 'enum':
      return [`stream.u32(${absent}enums.${name}.code(${value}));`];
    case 'interface':
      return [`stream.u32(${absent}${value}.id);`];
    case 'dictionary':
      return [`write${name}(${value});`];
    case 'union': {
      const last = /** @type {Type} */ (unions.get(name)?.at(-1));
      if (last.kind === 'interface') return write({ type: { ...type, kind: 'interface' } }, value);
      // An id of zero stands for the member that is no interface.
      return [
        `stream.u32(${value}.id ?? 0);`,
        ...(last.kind === 'dictionary'
          ? [`if (${value}.id === undefined) write${last.name}(${value});`]
          : []),
      ];
    }
    default:
      return [
        `stream.u32(${value}.length);`,
        `for (let i = 0; i < ${value}.length; i++) {`,
        `  const item = ${value}[i];`,
        '  stream.reserve(0);',
        ...indent(
          type.kind === 'record'
            ? ['writeConstantEntry(item);']
            : write({ type: type.element }, 'item'),
        ),
        '}',
      ];
  }
}

/** @param {string} name @param {string[]} parameters @param {string[]} body */
const functionSource = (name, parameters, body) => [
  `/** ${parameters.map((each) => `@param {any} ${each}`).join(' ')} */`,
  `function ${name}(${parameters.join(', ')}) {`,
  ...indent(body),
  '}',
  '',
];

/** @param {string} banner @param {number} protocol */
export function writersSource(banner, protocol) {
  const writers = [...dictionaries.values()]
    .filter((each) => !each.marks.unsent)
    .flatMap((each) => {
      const body = sentMembers(each).flatMap((member) => write(member, `value.${member.name}`));
      return functionSource(`write${each.name}`, ['value'], body.length ? body : ['void value;']);
    });
  const senders = commands.flatMap((command, opcode) =>
    functionSource(
      commandName(command),
      [
        'self',
        ...command.parameters.map((each) => each.name),
        ...(command.result ? ['result'] : []),
      ],
      [
        `stream.begin(${opcode}, self.id);`,
        ...command.parameters.flatMap((each) => write(each, each.name)),
        ...(command.result ? ['stream.u32(result.id);'] : []),
        'stream.commit();',
      ],
    ),
  );
  return [
    banner,
    "'use strict';",
    "const stream = require('../stream.cjs');",
    "const enums = require('./enums.cjs');",
    '',
    `stream.expectProtocol(${protocol});`,
    '',
    ...writers,
    ...senders,
    'module.exports = {',
    ...commands.map((command) => `  ${commandName(command)},`),
    '};',
    '',
  ].join('\n');
}

/** @param {string} banner */
export function enumsSource(banner) {
  const namespaces = api.flags.map(({ name, values }) => {
    const members = values
      .filter((each) => each.value)
      .map((each) => `${each.spelling}: ${each.value}`);
    const exposed = `GPU${name.replace(/Mask$/, '')}`;
    return `  ${exposed}: defineNamespace('${exposed}', { ${members.join(', ')} }),`;
  });
  return [
    banner,
    "'use strict';",
    "const { Enumeration, defineNamespace } = require('../interface.cjs');",
    '',
    'const namespaces = {',
    ...namespaces,
    '};',
    '',
    'module.exports = {',
    '  namespaces,',
    ...[...enums].map(
      ([name, values]) =>
        `  ${name}: new Enumeration('GPU${name}', ${values[0][1]}, '${values.map(([each]) => each).join(' ')}'),`,
    ),
    '};',
    '',
  ].join('\n');
}
