// Checks of what people give as a number or a choice. A failure is a usage error that quotes the text and says what
// would do; the caller puts the flag or the key before it.
#pragma once

#include "base/status.h"

#include <stdbool.h>

typedef struct {
    double least, most;
    bool whole;
} NumberRange;

Status validate_number(const char *text, NumberRange range, double *value);
// `choices` are words with bars between them, as in "text|tsv|json".
Status validate_choice(const char *text, const char *choices, int *index);

// Passes a status on, with "--FLAG: " before the message of a failure.
Status for_flag(const char *flag, Status status);
