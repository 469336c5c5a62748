// The standard normal distribution.
#pragma once

#include <math.h>

// Of the central interval with this coverage, by Newton's method.
static inline double normal_half_width(double coverage) {
    double width = 0;
    for (int step = 0; step < 20; step++)
        width += (coverage - erf(width / M_SQRT2)) * exp(width * width / 2) * sqrt(M_PI / 2);
    return width;
}

static inline double normal_quantile(double share) {
    return normal_half_width(2 * share - 1);
}
