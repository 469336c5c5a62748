#include "train/fitting.h"

#include "base/random.h"
#include "train/encode.h"
#include "train/svm.h"

enum { BAG_PARTS = 5 };
enum { DRAW_BAGS, DRAW_MEMBERS };

Status fitting_view(Arena *arena, const Study *study, const Fitting *fitting, Purpose purpose, View *view) {
    TRY(study_view(arena, study, fitting->fold, purpose, view));
    forecaster_prepare_view(&fitting->settings, study->imputed.values ? study->imputed.method : FILL_FORWARD, view);
    return STATUS_OK;
}

Status fitting_held_out(Arena *arena, const Study *study, const Fitting *fitting, View *view, bool **out_of_fold) {
    *out_of_fold = NULL;
    TRY(fitting_view(arena, study, fitting, fitting->bagged ? fitting->purpose : PURPOSE_VALIDATE, view));
    if (!fitting->bagged)
        return STATUS_OK;
    ALLOC(arena, *out_of_fold, (size_t)fitting->settings.members * (size_t)view->subject_count);
    for (ptrdiff_t member = 0; member < fitting->settings.members; member++) {
        Subjects held_out = fitting->members[member].validation;
        for (int i = 0; i < held_out.count; i++)
            (*out_of_fold)[member * view->subject_count + held_out.items[i]] = true;
    }
    return STATUS_OK;
}

static Status encode(Arena *arena, const Study *study, const Fitting *fitting, Purpose purpose, bool held_out,
                     const Sequences **encoded) {
    SCOPED_ARENA(scratch);
    View view;
    Queries queries;
    Sequences *data = NULL;
    ALLOC(arena, data, 1);
    TRY(fitting_view(&scratch, study, fitting, purpose, &view));
    TRY(queries_to_learn(&scratch, &view, &fitting->settings, held_out, &queries));
    *encoded = data;
    return encode_sequences(arena, &view, &fitting->settings, &queries, data);
}

// Bagged visit networks stop on every pair of their held-out subjects' visits, which is steadier than one cut.
static bool validates_on_pairs(const Fitting *fitting) {
    return fitting->bagged && fitting->settings.method == METHOD_DIRECT;
}

static Status prepare_data(Arena *arena, const Study *study, const Fitting *fitting, const Fitting *before,
                           EngineModel *model) {
    if (before && before->fold == fitting->fold && before->bagged == fitting->bagged &&
        before->settings.step == fitting->settings.step) {
        model->training = before->members->model.training;
        model->asked = before->members->model.asked;
        return STATUS_OK;
    }
    TRY(encode(arena, study, fitting, fitting->purpose, false, &model->training));
    model->asked = model->training;
    if (validates_on_pairs(fitting))
        return STATUS_OK;
    return encode(arena, study, fitting, fitting->bagged ? fitting->purpose : PURPOSE_VALIDATE, true, &model->asked);
}

static Status subjects_with_queries(Arena *arena, const Sequences *data, Subjects *subjects) {
    *subjects = (Subjects){0};
    ALLOC(arena, subjects->items, data->subject_count);
    for (int subject = 0; subject < data->subject_count; subject++)
        if (sequence_queries(data, subject) > 0)
            subjects->items[subjects->count++] = subject;
    return STATUS_OK;
}

// Each run of BAG_PARTS members shares one shuffle, so that between them they hold everyone out once.
static void draw_bag(const Fitting *fitting, TrainingRun *run) {
    Subjects all = run->training;
    random_shuffle(random_key(random_key(fitting->key, DRAW_BAGS), (uint64_t)run->member / BAG_PARTS), all.items,
                   all.count);
    run->training.count = run->validation.count = 0;
    for (int i = 0; i < all.count; i++) {
        Subjects *side = all.count > 1 && i % BAG_PARTS == run->member % BAG_PARTS ? &run->validation : &run->training;
        side->items[side->count++] = all.items[i];
    }
}

static Status enrol(Arena *arena, const Study *study, Fitting *fitting, const Fitting *before) {
    EngineModel model = {.network = fitting->forecaster.network};
    TRY(prepare_data(arena, study, fitting, before, &model));
    for (int member = 0; member < fitting->settings.members; member++) {
        TrainingRun *run = &fitting->members[member];
        *run = (TrainingRun){.model = model,
                             .trial = fitting->trial,
                             .member = member,
                             .kept = fitting->forecaster.weights + (ptrdiff_t)member * model.network->weight_count,
                             .key = random_key(random_key(fitting->key, DRAW_MEMBERS), (uint64_t)member)};
        TRY(subjects_with_queries(arena, model.training, &run->training));
        TRY(subjects_with_queries(arena, model.asked, &run->validation));
        if (run->training.count == 0)
            return FAIL(STATUS_BAD_DATA, "%s: no training subject of fold %d has a later visit to learn from%s",
                        study->stream->source, fitting->fold,
                        fitting->settings.method == METHOD_AUTOREGRESSIVE ? "; visits within one --step count as one"
                                                                          : "");
        if (fitting->bagged)
            draw_bag(fitting, run);
        TRY(run_start(arena, run));
    }
    return STATUS_OK;
}

static Status fit_svm(const Study *study, Fitting *fitting, int threads) {
    SCOPED_ARENA(scratch);
    View view;
    TRY(fitting_view(&scratch, study, fitting, fitting->purpose, &view));
    return svm_fit(&view, &fitting->settings, threads, fitting->forecaster.weights);
}

Status fit_all(Arena *arena, const Study *study, Fitting *fittings, int count, Hardware hardware,
               const Callback *callback) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += settings_use_network(&fittings[i].settings) ? fittings[i].settings.members : 0;
    TrainingRun *runs = NULL;
    ALLOC(arena, runs, total);
    for (int i = 0, enrolled = 0; i < count; i++) {
        Fitting *fitting = &fittings[i];
        TRY(forecaster_create(arena, &fitting->settings, &study->cohort.variables, &fitting->forecaster));
        if (fitting->settings.method == METHOD_SVM)
            TRY(fit_svm(study, fitting, hardware.threads));
        if (!fitting->forecaster.network)
            continue;
        fitting->members = runs + enrolled;
        enrolled += fitting->settings.members;
        TRY(enrol(arena, study, fitting, i ? fitting - 1 : NULL));
    }
    TRY(train_all(runs, total, hardware, callback));
    for (Fitting *fitting = fittings; fitting < fittings + count; fitting++)
        for (int member = 0; fitting->forecaster.network && member < fitting->settings.members; member++)
            fitting->diverged |= run_state(&fitting->members[member]) == RUN_DIVERGED;
    return STATUS_OK;
}
