#include "train/fitting.h"

#include "base/random.h"
#include "train/encode.h"
#include "train/svm.h"

enum { BAG_PARTS = 5 };
enum { DRAW_BAGS, DRAW_MEMBERS };

Status fitting_view(Arena *arena, const Study *study, const Fitting *fitting, Purpose purpose, View *view) {
    TRY(study_view(arena, study, fitting->fold, purpose, view));
    forecaster_prepare_view(&fitting->settings, study->fills.values ? study->fills.method : FILL_FORWARD, view);
    return STATUS_OK;
}

Status fitting_held_out(Arena *arena, const Study *study, const Fitting *fitting, View *view, bool **consulted) {
    *consulted = NULL;
    TRY(fitting_view(arena, study, fitting, fitting->bagged ? fitting->purpose : PURPOSE_VALIDATE, view));
    if (!fitting->bagged)
        return STATUS_OK;
    ALLOC(arena, *consulted, (size_t)fitting->settings.members * (size_t)view->subject_count);
    for (ptrdiff_t member = 0; member < fitting->settings.members; member++) {
        Subjects held_out = fitting->members[member].validation;
        for (int i = 0; i < held_out.count; i++)
            (*consulted)[member * view->subject_count + held_out.items[i]] = true;
    }
    return STATUS_OK;
}

static Status encode(Arena *arena, const Study *study, const Fitting *fitting, Purpose purpose, bool held_out,
                     const Sequences **encoded) {
    SCOPED_ARENA(scratch);
    View view;
    Questions questions;
    Sequences *data = NULL;
    ALLOC(arena, data, 1);
    TRY(fitting_view(&scratch, study, fitting, purpose, &view));
    TRY(questions_to_learn(&scratch, &view, &fitting->settings, held_out, &questions));
    *encoded = data;
    return encode_sequences(arena, &view, &fitting->settings, &questions, data);
}

// Bagged visit networks stop on every pair of their held-out subjects' visits, which is steadier than one cut.
static bool validates_on_pairs(const Fitting *fitting) {
    return fitting->bagged && fitting->settings.method == METHOD_VISIT;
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
static void draw_bag(const Fitting *fitting, Trainee *trainee) {
    Subjects all = trainee->training;
    random_shuffle(random_key(random_key(fitting->key, DRAW_BAGS), (uint64_t)trainee->member / BAG_PARTS), all.items,
                   all.count);
    trainee->training.count = trainee->validation.count = 0;
    for (int i = 0; i < all.count; i++) {
        Subjects *side =
            all.count > 1 && i % BAG_PARTS == trainee->member % BAG_PARTS ? &trainee->validation : &trainee->training;
        side->items[side->count++] = all.items[i];
    }
}

static Status enrol(Arena *arena, const Study *study, Fitting *fitting, const Fitting *before) {
    EngineModel model = {.network = fitting->forecaster.network};
    TRY(prepare_data(arena, study, fitting, before, &model));
    for (int member = 0; member < fitting->settings.members; member++) {
        Trainee *trainee = &fitting->members[member];
        *trainee = (Trainee){.model = model,
                             .trial = fitting->trial,
                             .member = member,
                             .kept = fitting->forecaster.weights + (ptrdiff_t)member * model.network->weight_count,
                             .key = random_key(random_key(fitting->key, DRAW_MEMBERS), (uint64_t)member)};
        TRY(subjects_with_queries(arena, model.training, &trainee->training));
        TRY(subjects_with_queries(arena, model.asked, &trainee->validation));
        if (trainee->training.count == 0)
            return FAIL(STATUS_BAD_DATA, "%s: no training subject of fold %d has a later visit to learn from%s",
                        study->stream->source, fitting->fold,
                        fitting->settings.method == METHOD_GRID ? "; visits within one --step count as one" : "");
        if (fitting->bagged)
            draw_bag(fitting, trainee);
        TRY(trainee_start(arena, trainee));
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
               const Supervisor *supervisor) {
    int total = 0;
    for (int i = 0; i < count; i++)
        total += settings_use_network(&fittings[i].settings) ? fittings[i].settings.members : 0;
    Trainee *trainees = NULL;
    ALLOC(arena, trainees, total);
    for (int i = 0, enrolled = 0; i < count; i++) {
        Fitting *fitting = &fittings[i];
        TRY(forecaster_create(arena, &fitting->settings, &study->cohort.variables, &fitting->forecaster));
        if (fitting->settings.method == METHOD_SVM)
            TRY(fit_svm(study, fitting, hardware.threads));
        if (!fitting->forecaster.network)
            continue;
        fitting->members = trainees + enrolled;
        enrolled += fitting->settings.members;
        TRY(enrol(arena, study, fitting, i ? fitting - 1 : NULL));
    }
    TRY(train_all(trainees, total, hardware, supervisor));
    for (Fitting *fitting = fittings; fitting < fittings + count; fitting++)
        for (int member = 0; fitting->forecaster.network && member < fitting->settings.members; member++)
            fitting->diverged |= trainee_state(&fitting->members[member]) == TRAINEE_DIVERGED;
    return STATUS_OK;
}
