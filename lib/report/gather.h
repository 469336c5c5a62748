// From the files named on a command line to the models that they hold.
#pragma once

#include "report/entrant.h"

#define BASELINE_NAME "last-diagnosis"

typedef struct {
    Names files;          // each FILE or NAME=FILE; none is standard input
    Names facets;         // the fold first
    const char *truth;    // a study to score TADPOLE submissions against, or NULL
    const char *encoding; // of the tables, or NULL
    bool partial;         // folds may be missing
    bool with_markers;
    bool logs_only;
    bool same_rows; // all models must cover the same rows
} Gathering;

// The models in the order given, then each study's baseline. A table that lacks a facet takes it from a model with
// the same rows.
Status gather_entrants(Arena *arena, const Gathering *gathering, Entrants *entrants);

// NULL if there is none.
Entrant *entrants_find(Entrants entrants, const char *name);
