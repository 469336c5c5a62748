#include "study/filling.h"

#include <math.h>

static float training_level(const View *view, int level) {
    return level < view->variables->classes.count ? view->statistics.shares[level] : 0;
}

void fill_clear(View *view) {
    for (int subject = 0; subject < view->subject_count; subject++)
        for (int row = view->offsets[subject]; row < view->offsets[subject] + view->inputs[subject]; row++)
            view_observed_levels(view, row, view_levels(view, row));
}

void fill_forward(View *view) {
    int levels = level_count(view->variables);
    for (int subject = 0; subject < view->subject_count; subject++)
        for (int i = 0; i < view->inputs[subject]; i++) {
            float *row = view_levels(view, view->offsets[subject] + i);
            for (int level = 0; level < levels; level++)
                if (isnan(row[level]))
                    row[level] = i ? row[level - levels] : training_level(view, level);
        }
}

static void interpolate(View *view, int first, int end, int level) {
    for (int row = first, before = -1; row < end; row++) {
        float to = view_levels(view, row)[level];
        if (isnan(to))
            continue;
        for (int between = before + 1; before >= 0 && between < row; between++) {
            float from = view_levels(view, before)[level];
            float part = (view->month[between] - view->month[before]) / (view->month[row] - view->month[before]);
            view_levels(view, between)[level] = from + part * (to - from);
        }
        before = row;
    }
}

void fill_linear(View *view) {
    for (int subject = 0; subject < view->subject_count; subject++)
        for (int level = view->variables->classes.count; level < level_count(view->variables); level++)
            interpolate(view, view->offsets[subject], view->offsets[subject] + view->inputs[subject], level);
    fill_forward(view);
}

void fill_first_visit(View *view) {
    int classes = view->variables->classes.count;
    for (int subject = 0; subject < view->subject_count; subject++) {
        int first = view->offsets[subject];
        float *levels = view_levels(view, first);
        for (int level = 0; level < level_count(view->variables); level++) {
            if (!isnan(levels[level]))
                continue;
            double sum = 0, count = 0;
            for (int row = first + 1; level >= classes && row < first + view->inputs[subject]; row++) {
                float value = view_values(view, row)[level - classes];
                sum += isnan(value) ? 0 : value;
                count += !isnan(value);
            }
            levels[level] = count > 0 ? (float)(sum / count) : training_level(view, level);
        }
    }
}
