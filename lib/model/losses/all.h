// Each loss gives NAME_belief, from logits to probabilities and an uncertainty, and NAME_loss, which returns a query's
// loss and adds its scaled gradient to the logits' deltas.
#pragma once

#include "model/losses/evidential.h"
#include "model/losses/focal.h"
#include "model/losses/log.h"
#include "model/losses/softmax.h"

PORTABLE float class_belief(const Settings *settings, int classes, const float *logits, float *probabilities) {
#define BELIEF_CASE(name)                                                                                              \
    case LOSS_##name:                                                                                                  \
        return name##_belief(classes, logits, probabilities);
    switch (settings->loss) {
        LOSSES(BELIEF_CASE)
    default:
        return NAN;
    }
}

PORTABLE float class_loss(const Scored *query) {
#define LOSS_CASE(name)                                                                                                \
    case LOSS_##name:                                                                                                  \
        return name##_loss(query);
    switch (query->settings->loss) {
        LOSSES(LOSS_CASE)
    default:
        return NAN;
    }
}
