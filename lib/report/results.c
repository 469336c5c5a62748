#include "report/results.h"

#include "base/portable.h"
#include "report/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Resamples of fewer subjects say too little about the people who were not seen.
enum { LEAST_RESAMPLED = 10 };

typedef struct {
    Sample *items;
    int count;
} Samples;

typedef struct {
    Samples groups; // the first is all rows
    Samples folds;
} ScoredGroup;

typedef struct {
    Arena *arena;
    const Scoring *scoring;
    Result **end;   // of the list
    double *values; // room for every resample or fold
} Builder;

static Status score_folds(Arena *arena, const PredictionSet *set, Scoring scoring, Samples *samples) {
    Groups folds;
    TRY(groups_of(arena, set, FOLD_FACET, (Cuts){0}, &folds));
    ALLOC(arena, samples->items, folds.count);
    scoring.resamples = scoring.by_fold ? scoring.resamples : 0;
    for (const Group *fold = folds.items; fold < folds.items + folds.count && fold->trait.word; fold++) {
        Sample *sample = &samples->items[samples->count++];
        TRY(sample_classes(arena, set, *fold, &scoring, sample));
        const FoldRecord *record = set->folds ? &set->folds[strtol(fold->trait.word, NULL, 10)] : NULL;
        if (record && !isnan(record->fit[FIT_ACCURACY])) {
            memcpy(sample->point.fit, record->fit, sizeof record->fit);
            sample->features |= HAS_FIT;
        }
    }
    return STATUS_OK;
}

static Status score_markers(Arena *arena, const PredictionSet *set, const Scoring *scoring, Samples *samples) {
    const MarkerRow *rows = set->marker_rows;
    if (set->marker_count == 0 && scoring->by_marker)
        note("%s: has no marker's estimate beside an observed value", set->name);
    for (int first = 0, end = 0; first < set->marker_count; first = end) {
        while (end < set->marker_count && rows[end].marker == rows[first].marker)
            end++;
        TRY(sample_marker(arena, set, rows + first, end - first, scoring, &samples->items[samples->count++]));
    }
    return STATUS_OK;
}

static Status score_prediction_set(Arena *arena, const PredictionSet *set, const Scoring *scoring,
                                   ScoredGroup *scored) {
    Groups groups[MAX_FACETS] = {0};
    TRY(score_folds(arena, set, *scoring, &scored->folds));
    int most = 1 + scored->folds.count + set->markers.count;
    for (int facet = FOLD_FACET + 1; facet < set->facets.count; facet++) {
        TRY(groups_of(arena, set, facet, scoring->cuts, &groups[facet]));
        most += groups[facet].count;
    }
    Samples *samples = &scored->groups;
    ALLOC(arena, samples->items, most);
    TRY(sample_classes(arena, set, (Group){.name = GROUP_POOLED}, scoring, &samples->items[samples->count++]));
    for (int fold = 0; scoring->by_fold && fold < scored->folds.count; fold++)
        samples->items[samples->count++] = scored->folds.items[fold];
    for (int facet = FOLD_FACET + 1; facet < set->facets.count; facet++)
        for (int i = 0; i < groups[facet].count; i++)
            TRY(sample_classes(arena, set, groups[facet].items[i], scoring, &samples->items[samples->count++]));
    return score_markers(arena, set, scoring, samples);
}

static Status add_result(Builder *builder, Result result, Result **added) {
    ALLOC(builder->arena, *added, 1);
    if (result.is_difference)
        TAKE(result.group,
             arena_printf(builder->arena, "%s" GROUP_AGAINST "%s", result.group, builder->scoring->against->name));
    **added = result;
    *builder->end = *added;
    builder->end = &(*added)->next;
    return STATUS_OK;
}

// With a reference, the difference from it.
static Estimate group_estimate(Builder *builder, const Sample *sample, const Sample *reference, int metric,
                               int resamples) {
    const Metric *about = &METRICS[metric];
    double value = measure_of(&sample->point, metric) - (reference ? measure_of(&reference->point, metric) : 0);
    if (about->is_auc && sample->is_unrankable)
        return estimate_of(NAN);
    // Classes that do not overlap in the sample overlap in no resample.
    if (sample->members < LEAST_RESAMPLED || (about->is_auc && !reference && (value == 0 || value == 1)))
        return estimate_of(value);
    for (int i = 0; i < resamples; i++)
        builder->values[i] = measure_of(&sample->replicates[i], metric) -
                             (reference ? measure_of(&reference->replicates[i], metric) : 0);
    Estimate estimate = estimate_from_replicates(value, builder->values, resamples);
    if (about->is_calibration && !isnan(estimate.low)) {
        double reach = sample->reach[about->confidence] + (reference ? reference->reach[about->confidence] : 0);
        estimate.low = fmax(value - reach, reference ? -1 : 0);
        estimate.high = fmin(value + reach, 1);
        estimate.p = NAN;
    }
    return estimate;
}

static Status add_group(Builder *builder, const PredictionSet *set, const Sample *sample, const Sample *reference) {
    Result *result = NULL;
    unsigned features = sample->features & (reference ? reference->features : ~0U);
    TRY(add_result(builder, (Result){set, sample->group, sample->n, features, .is_difference = reference}, &result));
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        bool resampled = result_has(result, metric) && !(METRICS[metric].needs & HAS_FIT);
        result->estimates[metric] =
            group_estimate(builder, sample, reference, metric, resampled ? builder->scoring->resamples : 0);
    }
    return STATUS_OK;
}

// Folds are told by their subjects, since rivals number them differently.
static const Sample *find_twin(Samples samples, const Sample *sample, bool by_name) {
    for (const Sample *twin = samples.items; twin < samples.items + samples.count; twin++)
        if (twin->fingerprint == sample->fingerprint && (!by_name || strcmp(twin->group, sample->group) == 0))
            return twin;
    return NULL;
}

static double test_to_train(const PredictionSet *set, const PredictionSet *reference, int folds) {
    double known = fmax(set->test_to_train, reference->test_to_train);
    return known > 0 ? known : 1.0 / max_int(folds - 1, 1);
}

static Status add_folds(Builder *builder, const PredictionSet *set, Samples folds, const Samples *reference) {
    const Sample **twins = NULL;
    ALLOC(builder->arena, twins, folds.count);
    unsigned features = ~0U;
    for (int fold = 0; fold < folds.count; fold++) {
        if (reference && !(twins[fold] = find_twin(*reference, &folds.items[fold], false))) {
            note("%s: its folds are not those of %s, so there is no t-test", set->name,
                 builder->scoring->against->name);
            return STATUS_OK;
        }
        features &= folds.items[fold].features & (reference ? twins[fold]->features : ~0U);
    }
    Result *result = NULL;
    TRY(add_result(builder, (Result){set, GROUP_FOLDS, folds.count, features, true, .is_difference = reference},
                   &result));
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        for (int fold = 0; fold < folds.count; fold++) {
            builder->values[fold] = measure_of(&folds.items[fold].point, metric) -
                                    (reference ? measure_of(&twins[fold]->point, metric) : 0);
            result->defined[metric] += !isnan(builder->values[fold]);
        }
        // Noise adds more to one model's calibration error than to another's, in every fold alike, and would pass the
        // test.
        result->estimates[metric] =
            reference && !METRICS[metric].is_calibration
                ? estimate_from_fold_differences(builder->values, folds.count,
                                                 test_to_train(set, builder->scoring->against, folds.count))
                : estimate_from_folds(builder->values, folds.count);
    }
    return STATUS_OK;
}

static Status add_prediction_set(Builder *builder, const PredictionSet *set, const ScoredGroup *scored,
                                 const ScoredGroup *reference) {
    for (int i = 0; i < scored->groups.count; i++) {
        const Sample *sample = &scored->groups.items[i];
        bool is_fold = builder->scoring->by_fold && i >= 1 && i <= scored->folds.count;
        const Sample *twin =
            reference ? find_twin(is_fold ? reference->folds : reference->groups, sample, !is_fold) : NULL;
        if (twin || !reference)
            TRY(add_group(builder, set, sample, twin));
        else if (!is_fold)
            note("%s: %s has other rows in %s, so there is no difference", set->name, builder->scoring->against->name,
                 sample->group);
        if (scored->folds.count && i == (builder->scoring->by_fold ? scored->folds.count : 0))
            TRY(add_folds(builder, set, scored->folds, reference ? &reference->folds : NULL));
    }
    return STATUS_OK;
}

Status results_compute(Arena *arena, PredictionSets sets, const Scoring *scoring, const Result **results) {
    Result *first = NULL;
    Builder builder = {arena, scoring, &first, NULL};
    ScoredGroup *scored = NULL;
    ALLOC(arena, builder.values, max_int(scoring->resamples, MAX_GROUPS));
    ALLOC(arena, scored, sets.count);
    for (int i = 0; i < sets.count; i++) {
        TRY(score_prediction_set(arena, &sets.items[i], scoring, &scored[i]));
        TRY(add_prediction_set(&builder, &sets.items[i], &scored[i], NULL));
    }
    for (int i = 0; scoring->against && i < sets.count; i++)
        if (&sets.items[i] != scoring->against)
            TRY(add_prediction_set(&builder, &sets.items[i], &scored[i], &scored[scoring->against - sets.items]));
    *results = first;
    return STATUS_OK;
}
