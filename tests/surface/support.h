// What the tests of each window system share.
#pragma once

#include "harness.h"

#include <sys/types.h>

// Runs a program that ends when this one does, at the latest.
pid_t process_start(char *const *arguments, bool is_quiet);

// The caller releases the surface, before it closes the window. Skips the test if the driver has
// no support for the window system, or is a GPU that cannot present to these software servers.
WGPUSurface surface_create(WGPUChainedStruct *source);

// For bgra8unorm frames that can be drawn to.
WGPUSurfaceConfiguration configuration_for(uint32_t width, uint32_t height);

// Gets a texture, checks it against the configuration, fills it with 0xRRGGBB and presents it.
// It is drawn through the first view format, if there is one.
WGPUSurfaceGetCurrentTextureStatus
frame_show(WGPUSurface surface, const WGPUSurfaceConfiguration *configuration, uint32_t color);

// Shows more frames than a swapchain has images, in each format and present mode on offer.
void show_in_every_mode(WGPUSurface surface, uint32_t width, uint32_t height);
