// Trainees between epochs, as a stream.
#pragma once

#include "train/trainee.h"

Status checkpoint_save(const char *path, const char *identity, const Trainee *trainees, int count);

// Leaves the trainees as they are if there is no such file yet, but makes sure that one can be written.
Status checkpoint_resume(const char *path, const char *identity, Trainee *trainees, int count);
