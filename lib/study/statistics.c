#include "study/statistics.h"

#include <math.h>

Status statistics_allocate(Arena *arena, const Variables *variables, int folds, Statistics *statistics) {
    ALLOC(arena, statistics->mean, folds * column_count(variables));
    ALLOC(arena, statistics->sd, folds * column_count(variables));
    ALLOC(arena, statistics->bounds, 2 * folds * column_count(variables));
    ALLOC(arena, statistics->reach, folds * column_count(variables));
    ALLOC(arena, statistics->shares, folds * variables->classes.count);
    return STATUS_OK;
}

Statistics statistics_of_fold(Statistics all, const Variables *variables, int fold) {
    ptrdiff_t columns = column_count(variables), classes = variables->classes.count;
    return (Statistics){all.mean + fold * columns, all.sd + fold * columns, all.bounds + 2 * fold * columns,
                        all.reach + fold * columns, all.shares + fold * classes};
}

static float *bounds_of(Statistics statistics, int column) {
    return statistics.bounds + 2 * (ptrdiff_t)column;
}

void statistics_copy_column(Statistics to, int column, Statistics from, int source) {
    to.mean[column] = from.mean[source];
    to.sd[column] = from.sd[source];
    to.reach[column] = from.reach[source];
    for (int end = 0; end < 2; end++)
        bounds_of(to, column)[end] = bounds_of(from, source)[end];
}

float statistics_excess(Statistics statistics, int column, float z) {
    return fabsf(z) > statistics.reach[column] ? log2f(fabsf(z) / statistics.reach[column]) : 0;
}

static float clamp(float value, float low, float high) {
    return value < low ? low : value > high ? high : value;
}

float statistics_bound(Statistics statistics, int column, float z) {
    const float *bounds = bounds_of(statistics, column), mean = statistics.mean[column], sd = statistics.sd[column];
    return clamp(z, (bounds[0] - mean) / sd, (bounds[1] - mean) / sd);
}

float statistics_unscale(Statistics statistics, int column, float z) {
    const float *bounds = bounds_of(statistics, column), mean = statistics.mean[column], sd = statistics.sd[column];
    // Exactly, since a score of 0 must not come back as 1e-8.
    for (int end = 0; end < 2; end++)
        if (z == (bounds[end] - mean) / sd)
            return bounds[end];
    return clamp(mean + z * sd, bounds[0], bounds[1]);
}

Status statistics_write(Stream *stream, const Variables *variables, int folds, Statistics statistics) {
    TRY(stream_put(stream, "norm.mean", TYPE_F32, SHAPE(folds, column_count(variables)), statistics.mean));
    TRY(stream_put(stream, "norm.sd", TYPE_F32, SHAPE(folds, column_count(variables)), statistics.sd));
    TRY(stream_put(stream, "norm.bounds", TYPE_F32, SHAPE(folds, column_count(variables), 2), statistics.bounds));
    TRY(stream_put(stream, "norm.reach", TYPE_F32, SHAPE(folds, column_count(variables)), statistics.reach));
    return stream_put(stream, "norm.shares", TYPE_F32, SHAPE(folds, variables->classes.count), statistics.shares);
}

Status statistics_read(const Stream *stream, const Variables *variables, int folds, Statistics *statistics) {
    if (!stream_find(stream, "norm.mean"))
        return FAIL(STATUS_BAD_DATA, "%s: the study has no statistics; run adni-norm first", stream->source);
    int columns = column_count(variables), classes = variables->classes.count;
    TRY(stream_get(stream, "norm.mean", TYPE_F32, SHAPE(folds, columns), &statistics->mean));
    TRY(stream_get(stream, "norm.sd", TYPE_F32, SHAPE(folds, columns), &statistics->sd));
    TRY(stream_get(stream, "norm.bounds", TYPE_F32, SHAPE(folds, columns, 2), &statistics->bounds));
    TRY(stream_get(stream, "norm.reach", TYPE_F32, SHAPE(folds, columns), &statistics->reach));
    TRY(stream_get(stream, "norm.shares", TYPE_F32, SHAPE(folds, classes), &statistics->shares));
    bool valid = true;
    for (int i = 0; i < folds * columns; i++)
        valid &= !isinf(statistics->mean[i]) && isnormal(statistics->sd[i]) && statistics->sd[i] > 0 &&
                 statistics->reach[i] >= 1 && bounds_of(*statistics, i)[0] <= bounds_of(*statistics, i)[1];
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
