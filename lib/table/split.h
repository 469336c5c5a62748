// The quick way through an ordinary line, where libcsv's call for each cell would be most of a wide table's cost.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SPLIT_STRIDE = 64 };

// Copies the line to `text` with each cell terminated and its quotes blanked, sets where each starts, and gives their
// number. Gives 0, for libcsv to decide, unless every quote opens or closes a whole cell. `line`, `text` and `starts`
// need room for SPLIT_STRIDE items more than `size`. `ascii` is set if the line and the rest of its last stride are.
int split_line(const char *line, size_t size, char separator, char *text, uint32_t *starts, bool *ascii);
