// One model's scores on one group of rows: as they stand, and on each resample of the subjects.
#pragma once

#include "report/results.h"

typedef struct {
    const char *group;
    int n, subjects;    // rows, and the subjects that are resampled, whether in this group or not
    int members;        // the subjects that have rows in it
    bool is_unrankable; // a part of the rows that is too small for an AUC
    unsigned features;
    uint64_t fingerprint; // equal when two models' groups hold the same subjects' rows
    Measures point;
    Measures *replicates;           // [resamples]
    double reach[CONFIDENCE_KINDS]; // of the calibration errors' intervals
} Sample;

// A group with no rows listed is all of them.
Status sample_classes(Arena *arena, const PredictionSet *set, Group group, const Scoring *scoring, Sample *sample);
Status sample_marker(Arena *arena, const PredictionSet *set, const MarkerRow *rows, int count, const Scoring *scoring,
                     Sample *sample);
