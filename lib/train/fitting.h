// Fits forecasters: draws each member's subjects, and trains all the networks together.
#pragma once

#include "train/forecaster.h"
#include "train/trainer.h"

typedef struct {
    // Given:
    int fold, trial;
    uint64_t key;    // depends on the seed and the fold
    Purpose purpose; // whom it fits on; with `bagged`, members hold out their own validation subjects among them
    bool bagged;
    Settings settings;
    // Results:
    Forecaster forecaster;
    TrainingRun *members;
    bool diverged;
} Fitting;

// Fittings of one fold lie together.
Status fit_all(Arena *arena, const Study *study, Fitting *fittings, int count, Hardware hardware,
               const Callback *callback);

// The subjects that a fitting did not learn from. `out_of_fold` is for forecaster_predict.
Status fitting_held_out(Arena *arena, const Study *study, const Fitting *fitting, View *view, bool **out_of_fold);

Status fitting_view(Arena *arena, const Study *study, const Fitting *fitting, Purpose purpose, View *view);

static inline Status diverged_failure(const Fitting *fitting) {
    return FAIL(STATUS_FAILURE, "fold %d: the loss is no longer finite; lower --rate, or set --clip", fitting->fold);
}
