// What the steps of cleaning share.
#pragma once

#include "prepare/clean.h"
#include "prepare/clean_changes.h"

// The columns of one table that hold a field.
typedef struct {
    int count, columns[MAX_ALTERNATIVES];
    int date_column;                                // or -1
    int in_range, out_of_range, first_out_of_range; // counts of cells, and a line
} Binding;

typedef struct {
    Table *table;
    Changes *changes;
    Binding *bindings; // [the schema's fields]
    bool has[ROLE_COUNT];
    bool timed;    // has a time, a date, or a date's parts
    bool standing; // has a row a subject, which holds at all their visits
} Source;

// One row, as read.
typedef struct {
    const char *subject, *visit; // the visit's name is empty if unknown
    const Source *source;
    int line;
    int32_t label;
    double time; // in months; NaN if unknown
    bool dated;  // the time is counted from 1970, not from the subject's baseline
    DateReadings readings;
    int32_t date;
    uint32_t selected; // a bit for each condition that the row is known to meet
    float *values;     // [columns]
} Record;

typedef struct {
    Arena *arena;
    const CleanSettings *settings;
    Changes changes;
    Schema schema;
    Source *sources;
    int source_count;
    Variables variables;
    const Field **column_fields; // [columns]
    uint32_t all_selected;
    Record *records;
    int record_count;
} Cleaning;

static inline Place record_place(const Record *record) {
    return (Place){.file = record->source->table->name, .line = record->line, .subject = record->subject};
}

bool flags_state_layout(const ColumnFlags *flags);
Status check_flags(const CleanSettings *settings);
// Needs the tables open.
Status schema_from_flags(const Cleaning *cleaning, Schema *schema);

// Opens the tables, settles the schema and binds its fields to their columns.
Status choose_layout(Cleaning *cleaning, const Input *inputs);
// Fails unless some table has the column, and then suggests the nearest.
Status require_anywhere(const Cleaning *cleaning, const char *name);
// Settles which markers and covariates the cohort has.
Status choose_variables(Cleaning *cleaning);

// Whether the current row's cell says the word, in any letter case or, for a number, in any spelling.
bool cell_says(const Table *table, int column, const char *word);
// The code that a cell says, or NULL.
const Code *cell_code(const Table *table, int column, const Field *field);
// The current row's value for a field, unless `value` already has one. A cell that disagrees with it is reported.
Status read_field(const Source *source, const Field *field, Binding *binding, const char *subject, double *value);
// After the last row: refuses a column whose values were mostly out of range.
Status check_units(const Source *source, const Schema *schema);

Status read_records(Cleaning *cleaning);
Status check_subject_rows(const Record *record, int count);

// Puts one subject's records on one clock, gives those of a visit in several tables the same time, and sorts them:
// first those with a time, by time.
void place_in_time(Cleaning *cleaning, Record *records, int count);

Status gather_visits(Cleaning *cleaning, Cohort *cohort);
