// One subject's records on one clock, with the tables joined.
#include "prepare/clean_steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Forms of one visit are filled in within weeks. Farther apart, the name is one that recurs, like "unscheduled".
static const double JOIN_MONTHS = 3;

static int compare_times(const void *first, const void *second) {
    const Record *a = first, *b = second;
    if (isnan(a->time) != isnan(b->time))
        return isnan(a->time) ? 1 : -1;
    if (a->time < b->time || a->time > b->time)
        return a->time < b->time ? -1 : 1;
    if (a->source != b->source)
        return a->source < b->source ? -1 : 1;
    return a->line - b->line;
}

static int compare_visits(const void *first, const void *second) {
    int order = strcasecmp(((const Record *)first)->visit, ((const Record *)second)->visit);
    return order ? order : compare_times(first, second);
}

// The record with both a time and a date whose date is nearest, or NULL.
static const Record *nearest_dated(const Record *records, int count, int32_t date) {
    const Record *nearest = NULL;
    for (const Record *record = records; record < records + count && !isnan(record->time); record++)
        if (record->date != NO_DATE && (!nearest || abs(record->date - date) < abs(nearest->date - date)))
            nearest = record;
    return nearest;
}

// The time column rules. Dates stand in for it through a row that has both, or alone if no row has a time.
static void fill_times_from_dates(Record *records, int count) {
    qsort(records, (size_t)count, sizeof *records, compare_times);
    int timed = 0;
    while (timed < count && !isnan(records[timed].time))
        timed++;
    for (Record *record = records + timed; record < records + count; record++) {
        if (record->date == NO_DATE)
            continue;
        const Record *known = nearest_dated(records, timed, record->date);
        record->dated = timed == 0;
        if (record->dated)
            record->time = record->date / DAYS_PER_MONTH;
        else if (known)
            record->time = known->time + (record->date - known->date) / DAYS_PER_MONTH;
    }
}

static bool has_diagnoses(const Record *record) {
    return record->source->has[ROLE_DIAGNOSIS] && !isnan(record->time);
}

// The record whose time this one should take: one from a table of diagnoses, else the group's earliest. NULL if a
// record without a time could belong to several.
static const Record *anchor_for(const Record *record, const Record *group, int count) {
    const Record *anchor = NULL;
    bool recurs = false;
    for (const Record *other = group; other < group + count; other++) {
        recurs |= other->time - group->time > JOIN_MONTHS;
        if (has_diagnoses(other) && (!anchor || fabs(other->time - record->time) < fabs(anchor->time - record->time)))
            anchor = other;
    }
    return isnan(group->time) || (recurs && isnan(record->time)) ? NULL : anchor ? anchor : group;
}

static void join_group(Cleaning *cleaning, Record *group, int count) {
    for (int i = 0; i < count; i++) {
        Record *record = &group[i];
        const Record *anchor = has_diagnoses(record) ? NULL : anchor_for(record, group, count);
        if (!anchor || anchor->source == record->source)
            continue;
        if (fabs(record->time - anchor->time) > JOIN_MONTHS) {
            changes_add(&cleaning->changes, CHANGE_UNJOINED, record_place(record), NULL);
            continue;
        }
        record->time = anchor->time;
        record->dated = anchor->dated;
        record->date = anchor->date;
    }
}

void place_in_time(Cleaning *cleaning, Record *records, int count) {
    fill_times_from_dates(records, count);
    if (cleaning->source_count > 1) {
        qsort(records, (size_t)count, sizeof *records, compare_visits);
        for (int first = 0, end = 0; first < count; first = end) {
            while (end < count && strcasecmp(records[end].visit, records[first].visit) == 0)
                end++;
            if (*records[first].visit)
                join_group(cleaning, records + first, end - first);
        }
    }
    qsort(records, (size_t)count, sizeof *records, compare_times);
}
