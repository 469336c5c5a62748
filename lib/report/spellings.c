#include "report/spellings.h"

#include "base/unicode.h"
#include "table/roster.h"

bool spellings_are_ascii(const PredictionSet *set) {
    for (int i = 0; i < set->count; i++)
        if (!text_is_ascii(set->rows[i].subject))
            return false;
    return true;
}

// By subject number, each with the place of its first row.
static Status list_subjects(Arena *arena, const PredictionSet *set, Mention **subjects) {
    ALLOC(arena, *subjects, set->subject_count);
    for (int i = 0, listed = 0; i < set->count; i++) {
        const Row *row = &set->rows[i];
        if (row->item.subject == listed)
            (*subjects)[listed++] =
                (Mention){row->subject, set->sources.items[row->source], *set->study ? 0 : row->line};
    }
    return STATUS_OK;
}

Status spellings_check(const PredictionSet *set) {
    if (*set->study)
        return STATUS_OK;
    SCOPED_ARENA(scratch);
    Mention *subjects = NULL;
    TRY(list_subjects(&scratch, set, &subjects));
    return roster_check(subjects, set->subject_count);
}

static Status respell(Roster *roster, const Mention *known, Mention *subject) {
    int found = -1;
    TRY(roster_find(roster, *subject, &found));
    subject->text = found < 0 ? subject->text : known[found].text;
    return STATUS_OK;
}

Status spellings_adopt(PredictionSet *set, const PredictionSet *reference) {
    SCOPED_ARENA(scratch);
    Mention *known = NULL, *own = NULL;
    Roster *roster = NULL;
    TRY(list_subjects(&scratch, reference, &known));
    TRY(list_subjects(&scratch, set, &own));
    TRY(roster_open(&scratch, known, reference->subject_count, &roster));
    for (int i = 0; i < set->subject_count; i++)
        TRY(respell(roster, known, &own[i]));
    for (int i = 0; i < set->count; i++)
        set->rows[i].subject = own[set->rows[i].item.subject].text;
    for (int i = 0; i < set->marker_count; i++) {
        Mention subject = {set->marker_rows[i].subject, set->sources.items[0], 0};
        TRY(respell(roster, known, &subject));
        set->marker_rows[i].subject = subject.text;
    }
    return STATUS_OK;
}
