// From a view and its questions to what an engine reads. Queries keep the questions' order.
#pragma once

#include "model/sequences.h"
#include "train/questions.h"

Dimensions network_dimensions(const Settings *settings, const Variables *variables);

Status encode_sequences(Arena *arena, const View *view, const Settings *settings, const Questions *questions,
                        Sequences *data);
