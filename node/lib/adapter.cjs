// GPUAdapter.
'use strict';
const { capabilitiesOf } = require('./capabilities.cjs');
const { DeviceHandle } = require('./device.cjs');
const { GPUAdapter } = require('./generated/classes.cjs');
const commands = require('./generated/commands.cjs');
const { Handle, SUCCESS, operationError, request } = require('./handle.cjs');
const { INTERNAL } = require('./interface.cjs');

/** @import * as idl from './generated/classes.cjs' */

class AdapterHandle extends Handle {
  /** @type {Set<string>} */
  featureNames = new Set();
  /** @type {Record<string, number>} */
  limitValues = {};

  /** @param {import('./instance.cjs').InstanceHandle} instance */
  constructor(instance) {
    super(null, '');
    this.instance = instance;
  }

  /** Makes the public object, once the native one exists. */
  expose() {
    return new GPUAdapter(INTERNAL, Object.assign(this, capabilitiesOf(this.id)));
  }

  /** @param {idl.DeviceDescriptor} descriptor */
  requestDevice(descriptor) {
    const missing = descriptor.requiredFeatures.find((feature) => !this.featureNames.has(feature));
    if (missing) {
      throw new TypeError(
        `The adapter lacks the feature '${missing}'. Check adapter.features before requiring it.`,
      );
    }
    descriptor.requiredLimits = descriptor.requiredLimits.filter(
      ({ value }) => value !== undefined,
    );
    const unknown = descriptor.requiredLimits.find(
      ({ key }) => !Object.hasOwn(this.limitValues, key),
    );
    if (unknown)
      throw operationError(
        `requiredLimits names '${unknown.key}', which is not one of adapter.limits.`,
      );

    const device = new DeviceHandle(this.instance, descriptor);
    return new Promise((resolve, reject) => {
      request(
        this.instance,
        (token) =>
          commands.adapterRequestDevice(
            this,
            token,
            descriptor,
            device.lostToken,
            device.errorToken,
            device,
          ),
        (status, message) => {
          if (status === SUCCESS) resolve(device.expose());
          else reject(operationError(message));
        },
      );
    });
  }
}

module.exports = { AdapterHandle };
