// Writes the public classes and the WebIDL conversions of their arguments. Every dictionary and
// every class gets code of its own, mixins included, so that each call site sees one shape.
import { commandName, dictionaries, enums, indent, interfaces, parseType, unions } from './idl.js';

/** @import { Dictionary, Field, Interface, Method, Type } from './idl.js' */

/** @param {string} name */
const publicName = (name) => (name === 'Instance' ? 'GPU' : `GPU${name}`);

/** "ShaderModuleHandle" lives in "shader-module.cjs". @param {string} state */
const stateFile = (state) =>
  `../${state
    .replace(/(?<=.)Handle$/, '')
    .replace(/(?<=.)[A-Z]/g, '-$&')
    .toLowerCase()}.cjs`;

/** @param {string} name */
const stateOf = (name) => interfaces.get(name)?.marks.state ?? 'Handle';

/** @type {Record<string, string>} */
const PRIMITIVE_TYPES = {
  boolean: 'boolean',
  string: 'string',
  swizzle: 'string',
  object: 'object',
};

/** The JSDoc type of a converted value. @param {Type} type @returns {string} */
function documentedType(type) {
  const { name, element } = type;
  const base = {
    primitive: () => PRIMITIVE_TYPES[name] ?? 'number',
    enum: () => 'string',
    dictionary: () => name,
    union: () => (unions.get(name) ?? []).map(documentedType).join('|'),
    interface: () => `import('${stateFile(stateOf(name))}').${stateOf(name)}`,
    sequence: () => `Array<${documentedType(element)}>`,
    record: () => `Array<{key: string, value: ${documentedType({ ...element, optional: false })}}>`,
  }[type.kind]();
  return base + (type.nullable ? '|null' : '') + (type.optional ? '|undefined' : '');
}

/** The sequence types met so far, by the name of their conversion. @type {Map<string, Type>} */
const sequences = new Map();

/**
 * An expression that converts `value`.
 * @param {Type} type
 * @param {string} value
 * @param {string} place
 */
function conversion(type, value, place) {
  const { name, element } = type;
  let call = `to${name}(${value}, ${place})`;
  if (type.kind === 'primitive') call = `convert.${name}(${value}, ${place})`;
  if (type.kind === 'enum') call = `convert.enumeration(${value}, ${place}, enums.${name})`;
  if (type.kind === 'record') {
    call = `convert.record(${value}, ${place}, convert.${element.name}, ${element.optional})`;
  }
  if (type.kind === 'sequence') {
    const converter = `toSequenceOf${element.nullable ? 'Nullable' : ''}${element.name.replace(/^u/, 'U')}`;
    sequences.set(converter, type);
    call = `${converter}(${value}, ${place})`;
  }
  if (type.nullable) return `${value} === undefined || ${value} === null ? null : ${call}`;
  return type.optional ? `${value} === undefined ? undefined : ${call}` : call;
}

/** @param {Field} field @param {string} value */
function fieldConversion(field, value, place = `'${field.name}'`) {
  const { type } = field;
  const converted = conversion(type, value, place);
  if (field.default === undefined || type.kind === 'dictionary') return converted;
  const initial = type.element === type ? field.default : 'convert.NONE';
  return `${value} === undefined ? ${initial} : ${converted}`;
}

/** @param {Field} field */
const isRequired = (field) => field.default === undefined && !field.type.optional;

/**
 * A function whose mismatches gain `place` in their path.
 * @param {string} name
 * @param {string[]} body
 */
function converter(name, body) {
  return [
    '/** @param {any} value @param {Place} place @returns {any} */',
    `function ${name}(value, place) {`,
    '  try {',
    ...indent(body, '    '),
    '  } catch (error) {',
    '    throw convert.within(error, place);',
    '  }',
    '}',
    '',
  ];
}

/** @param {Dictionary} dictionary */
function dictionaryConverter({ name, marks, members, declared }) {
  const body = [];
  if (marks.tuple) {
    const fields = declared.map(
      (field, i) =>
        `${field.name}: ${i < Number(marks.tuple) ? '' : `items.length <= ${i} ? ${field.default} : `}${conversion(field.type, `items[${i}]`, String(i))},`,
    );
    body.push(
      `const items = convert.tuple(value, ${marks.tuple}, ${declared.length});`,
      'if (items) {',
      '  return {',
      ...indent(fields, '    '),
      '  };',
      '}',
    );
  }
  body.push(
    `${members.length ? 'const members = ' : ''}convert.dictionary(value, '${publicName(name)}');`,
  );
  for (const field of members) {
    const value = `${field.name}Given`;
    const read = `members.${field.name}`;
    const needed =
      isRequired(field) &&
      ['dictionary', 'primitive'].includes(field.type.kind) &&
      !/^[uif]\d/.test(field.type.name);
    body.push(
      `const ${value} = ${needed ? `convert.required(${read}, '${field.name}')` : read};`,
      `const ${field.name}Value = ${fieldConversion(field, value)};`,
    );
  }
  const order = marks.tuple ? declared : members;
  body.push(`return { ${order.map((field) => `${field.name}: ${field.name}Value`).join(', ')} };`);
  return [
    '/**',
    ` * @typedef {object} ${name}`,
    ...members.map((field) => ` * @property {${documentedType(field.type)}} ${field.name}`),
    ' */',
    '',
    ...converter(`to${name}`, body),
  ];
}

/** @param {string} name @param {Type} type */
function sequenceConverter(name, { element }) {
  return converter(name, [
    'const items = [];',
    'for (const item of convert.iterable(value)) {',
    `  items.push(${conversion(element, 'item', 'items.length')});`,
    '}',
    'return items;',
  ]);
}

/** @param {string} name @param {Type[]} members */
function unionConverter(name, members) {
  const handles = members.filter((member) => member.kind === 'interface');
  const other = members.find((member) => member.kind !== 'interface');
  const expected = members.map((member) =>
    member.kind === 'enum' ? `"${enums.get(member.name)?.[0][0]}"` : `a ${publicName(member.name)}`,
  );
  const fits =
    other?.kind === 'enum' ? `enums.${other.name}.has(\`\${value}\`)` : 'convert.isObject(value)';
  return [
    '/** @param {any} value @param {Place} place */',
    `function to${name}(value, place) {`,
    `  const handle = ${handles.map((member) => `as${member.name}(value)`).join(' ?? ')};`,
    '  if (handle) return handle;',
    ...(other ? [`  if (${fits}) return ${conversion(other, 'value', 'place')};`] : []),
    `  throw convert.mismatch(value, place, '${expected.slice(0, -1).join(', ')} or ${expected.at(-1)}');`,
    '}',
    '',
  ];
}

/** The subclasses of Handle that generated methods construct. */
const constructed = new Set();

/** @param {Method} method @param {string[]} values */
function action(method, values) {
  if (method.marks.steps)
    return [`return self.${method.marks.as ?? method.name}(${values.join(', ')});`];
  if (!method.result)
    return [`commands.${commandName(method)}(${['self', ...values].join(', ')});`];
  constructed.add(stateOf(method.result));
  const label = method.parameters[0].name === 'descriptor' ? 'descriptorValue.label' : "''";
  return [
    `const result = new ${stateOf(method.result)}(self.device, ${label});`,
    `commands.${commandName(method)}(${['self', ...values, 'result'].join(', ')});`,
    `return new ${publicName(method.result)}(INTERNAL, result);`,
  ];
}

/** @param {Method} method @param {(field: Field, index: number) => string} source */
function overloadBody(method, source) {
  const { parameters } = method;
  const required = parameters.filter(isRequired).length;
  return [
    ...(required
      ? [`if (arguments.length < ${required}) throw convert.tooFew(arguments.length, ${required});`]
      : []),
    ...parameters.map(
      (field, i) => `const ${field.name}Value = ${fieldConversion(field, source(field, i))};`,
    ),
    ...action(
      method,
      parameters.map((field) => `${field.name}Value`),
    ),
  ];
}

/**
 * Overloads differ in their number of arguments.
 * @param {string} owner
 * @param {Method[]} overloads
 */
function methodSource(owner, [method, longer]) {
  const { name, parameters } = method;
  const body = ['const self = this.#state;'];
  if (longer) {
    const lines = overloadBody(longer, (_, i) => `arguments[${i}]`);
    if (lines.at(-1)?.startsWith('commands.')) lines.push('return;');
    body.push(`if (arguments.length > ${parameters.length}) {`, ...indent(lines), '}');
  }
  body.push(...overloadBody(method, (field) => field.name));
  const error = `convert.explain(error, '${publicName(owner)}.${name}')`;
  return [
    ...(parameters.length
      ? [`/** ${parameters.map((field) => `@param {any} ${field.name}`).join(' ')} */`]
      : []),
    `${name}(${parameters.map((field) => field.name + (isRequired(field) ? '' : ' = undefined')).join(', ')}) {`,
    '  try {',
    ...indent(body, '    '),
    '  } catch (error) {',
    method.result === 'Promise' ? `    return Promise.reject(${error});` : `    throw ${error};`,
    '  }',
    '}',
  ];
}

/** The interfaces that some argument or member has as its type. */
const passed = new Set(
  [
    ...[...dictionaries.values()].flatMap((each) =>
      each.members.map((field) => field.type.element),
    ),
    ...[...interfaces.values()].flatMap((each) =>
      each.methods.flatMap((method) => method.parameters.map((field) => field.type.element)),
    ),
  ].map((type) => type.name),
);
const united = new Set([...unions.values()].flat().map((type) => type.name));

/** @param {Interface} declaration */
function classSource({ name, marks, mixins, attributes, methods }) {
  const exposed = publicName(name);
  const branded = passed.has(name) || united.has(name);
  const body = [
    '#state;',
    '/** @param {unknown} key @param {any} state */',
    'constructor(key = undefined, state = undefined) {',
    "  if (key !== INTERNAL) throw new TypeError('Illegal constructor');",
    ...(marks.extends ? ['  super();'] : []),
    '  this.#state = state;',
    ...(marks.data ? [] : ['  state.wrapper = this;']),
    '}',
  ];
  if (branded) {
    body.push(
      `static { as${name} = (value) => (typeof value === 'object' && value !== null && #state in value ? value.#state : undefined); }`,
    );
  }
  if (mixins.includes('ObjectBase')) {
    body.push(
      'get label() { return this.#state.label; }',
      'set label(value) { setLabel(this.#state, value); }',
    );
  }
  for (const attribute of attributes) {
    body.push(`get ${attribute.name}() { return this.#state.${attribute.name}; }`);
    if (attribute.marks.writable)
      body.push(`set ${attribute.name}(value) { this.#state.${attribute.name} = value; }`);
  }
  for (const method of new Set(methods.map((each) => each.name))) {
    body.push(
      ...methodSource(
        name,
        methods.filter((each) => each.name === method),
      ),
    );
  }
  return [
    ...(branded ? ['/** @type {(value: any) => any} */', `let as${name};`] : []),
    `class ${exposed}${marks.extends ? ` extends ${marks.extends}` : ''} {`,
    ...indent(body),
    '}',
    `defineInterface(${exposed});`,
    '',
    ...(passed.has(name)
      ? [
          '/** @param {any} value @param {Place} place */',
          `function to${name}(value, place) {`,
          `  const handle = as${name}(value);`,
          `  if (handle === undefined) throw convert.mismatch(value, place, 'a ${exposed}');`,
          '  return handle;',
          '}',
          '',
        ]
      : []),
  ];
}

/** @param {string} banner */
export function classesSource(banner) {
  const classes = [...interfaces.values()].flatMap(classSource);
  const abstract = [
    'ObjectDescriptorBase',
    'PipelineDescriptorBase',
    'RenderPassLayout',
    'ConstantEntry',
  ];
  const converters = [
    ...[...dictionaries.values()]
      .filter((each) => !abstract.includes(each.name))
      .flatMap(dictionaryConverter),
    ...[...unions].flatMap(([name, members]) => unionConverter(name, members)),
    ...[...sequences].flatMap(([name, type]) => sequenceConverter(name, parseType(type.name))),
  ];
  return [
    banner,
    "'use strict';",
    "const convert = require('../convert.cjs');",
    "const { INTERNAL, defineInterface } = require('../interface.cjs');",
    "const { setLabel } = require('../handle.cjs');",
    ...[...constructed].map((state) => `const { ${state} } = require('${stateFile(state)}');`),
    "const commands = require('./commands.cjs');",
    "const enums = require('./enums.cjs');",
    '',
    "/** @typedef {import('../convert.cjs').Place} Place */",
    '',
    ...classes,
    ...converters,
    'module.exports = {',
    ...[...interfaces.keys()].map((name) => `  ${publicName(name)},`),
    '};',
    '',
  ].join('\n');
}
