// Turns a command list into Vulkan commands. Queue lock.
//
// By now nothing that the list names is destroyed or mapped, and whatever its bind groups hold is
// initialised. The functions for a pass return the command that ends it, or NULL on failure.
#pragma once

#include "vulkan/recorder.h"

bool replay_list(Recorder *recorder, const CommandList *list);
const Command *replay_compute_pass(Recorder *recorder, const Command *begin);
const Command *replay_render_pass(Recorder *recorder, const CommandList *list,
                                  const BeginRenderPass *begin);
void replay_debug_label(Recorder *recorder, const Command *command);
