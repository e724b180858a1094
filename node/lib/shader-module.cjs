// GPUShaderModule. The library counts positions in UTF-8 bytes, and JavaScript in UTF-16 units.
'use strict';
const { GPUCompilationInfo, GPUCompilationMessage } = require('./generated/classes.cjs');
const commands = require('./generated/commands.cjs');
const enums = require('./generated/enums.cjs');
const { Handle, request } = require('./handle.cjs');
const { INTERNAL } = require('./interface.cjs');

/** @import * as idl from './generated/classes.cjs' */

/**
 * Returns a function from a byte offset in `code` to a UTF-16 one.
 * @param {string} code
 * @returns {(offset: number) => number}
 */
function unitCounter(code) {
  if (Buffer.byteLength(code) === code.length) return (offset) => offset;
  const bytes = Buffer.from(code);
  const units = new Uint32Array(bytes.length + 1);
  // A continuation byte adds nothing, and the first of four starts a surrogate pair.
  bytes.forEach(
    (byte, i) => (units[i + 1] = units[i] + ((byte & 0xc0) === 0x80 ? 0 : byte >= 0xf0 ? 2 : 1)),
  );
  return (offset) => units[Math.min(offset, bytes.length)];
}

class ShaderModuleHandle extends Handle {
  /** @param {Handle} device @param {idl.ShaderModuleDescriptor} descriptor */
  constructor(device, descriptor) {
    super(device, descriptor.label);
    this.code = descriptor.code;
    commands.deviceCreateShaderModule(device, descriptor, this);
  }

  getCompilationInfo() {
    /** @type {object[]} */
    const messages = [];
    /** @type {((offset: number) => number)|undefined} */
    let unitsBefore;
    return new Promise((resolve) => {
      request(
        this.device.instance,
        (token) => commands.shaderModuleGetCompilationInfo(this, token),
        (_, message, [type, lineNum, linePos, offset, length]) => {
          if (type === undefined)
            return resolve(new GPUCompilationInfo(INTERNAL, { messages: Object.freeze(messages) }));
          unitsBefore ??= unitCounter(this.code);
          const start = unitsBefore(offset);
          messages.push(
            new GPUCompilationMessage(INTERNAL, {
              message,
              type: enums.CompilationMessageType.spelling(type),
              lineNum,
              linePos: linePos && start - unitsBefore(offset - linePos + 1) + 1,
              offset: start,
              length: unitsBefore(offset + length) - start,
            }),
          );
          return true;
        },
      );
    });
  }
}

module.exports = { ShaderModuleHandle };
