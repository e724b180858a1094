#include "base/rows.h"

#include <string.h>

enum {
    STEP_SIZE = 128 << 10,
    // A helper takes about as long to wake as half of this takes to copy.
    BYTES_PER_HELPER = 1 << 20,
    MAX_HELPERS = 3,
};

typedef struct {
    char *destination;
    uint64_t size;
    Rows rows; // with no data, zeros
} Packing;

static void packing_fill(const Packing *packing, uint64_t begin, uint64_t end) {
    const Rows *rows = &packing->rows;
    if (!rows->data) {
        memset(packing->destination + begin, 0, end - begin);
        return;
    }
    uint64_t column = begin % rows->row_size, row = begin / rows->row_size % rows->row_count;
    const char *image = rows->data + begin / rows->row_size / rows->row_count * rows->image_stride;
    for (uint64_t length; begin < end; begin += length, column = 0, row++) {
        if (row == rows->row_count) {
            image += rows->image_stride;
            row = 0;
        }
        length = MIN(rows->row_size - column, end - begin);
        memcpy(packing->destination + begin, image + row * rows->row_stride + column, length);
    }
}

static void packing_step(const void *context, uint32_t index) {
    const Packing *packing = context;
    uint64_t begin = (uint64_t)index * STEP_SIZE;
    packing_fill(packing, begin, MIN(begin + STEP_SIZE, packing->size));
}

static void packing_run(Workers *workers, const Packing *packing) {
    uint32_t helper_count = (uint32_t)MIN(packing->size / BYTES_PER_HELPER, (uint64_t)MAX_HELPERS);
    if (helper_count)
        workers_share(workers, helper_count, (uint32_t)divide_up(packing->size, STEP_SIZE),
                      packing_step, packing);
    else
        packing_fill(packing, 0, packing->size);
}

void rows_pack(Workers *workers, char *destination, Rows rows) {
    if (rows.row_stride == rows.row_size) {
        rows.row_size *= rows.row_count;
        rows.row_count = 1;
    }
    Packing packing = {destination, rows.row_size * rows.row_count * rows.image_count, rows};
    packing_run(workers, &packing);
}

void bytes_copy(Workers *workers, char *destination, const char *data, uint64_t size) {
    if (size < BYTES_PER_HELPER)
        memcpy(destination, data, size);
    else
        rows_pack(workers, destination, (Rows){data, size, 1, 1, size, size});
}

void bytes_zero(Workers *workers, char *destination, uint64_t size) {
    packing_run(workers, &(Packing){.destination = destination, .size = size});
}
