// Sorting numbers, none of which is NaN.
#pragma once

#include <stdlib.h>

static inline int compare_floats(const void *a, const void *b) {
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

static inline void floats_sort(float *values, int count) {
    qsort(values, (size_t)count, sizeof *values, compare_floats);
}
