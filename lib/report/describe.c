#include "report/describe.h"

#include "base/moments.h"
#include "study/plan.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

// As text, like the other values in its column.
static Status add_count(Sheet *sheet, const char *item, int count) {
    const char *text = NULL;
    TAKE(text, arena_printf(sheet->arena, "%d", count));
    return SHEET_ADD(sheet, TEXT_CELL(item), TEXT_CELL(text));
}

static Status add_counts(const Stream *study, Sheet *sheet) {
    Cohort cohort;
    TRY(cohort_read(study, &cohort));
    TRY(add_count(sheet, "subjects", cohort.subjects.count));
    TRY(add_count(sheet, "visits", cohort.visit_count));
    if (!plan_present(study))
        return STATUS_OK;
    Plan plan;
    TRY(plan_read(study, &cohort, &plan));
    return add_count(sheet, "folds", plan.folds);
}

Status describe_stream(const Stream *stream, Sheet *sheet) {
    TRY(sheet_create_from(stream->arena, "item,value", sheet));
    if (strcmp(stream_text(stream, "kind"), "study") == 0)
        TRY(add_counts(stream, sheet));
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (stream->metadata, key, value)
        TRY(SHEET_ADD(sheet, TEXT_CELL(key), TEXT_CELL(json_string_value(value))));
    for (const Tensor *tensor = stream->tensors; tensor < stream->tensors + stream->tensor_count; tensor++) {
        const char *text = tensor_type_name(tensor->type);
        for (int axis = 0; axis < tensor->shape.rank; axis++)
            TAKE(text, arena_printf(stream->arena, "%s%s%d", text, axis ? " x " : " ", (int)tensor->shape.sizes[axis]));
        TRY(SHEET_ADD(sheet, TEXT_CELL(tensor->name), TEXT_CELL(text)));
    }
    return STATUS_OK;
}

enum { ROW_VISITS, ROW_FOLLOW_UP, ROW_WORSENED, FIRST_COLUMN_ROW };
static const char *const ROW_NAMES[FIRST_COLUMN_ROW] = {"visits", "months followed", "worsened"};

// Covariates come before markers, as in a paper's first table.
static int column_of_row(const Variables *variables, int row) {
    int index = row - FIRST_COLUMN_ROW, covariates = variables->covariates.count;
    return index < covariates ? variables->markers.count + index : index - covariates;
}

static const char *row_name(const Variables *variables, int row) {
    return row < FIRST_COLUMN_ROW ? ROW_NAMES[row] : column_name(variables, column_of_row(variables, row));
}

typedef struct {
    Names groups; // the classes, then "all"
    int rows;
    Moments *tallies; // [rows, groups]
} Demographics;

static void tally_subject(const Cohort *cohort, int subject, Demographics *table) {
    int first = cohort->offsets[subject], last = cohort->offsets[subject + 1] - 1, start = NO_LABEL;
    bool worsened = false;
    for (int visit = first; visit <= last; visit++) {
        start = start == NO_LABEL ? cohort->label[visit] : start;
        worsened |= cohort->label[visit] > start;
    }
    const double course[FIRST_COLUMN_ROW] = {last - first + 1, cohort->month[last],
                                             start == NO_LABEL ? NAN : (double)worsened};
    for (int row = 0; row < table->rows; row++) {
        double value = row < FIRST_COLUMN_ROW
                           ? course[row]
                           : cohort_first_value(cohort, subject, column_of_row(&cohort->variables, row));
        Moments *tallies = table->tallies + row * table->groups.count;
        moments_add(&tallies[table->groups.count - 1], value);
        if (start != NO_LABEL)
            moments_add(&tallies[start], value);
    }
}

static const char *tally_text(Arena *arena, Moments tally, bool is_proportion) {
    int decimals = fabs(tally.mean) >= 1000 ? 0 : fabs(tally.mean) >= 10 ? 1 : fabs(tally.mean) >= 0.1 ? 2 : 4;
    if (tally.count == 0)
        return "NA";
    if (is_proportion)
        return arena_printf(arena, "%.0f (%.1f%%)", tally.mean * tally.count, 100 * tally.mean);
    if (tally.count == 1)
        return arena_printf(arena, "%.*f", decimals, tally.mean);
    return arena_printf(arena, "%.*f ± %.*f", decimals, tally.mean, decimals, moments_sd(tally));
}

static Status group_by_column(Arena *arena, const Variables *variables, const Demographics *table, Sheet *sheet) {
    int groups = table->groups.count;
    Names columns = {.count = groups + 1};
    ALLOC(arena, columns.items, columns.count);
    columns.items[0] = "first diagnosis";
    memcpy(columns.items + 1, table->groups.items, (size_t)groups * sizeof *columns.items);
    TRY(sheet_create(arena, columns, sheet));
    TRY(SHEET_ADD(sheet, TEXT_CELL("subjects")));
    for (int group = 0; group < groups; group++)
        TRY(SHEET_ADD(sheet, COUNT_CELL(table->tallies[ROW_VISITS * groups + group].count)));
    for (int row = 0; row < table->rows; row++) {
        TRY(SHEET_ADD(sheet, TEXT_CELL(row_name(variables, row))));
        for (int group = 0; group < groups; group++) {
            const char *estimate = NULL;
            TAKE(estimate, tally_text(arena, table->tallies[row * groups + group], row == ROW_WORSENED));
            TRY(SHEET_ADD(sheet, ESTIMATE_CELL(estimate)));
        }
    }
    return STATUS_OK;
}

Status describe_demographics(Arena *arena, const Cohort *cohort, SheetFormat format, Sheet *sheet) {
    const Variables *variables = &cohort->variables;
    int groups = variables->classes.count + 1;
    Demographics table = {.groups.count = groups, .rows = FIRST_COLUMN_ROW + column_count(variables)};
    ALLOC(arena, table.groups.items, groups);
    for (int group = 0; group < groups; group++)
        table.groups.items[group] = group < groups - 1 ? variables->classes.items[group] : "all";
    ALLOC(arena, table.tallies, table.rows * groups);
    for (int subject = 0; subject < cohort->subjects.count; subject++)
        tally_subject(cohort, subject, &table);
    if (format_is_for_people(format))
        return group_by_column(arena, variables, &table, sheet);
    TRY(sheet_create_from(arena, "variable,group,n,mean,sd", sheet));
    for (int cell = 0; cell < table.rows * groups; cell++) {
        Moments tally = table.tallies[cell];
        TRY(SHEET_ADD(sheet, TEXT_CELL(row_name(variables, cell / groups)),
                      TEXT_CELL(table.groups.items[cell % groups]), COUNT_CELL(tally.count),
                      NUMBER_CELL(moments_mean(tally)), NUMBER_CELL(moments_sd(tally))));
    }
    return STATUS_OK;
}

// Column -1 is the diagnosis.
static Status add_missing_row(const Cohort *cohort, int column, Sheet *sheet) {
    Moments tally = {0};
    int subjects_without = 0;
    for (int subject = 0; subject < cohort->subjects.count; subject++) {
        double before = tally.count;
        for (int visit = cohort->offsets[subject]; visit < cohort->offsets[subject + 1]; visit++)
            moments_add(&tally, column >= 0 ? cohort_value(cohort, visit, column) : cohort->label[visit] < 0 ? NAN : 0);
        subjects_without += tally.count == before;
    }
    double missing = cohort->visit_count - tally.count;
    return SHEET_ADD(sheet, TEXT_CELL(column < 0 ? "label" : column_name(&cohort->variables, column)),
                     COUNT_CELL(tally.count), COUNT_CELL(missing), NUMBER_CELL(100 * missing / cohort->visit_count),
                     COUNT_CELL(subjects_without), NUMBER_CELL(column < 0 ? NAN : moments_mean(tally)),
                     NUMBER_CELL(column < 0 ? NAN : moments_sd(tally)));
}

Status describe_missing(Arena *arena, const Cohort *cohort, Sheet *sheet) {
    TRY(sheet_create_from(arena, "variable,observed,missing,percent_missing,subjects_without,mean,sd", sheet));
    sheet->decimals = 2;
    for (int column = -1; column < column_count(&cohort->variables); column++)
        TRY(add_missing_row(cohort, column, sheet));
    return STATUS_OK;
}
