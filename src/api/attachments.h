// The attachments of a render pass descriptor.
#pragma once

#include "core/commands.h"

typedef struct {
    Attachment items[MAX_ATTACHMENTS]; // colour by slot, then depth, then stencil
    uint32_t count;
    VkExtent2D extent;
    RenderLayout layout;
} Attachments;

bool attachments_resolve(Error *error, WGPUDevice device,
                         const WGPURenderPassDescriptor *descriptor, Attachments *attachments);
