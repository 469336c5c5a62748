#include "prepare/split.h"

#include "base/random.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { HOLDOUT_PARTS = 5, STAGE_VALIDATION_PARTS = 10, CONVERT_VALIDATION_PARTS = 5 };
enum { DRAW_TESTS, DRAW_VALIDATION };

// A subject who can be held out.
typedef struct {
    int subject, stratum;
    uint64_t ticket;
} Candidate;

typedef struct {
    const Cohort *cohort;
    const SplitSettings *settings;
    Plan *plan;
    Candidate *candidates;
    int candidate_count;
    int32_t *tested_in; // [subjects] a fold, or NEVER_TESTED
} Splitter;

static bool can_be_held_out(const Cohort *cohort, const Plan *plan, int subject) {
    return plan->task == TASK_CONVERT ? plan->outcome[subject] != NO_LABEL : cohort_visits_of(cohort, subject) > 1;
}

static int compare_candidates(const void *a, const void *b) {
    const Candidate *x = a, *y = b;
    if (x->stratum != y->stratum)
        return x->stratum - y->stratum;
    return x->ticket != y->ticket ? (x->ticket > y->ticket) - (x->ticket < y->ticket) : x->subject - y->subject;
}

// Shuffles within strata. A ticket comes from the identifier, so the subjects' order in the study does not matter.
static void shuffle(Splitter *splitter, int draw) {
    uint64_t key = random_key(splitter->settings->seed, (uint64_t)draw);
    for (int i = 0; i < splitter->candidate_count; i++) {
        const char *name = splitter->cohort->subjects.items[splitter->candidates[i].subject];
        splitter->candidates[i].ticket = XXH64(name, strlen(name), key);
    }
    qsort(splitter->candidates, (size_t)splitter->candidate_count, sizeof(Candidate), compare_candidates);
}

static int test_fold(const SplitSettings *settings, int subject, int rank) {
    switch (settings->design) {
    case SPLIT_HOLDOUT:
        return rank % HOLDOUT_PARTS == 0 ? 0 : NEVER_TESTED;
    case SPLIT_FOLDS:
        return rank % settings->folds;
    case SPLIT_GIVEN:
        return settings->given[subject];
    case SPLIT_EXTERNAL:
        return 0;
    default:
        return NEVER_TESTED;
    }
}

static void choose_tests(Splitter *splitter) {
    for (int subject = 0; subject < splitter->cohort->subjects.count; subject++) {
        splitter->tested_in[subject] = NEVER_TESTED;
        if (can_be_held_out(splitter->cohort, splitter->plan, subject))
            splitter->candidates[splitter->candidate_count++] =
                (Candidate){.subject = subject, .stratum = max_int(splitter->plan->outcome[subject], 0)};
    }
    shuffle(splitter, DRAW_TESTS);
    for (int rank = 0; rank < splitter->candidate_count; rank++) {
        int subject = splitter->candidates[rank].subject;
        splitter->tested_in[subject] = test_fold(splitter->settings, subject, rank);
    }
}

static void choose_validation(Splitter *splitter, int fold, uint8_t *role) {
    bool convert = splitter->plan->task == TASK_CONVERT;
    int parts = convert ? CONVERT_VALIDATION_PARTS : STAGE_VALIDATION_PARTS, wanted[OUTCOME_COUNT] = {0};
    shuffle(splitter, DRAW_VALIDATION + fold);
    const Candidate *end = splitter->candidates + splitter->candidate_count;
    for (const Candidate *candidate = splitter->candidates; candidate < end; candidate++)
        wanted[candidate->stratum] += role[candidate->subject] == ROLE_TRAIN;
    // An outcome's only subject is worth more in training.
    for (int stratum = 0; stratum < OUTCOME_COUNT; stratum++)
        wanted[stratum] = convert && wanted[stratum] == 1 ? 0 : max_int(1, (wanted[stratum] + parts / 2) / parts);
    for (const Candidate *candidate = splitter->candidates; candidate < end; candidate++)
        if (role[candidate->subject] == ROLE_TRAIN && wanted[candidate->stratum]-- > 0)
            role[candidate->subject] = ROLE_VALIDATION;
}

static void assign_roles(Splitter *splitter, int fold) {
    const Plan *plan = splitter->plan;
    int subjects = splitter->cohort->subjects.count;
    uint8_t *role = plan->role + (size_t)fold * (size_t)subjects;
    bool external = splitter->settings->design == SPLIT_EXTERNAL, rotate = splitter->settings->rotate;
    for (int subject = 0; subject < subjects; subject++) {
        if (splitter->tested_in[subject] == fold)
            role[subject] = ROLE_TEST;
        else if (rotate && splitter->tested_in[subject] == (fold + 1) % plan->folds)
            role[subject] = ROLE_VALIDATION;
        else if (!external && (plan->task == TASK_STAGE || plan->outcome[subject] != NO_LABEL))
            role[subject] = ROLE_TRAIN;
    }
    if (!external && !rotate)
        choose_validation(splitter, fold, role);
}

static Status check_fold(const Splitter *splitter, int fold) {
    const Plan *plan = splitter->plan;
    SplitDesign design = splitter->settings->design;
    const char *lacking = NULL;
    if (design != SPLIT_DEPLOY && plan_count(plan, splitter->cohort, fold, ROLE_TEST) == 0)
        lacking = "test";
    else if (design != SPLIT_EXTERNAL && plan_count(plan, splitter->cohort, fold, ROLE_TRAIN) == 0)
        lacking = "training";
    else if (design != SPLIT_EXTERNAL && plan_count(plan, splitter->cohort, fold, ROLE_VALIDATION) == 0)
        lacking = "validation";
    if (lacking)
        return FAIL(STATUS_BAD_DATA, "fold %d has no %s subjects: %d of the %d subjects have %s; use %s", fold, lacking,
                    splitter->candidate_count, splitter->cohort->subjects.count,
                    plan->task == TASK_CONVERT ? "an outcome" : "the two visits that it takes to be held out",
                    design == SPLIT_GIVEN ? "another --plan"
                    : plan->folds > 1     ? "fewer folds or more subjects"
                                          : "more subjects");
    if (plan->task == TASK_STAGE || design == SPLIT_EXTERNAL)
        return STATUS_OK;
    bool trains[OUTCOME_COUNT] = {false};
    for (int subject = 0; subject < splitter->cohort->subjects.count; subject++)
        if (plan_role(plan, splitter->cohort, fold, subject) == ROLE_TRAIN)
            trains[plan->outcome[subject]] = true;
    if (!trains[OUTCOME_STABLE] || !trains[OUTCOME_CONVERTER])
        return FAIL(STATUS_BAD_DATA, "fold %d has no %s to train on; change --landmark or --window", fold,
                    trains[OUTCOME_STABLE] ? "converter" : "stable subject");
    return STATUS_OK;
}

static Status cut_histories(Arena *arena, const Cohort *cohort, Plan *plan) {
    ALLOC(arena, plan->history, cohort->subjects.count);
    ALLOC(arena, plan->outcome, cohort->subjects.count);
    for (int subject = 0; subject < cohort->subjects.count; subject++) {
        plan->history[subject] = max_int(1, cohort_visits_of(cohort, subject) / 2);
        plan->outcome[subject] = NO_LABEL;
    }
    if (plan->task == TASK_CONVERT)
        split_find_converters(cohort, plan);
    return STATUS_OK;
}

Status split_plan(Arena *arena, const Cohort *cohort, const SplitSettings *settings, Plan *plan) {
    bool convert = settings->task == TASK_CONVERT;
    *plan = (Plan){.folds = settings->design == SPLIT_FOLDS || settings->design == SPLIT_GIVEN ? settings->folds : 1,
                   .task = settings->task,
                   .landmark = convert ? settings->landmark : 0,
                   .window = convert ? settings->window : 0};
    if (settings->rotate && plan->folds < 3)
        return FAIL(STATUS_USAGE, "the paper's plan needs at least 3 folds: one tests, one validates, the rest train");
    TRY(cut_histories(arena, cohort, plan));
    ALLOC(arena, plan->role, (size_t)plan->folds * (size_t)cohort->subjects.count);

    SCOPED_ARENA(scratch);
    Splitter splitter = {.cohort = cohort, .settings = settings, .plan = plan};
    ALLOC(&scratch, splitter.candidates, cohort->subjects.count);
    ALLOC(&scratch, splitter.tested_in, cohort->subjects.count);
    choose_tests(&splitter);
    for (int fold = 0; fold < plan->folds; fold++) {
        assign_roles(&splitter, fold);
        TRY(check_fold(&splitter, fold));
    }
    return STATUS_OK;
}

Status split_holdout(Arena *arena, const Cohort *cohort, uint64_t seed, Plan *plan) {
    return split_plan(arena, cohort, &(SplitSettings){.design = SPLIT_HOLDOUT, .seed = seed}, plan);
}
