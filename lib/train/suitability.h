// Whether an experiment's preset can learn from a study.
#pragma once

#include "train/experiment.h"

Status check_suitability(const Study *study, const Experiment *experiment);
