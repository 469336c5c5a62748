// Which models are on the card. They are cut into groups that fit, and one group is there at a time.
#pragma once

#include "cuda/card.h"
#include "cuda/job.h"
#include "model/engine.h"

typedef struct {
    const EngineModel *source;
    int group, patches;
    bool changed; // the card's state is newer than the host's
    Job jobs[2];  // forecasting, then training: all that is the same for every batch, while its group is there
} CardModel;

typedef struct {
    CardModel *models;
    int count, group_count;
    int present; // the group on the card, or ABSENT
    Arena memory;
} Residence;

// The residence must live as long as the arena.
Status residence_plan(Arena *arena, const EngineModel *models, int count, size_t bytes, Residence *residence);

// Fetches and frees the group that is there, if it is another.
Status residence_enter(Residence *residence, int group);
Status residence_fetch(CardModel *model);
