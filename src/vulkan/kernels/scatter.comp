// Applies gathered writeBuffer calls: one invocation for each word of each Patch in upload.h.
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(buffer_reference, buffer_reference_align = 4) writeonly buffer Target { uint words[]; };

struct Patch {
    uvec2 address; // glslang would load a Target with too little alignment
    uint mask;
    uint unused;
    uint words[16];
};

layout(buffer_reference, buffer_reference_align = 8) readonly buffer Patches { Patch patches[]; };

layout(push_constant) uniform Arguments {
    layout(offset = 80) Patches source;
    layout(offset = 96) uint count;
};

layout(local_size_x = 64) in;

void main() {
    if (gl_GlobalInvocationID.x >= count) return;
    uint index = gl_GlobalInvocationID.x / 16, word = gl_GlobalInvocationID.x % 16;
    if ((source.patches[index].mask >> word & 1) != 0)
        Target(source.patches[index].address).words[word] = source.patches[index].words[word];
}
