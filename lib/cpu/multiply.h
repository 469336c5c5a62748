// Products of a few scattered rows with weights that were packed in advance. BLAS has no call for either, and its
// result for a row can depend on the rows around it; here every row is summed in one order.
#pragma once

#include "cpu/lanes.h"
#include "model/rows.h"

// A block of results fills the vector registers. A packed matrix is panels of PANEL columns, one after another.
enum { BLOCK_ROWS = 6, BLOCK_VECTORS = LANE_COUNT == 16 ? 4 : 2, PANEL = BLOCK_VECTORS * LANE_COUNT };

typedef struct {
    float *out[BLOCK_ROWS];
    const float *in[BLOCK_ROWS];
    ptrdiff_t in_step; // from one term of a row to the next
    const float *panel;
    int depth;
    bool add;
} Block;

PASS_INLINE void multiply_fixed(const Block *block, int rows, int vectors) {
    Lanes sums[BLOCK_ROWS][BLOCK_VECTORS];
#pragma GCC unroll 6
    for (int r = 0; r < rows; r++)
#pragma GCC unroll 4
        for (ptrdiff_t v = 0; v < vectors; v++)
            sums[r][v] = block->add ? load(block->out[r] + v * LANE_COUNT) : splat(0);
    const float *panel = block->panel;
    for (ptrdiff_t k = 0, term = 0; k < block->depth; k++, term += block->in_step) {
        Lanes weights[BLOCK_VECTORS];
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++, panel += LANE_COUNT)
            weights[v] = load(panel);
#pragma GCC unroll 6
        for (int r = 0; r < rows; r++)
#pragma GCC unroll 4
            for (int v = 0; v < vectors; v++)
                sums[r][v] += block->in[r][term] * weights[v];
    }
#pragma GCC unroll 6
    for (int r = 0; r < rows; r++)
#pragma GCC unroll 4
        for (ptrdiff_t v = 0; v < vectors; v++)
            store(block->out[r] + v * LANE_COUNT, sums[r][v]);
}

static void multiply_block(const Block *block, int rows, int columns) {
#define BLOCK_CASE(r, v)                                                                                               \
    case (r)*8 + (v):                                                                                                  \
        multiply_fixed(block, r, min_int(v, BLOCK_VECTORS));                                                           \
        break;
#define BLOCK_CASES(v)                                                                                                 \
    BLOCK_CASE(1, v) BLOCK_CASE(2, v) BLOCK_CASE(3, v) BLOCK_CASE(4, v) BLOCK_CASE(5, v) BLOCK_CASE(6, v)
    switch (rows * 8 + columns / LANE_COUNT) {
        BLOCK_CASES(2)
#if LANE_COUNT == 16
        BLOCK_CASES(1)
        BLOCK_CASES(3) BLOCK_CASES(4)
#endif
            default : break;
    }
}

static void multiply(Rows out, Rows in, int count, const float *packed, int depth, int width, bool add) {
    enum { ROWS_AT_ONCE = 10 * BLOCK_ROWS };
    float *outs[ROWS_AT_ONCE];
    const float *ins[ROWS_AT_ONCE];
    for (int first = 0; first < count; first += ROWS_AT_ONCE) {
        int rows = min_int(ROWS_AT_ONCE, count - first), blocks = divide_up(rows, BLOCK_ROWS);
        for (int r = 0; r < rows; r++) {
            outs[r] = row(out, first + r);
            ins[r] = row(in, first + r);
        }
        for (int column = 0; column < width; column += PANEL) {
            Block block = {.in_step = 1, .panel = packed + (ptrdiff_t)column * depth, .depth = depth, .add = add};
            // Blocks of even size, since one of a single row would wait on memory.
            for (int b = 0, done = 0; b < blocks; b++) {
                int size = divide_up(rows - done, blocks - b);
                for (int r = 0; r < size; r++, done++) {
                    block.out[r] = outs[done] + column;
                    block.in[r] = ins[done];
                }
                multiply_block(&block, size, min_int(PANEL, width - column));
            }
        }
    }
}

PASS void pack_panel(float *panel, const float *from, int stride, int depth, int columns) {
    for (int k = 0; k < depth; k++, panel += columns, from += stride)
        EACH_LANE (j, columns)
            store(panel + j, load(from + j));
}
