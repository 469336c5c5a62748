#include "prepare/clean_where.h"

#include <string.h>

Status conditions_parse(const Cleaning *cleaning, Conditions *conditions) {
    Names where = cleaning->settings->where;
    *conditions = (Conditions){.count = where.count};
    if (where.count > MAX_CONDITIONS)
        return FAIL(STATUS_USAGE, "--where is given more often than the limit of %d", MAX_CONDITIONS);
    for (int i = 0; i < where.count; i++) {
        const char *text = where.items[i], *equals = strchr(text, '=');
        if (!equals || equals == text)
            return FAIL(STATUS_USAGE, "--where: \"%s\" is not of the form COL=VALUE", text);
        TAKE(conditions->names[i], arena_printf(cleaning->arena, "%.*s", (int)(equals - text), text));
        TRY(require_anywhere(cleaning, conditions->names[i]));
        conditions->values[i] = equals + 1 + strspn(equals + 1, " ");
        int first = 0;
        while (!table_names_match(conditions->names[first], conditions->names[i]))
            first++;
        conditions->all |= conditions->bits[i] = UINT32_C(1) << first;
    }
    return STATUS_OK;
}

Status filter_bind(const Conditions *conditions, const Table *table, Filter *filter) {
    *filter = (Filter){.conditions = conditions};
    for (int i = 0; i < conditions->count; i++) {
        TRY(table_find(table, conditions->names[i], &filter->columns[i]));
        filter->answered |= filter->columns[i] >= 0 ? conditions->bits[i] : 0;
    }
    return STATUS_OK;
}

Status filter_passes(const Filter *filter, const Table *table, bool *passes) {
    uint32_t met = 0;
    for (int i = 0; i < filter->conditions->count; i++)
        if (filter->columns[i] >= 0 && cell_says(table, filter->columns[i], filter->conditions->values[i]))
            met |= filter->conditions->bits[i];
    for (int i = 0; i < filter->conditions->count; i++)
        if (filter->columns[i] >= 0 && !(met & filter->conditions->bits[i]))
            TRY(table_refuse_lookalike(table, filter->columns[i], filter->conditions->values[i]));
    *passes = met == filter->answered;
    return STATUS_OK;
}
