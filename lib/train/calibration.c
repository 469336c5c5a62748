#include "train/calibration.h"

#include "network/losses/softmax.h"
#include "study/disclosure.h"
#include "train/conformal.h"

#include <math.h>
#include <string.h>

void calibration_apply(const Calibration *calibration, int classes, float *probability) {
    for (int k = 0; k < classes; k++)
        probability[k] = calibration->scaling[0] * logf(fmaxf(probability[k], 1e-7F)) + calibration->scaling[1 + k];
    softmax_probabilities(classes, probability, probability);
}

float calibration_threshold(const Calibration *calibration, double coverage) {
    return calibration->thresholds[max_int(0, (int)ceil(coverage * SET_LEVELS - 1e-6) - 1)];
}

enum { SCALING_ROUNDS = 100 };

// The pull towards no change, against the summed log loss: strong where the loss was already a proper score.
static double prior_strength(const Settings *settings) {
    bool proper = settings_use_network(settings) && (settings->loss == LOSS_log || settings->loss == LOSS_softmax);
    return proper ? 50 : 0.1;
}

// One Newton step on one term of the scaling, for the log loss plus a pull towards no change. Returns its size.
static double refine_scaling(const Predictions *predictions, int count, double prior, int term,
                             Calibration *calibration) {
    int classes = predictions->classes;
    double slope = prior * (calibration->scaling[term] - (term == 0)), curvature = prior;
    for (ptrdiff_t q = 0; q < count; q++) {
        if (predictions->truth[q] == NO_LABEL || !predictions->informed[q])
            continue;
        const float *raw = predictions->probability + q * classes;
        float scaled[MAX_CLASSES];
        memcpy(scaled, raw, (size_t)classes * sizeof *raw);
        calibration_apply(calibration, classes, scaled);
        double mean = 0, square = 0;
        for (int k = 0; k < classes; k++) {
            double effect = term == 0 ? logf(fmaxf(raw[k], 1e-7F)) : (double)(k == term - 1);
            mean += scaled[k] * effect;
            square += scaled[k] * effect * effect;
            slope -= k == predictions->truth[q] ? effect : 0;
        }
        slope += mean;
        curvature += square - mean * mean;
    }
    double step = fmin(0.5, fmax(-0.5, slope / curvature));
    calibration->scaling[term] = (float)fmax(calibration->scaling[term] - step, term == 0 ? 0.05 : -INFINITY);
    return fabs(step);
}

static void fit_scaling(const Settings *settings, const Predictions *predictions, int count, Calibration *calibration) {
    double moved = INFINITY;
    for (int round = 0; round < SCALING_ROUNDS && moved > 1e-3; round++) {
        moved = 0;
        for (int term = 0; term <= predictions->classes; term++)
            moved += refine_scaling(predictions, count, prior_strength(settings), term, calibration);
    }
}

Status calibration_fit(Arena *arena, const Forecaster *forecaster, const View *view, const Queries *queries,
                       const Outputs *outputs, bool pooled, Calibration *calibration) {
    SCOPED_ARENA(scratch);
    Predictions predictions;
    TRY(predictions_form(&scratch, forecaster, NULL, view, queries, outputs, &predictions));
    int markers = task_markers(view->task, view->variables).count;
    ALLOC(arena, calibration->scaling, 1 + predictions.classes);
    ALLOC(arena, calibration->priors, predictions.classes);
    ALLOC(arena, calibration->thresholds, SET_LEVELS);
    ALLOC(arena, calibration->half_widths, markers * (HORIZON_BANDS + 1) * INTERVAL_LEVELS);
    calibration->scaling[0] = 1;
    ClassCounts counts = {0};
    for (int subject = 0; subject < view->subject_count; subject++)
        for (int q = queries->first[subject]; q < queries->first[subject + 1]; q++)
            class_counts_add(&counts, subject, predictions.truth[q]);
    if (forecaster->settings.calibrate && (!pooled || counts.all_subjects >= FEWEST_SUBJECTS))
        fit_scaling(&forecaster->settings, &predictions, queries->count, calibration);
    // Of the visits that are forecast, which are later and so worse than visits at large.
    class_priors(&counts, predictions.classes, 1, pooled, calibration->priors);
    TRY(predictions_form(&scratch, forecaster, calibration, view, queries, outputs, &predictions));
    TRY(conformal_thresholds(view, queries, &predictions, pooled, calibration->thresholds));
    return conformal_half_widths(view, queries, outputs, markers, pooled, calibration->half_widths);
}

enum { PART_COUNT = 4 };

typedef struct {
    const char *name;
    Shape shape;
    float **values;
} CalibrationTensor;

static CalibrationTensor calibration_part(Arena *arena, const char *group, int fold, Task task,
                                          const Variables *variables, Calibration *calibration, int index) {
    int classes = task_classes(task, variables).count, markers = task_markers(task, variables).count;
    CalibrationTensor parts[PART_COUNT] = {
        {"scaling", SHAPE(1 + classes), &calibration->scaling},
        {"shares", SHAPE(classes), &calibration->priors},
        {"set_limits", SHAPE(SET_LEVELS), &calibration->thresholds},
        {"half_widths", SHAPE(markers, HORIZON_BANDS + 1, INTERVAL_LEVELS), &calibration->half_widths}};
    parts[index].name = arena_printf(arena, "model.%d.%s.%s", fold, group, parts[index].name);
    return parts[index];
}

Status calibration_write(Stream *stream, const char *group, int fold, Task task, const Variables *variables,
                         const Calibration *calibration) {
    Calibration copy = *calibration;
    for (int i = 0; i < PART_COUNT; i++) {
        CalibrationTensor part = calibration_part(stream->arena, group, fold, task, variables, &copy, i);
        TRY(part.name ? stream_put(stream, part.name, TYPE_F32, part.shape, *part.values) : STATUS_FAILURE);
    }
    return STATUS_OK;
}

Status calibration_read(const Stream *stream, const char *group, int fold, Task task, const Variables *variables,
                        Calibration *calibration) {
    for (int i = 0; i < PART_COUNT; i++) {
        CalibrationTensor part = calibration_part(stream->arena, group, fold, task, variables, calibration, i);
        TRY(part.name ? stream_get(stream, part.name, TYPE_F32, part.shape, part.values) : STATUS_FAILURE);
        for (size_t j = 0; j < tensor_bytes(stream_find(stream, part.name)) / sizeof(float); j++)
            if (!(fabsf((*part.values)[j]) < 1e30F))
                return STREAM_INVALID(stream, "%s is not finite", part.name);
    }
    return STATUS_OK;
}
