// What the instance needs from surfaces.
#pragma once

#include "vulkan/surface.h"

// The surface is valid and comes from this instance.
bool surface_check(Error *error, WGPUInstance instance, WGPUSurface surface);
