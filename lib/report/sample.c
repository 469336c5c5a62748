#include "report/sample.h"

#include "base/portable.h"
#include "metrics/curves.h"
#include "metrics/scorer.h"
#include "study/plan.h"

#include <omp.h>
#include <string.h>
#include <xxhash.h>

// Keeps threads' scratch on separate cache lines.
enum { PADDING = 32 };

// A group has an AUC if two classes have this many subjects each.
enum { LEAST_RANKED = 3 };

// Either cases or readings.
typedef struct {
    const Scorer *scorer;
    const Reading *readings;
    int reading_count;
    Intervals intervals;
} Material;

static Measures measure(const Material *material, const int32_t *weight, double *scratch, Gaps *gaps) {
    if (material->scorer)
        return (Measures){.classes = scorer_score(material->scorer, weight, scratch, gaps)};
    return (Measures){.marker =
                          readings_score(material->readings, material->reading_count, material->intervals, weight)};
}

// A resample depends on its number alone, so the thread that takes it changes nothing.
static Status resample(Arena *arena, const Material *material, const Scoring *scoring, Sample *sample) {
    SCOPED_ARENA(scratch);
    int threads = max_int(1, min_int(scoring->threads, scoring->resamples));
    size_t weight_size = (size_t)sample->subjects + PADDING;
    size_t scratch_size = (material->scorer ? scorer_scratch_size(material->scorer) : 0) + PADDING;
    int32_t *weights = NULL;
    double *scratches = NULL, *distances[CONFIDENCE_KINDS];
    for (int kind = 0; kind < CONFIDENCE_KINDS; kind++)
        ALLOC(&scratch, distances[kind], scoring->resamples);
    ALLOC(&scratch, weights, (size_t)threads * weight_size);
    ALLOC(&scratch, scratches, (size_t)threads * scratch_size);
    ALLOC(arena, sample->replicates, scoring->resamples);
    for (int subject = 0; subject < sample->subjects; subject++)
        weights[subject] = 1;
    Gaps observed = {0};
    sample->point = measure(material, weights, scratches, &observed);
#pragma omp parallel for num_threads(threads) schedule(dynamic, 16)
    for (int replicate = 0; replicate < scoring->resamples; replicate++) {
        size_t thread = (size_t)omp_get_thread_num();
        int32_t *weight = weights + thread * weight_size;
        resample_subjects(scoring->seed, replicate, sample->subjects, weight);
        Gaps gaps = {0};
        sample->replicates[replicate] = measure(material, weight, scratches + thread * scratch_size, &gaps);
        for (ConfidenceKind kind = 0; kind < CONFIDENCE_KINDS; kind++)
            distances[kind][replicate] = gaps_distance(&gaps, &observed, kind);
    }
    for (int kind = 0; kind < CONFIDENCE_KINDS; kind++)
        sample->reach[kind] = calibration_reach(distances[kind], scoring->resamples);
    return STATUS_OK;
}

static uint64_t hash_subject(const char *subject) {
    return XXH3_64bits(subject, strlen(subject));
}

static bool is_converter_task(Names classes) {
    Names outcomes = task_classes(TASK_CONVERT, NULL);
    return classes.count == OUTCOME_COUNT && names_find(classes, outcomes.items[OUTCOME_STABLE]) == OUTCOME_STABLE &&
           names_find(classes, outcomes.items[OUTCOME_CONVERTER]) == OUTCOME_CONVERTER;
}

// The cases are in the order of their subjects.
static int count_subjects(Cases cases, int class) {
    int count = 0, last = -1;
    for (const Case *item = cases.items; item < cases.items + cases.count; item++) {
        if (class == EVERY_CLASS || item->truth == class) {
            count += item->subject != last;
            last = item->subject;
        }
    }
    return count;
}

static bool can_be_ranked(Cases cases) {
    int large = 0;
    for (int k = 0; k < cases.classes; k++)
        large += count_subjects(cases, k) >= LEAST_RANKED;
    return large >= 2;
}

Status sample_classes(Arena *arena, const PredictionSet *set, Group group, const Scoring *scoring, Sample *sample) {
    SCOPED_ARENA(scratch);
    Cases cases;
    Material material = {0};
    TRY(prediction_set_cases(&scratch, set, group.rows, group.count, &cases));
    TRY(scorer_create(&scratch, cases, scoring->uncertain_above, &material.scorer));
    *sample = (Sample){.group = group.name, .n = cases.count, .subjects = set->subject_count};
    sample->members = count_subjects(cases, EVERY_CLASS);
    sample->is_unrankable = group.rows && !can_be_ranked(cases);
    sample->features = HAS_CLASSES | (set->has_sets ? HAS_SETS : 0);
    sample->features |= is_converter_task(set->classes) ? HAS_CONVERTERS : 0;
    for (int i = 0; i < cases.count; i++)
        sample->fingerprint += hash_subject(set->rows[group.rows ? group.rows[i] : i].subject);
    return resample(arena, &material, scoring, sample);
}

Status sample_marker(Arena *arena, const PredictionSet *set, const MarkerRow *rows, int count, const Scoring *scoring,
                     Sample *sample) {
    SCOPED_ARENA(scratch);
    Reading *readings = NULL;
    ALLOC(&scratch, readings, count);
    *sample = (Sample){.n = count, .subjects = rows[count - 1].reading.subject + 1, .features = HAS_MARKER};
    sample->members = sample->subjects;
    TAKE(sample->group, arena_printf(arena, "marker=%s", set->markers.items[rows->marker]));
    for (int i = 0; i < count; i++) {
        readings[i] = rows[i].reading;
        sample->fingerprint += hash_subject(rows[i].subject);
    }
    return resample(arena, &(Material){NULL, readings, count, set->intervals}, scoring, sample);
}
