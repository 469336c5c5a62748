#include "train/calibration.h"

#include "model/losses/softmax.h"

#include <math.h>

void calibration_apply(const Calibration *calibration, int classes, float *probability) {
    for (int k = 0; k < classes; k++)
        probability[k] = calibration->scaling[0] * logf(fmaxf(probability[k], 1e-7F)) + calibration->scaling[1 + k];
    softmax_belief(classes, probability, probability);
}

float calibration_set_limit(const Calibration *calibration, double coverage) {
    return calibration->set_limits[max_int(0, (int)ceil(coverage * SET_LEVELS - 1e-6) - 1)];
}

enum { PART_COUNT = 4 };

typedef struct {
    const char *name;
    Shape shape;
    float **values;
} Part;

static Part calibration_part(Arena *arena, const char *group, int fold, Task task, const Variables *variables,
                             Calibration *calibration, int index) {
    int classes = task_classes(task, variables).count, markers = task_markers(task, variables).count;
    Part parts[PART_COUNT] = {
        {"scaling", SHAPE(1 + classes), &calibration->scaling},
        {"shares", SHAPE(classes), &calibration->shares},
        {"set_limits", SHAPE(SET_LEVELS), &calibration->set_limits},
        {"half_widths", SHAPE(markers, HORIZON_BANDS + 1, INTERVAL_LEVELS), &calibration->half_widths}};
    parts[index].name = arena_printf(arena, "model.%d.%s.%s", fold, group, parts[index].name);
    return parts[index];
}

Status calibration_write(Stream *stream, const char *group, int fold, Task task, const Variables *variables,
                         const Calibration *calibration) {
    Calibration copy = *calibration;
    for (int i = 0; i < PART_COUNT; i++) {
        Part part = calibration_part(stream->arena, group, fold, task, variables, &copy, i);
        TRY(part.name ? stream_put(stream, part.name, TYPE_F32, part.shape, *part.values) : STATUS_FAILURE);
    }
    return STATUS_OK;
}

Status calibration_read(const Stream *stream, const char *group, int fold, Task task, const Variables *variables,
                        Calibration *calibration) {
    for (int i = 0; i < PART_COUNT; i++) {
        Part part = calibration_part(stream->arena, group, fold, task, variables, calibration, i);
        TRY(part.name ? stream_get(stream, part.name, TYPE_F32, part.shape, part.values) : STATUS_FAILURE);
        for (size_t j = 0; j < tensor_bytes(stream_find(stream, part.name)) / sizeof(float); j++)
            if (!(fabsf((*part.values)[j]) < 1e30F))
                return STREAM_INVALID(stream, "%s is not finite", part.name);
    }
    return STATUS_OK;
}
