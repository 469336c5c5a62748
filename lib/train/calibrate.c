#include "study/disclosure.h"
#include "train/conformal.h"

#include <math.h>
#include <string.h>

enum { SCALING_SWEEPS = 100 };

// The pull towards no change, against the summed log loss: strong where the loss was already a proper score.
static double prior_strength(const Settings *settings) {
    bool proper = settings_use_network(settings) && (settings->loss == LOSS_log || settings->loss == LOSS_softmax);
    return proper ? 50 : 0.1;
}

// One Newton step on one term of the scaling, for the log loss plus a pull towards no change. Returns its size.
static double refine_scaling(const Beliefs *beliefs, int count, double prior, int term, Calibration *calibration) {
    int classes = beliefs->classes;
    double slope = prior * (calibration->scaling[term] - (term == 0)), curvature = prior;
    for (ptrdiff_t q = 0; q < count; q++) {
        if (beliefs->truth[q] == NO_LABEL || !beliefs->informed[q])
            continue;
        const float *raw = beliefs->probability + q * classes;
        float scaled[MAX_CLASSES];
        memcpy(scaled, raw, (size_t)classes * sizeof *raw);
        calibration_apply(calibration, classes, scaled);
        double mean = 0, square = 0;
        for (int k = 0; k < classes; k++) {
            double effect = term == 0 ? logf(fmaxf(raw[k], 1e-7F)) : (double)(k == term - 1);
            mean += scaled[k] * effect;
            square += scaled[k] * effect * effect;
            slope -= k == beliefs->truth[q] ? effect : 0;
        }
        slope += mean;
        curvature += square - mean * mean;
    }
    double step = fmin(0.5, fmax(-0.5, slope / curvature));
    calibration->scaling[term] = (float)fmax(calibration->scaling[term] - step, term == 0 ? 0.05 : -INFINITY);
    return fabs(step);
}

static void fit_scaling(const Settings *settings, const Beliefs *beliefs, int count, Calibration *calibration) {
    double moved = INFINITY;
    for (int sweep = 0; sweep < SCALING_SWEEPS && moved > 1e-3; sweep++) {
        moved = 0;
        for (int term = 0; term <= beliefs->classes; term++)
            moved += refine_scaling(beliefs, count, prior_strength(settings), term, calibration);
    }
}

Status calibration_fit(Arena *arena, const Forecaster *forecaster, const View *view, const Questions *questions,
                       const Answers *answers, bool pooled, Calibration *calibration) {
    SCOPED_ARENA(scratch);
    Beliefs beliefs;
    TRY(beliefs_form(&scratch, forecaster, NULL, view, questions, answers, &beliefs));
    int markers = task_markers(view->task, view->variables).count;
    ALLOC(arena, calibration->scaling, 1 + beliefs.classes);
    ALLOC(arena, calibration->shares, beliefs.classes);
    ALLOC(arena, calibration->set_limits, SET_LEVELS);
    ALLOC(arena, calibration->half_widths, markers * (HORIZON_BANDS + 1) * INTERVAL_LEVELS);
    calibration->scaling[0] = 1;
    ClassCounts counts = {0};
    for (int subject = 0; subject < view->subject_count; subject++)
        for (int q = questions->first[subject]; q < questions->first[subject + 1]; q++)
            class_counts_add(&counts, subject, beliefs.truth[q]);
    if (forecaster->settings.calibrate && (!pooled || counts.all_subjects >= FEWEST_SUBJECTS))
        fit_scaling(&forecaster->settings, &beliefs, questions->count, calibration);
    // Of the visits that are forecast, which are later and so worse than visits at large.
    class_shares(&counts, beliefs.classes, 1, pooled, calibration->shares);
    TRY(beliefs_form(&scratch, forecaster, calibration, view, questions, answers, &beliefs));
    TRY(conformal_set_limits(view, questions, &beliefs, pooled, calibration->set_limits));
    return conformal_half_widths(view, questions, answers, markers, pooled, calibration->half_widths);
}
