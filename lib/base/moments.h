// A running mean and sample SD, by Welford's method. Start it zeroed.
#pragma once

#include <math.h>

typedef struct {
    double count, mean, squares;
} Moments;

// Passes over a value that is not finite.
static inline void moments_add(Moments *moments, double value) {
    if (!isfinite(value))
        return;
    double step = value - moments->mean;
    moments->mean += step / ++moments->count;
    moments->squares += step * (value - moments->mean);
}

static inline double moments_mean(Moments moments) {
    return moments.count > 0 ? moments.mean : NAN;
}

static inline double moments_sd(Moments moments) {
    return moments.count > 1 ? sqrt(moments.squares / (moments.count - 1)) : NAN;
}
