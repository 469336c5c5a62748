#include "train/model_file.h"

#include "stream/safetensors.h"

bool model_present(const Stream *stream, int fold) {
    char key[64];
    snprintf(key, sizeof key, "model.%d.settings", fold);
    return stream_text(stream, key);
}

Status model_only_fold(const Stream *stream, int *fold) {
    int found = 0;
    for (int candidate = 0; candidate < min_int(MAX_FOLDS, stream_length(stream, "norm.mean")); candidate++)
        if (model_present(stream, candidate)) {
            *fold = candidate;
            found++;
        }
    if (found == 0)
        return FAIL(STATUS_BAD_DATA, "%s: holds no model; run ern-train first", stream->source);
    if (found > 1)
        return FAIL(STATUS_USAGE,
                    "%s: holds %d folds' models; take one with adni-dump model --fold K, or train on "
                    "everyone after adni-split --deploy",
                    stream->source, found);
    return STATUS_OK;
}

Status model_read(const Stream *stream, int fold, Model *model) {
    *model = (Model){.name = stream_text(stream, "model.name")};
    int folds = stream_length(stream, "norm.mean");
    if (!model->name || !model_present(stream, fold) || fold >= folds || folds > MAX_FOLDS)
        return FAIL(STATUS_BAD_DATA, "%s: holds no model for fold %d; run ern-train first", stream->source, fold);
    TRY(variables_read(stream, &model->variables));
    TRY(plan_read_task(stream, &model->task));
    TRY(statistics_read(stream, &model->variables, folds, &model->statistics));
    model->statistics = statistics_of_fold(model->statistics, &model->variables, fold);
    TRY(filler_read(stream, fold, &model->variables, &model->filler));
    TRY(forecaster_read(stream, "model", fold, &model->variables, &model->forecaster));
    if (model->forecaster.settings.targets == TARGETS_OUTCOME && model->task.task != TASK_CONVERT)
        return STREAM_INVALID(stream, "its model is for another task");
    return calibration_read(stream, fold, model->task.task, &model->variables, &model->calibration);
}

Status model_load(Arena *arena, const char *path, Model *model) {
    Stream *stream = NULL;
    int fold = 0;
    TRY(stream_load(arena, path, NULL, &stream));
    TRY(model_only_fold(stream, &fold));
    return model_read(stream, fold, model);
}

Status model_extract(Arena *arena, const Stream *study, int fold, Stream **file) {
    Model model;
    TRY(model_read(study, fold, &model));
    TRY(stream_create(arena, "model", file));
    TRY(variables_write(*file, &model.variables));
    TRY(plan_write_task(*file, &model.task));
    TRY(statistics_write(*file, &model.variables, 1, model.statistics));
    TRY(stream_set_text(*file, "model.name", model.name));
    TRY(stream_set_text(*file, "fill.method", stream_text(study, "fill.method")));
    if (model.filler.method == FILL_MODEL)
        TRY(forecaster_write(*file, "filler", 0, &model.variables, &model.filler.network));
    TRY(forecaster_write(*file, "model", 0, &model.variables, &model.forecaster));
    return calibration_write(*file, 0, model.task.task, &model.variables, &model.calibration);
}
