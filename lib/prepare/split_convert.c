#include "prepare/split.h"

typedef enum {
    CONVERSION_STABLE = OUTCOME_STABLE,
    CONVERSION_CONVERTER = OUTCOME_CONVERTER,
    CONVERSION_UNDIAGNOSED,
    CONVERSION_IN_LAST_CLASS,
    CONVERSION_UNSETTLED,
    CONVERSION_COUNT,
} Conversion;

static Conversion follow(const Cohort *cohort, Plan *plan, int subject) {
    int first = cohort->offsets[subject], end = cohort->offsets[subject + 1], visit = first, start = NO_LABEL;
    for (; visit < end && cohort->month[visit] <= (float)plan->landmark; visit++)
        if (cohort->label[visit] != NO_LABEL)
            start = cohort->label[visit];
    plan->history[subject] = visit - first;
    if (start == NO_LABEL)
        return CONVERSION_UNDIAGNOSED;
    if (start == cohort->variables.classes.count - 1)
        return CONVERSION_IN_LAST_CLASS;
    float close = (float)(plan->landmark + plan->window);
    for (; visit < end; visit++) {
        if (cohort->month[visit] <= close && cohort->label[visit] > start)
            return CONVERSION_CONVERTER;
        if (cohort->month[visit] >= close && cohort->label[visit] == start)
            return CONVERSION_STABLE;
    }
    return CONVERSION_UNSETTLED;
}

void split_find_converters(const Cohort *cohort, Plan *plan) {
    int counts[CONVERSION_COUNT] = {0};
    for (int subject = 0; subject < cohort->subjects.count; subject++) {
        Conversion course = follow(cohort, plan, subject);
        plan->outcome[subject] = course <= CONVERSION_CONVERTER ? (int32_t)course : NO_LABEL;
        counts[course]++;
    }
    Names classes = cohort->variables.classes;
    note("from month %g to %g: %d stable, %d converters; left out: %d already %s, %d with no diagnosis by month %g, "
         "%d seen neither worse in the window nor unchanged at its end or later",
         plan->landmark, plan->landmark + plan->window, counts[CONVERSION_STABLE], counts[CONVERSION_CONVERTER],
         counts[CONVERSION_IN_LAST_CLASS], classes.items[classes.count - 1], counts[CONVERSION_UNDIAGNOSED],
         plan->landmark, counts[CONVERSION_UNSETTLED]);
}
