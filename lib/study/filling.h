// The rules that fill a view's levels without a network. Each reads and writes input rows only.
#pragma once

#include "study/view.h"

// Forgets all that was filled.
void fill_clear(View *view);

// Each missing level takes the row before's, starting from the training mean and class shares.
void fill_forward(View *view);

// Markers are interpolated in time between observations. The rest, and the diagnosis, is filled forward.
void fill_linear(View *view);

// The paper's rule for the first visit: a marker takes the mean of its later values, else the training mean, and the
// diagnosis takes the class shares.
void fill_first_visit(View *view);
