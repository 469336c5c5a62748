// From a forecaster's raw answers to the task's class probabilities and an uncertainty.
#pragma once

#include "train/calibration.h"
#include "train/forecaster.h"

typedef struct {
    int classes;
    float *probability; // [questions, classes]
    float *uncertainty; // [questions]
    int32_t *truth;     // [questions] NO_LABEL if it is unknown, or no member answered
    bool *informed;     // [questions] false where there is no evidence, and the probabilities are uniform
} Beliefs;

// Without a calibration, the probabilities are the forecaster's own.
Status beliefs_form(Arena *arena, const Forecaster *forecaster, const Calibration *calibration, const View *view,
                    const Questions *questions, const Answers *answers, Beliefs *beliefs);
