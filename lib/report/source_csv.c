// Anyone's forecasts, as a table with the columns subject, truth and p_<class>.
#include "report/sources.h"

#include "base/unicode.h"
#include "study/plan.h"

#include <math.h>
#include <string.h>

#define CLASS_PREFIX "p_"

// Probabilities rounded to two decimals can miss their sum by this much each.
#define ROUNDING 0.00501

typedef struct {
    int subject, truth, month, predicted, uncertainty, set;
    int probability[MAX_CLASSES];
    int facet[MAX_FACETS];
} Columns;

static Status find_classes(const Table *table, Columns *columns, Entrant *entrant) {
    Names classes = {(const char *[MAX_CLASSES]){0}, 0};
    for (int column = 0; column < table->header.count; column++) {
        const char *name = table->header.items[column];
        if (strncasecmp(name, CLASS_PREFIX, strlen(CLASS_PREFIX)) != 0)
            continue;
        if (classes.count == MAX_CLASSES)
            return TABLE_FAIL(table, "there are more than %d p_ columns, the limit on classes", MAX_CLASSES);
        if (names_find(classes, name + strlen(CLASS_PREFIX)) >= 0)
            return TABLE_FAIL(table, "the column %s stands twice; remove one", name);
        columns->probability[classes.count] = column;
        classes.items[classes.count++] = name + strlen(CLASS_PREFIX);
    }
    if (classes.count < 2)
        return TABLE_FAIL(table, "there must be a column p_<class> for each class, and at least two; "
                                 "a table of visits goes through adni-clean and ern-predict first");
    // The converter comes last, and a model's files share one order, whatever that of their columns.
    Names order = entrant->classes.count ? entrant->classes : task_classes(TASK_CONVERT, NULL);
    int reordered[MAX_CLASSES] = {0}, found = 0;
    for (; found < order.count && names_find(classes, order.items[found]) >= 0; found++)
        reordered[found] = columns->probability[names_find(classes, order.items[found])];
    if (found == order.count && found == classes.count) {
        memcpy(columns->probability, reordered, sizeof reordered);
        classes = order;
    }
    return entrant_set_classes(entrant, classes, table->name);
}

static Status find_columns(const Table *table, Columns *columns, Entrant *entrant) {
    TRY(find_classes(table, columns, entrant));
    TRY(table_require(table, "subject", &columns->subject));
    TRY(table_require(table, "truth", &columns->truth));
    TRY(table_find(table, "month", &columns->month));
    TRY(table_find(table, "predicted", &columns->predicted));
    TRY(table_find(table, "uncertainty", &columns->uncertainty));
    TRY(table_find(table, "set", &columns->set));
    for (int facet = 0; facet < entrant->facets.count; facet++)
        TRY(table_find(table, entrant->facets.items[facet], &columns->facet[facet]));
    bool has_uncertainty = columns->uncertainty >= 0, has_sets = columns->set >= 0;
    if (entrant->sources.count > 1 && (entrant->has_uncertainty != has_uncertainty || entrant->has_sets != has_sets))
        return TABLE_FAIL(table, "its columns differ from those of %s, yet both are %s; name one as NAME=FILE",
                          entrant->sources.items[0], entrant->name);
    entrant->has_uncertainty = has_uncertainty;
    entrant->has_sets = has_sets;
    return STATUS_OK;
}

static Status unknown_class(const Table *table, int column, Names classes) {
    const char *known = NULL;
    TAKE(known, names_join(table->arena, classes, ", "));
    return CELL_FAIL(table, column, "is not among the classes of the p_ columns (%s); correct it", known);
}

// -1 for a missing cell.
static Status read_class(const Table *table, int column, Names classes, int32_t *class) {
    const char *word = table_word(table, column);
    *class = names_find(classes, table_text(table, column));
    for (int k = 0; *class < 0 && k < classes.count; k++)
        if (text_same(word, classes.items[k], FORM_CASELESS))
            *class = k;
    return *class >= 0 || table_is_missing(word) ? STATUS_OK : unknown_class(table, column, classes);
}

// Class names joined by |, which a name may hold too.
static Status read_set(const Table *table, int column, Names classes, uint8_t *in_set) {
    const char *rest =
        names_find(classes, table_text(table, column)) >= 0 ? table_text(table, column) : table_word(table, column);
    if (names_find(classes, rest) < 0 && table_is_missing(rest))
        return STATUS_OK;
    while (*rest) {
        size_t longest = 0;
        int member = -1;
        for (int k = 0; k < classes.count; k++) {
            size_t length = strlen(classes.items[k]);
            if (length > longest && strncmp(rest, classes.items[k], length) == 0 && strchr("|", rest[length])) {
                longest = length;
                member = k;
            }
        }
        if (member < 0)
            return unknown_class(table, column, classes);
        in_set[member] = 1;
        rest += longest + (rest[longest] == '|');
    }
    return STATUS_OK;
}

static Status read_share(const Table *table, int column, double *value) {
    TRY(table_number(table, column, value));
    if (!(*value >= 0 && *value <= 1 + 1e-6))
        return CELL_FAIL(table, column, "is not a number from 0 to 1; give every scored row one");
    return STATUS_OK;
}

static Status read_probabilities(const Table *table, const Columns *columns, int classes, double *probability) {
    double sum = 0;
    for (int k = 0; k < classes; k++) {
        TRY(read_share(table, columns->probability[k], &probability[k]));
        sum += probability[k];
    }
    if (fabs(sum - 1) > ROUNDING * classes)
        return TABLE_FAIL(table, "the p_ columns sum to %.4g, not 1; normalise them, and keep p_ for classes", sum);
    return STATUS_OK;
}

static void read_traits(const Table *table, const Columns *columns, Names facets, Trait *traits) {
    traits_clear(traits);
    for (int facet = 0; facet < facets.count; facet++) {
        int column = columns->facet[facet];
        if (facet == FOLD_FACET && column >= 0 && !table_is_missing(table_text(table, column)))
            traits[facet].word = table_word(table, column);
        else if (table_number(table, column, &traits[facet].number) != STATUS_OK)
            traits[facet] = (Trait){table_text(table, column), NAN};
    }
}

static Status read_row(const Table *table, const Columns *columns, Entrant *entrant, int *unscored) {
    Names classes = entrant->classes;
    double probability[MAX_CLASSES];
    uint8_t in_set[MAX_CLASSES] = {0};
    Trait traits[MAX_FACETS];
    Row row = {
        .item = {probability, .in_set = entrant->has_sets ? in_set : NULL}, .traits = traits, .line = table->line};
    TRY(read_class(table, columns->truth, classes, &row.item.truth));
    *unscored += row.item.truth < 0;
    if (row.item.truth < 0)
        return STATUS_OK;
    TRY(table_identifier(table, columns->subject, &row.subject));
    TRY(table_number(table, columns->month, &row.month));
    TRY(read_probabilities(table, columns, classes.count, probability));
    TRY(read_set(table, columns->set, classes, in_set));
    read_traits(table, columns, entrant->facets, traits);
    TRY(read_class(table, columns->predicted, classes, &row.item.predicted));
    if (entrant->has_uncertainty)
        TRY(read_share(table, columns->uncertainty, &row.item.uncertainty));
    if (columns->predicted < 0)
        row.item.predicted = case_default_prediction(&row.item, classes.count);
    const Row *first = entrant->count ? entrant->rows : &row;
    bool month_differs = isnan(row.month) != isnan(first->month);
    if (month_differs || !traits[FOLD_FACET].word != !first->traits[FOLD_FACET].word)
        return TABLE_FAIL(table, "only some rows have a %s; fill them in, or remove the column",
                          month_differs ? "month" : "fold");
    return entrant_add_row(entrant, row);
}

Status read_csv_forecasts(Table *table, Entrant *entrant) {
    Columns columns = {0};
    TRY(find_columns(table, &columns, entrant));
    int unscored = 0;
    for (bool found = false;;) {
        TRY(table_next(table, &found));
        if (!found)
            break;
        TRY(read_row(table, &columns, entrant, &unscored));
    }
    if (unscored)
        note("%s: rows with no truth are not scored: %d", table->name, unscored);
    return STATUS_OK;
}
