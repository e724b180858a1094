// Parses webidl.txt, whose opening comment gives the format, for the generators beside it.
import { readFileSync } from 'node:fs';
import { api } from '../api/api.js';

/**
 * @typedef {'primitive'|'enum'|'dictionary'|'union'|'interface'|'sequence'|'record'} Kind
 * @typedef {Record<string, string>} Marks each @mark, with its argument or else its own name
 *
 * @typedef {object} Type
 * @property {Kind} kind
 * @property {string} name
 * @property {Type} element of a sequence or record; otherwise the type itself
 * @property {boolean} optional whether the converted value may be undefined
 * @property {boolean} nullable
 * @property {boolean} pointer
 *
 * @typedef {{name: string, type: Type, default?: string, marks: Marks, path: string}} Field
 *     `path` is the member's place in its C struct.
 * @typedef {{name: string, marks: Marks, declared: Field[], members: Field[]}} Dictionary
 *     `members` has the inherited ones too, in the order in which WebIDL reads them.
 * @typedef {{name: string, owner: string, parameters: Field[], result?: string, marks: Marks}} Method
 * @typedef {object} Interface
 * @property {string} name
 * @property {Marks} marks
 * @property {string[]} mixins
 * @property {{name: string, marks: Marks}[]} attributes
 * @property {Method[]} methods its mixins' too
 */

const text = readFileSync(new URL('webidl.txt', import.meta.url), 'utf8');
const declarations = text
  .replace(/^#.*\n/gm, '')
  .trim()
  .split(/\n+(?=\S)/)
  .map((block) => {
    const [head, ...body] = block.split('\n').map(splitMarks);
    const [keyword, name, ...rest] = head.text.split(/[\s:]+/);
    return { keyword, name, rest, marks: head.marks, body };
  });

/** @param {string} line */
function splitMarks(line) {
  const [first, ...marked] = line.trim().split(' @');
  /** @type {Marks} */
  const marks = {};
  for (const [name, argument] of marked.map((mark) => mark.split(' ')))
    marks[name] = argument ?? name;
  return { text: first, marks };
}

/** @param {string} keyword */
const declared = (keyword) => declarations.filter((each) => each.keyword === keyword);

/** @param {string} line @param {RegExp} pattern */
function match(line, pattern) {
  const found = pattern.exec(line);
  if (!found) throw new Error(`webidl.txt: cannot parse "${line}"`);
  return found;
}

/** Each enumeration's spellings, with their values in C. @type {Map<string, [string, number][]>} */
export const enums = new Map();

/** Adds an enumeration of webgpu.h to `enums`. @param {string} name */
function importEnum(name) {
  const values = api.enums.find((each) => each.name === name)?.values;
  if (!values) throw new Error(`webidl.txt: no type is named ${name}`);
  const spelled = values.filter((value) => !['Undefined', 'BindingNotUsed'].includes(value.name));
  enums.set(
    name,
    spelled.map(({ spelling, value }) => [spelling, value]),
  );
}

for (const { name, rest } of declared('enum'))
  enums.set(
    name,
    rest.map((each, i) => [each, i + 1]),
  );
// These come back from C.
['CompilationMessageType', 'WGSLLanguageFeatureName'].forEach(importEnum);

/** @param {string} spelling @returns {Type} */
export function parseType(spelling) {
  const [, pointer, name, nullable, optional] = match(spelling, /^(\*)?(.+?)(\|null)?(\?)?$/);
  const type = /** @type {Type} */ ({
    name,
    pointer: !!pointer,
    nullable: !!nullable,
    optional: !!optional,
  });
  type.element = /^[[{]/.test(name) ? parseType(name.slice(1, -1)) : type;
  const keyword = declarations.find((each) => each.name === name)?.keyword;
  if (type.element !== type) type.kind = name[0] === '[' ? 'sequence' : 'record';
  else if (/^[a-z]/.test(name)) type.kind = 'primitive';
  else type.kind = /** @type {Kind} */ (keyword ?? 'enum');
  if (type.kind === 'enum' && !enums.has(name)) importEnum(name);
  return type;
}

/** @param {{text: string, marks?: Marks}} line @returns {Field} */
function parseField({ text: line, marks = {} }) {
  const [, name, type, initial] = match(line, /^(\w+): (\S+)(?: = (\S+))?$/);
  return { name, type: parseType(type), default: initial, marks, path: name };
}

export const unions = new Map(
  declared('union').map(({ name, rest }) => [name, rest.map(parseType)]),
);

/** Each after those that it contains. @type {Map<string, Dictionary>} */
export const dictionaries = new Map();
for (const { name, rest, marks, body } of declared('dictionary')) {
  const own = body.map(parseField);
  const inherited = (dictionaries.get(rest[0])?.members ?? []).map((member) =>
    marks.at ? { ...member, path: `${marks.at}.${member.path}` } : member,
  );
  const sorted = [...own].sort((a, b) => (a.name < b.name ? -1 : 1));
  dictionaries.set(name, { name, marks, declared: own, members: [...inherited, ...sorted] });
}

/** @param {string} name @returns {string[]} */
const memberNames = (name) =>
  api.structs.find((each) => each.name === name)?.members.map((member) => member.name) ?? [];
/** The names of the limits in each C struct that holds some. */
export const limits = {
  Limits: memberNames('Limits'),
  CompatibilityModeLimits: memberNames('CompatibilityModeLimits'),
};

/** In the order of their opcodes. @type {Method[]} */
export const commands = [];
/** @type {Map<string, Interface>} */
export const interfaces = new Map();
/** @type {Map<string, Interface>} */
const mixins = new Map();

for (const { keyword, name: owner, rest, marks, body } of declarations) {
  if (keyword !== 'interface' && keyword !== 'mixin') continue;
  const methods = rest.flatMap((mixin) => mixins.get(mixin)?.methods ?? []);
  /** @type {Interface} */
  const parsed = { name: owner, marks, mixins: rest, attributes: [], methods };
  for (const line of body) {
    const [, command, name, list, result] = match(
      line.text,
      /^(command )?(\w+)(?:\((.*)\))?(?: -> (\w+))?$/,
    );
    if (list === undefined) {
      parsed.attributes.push({ name, marks: line.marks });
      continue;
    }
    const parameters = list ? list.split(', ').map((each) => parseField({ text: each })) : [];
    const method = { name, owner, parameters, result, marks: line.marks };
    if (!command) methods.push(method);
    if (!line.marks.unsent) commands.push(method);
  }
  if (owner === 'SupportedLimits') {
    parsed.attributes = Object.values(limits)
      .flat()
      .map((name) => ({ name, marks: {} }));
  }
  (keyword === 'mixin' ? mixins : interfaces).set(owner, parsed);
}

/** The interfaces with an object of webgpu.h behind them. */
export const objects = [...interfaces.values()].filter((each) => !each.marks.data);

/** @param {string} name */
export const capitalized = (name) => name[0].toUpperCase() + name.slice(1);

/** Such as "deviceCreateBuffer". @param {Method} method */
export const commandName = ({ owner, name }) =>
  owner[0].toLowerCase() + owner.slice(1) + capitalized(name);

/**
 * Whether a word saying "present" precedes the field on the wire. Every other absent value is sent
 * as the constant that webgpu.h has for it.
 * @param {{type: Type, marks?: Marks}} field
 */
export const hasPresenceWord = ({ type, marks }) =>
  (type.optional || type.nullable) && (type.kind === 'dictionary' || Boolean(marks?.chain));

/** @param {Dictionary} dictionary */
export const sentMembers = (dictionary) =>
  dictionary.members.filter((member) => !member.marks.unsent);

/** @param {string[]} lines */
export const indent = (lines, by = '  ') => lines.map((line) => line && by + line);
