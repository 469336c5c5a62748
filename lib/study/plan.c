#include "study/plan.h"

static const char *TASK_NAMES[] = {"stage", "convert"};
static const char *OUTCOME_NAMES[OUTCOME_COUNT] = {"stable", "converter"};

int plan_count(const Plan *plan, const Cohort *cohort, int fold, Role role) {
    int count = 0;
    for (int subject = 0; subject < cohort->subjects.count; subject++)
        count += plan_role(plan, cohort, fold, subject) == role;
    return count;
}

Names task_classes(Task task, const Variables *variables) {
    return task == TASK_CONVERT ? (Names){OUTCOME_NAMES, OUTCOME_COUNT} : variables->classes;
}

Names task_markers(Task task, const Variables *variables) {
    return task == TASK_CONVERT ? (Names){0} : variables->markers;
}

bool plan_present(const Stream *stream) {
    return stream_find(stream, "plan.role");
}

Status plan_write_task(Stream *stream, const Plan *plan) {
    TRY(stream_set_text(stream, "plan.task", TASK_NAMES[plan->task]));
    TRY(stream_set_number(stream, "plan.landmark", plan->landmark));
    return stream_set_number(stream, "plan.window", plan->window);
}

Status plan_read_task(const Stream *stream, Plan *plan) {
    const char *name = stream_text(stream, "plan.task");
    int task = name ? names_find((Names){TASK_NAMES, COUNT_OF(TASK_NAMES)}, name) : -1;
    if (task < 0)
        return name && *name ? STREAM_NEWER(stream, "the task %s", name) : STREAM_INVALID(stream, "it has no task");
    plan->task = (Task)task;
    TRY(stream_number(stream, "plan.landmark", 0, MAX_FOLLOW_UP_MONTHS, &plan->landmark));
    return stream_number(stream, "plan.window", 0, MAX_FOLLOW_UP_MONTHS, &plan->window);
}

Status plan_write(Stream *stream, const Cohort *cohort, const Plan *plan) {
    int subjects = cohort->subjects.count;
    TRY(plan_write_task(stream, plan));
    TRY(stream_put(stream, "plan.role", TYPE_U8, SHAPE(plan->folds, subjects), plan->role));
    TRY(stream_put(stream, "plan.history", TYPE_I32, SHAPE(subjects), plan->history));
    return stream_put(stream, "plan.outcome", TYPE_I32, SHAPE(subjects), plan->outcome);
}

static bool subject_is_valid(const Plan *plan, const Cohort *cohort, int subject) {
    int history = plan->history[subject], outcome = plan->outcome[subject], tested = 0;
    bool valid =
        history >= 1 && history <= cohort_visits_of(cohort, subject) && outcome >= NO_LABEL && outcome < OUTCOME_COUNT;
    for (int fold = 0; fold < plan->folds; fold++) {
        Role role = plan_role(plan, cohort, fold, subject);
        valid &= role < ROLE_COUNT && (plan->task == TASK_STAGE || role == ROLE_UNUSED || outcome != NO_LABEL);
        tested += role == ROLE_TEST;
    }
    return valid && tested <= 1;
}

Status plan_read(const Stream *stream, const Cohort *cohort, Plan *plan) {
    if (!plan_present(stream))
        return FAIL(STATUS_BAD_DATA, "%s: the study has no plan; run adni-split or adni-norm first", stream->source);
    int subjects = cohort->subjects.count;
    plan->folds = stream_length(stream, "plan.role");
    if (plan->folds < 1 || plan->folds > MAX_FOLDS)
        return STREAM_INVALID(stream, "a plan has 1 to %d folds", MAX_FOLDS);
    TRY(plan_read_task(stream, plan));
    TRY(stream_get(stream, "plan.role", TYPE_U8, SHAPE(plan->folds, subjects), &plan->role));
    TRY(stream_get(stream, "plan.history", TYPE_I32, SHAPE(subjects), &plan->history));
    TRY(stream_get(stream, "plan.outcome", TYPE_I32, SHAPE(subjects), &plan->outcome));
    for (int subject = 0; subject < subjects; subject++)
        if (!subject_is_valid(plan, cohort, subject))
            return STREAM_INVALID(stream, "the plan for subject %s is wrong", cohort->subjects.items[subject]);
    return STATUS_OK;
}
