// Linear support vector machines on the latest filled visit: one for each output and horizon.
#pragma once

#include "train/queries.h"

enum { SVM_HORIZONS = 10, SVM_HORIZON_MONTHS = 6 };

// The filled inputs, the covariates and a constant.
static inline int svm_input_count(const Variables *variables) {
    return filled_width(variables) + variables->covariates.count + 1;
}

// `weights` is [filled_width, SVM_HORIZONS, inputs]; a machine that had too few subjects to learn from is all NaN.
Status svm_fit(const View *view, const Settings *settings, int threads, float *weights);

// Writes probabilities, markers and 1 - max p, interpolating between horizons.
void svm_predict(const float *weights, const View *view, int subject, const Query *query, float *output);
