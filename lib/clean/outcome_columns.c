// The columns of outcomes, and their cells.
#include "base/json.h"
#include "clean/outcomes.h"

#include <math.h>
#include <string.h>
#include <time.h>

static const char STATUS_WORDS[] = "{\"yes\":1,\"y\":1,\"true\":1,\"t\":1,\"checked\":1,\"no\":0,\"n\":0,\"false\":0,"
                                   "\"f\":0,\"unchecked\":0}";

static Status set_field(const Cleaning *cleaning, const char *key, const char *text, bool status) {
    const char *column = text, *level = NULL;
    if (status)
        TRY(split_at_column(cleaning, text, &column, &level));
    TRY(require_anywhere(cleaning, column));
    json_t *schema = cleaning->schema.json;
    json_t *field =
        json_pack("{s:s, s:O*, s:s*, s:o*}", "column", column, "missing", json_object_get(schema, "missing"), "equals",
                  level, "codes", status ? json_loads(STATUS_WORDS, 0, NULL) : NULL);
    return json_object_set_new(schema, key, field) == 0 ? STATUS_OK
                                                        : FAIL(STATUS_USAGE, "the column flags must be text in UTF-8");
}

// New patients have no outcomes yet. One column of the two without the other is a mistake, and is left to be refused.
static Status find_absent(Cleaning *cleaning, const char *time, const char *status, bool *absent) {
    const char *column = NULL, *level = NULL;
    *absent = false;
    if (!status || require_anywhere(cleaning, time) == STATUS_OK)
        return STATUS_OK;
    TRY(split_at_column(cleaning, status, &column, &level));
    if (require_anywhere(cleaning, column) == STATUS_OK)
        return STATUS_OK;
    *absent = true;
    TRY(names_append(cleaning->arena, &cleaning->absent_outcomes, time));
    return names_append(cleaning->arena, &cleaning->absent_outcomes, column);
}

Status add_outcome_fields(Cleaning *cleaning) {
    static const char *const REPLACED[] = {"end_year", "end_month", "died", "deaths_within"};
    const ColumnFlags *flags = &cleaning->settings->flags;
    for (int i = 0; flags->end && i < COUNT_OF(REPLACED); i++)
        json_object_del(cleaning->schema.json, REPLACED[i]);
    bool no_deaths = false, no_events = false;
    TRY(find_absent(cleaning, flags->end, flags->died, &no_deaths));
    TRY(find_absent(cleaning, flags->event_time, flags->event, &no_events));
    if (no_deaths || no_events)
        note("there are no columns %s, so these are taken for new patients%s, to forecast and not to train on",
             names_listed(cleaning->absent_outcomes), no_events ? " who are free of the event" : "");
    if (flags->end && !no_deaths)
        TRY(set_field(cleaning, "end", flags->end, false));
    if (flags->died && !no_deaths)
        TRY(set_field(cleaning, "died", flags->died, true));
    if (flags->event && !no_events) {
        TRY(set_field(cleaning, "event", flags->event, true));
        TRY(set_field(cleaning, "event_time", flags->event_time, false));
    }
    return flags->end || flags->event ? reload_schema(cleaning) : STATUS_OK;
}

bool any_table_has(const Cleaning *cleaning, FieldRole role) {
    for (int i = 0; i < cleaning->source_count; i++)
        if (cleaning->sources[i].has[role])
            return true;
    return false;
}

static Status refuse_as_input(const Cleaning *cleaning, const Field *input) {
    for (int i = 0; i < input->columns.count; i++) {
        const Field *first = field_reading(cleaning, input->columns.items[i]);
        if (first && role_is_outcome(first->role))
            return FAIL(
                STATUS_USAGE,
                "the column %s tells a subject's future, as \"%s\", and cannot be an input too; leave it out of "
                "the markers and covariates",
                input->columns.items[i], first->name);
    }
    return STATUS_OK;
}

Status check_outcome_columns(const Cleaning *cleaning) {
    bool deaths = any_table_has(cleaning, FIELD_DIED), any = deaths;
    for (FieldRole role = FIELD_END; role_is_outcome(role); role++)
        any |= any_table_has(cleaning, role);
    for (int column = 0; any && column < column_count(&cleaning->variables); column++)
        TRY(refuse_as_input(cleaning, cleaning->column_fields[column]));
    if (deaths && names_find(cleaning->schema.classes, "death") >= 0)
        return FAIL(STATUS_USAGE, "a class named death would share the column risk_death with the deaths; give deaths "
                                  "in one way only, or rename the class");
    if (!deaths && !cleaning->settings->flags.died && cleaning->settings->deaths_within > 0)
        return FAIL(STATUS_USAGE, "--deaths-within needs deaths; give --end and --died");
    return STATUS_OK;
}

// The row's cell for a role, or -1. `field` is set if there is one.
static int cell_of(const Cleaning *cleaning, const Source *source, FieldRole role, const Field **field) {
    *field = source->has[role] ? schema_field(&cleaning->schema, role, NULL) : NULL;
    return *field ? filled_column(source, &cleaning->schema, *field) : -1;
}

static Status read_status(const Cleaning *cleaning, const Record *record, FieldRole role, double *happened) {
    const Source *source = record->source;
    const Field *field = source->has[role] ? schema_field(&cleaning->schema, role, NULL) : NULL;
    *happened = NAN;
    if (!field)
        return STATUS_OK;
    Binding *binding = &source->bindings[field - cleaning->schema.fields];
    if (read_field(source, field, binding, record->subject, happened) == STATUS_OK &&
        (isnan(*happened) || *happened == 0 || *happened == 1))
        return STATUS_OK;
    return CELL_FAIL(source->table, binding->columns[0],
                     "is not 1 or 0; name the value that means yes, as in --%s %s=%.80s", field->name,
                     field->columns.items[0], table_text(source->table, binding->columns[0]));
}

// A month of NaN stands for the whole year.
static bool set_period(Moment *moment, double year, double month) {
    if (year != floor(year) || fabs(year) > INT16_MAX ||
        !(isnan(month) || (month == floor(month) && fabs(month) <= 12)))
        return false;
    int first = isnan(month) ? 1 : (int)month, last = isnan(month) ? 12 : (int)month;
    int32_t start = date_from_parts((int)year, first, 1),
            next = date_from_parts((int)year + last / 12, last % 12 + 1, 1);
    if (start == NOT_A_DATE || next == NOT_A_DATE)
        return false;
    moment->readings = (DateReadings){.day_first = start, .month_first = start};
    moment->more_days = next - start - 1;
    return true;
}

static Status read_end_parts(const Cleaning *cleaning, const Source *source, Moment *moment) {
    const Field *field = NULL;
    double year = NAN, month = NAN;
    TRY(table_number(source->table, cell_of(cleaning, source, FIELD_END_YEAR, &field), &year));
    TRY(table_number(source->table, cell_of(cleaning, source, FIELD_END_MONTH, &field), &month));
    return isnan(year) || set_period(moment, year, month)
               ? STATUS_OK
               : TABLE_FAIL(source->table, "year %g, month %g is not a date; correct it", year, month);
}

// In a layout with both times and dates, the cell may be either.
static Status read_moment(const Cleaning *cleaning, const Record *record, FieldRole role, DateEvidence *evidence,
                          Moment *moment) {
    const Table *table = record->source->table;
    const Field *field = NULL, *time = schema_field(&cleaning->schema, FIELD_TIME, NULL);
    int column = cell_of(cleaning, record->source, role, &field);
    *moment = (Moment){.months = NAN, .readings = NO_READINGS, .date = NO_DATE};
    if (column < 0)
        return STATUS_OK;
    if (any_table_has(cleaning, FIELD_TIME)) {
        Status status = table_number(table, column, &moment->months);
        moment->months = status == STATUS_OK ? moment->months * time->scale : NAN;
        if (status == STATUS_OK || !(any_table_has(cleaning, FIELD_DATE) || any_table_has(cleaning, FIELD_DAY)))
            return status;
    }
    TRY(read_date_cell(record->source, field, column, record->subject, evidence, &moment->readings));
    struct tm parts = {0};
    const char *rest = strptime(table_text(table, column), "%Y-%m", &parts);
    if (rest && !*rest && readings_known(moment->readings))
        set_period(moment, parts.tm_year + 1900, parts.tm_mon + 1);
    return STATUS_OK;
}

Status read_outcomes(const Cleaning *cleaning, DateEvidence *evidence, Record *record) {
    Outcomes outcomes;
    Moment *end = &outcomes.when[OUTCOME_DEATH];
    TRY(read_moment(cleaning, record, FIELD_END, evidence, end));
    if (record->source->has[FIELD_END_YEAR] && isnan(end->months) && !readings_known(end->readings))
        TRY(read_end_parts(cleaning, record->source, end));
    TRY(read_moment(cleaning, record, FIELD_EVENT_TIME, evidence, &outcomes.when[OUTCOME_EVENT]));
    TRY(read_status(cleaning, record, FIELD_DIED, &outcomes.happened[OUTCOME_DEATH]));
    TRY(read_status(cleaning, record, FIELD_EVENT, &outcomes.happened[OUTCOME_EVENT]));
    for (OutcomeKind kind = 0; kind < OUTCOME_KINDS && !record->outcomes; kind++)
        if (!isnan(outcomes.happened[kind]) || !isnan(outcomes.when[kind].months) ||
            readings_known(outcomes.when[kind].readings))
            TAKE(record->outcomes, arena_copy(cleaning->arena, &outcomes, sizeof outcomes));
    return STATUS_OK;
}
