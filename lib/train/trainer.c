#include "train/trainer.h"

#include "train/checkpoint.h"

typedef struct {
    Trainee *trainees;
    int count, threads;
    Engine *engine;
    Request *epochs, *validations;
    int next; // where the search for running trainees goes on
} Run;

// Takes the running trainees in turn, as many as keep the engine busy.
static int plan_wave(Run *run) {
    int size = 0;
    for (int looked = 0; looked < run->count && size < run->engine->width; looked++) {
        int model = run->next;
        run->next = (run->next + 1) % run->count;
        if (trainee_state(&run->trainees[model]) == TRAINEE_RUNNING)
            run->epochs[size++] = trainee_plan_epoch(&run->trainees[model], model);
    }
    return size;
}

static Status run_wave(Run *run, int size) {
    SCOPED_ARENA(scratch);
    TRY(run->engine->run(run->engine, run->epochs, size, true));
    int due = 0, failures = 0;
    for (const Request *epoch = run->epochs; epoch < run->epochs + size; epoch++) {
        Trainee *trainee = &run->trainees[epoch->model];
        trainee_record_epoch(trainee, epoch);
        if (trainee_validates(trainee))
            TRY(trainee_plan_validation(&scratch, trainee, epoch->model, &run->validations[due++]));
    }
    TRY(run->engine->run(run->engine, run->validations, due, false));
#pragma omp parallel for schedule(dynamic) reduction(+ : failures) num_threads(run->threads) if (due > 1)
    for (int i = 0; i < due; i++)
        failures += trainee_judge(&run->trainees[run->validations[i].model], &run->validations[i]) != STATUS_OK;
    if (failures)
        return FAIL(STATUS_FAILURE, "out of memory");
    for (const Request *epoch = run->epochs; epoch < run->epochs + size; epoch++)
        TRY(trainee_end_epoch(&run->trainees[epoch->model], run->engine, epoch->model));
    return STATUS_OK;
}

static Status supervise(const Run *run, const Supervisor *supervisor) {
    int64_t epochs = 0, most = 0;
    double losses = 0, started = 0;
    for (const Trainee *trainee = run->trainees; trainee < run->trainees + run->count; trainee++) {
        int epoch = trainee_epoch(trainee);
        epochs += epoch;
        most += trainee_state(trainee) == TRAINEE_RUNNING ? trainee->model.network->settings.epochs : epoch;
        if (epoch > 0 && trainee_state(trainee) != TRAINEE_DIVERGED) {
            losses += trainee->log[(epoch - 1) * LOG_COLUMN_COUNT + LOG_LOSS];
            started++;
        }
    }
    Verdict verdict = supervisor->report(supervisor->context, epochs, most, losses / started);
    if (verdict == CARRY_ON || !supervisor->checkpoint || epochs == most)
        return STATUS_OK;
    for (int model = 0; model < run->count; model++)
        TRY(run->engine->fetch(run->engine, model));
    TRY(checkpoint_save(supervisor->checkpoint, supervisor->identity, run->trainees, run->count));
    if (verdict == SAVE)
        return STATUS_OK;
    return FAIL(STATUS_CHECKPOINTED, "%s: stopped and saved; run the same command again to go on",
                supervisor->checkpoint);
}

Status train_all(Trainee *trainees, int count, Hardware hardware, const Supervisor *supervisor) {
    if (count == 0)
        return STATUS_OK;
    if (supervisor->checkpoint)
        TRY(checkpoint_resume(supervisor->checkpoint, supervisor->identity, trainees, count));
    SCOPED_ARENA(scratch);
    Run run = {.trainees = trainees, .count = count, .threads = hardware.threads};
    EngineModel *models = NULL;
    ALLOC(&scratch, models, count);
    ALLOC(&scratch, run.epochs, count);
    ALLOC(&scratch, run.validations, count);
    for (int i = 0; i < count; i++) {
        models[i] = trainees[i].model;
        run.next = trainee_epoch(&trainees[i]) < trainee_epoch(&trainees[run.next]) ? i : run.next;
    }
    TRY(engine_open(&scratch, hardware, models, count, &run.engine));
    for (int size; (size = plan_wave(&run)) > 0;) {
        TRY(run_wave(&run, size));
        if (supervisor->report)
            TRY(supervise(&run, supervisor));
    }
    return STATUS_OK;
}
