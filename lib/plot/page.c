#include "plot/page.h"

#include "base/portable.h"

#include <math.h>
#include <string.h>

// In inches.
static const double PANEL_WIDTH = 3.3, PANEL_HEIGHT = 2.9, AXES_HEIGHT = 1.0, LINE_HEIGHT = 0.18, LETTER_WIDTH = 0.075;

enum { LEGEND_SAMPLE_LETTERS = 9, LONGEST_LABEL = 100, CURVES_THAT_FIT = 6 };

static int longest(Names names) {
    size_t length = 0;
    for (int i = 0; i < names.count; i++)
        length = strlen(names.items[i]) > length ? strlen(names.items[i]) : length;
    return length > LONGEST_LABEL ? LONGEST_LABEL : (int)length;
}

Page page_lay_out(const Chart *chart, int panels) {
    Page page = {.columns = panels == 4 ? 2 : min_int(panels, 3), .panel_width = PANEL_WIDTH};
    // Many curves need larger panels, and so does a key to them.
    double growth = fmax(1, sqrt((double)chart->legend.count / CURVES_THAT_FIT));
    for (const Panel *panel = chart->panels; panel < chart->panels + chart->panel_count; panel++) {
        Names across = panel->x.categories, down = panel->y.categories;
        int dodged = across.count ? 0 : max_int(chart->legend.count - 1, 0);
        double rows = AXES_HEIGHT + LINE_HEIGHT * (1.3 + 0.4 * dodged) * down.count;
        double labels = LETTER_WIDTH * longest(down), cells = LETTER_WIDTH * (longest(across) + 2) * across.count;
        page.panel_height =
            fmax(page.panel_height, down.count && !across.count ? rows : fmax(rows, growth * PANEL_HEIGHT));
        page.panel_width =
            fmax(page.panel_width, labels + fmax(cells + 0.7, down.count ? PANEL_WIDTH - 0.5 : growth * PANEL_WIDTH));
        page.panel_width =
            fmax(page.panel_width, labels + LETTER_WIDTH * longest((Names){(const char *[]){panel->title}, 1}) + 0.7);
    }
    page.rows = divide_up(panels, page.columns);
    double entry_width = LETTER_WIDTH * (1.15 * longest(chart->legend) + LEGEND_SAMPLE_LETTERS);
    page.width = fmax(page.columns * page.panel_width, entry_width);
    page.legend_columns = max_int(1, (int)(page.width / entry_width));
    page.legend_height = chart->legend.count
                             ? LINE_HEIGHT * (divide_up(chart->legend.count, page.legend_columns) + 0.4) + LEGEND_GAP
                             : 0;
    page.title_height = chart->title ? 1.5 * LINE_HEIGHT : 0;
    page.height = page.rows * page.panel_height + page.legend_height + page.title_height;
    return page;
}

Axis axis_fitted(const Panel *panel, bool is_x) {
    Axis axis = is_x ? panel->x : panel->y;
    if (axis.low < axis.high)
        return axis;
    double low = is_x && panel->has_rule ? panel->rule : NAN, high = low;
    for (const Series *series = panel->series; series; series = series->next) {
        Mark mark = series->mark;
        bool spans = is_x ? mark == MARK_WHISKER_X : mark == MARK_BAND || mark == MARK_WHISKER_Y;
        for (const Point *point = series->points; point < series->points + series->count; point++) {
            double value = is_x ? point->x : point->y;
            low = fmin(low, fmin(value, spans ? point->low : mark == MARK_BAR ? 0 : NAN));
            high = fmax(high, fmax(value, spans ? point->high : NAN));
        }
    }
    double margin = fmax(high > low ? 0.06 * (high - low) : 0.01, 1e-4 * fabs(high));
    bool stands_on_zero = !is_x && panel->series && panel->series->mark == MARK_BAR;
    axis.low = stands_on_zero ? 0 : low - margin;
    axis.high = high + margin;
    return axis;
}

double axis_tick_step(Axis axis) {
    double wanted = (axis.high - axis.low) / 6.5, power = pow(10, floor(log10(wanted)));
    return power * (wanted <= power ? 1 : wanted <= 2 * power ? 2 : wanted <= 5 * power ? 5 : 10);
}
