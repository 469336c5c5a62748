#include "report/sample.h"

#include "base/portable.h"
#include "metrics/scorer.h"
#include "study/plan.h"

#include <omp.h>
#include <string.h>
#include <xxhash.h>

// Keeps threads' scratch on separate cache lines.
enum { PADDING = 32 };

// Either cases or readings.
typedef struct {
    const Scorer *scorer;
    const Reading *readings;
    int reading_count;
    double aim;
} Material;

static Measures measure(const Material *material, const int32_t *weight, double *scratch) {
    if (material->scorer)
        return (Measures){.classes = scorer_score(material->scorer, weight, scratch)};
    return (Measures){.marker = readings_score(material->readings, material->reading_count, material->aim, weight)};
}

// A resample depends on its number alone, so the thread that takes it changes nothing.
static Status resample(Arena *arena, const Material *material, const Scoring *scoring, Sample *sample) {
    SCOPED_ARENA(scratch);
    int threads = max_int(1, min_int(scoring->threads, scoring->resamples));
    size_t weight_size = (size_t)sample->subjects + PADDING;
    size_t scratch_size = (material->scorer ? scorer_scratch_size(material->scorer) : 0) + PADDING;
    int32_t *weights = NULL;
    double *scratches = NULL;
    ALLOC(&scratch, weights, (size_t)threads * weight_size);
    ALLOC(&scratch, scratches, (size_t)threads * scratch_size);
    ALLOC(arena, sample->replicates, scoring->resamples);
    for (int subject = 0; subject < sample->subjects; subject++)
        weights[subject] = 1;
    sample->point = measure(material, weights, scratches);
#pragma omp parallel for num_threads(threads) schedule(dynamic, 16)
    for (int replicate = 0; replicate < scoring->resamples; replicate++) {
        size_t thread = (size_t)omp_get_thread_num();
        int32_t *weight = weights + thread * weight_size;
        resample_subjects(scoring->seed, replicate, sample->subjects, weight);
        sample->replicates[replicate] = measure(material, weight, scratches + thread * scratch_size);
    }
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

Status sample_classes(Arena *arena, const Entrant *entrant, Group group, const Scoring *scoring, Sample *sample) {
    SCOPED_ARENA(scratch);
    Cases cases;
    Material material = {0};
    TRY(entrant_cases(&scratch, entrant, group.rows, group.count, &cases));
    TRY(scorer_create(&scratch, cases, scoring->uncertain_above, &material.scorer));
    *sample = (Sample){.group = group.name, .n = cases.count, .subjects = entrant->subject_count};
    sample->features = HAS_CLASSES | (entrant->has_sets ? HAS_SETS : 0);
    sample->features |= is_converter_task(entrant->classes) ? HAS_CONVERTERS : 0;
    for (int i = 0; i < cases.count; i++)
        sample->fingerprint += hash_subject(entrant->rows[group.rows ? group.rows[i] : i].subject);
    return resample(arena, &material, scoring, sample);
}

Status sample_marker(Arena *arena, const Entrant *entrant, const MarkerRow *rows, int count, const Scoring *scoring,
                     Sample *sample) {
    SCOPED_ARENA(scratch);
    Reading *readings = NULL;
    ALLOC(&scratch, readings, count);
    *sample = (Sample){.n = count, .subjects = rows[count - 1].reading.subject + 1, .features = HAS_MARKER};
    TAKE(sample->group, arena_printf(arena, "marker=%s", entrant->markers.items[rows->marker]));
    for (int i = 0; i < count; i++) {
        readings[i] = rows[i].reading;
        sample->fingerprint += hash_subject(rows[i].subject);
    }
    return resample(arena, &(Material){NULL, readings, count, entrant->interval}, scoring, sample);
}
