// One fold's fitted model of any method, and its raw outputs.
#pragma once

#include "device/device.h"
#include "train/queries.h"

typedef struct {
    Settings settings;
    Dimensions size;
    Network *network; // NULL for the SVM and the constant
    float *weights;   // [members, the network's weight_count], or the SVM's
} Forecaster;

// With zero weights.
Status forecaster_create(Arena *arena, const Settings *settings, const Variables *variables, Forecaster *forecaster);

// Under "SECTION.FOLD.".
Status forecaster_write(Stream *stream, const char *section, int fold, const Variables *variables,
                        const Forecaster *forecaster);
Status forecaster_read(const Stream *stream, const char *section, int fold, const Variables *variables,
                       Forecaster *forecaster);

// Finishes a view's filling for these settings. Only a single network on the grid may read cells that were filled from
// later visits: the others train or calibrate on prefixes of a history.
void forecaster_prepare_view(const Settings *settings, FillMethod method, View *view);
bool forecaster_reads_imputed(const Settings *settings, FillMethod method);

typedef struct {
    int width;        // the classes, the markers and the uncertainty
    float *values;    // [queries, width] the members' mean
    float *variance;  // [queries] the summed variance of the members' probabilities
    float *attention; // [view's rows] set by the caller, or NULL: each visit's attention weight, at a subject's first
                      // query
} Outputs;

// `out_of_fold` is [members, subjects], or NULL for all. A query that no member answers gets NaN.
Status forecaster_predict(Arena *arena, const Forecaster *forecaster, const View *view, const Queries *queries,
                          const bool *out_of_fold, Hardware hardware, Outputs *outputs);

static inline float *output_row(const Outputs *outputs, int query) {
    return outputs->values + (ptrdiff_t)query * outputs->width;
}
