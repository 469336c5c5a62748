#include "forecast/rows.h"

#include "ensemble/conformal.h"
#include "network/losses/scored.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Model *model;
    const View *view;
    const ForecastSettings *settings;
    EnsembleOutputs outputs;
    Predictions predictions;
    Forecasts *forecasts;
} Finisher;

static int decide(const Finisher *f, int query) {
    int classes = f->predictions.classes;
    const float *p = f->predictions.probability + (ptrdiff_t)query * classes;
    if (!f->predictions.informed[query] || f->predictions.uncertainty[query] > f->settings->abstain_above)
        return NO_LABEL;
    if (f->settings->rule == DECIDE_BALANCED) {
        float lifted[MAX_CLASSES];
        for (int k = 0; k < classes; k++) {
            // A class that training never showed has a prior near 0, which would lift any stray probability to the top.
            bool seen = f->view->task == TASK_CONVERT || f->view->statistics.priors[k] > 0;
            lifted[k] = seen ? p[k] / f->model->calibration.priors[k] : p[k];
        }
        return top_class(lifted, classes);
    }
    return top_class(f->model->ensemble.traits.leans ? output_row(&f->outputs.mean, BLOCK_PROBABILITY, query) : p,
                     classes);
}

static void finish_classes(const Finisher *f, int query, ptrdiff_t row) {
    int classes = f->predictions.classes;
    const float *p = f->predictions.probability + (ptrdiff_t)query * classes;
    float limit = calibration_threshold(&f->model->calibration, f->settings->coverage), top = p[top_class(p, classes)];
    memcpy(f->forecasts->probability + row * classes, p, (size_t)classes * sizeof *p);
    for (int k = 0; k < classes; k++)
        f->forecasts->in_set[row * classes + k] = 1 - p[k] <= limit || p[k] == top;
    f->forecasts->uncertainty[row] = f->predictions.uncertainty[query];
    f->forecasts->predicted[row] = decide(f, query);
}

// A volume is forecast as a share of ICV, and scaled by the subject's latest ICV, else by the training mean.
static void finish_marker(const Finisher *f, int subject, int prefix, int marker, int first, int end, ptrdiff_t row) {
    const View *view = f->view;
    Forecasts *forecasts = f->forecasts;
    int divisor = view->variables->divisor[marker];
    bool seen = !isnan(view_last_value(view, subject, prefix, marker));
    float size = divisor < 0 ? 0 : view_last_value(view, subject, prefix, divisor);
    float scale = divisor < 0 ? 1 : statistics_unscale(view->statistics, divisor, isnan(size) ? 0 : size);
    for (int query = first; query < end; query++, row++) {
        float z = output_row(&f->outputs.mean, BLOCK_MARKERS, query)[marker];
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

Status forecast_rows(const Model *model, const View *view, const Queries *queries, const ForecastSettings *settings,
                     const int32_t *first_row, Forecasts *forecasts) {
    SCOPED_ARENA(scratch);
    Finisher f = {.model = model, .view = view, .settings = settings, .forecasts = forecasts};
    TRY(ensemble_predict(&scratch, &model->ensemble, view, queries, settings->hardware, &f.outputs));
    TRY(predictions_form(&scratch, &model->ensemble, &model->calibration, view, queries, &f.outputs, &f.predictions));
#pragma omp parallel for schedule(dynamic, 8) num_threads(settings->hardware.threads)
    for (int subject = 0; subject < view->subject_count; subject++)
        for (int q = queries->first[subject], row = first_row[subject]; q < queries->first[subject + 1];) {
            int prefix = queries->items[q].prefix, first = q, start = row;
            int unchanged = view->task == TASK_CONVERT ? OUTCOME_STABLE : view_last_label(view, subject, prefix);
            for (; q < queries->first[subject + 1] && queries->items[q].prefix == prefix; q++, row++) {
                forecasts->subject[row] = view->subject[subject];
                forecasts->month[row] = queries->items[q].month;
                forecasts->horizon[row] = query_horizon(view, subject, &queries->items[q]);
                forecasts->unchanged[row] = unchanged;
                finish_classes(&f, q, row);
            }
            for (int marker = 0; marker < forecasts->markers.count; marker++)
                finish_marker(&f, subject, prefix, marker, first, q, start);
        }
    return STATUS_OK;
}
