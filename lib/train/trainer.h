// Trains many networks together, an epoch at a time.
#pragma once

#include "train/device.h"
#include "train/trainee.h"

typedef enum { CARRY_ON, SAVE, SAVE_AND_STOP } Verdict;

// How a program follows and steers a run. All optional.
typedef struct {
    // Called between epochs. The epochs are those of all networks, and `most` falls as some stop early.
    Verdict (*report)(void *context, int64_t epochs, int64_t most, double loss);
    void *context;
    const char *checkpoint; // resumed if it exists
    const char *identity;   // of the data and settings, which a checkpoint must match
} Supervisor;

// Ends with STATUS_CHECKPOINTED if the supervisor stops it.
Status train_all(Trainee *trainees, int count, Hardware hardware, const Supervisor *supervisor);
