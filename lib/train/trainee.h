// One network in training: its subjects, its state, and the policy that ends each of its epochs.
#pragma once

#include "model/engine.h"
#include "study/training_log.h"

typedef struct {
    int32_t *items;
    int count;
} Subjects;

// All that changes from epoch to epoch besides the arrays; doubles, so that a checkpoint holds it as one tensor.
enum {
    STANDING_EPOCH,
    STANDING_KEPT_EPOCH, // 0 while no epoch has qualified
    STANDING_STATE,      // a TraineeState
    STANDING_THRESHOLD,  // of the counts form of AvUC
    STANDING_LOSS,       // the rest are the kept epoch's validation scores
    STANDING_MAUC,
    STANDING_BCA,
    STANDING_ECE,
    STANDING_COUNT,
};

typedef enum { TRAINEE_RUNNING, TRAINEE_FINISHED, TRAINEE_DIVERGED } TraineeState;

typedef struct {
    EngineModel model; // is asked about the validation subjects
    Subjects training, validation;
    int trial, member;
    uint64_t key;
    double standing[STANDING_COUNT];
    float *kept;    // [weight_count] the result
    float *log;     // [epochs, LOG_COLUMN_COUNT]
    int32_t *order; // this epoch's shuffle of the training subjects
} Trainee;

// Needs all but the standing, the log, the order and the model's state to be set.
Status trainee_start(Arena *arena, Trainee *trainee);

static inline int trainee_epoch(const Trainee *trainee) {
    return (int)trainee->standing[STANDING_EPOCH];
}

static inline TraineeState trainee_state(const Trainee *trainee) {
    return (TraineeState)trainee->standing[STANDING_STATE];
}

// An epoch is: plan it, run the request, record it, validate if that is due, then end it.
Request trainee_plan_epoch(Trainee *trainee, int model);
void trainee_record_epoch(Trainee *trainee, const Request *done);
bool trainee_validates(const Trainee *trainee);
Status trainee_plan_validation(Arena *arena, const Trainee *trainee, int model, Request *request);
Status trainee_judge(Trainee *trainee, const Request *validated);
Status trainee_end_epoch(Trainee *trainee, Engine *engine, int model);
