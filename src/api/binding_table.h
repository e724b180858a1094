// The entries of a bind group layout: their rules, their words in messages, and their sharing.
#pragma once

#include "core/binding.h"

// Validates one entry and puts it in the form that is stored.
bool binding_slot_resolve(Error *error, WGPUDevice device, const WGPUBindGroupLayoutEntry *entry,
                          bool is_external_texture, BindingSlot *slot);

// What a slot binds, such as `a uniform buffer` or `a "2d" texture of sample type "float"`.
Phrase binding_slot_describe(const BindingSlot *slot);
// Such as `0, 1, 5`, or `none`.
Phrase binding_table_describe(const BindingTable *table);

// Checks what these tables hold together against the device's limits. NULL entries are skipped.
bool binding_tables_check_limits(Error *error, WGPUDevice device, const BindingTable *const *tables,
                                 size_t count);

// The device's one table with these slots, with a reference. Reorders `slots`. NULL on failure.
BindingTable *binding_table_intern(Error *error, WGPUDevice device, BindingSlot *slots,
                                   uint32_t count);
BindingTable *binding_table_retain(WGPUDevice device, BindingTable *table);
// Accepts NULL.
void binding_table_release(WGPUDevice device, BindingTable *table);
