#include "train/imputer.h"

#include "study/interpolation.h"

#include <math.h>

Status imputer_read(const Stream *stream, int fold, const Variables *variables, Imputer *imputer) {
    TRY(imputed_read_method(stream, &imputer->method));
    if (imputer->method != FILL_MODEL)
        return STATUS_OK;
    TRY(forecaster_read(stream, "filler", fold, variables, &imputer->network));
    return imputer->network.settings.targets == TARGETS_NEXT ? STATUS_OK
                                                             : STREAM_INVALID(stream, "its filler is no filler");
}

// The network itself reads values carried forward, and a first visit keeps the training means that those start from.
static Status impute_by_network(const Forecaster *network, View *view, Hardware hardware) {
    SCOPED_ARENA(scratch);
    Queries queries;
    Outputs outputs = {0};
    TRY(queries_to_fill(&scratch, view, &queries));
    TRY(forecaster_predict(&scratch, network, view, &queries, NULL, hardware, &outputs));
    float observed[MAX_CLASSES + MAX_COLUMNS];
    for (int q = 0; q < queries.count; q++) {
        int row = queries.items[q].row;
        view_observed(view, row, observed);
        for (int input = 0; input < filled_width(view->variables); input++)
            if (isnan(observed[input]) && isfinite(output_row(&outputs, q)[input]))
                view_filled(view, row)[input] = output_row(&outputs, q)[input];
    }
    return STATUS_OK;
}

Status imputer_apply(const Imputer *imputer, View *view, Hardware hardware) {
    if (imputer->method == FILL_PAPER)
        impute_first_visit(view);
    else if (imputer->method == FILL_LINEAR)
        interpolate_linearly(view);
    else
        carry_forward(view);
    return imputer->method == FILL_MODEL ? impute_by_network(&imputer->network, view, hardware) : STATUS_OK;
}
