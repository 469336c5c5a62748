#include "report/entrant.h"

#include "base/unicode.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 18, FIRST_CAPACITY = 1024 };

// A rival may have rounded its months to whole ones.
#define MONTH_TOLERANCE 0.501

void *entrant_copy(Entrant *entrant, const void *data, size_t size) {
    size_t padded = (size / sizeof(double) + 1) * sizeof(double);
    if (padded > entrant->spare_size) {
        entrant->spare = arena_alloc(entrant->arena, padded + BLOCK_BYTES, 1);
        entrant->spare_size = entrant->spare ? padded + BLOCK_BYTES : 0;
    }
    if (!entrant->spare)
        return NULL;
    void *copy = memcpy(entrant->spare, data, size);
    entrant->spare += padded;
    entrant->spare_size -= padded;
    return copy;
}

const char *entrant_copy_text(Entrant *entrant, const char *text) {
    return entrant_copy(entrant, text, strlen(text) + 1);
}

Status entrant_copy_names(Entrant *entrant, Names names, Names *copy) {
    copy->count = names.count;
    ALLOC(entrant->arena, copy->items, names.count);
    for (int i = 0; i < names.count; i++)
        TAKE(copy->items[i], entrant_copy_text(entrant, names.items[i]));
    return STATUS_OK;
}

Status entrant_set_classes(Entrant *entrant, Names classes, const char *source) {
    if (entrant->classes.count == 0)
        return entrant_copy_names(entrant, classes, &entrant->classes);
    bool same = classes.count == entrant->classes.count;
    for (int k = 0; same && k < classes.count; k++)
        same = strcmp(classes.items[k], entrant->classes.items[k]) == 0;
    if (!same)
        return FAIL(STATUS_BAD_DATA, "%s: its classes differ from those of %s, yet both are %s; name one as NAME=FILE",
                    source, entrant->sources.items[0], entrant->name);
    return STATUS_OK;
}

int class_find(Names classes, const char *word) {
    int found = names_find(classes, word);
    for (int k = 0; found < 0 && k < classes.count; k++)
        if (text_same(word, classes.items[k], FORM_CASELESS))
            found = k;
    return found;
}

// NULL only after a recorded failure.
static void *with_room(Arena *arena, void *items, size_t size, int count, int *capacity) {
    if (count < *capacity)
        return items;
    if (count > INT_MAX / 4) {
        failure_record("a model is past the limit of %d forecasts", INT_MAX / 4);
        return NULL;
    }
    *capacity = 2 * count + FIRST_CAPACITY;
    void *larger = arena_alloc(arena, (size_t)*capacity, size);
    return larger && count ? memcpy(larger, items, (size_t)count * size) : larger;
}

static const char *keep_text(Entrant *entrant, const char *text, const char *kept_before) {
    return kept_before && strcmp(text, kept_before) == 0 ? kept_before : entrant_copy_text(entrant, text);
}

Status entrant_add_row(Entrant *entrant, Row row) {
    size_t classes = (size_t)entrant->classes.count;
    TAKE(entrant->rows, with_room(entrant->arena, entrant->rows, sizeof row, entrant->count, &entrant->capacity));
    const Row *last = entrant->count ? &entrant->rows[entrant->count - 1] : NULL;
    TAKE(row.subject, keep_text(entrant, row.subject, last ? last->subject : NULL));
    TAKE(row.item.probability, entrant_copy(entrant, row.item.probability, classes * sizeof(double)));
    if (row.item.in_set)
        TAKE(row.item.in_set, entrant_copy(entrant, row.item.in_set, classes));
    TAKE(row.traits, entrant_copy(entrant, row.traits, (size_t)entrant->facets.count * sizeof(Trait)));
    for (int facet = 0; facet < entrant->facets.count; facet++) {
        Trait *trait = &row.traits[facet];
        if (strcmp(entrant->facets.items[facet], FACET_CLASS) == 0)
            *trait = (Trait){entrant->classes.items[row.item.truth], row.item.truth};
        else if (trait->word)
            TAKE(trait->word, keep_text(entrant, trait->word, last ? last->traits[facet].word : NULL));
    }
    if (!entrant->has_uncertainty)
        row.item.uncertainty = 1 - case_confidence(&row.item, entrant->classes.count);
    row.source = entrant->sources.count - 1;
    entrant->rows[entrant->count++] = row;
    return STATUS_OK;
}

Status entrant_add_marker_row(Entrant *entrant, MarkerRow row) {
    int count = entrant->marker_count;
    TAKE(entrant->marker_rows,
         with_room(entrant->arena, entrant->marker_rows, sizeof row, count, &entrant->marker_capacity));
    TAKE(row.subject, keep_text(entrant, row.subject, count ? entrant->marker_rows[count - 1].subject : NULL));
    entrant->marker_rows[entrant->marker_count++] = row;
    return STATUS_OK;
}

void traits_clear(Trait traits[MAX_FACETS]) {
    for (int facet = 0; facet < MAX_FACETS; facet++)
        traits[facet] = (Trait){NULL, NAN};
}

bool trait_is_known(Trait trait) {
    return trait.word || !isnan(trait.number);
}

bool entrant_has_facet(const Entrant *entrant, int facet) {
    for (int i = 0; i < entrant->count; i++)
        if (trait_is_known(entrant->rows[i].traits[facet]))
            return true;
    return false;
}

static int compare_visits(const char *subject, double month, const char *other_subject, double other_month) {
    int order = strcmp(subject, other_subject);
    return order ? order : (month > other_month) - (month < other_month);
}

static int compare_rows(const void *a, const void *b) {
    const Row *x = a, *y = b;
    int order = compare_visits(x->subject, x->month, y->subject, y->month);
    return order ? order : x->line - y->line;
}

static int compare_marker_rows(const void *a, const void *b) {
    const MarkerRow *x = a, *y = b;
    return x->marker != y->marker ? x->marker - y->marker : compare_visits(x->subject, x->month, y->subject, y->month);
}

Status entrant_finish(Entrant *entrant) {
    entrant->subject_count = 0;
    if (entrant->count)
        qsort(entrant->rows, (size_t)entrant->count, sizeof(Row), compare_rows);
    for (int i = 0; i < entrant->count; i++) {
        Row *row = &entrant->rows[i];
        bool first = i == 0 || strcmp(row->subject, row[-1].subject) != 0;
        if (!first && row->source != row[-1].source)
            return FAIL(STATUS_BAD_DATA,
                        "%s: subject %s is also in %s, and both files are %s; drop one, or name it as NAME=FILE",
                        entrant->sources.items[row->source], row->subject, entrant->sources.items[row[-1].source],
                        entrant->name);
        entrant->subject_count += first;
        row->item.subject = entrant->subject_count - 1;
    }
    if (entrant->marker_count)
        qsort(entrant->marker_rows, (size_t)entrant->marker_count, sizeof(MarkerRow), compare_marker_rows);
    for (int i = 0; i < entrant->marker_count; i++) {
        MarkerRow *row = &entrant->marker_rows[i];
        bool first = i == 0 || row->marker != row[-1].marker;
        row->reading.subject = first ? 0 : row[-1].reading.subject + (strcmp(row->subject, row[-1].subject) != 0);
    }
    return STATUS_OK;
}

Status entrant_cases(Arena *arena, const Entrant *entrant, const int32_t *rows, int count, Cases *cases) {
    *cases = (Cases){.count = rows ? count : entrant->count, .classes = entrant->classes.count};
    ALLOC(arena, cases->items, cases->count);
    for (int i = 0; i < cases->count; i++)
        cases->items[i] = entrant->rows[rows ? rows[i] : i].item;
    return STATUS_OK;
}

static Status unmatched(const Entrant *owner, const Row *row, const Entrant *lacking) {
    char line[32] = "", month[48] = "";
    if (!*owner->study)
        snprintf(line, sizeof line, ":%d", row->line);
    if (!isnan(row->month))
        snprintf(month, sizeof month, " at month %.6g", row->month);
    return FAIL(STATUS_BAD_DATA, "%s%s: %s has no forecast of subject %s%s with the truth %s, as %s does",
                owner->sources.items[row->source], line, lacking->name, row->subject, month,
                owner->classes.items[row->item.truth], owner->name);
}

Status entrant_match(Arena *arena, const Entrant *entrant, const Entrant *other, int32_t **partner) {
    bool *taken = NULL;
    ALLOC(arena, taken, other->count + 1);
    ALLOC(arena, *partner, entrant->count);
    int first_free = 0;
    for (int i = 0; i < entrant->count; i++) {
        const Row *row = &entrant->rows[i];
        if (first_free < other->count && strcmp(other->rows[first_free].subject, row->subject) < 0)
            break;
        int truth = class_find(other->classes, entrant->classes.items[row->item.truth]), j = first_free;
        for (; j < other->count && strcmp(other->rows[j].subject, row->subject) == 0; j++)
            if (!taken[j] && other->rows[j].item.truth == truth &&
                !(fabs(other->rows[j].month - row->month) > MONTH_TOLERANCE))
                break;
        if (j == other->count || strcmp(other->rows[j].subject, row->subject) != 0)
            return unmatched(entrant, row, other);
        taken[j] = true;
        (*partner)[i] = j;
        while (taken[first_free])
            first_free++;
    }
    return first_free < other->count ? unmatched(other, &other->rows[first_free], entrant) : STATUS_OK;
}
