#include "report/groups.h"

#include "metrics/inference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEW_VALUES = 8, QUARTERS = 4 };

static double YEARS[] = {12, 24, 36, 48, 60};

typedef struct {
    Trait trait;
    int32_t row;
} Member;

// Numbers first, then words, then what is unknown.
static int compare_traits(Trait x, Trait y) {
    if (isnan(x.number) != isnan(y.number))
        return isnan(x.number) ? 1 : -1;
    if (x.number < y.number || x.number > y.number)
        return x.number < y.number ? -1 : 1;
    return x.word && y.word ? strverscmp(x.word, y.word) : !x.word - !y.word;
}

static int compare_members(const void *a, const void *b) {
    const Member *x = a, *y = b;
    int order = compare_traits(x->trait, y->trait);
    return order ? order : x->row - y->row;
}

static Status default_cuts(Arena *arena, const PredictionSet *set, int facet, Cuts *cuts) {
    if (strcmp(set->facets.items[facet], FACET_HORIZON) == 0) {
        *cuts = (Cuts){YEARS, COUNT_OF(YEARS)};
        return STATUS_OK;
    }
    double *values = NULL;
    ALLOC(arena, values, set->count);
    for (int i = 0; i < set->count; i++)
        values[i] = set->rows[i].traits[facet].word ? NAN : set->rows[i].traits[facet].number;
    int count = sort_defined(values, set->count), distinct = 0;
    for (int i = 0; i < count; i++)
        distinct += i == 0 || values[i] != values[i - 1];
    ALLOC(arena, cuts->items, QUARTERS);
    for (int quarter = 1; distinct > FEW_VALUES && quarter < QUARTERS; quarter++) {
        double cut = values[(size_t)(count - 1) * (size_t)quarter / QUARTERS];
        if (cuts->count == 0 || cut > cuts->items[cuts->count - 1])
            cuts->items[cuts->count++] = cut;
    }
    return STATUS_OK;
}

static const char *group_name(Arena *arena, const char *facet, Trait trait, Cuts cuts) {
    if (trait.word || isnan(trait.number))
        return arena_printf(arena, "%s=%s", facet, trait.word ? trait.word : "NA");
    if (cuts.count == 0)
        return arena_printf(arena, "%s=%.7g", facet, trait.number);
    int band = (int)trait.number;
    if (band == 0)
        return arena_printf(arena, "%s<=%.6g", facet, cuts.items[0]);
    if (band == cuts.count)
        return arena_printf(arena, "%s>%.6g", facet, cuts.items[band - 1]);
    return arena_printf(arena, "%s=%.6g-%.6g", facet, cuts.items[band - 1], cuts.items[band]);
}

static Trait banded(Trait trait, Cuts cuts) {
    if (trait.word || isnan(trait.number) || cuts.count == 0)
        return trait;
    int band = 0;
    // As floats, which is how a study holds 72.3.
    while (band < cuts.count && (float)trait.number > (float)cuts.items[band])
        band++;
    return (Trait){NULL, band};
}

Status groups_of(Arena *arena, const PredictionSet *set, int facet, Cuts cuts, Groups *groups) {
    if (cuts.count == 0)
        TRY(default_cuts(arena, set, facet, &cuts));
    Member *members = NULL;
    int32_t *rows = NULL;
    ALLOC(arena, members, set->count);
    ALLOC(arena, rows, set->count);
    *groups = (Groups){0};
    ALLOC(arena, groups->items, MAX_GROUPS);
    for (int i = 0; i < set->count; i++)
        members[i] = (Member){banded(set->rows[i].traits[facet], cuts), i};
    qsort(members, (size_t)set->count, sizeof *members, compare_members);
    for (int i = 0; i < set->count; i++) {
        if (i == 0 || compare_traits(members[i].trait, members[i - 1].trait) != 0) {
            if (groups->count == MAX_GROUPS)
                return FAIL(STATUS_BAD_DATA, "%s: %s takes more than %d values, the limit on groups; merge some",
                            set->sources.items[0], set->facets.items[facet], MAX_GROUPS);
            Group *group = &groups->items[groups->count++];
            *group = (Group){.trait = members[i].trait, .rows = rows + i};
            TAKE(group->name, group_name(arena, set->facets.items[facet], members[i].trait, cuts));
        }
        rows[i] = members[i].row;
        groups->items[groups->count - 1].count++;
    }
    return STATUS_OK;
}
