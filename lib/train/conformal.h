// Quantiles of held-out errors: the limits of class sets, and the widths of markers' intervals.
#pragma once

#include "train/beliefs.h"

Status conformal_set_limits(const View *view, const Questions *questions, const Beliefs *beliefs, bool pooled,
                            float *limits);
Status conformal_half_widths(const View *view, const Questions *questions, const Answers *answers, int markers,
                             bool pooled, float *widths);

// `seen` is whether the history has the marker. The coverage is from 0.05 to 0.95.
float conformal_half_width(const Calibration *calibration, int marker, bool seen, float horizon, double coverage);
