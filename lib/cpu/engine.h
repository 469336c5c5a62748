// The CPU engine. TAERN_ISA=avx2 or portable holds it below the processor's best instruction set.
#pragma once

#include "model/engine.h"

EngineOpen cpu_engine_open;
