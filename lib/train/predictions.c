#include "train/predictions.h"

#include "network/losses/scored.h"

#include <math.h>

typedef struct {
    int label;       // the latest
    bool observed;   // a diagnosis or a marker; covariates alone say too little about a person
    bool foreign;    // the latest diagnosis is one that no training visit had
    float ood_score; // out-of-distribution: 0 within the training range, and growing outside it
} History;

static History read_history(const View *view, int subject, int prefix) {
    History history = {.label = view_last_label(view, subject, prefix)};
    history.foreign = history.label != NO_LABEL && view->statistics.priors[history.label] == 0;
    history.observed = history.label != NO_LABEL;
    float excess = 0;
    for (int column = 0; column < column_count(view->variables); column++) {
        float z = view_last_value(view, subject, prefix, column);
        history.observed |= !isnan(z) && column < view->variables->markers.count;
        int row = view->offsets[subject] + prefix - 1;
        while (row > view->offsets[subject] && isnan(view_values(view, row)[column]) && !view_wild(view, row)[column])
            row--;
        excess += view_wild(view, row)[column] ? INFINITY : powf(statistics_excess(view->statistics, column, z), 2);
    }
    history.ood_score = excess;
    return history;
}

// The chance of a worse class than the latest one. If none is known, anything but the mildest counts.
static void outcome_probabilities(const float *stages, int classes, int label, float *outcomes) {
    float worse = 0;
    for (int k = max_int(label, 0) + 1; k < classes; k++)
        worse += stages[k];
    outcomes[OUTCOME_CONVERTER] = fminf(worse, 1);
    outcomes[OUTCOME_STABLE] = 1 - outcomes[OUTCOME_CONVERTER];
}

// The paper's loss keeps the paper's u. Elsewhere, certainty is the top class's probability; under the log loss it is
// discounted by the lack of evidence, the ensemble variance and the out-of-distribution score.
static float uncertainty_of(const Forecaster *forecaster, float top, float vacuity, float variance, History history) {
    if (forecaster->network && forecaster->settings.loss == LOSS_evidential)
        return fminf(vacuity, 1);
    if (forecaster->network && forecaster->settings.loss == LOSS_log)
        top *= (1 - vacuity * vacuity) * (1 - variance) * expf(-history.ood_score * history.ood_score / 8);
    return fminf(fmaxf(1 - top, 0), 1);
}

Status predictions_form(Arena *arena, const Forecaster *forecaster, const Calibration *calibration, const View *view,
                        const Queries *queries, const Outputs *outputs, Predictions *predictions) {
    int classes = predictions->classes = task_classes(view->task, view->variables).count;
    bool from_stages = view->task == TASK_CONVERT && forecaster->settings.targets != TARGETS_OUTCOME;
    bool evidential = forecaster->network && forecaster->settings.loss == LOSS_evidential;
    ALLOC(arena, predictions->probability, (size_t)queries->count * (size_t)classes);
    ALLOC(arena, predictions->uncertainty, queries->count);
    ALLOC(arena, predictions->truth, queries->count);
    ALLOC(arena, predictions->informed, queries->count);
    for (int subject = 0; subject < view->subject_count; subject++) {
        History history = read_history(view, subject, view->cut[subject]);
        bool predictable = history.observed && (!history.foreign || forecaster->settings.method == METHOD_CONSTANT);
        // Nobody converts from the last class, and training leaves such subjects out.
        predictable &= view->task != TASK_CONVERT || history.label != view->variables->classes.count - 1;
        for (int q = queries->first[subject]; q < queries->first[subject + 1]; q++) {
            const float *output = output_row(outputs, q);
            float *p = predictions->probability + (ptrdiff_t)q * classes, vacuity = output[outputs->width - 1];
            if (from_stages)
                outcome_probabilities(output, forecaster->size.classes, history.label, p);
            for (int k = 0; !from_stages && k < classes; k++)
                p[k] = fminf(output[k], 1);
            if (calibration && forecaster->settings.calibrate)
                calibration_apply(calibration, classes, p);
            predictions->truth[q] = isnan(output[0]) ? NO_LABEL : queries->items[q].label;
            predictions->informed[q] = predictable && isfinite(output[0]) && !(evidential && vacuity >= 1);
            for (int k = 0; !predictions->informed[q] && k < classes; k++)
                p[k] = 1 / (float)classes;
            predictions->uncertainty[q] =
                predictions->informed[q]
                    ? uncertainty_of(forecaster, p[top_class(p, classes)], vacuity, outputs->variance[q], history)
                    : 1;
        }
    }
    return STATUS_OK;
}
