#include "forecast/csv.h"

#include "base/numbers.h"
#include "base/portable.h"
#include "table/write.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static Status write_name(FILE *file, const char *before, const char *name, const char *after) {
    SCOPED_ARENA(scratch);
    const char *text = NULL;
    TAKE(text, arena_printf(&scratch, "%s%s%s", before, name, after));
    putc(',', file);
    table_write_text(file, text);
    return STATUS_OK;
}

// Only classes' columns may start with p_, and no marker's may pass for one of the fixed ones.
static bool could_mislead(const char *marker) {
    static const char *FIXED[] = {"subject", "fold", "month", "horizon", "truth", "predicted", "uncertainty", "set"};
    bool clashes = strncasecmp(marker, "p_", 2) == 0 || strcasecmp(marker, "p") == 0;
    for (int i = 0; i < COUNT_OF(FIXED); i++)
        clashes |= strcasecmp(marker, FIXED[i]) == 0;
    return clashes;
}

Status csv_write_header(FILE *file, const Forecasts *forecasts) {
    static const char *const ENDINGS[ESTIMATE_COUNT] = {"", "_low", "_high"};
    fputs("subject,fold,month,horizon,truth", file);
    for (int k = 0; k < forecasts->classes.count; k++)
        TRY(write_name(file, "p_", forecasts->classes.items[k], ""));
    fputs(",predicted,uncertainty,set", file);
    for (int i = 0; i < forecasts->markers.count * ESTIMATE_COUNT; i++) {
        const char *marker = forecasts->markers.items[i / ESTIMATE_COUNT];
        TRY(write_name(file, could_mislead(marker) ? "marker_" : "", marker, ENDINGS[i % ESTIMATE_COUNT]));
    }
    putc('\n', file);
    return STATUS_OK;
}

static void write_numbers(FILE *file, const float *values, int count) {
    enum { RUN = 128 };
    char text[RUN * NUMBER_TEXT_SIZE];
    for (int first = 0; first < count; first += RUN) {
        char *end = text;
        for (int i = first; i < min_int(first + RUN, count); i++) {
            *end++ = ',';
            end = number_format(end, values[i]);
        }
        fwrite(text, 1, (size_t)(end - text), file);
    }
}

static float fold_number(int fold) {
    return fold == NO_FOLD ? NAN : (float)fold;
}

// `set` has room for every class's name.
static void write_row(FILE *file, const Cohort *cohort, const Forecasts *f, ptrdiff_t row, char *set) {
    int classes = f->classes.count, estimates = f->markers.count * ESTIMATE_COUNT;
    table_write_text(file, cohort->subjects.items[f->subject[row]]);
    // A horizon is a difference of months, whose last digits are rounding.
    write_numbers(file, (float[]){fold_number(f->fold[row]), f->month[row], rintf(f->horizon[row] * 1e3F) / 1e3F}, 3);
    table_add_name(file, f->classes, f->truth[row]);
    write_numbers(file, f->probability + row * classes, classes);
    table_add_name(file, f->classes, f->predicted[row]);
    write_numbers(file, f->uncertainty + row, 1);
    char *end = set;
    for (int k = 0; k < classes; k++)
        if (f->in_set[row * classes + k])
            end = stpcpy(stpcpy(end, end == set ? "" : "|"), f->classes.items[k]);
    putc(',', file);
    table_write_text(file, set);
    write_numbers(file, f->estimate + row * estimates, estimates);
    putc('\n', file);
}

// Printing numbers costs more than forecasting them, so threads print runs of rows into memory, and write in turn.
Status csv_write_rows(FILE *file, const Cohort *cohort, const Forecasts *forecasts, int threads) {
    enum { RUN = 128 };
    int failures = 0;
#pragma omp parallel for ordered schedule(static, 1) reduction(+ : failures) num_threads(threads) if (forecasts->count > RUN)
    for (int first = 0; first < forecasts->count; first += RUN) {
        SCOPED_ARENA(scratch);
        char *text = NULL, *set = (char *)names_join(&scratch, forecasts->classes, "|");
        size_t size = 0;
        FILE *memory = open_memstream(&text, &size);
        for (int row = first; set && memory && row < min_int(first + RUN, forecasts->count); row++)
            write_row(memory, cohort, forecasts, row, set);
        failures += !memory || (ferror(memory) | fclose(memory)) || !set;
#pragma omp ordered
        fwrite(text ? text : "", 1, size, file);
        free(text);
    }
    return failures ? FAIL(STATUS_FAILURE, "out of memory") : STATUS_OK;
}

void csv_write_attention(FILE *file, const Cohort *cohort, const float *weights, const int32_t *folds) {
    fputs("subject,fold,month,weight\n", file);
    for (int subject = 0; subject < cohort->subjects.count; subject++)
        for (int visit = cohort->offsets[subject]; visit < cohort->offsets[subject + 1] && !isnan(weights[visit]);
             visit++) {
            table_write_text(file, cohort->subjects.items[subject]);
            write_numbers(file, (float[]){fold_number(folds[visit]), cohort->month[visit], weights[visit]}, 3);
            putc('\n', file);
        }
}
