#include "report/gather.h"

#include "report/sources.h"
#include "report/spellings.h"
#include "report/studies.h"
#include "study/tadpole.h"
#include "table/decoder.h"

#include <math.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const Gathering *gathering;
    PredictionSets models;
    PredictionSet *baselines; // one beside each model
    Cohort truth;
} Gatherer;

PredictionSet *prediction_sets_find(PredictionSets sets, const char *name) {
    for (int i = 0; i < sets.count; i++)
        if (strcmp(sets.items[i].name, name) == 0)
            return &sets.items[i];
    return NULL;
}

static Status enter_file(Gatherer *gatherer, const char *name, const char *source, bool is_stream,
                         PredictionSet **found) {
    PredictionSet *set = prediction_sets_find(gatherer->models, name);
    if (set && (*set->study != '\0') != is_stream)
        return FAIL(STATUS_BAD_DATA, "%s: it and %s are both %s, but only one is a stream; name one as NAME=FILE",
                    source, set->sources.items[0], name);
    if (!set) {
        int index = gatherer->models.count++;
        set = &gatherer->models.items[index];
        *set = (PredictionSet){.arena = gatherer->arena, .name = BASELINE_NAME, .facets = gatherer->gathering->facets};
        gatherer->baselines[index] = *set;
        TAKE(set->name, arena_copy_text(set->arena, name));
    }
    *found = set;
    return names_append(set->arena, &set->sources, source);
}

static Status add_stream(Gatherer *gatherer, Arena *scratch, Input input, const char *name) {
    Stream *stream = NULL;
    PredictionSet *set = NULL;
    TRY(stream_read(scratch, input, "study", &stream));
    name = name ? name : model_name(stream, !gatherer->gathering->logs_only);
    TRY(enter_file(gatherer, name, input.name, true, &set));
    if (gatherer->gathering->logs_only)
        return read_study_logs(stream, set);
    return read_study_forecasts(stream, gatherer->gathering->with_markers, set,
                                &gatherer->baselines[set - gatherer->models.items]);
}

// The file's name without its folder and suffix, unless another model has that.
static const char *name_from_path(const Gatherer *gatherer, Arena *scratch, Input input) {
    char *name = arena_printf(scratch, "%s", strcmp(input.name, STANDARD_INPUT) == 0 ? "model" : basename(input.name));
    for (char *dot = NULL; name && (dot = strrchr(name, '.')) && dot > name;) {
        bool is_zipped = strcasecmp(dot, ".gz") == 0;
        *dot = '\0';
        if (!is_zipped)
            break;
    }
    return name && prediction_sets_find(gatherer->models, name) ? input.name : name;
}

static Status add_table(Gatherer *gatherer, Arena *scratch, Input input, const char *name) {
    const char *expected[] = {"subject", "truth", TADPOLE_COLUMNS[TADPOLE_DATE]}, *truth = gatherer->gathering->truth;
    Table *table = NULL;
    PredictionSet *set = NULL;
    if (gatherer->gathering->logs_only)
        return FAIL(STATUS_BAD_DATA, "%s: is not a stream, so it has no training log; give ern-train's", input.name);
    TableHints hints = {.expected = {expected, COUNT_OF(expected)}, .encoding = gatherer->gathering->encoding};
    TRY(table_open(scratch, input, hints, &table));
    if (!name)
        TAKE(name, name_from_path(gatherer, scratch, input));
    TRY(enter_file(gatherer, name, input.name, false, &set));
    if (!is_submission(table))
        return read_csv_forecasts(table, set);
    if (!truth)
        return FAIL(STATUS_USAGE, "%s: a TADPOLE submission holds no truth; give --truth STUDY, from adni-clean",
                    input.name);
    return read_submission(table, &gatherer->truth, truth, set);
}

static Status add_file(Gatherer *gatherer, const char *operand) {
    SCOPED_ARENA(scratch);
    const char *path = NULL, *name = NULL;
    TRY(operand_split(&scratch, operand, &name, &path));
    Input input;
    TRY(input_open(&scratch, path, &input));
    TRY(input_unzip(&scratch, &input));
    int first = ungetc(getc(input.file), input.file);
    bool is_stream = first == EOF || stream_is_next(input);
    return (is_stream ? add_stream : add_table)(gatherer, &scratch, input, name);
}

static Status check_complete(const PredictionSet *set, bool partial) {
    int missing = 0, first = 0;
    for (int fold = set->fold_count; fold-- > 0;) {
        missing += !set->folds[fold].source;
        first = set->folds[fold].source ? first : fold;
    }
    if (missing && !partial)
        return FAIL(STATUS_BAD_DATA,
                    "%s: fold %d of %s is missing (%d of its %d folds are); add every shard, or give --partial",
                    set->sources.items[0], first, set->name, missing, set->fold_count);
    if (missing)
        note("%s: scoring only %d of its %d folds", set->name, set->fold_count - missing, set->fold_count);
    if (set->count == 0 && set->marker_count == 0)
        return FAIL(STATUS_BAD_DATA, "%s: no forecast has a known truth, so there is nothing to score%s",
                    set->sources.items[0], *set->study ? "; hold subjects out with adni-split" : "");
    return STATUS_OK;
}

static void note_gaps(const PredictionSet *set) {
    int support[MAX_CLASSES] = {0}, unanswered = 0;
    for (int i = 0; i < set->count; i++) {
        support[set->rows[i].item.truth]++;
        unanswered += set->rows[i].item.predicted == NO_PREDICTION;
    }
    for (int k = 0; set->count && k < set->classes.count; k++)
        if (support[k] == 0)
            note("%s: the class %s is absent from the truth, and is left out of the means over classes", set->name,
                 set->classes.items[k]);
    if (unanswered)
        note("%s: %d of %d rows have no prediction, and count as wrong; see accuracy_answered", set->name, unanswered,
             set->count);
}

static bool same_rows(const PredictionSet *set, const PredictionSet *other) {
    SCOPED_ARENA(scratch);
    int32_t *partner = NULL;
    return prediction_set_match(&scratch, set, other, &partner) == STATUS_OK;
}

// Models of one study share a baseline.
static Status add_baselines(Gatherer *gatherer) {
    PredictionSets *all = &gatherer->models;
    for (int model = 0, models = all->count; model < models; model++) {
        PredictionSet *baseline = &gatherer->baselines[model];
        if (!*baseline->study)
            continue;
        TRY(prediction_set_finish(baseline));
        int twin = models;
        while (twin < all->count &&
               !(strcmp(all->items[twin].study, baseline->study) == 0 && same_rows(baseline, &all->items[twin])))
            twin++;
        if (twin < all->count)
            continue;
        if (prediction_sets_find(*all, baseline->name))
            TAKE(baseline->name, arena_printf(gatherer->arena, BASELINE_NAME ":%s", all->items[model].name));
        all->items[all->count++] = *baseline;
    }
    return STATUS_OK;
}

// Without months, rows can be told apart only if each is its subject's one.
static bool rows_are_told_apart(const PredictionSet *set) {
    return set->count == set->subject_count || !isnan(set->rows[0].month);
}

static Status borrow_facet(PredictionSets sets, PredictionSet *set, int facet) {
    for (const PredictionSet *lender = sets.items; lender < sets.items + sets.count; lender++) {
        SCOPED_ARENA(scratch);
        int32_t *partner = NULL;
        bool by_subject = facet == FOLD_FACET;
        if (!prediction_set_has_facet(lender, facet) ||
            !(by_subject || (rows_are_told_apart(set) && rows_are_told_apart(lender))) ||
            prediction_set_match(&scratch, set, lender, &partner) != STATUS_OK)
            continue;
        for (int i = 0; i < set->count; i++)
            set->rows[i].traits[facet] = lender->rows[partner[i]].traits[facet];
        return STATUS_OK;
    }
    if (facet == FOLD_FACET)
        return STATUS_OK;
    return FAIL(STATUS_USAGE,
                "%s: nothing is known of \"%s\" for %s; --by takes fold, horizon, class, changed, marker or a column",
                set->sources.items[0], set->facets.items[facet], set->name);
}

// A stream's spelling is kept where there is one, since its resamples follow the order of its subjects.
static Status share_spellings(PredictionSets sets, bool must_match) {
    const PredictionSet *reference = sets.items;
    for (int i = sets.count; i-- > 0;)
        reference = *sets.items[i].study ? &sets.items[i] : reference;
    for (PredictionSet *set = sets.items; set < sets.items + sets.count; set++) {
        if (set == reference || (spellings_are_ascii(set) && spellings_are_ascii(reference)) ||
            same_rows(set, reference))
            continue;
        Status status = spellings_adopt(set, reference);
        if (status == STATUS_BAD_DATA && !must_match)
            note("%s", failure_message());
        else
            TRY(status);
        TRY(prediction_set_finish(set));
    }
    return STATUS_OK;
}

static Status reconcile(PredictionSets sets, bool must_match) {
    TRY(share_spellings(sets, must_match));
    // A submission may forecast the markers alone, and then has no rows to match or to group.
    const PredictionSet *first = NULL;
    for (PredictionSet *set = sets.items; set < sets.items + sets.count; set++) {
        if (set->count == 0)
            continue;
        first = first ? first : set;
        if (set != first && !same_rows(set, first)) {
            if (must_match)
                return FAIL(STATUS_BAD_DATA, "%s; models that are compared must cover the same rows",
                            failure_message());
            if (strncmp(set->name, BASELINE_NAME, strlen(BASELINE_NAME)) != 0)
                note("%s and %s cover different rows, so their scores cannot be compared", first->name, set->name);
        }
        for (int facet = 0; facet < set->facets.count; facet++)
            if (!prediction_set_has_facet(set, facet))
                TRY(borrow_facet(sets, set, facet));
    }
    return STATUS_OK;
}

Status gather_prediction_sets(Arena *arena, const Gathering *gathering, PredictionSets *sets) {
    Gatherer gatherer = {.arena = arena, .gathering = gathering};
    Names files = gathering->files.count ? gathering->files : (Names){(const char *[]){"-"}, 1};
    ALLOC(arena, gatherer.models.items, 2 * files.count);
    ALLOC(arena, gatherer.baselines, files.count);
    if (gathering->truth) {
        Stream *stream = NULL;
        TRY(stream_load(arena, gathering->truth, "study", &stream));
        TRY(cohort_read(stream, &gatherer.truth));
    }
    for (int i = 0; i < files.count; i++)
        TRY(add_file(&gatherer, files.items[i]));
    for (int i = 0; i < gatherer.models.count && !gathering->logs_only; i++) {
        TRY(prediction_set_finish(&gatherer.models.items[i]));
        TRY(spellings_check(&gatherer.models.items[i]));
        TRY(check_complete(&gatherer.models.items[i], gathering->partial));
        note_gaps(&gatherer.models.items[i]);
    }
    TRY(add_baselines(&gatherer));
    *sets = gatherer.models;
    return gathering->logs_only ? STATUS_OK : reconcile(*sets, gathering->same_rows);
}
