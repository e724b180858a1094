// The attachments of a render pass: their layouts, loads and stores. Queue lock.
#pragma once

#include "vulkan/recorder.h"

typedef struct {
    const BeginRenderPass *pass;
    bool may_resume; // so everything is stored, whatever the pass asks
    VkRenderingInfo info;
    // The colour attachments by slot, then depth and stencil.
    VkRenderingAttachmentInfo attachments[MAX_ATTACHMENTS];
} Rendering;

// Does the lazy zeroing, so it comes before the pass's declarations.
bool rendering_prepare(Recorder *recorder, Rendering *rendering, const BeginRenderPass *pass,
                       bool may_resume);
// Declares the attachments, issues the barrier and begins. A second call resumes.
void rendering_begin(Recorder *recorder, Rendering *rendering);
void rendering_end(Recorder *recorder, Rendering *rendering);
