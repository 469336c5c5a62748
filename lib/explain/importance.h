// A cohort's overall importance of each variable: the mean size of its contribution, among those at risk.
#pragma once

#include "explain/explainer.h"

Status importance_write_csv(FILE *file, const Explainer *explainer);
