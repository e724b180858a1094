// Unicode properties. The identifier tables are generated (tools/wgsl/generate-xid.js).
#include "wgsl/unicode.h"

#include "wgsl/xid_tables.h"

uint32_t unicode_decode(const char *text, uint32_t *code_point) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *code_point = bytes[0];
    if (bytes[0] < 0x80) return 1;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4) return 0;
    uint32_t length = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t value = bytes[0] & 0x7F >> length;
    for (uint32_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return 0;
        value = value << 6 | (bytes[i] & 0x3F);
    }
    if (value < smallest[length] || value > 0x10FFFF || (value >= 0xD800 && value < 0xE000))
        return 0;
    *code_point = value;
    return length;
}

// `bounds` holds, in order, where each range starts and where it has ended.
static bool ranges_contain(const uint32_t *bounds, size_t count, uint32_t code_point) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (bounds[middle] <= code_point)
            low = middle + 1;
        else
            high = middle;
    }
    return low % 2;
}

bool unicode_is_xid_start(uint32_t code_point) {
    return ranges_contain(xid_start, COUNT_OF(xid_start), code_point);
}

bool unicode_is_xid_continue(uint32_t code_point) {
    return ranges_contain(xid_continue, COUNT_OF(xid_continue), code_point);
}

uint32_t unicode_line_break(const char *text) {
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] >= '\n' && bytes[0] <= '\r') return bytes[0] == '\r' && bytes[1] == '\n' ? 2 : 1;
    if (bytes[0] == 0xC2 && bytes[1] == 0x85) return 2;
    return bytes[0] == 0xE2 && bytes[1] == 0x80 && (bytes[2] == 0xA8 || bytes[2] == 0xA9) ? 3 : 0;
}

// wcwidth would depend on the host program's locale.
uint32_t unicode_width(uint32_t code_point) {
    static const uint32_t invisible[] = {0x300,  0x370,  0x200B, 0x2010,
                                         0xFE00, 0xFE10, 0xFEFF, 0xFF00};
    static const uint32_t wide[] = {0x1100, 0x1160, 0x2E80,  0xA4D0,  0xAC00,  0xD7A4,
                                    0xF900, 0xFB00, 0xFE30,  0xFE70,  0xFF00,  0xFF61,
                                    0xFFE0, 0xFFE7, 0x1F300, 0x1FB00, 0x20000, 0x3FFFE};
    if (ranges_contain(invisible, COUNT_OF(invisible), code_point)) return 0;
    return 1 + ranges_contain(wide, COUNT_OF(wide), code_point);
}
