// Where bind groups come from and go back to. Thread-safe.
//
// Each is a block from its table's pool. Many programs create the same groups every frame, so a
// released group is kept whole, with its references and its descriptor set, and is handed out again
// for an equal descriptor. That skips no rule: whether a descriptor is valid depends only on what
// never changes in the objects that it names.
//
// Kept groups cost no extra memory, because each new group takes the place of one. Nor do they
// keep a resource alive, because all are dropped when the program releases any that was in a group.
#pragma once

#include "core/binding.h"

// Returns a released group that equals the descriptor, with one reference. If there is none, sets
// `*blank` to a new group of the descriptor's layout that holds nothing, or to NULL when memory
// runs out. The layout is valid to use.
WGPUBindGroup group_pool_take(const WGPUBindGroupDescriptor *descriptor, WGPUBindGroup *blank);
// For a blank group that took no references.
void group_pool_give_back(WGPUBindGroup group);
// For a valid group whose last reference has gone.
void group_pool_keep(WGPUBindGroup group);
// Drops the kept groups, and sees that none that exists now is kept later.
void group_pool_forget(WGPUDevice device);
