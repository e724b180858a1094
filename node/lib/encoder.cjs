// The few methods of the four encoders that do more in JavaScript than send their command.
'use strict';
const { contentsOf, lengthOf } = require('./bytes.cjs');
const commands = require('./generated/commands.cjs');
const { Handle } = require('./handle.cjs');

/** @typedef {import('./buffer.cjs').BufferHandle} BufferHandle */

class EncoderHandle extends Handle {
  /** @param {BufferHandle} source @param {BufferHandle} destination @param {number} [size] */
  copyBufferFromStart(source, destination, size) {
    this.copyBufferToBuffer(source, 0, destination, 0, size);
  }

  /**
   * @param {BufferHandle} source
   * @param {number} sourceOffset
   * @param {BufferHandle} destination
   * @param {number} destinationOffset
   */
  copyBufferToBuffer(
    source,
    sourceOffset,
    destination,
    destinationOffset,
    size = Math.max(0, source.size - sourceOffset),
  ) {
    commands.commandEncoderCopyBufferToBuffer(
      this,
      source,
      sourceOffset,
      destination,
      destinationOffset,
      size,
    );
  }

  /**
   * @param {number} index
   * @param {Handle|null} group
   * @param {Uint32Array} data
   * @param {number} start
   * @param {number} count
   */
  setBindGroup(index, group, data, start, count) {
    if (start + count > lengthOf(data)) {
      throw new RangeError(
        `setBindGroup: ${count} offsets from index ${start} go past the end of an array of ${lengthOf(data)}.`,
      );
    }
    const offsets = [];
    for (let i = 0; i < count; i++) offsets.push(data[start + i]);
    commands.bindingCommandsSetBindGroup(this, index, group, offsets);
  }

  /**
   * @param {number} rangeOffset
   * @param {import('./bytes.cjs').BufferSource} data
   * @param {number} offset
   * @param {number} [size]
   */
  setImmediates(rangeOffset, data, offset, size) {
    commands.bindingCommandsSetImmediates(
      this,
      rangeOffset,
      contentsOf(data, offset, size, 'setImmediates'),
    );
  }
}

module.exports = { EncoderHandle };
