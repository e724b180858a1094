// A picture that examples draw into and save as a PNG, in place of a window.
#pragma once

#include "gpu.h"

typedef struct {
    const Gpu *gpu;
    WGPUTexture texture;
    WGPUTextureView view;
} Picture;

// The width is a multiple of 64. The picture starts as a dark background.
Picture picture_create(const Gpu *gpu, uint32_t width, uint32_t height);

// Writes the file and releases the picture. Says which adapter drew it, or what went wrong.
bool picture_save(const Picture *picture, const char *path);
