#include "base/validate.h"

#include "base/names.h"
#include "base/numbers.h"

#include <math.h>

Status validate_number(const char *text, NumberRange range, double *value) {
    if (!number_parse(text, value) || *value < range.least || *value > range.most ||
        (range.whole && *value != floor(*value)))
        return FAIL(STATUS_USAGE, "\"%s\" is not a %snumber from %.10g to %.10g", text, range.whole ? "whole " : "",
                    range.least, range.most);
    return STATUS_OK;
}

Status validate_choice(const char *text, const char *choices, int *index) {
    SCOPED_ARENA(scratch);
    Names words;
    TRY(names_split(&scratch, choices, '|', &words));
    *index = names_find(words, text);
    return *index >= 0 ? STATUS_OK : FAIL(STATUS_USAGE, "\"%s\" is not one of %s", text, choices);
}

Status for_flag(const char *flag, Status status) {
    return status == STATUS_OK ? status : FAIL(status, "--%s: %s", flag, failure_message());
}
