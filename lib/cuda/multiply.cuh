// A block's product of a few scattered rows with a row-major matrix. The matrix is too large for shared memory and
// the rows are few, so the work is cut along the depth too: every thread then has its own weights on the way from L2.
//
// A warp takes BAND_ROWS rows by PADDING columns. Its threads are BAND_ROWS slices of the depth by PADDING / QUAD
// runs of columns. The order of a sum depends on the depth alone.
#pragma once

#include "cuda/lanes.cuh"
#include "model/rows.h"

enum { BAND_QUADS = PADDING / QUAD, BAND_ROWS = WARP / BAND_QUADS };

PASS_INLINE void sum_slice(Lanes sums[BAND_ROWS], const float *const in[BAND_ROWS], const float *weights, int slice,
                           int depth, ptrdiff_t width) {
    int k = slice * QUAD;
#pragma unroll 1
    for (; k + QUAD <= depth; k += BAND_ROWS * QUAD) {
        Lanes weight[QUAD];
#pragma unroll
        for (int q = 0; q < QUAD; q++)
            weight[q] = load(weights + (k + q) * width);
#pragma unroll
        for (int r = 0; r < BAND_ROWS; r++) {
            Lanes terms = load(in[r] + k);
#pragma unroll
            for (int q = 0; q < QUAD; q++)
                sums[r] = multiply_add(terms.at[q], weight[q], sums[r]);
        }
    }
#pragma unroll 1
    for (; k < depth; k++) {
        Lanes weight = load(weights + k * width);
#pragma unroll
        for (int r = 0; r < BAND_ROWS; r++)
            sums[r] = multiply_add(in[r][k], weight, sums[r]);
    }
}

// Keeps `half` of the rows, and adds to them the sums of the slice that keeps the others.
template <int half> PASS_INLINE void trade_rows(Lanes sums[BAND_ROWS], int slice) {
    bool upper = slice & half;
#pragma unroll
    for (int r = 0; r < half; r++) {
#pragma unroll
        for (int q = 0; q < QUAD; q++) {
            float low = sums[r].at[q], high = sums[r + half].at[q];
            sums[r].at[q] = (upper ? high : low) + __shfl_xor_sync(WHOLE_WARP, upper ? low : high, half * BAND_QUADS);
        }
    }
}

static __device__ __noinline__ void multiply(Rows out, Rows in, int count, const float *weights, int depth, int width,
                                             bool add) {
    int bands = divide_up(count, BAND_ROWS), slice = lane() / BAND_QUADS;
    // Neighbouring warps take the same columns, and so share their weights in L1.
    EACH_ITEM (task, bands * (width / PADDING)) {
        int first = task % bands * BAND_ROWS, column = task / bands * PADDING + lane() % BAND_QUADS * QUAD;
        const float *rows[BAND_ROWS];
        Lanes sums[BAND_ROWS];
#pragma unroll
        for (int r = 0; r < BAND_ROWS; r++) {
            rows[r] = row(in, min_int(first + r, count - 1));
            sums[r] = splat(0);
        }
        sum_slice(sums, rows, weights + column, slice, depth, width);
        // Slice r ends with the whole of row r.
        trade_rows<4>(sums, slice);
        trade_rows<2>(sums, slice);
        trade_rows<1>(sums, slice);
        if (first + slice < count) {
            float *to = row(out, first + slice) + column;
            store(to, add ? load(to) + sums[0] : sums[0]);
        }
    }
}
