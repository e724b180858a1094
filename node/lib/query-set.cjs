// GPUQuerySet.
'use strict';
const commands = require('./generated/commands.cjs');
const { Handle } = require('./handle.cjs');

class QuerySetHandle extends Handle {
  /** @param {Handle} device @param {import('./generated/classes.cjs').QuerySetDescriptor} descriptor */
  constructor(device, descriptor) {
    super(device, descriptor.label);
    this.type = descriptor.type;
    this.count = descriptor.count;
    commands.deviceCreateQuerySet(device, descriptor, this);
  }
}

module.exports = { QuerySetHandle };
