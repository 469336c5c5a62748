// Linear support vector machines on the latest filled visit: one for each output and horizon.
#pragma once

#include "train/questions.h"

enum { SVM_HORIZONS = 10, SVM_HORIZON_MONTHS = 6 };

// The levels, the covariates and a constant.
static inline int svm_input_count(const Variables *variables) {
    return level_count(variables) + variables->covariates.count + 1;
}

// `weights` is [levels, SVM_HORIZONS, inputs]; a machine that had too few subjects to learn from is all NaN.
Status svm_fit(const View *view, const Settings *settings, int threads, float *weights);

// Writes probabilities, markers and 1 - max p, interpolating between horizons.
void svm_answer(const float *weights, const View *view, int subject, const Question *question, float *answer);
