// Work on whole parameters: their gradients, and their packed copies. It is cut into pieces that depend on the network
// alone, so that any number of threads gives the same bytes.
#pragma once

#include "cpu/kernels.h"
#include "cpu/multiply.h"
#include "model/pass/pass.h"

#include <cblas.h>

static void sum_rows(float *sums, const float *rows, int count, int width, int columns) {
    clear_row(sums, columns);
    for (int r = 0; r < count; r++, rows += width)
        EACH_LANE (j, columns)
            accumulate(sums + j, load(rows + j));
}

#if LANE_COUNT == 16
// gradient = input^T delta, a cached run of the batch's rows at a time.
static void outer_products(float *gradient, const Parameter *parameter, const float *input, const float *delta,
                           int count, Piece piece) {
    enum { RUN = 96 };
    _Alignas(64) float panel[RUN * PANEL];
    for (int first = 0; first < count; first += RUN)
        for (int column = 0; column < piece.columns; column += PANEL) {
            int columns = min_int(PANEL, piece.columns - column);
            Block block = {.in_step = parameter->input.width,
                           .panel = panel,
                           .depth = min_int(RUN, count - first),
                           .add = first > 0};
            pack_panel(panel, delta + (ptrdiff_t)first * parameter->width + column, parameter->width, block.depth,
                       columns);
            for (int top = 0; top < parameter->rows; top += BLOCK_ROWS) {
                int rows = min_int(BLOCK_ROWS, parameter->rows - top);
                for (int r = 0; r < rows; r++) {
                    block.out[r] = gradient + (ptrdiff_t)(top + r) * parameter->width + column;
                    block.in[r] = input + first * block.in_step + top + r;
                }
                multiply_block(&block, rows, columns);
            }
        }
}
#else
static void outer_products(float *gradient, const Parameter *parameter, const float *input, const float *delta,
                           int count, Piece piece) {
    cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, parameter->rows, piece.columns, count, 1, input,
                parameter->input.width, delta, parameter->width, 0, gradient, parameter->width);
}
#endif

static void piece_gradient(const Pass *pass, Piece piece, float *gradients) {
    const Parameter *parameter = &pass->network->parameters[piece.parameter];
    const float *delta = buffer_row(pass, parameter->delta, 0) + piece.column;
    float *gradient = gradients + parameter->offset + piece.column;
    int count = batch_rows(&pass->batch, parameter->delta.domain);
    if (parameter->input.width > 0 && count > 0) {
        outer_products(gradient, parameter, buffer_row(pass, parameter->input, 0), delta, count, piece);
        return;
    }
    for (int r = 0; r < parameter->rows; r++)
        sum_rows(gradient + (ptrdiff_t)r * parameter->width, delta, count, parameter->width, piece.columns);
}

static void pack_piece(const Network *network, Piece piece, const float *weights, float *packed, float *transposed) {
    const Parameter *parameter = &network->parameters[piece.parameter];
    int width = parameter->width, end = piece.column + piece.columns, inputs = padded(parameter->rows);
    weights += parameter->offset;
    for (int column = piece.column; column < end; column += PANEL)
        pack_panel(packed + parameter->offset + (ptrdiff_t)column * parameter->rows, weights + column, width,
                   parameter->rows, min_int(PANEL, width - column));
    for (int first = 0; transposed && parameter->transposed_offset != ABSENT && first < inputs; first += PANEL) {
        int columns = min_int(PANEL, inputs - first), real = min_int(columns, parameter->rows - first);
        float *panel = transposed + parameter->transposed_offset + (ptrdiff_t)first * width;
        for (int k = piece.column; k < end; k++)
            for (int j = 0; j < columns; j++)
                panel[k * columns + j] = j < real ? weights[(ptrdiff_t)(first + j) * width + k] : 0;
    }
}
