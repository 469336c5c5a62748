// Some rows of a buffer, and how an engine's matrix product reads them.
#pragma once

#include "base/portable.h"

#include <stddef.h>
#include <stdint.h>

// One of `count` shares of a batch's subjects. They are dealt back and forth, which evens out their lengths.
typedef struct {
    int index, count;
} Tile;

PORTABLE int tile_slot(Tile tile, int item) {
    return item * tile.count + (item % 2 ? tile.count - 1 - tile.index : tile.index);
}

typedef struct {
    float *base;
    const int32_t *lookup; // from a slot to its row, or NULL if they are the same
    int stride;
    Tile tile;
} Rows;

PORTABLE float *row(Rows rows, int item) {
    int slot = tile_slot(rows.tile, item);
    return rows.base + (ptrdiff_t)(rows.lookup ? rows.lookup[slot] : slot) * rows.stride;
}
