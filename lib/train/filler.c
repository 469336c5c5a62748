#include "train/filler.h"

#include "study/filling.h"

#include <math.h>

Status filler_read(const Stream *stream, int fold, const Variables *variables, Filler *filler) {
    TRY(fills_read_method(stream, &filler->method));
    if (filler->method != FILL_MODEL)
        return STATUS_OK;
    TRY(forecaster_read(stream, "filler", fold, variables, &filler->network));
    return filler->network.settings.targets == TARGETS_NEXT ? STATUS_OK
                                                            : STREAM_INVALID(stream, "its filler is no filler");
}

// The network itself reads values carried forward, and a first visit keeps the training means that those start from.
static Status fill_by_network(const Forecaster *network, View *view, Hardware hardware) {
    SCOPED_ARENA(scratch);
    Questions questions;
    Answers answers = {0};
    TRY(questions_to_fill(&scratch, view, &questions));
    TRY(forecaster_answer(&scratch, network, view, &questions, NULL, hardware, &answers));
    float observed[MAX_CLASSES + MAX_COLUMNS];
    for (int q = 0; q < questions.count; q++) {
        int row = questions.items[q].row;
        view_observed_levels(view, row, observed);
        for (int level = 0; level < level_count(view->variables); level++)
            if (isnan(observed[level]) && isfinite(answer_row(&answers, q)[level]))
                view_levels(view, row)[level] = answer_row(&answers, q)[level];
    }
    return STATUS_OK;
}

Status filler_apply(const Filler *filler, View *view, Hardware hardware) {
    if (filler->method == FILL_PAPER)
        fill_first_visit(view);
    else if (filler->method == FILL_LINEAR)
        fill_linear(view);
    else
        fill_forward(view);
    return filler->method == FILL_MODEL ? fill_by_network(&filler->network, view, hardware) : STATUS_OK;
}
