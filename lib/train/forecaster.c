#include "train/forecaster.h"

#include "study/interpolation.h"
#include "train/encode.h"
#include "train/svm.h"

#include <math.h>

static Shape svm_shape(const Variables *variables) {
    return SHAPE(filled_width(variables), SVM_HORIZONS, svm_input_count(variables));
}

static Status describe(Arena *arena, const Settings *settings, const Variables *variables, Forecaster *forecaster) {
    *forecaster = (Forecaster){*settings, network_dimensions(settings, variables), NULL, NULL};
    if (settings_use_network(settings)) {
        ALLOC(arena, forecaster->network, 1);
        network_lay_out(settings, forecaster->size, forecaster->network);
    }
    return STATUS_OK;
}

Status forecaster_create(Arena *arena, const Settings *settings, const Variables *variables, Forecaster *forecaster) {
    TRY(describe(arena, settings, variables, forecaster));
    if (forecaster->network)
        ALLOC(arena, forecaster->weights, (size_t)settings->members * (size_t)forecaster->network->weight_count);
    if (settings->method == METHOD_SVM)
        ALLOC(arena, forecaster->weights, filled_width(variables) * SVM_HORIZONS * svm_input_count(variables));
    return STATUS_OK;
}

// Saved parameters have no padding.
static Shape parameter_shape(const Forecaster *forecaster, const Parameter *parameter) {
    return SHAPE(forecaster->settings.members, parameter->rows, (int64_t)parameter->blocks * parameter->columns);
}

static float *padded_weight(const Forecaster *forecaster, const Parameter *parameter, size_t index) {
    size_t size = (size_t)parameter_size(parameter);
    return forecaster->weights + index / size * (size_t)forecaster->network->weight_count +
           weight_position(parameter, (int)(index % size));
}

Status forecaster_write(Stream *stream, const char *section, int fold, const Variables *variables,
                        const Forecaster *forecaster) {
    const char *name = NULL, *text = NULL;
    TRY(settings_format(stream->arena, &forecaster->settings, &text));
    TAKE(name, arena_printf(stream->arena, "%s.%d.settings", section, fold));
    TRY(stream_set_text(stream, name, text));
    if (forecaster->settings.method == METHOD_SVM) {
        TAKE(name, arena_printf(stream->arena, "%s.%d.svm", section, fold));
        return stream_put(stream, name, TYPE_F32, svm_shape(variables), forecaster->weights);
    }
    for (int id = 0; forecaster->network && id < forecaster->network->parameter_count; id++) {
        const Parameter *parameter = &forecaster->network->parameters[id];
        size_t count = (size_t)forecaster->settings.members * (size_t)parameter_size(parameter);
        float *values = NULL;
        ALLOC(stream->arena, values, count);
        for (size_t i = 0; i < count; i++)
            values[i] = *padded_weight(forecaster, parameter, i);
        TAKE(name, arena_printf(stream->arena, "%s.%d.%s", section, fold, parameter->name));
        TRY(stream_put(stream, name, TYPE_F32, parameter_shape(forecaster, parameter), values));
    }
    return STATUS_OK;
}

static Status read_network(const Stream *stream, const char *prefix, Forecaster *forecaster) {
    const Network *network = forecaster->network;
    const float *saved[MAX_PARAMETERS] = {NULL};
    for (int id = 0; id < network->parameter_count; id++) {
        const char *name = NULL;
        TAKE(name, arena_printf(stream->arena, "%s.%s", prefix, network->parameters[id].name));
        TRY(stream_get(stream, name, TYPE_F32, parameter_shape(forecaster, &network->parameters[id]), &saved[id]));
    }
    ALLOC(stream->arena, forecaster->weights, (size_t)forecaster->settings.members * (size_t)network->weight_count);
    for (int id = 0; id < network->parameter_count; id++) {
        const Parameter *parameter = &network->parameters[id];
        for (size_t i = 0; i < (size_t)forecaster->settings.members * (size_t)parameter_size(parameter); i++)
            if (!isfinite(*padded_weight(forecaster, parameter, i) = saved[id][i]))
                return STREAM_INVALID(stream, "a weight of %s is not finite", prefix);
    }
    return STATUS_OK;
}

Status forecaster_read(const Stream *stream, const char *section, int fold, const Variables *variables,
                       Forecaster *forecaster) {
    const char *prefix = NULL, *name = NULL;
    TAKE(prefix, arena_printf(stream->arena, "%s.%d", section, fold));
    TAKE(name, arena_printf(stream->arena, "%s.settings", prefix));
    // A setting that a later release adds takes the paper preset's value, which must leave older models unchanged.
    Settings settings;
    TRY(settings_preset("paper", &settings));
    const char *text = stream_text(stream, name), *newer = NULL;
    TRY(settings_find_newer(stream->arena, text ? text : "", &newer));
    if (newer)
        return STREAM_NEWER(stream, "the setting %s", newer);
    if (!text || settings_parse(text, &settings) != STATUS_OK ||
        (settings.method != METHOD_DIRECT && settings.targets != TARGETS_LATER) ||
        (!settings_use_network(&settings) && settings.members > 1))
        return STREAM_INVALID(stream, "%s is missing or wrong", name);
    TRY(describe(stream->arena, &settings, variables, forecaster));
    if (settings.method == METHOD_SVM) {
        TAKE(name, arena_printf(stream->arena, "%s.svm", prefix));
        return stream_get(stream, name, TYPE_F32, svm_shape(variables), &forecaster->weights);
    }
    return forecaster->network ? read_network(stream, prefix, forecaster) : STATUS_OK;
}

bool forecaster_reads_imputed(const Settings *settings, FillMethod method) {
    if (settings->method == METHOD_CONSTANT)
        return false;
    return fill_is_causal(method) || (settings->method == METHOD_AUTOREGRESSIVE && settings->members == 1);
}

void forecaster_prepare_view(const Settings *settings, FillMethod method, View *view) {
    bool reads_imputed = forecaster_reads_imputed(settings, method);
    if (!reads_imputed)
        forget_imputed(view);
    if (!reads_imputed || settings->method != METHOD_AUTOREGRESSIVE)
        carry_forward(view);
}
