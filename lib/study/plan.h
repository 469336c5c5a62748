// Who trains, validates and tests in each fold, and where held-out histories are cut.
#pragma once

#include "study/cohort.h"

enum { MAX_FOLDS = 1000 };

typedef enum { ROLE_UNUSED, ROLE_TRAIN, ROLE_VALIDATION, ROLE_TEST, ROLE_COUNT } Role;
typedef enum { TASK_STAGE, TASK_CONVERT } Task;
typedef enum { OUTCOME_STABLE, OUTCOME_CONVERTER, OUTCOME_COUNT } Outcome;

typedef struct {
    int folds;
    Task task;
    double landmark, window; // in months; 0 for TASK_STAGE
    uint8_t *role;           // [folds, subjects]
    // [subjects] the visits before the cut, at least 1: half of them, or for TASK_CONVERT those up to the landmark
    int32_t *history;
    int32_t *outcome; // [subjects] an Outcome; NO_LABEL for TASK_STAGE and for those left out
} Plan;

static inline Role plan_role(const Plan *plan, const Cohort *cohort, int fold, int subject) {
    return (Role)plan->role[(size_t)fold * (size_t)cohort->subjects.count + (size_t)subject];
}

int plan_count(const Plan *plan, const Cohort *cohort, int fold, Role role);

// The classes that are forecast: the cohort's, or "stable" and "converter".
Names task_classes(Task task, const Variables *variables);
// The markers that are forecast: the cohort's, or none.
Names task_markers(Task task, const Variables *variables);

bool plan_present(const Stream *stream);
Status plan_write(Stream *stream, const Cohort *cohort, const Plan *plan);
Status plan_read(const Stream *stream, const Cohort *cohort, Plan *plan);

// The task, landmark and window alone, which a model carries too.
Status plan_read_task(const Stream *stream, Plan *plan);
Status plan_write_task(Stream *stream, const Plan *plan);
