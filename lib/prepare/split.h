// Makes a study's plan. In the stage task it depends on the seed, the identifiers and the numbers of visits alone.
#pragma once

#include "study/plan.h"

enum { NEVER_TESTED = -1 };

typedef enum {
    SPLIT_HOLDOUT,  // one fold, which tests a fifth
    SPLIT_FOLDS,    // everyone is tested once
    SPLIT_GIVEN,    // the caller names each fold's test subjects
    SPLIT_DEPLOY,   // no one is tested
    SPLIT_EXTERNAL, // no one trains
} SplitDesign;

typedef struct {
    SplitDesign design;
    int folds;            // for SPLIT_FOLDS and SPLIT_GIVEN
    const int32_t *given; // [subjects] for SPLIT_GIVEN: the fold that tests each, or NEVER_TESTED
    bool rotate;          // the next fold's test subjects validate, as in the paper
    Task task;
    double landmark, window; // in months, for TASK_CONVERT
    uint64_t seed;
} SplitSettings;

// Reports on standard error whom the converter task leaves out.
Status split_plan(Arena *arena, const Cohort *cohort, const SplitSettings *settings, Plan *plan);

// The plan of a study that was given none.
Status split_holdout(Arena *arena, const Cohort *cohort, uint64_t seed, Plan *plan);

// Sets the design, `folds` and `given` from a table with the columns subject and fold.
Status split_read_folds(Arena *arena, const char *path, const Cohort *cohort, SplitSettings *settings);

// Sets each subject's history and outcome from the plan's landmark and window.
void split_find_converters(const Cohort *cohort, Plan *plan);
