// The CommonJS entry. index.d.cts documents each export.
'use strict';
const { create, whyNoAdapter } = require('./lib/instance.cjs');
const { Canvas } = require('./lib/canvas.cjs');
const { errorClasses } = require('./lib/errors.cjs');
const { setLogCallback } = require('./lib/events.cjs');
const classes = require('./lib/generated/classes.cjs');
const { namespaces } = require('./lib/generated/enums.cjs');
const { decodePng, encodePng, loadPng, savePng } = require('./lib/png.cjs');
const { GPUSupportedFeatures, WGSLLanguageFeatures } = require('./lib/setlike.cjs');

const globals = {
  ...classes,
  ...errorClasses,
  ...namespaces,
  GPUSupportedFeatures,
  WGSLLanguageFeatures,
};

module.exports = {
  create,
  globals,
  whyNoAdapter,
  setLogCallback,
  Canvas,
  loadPng,
  savePng,
  encodePng,
  decodePng,
};
