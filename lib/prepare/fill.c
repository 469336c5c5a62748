#include "prepare/fill.h"

#include "base/random.h"
#include "train/align.h"
#include "train/fitting.h"

#include <math.h>
#include <string.h>

// Apart from the branches that ern-train takes under the same seed.
enum { DRAW_FILLERS = 100 };

static Status fill_subjects(const Study *study, int fold, Purpose purpose, const Filler *filler, Hardware hardware,
                            Fills *fills) {
    SCOPED_ARENA(scratch);
    View view;
    TRY(study_view(&scratch, study, fold, purpose, &view));
    TRY(filler_apply(filler, &view, hardware));
    for (int index = 0; index < view.subject_count; index++)
        for (int i = 0, subject = view.subject[index]; i < view.inputs[index]; i++) {
            float *row = fills_row(fills, &study->cohort, fold, subject, study->cohort.offsets[subject] + i);
            if (row)
                memcpy(row, view_levels(&view, view.offsets[index] + i),
                       (size_t)level_count(view.variables) * sizeof *row);
        }
    return STATUS_OK;
}

static Status fill_fold(const Study *study, int fold, const Filler *filler, Hardware hardware, Fills *fills) {
    if (study->plan.folds == 0)
        return fill_subjects(study, fold, PURPOSE_FUTURE, filler, hardware, fills);
    // Ensembles train on validation subjects' whole histories, which a method that looks ahead must stop at the cut.
    bool causal = fill_is_causal(filler->method);
    TRY(fill_subjects(study, fold, causal ? PURPOSE_BAG : PURPOSE_FIT, filler, hardware, fills));
    if (!causal)
        TRY(fill_subjects(study, fold, PURPOSE_VALIDATE, filler, hardware, fills));
    return fill_subjects(study, fold, PURPOSE_TEST, filler, hardware, fills);
}

Status fill_study(Arena *arena, const Study *study, const FillSettings *settings) {
    if (stream_text(study->stream, "fill.borrowed"))
        return FAIL(STATUS_BAD_DATA, "%s: has a model's statistics; run adni-norm first", study->stream->source);
    int folds = study->plan.folds;
    Settings network = settings->network;
    network.scaling = (int)scaling_in_use(study->stream);
    Fitting *fittings = NULL;
    ALLOC(arena, fittings, folds);
    for (int fold = 0; fold < folds; fold++)
        fittings[fold] = (Fitting){.fold = fold,
                                   .key = random_key(random_key(settings->seed, DRAW_FILLERS), (uint64_t)fold),
                                   .purpose = PURPOSE_FIT,
                                   .bagged = true,
                                   .settings = network};
    study_truncate(study->stream, STAGE_NORMALISED);
    if (settings->method == FILL_MODEL) {
        TRY(fit_all(arena, study, fittings, folds, settings->hardware, &settings->supervisor));
        TRY(stream_set_number(study->stream, "fill.seed", (double)settings->seed));
    }
    Fills fills;
    TRY(fills_allocate(arena, &study->cohort, folds, settings->method, &fills));
    for (int fold = 0; fold < folds; fold++) {
        Filler filler = {settings->method, fittings[fold].forecaster};
        if (fittings[fold].diverged)
            return diverged_failure(&fittings[fold]);
        if (settings->method == FILL_MODEL)
            TRY(forecaster_write(study->stream, "filler", fold, &study->cohort.variables, &filler.network));
        TRY(fill_fold(study, fold, &filler, settings->hardware, &fills));
    }
    return fills_write(study->stream, &study->cohort, folds, &fills);
}

Status fill_rescale(Arena *arena, Study *study, Scaling scaling, Hardware hardware) {
    bool agree = true;
    if (scaling != scaling_in_use(study->stream))
        TRY(study_scalings_agree(study, &agree));
    TRY(study_use_scaling(study, scaling));
    if (agree)
        return STATUS_OK;
    Filler filler = {0};
    double seed = 0;
    TRY(filler_read(study->stream, 0, &study->cohort.variables, &filler));
    if (filler.method == FILL_MODEL) {
        TRY(stream_number(study->stream, "fill.seed", 0, INT32_MAX, &seed));
        note("this preset scales the study otherwise, so its filling networks are trained again");
    }
    study->fills = (Fills){0};
    TRY(fill_study(arena, study,
                   &(FillSettings){filler.method, filler.network.settings, (uint64_t)seed, .hardware = hardware}));
    return fills_read(study->stream, &study->cohort, study->plan.folds, &study->fills);
}

// The model's statistics under the study's columns; those that the model does not know, or divides otherwise, are
// unusable.
static Status borrow_statistics(Arena *arena, const Study *study, const Model *model, const Variables *aligned) {
    const Variables *variables = &study->cohort.variables;
    int columns = column_count(variables), classes = variables->classes.count, folds = study_folds(study);
    Statistics statistics;
    TRY(statistics_allocate(arena, variables, folds, &statistics));
    for (int i = 0; i < folds * columns; i++) {
        int known = column_scaled_alike(variables, i % columns, aligned);
        statistics_drop_column(statistics, i);
        if (known >= 0)
            statistics_copy_column(statistics, i, model->statistics, known);
    }
    for (int i = 0; i < folds * classes; i++)
        statistics.shares[i] =
            model->statistics.shares[names_find(model->variables.classes, variables->classes.items[i % classes])];
    return statistics_write(study->stream, variables, folds, statistics);
}

Status fill_study_by_model(Arena *arena, const Study *study, const Model *model, Hardware hardware) {
    const Variables *given = &study->cohort.variables;
    if (given->classes.count != model->variables.classes.count)
        return FAIL(STATUS_BAD_DATA, "%s: has %d classes, and the model %d; clean both tables alike",
                    study->stream->source, given->classes.count, model->variables.classes.count);
    Study aligned;
    Fills made, fills;
    int folds = study_folds(study), classes = given->classes.count, levels = level_count(given);
    TRY(align_study(arena, study, model, &aligned));
    const Variables *known = &aligned.cohort.variables;
    TRY(fills_allocate(arena, &aligned.cohort, folds, model->filler.method, &made));
    TRY(fills_allocate(arena, &study->cohort, folds, model->filler.method, &fills));
    for (int fold = 0; fold < folds; fold++)
        TRY(fill_fold(&aligned, fold, &model->filler, hardware, &made));
    for (int level = 0; level < levels; level++) {
        int source = level < classes ? names_find(known->classes, given->classes.items[level])
                                     : names_find(known->markers, given->markers.items[level - classes]);
        if (level >= classes && source >= 0 && column_scaled_alike(given, level - classes, known) < 0) {
            note("%s has another divisor in the model, and is left empty", given->markers.items[level - classes]);
            continue;
        }
        for (ptrdiff_t row = 0; source >= 0 && row < (ptrdiff_t)folds * fills.rows; row++)
            fills.values[row * levels + level] =
                made.values[row * level_count(known) + source + (level < classes ? 0 : classes)];
    }
    study_truncate(study->stream, STAGE_PLANNED);
    TRY(borrow_statistics(arena, study, model, known));
    TRY(stream_set_text(study->stream, "fill.borrowed", model->name));
    return fills_write(study->stream, &study->cohort, folds, &fills);
}
