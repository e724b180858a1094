#include "picture.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

Picture picture_create(const Gpu *gpu, uint32_t width, uint32_t height) {
    WGPUTexture texture = gpu_create_texture(
        gpu, WGPUTextureUsage_RenderAttachment | WGPUTextureUsage_CopySrc, width, height);
    Picture picture = {gpu, texture, wgpuTextureCreateView(texture, NULL)};
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu->device, NULL);
    gpu_end_pass(gpu_begin_pass(encoder, picture.view, &(WGPUColor){0.08, 0.09, 0.12, 1}));
    gpu_submit(gpu, encoder);
    return picture;
}

bool picture_save(const Picture *picture, const char *path) {
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = wgpuTextureGetWidth(picture->texture),
        .height = wgpuTextureGetHeight(picture->texture),
        .format = PNG_FORMAT_RGBA,
    };
    void *pixels = malloc(PNG_IMAGE_SIZE(image));
    if (pixels) gpu_read_texture(picture->gpu, picture->texture, pixels);
    bool saved = pixels && png_image_write_to_file(&image, path, 0, pixels, 0, NULL);
    if (saved)
        printf("Drew %s on %s\n", path, picture->gpu->name);
    else
        fprintf(stderr, "Cannot write %s: %s\n", path, pixels ? image.message : "out of memory");
    free(pixels);
    wgpuTextureViewRelease(picture->view);
    wgpuTextureRelease(picture->texture);
    return saved;
}
