// The ES module entry. Both module systems share one implementation, so their objects mix.
import sheaf from './index.cjs';

export const {
  create,
  globals,
  whyNoAdapter,
  setLogCallback,
  Canvas,
  loadPng,
  savePng,
  encodePng,
  decodePng,
} = sheaf;
