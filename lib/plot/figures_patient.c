// One subject's history and forecast: the classes in one panel, then a panel per marker.
#include "plot/figures.h"

#include "base/unicode.h"
#include "study/forecasts.h"

#include <math.h>
#include <string.h>

enum { USUAL_MARKERS = 5, FEWEST_FOR_CURVES = 3 };

// Diagnoses lie in a strip above the probabilities.
#define DIAGNOSIS_HEIGHT 1.08
#define SAME_VISIT 1e-3

#define TIME_AXIS ((Axis){.label = "Months since the first visit"})

// The first panel is the classes', and the others the markers' in order.
static Status start_chart(Chart *chart, const char *subject, Names classes, Names markers) {
    Panel *panel = NULL;
    int index = 0;
    TAKE(chart->title, arena_printf(chart->arena, "Subject %s", subject));
    for (int k = 0; k < classes.count; k++)
        TRY(chart_label(chart, &chart->legend, classes.items[k], &index));
    TRY(chart_label(chart, &chart->legend, "uncertainty u", &index));
    Axis probability = {"Probability", .low = -0.02, .high = 1.16};
    TRY(chart_panel(chart, (Panel){"Diagnoses (top) and forecast", TIME_AXIS, .y = probability}, &panel));
    for (int marker = 0; marker < markers.count; marker++)
        TRY(chart_panel(chart, (Panel){markers.items[marker], .x = TIME_AXIS}, &panel));
    return STATUS_OK;
}

static Status add_class_point(Chart *chart, int legend, Mark mark, double month, double value) {
    return chart_add(chart, chart->panels, (Series){legend, .mark = mark}, (Point){month, .y = value});
}

static Status add_uncertainty(Chart *chart, double month, double value) {
    return add_class_point(chart, chart->legend.count - 1, MARK_DASHED_LINE, month, value);
}

static Status add_estimate(Chart *chart, int marker, double month, const double estimate[ESTIMATE_COUNT]) {
    Point point = {month, estimate[ESTIMATE_VALUE], estimate[ESTIMATE_LOW], .high = estimate[ESTIMATE_HIGH]};
    if (!isnan(point.low + point.high))
        TRY(chart_add(chart, &chart->panels[1 + marker], (Series){NO_LEGEND, .mark = MARK_BAND}, point));
    return chart_add(chart, &chart->panels[1 + marker], (Series){NO_LEGEND, .mark = MARK_LINE}, point);
}

// All panels span the same months and mark the cut. Forecasts of a few visits are points rather than curves.
static void finish_chart(Chart *chart, double cut, double last_month, int forecasts) {
    double margin = 0.04 * fmax(last_month, 1);
    for (Panel *panel = chart->panels; panel < chart->panels + chart->panel_count; panel++) {
        panel->x.low = -margin;
        panel->x.high = last_month + margin;
        panel->has_rule = !isnan(cut);
        panel->rule = cut;
        for (Series *series = panel->series; series && forecasts < FEWEST_FOR_CURVES; series = series->next) {
            if (series->mark == MARK_BAND)
                series->mark = MARK_WHISKER_Y;
            else if (series->mark == MARK_LINE || (series->mark == MARK_DASHED_LINE && forecasts == 1))
                series->mark = MARK_LINE_POINTS;
        }
    }
}

static Status choose_markers(const char *source, Names available, Names *chosen) {
    for (int i = 0; i < chosen->count; i++)
        if (names_find(available, chosen->items[i]) < 0 || names_find(*chosen, chosen->items[i]) != i)
            return FAIL(STATUS_USAGE, "%s: the marker \"%s\" is not forecast, or is given twice%s", source,
                        chosen->items[i], names_suggest(available, chosen->items[i], "", ""));
    if (chosen->count == 0)
        *chosen = (Names){available.items, available.count < USUAL_MARKERS ? available.count : USUAL_MARKERS};
    return STATUS_OK;
}

static Status no_forecast(const char *source, const char *subject) {
    return FAIL(STATUS_BAD_DATA, "%s: has no forecast of subject \"%s\"; choose one that has", source,
                subject ? subject : "");
}

static Status several_subjects(const char *source, const char *example) {
    return FAIL(STATUS_USAGE, "%s: holds several subjects; choose one, as in --subject %s", source, example);
}

// Filled points are what the forecast saw, and open ones what came after.
static Status add_visits(Chart *chart, const Cohort *cohort, int subject, Names classes, Names markers, double cut) {
    const Variables *variables = &cohort->variables;
    for (int visit = cohort->offsets[subject]; visit < cohort->offsets[subject + 1]; visit++) {
        double month = cohort->month[visit];
        Mark mark = month <= cut + SAME_VISIT ? MARK_POINT : MARK_OPEN_POINT;
        int label = cohort->label[visit];
        int class = label == NO_LABEL ? -1 : names_find(classes, variables->classes.items[label]);
        if (class >= 0)
            TRY(add_class_point(chart, class, mark, month, DIAGNOSIS_HEIGHT));
        for (int marker = 0; marker < markers.count; marker++) {
            int column = names_find(variables->markers, markers.items[marker]);
            TRY(chart_add(chart, &chart->panels[1 + marker], (Series){NO_LEGEND, .mark = mark},
                          (Point){month, .y = column < 0 ? NAN : cohort_value(cohort, visit, column)}));
        }
    }
    return STATUS_OK;
}

static Status add_forecast(Chart *chart, const Forecasts *f, int row, Names markers) {
    const float *probability = f->probability + (size_t)row * (size_t)f->classes.count;
    for (int k = 0; k < f->classes.count; k++)
        TRY(add_class_point(chart, k, MARK_LINE, f->month[row], probability[k]));
    for (int marker = 0; marker < markers.count; marker++) {
        size_t cell = (size_t)row * (size_t)f->markers.count + (size_t)names_find(f->markers, markers.items[marker]);
        const float *estimate = f->estimate + cell * ESTIMATE_COUNT;
        TRY(add_estimate(chart, marker, f->month[row], (double[]){estimate[0], estimate[1], estimate[2]}));
    }
    return add_uncertainty(chart, f->month[row], f->uncertainty[row]);
}

Status chart_patient_stream(const Stream *stream, PatientChoice choice, Chart *chart) {
    Cohort cohort;
    Forecasts f;
    TRY(cohort_read(stream, &cohort));
    TRY(forecasts_read(stream, &cohort, &f));
    if (!choice.subject && f.count && f.subject[0] != f.subject[f.count - 1])
        return several_subjects(stream->source, cohort.subjects.items[f.subject[0]]);
    int subject = choice.subject ? names_find(cohort.subjects, choice.subject) : f.count ? f.subject[0] : -1, first = 0;
    while (first < f.count && f.subject[first] != subject)
        first++;
    if (first == f.count)
        return no_forecast(stream->source, choice.subject);
    TRY(choose_markers(stream->source, f.markers, &choice.markers));
    TRY(start_chart(chart, cohort.subjects.items[subject], f.classes, choice.markers));
    for (int marker = 0; marker < choice.markers.count; marker++)
        TAKE(chart->panels[1 + marker].y.label,
             arena_printf(chart->arena, "Value and %g%% interval", 100 * f.interval));
    int end = first;
    for (; end < f.count && f.subject[end] == subject; end++)
        TRY(add_forecast(chart, &f, end, choice.markers));
    double cut = f.month[first] - f.horizon[first];
    TRY(add_visits(chart, &cohort, subject, f.classes, choice.markers, cut));
    finish_chart(chart, cut, fmaxf(f.month[end - 1], cohort.month[cohort.offsets[subject + 1] - 1]), end - first);
    return STATUS_OK;
}

// A marker's column is followed by those of its interval, <marker>_low and <marker>_high.
static Status find_variables(const Table *table, Names *classes, Names *markers) {
    const char **header = table->header.items;
    for (int column = 0; column < table->header.count; column++) {
        size_t length = strlen(header[column]);
        if (strncmp(header[column], "p_", 2) == 0)
            TRY(names_append(table->arena, classes, header[column] + 2));
        else if (column + ESTIMATE_HIGH < table->header.count &&
                 strncmp(header[column + 1], header[column], length) == 0 &&
                 strcmp(header[column + 1] + length, "_low") == 0)
            TRY(names_append(table->arena, markers, header[column]));
    }
    return STATUS_OK;
}

static Status add_table_row(const Table *table, Chart *chart, Names classes, Names markers, double month) {
    double value = 0, estimate[ESTIMATE_COUNT];
    for (int k = 0; k < classes.count; k++) {
        TRY(named_number(table, classes.items[k] - strlen("p_"), &value));
        TRY(add_class_point(chart, k, MARK_LINE, month, value));
    }
    for (int marker = 0; marker < markers.count; marker++) {
        for (int part = 0; part < ESTIMATE_COUNT; part++)
            TRY(table_number(table, names_find(table->header, markers.items[marker]) + part, &estimate[part]));
        TRY(add_estimate(chart, marker, month, estimate));
    }
    int truth = names_find(classes, named_text(table, "truth"));
    if (truth >= 0)
        TRY(add_class_point(chart, truth, MARK_OPEN_POINT, month, DIAGNOSIS_HEIGHT));
    TRY(named_number(table, "uncertainty", &value));
    return add_uncertainty(chart, month, value);
}

Status chart_patient_table(Table *table, PatientChoice choice, Chart *chart, bool *known) {
    Names classes = {0}, markers = {0};
    TRY(find_variables(table, &classes, &markers));
    *known = classes.count && names_find(table->header, "subject") >= 0 && names_find(table->header, "month") >= 0;
    if (!*known)
        return STATUS_OK;
    TRY(choose_markers(table->name, markers, &choice.markers));
    const char *subject = choice.subject;
    double month = 0, horizon = 0, last_month = 0;
    int rows = 0;
    EACH_ROW (table) {
        if (!subject)
            TAKE(subject, arena_printf(chart->arena, "%s", named_text(table, "subject")));
        if (!text_same(subject, named_text(table, "subject"), FORM_COMPOSED)) {
            if (choice.subject)
                continue;
            return several_subjects(table->name, subject);
        }
        if (rows++ == 0)
            TRY(start_chart(chart, subject, classes, choice.markers));
        TRY(named_number(table, "month", &month));
        TRY(named_number(table, "horizon", &horizon));
        TRY(add_table_row(table, chart, classes, choice.markers, month));
        last_month = fmax(last_month, month);
    }
    finish_chart(chart, month - horizon, last_month, rows);
    return rows ? STATUS_OK : no_forecast(table->name, subject);
}
