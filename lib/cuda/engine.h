// The CUDA engine. See taern-cuda(7) for what has been verified.
#pragma once

#include "cuda/card.h"
#include "model/engine.h"

// On all that card_find offers.
EngineOpen cuda_engine_open;

// As if the card were this large, which changes no result.
Status cuda_engine_open_within(Arena *arena, const EngineModel *models, int count, Card card, Engine **engine);
