#include "prepare/split.h"

#include "base/portable.h"
#include "table/roster.h"

#include <math.h>

typedef struct {
    Table *table;
    int subject_column, fold_column, role_column;
    const Cohort *cohort;
    Roster *subjects;
    int *named_at; // [subjects] a line, or 0
    int32_t *given;
} PlanReader;

static Status read_row(PlanReader *reader, int *folds) {
    const Table *table = reader->table;
    int subject = -1;
    TRY(roster_find_cell(reader->subjects, table, reader->subject_column, &subject));
    if (subject < 0)
        return TABLE_FAIL(table, "the study has no subject \"%.80s\"; remove the row, or see adni-dump visits",
                          table_word(table, reader->subject_column));
    if (reader->named_at[subject])
        return TABLE_FAIL(table, "subject \"%.80s\" is also on line %d; a subject is tested in one fold only",
                          table_word(table, reader->subject_column), reader->named_at[subject]);
    double fold = 0;
    TRY(table_number(table, reader->fold_column, &fold));
    if (!(fold >= 0 && fold < MAX_FOLDS && fold == floor(fold)))
        return CELL_FAIL(table, reader->fold_column, "is not a whole number from 0 to %d", MAX_FOLDS - 1);
    reader->named_at[subject] = table->line;
    reader->given[subject] = (int32_t)fold;
    *folds = max_int(*folds, (int)fold + 1);
    return STATUS_OK;
}

static Status check_folds(const PlanReader *reader, const SplitSettings *settings) {
    bool used[MAX_FOLDS] = {false};
    int single = 0;
    for (int subject = 0; subject < reader->cohort->subjects.count; subject++)
        if (reader->named_at[subject]) {
            used[reader->given[subject]] = true;
            single += cohort_visits_of(reader->cohort, subject) == 1;
        }
    for (int fold = 0; fold < max_int(settings->folds, 1); fold++)
        if (!used[fold])
            return FAIL(STATUS_BAD_DATA, "%s: fold %d has no subjects; number the folds from 0, without gaps",
                        reader->table->name, fold);
    if (single > 0 && settings->task == TASK_STAGE)
        note("%s: %d of its subjects have one visit, and so train in every fold", reader->table->name, single);
    return STATUS_OK;
}

Status split_read_folds(Arena *arena, const char *path, const Cohort *cohort, SplitSettings *settings) {
    PlanReader reader = {.cohort = cohort};
    SCOPED_ARENA(scratch);
    Input input;
    TRY(input_open(&scratch, path, &input));
    TRY(table_open(&scratch, input, (TableHints){.expected = {(const char *[]){"subject", "fold"}, 2}}, &reader.table));
    TRY(table_require(reader.table, "subject", &reader.subject_column));
    TRY(table_require(reader.table, "fold", &reader.fold_column));
    TRY(table_find(reader.table, "role", &reader.role_column));
    ALLOC(&scratch, reader.named_at, cohort->subjects.count);
    ALLOC(arena, reader.given, cohort->subjects.count);
    for (int subject = 0; subject < cohort->subjects.count; subject++)
        reader.given[subject] = NEVER_TESTED;
    TRY(roster_of_study(&scratch, cohort->subjects, "the study", &reader.subjects));
    settings->design = SPLIT_GIVEN;
    settings->given = reader.given;
    settings->folds = 0;
    int passed_over = 0;
    EACH_ROW (reader.table) {
        if (reader.role_column < 0 || table_names_match(table_text(reader.table, reader.role_column), "test"))
            TRY(read_row(&reader, &settings->folds));
        else
            passed_over++;
    }
    if (passed_over > 0)
        note("%s: passed over %d rows whose role is not test; validation subjects are drawn anew", path, passed_over);
    return check_folds(&reader, settings);
}
