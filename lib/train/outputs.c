#include "network/losses/scored.h"
#include "train/encode.h"
#include "train/forecaster.h"
#include "train/svm.h"

#include <math.h>
#include <string.h>

static void constant_predict(const View *view, int subject, const Query *query, float *output) {
    int width = filled_width(view->variables);
    memcpy(output, view_filled(view, view->offsets[subject] + query->prefix - 1), (size_t)width * sizeof *output);
    output[width] = 1 - output[top_class(output, view->variables->classes.count)];
}

typedef struct {
    const Forecaster *forecaster;
    const View *view;
    const Queries *queries;
    Sequences data;
    Outputs *outputs;
    int *votes; // [subjects] how many members answered
} Poll;

static Status plan_request(Arena *arena, const Poll *poll, int member, const bool *out_of_fold, Request *request) {
    int32_t *subjects = NULL;
    size_t queries = 0, steps = 0;
    ALLOC(arena, subjects, poll->view->subject_count);
    *request = (Request){.model = member, .subjects = subjects};
    for (int subject = 0; subject < poll->view->subject_count; subject++)
        if (sequence_queries(&poll->data, subject) > 0 && (!out_of_fold || out_of_fold[subject])) {
            subjects[request->subject_count++] = subject;
            queries += (size_t)sequence_queries(&poll->data, subject);
            steps += (size_t)sequence_steps(&poll->data, subject);
            poll->votes[subject]++;
        }
    ALLOC(arena, request->outputs, queries * (size_t)poll->outputs->width);
    if (poll->outputs->attention)
        ALLOC(arena, request->attention, steps);
    return STATUS_OK;
}

// A step between visits counts for the visit before it.
static void add_attention(const Poll *poll, int subject, const float *attention) {
    const int32_t *step_row = poll->data.step_row + poll->data.first_step[subject];
    for (int step = 0, row = 0; step < sequence_steps(&poll->data, subject); step++) {
        row = step_row[step] == ABSENT ? row : step_row[step];
        poll->outputs->attention[row] += attention[step] / (float)poll->votes[subject];
    }
}

static void add_member(const Poll *poll, const Request *request) {
    const float *output = request->outputs, *attention = request->attention;
    Outputs *outputs = poll->outputs;
    for (int i = 0; i < request->subject_count; i++) {
        int subject = request->subjects[i];
        float weight = 1 / (float)poll->votes[subject];
        for (int q = poll->queries->first[subject]; q < poll->queries->first[subject + 1];
             q++, output += outputs->width) {
            float *mean = output_row(outputs, q);
#pragma omp simd
            for (int j = 0; j < outputs->width; j++)
                mean[j] += weight * output[j];
            for (int k = 0; k < poll->data.size.classes; k++)
                outputs->variance[q] += weight * output[k] * output[k];
        }
        if (attention) {
            add_attention(poll, subject, attention);
            attention += sequence_steps(&poll->data, subject);
        }
    }
}

static void finish_outputs(const Poll *poll) {
    for (int subject = 0; subject < poll->view->subject_count; subject++)
        for (int q = poll->queries->first[subject]; q < poll->queries->first[subject + 1]; q++) {
            float *output = output_row(poll->outputs, q);
            for (int k = 0; k < poll->data.size.classes; k++)
                poll->outputs->variance[q] -= output[k] * output[k];
            poll->outputs->variance[q] = fmaxf(0, poll->outputs->variance[q]);
            for (int j = 0; poll->votes[subject] == 0 && j < poll->outputs->width; j++)
                output[j] = NAN;
        }
}

static Status poll_members(Poll *poll, const bool *out_of_fold, Hardware hardware) {
    SCOPED_ARENA(scratch);
    const Forecaster *forecaster = poll->forecaster;
    int members = forecaster->settings.members, subjects = poll->view->subject_count;
    EngineModel *models = NULL;
    Request *requests = NULL;
    TRY(encode_sequences(&scratch, poll->view, &forecaster->settings, poll->queries, &poll->data));
    ALLOC(&scratch, poll->votes, subjects);
    ALLOC(&scratch, models, members);
    ALLOC(&scratch, requests, members);
    for (ptrdiff_t m = 0; m < members; m++) {
        models[m] = (EngineModel){forecaster->network, NULL, &poll->data,
                                  forecaster->weights + m * forecaster->network->weight_count};
        TRY(plan_request(&scratch, poll, (int)m, out_of_fold ? out_of_fold + m * subjects : NULL, &requests[m]));
    }
    Engine *engine = NULL;
    TRY(engine_open(&scratch, hardware, models, members, &engine));
    TRY(engine->run(engine, requests, members, false));
    for (int m = 0; m < members; m++)
        add_member(poll, &requests[m]);
    finish_outputs(poll);
    return STATUS_OK;
}

static void bound_markers(const View *view, Dimensions size, int count, const Outputs *outputs) {
    for (int marker = 0; marker < size.markers; marker++)
        for (int q = 0; q < count; q++) {
            float *z = output_row(outputs, q) + size.classes + marker;
            *z = statistics_bound(view->statistics, marker, *z);
        }
}

Status forecaster_predict(Arena *arena, const Forecaster *forecaster, const View *view, const Queries *queries,
                          const bool *out_of_fold, Hardware hardware, Outputs *outputs) {
    outputs->width = output_width(forecaster->size);
    ALLOC(arena, outputs->values, (size_t)queries->count * (size_t)outputs->width);
    ALLOC(arena, outputs->variance, queries->count);
    Poll poll = {.forecaster = forecaster, .view = view, .queries = queries, .outputs = outputs};
    if (forecaster->network)
        TRY(poll_members(&poll, out_of_fold, hardware));
    for (int subject = 0; !forecaster->network && subject < view->subject_count; subject++)
        for (int q = queries->first[subject]; q < queries->first[subject + 1]; q++)
            if (forecaster->settings.method == METHOD_SVM)
                svm_predict(forecaster->weights, view, subject, &queries->items[q], output_row(outputs, q));
            else
                constant_predict(view, subject, &queries->items[q], output_row(outputs, q));
    bound_markers(view, forecaster->size, queries->count, outputs);
    return STATUS_OK;
}
