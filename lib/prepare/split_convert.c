#include "prepare/split_convert.h"

#include <math.h>
#include <stdlib.h>

// Conversion dates from the diagnosis. So one who is next seen worse after the window was at risk to its end, though
// they are no stable subject.
static Course follow_visits(const Cohort *cohort, int subject, int visit, int start, float open, float close) {
    float seen = open;
    for (; visit < cohort->offsets[subject + 1]; visit++) {
        float month = cohort->month[visit];
        if (cohort->label[visit] == NO_LABEL)
            continue;
        if (month <= close && cohort->label[visit] > start)
            return (Course){ENDING_CONVERTED, month, subject};
        if (month >= close && cohort->label[visit] <= start)
            return (Course){ENDING_STABLE, INFINITY, subject};
        seen = fminf(month, close);
    }
    return (Course){ENDING_CENSORED, seen, subject};
}

static Course follow_event(const Cohort *cohort, int subject, float open, float close) {
    float month = cohort->event_month[subject];
    if (cohort->event[subject] && month <= close)
        return (Course){month <= open ? ENDING_IN_LAST_CLASS : ENDING_CONVERTED, month, subject};
    return month >= close ? (Course){ENDING_STABLE, INFINITY, subject} : (Course){ENDING_CENSORED, month, subject};
}

static Course follow(const Cohort *cohort, const Plan *plan, int subject) {
    int first = cohort->offsets[subject], next = first + plan->history[subject], start = NO_LABEL;
    float open = (float)plan->landmark, close = (float)(plan->landmark + plan->window);
    for (int visit = first; visit < next; visit++)
        start = cohort->label[visit] == NO_LABEL ? start : cohort->label[visit];
    if (start == NO_LABEL || start == cohort->variables.classes.count - 1)
        return (Course){start == NO_LABEL ? ENDING_UNDIAGNOSED : ENDING_IN_LAST_CLASS, open, subject};
    Course course = cohort->event ? follow_event(cohort, subject, open, close)
                                  : follow_visits(cohort, subject, next, start, open, close);
    if (course.ending != ENDING_CENSORED)
        return course;
    if (follow_up_end(cohort, subject) <= open)
        return (Course){ENDING_UNFOLLOWED, open, subject};
    bool died = cohort->died && cohort->died[subject] && cohort->end[subject] <= close;
    return died ? (Course){ENDING_DIED, cohort->end[subject], subject} : course;
}

void converters_find(const Cohort *cohort, Plan *plan, Course *courses) {
    int counts[ENDING_COUNT] = {0};
    for (int subject = 0; subject < cohort->subjects.count; subject++) {
        plan->history[subject] = visits_until(cohort, subject, (float)plan->landmark);
        courses[subject] = follow(cohort, plan, subject);
        Ending ending = courses[subject].ending;
        plan->outcome[subject] = ending == ENDING_CONVERTED ? OUTCOME_CONVERTER
                                 : ending < ENDING_CENSORED ? OUTCOME_STABLE
                                                            : NO_LABEL;
        counts[ending]++;
    }
    Names classes = cohort->variables.classes;
    note("from month %g to %g: %d stable%s, %d converters, %d censored; left out: %d already %s, %d with no diagnosis "
         "by month %g, %d not followed past it",
         plan->landmark, plan->landmark + plan->window, counts[ENDING_STABLE] + counts[ENDING_DIED],
         cohort->died ? SHORT_TEXT(" (%d of whom died first)", counts[ENDING_DIED]) : "", counts[ENDING_CONVERTED],
         counts[ENDING_CENSORED], counts[ENDING_IN_LAST_CLASS], classes.items[classes.count - 1],
         counts[ENDING_UNDIAGNOSED], plan->landmark, counts[ENDING_UNFOLLOWED]);
}

// At one time, events come before censoring.
static int compare_courses(const void *a, const void *b) {
    const Course *x = a, *y = b;
    return x->month != y->month ? (x->month > y->month) - (x->month < y->month) : (int)x->ending - (int)y->ending;
}

// Kaplan-Meier weights by Efron's redistribution to the right: each censored subject leaves their weight to those still
// at risk. They are fitted on the subjects whose role is in the mask `fitted`, and set for those in the mask `weighed`.
static void weigh(const Cohort *cohort, const Course *courses, int fold, unsigned fitted, unsigned weighed,
                  Plan *plan) {
    const Course *end = courses + cohort->subjects.count;
    float *weights = plan->weight + (ptrdiff_t)fold * cohort->subjects.count;
    int at_risk = 0, settled = 0;
    for (const Course *course = courses; course < end; course++)
        if (fitted >> plan_role(plan, cohort, fold, course->subject) & 1) {
            at_risk += course->ending <= ENDING_CENSORED;
            settled += course->ending < ENDING_CENSORED;
        }
    double weight = (double)settled / fmax(at_risk, 1);
    for (const Course *course = courses; course < end; course++) {
        Role role = plan_role(plan, cohort, fold, course->subject);
        if (course->ending > ENDING_CENSORED || !(fitted >> role & 1))
            continue;
        if (course->ending == ENDING_CENSORED)
            weight *= at_risk / fmax(at_risk - 1, 1);
        else if (weighed >> role & 1)
            weights[course->subject] = (float)weight;
        at_risk--;
    }
}

Status converters_weigh(Arena *arena, const Cohort *cohort, Course *courses, Plan *plan) {
    unsigned learners = 1U << ROLE_TRAIN | 1U << ROLE_VALIDATION, tested = 1U << ROLE_TEST;
    ALLOC(arena, plan->weight, (size_t)plan->folds * (size_t)cohort->subjects.count);
    qsort(courses, (size_t)cohort->subjects.count, sizeof *courses, compare_courses);
    for (int fold = 0; fold < plan->folds; fold++) {
        weigh(cohort, courses, fold, learners, learners, plan);
        // Scores are pooled over the folds. A single fold's test subjects may be followed otherwise than the rest.
        weigh(cohort, courses, fold, plan->folds > 1 ? learners | tested : tested, tested, plan);
    }
    return STATUS_OK;
}
