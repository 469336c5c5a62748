// A study's risks at fixed horizons, beside what became of each subject.
#include "report/sources.h"

#include "report/follow_up.h"
#include "report/risk_series.h"
#include "study/outlook.h"

#include <float.h>
#include <math.h>

typedef struct {
    const Cohort *cohort;
    const Plan *plan;
    Outlook outlook;
    int classes, slots; // as in Forecasts: a slot for each class but the first, and then perhaps death's
    int *series;        // [slots, horizons]
    double gap;
} OutlookReader;

static Status open_series(Arena *arena, OutlookReader *reader, Names classes, PredictionSet *set) {
    int horizons = reader->outlook.horizon_count;
    ALLOC(arena, reader->series, reader->slots * horizons);
    for (int slot = 0; slot < reader->slots; slot++) {
        const char *death = class_find(classes, DEATH_CLASS) < 0 ? DEATH_CLASS : "(" DEATH_CLASS ")";
        for (int h = 0; h < horizons; h++) {
            int *index = &reader->series[slot * horizons + h];
            TRY(risk_series_open(set, slot + 1 < classes.count ? classes.items[slot + 1] : death, slot + 1,
                                 reader->outlook.horizons[h], index));
            set->series[*index].shards++;
        }
    }
    return STATUS_OK;
}

// A model with no risks of its own is judged by its probability of the class or a worse one.
static double risk_of(const OutlookReader *reader, int index, int h, int slot) {
    const Outlook *outlook = &reader->outlook;
    ptrdiff_t row = ((ptrdiff_t)index * outlook->horizon_count + h) * reader->classes;
    if (outlook->risk)
        return outlook->risk[row + slot];
    double sum = 0;
    for (int k = slot + 1; k < reader->classes; k++)
        sum += outlook->probability[row + k];
    return fmin(sum, 1);
}

static TimeAtRisk follow(const OutlookReader *reader, int subject, Landmark landmark, int slot) {
    if (slot + 1 == reader->classes)
        return follow_to_death(reader->cohort, subject, landmark);
    int class =
        reader->plan->task == TASK_CONVERT ? last_diagnosis(reader->cohort, subject, landmark.history) + 1 : slot + 1;
    return follow_to_class(reader->cohort, reader->plan, reader->gap, subject, landmark, class);
}

static Status add_landmark(const OutlookReader *reader, int index, PredictionSet *set) {
    const Outlook *outlook = &reader->outlook;
    int subject = outlook->subject[index];
    Landmark landmark = {outlook->history[index], outlook->landmark[index]};
    Trait traits[MAX_FACETS];
    const char *fold = SHORT_TEXT("%d", outlook->fold[index]);
    history_traits(reader->cohort, subject, landmark.history, fold, set->facets, traits);
    RiskOrigin given = {reader->cohort->subjects.items[subject],
                        landmark.month,
                        traits,
                        .line = index,
                        .change = NAN,
                        .forecast_change = NAN},
               *origin = NULL;
    TRY(risk_series_add_origin(set, given, &origin));
    for (int slot = 0; slot < reader->slots; slot++) {
        TimeAtRisk end = follow(reader, subject, landmark, slot);
        for (int h = 0; end.is_at_risk && h < outlook->horizon_count; h++) {
            double horizon = outlook->horizons[h], risk = risk_of(reader, index, h, slot);
            // Months are floats, so a visit on the horizon may seem just off it.
            double time = fabs(end.time - horizon) <= 2 * FLT_EPSILON * (landmark.month + horizon) ? horizon : end.time;
            if (horizon > 0 && !isnan(risk))
                TRY(risk_series_add_row(set, reader->series[slot * outlook->horizon_count + h],
                                        (RiskRow){{risk, time, end.cause, 0}, origin}));
        }
    }
    return STATUS_OK;
}

Status read_study_risks(const Stream *stream, const Cohort *cohort, const Plan *plan, const Forecasts *forecasts,
                        const Gathering *gathering, PredictionSet *set) {
    if (gathering->skips_risks || !outlook_present(stream))
        return STATUS_OK;
    SCOPED_ARENA(scratch);
    OutlookReader reader = {cohort, plan, .classes = forecasts->classes.count};
    TRY(outlook_read(stream, cohort, forecasts, &reader.outlook));
    reader.slots = reader.classes - 1 + (forecasts->risks && forecasts->deaths && cohort->died);
    if (cohort->died)
        TRY(usual_gap(cohort, &reader.gap));
    if (cohort->died && !forecasts->deaths && plan->task == TASK_STAGE && set->sources.count == 1)
        note("%s: knows nothing of deaths, so its risks, which are scored as before death, will seem too high",
             set->name);
    TRY(open_series(&scratch, &reader, forecasts->classes, set));
    for (int index = 0; index < reader.outlook.count; index++)
        TRY(add_landmark(&reader, index, set));
    return STATUS_OK;
}
