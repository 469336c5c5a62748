// A study's sections as CSV.
#pragma once

#include "study/plan.h"

// `values` is [visits, columns].
Status list_visits(const Cohort *cohort, const float *values, Output *output);

// A row for each fold and subject.
Status list_plan(const Cohort *cohort, const Plan *plan, Output *output);
