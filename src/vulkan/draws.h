// The commands inside a render pass, and those of the bundles that it executes.
#pragma once

#include "vulkan/bindings.h"
#include "vulkan/rendering.h"

// How far a pass has come. Replay can go on from a copy.
typedef struct {
    Bindings bindings;
    Command *next;
    Command *executing;   // the ExecuteBundle that `next` is inside, or NULL
    Rendering *resumable; // NULL unless the pass may run out of descriptor sets
    Space indirect;       // the checked arguments of the next indirect draw
    bool is_query_active;
    // Lavapipe 22 can crash on a query that begins before any pipeline is bound, so it waits here.
    const Query *waiting_query;
    // The last command of each type that sets state, and of each vertex buffer slot.
    const Command *state[COMMAND_TYPE_COUNT];
    const BufferRange *vertex_buffers[MAX_VERTEX_BUFFERS];
} RenderPass;

// Goes on in another command buffer, and gives that the state which the pass has come to.
void render_pass_move(RenderPass *pass, VkCommandBuffer commands);
// Stops at the end of the pass, or at a draw once `most` have been made.
bool render_pass_replay(RenderPass *pass, uint64_t most);
