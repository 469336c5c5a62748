#include "study/statistics.h"

#include <math.h>

Status statistics_allocate(Arena *arena, const Variables *variables, int folds, Statistics *statistics) {
    ALLOC(arena, statistics->mean, folds * column_count(variables));
    ALLOC(arena, statistics->sd, folds * column_count(variables));
    ALLOC(arena, statistics->shares, folds * variables->classes.count);
    return STATUS_OK;
}

Statistics statistics_of_fold(Statistics all, const Variables *variables, int fold) {
    ptrdiff_t columns = column_count(variables), classes = variables->classes.count;
    return (Statistics){all.mean + fold * columns, all.sd + fold * columns, all.shares + fold * classes};
}

Status statistics_write(Stream *stream, const Variables *variables, int folds, Statistics statistics) {
    TRY(stream_put(stream, "norm.mean", TYPE_F32, SHAPE(folds, column_count(variables)), statistics.mean));
    TRY(stream_put(stream, "norm.sd", TYPE_F32, SHAPE(folds, column_count(variables)), statistics.sd));
    return stream_put(stream, "norm.shares", TYPE_F32, SHAPE(folds, variables->classes.count), statistics.shares);
}

Status statistics_read(const Stream *stream, const Variables *variables, int folds, Statistics *statistics) {
    if (!stream_find(stream, "norm.mean"))
        return FAIL(STATUS_BAD_DATA, "%s: the study has no statistics; run adni-norm first", stream->source);
    int columns = column_count(variables), classes = variables->classes.count;
    TRY(stream_get(stream, "norm.mean", TYPE_F32, SHAPE(folds, columns), &statistics->mean));
    TRY(stream_get(stream, "norm.sd", TYPE_F32, SHAPE(folds, columns), &statistics->sd));
    TRY(stream_get(stream, "norm.shares", TYPE_F32, SHAPE(folds, classes), &statistics->shares));
    bool valid = true;
    for (int i = 0; i < folds * columns; i++)
        valid &= !isinf(statistics->mean[i]) && isnormal(statistics->sd[i]) && statistics->sd[i] > 0;
    for (int i = 0; i < folds * classes; i++)
        valid &= statistics->shares[i] >= 0 && statistics->shares[i] <= 1;
    for (int fold = 0; fold < folds; fold++) {
        float total = 0;
        for (int k = 0; k < classes; k++)
            total += statistics->shares[fold * classes + k];
        valid &= fabsf(total - 1) < 1e-3F;
    }
    return valid ? STATUS_OK : STREAM_INVALID(stream, "its statistics are out of range");
}
