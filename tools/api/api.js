// Parses webgpu.txt, whose opening comment gives the format, for every generator to import.
// What the table only implies (callback info structs, array counts, AddRef, Release, FreeMembers)
// is spelled out here, so members and parameters are exactly those of the C declarations.
import { readFileSync } from 'node:fs';

/**
 * @typedef {'primitive'|'enum'|'flags'|'struct'|'object'|'callback'} Kind
 *
 * @typedef {object} Type
 * @property {string} name without the WGPU prefix, such as "u32", "Bool" or "BufferDescriptor"
 * @property {Kind} kind
 * @property {'const'|'mutable'} [pointer]
 * @property {boolean} nullable
 * @property {string} [count] for an array, the field just before it that holds its length
 *
 * @typedef {{name: string, type: Type, default?: string}} Field
 * @typedef {{name: string, value: number, spelling: string}} Value
 * @typedef {{name: string, values: Value[]}} Enumeration
 * @typedef {{name: string, members: Field[], extensible: boolean, extends?: string[]}} Struct
 *     `members` leaves out the leading nextInChain or chain.
 * @typedef {{name: string, parameters: Field[], result?: Type, object?: string}} Procedure
 *     A method's name starts with its object's, and its first parameter is that object.
 *
 * @typedef {object} Api
 * @property {{name: string, value: string}[]} constants
 * @property {Enumeration[]} enums
 * @property {Enumeration[]} flags
 * @property {Procedure[]} callbacks
 * @property {Struct[]} structs each after those that it holds by value
 * @property {string[]} objects
 * @property {Procedure[]} functions
 */

/** @type {Record<string, string>} */
const PRIMITIVES = {
  void: 'void',
  char: 'char',
  u16: 'uint16_t',
  u32: 'uint32_t',
  u64: 'uint64_t',
  i32: 'int32_t',
  f32: 'float',
  f64: 'double',
  size: 'size_t',
  Bool: 'WGPUBool',
  Proc: 'WGPUProc',
};

/** "WGSLLanguageFeatureName" gives "wgsl_language_feature_name". @param {string} name */
export function snakeCase(name) {
  return name
    .replace(/([A-Za-z0-9])([A-Z][a-z])/g, '$1_$2')
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toLowerCase();
}

/** The C spelling of a type, ready for a name to follow. @param {Type} type */
export function cType(type) {
  const name = PRIMITIVES[type.name] ?? `WGPU${type.name}`;
  return { const: `const ${name} *`, mutable: `${name} *`, none: `${name} ` }[
    type.pointer ?? 'none'
  ];
}

/** @param {string} text @param {RegExp} pattern */
function match(text, pattern) {
  const found = pattern.exec(text);
  if (!found) throw new Error(`webgpu.txt: cannot parse "${text}"`);
  return found;
}

class Parser {
  /** @type {Api} */
  api = {
    constants: [],
    enums: [],
    flags: [],
    callbacks: [],
    structs: [],
    objects: [],
    functions: [],
  };

  /** @param {Map<string, Kind>} kinds */
  constructor(kinds) {
    this.kinds = kinds;
  }

  /** @param {string} text @returns {Type} */
  parseType(text) {
    const [, star, name, count, nullable] = match(text, /^(\*mut |\*)?(\w+)(?:\[(\w+)\])?(\?)?$/);
    const kind = name in PRIMITIVES ? 'primitive' : this.kinds.get(name);
    if (!kind) throw new Error(`webgpu.txt: no type is named ${name}`);
    const pointer = star === '*mut ' ? 'mutable' : star || count ? 'const' : undefined;
    return { name, kind, pointer, nullable: Boolean(nullable), count };
  }

  /** @param {string[]} texts @returns {Field[]} */
  parseFields(texts) {
    return texts.flatMap((text) => {
      const [, name, typeText, initial] = match(text, /^(\w+): (.+?)(?: = (\w+))?$/);
      const type = this.parseType(typeText);
      const count = type.count ? this.parseFields([`${type.count}: size`]) : [];
      return [...count, { name, type, default: initial }];
    });
  }

  /** @param {string} text @param {string} [object] @returns {Procedure} */
  parseProcedure(text, object) {
    const [, name, list, result] = match(text, /^(\w+)\((.*)\)(?: -> (.+))?$/);
    const self = object ? [`${object[0].toLowerCase()}${object.slice(1)}: ${object}`] : [];
    return {
      name: (object ?? '') + name,
      parameters: this.parseFields([...self, ...(list ? list.split(', ') : [])]),
      result: result ? this.parseType(result) : undefined,
      object,
    };
  }

  /** What each keyword adds. @type {Record<string, (head: string, body: string[]) => void>} */
  declarations = {
    constant: (head) => {
      const [name, value] = head.split(' = ');
      this.api.constants.push({ name, value });
    },
    enum: (head, body) => {
      const [, name, first, lowercase] = match(head, /^(\w+) from (\d+)( lowercase)?$/);
      const values = body
        .join(' ')
        .split(' ')
        .map((word, index) => {
          const [entry, spelling] = word.split(':');
          const usual = lowercase ? entry.toLowerCase() : snakeCase(entry).replaceAll('_', '-');
          return { name: entry, value: Number(first) + index, spelling: spelling ?? usual };
        });
      this.api.enums.push({ name, values });
    },
    flags: (name, body) => {
      const values = [{ name: 'None', value: 0, spelling: 'NONE' }];
      for (const [index, word] of body.join(' ').split(' ').entries()) {
        const [entry, union] = word.split('=');
        const parts = values.filter((value) => union?.split('|').includes(value.name));
        const value = union ? parts.reduce((bits, part) => bits | part.value, 0) : 1 << index;
        values.push({ name: entry, value, spelling: snakeCase(entry).toUpperCase() });
      }
      this.api.flags.push({ name, values });
    },
    callback: (head) => {
      const [, signature, immediate] = match(head, /^(.*\))( immediate)?$/);
      const { name, parameters } = this.parseProcedure(signature);
      const userdata = this.parseFields(['userdata1: *mut void?', 'userdata2: *mut void?']);
      const mode = immediate ? [] : ['mode: CallbackMode'];
      this.api.callbacks.push({
        name: `${name}Callback`,
        parameters: [...parameters, ...userdata],
      });
      this.api.structs.push({
        name: `${name}CallbackInfo`,
        members: [...this.parseFields([...mode, `callback: ${name}Callback`]), ...userdata],
        extensible: true,
      });
    },
    struct: (head, body) => {
      const [, name, extensible, bases, owning] = match(
        head,
        /^(\w+)( extensible)?(?: extends ([\w,]+))?( owning)?$/,
      );
      const members = this.parseFields(body);
      this.api.structs.push({
        name,
        members,
        extensible: Boolean(extensible),
        extends: bases?.split(','),
      });
      if (owning) this.api.functions.push(this.parseProcedure('FreeMembers()', name));
    },
    function: (head) => {
      this.api.functions.push(this.parseProcedure(head));
    },
    object: (name, body) => {
      this.api.objects.push(name);
      for (const method of [...body, 'AddRef()', 'Release()'])
        this.api.functions.push(this.parseProcedure(method, name));
    },
  };
}

/** @param {Struct[]} structs */
function inDependencyOrder(structs) {
  /** @type {Set<Struct>} */
  const ordered = new Set();
  /** @param {Struct} struct */
  const visit = (struct) => {
    for (const { type } of struct.members)
      structs.filter((other) => other.name === type.name && !ordered.has(other)).forEach(visit);
    ordered.add(struct);
  };
  structs.forEach(visit);
  return [...ordered];
}

/** @param {string} text @returns {Api} */
function parse(text) {
  const blocks = [...text.matchAll(/^(\w+) (.*)((?:\n +.*)*)/gm)];
  /** @type {Map<string, Kind>} */
  const kinds = new Map();
  for (const [, keyword, head] of blocks) {
    const [name] = match(head, /^\w+/);
    if (keyword === 'callback')
      kinds.set(`${name}Callback`, 'callback').set(`${name}CallbackInfo`, 'struct');
    else if (keyword !== 'function' && keyword !== 'constant')
      kinds.set(name, /** @type {Kind} */ (keyword));
  }
  const parser = new Parser(kinds);
  for (const [, keyword, head, body] of blocks)
    parser.declarations[keyword](head, body.split(/\n +/).slice(1));
  return { ...parser.api, structs: inDependencyOrder(parser.api.structs) };
}

export const api = parse(readFileSync(new URL('webgpu.txt', import.meta.url), 'utf8'));
