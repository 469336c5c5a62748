// One model's forecasts beside the truth, whatever files they came from.
#pragma once

#include "base/names.h"
#include "metrics/cases.h"
#include "metrics/markers.h"
#include "stream/safetensors.h"
#include "study/training_log.h"

// A facet is something that rows are grouped by. The first is always the fold.
enum { FOLD_FACET = 0, MAX_FACETS = 16 };

#define FACET_FOLD "fold"
#define FACET_HORIZON "horizon"
#define FACET_CLASS "class"
#define FACET_CHANGED "changed"

// A row's value of a facet: a word, else a number, else unknown.
typedef struct {
    const char *word;
    double number; // NaN if there is none; with a word, it sets the order
} Trait;

typedef struct {
    Case item;
    const char *subject;
    double month;  // or NaN
    Trait *traits; // [facets]
    int source, line;
} Row;

typedef struct {
    Reading reading;
    const char *subject;
    double month;
    int marker;
} MarkerRow;

typedef struct {
    const char *source;
    double fit[FIT_COUNT]; // or NaN
    const float *log;      // [log_rows, LOG_COLUMN_COUNT]
    int log_rows;
} FoldRecord;

typedef struct {
    Arena *arena;
    const char *name;
    Names facets, sources, classes, markers;
    bool has_uncertainty, has_sets;
    Intervals intervals; // the markers'

    Row *rows; // those with a known truth; after entrant_finish, by subject and month
    int count, capacity, subject_count;
    MarkerRow *marker_rows; // after entrant_finish, by marker, with each marker's subjects numbered afresh
    int marker_count, marker_capacity;

    // Only from streams.
    char study[DIGEST_TEXT_SIZE];
    FoldRecord *folds; // [fold_count] the plan's, with no source for those that no shard has brought
    int fold_count;
    double test_to_train; // subjects, over all folds; 0 if unknown

    char *spare; // what is left of the newest block of small things
    size_t spare_size;
} Entrant;

typedef struct {
    Entrant *items;
    int count;
} Entrants;

// Copies that last as long as the entrant. NULL only after a recorded failure.
void *entrant_copy(Entrant *entrant, const void *data, size_t size);
const char *entrant_copy_text(Entrant *entrant, const char *text);
Status entrant_copy_names(Entrant *entrant, Names names, Names *copy);

// Sets the classes, or checks that they are those of the entrant's earlier files.
Status entrant_set_classes(Entrant *entrant, Names classes, const char *source);

// The index of the class in any case of letters, or -1.
int class_find(Names classes, const char *word);

// Copies the row with its subject, probabilities, set and traits, and fills in the trait of the class.
// Without has_uncertainty, that becomes 1 - max p.
Status entrant_add_row(Entrant *entrant, Row row);
Status entrant_add_marker_row(Entrant *entrant, MarkerRow row);

void traits_clear(Trait traits[MAX_FACETS]);
bool trait_is_known(Trait trait);
bool entrant_has_facet(const Entrant *entrant, int facet);

// Sorts the rows and numbers the subjects, so that nothing depends on the order of files or lines.
Status entrant_finish(Entrant *entrant);

// The cases of some rows, or with NULL of all.
Status entrant_cases(Arena *arena, const Entrant *entrant, const int32_t *rows, int count, Cases *cases);

// Pairs each row with one of `other` that has its subject and truth and, to within rounding, its month: `partner`
// has an index for each of the entrant's rows. If the two do not cover the same rows, the failure says where.
Status entrant_match(Arena *arena, const Entrant *entrant, const Entrant *other, int32_t **partner);
