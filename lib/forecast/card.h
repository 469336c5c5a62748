// What a report says of the model behind a study's forecasts, under forecast.card.
#pragma once

#include "model/model.h"

Status card_write(Stream *stream, const Model *model);
