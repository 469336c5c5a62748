#include "table/roster.h"

#include "base/unicode.h"

#include <search.h>

struct Roster {
    const Mention *subjects;
    struct hsearch_data index; // from how an identifier looks to the first subject that looks so
    const Mention **twin;      // [subjects] a later one that looks the same, or NULL
};

static void release_index(void *index) {
    hdestroy_r(index);
}

Status roster_open(Arena *arena, const Mention *subjects, int count, Roster **opened) {
    ALLOC(arena, *opened, 1);
    Roster *roster = *opened;
    roster->subjects = subjects;
    ALLOC(arena, roster->twin, count);
    if (!hcreate_r(2 * (size_t)count, &roster->index))
        return FAIL(STATUS_FAILURE, "out of memory");
    TRY(arena_defer(arena, release_index, &roster->index));
    for (const Mention *subject = subjects; subject < subjects + count; subject++) {
        const char *look = NULL;
        ENTRY *entry = NULL;
        TAKE(look, text_in_form(arena, subject->text, FORM_LOOKALIKE));
        hsearch_r((ENTRY){(char *)look, (void *)subject}, ENTER, &entry, &roster->index);
        if (entry->data != subject)
            roster->twin[(const Mention *)entry->data - subjects] = subject;
    }
    return STATUS_OK;
}

Status roster_of_study(Arena *arena, Names subjects, const char *file, Roster **opened) {
    Mention *mentions = NULL;
    ALLOC(arena, mentions, subjects.count);
    for (int i = 0; i < subjects.count; i++)
        mentions[i] = (Mention){subjects.items[i], file, 0};
    return roster_open(arena, mentions, subjects.count, opened);
}

static const char *place_of(Arena *arena, Mention mention) {
    return mention.line ? arena_printf(arena, "%s:%d", mention.file, mention.line) : mention.file;
}

static Status refuse_lookalikes(Mention one, Mention other) {
    SCOPED_ARENA(scratch);
    const char *here = NULL, *there = NULL;
    TAKE(here, place_of(&scratch, one));
    TAKE(there, place_of(&scratch, other));
    return FAIL(STATUS_BAD_DATA,
                "%s: subject \"%.80s\" and \"%.80s\" of %s " LOOKALIKE_CAUSE
                "; spell them alike if they are one person, or else rename one",
                here, one.text, other.text, there);
}

// Only a stream that was written without these checks can have both.
static Status refuse_either(Mention mention, Mention one, Mention other) {
    SCOPED_ARENA(scratch);
    const char *here = NULL;
    TAKE(here, place_of(&scratch, mention));
    return FAIL(STATUS_BAD_DATA,
                "%s: could mean either of the subjects \"%.80s\" and \"%.80s\" of %s, which differ only in their "
                "Unicode spelling; run adni-clean on its table again",
                here, one.text, other.text, one.file);
}

Status roster_find(Roster *roster, Mention mention, int *subject) {
    SCOPED_ARENA(scratch);
    const char *look = NULL;
    ENTRY *entry = NULL;
    *subject = -1;
    TAKE(look, text_in_form(&scratch, mention.text, FORM_LOOKALIKE));
    if (!hsearch_r((ENTRY){.key = (char *)look}, FIND, &entry, &roster->index))
        return STATUS_OK;
    const Mention *found = entry->data, *twin = roster->twin[found - roster->subjects];
    if (twin)
        return refuse_either(mention, *found, *twin);
    if (!text_same(mention.text, found->text, FORM_COMPOSED))
        return refuse_lookalikes(mention, *found);
    *subject = (int)(found - roster->subjects);
    return STATUS_OK;
}

Status roster_find_cell(Roster *roster, const Table *table, int column, int *subject) {
    Mention mention = {.file = table->name, .line = table->line};
    TRY(table_identifier(table, column, &mention.text));
    return roster_find(roster, mention, subject);
}

Status roster_check(const Mention *subjects, int count) {
    int ascii = 0;
    while (ascii < count && text_is_ascii(subjects[ascii].text))
        ascii++;
    if (ascii == count)
        return STATUS_OK;
    SCOPED_ARENA(scratch);
    Roster *roster = NULL;
    TRY(roster_open(&scratch, subjects, count, &roster));
    for (int i = 0; i < count; i++) {
        const Mention *twin = roster->twin[i];
        // The message leads with the spelling that is likelier to need correcting.
        if (twin)
            return text_is_ascii(twin->text) ? refuse_lookalikes(subjects[i], *twin)
                                             : refuse_lookalikes(*twin, subjects[i]);
    }
    return STATUS_OK;
}
