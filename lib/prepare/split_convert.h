// The converter task's outcomes, and their weights for censoring.
#pragma once

#include "study/plan.h"

// Those after ENDING_CENSORED are never at risk.
typedef enum {
    ENDING_CONVERTED,
    ENDING_DIED,
    ENDING_STABLE,
    ENDING_CENSORED,
    ENDING_UNDIAGNOSED,
    ENDING_IN_LAST_CLASS,
    ENDING_UNFOLLOWED,
    ENDING_COUNT,
} Ending;

// How and when a subject's time at risk in the window ends.
typedef struct {
    Ending ending;
    float month;
    int subject;
} Course;

// Sets each subject's course, history and outcome from the plan's landmark and window, and counts them in a note.
void converters_find(const Cohort *cohort, Plan *plan, Course *courses);

// Sets the plan's weights, once it has its roles. Sorts the courses.
Status converters_weigh(Arena *arena, const Cohort *cohort, Course *courses, Plan *plan);
