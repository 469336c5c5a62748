#include "ensemble/conformal.h"

#include "study/disclosure.h"

#include <math.h>
#include <stdlib.h>

// Fewer errors than this say too little about a quantile.
enum { FEWEST_ERRORS = 20 };

typedef struct {
    float error, weight;
    int subject;
} Weighted;

static int compare_errors(const void *a, const void *b) {
    float x = ((const Weighted *)a)->error, y = ((const Weighted *)b)->error;
    return (x > y) - (x < y);
}

// The end of the shortest run of errors from `first` that has enough subjects, or 0 if there is none.
static int run_end(const Weighted *errors, int first, int count) {
    int subjects[FEWEST_SUBJECTS], found = 0;
    for (int i = first; i < count; i++) {
        int at = 0;
        while (at < found && subjects[at] != errors[i].subject)
            at++;
        subjects[at] = errors[i].subject;
        if (at == found && ++found == FEWEST_SUBJECTS)
            return i + 1;
    }
    return 0;
}

// An exact quantile is one subject's error. Microaggregation puts means of runs of sorted errors in their place, and
// quantiles lie on lines between those. Past the last mean they go to `beyond`, or if that is 0 follow an exponential
// tail.
static void pool_quantiles(const Weighted *errors, int count, double step, int levels, float beyond, float *quantiles) {
    double below = 0, middle = 0, mean = 0;
    int level = 0;
    for (int first = 0, end = run_end(errors, 0, count), next = 0; end; first = end, end = next) {
        next = run_end(errors, end, count);
        double weight = 0, sum = 0;
        for (int i = first; i < (next ? end : count); i++) {
            weight += errors[i].weight;
            sum += (double)errors[i].weight * errors[i].error;
        }
        double to_middle = below + (weight + weight / ((next ? end : count) - first)) / 2, to_mean = sum / weight;
        for (; level < levels && (level + 1) * step <= to_middle; level++)
            quantiles[level] = (float)(mean + (to_mean - mean) * ((level + 1) * step - middle) / (to_middle - middle));
        below += weight;
        middle = to_middle;
        mean = to_mean;
    }
    for (double total = (levels + 1) * step; level < levels; level++) {
        double at = (level + 1) * step;
        quantiles[level] = at > below ? beyond : (float)(mean + (beyond - mean) * (at - middle) / (below - middle));
        if (beyond == 0 && below > 0)
            quantiles[level] = (float)(mean * log1p(-at / total) / log1p(-middle / total));
    }
}

// quantiles[i] is the least error with (i + 1) * step of weight at or below it, or `beyond` if there is none.
static void take_quantiles(Weighted *errors, int count, double step, int levels, float beyond, bool pooled,
                           float *quantiles) {
    qsort(errors, (size_t)count, sizeof *errors, compare_errors);
    if (pooled) {
        pool_quantiles(errors, count, step, levels, beyond, quantiles);
        return;
    }
    double below = 0;
    for (int level = 0, taken = 0; level < levels; level++) {
        while (taken < count && below < (level + 1) * step)
            below += errors[taken++].weight;
        quantiles[level] = taken > 0 && below >= (level + 1) * step ? errors[taken - 1].error : beyond;
    }
}

Status conformal_thresholds(const View *view, const Queries *queries, const Predictions *predictions, bool pooled,
                            float *thresholds) {
    SCOPED_ARENA(scratch);
    Weighted *errors = NULL;
    ALLOC(&scratch, errors, queries->count);
    int count = 0, subjects = 0;
    for (int subject = 0; subject < view->subject_count; subject++) {
        int first = count;
        for (ptrdiff_t q = queries->first[subject]; q < queries->first[subject + 1]; q++)
            if (predictions->truth[q] != NO_LABEL)
                errors[count++] = (Weighted){
                    1 - predictions->probability[q * predictions->classes + predictions->truth[q]], 0, subject};
        for (int i = first; i < count; i++)
            errors[i].weight = 1 / (float)(count - first);
        subjects += count > first;
    }
    // Subjects are what is exchangeable, so each weighs 1, and so does the unseen one that might be worse than all.
    take_quantiles(errors, count, (subjects + 1.0) / SET_LEVELS, SET_LEVELS, 1, pooled, thresholds);
    // That covers the average subject. The average visit is further off and harder, and must be covered too.
    float by_visit[SET_LEVELS];
    for (int i = 0; i < count; i++)
        errors[i].weight = (float)subjects / (float)count;
    take_quantiles(errors, count, (subjects + 1.0) / SET_LEVELS, SET_LEVELS, 1, pooled, by_visit);
    for (int level = 0; level < SET_LEVELS; level++)
        thresholds[level] = fmaxf(thresholds[level], by_visit[level]);
    return STATUS_OK;
}

static int band_of(const float *ends, bool seen, float horizon) {
    int band = 0;
    while (band < HORIZON_BANDS - 1 && horizon > ends[band])
        band++;
    return seen ? band : UNSEEN_BAND;
}

// The errors of a marker's forecasts in the bands from `low` to `high`.
static int collect_errors(const View *view, const Queries *queries, const EnsembleOutputs *outputs, const float *bands,
                          int marker, int low, int high, Weighted *errors) {
    int count = 0;
    for (int subject = 0; subject < view->subject_count; subject++) {
        bool seen = false;
        for (int q = queries->first[subject]; q < queries->first[subject + 1]; q++) {
            const Query *query = &queries->items[q];
            if (query_starts_prefix(queries, subject, q))
                seen = !isnan(view_last_value(view, subject, query->prefix, marker));
            int band = band_of(bands, seen, query_horizon(view, subject, query));
            float error = view_values(view, query->row)[marker] - output_row(&outputs->mean, BLOCK_MARKERS, q)[marker];
            if (band >= low && band <= high && !isnan(error))
                errors[count++] = (Weighted){fabsf(error), 1, subject};
        }
    }
    return count;
}

// With nothing to go by, a z-score is taken to be normal.
static float normal_half_width(double coverage) {
    double width = 0;
    for (int step = 0; step < 20; step++)
        width += (coverage - erf(width / M_SQRT2)) * exp(width * width / 2) * sqrt(M_PI / 2);
    return (float)width;
}

Status conformal_half_widths(const View *view, const Queries *queries, const EnsembleOutputs *outputs, int markers,
                             bool pooled, Calibration *calibration) {
    SCOPED_ARENA(scratch);
    float *widths = calibration->half_widths;
    Weighted *errors = NULL;
    ALLOC(&scratch, errors, queries->count);
    for (int marker = 0; marker < markers; marker++)
        for (int band = 0; band <= UNSEEN_BAND; band++, widths += INTERVAL_LEVELS) {
            // A thin band borrows from its neighbours.
            int count = 0, last = max_int(band, HORIZON_BANDS - 1);
            bool thin = true;
            for (int radius = 0; thin && radius < (band == UNSEEN_BAND ? 1 : HORIZON_BANDS); radius++) {
                count = collect_errors(view, queries, outputs, calibration->bands, marker, band - radius,
                                       min_int(band + radius, last), errors);
                thin = count < FEWEST_ERRORS || (pooled && !run_end(errors, 0, count));
            }
            take_quantiles(errors, count, (count + 1.0) / (INTERVAL_LEVELS + 1), INTERVAL_LEVELS, 0, pooled, widths);
            for (int level = 0; thin && level < INTERVAL_LEVELS; level++)
                widths[level] = normal_half_width((level + 1.0) / (INTERVAL_LEVELS + 1));
        }
    return STATUS_OK;
}

static float band_half_width(const Calibration *calibration, int marker, int band, double coverage) {
    const float *widths = calibration->half_widths + (ptrdiff_t)(marker * (HORIZON_BANDS + 1) + band) * INTERVAL_LEVELS;
    double position = coverage * (INTERVAL_LEVELS + 1) - 1;
    int level = min_int((int)position, INTERVAL_LEVELS - 2);
    return (float)(widths[level] + (position - level) * (widths[level + 1] - widths[level]));
}

float conformal_half_width(const Calibration *calibration, int marker, bool seen, float horizon, double coverage) {
    if (!seen)
        return band_half_width(calibration, marker, UNSEEN_BAND, coverage);
    const float *middles = calibration->bands + HORIZON_BANDS;
    int band = 0;
    while (band < HORIZON_BANDS - 2 && horizon > middles[band + 1])
        band++;
    float part = (horizon - middles[band]) / (middles[band + 1] - middles[band]);
    float near = band_half_width(calibration, marker, band, coverage),
          far = band_half_width(calibration, marker, band + 1, coverage);
    return part <= 0 ? near : part >= 1 ? far : near + part * (far - near);
}
