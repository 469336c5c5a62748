#include "study/fills.h"

#include <math.h>

static const char *METHOD_NAMES[] = {"model", "forward", "linear", "paper"};

static int filled_rows(const Cohort *cohort, FillMethod method) {
    return method == FILL_PAPER ? cohort->subjects.count : cohort->visit_count;
}

static size_t filled_cells(const Fills *fills, const Cohort *cohort, int folds) {
    return (size_t)folds * (size_t)fills->rows * (size_t)level_count(&cohort->variables);
}

float *fills_row(const Fills *fills, const Cohort *cohort, int fold, int subject, int visit) {
    if (fills->method == FILL_PAPER && visit != cohort->offsets[subject])
        return NULL;
    ptrdiff_t row = fills->method == FILL_PAPER ? subject : visit;
    return fills->values + filled_cells(fills, cohort, fold) + row * level_count(&cohort->variables);
}

Status fills_allocate(Arena *arena, const Cohort *cohort, int folds, FillMethod method, Fills *fills) {
    *fills = (Fills){method, filled_rows(cohort, method), NULL};
    size_t cells = filled_cells(fills, cohort, folds);
    ALLOC(arena, fills->values, cells);
    for (size_t cell = 0; cell < cells; cell++)
        fills->values[cell] = NAN;
    return STATUS_OK;
}

Status fills_write(Stream *stream, const Cohort *cohort, int folds, const Fills *fills) {
    TRY(stream_set_text(stream, "fill.method", METHOD_NAMES[fills->method]));
    return stream_put(stream, "fill.values", TYPE_F32, SHAPE(folds, fills->rows, level_count(&cohort->variables)),
                      fills->values);
}

Status fills_read_method(const Stream *stream, FillMethod *method) {
    const char *name = stream_text(stream, "fill.method");
    if (!name)
        return FAIL(STATUS_BAD_DATA, "%s: the study is not filled; run adni-fill first", stream->source);
    int index = names_find((Names){METHOD_NAMES, COUNT_OF(METHOD_NAMES)}, name);
    if (index < 0)
        return STREAM_NEWER(stream, "the filling method %s", name);
    *method = (FillMethod)index;
    return STATUS_OK;
}

Status fills_read(const Stream *stream, const Cohort *cohort, int folds, Fills *fills) {
    TRY(fills_read_method(stream, &fills->method));
    fills->rows = filled_rows(cohort, fills->method);
    TRY(stream_get(stream, "fill.values", TYPE_F32, SHAPE(folds, fills->rows, level_count(&cohort->variables)),
                   &fills->values));
    for (size_t cell = 0, cells = filled_cells(fills, cohort, folds); cell < cells; cell++)
        if (isinf(fills->values[cell]))
            return STREAM_INVALID(stream, "a filled value is infinite");
    return STATUS_OK;
}
