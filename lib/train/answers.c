#include "model/losses/scored.h"
#include "train/encode.h"
#include "train/forecaster.h"
#include "train/svm.h"

#include <math.h>
#include <string.h>

static void constant_answer(const View *view, int subject, const Question *question, float *answer) {
    int levels = level_count(view->variables);
    memcpy(answer, view_levels(view, view->offsets[subject] + question->prefix - 1), (size_t)levels * sizeof *answer);
    answer[levels] = 1 - answer[top_class(answer, view->variables->classes.count)];
}

typedef struct {
    const Forecaster *forecaster;
    const View *view;
    const Questions *questions;
    Sequences data;
    Answers *answers;
    int *votes; // [subjects] how many members answered
} Poll;

static Status plan_request(Arena *arena, const Poll *poll, int member, const bool *consulted, Request *request) {
    int32_t *subjects = NULL;
    size_t queries = 0, steps = 0;
    ALLOC(arena, subjects, poll->view->subject_count);
    *request = (Request){.model = member, .subjects = subjects};
    for (int subject = 0; subject < poll->view->subject_count; subject++)
        if (sequence_queries(&poll->data, subject) > 0 && (!consulted || consulted[subject])) {
            subjects[request->subject_count++] = subject;
            queries += (size_t)sequence_queries(&poll->data, subject);
            steps += (size_t)sequence_steps(&poll->data, subject);
            poll->votes[subject]++;
        }
    ALLOC(arena, request->answers, queries * (size_t)poll->answers->width);
    if (poll->answers->attention)
        ALLOC(arena, request->shares, steps);
    return STATUS_OK;
}

// A step between visits counts for the visit before it.
static void add_attention(const Poll *poll, int subject, const float *shares) {
    const int32_t *step_row = poll->data.step_row + poll->data.first_step[subject];
    for (int step = 0, row = 0; step < sequence_steps(&poll->data, subject); step++) {
        row = step_row[step] == ABSENT ? row : step_row[step];
        poll->answers->attention[row] += shares[step] / (float)poll->votes[subject];
    }
}

static void add_member(const Poll *poll, const Request *request) {
    const float *answer = request->answers, *shares = request->shares;
    Answers *answers = poll->answers;
    for (int i = 0; i < request->subject_count; i++) {
        int subject = request->subjects[i];
        float weight = 1 / (float)poll->votes[subject];
        for (int q = poll->questions->first[subject]; q < poll->questions->first[subject + 1];
             q++, answer += answers->width) {
            float *mean = answer_row(answers, q);
#pragma omp simd
            for (int j = 0; j < answers->width; j++)
                mean[j] += weight * answer[j];
            for (int k = 0; k < poll->data.size.classes; k++)
                answers->discord[q] += weight * answer[k] * answer[k];
        }
        if (shares) {
            add_attention(poll, subject, shares);
            shares += sequence_steps(&poll->data, subject);
        }
    }
}

static void finish_answers(const Poll *poll) {
    for (int subject = 0; subject < poll->view->subject_count; subject++)
        for (int q = poll->questions->first[subject]; q < poll->questions->first[subject + 1]; q++) {
            float *answer = answer_row(poll->answers, q);
            for (int k = 0; k < poll->data.size.classes; k++)
                poll->answers->discord[q] -= answer[k] * answer[k];
            poll->answers->discord[q] = fmaxf(0, poll->answers->discord[q]);
            for (int j = 0; poll->votes[subject] == 0 && j < poll->answers->width; j++)
                answer[j] = NAN;
        }
}

static Status poll_members(Poll *poll, const bool *consulted, Hardware hardware) {
    SCOPED_ARENA(scratch);
    const Forecaster *forecaster = poll->forecaster;
    int members = forecaster->settings.members, subjects = poll->view->subject_count;
    EngineModel *models = NULL;
    Request *requests = NULL;
    TRY(encode_sequences(&scratch, poll->view, &forecaster->settings, poll->questions, &poll->data));
    ALLOC(&scratch, poll->votes, subjects);
    ALLOC(&scratch, models, members);
    ALLOC(&scratch, requests, members);
    for (ptrdiff_t m = 0; m < members; m++) {
        models[m] = (EngineModel){forecaster->network, NULL, &poll->data,
                                  forecaster->weights + m * forecaster->network->weight_count};
        TRY(plan_request(&scratch, poll, (int)m, consulted ? consulted + m * subjects : NULL, &requests[m]));
    }
    Engine *engine = NULL;
    TRY(engine_open(&scratch, hardware, models, members, &engine));
    TRY(engine->run(engine, requests, members, false));
    for (int m = 0; m < members; m++)
        add_member(poll, &requests[m]);
    finish_answers(poll);
    return STATUS_OK;
}

static void bound_markers(const View *view, Dimensions size, int count, const Answers *answers) {
    for (int marker = 0; marker < size.markers; marker++)
        for (int q = 0; q < count; q++) {
            float *z = answer_row(answers, q) + size.classes + marker;
            *z = statistics_bound(view->statistics, marker, *z);
        }
}

Status forecaster_answer(Arena *arena, const Forecaster *forecaster, const View *view, const Questions *questions,
                         const bool *consulted, Hardware hardware, Answers *answers) {
    answers->width = answer_width(forecaster->size);
    ALLOC(arena, answers->values, (size_t)questions->count * (size_t)answers->width);
    ALLOC(arena, answers->discord, questions->count);
    Poll poll = {.forecaster = forecaster, .view = view, .questions = questions, .answers = answers};
    if (forecaster->network)
        TRY(poll_members(&poll, consulted, hardware));
    for (int subject = 0; !forecaster->network && subject < view->subject_count; subject++)
        for (int q = questions->first[subject]; q < questions->first[subject + 1]; q++)
            if (forecaster->settings.method == METHOD_SVM)
                svm_answer(forecaster->weights, view, subject, &questions->items[q], answer_row(answers, q));
            else
                constant_answer(view, subject, &questions->items[q], answer_row(answers, q));
    bound_markers(view, forecaster->size, questions->count, answers);
    return STATUS_OK;
}
