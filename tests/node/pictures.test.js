// The canvas, PNG files and copyExternalImageToTexture.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Canvas, decodePng, encodePng, loadPng, savePng } from 'sheaf-webgpu';
import { deviceTest, openDevice, pixelOf, temporaryFolder } from './fixture.js';

const PIXELS = [
  [255, 0, 0, 255],
  [0, 255, 0, 255],
  [10, 100, 200, 255],
  [200, 100, 50, 128],
];
const IMAGE = {
  width: 2,
  height: 2,
  data: Uint8ClampedArray.from(PIXELS.flat()),
  colorSpace: 'srgb',
};

function assertNear(actual, expected) {
  assert.ok(
    actual.every((value, i) => Math.abs(value - expected[i]) <= 1),
    `${actual} is not ${expected}`,
  );
}

function paintedCanvas(device, clearValue, configuration) {
  const canvas = new Canvas(3, 2);
  const context = canvas.getContext('webgpu');
  context.configure({ device, format: 'bgra8unorm', ...configuration });
  const encoder = device.createCommandEncoder();
  encoder
    .beginRenderPass({
      colorAttachments: [
        { view: context.getCurrentTexture(), clearValue, loadOp: 'clear', storeOp: 'store' },
      ],
    })
    .end();
  device.queue.submit([encoder.finish()]);
  return canvas;
}

test('a PNG file keeps every byte, and bad ones are named', async (context) => {
  const path = join(temporaryFolder(context), '图片.png');
  await savePng(path, IMAGE);
  assert.deepEqual(await loadPng(path), IMAGE);
  assert.throws(() => decodePng(encodePng(IMAGE).subarray(0, 40)), /not a valid PNG/);
  assert.throws(
    () => encodePng({ ...IMAGE, width: 3 }),
    /has 16 bytes, but 3 by 2 RGBA pixels take 24/,
  );
  writeFileSync(path, 'text');
  await assert.rejects(loadPng(path), /图片\.png is not a valid PNG/);
});

deviceTest('a canvas reads back in each format and alpha mode', async (device) => {
  for (const format of ['bgra8unorm', 'rgba8unorm', 'rgba16float']) {
    const read = async (alphaMode) =>
      pixelOf(
        await paintedCanvas(device, [0.2, 0.4, 0, 0.4], { format, alphaMode }).getImageData(),
        2,
        1,
      );
    assertNear(await read('opaque'), [51, 102, 0, 255]);
    assertNear(await read('premultiplied'), [128, 255, 0, 102]);
  }
});

deviceTest('a context follows its canvas and its configuration', async (device, kit) => {
  const canvas = new Canvas();
  const context = canvas.getContext('webgpu');
  assert.ok(
    context instanceof GPUCanvasContext &&
      context.canvas === canvas &&
      canvas.getContext('2d') === null,
  );
  assert.throws(() => context.getCurrentTexture(), { name: 'InvalidStateError' });
  assert.throws(() => context.configure({ device, format: 'r8unorm' }), TypeError);
  await kit.errorOf(() =>
    context.configure({ device, format: 'rgba8unorm', viewFormats: ['r8unorm'] }),
  );
  await kit.errorOf(() => context.configure({ device, format: 'rgba8unorm', usage: 0 }));
  await kit.errorOf(() => context.getCurrentTexture());
  await kit.errorOf(() =>
    new Canvas(0, 1).getContext('webgpu').configure({ device, format: 'rgba8unorm' }),
  );
  context.configure({ device, format: 'rgba8unorm' });
  assert.equal(context.getConfiguration().device, device);
  const texture = context.getCurrentTexture();
  assert.deepEqual(
    [texture.width, texture.height, texture.usage],
    [300, 150, GPUTextureUsage.RENDER_ATTACHMENT],
  );
  assert.equal(context.getCurrentTexture(), texture);
  canvas.width = 5;
  assert.equal(context.getCurrentTexture().width, 5);
  await kit.errorOf(() => kit.submit(kit.renderPass(texture, () => {})));
  context.unconfigure();
  assert.deepEqual(
    [context.getConfiguration(), pixelOf(await canvas.getImageData(), 4, 149)],
    [null, [0, 0, 0, 0]],
  );
});

deviceTest(
  'an image is copied with its origins, flip, alpha and colour space',
  async (device, kit) => {
    const copied = async (source, { format = 'rgba8unorm', ...destination }, size = [1, 1]) => {
      const texture = kit.texture({ size: [8, 8, 2], mipLevelCount: 2, format });
      const origin = [2, 1, 1];
      device.queue.copyExternalImageToTexture(
        { source: IMAGE, ...source },
        { texture, origin, mipLevel: 1, ...destination },
        size,
      );
      assert.deepEqual(await kit.texel(texture, [1, 1, 1], 1), [0, 0, 0, 0]);
      return kit.texel(texture, origin, 1);
    };
    assert.deepEqual(await copied({}, {}, [2, 2]), PIXELS[0]);
    assert.deepEqual(await copied({ flipY: true }, {}, [2, 2]), PIXELS[2]);
    assert.deepEqual(await copied({ origin: [1, 1] }, {}), PIXELS[3]);
    assert.deepEqual(
      await copied({ origin: [0, 1] }, { format: 'bgra8unorm' }),
      [200, 100, 10, 255],
    );
    assertNear(await copied({ origin: [0, 1] }, { format: 'rgba8unorm-srgb' }), PIXELS[2]);
    assertNear(await copied({ origin: [1, 1] }, { premultipliedAlpha: true }), [100, 50, 25, 128]);
    assertNear(await copied({}, { colorSpace: 'display-p3' }), [234, 51, 35, 255]);
  },
);

deviceTest('a canvas is copied from this device or another', async (device, kit) => {
  for (const owner of [device, await openDevice()]) {
    const texture = kit.texture({ size: [3, 2] });
    device.queue.copyExternalImageToTexture(
      { source: paintedCanvas(owner, [1, 0.2, 0, 0]) },
      { texture },
      [3, 2],
    );
    assert.deepEqual(await kit.texel(texture, [2, 1]), [255, 51, 0, 255]);
  }
});

deviceTest('bad copies throw or raise errors as the specification says', async (device, kit) => {
  const copy = (texture, size = [1, 1], source = IMAGE) =>
    device.queue.copyExternalImageToTexture({ source }, { texture }, size);
  assert.throws(() => copy(kit.texture(), [3, 1]), { name: 'OperationError' });
  assert.throws(() => copy(kit.texture(), [1, 1], {}), {
    name: 'TypeError',
    message: /source\.source must be an image/,
  });
  assert.match(
    await kit.errorOf(() => copy(kit.texture({ usage: GPUTextureUsage.COPY_DST }))),
    /RENDER_ATTACHMENT/,
  );
  assert.match(await kit.errorOf(() => copy(kit.texture({ format: 'rgba8uint' }))), /rgba8uint/);
  assert.match(await kit.errorOf(() => copy(kit.texture(), [2, 2])), /beyond/);
  const texture = kit.texture();
  copy(texture, [0, 1]);
  texture.destroy();
  for (const width of [0, 1])
    assert.match(await kit.errorOf(() => copy(texture, [width, 1])), /destroyed/);
});
