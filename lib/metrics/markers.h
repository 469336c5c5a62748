// Scores of a marker's estimates and their intervals, as the TADPOLE challenge defines them.
#pragma once

#include <stdint.h>

typedef struct {
    double observed, value;
    double low, high; // NaN where there is no interval
    int32_t subject;
} Reading;

typedef struct {
    double mae, wes, cpa, interval_coverage;
} MarkerScores;

// `aim` is the share of the observations that the intervals mean to hold. `weight` is by subject.
MarkerScores readings_score(const Reading *readings, int count, double aim, const int32_t *weight);
