// Lists of names: classes, markers, subjects, choices.
#pragma once

#include "base/arena.h"

typedef struct {
    const char **items;
    int count;
} Names;

// The index of the name, or -1.
int names_find_bytes(Names names, const char *name);
// The same, or else of an equivalent Unicode spelling.
int names_find(Names names, const char *name);

// In place, by their bytes.
void names_sort(Names names);

// Splits at each separator; empty text gives no names.
Status names_split(Arena *arena, const char *text, char separator, Names *names);

// NULL only after a recorded failure.
const char *names_join(Arena *arena, Names names, const char *separator);

// The name fewest edits away, ignoring case, for "did you mean"; NULL if there are none.
const char *names_nearest(Names names, const char *name);
