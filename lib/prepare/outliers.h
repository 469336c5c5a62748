// Finds where the bulk of a column lies, whatever wild cells it has.
#pragma once

#include "study/view.h"

typedef struct {
    double low, high;
} Bulk;

// The middle nine tenths of the values, and all that can be reached from there without crossing a wide gap.
Status find_bulk(const View *view, int column, Bulk *bulk);
