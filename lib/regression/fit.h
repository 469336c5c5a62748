// Fits one marker: its median by iteratively reweighted least squares, its mean, the size of its errors, and conformal
// quantiles of those errors among subjects who were left out.
#pragma once

#include "regression/terms.h"

typedef struct {
    const View *view;
    const Summary *summary;
    const float *pool;      // [rows, summary's columns] as pool_subject gives them
    const int32_t *origins; // [rows]
} MarkerData;

// Sets [REGIME_COUNT, COMPANIONS] and [REGIME_COUNT, marker_fit_size], which start zeroed.
Status marker_fit(const MarkerData *data, int marker, int32_t *companions, float *numbers);
