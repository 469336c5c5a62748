// What a figure shows, apart from how gnuplot is told to draw it.
#pragma once

#include "base/files.h"
#include "base/names.h"

enum { MAX_PANELS = 64, MAX_LABELS = 200, NO_LEGEND = -1 };

typedef enum {
    MARK_LINE,
    MARK_THIN_LINE, // one of many
    MARK_DASHED_LINE,
    MARK_LINE_POINTS,
    MARK_WEIGHTED_LINE, // with points whose area follows `low`, from 0 to 1
    MARK_POINT,
    MARK_OPEN_POINT,
    MARK_BAND,      // from y = low to high
    MARK_WHISKER_Y, // the same as bars
    MARK_WHISKER_X, // a point, and a bar from x = low to high
    MARK_BAR,       // from x = low to high
    MARK_TILE,      // shaded by `low`, from 0 to 1, and labelled with the count `high`
    MARK_COUNT,
} Mark;

typedef struct {
    double x, y, low, high;
} Point;

typedef struct Series {
    int legend; // into the chart's, or NO_LEGEND
    Mark mark;
    const char *note; // shown inside the panel, or NULL
    Point *points;
    int count;
    struct Series *next;
} Series;

typedef struct {
    const char *label;
    double low, high; // the axis fits the data where they are equal
    Names categories; // at 0, 1, ..; on y, from the top
} Axis;

typedef struct {
    const char *title;
    Axis x, y;
    bool diagonal, has_rule;
    double rule; // a vertical line
    Series *series;
} Panel;

typedef struct {
    Arena *arena;
    const char *title; // or NULL
    Names legend;
    Panel panels[MAX_PANELS];
    int panel_count;
} Chart;

// The name's place among the labels, to which it is added if new.
Status chart_label(Chart *chart, Names *labels, const char *name, int *index);

// The panel with this one's title, which is added if there is none.
Status chart_panel(Chart *chart, Panel panel, Panel **found);

// Adds a point to the series with this one's legend and mark, unless x or y is NaN. A line breaks where x falls.
Status chart_add(Chart *chart, Panel *panel, Series series, Point point);

typedef enum { PICTURE_TEXT, PICTURE_SVG, PICTURE_PNG, PICTURE_PDF, PICTURE_SCRIPT, PICTURE_COUNT } PictureType;

// They are the suffixes too.
#define PICTURE_TYPES "txt|svg|png|pdf|gp"

// A script for PICTURE_SCRIPT draws SVG.
Status chart_write_script(const Chart *chart, PictureType type, FILE *file);

// Runs gnuplot, and writes and commits what it draws.
Status chart_render(const Chart *chart, PictureType type, Output *output);
