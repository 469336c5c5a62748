// cmocka, and assertions on a Status.
#pragma once

#include "base/status.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
#include <stdlib.h>

// cmocka leaves a failed test by longjmp, which the static analyser cannot see.
#define REQUIRE(condition, ...)                                                                                        \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fail_msg(__VA_ARGS__);                                                                                     \
            abort();                                                                                                   \
        }                                                                                                              \
    } while (0)

#define SUCCEEDS(call) REQUIRE((call) == STATUS_OK, "%s: %s", #call, failure_message())

#define REFUSED(call, status, part)                                                                                    \
    REQUIRE((call) == (status) && strstr(failure_message(), part),                                                     \
            "%s: wanted \"%s\", and the last failure is \"%s\"", #call, part, failure_message())

#define NEAR(actual, expected) REQUIRE(fabs((actual) - (expected)) < 1e-7, "%s is %.12g", #actual, (double)(actual))
