// What adni-fill leaves in a study: class shares and z-scored markers, for each fold.
#pragma once

#include "study/cohort.h"

typedef enum { FILL_MODEL, FILL_FORWARD, FILL_LINEAR, FILL_PAPER } FillMethod;

typedef struct {
    FillMethod method;
    int rows;      // the visits; for FILL_PAPER, which fills only first visits, the subjects
    float *values; // [folds, rows, levels] NaN for visits that the fold may not see
} Fills;

// A visit's levels are a share for each class, then the markers.
static inline int level_count(const Variables *variables) {
    return variables->classes.count + variables->markers.count;
}

// Whether a filled cell depends on earlier visits alone.
static inline bool fill_is_causal(FillMethod method) {
    return method == FILL_MODEL || method == FILL_FORWARD;
}

// NULL if the method does not fill this visit.
float *fills_row(const Fills *fills, const Cohort *cohort, int fold, int subject, int visit);

Status fills_allocate(Arena *arena, const Cohort *cohort, int folds, FillMethod method, Fills *fills);
Status fills_write(Stream *stream, const Cohort *cohort, int folds, const Fills *fills);
Status fills_read(const Stream *stream, const Cohort *cohort, int folds, Fills *fills);
Status fills_read_method(const Stream *stream, FillMethod *method);
