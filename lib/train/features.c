#include "train/features.h"

#include <math.h>
#include <stdlib.h>

static int X(void) {
    static int x = -1;
    if (x < 0)
        x = getenv("XF") ? atoi(getenv("XF")) : 3;
    return x;
}
static int per_marker(void) {
    return 1 + __builtin_popcount(X() & 255);
}
static int per_class(void) {
    return 1 + __builtin_popcount(X() >> 8 & 3);
}

int feature_count(const Variables *v) {
    return v->classes.count * per_class() + 2 + v->markers.count * per_marker() + 2 * v->covariates.count + 2;
}

static float squash(float v) {
    return copysignf(2 * log1pf(fabsf(v) / 2), v);
}

void features_of_subject(const View *view, int subject, int rows, Sequences *data) {
    const Variables *v = view->variables;
    int K = v->classes.count, F = v->markers.count, first = view->offsets[subject], x = X();
    for (int i = 0; i < rows; i++) {
        int row = first + i;
        float *f = data->features + (ptrdiff_t)row * padded(data->size.features);
        float *levels = data->levels + (ptrdiff_t)row * padded(data->size.classes + data->size.markers);
        const float *given = view_levels(view, row);
        int last = view_last_label(view, subject, i + 1), n = 0;
        for (int r = first; r <= row; r++)
            n += view->label[r] != NO_LABEL;
        for (int k = 0; k < K; k++) {
            *f++ = n ? given[k] : 0;
            int c = 0;
            for (int r = first; r <= row; r++)
                c += view->label[r] == k;
            if (x & 256)
                *f++ = n ? (float)c / n : 0;
            if (x & 512)
                *f++ = last >= k;
        }
        *f++ = view->label[row] != NO_LABEL;
        *f++ = n > 0;
        for (int m = 0; m < F; m++) {
            float lo = INFINITY, hi = -INFINITY, sum = 0, start = 0, t0 = 0, t1 = 0, lastv = 0;
            int c = 0;
            for (int r = first; r <= row; r++) {
                float z = view_values(view, r)[m];
                if (isnan(z))
                    continue;
                z = squash(z);
                if (!c)
                    start = z, t0 = view->month[r];
                c++;
                sum += z;
                lo = fminf(lo, z);
                hi = fmaxf(hi, z);
                t1 = view->month[r];
                lastv = z;
            }
            if (!c) {
                f += per_marker();
                continue;
            }
            if (data->size.markers)
                levels[K + m] = given[K + m];
            *f++ = squash(given[K + m]);
            if (x & 1)
                *f++ = isnan(view_values(view, row)[m]);
            if (x & 2)
                *f++ = 1;
            if (x & 4)
                *f++ = sum / c;
            if (x & 8)
                *f++ = lastv - start;
            if (x & 16)
                *f++ = lo;
            if (x & 32)
                *f++ = hi;
            if (x & 64)
                *f++ = (lastv - start) / (1 + (t1 - t0) / 12);
            if (x & 128)
                *f++ = log1pf((view->month[row] - t1) / 12);
        }
        for (int c = 0; c < v->covariates.count; c++) {
            float z = view_last_value(view, subject, i + 1, F + c);
            *f++ = isnan(z) ? 0 : squash(z);
            *f++ = !isnan(z);
        }
        *f++ = i ? log1pf((view->month[row] - view->month[row - 1]) / 12) : 0;
        *f++ = view->month[row] / 60;
    }
}

void features_droppable(const Variables *v, Sequences *data) {
    int at = 0, K = v->classes.count, F = v->markers.count;
    for (int i = 0; i < K * per_class() + 2; i++, at++)
        data->droppable_features.risk[at] = 0.25F;
    for (int c = 0; c < column_count(v); c++) {
        for (int i = 0; i < (c < F ? per_marker() : 2); i++, at++) {
            data->droppable_features.risk[at] = 1;
            data->droppable_features.group[at] = c + 1;
        }
        if (c < data->size.markers) {
            data->droppable_levels.risk[K + c] = 1;
            data->droppable_levels.group[K + c] = c + 1;
        }
    }
}
