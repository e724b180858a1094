// Copies and zeroes bytes. One core cannot fill a memory bus, so large jobs are shared out.
#pragma once

#include "base/workers.h"

typedef struct {
    const char *data;
    uint64_t row_size, row_count, image_count;
    uint64_t row_stride, image_stride;
} Rows;

// Packs the rows, none of them empty, at `destination` with no gaps.
void rows_pack(Workers *workers, char *destination, Rows rows);

void bytes_copy(Workers *workers, char *destination, const char *data, uint64_t size);
void bytes_zero(Workers *workers, char *destination, uint64_t size);
