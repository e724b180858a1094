// What render passes and bundle encoders share.
#pragma once

#include "api/encoder.h"

// `object` is the pipeline or bundle that has the layout `given`.
bool render_layout_check(RenderEncoder *encoder, const void *object, const RenderLayout *given);
// Forgets the pipeline and all that is bound.
void render_encoder_reset(RenderEncoder *encoder);
// The format can be rendered to on this device, as colour.
bool color_format_check(Error *error, WGPUDevice device, WGPUTextureFormat format);
bool color_count_check(Error *error, WGPUDevice device, size_t count);
