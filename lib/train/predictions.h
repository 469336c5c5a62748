// From a forecaster's raw outputs to the task's class probabilities and an uncertainty.
#pragma once

#include "train/calibration.h"
#include "train/forecaster.h"

typedef struct {
    int classes;
    float *probability; // [queries, classes]
    float *uncertainty; // [queries]
    int32_t *truth;     // [queries] NO_LABEL if it is unknown, or no member answered
    bool *informed;     // [queries] false where there is no evidence, and the probabilities are uniform
} Predictions;

// Without a calibration, the probabilities are the forecaster's own.
Status predictions_form(Arena *arena, const Forecaster *forecaster, const Calibration *calibration, const View *view,
                        const Queries *queries, const Outputs *outputs, Predictions *predictions);
