// What is asked of a view's subjects: from this many of their visits, how will they be at this month?
#pragma once

#include "model/settings.h"
#include "study/view.h"

typedef struct {
    int32_t prefix; // rows of history
    int32_t row;    // of the view, that the answer is compared with; or -1
    int32_t label;  // the true answer, or NO_LABEL
    float month;
    float weight; // in the loss
} Question;

// Sorted by subject, then prefix, then month.
typedef struct {
    int count;
    int32_t *first; // [subjects + 1]
    Question *items;
} Questions;

// What a model with these settings learns from, or is validated on if the subjects are held out.
Status questions_to_learn(Arena *arena, const View *view, const Settings *settings, bool held_out,
                          Questions *questions);

// From the cut: every later visit, or for the converter task the outcome at the window's end.
Status questions_of_task(Arena *arena, const View *view, Questions *questions);

// From every input row, the visit after it.
Status questions_to_fill(Arena *arena, const View *view, Questions *questions);

// From the cut, `months` horizons for each subject, as [subjects, months].
Status questions_at_horizons(Arena *arena, const View *view, const float *horizons, int months, Questions *questions);

static inline float question_horizon(const View *view, int subject, const Question *question) {
    return question->month - view->month[view->offsets[subject] + question->prefix - 1];
}

int grid_step(const Settings *settings, float month);
