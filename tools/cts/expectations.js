// The known failures: one file for each area, in which every entry stands under its cause.
//
//   Cause, on one or more unindented lines.
//       on PATTERN        optional: only where the adapter's name matches this regular expression
//       fail QUERY        or crash, or timeout
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { matcher } from './query.js';

/**
 * @typedef {{status: string, query: string, covers: (name: string) => boolean, place: string, adapter: RegExp}} Expectation
 */

/** @param {string} text @param {string} file */
function parse(text, file) {
  /** @type {Expectation[]} */
  const entries = [];
  /** Undefined outside a cause. @type {RegExp|undefined} */
  let adapter;
  for (const [index, line] of text.split(/\r?\n/).entries()) {
    const place = `${file}:${index + 1}`;
    const [, keyword, rest] = /^\s+(on|fail|crash|timeout) +(.+?)\s*$/.exec(line) ?? [];
    if (line.startsWith('#')) continue;
    if (!line.trim()) adapter = undefined;
    else if (/^\S/.test(line)) adapter = /^/;
    else if (!keyword)
      throw new Error(`${place}: an indented line starts with "on", "fail", "crash" or "timeout".`);
    else if (!adapter)
      throw new Error(
        `${place}: this entry has no cause. Write one, unindented, on the line above.`,
      );
    else if (keyword === 'on') adapter = new RegExp(rest, 'i');
    else entries.push({ status: keyword, query: rest, covers: matcher([rest]), place, adapter });
  }
  return entries;
}

/** @param {string} folder */
export function loadExpectations(folder) {
  const files = readdirSync(folder).filter((file) => file.endsWith('.txt'));
  return files.flatMap((file) => parse(readFileSync(join(folder, file), 'utf8'), file));
}
