// GPUQuerySet.
'use strict';
const commands = require('./generated/commands.cjs');
const { Handle } = require('./handle.cjs');

/** @import * as idl from './generated/classes.cjs' */

class QuerySetHandle extends Handle {
  /** @param {Handle} device @param {idl.QuerySetDescriptor} descriptor */
  constructor(device, descriptor) {
    super(device, descriptor.label);
    this.type = descriptor.type;
    this.count = descriptor.count;
    commands.deviceCreateQuerySet(device, descriptor, this);
  }
}

module.exports = { QuerySetHandle };
