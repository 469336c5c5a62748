// One fold's fitted model of any method, and its raw answers.
#pragma once

#include "train/device.h"
#include "train/questions.h"

typedef struct {
    Settings settings;
    Dimensions size;
    Network *network; // NULL for the SVM and the constant
    float *weights;   // [members, the network's weight_count], or the SVM's
} Forecaster;

// With zero weights.
Status forecaster_create(Arena *arena, const Settings *settings, const Variables *variables, Forecaster *forecaster);

// Under "SECTION.FOLD.".
Status forecaster_write(Stream *stream, const char *section, int fold, const Variables *variables,
                        const Forecaster *forecaster);
Status forecaster_read(const Stream *stream, const char *section, int fold, const Variables *variables,
                       Forecaster *forecaster);

// Finishes a view's filling for these settings. Only a single network on the grid may read cells that were filled from
// later visits: the others train or calibrate on prefixes of a history.
void forecaster_prepare_view(const Settings *settings, FillMethod method, View *view);
bool forecaster_reads_fills(const Settings *settings, FillMethod method);

typedef struct {
    int width;        // the classes, the markers and the uncertainty
    float *values;    // [questions, width] the members' mean
    float *discord;   // [questions] the summed variance of the members' probabilities
    float *attention; // [view's rows] set by the caller, or NULL: each visit's share, at a subject's first question
} Answers;

// `consulted` is [members, subjects], or NULL for all. A question that no member answers gets NaN.
Status forecaster_answer(Arena *arena, const Forecaster *forecaster, const View *view, const Questions *questions,
                         const bool *consulted, Hardware hardware, Answers *answers);

static inline float *answer_row(const Answers *answers, int question) {
    return answers->values + (ptrdiff_t)question * answers->width;
}
