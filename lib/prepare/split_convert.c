#include "prepare/split.h"

typedef enum {
    COURSE_STABLE = OUTCOME_STABLE,
    COURSE_CONVERTER = OUTCOME_CONVERTER,
    COURSE_UNDIAGNOSED,
    COURSE_IN_LAST_CLASS,
    COURSE_UNSETTLED,
    COURSE_COUNT,
} Course;

static Course follow(const Cohort *cohort, Plan *plan, int subject) {
    int first = cohort->offsets[subject], end = cohort->offsets[subject + 1], visit = first, start = NO_LABEL;
    for (; visit < end && cohort->month[visit] <= (float)plan->landmark; visit++)
        if (cohort->label[visit] != NO_LABEL)
            start = cohort->label[visit];
    plan->history[subject] = visit - first;
    if (start == NO_LABEL)
        return COURSE_UNDIAGNOSED;
    if (start == cohort->variables.classes.count - 1)
        return COURSE_IN_LAST_CLASS;
    float close = (float)(plan->landmark + plan->window);
    for (; visit < end; visit++) {
        if (cohort->month[visit] <= close && cohort->label[visit] > start)
            return COURSE_CONVERTER;
        if (cohort->month[visit] >= close && cohort->label[visit] == start)
            return COURSE_STABLE;
    }
    return COURSE_UNSETTLED;
}

void split_find_converters(const Cohort *cohort, Plan *plan) {
    int counts[COURSE_COUNT] = {0};
    for (int subject = 0; subject < cohort->subjects.count; subject++) {
        Course course = follow(cohort, plan, subject);
        plan->outcome[subject] = course <= COURSE_CONVERTER ? (int32_t)course : NO_LABEL;
        counts[course]++;
    }
    Names classes = cohort->variables.classes;
    note("from month %g to %g: %d stable, %d converters; left out: %d already %s, %d with no diagnosis by month %g, "
         "%d seen neither worse in the window nor unchanged at its end or later",
         plan->landmark, plan->landmark + plan->window, counts[COURSE_STABLE], counts[COURSE_CONVERTER],
         counts[COURSE_IN_LAST_CLASS], classes.items[classes.count - 1], counts[COURSE_UNDIAGNOSED], plan->landmark,
         counts[COURSE_UNSETTLED]);
}
