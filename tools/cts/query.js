// Queries over case names, such as "webgpu:api,validation,createBindGroup:buffer,usage:type=1".
// Beyond the suite's own syntax, "webgpu:" and a closing ",*" may be left out, and "*" may stand
// anywhere for any text.

/** @param {string} query */
const normalized = (query) =>
  (/^(webgpu:|\*)/.test(query) ? query : `webgpu:${query}`).replace(/[,;:]\*?$/, '');

/** A test of whether any of the queries covers a name. @param {string[]} queries */
export function matcher(queries) {
  const patterns = queries.map((query) =>
    normalized(query)
      .replace(/[\\^$.+?()[\]{}|]/g, '\\$&')
      .replaceAll('*', '.*'),
  );
  const pattern = new RegExp(`^(?:${patterns.join('|')})(?:$|[,;:])`);
  return (/** @type {string} */ name) => queries.length > 0 && pattern.test(name);
}

/**
 * Whether a query could cover some case of a file.
 * @param {string} query
 * @param {string} file such as "api,operation,labels"
 */
export function mayCover(query, file) {
  const [literal] = normalized(query).split('*');
  const prefix = `webgpu:${file}:`;
  return literal.startsWith(prefix) || prefix.startsWith(literal);
}

/** Such as "webgpu:api,operation,labels:object_has_descriptor_label". @param {string} name */
export const testOf = (name) => name.split(':', 3).join(':');

/** Such as "api,validation" or "idl". @param {string} name */
export function areaOf(name) {
  const [first, second] = name.split(':', 2)[1].split(',', 2);
  return first === 'api' || first === 'shader' ? `${first},${second}` : first;
}

/**
 * A number from 0 to 1 that depends only on a name and a seed, so that a small sample is part of
 * every larger one. It is FNV-1a with a final mix.
 * @param {string} name @param {number} seed
 */
export function rankOf(name, seed) {
  let hash = 0x811c9dc5 ^ seed;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}
