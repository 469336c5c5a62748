// Adds imputed values to a study.
#pragma once

#include "model/model.h"
#include "train/trainer.h"

typedef struct {
    FillMethod method;
    Preset network; // for FILL_MODEL
    uint64_t seed;
    Hardware hardware;
    Callback callback;
} FillSettings;

Status fill_study(Arena *arena, const Study *study, const FillSettings *settings);

// Puts a filled study into a scaling. Where that changes a value, it is filled again in the way that it was.
Status fill_rescale(Arena *arena, Study *study, Scaling scaling, Hardware hardware);

// With a model's statistics and imputer, which replace any that the study has.
Status fill_study_by_model(Arena *arena, const Study *study, const Model *model, Hardware hardware);
