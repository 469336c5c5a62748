#include "forecast/rows.h"

#include "model/losses/scored.h"
#include "train/conformal.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Model *model;
    const View *view;
    const ForecastSettings *settings;
    Answers answers;
    Beliefs beliefs;
    Forecasts *forecasts;
} Finisher;

static int decide(const Finisher *f, int question) {
    int classes = f->beliefs.classes;
    const float *p = f->beliefs.probability + (ptrdiff_t)question * classes;
    if (!f->beliefs.informed[question] || f->beliefs.uncertainty[question] > f->settings->abstain_above)
        return NO_LABEL;
    if (f->settings->rule == DECIDE_BALANCED) {
        float lifted[MAX_CLASSES];
        for (int k = 0; k < classes; k++) {
            // A class that training never showed has a share near 0, which would lift any stray probability to the top.
            bool seen = f->view->task == TASK_CONVERT || f->view->statistics.shares[k] > 0;
            lifted[k] = seen ? p[k] / f->model->calibration.shares[k] : p[k];
        }
        return top_class(lifted, classes);
    }
    // The focal loss leans towards converters on purpose. Recalibration undoes that for p, and not for the decision.
    const Settings *trained = &f->model->forecaster.settings;
    bool leans = trained->loss == LOSS_focal && trained->targets == TARGETS_OUTCOME;
    return top_class(leans ? answer_row(&f->answers, question) : p, classes);
}

static void finish_classes(const Finisher *f, int question, ptrdiff_t row) {
    int classes = f->beliefs.classes;
    const float *p = f->beliefs.probability + (ptrdiff_t)question * classes;
    float limit = calibration_set_limit(&f->model->calibration, f->settings->coverage), top = p[top_class(p, classes)];
    memcpy(f->forecasts->probability + row * classes, p, (size_t)classes * sizeof *p);
    for (int k = 0; k < classes; k++)
        f->forecasts->in_set[row * classes + k] = 1 - p[k] <= limit || p[k] == top;
    f->forecasts->uncertainty[row] = f->beliefs.uncertainty[question];
    f->forecasts->predicted[row] = decide(f, question);
}

// A volume is forecast as a share of ICV, and scaled by the subject's latest ICV, else by the training mean.
static void finish_marker(const Finisher *f, int subject, int marker, int first, int count, ptrdiff_t row) {
    const View *view = f->view;
    Forecasts *forecasts = f->forecasts;
    int divisor = view->variables->divisor[marker], cut = view->cut[subject];
    bool seen = !isnan(view_last_value(view, subject, cut, marker));
    float size = divisor < 0 ? 0 : view_last_value(view, subject, cut, divisor);
    float scale = divisor < 0 ? 1 : statistics_unscale(view->statistics, divisor, isnan(size) ? 0 : size);
    for (int question = first; question < first + count; question++, row++) {
        float z = answer_row(&f->answers, question)[f->beliefs.classes + marker];
        float half =
            conformal_half_width(&f->model->calibration, marker, seen, forecasts->horizon[row], f->settings->interval);
        const float ends[ESTIMATE_COUNT] = {z, z - half, z + half};
        for (ptrdiff_t i = 0, cell = (row * forecasts->markers.count + marker) * ESTIMATE_COUNT; i < ESTIMATE_COUNT;
             i++) {
            float value = isfinite(z) ? statistics_unscale(view->statistics, marker, ends[i]) : NAN;
            forecasts->ratio[cell + i] = value;
            forecasts->estimate[cell + i] = value * scale;
        }
    }
}

Status forecast_rows(const Model *model, const View *view, const Questions *questions, const ForecastSettings *settings,
                     const int32_t *first_row, Forecasts *forecasts) {
    SCOPED_ARENA(scratch);
    Finisher f = {.model = model, .view = view, .settings = settings, .forecasts = forecasts};
    TRY(forecaster_answer(&scratch, &model->forecaster, view, questions, NULL, settings->hardware, &f.answers));
    TRY(beliefs_form(&scratch, &model->forecaster, &model->calibration, view, questions, &f.answers, &f.beliefs));
#pragma omp parallel for schedule(dynamic, 8) num_threads(settings->hardware.threads)
    for (int subject = 0; subject < view->subject_count; subject++) {
        int first = questions->first[subject], count = questions->first[subject + 1] - first;
        int unchanged =
            view->task == TASK_CONVERT ? OUTCOME_STABLE : view_last_label(view, subject, view->cut[subject]);
        for (int i = 0; i < count; i++) {
            int row = first_row[subject] + i;
            forecasts->subject[row] = view->subject[subject];
            forecasts->month[row] = questions->items[first + i].month;
            forecasts->horizon[row] = question_horizon(view, subject, &questions->items[first + i]);
            forecasts->unchanged[row] = unchanged;
            finish_classes(&f, first + i, row);
        }
        for (int marker = 0; marker < forecasts->markers.count; marker++)
            finish_marker(&f, subject, marker, first, count, first_row[subject]);
    }
    return STATUS_OK;
}
