// Copies the arguments of indirect draws and dispatches, zeroing those that break a rule.
// One invocation for each IndirectCheck in indirect.c.
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };

struct Check {
    uvec2 address;
    uint word_count; // 3 for a dispatch, 4 for a draw, 5 for an indexed draw
    uint limit;      // of workgroups in all (zero for none), or of indices
    uint index_base; // added to the first index
};

layout(buffer_reference, buffer_reference_align = 8) readonly buffer Checks { Check checks[]; };

layout(push_constant) uniform Arguments {
    layout(offset = 80) Checks source;
    Words destination;
    uint count;
    uint max_workgroups_per_dimension;
    uint max_first_instance;
};

layout(local_size_x = 64) in;

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= count) return;
    Words arguments = Words(source.checks[index].address);
    uint word_count = source.checks[index].word_count, limit = source.checks[index].limit;
    uint a = arguments.words[0], b = arguments.words[1], c = arguments.words[2], d = 0, e = 0;
    bool is_valid;
    if (word_count == 3) {
        is_valid = max(a, max(b, c)) <= max_workgroups_per_dimension &&
                   (limit == 0 || c <= limit / max(a, 1) / max(b, 1));
    } else if (word_count == 4) {
        d = arguments.words[3];
        is_valid = d <= max_first_instance;
    } else {
        d = arguments.words[3];
        e = arguments.words[4];
        is_valid = e <= max_first_instance && c <= limit && a <= limit - c;
        c += source.checks[index].index_base;
    }
    uint keep = is_valid ? ~0u : 0u;
    destination.words[index * 5] = a & keep;
    destination.words[index * 5 + 1] = b & keep;
    destination.words[index * 5 + 2] = c & keep;
    destination.words[index * 5 + 3] = d & keep;
    destination.words[index * 5 + 4] = e & keep;
}
