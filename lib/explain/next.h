// Which marker to measure next: how far a person's risk would move over the results that they might plausibly get.
// The variance of that risk is the expected value of the information, in Brier score.
#pragma once

#include "explain/explainer.h"

Status next_write_csv(FILE *file, const Explainer *explainer);
