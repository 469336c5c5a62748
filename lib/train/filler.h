// Fills a view by any method. The model method's network forecasts each missing cell from the visits before it.
#pragma once

#include "train/forecaster.h"

typedef struct {
    FillMethod method;
    Forecaster network; // for FILL_MODEL
} Filler;

Status filler_read(const Stream *stream, int fold, const Variables *variables, Filler *filler);
Status filler_apply(const Filler *filler, View *view, Hardware hardware);
