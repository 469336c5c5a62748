// Charts of ern-metrics' tables, and of one subject's forecast.
#pragma once

#include "plot/chart.h"
#include "stream/stream.h"
#include "table/table.h"

typedef struct {
    const char *subject; // may be NULL if there is only one
    Names markers;       // none for the first few
} PatientChoice;

// Whether the header is exactly these columns, given as "a,b,c".
bool table_has_columns(const Table *table, const char *columns);

// For a column that the table is known to have. A cell of a column that it lacks is empty.
const char *named_text(const Table *table, const char *column);
Status named_number(const Table *table, const char *column, double *value);

// These set `known` to whether the table is one of theirs, and read it only if so.
Status chart_curves(Table *table, Chart *chart, bool *known);
Status chart_scores(Table *table, Chart *chart, bool *known);
Status chart_patient_table(Table *table, PatientChoice choice, Chart *chart, bool *known);

Status chart_patient_stream(const Stream *stream, PatientChoice choice, Chart *chart);
