// GPUQueue.copyExternalImageToTexture. webgpu.h has no such call, so its rules are here.
'use strict';
const { blit } = require('./blit.cjs');
const { contextOf } = require('./canvas.cjs');
const commands = require('./generated/commands.cjs');
const { GPUTextureUsage } = require('./generated/enums.cjs').namespaces;
const { operationError } = require('./handle.cjs');
const { toImage } = require('./image.cjs');

/** @import * as idl from './generated/classes.cjs' */

/**
 * @typedef {idl.CopyExternalImageSourceInfo} Source
 * @typedef {idl.CopyExternalImageDestInfo} Destination
 * @typedef {idl.Extent3D} Extent
 */

const METHOD = 'copyExternalImageToTexture';
const NEEDED_USAGE = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_DST;

/**
 * Why the destination cannot take the copy, or the empty string.
 * @param {Destination} destination
 * @param {Extent} size
 */
function destinationProblem({ texture, mipLevel, origin, aspect }, size) {
  if ((texture.usage & NEEDED_USAGE) !== NEEDED_USAGE)
    return 'it lacks a usage. Create it with RENDER_ATTACHMENT and COPY_DST.';
  if (texture.dimension !== '2d')
    return `its dimension is '${texture.dimension}', and must be '2d'.`;
  if (texture.sampleCount !== 1) return `its sampleCount is ${texture.sampleCount}, and must be 1.`;
  if (!/^(r|bgra)\w*(unorm|float)(-srgb)?$/.test(texture.format))
    return `its format is '${texture.format}', and must be an uncompressed unorm or float colour format.`;
  if (aspect !== 'all') return `the aspect is '${aspect}', and must be 'all'.`;
  if (mipLevel >= texture.mipLevelCount)
    return `it has ${texture.mipLevelCount} mip levels, so none is number ${mipLevel}.`;
  const room = [
    Math.max(1, texture.width >>> mipLevel),
    Math.max(1, texture.height >>> mipLevel),
    texture.depthOrArrayLayers,
  ];
  const end = [origin.x + size.width, origin.y + size.height, origin.z + size.depthOrArrayLayers];
  return end.some((each, i) => each > room[i])
    ? `the copy ends at [${end.join(', ')}], beyond the mip level's size [${room.join(', ')}].`
    : '';
}

/**
 * Puts the wanted part of an image into a new texture.
 * @param {GPUDevice} device
 * @param {import('./image.cjs').Image} image
 * @param {Source} source
 * @param {Extent} size
 */
function upload(device, image, { origin }, size) {
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const texture = device.createTexture({ label: METHOD, size, format: 'rgba8unorm', usage });
  const layout = { offset: (origin.y * image.width + origin.x) * 4, bytesPerRow: image.width * 4 };
  device.queue.writeTexture({ texture }, image.data, layout, size);
  return texture;
}

/**
 * @param {import('./device.cjs').DeviceHandle} device
 * @param {Source} source
 * @param {Destination} destination
 * @param {Extent} size
 */
function copyExternalImage(device, source, destination, size) {
  const context = contextOf(source.source);
  const picture = context?.canvas ?? toImage(source.source, 'source.source', `GPUQueue.${METHOD}`);
  const { origin, flipY } = source;
  if (
    origin.x + size.width > picture.width ||
    origin.y + size.height > picture.height ||
    size.depthOrArrayLayers > 1
  ) {
    throw operationError(
      `${METHOD}: a copy of [${size.width}, ${size.height}, ${size.depthOrArrayLayers}] from [${origin.x}, ${origin.y}] ` +
        `does not fit in a source of [${picture.width}, ${picture.height}, 1].`,
    );
  }
  if (context && (picture.width === 0 || picture.height === 0)) {
    throw new DOMException(`${METHOD}: the canvas has no pixels.`, 'InvalidStateError');
  }
  const problem = destinationProblem(destination, size);
  if (problem) {
    const { label } = destination.texture;
    return commands.deviceInjectValidationError(
      device,
      `${METHOD} to texture ${label ? `"${label}"` : '(no label)'}: ${problem}`,
    );
  }
  if (size.width * size.height * size.depthOrArrayLayers === 0) {
    // An empty write still checks that the texture is valid, not destroyed, and this device's.
    const layout = { offset: 0, bytesPerRow: size.width * 16, rowsPerImage: size.height };
    return commands.queueWriteTexture(device.queueHandle, destination, new Uint8Array(0), layout, {
      ...size,
      depthOrArrayLayers: 0,
    });
  }

  /** @type {import('./blit.cjs').Target} */
  const target = {
    texture: destination.texture.wrapper,
    x: destination.origin.x,
    y: destination.origin.y,
    layer: destination.origin.z,
    mipLevel: destination.mipLevel,
    colorSpace: destination.colorSpace,
    alpha: destination.premultipliedAlpha ? 'premultiplied' : 'straight',
  };
  if (context?.configuration?.device === device && context.texture !== destination.texture) {
    return blit(
      device.wrapper,
      { ...context.asSource(context.configuration), ...origin, flipY },
      target,
      size.width,
      size.height,
    );
  }
  const image = context?.readBlocking() ?? /** @type {import('./image.cjs').Image} */ (picture);
  const texture = upload(device.wrapper, image, source, size);
  blit(
    device.wrapper,
    { texture, x: 0, y: 0, flipY, colorSpace: image.colorSpace, alpha: 'straight' },
    target,
    size.width,
    size.height,
  );
  texture.destroy();
}

module.exports = { copyExternalImage };
