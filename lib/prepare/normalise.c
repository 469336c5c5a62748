#include "prepare/normalise.h"

#include "base/moments.h"
#include "study/view.h"

#include <float.h>
#include <math.h>

// An extreme is the end of a scale, rather than one participant's value, if this many subjects reach it.
enum { SUBJECTS_AT_A_BOUND = 10 };

// The low end if `sign` is 1, and the high end if it is -1. What is never negative has a low end of at least 0.
static float find_bound(const View *view, int column, float sign) {
    float least = INFINITY;
    int reached = 0;
    for (int subject = 0; subject < view->subject_count; subject++) {
        float own = INFINITY;
        for (int row = view->offsets[subject]; row < view->offsets[subject + 1]; row++)
            own = sign * view_values(view, row)[column] < own ? sign * view_values(view, row)[column] : own;
        reached = own < least ? 1 : reached + (own == least);
        least = fminf(least, own);
    }
    if (isfinite(least) && reached >= SUBJECTS_AT_A_BOUND)
        return sign * least;
    return sign > 0 && isfinite(least) && least >= 0 ? 0 : -sign * INFINITY;
}

// In SDs, from 3 up: all but one in 200 of the values lie within it. Skewed columns reach far in ordinary patients.
static float find_reach(const View *view, int column, float mean, float sd, double count) {
    for (int reach = 3;; reach++) {
        int beyond = 0;
        for (int row = 0; row < view->row_count; row++) {
            float value = view_values(view, row)[column];
            beyond += isfinite(value) && fabs((double)value - mean) > (double)reach * sd;
        }
        if (beyond <= count / 200)
            return (float)reach;
    }
}

static void fit_column(const View *view, int column, Statistics statistics) {
    Moments moments = {0};
    for (int row = 0; row < view->row_count; row++)
        moments_add(&moments, view_values(view, row)[column]);
    float sd = moments.count > 1 ? (float)fmin(moments_sd(moments), FLT_MAX) : 0;
    statistics.mean[column] = moments.count > 1 ? (float)moments.mean : NAN;
    statistics.sd[column] = isnormal(sd) ? sd : 1;
    statistics.reach[column] = find_reach(view, column, statistics.mean[column], statistics.sd[column], moments.count);
    statistics.bounds[2 * (ptrdiff_t)column] = find_bound(view, column, 1);
    statistics.bounds[2 * (ptrdiff_t)column + 1] = find_bound(view, column, -1);
}

static Status fit_fold(const Study *study, int fold, Statistics statistics) {
    SCOPED_ARENA(scratch);
    View view;
    TRY(study_view(&scratch, study, fold, PURPOSE_FIT, &view));
    if (view.subject_count == 0)
        return FAIL(STATUS_BAD_DATA,
                    "%s: fold %d has no training subjects; an external cohort goes straight to ern-predict -m",
                    study->stream->source, fold);
    int counts[MAX_CLASSES] = {0}, labelled = 0;
    for (int row = 0; row < view.row_count; row++)
        if (view.label[row] != NO_LABEL) {
            counts[view.label[row]]++;
            labelled++;
        }
    if (labelled == 0)
        return FAIL(STATUS_BAD_DATA, "%s: no training visit of fold %d has a diagnosis", study->stream->source, fold);
    for (int k = 0; k < view.variables->classes.count; k++) {
        statistics.shares[k] = (float)counts[k] / (float)labelled;
        if (counts[k] == 0)
            note("fold %d: no training visit is %s, so models cannot learn that class", fold,
                 view.variables->classes.items[k]);
    }
    for (int column = 0; column < column_count(view.variables); column++)
        fit_column(&view, column, statistics);
    return STATUS_OK;
}

Status normalise_study(Study *study) {
    const Variables *variables = &study->cohort.variables;
    Statistics statistics;
    study_truncate(study->stream, STAGE_PLANNED);
    TRY(statistics_allocate(study->stream->arena, variables, study->plan.folds, &statistics));
    for (int fold = 0; fold < study->plan.folds; fold++)
        TRY(fit_fold(study, fold, statistics_of_fold(statistics, variables, fold)));
    for (int column = 0; column < column_count(variables); column++) {
        int unused = 0;
        for (int fold = 0; fold < study->plan.folds; fold++)
            unused += isnan(statistics_of_fold(statistics, variables, fold).mean[column]) != 0;
        if (unused)
            note("%s has fewer than two training values in %d of %d folds, and is not used there",
                 column_name(variables, column), unused, study->plan.folds);
    }
    study->statistics = statistics;
    return statistics_write(study->stream, variables, study->plan.folds, statistics);
}
