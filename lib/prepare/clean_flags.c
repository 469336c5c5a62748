// The column flags as a schema, so that both are read by the same code.
#include "base/json.h"
#include "prepare/clean_steps.h"

#include <string.h>

// Words have fixed values, not ones drawn from the file, so that a model means the same by them on another table.
static const char YES_OR_NO[] =
    "{\"f\":1,\"female\":1,\"m\":0,\"male\":0,\"yes\":1,\"y\":1,\"no\":0,\"n\":0,\"true\":1,"
    "\"false\":0}";

bool flags_state_layout(const ColumnFlags *flags) {
    return flags->id || flags->visit || flags->time || flags->time_unit || flags->label || flags->irreversible ||
           flags->classes.count || flags->missing.count;
}

static json_t *list_of(Names names) {
    json_t *list = json_array();
    for (int i = 0; i < names.count; i++)
        if (json_array_append_new(list, json_string(names.items[i])) != 0) {
            json_decref(list);
            return NULL;
        }
    return list;
}

// NAME=WORD is 1 where the column says WORD, unless all of it is a column's name.
static Status add_variables(const Cleaning *cleaning, json_t *section, const char *flag, Names names) {
    Names missing = cleaning->settings->flags.missing;
    for (int i = 0; i < names.count; i++) {
        const char *name = names.items[i], *equals = strchrnul(name, '=');
        if (*equals && (equals == name || require_anywhere(cleaning, name) == STATUS_OK))
            equals = name + strlen(name);
        if (json_object_get(section, name))
            return FAIL(STATUS_USAGE, "--%s has \"%s\" twice", flag, name);
        json_t *field = json_pack("{s:s%, s:s*, s:o, s:o, s:b, s:b}", "column", name, (size_t)(equals - name), "equals",
                                  *equals ? equals + 1 : NULL, "missing", list_of(missing), "codes",
                                  json_loads(YES_OR_NO, 0, NULL), "numbers", true, "censored", true);
        if (json_object_set_new(section, name, field) != 0)
            return FAIL(STATUS_USAGE, "--%s and --missing must be text in UTF-8", flag);
    }
    return STATUS_OK;
}

Status check_flags(const CleanSettings *settings) {
    const ColumnFlags *flags = &settings->flags;
    const char *absent = !flags->id              ? "--id COL"
                         : !flags->time          ? "--time COL"
                         : !flags->time_unit     ? "--time-unit day|month|year|date"
                         : !flags->classes.count ? "--classes A,B,.., mildest first"
                                                 : NULL;
    if (settings->schema)
        return FAIL(STATUS_USAGE,
                    "give --schema or the column flags, not both (--markers and --covariates suit either)");
    return absent ? FAIL(STATUS_USAGE, "the column flags need %s too (see --help)", absent) : STATUS_OK;
}

Status schema_from_flags(const Cleaning *cleaning, Schema *schema) {
    const ColumnFlags *flags = &cleaning->settings->flags;
    Arena *arena = cleaning->arena;
    bool dated = strcmp(flags->time_unit, "date") == 0;
    json_t *json =
        json_pack("{s:o, s:s*, s:{s:s}, s:{s:s, s:s*}, s:{s:{s:s*, s:o}}, s:{}, s:{}}", "classes",
                  list_of(flags->classes), "irreversible", flags->irreversible, "subject", "column", flags->id,
                  dated ? "date" : "time", "column", flags->time, "unit", dated ? NULL : flags->time_unit, "diagnoses",
                  "label", "column", flags->label, "missing", list_of(flags->missing), "markers", "covariates");
    if (json)
        TRY(arena_own_json(arena, json));
    if (!json || (flags->visit && json_object_set_new(json, "visit", json_pack("{s:s}", "column", flags->visit)) != 0))
        return FAIL(STATUS_USAGE, "the column flags must be text in UTF-8");
    TRY(add_variables(cleaning, json_object_get(json, "markers"), "markers", flags->markers));
    TRY(add_variables(cleaning, json_object_get(json, "covariates"), "covariates", flags->covariates));
    Status status = schema_from_json(arena, json, "the column flags", schema);
    return status == STATUS_BAD_DATA ? STATUS_USAGE : status;
}
