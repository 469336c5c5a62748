#include "plot/chart.h"

#include <math.h>
#include <string.h>

Status chart_label(Chart *chart, Names *labels, const char *name, int *index) {
    if ((*index = names_find(*labels, name)) >= 0)
        return STATUS_OK;
    if (labels->count == MAX_LABELS)
        return FAIL(STATUS_BAD_DATA, "a figure holds at most %d models or groups; draw fewer", MAX_LABELS);
    *index = labels->count;
    TAKE(name, arena_copy_text(chart->arena, name));
    return names_append(chart->arena, labels, name);
}

Status chart_panel(Chart *chart, Panel panel, Panel **found) {
    for (*found = chart->panels; *found < chart->panels + chart->panel_count; (*found)++)
        if (strcmp((*found)->title, panel.title) == 0)
            return STATUS_OK;
    if (chart->panel_count == MAX_PANELS)
        return FAIL(STATUS_BAD_DATA, "a figure holds at most %d panels; draw fewer models or metrics", MAX_PANELS);
    TAKE(panel.title, arena_printf(chart->arena, "%s", panel.title));
    chart->panels[chart->panel_count++] = panel;
    return STATUS_OK;
}

Status chart_add(Chart *chart, Panel *panel, Series series, Point point) {
    if (isnan(point.x) || isnan(point.y))
        return STATUS_OK;
    Series **link = &panel->series;
    while (*link && !((*link)->legend == series.legend && (*link)->mark == series.mark))
        link = &(*link)->next;
    if (!*link) {
        ALLOC(chart->arena, *link, 1);
        **link = series;
        if (series.note)
            TAKE((*link)->note, arena_printf(chart->arena, "%s", series.note));
    }
    RESERVE(chart->arena, (*link)->points, (*link)->count + 1);
    (*link)->points[(*link)->count++] = point;
    return STATUS_OK;
}
