// Numbers to and from text.
#pragma once

#include <stdbool.h>

enum { NUMBER_TEXT_SIZE = 32 };

// True if all of the text is one finite decimal number.
bool number_parse(const char *text, double *value);

// Writes what "%.7g" would, to within the last digit, and nothing for NaN. Returns the end of the text, which is
// terminated. Forecast tables hold hundreds of millions of numbers, and printf would be most of their cost.
char *number_format(char text[NUMBER_TEXT_SIZE], float value);
