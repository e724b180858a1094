// What a swapchain needs from the recorder. Queue lock.
#pragma once

#include "core/resource.h"

// Makes all later work wait for the binary semaphore of an acquired image.
void recorder_wait_for_image(WGPUDevice device, VkSemaphore acquired);

// Zeroes the texture if nothing drew to it, moves it to PRESENT_SRC, and submits everything
// recorded, signalling the binary semaphore `ready`. Returns the queue to present on, or a null
// handle when the device has failed.
VkQueue recorder_prepare_present(WGPUDevice device, WGPUTexture texture, VkSemaphore ready);

// Submits everything recorded and waits for it.
void recorder_finish(WGPUDevice device);
