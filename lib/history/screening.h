// Which columns say anything about a subject's course. Without this, a few hundred idle ones would drown the others.
#pragma once

#include "history/timescale.h"

// Sets [columns] to the chance that each one does, or to 0 if nobody has it.
Status screen_columns(const View *view, Timescale timescale, float *chances);
