// The ends of each marker's scale, within which it is forecast.
#include "base/numbers.h"
#include "clean/steps.h"

#include <float.h>
#include <math.h>
#include <string.h>

// An empty end stays open.
static bool parse_end(const char *text, float *end) {
    double number = 0;
    if (!*text)
        return true;
    if (!number_parse(text, &number) || !(fabs(number) <= FLT_MAX))
        return false;
    *end = (float)number;
    return true;
}

static Status take_given(Cleaning *cleaning, const char *text) {
    Variables *variables = &cleaning->variables;
    char *name = NULL;
    TAKE(name, arena_copy_text(cleaning->arena, text));
    char *low = strrchr(name, '='), *high = low ? strchr(low, ':') : NULL;
    float ends[2] = {-INFINITY, INFINITY};
    if (high)
        *low++ = *high++ = '\0';
    if (!high || !parse_end(low, &ends[0]) || !parse_end(high, &ends[1]) || ends[0] >= ends[1])
        return FAIL(STATUS_USAGE, "--range: \"%s\" is not of the form MARKER=LOW:HIGH, the lower first", text);
    ptrdiff_t marker = names_find(variables->markers, name);
    if (marker < 0)
        return FAIL(STATUS_USAGE, "--range: \"%s\" is not among the markers%s", name,
                    names_suggest(variables->markers, name, "\"", "\""));
    if (variables->divisor[marker] >= 0)
        return FAIL(STATUS_USAGE, "--range: %s is forecast over %s, and so has no range", name,
                    divisor_name(variables, (int)marker));
    memcpy(variables->range + 2 * marker, ends, sizeof ends);
    return STATUS_OK;
}

// A volume is forecast over its divisor, where its own range means nothing.
Status choose_ranges(Cleaning *cleaning) {
    Variables *variables = &cleaning->variables;
    ALLOC(cleaning->arena, variables->range, 2 * variables->markers.count);
    for (ptrdiff_t marker = 0; marker < variables->markers.count; marker++) {
        const Field *field = cleaning->column_fields[marker];
        bool scale = !field->divisor && field->least > -FLT_MAX && field->most < FLT_MAX &&
                     (float)field->least < (float)field->most;
        variables->range[2 * marker] = scale ? (float)field->least : -INFINITY;
        variables->range[2 * marker + 1] = scale ? (float)field->most : INFINITY;
    }
    for (int i = 0; i < cleaning->settings->ranges.count; i++)
        TRY(take_given(cleaning, cleaning->settings->ranges.items[i]));
    return STATUS_OK;
}

void note_values_past_range(const Cohort *cohort) {
    for (int marker = 0; marker < cohort->variables.markers.count; marker++) {
        const float *ends = cohort->variables.range + 2 * (ptrdiff_t)marker;
        int outside = 0;
        for (int visit = 0; (isfinite(ends[0]) || isfinite(ends[1])) && visit < cohort->visit_count; visit++)
            outside += cohort_value(cohort, visit, marker) < ends[0] || cohort_value(cohort, visit, marker) > ends[1];
        if (outside)
            note(
                "%s is outside its --range at %d of the visits, and is kept so; name any code for a missing value with "
                "--missing",
                cohort->variables.markers.items[marker], outside);
    }
}
