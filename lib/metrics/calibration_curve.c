#include "metrics/calibration_curve.h"

#include "base/portable.h"
#include "metrics/logistic.h"

#include <math.h>
#include <string.h>

// With fewer events, or fewer cases without one, than this, the spline has three knots and not four.
enum { EVENTS_FOR_FOUR_KNOTS = 100 };

// Harrell's quantiles, by the number of knots.
static const double KNOT_LEVELS[MAX_TERMS + 1][MAX_TERMS] = {[3] = {0.1, 0.5, 0.9}, [4] = {0.05, 0.35, 0.65, 0.95}};

typedef struct {
    Logistic model; // with as many terms as knots; two is a straight line
    double knots[MAX_TERMS], coefficients[MAX_TERMS];
} Spline;

static double cube_above(double x, double knot) {
    return x > knot ? (x - knot) * (x - knot) * (x - knot) : 0;
}

static void spline_terms(const Spline *spline, double risk, double *terms) {
    int count = spline->model.terms;
    double x = logit(risk), last = spline->knots[count - 1], before = spline->knots[count - 2];
    double span = last - spline->knots[0];
    terms[0] = 1;
    terms[1] = x;
    for (int j = 0; j + 2 < count; j++) {
        double knot = spline->knots[j];
        double tails = cube_above(x, last) * (before - knot) - cube_above(x, before) * (last - knot);
        terms[j + 2] = (cube_above(x, knot) + tails / (last - before)) / (span * span);
    }
}

static double spline_value(const Spline *spline, const double *coefficients, double risk) {
    double terms[MAX_TERMS], score = 0;
    spline_terms(spline, risk, terms);
    for (int j = 0; j < spline->model.terms; j++)
        score += coefficients[j] * terms[j];
    return expit(score);
}

// Takes fewer knots until there is a fit, since they may coincide or the outcomes be separated.
static Status fit_spline(Arena *arena, RiskCases cases, const double *sorted_risks, Spline *spline) {
    double *design = NULL, *outcome = NULL, *weight = NULL;
    ALLOC(arena, design, (size_t)cases.count * MAX_TERMS);
    ALLOC(arena, outcome, cases.count);
    ALLOC(arena, weight, cases.count);
    censoring_weights(cases, NULL, weight);
    int events = 0;
    for (int i = 0; i < cases.count; i++) {
        outcome[i] = risk_case_is_event(cases, i);
        events += risk_case_is_event(cases, i);
    }
    int knots = min_int(events, cases.count - events) < EVENTS_FOR_FOUR_KNOTS ? 3 : 4;
    do {
        *spline = (Spline){.model = {cases.count, knots, design, NULL, outcome}};
        for (int j = 0; j < knots; j++)
            spline->knots[j] = logit(sorted_quantile(sorted_risks, cases.count, KNOT_LEVELS[knots][j]));
        for (int i = 0; i < cases.count; i++)
            spline_terms(spline, cases.items[i].risk, design + (size_t)i * (size_t)knots);
        logistic_fit(&spline->model, weight, spline->coefficients);
    } while (isnan(spline->coefficients[0]) && --knots >= 2);
    return STATUS_OK;
}

typedef struct {
    RiskCases cases;
    const Spline *spline;
    double (*fits)[MAX_TERMS];
} Refitting;

static void refit(void *context, int replicate, const int32_t *times, double *weight) {
    const Refitting *refitting = context;
    if (replicate == WHOLE_SAMPLE)
        return;
    double *fit = memcpy(refitting->fits[replicate], refitting->spline->coefficients, sizeof *refitting->fits);
    if (isnan(censoring_weights(refitting->cases, times, weight)))
        fit[0] = NAN;
    logistic_fit(&refitting->spline->model, weight, fit);
}

Status calibration_curve(RiskCases cases, double low, double high, Bootstrap bootstrap, CalibrationCurve *curve) {
    SCOPED_ARENA(scratch);
    double *risks = NULL, *values = NULL, (*fits)[MAX_TERMS] = NULL;
    ALLOC(&scratch, risks, cases.count);
    ALLOC(&scratch, values, bootstrap.resamples);
    ALLOC(&scratch, fits, bootstrap.resamples);
    for (int i = 0; i < cases.count; i++)
        risks[i] = cases.items[i].risk;
    sort_defined(risks, cases.count);
    Spline spline;
    TRY(fit_spline(&scratch, cases, risks, &spline));
    TRY(bootstrap_run(bootstrap, (size_t)cases.count, refit, &(Refitting){cases, &spline, fits}));
    curve->count = isnan(spline.coefficients[0]) ? 0 : CURVE_POINTS;
    for (int point = 0; point < curve->count; point++) {
        double risk = curve->risk[point] = low + (high - low) * point / (CURVE_POINTS - 1);
        for (int replicate = 0; replicate < bootstrap.resamples; replicate++)
            values[replicate] = spline_value(&spline, fits[replicate], risk);
        curve->observed[point] =
            estimate_from_replicates(spline_value(&spline, spline.coefficients, risk), values, bootstrap.resamples);
    }
    return STATUS_OK;
}
