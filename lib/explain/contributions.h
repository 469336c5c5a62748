// Each variable's Shapley contribution to a person's risks. Diagnoses and the times of visits are never hidden.
#pragma once

#include "explain/explainer.h"

// Gives [targets, variables + 1]: NaN for a variable that the person lacks, and last the risk with all of them hidden.
// It is all NaN for someone who has no forecast.
Status contributions_of(Arena *arena, const Person *person, float **contributions);

Status contributions_write_csv(FILE *file, const Explainer *explainer);
