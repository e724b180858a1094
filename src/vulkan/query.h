// Occlusion and timestamp queries.
#pragma once

#include "vulkan/recorder.h"

bool vulkan_query_set_create(Error *error, WGPUQuerySet set);
// May be called again.
void vulkan_query_set_destroy(WGPUQuerySet set);

// Queue lock, outside a render pass. The queries are about to be written.
void queries_reset(Recorder *recorder, WGPUQuerySet set, const uint32_t *indices, uint32_t count);
void replay_write_timestamp(Recorder *recorder, const Query *query);
bool replay_resolve_query_set(Recorder *recorder, const ResolveQuerySet *resolve);
