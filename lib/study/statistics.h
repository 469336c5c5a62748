// What adni-norm fits on a fold's training subjects.
#pragma once

#include "study/cohort.h"

typedef struct {
    float *mean, *sd; // [columns] of volumes over ICV; a NaN mean marks a column with too few values to be used
    float *bounds;    // [columns, 2] the ends of each scale, as far as training shows them; else infinite
    float *reach;     // [columns] the whole number of SDs that nearly all training values lie within
    float *shares;    // [classes] of the labelled visits
} Statistics;

// Folds lie one after another, so the first fold's arrays hold them all.
Status statistics_allocate(Arena *arena, const Variables *variables, int folds, Statistics *statistics);
Statistics statistics_of_fold(Statistics all, const Variables *variables, int fold);

void statistics_copy_column(Statistics to, int column, Statistics from, int source);

// How many doublings a z-score lies past its column's reach, or 0. Past 1 it is far outside the training data.
float statistics_excess(Statistics statistics, int column, float z);

// A z-score, kept within its column's bounds.
float statistics_bound(Statistics statistics, int column, float z);
// From a z-score to the column's units, within its bounds.
float statistics_unscale(Statistics statistics, int column, float z);

Status statistics_write(Stream *stream, const Variables *variables, int folds, Statistics statistics);
Status statistics_read(const Stream *stream, const Variables *variables, int folds, Statistics *statistics);
