// The calls whose outcome comes later, through a callback. Most are commands, which
// generated/commands.h declares.
#pragma once

#include "generated/commands.h"

// Its log goes to the mailbox at that address. NULL when memory runs out.
WGPUInstance instance_create(uintptr_t mailbox);
// Blocks until the submitted work is done, or for a few seconds.
void queue_await_idle(WGPUQueue queue);
