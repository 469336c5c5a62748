// The readers that add a file to a prediction set.
#pragma once

#include "report/prediction_set.h"
#include "study/cohort.h"
#include "table/table.h"

// One shard of a study, and the last-diagnosis baseline on the same rows. Markers are read only if wanted.
Status read_study_forecasts(const Stream *stream, bool with_markers, PredictionSet *set, PredictionSet *baseline);

// Only the folds' training logs, which need no forecasts.
Status read_study_logs(const Stream *stream, PredictionSet *set);

Status read_csv_forecasts(Table *table, PredictionSet *set);

bool is_submission(const Table *table);
// A TADPOLE submission, against the dated visits of `truth`.
Status read_submission(Table *table, const Cohort *truth, const char *truth_name, PredictionSet *set);

// The traits that a cohort gives a subject: for each facet that names a column, the first value observed.
void subject_traits(const Cohort *cohort, int subject, Names facets, Trait traits[MAX_FACETS]);
// A cell, over its divisor if it has one: the visit's, else the subject's latest earlier one.
double divided_value(const Cohort *cohort, int subject, int visit, int column);
