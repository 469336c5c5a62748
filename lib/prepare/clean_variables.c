// Which of a schema's markers and covariates the cohort has.
#include "prepare/clean_steps.h"

#include <string.h>

static bool is_present(const Cleaning *cleaning, const Field *field) {
    for (int i = 0; i < cleaning->source_count; i++)
        if (cleaning->sources[i].bindings[field - cleaning->schema.fields].count > 0)
            return true;
    return false;
}

Status require_anywhere(const Cleaning *cleaning, const char *name) {
    const char *nearest[MAX_TABLES];
    int column = -1;
    for (int i = 0; i < cleaning->source_count; i++) {
        TRY(table_find(cleaning->sources[i].table, name, &column));
        if (column >= 0)
            return STATUS_OK;
        nearest[i] = names_nearest(cleaning->sources[i].table->header, name);
    }
    Names candidates = {nearest, cleaning->source_count};
    return table_require(cleaning->sources[names_find(candidates, names_nearest(candidates, name))].table, name,
                         &column);
}

static Status want_named(const Cleaning *cleaning, FieldRole role, Names names, bool *wanted) {
    const Schema *schema = &cleaning->schema;
    Names known = {0};
    ALLOC(cleaning->arena, known.items, schema->field_count);
    for (int i = 0; i < schema->field_count; i++)
        if (schema->fields[i].role == role && schema->fields[i].columns.count > 0) {
            known.items[known.count++] = schema->fields[i].name;
            wanted[i] = !names.items && is_present(cleaning, &schema->fields[i]);
        }
    for (int i = 0; names.items && i < names.count; i++) {
        if (names_find(known, names.items[i]) < 0)
            return FAIL(STATUS_USAGE, "the schema %s has no %s \"%s\"; the nearest is \"%s\"", schema->name,
                        role == ROLE_MARKER ? "marker" : "covariate", names.items[i],
                        known.count ? names_nearest(known, names.items[i]) : "");
        const Field *field = schema_field(schema, role, names.items[i]);
        if (!is_present(cleaning, field))
            TRY(require_anywhere(cleaning, field->columns.items[0]));
        wanted[field - schema->fields] = true;
    }
    return STATUS_OK;
}

// A volume brings its divisor even from a table without one, so that it is never used undivided. A ratio with nothing
// to multiply it by stays as it is.
static const Field *divisor_of(const Cleaning *cleaning, const Field *field) {
    const Field *divisor = field->divisor ? schema_field(&cleaning->schema, ROLE_MARKER, field->divisor) : NULL;
    return divisor && (!field->ratio || is_present(cleaning, divisor)) ? divisor : NULL;
}

static Status check_all_used(const Cleaning *cleaning) {
    const Schema *schema = &cleaning->schema;
    bool by_flags = flags_state_layout(&cleaning->settings->flags);
    for (const Field *field = schema->fields; by_flags && field < schema->fields + schema->field_count; field++)
        if (field->columns.count > 0 && !is_present(cleaning, field))
            TRY(require_anywhere(cleaning, field->columns.items[0]));
    for (int i = 0; cleaning->source_count > 1 && i < cleaning->source_count; i++) {
        const Source *source = &cleaning->sources[i];
        if (!source->has[ROLE_DIAGNOSIS] && !source->has[ROLE_MARKER] && !source->has[ROLE_COVARIATE])
            note("%s has no diagnosis, marker or covariate that the layout knows", source->table->name);
    }
    return STATUS_OK;
}

Status choose_variables(Cleaning *cleaning) {
    const Schema *schema = &cleaning->schema;
    Variables *variables = &cleaning->variables;
    bool *wanted = NULL;
    ALLOC(cleaning->arena, wanted, schema->field_count);
    TRY(check_all_used(cleaning));
    TRY(want_named(cleaning, ROLE_MARKER, cleaning->settings->flags.markers, wanted));
    TRY(want_named(cleaning, ROLE_COVARIATE, cleaning->settings->flags.covariates, wanted));
    for (int i = 0; i < schema->field_count; i++) {
        const Field *divisor = wanted[i] ? divisor_of(cleaning, &schema->fields[i]) : NULL;
        if (divisor)
            wanted[divisor - schema->fields] = true;
    }
    variables->classes = schema->classes;
    ALLOC(cleaning->arena, variables->markers.items, schema->field_count);
    ALLOC(cleaning->arena, variables->covariates.items, schema->field_count);
    ALLOC(cleaning->arena, variables->divisor, schema->field_count);
    ALLOC(cleaning->arena, cleaning->column_fields, schema->field_count);
    for (int i = 0; i < schema->field_count; i++) {
        if (!wanted[i])
            continue;
        Names *names = schema->fields[i].role == ROLE_MARKER ? &variables->markers : &variables->covariates;
        cleaning->column_fields[column_count(variables)] = &schema->fields[i];
        names->items[names->count++] = schema->fields[i].name;
    }
    for (int marker = 0; marker < variables->markers.count; marker++) {
        const Field *divisor = divisor_of(cleaning, cleaning->column_fields[marker]);
        variables->divisor[marker] = divisor ? names_find(variables->markers, divisor->name) : -1;
    }
    return STATUS_OK;
}
