// GPUQueue.
'use strict';
const { bytesOf, contentsOf } = require('./bytes.cjs');
const { copyExternalImage } = require('./external-image.cjs');
const commands = require('./generated/commands.cjs');
const { Handle, request } = require('./handle.cjs');
const stream = require('./stream.cjs');

/** @typedef {import('./bytes.cjs').BufferSource} BufferSource */

class QueueHandle extends Handle {
  /** @param {Handle[]} commandBuffers */
  submit(commandBuffers) {
    commands.queueSubmit(this, commandBuffers);
    stream.flush();
  }

  onSubmittedWorkDone() {
    return new Promise((resolve) => {
      request(
        this.device.instance,
        (token) => commands.queueOnSubmittedWorkDone(this, token),
        () => resolve(undefined),
      );
    });
  }

  /**
   * @param {Handle} buffer
   * @param {number} bufferOffset
   * @param {BufferSource} data
   * @param {number} offset
   * @param {number} [size]
   */
  writeBuffer(buffer, bufferOffset, data, offset, size) {
    commands.queueWriteBuffer(
      this,
      buffer,
      bufferOffset,
      contentsOf(data, offset, size, 'writeBuffer'),
    );
  }

  /**
   * @param {object} destination
   * @param {BufferSource} data
   * @param {object} layout
   * @param {object} size
   */
  writeTexture(destination, data, layout, size) {
    commands.queueWriteTexture(this, destination, bytesOf(data), layout, size);
  }

  /**
   * @param {Parameters<typeof copyExternalImage>[1]} source
   * @param {Parameters<typeof copyExternalImage>[2]} destination
   * @param {Parameters<typeof copyExternalImage>[3]} size
   */
  copyExternalImageToTexture(source, destination, size) {
    copyExternalImage(this.device, source, destination, size);
  }
}

module.exports = { QueueHandle };
