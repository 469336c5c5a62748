// The conditions of --where. Those on one column are alternatives and share a bit; a row must gather every bit.
#pragma once

#include "prepare/clean_steps.h"

typedef struct {
    int count;
    const char *names[MAX_CONDITIONS], *values[MAX_CONDITIONS];
    uint32_t bits[MAX_CONDITIONS], all;
} Conditions;

// The conditions that one table can answer.
typedef struct {
    const Conditions *conditions;
    int columns[MAX_CONDITIONS];
    uint32_t answered;
} Filter;

Status conditions_parse(const Cleaning *cleaning, Conditions *conditions);
Status filter_bind(const Conditions *conditions, const Table *table, Filter *filter);
Status filter_passes(const Filter *filter, const Table *table, bool *passes);
