// One model's scores on one group of rows: as they stand, and on each resample of the subjects.
#pragma once

#include "report/results.h"

typedef struct {
    const char *group;
    int n, subjects;
    unsigned features;
    uint64_t fingerprint; // equal when two models' groups hold the same subjects' rows
    Measures point;
    Measures *replicates; // [resamples]
} Sample;

// A group with no rows listed is all of them.
Status sample_classes(Arena *arena, const Entrant *entrant, Group group, const Scoring *scoring, Sample *sample);
Status sample_marker(Arena *arena, const Entrant *entrant, const MarkerRow *rows, int count, const Scoring *scoring,
                     Sample *sample);
