// The features, limits and description that adapters and devices both have.
'use strict';
const { GPUAdapterInfo, GPUSupportedLimits } = require('./generated/classes.cjs');
const enums = require('./generated/enums.cjs');
const { INTERNAL } = require('./interface.cjs');
const native = require('./native.cjs');
const { GPUSupportedFeatures } = require('./setlike.cjs');

/** The specification's "normalized identifier string". @param {string} name */
const normalized = (name) => (name.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('-');

/** @param {number} id of an adapter or device */
function capabilitiesOf(id) {
  const { features, limits, info } = native.describe(id);
  info.description = `${info.device}, ${info.description}`;
  for (const key of ['vendor', 'architecture', 'device']) info[key] = normalized(info[key]);
  const featureNames = new Set(features.map((code) => enums.FeatureName.spelling(code)));
  return {
    featureNames,
    limitValues: limits,
    features: new GPUSupportedFeatures(INTERNAL, featureNames),
    limits: new GPUSupportedLimits(INTERNAL, limits),
    info: new GPUAdapterInfo(INTERNAL, info),
  };
}

/** @type {[RegExp, string][]} */
const FORMAT_FAMILIES = [
  [/^bc/, 'texture-compression-bc'],
  [/^(etc2|eac)/, 'texture-compression-etc2'],
  [/^astc/, 'texture-compression-astc'],
  [/^depth32float-stencil8/, 'depth32float-stencil8'],
  [/^r[gba]*16[us]norm/, 'texture-formats-tier1'],
];

/**
 * The feature without which naming a format is a TypeError.
 * @type {Map<unknown, string|undefined>}
 */
const FEATURE_OF_FORMAT = new Map(
  enums.TextureFormat.values.map((format) => [
    format,
    FORMAT_FAMILIES.find(([family]) => family.test(format))?.[1],
  ]),
);

module.exports = { capabilitiesOf, FEATURE_OF_FORMAT };
