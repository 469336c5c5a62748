// Users' text, made to stay text. Control characters become spaces. NULL only after a recorded failure.
#pragma once

#include "base/arena.h"

const char *escape_plain(Arena *arena, const char *text);
const char *escape_markdown(Arena *arena, const char *text);
const char *escape_latex(Arena *arena, const char *text);

// For the inside of a double-quoted gnuplot string.
const char *escape_gnuplot(Arena *arena, const char *text);
