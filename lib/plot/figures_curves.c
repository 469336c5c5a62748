// The tables whose rows are points: each has a function that adds one row.
#include "plot/figures.h"

#include "report/tables.h"

#include <math.h>
#include <string.h>

#define UNIT_AXIS(text) ((Axis){text, .low = -0.02, .high = 1.02})

bool table_has_columns(const Table *table, const char *columns) {
    for (int i = 0; i < table->header.count; i++) {
        size_t length = strlen(table->header.items[i]);
        if (strncmp(columns, table->header.items[i], length) != 0 ||
            columns[length] != (i + 1 < table->header.count ? ',' : '\0'))
            return false;
        columns += length + 1;
    }
    return true;
}

const char *named_text(const Table *table, const char *column) {
    return table_text(table, names_find(table->header, column));
}

Status named_number(const Table *table, const char *column, double *value) {
    return table_number(table, names_find(table->header, column), value);
}

// Adds the row's point, whose members are read from the named columns, to its model's series.
static Status add_model_point(const Table *table, Chart *chart, Panel wanted, Series series, const char *x,
                              const char *y) {
    Panel *panel = NULL;
    Point point = {0};
    if (series.mark == MARK_WEIGHTED_LINE)
        TRY(named_number(table, "n", &point.low));
    TRY(named_number(table, x, &point.x));
    TRY(named_number(table, y, &point.y));
    TRY(chart_label(chart, &chart->legend, named_text(table, "model"), &series.legend));
    TRY(chart_panel(chart, wanted, &panel));
    return chart_add(chart, panel, series, point);
}

static Status add_bin(const Table *table, Chart *chart, Panel panel, const char *x, const char *y) {
    panel.diagonal = true;
    return add_model_point(table, chart, panel, (Series){.mark = MARK_WEIGHTED_LINE}, x, y);
}

static Status add_reliability(const Table *table, Chart *chart) {
    const char *title = SHORT_TEXT("Confidence as %s", named_text(table, "measure"));
    return add_bin(table, chart, (Panel){title, UNIT_AXIS("Confidence"), .y = UNIT_AXIS("Accuracy")}, "confidence",
                   "accuracy");
}

static Status add_errors(const Table *table, Chart *chart) {
    const char *title = SHORT_TEXT("Forecasts of %s, by %s", named_text(table, "class"), named_text(table, "measure"));
    return add_bin(table, chart,
                   (Panel){title, UNIT_AXIS("Expected error rate"), .y = UNIT_AXIS("Observed error rate")},
                   "expected_error", "error");
}

// The right answers' bar is drawn over that of all.
static Status add_confidence(const Table *table, Chart *chart) {
    const char *title = SHORT_TEXT("%s, by %s", named_text(table, "model"), named_text(table, "measure"));
    Panel *panel = NULL;
    Point bar = {0};
    Series right = {.mark = MARK_BAR}, wrong = right;
    double share_right = 0, share_wrong = 0;
    TRY(chart_panel(chart, (Panel){title, {"Confidence", .high = 1}, .y = {.label = "Share of forecasts"}}, &panel));
    TRY(chart_label(chart, &chart->legend, "right", &right.legend));
    TRY(chart_label(chart, &chart->legend, "wrong", &wrong.legend));
    TRY(named_number(table, "low", &bar.low));
    TRY(named_number(table, "high", &bar.high));
    TRY(named_number(table, "share_right", &share_right));
    TRY(named_number(table, "share_wrong", &share_wrong));
    bar.x = (bar.low + bar.high) / 2;
    bar.y = share_right + share_wrong;
    TRY(chart_add(chart, panel, wrong, bar));
    bar.y = share_right;
    return chart_add(chart, panel, right, bar);
}

typedef struct {
    const char *column, *title;
} Curve;

static Status add_threshold(const Table *table, Chart *chart) {
    static const Curve CURVES[] = {
        {"coverage", "Share kept"},
        {"accuracy", "Accuracy of those kept"},
        {"bca", "BCA of those kept"},
        {"mauc", "mAUC of those kept"},
        {"avu", "AvU"},
        {"wrong_flagged", "Share of errors above it"},
    };
    for (const Curve *curve = CURVES; curve < CURVES + COUNT_OF(CURVES); curve++)
        TRY(add_model_point(table, chart, (Panel){curve->title, .x = UNIT_AXIS("Uncertainty threshold")},
                            (Series){.mark = MARK_LINE_POINTS}, "threshold", curve->column));
    return STATUS_OK;
}

static Status add_training(const Table *table, Chart *chart) {
    static const Curve CURVES[] = {
        {"loss", "Training loss"},
        {"validation_loss", "Validation loss"},
        {"validation_mauc", "Validation mAUC"},
        {"validation_bca", "Validation BCA"},
    };
    for (const Curve *curve = CURVES; curve < CURVES + COUNT_OF(CURVES); curve++)
        TRY(add_model_point(table, chart, (Panel){curve->title, .x = {.label = "Epoch"}},
                            (Series){.mark = MARK_THIN_LINE}, "epoch", curve->column));
    return STATUS_OK;
}

// The panels share a scale, so that a model's two rankings can be compared.
static Status add_risk(const Table *table, Chart *chart) {
    double risk = 0;
    const char *title = SHORT_TEXT("Ranked by %s", named_text(table, "measure"));
    Panel panel = {title, UNIT_AXIS("Coverage"), .y = {.label = "Error rate"}};
    TRY(add_model_point(table, chart, panel, (Series){.mark = MARK_LINE}, "coverage", "risk"));
    TRY(named_number(table, "risk", &risk));
    double top = fmax(chart->panels[0].y.high, 1.05 * risk);
    for (int i = 0; i < chart->panel_count; i++)
        chart->panels[i].y.high = top;
    return STATUS_OK;
}

static Status add_roc(const Table *table, Chart *chart) {
    double area = 0;
    TRY(named_number(table, "auc", &area));
    const char *title = SHORT_TEXT("%s against the rest", named_text(table, "class"));
    const char *area_text = SHORT_TEXT("AUC %.3f", area);
    Panel panel = {title, UNIT_AXIS("False positive rate"), UNIT_AXIS("True positive rate"), .diagonal = true};
    return add_model_point(table, chart, panel, (Series){.mark = MARK_LINE, .note = area_text}, "false_positive_rate",
                           "true_positive_rate");
}

static Status add_confusion(const Table *table, Chart *chart) {
    Panel *panel = NULL;
    int across = 0, down = 0;
    TRY(chart_panel(chart, (Panel){named_text(table, "model"), {.label = "Predicted"}, .y = {.label = "True"}},
                    &panel));
    TRY(chart_label(chart, &panel->x.categories, named_text(table, "predicted"), &across));
    TRY(chart_label(chart, &panel->y.categories, named_text(table, "truth"), &down));
    Point tile = {.x = across, .y = down};
    TRY(named_number(table, "share", &tile.low));
    TRY(named_number(table, "n", &tile.high));
    tile.low = fmax(tile.low, 0);
    return chart_add(chart, panel, (Series){NO_LEGEND, .mark = MARK_TILE}, tile);
}

static void weigh_bins(Series *series) {
    double total = 0;
    for (const Point *point = series->points; point < series->points + series->count; point++)
        total += point->low;
    for (Point *point = series->points; point < series->points + series->count; point++)
        point->low /= total;
}

Status chart_curves(Table *table, Chart *chart, bool *known) {
    static const struct {
        const char *columns;
        Status (*add_row)(const Table *table, Chart *chart);
    } KINDS[] = {
        {RELIABILITY_COLUMNS, add_reliability},
        {CONFIDENCE_COLUMNS, add_confidence},
        {ERRORS_COLUMNS, add_errors},
        {THRESHOLD_COLUMNS, add_threshold},
        {RISK_COLUMNS, add_risk},
        {ROC_COLUMNS, add_roc},
        {CONFUSION_COLUMNS, add_confusion},
        {TRAINING_COLUMNS, add_training},
    };
    int kind = 0;
    while (kind < COUNT_OF(KINDS) && !table_has_columns(table, KINDS[kind].columns))
        kind++;
    if (!(*known = kind < COUNT_OF(KINDS)))
        return STATUS_OK;
    EACH_ROW (table)
        TRY(KINDS[kind].add_row(table, chart));
    for (int i = 0; i < chart->panel_count; i++)
        for (Series *series = chart->panels[i].series; series; series = series->next)
            if (series->mark == MARK_WEIGHTED_LINE)
                weigh_bins(series);
    return STATUS_OK;
}
