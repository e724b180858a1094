// Bundles that are recorded once. Queue lock.
//
// A secondary command buffer inherits no viewport or the like, and cannot share a pass with
// commands of the primary one. So a bundle's recording suits only the state that it was made with,
// and only a pass that draws nothing but such bundles. Any other pass replays them.
#pragma once

#include "vulkan/draws.h"

// For a pass that has not begun, has no query or label, and cannot run out of descriptor sets. If
// recordings can do all of it, lists them in the recorder's `bundles` and returns the command that
// ends the pass. Otherwise returns NULL.
const Command *bundles_prepare(const RenderPass *pass);

// At the bundle's last release, with no lock.
void vulkan_bundle_destroy(WGPURenderBundle bundle);
