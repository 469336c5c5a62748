// Makes the models agree on how each subject is spelled, since their rows are sorted and paired by its bytes.
#pragma once

#include "report/entrant.h"

bool spellings_are_ascii(const Entrant *entrant);

// Refuses a finished entrant whose tables have subjects that look alike.
Status spellings_check(const Entrant *entrant);

// Gives the entrant's subjects the spelling that they have in `reference`; it must then be finished again. Tables are
// read composed, but a stream keeps its identifiers as they were written.
Status spellings_adopt(Entrant *entrant, const Entrant *reference);
