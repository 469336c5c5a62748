#include "report/spellings.h"

#include "base/unicode.h"
#include "table/roster.h"

bool spellings_are_ascii(const Entrant *entrant) {
    for (int i = 0; i < entrant->count; i++)
        if (!text_is_ascii(entrant->rows[i].subject))
            return false;
    return true;
}

// By subject number, each with the place of its first row.
static Status list_subjects(Arena *arena, const Entrant *entrant, Mention **subjects) {
    ALLOC(arena, *subjects, entrant->subject_count);
    for (int i = 0, listed = 0; i < entrant->count; i++) {
        const Row *row = &entrant->rows[i];
        if (row->item.subject == listed)
            (*subjects)[listed++] =
                (Mention){row->subject, entrant->sources.items[row->source], *entrant->study ? 0 : row->line};
    }
    return STATUS_OK;
}

Status spellings_check(const Entrant *entrant) {
    if (*entrant->study)
        return STATUS_OK;
    SCOPED_ARENA(scratch);
    Mention *subjects = NULL;
    TRY(list_subjects(&scratch, entrant, &subjects));
    return roster_check(subjects, entrant->subject_count);
}

static Status respell(Roster *roster, const Mention *known, Mention *subject) {
    int found = -1;
    TRY(roster_find(roster, *subject, &found));
    subject->text = found < 0 ? subject->text : known[found].text;
    return STATUS_OK;
}

Status spellings_adopt(Entrant *entrant, const Entrant *reference) {
    SCOPED_ARENA(scratch);
    Mention *known = NULL, *own = NULL;
    Roster *roster = NULL;
    TRY(list_subjects(&scratch, reference, &known));
    TRY(list_subjects(&scratch, entrant, &own));
    TRY(roster_open(&scratch, known, reference->subject_count, &roster));
    for (int i = 0; i < entrant->subject_count; i++)
        TRY(respell(roster, known, &own[i]));
    for (int i = 0; i < entrant->count; i++)
        entrant->rows[i].subject = own[entrant->rows[i].item.subject].text;
    for (int i = 0; i < entrant->marker_count; i++) {
        Mention subject = {entrant->marker_rows[i].subject, entrant->sources.items[0], 0};
        TRY(respell(roster, known, &subject));
        entrant->marker_rows[i].subject = subject.text;
    }
    return STATUS_OK;
}
